//! `peace replay`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use console::style;
use peace_env::{Record, Replay, Rules};
use serde::Serialize;

use crate::narration::Narrator;
use crate::narration::words::count;
use crate::output::{Provenance, print_json};
use crate::{files, screen};

const EXAMPLES: &str = "\
Examples:
  peace replay game.jsonl                       describe every turn
  peace replay games.jsonl --summary            check them all, with a line for each
  peace replay games.jsonl --game 3 --tables    draw the table after every turn";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Records or a saved game, gzipped if the name ends in .gz; - reads standard input
    file: PathBuf,
    /// Only this game, counting from 1
    #[arg(long, value_name = "N")]
    game: Option<NonZeroUsize>,
    /// Give each game's result and not its turns
    #[arg(long, conflicts_with = "tables")]
    summary: bool,
    /// Draw the table after every turn
    #[arg(long)]
    tables: bool,
    /// Print only the totals, as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Totals {
    games: usize,
    finished: usize,
    turns: usize,
    /// Those of every game, if they all have the same.
    rules: Option<Rules>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut totals = Totals::default();
    files::for_each_game(&args.file, args.game.map(usize::from), |number, record, replay| {
        let alike = totals.games == 0 || totals.rules == Some(record.rules);
        totals.rules = alike.then_some(record.rules);
        totals.games += 1;
        totals.finished += usize::from(replay.end.is_over());
        totals.turns += replay.turns.len();
        if !args.json {
            show(number, &record, &replay, &args)?;
        }
        Ok(())
    })?;
    if args.json {
        return print_json(&Provenance::new(None, None), &totals);
    }
    let (games, turns) = (count(totals.games, "game"), count(totals.turns, "turn"));
    Ok(writeln!(io::stdout(), "Checked {games} with {turns}: every move follows the rules.")?)
}

fn show(number: usize, record: &Record, replay: &Replay, args: &Args) -> io::Result<()> {
    let mut narrator = Narrator::of_record(record);
    let result = narrator.result(record, &replay.end);
    let turns = count(replay.turns.len(), "turn");
    if args.summary {
        return writeln!(io::stdout(), "Game {number}, {turns}: {result}");
    }
    writeln!(io::stdout(), "{}", style(format!("Game {number}: {}", record.rules)).bold())?;
    let mut positions = replay.turns.iter().map(|turn| &turn.before).chain([&replay.end]);
    positions.next().map_or(Ok(()), |first| screen::table(first, &narrator))?;
    for ((number, turn), after) in (1..).zip(&replay.turns).zip(positions) {
        screen::turn(number, &narrator.tell(&turn.events, after))?;
        if args.tables || (number == replay.turns.len() && !after.is_over()) {
            screen::table(after, &narrator)?;
        }
    }
    screen::paragraph("", &format!("After {turns}: {result}.\n"))
}
