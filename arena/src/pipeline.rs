//! Work that is done on many threads and handed over in order, in bounded memory.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use peace_env::Interrupt;

use crate::ArenaError;

/// A task that takes longer delays progress reports, and is more to lose when we are killed.
const TASK_TIME: Duration = Duration::from_millis(400);
/// Finished tasks that may wait for an earlier one, for each thread.
const BACKLOG: usize = 8;

/// A switch that stops games from another thread, even in the middle of a search. Clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops all games that were given this switch.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How many items a task takes on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TaskSize {
    /// One at first, then more while tasks are quick.
    UpTo(u64),
    Exactly(u64),
}

/// Calls `work` on runs of `items` in the current thread pool, and `take` with the results in order.
///
/// Returns what `take` broke off with, if it did. No thread ever waits for another's result, so
/// agents are free to use the pool themselves.
pub(crate) fn in_order<T: Send, B: Send>(
    items: Range<u64>,
    size: TaskSize,
    cancel: &Cancel,
    work: impl Fn(Range<u64>, Interrupt) -> Result<T, ArenaError> + Sync,
    take: impl FnMut(T) -> ControlFlow<B> + Send,
) -> Result<Option<B>, ArenaError> {
    let state = State {
        next_to_take: items.start,
        unassigned: items,
        size,
        growing_size: 1,
        running: 0,
        finished: BTreeMap::new(),
        take,
        outcome: None,
    };
    let pipeline = Pipeline { work, cancel, ended: Cancel::default(), state: Mutex::new(state) };
    rayon::scope(|scope| {
        if let Ok(mut state) = pipeline.state.lock() {
            pipeline.assign(&mut state, scope);
        }
    });
    let state = pipeline.state.into_inner().expect("the scope passes any panic on");
    state.outcome.transpose()
}

struct Pipeline<'a, W, T, F, B> {
    work: W,
    cancel: &'a Cancel,
    ended: Cancel,
    state: Mutex<State<T, F, B>>,
}

struct State<T, F, B> {
    unassigned: Range<u64>,
    size: TaskSize,
    growing_size: u64,
    running: usize,
    /// By first item, with the item after the last.
    finished: BTreeMap<u64, (u64, T)>,
    next_to_take: u64,
    take: F,
    outcome: Option<Result<B, ArenaError>>,
}

impl<W, T: Send, F, B: Send> Pipeline<'_, W, T, F, B>
where
    W: Fn(Range<u64>, Interrupt) -> Result<T, ArenaError> + Sync,
    F: FnMut(T) -> ControlFlow<B> + Send,
{
    fn assign<'s>(&'s self, state: &mut State<T, F, B>, scope: &rayon::Scope<'s>) {
        let threads = rayon::current_num_threads();
        while state.running < threads
            && state.finished.len() < BACKLOG * threads
            && !state.unassigned.is_empty()
        {
            let Range { start, end } = state.unassigned;
            let size = match state.size {
                TaskSize::Exactly(size) => size,
                // Tasks shrink near the end, so that the threads finish together.
                TaskSize::UpTo(_) => state.growing_size.min((end - start).div_ceil(threads as u64)),
            };
            state.unassigned.start += size.clamp(1, end - start);
            state.running += 1;
            let items = start..state.unassigned.start;
            scope.spawn(move |scope| self.run_task(items, scope));
        }
    }

    fn run_task<'s>(&'s self, items: Range<u64>, scope: &rayon::Scope<'s>) {
        let started = Instant::now();
        let is_unwanted = || self.cancel.is_cancelled() || self.ended.is_cancelled();
        let result = (self.work)(items.clone(), Interrupt::when(&is_unwanted));
        let elapsed = started.elapsed();

        let Ok(mut state) = self.state.lock() else { return };
        if state.outcome.is_some() {
            return;
        }
        state.running -= 1;
        if let TaskSize::UpTo(most) = state.size {
            let size = items.end - items.start;
            let fitting = size as f64 * TASK_TIME.as_secs_f64() / elapsed.as_secs_f64();
            state.growing_size = (fitting as u64).min(4 * size).min(most);
        }
        state.outcome = match result {
            Ok(result) => state.hand_over(items, result).break_value().map(Ok),
            Err(error) => Some(Err(error)),
        };
        match state.outcome {
            None => self.assign(&mut state, scope),
            Some(_) => self.ended.cancel(),
        }
    }
}

impl<T, F: FnMut(T) -> ControlFlow<B>, B> State<T, F, B> {
    fn hand_over(&mut self, items: Range<u64>, result: T) -> ControlFlow<B> {
        self.finished.insert(items.start, (items.end, result));
        while let Some((end, result)) = self.finished.remove(&self.next_to_take) {
            self.next_to_take = end;
            (self.take)(result)?;
        }
        ControlFlow::Continue(())
    }
}
