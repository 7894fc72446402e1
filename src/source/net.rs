//! Bounded downloads. Redirects are followed by hand, so that each address is checked before it is contacted.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ureq::tls::{RootCerts, TlsConfig};
use url::{Host, Url};

use super::Fetcher;
use crate::support::error::Hinted;

const MAX_REDIRECTS: usize = 5;

impl Fetcher<'_> {
    pub fn get(&self, address: &str, limit: u64) -> Result<Vec<u8>> {
        let limit = limit.min(self.limits.max_bytes);
        let mut url =
            Url::parse(address).with_context(|| format!("`{address}` is not an address"))?;
        let is_local = is_loopback(&url);
        for _ in 0..=MAX_REDIRECTS {
            let shown = format!("{}{}", url.origin().ascii_serialization(), url.path());
            let is_safe = url.scheme() == "https"
                || (is_local && url.scheme() == "http" && is_loopback(&url));
            ensure!(
                is_safe,
                "{shown}: it is not an https address, so anyone on the way could change it"
            );
            self.check_allowed(&url).with_context(|| shown.clone())?;

            let tls = TlsConfig::builder()
                .root_certs(RootCerts::PlatformVerifier)
                .build();
            let config = ureq::Agent::config_builder()
                .max_redirects(0)
                .http_status_as_error(false);
            let config = config.timeout_global(Some(self.timeout())).tls_config(tls);
            let agent = if is_loopback(&url) {
                config.proxy(None)
            } else {
                config
            }
            .build()
            .new_agent();
            let failed = |cause: &dyn std::fmt::Display| {
                anyhow!(Hinted::new(
                    format!("{shown}: {cause}"),
                    "check the address and the network, or raise network.timeout_seconds"
                ))
            };
            let response = agent
                .get(url.as_str())
                .call()
                .map_err(|error| failed(&error))?;
            let status = response.status();
            if let Some(next) = response
                .headers()
                .get("location")
                .filter(|_| status.is_redirection())
            {
                url = url
                    .join(next.to_str()?)
                    .with_context(|| format!("{shown}: it redirects to no address"))?;
                continue;
            }
            ensure!(status.is_success(), "{shown}: the server answered {status}");
            let mut bytes = Vec::new();
            response
                .into_body()
                .into_reader()
                .take(limit.saturating_add(1))
                .read_to_end(&mut bytes)
                .map_err(|error| failed(&error))?;
            ensure!(
                bytes.len() as u64 <= limit,
                "{shown}: it is larger than the limit of {limit} bytes"
            );
            return Ok(bytes);
        }
        bail!("{address}: more than {MAX_REDIRECTS} redirects")
    }

    /// Whether `origin` may be fetched on a cloned repository's word alone.
    pub fn is_customary(&self, origin: &crate::source::origin::Origin) -> bool {
        origin.host_address().is_none_or(|address| {
            Url::parse(&address).is_ok_and(|url| self.check_allowed(&url).is_ok())
        })
    }

    pub fn check_allowed(&self, url: &Url) -> Result<()> {
        let covers = |prefix: &String| {
            let prefix = Url::parse(&if prefix.contains("://") {
                prefix.clone()
            } else {
                format!("https://{prefix}")
            });
            prefix.is_ok_and(|prefix| {
                let below = url.path().strip_prefix(prefix.path().trim_end_matches('/'));
                prefix.origin() == url.origin()
                    && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            })
        };
        ensure!(
            self.allowed
                .is_none_or(|allowed| allowed.iter().any(covers)),
            Hinted::new(
                "it is not under `manage.allowed_urls`",
                "the user can add it there, in their own config"
            )
        );
        Ok(())
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}
