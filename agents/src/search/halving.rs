//! Spending a budget on the root's moves: Gumbel sampling and sequential halving.
//!
//! A search here never calls the evaluator. It stops at each leaf and is handed the evaluation, so
//! that the leaves of many searches can share a batch.

use peace_env::{Move, MoveClass, Position, Rng};
use peace_models::MoveLogit;
use rand::RngExt;

use super::edge::Edge;
use super::graph::Graph;
use super::settings::Settings;
use crate::budget::Spending;

pub(crate) const AS_GOOD_AS_WON: f32 = 0.98;
/// In logits, for a capture that is sure to win. That is worth about a tenth of a point.
const FINISHING_BONUS: f32 = 2.0;

/// The memory of one search, which is kept for the next.
#[derive(Debug, Default)]
pub(super) struct Memory {
    graph: Graph,
    /// The moves still in the running: edge, noise and score.
    candidates: Vec<(usize, f32, f32)>,
}

/// One search. Until it is finished, [`Searcher::leaf`] waits for its evaluation.
pub(crate) struct Searcher<'a> {
    memory: Box<Memory>,
    root: &'a Position,
    leaf: Position,
    settings: Settings,
    spending: Spending,
    value_weight: f32,
    /// From 1; it is 0 while the root waits for its evaluation.
    round: u32,
    rounds: u32,
    /// The candidate whose turn it is to be simulated.
    next: usize,
}

impl<'a> Searcher<'a> {
    pub(super) fn start(
        mut memory: Box<Memory>,
        root: &'a Position,
        settings: Settings,
        rng: &mut Rng,
    ) -> Self {
        let spending = Spending::start(settings.budget);
        memory.graph.restart(root, settings.opponents);
        let mut gumbel = || -(-rng.random_range(f32::MIN_POSITIVE..1.0).ln()).ln();
        let mut noise = || if settings.noise > 0.0 { settings.noise * gumbel() } else { 0.0 };
        let candidates = &mut memory.candidates;
        candidates.clear();
        root.for_each_class(|_, _| candidates.push((candidates.len(), noise(), 0.0)));
        let (leaf, value_weight) = (root.clone(), settings.value_weight);
        Self { memory, root, leaf, settings, spending, value_weight, round: 0, rounds: 0, next: 0 }
    }

    pub(super) fn into_memory(self) -> Box<Memory> {
        self.memory
    }

    pub(super) fn leaf(&self) -> &Position {
        &self.leaf
    }

    /// Takes the leaf's evaluation and goes on to the next leaf. Returns whether there is one.
    pub(super) fn advance(
        &mut self,
        values: &[f32],
        moves: &[MoveLogit],
        mut is_interrupted: impl FnMut() -> bool,
    ) -> bool {
        self.memory.graph.expand(&self.leaf, values, moves);
        let mut is_spent = if self.round == 0 { self.open() } else { self.count_simulation() };
        while !is_spent && let Some(edge) = self.next_edge() {
            self.leaf.clone_from(self.root);
            if self.memory.graph.descend(&mut self.leaf, edge) {
                return true;
            }
            // Near a game's end, any number of simulations can pass without a new leaf.
            is_spent = self.count_simulation() || is_interrupted();
        }
        self.keep_best(1);
        false
    }

    /// Picks the moves to consider. Returns whether there is none.
    fn open(&mut self) -> bool {
        let considered = self.settings.considered.max(1);
        if let Some(class) = self.settings.must_consider.map(|mv| self.root.class_of(mv)) {
            let Memory { graph, candidates } = &mut *self.memory;
            let claim = |edge: usize| match &graph.root_edges()[edge] {
                edge if edge.mv().and_then(|mv| self.root.class_of(mv)) == class => f32::INFINITY,
                edge => edge.prior,
            };
            candidates.sort_by(|a, b| claim(b.0).total_cmp(&claim(a.0)));
            candidates.truncate(considered);
        }
        self.keep_best(considered);
        let halvings = self.memory.candidates.len().div_ceil(self.settings.finalists.max(1));
        (self.round, self.rounds) = (1, 1 + halvings.next_power_of_two().ilog2());
        self.memory.candidates.is_empty()
    }

    /// Returns whether that was the last that the budget and the memory allow.
    fn count_simulation(&mut self) -> bool {
        self.spending.sims = self.spending.sims.saturating_add(1);
        self.spending.share() >= 1.0 || self.memory.graph.is_full()
    }

    /// The candidates take turns. Once a round has had its share, the worse half goes.
    fn next_edge(&mut self) -> Option<usize> {
        while self.next == 0 {
            if self.round > self.rounds {
                return None;
            } else if self.spending.share() < self.round as f32 / self.rounds as f32 {
                break;
            }
            self.keep_best(self.memory.candidates.len().div_ceil(2).max(self.settings.finalists));
            self.round += 1;
        }
        let (edge, ..) = self.memory.candidates[self.next];
        self.next = if self.next + 1 == self.memory.candidates.len() { 0 } else { self.next + 1 };
        Some(edge)
    }

    /// The chosen move's place in [`Searcher::moves`], if the root waits for a move.
    pub(crate) fn chosen(&self) -> Option<usize> {
        Some(self.memory.candidates.first()?.0)
    }

    /// Each class's first move, its logit in the improved policy, and the values after it. A
    /// move that was not searched has the root's own.
    pub(crate) fn moves(&self) -> impl Iterator<Item = (Move, f32, &[f32])> {
        let graph = &self.memory.graph;
        let found = |edge: &Edge| Some((edge.mv()?, self.logit(edge), graph.values_after(edge)));
        graph.root_edges().iter().filter_map(found)
    }

    /// The moves that were searched, with the values after them.
    pub(crate) fn searched_moves(&self) -> impl Iterator<Item = (Move, &[f32])> {
        let graph = &self.memory.graph;
        let searched = graph.root_edges().iter().filter(|edge| edge.visits > 0);
        searched.filter_map(|edge| Some((edge.mv()?, graph.values_after(edge))))
    }

    /// The principal variation that begins with `mv`, which is one of [`Searcher::moves`].
    pub(crate) fn line(&self, mv: Move) -> Vec<Move> {
        let graph = &self.memory.graph;
        let edge = graph.root_edges().iter().find(|edge| edge.mv() == Some(mv));
        edge.into_iter().flat_map(|edge| graph.line(edge)).collect()
    }

    /// Each seat's chance to win at the root.
    pub(crate) fn win_chances(&self) -> &[f32] {
        self.memory.graph.win_chances()
    }

    fn logit(&self, edge: &Edge) -> f32 {
        self.settings.prior_weight * edge.prior.ln()
            + self.value_weight * self.memory.graph.gain(edge, self.root.turn().0)
            + self.finishing_bonus(edge)
    }

    /// In a game that is as good as won all moves have one value, and a capture brings its end nearer.
    ///
    /// Networks that do not play for place are searched without it, as they were when they came out.
    fn finishing_bonus(&self, edge: &Edge) -> f32 {
        let graph = &self.memory.graph;
        let sureness = graph.values_after(edge)[self.root.turn().index()] - AS_GOOD_AS_WON;
        let captures = |mv| matches!(self.root.class_of(mv), Some(MoveClass::Win(..)));
        match sureness > 0.0 && graph.predicts_places() && edge.mv().is_some_and(captures) {
            true => FINISHING_BONUS * sureness / (1.0 - AS_GOOD_AS_WON),
            false => 0.0,
        }
    }

    fn keep_best(&mut self, count: usize) {
        let visits = self.memory.graph.root_edges().iter().map(|edge| edge.visits).max();
        // While the pile lasts, moves differ by less than the network errs, and visits do not cure that.
        let visits = visits.filter(|_| self.root.main_pile() == 0).unwrap_or(0);
        self.value_weight = self.settings.value_weight * (1.0 + visits as f32 / 16.0).sqrt();
        for index in 0..self.memory.candidates.len() {
            let (edge, noise, _) = self.memory.candidates[index];
            let score = noise + self.logit(&self.memory.graph.root_edges()[edge]);
            self.memory.candidates[index].2 = score;
        }
        self.memory.candidates.sort_unstable_by(|a, b| b.2.total_cmp(&a.2).then(a.0.cmp(&b.0)));
        self.memory.candidates.truncate(count);
    }
}
