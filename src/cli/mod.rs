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
mod help;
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
#[cfg(test)]
mod reference;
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
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::ui::Ui;
use crate::context::{Context, Locations};
use crate::support::env::Env;

/// Picks the skills, subagents and MCP servers that fit a repository.
#[derive(Parser)]
#[command(name = "kitroute", version)]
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

// The commands, by what they need. `help` has the order in which they are listed.
#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    InRepository(RepositoryCommand),
    #[command(flatten)]
    Standalone(StandaloneCommand),
    Hook(hook::Args),
}

#[derive(Subcommand)]
enum RepositoryCommand {
    Setup(setup::Args),
    Scan(scan::Args),
    Why(why::Args),
    Search(search::Args),
    List(list::Args),
    Show(show::Args),
    Apply(change::ApplyArgs),
    Undo(change::UndoArgs),
    Dismiss(change::DismissArgs),
    /// Write .kitroute/manifest.json, for `check` to compare with
    Lock,
    Check(check::Args),
    Init(change::InitArgs),
    Doctor(doctor::Args),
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
    Serve(serve::Args),
    Eval(eval::Args),
    #[command(subcommand)]
    Wiki(wiki::Command),
    /// Download a small model, so that search matches by meaning too
    ///
    /// The model is downloaded once. Each run then works out the vectors of the helpers.
    Embed,
}

// These need no repository, so a fault in its config must not stop them.
#[derive(Subcommand)]
enum StandaloneCommand {
    /// Count a file's tokens with a real tokenizer
    Estimate(source_file::Args),
    /// Print a file's imports, types and signatures
    Outline(source_file::Args),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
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
    let cli = match parse(&args) {
        Ok(cli) => cli,
        // Exit code 2 from a hook blocks the user's prompt.
        Err(usage) if usage.use_stderr() && is_hook(&args) => return ExitCode::SUCCESS,
        Err(usage) => {
            // Nobody is left to tell if the stream is closed.
            let _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { 2 } else { 0 });
        }
    };
    let locations = Locations::from(cli.locations);
    let mut ui = Ui::new(&env, cli.json);
    let status = match cli.command {
        Command::InRepository(command) => run_in_repository(command, locations, &env, &mut ui),
        Command::Standalone(command) => run_standalone(&command, &env, &ui),
        Command::Hook(args) => {
            hook::run(args, env, locations);
            Ok(Status::Done)
        }
    };
    match status {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Found) => ExitCode::from(1),
        Err(error) => {
            ui.error(&error);
            ExitCode::from(2)
        }
    }
}

/// Every command and flag, with the help that `help` adds.
fn definition() -> clap::Command {
    help::add_to(Cli::command())
}

fn parse(args: &[OsString]) -> Result<Cli, clap::Error> {
    // Adding the help takes as long as parsing, so that is done only when there is some to show.
    if let Ok(cli) = Cli::try_parse_from(args) {
        return Ok(cli);
    }
    Cli::from_arg_matches(&definition().try_get_matches_from(args)?)
}

/// Whether the first argument that names a command names `hook`.
fn is_hook(args: &[OsString]) -> bool {
    let mut words = args.iter().skip(1).filter_map(|arg| arg.to_str());
    words.find(|word| Command::has_subcommand(word)) == Some("hook")
}

fn run_standalone(command: &StandaloneCommand, env: &Env, ui: &Ui) -> Result<Status> {
    match command {
        StandaloneCommand::Estimate(args) => source_file::estimate(args, env, ui),
        StandaloneCommand::Outline(args) => source_file::outline(args, env, ui),
        StandaloneCommand::Completions { shell } => ui.emit(|out| {
            clap_complete::generate(*shell, &mut definition(), "kitroute", out);
            Ok(())
        }),
        StandaloneCommand::Man => ui.emit(|out| man::write(&definition(), out)),
    }
}

fn run_in_repository(
    mut command: RepositoryCommand,
    mut locations: Locations,
    env: &Env,
    ui: &mut Ui,
) -> Result<Status> {
    // For this one command, `--repo` is the older spelling of `--to`.
    if let RepositoryCommand::Proposal(proposal::Command::Upstream { target, .. }) = &mut command
        && target.is_none()
        && let Some(source) = locations.repo.take()
    {
        *target = Some(source.to_string_lossy().into_owned());
    }
    let context = Context::open(env, &locations, ui::progress())?;
    ui.set_locations(&context, &locations);
    let status = dispatch(command, locations, &context, ui);
    // A command whose report has no list of warnings must not hide them.
    ui.warn(&context.findings());
    status
}

fn dispatch(
    command: RepositoryCommand,
    locations: Locations,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    match command {
        RepositoryCommand::Setup(args) => setup::run(&args, context, ui),
        RepositoryCommand::Sync(args) => sync::run(&args, context, ui),
        RepositoryCommand::Scan(args) => scan::run(&args, context, ui),
        RepositoryCommand::Why(args) => why::run(&args, context, ui),
        RepositoryCommand::Apply(args) => change::apply(args, context, ui),
        RepositoryCommand::Undo(args) => change::undo(&args, context, ui),
        RepositoryCommand::Dismiss(args) => change::dismiss(&args, context, ui),
        RepositoryCommand::Lock => lock::run(context, ui),
        RepositoryCommand::Check(args) => check::run(&args, context, ui),
        RepositoryCommand::Init(args) => change::init(&args, context, ui),
        RepositoryCommand::Doctor(args) => doctor::run(&args, context, ui),
        RepositoryCommand::Harness(command) => harness::run(&command, context, ui),
        RepositoryCommand::Search(args) => search::run(&args, context, ui),
        RepositoryCommand::Serve(args) => serve::run(&args, locations, context, ui),
        RepositoryCommand::Add(args) => add::run(&args, context, ui),
        RepositoryCommand::New(args) => new::run(args, context, ui),
        RepositoryCommand::Remove(args) => remove::run(&args, context, ui),
        RepositoryCommand::Outdated(args) => outdated::run(&args, context, ui),
        RepositoryCommand::Update(args) => update::run(&args, context, ui),
        RepositoryCommand::Vet(args) => vet::run(&args, context, ui),
        RepositoryCommand::Rate(args) => feedback::rate(&args, context, ui),
        RepositoryCommand::Scores(args) => feedback::scores(&args, context, ui),
        RepositoryCommand::Review => feedback::review(context, ui),
        RepositoryCommand::ResetScores(consent) => feedback::reset(consent, context, ui),
        RepositoryCommand::Proposal(command) => proposal::run(&command, context, ui),
        RepositoryCommand::Import(command) => import::run(&command, context, ui),
        RepositoryCommand::Audit(args) => audit::run(&args, context, ui),
        RepositoryCommand::Embed => embed::run(context, ui),
        RepositoryCommand::Eval(args) => eval::run(&args, locations, context, ui),
        RepositoryCommand::List(args) => list::run(&args, context, ui),
        RepositoryCommand::Show(args) => show::run(&args, context, ui),
        RepositoryCommand::Wiki(command) => wiki::run(&command, context, ui),
    }
}
