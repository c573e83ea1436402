//! The search tree. Its arithmetic is `+`, `*`, `/` and square roots, exact on every platform.

use std::ops::Range;

use peace_env::{Move, MoveClass, Position, Rank, Rng, Seat, Status};

use crate::Greedy;

/// Past this many nodes, simulations go on without adding any.
pub(super) const MAX_NODES: usize = 1 << 20;
/// A leaf gets children after this many playouts. Children of rarer nodes would only add noise.
const VISITS_TO_EXPAND: u32 = 8;
/// The weight of the exploration term, whose logarithm is to base 2.
const EXPLORATION: f32 = 0.25;
const ROOT: usize = 0;

/// A position that waits for a move has a child for each class of move. One that waits for a card
/// has a child for each rank. Nodes hold no positions: each simulation replays its path.
#[derive(Clone, Copy)]
struct Node {
    /// The move that leads here. `None` at the root and after a card.
    mv: Option<Move>,
    /// How plausible that move is; lower comes first.
    order: u8,
    child_count: u16,
    first_child: u32,
    visits: u32,
    /// The visits that were won by the seat that made the move.
    wins: u32,
}

impl Node {
    const UNVISITED: Self =
        Self { mv: None, order: 0, child_count: 0, first_child: 0, visits: 0, wins: 0 };

    fn children(&self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }
}

pub(super) struct Tree<'a> {
    root: &'a Position,
    nodes: Vec<Node>,
    max_nodes: usize,
    /// The current simulation's position.
    position: Position,
    /// Its nodes, each with the seat whose move led there.
    path: Vec<(usize, Option<Seat>)>,
}

impl<'a> Tree<'a> {
    /// `root` must wait for a move.
    pub(super) fn new(root: &'a Position, max_nodes: usize) -> Self {
        let mut tree = Self {
            root,
            nodes: Vec::with_capacity(4096),
            max_nodes,
            position: root.clone(),
            path: Vec::with_capacity(64),
        };
        tree.nodes.push(Node::UNVISITED);
        tree.expand(ROOT);
        tree
    }

    pub(super) fn has_choice(&self) -> bool {
        self.nodes[ROOT].child_count > 1
    }

    /// The most visited move; among equals the one with more wins, then the more plausible.
    pub(super) fn best_move(&self) -> Move {
        let moves = self.nodes[self.nodes[ROOT].children()].iter().rev();
        let best = moves.max_by_key(|node| (node.visits, node.wins));
        best.and_then(|node| node.mv).expect("the root has a legal move")
    }

    /// Walks down to a leaf, plays the game out, and credits the winner's moves on the way.
    pub(super) fn simulate(&mut self, rng: &mut Rng) {
        self.descend(rng);
        let winner = play_out(&mut self.position, rng);
        for &(index, mover) in &self.path {
            let node = &mut self.nodes[index];
            node.visits += 1;
            node.wins += u32::from(mover == Some(winner));
        }
    }

    fn descend(&mut self, rng: &mut Rng) {
        self.position.clone_from(self.root);
        self.path.clear();
        let (mut index, mut mover) = (ROOT, None);
        loop {
            self.path.push((index, mover));
            if self.nodes[index].child_count == 0 && !self.try_expand(index) {
                return;
            }
            (index, mover) = match self.position.status() {
                Status::Move(seat) => {
                    let child = self.select(index);
                    let mv = self.nodes[child].mv.expect("a move's node holds it");
                    self.position.begin(mv, |_| {}).expect("the tree holds legal moves");
                    (child, Some(seat))
                }
                _ => {
                    let card = turn_card(&mut self.position, rng).expect("an end has no children");
                    (self.nodes[index].children().start + card.index(), None)
                }
            };
        }
    }

    fn try_expand(&mut self, index: usize) -> bool {
        let most_children = self.root.rules().actions().max(Rank::COUNT);
        let expands = self.nodes[index].visits >= VISITS_TO_EXPAND
            && !self.position.is_over()
            && self.nodes.len() + most_children <= self.max_nodes;
        if expands {
            self.expand(index);
        }
        expands
    }

    fn expand(&mut self, index: usize) {
        let first = self.nodes.len();
        if self.position.possible_cards().is_some() {
            self.nodes.extend([Node::UNVISITED; Rank::COUNT]);
        } else {
            self.position.for_each_class(|class, mv| {
                // Inserting in order is stable, and unlike a stable sort it never allocates.
                let order = plausibility(class);
                let place = self.nodes[first..].partition_point(|node| node.order <= order);
                self.nodes.insert(first + place, Node { mv: Some(mv), order, ..Node::UNVISITED });
            });
        }
        self.nodes[index].child_count = (self.nodes.len() - first) as u16;
        self.nodes[index].first_child = first as u32;
    }

    /// The upper-confidence choice among the most plausible moves, of which visits admit ever more.
    ///
    /// So a young node plays like the playouts, and an old one considers everything.
    fn select(&self, index: usize) -> usize {
        let parent = &self.nodes[index];
        let root_of_visits = parent.visits.isqrt() as usize;
        let width = 1 + if index == ROOT { 2 * root_of_visits } else { root_of_visits / 3 };
        let exploration = EXPLORATION * (parent.visits.max(1).ilog2() as f32).sqrt();
        let (mut best, mut best_bound) = (0, f32::MIN);
        for child in parent.children().take(width) {
            let Node { visits, wins, .. } = self.nodes[child];
            if visits == 0 {
                return child;
            }
            let bound = wins as f32 / visits as f32 + exploration / (visits as f32).sqrt();
            if bound > best_bound {
                (best, best_bound) = (child, bound);
            }
        }
        best
    }
}

/// Wins from the highest prize down, as `greedy` has it; then quiet moves; then the gambles.
fn plausibility(class: MoveClass) -> u8 {
    let (group, within) = match class {
        MoveClass::Win(_, prize) => (0, Rank::Ace.index() - prize.index()),
        MoveClass::Flip => (1, 0),
        MoveClass::Pass => (2, 0),
        MoveClass::Tie(_, rank) => (3, rank.index()),
        MoveClass::Loss(_, rank) => (4, rank.index()),
        MoveClass::Blind(_, rank) => (5, rank.index()),
        _ => (6, 0),
    };
    (group * Rank::COUNT + within) as u8
}

/// Turns up a card by its odds, if one is awaited.
fn turn_card(position: &mut Position, rng: &mut Rng) -> Option<Rank> {
    let card = position.possible_cards()?.sample(rng)?;
    position.reveal(card, |_| {}).expect("the card is a possible one");
    Some(card)
}

/// Finishes the game with `greedy` in every seat, and returns the winner.
fn play_out(position: &mut Position, rng: &mut Rng) -> Seat {
    while turn_card(position, rng).is_some() {}
    while let Some(mv) = Greedy::pick(position, rng) {
        position.play_sampled(mv, rng).expect("greedy's moves are legal");
    }
    position.turn()
}

#[cfg(test)]
mod tests {
    use peace_env::{Game, Rules};

    use super::*;

    fn searched(position: &Position, max_nodes: usize, simulations: u32) -> Tree<'_> {
        let (mut tree, mut rng) = (Tree::new(position, max_nodes), Rng::new(2));
        (0..simulations).for_each(|_| tree.simulate(&mut rng));
        tree
    }

    fn depth(tree: &Tree, index: usize) -> usize {
        tree.nodes[index].children().map(|child| 1 + depth(tree, child)).max().unwrap_or(0)
    }

    #[test]
    fn the_tree_grows_deep_and_every_visit_is_accounted_for() {
        let game = Game::new(Rules::default(), Rng::new(1));
        let tree = searched(game.position(), MAX_NODES, 5000);
        assert_eq!(tree.nodes[ROOT].visits, 5000);
        assert!(depth(&tree, ROOT) >= 5);
        for node in tree.nodes[1..].iter().filter(|node| node.child_count > 0) {
            let below: u32 = tree.nodes[node.children()].iter().map(|child| child.visits).sum();
            assert_eq!(node.visits, VISITS_TO_EXPAND + below);
        }
    }

    #[test]
    fn a_full_tree_stops_growing_and_goes_on_counting() {
        let game = Game::new(Rules::default(), Rng::new(1));
        let tree = searched(game.position(), 200, 3000);
        assert!((150..=200).contains(&tree.nodes.len()));
        assert_eq!(tree.nodes[ROOT].visits, 3000);
        assert!(MAX_NODES * size_of::<Node>() <= 20 << 20);
    }
}
