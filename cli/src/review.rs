//! `peace review`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use console::{Alignment, measure_text_width, pad_str, style};
use peace_arena::{Review, Reviewer};
use peace_env::{Record, Replay, Seat};
use peace_table::coach::CROWDED_BASIS;
use peace_table::narration::words::count;
use peace_table::narration::{Kind, Narrator, join, percent, position_after};
use peace_table::review::{self, Ledger, StrokeOfLuck};
use serde::Serialize;

use crate::files;
use crate::options::usage;
use crate::output::{Provenance, print_json};
use crate::screen::{self, paragraph};
use crate::thinking::ThinkingArgs;

const GRAPH_WIDTH: usize = 60;
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const STROKES_SHOWN: usize = 3;

const EXAMPLES: &str = "\
Examples:
  peace review game.jsonl
  peace review games.jsonl --game 12 --seat 2 --top 10
  peace review game.jsonl --sims 50000 --json

It evaluates 1000 positions for each turn, or fewer in a very long game, unless --sims or --ms says
otherwise.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Records, one game per line, or a saved game; - reads standard input
    file: PathBuf,
    /// The game to review, counting from 1
    #[arg(long, value_name = "N", default_value = "1")]
    game: NonZeroUsize,
    /// Whose moves to list. Repeat it for several [default: the people's, or else everybody's]
    #[arg(long = "seat", value_name = "N")]
    seats: Vec<u8>,
    /// How many of the costliest moves to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// Threads to search on; the review is the same on any number [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one JSON object, with every turn
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    thinking: ThinkingArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    game: usize,
    players: &'a [String],
    places: &'a Option<Vec<usize>>,
    budget: String,
    #[serde(flatten)]
    review: &'a Review,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (model, seed) = (args.thinking.model()?, args.thinking.seed);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
    let threads = threads.build()?;
    files::for_each_game(&args.file, Some(args.game.get()), |game, record, replay| {
        let seats = chosen_seats(&args.seats, &record)?;
        let budget = args.thinking.given_budget().unwrap_or_else(|| review::budget(&record));
        let reviewer = Reviewer::new(model.clone()).with_budget(budget);
        let review = threads.install(|| reviewer.review(&record))?;
        if args.json {
            let provenance = Provenance::new(Some(record.rules), Some(seed));
            let (players, places, budget) = (&record.players, &record.places, budget.to_string());
            let report = Report { game, players, places, budget, review: &review };
            return print_json(&provenance.with_model("review", model.hash()), &report);
        }
        let narrator = Narrator::of_record(&record);
        let title = format!("Game {game}: {}, {}", record.rules, count(review.turns.len(), "turn"));
        writeln!(io::stdout(), "{}", style(title).bold())?;
        paragraph("Result: ", &narrator.result(&record, &replay.end))?;
        let page = Page { review: &review, replay: &replay, narrator };
        page.graph()?;
        page.costliest_moves(&seats, args.top)?;
        page.strokes_of_luck()?;
        Ok(page.luck_against_skill()?)
    })
}

fn chosen_seats(asked: &[u8], record: &Record) -> anyhow::Result<Vec<Seat>> {
    let players = record.rules.players();
    if let Some(seat) = asked.iter().find(|&&seat| usize::from(seat) >= players) {
        return Err(usage(format!("--seat must be 0 to {} in this game, not {seat}", players - 1)));
    }
    Ok(match asked {
        [] => review::seats_of_interest(record),
        _ => asked.iter().copied().map(Seat).collect(),
    })
}

struct Page<'a> {
    review: &'a Review,
    replay: &'a Replay,
    narrator: Narrator,
}

impl Page<'_> {
    /// A strip for each seat, from 0% at its foot to 100% at its top.
    fn graph(&self) -> io::Result<()> {
        let turns = self.review.turns.len();
        if turns == 0 {
            return Ok(());
        }
        heading("Chances to win, from 0% to 100%")?;
        let room = screen::columns().saturating_sub(4 + self.padded("").len());
        let width = GRAPH_WIDTH.min(turns + 1).min(room.max(2));
        let chances_at = |column| match column * turns / (width - 1) {
            0 => &self.review.start,
            turn => &self.review.turns[turn - 1].chances,
        };
        let rows: usize = if self.review.seats.len() <= 6 { 3 } else { 1 };
        let (mut out, eighths) = (io::stdout().lock(), BLOCKS.len() - 1);
        for seat in self.seats() {
            for row in (0..rows).rev() {
                let block = |column| {
                    let chance: f64 = chances_at(column)[seat.index()];
                    let height = (chance * (rows * eighths) as f64).round() as usize;
                    BLOCKS[height.saturating_sub(row * eighths).min(eighths)]
                };
                let name = self.padded(if row == 0 { self.narrator.name(seat) } else { "" });
                let (edge, strip) = (if row == 0 { '└' } else { '│' }, (0..width).map(block));
                writeln!(out, "  {name} {edge}{}", strip.collect::<String>().trim_end())?;
            }
        }
        let mut axis = String::new();
        for column in (0..width).step_by(10) {
            axis += &format!("{:<10}", column * turns / (width - 1));
        }
        writeln!(out, "  {}  {}", self.padded("turn"), axis.trim_end())
    }

    fn costliest_moves(&self, seats: &[Seat], top: usize) -> io::Result<()> {
        let names: Vec<_> = seats.iter().map(|&seat| self.narrator.name(seat)).collect();
        match seats.len() == self.review.seats.len() {
            true => heading("Costliest moves")?,
            false => heading(&format!("Costliest moves ({})", names.join(", ")))?,
        }
        let turns = review::costliest_turns(self.review, seats);
        if turns.is_empty() {
            paragraph("  ", "None: no better move was found, beyond the search's noise.")?;
        }
        for index in turns.into_iter().take(top) {
            let (turn, played) = (&self.review.turns[index], &self.replay.turns[index]);
            let option = |mv, chance| {
                format!(
                    "{} ({mv}, {})",
                    self.narrator.describe(&played.before, mv),
                    percent(chance)
                )
            };
            let judgement = turn.judgement.map(|kind| format!(", {kind:?}").to_lowercase());
            let text = format!(
                "{} chose to {}. Better was to {}. Cost: {:.1} points{}{}.",
                self.narrator.name(turn.seat),
                option(turn.mv, turn.win_probability),
                option(turn.best, turn.win_probability + turn.cost),
                100.0 * turn.cost,
                judgement.unwrap_or_default(),
                match (turn.exact, played.before.players_in()) {
                    (false, _) => String::new(),
                    (true, 2) => ", exact".into(),
                    (true, _) => format!(", exact{CROWDED_BASIS}"),
                },
            );
            paragraph(&format!("{:>4}. ", index + 1), &text)?;
        }
        Ok(())
    }

    fn strokes_of_luck(&self) -> io::Result<()> {
        let strokes = review::strokes_of_luck(self.review);
        if !strokes.is_empty() {
            heading("Biggest strokes of luck")?;
        }
        for StrokeOfLuck { turn, seat, luck, .. } in strokes.into_iter().take(STROKES_SHOWN) {
            let after = position_after(self.replay, turn + 1);
            let lines = self.narrator.clone().tell(&self.replay.turns[turn].events, after);
            let (name, story) = (self.narrator.name(seat), join(&lines, Kind::Story));
            let text = format!("{name}: {:+.1} points. {story}", 100.0 * luck);
            paragraph(&format!("{:>4}. ", turn + 1), &text)?;
        }
        Ok(())
    }

    fn luck_against_skill(&self) -> io::Result<()> {
        heading("Luck against skill, in points of the chance to win")?;
        let titles = [
            "  start",
            "    luck",
            "   skill",
            "     end",
            "    own errors",
            "  inaccuracies",
            "  mistakes",
            "  blunders",
        ];
        let mut rows = vec![("", titles.map(String::from).to_vec())];
        for (seat, sums) in self.seats().zip(&self.review.seats) {
            let Ledger { start, luck, own_errors, other_errors, end, .. } = Ledger::of(sums);
            let points = |tenths: i32| f64::from(tenths) / 10.0;
            let cells = vec![
                format!("{:>7.1}", points(start)),
                format!("{:>+8.1}", points(luck)),
                format!("{:>+8.1}", points(own_errors + other_errors)),
                format!("{:>8.1}", points(end)),
                format!("{:>14.1}", points(-own_errors)),
                format!("{:>14}", sums.inaccuracies),
                format!("{:>10}", sums.mistakes),
                format!("{:>10}", sums.blunders),
            ];
            rows.push((self.narrator.name(seat), cells));
        }
        screen::grid(&rows)?;
        paragraph(
            "  ",
            "Luck is what the cards did, and skill what everybody's choices did: the player's own \
             errors, and the gain or loss from those of the others.",
        )
    }

    fn seats(&self) -> impl Iterator<Item = Seat> {
        self.replay.end.rules().seats()
    }

    /// As wide as the longest name.
    fn padded(&self, text: &str) -> String {
        let names = self.seats().map(|seat| self.narrator.name(seat)).chain(["turn"]);
        let width = names.map(measure_text_width).max().unwrap_or(0);
        pad_str(text, width, Alignment::Left, None).into()
    }
}

fn heading(text: &str) -> io::Result<()> {
    paragraph("", &format!("\n{}", style(text).bold()))
}
