//! The folder of the games that were given no file of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Context;
use peace_table::Session;

use crate::files;

pub(super) const LIMIT_MIB: usize = 64;

pub(super) fn read_game(path: &Path) -> anyhow::Result<Session> {
    Session::from_save(&files::read_text(path, LIMIT_MIB)?).with_context(|| files::input_name(path))
}

fn folder() -> anyhow::Result<PathBuf> {
    Ok(files::state_folder().context("there is no home folder for saved games")?.join("play"))
}

pub(super) fn new_file() -> anyhow::Result<PathBuf> {
    let folder = folder()?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    Ok(folder.join(format!("{seconds}-{}.json", std::process::id())))
}

/// The unfinished game that was played most recently.
pub(super) fn last_unfinished() -> anyhow::Result<PathBuf> {
    let folder = folder()?;
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut games: Vec<_> = entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .filter(|(_, path)| path.extension().is_some_and(|extension| extension == "json"))
        .collect();
    games.sort_unstable();
    // A file that cannot be read is chosen too, so that its fault is reported.
    let finished = |path: &Path| read_game(path).is_ok_and(|game| game.position().is_over());
    let last = games.into_iter().rev().map(|(_, path)| path).find(|path| !finished(path));
    last.with_context(|| format!("there is no unfinished game in {}", folder.display()))
}

/// Once a game is kept elsewhere, its `old` file in this folder would go stale and still be resumed.
pub(super) fn remove_stale_copy(old: &Path, new: &Path) -> anyhow::Result<()> {
    let (Ok(old), Ok(folder)) = (old.canonicalize(), folder()) else { return Ok(()) };
    if new.is_file() && old.parent() == folder.canonicalize().ok().as_deref() {
        fs::remove_file(&old)
            .with_context(|| format!("the game is saved, but {} remains", old.display()))?;
    }
    Ok(())
}
