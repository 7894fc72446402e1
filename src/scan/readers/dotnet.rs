//! MSBuild projects, their shared properties, and packages.config.

use super::{Outcome, xml};
use crate::scan::facts::{Fact, Facts, KEY};

pub fn project(source: &str, out: &mut Facts) -> Outcome {
    let source = xml::lenient(source);
    let document = xml::parse(&source)?;
    for node in document.descendants().filter(roxmltree::Node::is_element) {
        let at = node.range().start;
        let version = node
            .attribute("Version")
            .or(node.attribute("version"))
            .or(xml::child(node, "Version"));
        let package = |name: &str| Fact::new("nuget", name, at).version(version);
        let key = |name: &str| format!("nuget:{}", name.to_lowercase());
        let named = ["Include", "Name", "id", "Sdk"]
            .iter()
            .find_map(|attribute| node.attribute(*attribute));
        match (xml::name(node), named) {
            ("Project", Some(sdks)) => out.facts.extend(
                sdks.split(';')
                    .filter_map(|sdk| sdk.split('/').next())
                    .map(package),
            ),
            ("PackageVersion", Some(name)) => out.offer(key(name), package(name)),
            ("PackageReference", Some(names)) if version.is_none() => names
                .split(';')
                .for_each(|name| out.refer_or(key(name), package(name))),
            (
                "PackageReference"
                | "GlobalPackageReference"
                | "FrameworkReference"
                | "Sdk"
                | "package",
                Some(name),
            ) => {
                out.add(package(name));
            }
            ("TargetFramework" | "TargetFrameworks", _) => {
                // `net8.0-android`; the dotless `net48` is the old framework, whose versions are its own.
                let targets = node
                    .text()
                    .unwrap_or("")
                    .split(';')
                    .filter_map(|target| target.trim().strip_prefix("net"));
                for version in targets
                    .filter_map(|target| target.split('-').next())
                    .filter(|version| version.contains('.'))
                {
                    out.add(Fact::new("runtime", "dotnet", at).version(Some(version)));
                }
            }
            (property, _)
                if node
                    .parent()
                    .is_some_and(|group| xml::name(group) == "PropertyGroup") =>
            {
                let is_off = node
                    .text()
                    .is_some_and(|value| value.trim().eq_ignore_ascii_case("false"));
                out.facts
                    .extend((!is_off).then(|| Fact::new(KEY, format!("msbuild:{property}"), at)));
            }
            _ => {}
        }
    }
    Ok(())
}
