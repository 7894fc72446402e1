//! The server on streamable HTTP, for a team that shares one library.

use std::future::poll_fn;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::pin::Pin;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcError};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::handler::Handler;
use super::malformed::{self, IdFinder};
use crate::support::error::Hinted;
use crate::support::text;

/// A request is read into memory whole, and none of the shared tools needs a larger one.
const MAX_REQUEST_BYTES: usize = 2 << 20;

const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// Only the web pages of the user's own machine may call the server.
const LOOPBACK_ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

/// A socket that is ready to serve on, and who may call it.
pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
    /// The names that clients may know the server by.
    allowed_hosts: Vec<String>,
    /// Hashes are compared, so that the time taken tells nothing of the token.
    token_hash: Option<String>,
}

impl Listener {
    /// Listens on `given`, which is `host:port` or a port on loopback. Any other address than
    /// loopback needs a `token`.
    pub fn bind(given: &str, more_hosts: &[String], token: Option<&str>) -> Result<Self> {
        // A token from a file often ends in a line end, which no header can carry.
        let token = token.map(str::trim).filter(|token| !token.is_empty());
        let host_and_port = with_default_host(given);
        let address = resolve(&host_and_port)?;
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

        let mut allowed_hosts = LOOPBACK_HOSTS.map(str::to_owned).to_vec();
        allowed_hosts.push(host_of(&host_and_port).to_owned());
        allowed_hosts.extend_from_slice(more_hosts);
        Ok(Self {
            address: socket.local_addr()?,
            socket,
            allowed_hosts,
            token_hash: token.map(|token| text::sha256(token.as_bytes())),
        })
    }
}

/// Makes `8765` or `:8765` an address on loopback.
fn with_default_host(given: &str) -> String {
    let port = given.strip_prefix(':').unwrap_or(given);
    if port.parse::<u16>().is_ok() {
        format!("127.0.0.1:{port}")
    } else {
        given.to_owned()
    }
}

fn resolve(host_and_port: &str) -> Result<SocketAddr> {
    if let Ok(mut addresses) = host_and_port.to_socket_addrs()
        && let Some(address) = addresses.next()
    {
        return Ok(address);
    }
    bail!(Hinted::new(
        format!("`{host_and_port}` is not an address"),
        "give --http a port, or a host and a port as in 127.0.0.1:8765"
    ))
}

/// The host, without the brackets of an IPv6 address.
fn host_of(host_and_port: &str) -> &str {
    match host_and_port.rsplit_once(':') {
        Some((host, _)) => host.trim_matches(['[', ']']),
        None => "",
    }
}

pub async fn serve(handler: Handler, listener: Listener) -> Result<()> {
    let config = StreamableHttpServerConfig::default()
        .with_allowed_hosts(listener.allowed_hosts)
        .with_allowed_origins(LOOPBACK_ORIGINS)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let token_hash = listener.token_hash;
    let router = axum::Router::new()
        .nest_service("/mcp", service)
        .layer(middleware::from_fn(answer_malformed))
        .layer(middleware::from_fn(move |request, next| {
            require_token(token_hash.clone(), request, next)
        }));
    let socket = tokio::net::TcpListener::from_std(listener.socket)?;
    Ok(axum::serve(socket, router).await?)
}

/// Where rmcp refuses a body that it cannot read, makes that a JSON-RPC error with the request's
/// id. rmcp sees every request first, so its checks of the host and the origin still come first.
async fn answer_malformed(request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let is_post = head.method == Method::POST;
    let body = match read_body(body).await {
        Ok(body) => body,
        Err(error) => return (StatusCode::BAD_REQUEST, format!("{error}\n")).into_response(),
    };
    let request = Request::from_parts(head, Body::from(body.clone()));
    let response = next.run(request).await;
    let status = response.status();
    if is_post && let Some(answer) = answer_for(status, &body) {
        let headers = [(header::CONTENT_TYPE, "application/json")];
        return (status, headers, serde_json::json!(answer).to_string()).into_response();
    }
    response
}

/// The whole body, or enough of it to show that it is too large.
async fn read_body(mut body: Body) -> Result<Bytes, axum::Error> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_REQUEST_BYTES
        && let Some(frame) = poll_fn(|task| Pin::new(&mut body).poll_frame(task)).await
    {
        if let Some(data) = frame?.data_ref() {
            bytes.extend_from_slice(data);
        }
    }
    Ok(bytes.into())
}

/// None unless `status` is a refusal for which the body is to blame.
fn answer_for(status: StatusCode, body: &[u8]) -> Option<JsonRpcError> {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => {
            let mut finder = IdFinder::default();
            finder.feed(body);
            Some(malformed::oversized(finder, MAX_REQUEST_BYTES))
        }
        StatusCode::BAD_REQUEST => {
            let error = serde_json::from_slice::<ClientJsonRpcMessage>(body).err()?;
            Some(malformed::unparsed(body, &error))
        }
        _ => None,
    }
}

/// Passes the request on if it has the token with this hash, or if the server has no token.
async fn require_token(token_hash: Option<String>, request: Request, next: Next) -> Response {
    let given_hash = bearer_token(&request).map(|token| text::sha256(token.as_bytes()));
    if token_hash.is_some() && given_hash != token_hash {
        let headers = [(header::WWW_AUTHENTICATE, "Bearer")];
        let message = "Send the server's token in the header `Authorization: Bearer …`.\n";
        return (StatusCode::UNAUTHORIZED, headers, message).into_response();
    }
    next.run(request).await
}

/// None if the header is missing or malformed.
fn bearer_token(request: &Request) -> Option<&str> {
    let credentials = request.headers().get(header::AUTHORIZATION)?;
    let (scheme, token) = credentials.to_str().ok()?.split_once(' ')?;
    let is_bearer = scheme.eq_ignore_ascii_case("bearer");
    is_bearer.then_some(token.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_port_gets_the_default_host() {
        assert_eq!(with_default_host("8765"), "127.0.0.1:8765");
        assert_eq!(with_default_host(":8765"), "127.0.0.1:8765");
        assert_eq!(with_default_host("::1"), "::1");
    }

    #[test]
    fn the_space_around_a_token_is_no_part_of_it() {
        let hash = |token| Listener::bind("0", &[], Some(token)).unwrap().token_hash;
        assert_eq!(hash("secret\n"), Some(text::sha256(b"secret")));
        assert_eq!(hash("\n"), None);
    }
}
