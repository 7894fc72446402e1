//! Turns a registry's entry into the command or the address that its publisher describes.

use serde_json::Value;
use url::Url;

use super::registry_input::{
    self as input, has_blank, is_flag, is_required, is_secret, items, words_of,
};
use crate::helper::launch::Launch;
use crate::install::products::{PRODUCTS, Runner};
use crate::source::secrets;

/// A launch, or the reason why the entry cannot be started as it was published.
type Launched = Result<Launch, String>;

/// The first package that can be started, or else the first remote address. Without either, the
/// reason is the first that was met.
pub fn launch_of(name: &str, server: &Value) -> Launched {
    let packages = items(&server["packages"]).map(package_launch);
    let remotes = items(&server["remotes"]).map(|remote| remote_launch(name, remote));
    let mut first_reason = None;
    for launched in packages.chain(remotes) {
        match launched {
            Ok(launch) => return Ok(launch),
            Err(reason) => first_reason = first_reason.or(Some(reason)),
        }
    }
    Err(first_reason.unwrap_or_else(|| "it gives no way to start it".to_owned()))
}

fn package_launch(package: &Value) -> Launched {
    let runner = runner_of(package)?;
    let mut launch = Launch {
        command: Some(runner.command.clone()),
        args: runner.before.clone(),
        ..Launch::default()
    };
    for variable in items(&package["environmentVariables"]) {
        add_variable(&mut launch, variable)?;
    }
    let base = registry_base(package)?;
    if let (Some(base), Some(flag)) = (&base, &runner.registry_flag) {
        let index = index_address(base, runner);
        launch.args.push(format!("{flag}={index}"));
    }
    let name = package_name(package, runner, base.as_ref())?;
    let options = runtime_options(package, runner, &name, &mut launch);
    if let Some(flag) = &runner.env_flag {
        for variable in launch.env.iter().chain(launch.values.keys()) {
            launch.args.extend([flag.clone(), variable.clone()]);
        }
    }
    add_options_and_package(&mut launch, runner, &options, &name, package)?;
    launch.args.extend_from_slice(&runner.after);

    let mut arguments = Vec::new();
    for argument in items(&package["packageArguments"]) {
        arguments.extend(words_of(argument, is_required(argument)));
    }
    if !arguments.is_empty() {
        launch.args.extend(runner.separator.clone());
    }
    launch.args.extend(arguments);
    let blanks = launch.args.iter().filter(|word| has_blank(word));
    launch.placeholders = blanks.cloned().collect();
    Ok(launch)
}

fn runner_of(package: &Value) -> Result<&'static Runner, String> {
    let kind = package["registryType"].as_str().unwrap_or("");
    let Some(runner) = PRODUCTS.runners.get(kind) else {
        return Err(format!("no program is known to start a `{kind}` package"));
    };
    let transport = package["transport"]["type"].as_str().unwrap_or("stdio");
    if transport != "stdio" {
        return Err("its package listens on a port, so a host cannot start it".to_owned());
    }
    if let Some(runtime) = package["runtimeHint"].as_str()
        && runtime != runner.command
        && items(&package["runtimeArguments"]).len() > 0
    {
        let command = &runner.command;
        return Err(format!(
            "its `runtimeArguments` are for `{runtime}`, not for `{command}`"
        ));
    }
    Ok(runner)
}

/// The package's `registryBaseUrl`. To leave it out would start whoever has that name elsewhere.
fn registry_base(package: &Value) -> Result<Option<Url>, String> {
    let written = package["registryBaseUrl"].as_str().unwrap_or("");
    if written.is_empty() {
        return Ok(None);
    }
    match Url::parse(written) {
        Ok(url) if url.scheme() == "https" && url.username().is_empty() => Ok(Some(url)),
        _ => Err("its `registryBaseUrl` is not a plain https address".to_owned()),
    }
}

fn index_address(base: &Url, runner: &Runner) -> String {
    let address = base.as_str().trim_end_matches('/');
    if base.path() == "/" {
        format!("{address}{}", runner.index_path)
    } else {
        address.to_owned()
    }
}

/// The package as its runner is given it, with its version.
fn package_name(package: &Value, runner: &Runner, base: Option<&Url>) -> Result<String, String> {
    let name = package["identifier"].as_str().unwrap_or("");
    // The runner would take a name that starts with a hyphen for a flag.
    if name.is_empty() || name.starts_with('-') {
        return Err("its package has no usable `identifier`".to_owned());
    }
    let version = package["version"].as_str().filter(|one| !one.is_empty());
    Ok(match (version, base) {
        (Some(version), _) if runner.is_versioned => format!("{name}@{version}"),
        (_, Some(base)) if runner.registry_flag.is_none() => image_name(name, version, base),
        _ => name.to_owned(),
    })
}

/// An image's whole name, for an entry that gives the registry and the tag apart from it.
fn image_name(name: &str, tag: Option<&str>, base: &Url) -> String {
    let has_host = name
        .split_once('/')
        .is_some_and(|(first, _)| first.contains(['.', ':']));
    let mut image = name.to_owned();
    if !has_host {
        let path = base.path().trim_end_matches('/');
        image = format!("{}{path}/{name}", base.authority());
    }
    let last = name.rsplit('/').next().unwrap_or(name);
    match tag {
        Some(tag) if !last.contains([':', '@']) => format!("{image}:{tag}"),
        _ => image,
    }
}

/// Adds a variable with its fixed value, or as one that the user must set.
fn add_variable(launch: &mut Launch, variable: &Value) -> Result<(), String> {
    let Some(name) = variable["name"].as_str() else {
        return Ok(());
    };
    let is_needed = is_required(variable) || !variable["value"].is_null();
    match input::value(variable) {
        // A host would put one of the user's own variables in its place.
        Some(value) if is_needed && value.contains('$') && !has_blank(&value) => {
            return Err(format!("its value for {name} refers to another variable"));
        }
        Some(value) if is_needed && is_fixed(name, &value) => {
            launch.values.insert(name.to_owned(), value);
        }
        _ if is_needed || is_secret(variable) => launch.env.push(name.to_owned()),
        _ => {}
    }
    Ok(())
}

/// Whether `value` may be written into a config as it is.
fn is_fixed(name: &str, value: &str) -> bool {
    let line = format!("{name}: {value}");
    !has_blank(value) && !value.contains('$') && secrets::hide(&line) == line
}

/// The words of each of the `runtimeArguments`, without those that the command has anyway.
fn runtime_options(
    package: &Value,
    runner: &Runner,
    name: &str,
    launch: &mut Launch,
) -> Vec<Vec<String>> {
    let identifier = package["identifier"].as_str().unwrap_or(name);
    let mut options = Vec::new();
    for argument in items(&package["runtimeArguments"]) {
        // A flag such as `--init` is published with nothing but its name.
        let is_needed = is_required(argument) || is_flag(argument);
        let words = words_of(argument, is_needed);
        match words.as_slice() {
            [] => {}
            [word] if runner.before.contains(word) || runner.after.contains(word) => {}
            [word] if word == name || word == identifier => {}
            // `-e TOKEN={token}` would have the user write a secret into the config.
            [flag, setting] if runner.env_flag.as_ref() == Some(flag) => {
                match setting.split_once('=') {
                    Some((variable, value)) if is_fixed(variable, value) => options.push(words),
                    Some((variable, _)) => require(launch, variable),
                    None => require(launch, setting),
                }
            }
            _ => options.push(words),
        }
    }
    options
}

fn require(launch: &mut Launch, variable: &str) {
    if !launch.env.iter().any(|name| name == variable) && !launch.values.contains_key(variable) {
        launch.env.push(variable.to_owned());
    }
}

/// Fails if the options would make the runner start something else than the package.
fn add_options_and_package(
    launch: &mut Launch,
    runner: &Runner,
    options: &[Vec<String>],
    name: &str,
    package: &Value,
) -> Result<(), String> {
    let words = options.concat();
    // After `--from PACKAGE`, what follows is the name of a program in that package.
    if words.iter().any(|word| runner.package_flags.contains(word)) {
        let has_program = matches!(
            options.last().map(Vec::as_slice),
            Some([word]) if !word.starts_with('-')
        );
        launch.args.extend(words);
        if !has_program {
            let identifier = package["identifier"].as_str().unwrap_or(name);
            launch.args.push(identifier.to_owned());
        }
        return Ok(());
    }
    let with = |words: &[String]| Launch {
        args: [&launch.args, words, &[name.to_owned()]].concat(),
        ..launch.clone()
    };
    // The value of an option that is not known here would be taken for the package, unless the two
    // are one word.
    let joined: Vec<String> = options.iter().map(|option| option.join("=")).collect();
    let identity = with(&[]).identity();
    let mut spellings = [with(&words), with(&joined)].into_iter();
    *launch = spellings
        .find(|spelling| spelling.identity() == identity)
        .ok_or("its `runtimeArguments` name something else to start than its package")?;
    Ok(())
}

fn remote_launch(name: &str, remote: &Value) -> Launched {
    let written = remote["url"].as_str().ok_or("its remote has no `url`")?;
    let url = input::filled(written, &remote["variables"]);
    let transport = if remote["type"] == "sse" {
        "sse"
    } else {
        "http"
    };
    let blanks = url
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split_once('}'));
    let mut launch = Launch {
        placeholders: blanks.map(|(blank, _)| format!("{{{blank}}}")).collect(),
        url: Some(url),
        transport: Some(transport.to_owned()),
        ..Launch::default()
    };
    for header in items(&remote["headers"]) {
        let field = header["name"].as_str().ok_or("a header has no `name`")?;
        match input::value(header) {
            Some(value) if is_fixed(field, &value) => {
                launch.headers.insert(field.to_owned(), value);
            }
            _ if is_required(header) => {
                launch.pass_header(name, field, header["value"].as_str().unwrap_or(""));
            }
            _ => {}
        }
    }
    Ok(launch)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The command line and the variables to set, or why the package `tool` is skipped.
    fn started(kind: &str, mut package: Value) -> String {
        package["registryType"] = kind.into();
        package["identifier"] = "tool".into();
        package["version"] = "1.2".into();
        described(&json!({"packages": [package]}))
    }

    fn described(server: &Value) -> String {
        match launch_of("tool", server) {
            Ok(launch) => format!("{} {:?}", launch.describe(), launch.env),
            Err(reason) => reason,
        }
    }

    fn named(name: &str, value: &str) -> Value {
        json!({"type": "named", "name": name, "value": value})
    }

    fn positional(value: &str) -> Value {
        json!({"type": "positional", "value": value})
    }

    #[test]
    fn a_package_comes_from_the_registry_that_it_names() {
        let cases = [
            ("npm", "npx -y --registry=https://r.invalid tool@1.2 []"),
            (
                "pypi",
                "uvx --default-index=https://r.invalid/simple tool@1.2 []",
            ),
            (
                "nuget",
                "dnx --source=https://r.invalid/v3/index.json tool@1.2 --yes []",
            ),
            ("oci", "docker run -i --rm r.invalid/tool:1.2 []"),
        ];
        for (kind, expected) in cases {
            let package = json!({"registryBaseUrl": "https://r.invalid/"});
            assert_eq!(started(kind, package), expected);
        }
    }

    #[test]
    fn runtime_arguments_stand_before_the_package_and_its_own_after() {
        let docker = json!([
            positional("run"),
            {"type": "named", "name": "--rm"},
            {"type": "named", "name": "--init"},
            named("-v", "{folder}:/data"),
            {"type": "named", "name": "-e", "value": "TOKEN={token}",
             "variables": {"token": {"isSecret": true, "default": "example"}}},
        ]);
        let own = json!([
            {"type": "named", "name": "--port", "default": 80},
            {"type": "named", "name": "--quiet", "format": "boolean", "default": "false"},
            {"type": "named", "name": "--root", "isRequired": true},
            {"type": "named", "name": "--optional"},
        ]);
        let cases = [
            (
                "oci",
                json!({"runtimeArguments": docker}),
                r#"docker run -i --rm -e TOKEN --init -v {folder}:/data tool ["TOKEN"]"#,
            ),
            (
                "npm",
                json!({"runtimeArguments": [positional("-y"), named("--loglevel", "error")]}),
                "npx -y --loglevel=error tool@1.2 []",
            ),
            (
                "pypi",
                json!({"runtimeArguments": [named("--from", "tool[mcp]"), positional("serve")]}),
                "uvx --from tool[mcp] serve []",
            ),
            (
                "nuget",
                json!({"packageArguments": own}),
                "dnx tool@1.2 --yes -- --port 80 --root <value> []",
            ),
        ];
        for (kind, package, expected) in cases {
            assert_eq!(started(kind, package), expected);
        }
    }

    #[test]
    fn a_variable_is_fixed_unless_it_is_the_users_to_give() {
        let package = json!({"environmentVariables": [
            {"name": "MODE", "value": "stdio"},
            {"name": "REGION", "isRequired": true, "default": "eu"},
            {"name": "LEVEL", "default": "info"},
            {"name": "API_KEY", "value": "example"},
            {"name": "HOST", "value": "{host}"},
        ]});
        assert_eq!(
            started("npm", package),
            r#"MODE=stdio REGION=eu npx -y tool@1.2 ["API_KEY", "HOST"]"#
        );
    }

    #[test]
    fn a_remote_has_its_defaults_and_its_fixed_headers() {
        let server = json!({"remotes": [{
            "url": "https://h.invalid/{region}/{team}",
            "variables": {"region": {"default": "eu"}, "team": {"isRequired": true}},
            "headers": [{"name": "X-Version", "value": "2"}, {"name": "X-Home", "value": "$HOME"}],
        }]});
        let expected = "https://h.invalid/eu/{team} (X-Version: 2) []";
        assert_eq!(described(&server), expected);
        assert_eq!(launch_of("tool", &server).unwrap().placeholders, ["{team}"]);
    }

    #[test]
    fn what_cannot_be_started_as_published_is_skipped_with_the_reason() {
        let cases = [
            (json!({"registryBaseUrl": "http://r.invalid"}), "https"),
            (json!({"transport": {"type": "sse"}}), "port"),
            (
                json!({"runtimeArguments": [positional("other")]}),
                "something else",
            ),
            (
                json!({"runtimeHint": "node", "runtimeArguments": [positional("-r")]}),
                "`node`",
            ),
            (
                json!({"environmentVariables": [{"name": "A", "value": "$B"}]}),
                "another variable",
            ),
        ];
        for (package, expected) in cases {
            let reason = started("npm", package);
            assert!(reason.contains(expected), "{reason}");
        }
        assert!(started("mcpb", json!({})).contains("`mcpb`"));
    }
}
