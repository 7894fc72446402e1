//! pyproject.toml, requirements files, setuptools, Pipenv, tox, conda and pixi.

use super::Outcome;
use super::code::{self, Code, Comments, Token};
use crate::scan::facts::{Fact, Facts, KEY};
use crate::text;
use crate::tree::{self, Node};

pub fn pyproject(source: &str, out: &mut Facts) -> Outcome {
    let project = tree::toml(source)?;
    let tool = project.get("tool");
    list(project.path("project.dependencies"), false, out);
    let groups = [
        project.path("project.optional-dependencies"),
        project.get("dependency-groups"),
        tool.path("pdm.dev-dependencies"),
    ];
    let hatch = tool.path("hatch.envs").values().map(|environment| environment.get("dependencies"));
    let single =
        [project.path("build-system.requires"), tool.path("uv.dev-dependencies"), tool.path("rye.dev-dependencies")];
    for group in groups.into_iter().flat_map(Node::values).chain(hatch).chain(single) {
        list(group, true, out);
    }
    table(tool.path("poetry.dependencies"), false, out);
    table(tool.path("poetry.dev-dependencies"), true, out);
    tool.path("poetry.group").values().for_each(|group| table(group.get("dependencies"), true, out));
    pixi_tables(tool.get("pixi"), out);

    out.runtime("python", project.path("project.requires-python"));
    out.keys("pyproject.toml:tool.", tool);
    out.members(tool.path("uv.workspace.members"), "pyproject.toml");
    Ok(())
}

fn list(requirements: &Node, is_dev: bool, out: &mut Facts) {
    requirements.texts().for_each(|(at, line)| requirement(line, at, is_dev, out));
}

/// `name = "1.0"` or `name = { version = "1.0", extras = [] }`, as Poetry, Pipenv and pixi write it.
fn table(dependencies: &Node, is_dev: bool, out: &mut Facts) {
    for (name, node) in dependencies.entries() {
        if name == "python" {
            out.runtime("python", node);
        } else {
            let fact = Fact::new("pypi", name, node.at).version(node.text_or("version"));
            let is_optional = node.get("optional").flag() == Some(true);
            package(fact.dev(is_dev || is_optional), node.get("extras").texts().map(|(_, extra)| extra), out);
        }
    }
}

/// A PEP 508 line, or conda's `channel::name=1.0`.
fn requirement(line: &str, at: usize, is_dev: bool, out: &mut Facts) {
    let line = line.trim();
    let line = line.split_once("#egg=").or(line.split_once("::")).map_or(line, |(_, name)| name);
    let (name, rest) =
        line.split_at(line.find(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).unwrap_or(line.len()));
    let is_location = rest.starts_with([':', '+', '/', '\\']);
    if !name.starts_with(char::is_alphanumeric) || is_location {
        return;
    }
    let (extras, rest) =
        rest.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']')).unwrap_or(("", rest));
    let version = rest.split([';', '\\']).next().and_then(|range| range.split(" --").next());
    let version = version.map(|range| range.trim().trim_matches(['(', ')']));
    let space = if name == "python" { "runtime" } else { "pypi" };
    let extras = extras.split(',').map(str::trim).filter(|extra| !extra.is_empty());
    package(Fact::new(space, name, at).version(version).dev(is_dev), extras, out);
}

fn package<'a>(fact: Fact, extras: impl Iterator<Item = &'a str>, out: &mut Facts) {
    let normal = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
    let name = normal(&fact.name);
    for extra in extras {
        out.add(Fact { name: format!("{name}/{}", normal(extra)), version: None, ..fact.clone() });
    }
    out.add(Fact { name, ..fact });
}

pub fn requirements(source: &str, out: &mut Facts) -> Outcome {
    code::refuse_conflict(source)?;
    let lines: Vec<(usize, &str)> = text::lines_with_offsets(source).collect();
    // A requirement, with the indented lines that continue or annotate it.
    let continues = |line: &str| line.starts_with([' ', '\t']) && line.trim_start().starts_with(['#', '-']);
    for entry in lines.chunk_by(|_, (_, next)| continues(next)) {
        let Some(&(at, line)) = entry.first() else { continue };
        let line = line.trim().split(" #").next().unwrap_or(line).trim_end();
        if let Some(file) = line.strip_prefix("--requirement").or(line.strip_prefix("-r")) {
            out.includes.push(file.trim_start_matches([' ', '=']).to_owned());
        } else if !is_transitive(entry) {
            requirement(line, at, false, out);
        }
    }
    Ok(())
}

/// A compiled file says what each pin is there for. A direct one names the input file, or the project.
fn is_transitive(entry: &[(usize, &str)]) -> bool {
    let comments = entry.iter().filter_map(|(_, line)| Some(line.split_once('#')?.1.trim()));
    let reasons: Vec<&str> = comments.skip_while(|comment| *comment != "via" && !comment.starts_with("via ")).collect();
    let is_direct = |reason: &&str| reason.starts_with("-r ") || reason.contains(" -r ") || reason.contains('(');
    !reasons.is_empty() && !reasons.iter().any(is_direct)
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
    for (holder, is_dev) in pixi.get("feature").values().map(|feature| (feature, true)).chain([(pixi, false)]) {
        table(holder.get("dependencies"), is_dev, out);
        table(holder.get("pypi-dependencies"), is_dev, out);
    }
}

pub fn conda(source: &str, out: &mut Facts) -> Outcome {
    let environment = tree::yaml(source)?;
    let dependencies = environment.get("dependencies");
    list(dependencies, false, out);
    dependencies.items().iter().for_each(|item| list(item.get("pip"), false, out));
    if dependencies.is_null() { super::documents::yaml(source, out) } else { Ok(()) }
}

/// The lists that are given, or assigned, to a name such as `install_requires` or `REQUIREMENTS`.
pub fn setup_script(source: &str, out: &mut Facts) -> Outcome {
    let code = Code::new(source, Comments::Hash)?.flowing();
    for (index, (_, tail)) in code.tails().enumerate() {
        let [Token::Word(name), Token::Sign('='), Token::Sign('[' | '{' | '('), rest @ ..] = tail else { continue };
        let name = name.to_lowercase();
        if !["require", "deps", "dependencies", "extras"].iter().any(|word| name.contains(word)) {
            continue;
        }
        let is_dev = ["extra", "test", "dev", "doc", "setup"].iter().any(|word| name.contains(word));
        let inside = code::enclosed(rest);
        for (place, token) in inside.iter().enumerate() {
            let is_key = inside.get(place + 1) == Some(&Token::Sign(':'));
            if let (Token::Text(line), false) = (token, is_key) {
                requirement(line, code.offsets[index + 3 + place], is_dev, out);
            }
        }
    }
    Ok(())
}

pub fn setup_config(source: &str, out: &mut Facts) -> Outcome {
    ini("setup.cfg", source, out)
}

pub fn tox(source: &str, out: &mut Facts) -> Outcome {
    ini("tox.ini", source, out)
}

fn ini(file: &str, source: &str, out: &mut Facts) -> Outcome {
    code::refuse_conflict(source)?;
    let (mut section, mut key) = ("", "");
    for (at, line) in code::uncommented(source, "#").filter(|(_, line)| !line.is_empty() && !line.starts_with(';')) {
        if let Some(name) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            (section, key) = (name, "");
            out.add(Fact::new(KEY, format!("{file}:{name}"), at));
            continue;
        }
        let mut value = line;
        if !line.starts_with([' ', '\t']) {
            (key, value) = line.split_once('=').map_or(("", ""), |(key, value)| (key.trim(), value));
        }
        match (section, key) {
            ("options", "install_requires") => requirement(value, at, false, out),
            ("options.extras_require", _) | (_, "tests_require" | "deps") => requirement(value, at, true, out),
            ("options", "python_requires") => out.add(Fact::new("runtime", "python", at).version(Some(value))),
            _ => {}
        }
    }
    Ok(())
}
