//! Tells an agent which files come with a skill, and where they are.

use serde::Serialize;

use super::excerpt;
use crate::catalog::inventory::{Bundle, Holds, Installation};
use crate::context::Context;
use crate::helper::MAIN_FILE;

/// The two quotes and the comma around each string in a JSON list.
const LIST_ITEM_BYTES: usize = 3;

/// A skill's folder, and as many of its files as there is room to name.
#[derive(Clone, Default, Serialize)]
pub struct SkillFiles {
    /// Where its scripts can be run from. None for a caller on another machine, and for a command,
    /// which has no folder of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    /// Their paths within the folder, without the file of the instructions.
    files: Vec<String>,
    /// How many files did not fit in the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    more_files: Option<usize>,
}

impl SkillFiles {
    /// The list takes at most `room` bytes. Files nearer the top of the folder are named first,
    /// since one deep folder of data could otherwise push out the scripts.
    pub fn new(
        context: &Context,
        installation: &Installation,
        bundle: &Bundle,
        room: usize,
    ) -> Self {
        let mut list = Self::default();
        if !context.is_shared && installation.root.holds == Holds::Skills {
            let folder = installation.path.parent();
            list.folder = folder.map(|folder| folder.to_string_lossy().into_owned());
        }
        let names = bundle.files.keys();
        let mut names: Vec<&String> = names.filter(|name| *name != MAIN_FILE).collect();
        names.sort_by_key(|name| name.matches('/').count());
        let mut bytes = 0;
        for name in names {
            bytes += excerpt::cost(name) + LIST_ITEM_BYTES;
            if bytes <= room {
                list.files.push(name.clone());
            } else {
                *list.more_files.get_or_insert(0) += 1;
            }
        }
        list.files.sort();
        list
    }

    /// How the agent gets at the files, if there are any.
    pub fn advice(&self) -> Option<&'static str> {
        if self.files.is_empty() {
            return None;
        }
        Some(match self.folder {
            Some(_) => {
                "A skill's `files` are in its `folder`: run its scripts from there. To read a \
                 file, call activate_skill with `name` and `file`."
            }
            None => "To read one of a skill's `files`, call activate_skill with `name` and `file`.",
        })
    }
}
