//! What a bad habit costs: the shipped policy plays with it against three copies that have none.
//!
//! Nobody adapts, so that a habit's cost does not include being found out.

use std::sync::Arc;

use peace_agents::Policy;
use peace_arena::Match;
use peace_env::MoveClass::{self, Flip, Loss, Pass, Tie, Win};
use peace_env::{Agent, AgentError, Move, Position, Rng, Rules, Seat};
use peace_models::{Evaluations, Model};

const SEED: u64 = 602;

#[derive(Clone, Copy, PartialEq)]
enum When {
    MainPileLasts,
    MainPileGone,
}

/// Scores a move, given the one that the policy would make. The policy settles equal scores.
type Urge = fn(&Position, MoveClass, MoveClass) -> i32;

#[derive(Clone, Copy)]
struct Habit(&'static str, When, Urge);

const HABITS: &[Habit] = {
    use When::*;
    &[
        Habit("never ties", MainPileLasts, |_, mv, _| -is(matches!(mv, Tie(..)))),
        Habit("always ties", MainPileLasts, |_, mv, _| is(matches!(mv, Tie(..)))),
        Habit("never ties", MainPileGone, |_, mv, _| -is(matches!(mv, Tie(..)))),
        Habit("always ties", MainPileGone, |_, mv, _| is(matches!(mv, Tie(..)))),
        Habit("never throws away", MainPileLasts, |_, mv, _| -is(matches!(mv, Loss(..)))),
        Habit("never throws away", MainPileGone, |_, mv, _| -is(matches!(mv, Loss(..)))),
        Habit("throws its lowest card", MainPileLasts, |_, mv, own| match (mv, own) {
            (Loss(_, rank), Loss(..)) => 20 - rank.index() as i32,
            _ => 0,
        }),
        Habit("flips at once", MainPileLasts, |_, mv, _| is(mv == Flip)),
        Habit("flips at once", MainPileGone, |_, mv, _| is(mv == Flip)),
        Habit("flips only if it must", MainPileGone, |_, mv, _| -is(mv == Flip)),
        Habit("always takes a card", MainPileLasts, |_, mv, _| is(matches!(mv, Win(..)))),
        Habit("always takes a card", MainPileGone, |_, mv, _| is(matches!(mv, Win(..)))),
        Habit("takes the lowest card", MainPileLasts, |_, mv, own| match (mv, own) {
            (Win(_, rank), Win(..)) => 20 - rank.index() as i32,
            _ => 0,
        }),
        Habit("takes from whoever has fewest cards", MainPileGone, |position, mv, own| {
            victim(mv, own).map_or(0, |seat| 100 - position[seat].cards() as i32)
        }),
        Habit("takes from whoever has most cards", MainPileGone, |position, mv, own| {
            victim(mv, own).map_or(0, |seat| position[seat].cards() as i32)
        }),
        Habit("never passes", MainPileLasts, |_, mv, _| -is(mv == Pass)),
        Habit("never passes", MainPileGone, |_, mv, _| -is(mv == Pass)),
    ]
};

fn is(condition: bool) -> i32 {
    condition.into()
}

/// Whom `mv` takes a card from, if the policy would take one too.
fn victim(mv: MoveClass, own: MoveClass) -> Option<Seat> {
    match (mv, own) {
        (Win(seat, _), Win(..)) => Some(seat),
        _ => None,
    }
}

impl Agent for Habit {
    fn name(&self) -> String {
        self.0.into()
    }

    fn choose(&self, position: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        let mut evaluations = Evaluations::new();
        Model::shipped().evaluate([position], &mut evaluations);
        let mut moves = evaluations.moves(0).to_vec();
        moves.sort_by(|a, b| a.logit.total_cmp(&b.logit));
        let own = moves.last().and_then(|choice| position.class_of(choice.mv));
        let applies = (self.1 == When::MainPileGone) == (position.main_pile() == 0);
        let urge = |&mv: &Move| Some(self.2(position, position.class_of(mv)?, own?) * is(applies));
        Ok(moves.iter().map(|choice| choice.mv).max_by_key(urge).ok_or("no move is due")?)
    }
}

pub(crate) fn print_table(games: u64) -> Result<(), AgentError> {
    let table = Arc::new(Policy::new(Model::shipped()).with_adaptation(false));
    println!("| main pile | habit | wins | 95% interval |\n| --- | --- | --- | --- |");
    for &habit in HABITS {
        let contest = Match::new(Rules::default(), Arc::new(habit), table.clone());
        let result = contest.with_seed(SEED).evaluate(games)?;
        let [rate, low, high] =
            [result.win_rate, result.ci95[0], result.ci95[1]].map(|p| 100.0 * p);
        let when = if habit.1 == When::MainPileGone { "gone" } else { "lasts" };
        println!("| {when} | {} | {rate:.1}% | {low:.1}% to {high:.1}% |", habit.0);
    }
    Ok(())
}
