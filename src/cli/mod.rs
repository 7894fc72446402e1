//! The command line: a file for each command, which translates a request and prints the response.

mod add;
mod audit;
mod batch;
mod change;
mod check;
mod consent;
mod contact;
mod doctor;
mod embed;
mod eval;
mod feedback;
mod harness;
mod hook;
mod import;
mod input;
mod list;
mod lock;
mod man;
mod new;
mod offer;
mod outdated;
mod proposal;
mod remove;
mod scan;
mod search;
mod serve;
mod setup;
mod show;
mod source_file;
mod sync;
mod ui;
mod update;
mod values;
mod vet;
mod why;
mod wiki;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::ui::Ui;
use crate::context::{Context, Locations};
use crate::support::env::Env;

/// Picks the skills, subagents and MCP servers that fit a repository.
#[derive(Parser)]
#[command(
    name = "kitroute",
    version,
    after_help = "In a repository, `kitroute scan --recommend` shows what fits, and `kitroute setup` sets it up."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options for every command")]
    locations: LocationArgs,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Args)]
struct LocationArgs {
    /// The repository [default: the enclosing git work tree, else the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Another folder of skills; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    skills_dir: Vec<PathBuf>,
    /// Another wiki; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    wiki: Vec<PathBuf>,
}

impl From<LocationArgs> for Locations {
    fn from(args: LocationArgs) -> Self {
        Self {
            repo: args.repo,
            skills_dirs: args.skills_dir,
            wiki_dirs: args.wiki,
        }
    }
}

#[derive(Subcommand)]
enum Command {
    Setup(setup::Args),
    Scan(scan::Args),
    Why(why::Args),
    Search(search::Args),
    List(list::Args),
    Show(show::Args),
    Apply(change::ApplyArgs),
    Undo(change::UndoArgs),
    Dismiss(change::DismissArgs),
    /// Write .kitroute/manifest.json, for `check` to hold the repository to
    Lock,
    Check(check::Args),
    Init(change::InitArgs),
    Doctor(doctor::Args),
    Hook(hook::Args),
    #[command(subcommand)]
    Harness(harness::Command),
    Add(add::Args),
    New(new::Args),
    Remove(remove::Args),
    Outdated(outdated::Args),
    Update(update::Args),
    Sync(sync::Args),
    Vet(vet::Args),
    Audit(audit::Args),
    Rate(feedback::RateArgs),
    Scores(feedback::ScoresArgs),
    /// List the skills that need attention
    Review,
    /// Delete your private log of outcomes, ratings and usage
    ResetScores(consent::Consent),
    #[command(subcommand)]
    Proposal(proposal::Command),
    #[command(subcommand)]
    Import(import::Command),
    /// Count a file's tokens with a real tokenizer
    Estimate(source_file::Args),
    /// Print a file's imports, types and signatures
    Outline(source_file::Args),
    Serve(serve::Args),
    Eval(eval::Args),
    #[command(subcommand)]
    Wiki(wiki::Command),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Match by meaning too: download a small model once, and work out each helper's vector
    Embed,
    /// Print the man page
    Man,
}

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Done,
    /// A check found something.
    Found,
}

impl Status {
    fn found_if(has_found: bool) -> Self {
        if has_found { Self::Found } else { Self::Done }
    }
}

/// Runs one command line, whose first item is the program's name, and prints to the standard
/// streams.
///
/// The exit code is 0 when done, 1 when a check found something, and 2 on an error.
pub fn run(env: Env, args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let cli = match Cli::try_parse_from(&args) {
        Ok(Cli {
            command: Command::Hook(hook),
            locations,
            ..
        }) => {
            hook::run(hook, env, locations.into());
            return ExitCode::SUCCESS;
        }
        Ok(cli) => cli,
        // Exit code 2 from a hook blocks the user's prompt.
        Err(usage) if usage.use_stderr() && is_hook(&args) => return ExitCode::SUCCESS,
        Err(usage) => {
            // Nobody is left to tell if the stream is closed.
            let _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { 2 } else { 0 });
        }
    };
    let mut ui = Ui::new(&env, cli.json);
    match dispatch(&env, cli, &mut ui) {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Found) => ExitCode::from(1),
        Err(error) => {
            ui.error(&error);
            ExitCode::from(2)
        }
    }
}

/// Whether the first argument that names a command names `hook`.
fn is_hook(args: &[OsString]) -> bool {
    let mut words = args.iter().skip(1).filter_map(|arg| arg.to_str());
    words.find(|word| Command::has_subcommand(word)) == Some("hook")
}

/// Runs any command but `hook`.
fn dispatch(env: &Env, mut cli: Cli, ui: &mut Ui) -> Result<Status> {
    // For this one command, `--repo` names the repository that the proposal is sent to.
    if let Command::Proposal(proposal::Command::Upstream { target, .. }) = &mut cli.command {
        *target = cli
            .locations
            .repo
            .take()
            .map(|source| source.to_string_lossy().into_owned());
    }
    // These need no repository, so a fault in its config must not stop them.
    match &cli.command {
        Command::Completions { shell } => {
            return ui.emit(|out| {
                clap_complete::generate(*shell, &mut Cli::command(), "kitroute", out);
                Ok(())
            });
        }
        Command::Man => return ui.emit(|out| man::write(&Cli::command(), out)),
        Command::Estimate(args) => return source_file::estimate(args, env, ui),
        Command::Outline(args) => return source_file::outline(args, env, ui),
        _ => {}
    }
    let locations = Locations::from(cli.locations);
    let context = Context::open(env, &locations, ui::progress())?;
    ui.set_locations(&context, &locations);
    let status = run_in_context(cli.command, locations, &context, ui);
    // A command whose report has no list of warnings must not hide them.
    ui.warn(&context.findings());
    status
}

fn run_in_context(
    command: Command,
    locations: Locations,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    match command {
        Command::Setup(args) => setup::run(&args, context, ui),
        Command::Sync(args) => sync::run(&args, context, ui),
        Command::Scan(args) => scan::run(&args, context, ui),
        Command::Why(args) => why::run(&args, context, ui),
        Command::Apply(args) => change::apply(args, context, ui),
        Command::Undo(args) => change::undo(&args, context, ui),
        Command::Dismiss(args) => change::dismiss(&args, context, ui),
        Command::Lock => lock::run(context, ui),
        Command::Check(args) => check::run(&args, context, ui),
        Command::Init(args) => change::init(&args, context, ui),
        Command::Doctor(args) => doctor::run(&args, context, ui),
        // These were dealt with before the context was opened.
        Command::Hook(_)
        | Command::Completions { .. }
        | Command::Man
        | Command::Estimate(_)
        | Command::Outline(_) => Ok(Status::Done),
        Command::Harness(command) => harness::run(&command, context, ui),
        Command::Search(args) => search::run(&args, context, ui),
        Command::Serve(args) => serve::run(&args, locations, context, ui),
        Command::Add(args) => add::run(&args, context, ui),
        Command::New(args) => new::run(args, context, ui),
        Command::Remove(args) => remove::run(&args, context, ui),
        Command::Outdated(args) => outdated::run(&args, context, ui),
        Command::Update(args) => update::run(&args, context, ui),
        Command::Vet(args) => vet::run(&args, context, ui),
        Command::Rate(args) => feedback::rate(&args, context, ui),
        Command::Scores(args) => feedback::scores(&args, context, ui),
        Command::Review => feedback::review(context, ui),
        Command::ResetScores(consent) => feedback::reset(consent, context, ui),
        Command::Proposal(command) => proposal::run(&command, context, ui),
        Command::Import(command) => import::run(&command, context, ui),
        Command::Audit(args) => audit::run(&args, context, ui),
        Command::Embed => embed::run(context, ui),
        Command::Eval(args) => eval::run(&args, locations, context, ui),
        Command::List(args) => list::run(&args, context, ui),
        Command::Show(args) => show::run(&args, context, ui),
        Command::Wiki(command) => wiki::run(&command, context, ui),
    }
}
