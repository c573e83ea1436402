//! The search tree: moves and cards alternate, and every node holds a value for each seat.

use std::ops::Range;

use peace_env::{Move, Pile, Position, Rank, Status};
use peace_models::{Evaluations, Model};
use smallvec::SmallVec;

use super::rivals::{Rivals, obviousness};

/// A search ends early once its tree takes this much memory.
const MAX_BYTES: usize = 128 << 20;
/// A tree keeps no more than this many nodes' memory for the next search.
const KEPT_NODES: usize = 1 << 18;
/// How much a move's prior counts against its value below the root.
const EXPLORATION: f32 = 0.5;
/// A move that has not been tried is taken to be this much worse than its position, in log-odds.
const UNTRIED_PENALTY: f32 = 0.1;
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

/// What happens next at a node.
#[derive(Clone, Copy, Debug)]
enum Next {
    /// This seat looks for its best move: the searcher itself, or either side of a duel.
    Best(u8),
    /// This seat moves as [`Rivals`] says.
    Rival(u8),
    Card,
    Nothing,
}

#[derive(Clone, Debug)]
struct Node {
    /// What leads here from the parent, and the policy's or the pile's chance of it.
    step: Step,
    prior: f32,
    /// For a card or a rival's move: how likely the search now takes it to be.
    odds: f32,
    /// For a rival's move: the part of `odds` that comes from haste.
    hasty: f32,
    visits: u32,
    /// Once visited: where its values start, and its children.
    values: u32,
    next: Next,
    children: Range<u32>,
}

impl Node {
    fn new(step: Step, prior: f32) -> Self {
        let next = Next::Nothing;
        Self { step, prior, odds: prior, hasty: 0.0, visits: 0, values: 0, next, children: 0..0 }
    }
}

/// An arena of nodes, reused from search to search.
#[derive(Debug, Default)]
pub(super) struct Tree {
    players: usize,
    searcher: u8,
    rivals: Rivals,
    nodes: Vec<Node>,
    /// For each visited node, every seat's chance to win: by the search, then by the network alone.
    values: Vec<f32>,
    path: Vec<usize>,
    evaluations: Evaluations,
}

/// The gain from `base` to `value` in about log-odds, so that it means the same at any table.
pub fn advantage(value: f32, base: f32) -> f32 {
    (value - base) / (base * (1.0 - base) + 0.02)
}

fn only_rank(cards: &Pile) -> Option<Rank> {
    let (card, _) = cards.odds().next()?;
    (cards.count(card) == cards.len()).then_some(card)
}

impl Tree {
    pub(super) const ROOT: usize = 0;

    pub(super) fn restart(&mut self, model: &Model, root: &Position, rivals: Rivals) {
        (self.players, self.searcher, self.rivals) =
            (root.rules().players(), root.turn().0, rivals);
        self.nodes.clear();
        self.values.clear();
        self.nodes.shrink_to(KEPT_NODES);
        self.values.shrink_to(4 * KEPT_NODES);
        self.nodes.push(Node::new(Step::Move(Move::Pass), 1.0));
        self.expand(Self::ROOT, model, root);
    }

    pub(super) fn is_full(&self) -> bool {
        size_of_val(self.nodes.as_slice()) + size_of_val(self.values.as_slice()) >= MAX_BYTES
    }

    pub(super) fn children(&self, node: usize) -> Range<usize> {
        let children = &self.nodes[node].children;
        children.start as usize..children.end as usize
    }

    pub(super) fn visits(&self, node: usize) -> u32 {
        self.nodes[node].visits
    }

    pub(super) fn prior(&self, node: usize) -> f32 {
        self.nodes[node].prior
    }

    pub(super) fn move_to(&self, node: usize) -> Option<Move> {
        match self.nodes[node].step {
            Step::Move(mv) => Some(mv),
            Step::Card(_) => None,
        }
    }

    /// Each seat's chance to win at a visited node.
    pub(super) fn win_chances(&self, node: usize) -> &[f32] {
        &self.values[self.nodes[node].values as usize..][..self.players]
    }

    /// Goes down through `first`, a child of the root, and evaluates one new leaf.
    ///
    /// `position` starts as the root's.
    pub(super) fn simulate(&mut self, model: &Model, position: &mut Position, first: usize) {
        self.path.clear();
        self.path.push(Self::ROOT);
        let mut node = first;
        loop {
            match self.nodes[node].step {
                Step::Move(mv) => position.begin(mv, |_| {}).expect("the move is legal"),
                Step::Card(card) => position.reveal(card, |_| {}).expect("the card is possible"),
            }
            // A card that can only be one rank needs no node.
            while let Some(card) = position.possible_cards().and_then(only_rank) {
                position.reveal(card, |_| {}).expect("the card is possible");
            }
            if self.visits(node) == 0 {
                self.expand(node, model, position);
                break;
            }
            let next = match self.nodes[node].next {
                Next::Best(mover) => self.select_move(node, mover.into()),
                Next::Rival(_) | Next::Card => self.select_by_odds(node),
                Next::Nothing => {
                    self.nodes[node].visits += 1;
                    break;
                }
            };
            self.path.push(node);
            node = next;
        }
        while let Some(node) = self.path.pop() {
            self.back_up(node);
        }
    }

    fn expand(&mut self, node: usize, model: &Model, position: &Position) {
        model.evaluate([position], &mut self.evaluations);
        let (values, first_child) = (self.values.len() as u32, self.nodes.len());
        for _ in 0..2 {
            self.values.extend_from_slice(self.evaluations.win_chances(0));
        }
        if let Some(cards) = position.possible_cards() {
            let odds = |card| cards.count(card) as f32 / cards.len() as f32;
            let possible = CARD_ORDER.into_iter().filter(|&card| cards.count(card) > 0);
            self.nodes.extend(possible.map(|card| Node::new(Step::Card(card), odds(card))));
        } else {
            let moves = self.evaluations.moves(0);
            let top = moves.iter().map(|choice| choice.logit).fold(f32::MIN, f32::max);
            // The floor keeps every prior above zero, so that its logarithm is finite.
            let weight = |logit: f32| (logit - top).max(-40.0).exp();
            self.nodes
                .extend(moves.iter().map(|it| Node::new(Step::Move(it.mv), weight(it.logit))));
            let children = &mut self.nodes[first_child..];
            let sum: f32 = children.iter().map(|child| child.prior).sum();
            children.iter_mut().for_each(|child| child.prior /= sum);
        }
        let (children, mover) = (first_child as u32..self.nodes.len() as u32, position.turn().0);
        let next = match position.status() {
            Status::Over(_) => Next::Nothing,
            Status::Card(_) => Next::Card,
            _ if mover == self.searcher || position.players_in() == 2 => Next::Best(mover),
            _ => Next::Rival(mover),
        };
        self.nodes[node] = Node { visits: 1, values, next, children, ..self.nodes[node] };
        if let Next::Rival(mover) = next {
            self.share_haste(node, position);
            self.weigh_rival_moves(node, mover.into());
        }
    }

    fn share_haste(&mut self, node: usize, position: &Position) {
        if self.rivals.haste > 0.0 {
            let ranks = self.evaluations.moves(0).iter().map(|it| obviousness(position, it.mv));
            let ranks: SmallVec<[usize; 32]> = ranks.collect();
            let most = ranks.iter().copied().max().unwrap_or(0);
            let each =
                self.rivals.haste / ranks.iter().filter(|&&rank| rank == most).count() as f32;
            for (child, rank) in self.children(node).zip(ranks) {
                self.nodes[child].hasty = if rank == most { each } else { 0.0 };
            }
        }
    }

    fn weigh_rival_moves(&mut self, node: usize, mover: usize) {
        let (base, mut sum) = (self.win_chances(node)[mover], 0.0);
        for child in self.children(node) {
            let tilt = match self.visits(child) {
                0 => 1.0,
                _ => {
                    let gain = advantage(self.win_chances(child)[mover], base);
                    (self.rivals.insight * gain).clamp(-30.0, 30.0).exp()
                }
            };
            self.nodes[child].odds = self.prior(child) * tilt;
            sum += self.nodes[child].odds;
        }
        let (children, scale) = (self.children(node), (1.0 - self.rivals.haste) / sum);
        self.nodes[children]
            .iter_mut()
            .for_each(|child| child.odds = scale * child.odds + child.hasty);
    }

    /// PUCT, with each seat maximising its own chance.
    fn select_move(&self, node: usize, mover: usize) -> usize {
        let base = self.win_chances(node)[mover];
        let curiosity = EXPLORATION * (self.visits(node) as f32).sqrt();
        self.best_child(node, |child| {
            let gain = match child.visits {
                0 => -UNTRIED_PENALTY,
                _ => advantage(self.values[child.values as usize + mover], base),
            };
            gain + curiosity * child.prior / (1 + child.visits) as f32
        })
    }

    /// Visits in proportion to the odds, with no randomness to add noise.
    fn select_by_odds(&self, node: usize) -> usize {
        self.best_child(node, |child| child.odds / (child.visits as f32 + 0.5))
    }

    fn best_child(&self, node: usize, score: impl Fn(&Node) -> f32) -> usize {
        let mut best = (f32::NEG_INFINITY, self.children(node).start);
        for child in self.children(node) {
            let score = score(&self.nodes[child]);
            best = if score > best.0 { (score, child) } else { best };
        }
        best.1
    }

    /// The best moves count by their visits. Cards and rivals' moves count by their odds, and the
    /// node's own evaluation stands in for those not yet seen, so that a lucky few cannot sway it.
    fn back_up(&mut self, node: usize) {
        self.nodes[node].visits += 1;
        let next = self.nodes[node].next;
        if let Next::Rival(mover) = next {
            self.weigh_rival_moves(node, mover.into());
        }
        let (players, start) = (self.players, self.nodes[node].values as usize);
        let (children, visits) = (self.children(node), self.visits(node) as f32);
        // A child is always evaluated after its parent.
        let (parent, later) = self.values[start..].split_at_mut(2 * players);
        let (searched, own) = parent.split_at_mut(players);
        searched.copy_from_slice(own);
        for child in self.nodes[children].iter().filter(|child| child.visits > 0) {
            let weight = match next {
                Next::Best(_) => child.visits as f32 / visits,
                _ => child.odds,
            };
            let theirs = &later[child.values as usize - start - 2 * players..][..players];
            for ((searched, own), theirs) in searched.iter_mut().zip(&*own).zip(theirs) {
                *searched += weight * (theirs - own);
            }
        }
    }
}
