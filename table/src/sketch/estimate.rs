//! The analysis of a sketch: the mean of the analyses of its completions.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use peace_agents::{Analysis, Budget, analyze_batch};
use peace_arena::findings::least_gap;
use peace_env::{Decision, Interrupt, Move, Position, Rng};
use peace_models::Evaluator;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Sketch, SketchError};
use crate::coach::{self, Hint};
use crate::narration::Narrator;

/// How many completions are drawn at random, as the budget allows.
const SAMPLES: RangeInclusive<u32> = 8..=400;
const SIMS_A_SAMPLE: u32 = 250;
const MILLIS_A_SAMPLE: u32 = 2;
/// Trying every completion leaves no sampling error, which is worth this much less depth.
const MORE_IF_EXHAUSTIVE: u32 = 3;

/// An analysis, averaged over what the unknown cards could be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// A random completion. Its zones and the sizes of its piles are those of every other.
    pub position: Position,
    /// Every legal move with the mover's chance to win, best first.
    pub moves: Vec<(Move, f64)>,
    /// Each seat's chance to win after the best move.
    pub win_chances: Vec<f64>,
    /// Whether these are the figures of perfect play, whatever the unknown cards are.
    pub exact: bool,
    /// How many completions were averaged: 1 if every card is given, or follows from those given.
    pub samples: usize,
    /// Whether those were all that there are, each weighted by its probability.
    pub exhaustive: bool,
    /// The analysis itself, if there was only one.
    only: Option<Analysis>,
}

impl Estimate {
    /// The best move with its reason, unless that could name cards that were only made up.
    pub fn hint(&self, narrator: &Narrator) -> Option<Hint> {
        coach::hint(&self.position, narrator, self.only.as_ref()?)
    }

    /// The mover's mean place after `mv`, if every card is known and the position was solved.
    pub fn mean_place(&self, mv: Move) -> Option<f64> {
        self.only.as_ref()?.moves.iter().find(|value| value.mv == mv)?.mean_place
    }

    /// The hint's text, or else the best move on average.
    pub(crate) fn advice(&self, narrator: &Narrator) -> String {
        let on_average = || {
            let ((best, chance), at) = (self.moves[0], &self.position);
            let other = self.moves.iter().find(|(mv, _)| at.class_of(*mv) != at.class_of(best));
            let action = narrator.describe(at, best);
            let basis = "on average over what the piles could hold";
            match other.filter(|(_, next)| chance - next < least_gap(self.exact)) {
                Some(&(mv, _)) => format!(
                    "A good move is to {action}, {basis}. It is about as good to {}.",
                    narrator.describe(at, mv)
                ),
                None => format!("Best is to {action}, {basis}."),
            }
        };
        self.hint(narrator).map_or_else(on_average, |hint| hint.text)
    }

    /// A sentence that tells a person how far to trust the figures.
    pub fn basis(&self) -> String {
        let ways = format!("{} ways to fill the piles", self.samples);
        let play = match self.position.players_in() {
            2 => ", for perfect play by both sides",
            _ => coach::CROWDED_BASIS,
        };
        let rest = match (self.exact, self.samples, self.exhaustive) {
            (true, 1, _) => format!("exact{play}"),
            (true, ..) => format!("exact{play}, in all {ways}"),
            (false, 1, _) => "estimates".into(),
            (false, _, true) => format!("estimates, averaged over all {ways}"),
            (false, _, false) => format!("estimates, averaged over {ways} at random"),
        };
        format!("These figures are {rest}.")
    }

    fn mean(position: Position, analyses: &[Analysis], weights: &[f64], exhaustive: bool) -> Self {
        // The legal moves depend on the zones alone, so every completion has the same.
        let (first, mover) = (&analyses[0].moves, position.turn().index());
        let rows: HashMap<_, _> = first.iter().map(|value| value.mv).zip(0..).collect();
        let mut outcomes: Vec<_> = first.iter().map(|it| (it.mv, it.win_chances.clone())).collect();
        let mut is_alike = true;
        for (analysis, weight) in analyses.iter().zip(weights) {
            for value in &analysis.moves {
                let row: usize = rows[&value.mv];
                // Summing differences keeps a figure on which all agree free of rounding errors.
                for (seat, mean) in outcomes[row].1.iter_mut().enumerate() {
                    let difference = value.win_chances[seat] - first[row].win_chances[seat];
                    *mean = (*mean + weight * difference).clamp(0.0, 1.0);
                    is_alike &= difference == 0.0;
                }
            }
        }
        outcomes.sort_by(|a, b| b.1[mover].total_cmp(&a.1[mover]));
        Self {
            position,
            moves: outcomes.iter().map(|(mv, means)| (*mv, means[mover])).collect(),
            win_chances: outcomes.swap_remove(0).1,
            exact: exhaustive && is_alike && analyses.iter().all(|analysis| analysis.exact),
            samples: analyses.len(),
            exhaustive,
            only: (analyses.len() == 1).then(|| analyses[0].clone()),
        }
    }
}

/// The figures and their [basis](Estimate::basis), without the position.
impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = |(mv, chance): &(Move, f64)| {
            let mut value = json!({ "move": mv, "win_probability": chance });
            if let Some(place) = self.mean_place(*mv) {
                value["mean_place"] = place.into();
            }
            value
        };
        let figures = json!({
            "moves": self.moves.iter().map(value).collect::<Vec<_>>(),
            "win_chances": self.win_chances,
            "exact": self.exact,
            "samples": self.samples,
            "exhaustive": self.exhaustive,
            "basis": self.basis(),
        });
        figures.serialize(serializer)
    }
}

impl Sketch {
    /// Analyses every completion if there are few, and otherwise a random sample of them. They
    /// share `budget`.
    pub fn analyze(
        &self,
        evaluator: &dyn Evaluator,
        budget: Budget,
        rng: &mut Rng,
        interrupt: Interrupt,
    ) -> Result<Estimate, SketchError> {
        let affordable = match budget {
            Budget::Sims(sims) => sims / SIMS_A_SAMPLE,
            Budget::Millis(millis) => millis / MILLIS_A_SAMPLE,
            _ => 0,
        };
        let samples = affordable.clamp(*SAMPLES.start(), *SAMPLES.end());
        let unknown = self.unknown()?;
        let all = unknown.enumerate((MORE_IF_EXHAUSTIVE * samples).min(*SAMPLES.end()) as usize);
        let exhaustive = all.is_some();
        let sample = |_| (unknown.sample(rng), 1.0 / f64::from(samples));
        let (ways, weights): (Vec<_>, Vec<_>) =
            all.unwrap_or_else(|| (0..samples).map(sample).collect()).into_iter().unzip();
        let positions = ways.into_iter().map(|way| self.complete(way));
        let positions = positions.collect::<Result<Vec<_>, _>>()?;

        let share = match budget {
            Budget::Sims(sims) => Budget::Sims(sims.div_ceil(positions.len() as u32)),
            Budget::Millis(millis) => Budget::Millis(millis.div_ceil(positions.len() as u32)),
            other => other,
        };
        let mut streams: Vec<_> = positions[1..].iter().map(|_| Rng::new(rng.seed())).collect();
        let shown = self.fill_in(&mut rng.clone())?;
        let decisions = positions.iter().zip(std::iter::once(rng).chain(&mut streams));
        let mut decisions: Vec<_> = decisions
            .map(|(position, rng)| Decision::new(position, rng).with_interrupt(interrupt))
            .collect();
        let analyses = analyze_batch(evaluator, share, &mut decisions)?;
        Ok(Estimate::mean(shown, &analyses, &weights, exhaustive))
    }
}
