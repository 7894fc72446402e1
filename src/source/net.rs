//! Bounded downloads. Redirects are followed by hand, so that each address is checked before it is
//! contacted.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::{self, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::{Host, Url};

use super::address::{self, Address};
use super::fetcher::{Fetcher, check_complete};
use super::proxy;
use crate::support::env::Env;
use crate::support::error::Hinted;

const MAX_REDIRECTS: usize = 5;

/// The pause before each further try, if a busy server does not say how long to wait.
const PAUSES: [Duration; 3] = [
    Duration::from_millis(500),
    Duration::from_secs(1),
    Duration::from_secs(2),
];

pub(super) struct Request {
    url: Url,
    /// Whether the first address in the chain that led here was on this machine.
    started_locally: bool,
    pub headers: BTreeMap<String, String>,
    /// With a body it is a POST, which must be safe to repeat.
    pub body: Option<String>,
}

impl Request {
    pub fn get(address: &Address) -> Result<Self> {
        check_complete(address)?;
        let url = Url::parse(address.expose())
            .with_context(|| format!("`{address}` is not an address"))?;
        Ok(Self::new(is_loopback(&url), url))
    }

    /// A request for an address that the reply from `base` gives.
    pub fn linked(base: &Url, link: &str) -> Result<Self> {
        match base.join(link) {
            Ok(url) => Ok(Self::new(is_loopback(base), url)),
            Err(_) => bail!(Refused(format!("{}: it gives a bad address", shown(base)))),
        }
    }

    fn new(started_locally: bool, url: Url) -> Self {
        Self {
            url,
            started_locally,
            headers: BTreeMap::new(),
            body: None,
        }
    }
}

/// The error of a request that would fail again, unlike one that met a busy server or no network.
#[derive(Debug)]
pub(super) struct Refused(String);

impl Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

impl Fetcher<'_> {
    /// Downloads at most `limit` bytes, or `network.max_bytes` if that is less.
    pub fn get(&self, address: &Address, limit: u64) -> Result<Vec<u8>> {
        Ok(self.send(Request::get(address)?, limit)?.1)
    }

    /// The address that answered in the end, and its answer, within the same limits as `get`.
    pub(super) fn send(&self, mut request: Request, limit: u64) -> Result<(Url, Vec<u8>)> {
        let first = shown(&request.url);
        for _ in 0..=MAX_REDIRECTS {
            let url = &request.url;
            // Plain http is only for this machine, and no other may lead to it.
            let is_local_http =
                request.started_locally && url.scheme() == "http" && is_loopback(url);
            ensure!(
                url.scheme() == "https" || is_local_http,
                Refused(format!(
                    "{}: it is not an https address, so anyone on the way could change it",
                    shown(url)
                ))
            );
            self.check_allowed(url).with_context(|| shown(url))?;

            let response = self.call_until_not_busy(&request)?;
            let Some(target) = redirect_target(url, &response)? else {
                let bytes = read_body(url, response, limit.min(self.limits.max_bytes))?;
                return Ok((request.url, bytes));
            };
            // A header may hold a key for the server that it was meant for.
            if target.origin() != url.origin() {
                request.headers.clear();
            }
            request.url = target;
        }
        bail!("{first}: more than {MAX_REDIRECTS} redirects")
    }

    /// Tries again after 429 and 5xx. The pauses together stay within the network timeout.
    fn call_until_not_busy(&self, request: &Request) -> Result<Response<Body>> {
        let mut pauses = PAUSES.into_iter();
        let mut time_left = self.timeout();
        loop {
            let response = self.call(request)?;
            let status = response.status();
            if status != StatusCode::TOO_MANY_REQUESTS && !status.is_server_error() {
                return Ok(response);
            }
            let asked = self.retry_after(&response);
            match pauses.next().map(|usual| asked.unwrap_or(usual)) {
                Some(pause) if pause <= time_left => {
                    time_left -= pause;
                    std::thread::sleep(pause);
                }
                _ => bail!(Hinted::new(
                    format!("{}: the server answered {status}", shown(&request.url)),
                    match asked {
                        Some(pause) => format!("it asks to wait {} s", pause.as_secs()),
                        None => "try again later".to_owned(),
                    }
                )),
            }
        }
    }

    /// The wait that a response asks for, in seconds or until a date.
    fn retry_after(&self, response: &Response<Body>) -> Option<Duration> {
        let value = response.headers().get("retry-after")?.to_str().ok()?.trim();
        if let Ok(seconds) = value.parse() {
            return Some(Duration::from_secs(seconds));
        }
        let until = DateTimeParser::new().parse_timestamp(value).ok()?;
        let wait = until.duration_since(self.env.now());
        Some(wait.try_into().unwrap_or(Duration::ZERO))
    }

    fn call(&self, request: &Request) -> Result<Response<Body>> {
        let url = &request.url;
        let agent = agent(self.env, url, self.timeout()).with_context(|| shown(url))?;
        let mut builder = http::Request::builder().uri(url.as_str());
        for (name, value) in &request.headers {
            builder = builder.header(name, value);
        }
        let response = match &request.body {
            Some(body) => builder
                .method("POST")
                .body(body)
                .map(|post| agent.run(post)),
            None => builder.body(()).map(|get| agent.run(get)),
        };
        let response = response.map_err(|error| failure(url, error))?;
        Ok(response.map_err(|error| failure(url, error))?)
    }
}

/// A client for `url` that follows no redirect, and uses no proxy for this machine.
pub fn agent(env: &Env, url: &Url, timeout: Duration) -> Result<Agent> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    let proxy = if is_loopback(url) {
        None
    } else {
        proxy::for_url(env, url)?
    };
    let config = Agent::config_builder()
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .proxy(proxy)
        .tls_config(tls);
    Ok(config.build().new_agent())
}

/// Where the response to `url` redirects to, if it does.
fn redirect_target(url: &Url, response: &Response<Body>) -> Result<Option<Url>> {
    if response.status().is_redirection()
        && let Some(location) = response.headers().get("location")
    {
        let target = url
            .join(location.to_str()?)
            .with_context(|| format!("{}: it redirects to no address", shown(url)))?;
        return Ok(Some(target));
    }
    Ok(None)
}

fn read_body(url: &Url, response: Response<Body>, limit: u64) -> Result<Vec<u8>> {
    let status = response.status();
    ensure!(
        status.is_success(),
        Refused(format!("{}: the server answered {status}", shown(url)))
    );
    let mut bytes = Vec::new();
    response
        .into_body()
        .into_reader()
        .take(limit.saturating_add(1))
        .read_to_end(&mut bytes)
        .map_err(|error| failure(url, error))?;
    ensure!(
        bytes.len() as u64 <= limit,
        Refused(format!(
            "{}: it is larger than the limit of {limit} bytes",
            shown(url)
        ))
    );
    Ok(bytes)
}

fn failure(url: &Url, cause: impl Display) -> Hinted {
    let cause = address::redact_in(&cause.to_string());
    Hinted::new(
        format!("{}: {cause}", shown(url)),
        "check the address and the network, or raise network.timeout_seconds",
    )
}

/// Prints without the login and the query.
fn shown(url: &Url) -> Address {
    Address::new(url.as_str())
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}
