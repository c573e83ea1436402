//! `peace war`.

use std::io::{self, Write};

use peace_env::war::{Mean, Summary, War, WarEvent, WarRules, simulate};
use peace_env::{Rng, Seat};
use serde::Serialize;

use crate::narration::percent;
use crate::narration::words::{card, count};
use crate::options::{seed_or_random, usage};
use crate::output::{Provenance, print_json};
use crate::screen::paragraph;

const MOST_GAMES: u64 = 1_000_000_000;
const MOST_BARS: u64 = 20;
const LONGEST_BAR: u64 = 50;

const EXAMPLES: &str = "\
Examples:
  peace war --games 100000
  peace war --players 3 --tied-only --json
  peace war --players 3 --fixed-order         some games never end
  peace war --show --seed 7                   one game, round by round";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Seats at the table, 2 to 4
    #[arg(long, value_name = "N", default_value_t = 2)]
    players: usize,
    /// Games to play
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MOST_GAMES))]
    games: u64,
    /// Cards laid face down in a war, 0 to 50 [default: 3 for two players, else 1]
    #[arg(long, value_name = "N")]
    face_down: Option<usize>,
    /// Only those who tied join a war
    #[arg(long)]
    tied_only: bool,
    /// Won cards go under the stack unshuffled, so that a game can be endless
    #[arg(long)]
    fixed_order: bool,
    /// Random seed, to repeat the same games [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads to play on, 1 to 1024 [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Describe one game round by round
    #[arg(long, conflicts_with_all = ["games", "json"])]
    show: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    rules: WarRules,
    games: u64,
    endless: u64,
    mean_rounds: Option<f64>,
    mean_rounds_ci95: Option<[f64; 2]>,
    mean_wars: Option<f64>,
    mean_wars_ci95: Option<[f64; 2]>,
    shortest: Option<u64>,
    median_rounds: Option<u64>,
    longest: Option<u64>,
    seat_win_rates: Vec<f64>,
    histogram: Vec<Bar>,
}

/// The games that took `from` to `to` rounds.
#[derive(Serialize)]
struct Bar {
    from: u64,
    to: u64,
    games: u64,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let rules = WarRules::new(args.players)
        .and_then(|rules| args.face_down.map_or(Ok(rules), |cards| rules.with_face_down(cards)))
        .map_err(usage)?
        .with_tied_only(args.tied_only)
        .with_fixed_order(args.fixed_order);
    let seed = seed_or_random(args.seed);
    if !args.json {
        writeln!(io::stdout(), "War: {rules}, seed {seed}\n")?;
    }
    if args.show {
        return Ok(tell(War::new(rules, Rng::for_cards(seed, 0)))?);
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
    let summary = threads.build()?.install(|| simulate(rules, args.games, seed));
    let report = Report::new(rules, &summary);
    if args.json {
        return print_json(&Provenance::new(None, Some(seed)), &report);
    }
    Ok(report.print(&summary)?)
}

impl Report {
    fn new(rules: WarRules, summary: &Summary) -> Self {
        let finished = summary.finished();
        let win_rate = |seat| summary.wins(Seat(seat)) as f64 / finished.max(1) as f64;
        Self {
            rules,
            games: finished + summary.endless(),
            endless: summary.endless(),
            mean_rounds: summary.rounds().map(|rounds| rounds.mean),
            mean_rounds_ci95: summary.rounds().map(|rounds| rounds.ci95),
            mean_wars: summary.wars().map(|wars| wars.mean),
            mean_wars_ci95: summary.wars().map(|wars| wars.ci95),
            shortest: quantile(summary, 0.0),
            median_rounds: quantile(summary, 0.5),
            longest: quantile(summary, 1.0),
            seat_win_rates: (0..).take(rules.players()).map(win_rate).collect(),
            histogram: histogram(summary),
        }
    }

    fn print(&self, summary: &Summary) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let endless = percent(self.endless as f64 / self.games as f64);
        writeln!(out, "Games      {}, of which {} endless ({endless})", self.games, self.endless)?;
        let (Some(rounds), Some(wars)) = (summary.rounds(), summary.wars()) else { return Ok(()) };
        let [shortest, median, longest] =
            [self.shortest, self.median_rounds, self.longest].map(Option::unwrap_or_default);
        let spread = format!("shortest {shortest}, median {median}, longest {longest}");
        writeln!(out, "Rounds     {}; {spread}", per_game(rounds))?;
        writeln!(out, "Wars       {}", per_game(wars))?;
        let rates: Vec<_> = self.seat_win_rates.iter().map(|&rate| percent(rate)).collect();
        writeln!(out, "Seat wins  {}\n\n{:>15} {:>9}", rates.join("  "), "rounds", "games")?;
        let tallest = self.histogram.iter().map(|bar| bar.games).max().unwrap_or(1);
        for Bar { from, to, games } in &self.histogram {
            let bar = "#".repeat((games * LONGEST_BAR).div_ceil(tallest) as usize);
            writeln!(out, "{:>15} {games:>9} {bar}", format!("{from}-{to}"))?;
        }
        Ok(())
    }
}

fn per_game(Mean { mean, ci95: [low, high], .. }: Mean) -> String {
    if high.is_finite() {
        format!("{mean:.1} a game (95% interval {low:.1} to {high:.1})")
    } else {
        format!("{mean:.0}")
    }
}

/// The least length that `share` of the finished games do not exceed.
fn quantile(summary: &Summary, share: f64) -> Option<u64> {
    let mut so_far = 0;
    summary.lengths().find_map(|(rounds, games)| {
        so_far += games;
        (so_far as f64 >= share * summary.finished() as f64).then_some(rounds)
    })
}

/// Bars of equal width, except that the last takes in the longest hundredth of the games.
fn histogram(summary: &Summary) -> Vec<Bar> {
    let (Some(most), Some(longest)) = (quantile(summary, 0.99), quantile(summary, 1.0)) else {
        return Vec::new();
    };
    let round_widths = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let width = round_widths.filter(|width| most / width < MOST_BARS).min().unwrap_or(most);
    let last = most / width;
    let bar = |index: u64| {
        let to = (index + 1) * width - 1;
        Bar { from: index * width, to: if index == last { to.max(longest) } else { to }, games: 0 }
    };
    let mut bars: Vec<_> = (0..=last).map(bar).collect();
    for (rounds, games) in summary.lengths() {
        bars[(rounds / width).min(last) as usize].games += games;
    }
    bars
}

fn tell(mut war: War) -> io::Result<()> {
    let mut round = 0;
    let outcome = loop {
        if let Some(outcome) = war.outcome() {
            break outcome;
        }
        let mut story = Vec::new();
        war.play_round(|event| story.extend(sentence(event)));
        let sizes: Vec<_> = war.stacks().map(|stack| format!("{:>2}", stack.len())).collect();
        round += 1;
        paragraph(&format!("{round:>5}. [{}] ", sizes.join(" ")), &story.join(" "))?;
    };
    let (rounds, wars) = (count(round, "round"), count(outcome.wars as usize, "war"));
    match outcome.winner {
        Some(seat) => writeln!(io::stdout(), "\nSeat {seat} wins after {rounds} and {wars}."),
        None => {
            writeln!(io::stdout(), "\nEndless: after {rounds} the game can only repeat itself.")
        }
    }
}

fn sentence(event: WarEvent) -> Option<String> {
    Some(match event {
        WarEvent::Laid { seat, face_down: 0, card: up } => format!("Seat {seat}: {}.", card(up)),
        WarEvent::Laid { seat, face_down, card: up } => {
            format!("Seat {seat}: {face_down} down, then {}.", card(up))
        }
        WarEvent::Tied { .. } => "War!".into(),
        WarEvent::Won { seat, cards } => format!("Seat {seat} takes {}.", count(cards, "card")),
        WarEvent::Returned => "Nobody can lay a card, so all take back their own.".into(),
        WarEvent::WentOut { seat } => format!("Seat {seat} is out."),
        _ => return None,
    })
}
