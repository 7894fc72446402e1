//! Reads the value of one frontmatter key. Each reader gives the value, or what was expected.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use crate::helper::launch::Launch;
use crate::support::text;
use crate::support::tree::{Node, Value};
use crate::technology::kinds;
use crate::technology::needs::Requirement;
use crate::technology::{Category, Technologies};

/// The error says what the value should have been, and follows the words "it must be".
pub type Parsed<T> = Result<T, String>;

pub fn string(node: &Node) -> Parsed<String> {
    node.text()
        .map(text::one_line)
        .ok_or_else(|| "text; put it in quotes".to_owned())
}

pub fn flag(node: &Node) -> Parsed<bool> {
    node.flag().ok_or_else(|| "true or false".to_owned())
}

pub fn fraction(node: &Node) -> Parsed<f64> {
    match node.text().unwrap_or("").trim().parse() {
        Ok(number) if (0.0..=1.0).contains(&number) => Ok(number),
        _ => Err("a number from 0 to 1, such as 0.8".to_owned()),
    }
}

pub fn fractions_by_name(node: &Node) -> Parsed<BTreeMap<String, f64>> {
    let expected = || "names with numbers from 0 to 1, such as {skills/pdf: 0.8}".to_owned();
    if !matches!(node.value, Value::Map(_)) {
        return Err(expected());
    }
    let mut fractions = BTreeMap::new();
    for (name, value) in node.entries() {
        fractions.insert(name.to_owned(), fraction(value).map_err(|_| expected())?);
    }
    Ok(fractions)
}

/// Not always whole, since what is counted may be weighed.
pub fn count(node: &Node) -> Parsed<f64> {
    match node.text().unwrap_or("").trim().parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(number),
        _ => Err("a number from 0 up, such as 12".to_owned()),
    }
}

/// A flat list, or text that stands for one. Text that opens with `[` is a list that did not parse.
pub fn list(node: &Node) -> Parsed<Vec<String>> {
    let is_list = matches!(node.value, Value::List(_))
        || node.text().is_some_and(|text| !text.starts_with('['));
    if is_list && node.items().iter().all(|item| item.text().is_some()) {
        Ok(node.words())
    } else {
        Err("a list, such as [a, b]".to_owned())
    }
}

pub fn project_kinds(node: &Node) -> Parsed<Vec<String>> {
    let mut ids = Vec::new();
    for written in list(node)? {
        let Some(kind) = kinds::find(&written) else {
            let known = kinds::all().iter().map(|kind| &kind.id);
            return Err(format!("a list of {}", text::series(known, "or")));
        };
        ids.push(kind.id.clone());
    }
    Ok(ids)
}

/// One variant of an enum, in any case.
pub fn choice<T: DeserializeOwned>(node: &Node) -> Parsed<T> {
    variant(node.text().unwrap_or(""))
}

fn variant<T: DeserializeOwned>(written: &str) -> Parsed<T> {
    serde_json::from_value(written.trim().to_lowercase().into()).map_err(|error| {
        // serde lists an enum's variants only in its message: "…, expected `a` or `b`".
        let message = error.to_string();
        match message.rsplit_once("expected ") {
            Some((_, variants)) => variants.to_owned(),
            None => message,
        }
    })
}

/// A technology's category or `workflow`, with or without a `/subcategory`.
pub fn category(node: &Node) -> Parsed<String> {
    let written = string(node)?.to_lowercase();
    let main = written.split('/').next().unwrap_or("");
    if main != "workflow"
        && let Err(expected) = variant::<Category>(main)
    {
        return Err(format!(
            "{expected}, `workflow`, with or without a `/subcategory`"
        ));
    }
    Ok(written)
}

pub fn requirements(node: &Node, technologies: &Technologies) -> Parsed<Vec<Requirement>> {
    // YAML splits `[svelte>=4,<5]` at the comma, so an item that is only a bound joins the last.
    let mut items: Vec<String> = Vec::new();
    for item in list(node)? {
        match items.last_mut() {
            Some(last) if item.starts_with(['<', '>', '=', '!']) => {
                last.push(',');
                last.push_str(&item);
            }
            _ => items.push(item),
        }
    }
    items
        .iter()
        .map(|item| Requirement::parse(item, technologies))
        .collect::<Result<_, _>>()
        .map_err(|cause| format!("a list of technologies, but {cause}"))
}

pub fn launch(node: &Node) -> Parsed<Box<Launch>> {
    let mut json = node.to_json();
    // An argument such as a port is a number to YAML.
    if let Some(args) = json.get_mut("args") {
        *args = node.get("args").texts().map(|(_, arg)| arg).collect();
    }
    match serde_json::from_value::<Launch>(json) {
        Ok(launch) if launch.identity().is_some() => Ok(Box::new(launch)),
        _ => Err(
            "`command` with `args`, or `url` with `transport` and `headers`; \
                  `env` and `placeholders` are lists of names, and `values` is a table of texts"
                .to_owned(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Side {
        Left,
        Right,
    }

    #[test]
    fn a_wrong_choice_is_answered_with_the_right_ones() {
        assert_eq!(variant(" LEFT "), Ok(Side::Left));
        assert_eq!(variant::<Side>("up"), Err("`left` or `right`".to_owned()));
    }
}
