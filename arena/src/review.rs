//! A recorded game's mistakes and luck.
//!
//! Each turn is searched on its own, and the chances are then worked out from the last turn back.
//! So they change only by an error or by a card, and a best move changes nothing. A move that looks
//! like an error is searched again, four times as long. A game of over 2,000 turns times seats (of
//! which at most ten count) gets fewer simulations a turn, in proportion.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use peace_agents::Budget;
use peace_env::{Interrupt, Move, Record, Seat};
use peace_models::{Evaluator, Model};
use rayon::prelude::*;
use serde::Serialize;

use crate::findings::{conclude, examine};
use crate::luck::total_luck;
use crate::{ArenaError, Cancel, CardLuck};

/// Goes through recorded games with a network and a search.
#[derive(Clone, Debug)]
pub struct Reviewer {
    evaluator: Arc<dyn Evaluator>,
    budget: Budget,
    cancel: Cancel,
}

/// A game as a [`Reviewer`] sees it. All chances are chances to win, from 0 to 1.
///
/// On each turn the mover's chance falls by the move's cost, and changes by the luck of its cards.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// Each seat's chance before the first turn.
    pub start: Vec<f64>,
    /// Every turn.
    pub turns: Vec<TurnReview>,
    /// Each seat's luck and skill.
    pub seats: Vec<SeatReview>,
}

/// One turn of a [`Review`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TurnReview {
    /// Who moved.
    pub seat: Seat,
    /// The move made.
    #[serde(rename = "move")]
    pub mv: Move,
    /// The mover's chance with this move, before its cards.
    pub win_probability: f64,
    /// The best move; the one made, if none is better by more than the search's noise.
    pub best: Move,
    /// How much higher the mover's chance is with the best move.
    pub cost: f64,
    /// The word for that cost, if it deserves one.
    pub judgement: Option<Judgement>,
    /// Whether the cost is that under perfect play rather than an estimate.
    pub exact: bool,
    /// The cards that the move turned up.
    pub cards: Vec<CardLuck>,
    /// Each seat's chance after the turn.
    pub chances: Vec<f64>,
}

/// How bad a move was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Judgement {
    /// It cost at least 3 percentage points.
    Inaccuracy,
    /// It cost at least 6.
    Mistake,
    /// It cost at least 12.
    Blunder,
}

/// How one seat got from its first chance to its last: `end = start + luck + skill`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SeatReview {
    /// Its chance after the deal.
    pub start: f64,
    /// What the cards added, whoever turned them.
    pub luck: f64,
    /// The rest: what its own errors and the others' added.
    pub skill: f64,
    /// Its chance after the last turn: 1 or 0, as played out, if the game was finished.
    pub end: f64,
    /// The sum of its own moves' costs.
    pub cost: f64,
    /// How many moves it made.
    pub moves: usize,
    /// How many of them were inaccuracies.
    pub inaccuracies: usize,
    /// How many were mistakes.
    pub mistakes: usize,
    /// How many were blunders.
    pub blunders: usize,
}

impl Judgement {
    pub(crate) fn of(cost: f64) -> Option<Self> {
        match cost {
            0.12.. => Some(Self::Blunder),
            0.06.. => Some(Self::Mistake),
            0.03.. => Some(Self::Inaccuracy),
            _ => None,
        }
    }
}

impl Reviewer {
    /// Reviews with 400 simulations a move.
    pub fn new(model: Arc<Model>) -> Self {
        Self::with_evaluator(model)
    }

    /// Like [`Reviewer::new`], with any network.
    pub fn with_evaluator(evaluator: Arc<dyn Evaluator>) -> Self {
        Self { evaluator, budget: Budget::Sims(400), cancel: Cancel::default() }
    }

    /// Sets the search for each move. One that looks bad gets four times as many simulations again;
    /// a time limit is kept as it is. With more than ten seats in, a move gets no more work than with
    /// ten: see [`analyze_played`](peace_agents::analyze_played).
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Changes nothing: a review's searches draw no random numbers, so every seed gives the same.
    pub fn with_seed(self, _seed: u64) -> Self {
        self
    }

    /// Lets `cancel` stop a review, which then ends with [`ArenaError::Cancelled`].
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Reviews a game, finished or not, on the current rayon thread pool.
    pub fn review(&self, record: &Record) -> Result<Review, ArenaError> {
        let replay = record.replay()?;
        let is_cancelled = || self.cancel.is_cancelled();
        let (evaluator, interrupt) = (&*self.evaluator, Interrupt::when(&is_cancelled));
        let batches = replay.turns.par_chunks(evaluator.batch_size().max(1));
        let batches: Result<Vec<_>, _> =
            batches.map(|turns| examine(turns, evaluator, self.budget, interrupt)).collect();
        conclude(&replay, batches?.iter().flatten(), evaluator, self.budget, interrupt)
    }
}

impl Review {
    pub(crate) fn new(start: Vec<f64>, turns: Vec<TurnReview>) -> Self {
        let seats = seat_reviews(&start, &turns, turns.last().map_or(&start, |last| &last.chances));
        Self { start, turns, seats }
    }
}

// A panic leaves nothing of its own half done.
impl UnwindSafe for Reviewer {}
impl RefUnwindSafe for Reviewer {}

fn seat_reviews(start: &[f64], turns: &[TurnReview], end: &[f64]) -> Vec<SeatReview> {
    let luck = total_luck(turns.iter().flat_map(|turn| &turn.cards), start.len());
    let review = |seat: usize| {
        let own = || turns.iter().filter(|turn| turn.seat.index() == seat);
        let count = |judgement| own().filter(|turn| turn.judgement == Some(judgement)).count();
        SeatReview {
            start: start[seat],
            luck: luck[seat],
            skill: end[seat] - start[seat] - luck[seat],
            end: end[seat],
            cost: own().fold(0.0, |sum, turn| sum + turn.cost),
            moves: own().count(),
            inaccuracies: count(Judgement::Inaccuracy),
            mistakes: count(Judgement::Mistake),
            blunders: count(Judgement::Blunder),
        }
    };
    (0..start.len()).map(review).collect()
}
