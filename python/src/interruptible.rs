//! A Rust agent that stops thinking when Python is interrupted.

use std::sync::{Arc, OnceLock};

use peace_env::{Agent, AgentError, Decision, Interrupt, Move, Position, Rng};
use pyo3::prelude::*;

use crate::errors::all_failed;
use crate::threads::check_interrupt;

pub(crate) struct Interruptible {
    pub(crate) name: String,
    pub(crate) agent: Arc<dyn Agent>,
}

/// Runs `work` with an interrupt that is due with `outer`, or once a signal's handler has raised.
pub(crate) fn listening<T>(outer: Interrupt, work: impl FnOnce(Interrupt) -> T) -> PyResult<T> {
    check_interrupt()?;
    let raised = OnceLock::new();
    let is_due = || {
        if let Err(exception) = check_interrupt() {
            raised.get_or_init(|| exception);
        }
        raised.get().is_some() || outer.check().is_err()
    };
    let result = work(Interrupt::when(&is_due));
    raised.into_inner().map_or(Ok(result), Err)
}

impl Agent for Interruptible {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn model_hash(&self) -> Option<String> {
        self.agent.model_hash()
    }

    fn uses_history(&self) -> bool {
        self.agent.uses_history()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.decide(&mut Decision::new(position, rng))
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        listening(decision.interrupt, |interrupt| {
            self.agent.decide(&mut decision.reborrow().with_interrupt(interrupt))
        })?
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        // The arena gives all the decisions of a batch the same interrupt.
        let outer = decisions.first().map(|first| first.interrupt).unwrap_or_default();
        let answers = listening(outer, |interrupt| {
            let heard = decisions.iter_mut().map(|it| it.reborrow().with_interrupt(interrupt));
            self.agent.choose_batch(&mut heard.collect::<Vec<_>>())
        });
        answers.unwrap_or_else(|raised| all_failed(raised, decisions.len()))
    }
}
