//! MSBuild projects, their shared `Directory.*` files, and packages.config.

use roxmltree::Node;

use super::syntax::{before, xml};
use crate::scan::facts::{Fact, Facts, KEY, RUNTIME, Reference};
use crate::support::tree::SyntaxError;

/// The attributes in which one kind of element or another names its package.
const NAME_ATTRIBUTES: [&str; 4] = ["Include", "Name", "id", "Sdk"];

/// `<PackageReference Include="Serilog" Version="4.0.0" />`, and the other elements that name a
/// package, a framework or a property.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let source = xml::sanitize(source);
    let document = xml::parse(&source)?;
    for element in document.descendants().filter(Node::is_element) {
        read_element(element, out);
    }
    Ok(())
}

fn read_element(element: Node<'_, '_>, out: &mut Facts) {
    let name = NAME_ATTRIBUTES
        .iter()
        .find_map(|attribute| element.attribute(*attribute));
    match (xml::tag(element), name) {
        // <Project Sdk="Microsoft.NET.Sdk.Web;Aspire.AppHost.Sdk/9.0.0">
        ("Project", Some(sdks)) => {
            for sdk in sdks.split(';') {
                out.add(package(before(sdk, '/'), element));
            }
        }
        // <PackageVersion Include="Serilog" Version="4.0.0" /> sets a version for other projects.
        ("PackageVersion", Some(name)) => out.add_offer(catalog_key(name), package(name, element)),
        // <PackageReference Include="Serilog;Dapper" /> takes the versions that were set that way.
        ("PackageReference", Some(names)) if version(element).is_none() => {
            for name in names.split(';') {
                let fallback = package(name, element);
                out.add_reference(Reference::with_fallback(catalog_key(name), fallback));
            }
        }
        (
            "PackageReference"
            | "GlobalPackageReference"
            | "FrameworkReference"
            | "Sdk"
            | "package",
            Some(name),
        ) => out.add(package(name, element)),
        ("TargetFramework" | "TargetFrameworks", _) => read_target_frameworks(element, out),
        (property, _) if is_enabled_property(element) => {
            out.add(Fact::new(
                KEY,
                format!("msbuild:{property}"),
                element.range().start,
            ));
        }
        _ => {}
    }
}

/// The package `name`, at the version and the offset of the element that names it.
fn package(name: &str, element: Node<'_, '_>) -> Fact {
    Fact::new("nuget", name, element.range().start).with_version(version(element))
}

/// `Version="1.0"`, packages.config's `version="1.0"`, or a child `<Version>1.0</Version>`.
fn version<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    element
        .attribute("Version")
        .or_else(|| element.attribute("version"))
        .or_else(|| xml::child_text(element, "Version"))
}

/// NuGet ignores the case of a package's name.
pub fn catalog_key(name: &str) -> String {
    format!("nuget:{}", name.to_lowercase())
}

/// `<TargetFrameworks>net8.0;net8.0-android</TargetFrameworks>`.
fn read_target_frameworks(element: Node<'_, '_>, out: &mut Facts) {
    let at = element.range().start;
    for target in element.text().unwrap_or("").split(';') {
        let Some(target) = target.trim().strip_prefix("net") else {
            continue;
        };
        let version = before(target, '-');
        // A dotless `net48` is the old .NET Framework, whose versions are numbered separately.
        if version.contains('.') {
            out.add(Fact::new(RUNTIME, "dotnet", at).with_version(Some(version)));
        }
    }
}

/// `<UseMaui>true</UseMaui>` in a `<PropertyGroup>`, with any value but `false`.
fn is_enabled_property(element: Node<'_, '_>) -> bool {
    let is_property = element
        .parent()
        .is_some_and(|parent| xml::tag(parent) == "PropertyGroup");
    let value = element.text().unwrap_or("");
    is_property && !value.trim().eq_ignore_ascii_case("false")
}
