//! Games on disk, a file each. Nothing is kept in memory, so several servers can share a folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use axum::http::StatusCode;
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::error::{ApiError, ApiResult};
use super::table::{FORMAT, Table};

const ID_DIGITS: usize = 12;
const MAX_FILE_MIB: u64 = 16;

/// What every version of the format starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    #[serde(default)]
    revision: u64,
}

pub(super) struct Store {
    folder: PathBuf,
    max_games: usize,
}

impl From<io::Error> for ApiError {
    fn from(cause: io::Error) -> Self {
        Self::internal(format_args!("cannot use the folder of games: {cause}"))
    }
}

impl Store {
    pub(super) fn open(folder: &Path, max_games: usize) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let store = Self { folder: folder.into(), max_games };
        store.lock()?;
        Ok(store)
    }

    pub(super) fn ids(&self) -> io::Result<Vec<String>> {
        let mut ids = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name();
            let id = name.to_str().and_then(|name| name.strip_suffix(".json"));
            ids.extend(id.filter(|id| is_id(id)).map(String::from));
        }
        Ok(ids)
    }

    pub(super) fn load(&self, id: &str) -> ApiResult<Table> {
        let (_, text) = self.read(id)?;
        let table: Table = serde_json::from_str(&text).map_err(|cause| unreadable(id, cause))?;
        table.replay()?;
        Ok(table)
    }

    /// Stores a new game and returns its id.
    pub(super) fn create(&self, table: &Table) -> ApiResult<String> {
        let draft = self.draft(table)?;
        let _lock = self.lock()?;
        if self.ids()?.len() >= self.max_games {
            return Err(ApiError::invalid(format_args!(
                "the limit of {} games is reached; delete some, or raise --max-games",
                self.max_games
            )));
        }
        let id = format!("{:0ID_DIGITS$x}", rand::random::<u64>() >> (64 - 4 * ID_DIGITS));
        draft.persist_noclobber(self.path(&id)?).map_err(io::Error::from)?;
        Ok(id)
    }

    /// Applies `change` if the game is still at `revision`. Of two at once, only one succeeds.
    pub(super) fn update(
        &self,
        id: &str,
        revision: u64,
        change: impl FnOnce(&mut Table) -> ApiResult<()>,
    ) -> ApiResult<Table> {
        let mut table = self.load(id)?;
        if table.revision != revision {
            return Err(ApiError::stale());
        }
        change(&mut table)?;
        table.mark_changed();
        let draft = self.draft(&table)?;
        // Thinking and writing are slow, so only the last check and the rename hold the lock.
        let _lock = self.lock()?;
        if self.read(id)?.0.revision != revision {
            return Err(ApiError::stale());
        }
        draft.persist(self.path(id)?).map_err(io::Error::from)?;
        Ok(table)
    }

    pub(super) fn delete(&self, id: &str) -> ApiResult<()> {
        let _lock = self.lock()?;
        fs::remove_file(self.path(id)?).map_err(missing_or_failed)
    }

    fn read(&self, id: &str) -> ApiResult<(Header, String)> {
        let path = self.path(id)?;
        if fs::metadata(&path).map_err(missing_or_failed)?.len() > MAX_FILE_MIB << 20 {
            return Err(unreadable(id, format_args!("it is over {MAX_FILE_MIB} MiB")));
        }
        let text = fs::read_to_string(path).map_err(|cause| unreadable(id, cause))?;
        let text = text.trim_start_matches('\u{feff}');
        let header: Header = serde_json::from_str(text).map_err(|cause| unreadable(id, cause))?;
        if header.format != FORMAT {
            let found = header.format;
            let cause = format!("its format is {found:?}, but this version reads {FORMAT:?}");
            return Err(unreadable(id, cause));
        }
        Ok((header, text.into()))
    }

    /// The whole file under a temporary name, so that a crash never leaves half of a game.
    fn draft(&self, table: &Table) -> io::Result<NamedTempFile> {
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&serde_json::to_vec(table)?)?;
        draft.as_file().sync_data()?;
        Ok(draft)
    }

    /// Shuts out other threads and other servers until the file is dropped.
    fn lock(&self) -> io::Result<File> {
        let file = File::create(self.folder.join(".lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn path(&self, id: &str) -> ApiResult<PathBuf> {
        is_id(id).then(|| self.folder.join(format!("{id}.json"))).ok_or_else(no_such_game)
    }
}

fn is_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn no_such_game() -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, "there is no such game")
}

fn missing_or_failed(cause: io::Error) -> ApiError {
    if cause.kind() == ErrorKind::NotFound { no_such_game() } else { cause.into() }
}

fn unreadable(id: &str, cause: impl std::fmt::Display) -> ApiError {
    ApiError::invalid(format_args!("cannot open {id}.json: {cause}"))
}
