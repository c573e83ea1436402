//! A review in pieces, for a front end that shows it as it grows. This may change in any release.
//!
//! Each turn is examined on its own. The chances are then worked out from the last turn back, so
//! that they change only by an error or by a card.

use peace_agents::Budget;
use peace_env::{Interrupt, Replay, ReplayedTurn};
use peace_models::Evaluator;
use serde::{Deserialize, Serialize};

use crate::judge::{Comparison, Judge};
use crate::luck::{LuckMeter, total_luck};
use crate::prospect::only_rank;
pub use crate::prospect::{Prospect, play_certain};
use crate::{ArenaError, CardLuck, Judgement, Review, TurnReview};

/// The best of many rough values is too high, so a move that looks bad is searched this much longer.
const SECOND_LOOK: u32 = 4;

/// The least gap between two moves that counts. Under it, an estimate may be only the search's
/// noise, and an exact figure would be written as 0.0 points.
pub const fn least_gap(exact: bool) -> f64 {
    if exact { 0.0005 } else { 0.02 }
}

/// What was found about one turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    comparison: Comparison,
    /// By the network alone.
    cards: Vec<CardLuck>,
}

impl Finding {
    /// The best move that was found, and the one played.
    pub fn moves(&self) -> (&Prospect, &Prospect) {
        (&self.comparison.best, &self.comparison.played)
    }

    /// Whether one that comes from a file can be about `turn`.
    pub fn fits(&self, turn: &ReplayedTurn) -> bool {
        let ((best, played), seats) = (self.moves(), turn.before.rules().players());
        let figures = [&best.win_chances, &played.win_chances].into_iter();
        let cards = turn.events.iter().filter_map(|event| event.turned_card());
        played.mv == turn.mv
            && turn.before.check(best.mv).is_ok()
            && self.cards.iter().map(|it| it.card).eq(cards)
            && figures.chain(self.cards.iter().map(|it| &it.luck)).all(|it| it.len() == seats)
    }

    /// `after` holds the chances after `turn`. It returns those before it too.
    fn review(
        &self,
        turn: &ReplayedTurn,
        after: Vec<f64>,
        after_is_exact: bool,
    ) -> (TurnReview, Vec<f64>) {
        let Comparison { best, played, cost: foreseen, exact } = &self.comparison;
        let (seat, mut cards) = (turn.before.turn(), self.cards.clone());
        let uncertain = last_uncertain_card(turn);
        // With no card in between, the next turn's figure is this move's, from a deeper search.
        let with_move = uncertain.map_or(&after, |_| &played.win_chances).clone();
        if let Some(last) = uncertain {
            let measured = total_luck(cards.iter(), after.len());
            for (seat, luck) in cards[last].luck.iter_mut().enumerate() {
                *luck += after[seat] - with_move[seat] - measured[seat];
            }
        }
        let exact = *exact && (uncertain.is_some() || after_is_exact);
        let win_probability = with_move[seat.index()];
        // Only figures of one search compare fairly, so hindsight can lower a cost but not raise it.
        let in_hindsight = best.win_chances[seat.index()] - win_probability;
        let cost = in_hindsight.min(*foreseen);
        let towards_best = |(from, to): (&f64, &f64)| from + (to - from) * cost / in_hindsight;
        let (best, cost, before) = match cost >= least_gap(exact) {
            true => {
                (best.mv, cost, with_move.iter().zip(&best.win_chances).map(towards_best).collect())
            }
            false if exact && in_hindsight.abs() < 1e-9 => (turn.mv, 0.0, best.win_chances.clone()),
            false => (turn.mv, 0.0, with_move),
        };
        let (mv, judgement, chances) = (turn.mv, Judgement::of(cost), after);
        let review =
            TurnReview { seat, mv, win_probability, best, cost, judgement, exact, cards, chances };
        (review, before)
    }
}

/// Its index among the cards that `turn` turned up.
fn last_uncertain_card(turn: &ReplayedTurn) -> Option<usize> {
    let (mut position, mut last) = (turn.before.clone(), None);
    position.begin(turn.mv, |_| {}).expect("the record has been replayed");
    for (index, card) in turn.events.iter().filter_map(|event| event.turned_card()).enumerate() {
        if position.possible_cards().and_then(only_rank).is_none() {
            last = Some(index);
        }
        position.reveal(card, |_| {}).expect("the record has been replayed");
    }
    last
}

/// One finding for each of `turns`. None depends on the others.
pub fn examine(
    turns: &[ReplayedTurn],
    evaluator: &dyn Evaluator,
    budget: Budget,
    interrupt: Interrupt,
) -> Result<Vec<Finding>, ArenaError> {
    let judge = Judge { evaluator, interrupt };
    let mut comparisons = judge.compare(&turns.iter().collect::<Vec<_>>(), budget)?;
    if let Budget::Sims(sims) = budget {
        let looks_bad = |it: &Comparison| !it.exact && it.cost >= least_gap(false);
        let (doubted, first_looks): (Vec<_>, Vec<_>) =
            turns.iter().zip(&mut comparisons).filter(|(_, first)| looks_bad(first)).unzip();
        let second_looks =
            judge.compare(&doubted, Budget::Sims(sims.saturating_mul(SECOND_LOOK)))?;
        first_looks.into_iter().zip(second_looks).for_each(|(first, second)| *first = second);
    }
    let luck = LuckMeter::new(evaluator).measure(turns).map_err(ArenaError::of_evaluator)?;
    let finding = |(comparison, cards)| Finding { comparison, cards };
    Ok(comparisons.into_iter().zip(luck).map(finding).collect())
}

/// The review of a game with a finding for each turn. It searches only an unfinished game's end.
pub fn conclude<'a>(
    replay: &Replay,
    findings: impl DoubleEndedIterator<Item = &'a Finding>,
    evaluator: &dyn Evaluator,
    budget: Budget,
    interrupt: Interrupt,
) -> Result<Review, ArenaError> {
    let (last, judge) = (&replay.end, Judge { evaluator, interrupt });
    let (mut chances, mut exact) = match last.is_over() {
        true => (last.rules().seats().map(|seat| f64::from(seat == last.turn())).collect(), true),
        false => {
            let analysis = judge.analyze([last].into_iter(), &[], budget)?.remove(0);
            (analysis.win_chances, analysis.exact)
        }
    };
    let mut turns = Vec::new();
    for (turn, finding) in replay.turns.iter().rev().zip(findings.rev()) {
        let (review, before) = finding.review(turn, chances, exact);
        (chances, exact) = (before, review.exact);
        turns.push(review);
    }
    turns.reverse();
    Ok(Review::new(chances, turns))
}
