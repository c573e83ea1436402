//! A move or a card that leads on from a position in a search.

use peace_env::{Move, Pile, Position, Rank};
use peace_models::{MoveLogit, softmax};
use smallvec::SmallVec;

/// Equally likely cards are tried in this order, so that the first few are neither high nor low.
const CARD_ORDER: [Rank; Rank::COUNT] = {
    use Rank::*;
    [Eight, Jack, Five, Four, Queen, Nine, Seven, Three, King, Ten, Six, Two, Ace]
};

#[derive(Clone, Copy, Debug)]
enum Step {
    Move(Move),
    Card(Rank),
}

#[derive(Clone, Debug)]
pub(super) struct Edge {
    step: Step,
    /// The policy's or the pile's chance of it.
    pub(super) prior: f32,
    /// For a card or an opponent's move: how likely the search now takes it to be.
    pub(super) odds: f32,
    /// For an opponent's move: the part of `odds` that comes from its greedy turns.
    pub(super) greedy_odds: f32,
    pub(super) visits: u32,
    target: u32,
}

impl Edge {
    fn new(step: Step, prior: f32) -> Self {
        Self { step, prior, odds: prior, greedy_odds: 0.0, visits: 0, target: 0 }
    }

    pub(super) fn mv(&self) -> Option<Move> {
        match self.step {
            Step::Move(mv) => Some(mv),
            Step::Card(_) => None,
        }
    }

    /// The node that it leads to, once it has been tried.
    pub(super) fn target(&self) -> Option<usize> {
        (self.visits > 0).then_some(self.target as usize)
    }

    pub(super) fn arrive(&mut self, target: usize) {
        (self.visits, self.target) = (self.visits + 1, target as u32);
    }

    /// Also turns every card that can only be of one rank, since that needs no node.
    pub(super) fn take(&self, position: &mut Position) {
        match self.step {
            Step::Move(mv) => position.begin(mv, |_| {}).expect("the move is legal"),
            Step::Card(card) => position.reveal(card, |_| {}).expect("the card is possible"),
        }
        while let Some(card) = position.possible_cards().and_then(only_rank) {
            position.reveal(card, |_| {}).expect("the card is possible");
        }
    }
}

fn only_rank(cards: &Pile) -> Option<Rank> {
    let (card, _) = cards.odds().next()?;
    (cards.count(card) == cards.len()).then_some(card)
}

pub(super) fn for_cards(cards: &Pile) -> impl Iterator<Item = Edge> {
    let possible = CARD_ORDER.into_iter().filter(|&card| cards.count(card) > 0);
    possible.map(|card| Edge::new(Step::Card(card), cards.count(card) as f32 / cards.len() as f32))
}

pub(super) fn for_moves(moves: &[MoveLogit]) -> impl Iterator<Item = Edge> {
    let top = moves.iter().map(|choice| choice.logit).fold(f32::MIN, f32::max);
    // The floor keeps every prior above zero, so that its logarithm is finite.
    let mut priors: SmallVec<[f32; 32]> =
        moves.iter().map(|choice| (choice.logit - top).max(-40.0)).collect();
    softmax(&mut priors);
    moves.iter().zip(priors).map(|(choice, prior)| Edge::new(Step::Move(choice.mv), prior))
}
