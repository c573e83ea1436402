//! Rivals with ways of their own, drawn afresh for each game, so that a network learns to read any.

use peace_agents::Heuristic;
use peace_env::{Move, MoveClass, Position, Rank, Rng};
use peace_models::{Evaluations, HABITS, for_each_habits, softmax};
use rand::RngExt;

use crate::Job;
use crate::league::draw;

/// So many personas play another way once the main pile is gone.
const TURNCOATS: f64 = 0.2;
/// The heuristic's points for one logit.
const POINTS: f32 = 100.0;

/// Whose judgement of the moves a manner starts from.
#[derive(Clone, Copy, Debug)]
enum Judge {
    Network,
    Heuristic,
    Greedy,
    Nobody,
}

/// One way to play: a judge's logits, with likes and dislikes added.
#[derive(Clone, Debug)]
struct Manner {
    judge: Judge,
    by_habit: [f32; HABITS],
    /// For taking a card of each rank.
    by_rank: [f32; Rank::COUNT],
    /// 0 always takes the best move.
    temperature: f32,
}

/// A rival for one game: its manner while the main pile lasts, and after.
#[derive(Clone, Debug)]
pub(crate) struct Persona([Manner; 2]);

impl Persona {
    /// The network that is learning, with no history and no search.
    pub(crate) fn network(rng: &mut Rng) -> Self {
        let temperature = if rng.random_bool(0.7) { 0.0 } else { 1.0 };
        let (by_habit, by_rank) = Default::default();
        let manner = Manner { judge: Judge::Network, by_habit, by_rank, temperature };
        Self([manner.clone(), manner])
    }

    pub(crate) fn random(rng: &mut Rng) -> Self {
        let early = Manner::random(rng);
        let late = if rng.random_bool(TURNCOATS) { Manner::random(rng) } else { early.clone() };
        Self([early, late])
    }

    /// `position` must wait for a move.
    pub(crate) fn choose(
        &self,
        job: &Job,
        position: &Position,
        scratch: &mut Evaluations,
        rng: &mut Rng,
    ) -> Move {
        let manner = &self.0[usize::from(position.main_pile() == 0)];
        let (mut moves, mut logits) = (Vec::new(), Vec::new());
        for_each_habits(position, |class, mv, habits| {
            moves.push(mv);
            logits.push(manner.liking(class, habits));
        });
        let mut judged = logits.iter_mut();
        let mut add = |logit: f32| *judged.next().expect("both list every class") += logit;
        match manner.judge {
            Judge::Network => {
                job.evaluate([position], scratch);
                scratch.moves(0).iter().for_each(|choice| add(choice.logit));
            }
            Judge::Heuristic => Heuristic::for_each_score(position, |points| add(points / POINTS)),
            Judge::Greedy | Judge::Nobody => {}
        }
        // The floor breaks exact ties at random.
        logits.iter_mut().for_each(|logit| *logit /= manner.temperature.max(1e-3));
        softmax(&mut logits);
        moves[draw(logits.into_iter().map(f64::from), rng)]
    }
}

impl Manner {
    fn random(rng: &mut Rng) -> Self {
        let judges = [Judge::Network, Judge::Heuristic, Judge::Greedy, Judge::Nobody];
        let judge = judges[draw([0.3, 0.3, 0.25, 0.15].into_iter(), rng)];
        let (strength, share) = (rng.random_range(0.0_f32..1.8).exp(), rng.random_range(0.05..0.5));
        let mut quirk = |scale: f32| match rng.random_bool(share) {
            true => scale * strength * rng.random_range(-1.0..1.0),
            false => 0.0,
        };
        let (by_habit, by_rank) = ([(); _].map(|()| quirk(1.0)), [(); _].map(|()| quirk(0.5)));
        let temperature = if rng.random_bool(0.45) { 0.0 } else { rng.random_range(0.2..1.8) };
        Self { judge, by_habit, by_rank, temperature }
    }

    fn liking(&self, class: MoveClass, habits: u32) -> f32 {
        let shown = self.by_habit.iter().enumerate().filter(|(habit, _)| habits >> habit & 1 == 1);
        let prize = match class {
            MoveClass::Win(_, rank) => self.by_rank[rank.index()],
            _ => 0.0,
        };
        let plain = match (self.judge, class) {
            (Judge::Greedy, MoveClass::Win(_, rank)) => 3.0 + 0.3 * rank.index() as f32,
            (Judge::Greedy, MoveClass::Flip) => 1.5,
            (Judge::Greedy, MoveClass::Tie(..) | MoveClass::Blind(..)) => -1.0,
            (Judge::Greedy, MoveClass::Loss(..)) => -3.0,
            (Judge::Nobody, MoveClass::Loss(..)) => -1.0,
            _ => 0.0,
        };
        plain + prize + shown.map(|(_, liking)| liking).sum::<f32>()
    }
}
