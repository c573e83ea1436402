//! Making batches ahead of their use, on threads of their own.

use std::ops::ControlFlow;
use std::sync::mpsc::sync_channel;

use anyhow::{Context, Result};
use rayon::ThreadPoolBuilder;

const THREADS: u64 = 8;

/// Calls `take` with what `make` gives for each number below `count`, in order.
///
/// `make` never waits for the pool that plays the games, whose tasks are long.
pub(crate) fn prefetch<T: Send>(
    count: u64,
    make: impl Fn(u64) -> T + Sync,
    mut take: impl FnMut(T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let pools = (0..THREADS).map(|_| ThreadPoolBuilder::new().num_threads(1).build());
    let (pools, make) = (pools.collect::<Result<Vec<_>, _>>()?, &make);
    std::thread::scope(|scope| {
        let mut queues = Vec::new();
        for (first, pool) in (0..).zip(&pools) {
            let (sender, queue) = sync_channel(1);
            let mut numbers = (first..count).step_by(THREADS as usize);
            // It ends early once its queue is dropped.
            let work = move || numbers.try_for_each(|number| sender.send(make(number))).is_ok();
            scope.spawn(|| pool.install(work));
            queues.push(queue);
        }
        for queue in queues.iter().cycle().take(count as usize) {
            if take(queue.recv().context("a batch could not be made")?)?.is_break() {
                break;
            }
        }
        Ok(())
    })
}

#[cfg(test)]
#[test]
fn batches_come_in_order_until_the_taker_stops() {
    for (count, last) in [(0, 0), (3, 9), (11, 99), (1000, 6)] {
        let mut taken = Vec::new();
        let take = |number| {
            taken.push(number);
            Ok(if number == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        prefetch(count, |number| number, take).unwrap();
        assert_eq!(taken, Vec::from_iter(0..count.min(last + 1)));
    }
}
