//! The parts that losses are made of.

use peace_selfplay::PolicyTarget;
use tch::{Kind, TchError, Tensor};

use crate::batch::pad;

/// A loss, summed over samples.
pub(crate) struct Loss {
    pub(crate) sum: Tensor,
    /// The KL divergence from the targets, or for a drawn move from the policy that played.
    pub(crate) kl: f64,
}

/// The samples of a batch that have a policy target.
pub(crate) struct Policies<'a> {
    pub(crate) targets: Vec<&'a PolicyTarget>,
    /// `[targets, classes of move]`: the logarithms of the network's probabilities.
    pub(crate) logs: &'a Tensor,
}

impl Policies<'_> {
    /// What `pick` takes from the targets, and the rows of `logs` that it is for.
    pub(crate) fn select<T>(
        &self,
        pick: impl Fn(&PolicyTarget) -> Option<T>,
    ) -> Result<(Vec<T>, Tensor), TchError> {
        let picked = self.targets.iter().zip(0..).filter_map(|(it, row)| Some((row, pick(it)?)));
        let (rows, picked): (Vec<i64>, _) = picked.unzip();
        let rows = Tensor::f_from_slice(&rows)?.f_to(self.logs.device())?;
        Ok((picked, self.logs.f_index_select(0, &rows)?))
    }
}

pub(crate) fn sum(tensor: Tensor) -> Result<Tensor, TchError> {
    tensor.f_sum(Kind::Float)
}

pub(crate) fn number(tensor: &Tensor) -> Result<f64, TchError> {
    tensor.f_double_value(&[])
}

/// Padding has a logarithm of 0, so it adds nothing.
pub(crate) fn entropy(logs: &Tensor) -> Result<Tensor, TchError> {
    sum(logs.f_exp()?.f_mul(logs)?)?.f_neg()
}

pub(crate) fn cross_entropy(targets: &[Vec<f32>], logs: &Tensor) -> Result<Loss, TchError> {
    let targets = pad(targets, 0.0, logs.device())?;
    let loss = sum(targets.f_mul(&logs.f_narrow(1, 0, targets.size()[1])?)?)?.f_neg()?;
    // With the luck taken out, a single target can fall below zero.
    let kl = number(&loss)? + number(&sum(targets.f_xlogy(&targets.f_abs()?)?)?)?;
    Ok(Loss { sum: loss, kl })
}
