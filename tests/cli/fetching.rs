//! What fetching a source leaves behind, and what it leaves out.

use std::io::Read;
use std::net::TcpListener;
use std::time::Duration;

use crate::sandbox::{Sandbox, run};

#[test]
fn a_git_that_times_out_takes_its_transport_with_it() {
    let sandbox = Sandbox::new();
    // The system accepts the connection, and nobody answers on it.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/skills.git", silent.local_addr().unwrap());
    let mut command = sandbox.command(&["add", &address, "--yes"]);
    run(command.env("KITROUTE_NETWORK_TIMEOUT_SECONDS", "3")).refused(&["timed out"]);

    // Only the transport holds the connection, so it closes when the transport has ended.
    silent.set_nonblocking(true).unwrap();
    let (mut connection, _) = silent.accept().unwrap();
    connection.set_nonblocking(false).unwrap();
    let patience = Duration::from_secs(20);
    connection.set_read_timeout(Some(patience)).unwrap();
    let mut request = String::new();
    connection.read_to_string(&mut request).unwrap();
    assert!(request.starts_with("GET /skills.git"));
}
