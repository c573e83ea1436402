//! A recorded game's mistakes and luck.

use std::sync::Arc;

use peace_agents::{Analysis, Budget, analyze};
use peace_env::{Move, Record, ReplayedTurn, Rng, Seat};
use peace_models::Model;
use rayon::prelude::*;
use serde::Serialize;

use crate::luck::{LuckMeter, total_luck};
use crate::{ArenaError, Cancel, CardLuck};

/// The best of many rough values is too high, so a move that looks bad is searched this much longer.
const SECOND_LOOK: u32 = 4;

/// Goes through recorded games with a model and a search.
#[derive(Clone, Debug)]
pub struct Reviewer {
    model: Arc<Model>,
    budget: Budget,
    seed: u64,
    cancel: Cancel,
}

/// A game as a [`Reviewer`] sees it. All chances are chances to win, from 0 to 1.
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
    /// The best move; the one made, if none is better.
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
    /// The rest: what its own choices and the others' added, and the model's errors.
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
    fn of(cost: f64) -> Option<Self> {
        match cost {
            0.12.. => Some(Self::Blunder),
            0.06.. => Some(Self::Mistake),
            0.03.. => Some(Self::Inaccuracy),
            _ => None,
        }
    }
}

impl Reviewer {
    /// Reviews with 400 simulations a move. The seed is 0.
    pub fn new(model: Arc<Model>) -> Self {
        Self { model, budget: Budget::Sims(400), seed: 0, cancel: Cancel::default() }
    }

    /// Sets the search for each move. One that looks bad gets four times as many simulations again;
    /// a time limit is kept as it is.
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Sets the seed of the searches.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Lets `cancel` stop a review, which then ends with [`ArenaError::Cancelled`].
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Reviews a game, finished or not, on the current rayon thread pool.
    pub fn review(&self, record: &Record) -> Result<Review, ArenaError> {
        let replay = record.replay()?;
        let judge = |(index, turn)| match self.cancel.is_cancelled() {
            true => Err(ArenaError::Cancelled),
            false => Ok(self.judge(turn, &mut Rng::stream(self.seed, &[index as u64]))),
        };
        let choices: Vec<Choice> =
            replay.turns.par_iter().enumerate().map(judge).collect::<Result<_, _>>()?;
        let end = match replay.end.is_over() {
            true => record.rules.seats().map(|seat| f64::from(seat == replay.end.turn())).collect(),
            false => {
                let rng = &mut Rng::stream(self.seed, &[choices.len() as u64]);
                analyze(&replay.end, &self.model, self.budget, rng).win_chances
            }
        };
        let before = |index: usize| choices.get(index).map_or(&end, |it| &it.analysis.win_chances);
        let luck = LuckMeter::new(&self.model).measure(record, &replay);
        let turn = |(index, cards): (usize, Vec<CardLuck>)| {
            let (turn, choice) = (&replay.turns[index], &choices[index]);
            TurnReview {
                seat: turn.before.turn(),
                mv: turn.mv,
                win_probability: choice.win_probability,
                best: choice.best,
                cost: choice.cost,
                judgement: Judgement::of(choice.cost),
                exact: choice.analysis.exact,
                cards,
                chances: before(index + 1).clone(),
            }
        };
        let turns: Vec<_> = luck.into_iter().enumerate().map(turn).collect();
        Ok(Review { seats: seat_reviews(before(0), &turns, &end), start: before(0).clone(), turns })
    }

    fn judge(&self, turn: &ReplayedTurn, rng: &mut Rng) -> Choice {
        let first = Choice::judge(turn, &self.model, self.budget, rng);
        match (self.budget, Judgement::of(first.cost)) {
            (Budget::Sims(sims), Some(_)) if !first.analysis.exact => {
                let longer = Budget::Sims(sims.saturating_mul(SECOND_LOOK));
                Choice::judge(turn, &self.model, longer, rng)
            }
            _ => first,
        }
    }
}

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

/// A move against the best one.
pub(crate) struct Choice {
    pub(crate) best: Move,
    pub(crate) cost: f64,
    win_probability: f64,
    analysis: Analysis,
}

impl Choice {
    pub(crate) fn judge(
        turn: &ReplayedTurn,
        model: &Arc<Model>,
        budget: Budget,
        rng: &mut Rng,
    ) -> Self {
        let analysis = analyze(&turn.before, model, budget, rng);
        let played = analysis.moves.iter().find(|value| value.mv == turn.mv);
        let win_probability = played.expect("every legal move is analysed").win_probability;
        let top = &analysis.moves[0];
        let cost = (top.win_probability - win_probability).max(0.0);
        Self { best: if cost > 0.0 { top.mv } else { turn.mv }, cost, win_probability, analysis }
    }
}
