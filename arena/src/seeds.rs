//! Figures of training runs that differ only in their seed.

use peace_env::ndarray::ArrayView1;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean over independent runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OverSeeds {
    /// The mean, or the difference of two.
    pub mean: f64,
    /// Its 95% interval, which takes at least two runs of each kind.
    pub ci95: Option<[f64; 2]>,
}

impl OverSeeds {
    /// The mean of `runs`, with Student's interval. `None` if there are none.
    pub fn mean(runs: &[f64]) -> Option<Self> {
        Some(Self::new(ArrayView1::from(runs).mean()?, &[runs]))
    }

    /// The mean of `first` less that of `second`, with Welch's interval.
    pub fn difference(first: &[f64], second: &[f64]) -> Option<Self> {
        let [one, other] = [first, second].map(|runs| ArrayView1::from(runs).mean());
        Some(Self::new(one? - other?, &[first, second]))
    }

    fn new(mean: f64, groups: &[&[f64]]) -> Self {
        if groups.iter().any(|runs| runs.len() < 2) {
            return Self { mean, ci95: None };
        }
        let (mut variance, mut spread) = (0.0, 0.0);
        for &runs in groups {
            let part = ArrayView1::from(runs).var(1.0) / runs.len() as f64;
            variance += part;
            spread += part * part / (runs.len() - 1) as f64;
        }
        // Equal runs leave the degrees of freedom undefined, and the interval a point.
        let student = StudentsT::new(0.0, 1.0, variance * variance / spread);
        let margin = student.map_or(0.0, |it| it.inverse_cdf(0.975) * variance.sqrt());
        Self { mean, ci95: Some([mean - margin, mean + margin]) }
    }
}

#[cfg(test)]
#[test]
fn the_intervals_are_those_of_scipy() {
    let (first, second) = ([0.58, 0.61, 0.56], [0.50, 0.55, 0.47, 0.52]);
    let cases = [
        (OverSeeds::mean(&first), [0.5208172, 0.6458494]),
        (OverSeeds::mean(&first[..2]), [0.4044069, 0.7855931]),
        (OverSeeds::difference(&first, &second), [0.0161215, 0.1305452]),
        (OverSeeds::mean(&[0.5, 0.5]), [0.5, 0.5]),
    ];
    for (found, [low, high]) in cases {
        let found = found.unwrap().ci95.unwrap();
        assert!((found[0] - low).abs() < 1e-6 && (found[1] - high).abs() < 1e-6, "{found:?}");
    }
    assert_eq!(OverSeeds::difference(&first, &[0.5]).unwrap().ci95, None);
    assert_eq!(OverSeeds::mean(&[]), None);
}
