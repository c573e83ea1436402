//! Alpha-beta search over moves and cards, with a table of the bounds found so far.
//!
//! A score runs from -1 (lost) to 1 (won), because negating it is exact where `1 - chance` is not.
//! Asked with a window from `alpha` to `beta`, each function returns the true score if it lies
//! inside, and otherwise a bound on it that lies on the same side.

use foldhash::HashMap;
use peace_env::{Interrupt, Move, MoveClass, Position, Seat, Status};
use smallvec::SmallVec;

use super::Unsolved;
use super::key::{Key, Sides};

pub(super) const WIN: f64 = 1.0;

/// In moves and cards. It keeps the recursion within a thread's stack.
const DEEPEST: u32 = 500;

/// About half a millisecond's work.
const NODES_BETWEEN_INTERRUPTS: u64 = 4096;

/// What a solver may still spend.
pub(super) struct Work<'a> {
    nodes_left: u64,
    depth: u32,
    interrupt: Interrupt<'a>,
}

impl<'a> Work<'a> {
    pub(super) fn new(max_nodes: u64, interrupt: Interrupt<'a>) -> Self {
        Self { nodes_left: max_nodes, depth: 0, interrupt }
    }

    /// Counts a position, which lies one deeper until [`Work::leave`].
    #[inline]
    pub(super) fn enter(&mut self) -> Result<(), Unsolved> {
        let is_out_of_time = |work: &Self| work.nodes_left == 0 || work.interrupt.check().is_err();
        if self.nodes_left.is_multiple_of(NODES_BETWEEN_INTERRUPTS) && is_out_of_time(self)
            || self.depth == DEEPEST
        {
            return Err(Unsolved::TooLarge);
        }
        (self.nodes_left, self.depth) = (self.nodes_left - 1, self.depth + 1);
        Ok(())
    }

    #[inline]
    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }
}

pub(super) struct Search<'a> {
    /// The least and the most that the mover can score.
    bounds: HashMap<Key, [f64; 2]>,
    work: Work<'a>,
}

impl<'a> Search<'a> {
    pub(super) fn new(max_nodes: u64, interrupt: Interrupt<'a>) -> Self {
        Self { bounds: HashMap::default(), work: Work::new(max_nodes, interrupt) }
    }

    /// The mover's score after `mv`.
    pub(super) fn score_move(
        &mut self,
        duel: &Position,
        mv: Move,
        alpha: f64,
        beta: f64,
    ) -> Result<f64, Unsolved> {
        let mut next = duel.clone();
        next.begin(mv, |_| {}).map_err(|_| Unsolved::NotAnEndgame)?;
        self.score(&next, duel.turn(), alpha, beta)
    }

    fn score(
        &mut self,
        duel: &Position,
        seat: Seat,
        alpha: f64,
        beta: f64,
    ) -> Result<f64, Unsolved> {
        self.work.enter()?;
        let score = match duel.status() {
            Status::Over(winner) if winner == seat => WIN,
            Status::Over(_) => -WIN,
            Status::Card(_) => self.average(duel, seat, alpha, beta)?,
            Status::Move(mover) if mover == seat => self.best(duel, alpha, beta)?,
            Status::Move(_) => -self.best(duel, -beta, -alpha)?,
        };
        self.work.leave();
        Ok(score)
    }

    /// Stops as soon as the cards that are left cannot bring the average into the window.
    fn average(
        &mut self,
        duel: &Position,
        seat: Seat,
        alpha: f64,
        beta: f64,
    ) -> Result<f64, Unsolved> {
        let possible = duel.possible_cards().ok_or(Unsolved::NotAnEndgame)?;
        // Whole numbers as weights keep a sure win at exactly 1.
        let all = possible.len() as f64;
        let (mut sum, mut rest) = (0.0, all);
        let mut next = duel.clone();
        for (card, _) in possible.odds() {
            let weight = possible.count(card) as f64;
            rest -= weight;
            let low = (alpha * all - sum - rest * WIN) / weight;
            let high = (beta * all - sum + rest * WIN) / weight;
            next.clone_from(duel);
            next.reveal(card, |_| {}).map_err(|_| Unsolved::NotAnEndgame)?;
            let score = self.score(&next, seat, low, high)?;
            sum += weight * score;
            // Rounding must not carry a bound into the window, where it would pass for exact.
            if score <= low {
                return Ok(((sum + rest * WIN) / all).min(alpha));
            } else if score >= high {
                return Ok(((sum - rest * WIN) / all).max(beta));
            }
        }
        Ok(sum / all)
    }

    fn best(&mut self, duel: &Position, alpha: f64, beta: f64) -> Result<f64, Unsolved> {
        let sides = Sides::of(duel);
        if sides.cannot_lose(0) {
            return Ok(WIN);
        } else if sides.cannot_lose(1) {
            return Ok(-WIN);
        }
        let key = sides.key();
        let [least, most] = self.bounds.get(&key).copied().unwrap_or([-WIN, WIN]);
        if least >= beta || least == most {
            return Ok(least);
        } else if most <= alpha {
            return Ok(most);
        }
        let (alpha, beta) = (alpha.max(least), beta.min(most));
        let mut best = least;
        for (_, mv) in promising_first(duel) {
            best = best.max(self.score_move(duel, mv, alpha.max(best), beta)?).min(most);
            if best >= beta {
                break;
            }
        }
        let bounds =
            [if best > alpha { best } else { least }, if best < beta { best } else { most }];
        self.bounds.insert(key, bounds);
        Ok(best)
    }
}

/// One move of each class.
#[inline]
fn promising_first(duel: &Position) -> SmallVec<[(usize, Move); 16]> {
    let mut moves = SmallVec::new();
    duel.for_each_class(|class, mv| moves.push((urgency(class), mv)));
    moves.sort_by_key(|&(urgency, _)| urgency);
    moves
}

/// Lower for the moves that are more often best.
#[inline]
pub(super) fn urgency(class: MoveClass) -> usize {
    match class {
        MoveClass::Win(_, rank) => 20 - rank.index(),
        MoveClass::Flip => 30,
        MoveClass::Pass => 31,
        MoveClass::Loss(_, rank) => 40 + rank.index(),
        _ => 60,
    }
}
