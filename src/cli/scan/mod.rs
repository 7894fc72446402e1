//! `kitroute scan`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Status;
use super::ui::{self, BAD, BOLD, DIM, GOOD, NOTICE, OFFER, PLAIN, Screen, Ui, WIDTH};
use crate::catalog;
use crate::context::Context;
use crate::manifest::{self, Manifest, ManifestEntry};
use crate::scan::{Detection, Profile};
use crate::support::text;
use crate::technology::Tier;

/// How many rows of each long list the folded view has.
const UNLOAD_ROWS: usize = 4;
const SUGGESTION_ROWS: usize = 5;

/// Show the repository's stack, and with --recommend the helpers that fit it
#[derive(clap::Args)]
pub struct Args {
    /// Say which helpers to load, unload and install
    #[arg(long)]
    recommend: bool,
    /// Favour the helpers for what you are about to do
    #[arg(long, value_name = "TEXT", requires = "recommend")]
    task: Option<String>,
    /// Fold no list
    #[arg(long)]
    all: bool,
    /// File the profile in the repository's wiki, under raw/scans/
    #[arg(long)]
    save: bool,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let save = |profile: &Profile| {
        args.save
            .then(|| catalog::curate::save_scan(context, profile).map(|path| ui.saved(&path)))
            .transpose()
    };
    if !args.recommend {
        let profile = manifest::recommend::scan(context);
        save(&profile)?;
        return ui.show(&profile, &profile.warnings, |screen| {
            draw_profile(screen, &profile, args.all)
        });
    }
    let (profile, manifest) = manifest::recommend::recommend(context, args.task.as_deref())?;
    save(&profile)?;
    ui.show(&manifest, &manifest.warnings, |screen| {
        draw_summary(screen, &profile, args.all);
        draw_manifest(screen, &manifest, &profile, args.all);
    })
}

fn draw_title(screen: &mut Screen<'_>, profile: &Profile) {
    let name = profile.repo_path.rsplit(['/', '\\']).next().unwrap_or("");
    let count = match profile.technologies.len() {
        0 => "no technology found".to_owned(),
        1 => "1 technology".to_owned(),
        many => format!("{many} technologies"),
    };
    screen.heading(
        BOLD,
        &format!("Stack of {name}"),
        &format!(
            "{count}{}",
            if profile.truncated {
                ", from a partial scan"
            } else {
                ""
            }
        ),
    );
}

fn draw_profile(screen: &mut Screen<'_>, profile: &Profile, all: bool) {
    draw_title(screen, profile);
    let mut found: Vec<&Detection> = profile.technologies.iter().collect();
    found.sort_by_key(|found| found.category);
    let is_monorepo = found
        .iter()
        .flat_map(|found| &found.packages)
        .any(|package| package != ".");
    let rows = found.iter().enumerate().map(|(place, this)| {
        let opens = place == 0 || found[place - 1].category != this.category;
        [
            if opens {
                text::label(&this.category)
            } else {
                String::new()
            },
            format!("{}{}", this.name, if this.primary { " *" } else { "" }),
            this.version.clone().unwrap_or_default(),
            this.evidence
                .first()
                .map(ToString::to_string)
                .unwrap_or_default(),
            if is_monorepo && this.packages != ["."] {
                format!("in {}", ui::fold(&this.packages, width(all, 30)))
            } else {
                String::new()
            },
        ]
    });
    screen.table([DIM, BOLD, PLAIN, PLAIN, DIM], rows);
    if found.iter().any(|found| found.primary) {
        screen.line(&[(DIM, "  * primary")]);
    }
    if !profile.set_aside.is_empty() {
        let mut by_role: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        profile
            .set_aside
            .iter()
            .for_each(|folder| by_role.entry(folder.role).or_default().push(&folder.path));
        screen.heading(BOLD, "Set aside", "");
        screen.table(
            [DIM, PLAIN],
            by_role
                .iter()
                .map(|(role, paths)| [text::label(role), ui::fold(paths, width(all, WIDTH - 30))]),
        );
    }
    screen.next(&[("scan --recommend", "the helpers that fit this stack")]);
}

fn width(all: bool, folded: usize) -> usize {
    if all { usize::MAX } else { folded }
}

fn draw_summary(screen: &mut Screen<'_>, profile: &Profile, all: bool) {
    draw_title(screen, profile);
    let row = |found: &Detection| {
        if found.primary {
            "primary"
        } else if found.tier == Tier::Tool {
            "tools"
        } else {
            "also"
        }
    };
    let rows = ["primary", "also", "tools"]
        .into_iter()
        .filter_map(|label| {
            let names: Vec<&str> = profile
                .technologies
                .iter()
                .filter(|found| row(found) == label)
                .map(|found| found.name.as_str())
                .collect();
            (!names.is_empty())
                .then(|| [label.to_owned(), ui::fold(&names, width(all, WIDTH - 24))])
        });
    screen.table([DIM, PLAIN], rows);
}

fn draw_manifest(screen: &mut Screen<'_>, manifest: &Manifest, profile: &Profile, all: bool) {
    let installed = manifest.load.len() + manifest.unload.len() + manifest.standby;
    let scored = |entry: &ManifestEntry| {
        let origin = if entry.from_repository {
            " (from this repository's wiki)"
        } else {
            ""
        };
        [
            entry.id.to_string(),
            format!("{:.2}", entry.score.unwrap_or(0.0)),
            format!("{}{origin}", entry.reason),
        ]
    };
    let remark = match (installed, manifest.load.len()) {
        (0, _) => "no helper is installed".to_owned(),
        (_, 0) => format!("none of the {installed} installed is for this stack"),
        (_, count) => format!("{count} of {installed} installed"),
    };
    screen.heading(GOOD, "Load", &remark);
    screen.table([BOLD, DIM, PLAIN], manifest.load.iter().map(scored));

    if !manifest.unload.is_empty() {
        screen.heading(
            BAD,
            "Unload",
            &format!("{} of {installed} installed", manifest.unload.len()),
        );
        draw_unload(screen, &manifest.unload, all);
    }
    if !manifest.suggestions.is_empty() {
        let shown = manifest.suggestions.len().min(width(all, SUGGESTION_ROWS));
        screen.heading(OFFER, "Worth installing", "");
        screen.table(
            [BOLD, DIM, PLAIN],
            manifest.suggestions[..shown].iter().map(scored),
        );
        let rest: Vec<&str> = manifest.suggestions[shown..]
            .iter()
            .map(|entry| entry.id.as_str())
            .collect();
        screen.table(
            [DIM],
            (!rest.is_empty()).then(|| [format!("and {}", ui::fold(&rest, WIDTH - 20))]),
        );
    }
    if all && !manifest.withheld.is_empty() {
        screen.heading(NOTICE, "Withheld", "");
        screen.table([BOLD, DIM, PLAIN], manifest.withheld.iter().map(scored));
    }
    screen.gap();
    if manifest.standby > 0 {
        screen.say(&format!(
            "On standby, left as they are: {}.",
            manifest.standby
        ));
    }
    if !manifest.gaps.is_empty() {
        let names = manifest
            .gaps
            .iter()
            .filter_map(|gap| profile.get(&gap.technology))
            .map(|found| &found.name);
        screen.say(&format!(
            "No general helper covers {}.",
            text::series(names, "or")
        ));
    }
    let example = [&manifest.load, &manifest.suggestions, &manifest.unload]
        .into_iter()
        .flatten()
        .next();
    let why = example.map_or_else(
        || "why NAME".to_owned(),
        |entry| format!("why {}", ui::quoted(&entry.id)),
    );
    let commands = [
        (why.as_str(), "the signals and the evidence"),
        ("scan --recommend --all", "every list in full"),
    ];
    screen.next(&commands[..if all { 1 } else { 2 }]);
}

/// Helpers with one reason share a row, and the commonest reasons come first.
fn draw_unload(screen: &mut Screen<'_>, unload: &[ManifestEntry], all: bool) {
    if all || unload.len() <= UNLOAD_ROWS + 1 {
        return screen.table(
            [BOLD, PLAIN],
            unload
                .iter()
                .map(|entry| [entry.id.to_string(), entry.reason.clone()]),
        );
    }
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    unload.iter().for_each(|entry| {
        by_reason
            .entry(&entry.reason)
            .or_default()
            .push(&entry.name)
    });
    let mut groups: Vec<(&str, Vec<&str>)> = by_reason.into_iter().collect();
    groups.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    let rest: usize = groups
        .iter()
        .skip(UNLOAD_ROWS)
        .map(|(_, names)| names.len())
        .sum();
    screen.table(
        [PLAIN, BOLD],
        groups
            .iter()
            .take(UNLOAD_ROWS)
            .map(|(reason, names)| [(*reason).to_owned(), ui::fold(names, 50)]),
    );
    screen.table([DIM], (rest > 0).then(|| [format!("and {rest} more")]));
}
