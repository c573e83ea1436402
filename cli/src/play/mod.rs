//! `peace play`: people against bots in the terminal.

mod command;
mod help;
mod keeper;
mod state_folder;
mod terminal;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use peace_agents::AgentSpec;
use peace_env::Rules;
use peace_table::{Occupant, Session};

use crate::options::{RuleArgs, seed_or_random, usage};
use keeper::{Keeper, OwnedFile};
use terminal::Terminal;

const DEFAULT_OPPONENT: &str = "casual";
const DEFAULT_PAUSE_MS: u64 = 700;

const EXAMPLES: &str = "\
Examples:
  peace play                                     you against three bots
  peace play --against champion --players 3
  peace play --against beginner --against strong --seat 2
  peace play --name Ann --name Bob               two people and two bots
  peace play --resume                            resume the last unfinished game";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The bots: beginner, casual, strong, champion or any agent. Repeat it for a mixed table
    /// [default: casual]
    #[arg(long, value_name = "SPEC", alias = "opponents")]
    against: Vec<AgentSpec>,
    /// A person's name. Repeat it for several people at one keyboard
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
    /// A person's seat; seat 0 moves first. Repeat it for several people [default: from 0 up]
    #[arg(long = "seat", value_name = "N")]
    seats: Vec<usize>,
    /// Random seed, to repeat the same deal [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Resume a saved game [default: the last unfinished one]
    #[arg(long, value_name = "FILE", conflicts_with_all =
        ["names", "seats", "seed", "players", "decks", "reinforcement_decks", "blind_attacks"])]
    resume: Option<Option<PathBuf>>,
    /// Save the game to this file after every turn [default: in your state folder]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the game's record to this file too
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Let --save and --record replace a file that holds something else
    #[arg(long)]
    force: bool,
    /// Milliseconds to wait before each bot's turn [default: 700, or 0 through a pipe]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(..=60_000))]
    pause: Option<u64>,
    #[command(flatten)]
    rules: RuleArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let resumed = match &args.resume {
        Some(Some(path)) if path == "-" => {
            return Err(usage("--resume needs a file, because the moves come from standard input"));
        }
        Some(path) => {
            let path = path.clone().map_or_else(state_folder::last_unfinished, Ok)?;
            // Owned before it is read, or its last owner could still add a move.
            Some(OwnedFile::to_read(path)?)
        }
        None => None,
    };
    let session = match &resumed {
        Some(OwnedFile { path, .. }) => {
            let session = state_folder::read_game(path)?;
            reseat_bots(session, &args.against).with_context(|| path.display().to_string())?
        }
        None => {
            let rules = args.rules.rules()?;
            Session::deal(rules, seat_everybody(&args, rules)?, seed_or_random(args.seed))?
        }
    };
    let at_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let pause = args.pause.unwrap_or(if at_terminal { DEFAULT_PAUSE_MS } else { 0 });
    let terminal = Terminal::new(session, Duration::from_millis(pause))?;
    let keeper = Keeper::start(terminal.session(), resumed, args.save, args.record, args.force)?;
    terminal.play(&keeper)
}

fn seat_everybody(args: &Args, rules: Rules) -> anyhow::Result<Vec<Occupant>> {
    let (players, people) = (rules.players(), args.names.len().max(args.seats.len()).max(1));
    if people > players {
        return Err(usage(format!(
            "{people} people need more than {players} seats; see --players"
        )));
    } else if args.against.len() > players - people {
        let (bots, free) = (args.against.len(), players - people);
        return Err(usage(format!("--against names {bots}, but the free seats are {free}")));
    }
    for (index, seat) in args.seats.iter().enumerate() {
        if *seat >= players {
            return Err(usage(format!("--seat must be 0 to {}, not {seat}", players - 1)));
        } else if args.seats[..index].contains(seat) {
            return Err(usage(format!("--seat {seat} is given twice")));
        }
    }
    let free = (0..players).filter(|seat| !args.seats.contains(seat));
    let taken: Vec<_> = args.seats.iter().copied().chain(free).take(people).collect();
    let mut bots = args.against.iter().map(AgentSpec::to_string).cycle();
    let occupant = |seat| match taken.iter().position(|&other| other == seat) {
        Some(person) => Occupant::person(args.names.get(person).map_or("", String::as_str)),
        None => Occupant::bot(bots.next().unwrap_or(DEFAULT_OPPONENT.into())),
    };
    Ok((0..players).map(occupant).collect())
}

/// A saved game may come from anybody, so it starts no program unless `--against` names it.
fn reseat_bots(mut session: Session, against: &[AgentSpec]) -> anyhow::Result<Session> {
    ensure!(session.people().next().is_some(), "no seat is a person's");
    let mut bots = against.to_vec();
    let saved = session.seats().iter().filter_map(|seat| seat.bot.as_ref());
    for bot in saved.filter(|_| against.is_empty()) {
        let spec: AgentSpec = bot.parse()?;
        if let Some(command) = spec.exec_command() {
            anyhow::bail!(
                "this game's bot is the program {command:?}, and a file may not start one; name \
                 the bots again with --against"
            );
        }
        bots.push(spec);
    }
    session.replace_bots(bots.iter().map(AgentSpec::to_string).cycle());
    Ok(session)
}
