//! The run's folder. Every file in it is replaced whole or not at all.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use peace_host::{Draft, Lock, folder_of, note, remove_drafts};

use crate::checkpoint::{self, Refusal};
use crate::state::State;

pub(crate) const BEST: &str = "best.safetensors";
pub(crate) const CURVES: &str = "curves.svg";
pub(crate) const METRICS: &str = "metrics.jsonl";
const EVENTS: &str = "tensorboard/events.out.tfevents.peace";
const LATEST: &str = "latest.safetensors";
pub(crate) const CONFIG: &str = "config.toml";
/// No file has this name. Its lock stands for the whole folder.
const LOCK: &str = "peace-trainer";

/// Numbered files: their folder and extension.
type Series = (&'static str, &'static str);
const STATES: Series = ("resume", "checkpoint");
const MODELS: Series = ("checkpoints", "safetensors");
/// The older one stands in if the newer one is damaged.
const KEPT_STATES: usize = 2;

pub(crate) struct Folder {
    root: PathBuf,
    _lock: Option<Lock>,
}

impl Folder {
    /// For reading only.
    pub(crate) fn at(root: &Path) -> Self {
        Self { root: root.into(), _lock: None }
    }

    /// Makes the folder if need be, and keeps other trainers out of it.
    pub(crate) fn lock(root: &Path) -> Result<Self> {
        let lock = fs::create_dir_all(root).and_then(|()| Lock::acquire(&root.join(LOCK)));
        let lock = lock.with_context(|| format!("cannot write to {}", root.display()))?;
        // What a killed trainer left behind does no harm if it stays.
        let _ = remove_drafts(&root.join(STATES.0));
        Ok(Self { root: root.into(), _lock: Some(lock) })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The files that a run would overwrite.
    pub(crate) fn run_files(&self) -> Result<Vec<PathBuf>> {
        let numbered =
            self.list(STATES)?.into_iter().chain(self.list(MODELS)?).map(|(_, path)| path);
        let named = [BEST, LATEST, CONFIG, METRICS, CURVES].map(|name| self.root.join(name));
        Ok(numbered.chain(named.into_iter().filter(|path| path.exists())).collect())
    }

    pub(crate) fn remove_run(&self) -> Result<()> {
        self.run_files()?.iter().try_for_each(|path| remove(path))
    }

    /// Empties the event files, and names the next one.
    ///
    /// A running TensorBoard reads on from where it was in a file, and stops for good if that file
    /// goes. But it does move on to one whose name sorts later.
    pub(crate) fn retire_events(&self) -> Result<String> {
        let (mut name, mut number) = (EVENTS.to_owned(), 0);
        while self.root.join(&name).exists() {
            let path = self.root.join(&name);
            if !path.metadata().is_ok_and(|file| file.len() == 0) {
                fs::write(&path, []).with_context(|| format!("cannot write {}", path.display()))?;
            }
            number += 1;
            name = format!("{EVENTS}.{number:06}");
        }
        Ok(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        // Drafts lie where no other program writes, so that they can be cleared away.
        let (path, drafts) = (self.root.join(name), self.root.join(STATES.0));
        let write = || {
            [folder_of(&path), &drafts].iter().try_for_each(fs::create_dir_all)?;
            Draft::new(&drafts, bytes)?.replace(&path)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Saves a checkpoint, and then the files that follow from it.
    pub(crate) fn save(&self, state: &State) -> Result<()> {
        // This refuses weights that are not finite, before anything is written.
        let latest = state.model()?;
        self.write(file_name(STATES, state.done.updates), &checkpoint::encode(state)?)?;
        let states =
            self.list(STATES)?.into_iter().filter(|&(update, _)| update <= state.done.updates);
        states.rev().skip(KEPT_STATES).try_for_each(|(_, path)| remove(&path))?;

        self.write(LATEST, latest.as_bytes())?;
        self.write(BEST, state.best_model().as_bytes())?;
        for snapshot in &state.past {
            let name = file_name(MODELS, snapshot.update);
            if fs::read(self.root.join(&name)).ok().as_deref() != Some(snapshot.model.as_bytes()) {
                self.write(name, snapshot.model.as_bytes())?;
            }
        }
        let is_pruned = |update| state.past.iter().all(|snapshot| snapshot.update != update);
        let pruned = self.list(MODELS)?.into_iter().filter(|&(update, _)| is_pruned(update));
        pruned.into_iter().try_for_each(|(_, path)| remove(&path))
    }

    /// The last whole checkpoint.
    pub(crate) fn load(&self) -> Result<State> {
        for (_, path) in self.list(STATES)?.into_iter().rev() {
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            match checkpoint::decode(&bytes) {
                Ok(state) => return Ok(state),
                Err(Refusal::OtherVersion(cause)) => bail!("{}: {cause:#}", path.display()),
                Err(Refusal::Damaged(cause)) => {
                    note(format_args!("warning: passing over {}: {cause}", path.display()))
                }
            }
        }
        bail!("{} holds no whole checkpoint to resume from", self.root.display())
    }

    /// By update, oldest first. Files with other names are not ours, and are left alone.
    fn list(&self, series: Series) -> Result<Vec<(u64, PathBuf)>> {
        let folder = self.root.join(series.0);
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
        };
        let numbered = |path: PathBuf| {
            let update = path.file_stem()?.to_str()?.strip_prefix("update-")?.parse().ok()?;
            path.ends_with(file_name(series, update)).then_some((update, path))
        };
        let mut files: Vec<_> =
            entries.flatten().filter_map(|entry| numbered(entry.path())).collect();
        files.sort();
        Ok(files)
    }
}

fn file_name((folder, extension): Series, update: u64) -> String {
    format!("{folder}/update-{update:08}.{extension}")
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}
