//! What each card did to the players' chances.

use peace_env::{Event, Interrupt, Position, Rank, ReplayedTurn, Rules, Seat, Status};
use peace_models::{Evaluations, Evaluator, EvaluatorError, Styles};
use serde::{Deserialize, Serialize};

/// A card that was turned up, against the average card that it could have been.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CardLuck {
    /// The card.
    pub card: Rank,
    /// Who turned it.
    pub seat: Seat,
    /// By seat: the chance to win with this card, less its mean over all possible cards.
    pub luck: Vec<f64>,
}

/// Measures luck by an evaluator's values, which makes it a control variate.
///
/// The mean is taken over the same values, at the exact odds. So luck averages zero however bad
/// the evaluator is; a better one only explains more of a result.
pub(crate) struct LuckMeter<'a> {
    evaluator: &'a dyn Evaluator,
    evaluations: Evaluations,
    /// The positions after each card that could have come, until they fill a batch.
    outcomes: Vec<Position>,
    /// For each of them: the card that it counts for, and whether it came, less its odds.
    surprises: Vec<(usize, f64)>,
    cards: Vec<CardLuck>,
}

impl<'a> LuckMeter<'a> {
    pub(crate) fn new(evaluator: &'a dyn Evaluator) -> Self {
        let (evaluations, outcomes, surprises, cards) = Default::default();
        Self { evaluator, evaluations, outcomes, surprises, cards }
    }

    /// For each turn, the luck of its cards.
    pub(crate) fn measure(
        &mut self,
        turns: &[ReplayedTurn],
    ) -> Result<Vec<Vec<CardLuck>>, EvaluatorError> {
        for turn in turns {
            let mut position = turn.before.clone();
            position.begin(turn.mv, |_| {}).expect("the record has been replayed");
            cards_of(turn).try_for_each(|card| self.turn_up(&mut position, card))?;
        }
        self.evaluate()?;
        let mut cards = self.cards.drain(..);
        Ok(turns.iter().map(|turn| cards.by_ref().take(cards_of(turn).count()).collect()).collect())
    }

    fn turn_up(&mut self, position: &mut Position, card: Rank) -> Result<(), EvaluatorError> {
        let (Status::Card(draw), Some(&possible)) = (position.status(), position.possible_cards())
        else {
            unreachable!("the record has been replayed");
        };
        for (rank, odds) in possible.odds().filter(|_| possible.count(card) < possible.len()) {
            self.surprises.push((self.cards.len(), f64::from(rank == card) - odds));
            let outcome = self.outcomes.push_mut(position.clone());
            outcome.reveal(rank, |_| {}).expect("the card is possible");
        }
        let luck = vec![0.0; position.rules().players()];
        self.cards.push(CardLuck { card, seat: draw.seat, luck });
        position.reveal(card, |_| {}).expect("the card is possible");
        if self.outcomes.len() >= self.evaluator.batch_size() { self.evaluate() } else { Ok(()) }
    }

    fn evaluate(&mut self) -> Result<(), EvaluatorError> {
        if !self.outcomes.is_empty() {
            self.evaluations.fill(self.evaluator, &self.outcomes.iter().collect::<Vec<_>>())?;
        }
        for (index, (card, surprise)) in self.surprises.drain(..).enumerate() {
            let chances = self.evaluations.win_chances(index);
            for (luck, &chance) in self.cards[card].luck.iter_mut().zip(chances) {
                *luck += surprise * f64::from(chance);
            }
        }
        self.outcomes.clear();
        Ok(())
    }
}

fn cards_of(turn: &ReplayedTurn) -> impl Iterator<Item = Rank> {
    turn.events.iter().filter_map(Event::turned_card)
}

/// Each seat's luck over a whole game, by values that know what `viewer` has seen of its rivals.
///
/// They adapt only to moves that came before the card, so luck still averages zero.
pub(crate) fn luck_of_game(
    evaluator: &dyn Evaluator,
    turns: &[ReplayedTurn],
    (rules, viewer): (Rules, Seat),
    interrupt: Interrupt,
) -> Result<Vec<f64>, EvaluatorError> {
    let (mut styles, mut cards) = (Styles::new(rules, viewer), Vec::new());
    let adapts = Styles::are_read_by(evaluator, rules);
    // At a large table one game takes many seconds.
    for turns in turns.chunks(if adapts { rules.players() } else { 2048 / rules.players() }) {
        interrupt.check()?;
        let adapted = adapts.then(|| evaluator.adapted(&styles)).flatten();
        cards.extend(LuckMeter::new(adapted.as_deref().unwrap_or(evaluator)).measure(turns)?);
        turns.iter().filter(|_| adapts).for_each(|turn| styles.observe(&turn.before, turn.mv));
    }
    Ok(total_luck(cards.iter().flatten(), rules.players()))
}

/// Each seat's luck from all of `cards`.
pub(crate) fn total_luck<'a>(cards: impl Iterator<Item = &'a CardLuck>, seats: usize) -> Vec<f64> {
    cards.fold(vec![0.0; seats], |mut totals, card| {
        totals.iter_mut().zip(&card.luck).for_each(|(total, luck)| *total += luck);
        totals
    })
}

#[cfg(test)]
mod tests {
    use peace_env::{Game, Rng, View};
    use peace_models::Model;

    use super::*;

    #[test]
    fn the_luck_of_every_draw_averages_zero_at_its_odds() {
        let rng = &mut Rng::new(1);
        let model = Model::random(Model::shipped().shape(), View::Counted, rng);
        let rules = Rules::default().with_blind_attacks(true).with_reinforcement_decks(2).unwrap();
        let (mut meter, mut largest) = (LuckMeter::new(&model), 0.0_f64);
        let mut position = Game::new(rules, Rng::new(2)).position().clone();
        while let Some(mv) = position.legal_moves().sample(rng) {
            position.begin(mv, |_| {}).unwrap();
            while let Some(&possible) = position.possible_cards() {
                let mut mean = 0.0;
                for (card, odds) in possible.odds() {
                    meter.turn_up(&mut position.clone(), card).unwrap();
                    meter.evaluate().unwrap();
                    let luck = meter.cards.pop().unwrap().luck[1];
                    (mean, largest) = (mean + odds * luck, largest.max(luck.abs()));
                }
                assert!(mean.abs() < 1e-12, "{mean}");
                position.reveal(possible.sample(rng).unwrap(), |_| {}).unwrap();
            }
        }
        assert!(largest > 1e-4, "the model must tell cards apart");
    }
}
