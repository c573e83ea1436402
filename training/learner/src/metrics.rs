//! The run's measurements, in `metrics.jsonl` and in TensorBoard.
//!
//! On resuming, measurements made after the checkpoint are dropped, so no step shows twice. A
//! TensorBoard that is running follows along, because each start writes a new event file and
//! empties the old one.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::folder::{Folder, METRICS};
use crate::state::{Scalars, State};
use crate::tensorboard;

/// A win rate's tag is this and the opponent's name.
pub(crate) const STRENGTH: &str = "strength/";
/// The same for the two ends of its 95% interval.
pub(crate) const STRENGTH_BOUNDS: [&str; 2] = ["strength_low/", "strength_high/"];

/// One line of `metrics.jsonl`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Line {
    update: u64,
    games: u64,
    /// Of training, not counting the time between a stop and its resume.
    pub(crate) seconds: f64,
    /// Since 1970.
    time: f64,
    #[serde(flatten)]
    pub(crate) scalars: Scalars,
}

impl Line {
    fn as_text(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string(self)? + "\n").into())
    }

    fn as_event(&self) -> Result<Vec<u8>> {
        let scalars = self.scalars.iter().map(|(tag, &value)| (tag.as_str(), value));
        tensorboard::record(self.update, self.time, scalars)
    }
}

/// The lines that can be read, in order.
pub(crate) fn read(run: &Path) -> impl Iterator<Item = Line> + use<> {
    let lines =
        File::open(run.join(METRICS)).into_iter().flat_map(|file| BufReader::new(file).lines());
    lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok())
}

/// Appends to both files. Each update has one line.
pub(crate) struct Metrics {
    files: [(PathBuf, File); 2],
}

impl Metrics {
    /// Writes both files anew, without the updates that came after the checkpoint.
    pub(crate) fn open(folder: &Folder, state: &State) -> Result<Self> {
        let (mut text, mut events) = (Vec::new(), tensorboard::header()?);
        let logged = state.done.updates - u64::from(state.unlogged.is_some());
        for line in read(folder.root()).take_while(|line| line.update <= logged) {
            text.extend(line.as_text()?);
            events.extend(line.as_event()?);
        }
        let open = |name: &str, bytes: &[u8]| {
            folder.write(name, bytes)?;
            let path = folder.root().join(name);
            let file = OpenOptions::new().append(true).open(&path);
            file.with_context(|| format!("cannot write {}", path.display()))
                .map(|file| (path, file))
        };
        Ok(Self { files: [open(METRICS, &text)?, open(&folder.retire_events()?, &events)?] })
    }

    pub(crate) fn log(&mut self, state: &State, mut scalars: Scalars) -> Result<()> {
        scalars.retain(|_, value| value.is_finite());
        let time = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let done = state.done;
        let line =
            Line { update: done.updates, games: done.games, seconds: done.seconds, time, scalars };
        for ((path, file), bytes) in self.files.iter_mut().zip([line.as_text()?, line.as_event()?])
        {
            file.write_all(&bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    /// Called before a checkpoint, so that a power cut leaves no gap before it.
    pub(crate) fn sync(&self) -> Result<()> {
        let (path, file) = &self.files[0];
        file.sync_data().with_context(|| format!("cannot write {}", path.display()))
    }
}
