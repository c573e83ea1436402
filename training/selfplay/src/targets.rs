//! A small search that picks a move and gives its targets.

use peace_agents::search::{self, Settings, advantage};
use peace_agents::{Budget, endgame};
use peace_env::{Decision, Interrupted, Move, Position, Rng};
use peace_models::{Evaluator, softmax};
use rand::RngExt;

use crate::Job;
use crate::league::draw;
use crate::returns::ValueEstimate;

/// The search of self-play. The trainer's configuration explains each field.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "they are documented where users set them")]
pub struct SearchConfig {
    pub sims: u32,
    pub late_sims: u32,
    pub late_starts: f64,
    pub considered: usize,
    pub solver_nodes: u64,
    pub sharpness: f32,
    pub prior_weight: f32,
    pub noise: f32,
    pub random_moves: f64,
    pub lambda: f32,
    pub remove_luck: bool,
}

/// The search that `peace bench` times. It stays as it is, so that releases can be compared.
impl Default for SearchConfig {
    fn default() -> Self {
        Self {
            sims: 12,
            late_sims: 12,
            late_starts: 0.0,
            considered: 12,
            solver_nodes: 0,
            sharpness: 25.0,
            prior_weight: 0.5,
            noise: 1.0,
            random_moves: 0.01,
            lambda: 0.9,
            remove_luck: true,
        }
    }
}

/// A move, the improved policy that it came from, and the search's values.
pub(crate) struct SearchTargets {
    pub(crate) mv: Move,
    pub(crate) policy: Vec<f32>,
    pub(crate) estimate: ValueEstimate,
}

impl SearchConfig {
    /// `position` must wait for a move.
    pub(crate) fn targets(
        &self,
        job: &Job,
        evaluator: &dyn Evaluator,
        position: &Position,
        rng: &mut Rng,
    ) -> Result<SearchTargets, Interrupted> {
        self.solve(job, position, rng)
            .map_or_else(|| self.search(job, evaluator, |it| it, position, rng), Ok)
    }

    /// The search alone, with settings that `adjust` may change.
    pub(crate) fn search(
        &self,
        job: &Job,
        evaluator: &dyn Evaluator,
        adjust: fn(Settings) -> Settings,
        position: &Position,
        rng: &mut Rng,
    ) -> Result<SearchTargets, Interrupted> {
        let Self { sims, late_sims, considered, sharpness, prior_weight, noise, .. } = *self;
        let sims = if position.main_pile() == 0 { late_sims } else { sims };
        let mut settings = adjust(Settings::for_self_play(Budget::Sims(sims)));
        (settings.considered, settings.noise) = (considered, noise);
        (settings.prior_weight, settings.value_weight) = (prior_weight, sharpness);
        let decision = Decision::new(position, rng).with_interrupt(job.interrupt);
        // A model always answers, so nothing else can go wrong.
        let found =
            search::run(evaluator, &settings, &mut [decision]).or(Err(Interrupted))?.remove(0);
        let expected = found.mean_values();
        // What follows a random move says nothing of the policy, so no surprise flows back.
        let (chosen, trace) = match rng.random_bool(self.random_moves) {
            true => (rng.below(found.moves.len()), 0.0),
            false => (found.chosen.expect("the position waits for a move"), self.lambda),
        };
        let estimate = ValueEstimate { expected, taken: found.values(chosen).into(), trace };
        Ok(SearchTargets { mv: found.moves[chosen], policy: found.policy, estimate })
    }

    /// The targets of perfect play, if the position is an endgame that is small enough.
    fn solve(&self, job: &Job, position: &Position, rng: &mut Rng) -> Option<SearchTargets> {
        // The solver's work about doubles with each card in play.
        let cards = 52 * position.rules().decks() - position.casualties().len();
        if cards > self.solver_nodes.checked_ilog2()? as usize {
            return None;
        }
        let solved = endgame::solve(position, self.solver_nodes).ok()?;
        let mut classes = Vec::new();
        position
            .for_each_class(|_, mv| classes.extend(solved.iter().find(|solved| solved.0 == mv)));
        let best = solved.first()?.1 as f32;
        let logit = |&(_, chance): &(Move, f64)| self.sharpness * advantage(chance as f32, best);
        let mut policy: Vec<_> = classes.iter().map(logit).collect();
        softmax(&mut policy);
        let chance = |seat| match seat == position.turn() {
            true => best,
            false => f32::from(position[seat].is_in()) * (1.0 - best),
        };
        let exact = job.values(position, &position.rules().seats().map(chance).collect::<Vec<_>>());
        let (mv, _) = classes[draw(policy.iter().copied().map(f64::from), rng)];
        Some(SearchTargets { mv, policy, estimate: ValueEstimate::plain(&exact, 0.0) })
    }
}
