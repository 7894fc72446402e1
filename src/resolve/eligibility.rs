//! Whether a helper may be offered at all, whatever its score.
//!
//! Every place that offers a helper asks here. [`EVERYWHERE`] is what all of them obey, and
//! [`Channel::own_obstacles`] is the little in which they differ.

use crate::catalog::inventory::OffSwitch;
use crate::catalog::library::Helper;
use crate::catalog::wiki::Status;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::support::error::Hinted;

/// A way in which a helper is put before a model or a person.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    /// The manifest's `load` and `suggestions`.
    Manifest,
    /// The manifest that `apply` makes this host follow, whoever is calling.
    Apply(Host),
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
    /// It is a plugin, of which only the helpers can do a task.
    Plugin,
    /// A page says `never_load`.
    NeverLoad,
    /// It ships in a dependency, and the gate blocks it or asks about it.
    Gate,
    /// A page says that it is broken.
    Broken,
    /// A page says that it is deprecated, and none says `always_load`.
    Deprecated,
    /// The user has dismissed it in this repository.
    Dismissed,
    /// Its author has marked it as only for a person to start.
    Manual,
    /// The user has switched it off in the calling host.
    SwitchedOff,
    /// A helper of the same name in another folder takes its place.
    Replaced,
    /// It is not installed, and its page gives no source to install it from.
    NoSource,
    /// It is not an installed skill, so there is no text to serve.
    NoText,
}

/// The obstacles that count in every channel.
const EVERYWHERE: [Obstacle; 6] = [
    Obstacle::NeverLoad,
    Obstacle::Gate,
    Obstacle::Broken,
    Obstacle::Dismissed,
    Obstacle::Manual,
    Obstacle::SwitchedOff,
];

/// The obstacles by which a page or the gate rules a helper out of the manifest.
const BANS: [Obstacle; 4] = [
    Obstacle::NeverLoad,
    Obstacle::Gate,
    Obstacle::Broken,
    Obstacle::Deprecated,
];

impl Channel {
    /// The obstacles that count here besides [`EVERYWHERE`].
    fn own_obstacles(self) -> &'static [Obstacle] {
        use Obstacle::{Deprecated, Harness, NoSource, NoText, Plugin, Replaced};
        match self {
            Self::Manifest | Self::Apply(_) => &[Harness, Deprecated, NoSource],
            Self::Ranking => &[Harness, Plugin, Deprecated, Replaced],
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
            .filter(|&obstacle| self.meets(obstacle, helper))
            .min()
    }

    fn meets(self, obstacle: Obstacle, helper: &Helper) -> bool {
        match (self, obstacle) {
            (Self::Apply(host), Obstacle::SwitchedOff) => {
                helper.off_switches().any(|switch| switch.host == host)
            }
            _ => obstacle.applies_to(helper),
        }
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
            Self::Plugin => helper.kind == Kind::Plugin,
            Self::NeverLoad => helper.is_blocked(),
            Self::Gate => helper.gate_objection().is_some(),
            Self::Broken => fields.status == Some(Status::Broken),
            Self::Deprecated => fields.status == Some(Status::Deprecated) && !is_pinned(helper),
            Self::Dismissed => helper.is_dismissed,
            Self::Manual => helper.activation.is_manual,
            Self::SwitchedOff => callers_switch(helper).is_some(),
            Self::Replaced => helper
                .installation
                .as_ref()
                .is_some_and(|copy| copy.is_replaced),
            Self::NoSource => !helper.is_installed() && !fields.is_installable(helper.kind),
            Self::NoText => !helper.is_installed_skill(),
        }
    }

    /// Whether a page or the gate rules the helper out, so that an installed copy is to be unloaded.
    pub fn is_ban(self) -> bool {
        BANS.contains(&self)
    }

    /// The obstacle in words, as the reason of a verdict.
    pub fn reason(self, helper: &Helper) -> String {
        let reason = match self {
            Self::NeverLoad => return format!("`never_load` in {}", overruling_page(helper)),
            Self::SwitchedOff => match callers_switch(helper).or(helper.off_switches().next()) {
                Some(OffSwitch { host, file, .. }) => {
                    return format!(
                        "You switched it off for {}, in {}",
                        host.title(),
                        file.display()
                    );
                }
                None => "You switched it off",
            },
            Self::Gate => helper.gate_objection().unwrap_or("The gate holds it back"),
            Self::Harness => "A harness is a host, not a helper for one",
            Self::Plugin => "A plugin only holds other helpers",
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

    /// The error for a model that asks for `skill` by name. It has no path, since the caller may be
    /// on another machine, and it leaves the remedy to the user.
    pub fn refusal(self, skill: &Helper) -> Hinted {
        let name = skill.handle();
        let see_why = format!(
            "`kitroute why {}` shows the user where to change that",
            skill.id
        );
        let (state, remedy) = match self {
            Self::NeverLoad => ("is marked `never_load`".to_owned(), see_why),
            Self::Gate => (
                "is held back by the gate".to_owned(),
                format!("`kitroute why {}` shows the user what it found", skill.id),
            ),
            Self::Broken => ("is marked `broken`".to_owned(), see_why),
            Self::Dismissed => (
                "was dismissed in this repository".to_owned(),
                format!("the user can run `kitroute dismiss --undo {}`", skill.id),
            ),
            Self::Manual => (
                "is only for a person to start".to_owned(),
                "the user can start it by its name".to_owned(),
            ),
            Self::SwitchedOff => {
                let host = callers_switch(skill).map_or("a host", |switch| switch.host.title());
                (format!("was switched off by the user in {host}"), see_why)
            }
            _ => (format!("is not served. {}", self.reason(skill)), see_why),
        };
        Hinted::new(
            format!("`{name}` {state}"),
            format!("go on without it; {remedy}"),
        )
    }
}

fn callers_switch(helper: &Helper) -> Option<&OffSwitch> {
    helper.off_switches().find(|switch| switch.binds_caller)
}

/// Why a page or the gate rules a helper out everywhere, if one does.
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
