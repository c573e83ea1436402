//! One game's evaluations, kept because each search meets positions that the last one met.

use std::hash::BuildHasher;
use std::sync::Mutex;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use peace_env::Position;
use peace_models::{Evaluations, Evaluator, EvaluatorError, Styles};
use smallvec::SmallVec;

/// It starts again at this many, as a game soon leaves its earlier positions behind.
const CAPACITY: usize = 2048;

/// It answers as the evaluator does.
pub(crate) struct Cached<'a> {
    evaluator: &'a dyn Evaluator,
    adapted: Option<Box<dyn Evaluator + 'a>>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    by_hash: HashMap<u64, usize>,
    evaluations: Evaluations,
    asked: Vec<usize>,
}

impl Known {
    fn forget(&mut self) {
        self.by_hash.clear();
        self.evaluations.clear();
    }
}

impl<'a> Cached<'a> {
    pub(crate) fn new(evaluator: &'a dyn Evaluator) -> Self {
        Self { evaluator, adapted: None, known: Mutex::default() }
    }

    /// From now on it answers as the evaluator does once it has adapted to `styles`.
    pub(crate) fn adapt(&mut self, styles: &Styles) {
        self.adapted = self.evaluator.adapted(styles);
        self.known.get_mut().expect("one thread plays a game").forget();
    }
}

impl Evaluator for Cached<'_> {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        let mut known = self.known.lock().expect("one thread plays a game");
        if known.evaluations.len() >= CAPACITY {
            known.forget();
        }
        let Known { by_hash, evaluations, asked } = &mut *known;
        let mut new = SmallVec::<[_; 16]>::new();
        asked.clear();
        for &position in positions {
            let index =
                by_hash.entry(FixedState::default().hash_one(position)).or_insert_with(|| {
                    new.push(position);
                    evaluations.len() + new.len() - 1
                });
            asked.push(*index);
        }
        self.adapted.as_deref().unwrap_or(self.evaluator).evaluate_batch(&new, evaluations)?;
        asked.iter().for_each(|&index| out.push_from(evaluations, index));
        Ok(())
    }

    fn batch_size(&self) -> usize {
        self.evaluator.batch_size()
    }
}

#[cfg(test)]
#[test]
fn it_answers_as_the_model_does_for_new_repeated_and_forgotten_positions() {
    use peace_env::{Game, Rng, Rules};

    let (model, mut rng) = (peace_models::Model::shipped(), Rng::new(1));
    let (cached, mut found, mut expected) =
        (Cached::new(&*model), Evaluations::new(), Evaluations::new());
    let mut positions = Vec::new();
    while positions.len() < CAPACITY + 200 {
        let mut game = Game::new(Rules::default(), Rng::new(rng.seed()));
        while let Some(mv) = game.position().legal_moves().sample(&mut rng) {
            positions.push(game.position().clone());
            game.play(mv).unwrap();
        }
    }
    for (index, new) in positions.iter().enumerate() {
        let batch = [new, &positions[rng.below(index + 1)], new];
        found.fill(&cached, &batch).unwrap();
        expected.fill(&*model, &batch).unwrap();
        for row in 0..3 {
            assert!(
                found.win_chances(row) == expected.win_chances(row)
                    && found.moves(row) == expected.moves(row)
            );
        }
    }
}
