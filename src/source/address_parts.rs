//! The parts of an address, as they were written.
//!
//! A source is stored, shown and handed to git in the user's own spelling, which [`Url`] does not
//! keep: it lowercases the host, drops a default port, escapes the path, and reads `\` as `/` where
//! git reads it as part of a login. So this module takes the text apart, and `Url` is used to judge
//! where an address leads.

use url::{ParseError, Url};

/// An address of the form `scheme://login@host/path?query`.
pub struct Parts<'a> {
    pub scheme: &'a str,
    /// Everything after `://`.
    rest: &'a str,
}

impl<'a> Parts<'a> {
    /// None if `written` has no scheme.
    pub fn parse(written: &'a str) -> Option<Self> {
        let (scheme, rest) = written.split_once("://")?;
        Some(Self { scheme, rest })
    }

    pub fn is_web(&self) -> bool {
        matches!(self.scheme, "http" | "https")
    }

    pub fn has_login(&self) -> bool {
        self.split_login().is_some()
    }

    /// Whether it ends in `.md`, in any case, before any query.
    pub fn is_markdown_file(&self) -> bool {
        without_query(self.rest).to_lowercase().ends_with(".md")
    }

    /// The address without a login or a query, either of which may hold a secret. An ssh login with
    /// no password is only a user name, and stays.
    pub fn without_secrets(&self) -> String {
        let mut rest = self.rest;
        if let Some((login, after)) = self.split_login()
            && (self.scheme != "ssh" || login.contains(':'))
        {
            rest = after;
        }
        format!("{}://{}", self.scheme, without_query(rest))
    }

    /// The address as a web URL. One for ssh or git's own protocol is taken as https.
    pub fn to_web_url(&self) -> Result<Url, ParseError> {
        let scheme = if self.is_web() { self.scheme } else { "https" };
        Url::parse(&format!("{scheme}://{}", self.rest))
    }

    /// The login, and everything from the host on. None if there is no login.
    fn split_login(&self) -> Option<(&'a str, &'a str)> {
        let authority = self.rest.split('/').next()?;
        let at = authority.rfind('@')?;
        Some((&self.rest[..at], &self.rest[at + 1..]))
    }
}

pub fn without_query(text: &str) -> &str {
    text.split_once('?').map_or(text, |(before, _)| before)
}

/// Whether `written` is in git's short form for ssh, `login@host:path`.
pub fn is_scp_like(written: &str) -> bool {
    written
        .split_once(':')
        .is_some_and(|(authority, _)| authority.contains('@') && !authority.contains('/'))
}

/// `login@host:path` as an https URL.
pub fn scp_to_web_url(written: &str) -> Result<Url, ParseError> {
    Url::parse(&format!("https://{}", written.replacen(':', "/", 1)))
}
