//! `peace tournament`.

mod field;
mod results;

use std::sync::Arc;

use peace_arena::{Match, Tally};
use peace_env::Agent;

use crate::matches::{ReportArgs, RunArgs, Start, game_count, whole_deals};
use crate::options::{RuleArgs, usage};
use field::Field;
use results::Results;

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
    models_as: String,
    /// Games at mixed tables [default: 250 for each agent, and at least 1000]
    #[arg(long, value_name = "N", value_parser = game_count())]
    games: Option<u64>,
    /// Games of each agent against a table of each other; 0 leaves these out
    /// [default: twice --games in all, and at least 100 each]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=1_000_000_000))]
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
    let field = Field::gather(&args.entries, &args.models_as)?;
    let mut start = Start::new("tournament", &args.run, rules, &args.report.files())?;
    let agents: Vec<Arc<dyn Agent>> =
        field.specs.iter().map(|spec| args.run.build(spec)).collect::<Result<_, _>>()?;
    start.note_agents(&agents);
    args.report.note_in(&mut start);
    let (seed, cancel) = (start.seed, start.cancel.clone());
    let seeded = |contest: Match| contest.with_seed(seed).with_cancel(cancel.clone());
    let mixed = seeded(Match::tournament(rules, agents.clone()).map_err(usage)?);
    let mixed = args.report.with_costly_moves(mixed.with_records(args.run.keeps_records()));

    let (seats, pairs) = (rules.players() as u64, pairs(agents.len()));
    let deals = match args.games {
        Some(games) => whole_deals(games, rules),
        None => mixed.deals_for((250 * agents.len() as u64).max(1000)),
    };
    let pair_deals = match args.matrix_games {
        Some(games) => whole_deals(games, rules),
        None => (2 * deals / pairs.len() as u64).max(mixed.deals_for(100)).min(deals),
    };
    let total = (deals + pair_deals * pairs.len() as u64) * seats;
    let games = |tallies: &Vec<Tally>| tallies.iter().map(Tally::games).sum();
    let mut session = start.begin(Vec::new(), games, Some(total))?;

    session.play_match(0, &mixed, deals, |_| false, |_| "mixed tables".into());
    for (stage, &(one, table)) in (1..).zip(&pairs).filter(|_| pair_deals > 0) {
        let contest = seeded(Match::new(rules, agents[one].clone(), agents[table].clone()));
        let standing = |_: &_| format!("one against a table, {stage} of {}", pairs.len());
        session.play_match(stage, &contest, pair_deals, |_| false, standing);
    }

    session.finish(|session| {
        let Some(results) = Results::new(&field, &session.sums, &pairs, rules, seed) else {
            return Ok(());
        };
        args.report.deliver(session, args.run.json, &results, &results.report(), &results.sheet())
    })
}

/// Each agent with each other, as the one and the table.
fn pairs(agents: usize) -> Vec<(usize, usize)> {
    let all = (0..agents).flat_map(|one| (0..agents).map(move |table| (one, table)));
    all.filter(|(one, table)| one != table).collect()
}
