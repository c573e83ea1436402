//! `peace eval`.

use std::path::PathBuf;

use peace_agents::AgentSpec;
use peace_arena::{Format, Luck, Request, Sprt};
use peace_models::Model;

use crate::matches::{ReportArgs, RunArgs, game_count};
use crate::options::{RuleArgs, usage};

const EXAMPLES: &str = "\
Examples:
  peace eval heuristic --against greedy --games 2000
  peace eval policy                                  against each baseline in turn
  peace eval policy --against greedy --against mcts  at a mixed table
  peace eval policy:model=new.safetensors --against policy --sprt
  peace eval 'exec:python3 my_bot.py' --against greedy --costliest 5 --html report.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The agent to measure, such as champion, mcts:sims=200 or 'exec:python3 my_bot.py'
    #[arg(value_name = "SPEC")]
    agent: AgentSpec,
    /// The agent in the other seats; repeat it for a mixed table [default: each baseline in turn]
    #[arg(long, value_name = "SPEC")]
    against: Vec<AgentSpec>,
    /// Games at each table [default: 1000; 400 without --against; at most 1000000 with --sprt]
    #[arg(long, value_name = "N", value_parser = game_count())]
    games: Option<u64>,
    /// Leave out the luck-adjusted result, which takes longer than quick agents' games do
    #[arg(long, conflicts_with = "luck")]
    no_luck: bool,
    /// Measure luck at over 12 players too, or by the model in FILE rather than the shipped one
    #[arg(long, value_name = "FILE", require_equals = true)]
    luck: Option<Option<PathBuf>>,
    #[command(flatten)]
    test: TestArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sequential test")]
struct TestArgs {
    /// Run a sequential probability ratio test: stop once it shows whether the agent is better than the table
    #[arg(long, requires = "against")]
    sprt: bool,
    /// The gain over an even share to look for; 0.02 is two percentage points
    #[arg(long, value_name = "RATE", default_value_t = Sprt::MARGIN, requires = "sprt")]
    margin: f64,
    /// The false positive rate: the chance of "better" for an agent that is not
    #[arg(long, value_name = "RATE", default_value_t = Sprt::ERROR_RATE, requires = "sprt")]
    alpha: f64,
    /// The false negative rate: the chance of "not better" for an agent that is better by the margin
    #[arg(long, value_name = "RATE", default_value_t = Sprt::ERROR_RATE, requires = "sprt")]
    beta: f64,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let rules = args.rules.rules()?;
    let TestArgs { sprt, margin, alpha, beta } = args.test;
    let test = sprt.then(|| Sprt::new(margin, alpha, beta)).transpose().map_err(usage)?;
    args.run.play(&args.report, || {
        let format = if args.against.is_empty() { Format::Gauntlet } else { Format::Evaluation };
        let agents = args.run.start([&args.agent].into_iter().chain(&args.against))?;
        let mut request = Request::new(format, rules, agents);
        (request.games, request.sprt) = (args.games, test);
        request.luck = match &args.luck {
            Some(Some(file)) => Luck::By(Model::load(file)?.into()),
            Some(None) => Luck::By(Model::shipped()),
            None if args.no_luck => Luck::Off,
            None => Luck::Auto,
        };
        Ok(request)
    })
}
