//! `kitroute add`, `new`, `remove`, `outdated` and `update`.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::{Value, json};

use super::confirm::Consent;
use super::ui::{BAD, BOLD, DIM, GOOD, NOTICE, PLAIN, Screen, Ui};
use super::{Status, change, vet};
use crate::context::Context;
use crate::install::{self, Answers, Candidate, Edits, Offer, Placement, Standing, Upstream};
use crate::source::origin::Origin;
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::{disk, process, text};

/// Install a skill, a subagent or an MCP server
#[derive(clap::Args)]
pub struct AddArgs {
    /// A catalog id, a path, a git address, owner/repo[/path][@ref], or the https address of a SKILL.md
    source: String,
    /// The helper's folder or file within the source
    #[arg(long)]
    path: Option<String>,
    /// The branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    #[command(flatten)]
    placement: Placement,
    #[command(flatten)]
    leave: InstallConsent,
}

/// Write a skill of your own, from a file, standard input or your editor
#[derive(clap::Args)]
pub struct NewArgs {
    /// Lowercase letters, digits and hyphens
    name: String,
    /// Its text, with or without frontmatter; - is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// What it does and when to use it [default: from its text]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    placement: Placement,
    #[command(flatten)]
    leave: InstallConsent,
}

/// Remove a helper that kitroute installed and that nobody has edited
#[derive(clap::Args)]
pub struct RemoveArgs {
    /// Its id or name
    name: String,
    /// The copy in your own folders, where the project has one too
    #[arg(long, visible_alias = "global")]
    user: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Report local edits and upstream changes; exit 1 if there are any
#[derive(clap::Args)]
pub struct OutdatedArgs {
    /// Look for local edits only
    #[arg(long)]
    offline: bool,
}

/// Review and install newer versions of what kitroute installed
#[derive(clap::Args)]
pub struct UpdateArgs {
    /// Only this helper
    name: Option<String>,
    #[command(flatten)]
    leave: InstallConsent,
}

/// All that the user may have said in advance.
#[derive(clap::Args)]
pub struct InstallConsent {
    #[command(flatten)]
    pub answers: Answers,
    #[command(flatten)]
    pub consent: Consent,
}

pub fn add(args: &AddArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let ask = |origin: &Origin| {
        let fact = format!("only this repository's wiki says that it comes from {origin}");
        ensure!(
            ui.can_ask() && ui.confirm(&format!("{fact}. Contact that host?"), false)?,
            Hinted::new(
                format!("{fact}, which was not contacted"),
                "run this in a terminal, and agree"
            )
        );
        Ok(())
    };
    let candidate = install::obtain::obtain(
        context,
        &args.source,
        args.path.as_deref(),
        args.reference.as_deref(),
        &ask,
    )?;
    introduce(candidate, &args.placement, &args.leave, context, ui).map(|_| Status::Done)
}

pub fn new(mut args: NewArgs, env: &Env, context: &Context, ui: &Ui) -> Result<Status> {
    // It is the user's own text, so there is no plan to agree to.
    args.leave.consent.yes = true;
    install::obtain::author(
        &args.name,
        None,
        "The name is checked before an editor opens.",
    )?;
    let blank = format!(
        "---\nname: {}\ndescription: {}\n---\n\n",
        args.name,
        json!(args.description.as_deref().unwrap_or(""))
    );
    compose(env, ui, args.file.as_deref(), &blank, |source| {
        introduce(
            install::obtain::author(&args.name, args.description.as_deref(), source)?,
            &args.placement,
            &args.leave,
            context,
            ui,
        )
    })
}

/// Gives `take` the text of `file`, else what is piped in, else what the user makes of `start` in their editor.
/// `take` says whether the text is stored now.
pub fn compose(
    env: &Env,
    ui: &Ui,
    file: Option<&std::path::Path>,
    start: &str,
    take: impl Fn(&str) -> Result<bool>,
) -> Result<Status> {
    let piped = (!std::io::stdin().is_terminal()).then_some("-".as_ref());
    if let Some(given) = file
        .or(piped)
        .map(|file| read(env, file))
        .transpose()?
        .filter(|given| !given.is_empty() || file.is_some())
    {
        return take(&given).map(|_| Status::Done);
    }
    let draft = tempfile::Builder::new()
        .prefix("skill-")
        .suffix(".md")
        .tempfile()?
        .into_temp_path();
    std::fs::write(&draft, start)?;
    let taken = process::edit(env, &draft).and_then(|()| take(&disk::read_text(&draft)?));
    if !matches!(taken, Ok(true)) && disk::read_text(&draft).is_ok_and(|text| text != start) {
        let kept = draft.keep()?;
        ui.tell(|screen| screen.say(&format!("Your text is kept in {}", kept.display())));
    }
    taken.map(|_| Status::Done)
}

/// A file that the user named; `-` is standard input.
pub fn read(env: &Env, file: &std::path::Path) -> Result<String> {
    if file.as_os_str() != "-" {
        return disk::read_text(&env.cwd().join(file))
            .with_context(|| format!("{}: not read", file.display()));
    }
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(disk::MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= disk::MAX_FILE_BYTES,
        "the input is larger than the limit of {} MiB",
        disk::MAX_FILE_BYTES >> 20
    );
    Ok(text::decode(bytes))
}

/// A helper that exists is never replaced by this way in: its update is filed for review. Says whether it is stored.
fn introduce(
    candidate: Candidate,
    placement: &Placement,
    leave: &InstallConsent,
    context: &Context,
    ui: &Ui,
) -> Result<bool> {
    let offer = install::offer::offer(context, candidate, placement)?;
    if offer.standing != Standing::Update {
        return settle(&offer, leave, context, ui);
    }
    offer.gate.refuse_if_blocked()?;
    if !leave.consent.dry_run {
        install::reviews::file_review(context, &offer)?;
    }
    ui.show(&with(&offer, json!({"done": false}))?, &[], |screen| {
        draw(screen, &offer);
        screen.say("It exists, and was not replaced.");
        if !leave.consent.dry_run {
            screen.next(&[
                (
                    &format!("wiki review accept {}", offer.id),
                    "replace it, with a backup",
                ),
                (
                    &format!("wiki review reject {}", offer.id),
                    "keep what you have",
                ),
            ]);
        }
    })?;
    Ok(!leave.consent.dry_run)
}

/// Asks what must be asked, and installs. Says whether the offer is in place now.
pub fn settle(offer: &Offer, leave: &InstallConsent, context: &Context, ui: &Ui) -> Result<bool> {
    let (data, was_shown) = decide(offer, leave, context, ui)?;
    ui.show(&data, &[], |screen| {
        draw_outcome(screen, offer, &data, was_shown)
    })?;
    Ok(data["done"] == true || !offer.has_work())
}

/// Gives the offer with what came of it, and whether it was shown in order to ask.
fn decide(
    offer: &Offer,
    InstallConsent { answers, consent }: &InstallConsent,
    context: &Context,
    ui: &Ui,
) -> Result<(Value, bool)> {
    if !offer.has_work() {
        return Ok((with(offer, json!({"done": false}))?, false));
    }
    offer.gate.refuse_if_blocked()?;
    let loses_edits = !offer.local_edits().is_empty() && !answers.discard_edits;
    let needs_person = !consent.dry_run
        && (offer.gate.is_open_question(answers) || loses_edits || offer.from_repository);
    if needs_person && !ui.can_ask() {
        ui.tell(|screen| draw(screen, offer));
        offer.gate.refuse_if_asks(
            answers,
            &format!(
                "run this in a terminal, or read the files and pass --approve {}",
                offer.gate.short_hash()
            ),
        )?;
        ensure!(
            !loses_edits,
            Hinted::new(
                format!("{} has local edits, so nothing was changed", offer.id),
                "run this in a terminal, or pass --discard-edits"
            )
        );
        bail!(Hinted::new(
            format!(
                "only this repository's wiki says where {} comes from, so a person must see that",
                offer.id
            ),
            "run this in a terminal"
        ));
    }
    let (goes_ahead, was_shown) = Consent {
        yes: consent.yes && !needs_person,
        ..*consent
    }
    .given(ui, |screen| draw(screen, offer))?;
    let backup = if goes_ahead {
        install::install(context, offer)?.backup
    } else {
        None
    };
    Ok((
        with(offer, json!({"done": goes_ahead, "backup": backup}))?,
        was_shown,
    ))
}

pub fn with(data: &impl serde::Serialize, more: Value) -> Result<Value> {
    let mut data = serde_json::to_value(data)?;
    more.as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, value)| data[key] = value.clone());
    Ok(data)
}

fn draw_outcome(screen: &mut Screen<'_>, offer: &Offer, data: &Value, was_shown: bool) {
    if !offer.has_work() {
        return screen.say(&format!(
            "{} is installed already, in {}",
            offer.id,
            offer.path.display()
        ));
    }
    if !was_shown {
        draw(screen, offer);
    }
    screen.say(if data["done"] == true {
        "Done."
    } else {
        "Nothing was changed."
    });
    data["backup"]
        .as_str()
        .into_iter()
        .for_each(|backup| screen.say(&format!("The earlier version is in {backup}")));
}

pub fn draw(screen: &mut Screen<'_>, offer: &Offer) {
    screen.heading(
        BOLD,
        &offer.id,
        if offer.from_repository {
            "defined by this repository's wiki"
        } else {
            ""
        },
    );
    let files = (!offer.files.is_empty()).then(|| super::ui::fold(&offer.files, 80));
    let place = files
        .as_ref()
        .map(|_| offer.path.to_string_lossy().into_owned());
    let facts = [
        ("from", Some(offer.origin.to_string())),
        ("to", place),
        ("files", files),
        ("the host starts", offer.launch.clone()),
    ];
    screen.table(
        [DIM, PLAIN],
        facts
            .into_iter()
            .filter_map(|(label, value)| Some([label.to_owned(), value?])),
    );
    change::draw_steps(screen, &offer.changes);
    if let Some(review) = &offer.review {
        screen.gap();
        screen.diff(&review.diff);
        for (style, title, list) in [
            (GOOD, "Gained", &review.gained),
            (BAD, "At risk", &review.risked),
        ]
        .into_iter()
        .filter(|(.., list)| !list.is_empty())
        {
            screen.heading(style, title, "");
            screen.table([PLAIN], list.iter().map(|item| [item.clone()]));
        }
    }
    if !offer.gate.findings.is_empty() {
        vet::draw(screen, "The gate", &offer.gate);
    }
    screen.gap();
    offer.notes.iter().for_each(|note| screen.say(note));
}

pub fn remove(args: &RemoveArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let install = install::removable(context, &args.name, args.user)?;
    let plan = |screen: &mut Screen<'_>| {
        screen.say(&format!(
            "Remove {} from {}, with its links and copies for other hosts.",
            install.id,
            install.path.display()
        ))
    };
    let (goes_ahead, was_shown) = args.consent.given(ui, plan)?;
    let backup = if goes_ahead {
        install::remove(context, &install)?.backup
    } else {
        None
    };
    ui.show(
        &json!({"id": install.id, "path": install.path, "done": goes_ahead, "backup": backup}),
        &[],
        |screen| {
            if !was_shown {
                plan(screen);
            }
            screen.say(if goes_ahead {
                "Done."
            } else {
                "Nothing was changed."
            });
            backup
                .iter()
                .for_each(|backup| screen.say(&format!("A copy is in {}", backup.display())));
        },
    )
}

pub fn outdated(args: &OutdatedArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let listing = install::upkeep::outdated(context, args.offline)?;
    ui.show(&listing, &listing.warnings, |screen| {
        if listing.results.is_empty() {
            return screen.say("No helper here has a recorded source.");
        }
        let rows = listing.results.iter().map(|one| {
            let local = if one.edited_files.is_empty() {
                text::label(&one.local)
            } else {
                format!("edited: {}", super::ui::fold(&one.edited_files, 30))
            };
            [
                one.id.to_string(),
                local,
                text::label(&one.upstream),
                one.installer.to_owned(),
                one.origin.source.clone(),
            ]
        });
        screen.table(
            [BOLD, PLAIN, NOTICE, DIM, DIM],
            [["ID", "LOCAL", "UPSTREAM", "INSTALLER", "SOURCE"].map(str::to_owned)]
                .into_iter()
                .chain(rows),
        );
        if listing
            .results
            .iter()
            .any(|one| one.upstream == Upstream::Changed && one.installer == "kitroute")
        {
            screen.next(&[("update", "review the changes, and install them")]);
        }
    })?;
    Ok(Status::found_if(listing.results.iter().any(|one| {
        one.local == Edits::Edited || one.upstream == Upstream::Changed
    })))
}

pub fn update(args: &UpdateArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let (mut settled, mut failures) = (Vec::new(), Vec::new());
    for (id, offer) in install::upkeep::upgrades(context, args.name.as_deref())? {
        // One helper's trouble does not hold up the others.
        match offer.and_then(|offer| Ok((decide(&offer, &args.leave, context, ui)?, offer))) {
            Ok(((data, was_shown), offer)) => settled.push((offer, data, was_shown)),
            Err(error) => failures.push(format!("{id}: {error:#}")),
        }
    }
    if !settled.is_empty() || failures.is_empty() {
        ui.show(
            &json!({"results": settled.iter().map(|(_, data, _)| data).collect::<Vec<_>>()}),
            &[],
            |screen| {
                let (changed, current): (Vec<_>, Vec<_>) =
                    settled.iter().partition(|(offer, ..)| offer.has_work());
                changed.into_iter().for_each(|(offer, data, was_shown)| {
                    draw_outcome(screen, offer, data, *was_shown)
                });
                match (settled.len(), current.len()) {
                    (0, _) => screen.say("kitroute has installed nothing here that has a source."),
                    (_, 0) => {}
                    (_, count) => screen.say(&format!(
                        "Up to date already: {}.",
                        text::count(count, "helper")
                    )),
                }
            },
        )?;
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(Status::Done)
}
