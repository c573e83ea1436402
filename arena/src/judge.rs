//! Comparing the moves that were made with the best ones.

use peace_agents::{Analysis, Budget, analyze_played};
use peace_env::{Decision, Interrupt, Move, Position, ReplayedTurn, Rng};
use peace_models::Evaluator;
use serde::{Deserialize, Serialize};

use crate::ArenaError;
use crate::prospect::Prospect;

/// A move against the best one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Comparison {
    /// The move played, if none is better.
    pub(crate) best: Prospect,
    pub(crate) played: Prospect,
    pub(crate) cost: f64,
    pub(crate) exact: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub(crate) evaluator: &'a dyn Evaluator,
    pub(crate) interrupt: Interrupt<'a>,
}

impl Judge<'_> {
    pub(crate) fn analyze<'p>(
        self,
        positions: impl ExactSizeIterator<Item = &'p Position>,
        played: &[Move],
        budget: Budget,
    ) -> Result<Vec<Analysis>, ArenaError> {
        // An analysis adds no noise, so it never draws from these.
        let mut rngs = vec![Rng::new(0); positions.len()];
        let decision =
            |(position, rng)| Decision::new(position, rng).with_interrupt(self.interrupt);
        let mut decisions: Vec<_> = positions.zip(&mut rngs).map(decision).collect();
        analyze_played(self.evaluator, budget, &mut decisions, played)
            .map_err(ArenaError::of_evaluator)
    }

    /// Their searches run side by side.
    pub(crate) fn compare(
        self,
        turns: &[&ReplayedTurn],
        budget: Budget,
    ) -> Result<Vec<Comparison>, ArenaError> {
        let played: Vec<_> = turns.iter().map(|turn| turn.mv).collect();
        let analyses = self.analyze(turns.iter().map(|turn| &turn.before), &played, budget)?;
        let compare = |(turn, analysis): (&&ReplayedTurn, Analysis)| {
            let Analysis { moves, win_chances, exact, .. } = analysis;
            let played = moves.iter().find(|value| value.mv == turn.mv);
            let played = played.expect("the move played is analysed");
            let cost = (moves[0].win_probability - played.win_probability).max(0.0);
            let [mut best, played] = match cost > 0.0 {
                true => [&moves[0], played].map(|value| Prospect::of(&turn.before, value, exact)),
                false => [played; 2].map(Prospect::bare),
            };
            if exact {
                // The others' chances depend on which of several best moves is made.
                best.win_chances = win_chances;
            }
            Comparison { best, played, cost, exact }
        };
        Ok(turns.iter().zip(analyses).map(compare).collect())
    }
}
