//! `peace review`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use console::{Alignment, measure_text_width, pad_str, style};
use peace_agents::AgentSpec;
use peace_arena::{Review, Reviewer};
use peace_env::{Record, Replay, Seat};
use serde::Serialize;

use crate::files;
use crate::narration::words::count;
use crate::narration::{Kind, Narrator, percent};
use crate::options::usage;
use crate::output::{Provenance, print_json};
use crate::screen::{self, paragraph};
use crate::thinking::ThinkingArgs;

pub(crate) const DEFAULT_SIMS: u32 = 4000;
const GRAPH_WIDTH: usize = 60;
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SWINGS_SHOWN: usize = 3;
/// A smaller change in the chances would be written as 0.0 points.
const SMALLEST_CHANGE: f64 = 0.0005;

const EXAMPLES: &str = "\
Examples:
  peace review game.jsonl
  peace review games.jsonl --game 12 --seat 2 --top 10
  peace review game.jsonl --sims 50000 --json

It evaluates 4000 positions for each turn unless --sims or --ms says otherwise.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Records, a game a line, or a saved game; - reads standard input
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
    let budget = args.thinking.budget(DEFAULT_SIMS);
    let reviewer = Reviewer::new(model.clone()).with_budget(budget).with_seed(seed);
    files::for_each_game(&args.file, Some(args.game.get()), |game, record, replay| {
        let seats = chosen_seats(&args.seats, &record)?;
        let review = reviewer.review(&record)?;
        if args.json {
            let provenance = Provenance::new(Some(record.rules), Some(seed));
            let (players, places, budget) = (&record.players, &record.places, budget.to_string());
            let report = Report { game, players, places, budget, review: &review };
            return print_json(&provenance.with_model("review", model.hash()), &report);
        }
        let narrator = Narrator::new(&record.players, None);
        let title = format!("Game {game}: {}, {}", record.rules, count(review.turns.len(), "turn"));
        writeln!(io::stdout(), "{}", style(title).bold())?;
        paragraph("Result: ", &screen::result(&record, &replay.end, &narrator))?;
        let page = Page { review: &review, replay: &replay, narrator };
        page.graph()?;
        page.costliest_moves(&seats, args.top)?;
        page.swings_of_luck()?;
        Ok(page.luck_against_skill()?)
    })
}

fn chosen_seats(asked: &[u8], record: &Record) -> anyhow::Result<Vec<Seat>> {
    let players = record.rules.players();
    if let Some(seat) = asked.iter().find(|&&seat| usize::from(seat) >= players) {
        return Err(usage(format!("--seat must be 0 to {} in this game, not {seat}", players - 1)));
    }
    let named = record.rules.seats().zip(&record.players);
    let people = named.filter(|(_, name)| name.parse::<AgentSpec>().is_err()).map(|(seat, _)| seat);
    let choices: [Vec<_>; 3] = [
        asked.iter().copied().map(Seat).collect(),
        people.collect(),
        record.rules.seats().collect(),
    ];
    Ok(choices.into_iter().find(|seats| !seats.is_empty()).unwrap_or_default())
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
        let width = GRAPH_WIDTH.min(turns + 1);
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
        let mut turns: Vec<_> =
            (1..).zip(self.review.turns.iter().zip(&self.replay.turns)).collect();
        turns.retain(|(_, (turn, _))| turn.cost >= SMALLEST_CHANGE && seats.contains(&turn.seat));
        turns.sort_by(|(_, (a, _)), (_, (b, _))| b.cost.total_cmp(&a.cost));
        if turns.is_empty() {
            paragraph("  ", "None: no better move was found.")?;
        }
        for (number, (turn, played)) in turns.into_iter().take(top) {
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
                if turn.exact { ", exact" } else { "" },
            );
            paragraph(&format!("{number:>4}. "), &text)?;
        }
        Ok(())
    }

    fn swings_of_luck(&self) -> io::Result<()> {
        let swing = |index: usize| {
            let cards = &self.review.turns[index].cards;
            let luck = |seat: Seat| cards.iter().map(|card| card.luck[seat.index()]).sum::<f64>();
            let most = self.seats().max_by(|&a, &b| luck(a).abs().total_cmp(&luck(b).abs()))?;
            (luck(most).abs() >= SMALLEST_CHANGE).then(|| (index, most, luck(most)))
        };
        let mut swings: Vec<_> = (0..self.review.turns.len()).filter_map(swing).collect();
        swings.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
        if !swings.is_empty() {
            heading("Biggest strokes of luck")?;
        }
        for (index, seat, luck) in swings.into_iter().take(SWINGS_SHOWN) {
            let after =
                self.replay.turns.get(index + 1).map_or(&self.replay.end, |next| &next.before);
            let lines = self.narrator.clone().tell(&self.replay.turns[index].events, after);
            let story = lines.into_iter().filter(|line| line.kind == Kind::Story);
            let story: Vec<_> = story.map(|line| line.text).collect();
            let effect = format!("{}: {:+.1} points.", self.narrator.name(seat), 100.0 * luck);
            paragraph(&format!("{:>4}. ", index + 1), &format!("{effect} {}", story.join(" ")))?;
        }
        Ok(())
    }

    fn luck_against_skill(&self) -> io::Result<()> {
        heading("Luck against skill, in points of the chance to win")?;
        let mut out = io::stdout().lock();
        let columns =
            "  start    luck   skill     end   thrown away  inaccuracies  mistakes  blunders";
        writeln!(out, "  {}{columns}", self.padded(""))?;
        for (seat, sums) in self.seats().zip(&self.review.seats) {
            let [start, luck, skill, end, cost] =
                [sums.start, sums.luck, sums.skill, sums.end, sums.cost]
                    .map(|chance| 100.0 * chance);
            writeln!(
                out,
                "  {}{start:>7.1}{luck:>+8.1}{skill:>+8.1}{end:>8.1}{cost:>14.1}{:>14}{:>10}{:>10}",
                self.padded(self.narrator.name(seat)),
                sums.inaccuracies,
                sums.mistakes,
                sums.blunders
            )?;
        }
        paragraph(
            "  ",
            "Luck is what the cards did, and skill what everybody's choices did, so others' errors \
             count in it too. Thrown away is the cost of a player's own moves.",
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
    writeln!(io::stdout(), "\n{}", style(text).bold())
}
