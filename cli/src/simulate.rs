//! `peace simulate`.

use std::ops::ControlFlow;
use std::time::Instant;

use peace_agents::AgentSpec;
use peace_arena::{Forfeit, Simulation, SimulationSummary, SimulationTally};
use serde::Serialize;

use crate::matches::details::add_faults;
use crate::matches::report::{Report, games, grouped, percent_range};
use crate::matches::{RunArgs, Start, game_count};
use crate::narration::percent;
use crate::options::RuleArgs;

const EXAMPLES: &str = "\
Examples:
  peace simulate --agent greedy --games 100000
  peace simulate --agent random --players 6 --json
  peace simulate --agent heuristic --games 100 --seed 1 --record games.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The agent in every seat
    #[arg(long, value_name = "SPEC", default_value = "random")]
    agent: AgentSpec,
    /// Games to play
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = game_count())]
    games: u64,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Serialize)]
struct Results<'a> {
    #[serde(flatten)]
    summary: SimulationSummary,
    steps_per_second: f64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    forfeits: &'a [Forfeit],
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let rules = args.rules.rules()?;
    let mut start = Start::new("simulate", &args.run, rules, &[])?;
    let (agent, seed) = (args.run.build(&args.agent)?, start.seed);
    start.note_agents(std::slice::from_ref(&agent));
    let simulation = Simulation::new(rules, agent.clone())
        .with_seed(seed)
        .with_records(args.run.keeps_records())
        .with_cancel(start.cancel.clone());
    let mut session =
        start.begin(SimulationTally::new(rules), SimulationTally::games, Some(args.games))?;

    let (started, earlier_steps) = (Instant::now(), steps(&session.sums));
    session.play(|session| {
        simulation.run(session.sums.games()..args.games, |more, records| {
            session.advance(more.games(), records, |sums| sums.merge(more), |_| String::new())?;
            session.keep_progress();
            ControlFlow::Continue(())
        })
    });
    let steps_per_second = (steps(&session.sums) - earlier_steps) / started.elapsed().as_secs_f64();

    session.finish(|session| {
        let Some(summary) = session.sums.summary() else { return Ok(()) };
        let results = Results { summary, steps_per_second, forfeits: session.sums.forfeits() };
        if args.run.json {
            return session.print_json(&results);
        }
        let subtitle = format!("{rules}; {}; seed {seed}", games(results.summary.games));
        Ok(results.report(&agent.name(), subtitle).print()?)
    })
}

fn steps(tally: &SimulationTally) -> f64 {
    tally.summary().map_or(0.0, |summary| summary.mean_turns * summary.games as f64)
}

impl Results<'_> {
    fn report(&self, name: &str, subtitle: String) -> Report {
        let SimulationSummary { mean_turns, mean_turns_ci95: [low, high], .. } = self.summary;
        let mut report = Report::new(format!("{name} in every seat"), subtitle);
        let turns = vec![
            "turns a game".into(),
            format!("{mean_turns:.1}"),
            format!("{low:.1} to {high:.1}"),
        ];
        let seats = self.summary.seat_win_rates.iter().zip(&self.summary.seat_ci95).enumerate();
        let seats = seats.map(|(seat, (&rate, &interval))| {
            vec![format!("seat {seat} wins"), percent(rate), percent_range(interval)]
        });
        report.table(&["", "mean", "95% interval"], [turns].into_iter().chain(seats));
        report.note(format!("{} steps a second.", grouped(self.steps_per_second as u64)));
        add_faults(
            &mut report,
            name,
            self.summary.faults,
            &self.forfeits.iter().collect::<Vec<_>>(),
        );
        report
    }
}
