//! Sets kitroute up in a repository, and finds what is wrong with a set-up.

use anyhow::Result;
use serde::Serialize;

use super::Proposal;
use crate::config::{DEFAULTS, REPOSITORY_FILE};
use crate::context::Kit;
use crate::helper::Host;
use crate::hosts::{servers, setup, switches};
use crate::records::changes::{Change, Edit, Entry, Purpose};
use crate::support::finding::Finding;
use crate::support::{disk, text};

const SKILLS_README: &str = "# Skills\n\nThis project's skills, one folder each with a `SKILL.md`. kitroute serves them to any coding agent.\n";

#[derive(Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Check {
    pub subject: String,
    /// None if all is well.
    pub fix: Option<String>,
}

impl Kit {
    /// `tools` is the server's `--tools`, unless that is the default.
    pub fn propose_init(
        &self,
        hosts: &[Host],
        tools: Option<&str>,
        with_skills_folder: bool,
    ) -> Result<Proposal> {
        let record = self.record_file()?.load()?;
        let mut proposal = self.draft_setup(self.hosts(hosts)?, tools);
        let mut own = vec![(
            REPOSITORY_FILE,
            commented_defaults(),
            "config",
            "Every setting, commented out",
        )];
        own.extend(with_skills_folder.then(|| {
            (
                ".skills/README.md",
                SKILLS_README.to_owned(),
                "folder",
                "For skills that any host can be served",
            )
        }));
        for (file, text, effect, reason) in own {
            let path = self.repo.join(file);
            // These are for the user to fill in, so one that exists is left as it is.
            match record.entries.iter().find(|entry| entry.edit.path == path) {
                Some(entry) if path.exists() => proposal.wanted.push(entry.clone()),
                _ if path.exists()
                    || (effect == "folder" && self.repo.join(".skills").exists()) => {}
                _ => proposal
                    .wanted
                    .push(entry(None, Edit::file(path, text), effect, reason)),
            }
        }
        self.keep_out_of_git(&mut proposal, &record)?;
        proposal.preview(&record)?;
        proposal
            .changes
            .retain(|step| step.change != Change::Yield || step.host.is_some());
        if proposal.has_work {
            proposal.notes.extend(
                proposal
                    .hosts
                    .iter()
                    .map(|&host| setup::caveat(host).to_owned()),
            );
        }
        proposal.notes.extend(self.path_fix());
        Ok(proposal)
    }

    fn draft_setup(&self, hosts: Vec<Host>, tools: Option<&str>) -> Proposal {
        let arguments: Vec<&str> = ["serve"]
            .into_iter()
            .chain(tools.into_iter().flat_map(|sets| ["--tools", sets]))
            .collect();
        let mut wanted = Vec::new();
        for &host in &hosts {
            let server = setup::server(host, &self.env, &self.repo, &arguments).into_iter();
            wanted.extend(
                server.map(|edit| entry(Some(host), edit, "server", "Serves skills on demand")),
            );
            wanted.extend(
                setup::hooks(host, &self.repo)
                    .into_iter()
                    .map(|edit| entry(Some(host), edit, "hook", "Tells the model what fits")),
            );
        }
        Proposal {
            purposes: vec![Purpose::Init],
            hosts,
            wanted,
            ..Proposal::default()
        }
    }

    fn path_fix(&self) -> Option<String> {
        self.env.find_program("kitroute").is_none().then(|| {
            "Hosts start `kitroute` by name, and it is not on PATH: add its folder.".to_owned()
        })
    }

    pub fn doctor(&self, hosts: &[Host]) -> Diagnosis {
        let survey = self.survey();
        let mut checks = Vec::new();
        let mut check = |subject: &str, fix: Option<String>| {
            checks.push(Check {
                subject: subject.to_owned(),
                fix,
            })
        };
        let failure = |result: Result<()>| {
            result
                .err()
                .map(|error| format!("{error:#}").replace("\nhint:", ";"))
        };
        check("kitroute is on PATH", self.path_fix());
        let writable = self.cache.folder().map(|folder| {
            disk::lock(&folder.join("probe")).map_err(|error| {
                format!(
                    "{}: {error}; make it writable, or every run is slow",
                    folder.display()
                )
            })
        });
        check("the cache can be written", writable.and_then(Result::err));
        check(
            "the record of changes can be read",
            failure(self.record().map(drop)),
        );
        let errors = self.lint().errors.len();
        check(
            "the wiki has no errors",
            (errors > 0).then(|| {
                format!(
                    "run `kitroute wiki lint` to see {}",
                    text::count(errors, "error")
                )
            }),
        );
        if self.repo.join(crate::manifest::lock::FILE).exists() {
            let is_current = self
                .check(false)
                .is_ok_and(|report| report.errors.is_empty());
            check(
                "the committed manifest passes",
                (!is_current).then(|| "run `kitroute check` to see why".to_owned()),
            );
        }
        let hosts = self.hosts(hosts);
        check(
            "a coding agent is installed",
            hosts
                .as_ref()
                .err()
                .map(|_| "install one, or name it with --host".to_owned()),
        );
        for host in hosts.unwrap_or_default() {
            let name = text::label(&host);
            let unreadable =
                switches::file(host, &self.repo).and_then(|file| servers::read_config(&file).err());
            check(
                &format!("{name}: its project settings parse"),
                unreadable.map(|finding| format!("correct {finding}")),
            );
            let init = format!("run `kitroute init --host {name}`");
            let seats = survey
                .library
                .helpers
                .iter()
                .filter(|helper| helper.is_own_server())
                .filter_map(|helper| helper.seat.as_ref());
            let roots: Vec<_> = seats
                .flat_map(|seat| seat.ways())
                .map(|(root, _)| root)
                .filter(|root| root.hosts.contains(&host))
                .collect();
            check(
                &format!("{name}: the server is registered"),
                roots.is_empty().then(|| init.clone()),
            );
            // The plugin brings its own hooks.
            if host != Host::ClaudeDesktop && roots.iter().all(|root| root.plugin.is_none()) {
                let plan = self.draft_setup(vec![host], None).plan(&Default::default());
                let lacks_hook = plan.is_ok_and(|plan| {
                    plan.steps
                        .iter()
                        .any(|(change, entry)| *change == Change::Add && entry.effect == "hook")
                });
                check(
                    &format!("{name}: the hooks are registered"),
                    lacks_hook.then_some(init),
                );
            }
        }
        Diagnosis {
            checks,
            warnings: survey.warnings,
        }
    }
}

fn entry(host: Option<Host>, edit: Edit, effect: &str, reason: &str) -> Entry {
    Entry {
        purpose: Purpose::Init,
        host,
        helpers: Vec::new(),
        effect: effect.to_owned(),
        reason: reason.to_owned(),
        edit,
    }
}

/// The defaults with each setting commented out, so that a later release's defaults still apply.
fn commented_defaults() -> String {
    let is_kept =
        |line: &str| line.is_empty() || line.starts_with(['#', '[']) || line.starts_with("schema");
    DEFAULTS
        .lines()
        .map(|line| format!("{}{line}\n", if is_kept(line) { "" } else { "# " }))
        .collect()
}
