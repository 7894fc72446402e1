//! Fills in the properties that a Maven module inherits from its parents in the repository.

use rustc_hash::FxHashMap;

use super::facts::{Fact, Module, Template};
use super::file::File;
use super::paths::{depth, is_within, parent};

/// How many parents are followed. The limit ends a circle of modules that are each other's parent.
const MAX_PARENTS: usize = 16;

/// How many properties are replaced in one text, and how long it may grow. Properties may be
/// defined by each other, also in a circle.
const MAX_REPLACEMENTS: usize = 16;
const MAX_TEXT_BYTES: usize = 256;

/// The modules of each name, with the paths of their files.
type Modules<'a> = FxHashMap<&'a str, Vec<(&'a str, &'a Module)>>;

/// Adds to each file the facts and offers that its templates stand for. A template that needs a
/// property from outside the repository adds nothing.
pub fn fill_templates(files: &mut [File]) {
    let mut modules = Modules::default();
    for file in files.iter() {
        if let Some(module) = &file.facts.module {
            let namesakes = modules.entry(&module.name).or_default();
            namesakes.push((&file.path, module));
        }
    }
    let mut filled = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let Some(module) = &file.facts.module else {
            continue;
        };
        let lineage = lineage(&file.path, module, &modules);
        for template in &module.templates {
            if let Some(fact) = fill(template, &lineage) {
                filled.push((index, template.is_offer, fact));
            }
        }
    }
    for (index, is_offer, fact) in filled {
        let facts = &mut files[index].facts;
        if is_offer {
            facts.add_offer(format!("{}:{}", fact.space, fact.name), fact);
        } else {
            facts.add(fact);
        }
    }
}

/// The module of the file at `path`, and then each of its parents.
fn lineage<'a>(
    mut path: &'a str,
    mut module: &'a Module,
    modules: &Modules<'a>,
) -> Vec<&'a Module> {
    let mut lineage = vec![module];
    while lineage.len() <= MAX_PARENTS
        && let Some(namesakes) = module.parent.as_deref().and_then(|name| modules.get(name))
    {
        // Several projects of one repository may each call their parent `parent`.
        let nearest = namesakes
            .iter()
            .filter(|(other, _)| *other != path)
            .max_by_key(|(other, _)| (is_within(path, parent(other)), depth(other)));
        let Some(&next) = nearest else {
            break;
        };
        (path, module) = next;
        lineage.push(module);
    }
    lineage
}

fn fill(template: &Template, lineage: &[&Module]) -> Option<Fact> {
    let name = expand(&template.fact.name, lineage)?;
    let version = template.version.as_deref();
    let version = version.and_then(|version| expand(version, lineage));
    let fact = Fact {
        name,
        ..template.fact.clone()
    };
    Some(fact.with_version(version.as_deref()))
}

/// Replaces each `${name}` with the value that the nearest module gives it.
fn expand(text: &str, lineage: &[&Module]) -> Option<String> {
    let mut text = text.to_owned();
    for _ in 0..MAX_REPLACEMENTS {
        let Some((start, rest)) = text.split_once("${") else {
            return Some(text);
        };
        let (name, end) = rest.split_once('}')?;
        let value = lineage
            .iter()
            .find_map(|module| module.properties.get(name))?;
        if text.len() + value.len() > MAX_TEXT_BYTES {
            return None;
        }
        text = format!("{start}{value}{end}");
    }
    None
}
