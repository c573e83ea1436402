//! `peace analyze`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use peace_agents::Budget;
use peace_env::{Interrupt, Move, MoveClass, Rng, Seat};
use peace_host::note;
use peace_table::narration::{Narrator, percent};
use peace_table::sketch::{Estimate, Sketch};
use serde_json::json;

use crate::output::{Provenance, print_json};
use crate::thinking::ThinkingArgs;
use crate::{files, screen};

const DEFAULT_SIMS: u32 = 100_000;
const LIMIT_MIB: usize = 1;

const EXAMPLES: &str = "\
Examples:
  peace analyze position.json --json
  peace analyze --position 'K4? 3, 7A? 1, Q2? 0'       zones with deck sizes, the mover first
  peace analyze --position 'K9? [3Q], A-- 0, main 0'   the cards in brackets are known
  peace analyze                                        type or paste a position

It evaluates 100000 positions unless --sims or --ms says otherwise.";

const INVITATION: &str = "\
Paste a position, or type a line for each seat, the mover first:
its three cards (? face down, - empty) and the size of its deck.
  K4? 3
  7A? 1
Add \"main 0\" if the main pile is gone. End with an empty line.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A position, as JSON or in the short form; - reads standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The position itself, instead of a file
    #[arg(long, value_name = "TEXT", conflicts_with = "file", allow_hyphen_values = true)]
    position: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    thinking: ThinkingArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (model, seed) = (args.thinking.model()?, args.thinking.seed);
    let budget = args.thinking.budget(DEFAULT_SIMS);
    let (source, text) = match args.position {
        Some(text) => ("--position".into(), text),
        None => (files::input_name(&args.file), read(&args.file)?),
    };
    let estimate = Sketch::parse(&text)
        .and_then(|sketch| {
            sketch.analyze(&*model, budget, &mut Rng::new(seed), Interrupt::default())
        })
        .context(source)?;
    if !args.json {
        return Ok(print(&estimate, budget)?);
    }
    let provenance = Provenance::new(Some(estimate.position.rules()), Some(seed));
    let mut result = json!(estimate);
    result["budget"] = budget.to_string().into();
    print_json(&provenance.with_model("analysis", model.hash()), &result)
}

/// A person at a terminal need not know how to end its input.
fn read(path: &Path) -> anyhow::Result<String> {
    if path != "-" || !io::stdin().is_terminal() {
        return files::read_text(path, LIMIT_MIB);
    }
    note(format!("{INVITATION}\n"));
    let mut text = String::new();
    for line in io::stdin().lock().lines() {
        let line = line.context("cannot read standard input")?;
        text = text + line.trim_start_matches('\u{feff}') + "\n";
        let ended = if text.trim_start().starts_with('{') {
            !serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err_and(|error| error.is_eof())
        } else {
            line.trim().is_empty() && !text.trim().is_empty()
        };
        if ended {
            break;
        }
    }
    Ok(text)
}

fn print(estimate: &Estimate, budget: Budget) -> io::Result<()> {
    let Estimate { position, moves, win_chances, exact, .. } = estimate;
    let narrator = Narrator::new(&[], Some(position.turn()));
    let mut out = io::stdout();
    writeln!(out, "{}", position.rules())?;
    screen::table(position, &narrator)?;
    let mut classes: Vec<(Option<MoveClass>, Move, f64, String)> = Vec::new();
    for &(mv, chance) in moves {
        match classes.iter_mut().find(|(class, ..)| *class == position.class_of(mv)) {
            Some((.., alike)) => {
                *alike += &format!("{} {mv}", if alike.is_empty() { "; or" } else { "," })
            }
            None => classes.push((position.class_of(mv), mv, chance, String::new())),
        }
    }
    // In a duel the place follows from the chance.
    let place = |mv| estimate.mean_place(mv).filter(|_| position.players_in() > 2);
    let has_places = moves.first().is_some_and(|&(mv, _)| place(mv).is_some());
    writeln!(out, "  chance{}  move", if has_places { "  place" } else { "" })?;
    for (_, mv, chance, alike) in classes {
        let action = narrator.describe(position, mv);
        let place = place(mv).map(|place| format!("{place:>7.2}")).unwrap_or_default();
        writeln!(out, "  {:>6}{place}  {mv:<6} {action}{alike}", percent(chance))?;
    }
    writeln!(out)?;
    if let Some(hint) = estimate.hint(&narrator) {
        screen::paragraph("", &hint.text)?;
    }
    let seats = position.rules().seats().filter(|&seat| position[seat].is_in());
    let chance = |seat: Seat| format!("seat {seat} {}", percent(win_chances[seat.index()]));
    screen::paragraph("Chances to win: ", &seats.map(chance).collect::<Vec<_>>().join(", "))?;
    let work = if *exact { String::new() } else { format!(" The search had {budget}.") };
    screen::paragraph("", &(estimate.basis() + &work))
}
