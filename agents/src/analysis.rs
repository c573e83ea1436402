//! The chance to win after each legal move.

use std::collections::HashMap;
use std::sync::Arc;

use peace_env::{Decision, Interrupt, Move, Position, Rng};
use peace_models::{Evaluator, EvaluatorError, Model};
use serde::Serialize;

use crate::budget::Spending;
use crate::endgame::SolvedMove;
use crate::search::{Searcher, Settings, search_each};
use crate::{Budget, endgame};

/// The solver visits about this many positions while the search evaluates one.
const NODES_A_SIM: u64 = 40;
/// About half of the solver's speed, so that the search has time left if the solver gives up.
const NODES_A_MILLISECOND: u64 = 4000;
/// With more seats in than this, a played move is compared with a shortlist of so many.
const FULL_TABLE: usize = 10;
const SHORTLIST: usize = 12;
const FEWEST_NODES: u64 = 20_000;
/// It bounds the solver's memory.
const MOST_NODES: u64 = 20_000_000;

/// A legal move, and the mover's chance to win after it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoveValue {
    /// The move.
    #[serde(rename = "move")]
    pub mv: Move,
    /// From 0 to 1.
    pub win_probability: f64,
    /// The mover's mean place, where 1 is the winner's, if the position was solved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_place: Option<f64>,
    /// Each seat's chance to win after the move, by seat number.
    #[serde(skip)]
    pub win_chances: Vec<f64>,
    /// The principal variation: this move or one of its class, and then the replies that the search
    /// expects, as far as the first card that is uncertain. The solver gives no replies.
    #[serde(skip)]
    pub line: Vec<Move>,
}

/// What [`analyze`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// Every legal move, best first; none unless the position waits for a move.
    pub moves: Vec<MoveValue>,
    /// Each seat's chance to win after the best move, by seat number. In a solved position it is
    /// the mean over the moves that are equally best.
    pub win_chances: Vec<f64>,
    /// Whether the figures are those of perfect play rather than estimates. With three or more in,
    /// [`solve_crowded`](endgame::solve_crowded) says what that assumes.
    pub exact: bool,
}

/// Solves an endgame exactly if that takes no longer than `budget` would, roughly. Otherwise it
/// searches every class of legal move at least once, and the best few for longest.
pub fn analyze(position: &Position, model: &Arc<Model>, budget: Budget, rng: &mut Rng) -> Analysis {
    let analyses = analyze_batch(&**model, budget, &mut [Decision::new(position, rng)]);
    analyses.expect("a model always answers, and nothing interrupts it").remove(0)
}

/// Like [`analyze`], with any network, for positions whose searches run side by side.
pub fn analyze_batch(
    evaluator: &dyn Evaluator,
    budget: Budget,
    decisions: &mut [Decision<'_>],
) -> Result<Vec<Analysis>, EvaluatorError> {
    analyze_played(evaluator, budget, decisions, &[])
}

/// Like [`analyze_batch`], to judge the move `played` in each decision with bounded work.
///
/// With more than ten seats in, where a simulation costs more, it makes fewer of them. It then
/// searches and lists only the move played and the policy's favourites.
pub fn analyze_played(
    evaluator: &dyn Evaluator,
    budget: Budget,
    decisions: &mut [Decision<'_>],
    played: &[Move],
) -> Result<Vec<Analysis>, EvaluatorError> {
    let nodes = match budget {
        Budget::Sims(sims) => u64::from(sims) * NODES_A_SIM,
        Budget::Millis(millis) => u64::from(millis) * NODES_A_MILLISECOND,
    };
    let (mut analyses, mut budgets) = (Vec::new(), Vec::new());
    for &mut Decision { position, interrupt, .. } in &mut *decisions {
        let spending = Spending::start(budget);
        let solution = solve(position, nodes.clamp(FEWEST_NODES, MOST_NODES), interrupt);
        interrupt.check()?;
        budgets.push(solution.is_none().then(|| spending.rest()));
        analyses.push(solution);
    }
    let positions: Vec<_> = decisions.iter().map(|decision| decision.position).collect();
    let shortlist = |index: usize| {
        played.get(index).copied().filter(|_| {
            positions[index].players_in() > FULL_TABLE && matches!(budget, Budget::Sims(_))
        })
    };
    let settings = |index: usize, at: &_| Some(settings(at, budgets[index]?, shortlist(index)));
    search_each(evaluator, decisions, settings, |index, search| {
        let moves = match shortlist(index) {
            Some(_) => searched(positions[index], search, search.searched_moves()),
            None => searched(positions[index], search, search.moves().map(|(mv, _, it)| (mv, it))),
        };
        let best = moves.first().map(|best| best.win_chances.clone());
        let win_chances = best.unwrap_or_else(|| widened(search.win_chances()));
        analyses[index] = Some(Analysis { moves, win_chances, exact: false });
    })?;
    Ok(analyses.into_iter().flatten().collect())
}

fn solve(position: &Position, nodes: u64, interrupt: Interrupt) -> Option<Analysis> {
    let nodes = endgame::allowance(position, nodes);
    let solved = endgame::solve_crowded(position, nodes, interrupt).ok()?;
    let best = &solved[..solved.partition_point(|it| it.is_as_good_as(&solved[0]))];
    let mean = |seat: usize| {
        let first = best[0].win_chances[seat];
        first + best.iter().map(|it| it.win_chances[seat] - first).sum::<f64>() / best.len() as f64
    };
    let win_chances = (0..position.rules().players()).map(mean).collect();
    let value = |SolvedMove { mv, win_probability, mean_place, win_chances }| MoveValue {
        mv,
        win_probability,
        mean_place: Some(mean_place),
        win_chances,
        line: vec![mv],
    };
    Some(Analysis { moves: solved.into_iter().map(value).collect(), win_chances, exact: true })
}

fn settings(position: &Position, budget: Budget, shortlist_with: Option<Move>) -> Settings {
    let mut classes = 0;
    position.for_each_class(|_, _| classes += 1);
    let budget = match budget {
        // An evaluation costs about as much as its seats and two more.
        Budget::Sims(sims) if shortlist_with.is_some() => {
            let share = (FULL_TABLE + 2) as f64 / (position.players_in() + 2) as f64;
            Budget::Sims(((f64::from(sims) * share) as u32).max(SHORTLIST as u32))
        }
        Budget::Sims(sims) => Budget::Sims(sims.max(classes)),
        timed => timed,
    };
    // With an opponent model, the figures would favour whoever is to move.
    Settings {
        considered: shortlist_with.map_or(usize::MAX, |_| SHORTLIST),
        must_consider: shortlist_with,
        finalists: 4,
        prior_weight: 0.0,
        opponents: None,
        ..Settings::new(budget)
    }
}

fn searched<'a>(
    position: &Position,
    search: &Searcher,
    classes: impl Iterator<Item = (Move, &'a [f32])>,
) -> Vec<MoveValue> {
    let found = |(mv, after): (_, &[f32])| {
        (position.class_of(mv), (widened(&after[..position.rules().players()]), search.line(mv)))
    };
    let by_class: HashMap<_, _> = classes.map(found).collect();
    let value = |mv| {
        let (win_chances, line) = by_class.get(&position.class_of(mv))?.clone();
        let win_probability = win_chances[position.turn().index()];
        Some(MoveValue { mv, win_probability, mean_place: None, win_chances, line })
    };
    let mut moves: Vec<_> = position.legal_moves().iter().filter_map(value).collect();
    moves.sort_by(|a, b| b.win_probability.total_cmp(&a.win_probability));
    moves
}

fn widened(chances: &[f32]) -> Vec<f64> {
    chances.iter().map(|chance| chance.clamp(0.0, 1.0).into()).collect()
}
