//! A deprecated server that may be in use gets a warning, and stays on.
//!
//! A deprecated skill only gives old advice. Without a server, work that relies on its tools stops.

use super::eligibility::is_pinned;
use super::fit::Fit;
use crate::catalog::library::Helper;
use crate::catalog::wiki::{self, LinkKind, Status};
use crate::helper::Kind;
use crate::support::finding::{Code, Finding};

/// Whether it is an installed server, and the repository does not certainly lack what it is for.
pub(super) fn may_be_in_use(helper: &Helper, fit: &Fit<'_>) -> bool {
    helper.kind == Kind::Mcp && helper.is_installed() && !matches!(fit, Fit::Foreign(_))
}

pub(super) fn reason(server: &Helper) -> String {
    format!(
        "It is deprecated, but stays on since it may be in use; {}",
        advice(server)
    )
}

/// The warning for a deprecated server that is on standby. A pin, a dismissal or a switch of
/// the user's shows that they have decided already.
pub(super) fn warning(server: &Helper) -> Option<Finding> {
    let installation = server.installation.as_ref()?;
    let is_deprecated =
        server.kind == Kind::Mcp && server.page().fields.status == Some(Status::Deprecated);
    if !is_deprecated || is_pinned(server) || server.is_dismissed || installation.is_off() {
        return None;
    }
    let message = format!("server `{}` is deprecated; {}", server.name, advice(server));
    Some(Finding::new(Code::Deprecated, &installation.path, message))
}

fn advice(server: &Helper) -> String {
    match replacement(server) {
        Some(id) => format!("`kitroute add {id}` installs its replacement"),
        None => format!("`kitroute show {}` says what is known", server.id),
    }
}

/// The id of the first server among the alternatives on its page.
fn replacement(server: &Helper) -> Option<String> {
    let links = server.page().links.iter();
    links
        .filter(|link| link.kind == LinkKind::Alternative)
        .flat_map(|link| wiki::targets(&link.target))
        .find(|id| id.starts_with(Kind::Mcp.prefix()))
}
