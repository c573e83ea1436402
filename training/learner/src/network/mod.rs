//! The network in tch. It mirrors the one that plays, and a test holds the two together.

mod trunk;

use peace_models::deepsets::{MOVE_CLASSES, PolicyHead, Tensors};
use peace_models::{Architecture, Shape};
use tch::{Device, Kind, TchError, Tensor};

use crate::batch::{Batch, vector};

/// The weights, whose formulas are those of [`Tensors`].
#[derive(Debug)]
pub struct Network {
    architecture: Architecture,
    tensors: Tensors<Tensor>,
    /// The last of those tensors again, whose gradients autograd works out.
    heads: Vec<Tensor>,
}

/// Logarithms of probabilities, with 0 in place of padding.
#[derive(Debug)]
pub struct Prediction {
    /// `[positions, rows]`: the seats that are in, in turn order from the mover.
    pub win_chances: Tensor,
    /// Likewise their shares of the place reward, if the network predicts them.
    pub places: Option<Tensor>,
    /// `[positions that want a policy, classes of move]`
    pub policy: Tensor,
}

impl Network {
    /// `weights` must have the length that `shape` asks for.
    pub fn new(shape: Shape, weights: &[f32], device: Device) -> Result<Self, TchError> {
        Self::over(shape, &vector(weights, device)?, Kind::Float)
    }

    /// It shares the memory of `weights`. The seats' states are numbers of `kind`, and the answers
    /// always have full precision.
    pub(crate) fn over(shape: Shape, weights: &Tensor, kind: Kind) -> Result<Self, TchError> {
        let (mut start, mut heads) = (0, Vec::new());
        let tensors = shape.map_tensors(|tensor| {
            let [rows, columns] = tensor.size.map(|length| length as i64);
            let piece = weights.as_strided([rows, columns], [columns, 1], start);
            start += rows * columns;
            if !tensor.is_head() {
                return piece.to_kind(kind);
            }
            let piece = piece.detach().set_requires_grad(true);
            heads.push(piece.shallow_clone());
            piece
        });
        Ok(Self { architecture: shape.architecture(), tensors, heads })
    }

    /// The answers for `batch`.
    pub fn forward(&self, batch: &Batch) -> Result<Prediction, TchError> {
        let activations = trunk::forward(self.architecture, &self.tensors, batch)?;
        self.predict(&activations.states().f_to_kind(Kind::Float)?, batch)
    }

    /// The gradient of `loss` for every weight in order, and whatever else `loss` returns.
    pub(crate) fn gradient<T>(
        &self,
        batch: &Batch,
        loss: impl FnOnce(Prediction) -> Result<(Tensor, T), TchError>,
    ) -> Result<(Tensor, T), TchError> {
        let activations = trunk::forward(self.architecture, &self.tensors, batch)?;
        let kind = activations.states().kind();
        let states =
            activations.states().f_to_kind(Kind::Float)?.f_detach()?.f_set_requires_grad(true)?;
        let (loss, figures) = loss(self.predict(&states, batch)?)?;
        let wanted: Vec<_> = [&states].into_iter().chain(&self.heads).collect();
        let mut of_heads = Tensor::f_run_backward(&[loss], &wanted, false, false)?;
        let d_states = of_heads.remove(0).f_to_kind(kind)?;
        let of_trunk = activations.backward(&self.tensors, &batch.transposes()?, d_states)?;
        let flat: Result<Vec<_>, _> =
            of_trunk.iter().chain(&of_heads).map(|it| it.f_reshape(-1)).collect();
        Ok((Tensor::f_cat(&flat?, 0)?, figures))
    }

    fn predict(&self, states: &Tensor, batch: &Batch) -> Result<Prediction, TchError> {
        let shares = |head: &Tensor| batch.rows.log_softmax(&states.f_mv(&head.f_view(-1)?)?);
        Ok(Prediction {
            win_chances: shares(&self.tensors.value)?,
            places: self.tensors.place.as_ref().map(shares).transpose()?,
            policy: batch.moves.log_softmax(&self.move_logits(states, batch)?)?,
        })
    }

    fn move_logits(&self, states: &Tensor, batch: &Batch) -> Result<Tensor, TchError> {
        let Batch { positions, targets, .. } = batch;
        let states = states.f_narrow(0, 0, batch.policy_rows)?;
        // The backward pass of a gather is far quicker than that of `index_select`.
        let rows = |matrix: &Tensor, rows: &Tensor| {
            matrix.f_gather(
                0,
                &rows.f_unsqueeze(1)?.f_expand([-1, matrix.size2()?.1], false)?,
                false,
            )
        };
        let movers = rows(&states, &batch.movers.f_narrow(0, 0, batch.policies)?)?;
        match &self.tensors.policy {
            PolicyHead::Classes { target, mover, bias } => {
                let pick = |by_class: Tensor, rows: &Tensor| {
                    let places = rows.f_mul_scalar(MOVE_CLASSES as i64)?.f_add_(&batch.classes)?;
                    by_class.f_view(-1)?.f_gather(0, &places, false)
                };
                let by_target = pick(states.f_mm(&target.f_tr()?)?, targets)?;
                by_target.f_add(&pick(bias.f_addmm(&movers, &mover.f_tr()?)?, positions)?)
            }
            PolicyHead::Moves { features, target, mover, out } => {
                rows(&states.f_mm(target)?, targets)?
                    .f_add(&rows(&movers.f_mm(mover)?, positions)?)?
                    .f_addmm_(&batch.features, features)?
                    .f_relu_()?
                    .f_mv(&out.f_view(-1)?)
            }
        }
    }
}

#[cfg(test)]
#[test]
fn the_written_backward_pass_gives_the_gradient_that_autograd_gives() {
    use peace_env::{Game, Rng, Rules, View};

    let (mut rng, mut positions) = (Rng::new(1), Vec::new());
    let mut game = Game::new(Rules::standard(5).unwrap(), Rng::new(2));
    let mut styles = peace_models::Styles::new(game.position().rules(), peace_env::Seat(1));
    while let Some(mv) = game.position().legal_moves().sample(&mut rng) {
        positions.push(game.position().clone());
        styles.observe(game.position(), mv);
        game.play(mv).unwrap();
    }
    let positions: Vec<_> = positions.iter().collect();
    let loss = |answers: Prediction| {
        let places = answers.places.map_or(0.0_f32.into(), |places| places.cos().sum(None));
        answers.win_chances.sin().sum(None) + answers.policy.cos().sum(None) + places
    };
    // The larger weights take some hidden units beyond their clamp.
    for (architecture, scale, is_dense) in [
        (Architecture::Deepsets, 1.0, false),
        (Architecture::Deepsets2, 1.0, false),
        (Architecture::Deepsets2, 3.0, false),
        (Architecture::Deepsets3, 1.0, false),
        (Architecture::Deepsets3, 1.0, true),
    ] {
        let shape = Shape::new(32, 2).unwrap().with_architecture(architecture);
        let batch = |is_dense| {
            let inputs = peace_models::deepsets::SparseInputs::new(
                &positions,
                70,
                architecture,
                View::Counted,
            );
            let inputs = inputs.with_styles(positions.iter().map(|&it| (it, Some(&styles))));
            Batch::in_form(inputs, 70, Device::Cpu, is_dense).unwrap()
        };
        let model = peace_models::Model::random(shape, View::Counted, &mut rng);
        let weights = Tensor::from_slice(model.weights()) * scale;
        let network = Network::over(shape, &weights, Kind::Float).unwrap();
        let (written, ()) =
            network.gradient(&batch(is_dense), |answers| Ok((loss(answers), ()))).unwrap();

        let network = Network::over(shape, &weights.set_requires_grad(true), Kind::Float).unwrap();
        let wanted: Vec<_> = [&weights].into_iter().chain(&network.heads).collect();
        let parts = Tensor::run_backward(
            &[loss(network.forward(&batch(false)).unwrap())],
            &wanted,
            false,
            false,
        );
        let of_heads =
            Tensor::cat(&parts[1..].iter().map(|it| it.reshape(-1)).collect::<Vec<_>>(), 0);
        let of_trunk = parts[0].narrow(0, 0, (weights.numel() - of_heads.numel()) as i64);
        let both = [written, Tensor::cat(&[of_trunk, of_heads], 0)];
        let [written, expected] = both.map(|it| Vec::<f32>::try_from(it).unwrap());
        for ((tensor, written), (_, expected)) in shape.split(&written).zip(shape.split(&expected))
        {
            let largest = expected.iter().fold(0.0, |most, it| it.abs().max(most));
            let is_close =
                written.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-3 * largest);
            assert!(largest > 0.0 && is_close, "{architecture:?}: {}", tensor.name);
        }
    }
}
