//! Search by meaning: getting an embedding model, and asking it what is alike. No scan and no hook
//! comes here.

mod bert;
mod embedder;
mod location;
mod model;
mod vectors;
mod weights;

use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};

use self::embedder::Embedder;
use self::location::Location;
use self::vectors::Key;
use super::index::marks::Claims;
use super::library::{Helper, Library};
use crate::context::Context;
use crate::helper::Kind;
use crate::support::cache::Cache;
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};

/// A call embeds at most this many new helpers itself, which takes about a tenth of a second. It is
/// a count and not a time, so that results do not depend on the machine's load.
const MAX_EMBEDDED_IN_CALL: usize = 8;

/// Downloads the model if it is missing or damaged, and works out every helper's vector. Gives how
/// many there are. `announce` is told what is about to be downloaded.
pub fn embed(context: &Context, announce: impl FnOnce(&str)) -> Result<usize> {
    ensure!(
        is_switched_on(context),
        Hinted::new(
            "search by meaning is off, since `embeddings.weight` is 0",
            "take that setting out of the config"
        )
    );
    // Without a place to keep them, the model and its vectors would be of no use.
    context.data_folder()?;
    let location = Location::of(context).context("there is no home folder to keep a model in")?;
    if let Some(name) = &location.hub_name
        && open_and_try(&location).is_err()
    {
        announce(&location::with_size(name));
        location::download(context, name, &location.folder)?;
    }
    let embedder = open_and_try(&location)
        .map_err(|error| Hinted::new(cause(&location, &error), location.fix()))?;

    embed_all(context, &embedder, &super::library(context))
}

/// Works out every missing vector, for a caller whose results must not depend on what was embedded
/// before. It does nothing without a model that works, of which [`cosines`] then tells.
pub fn catch_up(context: &Context, library: &Library) -> Result<()> {
    if let Some(location) = expected_location(context)
        && let Ok(embedder) = open_and_try(&location)
    {
        embed_all(context, &embedder, library)?;
    }
    Ok(())
}

fn embed_all(context: &Context, embedder: &Embedder, library: &Library) -> Result<usize> {
    let keys = keys(library);
    let gists = waiting_gists(embedder, &context.cache, library, &keys);
    let count_one = context.cache.counter("embedding", gists.len());
    embedder.embed_gists(&context.cache, &gists, &keys, count_one)?;
    Ok(keys.len())
}

/// The cosine between `text` and each of the library's settled helpers, in the library's order.
/// A helper that has no vector yet has none. Empty if the user has no model or has switched it off.
pub fn cosines(context: &Context, library: &Library, text: &str) -> Result<Vec<Option<f32>>> {
    let Some(location) = expected_location(context) else {
        return Ok(Vec::new());
    };
    compare(context, &location, library, text)
        .map_err(|error| anyhow!("{}; {}", cause(&location, &error), location.fix()))
}

/// What to tell a user who could search by meaning, and has no model that works.
pub fn advice(context: &Context) -> Option<String> {
    if !is_switched_on(context) || !context.persists() {
        return None;
    }
    let location = Location::of(context)?;
    let error = open_and_try(&location).err()?;
    let state = if is_expected(context, &location) {
        format!("The model is not used: {}.", cause(&location, &error))
    } else {
        "Skills are matched by words alone.".to_owned()
    };
    Some(format!("{state} To match by meaning, {}.", location.fix()))
}

/// The model that `embed` would download, with its size. None if there is none to download.
pub fn missing_download(context: &Context) -> Option<String> {
    let location = Location::of(context)?;
    let name = location.hub_name.as_ref()?;
    let is_missing = is_switched_on(context) && context.persists() && !location.folder.exists();
    is_missing.then(|| location::with_size(name))
}

/// Where the model is, if the user expects one to be used.
fn expected_location(context: &Context) -> Option<Location> {
    let location = Location::of(context)?;
    (is_switched_on(context) && is_expected(context, &location)).then_some(location)
}

fn is_switched_on(context: &Context) -> bool {
    context.settings.config.embeddings.weight > 0.0
}

/// Whether the user has asked for a model, by naming one or by downloading the default.
fn is_expected(context: &Context, location: &Location) -> bool {
    !context.settings.config.embeddings.model.is_empty() || location.folder.exists()
}

fn open_and_try(location: &Location) -> Result<Arc<Embedder>> {
    let embedder = Embedder::open(&location.folder)?;
    embedder.embed_task("a test")?;
    Ok(embedder)
}

fn cause(location: &Location, error: &anyhow::Error) -> String {
    format!("{}: {error:#}", location.folder.display())
}

fn compare(
    context: &Context,
    location: &Location,
    library: &Library,
    text: &str,
) -> Result<Vec<Option<f32>>> {
    let embedder = Embedder::open(&location.folder)?;
    let asked = embedder.embed_task(text)?;

    let keys = keys(library);
    let mut now = waiting_gists(&embedder, &context.cache, library, &keys);
    let later = now.split_off(now.len().min(MAX_EMBEDDED_IN_CALL));
    embedder.embed_gists(&context.cache, &now, &keys, || {})?;
    let cosines = embedder.vectors.cosines(&asked, &keys);

    if later.is_empty() {
        return Ok(cosines);
    }
    if context.is_server {
        embedder.embed_in_background(context.cache.clone(), later, keys)?;
    } else {
        context.report([not_embedded(context)]);
    }
    Ok(cosines)
}

/// The text that stands for a helper. A model cannot tell "not for tables" from "for tables", so
/// what the helper is not for is left out.
fn gist(helper: &Helper) -> String {
    let claims = Claims::of(&helper.description);
    format!("{}: {}", helper.name.replace('-', " "), claims.claimed)
}

fn keys(library: &Library) -> Vec<Key> {
    library.helpers[..library.settled]
        .iter()
        .map(|helper| vectors::key(&gist(helper)))
        .collect()
}

/// The gists that have no vector, each once. Those of installed skills come first, since only they
/// can be served.
fn waiting_gists(
    embedder: &Embedder,
    cache: &Cache,
    library: &Library,
    keys: &[Key],
) -> Vec<String> {
    let mut missing = embedder.vectors.missing(cache, keys);
    let mut waiting: Vec<&Helper> = Vec::new();
    for (helper, key) in library.helpers.iter().zip(keys) {
        if missing.remove(key) {
            waiting.push(helper);
        }
    }
    waiting.sort_by_key(|helper| (!helper.is_installed(), helper.kind != Kind::Skill));
    waiting.into_iter().map(gist).collect()
}

/// It has no count, so that a command that ranks many tasks says it once.
fn not_embedded(context: &Context) -> Finding {
    let message = if context.persists() {
        "some new helpers are matched by words alone so far; run `kitroute embed` to catch up"
    } else {
        "most helpers are matched by words alone, since `persistence` is off and no vector is kept"
    };
    Finding::new(Code::NotEmbedded, "embeddings", message)
}
