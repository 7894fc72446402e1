//! Terraform and OpenTofu modules.

use hcl_edit::Span;
use hcl_edit::structure::{Attribute, Block, Body};

use super::syntax::{after_last, before, before_str};
use crate::scan::facts::{Fact, Facts, RUNTIME};
use crate::support::tree::{self, MAX_DEPTH, SyntaxError};

/// The kinds of block that [`read_block`] knows.
const BLOCKS: [&str; 5] = ["resource", "data", "provider", "terraform", "module"];

/// The most operator signs that one attribute may hold. The parser recurses once for each operator
/// in a chain and for each template directive, so without a limit it could overflow the stack.
const MAX_OPERATORS: usize = MAX_DEPTH * 40;

/// The top-level blocks of a .tf or .tofu file, such as `resource "aws_s3_bucket" "logs" { … }`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    // Files of variables and outputs are most of a module's bytes, and are not worth a parse.
    if !source.lines().any(may_start_block) {
        return Ok(());
    }
    for block in parse(source)?.blocks() {
        read_block(block, out);
    }
    Ok(())
}

fn may_start_block(line: &str) -> bool {
    BLOCKS
        .iter()
        .any(|block| line.trim_start().starts_with(block))
}

fn read_block(block: &Block, out: &mut Facts) {
    let at = offset(block);
    let label = block.labels.first().map_or("", |label| label.as_str());
    match block.ident.as_str() {
        // The type in `resource "aws_s3_bucket" "logs"` starts with the name of its provider.
        "resource" | "data" => {
            out.add(Fact::new("terraform", label, at));
            out.add(Fact::new("terraform", before(label, '_'), at));
        }
        "provider" => out.add(Fact::new("terraform", label, at)),
        "terraform" => read_settings(block, out),
        "module" => {
            if let Some(provider) = string_attribute(block, "source").and_then(module_provider) {
                out.add(Fact::new("terraform", provider, at));
            }
        }
        _ => {}
    }
}

/// `aws` of a registry module's source, `terraform-aws-modules/vpc/aws`, which may be followed by
/// `//folder`. A source that starts with a host or a relative path has a dot in its first part.
fn module_provider(source: &str) -> Option<&str> {
    let parts: Vec<&str> = before_str(source, "//").split('/').collect();
    match parts[..] {
        [namespace, _name, provider] if !namespace.contains('.') => Some(provider),
        _ => None,
    }
}

/// `required_version = ">= 1.5"` and `required_providers { … }` in the `terraform` block.
fn read_settings(block: &Block, out: &mut Facts) {
    let version = string_attribute(block, "required_version");
    out.add(Fact::new(RUNTIME, "terraform", offset(block)).with_version(version));
    for providers in block.body.get_blocks("required_providers") {
        for provider in providers.body.attributes() {
            let name = match provider_source(provider) {
                Some(source) => after_last(source, '/'),
                None => provider.key.as_str(),
            };
            out.add(Fact::new("terraform", name, offset(provider)));
        }
    }
}

/// `hashicorp/aws` of `cloud = { source = "hashicorp/aws" }`.
fn provider_source(provider: &Attribute) -> Option<&str> {
    let (_, source) = provider
        .value
        .as_object()?
        .iter()
        .find(|(key, _)| key.as_ident().is_some_and(|key| key.as_str() == "source"))?;
    source.expr().as_str()
}

/// The value of `name = "…"` in `block`, if it is a plain string.
fn string_attribute<'a>(block: &'a Block, name: &str) -> Option<&'a str> {
    block.body.get_attribute(name)?.value.as_str()
}

fn offset(item: &impl Span) -> usize {
    item.span().map_or(0, |span| span.start)
}

/// Parses HCL, after refusing what would make the parser recurse too deeply.
fn parse(source: &str) -> Result<Body, SyntaxError> {
    tree::check_nesting(source)?;
    check_operators(source)?;
    hcl_edit::parser::parse_body(source).map_err(|error| {
        SyntaxError::new(
            "HCL",
            source,
            Some(error.location().offset()),
            error.message(),
        )
    })
}

/// Refuses more than [`MAX_OPERATORS`] between one `name = …` and the next.
fn check_operators(source: &str) -> Result<(), SyntaxError> {
    let mut operators = 0;
    for line in source.lines().map(str::trim) {
        if line.starts_with('#') || line.starts_with("//") {
            continue;
        }
        if line.contains(" = ") {
            operators = 0;
        }
        operators += count_operators(line);
        if operators > MAX_OPERATORS {
            return Err(SyntaxError::too_deep());
        }
    }
    Ok(())
}

/// Counts the operator signs outside strings, and those inside too if the line has a template such
/// as `"${a + b}"`.
fn count_operators(line: &str) -> usize {
    let has_template = line.contains("${") || line.contains("%{");
    let mut is_in_string = false;
    let mut count = 0;
    for byte in line.bytes() {
        if byte == b'"' {
            is_in_string = !is_in_string;
        } else if (has_template || !is_in_string) && b"!?+-*/%&|<>=".contains(&byte) {
            count += 1;
        }
    }
    count
}
