//! Whether a helper may be offered at all, whatever its score.
//!
//! Every place that offers a helper asks here. [`EVERYWHERE`] is what all of them obey, and
//! [`Channel::own_obstacles`] is the little in which they differ.

use crate::catalog::library::Helper;
use crate::catalog::wiki::Status;
use crate::helper::Kind;

/// A way in which a helper is put before a model or a person.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    /// The manifest's `load` and `suggestions`.
    Manifest,
    /// What is served, or named as a candidate, for a task.
    Ranking,
    /// A skill that an agent lists or asks for by name.
    ByName,
    /// The skills that the prompt hook names.
    PromptHook,
    /// The results of `harness recommend`.
    Harnesses,
}

/// A reason not to offer a helper. Of several, the first in this order is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// It is a host, and not a helper for one.
    Harness,
    /// A page says `never_load`.
    NeverLoad,
    /// A page says that it is broken.
    Broken,
    /// A page says that it is deprecated, and none says `always_load`.
    Deprecated,
    /// The user has dismissed it in this repository.
    Dismissed,
    /// Its author has marked it as only for a person to start.
    Manual,
    /// A helper of the same name in another folder takes its place.
    Replaced,
    /// It is not installed, and its page gives no source to install it from.
    NoSource,
    /// It is not an installed skill, so there is no text to serve.
    NoText,
}

/// The obstacles that count in every channel.
const EVERYWHERE: [Obstacle; 4] = [
    Obstacle::NeverLoad,
    Obstacle::Broken,
    Obstacle::Dismissed,
    Obstacle::Manual,
];

/// The obstacles by which a page rules a helper out of the manifest.
const BANS: [Obstacle; 3] = [Obstacle::NeverLoad, Obstacle::Broken, Obstacle::Deprecated];

impl Channel {
    /// The obstacles that count here besides [`EVERYWHERE`].
    fn own_obstacles(self) -> &'static [Obstacle] {
        use Obstacle::{Deprecated, Harness, NoSource, NoText, Replaced};
        match self {
            Self::Manifest => &[Harness, Deprecated, NoSource],
            Self::Ranking => &[Harness, Deprecated, Replaced],
            Self::ByName => &[NoText],
            Self::PromptHook => &[NoText, Deprecated, Replaced],
            Self::Harnesses => &[Deprecated],
        }
    }

    /// What keeps `helper` from being offered in this way, if anything does.
    pub fn obstacle(self, helper: &Helper) -> Option<Obstacle> {
        EVERYWHERE
            .iter()
            .chain(self.own_obstacles())
            .copied()
            .filter(|obstacle| obstacle.applies_to(helper))
            .min()
    }

    pub fn allows(self, helper: &Helper) -> bool {
        self.obstacle(helper).is_none()
    }
}

impl Obstacle {
    fn applies_to(self, helper: &Helper) -> bool {
        let fields = &helper.page().fields;
        match self {
            Self::Harness => helper.kind == Kind::Harness,
            Self::NeverLoad => helper.is_blocked(),
            Self::Broken => fields.status == Some(Status::Broken),
            Self::Deprecated => fields.status == Some(Status::Deprecated) && !is_pinned(helper),
            Self::Dismissed => helper.is_dismissed,
            Self::Manual => helper.activation.is_manual,
            Self::Replaced => helper
                .installation
                .as_ref()
                .is_some_and(|copy| copy.is_replaced),
            Self::NoSource => !helper.is_installed() && !fields.is_installable(helper.kind),
            Self::NoText => !helper.is_installed_skill(),
        }
    }

    /// Whether a page rules the helper out, so that an installed copy is to be unloaded.
    pub fn is_ban(self) -> bool {
        BANS.contains(&self)
    }

    /// The obstacle in words, as the reason of a verdict.
    pub fn reason(self, helper: &Helper) -> String {
        let reason = match self {
            Self::NeverLoad => return format!("`never_load` in {}", overruling_page(helper)),
            Self::Harness => "A harness is a host, not a helper for one",
            Self::Broken => "Its page says that it is broken",
            Self::Deprecated => "Its page says that it is deprecated",
            Self::Dismissed => "You dismissed it in this repository",
            Self::Manual => "Its author has marked it as only for a person to start",
            Self::Replaced => "Another helper of the same name takes its place",
            Self::NoSource => "Its page gives no source to install",
            Self::NoText => "It is not an installed skill",
        };
        reason.to_owned()
    }
}

/// Why a page rules a helper out everywhere, if one does.
pub fn ban(helper: &Helper) -> Option<String> {
    let ban = BANS.into_iter().find(|ban| ban.applies_to(helper))?;
    Some(ban.reason(helper))
}

/// Whether a page says `always_load`.
pub fn is_pinned(helper: &Helper) -> bool {
    helper.page().fields.always_load == Some(true)
}

/// The page that pins or blocks a helper, for a message.
pub(super) fn overruling_page(helper: &Helper) -> &str {
    helper.page().overruled_in.as_deref().unwrap_or("its page")
}
