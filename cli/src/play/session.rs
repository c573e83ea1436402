//! One sitting: bots move, people are asked, and every turn is told.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use console::style;
use peace_agents::{AgentSpec, Greedy};
use peace_env::{Agent, Game, Move, Rng, Seat};

use super::command::{self, Command};
use super::help;
use super::keeper::Keeper;
use super::saved::{Occupant, SavedGame};
use crate::narration::Narrator;
use crate::narration::words::printable;
use crate::screen::{self, paragraph};

/// Names the bots' random streams. Each turn has its own, so a resumed game goes on the same.
const BOT_STREAM: u64 = u64::MAX;

pub(super) struct Session {
    saved: SavedGame,
    game: Game,
    bots: HashMap<AgentSpec, Arc<dyn Agent>>,
    narrator: Narrator,
    pause: Duration,
    offered_to_skip: bool,
}

impl Session {
    pub(super) fn new(mut saved: SavedGame, pause: Duration) -> anyhow::Result<Self> {
        let seats = &saved.table.seats;
        let mut bots = HashMap::new();
        for spec in seats.iter().filter_map(|seat| seat.bot.as_ref()) {
            if !bots.contains_key(spec) {
                bots.insert(spec.clone(), spec.build()?);
            }
        }
        let in_record =
            |seat: &Occupant| seat.bot.as_ref().map_or(seat.name.clone(), AgentSpec::to_string);
        saved.record.players = seats.iter().map(in_record).collect();
        let names: Vec<_> = seats.iter().map(|seat| seat.name.clone()).collect();
        let people: Vec<_> = people(&saved).collect();
        let narrator = Narrator::new(&names, (people.len() == 1).then(|| people[0]));
        Ok(Self { game: saved.game()?, saved, bots, narrator, pause, offered_to_skip: false })
    }

    pub(super) fn saved(&self) -> &SavedGame {
        &self.saved
    }

    pub(super) fn play(mut self, keeper: &Keeper) -> anyhow::Result<()> {
        self.welcome()?;
        while !self.game.position().is_over() {
            let seat = self.game.position().turn();
            if let Some(spec) = self.saved.table.seats[seat.index()].bot.clone() {
                self.bot_turn(seat, &spec, keeper)?;
            } else if self.person_turn(seat, keeper)?.is_break() {
                break;
            }
        }
        let end = self.game.position();
        if end.is_over() {
            writeln!(io::stdout())?;
            paragraph("Result: ", &screen::result(&self.saved.record, end, &self.narrator))?;
        }
        Ok(writeln!(io::stdout(), "{}", keeper.farewell())?)
    }

    fn welcome(&mut self) -> anyhow::Result<()> {
        let SavedGame { record, table } = &self.saved;
        let title = format!("Peace: {}, seed {}", record.rules, table.seed);
        writeln!(io::stdout(), "{}", style(title).bold())?;
        let bots = record.rules.seats().zip(&table.seats).filter_map(|(seat, occupant)| {
            let spec = printable(&occupant.bot.as_ref()?.to_string());
            Some(format!("{} ({spec})", self.narrator.name(seat)))
        });
        let bots: Vec<_> = bots.collect();
        if !bots.is_empty() {
            paragraph("Bots: ", &bots.join(", "))?;
        }
        writeln!(io::stdout())?;
        if record.turns.is_empty() {
            help::introduction()?;
            if table.seats[0].bot.is_some() {
                screen::table(self.game.position(), &self.narrator)?;
            }
            return Ok(());
        }
        // The narrator hears it all, so as not to explain again; the last round is shown.
        let replay = record.replay()?;
        let positions = replay.turns.iter().skip(1).map(|turn| &turn.before).chain([&replay.end]);
        for ((number, turn), after) in (1..).zip(&replay.turns).zip(positions) {
            let lines = self.narrator.tell(&turn.events, after);
            if number + replay.end.players_in() > replay.turns.len() {
                screen::turn(number, &lines)?;
            }
        }
        Ok(())
    }

    fn bot_turn(&mut self, seat: Seat, spec: &AgentSpec, keeper: &Keeper) -> anyhow::Result<()> {
        self.offer_to_skip()?;
        let started = Instant::now();
        let turn = self.saved.record.turns.len() as u64;
        let mut rng = Rng::stream(self.saved.table.seed, &[BOT_STREAM, turn]);
        let position = self.game.position();
        let mut chosen = None;
        if !self.saved.record.forfeits.contains(&seat) {
            let answer = self.bots[spec].choose(position, &mut rng);
            match answer.and_then(|mv| Ok(position.check(mv).map(|()| mv)?)) {
                Ok(mv) => chosen = Some(mv),
                Err(cause) => {
                    let (name, cause) = (self.narrator.name(seat), printable(&cause.to_string()));
                    paragraph("", &format!("{name} forfeits, and greedy plays its seat: {cause}"))?;
                    self.saved.record.forfeits.push(seat);
                }
            }
        }
        let mv = chosen.map_or_else(|| Greedy.choose(position, &mut rng), Ok);
        std::thread::sleep(self.pause.saturating_sub(started.elapsed()));
        self.make(mv.map_err(|cause| anyhow!(cause))?, keeper)
    }

    /// Asked once, when the last person has gone out.
    fn offer_to_skip(&mut self) -> io::Result<()> {
        let only_bots = people(&self.saved).all(|seat| !self.game.position()[seat].is_in());
        if only_bots && !self.pause.is_zero() && io::stdin().is_terminal() && !self.offered_to_skip
        {
            self.offered_to_skip = true;
            let answer = command::ask("Only bots are left. Watch them at this pace? [y/N]")?;
            if !answer.is_some_and(|answer| answer.starts_with(['y', 'Y'])) {
                self.pause = Duration::ZERO;
            }
        }
        Ok(())
    }

    /// Asks until the position changes or the person leaves.
    fn person_turn(&mut self, seat: Seat, keeper: &Keeper) -> anyhow::Result<ControlFlow<()>> {
        let (position, narrator) = (self.game.position().clone(), self.narrator.addressing(seat));
        let prompt = match people(&self.saved).count() {
            1 => "Your move>".into(),
            _ => format!("{}'s move>", narrator.name(seat)),
        };
        let show_table = || {
            screen::table(&position, &narrator)
                .and_then(|()| help::suggestions(&position, &narrator))
        };
        show_table()?;
        while let Some(line) = command::ask(&style(&prompt).bold().to_string())? {
            match Command::parse(&line) {
                _ if line.is_empty() => {}
                Ok(Command::Move(mv)) => match position.check(mv) {
                    Ok(()) => {
                        writeln!(io::stdout())?;
                        return self.make(mv, keeper).map(Continue);
                    }
                    Err(cause) => paragraph("", &narrator.refusal(&position, cause))?,
                },
                Ok(Command::Undo) => {
                    if self.undo(keeper)? {
                        return Ok(Continue(()));
                    }
                }
                Ok(Command::Hint) => help::hint(&position, &narrator)?,
                Ok(Command::Moves) => help::moves(&position, &narrator)?,
                Ok(Command::Count) => help::card_count(&position, &narrator)?,
                Ok(Command::Table) => show_table()?,
                Ok(Command::Save(path)) => {
                    let outcome = path.map_or(Ok(()), |path| keeper.move_to(&path, &self.saved));
                    let said =
                        outcome.map_or_else(|error| format!("{error:#}"), |()| keeper.farewell());
                    writeln!(io::stdout(), "{}", printable(&said))?;
                }
                Ok(Command::Rules) => help::rules(position.rules())?,
                Ok(Command::Help) => help::commands()?,
                Ok(Command::Quit) => break,
                Err(advice) => paragraph("", &advice)?,
            }
        }
        Ok(Break(()))
    }

    /// Saves before it tells, because telling fails when a pipe has closed.
    fn make(&mut self, mv: Move, keeper: &Keeper) -> anyhow::Result<()> {
        let mut events = Vec::new();
        self.saved.record.play(&mut self.game, mv, |event| events.push(event))?;
        keeper.keep(&self.saved);
        let lines = self.narrator.tell(&events, self.game.position());
        Ok(screen::turn(self.saved.record.turns.len(), &lines)?)
    }

    /// Returns whether there was a move to take back.
    fn undo(&mut self, keeper: &Keeper) -> anyhow::Result<bool> {
        let turns = self.saved.record.replay()?.turns;
        let by_person = |seat| people(&self.saved).any(|person| person == seat);
        let Some(last) = turns.iter().rposition(|turn| by_person(turn.before.turn())) else {
            paragraph("", "There is no move to take back.")?;
            return Ok(false);
        };
        self.saved.record.turns.truncate(last);
        self.game = self.saved.game()?;
        keeper.keep(&self.saved);
        paragraph("", &format!("Back to turn {}.", last + 1))?;
        Ok(true)
    }
}

fn people(saved: &SavedGame) -> impl Iterator<Item = Seat> {
    let seats = saved.record.rules.seats().zip(&saved.table.seats);
    seats.filter(|(_, occupant)| occupant.bot.is_none()).map(|(seat, _)| seat)
}
