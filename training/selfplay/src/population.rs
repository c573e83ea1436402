//! Rivals with ways of their own, drawn afresh for each game, so that a network learns to read any.

use peace_agents::{Heuristic, Variation};
use peace_env::{Move, MoveClass, Position, Rank, Rng};
use peace_models::{Evaluations, HABITS, for_each_habits, softmax};
use rand::RngExt;

use crate::Job;
use crate::league::draw;

/// The share of personas that have likes and dislikes, of those whose judge plays well.
const QUIRKY: f64 = 0.5;
/// The share of personas that overlook moves, as people do.
const CARELESS: f64 = 0.35;
/// The share of personas that go for the leader or for the weakest, which decides who is safe.
const PARTISAN: f64 = 0.35;
/// What an overlooked move loses, so that it is played only when every move was overlooked.
const OVERLOOKED: f32 = 100.0;
/// The heuristic's points for one logit.
const POINTS: f32 = 100.0;

/// Whose judgement of the moves a persona starts from.
#[derive(Clone, Copy, Debug)]
enum Judge {
    Network,
    Heuristic(Variation),
    Greedy,
    Nobody,
}

/// A rival for one game: a judge's logits, with likes and dislikes added.
#[derive(Clone, Debug)]
pub(crate) struct Persona {
    judge: Judge,
    by_habit: [f32; HABITS],
    /// For taking a card of each rank.
    by_rank: [f32; Rank::COUNT],
    /// For each card that a capture's victim holds.
    by_size: f32,
    /// How often it overlooks a capture, a tie, a sacrifice and a pass.
    oversights: [f64; 4],
    /// 0 always takes the best move.
    temperature: f32,
}

impl Persona {
    /// The network that is learning, with no history and no search.
    pub(crate) fn network(rng: &mut Rng) -> Self {
        let temperature = if rng.random_bool(0.7) { 0.0 } else { 1.0 };
        let (by_habit, by_rank, by_size, oversights) = Default::default();
        Self { judge: Judge::Network, by_habit, by_rank, by_size, oversights, temperature }
    }

    pub(crate) fn random(rng: &mut Rng) -> Self {
        let variation = Variation { seed: rng.seed(), spread: rng.random_range(0.1..1.5) };
        let judges = [Judge::Network, Judge::Heuristic(variation), Judge::Greedy, Judge::Nobody];
        let judge = judges[draw([0.36, 0.36, 0.16, 0.12].into_iter(), rng)];
        let is_quirky = matches!(judge, Judge::Greedy | Judge::Nobody) || rng.random_bool(QUIRKY);
        let (strength, share) = (rng.random_range(0.0_f32..1.8).exp(), rng.random_range(0.05..0.5));
        let mut quirk = |scale: f32| match is_quirky && rng.random_bool(share) {
            true => scale * strength * rng.random_range(-1.0..1.0),
            false => 0.0,
        };
        let (by_habit, by_rank) = ([(); _].map(|()| quirk(1.0)), [(); _].map(|()| quirk(0.5)));
        let oversights = match rng.random_bool(CARELESS) {
            true => [0.6, 1.0, 1.0, 1.0].map(|most| rng.random_range(0.0..most)),
            false => [0.0; 4],
        };
        let temperature = if rng.random_bool(0.6) { 0.0 } else { rng.random_range(0.2..1.8) };
        let by_size = if rng.random_bool(PARTISAN) { rng.random_range(-2.0..2.0) } else { 0.0 };
        Self { judge, by_habit, by_rank, by_size, oversights, temperature }
    }

    /// `position` must wait for a move.
    pub(crate) fn choose(
        &self,
        job: &Job,
        position: &Position,
        scratch: &mut Evaluations,
        rng: &mut Rng,
    ) -> Move {
        let (mut moves, mut logits, mut biases) = (Vec::new(), Vec::new(), Vec::new());
        for_each_habits(position, |class, mv, habits| {
            moves.push(mv);
            let is_overlooked = rng.random_bool(self.oversight(class));
            biases.push(match class {
                MoveClass::Win(seat, _) if !is_overlooked => {
                    Some(self.by_size * position[seat].cards() as f32)
                }
                _ => None,
            });
            logits.push(self.liking(class, habits) - OVERLOOKED * f32::from(is_overlooked));
        });
        // Its favourite victim counts as 0, so that it captures no more often for having one.
        let favourite = biases.iter().flatten().copied().fold(f32::MIN, f32::max);
        for (logit, bias) in logits.iter_mut().zip(biases) {
            *logit += bias.map_or(0.0, |bias| bias - favourite);
        }
        let mut judged = logits.iter_mut();
        let mut add = |logit: f32| *judged.next().expect("both list every class") += logit;
        match self.judge {
            Judge::Network => {
                job.evaluate([position], scratch);
                scratch.moves(0).iter().for_each(|choice| add(choice.logit));
            }
            Judge::Heuristic(variation) => {
                Heuristic::for_each_score(position, variation, |points| add(points / POINTS))
            }
            Judge::Greedy | Judge::Nobody => {}
        }
        // The floor breaks exact ties at random.
        logits.iter_mut().for_each(|logit| *logit /= self.temperature.max(1e-3));
        softmax(&mut logits);
        moves[draw(logits.into_iter().map(f64::from), rng)]
    }

    fn oversight(&self, class: MoveClass) -> f64 {
        let [capture, tie, sacrifice, pass] = self.oversights;
        match class {
            MoveClass::Win(..) => capture,
            MoveClass::Tie(..) | MoveClass::Blind(..) => tie,
            MoveClass::Loss(..) => sacrifice,
            MoveClass::Pass => pass,
            _ => 0.0,
        }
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

#[cfg(test)]
#[test]
fn a_partisan_takes_from_the_largest_or_the_smallest_and_captures_no_less_often() {
    use peace_env::{Game, Rules};

    let (model, league) =
        (&peace_models::Model::shipped(), &crate::League::self_play(Rules::default()));
    let (reward, interrupt) = Default::default();
    let job = Job { model, reward, league, seed: 1, games: 0..1, interrupt };
    let (mut game, mut rng) = (Game::new(Rules::default(), Rng::new(1)), Rng::new(2));
    let plain = Persona { judge: Judge::Greedy, temperature: 0.0, ..Persona::network(&mut rng) };
    let mut choices = 0;
    while let Some(next) = game.position().legal_moves().sample(&mut rng) {
        let position = game.position();
        let victims_cards = |mv| match position.class_of(mv) {
            Some(MoveClass::Win(seat, _)) => Some(position[seat].cards()),
            _ => None,
        };
        let [smallest, largest] = [-9.0, 9.0].map(|by_size| {
            let persona = Persona { by_size, ..plain.clone() };
            victims_cards(persona.choose(&job, position, &mut Evaluations::new(), &mut rng))
        });
        let sizes: Vec<_> = position.legal_moves().iter().filter_map(victims_cards).collect();
        assert_eq!((smallest.as_ref(), largest.as_ref()), (sizes.iter().min(), sizes.iter().max()));
        choices += usize::from(smallest != largest);

        // With the same oversights, a partisan captures exactly when anybody else would.
        let seed = rng.random();
        let [impartial, partisan] = [0.0, 9.0].map(|by_size| {
            let persona = Persona { by_size, oversights: [0.5, 0.0, 0.0, 0.0], ..plain.clone() };
            let mv = persona.choose(&job, position, &mut Evaluations::new(), &mut Rng::new(seed));
            victims_cards(mv).is_some()
        });
        assert_eq!(impartial, partisan);
        game.play(next).unwrap();
    }
    assert!(choices > 5);
}
