//! The `mcts` baseline, version 1. It is a yardstick, so how it plays must never change.

mod tree;

use std::time::{Duration, Instant};

use peace_env::{Agent, AgentError, Decision, Move, Position, Rng};

use crate::Budget;
use tree::Tree;

/// Tree search with chance nodes and `greedy` playouts to the end of the game; no network.
///
/// At every node the seat to move maximises its own share of the wins. When all legal moves
/// come to the same thing, there is no search. The tree stops growing at about 20 MB.
#[derive(Clone, Copy, Debug)]
pub struct Mcts {
    budget: Budget,
}

impl Mcts {
    /// A search that spends `budget` on each move.
    pub fn new(budget: Budget) -> Self {
        Self { budget }
    }
}

impl Agent for Mcts {
    fn name(&self) -> String {
        format!("mcts:{}", self.budget)
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.decide(&mut Decision::new(position, rng))
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        let Decision { position, rng, interrupt, .. } = decision;
        if position.legal_moves().is_empty() {
            return Err(crate::no_move());
        }
        let mut tree = Tree::new(position, tree::MAX_NODES);
        if tree.has_choice() {
            let simulate = |_| interrupt.check().map(|()| tree.simulate(rng));
            match self.budget {
                Budget::Sims(sims) => (0..sims).try_for_each(simulate)?,
                Budget::Millis(millis) => {
                    let end = Instant::now() + Duration::from_millis(millis.into());
                    // The bound keeps the visit counts from overflowing.
                    let mut in_time = (0..u32::MAX).take_while(|_| Instant::now() < end);
                    in_time.try_for_each(simulate)?;
                }
            }
        }
        Ok(tree.best_move())
    }
}
