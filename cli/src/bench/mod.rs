//! `peace bench`: this machine's speeds. `docs/performance.md` has the method.

mod timing;
mod workload;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use indicatif::HumanCount;
use peace_env::Rules;
use serde::Serialize;

use crate::options::{RuleArgs, usage};
use crate::output::{Provenance, print_json};
use timing::{Rate, rates};
use workload::Workload;

const TABLE_SIZES: [usize; 4] = [4, 8, 40, 100];

const EXAMPLES: &str = "\
Examples:
  peace bench                                   everything, in about half a minute
  peace bench --only rules,mcts --seconds 5     two rows, measured for longer
  peace bench --part speed --players 8 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Measure only these rows
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    only: Vec<Workload>,
    /// Measure only these parts
    #[arg(long = "part", value_name = "PART", value_delimiter = ',')]
    parts: Vec<Part>,
    /// The time for each figure, up to 600
    #[arg(long, value_name = "S", default_value = "1", value_parser = parse_seconds)]
    seconds: Duration,
    /// The threads to compare with one, up to 1024 [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Random seed for the games that are played
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: RuleArgs,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= 600.0);
    seconds.map(Duration::from_secs_f64).ok_or("give a number above 0, and up to 600")
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Every row on one thread
    Speed,
    /// rules and vec-env at 4, 8, 40 and 100 players, under the standard rules
    Growth,
    /// Both vec-env rows, simulate and self-play on several threads against one
    Threads,
}

impl Part {
    fn workloads(self) -> &'static [Workload] {
        match self {
            Part::Speed => Workload::value_variants(),
            Part::Growth => &[Workload::Rules, Workload::VecEnv],
            Part::Threads => {
                &[Workload::VecEnv, Workload::Simulate, Workload::SelfPlay, Workload::VecEnvCompact]
            }
        }
    }
}

#[derive(Serialize)]
struct Figure {
    name: String,
    unit: &'static str,
    players: usize,
    threads: usize,
    #[serde(flatten)]
    rate: Rate,
    /// Against one thread in the same run.
    #[serde(skip_serializing_if = "Option::is_none")]
    speedup: Option<f64>,
}

#[derive(Default, Serialize)]
struct Report {
    cores: usize,
    /// Figures from a build with debug assertions are too low.
    release_build: bool,
    seconds: f64,
    speed: Vec<Figure>,
    growth: Vec<Figure>,
    threads: Vec<Figure>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (rules, plan) = (args.rules.rules()?, args.plan());
    if plan.is_empty() {
        return Err(usage("none of the rows after --only is in a part after --part"));
    }
    let mut report = Report {
        cores: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
        release_build: !cfg!(debug_assertions),
        seconds: args.seconds.as_secs_f64(),
        ..Report::default()
    };
    if !report.release_build {
        writeln!(io::stderr(), "warning: this is a debug build; a release build is faster")?;
    }
    let threads = args.threads.map_or(report.cores, usize::from);
    // Lines appear as they are measured. Beside JSON they serve as progress.
    let mut out: Box<dyn Write> =
        if args.json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    for (index, (part, workloads)) in plan.into_iter().enumerate() {
        let (title, figures) = match part {
            Part::Speed => (format!("One thread ({rules})"), &mut report.speed),
            Part::Growth => ("By table size (one thread)".into(), &mut report.growth),
            Part::Threads => (format!("{threads} against 1 thread ({rules})"), &mut report.threads),
        };
        writeln!(out, "{}{title}", if index > 0 { "\n" } else { "" })?;
        let tables = match part {
            Part::Growth => {
                TABLE_SIZES.map(Rules::standard).into_iter().collect::<Result<_, _>>()?
            }
            _ => vec![rules],
        };
        for workload in workloads {
            for &rules in &tables {
                let figure =
                    args.measure(workload, rules, (part == Part::Threads).then_some(threads))?;
                writeln!(out, "{}", line(part, &figure))?;
                figures.push(figure);
            }
        }
    }
    if args.json {
        let provenance = Provenance::new(Some(rules), Some(args.seed))
            .with_model("reference", workload::reference_model().hash());
        print_json(&provenance, &report)?;
    }
    Ok(())
}

impl Args {
    /// The parts to measure, each with its rows.
    fn plan(&self) -> Vec<(Part, Vec<Workload>)> {
        fn chosen<T: Copy + PartialEq>(all: &[T], wanted: &[T]) -> Vec<T> {
            all.iter().copied().filter(|item| wanted.is_empty() || wanted.contains(item)).collect()
        }
        let parts = chosen(Part::value_variants(), &self.parts).into_iter();
        let plan = parts.map(|part| (part, chosen(part.workloads(), &self.only)));
        plan.filter(|(_, workloads)| !workloads.is_empty()).collect()
    }

    /// On one thread, or on `several` against one.
    fn measure(&self, workload: Workload, rules: Rules, several: Option<usize>) -> Result<Figure> {
        let threads = several.unwrap_or(1);
        let round = &mut workload.prepare(rules, self.seed, threads)?;
        let (rate, speedup) = if several.is_some() {
            let [one, all] = rates(round, [1, threads], self.seconds)?;
            (all, Some(all.per_second / one.per_second))
        } else {
            (rates(round, [1], self.seconds)?[0], None)
        };
        let (name, unit) = (workload.name(), workload.unit());
        Ok(Figure { name, unit, players: rules.players(), threads, rate, speedup })
    }
}

fn line(part: Part, figure: &Figure) -> String {
    let Rate { per_second, range: [slowest, fastest] } = figure.rate;
    let detail = match (part, figure.speedup) {
        (_, Some(speedup)) => format!("{speedup:.2} times one thread"),
        (Part::Growth, _) => {
            format!("{:>3} players, {:.0} ns a step", figure.players, 1e9 / per_second)
        }
        _ => format!("{:.0} ns each", 1e9 / per_second),
    };
    let rate =
        format!("{:>11} {}/s", HumanCount(three_digits(per_second)).to_string(), figure.unit);
    let spread = format!("±{:.0}%", 50.0 * (fastest - slowest) / per_second);
    format!("  {:<17}{rate:<26}{spread:>5}   {detail}", figure.name)
}

/// Further digits would be noise.
fn three_digits(rate: f64) -> u64 {
    let step = 10_u64.pow((rate as u64).max(100).ilog10() - 2);
    (rate / step as f64).round() as u64 * step
}

#[cfg(test)]
mod tests {
    #[test]
    fn rates_keep_three_digits() {
        let shown = [0.2, 87.6, 1234.0, 17_951_000.0].map(super::three_digits);
        assert_eq!(shown, [0, 88, 1230, 18_000_000]);
    }
}
