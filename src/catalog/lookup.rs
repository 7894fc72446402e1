//! What a typed name means, and the errors for a name that means several helpers or none.

use anyhow::{Result, bail};

use super::library::{Helper, Library};
use super::slot::{Slot, with_slots};
use super::wiki::{self, Fields, Page};
use super::{Wikis, inventory};
use crate::context::Context;
use crate::helper::Kind;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;

/// A hint names at most this many helpers to choose from.
const MAX_CHOICES: usize = 20;
/// An error quotes at most this many characters of a name that nothing has.
const SHOWN_NAME_CHARACTERS: usize = 80;
/// An agent can pass any text as a skill's name, and only this much of it is read.
const MAX_SKILL_NAME_BYTES: usize = 200;

/// A name as someone typed it: an id (`skill/x`), a page's place (`skills/x`), or only `x`.
pub struct TypedName<'a> {
    text: &'a str,
    ids: Vec<String>,
}

/// How well a helper fits a typed name, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    ExactIdInstalled,
    ExactId,
    IdInstalled,
    /// It calls itself so but has another id, as a shadowed copy or a plugin's helper has.
    NameInstalled,
    /// A plugin is often named after its one skill or server, which is then what is meant.
    PluginInstalled,
    Id,
    Name,
    FormerName,
}

impl<'a> TypedName<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            ids: wiki::targets(text),
        }
    }

    /// Whether it is one way to write this id.
    pub fn may_mean(&self, id: &str) -> bool {
        self.ids.iter().any(|meaning| meaning == id)
    }

    fn was_name_of(&self, kind: Kind, fields: &Fields) -> bool {
        let mut names = fields.former_names.iter().flatten();
        names.any(|name| self.may_mean(&kind.id(name)))
    }

    fn fit(&self, helper: &Helper) -> Option<Fit> {
        let has_id = self.may_mean(&helper.id);
        if !has_id && !helper.name.eq_ignore_ascii_case(self.text) {
            let was_called_so = self.was_name_of(helper.kind, &helper.page().fields);
            return was_called_so.then_some(Fit::FormerName);
        }
        let (if_installed, otherwise) = if helper.id == self.text {
            (Fit::ExactIdInstalled, Fit::ExactId)
        } else if helper.kind == Kind::Plugin {
            (Fit::PluginInstalled, Fit::Name)
        } else if has_id && helper.page().fields.yields_name == Some(true) {
            (Fit::IdInstalled, Fit::Name)
        } else if has_id {
            (Fit::IdInstalled, Fit::Id)
        } else {
            (Fit::NameInstalled, Fit::Name)
        };
        Some(if helper.is_installed() {
            if_installed
        } else {
            otherwise
        })
    }
}

/// The error for a name that means each of `ids`.
pub fn ambiguous(name: &str, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Hinted {
    Hinted::new(
        format!("`{name}` is the name of several helpers"),
        format!("say {}", text::series(ids, "or")),
    )
}

impl Library {
    /// The slots of the helpers that an id or a name fits best. An installed helper outranks the
    /// catalog's, and the copy that has the plain id outranks those that it shadows.
    pub fn matching(&self, name: &str) -> Vec<Slot> {
        let name = TypedName::new(name);
        let mut fits = Vec::new();
        for (slot, helper) in with_slots(&self.helpers) {
            if let Some(fit) = name.fit(helper) {
                fits.push((slot, fit));
            }
        }
        let best = fits.iter().map(|&(_, fit)| fit).min();
        fits.retain(|&(_, fit)| Some(fit) == best);
        fits.into_iter().map(|(slot, _)| slot).collect()
    }

    /// The one helper, of any type, that `name` means.
    pub fn find(&self, name: &str) -> Result<&Helper> {
        match self.matching(name).as_slice() {
            &[only] => Ok(&self.helpers[only]),
            [] => bail!(self.unknown(name, [])),
            several => {
                let slots = several.iter().take(MAX_CHOICES);
                bail!(ambiguous(name, slots.map(|&slot| &self.helpers[slot].id)))
            }
        }
    }

    /// The error for a name that nothing has. Its hint is the nearest of the helpers' names and
    /// `other_names`.
    pub fn unknown<'a>(
        &'a self,
        name: &str,
        other_names: impl IntoIterator<Item = &'a str>,
    ) -> Hinted {
        let has_type = name.contains('/');
        let helper_names = self.helpers.iter().map(|helper| {
            if has_type {
                helper.id.as_str()
            } else {
                helper.handle()
            }
        });
        let hint = text::did_you_mean(
            name,
            helper_names.chain(other_names),
            "`kitroute list --all` shows every helper",
        );
        let shown = text::shorten(name, SHOWN_NAME_CHARACTERS);
        Hinted::new(format!("nothing is named `{shown}`"), hint)
    }
}

/// The installed skill that `name` means: the one with that id, or else the only one with that
/// name. It may be blocked; whether to hand it out is for the caller to decide.
pub fn find_skill<'a>(library: &'a Library, name: &str) -> Result<&'a Helper> {
    find_skill_hinting(library, name, |skill| !skill.is_blocked())
}

/// As `find_skill`. For a misspelt name, it suggests only a skill that `is_offered`.
pub fn find_skill_hinting<'a>(
    library: &'a Library,
    name: &str,
    is_offered: impl Fn(&Helper) -> bool,
) -> Result<&'a Helper> {
    let name = text::prefix(name.trim(), MAX_SKILL_NAME_BYTES);
    let id = skill_id(name);
    let with_id = library.helpers.iter().find(|helper| helper.id == id);
    if let Some(skill) = with_id
        && skill.is_installed_skill()
    {
        return Ok(skill);
    }

    let slug = text::slug(name);
    let named: Vec<&Helper> = installed_skills(library)
        .filter(|skill| text::slug(&skill.name) == slug)
        .collect();
    if let [only] = named[..] {
        return Ok(only);
    }
    if !named.is_empty() {
        let handles = named.iter().take(MAX_CHOICES).map(|skill| skill.handle());
        let hint = format!("say {}", text::series(handles, "or"));
        bail!(Hinted::new("several skills have this name", hint));
    }
    if let Some(listed) = with_id {
        let hint = match listed.install_command() {
            Some(command) => format!("the user can run `{command}`"),
            None => "its page does not say where to get it".to_owned(),
        };
        bail!(Hinted::new(format!("`{name}` is not installed"), hint));
    }
    let offered = installed_skills(library).filter(|skill| is_offered(skill));
    let hint = text::did_you_mean(
        name,
        offered.map(Helper::handle),
        "list_skills, or `kitroute list`, gives every name",
    );
    bail!(Hinted::new(format!("no skill is named `{name}`"), hint))
}

/// The slots of all the installed skills that have `name` as their id, their name or the name of
/// their folder. There is at least one.
pub fn skills_named(library: &Library, name: &str) -> Result<Vec<Slot>> {
    let id = skill_id(name);
    let mut slots = Vec::new();
    for (slot, helper) in with_slots(&library.helpers) {
        if helper.kind == Kind::Skill
            && let Some(installation) = &helper.installation
            && (helper.id == id
                || helper.name.eq_ignore_ascii_case(name)
                || inventory::name_on_disk(&installation.path) == name)
        {
            slots.push(slot);
        }
    }
    if slots.is_empty() {
        let handles = installed_skills(library).map(Helper::handle);
        let hint = text::did_you_mean(name, handles, "name its folder with --skills-dir");
        bail!(Hinted::new(
            format!("no installed skill is named `{name}`"),
            hint
        ));
    }
    Ok(slots)
}

/// The pages of the one helper in the catalog that `name` means, whatever is installed. A name
/// without a type means only a helper that has something to install.
pub fn catalog_pages(context: &Context, name: &str) -> Result<Option<Vec<Page>>> {
    let typed = TypedName::new(name);
    let ids = typed.ids.clone();
    let wikis = Wikis::open(context);
    let mut findings = Vec::new();
    let mut wiki = wikis.merge(wikis.loose_pages(), &[], &ids, &mut findings);
    context.report(findings);

    let has_type = name.contains('/');
    let mut meant = Vec::new();
    for id in &ids {
        if let Some(pages) = wiki.entries.remove(id)
            && pages
                .iter()
                .any(|page| page.kind.is_some() && (has_type || page.fields.has_source()))
        {
            meant.push(pages);
        }
    }
    if meant.is_empty() {
        let is_renamed = |page: &Page| {
            page.kind
                .is_some_and(|kind| typed.was_name_of(kind, &page.fields))
        };
        meant.extend(
            wiki.entries
                .into_values()
                .find(|pages| pages.iter().any(is_renamed)),
        );
    }
    // A plugin is often named after its one skill or server, which is then what is meant.
    let yields =
        |page: &Page| page.kind == Some(Kind::Plugin) || page.fields.yields_name == Some(true);
    if meant.iter().any(|pages| !yields(&pages[0])) {
        meant.retain(|pages| !yields(&pages[0]));
    }
    if meant.len() > 1 {
        bail!(ambiguous(name, meant.iter().map(|pages| &pages[0].id)));
    }
    Ok(meant.pop())
}

/// `skill/x`, for either `x` or `skill/x`.
fn skill_id(name: &str) -> HelperId {
    Kind::Skill.id(name.trim_start_matches("skill/"))
}

fn installed_skills(library: &Library) -> impl Iterator<Item = &Helper> {
    library
        .helpers
        .iter()
        .filter(|helper| helper.is_installed_skill())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::library::tests::{item, library, page};
    use crate::catalog::wiki::Layer;

    fn sample() -> Library {
        let installed = [
            "skill/views",
            "skill/views@user-codex",
            "skill/acme:forms",
            "skill/review",
            "agent/review",
            "skill/acme:deploy",
            "skill/other:deploy",
            "skill/secrets",
        ];
        let pages = vec![
            page(Layer::Shipped, "agent/forms", "path: forms"),
            page(Layer::Shipped, "skill/models", "path: models"),
            page(Layer::User, "skill/lore", "description: Lore."),
            page(Layer::User, "skill/secrets", "never_load: true"),
        ];
        library(installed.map(item).into(), pages, &[])
    }

    /// Each case is a name, and the id or the error that it gives.
    #[track_caller]
    fn check(find: for<'a> fn(&'a Library, &str) -> Result<&'a Helper>, cases: &[(&str, &str)]) {
        let library = sample();
        for &(name, expected) in cases {
            let answer = match find(&library, name) {
                Ok(helper) => helper.id.to_string(),
                Err(error) => error.downcast::<Hinted>().unwrap().to_string(),
            };
            assert_eq!(answer, expected, "{name}");
        }
    }

    #[test]
    fn a_name_means_the_installed_helper_and_the_winning_copy() {
        check(
            Library::find,
            &[
                ("Views", "skill/views"),
                ("views@user-codex", "skill/views@user-codex"),
                ("forms", "skill/acme:forms"),
                ("agents/forms", "agent/forms"),
                ("models", "skill/models"),
            ],
        );
    }

    #[test]
    fn a_name_of_several_helpers_or_of_none_gets_a_hint() {
        check(
            Library::find,
            &[
                (
                    "review",
                    "`review` is the name of several helpers\n\
                     hint: say agent/review or skill/review",
                ),
                (
                    "zzz",
                    "nothing is named `zzz`\nhint: `kitroute list --all` shows every helper",
                ),
            ],
        );
    }

    #[test]
    fn only_an_installed_skill_is_found_and_a_blocked_one_is_never_suggested() {
        check(
            find_skill,
            &[
                (" review ", "skill/review"),
                ("forms", "skill/acme:forms"),
                ("secrets", "skill/secrets"),
                (
                    "deploy",
                    "several skills have this name\nhint: say acme:deploy or other:deploy",
                ),
                (
                    "models",
                    "`models` is not installed\n\
                     hint: the user can run `kitroute add skill/models`",
                ),
                (
                    "lore",
                    "`lore` is not installed\nhint: its page does not say where to get it",
                ),
                (
                    "secret",
                    "no skill is named `secret`\n\
                     hint: list_skills, or `kitroute list`, gives every name",
                ),
            ],
        );
    }

    #[test]
    fn every_copy_of_a_skill_answers_to_its_name_and_to_its_folders() {
        let library = sample();
        for name in ["views", "views-folder"] {
            let slots = skills_named(&library, name).unwrap();
            let ids: Vec<_> = slots
                .iter()
                .map(|&slot| library.helpers[slot].handle())
                .collect();
            assert_eq!(ids, ["views", "views@user-codex"]);
        }
        assert!(skills_named(&library, "models").is_err());
    }
}
