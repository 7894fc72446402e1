//! The command line: a file for each command, which translates a request and prints the response.

mod eval;
mod list;
mod scan;
mod search;
mod serve;
mod show;
mod ui;
mod why;
mod wiki;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use self::ui::Ui;
use crate::Env;
use crate::kit::{Kit, Whereabouts};

/// Picks the skills, subagents and MCP servers that fit a repository.
#[derive(Parser)]
#[command(name = "kitroute", version, after_help = "Start with `kitroute scan --recommend` in a repository.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options for every command")]
    whereabouts: Whereabouts,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Scan(scan::Args),
    Why(why::Args),
    Search(search::Args),
    List(list::Args),
    Show(show::Args),
    Serve(serve::Args),
    Eval(eval::Args),
    #[command(subcommand)]
    Wiki(wiki::Command),
}

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Done,
    /// A check found something.
    Found,
}

/// Runs one command line, whose first item is the program's name, and prints to the standard streams.
///
/// The exit code is 0 when done, 1 when a check found something, and 2 on an error.
pub fn run(env: Env, args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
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

fn dispatch(env: &Env, cli: Cli, ui: &mut Ui) -> Result<Status> {
    let kit = Kit::open(env, &cli.whereabouts, ui::progress())?;
    ui.set_repository(kit.repo(), cli.whereabouts.repo.as_deref());
    match cli.command {
        Command::Scan(args) => scan::run(&args, &kit, ui),
        Command::Why(args) => why::run(&args, &kit, ui),
        Command::Search(args) => search::run(&args, &kit, ui),
        Command::Serve(args) => serve::run(&args, env, cli.whereabouts, &kit, ui),
        Command::Eval(args) => eval::run(&args, &kit, ui),
        Command::List(args) => list::run(&args, &kit, ui),
        Command::Show(args) => show::run(&args, &kit, ui),
        Command::Wiki(command) => wiki::run(&command, &kit, ui),
    }
}
