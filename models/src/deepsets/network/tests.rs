use peace_env::{Game, Rng, Rules};
use rand::RngExt;

use super::*;
use crate::Model;
use crate::kernels::Matrix;

/// The length to which the quantised kernels scale a row of inputs or a column of weights.
const QUANTISED_LENGTH: f32 = 32_000.0;

fn one_game(architecture: Architecture, rng: &mut Rng) -> Inputs {
    let mut inputs = Inputs::default();
    let mut game = Game::new(Rules::standard(5).unwrap(), Rng::new(2));
    while let Some(mv) = game.position().legal_moves().sample(rng) {
        inputs.push(game.position(), architecture, View::Counted);
        game.play(mv).unwrap();
    }
    inputs
}

fn numbers(out: Evaluations) -> Vec<f32> {
    out.moves.iter().map(|choice| choice.logit).chain(out.values).collect()
}

fn answers(network: &Network, inputs: &Inputs) -> Vec<f32> {
    let mut out = Evaluations::new();
    network.run(inputs, &mut Scratch::default(), &mut out);
    numbers(out)
}

#[test]
fn the_portable_code_agrees_with_this_cpus_vector_code_at_every_kind_of_width() {
    let rng = &mut Rng::new(1);
    for (width, architecture) in
        [48, 80, 96, 176].into_iter().flat_map(|it| Architecture::ALL.map(|kind| (it, kind)))
    {
        let inputs = one_game(architecture, rng);
        let shape = Shape::new(width, 2).unwrap().with_architecture(architecture);
        let weights = shape.random_weights(rng);
        let answers = |pack| answers(&Network::packed_by(pack, shape, &weights), &inputs);
        let portable = answers(Blocks::portable);
        for fast in [answers(Blocks::fastest), answers(Blocks::fastest_without_avx512)] {
            assert!(fast.len() > 1000 && fast.len() == portable.len());
            assert!(fast.iter().zip(&portable).all(|(fast, slow)| (fast - slow).abs() < 1e-4));
            assert!(fast == portable || !cfg!(target_arch = "aarch64"));
        }
    }
}

/// Moves every `step`th number by up to half of the unit that quantising them would have.
fn dither(numbers: &mut [f32], step: usize, rng: &mut Rng) {
    let length = numbers.iter().step_by(step).map(|number| number * number).sum::<f32>().sqrt();
    for number in numbers.iter_mut().step_by(step) {
        *number += rng.random_range(-0.5..0.5) * length / QUANTISED_LENGTH;
    }
}

/// The float path, with an error in each dense layer's weights and inputs as rounding would make.
fn dithered_answers(model: &Model, inputs: &Inputs, rng: &mut Rng) -> Vec<f32> {
    let (shape, mut weights) = (model.shape(), Vec::new());
    for (tensor, part) in shape.split(model.weights()) {
        let (mut part, columns) = (part.to_vec(), tensor.size[1]);
        if tensor.name.starts_with("block") && !tensor.name.ends_with("bias") {
            (0..columns).for_each(|column| dither(&mut part[column..], columns, rng));
        }
        weights.extend(part);
    }
    let (network, mut out) = (Network::unquantised(shape, &weights), Evaluations::new());
    let Blocks::Portable(blocks) = &network.blocks else { unreachable!() };
    let accumulate = |dense: &Matrix, from: &[Lane], to: &mut [Lane]| {
        let mut numbers: Vec<f32> = from.iter().flat_map(|lane| lane.0).collect();
        let row = numbers.len() / (to.len() / network.lanes);
        numbers.chunks_mut(row).for_each(|row| dither(row, 1, rng));
        dense.accumulate::<false>(&Lane::split(&numbers), to);
    };
    network.forward::<false, false, _>(
        blocks,
        inputs,
        &mut Scratch::default(),
        &mut out,
        accumulate,
    );
    numbers(out)
}

/// Rounding to whole numbers adds an error that is uniform within half a unit. Sending such errors
/// through the float path gives each output's own standard deviation, and so its bound.
///
/// With the deviation estimated from 32 trials, a gap over 7 of them has a chance under 1 in 10
/// million (Student's t). Wrong rounding or a bit less precision would double the typical gap.
#[test]
fn the_quantised_path_errs_no_more_than_rounding_to_16_bits_explains() {
    const TRIALS: usize = 32;
    /// What the order of 32-bit sums changes, as for the float path against tch.
    const FLOAT_ERROR: f32 = 1e-5;
    let (model, rng) = (Model::shipped(), &mut Rng::new(1));
    let inputs = one_game(model.shape().architecture(), rng);
    let answers =
        |pack| answers(&Network::packed_by(pack, model.shape(), model.weights()), &inputs);
    let exact = answers(Blocks::portable);
    let mut variances = vec![0.0; exact.len()];
    for _ in 0..TRIALS {
        for (index, dithered) in dithered_answers(&model, &inputs, rng).into_iter().enumerate() {
            variances[index] += (dithered - exact[index]).powi(2) / TRIALS as f32;
        }
    }
    for quantised in [answers(Blocks::fastest), answers(Blocks::fastest_without_avx512)] {
        let mut squares = 0.0;
        for ((quantised, exact), variance) in quantised.iter().zip(&exact).zip(&variances) {
            let (gap, bound) = ((quantised - exact).abs(), 7.0 * variance.sqrt() + FLOAT_ERROR);
            assert!(gap <= bound, "{quantised} is not within {bound} of {exact}");
            squares += gap * gap;
        }
        let ratio = (squares / variances.iter().sum::<f32>()).sqrt();
        assert!(ratio < 1.5, "the typical gap is {ratio} times what rounding explains");
    }
}
