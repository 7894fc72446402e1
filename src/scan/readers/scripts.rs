//! Scripts that are their own manifest, and name their packages in directives at the top.

use super::jvm::coordinates;
use super::syntax::{before, before_any};
use super::{elixir, npm_specifier, ruby};
use crate::scan::facts::{Fact, Facts, KEY, RUNTIME, Usage};
use crate::support::text;
use crate::support::tree::SyntaxError;

/// A file-based app's `#:sdk Microsoft.NET.Sdk.Web`, `#:package Dapper@2.1.66` and
/// `#:property UseMaui=true`, and a C# or F# script's `#r "nuget: Dapper, 2.1.66"`.
pub fn read_dotnet(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in text::lines_with_offsets(source) {
        let Some((directive, rest)) = line.trim().split_once(' ') else {
            continue;
        };
        let rest = rest.trim().trim_matches('"');
        let package = match (directive, rest.strip_prefix("nuget:")) {
            ("#:sdk" | "#:package", _) => rest,
            ("#r", Some(package)) => package.trim(),
            ("#:property", _) if !rest.to_lowercase().ends_with("false") => {
                let property = before_any(rest, ['=', ' ']);
                out.add(Fact::new(KEY, format!("msbuild:{property}"), at));
                continue;
            }
            _ => continue,
        };
        let (name, version) = package.split_once(['@', ',', ' ']).unwrap_or((package, ""));
        out.add(Fact::new("nuget", name, at).with_version(Some(version)));
        out.add(Fact::new(RUNTIME, "dotnet", at));
    }
    Ok(())
}

/// JBang's `//DEPS a:b:1.0`, Scala CLI's `//> using dep a::b:1.0`, Kotlin's
/// `@file:DependsOn("a:b:1.0")` and Groovy's `@Grab("a:b:1.0")`.
pub fn read_jvm(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    const DIRECTIVES: [&str; 4] = ["//DEPS ", "//> using ", "@file:DependsOn(", "@Grab("];
    for (at, line) in text::lines_with_offsets(source) {
        let Some(rest) = DIRECTIVES.iter().find_map(|start| line.strip_prefix(start)) else {
            continue;
        };
        let usage = Usage::dev_if(rest.starts_with("test."));
        for word in rest.split([' ', '\t', ',', '"', '\'']) {
            // Scala doubles a colon to have its own version added to the artifact's name.
            let parts: Vec<&str> = word.split(':').filter(|part| !part.is_empty()).collect();
            if let Some(fact) = coordinates::parse(before(&parts.join(":"), '@'), at) {
                out.add(fact.with_usage(usage));
            }
        }
    }
    Ok(())
}

/// Deno's `import { Hono } from "npm:hono@4";`.
pub fn read_typescript(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in text::lines_with_offsets(source) {
        if ["import ", "export ", "} from "]
            .iter()
            .any(|start| line.starts_with(start))
            && let Some(specifier) = line.split(['"', '\'']).nth(1)
            && let Some(fact) = npm_specifier::parse_specifier(specifier, at)
        {
            out.add(fact);
        }
    }
    Ok(())
}

/// A script that has its Gemfile in a `gemfile do … end` block.
pub fn read_ruby(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    if source.contains("bundler/inline") {
        ruby::read(source, out)?;
    }
    Ok(())
}

/// `Mix.install([{:req, "~> 0.5"}])`.
pub fn read_elixir(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    if let Some(start) = source.find("Mix.install(")
        && let Some(length) = source[start..].find(')')
    {
        elixir::read(&source[..start + length], out)?;
    }
    Ok(())
}
