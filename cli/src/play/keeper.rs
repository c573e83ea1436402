//! Keeps the game on disk after every turn, so that no way of leaving loses it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, bail};
use peace_agents::AgentSpec;
use peace_env::Record;
use peace_host::{Lock, folder_of, note, shell_word};
use peace_table::Session;

use super::state_folder;
use crate::files;
use crate::options::usage;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// A file that no other run of Peace may write for as long as this lives.
pub(super) struct OwnedFile {
    pub(super) path: PathBuf,
    _lock: Option<Lock>,
}

impl OwnedFile {
    /// A game can be copied out of a folder in which nothing can be written, not even a lock.
    pub(super) fn to_read(path: PathBuf) -> anyhow::Result<Self> {
        match Lock::acquire(&path) {
            Err(busy) if busy.kind() == ErrorKind::ResourceBusy => {
                Err(busy).with_context(|| format!("cannot resume {}", path.display()))
            }
            lock => Ok(Self { path: plain_path(&path), _lock: lock.ok() }),
        }
    }

    fn to_write(path: &Path, session: &Session, force: bool, advice: &str) -> anyhow::Result<Self> {
        let path = plain_path(path);
        let lock =
            Lock::acquire(&path).with_context(|| format!("cannot write {}", path.display()))?;
        if !force && !may_replace(&path, session.record()) {
            bail!("{} exists; {advice}", path.display());
        }
        Ok(Self { path, _lock: Some(lock) })
    }

    fn is(&self, path: &Path) -> bool {
        is_same_file(&self.path, path)
    }
}

/// The mutex keeps Ctrl-C from ending the program in the middle of a write.
pub(super) struct Keeper(Arc<Mutex<Files>>);

struct Files {
    /// `None` for a new file in the state folder, which is made once it is needed.
    save: Option<OwnedFile>,
    record: Option<OwnedFile>,
    /// What a command to resume needs besides the saved game.
    flags: String,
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
        session: &Session,
        resumed: Option<OwnedFile>,
        save: Option<PathBuf>,
        record: Option<PathBuf>,
        force: bool,
    ) -> anyhow::Result<Self> {
        let mut saves = save.iter().chain(resumed.iter().map(|file| &file.path));
        if saves.any(|save| record.as_ref().is_some_and(|record| is_same_file(save, record))) {
            return Err(usage("a saved game is a record too; give --record another file"));
        }
        let own = |path: PathBuf| OwnedFile::to_write(&path, session, force, "--force replaces it");
        let elsewhere = save.filter(|path| !resumed.as_ref().is_some_and(|file| file.is(path)));
        let (elsewhere, record) = (elsewhere.map(own).transpose()?, record.map(own).transpose()?);
        let flags = resume_flags(session, record.as_ref());
        let (state, finished) = (State::NothingToKeep, false);
        let mut files = Files { save: resumed, record, flags, state, finished };
        elsewhere.map_or(Ok(()), |file| files.move_to(file, session))?;
        files.write(session)?;
        let keeper = Self(Arc::new(Mutex::new(files)));
        let on_signal = Arc::downgrade(&keeper.0);
        peace_host::on_interrupt(move || {
            if let Some(keeper) = on_signal.upgrade().map(Self) {
                let mut files = keeper.files();
                note(format!("\n{}", files.farewell()));
                // Exiting drops nothing, and would leave their lock files behind.
                (files.save, files.record) = (None, None);
                std::process::exit(INTERRUPTED);
            }
        })?;
        Ok(keeper)
    }

    /// A failure gets one warning and does not end the game.
    pub(super) fn keep(&self, session: &Session) {
        let mut files = self.files();
        if let Err(error) = files.write(session)
            && std::mem::replace(&mut files.state, State::Failing) != State::Failing
        {
            note(format!("warning: {error:#}; `save FILE` keeps the game elsewhere"));
        }
    }

    /// Keeps the game in `path` from now on.
    pub(super) fn move_to(&self, path: &Path, session: &Session) -> anyhow::Result<()> {
        let mut files = self.files();
        if files.record.as_ref().is_some_and(|record| record.is(path)) {
            bail!("{} is the record; choose another name", path.display());
        } else if files.save.as_ref().is_some_and(|save| save.is(path)) {
            return files.write(session);
        }
        files.move_to(OwnedFile::to_write(path, session, false, "choose another name")?, session)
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
    fn write(&mut self, session: &Session) -> anyhow::Result<()> {
        self.finished = session.position().is_over();
        let recorded = match &self.record {
            Some(file) => write_line(file, serde_json::to_string(session.record())?),
            None => Ok(()),
        };
        if self.save.is_none() && !session.record().turns.is_empty() {
            let path = state_folder::new_file()?;
            self.save = Some(OwnedFile::to_write(&path, session, false, "it is another game")?);
        }
        if let Some(file) = &self.save {
            write_line(file, session.to_save()?)?;
            if recorded.is_ok() {
                self.state = State::Kept;
            }
        }
        recorded
    }

    fn move_to(&mut self, new: OwnedFile, session: &Session) -> anyhow::Result<()> {
        write_line(&new, session.to_save()?)?;
        self.state = State::Kept;
        let path = new.path.clone();
        let old = self.save.replace(new);
        old.map_or(Ok(()), |old| state_folder::remove_stale_copy(&old.path, &path))
    }

    fn farewell(&self) -> String {
        let path = self.save.as_ref().map(|file| shell_word(&file.path)).unwrap_or_default();
        match self.state {
            State::NothingToKeep => "No move was made, so there is nothing to save.".into(),
            State::Failing => "The latest turns could not be written.".into(),
            State::Kept if self.finished => format!("See how it went with: peace review {path}"),
            State::Kept => {
                format!("The game is saved. Go on with: peace play --resume {path}{}", self.flags)
            }
        }
    }
}

/// A saved game starts no program by itself, so a table with one has all its bots named again.
fn resume_flags(session: &Session, record: Option<&OwnedFile>) -> String {
    let bots = || session.seats().iter().filter_map(|seat| seat.bot.as_ref());
    let is_program =
        |bot: &String| bot.parse().is_ok_and(|it: AgentSpec| it.exec_command().is_some());
    let has_program = bots().any(is_program);
    let against =
        bots().filter(|_| has_program).map(|bot| format!(" --against {}", shell_word(bot)));
    let record = record.map(|file| format!(" --record {}", shell_word(&file.path)));
    record.into_iter().chain(against).collect()
}

fn write_line(file: &OwnedFile, line: String) -> anyhow::Result<()> {
    peace_host::write_text(&file.path, &(line + "\n"))
        .with_context(|| format!("cannot write {}", file.path.display()))
}

/// Neither need exist yet.
fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| {
        let in_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
    };
    resolved(a) == resolved(b)
}

/// Nothing is lost by replacing a file that holds only this same game, at most as far as it is now.
fn may_replace(path: &Path, now: &Record) -> bool {
    let is_this_game = |old: Record| {
        old.rules == now.rules && old.deal == now.deal && now.turns.starts_with(&old.turns)
    };
    let read = || serde_json::from_str(&files::read_text(path, state_folder::LIMIT_MIB).ok()?).ok();
    !path.is_file() || read().is_some_and(is_this_game)
}

/// `path` in a form that is not taken for a flag, or for standard input.
fn plain_path(path: &Path) -> PathBuf {
    let has_dash = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    if has_dash { Path::new(".").join(path) } else { path.into() }
}
