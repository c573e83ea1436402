//! What each card did to the players' chances.

use peace_env::{Position, Rank, Record, Replay, Seat, Status};
use peace_models::{Evaluations, Model};
use serde::Serialize;

/// A card that was turned up, against the average card that it could have been.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CardLuck {
    /// The card.
    pub card: Rank,
    /// Who turned it.
    pub seat: Seat,
    /// By seat: the chance to win with this card, less its mean over all possible cards.
    pub luck: Vec<f64>,
}

/// Measures luck by a model's values.
///
/// The mean is taken over the same values, at the exact odds. So luck averages zero however bad
/// the model is; a better model only explains more of a result.
pub(crate) struct LuckMeter<'a> {
    model: &'a Model,
    evaluations: Evaluations,
}

impl<'a> LuckMeter<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        Self { model, evaluations: Evaluations::new() }
    }

    /// For each turn, the luck of its cards. `replay` must be that of `record`.
    pub(crate) fn measure(&mut self, record: &Record, replay: &Replay) -> Vec<Vec<CardLuck>> {
        let turns = replay.turns.iter().zip(&record.turns);
        turns
            .map(|(turn, written)| {
                let mut position = turn.before.clone();
                position.begin(turn.mv, |_| {}).expect("the record has been replayed");
                written.cards.iter().map(|&card| self.turn_up(&mut position, card)).collect()
            })
            .collect()
    }

    fn turn_up(&mut self, position: &mut Position, card: Rank) -> CardLuck {
        let (Status::Card(draw), Some(&possible)) = (position.status(), position.possible_cards())
        else {
            unreachable!("the record has been replayed");
        };
        let after = |card| {
            let mut after = position.clone();
            after.reveal(card, |_| {}).expect("the card is possible");
            after
        };
        let mut luck = vec![0.0; position.rules().players()];
        if possible.count(card) < possible.len() {
            let outcomes = possible.odds().map(|(rank, _)| after(rank));
            self.model.evaluate(outcomes, &mut self.evaluations);
            for (index, (rank, odds)) in possible.odds().enumerate() {
                let surprise = f64::from(rank == card) - odds;
                for (luck, &chance) in luck.iter_mut().zip(self.evaluations.win_chances(index)) {
                    // A model whose numbers overflow is only a bad model.
                    *luck += if chance.is_finite() { surprise * f64::from(chance) } else { 0.0 };
                }
            }
        }
        *position = after(card);
        CardLuck { card, seat: draw.seat, luck }
    }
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
    use peace_env::{Game, Rng, Rules, View};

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
                    let luck = meter.turn_up(&mut position.clone(), card).luck[1];
                    (mean, largest) = (mean + odds * luck, largest.max(luck.abs()));
                }
                assert!(mean.abs() < 1e-12, "{mean}");
                position.reveal(possible.sample(rng).unwrap(), |_| {}).unwrap();
            }
        }
        assert!(largest > 1e-4, "the model must tell cards apart");
    }
}
