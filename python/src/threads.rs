//! Where work runs, so that the GIL is free, Ctrl-C is heard, and a user's Python code stays on the
//! thread that called us, with its `torch.no_grad()`, its GPU and its debugger.
//!
//! Rayon's global pool is never used, as a forked process would wait for its threads for ever.

use std::cell::{Cell, OnceCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often Python gets to handle signals.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

enum Message {
    Errand(Box<dyn FnOnce(Python) + Send>),
    Done,
}

/// What a pool's threads know of the Python thread that waits for them.
#[derive(Clone)]
struct Caller {
    inbox: mpsc::Sender<Message>,
    interrupted: Arc<AtomicBool>,
}

thread_local! {
    /// Empty on Python's own threads.
    static CALLER: OnceCell<Caller> = const { OnceCell::new() };
    static SIGNALS_CHECKED: Cell<Instant> = Cell::new(Instant::now());
}

fn interrupted() -> PyErr {
    PyRuntimeError::new_err("the call was interrupted")
}

/// Runs `errand` on the Python thread that the current work is for.
pub(crate) fn on_caller<T: Send + 'static>(
    errand: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let Some(caller) = CALLER.with(|caller| caller.get().cloned()) else {
        return Python::attach(errand);
    };
    let (reply, answer) = mpsc::channel();
    let errand = Box::new(move |py: Python| drop(reply.send(errand(py))));
    caller.inbox.send(Message::Errand(errand)).map_err(|_| interrupted())?;
    answer.recv().map_err(|_| interrupted())?
}

/// Fails once the current work should stop. It is cheap enough to call before every move.
pub(crate) fn check_interrupt() -> PyResult<()> {
    match CALLER.with(|caller| caller.get().map(|it| it.interrupted.load(Ordering::Relaxed))) {
        Some(true) => Err(interrupted()),
        None if SIGNALS_CHECKED.get().elapsed() >= SIGNAL_INTERVAL => {
            SIGNALS_CHECKED.set(Instant::now());
            Python::attach(|py| py.check_signals())
        }
        _ => Ok(()),
    }
}

struct Pool {
    threads: ThreadPool,
    caller: Caller,
    /// Only in a mutex so that a reference to it may cross `detach`.
    inbox: Mutex<mpsc::Receiver<Message>>,
    process: u32,
}

impl Pool {
    /// 0 threads means one for each core.
    fn new(threads: usize) -> PyResult<Self> {
        let (sender, inbox) = mpsc::channel();
        let caller = Caller { inbox: sender, interrupted: Arc::default() };
        let known = caller.clone();
        let threads = ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(move |_| CALLER.with(|caller| drop(caller.set(known.clone()))))
            .build()
            .map_err(|cause| PyRuntimeError::new_err(format!("cannot start threads: {cause}")))?;
        Ok(Self { threads, caller, inbox: Mutex::new(inbox), process: std::process::id() })
    }

    fn receive(&self, py: Python) -> Option<Message> {
        let inbox = &self.inbox;
        py.detach(|| {
            inbox.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(SIGNAL_INTERVAL).ok()
        })
    }

    /// Runs errands until the work is done, or a signal's handler raises an exception.
    fn attend(&self, py: Python) -> PyResult<()> {
        loop {
            if let Err(raised) = py.check_signals() {
                self.caller.interrupted.store(true, Ordering::Relaxed);
                return Err(raised);
            }
            match self.receive(py) {
                Some(Message::Errand(errand)) => errand(py),
                Some(Message::Done) => return Ok(()),
                None => {}
            }
        }
    }

    /// Runs `work`, which may borrow, so an interruption waits until the agents have heard it.
    fn run<T: Send>(&self, py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        self.caller.interrupted.store(false, Ordering::Relaxed);
        let (task, result) = task(self.caller.clone(), work);
        self.threads.in_place_scope(|scope| {
            scope.spawn(|_| task());
            self.attend(py).inspect_err(
                |_| {
                    while !matches!(self.receive(py), Some(Message::Done)) {}
                },
            )
        })?;
        Ok(collect(&result))
    }
}

type Outcome<T> = mpsc::Receiver<std::thread::Result<T>>;

/// `work` as a task that reports to `caller` however it ends, and where its result will be.
fn task<T: Send>(
    caller: Caller,
    work: impl FnOnce() -> T + Send,
) -> (impl FnOnce() + Send, Outcome<T>) {
    let (sender, outcome) = mpsc::channel();
    let task = move || {
        // Either receiver is gone only if the caller was interrupted.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
        let _ = caller.inbox.send(Message::Done);
    };
    (task, outcome)
}

fn collect<T>(outcome: &Outcome<T>) -> T {
    let result =
        outcome.try_recv().expect("a task sends its result before it says that it is done");
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs `work` on new threads. An interruption returns at once, and they end as they hear it.
pub(crate) fn interruptibly<T: Send + 'static>(
    py: Python,
    threads: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    let pool = Pool::new(threads)?;
    let (task, result) = task(pool.caller.clone(), work);
    pool.threads.spawn(task);
    pool.attend(py)?;
    Ok(collect(&result))
}

/// Runs `work` on this very thread, which rayon then takes for a pool of one.
fn here<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_none() {
        let pool = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        std::mem::forget(pool.expect("a thread that is in no pool can form one"));
    }
    py.detach(work)
}

/// The threads that step a set of environments. With one, no other is started.
#[pyclass(module = "peace_rl._native")]
pub(crate) struct Threads {
    count: usize,
    pool: Option<Pool>,
}

#[pymethods]
impl Threads {
    #[new]
    fn new(count: usize) -> Self {
        Self { count, pool: None }
    }

    fn __getnewargs__(&self) -> (usize,) {
        (self.count,)
    }
}

impl Threads {
    pub(crate) fn run<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce() -> T + Send,
    ) -> PyResult<T> {
        if self.count == 1 {
            return Ok(here(py, work));
        }
        self.forget_inherited_pool();
        let pool = match &mut self.pool {
            Some(pool) => pool,
            none => none.insert(Pool::new(self.count)?),
        };
        pool.run(py, work)
    }

    /// A fork copies a pool's locks, in whatever state, but not its threads.
    fn forget_inherited_pool(&mut self) {
        std::mem::forget(self.pool.take_if(|pool| pool.process != std::process::id()));
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.forget_inherited_pool();
    }
}
