//! The list that a helper ends up in.

use serde::Serialize;

use crate::catalog::library::Helper;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Load,
    Unload,
    Suggested,
    /// It nearly got a place in `load` or `suggestions`.
    Withheld,
    /// Installed, and left as it is.
    Standby,
    NotSuggested,
}

impl Outcome {
    /// Whether the helper has a place in `load` or `suggestions`.
    pub fn is_chosen(self) -> bool {
        matches!(self, Self::Load | Self::Suggested)
    }

    /// What a helper gets if it wins a place.
    pub(super) fn chosen(helper: &Helper) -> Self {
        if helper.is_installed() {
            Self::Load
        } else {
            Self::Suggested
        }
    }

    /// What a helper gets if nothing speaks for or against it.
    pub(super) fn passed_over(helper: &Helper) -> Self {
        if helper.is_installed() {
            Self::Standby
        } else {
            Self::NotSuggested
        }
    }

    /// What a helper gets if it is of no use here.
    pub(super) fn rejected(helper: &Helper) -> Self {
        if helper.is_installed() {
            Self::Unload
        } else {
            Self::NotSuggested
        }
    }
}
