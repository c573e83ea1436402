//! The bot protocol, from both ends: [`ExecBot`] runs another program as an agent, [`serve`] makes
//! an agent such a program, and [`check`] says what a program gets wrong.

mod check;
mod fault;
mod forfeit;
mod group;
mod process;
mod protocol;
mod serve;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use peace_env::{Agent, AgentError, Decision, Interrupt, Move, Position, Record, Rng};

pub use check::{Check, check};
pub use fault::{Fault, FaultKind};
pub use forfeit::{STAND_IN, move_or_forfeit};
pub use serve::{ServeError, serve};

use process::Process;
use protocol::MoveRequest;

/// Another program as an agent.
///
/// It runs a copy of the program for each thread that asks at once. A copy that breaks the
/// protocol is ended, the error is a [`Fault`], and the next move starts a new copy.
#[derive(Debug)]
pub struct ExecBot {
    command: String,
    time_limit: Duration,
    uses_history: bool,
    idle: Mutex<Vec<Process>>,
    /// The process that started those in `idle`.
    owner: AtomicU32,
}

impl ExecBot {
    /// The time for a move, unless another is given.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

    /// Starts `command`, which is split as a shell splits words, and waits for its greeting.
    pub fn start(command: &str) -> Result<Self, Fault> {
        Self::start_with_time_limit(command, Self::DEFAULT_TIME_LIMIT)
    }

    /// Like [`ExecBot::start`], with this much time for each move. A copy's first move gets ten
    /// seconds more.
    pub fn start_with_time_limit(command: &str, time_limit: Duration) -> Result<Self, Fault> {
        let first = Process::start(command, time_limit, Interrupt::default())?;
        Ok(Self {
            command: command.into(),
            time_limit,
            uses_history: first.greeting.history,
            idle: Mutex::new(vec![first]),
            owner: std::process::id().into(),
        })
    }

    fn idle(&self) -> std::sync::MutexGuard<'_, Vec<Process>> {
        let (mut idle, us) =
            (self.idle.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
        // After a fork, the running copies are the parent's to talk to and to end.
        if self.owner.swap(us, Ordering::Relaxed) != us {
            std::mem::forget(std::mem::take(&mut *idle));
        }
        idle
    }
}

impl Drop for ExecBot {
    fn drop(&mut self) {
        self.idle().clear();
    }
}

impl Agent for ExecBot {
    fn name(&self) -> String {
        format!("exec:{}", self.command)
    }

    fn uses_history(&self) -> bool {
        self.uses_history
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.decide(&mut Decision::new(position, rng))
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        let &mut Decision { position, history, interrupt, .. } = decision;
        if position.legal_moves().is_empty() {
            return Err(crate::no_move());
        }
        // A bot that asked for a record always gets one. That of a bare position starts there.
        let bare = (self.uses_history && history.is_none()).then(|| Record::new(position, vec![]));
        let history = history.filter(|_| self.uses_history).or(bare.as_ref().map(Record::history));
        let request =
            MoveRequest::new(position, history).with_extras(decision.rng, self.time_limit);
        let idle = self.idle().pop();
        let start = || Process::start(&self.command, self.time_limit, interrupt);
        let chosen = idle.map_or_else(start, Ok).and_then(|mut process| {
            let chosen = process.ask(position, &request, self.time_limit, interrupt)?;
            self.idle().push(process);
            Ok(chosen)
        });
        // Being interrupted is not the bot's fault.
        interrupt.check()?;
        Ok(chosen?)
    }
}
