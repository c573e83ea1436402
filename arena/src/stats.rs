//! Means and their 95% intervals.
//!
//! Each variance has a prior, worth two deals, at the variance of independent games, so that a
//! short run of equal results does not claim certainty.

use serde::{Deserialize, Serialize};

const Z_95: f64 = 1.959_963_984_540_054;

/// Samples are summed as whole multiples of this, so that the order of adding changes nothing.
const UNIT: f64 = 1.0 / ONE as f64;
const ONE: i128 = 1 << 24;

/// A variance starts from a guess that weighs as much as this many samples. Without it a few
/// equal samples, as similar agents give, would claim certainty.
pub(crate) const GUESS_WEIGHT: f64 = 2.0;

/// The sums that give a mean and a variance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Moments {
    count: u64,
    sum: i128,
    squares: i128,
}

impl Moments {
    pub(crate) fn add(&mut self, sample: f64) {
        let units = i128::from((sample / UNIT).round() as i64);
        self.merge(&Self { count: 1, sum: units, squares: units * units });
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// The sum and the sum of squares, of samples that are whole numbers.
    pub(crate) fn whole(&self) -> [u64; 2] {
        [self.sum / ONE, self.squares / (ONE * ONE)].map(|sum| sum as u64)
    }

    pub(crate) fn from_whole(count: u64, [sum, squares]: [u64; 2]) -> Self {
        Self { count, sum: i128::from(sum) * ONE, squares: i128::from(squares) * ONE * ONE }
    }

    /// The samples, each divided by `divisor`. `guess` is their variance before any is seen.
    pub(crate) fn sample(&self, divisor: usize, guess: f64) -> Option<Sample> {
        let (count, scale) = (self.count as f64, UNIT / divisor as f64);
        let sum = self.sum as f64;
        let deviations = (self.squares as f64 - sum * sum / count).max(0.0) * scale * scale;
        (self.count > 0).then(|| Sample {
            count,
            mean: sum * UNIT / (count * divisor as f64),
            variance: (deviations + GUESS_WEIGHT * guess) / (count - 1.0 + GUESS_WEIGHT),
        })
    }
}

/// What is known of a quantity from independent samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) count: f64,
    pub(crate) mean: f64,
    /// Of one sample.
    pub(crate) variance: f64,
}

impl Sample {
    /// Student's interval for the mean.
    pub(crate) fn interval(&self) -> [f64; 2] {
        let margin = t_95(self.count) * (self.variance / self.count).sqrt();
        [self.mean - margin, self.mean + margin]
    }

    /// For a share of games won: Wilson's interval, at the number of independent games that would
    /// give this variance. It stays right near 0 and 1, where Student's does not.
    pub(crate) fn share_interval(&self, games_a_sample: usize) -> [f64; 2] {
        let one_game = self.mean * (1.0 - self.mean);
        let worth = if one_game > 0.0 { one_game / self.variance } else { games_a_sample as f64 };
        wilson_at(self.mean, worth * self.count, t_95(self.count))
    }
}

/// How many standard errors a 95% interval reaches, when the variance comes from `count` samples.
pub(crate) fn t_95(count: f64) -> f64 {
    // The Cornish-Fisher series of Student's 97.5% quantile, in powers of 1 over the freedom.
    const SERIES: [f64; 5] = [Z_95, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let freedom = count - 1.0 + GUESS_WEIGHT;
    SERIES.iter().rfold(0.0, |rest, term| term + rest / freedom)
}

/// Each count's share of `trials` independent trials, and the shares' Wilson intervals.
pub(crate) fn shares(counts: &[u64], trials: u64) -> (Vec<f64>, Vec<[f64; 2]>) {
    let share = |&count: &u64| count as f64 / trials as f64;
    counts.iter().map(share).map(|share| (share, wilson_at(share, trials as f64, Z_95))).unzip()
}

fn wilson_at(share: f64, trials: f64, reach: f64) -> [f64; 2] {
    let pull = reach * reach / trials;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let margin = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    // The bounds hold anyway, but for rounding.
    [(centre - margin).min(share).max(0.0), (centre + margin).max(share).min(1.0)]
}

pub(crate) fn add_each(totals: &mut [u64], more: &[u64]) {
    totals.iter_mut().zip(more).for_each(|(total, more)| *total += more);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_and_intervals_match_the_tables() {
        for (freedom, tabled, tolerance) in
            [(2.0, 4.303, 0.04), (5.0, 2.571, 0.001), (10.0, 2.228, 0.001), (100.0, 1.984, 0.001)]
        {
            assert!((t_95(freedom + 1.0 - GUESS_WEIGHT) - tabled).abs() < tolerance, "{freedom}");
        }
        let [low, high] = shares(&[81], 263).1[0];
        assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4, "{low} {high}");
    }
}
