//! Any evaluator, in batches; and giving up when interrupted.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use peace_agents::search::{self, Settings};
use peace_agents::{
    AgentSpec, Budget, Greedy, Policy, Search, analyze, analyze_batch, analyze_played,
};
use peace_env::{Agent, Decision, Interrupt, Interrupted, Move, Position, Rng, Rules};
use peace_models::{Evaluations, Evaluator, EvaluatorError, Model};

use crate::search::play;

struct Scripted<F>(F);

impl<F> Evaluator for Scripted<F>
where
    F: Fn(&[&Position], &mut Evaluations) -> Result<(), EvaluatorError> + Send + Sync,
{
    fn evaluate_batch(
        &self,
        all: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        self.0(all, out)
    }
}

fn scripted(
    answer: impl Fn(&[&Position], &mut Evaluations) -> Result<(), EvaluatorError>
    + Send
    + Sync
    + 'static,
) -> Arc<dyn Evaluator> {
    Arc::new(Scripted(answer))
}

/// The shipped model, and the size of each batch that it gets.
fn watched() -> (Arc<dyn Evaluator>, Arc<Mutex<Vec<usize>>>) {
    let sizes = Arc::new(Mutex::new(Vec::new()));
    let seen = sizes.clone();
    let evaluator = scripted(move |positions, out| {
        seen.lock().unwrap().push(positions.len());
        Model::shipped().evaluate_batch(positions, out)
    });
    (evaluator, sizes)
}

fn with_decisions<T>(positions: &[Position], work: impl FnOnce(&mut [Decision]) -> T) -> T {
    let mut rngs = vec![Rng::new(1); positions.len()];
    let pairs = positions.iter().zip(&mut rngs);
    work(&mut pairs.map(|(position, rng)| Decision::new(position, rng)).collect::<Vec<_>>())
}

#[test]
fn searches_share_batches_and_find_what_each_would_alone() {
    let positions = play(Rules::default(), 3, &Greedy);
    let (budget, model, (evaluator, sizes)) = (Budget::Sims(24), Model::shipped(), watched());
    let together = Search::with_evaluator(evaluator.clone(), budget);
    let alone = Search::new(model.clone(), budget);
    let moves = with_decisions(&positions, |all| together.choose_batch(all));
    for (position, mv) in positions.iter().zip(moves) {
        assert_eq!(mv.ok(), alone.choose(position, &mut Rng::new(1)).ok());
    }
    let calls = std::mem::take(&mut *sizes.lock().unwrap());
    assert!(calls.len() == 25 && calls[0] > 80, "{calls:?}");

    let analyses = with_decisions(&positions, |all| analyze_batch(&*evaluator, budget, all));
    let each = positions.iter().map(|it| analyze(it, &model, budget, &mut Rng::new(1)));
    assert_eq!(analyses.unwrap(), each.collect::<Vec<_>>());
    assert!(sizes.lock().unwrap()[0] > 80);

    let mut noisy = Settings::new(budget);
    noisy.noise = 1.0;
    let run = |some: &[Position]| with_decisions(some, |all| search::run(&*model, &noisy, all));
    let each = positions.chunks(1).flat_map(|one| run(one).unwrap());
    assert_eq!(run(&positions).unwrap(), each.collect::<Vec<_>>());
}

#[test]
fn a_wrong_answer_is_an_error_that_names_its_cause() {
    let positions = play(Rules::default(), 3, &Greedy);
    let answering = |chance: f32, logit: f32| {
        scripted(move |all, out| {
            Ok(all.iter().try_for_each(|it| out.push(it, |_| chance, |_| logit))?)
        })
    };
    let end = positions.last().unwrap().clone();
    let cases = [
        (scripted(|_, _| Err("out of memory".into())), "out of memory"),
        (scripted(|_, _| Ok(())), "0 answers for 1 positions"),
        (scripted(move |_, out| Ok(out.push(&end, |_| 1.0, |_| 0.0)?)), "other positions"),
        (answering(f32::NAN, 0.0), "[NaN, NaN, NaN, NaN]"),
        (answering(0.0, 0.0), "sum above 0"),
        (answering(1.0, f32::NAN), "the logit of pass"),
    ];
    let choose = |evaluator: Arc<dyn Evaluator>| {
        let search = Search::with_evaluator(evaluator.clone(), Budget::Sims(8));
        let agents: [&dyn Agent; 2] = [&search, &Policy::with_evaluator(evaluator)];
        agents.map(|agent| agent.choose(&positions[0], &mut Rng::new(1)))
    };
    for (evaluator, cause) in cases {
        for refusal in choose(evaluator).map(|answer| answer.unwrap_err().to_string()) {
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
    assert!(choose(answering(7.0, f32::NEG_INFINITY)).iter().all(Result::is_ok));
}

#[test]
fn an_evaluator_may_itself_search() {
    let evaluator = scripted(|positions, out| {
        let _ =
            Search::new(Model::shipped(), Budget::Sims(2)).choose(positions[0], &mut Rng::new(1));
        Model::shipped().evaluate_batch(positions, out)
    });
    let position = &play(Rules::default(), 3, &Greedy)[60];
    let [nested, plain] = [evaluator, Model::shipped()].map(|evaluator| {
        Search::with_evaluator(evaluator, Budget::Sims(16)).choose(position, &mut Rng::new(1))
    });
    assert_eq!(nested.unwrap(), plain.unwrap());
}

#[test]
fn a_played_move_at_a_huge_table_is_judged_with_bounded_work() {
    let positions = &play(Rules::standard(100).unwrap(), 1, &Greedy)[..1];
    let (played, (evaluator, sizes)) =
        (positions[0].legal_moves().iter().last().unwrap(), watched());
    let judge =
        |all: &mut [Decision]| analyze_played(&*evaluator, Budget::Sims(400), all, &[played]);
    let moves = with_decisions(positions, judge).unwrap().remove(0).moves;
    // 400 simulations at ten seats cost as much as 47 at a hundred.
    assert_eq!(sizes.lock().unwrap().len(), 1 + 47);
    assert!(moves.iter().any(|value| value.mv == played));
    let favourite = Policy::new(Model::shipped()).choose(&positions[0], &mut Rng::new(1)).unwrap();
    assert!(moves.iter().any(|value| value.mv == favourite));
}

/// Each would think for many minutes.
#[test]
fn every_slow_agent_gives_up_when_it_is_interrupted() {
    let positions = play(Rules::standard(2).unwrap(), 3, &Greedy);
    let duel = positions.iter().find(|position| position.main_pile() == 0).unwrap();
    let last = positions.iter().rfind(|it| it.legal_moves().iter().any(|mv| mv == Move::Pass));
    let assert_gives_up = |position, work: &dyn Fn(Decision) -> Option<EvaluatorError>| {
        let (checks, rng) = (AtomicU32::new(0), &mut Rng::new(1));
        let is_due = || checks.fetch_add(1, Ordering::Relaxed) >= 100;
        let failure = work(Decision::new(position, rng).with_interrupt(Interrupt::when(&is_due)));
        assert!(failure.unwrap().is::<Interrupted>() && checks.into_inner() < 105);
    };
    for spec in ["mcts:ms=3600000", "mcts:sims=100000000", "search:ms=3600000"] {
        let agent = spec.parse::<AgentSpec>().unwrap().build().unwrap();
        for position in [duel, last.unwrap()] {
            assert_gives_up(position, &|mut decision| agent.decide(&mut decision).err());
        }
    }
    assert_gives_up(duel, &|decision| {
        analyze_batch(&*Model::shipped(), Budget::Sims(100_000_000), &mut [decision]).err()
    });
}
