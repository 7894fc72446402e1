//! Whether a helper may be offered at all, whatever its score.

use crate::catalog::library::Helper;
use crate::helper::Kind;

/// Whether there is a text of it to serve.
pub fn is_servable(helper: &Helper) -> bool {
    helper.kind == Kind::Skill && helper.installation.is_some()
}

/// Whether a skill may be handed out at all. One that is merely deprecated may still be asked for by name.
pub fn is_offered(helper: &Helper) -> bool {
    is_servable(helper) && helper.page().fields.never_load != Some(true)
}
