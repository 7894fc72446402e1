//! pyproject.toml, requirements files, Pipenv, conda and pixi.

use super::{Outcome, code};
use crate::scan::facts::{Fact, Facts};
use crate::support::text;
use crate::support::tree::{self, Node};

pub fn pyproject(source: &str, out: &mut Facts) -> Outcome {
    let project = tree::toml(source)?;
    let tool = project.get("tool");
    list(project.path("project.dependencies"), false, out);
    let groups = [
        project.path("project.optional-dependencies"),
        project.get("dependency-groups"),
        tool.path("pdm.dev-dependencies"),
    ];
    let hatch = tool
        .path("hatch.envs")
        .values()
        .map(|environment| environment.get("dependencies"));
    let single = [
        project.path("build-system.requires"),
        tool.path("uv.dev-dependencies"),
        tool.path("rye.dev-dependencies"),
    ];
    for group in groups
        .into_iter()
        .flat_map(Node::values)
        .chain(hatch)
        .chain(single)
    {
        list(group, true, out);
    }
    table(tool.path("poetry.dependencies"), false, out);
    table(tool.path("poetry.dev-dependencies"), true, out);
    tool.path("poetry.group")
        .values()
        .for_each(|group| table(group.get("dependencies"), true, out));
    pixi_tables(tool.get("pixi"), out);

    out.includes.extend(
        tool.path("setuptools.dynamic.dependencies.file")
            .texts()
            .map(|(at, file)| (at, file.to_owned())),
    );
    out.runtime("python", project.path("project.requires-python"));
    out.keys("pyproject.toml:tool.", tool);
    out.members(tool.path("uv.workspace.members"), "pyproject.toml");
    Ok(())
}

fn list(requirements: &Node, is_dev: bool, out: &mut Facts) {
    requirements
        .texts()
        .for_each(|(at, line)| requirement(line, at, is_dev, out));
}

/// `name = "1.0"` or `name = { version = "1.0", extras = [] }`, as Poetry, Pipenv and pixi write it.
fn table(dependencies: &Node, is_dev: bool, out: &mut Facts) {
    for (name, node) in dependencies.entries() {
        if name == "python" {
            out.runtime("python", node);
        } else {
            let fact = Fact::new("pypi", name, node.at).version(node.text_or("version"));
            let is_optional = node.get("optional").flag() == Some(true);
            package(
                fact.dev(is_dev || is_optional),
                node.get("extras").texts().map(|(_, extra)| extra),
                out,
            );
        }
    }
}

/// A PEP 508 line, or conda's `channel::name=1.0`.
pub fn requirement(line: &str, at: usize, is_dev: bool, out: &mut Facts) {
    let line = line.trim();
    let line = line
        .split_once("#egg=")
        .or(line.split_once("::"))
        .map_or(line, |(_, name)| name);
    let (name, rest) = line.split_at(
        line.find(|c: char| !c.is_alphanumeric() && !"._-".contains(c))
            .unwrap_or(line.len()),
    );
    let is_location = rest.starts_with([':', '+', '/', '\\']);
    if !name.starts_with(char::is_alphanumeric) || is_location {
        return;
    }
    let (extras, rest) = rest
        .trim_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .unwrap_or(("", rest));
    let version = rest
        .split([';', '\\'])
        .next()
        .and_then(|range| range.split(" --").next());
    let version = version.map(|range| range.trim().trim_matches(['(', ')']));
    let space = if name == "python" { "runtime" } else { "pypi" };
    let extras = extras
        .split(',')
        .map(str::trim)
        .filter(|extra| !extra.is_empty());
    package(
        Fact::new(space, name, at).version(version).dev(is_dev),
        extras,
        out,
    );
}

fn package<'a>(fact: Fact, extras: impl Iterator<Item = &'a str>, out: &mut Facts) {
    let normal = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
    let name = normal(&fact.name);
    for extra in extras {
        out.add(Fact {
            name: format!("{name}/{}", normal(extra)),
            version: None,
            ..fact.clone()
        });
    }
    out.add(Fact { name, ..fact });
}

pub fn requirements(source: &str, out: &mut Facts) -> Outcome {
    code::refuse_conflict(source)?;
    let lines: Vec<(usize, &str)> = text::lines_with_offsets(source).collect();
    // A requirement, with the indented lines that continue or annotate it.
    let continues =
        |line: &str| line.starts_with([' ', '\t']) && line.trim_start().starts_with(['#', '-']);
    for entry in lines.chunk_by(|_, (_, next)| continues(next)) {
        let Some(&(at, line)) = entry.first() else {
            continue;
        };
        let line = line.trim().split(" #").next().unwrap_or(line).trim_end();
        if let Some(file) = line
            .strip_prefix("--requirement")
            .or(line.strip_prefix("-r"))
        {
            out.includes
                .push((at, file.trim_start_matches([' ', '=']).to_owned()));
        } else if !is_transitive(entry, source) {
            requirement(line, at, false, out);
        }
    }
    Ok(())
}

/// A compiled file says what each pin is there for. A direct one names the input file or the project.
fn is_transitive(entry: &[(usize, &str)], file: &str) -> bool {
    let comments = entry
        .iter()
        .filter_map(|(_, line)| Some(line.split_once('#')?.1.trim()));
    let reasons = comments.skip_while(|comment| *comment != "via" && !comment.starts_with("via "));
    let reasons = reasons.flat_map(|comment| {
        comment
            .strip_prefix("via")
            .filter(|rest| !rest.starts_with(char::is_alphanumeric))
            .unwrap_or(comment)
            .split(',')
    });
    let mut reasons = reasons
        .map(str::trim)
        .filter(|reason| !reason.is_empty() && !reason.starts_with("-c "))
        .peekable();
    // `uv export` names the project as it would any package, but does not pin it.
    let is_project = |name: &str| {
        text::prefix(file, 200).contains("uv export") && !file.contains(&format!("\n{name}=="))
    };
    reasons.peek().is_some() && reasons.all(|reason| !reason.contains(' ') && !is_project(reason))
}

pub fn dev_requirements(source: &str, out: &mut Facts) -> Outcome {
    requirements(source, out)?;
    out.facts.iter_mut().for_each(|fact| fact.is_dev = true);
    Ok(())
}

pub fn pipfile(source: &str, out: &mut Facts) -> Outcome {
    let pipfile = tree::toml(source)?;
    table(pipfile.get("packages"), false, out);
    table(pipfile.get("dev-packages"), true, out);
    out.runtime("python", pipfile.path("requires.python_version"));
    Ok(())
}

pub fn pixi(source: &str, out: &mut Facts) -> Outcome {
    pixi_tables(&tree::toml(source)?, out);
    Ok(())
}

fn pixi_tables(pixi: &Node, out: &mut Facts) {
    for (holder, is_dev) in pixi
        .get("feature")
        .values()
        .map(|feature| (feature, true))
        .chain([(pixi, false)])
    {
        table(holder.get("dependencies"), is_dev, out);
        table(holder.get("pypi-dependencies"), is_dev, out);
    }
}

pub fn conda(environment: &Node, out: &mut Facts) {
    let dependencies = environment.get("dependencies");
    list(dependencies, false, out);
    dependencies
        .items()
        .iter()
        .for_each(|item| list(item.get("pip"), false, out));
}
