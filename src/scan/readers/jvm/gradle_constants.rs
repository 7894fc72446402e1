//! Coordinates that a Gradle build keeps in constants, as builds did before version catalogs.
//!
//! Like a catalog's entry, a constant counts only where a script uses it.

use std::collections::{HashMap, HashSet};

use super::coordinates;
use crate::scan::facts::{CONSTANT, Fact, Facts, Reference, Usage};
use crate::scan::readers::syntax::Token::{self, Punct, Str, Word};
use crate::scan::readers::syntax::{after_last, before, split_while};

/// The methods by which a script uses all of a map: `deps.each { … }`.
const WHOLE_MAP_METHODS: [&str; 3] = [".each", ".forEach", ".values"];

const CLASS_NAMES: [&str; 5] = ["Deps", "Dependencies", "Libs", "Libraries", "Config"];

/// How many of the objects around a constant can be part of its name.
const MAX_QUALIFIERS: usize = 4;

/// The longest value that is put into another string. Strings that each double the one before
/// would otherwise grow without end.
const MAX_VALUE_BYTES: usize = 200;

/// Whether a Java or Groovy class is named like a list of constants. The others are not read, since
/// their strings are seldom dependencies.
pub fn is_class_of_constants(file_name: &str) -> bool {
    let mut stems = CLASS_NAMES.iter();
    stems.any(|stem| before(file_name, '.').ends_with(stem))
}

/// What is known of a script's constants, up to the statement that is being read.
#[derive(Default)]
pub struct Constants<'a> {
    /// For each open block, the name of its object, or `ext`. Empty for any other block.
    blocks: Vec<&'a str>,
    /// The Groovy map whose entries follow.
    map: Option<&'a str>,
    /// The maps so far, to which a statement such as `deps.a = …` adds.
    maps: HashSet<&'a str>,
    strings: HashMap<&'a str, String>,
}

impl<'a> Constants<'a> {
    pub fn open_block(&mut self, statement: &[Token<'a>]) {
        self.blocks.push(match *statement {
            [.., Word("object" | "class" | "interface"), Word(name)] => name,
            [Word("ext" | "project.ext")] => "ext",
            _ => "",
        });
    }

    pub fn close_block(&mut self) {
        self.blocks.pop();
    }

    /// Offers the coordinates that `statement` gives a name to. False if there are none.
    pub fn define(&mut self, statement: &[Token<'a>], at: usize, out: &mut Facts) -> bool {
        let offered = out.offers.len();
        if let Some((name, value)) = self.assignment(statement) {
            match value {
                [Str(text)] | [Str(text), Punct('+'), ..] => {
                    self.define_string(name, text, at, out)
                }
                [Punct('['), ..] => {
                    self.map = Some(after_last(name, '.'));
                    self.maps.extend(self.map);
                }
                _ => {}
            }
        }
        if let Some(map) = self.map {
            for window in statement.windows(3) {
                if let [Word(name) | Str(name), Punct(':'), Str(text)] = window
                    && let Some(fact) = coordinates::parse(&self.interpolate(text), at)
                {
                    out.add_offer(property_key(map), fact.clone());
                    out.add_offer(property_key(name), fact);
                }
            }
            if statement.last() == Some(&Punct(']')) {
                self.map = None;
            }
        }
        let is_definition = out.offers.len() > offered;
        if is_definition {
            out.revise(1);
        }
        is_definition
    }

    /// The name and the value of `const val a: String = …`, `def a = …` or `ext.a = …`. Elsewhere
    /// than in `ext`, a bare `a = …` sets an option of some plugin.
    fn assignment<'t>(&self, statement: &'t [Token<'a>]) -> Option<(&'a str, &'t [Token<'a>])> {
        let equals = statement.iter().position(|token| *token == Punct('='))?;
        let name = match statement[..equals] {
            [.., Word("val" | "def" | "String"), Word(name)]
            | [.., Word("val"), Word(name), Punct(':'), Word("String")] => name,
            [Word(name)] if self.is_property(name) => name,
            _ => return None,
        };
        Some((name, &statement[equals + 1..]))
    }

    /// Whether assigning to `name` sets an extra property, or an entry of a map.
    fn is_property(&self, name: &str) -> bool {
        match name.rsplit_once('.') {
            Some((owner, _)) => {
                let owner = after_last(owner, '.');
                owner == "ext" || self.maps.contains(owner)
            }
            None => self.blocks.last() == Some(&"ext"),
        }
    }

    fn define_string(&mut self, name: &'a str, text: &str, at: usize, out: &mut Facts) {
        let is_property = self.is_property(name);
        let name = after_last(name, '.');
        let value = self.interpolate(text);
        match coordinates::parse(&value, at) {
            Some(fact) if is_property => out.add_offer(property_key(name), fact),
            Some(fact) => self.offer_constant(name, &fact, out),
            None => {}
        }
        if value.len() <= MAX_VALUE_BYTES {
            self.strings.insert(name, value);
        }
    }

    /// Offers a constant as `driver`, `Db.driver` and `Libs.Db.driver`, since imports shorten it.
    fn offer_constant(&self, name: &str, fact: &Fact, out: &mut Facts) {
        let mut path = name.to_owned();
        out.add_offer(constant_key(&path), fact.clone());
        for object in self.blocks.iter().rev().take(MAX_QUALIFIERS) {
            if !object.is_empty() {
                path = format!("{object}.{path}");
                out.add_offer(constant_key(&path), fact.clone());
            }
        }
    }

    /// Fills in each `$name` and `${Versions.name}` that this file has defined.
    fn interpolate(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let mut filled = parts.next().unwrap_or("").to_owned();
        for part in parts {
            let (name, rest) = split_variable(part);
            match self.strings.get(after_last(name, '.')) {
                Some(value) if filled.len() <= MAX_VALUE_BYTES => {
                    filled += &format!("{value}{rest}")
                }
                _ => filled += &format!("${part}"),
            }
        }
        filled
    }
}

/// Notes each name in `statement` that may be a constant: `Libs.okhttp`, `deps["okhttp"]` or
/// `"${Libs.okhttp}:4.12.0"`.
pub fn note_mentions(statement: &[Token<'_>], at: usize, usage: Usage, out: &mut Facts) {
    if let [Word("import" | "package" | "object"), ..] = statement {
        return;
    }
    for index in 0..statement.len() {
        match statement[index..] {
            [Word(_), Punct('['), Str(name), ..] => mention(name, at, usage, out),
            [Word(name), ..] => {
                let mut methods = WHOLE_MAP_METHODS.iter();
                if let Some(map) = methods.find_map(|method| name.strip_suffix(method)) {
                    mention(map, at, usage, out);
                } else if index > 0 && statement.get(index + 1) != Some(&Punct('=')) {
                    mention(name, at, usage, out);
                }
            }
            [Str(text), ..] => {
                if let Some(variable) = text.strip_prefix('$') {
                    mention(split_variable(variable).0, at, usage, out);
                }
            }
            _ => {}
        }
    }
}

fn mention(name: &str, at: usize, usage: Usage, out: &mut Facts) {
    out.mentions
        .push(Fact::new(CONSTANT, name, at).with_usage(usage));
}

/// Turns a script's mentions into references. Few builds have constants, so this is not done as the
/// script is read.
pub fn refer_to_constants(script: &mut Facts) {
    for Fact {
        name, at, is_dev, ..
    } in std::mem::take(&mut script.mentions)
    {
        // A Kotlin package may come first, as in `com.acme.Libs.okhttp`.
        let object = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
        let mut paths = [name.as_str()].into_iter().chain(object);
        let path = paths.find(|path| path.starts_with(char::is_uppercase));
        for key in [
            constant_key(path.unwrap_or(&name)),
            property_key(after_last(&name, '.')),
        ] {
            script.add_reference(Reference::new(key, at, Usage::dev_if(is_dev)));
        }
    }
}

/// Splits what follows a `$` into the variable's name and the rest.
fn split_variable(text: &str) -> (&str, &str) {
    match text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some(parts) => parts,
        None => split_while(text, |c| c.is_alphanumeric() || "_.".contains(c)),
    }
}

fn constant_key(path: &str) -> String {
    format!("{CONSTANT}{path}")
}

/// Groovy reaches a property by many paths, such as `rootProject.ext.deps.a`, so only its last name
/// is compared.
fn property_key(name: &str) -> String {
    format!("{CONSTANT}ext:{name}")
}
