//! Bounded downloads. Redirects are followed by hand, so that each address is checked before it is
//! contacted.

use std::fmt::Display;
use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::{Host, Url};

use super::address::{self, Address};
use super::fetcher::{Fetcher, check_complete};
use crate::support::error::Hinted;

const MAX_REDIRECTS: usize = 5;

impl Fetcher<'_> {
    /// Downloads at most `limit` bytes, or `network.max_bytes` if that is less.
    pub fn get(&self, address: &Address, limit: u64) -> Result<Vec<u8>> {
        check_complete(address)?;
        let mut url = Url::parse(address.expose())
            .with_context(|| format!("`{address}` is not an address"))?;
        let started_locally = is_loopback(&url);
        for _ in 0..=MAX_REDIRECTS {
            // Plain http is only for this machine, and no other may redirect to it.
            let is_local_http = started_locally && url.scheme() == "http" && is_loopback(&url);
            ensure!(
                url.scheme() == "https" || is_local_http,
                "{}: it is not an https address, so anyone on the way could change it",
                shown(&url)
            );
            self.check_allowed(&url).with_context(|| shown(&url))?;

            let request = agent(&url, self.timeout()).get(url.as_str());
            let response = request.call().map_err(|error| failure(&url, error))?;
            match redirect_target(&url, &response)? {
                Some(target) => url = target,
                None => return read_body(&url, response, limit.min(self.limits.max_bytes)),
            }
        }
        bail!("{address}: more than {MAX_REDIRECTS} redirects")
    }
}

/// A client for `url` that follows no redirect, and uses no proxy for this machine.
pub fn agent(url: &Url, timeout: Duration) -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    let mut config = Agent::config_builder()
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .tls_config(tls);
    if is_loopback(url) {
        config = config.proxy(None);
    }
    config.build().new_agent()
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
        "{}: the server answered {status}",
        shown(url)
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
        "{}: it is larger than the limit of {limit} bytes",
        shown(url)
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
