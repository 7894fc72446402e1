//! Chooses the proxy for a request from the usual variables.
//!
//! The HTTP client's own choice takes `all_proxy` first, and connects directly if that is one it
//! cannot use.

use anyhow::{Result, bail};
use ureq::{Proxy, ProxyProtocol};
use url::Url;

use crate::support::env::Env;
use crate::support::error::Hinted;

/// The first proxy that is set and can be used, the one for the address's scheme before any other.
/// Fails if some are set and none can be used, since a direct connection would go around them.
pub fn for_url(env: &Env, url: &Url) -> Result<Option<Proxy>> {
    let exempt = variable(env, "no_proxy").unwrap_or("");
    if exempt.split(',').any(|entry| exempts(entry.trim(), url)) {
        return Ok(None);
    }
    let names = match url.scheme() {
        "https" => ["https_proxy", "all_proxy", "http_proxy"],
        _ => ["http_proxy", "all_proxy", "https_proxy"],
    };
    let mut unusable = None;
    for name in names {
        match variable(env, name).map(Proxy::new) {
            Some(Ok(proxy)) if is_usable(&proxy) => return Ok(Some(proxy)),
            Some(_) => unusable = unusable.or(Some(name)),
            None => {}
        }
    }
    match unusable {
        // Its value may hold a password.
        Some(name) => bail!(Hinted::new(
            format!("`{name}` is not an HTTP proxy, and no other kind can be used"),
            "set https_proxy to an HTTP proxy, or name the host in no_proxy"
        )),
        None => Ok(None),
    }
}

fn variable<'a>(env: &'a Env, name: &str) -> Option<&'a str> {
    env.var(name).or_else(|| env.var(&name.to_uppercase()))
}

fn is_usable(proxy: &Proxy) -> bool {
    matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https)
}

/// Whether an entry of `no_proxy` covers the host: a domain with all below it, or a start such as
/// `10.*`.
fn exempts(entry: &str, url: &Url) -> bool {
    let host = url.host_str().unwrap_or("");
    let entry = entry.to_lowercase();
    if entry.ends_with(['*', '.']) {
        return host.starts_with(entry.trim_end_matches('*'));
    }
    let domain = entry.trim_start_matches(['*', '.']);
    !domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(variables: &str) -> Result<Option<String>> {
        let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
        let env = Env::new("/".into(), pairs.map(|(k, v)| (k.into(), v.into())));
        let proxy = for_url(&env, &Url::parse("https://www.host.invalid/").unwrap())?;
        Ok(proxy.map(|proxy| proxy.host().to_owned()))
    }

    #[test]
    fn the_most_specific_proxy_that_can_be_used_is_chosen() {
        let cases = [
            ("", None),
            ("ALL_PROXY=socks5://a https_proxy=http://b", Some("b")),
            ("all_proxy=http://a HTTPS_PROXY=b:8080", Some("b")),
            ("all_proxy=http://a http_proxy=http://b", Some("a")),
            ("all_proxy=socks5://a no_proxy=x,host.invalid", None),
            ("https_proxy=http://a NO_PROXY=*", None),
            ("https_proxy=http://a no_proxy=st.invalid,", Some("a")),
        ];
        for (variables, expected) in cases {
            let proxy = chosen(variables).unwrap();
            assert_eq!(proxy.as_deref(), expected, "{variables}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_not_gone_around() {
        let error = chosen("all_proxy=socks5://me:plum@a")
            .unwrap_err()
            .to_string();
        assert!(error.contains("all_proxy") && !error.contains("plum"));
    }
}
