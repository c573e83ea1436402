//! The files that a match writes, and becoming their one owner.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use peace_host::Lock;

use super::plan::full_path;
use super::saved::Saved;
use crate::{ArenaError, FileError, Results};

/// Where a [`Run`](crate::Run) writes. By default it writes nowhere.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Files {
    /// Gets every game, one a line; packed with gzip if its name ends in `.gz`.
    pub record: Option<PathBuf>,
    /// Keeps the progress. If it exists, the match goes on from it.
    pub progress: Option<PathBuf>,
    /// Without `progress`, a match that is long or cut short keeps its progress in this folder.
    pub progress_folder: Option<PathBuf>,
    /// Gets the complete results for a spreadsheet.
    pub csv: Option<PathBuf>,
    /// Gets the complete results as a web page.
    pub html: Option<PathBuf>,
    /// Whether files that exist are replaced.
    pub force: bool,
}

impl Files {
    /// Finds out before the games, rather than after, whether all can be written.
    pub(super) fn claim(&self) -> Result<(Vec<Lock>, Option<Saved>), ArenaError> {
        let (mut locks, mut seen) = (Vec::new(), Vec::new());
        let all = self.reports().chain(&self.record).chain(&self.progress);
        // What is left out is a device or a pipe, which any number of outputs may share.
        for path in all.filter(|path| path.is_file() || path.is_dir() || !path.exists()) {
            if seen.contains(&full_path(path)) {
                let reason = format!("{} is named for two outputs", path.display());
                return Err(ArenaError::Invalid(reason));
            } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(unwritable(path, "it names a folder").into());
            }
            seen.push(full_path(path));
            locks.push(Lock::acquire(path).map_err(FileError::writing(path))?);
        }
        let saved = self.progress.as_deref().map(Saved::read).transpose()?.flatten();
        for path in self.reports().chain(self.record.iter().filter(|_| saved.is_none())) {
            let has_contents = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
            if has_contents && !self.force {
                return Err(FileError::Exists(path.clone()).into());
            }
        }
        Ok((locks, saved))
    }

    /// The files that only a complete match writes.
    pub(super) fn reports(&self) -> impl Iterator<Item = &PathBuf> {
        self.csv.iter().chain(&self.html)
    }

    pub(super) fn write_reports(&self, results: &Results) -> Result<(), FileError> {
        // Neither failure may cost the other file.
        let csv = self.csv.iter().try_for_each(|path| write(path, |out| results.write_csv(out)));
        let page = |out: &mut dyn Write| results.report().write_html(out);
        csv.and(self.html.iter().try_for_each(|path| write(path, page)))
    }

    /// Makes a new file in `progress_folder` the one for the progress.
    pub(super) fn name_progress(&mut self) -> Result<Option<Lock>, FileError> {
        let (None, Some(folder)) = (&self.progress, &self.progress_folder) else { return Ok(None) };
        let create = || {
            std::fs::create_dir_all(folder)?;
            let file = tempfile::Builder::new().prefix("").suffix(".jsonl").tempfile_in(folder)?;
            Ok((Lock::acquire(file.path())?, file.keep()?.1))
        };
        let (lock, file) = create().map_err(FileError::writing(folder))?;
        self.progress = Some(file);
        Ok(Some(lock))
    }
}

pub(super) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    peace_host::write_whole_with(path, fill).map_err(FileError::writing(path))
}

fn unwritable(path: &Path, reason: &str) -> FileError {
    FileError::writing(path)(io::Error::other(reason))
}
