//! `peace eval`.

mod results;

use std::path::PathBuf;
use std::sync::Arc;

use peace_agents::AgentSpec;
use peace_arena::{Match, Sprt, Tally, Verdict};
use peace_env::{Agent, Rules};
use peace_models::Model;

use crate::matches::details::times;
use crate::matches::report::percent_range;
use crate::matches::{ReportArgs, RunArgs, Start, game_count, whole_deals};
use crate::narration::percent;
use crate::options::{RuleArgs, usage};
use results::{Results, TableResult};

const GAUNTLET: [&str; 4] = ["random", "greedy", "heuristic", "mcts"];
/// The cost of measuring a game's luck grows with the square of the players.
const LARGEST_TABLE_WITH_LUCK: usize = 12;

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
    /// Stop as soon as it is settled whether the agent is better than the table
    #[arg(long, requires = "against")]
    sprt: bool,
    /// The gain over an even share to look for; 0.02 is two percentage points
    #[arg(long, value_name = "RATE", default_value_t = 0.02, requires = "sprt")]
    margin: f64,
    /// The chance of "better" for an agent that is not
    #[arg(long, value_name = "RATE", default_value_t = 0.05, requires = "sprt")]
    alpha: f64,
    /// The chance of "not better" for an agent that is better by the margin
    #[arg(long, value_name = "RATE", default_value_t = 0.05, requires = "sprt")]
    beta: f64,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let rules = args.rules.rules()?;
    let TestArgs { sprt, margin, alpha, beta } = args.test;
    let test = sprt.then(|| Sprt::new(margin, alpha, beta)).transpose().map_err(usage)?;
    let mut start = Start::new("eval", &args.run, rules, &args.report.files())?;
    let contests = args.contests(rules, &mut start)?;
    if sprt {
        start.note("--sprt", format!("margin {margin}, alpha {alpha}, beta {beta}"));
    }
    let (seed, deals) = (start.seed, args.deals(rules));
    let total = deals * (rules.players() * contests.len()) as u64;
    let games = |tallies: &Vec<Tally>| tallies.iter().map(Tally::games).sum();
    let mut session = start.begin(Vec::new(), games, (!sprt).then_some(total))?;

    for (stage, contest) in contests.iter().enumerate() {
        let is_settled =
            |tally: &_| test.is_some_and(|test| test.status(tally).verdict != Verdict::Undecided);
        let table = if args.against.is_empty() {
            format!("against {} ", GAUNTLET[stage])
        } else {
            String::new()
        };
        let standing = |tally: &_| format!("{table}{}", standing(tally, test));
        session.play_match(stage, contest, deals, is_settled, standing);
    }

    session.finish(|session| {
        let tables = contests.iter().zip(&session.sums);
        let tables: Vec<_> =
            tables.filter_map(|(contest, tally)| TableResult::new(contest, tally, test)).collect();
        if tables.is_empty() {
            return Ok(());
        }
        let results = Results { rules, seed, is_gauntlet: args.against.is_empty(), tables };
        args.report.deliver(
            session,
            args.run.json,
            &results.json(),
            &results.report(),
            &results.sheet(),
        )
    })
}

impl Args {
    fn deals(&self, rules: Rules) -> u64 {
        let default: u64 = match () {
            () if self.test.sprt => 1_000_000,
            () if self.against.is_empty() => 400,
            () => 1000,
        };
        self.games
            .map_or(default.div_ceil(rules.players() as u64), |games| whole_deals(games, rules))
    }

    /// One match for each table.
    fn contests(&self, rules: Rules, start: &mut Start) -> anyhow::Result<Vec<Match>> {
        let gauntlet: Vec<AgentSpec> =
            GAUNTLET.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        let others = if self.against.is_empty() { &gauntlet } else { &self.against };
        let specs = [&self.agent].into_iter().chain(others);
        let agents: Vec<Arc<dyn Agent>> =
            specs.map(|spec| self.run.build(spec)).collect::<Result<_, _>>()?;
        start.note_agents(&agents);
        start.note("the tables", if self.against.is_empty() { "gauntlet" } else { "one" });
        self.report.note_in(start);
        let luck_model = match &self.luck {
            Some(Some(file)) => Some(Arc::new(Model::load(file)?)),
            None if self.no_luck || rules.players() > LARGEST_TABLE_WITH_LUCK => None,
            _ => Some(Model::shipped()),
        };
        luck_model.as_ref().inspect(|model| start.note_model("luck", model));

        let contest = |table: &[Arc<dyn Agent>]| {
            let contest = Match::against_mix(rules, agents[0].clone(), table.to_vec())
                .map_err(usage)?
                .with_seed(start.seed)
                .with_records(self.run.keeps_records())
                .with_cancel(start.cancel.clone());
            let contest = luck_model.iter().cloned().fold(contest, Match::with_luck);
            Ok(self.report.with_costly_moves(contest))
        };
        agents[1..].chunks(self.against.len().max(1)).map(contest).collect()
    }
}

fn standing(tally: &Tally, test: Option<Sprt>) -> String {
    let Some(result) = tally.evaluation() else { return String::new() };
    let mut text = format!("wins {} ({})", percent(result.win_rate), percent_range(result.ci95));
    if let Some(status) = test.map(|test| test.status(tally)) {
        text += &format!(
            ", LLR {:.2} ({:.2} to {:.2})",
            status.llr, status.bounds[0], status.bounds[1]
        );
    }
    if result.faults > 0 {
        text += &format!(", forfeited {}", times(result.faults));
    }
    text
}
