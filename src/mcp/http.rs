//! The server on streamable HTTP, for a team that shares one library.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::Server;
use crate::support::error::Hinted;
use crate::support::text;

const MAX_REQUEST_BYTES: usize = 2 << 20;

pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
    /// The names that clients may know the server by.
    hosts: Vec<String>,
    token: Option<String>,
}

impl Listener {
    /// `written` is `host:port`, or a port on loopback.
    pub fn bind(written: &str, more_hosts: &[String], token: Option<&str>) -> Result<Self> {
        let port = written.trim_start_matches(':');
        let written = if port.parse::<u16>().is_ok() {
            format!("127.0.0.1:{port}")
        } else {
            written.to_owned()
        };
        let address = written
            .to_socket_addrs()
            .ok()
            .and_then(|mut found| found.next());
        let address = address.with_context(|| {
            format!(
                "`{written}` is not an address\nhint: give --http a port, or a host and a port as in 127.0.0.1:8765"
            )
        })?;
        ensure!(
            address.ip().is_loopback() || token.is_some(),
            Hinted::new(
                format!("{address} can be reached from other machines, so it needs a token"),
                "set KITROUTE_TOKEN to a long random secret, or serve on 127.0.0.1"
            )
        );
        let socket =
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        socket.set_nonblocking(true)?;
        let named = written
            .rsplit_once(':')
            .map_or("", |(host, _)| host.trim_matches(['[', ']']));
        let hosts = ["localhost", "127.0.0.1", "::1", named]
            .map(str::to_owned)
            .into_iter()
            .chain(more_hosts.iter().cloned());
        Ok(Self {
            address: socket.local_addr()?,
            socket,
            hosts: hosts.collect(),
            token: token.map(str::to_owned),
        })
    }
}

pub async fn serve(server: Server, listener: Listener) -> Result<()> {
    let config = StreamableHttpServerConfig::default()
        .with_allowed_hosts(listener.hosts)
        .with_allowed_origins(["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"])
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    // Hashes are compared, so that the time taken tells nothing of the token.
    let expected = listener.token.map(|token| text::sha256(token.as_bytes()));
    let guard =
        middleware::from_fn(move |request, next| authorise(expected.clone(), request, next));
    let router = axum::Router::new()
        .nest_service("/mcp", service)
        .layer(guard);
    Ok(axum::serve(tokio::net::TcpListener::from_std(listener.socket)?, router).await?)
}

async fn authorise(expected: Option<String>, request: Request, next: Next) -> Response {
    let credentials = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| text::sha256(token.trim().as_bytes()));
    if expected.is_some() && given != expected {
        let message = "Send the server's token in the header `Authorization: Bearer …`.\n";
        return (
            StatusCode::UNAUTHORIZED,
            [(header::WWW_AUTHENTICATE, "Bearer")],
            message,
        )
            .into_response();
    }
    next.run(request).await
}
