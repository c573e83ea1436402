//! Making a trained network wider or deeper, without changing its answers.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use peace_models::Model;

/// The weights of `fresh`, an untrained model at least as large as `old`, with `old` inside them.
///
/// New units read from the old ones, but start with no say in them or in the answers.
pub(crate) fn grow(old: &Model, fresh: &Model) -> Result<Vec<f32>> {
    let (from, to) = (old.shape(), fresh.shape());
    ensure!(
        to.architecture() == from.architecture(),
        "the model to start from has the architecture {}, which cannot change",
        from.architecture().name()
    );
    ensure!(
        to.width() >= from.width() && to.blocks() >= from.blocks(),
        "the model to start from has a width of {} and {} blocks, and a network cannot shrink",
        from.width(),
        from.blocks()
    );
    let known: HashMap<_, _> = from
        .split(old.weights())
        .map(|(tensor, weights)| (tensor.name, (tensor.size, weights)))
        .collect();
    let mut grown = Vec::new();
    for (tensor, fresh) in to.split(fresh.weights()) {
        let (name, [rows, columns]) = (&tensor.name, tensor.size);
        // A context has two sets of rows, each with one for every unit.
        let sets = if name.ends_with(".context") { 2 } else { 1 };
        let weight = |(index, &fresh): (usize, &f32)| {
            let (row, column) = (index / columns, index % columns);
            let Some(&([old_rows, old_columns], old)) = known.get(name) else {
                return if name.ends_with(".out") { 0.0 } else { fresh };
            };
            let (set, unit, old_units) =
                (row / (rows / sets), row % (rows / sets), old_rows / sets);
            match (column < old_columns, unit < old_units) {
                (true, true) => old[(set * old_units + unit) * old_columns + column],
                (false, _) if !tensor.is_head() => fresh,
                _ => 0.0,
            }
        };
        grown.extend(fresh.iter().enumerate().map(weight));
    }
    Ok(grown)
}

#[cfg(test)]
mod tests {
    use peace_env::{Game, Rng, Rules};
    use peace_models::{Architecture, Evaluations, Shape};

    use super::*;

    #[test]
    fn a_grown_network_answers_as_before_and_none_shrinks() {
        let shape = Shape::default().with_architecture(Architecture::Deepsets2);
        let second = Model::random(shape, Model::shipped().view(), &mut Rng::new(3));
        let large = second.weights().iter().map(|weight| 2.0 * weight).collect();
        let second = Model::from_weights(shape, second.view(), large, ().into()).unwrap();
        assert_grows(&Model::shipped());
        assert_grows(&Model::first_release());
        assert_grows(&second);
        assert!(
            grow(&second, &Model::first_release()).unwrap_err().to_string().contains("deepsets2")
        );
    }

    fn assert_grows(old: &Model) {
        let random = |width, blocks| {
            let shape =
                Shape::new(width, blocks).unwrap().with_architecture(old.shape().architecture());
            Model::random(shape, old.view(), &mut Rng::new(1))
        };
        let fresh = random(old.shape().width() + 32, old.shape().blocks() + 1);
        let grown =
            Model::from_weights(fresh.shape(), old.view(), grow(old, &fresh).unwrap(), ().into())
                .unwrap();
        let game = Game::new(Rules::default(), Rng::new(2));
        let [before, after] = [old, &grown].map(|model| {
            let mut answers = Evaluations::new();
            model.evaluate([game.position()], &mut answers);
            answers
                .moves(0)
                .iter()
                .map(|choice| choice.logit)
                .chain(answers.win_chances(0).iter().copied())
                .collect::<Vec<_>>()
        });
        assert!(before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1e-2));
        assert!(grow(old, &random(16, 1)).is_err());
    }
}
