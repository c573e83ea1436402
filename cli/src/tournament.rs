//! `peace tournament`.

use peace_agents::AgentSpec;
use peace_arena::{Field, Request};
use peace_host::note;

use crate::matches::{ReportArgs, RunArgs, blame, game_count};
use crate::options::RuleArgs;

const EXAMPLES: &str = "\
Examples:
  peace tournament random greedy heuristic policy
  peace tournament runs/first/checkpoints --as search:sims=32 --html ratings.html
  peace tournament 'exec:./my-bot' heuristic mcts:sims=200 --games 2000 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Agents, model files, or folders of model files. greedy joins them as the anchor
    #[arg(value_name = "SPEC", required = true)]
    entries: Vec<String>,
    /// How model files play: policy, search or search with a budget
    #[arg(long = "as", value_name = "SPEC", default_value = "policy")]
    models_as: AgentSpec,
    /// Games at mixed tables [default: 250 for each agent, and at least 1000]
    #[arg(long, value_name = "N", value_parser = game_count())]
    games: Option<u64>,
    /// Games of each agent against a table of each other; 0 leaves these out
    /// [default: twice --games in all, and at least 100 each]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=Request::MAX_MATRIX_GAMES))]
    matrix_games: Option<u64>,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let rules = args.rules.rules()?;
    let left_out = |error: &dyn std::error::Error| note(format!("warning: left out: {error}"));
    let field = Field::gather(&args.entries, &args.models_as, left_out).map_err(blame)?;
    args.run.play(&args.report, || {
        let mut request = field.request(rules, args.run.time.move_timeout)?;
        (request.games, request.matrix_games) = (args.games, args.matrix_games);
        Ok(request)
    })
}
