//! One position with what the network should learn of it.

use peace_env::{Cards, Move, Position};
use peace_models::Styles;
use serde::{Deserialize, Serialize};

/// A training example.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// It may be in the middle of a move.
    pub position: Position,
    /// What the learner knew of its rivals, if it read them.
    pub styles: Option<Styles>,
    /// The value target, by seat.
    pub win_chances: Vec<f32>,
    /// Each seat's share of the place reward that is still to be paid, or nothing.
    pub places: Vec<f32>,
    /// For the learner's own moves, and those of rivals that it reads.
    pub policy: Option<PolicyTarget>,
}

impl Sample {
    /// `[samples, rows]`: the targets of the seats that are in, in turn order from the mover.
    pub fn targets(samples: &[&Self], rows: usize, by_seat: fn(&Self) -> &[f32]) -> Vec<f32> {
        let mut targets = vec![0.0; samples.len() * rows];
        for (sample, targets) in samples.iter().zip(targets.chunks_exact_mut(rows)) {
            let position = &sample.position;
            let seats = position.rules().seats_from(position.turn());
            for (target, seat) in
                targets.iter_mut().zip(seats.filter(|&seat| position[seat].is_in()))
            {
                *target = by_seat(sample).get(seat.index()).copied().unwrap_or(0.0);
            }
        }
        targets
    }
}

/// A [`Sample`] in a form that can be saved and sent, which a position inside a move cannot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredSample {
    /// It waits for a move.
    pub(crate) start: Position,
    /// The move that is under way, and the cards that it has turned so far.
    pub(crate) begun: Option<(Move, Cards)>,
    pub(crate) win_chances: Vec<f32>,
    pub(crate) policy: Option<PolicyTarget>,
}

impl StoredSample {
    /// The position in which the legal move `mv` waits for its first card, if it turns any.
    pub(crate) fn before_the_card(start: &Position, mv: Move, win_chances: &[f32]) -> Option<Self> {
        let mut position = start.clone();
        position.begin(mv, |_| {}).expect("the move is legal");
        position.possible_cards()?;
        Some(Self::inside(start, mv, Cards::default(), win_chances))
    }

    pub(crate) fn inside(start: &Position, mv: Move, cards: Cards, win_chances: &[f32]) -> Self {
        let (start, begun, win_chances) = (start.clone(), Some((mv, cards)), win_chances.into());
        Self { start, begun, win_chances, policy: None }
    }

    pub(crate) fn position(&self) -> Option<Position> {
        let mut position = self.start.clone();
        if let Some((mv, cards)) = &self.begun {
            position.begin(*mv, |_| {}).ok()?;
            cards.iter().try_for_each(|&card| position.reveal(card, |_| {})).ok()?;
        }
        Some(position)
    }

    /// `None` if its move is impossible.
    pub fn sample(&self) -> Option<Sample> {
        let position = self.position().filter(|it| it.players().len() == self.win_chances.len())?;
        Some(Sample {
            position,
            styles: None,
            win_chances: self.win_chances.clone(),
            places: Vec::new(),
            policy: self.policy.clone(),
        })
    }
}

/// Classes of move are counted in the order of `Position::for_each_class`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PolicyTarget {
    /// The search's probability for each class.
    Searched(Vec<f32>),
    /// A move that the policy itself drew.
    Played {
        /// Its class.
        choice: usize,
        /// The logarithm of the probability that it had.
        log_probability: f32,
        /// How much better the game then went for the mover than expected.
        advantage: f32,
    },
    /// The class that a rival chose.
    Observed(usize),
}
