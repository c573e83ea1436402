//! The file of `--record`, which a resumed match goes on writing.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::saved::checksum;

/// So much of the end tells this file from another that has taken its name.
const TAIL_BYTES: usize = 1024;

pub(super) struct RecordFile {
    path: PathBuf,
    file: File,
    bytes: u64,
    tail: Vec<u8>,
}

/// How far a record file had got.
#[derive(Serialize, Deserialize)]
pub(super) struct Mark {
    bytes: u64,
    tail_sha256: String,
}

impl Mark {
    pub(super) fn is_at_start(&self) -> bool {
        self.bytes == 0
    }
}

impl RecordFile {
    /// Opens the file and cuts it back to `mark`, or without one to nothing. The games after a mark
    /// were not counted yet, and will be played again.
    pub(super) fn open(path: &Path, mark: Option<&Mark>) -> anyhow::Result<Self> {
        let (name, bytes) = (path.display(), mark.map_or(0, |mark| mark.bytes));
        let is_plain = path.is_file() || !path.exists();
        let file = File::options().read(is_plain).append(true).create(bytes == 0).open(path);
        let file = file.with_context(|| format!("cannot write {name}"))?;
        let mut records = Self { path: path.into(), file, bytes, tail: Vec::new() };
        if !is_plain {
            return Ok(records);
        }
        if matches!(records.file.try_lock(), Err(TryLockError::WouldBlock)) {
            bail!("another match is writing to {name}");
        }
        let is_same = |records: &mut Self, mark: &Mark| {
            records.read_tail().is_ok() && checksum(&records.tail) == mark.tail_sha256
        };
        if mark.is_some_and(|mark| !is_same(&mut records, mark)) {
            bail!("{name} no longer holds the games that this match wrote to it");
        }
        records.file.set_len(bytes).with_context(|| format!("cannot write {name}"))?;
        Ok(records)
    }

    fn read_tail(&mut self) -> io::Result<()> {
        let start = self.bytes.saturating_sub(TAIL_BYTES as u64);
        self.tail = vec![0; (self.bytes - start) as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut self.tail)
    }

    /// Adds whole lines, or nothing.
    pub(super) fn append(&mut self, lines: &[u8]) -> anyhow::Result<()> {
        if let Err(cause) = self.file.write_all(lines) {
            let _ = self.file.set_len(self.bytes);
            return Err(cause).with_context(|| format!("cannot write {}", self.path.display()));
        }
        self.bytes += lines.len() as u64;
        self.tail.extend_from_slice(&lines[lines.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        Ok(())
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { bytes: self.bytes, tail_sha256: checksum(&self.tail) }
    }
}
