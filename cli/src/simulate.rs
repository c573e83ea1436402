//! `peace simulate`.

use peace_agents::AgentSpec;
use peace_arena::{Format, Request};

use crate::matches::{ReportArgs, RunArgs, game_count};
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
    /// Games to play [default: 1000]
    #[arg(long, value_name = "N", value_parser = game_count())]
    games: Option<u64>,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let rules = args.rules.rules()?;
    args.run.play(&ReportArgs::default(), || {
        let mut request = Request::new(Format::Simulation, rules, args.run.start([&args.agent])?);
        request.games = args.games;
        Ok(request)
    })
}
