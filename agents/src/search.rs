//! `search`: tree search guided by the network.

mod edge;
mod graph;
mod rivals;
mod root;

use std::cell::RefCell;
use std::sync::Arc;

use peace_env::{Agent, AgentError, Move, Position, Rng};
use peace_models::Model;

pub use graph::advantage;
pub use rivals::Rivals;
pub use root::{Finding, Plan, Searcher};

use crate::Budget;

/// Searches moves and cards, with the network's policy as a guide and its values at the leaves.
#[derive(Clone, Debug)]
pub struct Search {
    model: Arc<Model>,
    budget: Budget,
}

impl Search {
    /// Spends `budget` on each move that offers a choice.
    pub fn new(model: Arc<Model>, budget: Budget) -> Self {
        Self { model, budget }
    }
}

/// Lends this thread's searcher, so that a search allocates nothing.
pub(crate) fn with_searcher<T>(work: impl FnOnce(&mut Searcher) -> T) -> T {
    thread_local!(static SEARCHER: RefCell<Searcher> = RefCell::default());
    SEARCHER.with_borrow_mut(work)
}

impl Agent for Search {
    fn name(&self) -> String {
        format!("search:{}", self.budget)
    }

    fn model_hash(&self) -> Option<String> {
        Some(self.model.hash().into())
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        let (mut classes, mut last) = (0, None);
        position.for_each_class(|_, mv| (classes, last) = (classes + 1, Some(mv)));
        if classes > 1 {
            last = with_searcher(|searcher| {
                let chosen =
                    searcher.run(&self.model, position, &Plan::to_play(self.budget), rng)?;
                Some(searcher.findings().nth(chosen)?.mv)
            });
        }
        last.ok_or_else(crate::no_move)
    }
}
