//! Terraform and OpenTofu modules.

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;

use super::Outcome;
use crate::scan::facts::{Fact, Facts};
use crate::support::tree::{self, MAX_DEPTH, SyntaxError};

const BLOCKS: [&str; 5] = ["resource", "data", "provider", "terraform", "module"];

pub fn module(source: &str, out: &mut Facts) -> Outcome {
    // Files of variables and outputs are most of a module's bytes, and say nothing.
    if !source.lines().any(|line| {
        BLOCKS
            .iter()
            .any(|block| line.trim_start().starts_with(block))
    }) {
        return Ok(());
    }
    tree::check_nesting(source)?;
    check_operators(source)?;
    let body = hcl_edit::parser::parse_body(source).map_err(|error| {
        SyntaxError::new(
            "HCL",
            source,
            Some(error.location().offset()),
            error.message(),
        )
    })?;
    for block in body.blocks() {
        let label = block.labels.first().map_or("", |label| label.as_str());
        match block.ident.as_str() {
            "resource" | "data" => {
                let provider = label.split('_').next().unwrap_or(label);
                out.facts.extend(
                    [label, provider].map(|name| Fact::new("terraform", name, start(block))),
                );
            }
            "provider" => out.add(Fact::new("terraform", label, start(block))),
            "terraform" => settings(block, out),
            // A registry module is `namespace/name/provider`, and is mostly named after its resource.
            "module" => {
                let source = text(block, "source")
                    .and_then(|source| source.split("//").next())
                    .unwrap_or("");
                if let [namespace, _, provider] = source.split('/').collect::<Vec<_>>()[..]
                    && !namespace.contains('.')
                {
                    out.add(Fact::new("terraform", provider, start(block)));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn settings(block: &Block, out: &mut Facts) {
    out.add(
        Fact::new("runtime", "terraform", start(block)).version(text(block, "required_version")),
    );
    for provider in block
        .body
        .get_blocks("required_providers")
        .flat_map(|providers| providers.body.attributes())
    {
        let fields = provider
            .value
            .as_object()
            .into_iter()
            .flat_map(|object| object.iter());
        let mut source =
            fields.filter(|(key, _)| key.as_ident().is_some_and(|key| key.as_str() == "source"));
        let address = source.next().and_then(|(_, value)| value.expr().as_str());
        let name = address
            .and_then(|address| address.rsplit('/').next())
            .unwrap_or(provider.key.as_str());
        out.add(Fact::new("terraform", name, start(provider)));
    }
}

fn text<'a>(block: &'a Block, attribute: &str) -> Option<&'a str> {
    block
        .body
        .get_attribute(attribute)
        .map(|attribute| &attribute.value)
        .and_then(Expression::as_str)
}

fn start(item: &impl Span) -> usize {
    item.span().map_or(0, |span| span.start)
}

/// The parser also recurses once for each operator in a chain, and for each template directive.
fn check_operators(source: &str) -> Outcome {
    let mut chain = 0;
    for line in source
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#') && !line.starts_with("//"))
    {
        if line.contains(" = ") {
            chain = 0;
        }
        let has_template = line.contains("${") || line.contains("%{");
        let outside_strings = line.split('"').step_by(if has_template { 1 } else { 2 });
        chain += outside_strings
            .flat_map(str::bytes)
            .filter(|byte| b"!?+-*/%&|<>=".contains(byte))
            .count();
        if chain > MAX_DEPTH * 40 {
            return Err(SyntaxError::too_deep());
        }
    }
    Ok(())
}
