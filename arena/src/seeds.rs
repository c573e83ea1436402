//! Win rates of training runs that differ only in their seed.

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
    /// The mean of `runs`, each a win rate in so many `games`, with Student's interval. `None` if
    /// there are none.
    pub fn mean(runs: &[f64], games: u64) -> Option<Self> {
        Some(Self::new(ArrayView1::from(runs).mean()?, &[runs], games, 0.0))
    }

    /// The mean of `first` less that of `second`, with Welch's interval.
    pub fn difference(first: &[f64], second: &[f64], games: u64) -> Option<Self> {
        let [one, other] = [first, second].map(|runs| ArrayView1::from(runs).mean());
        Some(Self::new(one? - other?, &[first, second], games, -1.0))
    }

    fn new(mean: f64, groups: &[&[f64]], games: u64, least: f64) -> Self {
        if groups.iter().any(|runs| runs.len() < 2) {
            return Self { mean, ci95: None };
        }
        let (mut variance, mut spread) = (0.0, 0.0);
        for &runs in groups {
            // Runs that agree by chance are no surer than their games allow.
            let (count, games) = (runs.len() as f64, games.max(1) as f64);
            let rate = (runs.iter().sum::<f64>() * games + 0.5) / (count * games + 1.0);
            let part = ArrayView1::from(runs).var(1.0).max(rate * (1.0 - rate) / games) / count;
            variance += part;
            spread += part * part / (runs.len() - 1) as f64;
        }
        let student = StudentsT::new(0.0, 1.0, variance * variance / spread).ok();
        let margin = student.map(|it| it.inverse_cdf(0.975) * variance.sqrt());
        let ci95 = margin.map(|margin| [(mean - margin).max(least), (mean + margin).min(1.0)]);
        Self { mean, ci95 }
    }
}

#[cfg(test)]
#[test]
fn the_intervals_are_those_of_scipy() {
    let (first, second) = ([0.58, 0.61, 0.56], [0.50, 0.55, 0.47, 0.52]);
    let cases = [
        (OverSeeds::mean(&first, 4000), [0.5208172, 0.6458494]),
        (OverSeeds::mean(&first[..2], 4000), [0.4044069, 0.7855931]),
        (OverSeeds::difference(&first, &second, 4000), [0.0161215, 0.1305452]),
        // 12.7062 times the error of 20,000 games, and an interval that would leave 0 to 1.
        (OverSeeds::mean(&[0.5, 0.5], 10_000), [0.4550768, 0.5449232]),
        (OverSeeds::mean(&[0.1, 0.4], 4000), [0.0, 1.0]),
    ];
    for (found, [low, high]) in cases {
        let found = found.unwrap().ci95.unwrap();
        assert!((found[0] - low).abs() < 1e-6 && (found[1] - high).abs() < 1e-6, "{found:?}");
    }
    assert_eq!(OverSeeds::difference(&first, &[0.5], 4000).unwrap().ci95, None);
    assert_eq!(OverSeeds::mean(&[], 4000), None);
}
