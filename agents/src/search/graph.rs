//! The positions that a search has met, joined by moves and cards. Each holds a value for each seat.
//!
//! Lines that reach the same position share it. No position can come twice in a game, so there are
//! no cycles.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use peace_env::{Move, Position, Rules, Status};
use peace_models::MoveLogit;

use super::edge::{self, Edge};
use super::opponents::OpponentModel;

/// A search ends early once its graph takes this much memory.
pub(super) const MAX_BYTES: usize = 128 << 20;
/// A larger graph's memory is not kept for the next search.
const KEPT_BYTES: usize = 16 << 20;
/// How much a move's prior counts against its value below the root.
const EXPLORATION: f32 = 0.5;
/// A move that has not been tried is taken to be this much worse than its position, in log-odds.
const UNTRIED_PENALTY: f32 = 0.1;
/// A move with fewer visits than this is no part of a principal variation.
const CONVINCING_VISITS: u32 = 8;
/// The place reward's share of what a seat plays for, where the network predicts it. It is so small
/// that it decides only between moves with about the same chance to win.
const PLACE_WEIGHT: f32 = 0.015;
const ROOT: usize = 0;

/// What happens next at a node.
#[derive(Clone, Copy, Debug)]
enum Next {
    /// This seat looks for its best move.
    Best(u8),
    /// This seat moves as the [`OpponentModel`] says.
    Opponent(u8),
    Card,
    Nothing,
}

#[derive(Clone, Debug)]
struct Node {
    next: Next,
    visits: u32,
    edges: Range<u32>,
}

/// For each node, every seat's [values](peace_models::Evaluations::values): by the search, then by
/// the network alone.
#[derive(Debug, Default)]
struct Values {
    players: usize,
    /// The number of values in an evaluation.
    width: usize,
    chances: Vec<f32>,
}

impl Values {
    fn searched(&self, node: usize) -> &[f32] {
        &self.chances[2 * self.width * node..][..self.width]
    }

    /// What `seat` plays for.
    fn utility(&self, node: usize, seat: u8) -> f32 {
        let (values, seat) = (self.searched(node), usize::from(seat));
        let with_place = |place| values[seat] + PLACE_WEIGHT * (place - values[seat]);
        values.get(self.players + seat).map_or(values[seat], with_place)
    }

    /// What `seat` gains at `node` by `edge`, once that has been tried.
    fn gain(&self, node: usize, edge: &Edge, seat: u8) -> Option<f32> {
        Some(advantage(self.utility(edge.target()?, seat), self.utility(node, seat)))
    }
}

/// Its memory is reused from search to search.
#[derive(Debug, Default)]
pub(super) struct Graph {
    /// Whose opponents the other seats are. Without it, every seat looks for its best move.
    searcher: Option<u8>,
    opponents: OpponentModel,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    values: Values,
    by_hash: HashMap<u64, u32>,
    /// The nodes above the leaf that is being evaluated.
    path: Vec<usize>,
}

/// The gain from `base` to `value` in about log-odds, so that it means the same at any table.
pub fn advantage(value: f32, base: f32) -> f32 {
    (value - base) / (base * (1.0 - base) + 0.02)
}

impl Graph {
    /// The root is then the leaf, to be evaluated and given to [`Graph::expand`].
    pub(super) fn restart(&mut self, root: &Position, opponents: Option<OpponentModel>) {
        self.values.players = root.rules().players();
        self.searcher = opponents.map(|_| root.turn().0);
        self.opponents = opponents.unwrap_or_default();
        if self.bytes() > KEPT_BYTES {
            (self.nodes, self.edges, self.values.chances, self.by_hash) = Default::default();
        }
        self.nodes.clear();
        self.edges.clear();
        self.values.chances.clear();
        self.by_hash.clear();
        self.path.clear();
    }

    /// At most about this much for each simulation at a table of `rules`.
    pub(super) fn node_bytes(rules: Rules) -> usize {
        size_of::<Node>()
            + 4 * size_of::<f32>() * rules.players()
            + size_of::<Edge>() * rules.actions()
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes() >= MAX_BYTES
    }

    /// It goes by lengths and not capacities, which would depend on earlier searches.
    fn bytes(&self) -> usize {
        let table = 2 * self.by_hash.len() * size_of::<(u64, u32)>();
        let lists = size_of_val(&*self.nodes) + size_of_val(&*self.edges);
        table + lists + size_of_val(&*self.values.chances)
    }

    pub(super) fn root_edges(&self) -> &[Edge] {
        &self.edges[self.edges_of(ROOT)]
    }

    /// Each seat's chance to win at the root.
    pub(super) fn win_chances(&self) -> &[f32] {
        &self.values.searched(ROOT)[..self.values.players]
    }

    /// The values after one of the root's edges, or the root's own if it has not been tried.
    pub(super) fn values_after(&self, edge: &Edge) -> &[f32] {
        self.values.searched(edge.target().unwrap_or(ROOT))
    }

    pub(super) fn predicts_places(&self) -> bool {
        self.values.width > self.values.players
    }

    /// The [`advantage`] to `seat` of one of the root's edges.
    pub(super) fn gain(&self, edge: &Edge, seat: u8) -> f32 {
        self.values.gain(ROOT, edge, seat).unwrap_or(0.0)
    }

    /// The principal variation from one of the root's edges, as far as the first uncertain card.
    pub(super) fn line<'a>(&'a self, edge: &'a Edge) -> impl Iterator<Item = Move> {
        let reply = |edge: &&Edge| {
            let replies = self.edges[self.edges_of(edge.target()?)].iter();
            replies.max_by_key(|it| it.visits).filter(|it| it.visits >= CONVINCING_VISITS)
        };
        std::iter::successors(Some(edge), reply).map_while(Edge::mv)
    }

    fn edges_of(&self, node: usize) -> Range<usize> {
        let edges = &self.nodes[node].edges;
        edges.start as usize..edges.end as usize
    }

    /// Goes down through one of the root's edges, to a new position or the game's end.
    ///
    /// `position` starts as the root's. Returns whether it ends as a new one, which is then the
    /// leaf, to be evaluated and given to [`Graph::expand`].
    pub(super) fn descend(&mut self, position: &mut Position, mut edge: usize) -> bool {
        self.path.push(ROOT);
        loop {
            self.edges[edge].take(position);
            let node = match self.edges[edge].target() {
                Some(node) => node,
                None => self.node_of(position),
            };
            self.edges[edge].arrive(node);
            if node == self.nodes.len() {
                return true;
            }
            edge = match self.nodes[node].next {
                Next::Best(mover) => self.select_move(node, mover),
                // In proportion to the odds, with no randomness to add noise.
                Next::Opponent(_) | Next::Card => {
                    self.best_edge(node, |edge| edge.odds / (edge.visits as f32 + 0.5))
                }
                Next::Nothing => break,
            };
            self.path.push(node);
        }
        self.back_up_path();
        false
    }

    fn back_up_path(&mut self) {
        while let Some(node) = self.path.pop() {
            self.back_up(node);
        }
    }

    /// A position that is new gets the next number.
    fn node_of(&mut self, position: &Position) -> usize {
        match self.by_hash.entry(FixedState::default().hash_one(position)) {
            Entry::Occupied(known) => *known.get() as usize,
            Entry::Vacant(new) => *new.insert(self.nodes.len() as u32) as usize,
        }
    }

    /// Adds the leaf with its evaluation, and backs that up to the root.
    pub(super) fn expand(&mut self, position: &Position, values: &[f32], moves: &[MoveLogit]) {
        if self.nodes.is_empty() {
            self.values.width = values.len();
        }
        for _ in 0..2 {
            // Every node needs the root's width, even from an evaluator that mixes networks.
            let end = self.values.chances.len() + self.values.width;
            self.values.chances.extend_from_slice(values);
            self.values.chances.resize(end, 0.0);
        }
        let (first, mover) = (self.edges.len(), position.turn().0);
        match position.possible_cards() {
            Some(cards) => self.edges.extend(edge::for_cards(cards)),
            None => self.edges.extend(edge::for_moves(moves)),
        }
        let is_opponent = self.searcher.is_some_and(|seat| seat != mover)
            && (position.players_in() > 2 || self.opponents.in_duels);
        let next = match position.status() {
            Status::Over(_) => Next::Nothing,
            Status::Card(_) => Next::Card,
            Status::Move(_) if is_opponent => {
                self.opponents.set_priors(position, &mut self.edges[first..]);
                Next::Opponent(mover)
            }
            Status::Move(_) => Next::Best(mover),
        };
        self.nodes.push(Node { next, visits: 1, edges: first as u32..self.edges.len() as u32 });
        self.back_up_path();
    }

    /// PUCT.
    fn select_move(&self, node: usize, mover: u8) -> usize {
        let curiosity = EXPLORATION * (self.nodes[node].visits as f32).sqrt();
        self.best_edge(node, |edge| {
            let gain = self.values.gain(node, edge, mover).unwrap_or(-UNTRIED_PENALTY);
            gain + curiosity * edge.prior / (1 + edge.visits) as f32
        })
    }

    fn best_edge(&self, node: usize, score: impl Fn(&Edge) -> f32) -> usize {
        let mut best = (f32::NEG_INFINITY, self.edges_of(node).start);
        for (index, edge) in self.edges_of(node).zip(&self.edges[self.edges_of(node)]) {
            let score = score(edge);
            best = std::hint::select_unpredictable(score > best.0, (score, index), best);
        }
        best.1
    }

    /// The best moves count by their visits. Cards and opponents' moves count by their odds, and the
    /// node's own evaluation stands in for those not yet seen, so that a lucky few cannot sway it.
    fn back_up(&mut self, node: usize) {
        self.nodes[node].visits += 1;
        let (Node { next, visits, .. }, edges) = (self.nodes[node].clone(), self.edges_of(node));
        let edges = &mut self.edges[edges];
        if let Next::Opponent(mover) = next {
            self.opponents.weigh(edges, |edge| self.values.gain(node, edge, mover));
        }
        let (width, chances) = (self.values.width, &mut self.values.chances);
        let (searched, own) = (2 * width * node, 2 * width * node + width);
        let weighted = edges.iter().filter_map(|edge| {
            let weight = match next {
                Next::Best(_) => edge.visits as f32 / visits as f32,
                _ => edge.odds,
            };
            Some((2 * width * edge.target()?, weight))
        });
        // Four values at a time fill a vector register.
        let whole = width / 4 * 4;
        for seat in (0..whole).step_by(4) {
            let mean = weighted_mean::<4>(&chances[seat..], own, weighted.clone());
            chances[searched + seat..][..4].copy_from_slice(&mean);
        }
        for seat in whole..width {
            [chances[searched + seat]] = weighted_mean(&chances[seat..], own, weighted.clone());
        }
    }
}

/// The values at `own`, moved towards those at each other place by its weight.
#[inline(always)]
fn weighted_mean<const SEATS: usize>(
    chances: &[f32],
    own: usize,
    others: impl Iterator<Item = (usize, f32)>,
) -> [f32; SEATS] {
    let at =
        |place: usize| *chances[place..].first_chunk::<SEATS>().expect("each seat has a value");
    let (own, mut mean) = (at(own), at(own));
    for (place, weight) in others {
        let other = at(place);
        (0..SEATS).for_each(|seat| mean[seat] += weight * (other[seat] - own[seat]));
    }
    mean
}
