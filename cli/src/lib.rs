//! The `peace` command. It is a library only so that the Python package can bring it too, and may
//! change in any release.

// `println!` panics on a closed pipe.
#![warn(clippy::print_stdout)]

mod analyze;
mod bench;
mod bot;
mod check_bot;
mod eval;
mod fetch_libtorch;
mod files;
mod matches;
mod options;
mod output;
mod play;
mod replay;
mod review;
mod screen;
mod serve;
mod simulate;
mod thinking;
mod tournament;
mod train;
mod war;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::builder::Styles;
use clap::{CommandFactory, Parser};
use peace_host::note;
use peace_table::narration;

const EXAMPLES: &str = "\
Examples:
  peace serve                             play in the browser
  peace eval champion --against greedy    measure a bot
  peace train --out runs/first --minutes 2";

/// Train, measure and play against bots for the card game Peace.
#[derive(Parser)]
#[command(name = "peace", version, after_help = EXAMPLES)]
enum Command {
    /// Play against bots in the terminal
    Play(play::Args),
    /// Play against bots in the browser
    Serve(serve::Args),
    /// Train an agent by self-play
    Train(train::Args),
    /// Measure one agent against a table of others
    Eval(eval::Args),
    /// Rate several agents at mixed tables
    Tournament(tournament::Args),
    /// Play many games with the same agent in every seat
    Simulate(simulate::Args),
    /// Show the chance to win after each legal move of a position
    Analyze(analyze::Args),
    /// Show a recorded game's mistakes and luck
    Review(review::Args),
    /// Check records against the rules and show them
    Replay(replay::Args),
    /// Run any agent as a program that speaks the bot protocol
    Bot(bot::Args),
    /// Check that a program speaks the bot protocol
    CheckBot(check_bot::Args),
    /// Simulate War, the game of pure luck that Peace comes from
    War(war::Args),
    /// Measure this machine's speeds
    Bench(bench::Args),
    /// Download the libtorch that building the trainer needs, and print its folder
    FetchLibtorch(fetch_libtorch::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(peace completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Play(args) => play::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Train(args) => train::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Tournament(args) => tournament::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Analyze(args) => analyze::run(args),
        Command::Review(args) => review::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Bot(args) => bot::run(args),
        Command::CheckBot(args) => check_bot::run(args),
        Command::War(args) => war::run(args),
        Command::Bench(args) => bench::run(args),
        Command::FetchLibtorch(args) => fetch_libtorch::run(args),
        Command::Completions { shell } => {
            // The generator panics on a failed write, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "peace", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

/// Like `refusal.exit()`, which would pass on the escapes in the arguments that it quotes.
fn refuse(refusal: clap::Error) -> ! {
    match Command::command().styles(Styles::plain()).try_get_matches_from(options::words()) {
        Err(plain) if plain.use_stderr() => note(plain.render().ansi().to_string().trim_end()),
        _ => refusal.exit(),
    }
    std::process::exit(refusal.exit_code())
}

/// Runs the command line `words`, which starts with the program's name, and gives the exit status.
///
/// It takes over the process: it may handle signals, and it may end without returning.
pub fn main(words: Vec<OsString>) -> u8 {
    let words = options::WORDS.get_or_init(|| words);
    // Only the trainer knows its flags.
    let command = match words.iter().skip(1).eq(["help", "train"]) {
        true => Command::parse_from(["peace", "train", "--help"]),
        false => Command::try_parse_from(words).unwrap_or_else(|refusal| refuse(refusal)),
    };
    // Python does not flush Rust's output when it exits.
    let Err(error) = run(command).and_then(|()| Ok(io::stdout().flush()?)) else { return 0 };
    // Only a bare error comes from standard output: those of files and bots carry their context.
    let bare = error.chain().next().and_then(|first| first.downcast_ref::<io::Error>());
    if bare.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }
    note(format_args!("error: {error:#}"));
    if error.is::<options::UsageError>() { 2 } else { 1 }
}
