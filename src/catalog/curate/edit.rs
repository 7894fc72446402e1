//! Opens the page that overrules a helper in the user's editor.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde_json::Value;

use super::lint::lint;
use super::log::log_in;
use super::paths::{WikiLayer, in_wiki};
use crate::catalog;
use crate::catalog::inventory::Scope;
use crate::catalog::library::Helper;
use crate::catalog::wiki::{self, Layer};
use crate::context::Context;
use crate::support::disk::{self, Access, CheckedPath};
use crate::support::finding::Finding;
use crate::support::{frontmatter, process};

#[derive(Serialize)]
pub struct Edited {
    pub path: PathBuf,
    pub is_changed: bool,
    /// What `wiki lint` now has against this page.
    pub errors: Vec<Finding>,
}

/// Edits the page for the helper that `name` means, in the wiki `layer`. A page that does not exist
/// starts as a template, and is removed again if the user changes nothing.
pub fn edit_page(context: &Context, name: &str, layer: Option<WikiLayer>) -> Result<Edited> {
    let library = catalog::library_naming(context, name);
    let helper = library.find(name)?;
    let (layer, path) = page_to_edit(context, helper, layer)?;

    let is_new = !path.exists();
    if is_new {
        path.write(template(helper).as_bytes(), Access::Shared)
            .with_context(|| format!("{}: not written", path.display()))?;
    }
    // An editor would wait for ever on a named pipe.
    let before = path
        .read_bytes(disk::MAX_FILE_BYTES)
        .with_context(|| format!("{}: not read", path.display()))?;
    // An editor that fails may still have saved, so its error waits until the page is dealt with.
    let editor_outcome = process::edit(&context.env, &path);
    let is_changed = match path.read_bytes(disk::MAX_FILE_BYTES) {
        Ok(after) => after != before,
        Err(error) => !disk::is_absent(&error),
    };
    if is_changed {
        log_in(context, layer, "edit", &helper.id);
    } else if is_new {
        path.remove()?;
    }
    editor_outcome?;

    let path = path.to_path_buf();
    let mut errors = lint(context).errors;
    errors.retain(|finding| Path::new(&finding.path) == path);
    Ok(Edited {
        path,
        is_changed,
        errors,
    })
}

/// The latest page that a person wrote for `helper` in the `wanted` wiki, or in any. Failing that,
/// a new page: in the repository's wiki for the project's helper, and in the user's for any other.
fn page_to_edit(
    context: &Context,
    helper: &Helper,
    wanted: Option<WikiLayer>,
) -> Result<(WikiLayer, CheckedPath)> {
    for (layer, path) in helper.page().pages.iter().rev() {
        let (layer, page) = match layer {
            Layer::User => (WikiLayer::User, disk::trusted(path)),
            Layer::Repository => (WikiLayer::Repo, disk::in_repo(&context.repo, path)?),
            Layer::Shipped | Layer::Imported => continue,
        };
        if wanted.is_none_or(|wanted| wanted == layer) {
            return Ok((layer, page));
        }
    }
    let layer = wanted.unwrap_or(match &helper.installation {
        Some(installation) if installation.root.scope == Scope::Project => WikiLayer::Repo,
        _ => WikiLayer::User,
    });
    Ok((layer, in_wiki(context, layer, &wiki::place(&helper.id))?))
}

/// A page that overrules nothing yet: it has the helper's present values as comments.
fn template(helper: &Helper) -> String {
    let mut keys = helper.page().fields.to_keys();
    let mut needs = helper.written_needs().into_iter();
    let first_group = needs.next().unwrap_or_default();
    keys.entry("requires").or_insert(first_group.into());
    if let Some(second_group) = needs.next() {
        keys.entry("also_requires").or_insert(second_group.into());
    }
    keys.entry("always_load").or_insert(Value::Bool(false));
    keys.entry("never_load").or_insert(Value::Bool(false));

    let mut page = format!(
        "---\n# These are the values of {} now. Take the `#` off a line to overrule it.\n",
        helper.id
    );
    for (key, value) in &keys {
        page += &format!("# {}\n", frontmatter::line(key, value));
    }
    page + "---\n"
}
