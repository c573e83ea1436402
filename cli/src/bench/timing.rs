//! Timing rounds of work by the wall clock.

use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

use super::workload::Round;

const SLICES: usize = 5;

/// Units of work a second.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Rate {
    /// The median slice.
    pub(super) per_second: f64,
    /// The slowest and the fastest slice. They lie far apart on a busy machine.
    pub(super) range: [f64; 2],
}

/// The rate of `round` on each number of threads, over about `time` each.
///
/// The pools take turns, so that a change in the machine's load hits all of them.
pub(super) fn rates<const N: usize>(
    round: &mut Round,
    threads: [usize; N],
    time: Duration,
) -> Result<[Rate; N]> {
    let mut pools = Vec::new();
    for threads in threads {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        // A first round warms the caches and makes the buffers.
        pool.install(&mut *round)?;
        pools.push(pool);
    }
    let mut slices = [[0.0; SLICES]; N];
    for slice in 0..SLICES {
        for (pool, slices) in pools.iter().zip(&mut slices) {
            slices[slice] = time_slice(round, pool, time / SLICES as u32)?;
        }
    }
    Ok(slices.map(|mut slices| {
        slices.sort_unstable_by(f64::total_cmp);
        Rate { per_second: slices[SLICES / 2], range: [slices[0], slices[SLICES - 1]] }
    }))
}

fn time_slice(round: &mut Round, pool: &ThreadPool, time: Duration) -> Result<f64> {
    pool.install(|| {
        let (start, mut units) = (Instant::now(), 0);
        while units == 0 || start.elapsed() < time {
            units += round()?;
        }
        Ok(units as f64 / start.elapsed().as_secs_f64())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rate_is_measured_on_its_own_pool() {
        let mut round: Round = Box::new(|| {
            std::thread::sleep(Duration::from_millis(1));
            Ok(if rayon::current_num_threads() == 1 { 1 } else { 1_000_000_000 })
        });
        let [one, three] = rates(&mut round, [1, 3], Duration::ZERO).unwrap();
        assert!(one.range[1] <= 1000.0 && three.range[0] > 1000.0);
        assert!((one.range[0]..=one.range[1]).contains(&one.per_second));
    }
}
