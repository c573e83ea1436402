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
        let (name, columns) = (&tensor.name, tensor.size[1]);
        let (is_head, reads_states) = (tensor.is_head(), name.starts_with("block."));
        let weight = |(index, &fresh): (usize, &f32)| {
            let (row, column) = (index / columns, index % columns);
            let Some(&([_, old_columns], old)) = known.get(name) else {
                return if name.ends_with(".out") { 0.0 } else { fresh };
            };
            // A block's rows are units, and `context` has two sets of them.
            let (set, unit) = (row / to.width(), row % to.width());
            match (column < old_columns, reads_states) {
                (false, _) => {
                    if is_head {
                        0.0
                    } else {
                        fresh
                    }
                }
                (true, false) => old[row * old_columns + column],
                (true, true) if unit < from.width() => {
                    old[(set * from.width() + unit) * old_columns + column]
                }
                (true, true) => 0.0,
            }
        };
        grown.extend(fresh.iter().enumerate().map(weight));
    }
    Ok(grown)
}

#[cfg(test)]
mod tests {
    use peace_env::{Game, Rng, Rules};
    use peace_models::{Evaluations, Shape};

    use super::*;

    #[test]
    fn a_grown_network_answers_as_before_and_none_shrinks() {
        let old = Model::shipped();
        let random = |width, blocks| {
            Model::random(Shape::new(width, blocks).unwrap(), old.view(), &mut Rng::new(1))
        };
        let fresh = random(old.shape().width() + 32, old.shape().blocks() + 1);
        let grown =
            Model::from_weights(fresh.shape(), old.view(), grow(&old, &fresh).unwrap(), ().into())
                .unwrap();
        let game = Game::new(Rules::default(), Rng::new(2));
        let [before, after] = [&*old, &grown].map(|model| {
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
        assert!(grow(&old, &random(16, 1)).is_err());
    }
}
