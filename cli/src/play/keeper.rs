//! Keeps the game on disk after every turn, so that no way of leaving loses it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, bail};
use peace_env::Record;

use super::saved::SavedGame;
use crate::files;
use crate::options::usage;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// The lock keeps Ctrl-C from ending the program in the middle of a write.
pub(super) struct Keeper(Arc<Mutex<Files>>);

struct Files {
    /// `None` for a new file in the state folder, which is made once it is needed.
    save: Option<PathBuf>,
    record: Option<PathBuf>,
    state: State,
    finished: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    NothingToKeep,
    Kept,
    Failing,
}

impl Keeper {
    /// Writes the named files at once, so that a bad path is known before anybody plays.
    pub(super) fn start(
        saved: &SavedGame,
        save: Option<PathBuf>,
        record: Option<PathBuf>,
        force: bool,
    ) -> anyhow::Result<Self> {
        if save.is_some() && save == record {
            return Err(usage("a saved game is a record too; give --record another file"));
        }
        for path in save.iter().chain(&record) {
            if !force && !may_replace(path, saved) {
                bail!("{} exists; --force replaces it", path.display());
            }
        }
        let mut files = Files { save, record, state: State::NothingToKeep, finished: false };
        files.write(saved)?;
        let keeper = Self(Arc::new(Mutex::new(files)));
        let on_signal = Self(Arc::clone(&keeper.0));
        peace_host::on_interrupt(move || {
            let files = on_signal.files();
            let _ = writeln!(io::stderr(), "\n{}", files.farewell());
            std::process::exit(INTERRUPTED);
        })?;
        Ok(keeper)
    }

    /// A failure gets one warning and does not end the game.
    pub(super) fn keep(&self, saved: &SavedGame) {
        let mut files = self.files();
        if let Err(error) = files.write(saved)
            && std::mem::replace(&mut files.state, State::Failing) != State::Failing
        {
            let _ =
                writeln!(io::stderr(), "warning: {error:#}; `save FILE` keeps the game elsewhere");
        }
    }

    /// Keeps the game in `path` from now on.
    pub(super) fn move_to(&self, path: &Path, saved: &SavedGame) -> anyhow::Result<()> {
        let mut files = self.files();
        if files.record.as_deref() == Some(path) || !may_replace(path, saved) {
            bail!("{} exists; choose another name", path.display());
        }
        files::write_whole(path, &line(saved)?)?;
        files.state = State::Kept;
        files.save.replace(path.into()).map_or(Ok(()), |old| remove_stale_copy(&old, path))
    }

    /// Where the game is, and what to do with it.
    pub(super) fn farewell(&self) -> String {
        self.files().farewell()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files {
    fn write(&mut self, saved: &SavedGame) -> anyhow::Result<()> {
        self.finished = saved.record.places.is_some();
        let recorded = match &self.record {
            Some(path) => files::write_whole(path, &line(&saved.record)?),
            None => Ok(()),
        };
        if self.save.is_none() && !saved.record.turns.is_empty() {
            self.save = Some(new_file()?);
        }
        if let Some(path) = &self.save {
            files::write_whole(path, &line(saved)?)?;
            if recorded.is_ok() {
                self.state = State::Kept;
            }
        }
        recorded
    }

    fn farewell(&self) -> String {
        let path = self.save.as_deref().unwrap_or(Path::new("")).to_string_lossy();
        let path = shlex::try_quote(&path).unwrap_or_default();
        match self.state {
            State::NothingToKeep => "No move was made, so there is nothing to save.".into(),
            State::Failing => "The latest turns could not be written.".into(),
            State::Kept if self.finished => format!("See how it went with: peace review {path}"),
            State::Kept => format!("The game is saved. Go on with: peace play --resume {path}"),
        }
    }
}

fn line(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}

/// Nothing is lost by replacing a file that holds only this same game, at most as far as it is now.
fn may_replace(path: &Path, saved: &SavedGame) -> bool {
    let is_this_game = |old: Record| {
        let now = &saved.record;
        old.rules == now.rules && old.deal == now.deal && now.turns.starts_with(&old.turns)
    };
    let read = || serde_json::from_str(&files::read_text(path, super::saved::LIMIT_MIB).ok()?).ok();
    !path.is_file() || read().is_some_and(is_this_game)
}

/// Once the game is kept in `new`, a copy in the state folder would go stale and still be resumed.
pub(super) fn remove_stale_copy(old: &Path, new: &Path) -> anyhow::Result<()> {
    let (Ok(old), Ok(new)) = (old.canonicalize(), new.canonicalize()) else { return Ok(()) };
    let folder = folder().ok().and_then(|folder| folder.canonicalize().ok());
    if new.is_file() && old != new && old.parent() == folder.as_deref() {
        fs::remove_file(&old)
            .with_context(|| format!("the game is saved, but {} remains", old.display()))?;
    }
    Ok(())
}

fn folder() -> anyhow::Result<PathBuf> {
    Ok(files::state_folder().context("there is no home folder for saved games")?.join("play"))
}

fn new_file() -> anyhow::Result<PathBuf> {
    let folder = folder()?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    Ok(folder.join(format!("{seconds}-{}.json", std::process::id())))
}

/// The unfinished game in the state folder that was played most recently.
pub(super) fn last_unfinished() -> anyhow::Result<PathBuf> {
    let folder = folder()?;
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut games: Vec<_> = entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .filter(|(_, path)| path.extension().is_some_and(|extension| extension == "json"))
        .collect();
    games.sort_unstable();
    // A file that cannot be read is chosen too, so that its fault is reported.
    let finished =
        |path: &Path| SavedGame::read(path).is_ok_and(|game| game.record.places.is_some());
    let last = games.into_iter().rev().map(|(_, path)| path).find(|path| !finished(path));
    last.with_context(|| format!("there is no unfinished game in {}", folder.display()))
}
