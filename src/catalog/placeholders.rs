//! Fills in the variables by which a skill's text names its own folder or its plugin's.
//!
//! A host does this for the skills that it loads itself. No shell sets these variables, so without
//! it a served skill could not find its scripts.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::inventory::Installation;
use crate::hosts::Host;
use crate::support::word_lists::WordList;

/// `${NAME}`, `$NAME`, `{{NAME}}`, `{NAME}` or `<NAME>`.
static VARIABLE: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r"(?-u)\$\{\w+\}|\$\w+|\{\{[\w-]+\}\}|\{[\w-]+\}|<[\w-]+>"));

/// No file system has longer names.
const MAX_NAME_CHARACTERS: usize = 255;

struct Folders<'a> {
    skill: &'a Path,
    plugin: Option<&'a Path>,
    /// The words that come before a `=` in the text, which thus gives them values of its own.
    assigned: BTreeSet<&'a str>,
}

/// `text` with the folders in place of their variables. One whose meaning is in doubt stays.
pub fn fill(text: &str, installation: &Installation) -> String {
    // The pattern is fixed, and the tests fail if it does not compile.
    let (Ok(pattern), Some(skill)) = (&*VARIABLE, installation.path.parent()) else {
        return text.to_owned();
    };
    let plugin = installation.root.plugin.as_ref();
    let folders = Folders {
        skill,
        plugin: plugin.map(|plugin| plugin.folder.as_path()),
        assigned: assigned_names(text),
    };
    let mut filled = String::new();
    let mut copied = 0;
    for variable in pattern.find_iter(text) {
        let name = variable.as_str().trim_matches(['$', '{', '}', '<', '>']);
        if let Some(folder) = folders.meant_by(name, &text[variable.end()..]) {
            filled += &text[copied..variable.start()];
            filled += &folder.to_string_lossy();
            copied = variable.end();
        }
    }
    filled + &text[copied..]
}

impl<'a> Folders<'a> {
    /// The folder that the variable `name` stands for, where the text goes on with `rest`.
    fn meant_by(&self, name: &str, rest: &str) -> Option<&'a Path> {
        if Host::all().any(|host| host.names_skill_folder(name)) {
            return Some(self.skill);
        }
        if Host::all().any(|host| host.names_plugin_folder(name)) {
            return self.plugin.or_else(|| self.in_place_of_plugin(rest));
        }
        let word = name.to_ascii_lowercase();
        let is_own = WordList::OwnFolder.contains(&word);
        if is_own && !self.assigned.contains(name) {
            return Some(self.skill);
        }
        let may_be_own = is_own || WordList::SomeSkillFolder.contains(&word);
        (may_be_own && self.holds_start_of(rest)).then_some(self.skill)
    }

    /// A skill that was copied out of its plugin still names its own files from the plugin's root:
    /// either through `skills/NAME`, or directly if it was at that root.
    fn in_place_of_plugin(&self, rest: &str) -> Option<&'a Path> {
        if let Some(name) = rest.strip_prefix("/skills").and_then(first_name)
            && self.skill.ends_with(Path::new("skills").join(name))
        {
            return self.skill.parent()?.parent();
        }
        self.holds_start_of(rest).then_some(self.skill)
    }

    /// Whether `rest` starts with `/NAME`, and the skill has a file or folder of that name.
    fn holds_start_of(&self, rest: &str) -> bool {
        first_name(rest).is_some_and(|name| self.skill.join(name).exists())
    }
}

/// The `scripts` of `/scripts/run.sh`. A final dot ends the sentence, and is no part of the name.
fn first_name(rest: &str) -> Option<&str> {
    let path = rest.strip_prefix('/')?;
    let (end, _) = path
        .char_indices()
        .take(MAX_NAME_CHARACTERS)
        .find(|&(_, c)| !c.is_alphanumeric() && !matches!(c, '.' | '-' | '_'))
        .or_else(|| (path.len() <= MAX_NAME_CHARACTERS).then_some((path.len(), ' ')))?;
    let name = path[..end].trim_end_matches('.');
    (!name.is_empty()).then_some(name)
}

fn assigned_names(text: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for part in text.split_inclusive('=') {
        if let Some(before) = part.strip_suffix('=') {
            let mut words = before
                .trim_end()
                .rsplit(|c: char| !c.is_alphanumeric() && c != '_');
            names.extend(words.next());
        }
    }
    names
}
