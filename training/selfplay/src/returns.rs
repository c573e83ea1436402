//! Value targets: λ-returns of what every seat is paid, worked out backwards from the outcome.

/// The estimated values at one step of a game, by seat.
#[derive(Clone, Debug)]
pub(crate) struct ValueEstimate {
    /// The mean over all that could have happened.
    pub(crate) expected: Vec<f32>,
    /// The estimate for what did happen.
    pub(crate) taken: Vec<f32>,
    /// How much of the later surprise flows back through this step.
    pub(crate) trace: f32,
}

impl ValueEstimate {
    /// A step whose other outcomes were not weighed, which gives the plain λ-return.
    pub(crate) fn plain(win_chances: &[f32], trace: f32) -> Self {
        Self { expected: win_chances.into(), taken: win_chances.into(), trace }
    }
}

/// `expected + trace * (the next step's return - taken)` for each step, and then the outcome.
///
/// The gap between `taken` and `expected` is the luck of a card or of an exploring move. Its mean
/// is zero, so leaving it out removes noise and adds no bias.
pub(crate) fn returns(estimates: &[ValueEstimate], outcome: &[f32]) -> Vec<Vec<f32>> {
    let (players, mut returns) = (outcome.len(), vec![outcome.to_vec()]);
    for ValueEstimate { expected, taken, trace } in estimates.iter().rev() {
        let next = &returns[returns.len() - 1];
        returns.push(
            (0..players).map(|seat| expected[seat] + trace * (next[seat] - taken[seat])).collect(),
        );
    }
    returns.reverse();
    returns
}

pub(crate) fn mean<'a>(weighted: impl Iterator<Item = (f32, &'a [f32])>) -> Vec<f32> {
    let mut mean = Vec::new();
    for (weight, chances) in weighted {
        mean.resize(chances.len(), 0.0);
        mean.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += weight * chance);
    }
    mean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_return_mixes_the_estimate_with_what_follows() {
        let estimates =
            [ValueEstimate::plain(&[0.5, 0.5], 0.5), ValueEstimate::plain(&[0.25, 0.75], 0.5)];
        assert_eq!(
            returns(&estimates, &[1.0, 0.0]),
            [[0.5625, 0.4375], [0.625, 0.375], [1.0, 0.0]]
        );
    }

    #[test]
    fn with_exact_values_the_return_does_not_depend_on_the_card() {
        for taken in [[1.0, 0.0], [0.0, 1.0]] {
            let last_card =
                ValueEstimate { expected: vec![0.25, 0.75], taken: taken.into(), trace: 1.0 };
            assert_eq!(returns(&[last_card], &taken)[0], [0.25, 0.75]);
        }
    }
}
