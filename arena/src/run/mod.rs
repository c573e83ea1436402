//! Playing a schedule so that it shows its progress, writes its files, and can be stopped and resumed.
//!
//! Saving progress takes at most 1% of the time. On resuming, games since the last save are removed
//! from the record file and played again; lines that a user has added are never removed. The
//! spreadsheet and the report are written only when the match is complete. A match that the first
//! release began is finished with that release's model.

mod files;
mod games;
mod plan;
mod records;
mod saved;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use peace_host::Lock;
use peace_models::Model;

pub use files::Files;
use plan::Plan;
use records::RecordFile;
use saved::{Mark, Saved};

use crate::report::words::games;
use crate::sums::Sums;
use crate::{ArenaError, FileError, Format, Request, Results, Schedule, SimulationTally};

/// A match that lasts this long keeps its progress even if no file is named for it.
const WORTH_KEEPING: Duration = Duration::from_secs(5);
/// Progress is saved after every batch of games, unless that would take over a part in this many.
const PLAY_PER_SAVE: u32 = 100;

/// What a [`Run`] tells its user on the way.
#[non_exhaustive]
pub enum Notice<'a> {
    /// A line to show.
    Line(String),
    /// The games begin: so many are counted, of so many in all unless they may stop at any time.
    Began(u64, Option<u64>),
    /// So many more games are counted. The function says how they stand.
    Played(u64, &'a dyn Fn() -> String),
    /// From now on the progress is kept in this new file of [`Files::progress_folder`].
    Keeping(&'a Path),
}

/// How a [`Run`] ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ending {
    /// Those of the games that were counted, if any were.
    pub results: Option<Results>,
    /// Why the games ended early, or a file was not written after them.
    pub error: Option<ArenaError>,
    /// The file to go on from, if games are left and the progress could be kept.
    pub resume_from: Option<PathBuf>,
}

/// The one owner of a match's [`Files`], until it is dropped.
pub struct Run {
    files: Files,
    locks: Vec<Lock>,
    saved: Option<Saved>,
}

/// A [`Run`] at play.
struct Keeper<'a> {
    run: &'a mut Run,
    schedule: &'a Schedule,
    tell: &'a mut (dyn FnMut(Notice) + Send),
    plan: Plan,
    records: Option<RecordFile>,
    /// `None` after saving has failed.
    next_save: Option<Instant>,
}

impl Schedule {
    /// Plays it to its end on the current thread pool, and writes nothing.
    pub fn play(&self) -> Result<Results, ArenaError> {
        let Ending { results, error, .. } = Run::open(Files::default())?.play(self, |_| {})?;
        error.map_or_else(|| Ok(results.expect("a schedule has at least one game")), Err)
    }
}

impl Run {
    /// Claims and checks the files, and reads any progress. It changes none of them.
    pub fn open(files: Files) -> Result<Self, ArenaError> {
        let (locks, saved) = files.claim()?;
        Ok(Self { files, locks, saved })
    }

    /// The seed of the match that it will go on with, if there is one.
    pub fn seed(&self) -> Option<u64> {
        self.saved.as_ref().map(|saved| saved.header.seed)
    }

    /// If the first release began this match, has `request` finish it with that release's model.
    pub fn keep_models(&self, request: &mut Request) -> Result<(), ArenaError> {
        let Some(plan) = self.saved.as_ref().map(|saved| &saved.header.plan) else { return Ok(()) };
        if !plan.uses(&Model::shipped()) && plan.uses(&Model::first_release()) {
            request.replace_shipped(Model::first_release())?;
        }
        Ok(())
    }

    /// Plays what is left of `schedule` on the current thread pool. It fails only before the games.
    pub fn play(
        &mut self,
        schedule: &Schedule,
        mut tell: impl FnMut(Notice) + Send,
    ) -> Result<Ending, ArenaError> {
        if self.saved.is_none() {
            // What an earlier call wrote is gone on with, never replaced.
            self.saved = self.files.progress.as_deref().map(Saved::read).transpose()?.flatten();
        }
        let (plan, saved) = (Plan::new(schedule, self.files.record.as_deref()), self.saved.take());
        let mark = saved.as_ref().and_then(|saved| saved.header.records.clone());
        let mut sums =
            saved.map_or(Ok(Sums::default()), |saved| saved.into_sums(schedule, &plan))?;
        if schedule.request.format == Format::Simulation {
            sums.simulation.get_or_insert_with(|| SimulationTally::new(schedule.request.rules));
        }
        let next_save = Some(Instant::now() + WORTH_KEEPING);
        let mut keeper =
            Keeper { run: self, schedule, tell: &mut tell, plan, records: None, next_save };
        keeper.begin(&sums, mark.as_ref())?;

        let steps = |sums: &Sums| sums.simulation.as_ref().map_or(0.0, SimulationTally::steps);
        let (started, earlier_steps) = (Instant::now(), steps(&sums));
        let stop = games::play(schedule, &mut sums, keeper.records.is_some(), &mut keeper).err();
        let steps_per_second = (steps(&sums) - earlier_steps) / started.elapsed().as_secs_f64();
        Ok(keeper.end(sums, stop, steps_per_second))
    }

    /// Removes the progress from [`Files::progress_folder`]. Call it once the complete results have
    /// reached the user.
    pub fn close(self) -> Result<(), FileError> {
        let Files { progress, progress_folder, .. } = &self.files;
        let is_own = |file: &&PathBuf| file.parent() == progress_folder.as_deref();
        let mut own = progress.iter().filter(is_own);
        own.try_for_each(|file| std::fs::remove_file(file).map_err(FileError::writing(file)))
    }
}

impl Keeper<'_> {
    fn say(&mut self, line: String) {
        (self.tell)(Notice::Line(line));
    }

    fn begin(&mut self, sums: &Sums, mark: Option<&Mark>) -> Result<(), ArenaError> {
        let schedule = self.schedule;
        let count = |deals: fn(&Sums, &Schedule, usize) -> u64| {
            let stages = (0..schedule.stages()).map(|stage| deals(sums, schedule, stage));
            stages.sum::<u64>() * schedule.games_a_deal()
        };
        let (done, left) = (count(Sums::deals), count(Sums::deals_left));
        schedule.notes.iter().for_each(|note| self.say(format!("note: {note}")));
        if let Some(path) = self.run.files.record.clone() {
            let mut records = RecordFile::open(&path, mark)?;
            if mark.is_some_and(|mark| mark.playing.unwrap_or(left > 0)) {
                records.drop_uncounted(games::upcoming(schedule, sums)?)?;
            }
            if left > 0 && records.skip_to_end()? {
                let name = path.display();
                self.say(format!(
                    "note: what was added to {name} stays, and the new games follow it"
                ));
            }
            self.records = Some(records);
        }
        if let Some(path) = &self.run.files.progress {
            let asked = schedule.deals() * schedule.games_a_deal();
            self.say(match (done, left) {
                (0, _) => format!("Starting anew, with the progress in {}.", path.display()),
                (_, 1..) => format!("Going on after {}.", games(done)),
                _ if done < asked => format!(
                    "The sequential test had its verdict after {}. It plays no more, as that would \
                     spoil its error rates; for more games, start a new match without it.",
                    games(done)
                ),
                _ => format!("The match is complete with {}, which all count.", games(done)),
            });
            self.save(sums, left > 0)?;
        }
        (self.tell)(Notice::Began(done, schedule.request.sprt.is_none().then_some(done + left)));
        Ok(())
    }

    /// Returns the file, if there is a place for one.
    fn save(&mut self, sums: &Sums, playing: bool) -> Result<Option<PathBuf>, FileError> {
        let started = Instant::now();
        self.next_save = None;
        self.run.locks.extend(self.run.files.name_progress()?);
        let Some(path) = &self.run.files.progress else { return Ok(None) };
        let mark = self.records.as_ref().map(|records| records.mark(playing)).transpose()?;
        let text = Saved::text(self.schedule.request.seed, &self.plan, mark, sums);
        files::write(path, |out| out.write_all(&text))?;
        self.next_save = Some(Instant::now() + PLAY_PER_SAVE * started.elapsed());
        Ok(Some(path.clone()))
    }

    fn end(mut self, sums: Sums, stop: Option<ArenaError>, steps_per_second: f64) -> Ending {
        let is_kept = stop.is_some() || self.run.files.progress.is_some();
        let saved = if is_kept { self.save(&sums, false) } else { Ok(None) };
        let results = Results::new(self.schedule, sums, stop.is_none(), steps_per_second);
        if stop.is_none() {
            let written = results.iter().try_for_each(|all| self.run.files.write_reports(all));
            let error = written.and(saved).err().map(ArenaError::from);
            return Ending { results, error, resume_from: None };
        }
        for path in self.run.files.reports() {
            let line =
                format!("note: {} is not written until the match is complete", path.display());
            (self.tell)(Notice::Line(line));
        }
        let saved =
            saved.inspect_err(|error| self.say(format!("warning: no progress is kept: {error}")));
        Ending { results, error: stop, resume_from: saved.ok().flatten() }
    }
}

impl games::Witness for Keeper<'_> {
    fn record(&mut self, lines: &[u8]) -> Result<(), FileError> {
        self.records
            .as_mut()
            .filter(|_| !lines.is_empty())
            .map_or(Ok(()), |file| file.append(lines))
    }

    fn counted(&mut self, sums: &Sums, games: u64, standing: &dyn Fn() -> String) {
        (self.tell)(Notice::Played(games, standing));
        if self.next_save.is_some_and(|due| Instant::now() >= due) {
            let is_first = self.run.files.progress.is_none();
            match self.save(sums, true) {
                Ok(Some(file)) if is_first => (self.tell)(Notice::Keeping(&file)),
                Ok(_) => {}
                Err(error) => self.say(format!("warning: no progress is kept: {error}")),
            }
        }
    }
}
