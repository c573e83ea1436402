//! Trying a bot on all that the protocol asks of it.

use std::time::{Duration, Instant};

use peace_env::{Game, Interrupt, Move, Position, Record, Rng, Rules};
use serde::Serialize;
use serde_json::json;

use super::process::{Process, TIME_TO_EXIT};
use super::protocol::MoveRequest;
use super::{Fault, FaultKind};

/// So that the check takes about as long at a table of any size.
const POSITIONS_A_TABLE: usize = 100;

/// One thing that was tried.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What the bot should do.
    pub what: String,
    /// What was seen, if it did so.
    pub note: String,
    /// What went wrong, if it did not.
    pub fault: Option<Fault>,
}

/// Tries `command` at each of `tables`, and calls `report` with each result as it comes.
pub fn check(
    command: &str,
    tables: &[Rules],
    time_limit: Duration,
    seed: u64,
    mut report: impl FnMut(Check),
) {
    let mut trial = Trial { command, time_limit, process: None };
    let mut run = |what: &str, test: &mut dyn FnMut(&mut Process) -> Result<String, Fault>| {
        let (note, fault) = match trial.run(test) {
            Ok(note) => (note, None),
            Err(fault) => (String::new(), Some(fault)),
        };
        let passed = fault.is_none();
        report(Check { what: what.into(), note, fault });
        passed
    };
    if !run("starts and gives its name", &mut |bot| Ok(bot.greeting.name.clone())) {
        return;
    }
    let (rng, never) = (&mut Rng::new(seed), Interrupt::default());
    for &rules in tables {
        let (record, positions) = positions(rules, rng);
        run(&format!("moves legally with {rules}"), &mut |bot| {
            let mut slowest = Duration::ZERO;
            for (turns, position) in &positions {
                let mut so_far = record.clone();
                so_far.turns.truncate(*turns);
                so_far.places = None;
                let request = request(bot, position, &so_far).with_extras(rng, time_limit);
                let started = Instant::now();
                bot.ask(position, &request, time_limit, never)?;
                slowest = slowest.max(started.elapsed());
            }
            Ok(format!("{} positions, the slowest in {slowest:.1?}", positions.len()))
        });
    }
    let game = Game::new(tables.first().copied().unwrap_or_default(), rng.clone());
    let (position, record) = (game.position(), Record::new(game.position(), Vec::new()));
    run("does without \"seed\" and \"time_ms\"", &mut |bot| {
        bot.ask(position, &request(bot, position, &record), time_limit, never)
            .map(|_| String::new())
    });
    run("ignores keys that it does not know", &mut |bot| {
        let mut request = json!(request(bot, position, &record).with_extras(rng, time_limit));
        request["added_later"] = true.into();
        request["position"]["added_later"] = true.into();
        bot.ask(position, &request, time_limit, never).map(|_| String::new())
    });
    run("ends when its input closes", &mut |bot| match bot.close() {
        Some(_) => Ok(String::new()),
        None => {
            let reason = format!("it was still running after {TIME_TO_EXIT:?}");
            Err(Fault::new(FaultKind::Timeout, reason))
        }
    });
}

fn request<'a>(bot: &Process, position: &'a Position, so_far: &'a Record) -> MoveRequest<'a> {
    MoveRequest::new(position, bot.greeting.history.then(|| so_far.history()))
}

struct Trial<'a> {
    command: &'a str,
    time_limit: Duration,
    process: Option<Process>,
}

impl Trial<'_> {
    fn run(
        &mut self,
        test: &mut dyn FnMut(&mut Process) -> Result<String, Fault>,
    ) -> Result<String, Fault> {
        let start = || Process::start(self.command, self.time_limit, Interrupt::default());
        let mut process = self.process.take().map_or_else(start, Ok)?;
        let note = test(&mut process)?;
        self.process = Some(process);
        Ok(note)
    }
}

/// A game, and positions from all through it with the number of turns before each. It has runs of
/// passes, so that some forbid another.
///
/// The last comes first, which trips a bot that keeps state between requests.
fn positions(rules: Rules, rng: &mut Rng) -> (Record, Vec<(usize, Position)>) {
    let mut game = Game::new(rules, Rng::new(rng.seed()));
    let mut record = Record::new(game.position(), Vec::new());
    let (mut all, mut forced) = (Vec::new(), Vec::new());
    while let Some(any) = game.position().legal_moves().sample(rng) {
        let position = game.position();
        let can_pass = position.check(Move::Pass).is_ok();
        if can_pass { &mut all } else { &mut forced }.push((record.turns.len(), position.clone()));
        let keeps_passing = can_pass && (position.passes() > 0 || all.len() == 1);
        let chosen = if keeps_passing { Move::Pass } else { any };
        record.play(&mut game, chosen, |_| {}).expect("the move is legal");
    }
    let step = all.len().div_ceil(POSITIONS_A_TABLE).max(1);
    (record, all.into_iter().rev().step_by(step).chain(forced.into_iter().take(10)).collect())
}
