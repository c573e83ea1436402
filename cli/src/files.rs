//! Reading what users name on the command line.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use peace_env::{ReadError, Record, RecordReader, Replay};
use peace_host::{Text, note, printable};

/// How messages name an input; `-` is standard input.
pub(crate) fn input_name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { printable(&path.to_string_lossy()) }
}

pub(crate) fn open(path: &Path) -> anyhow::Result<Text> {
    let text = if path == "-" { Text::new(io::stdin()) } else { Text::open(path) };
    text.with_context(|| format!("cannot read {}", input_name(path)))
}

/// A whole input of at most `limit_mib` MiB.
pub(crate) fn read_text(path: &Path, limit_mib: usize) -> anyhow::Result<String> {
    open(path)?.read_whole(limit_mib).with_context(|| format!("cannot read {}", input_name(path)))
}

/// Checks the games of a record file in turn, and hands each to `visit` with its number from 1.
///
/// With `only` it visits just that game. A last line that is cut off gets a warning.
pub(crate) fn for_each_game(
    path: &Path,
    only: Option<usize>,
    mut visit: impl FnMut(usize, Record, Replay) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (name, mut games) = (input_name(path), 0);
    for entry in RecordReader::new(open(path)?) {
        let (line, record) = match entry {
            Err(cause @ ReadError::CutOff { .. }) if games > 0 => {
                note(format!("warning: {name}: {cause}; the games before it are whole"));
                break;
            }
            entry => entry.with_context(|| name.clone())?,
        };
        games += 1;
        if only.is_none_or(|only| only == games) {
            let replay = record.replay().with_context(|| format!("{name}: line {line}"))?;
            visit(games, record, replay)?;
        }
        if only == Some(games) {
            return Ok(());
        }
    }
    match only {
        _ if games == 0 => bail!("{name} holds no game"),
        Some(only) => bail!("{name} has no game {only}: it holds {games}"),
        None => Ok(()),
    }
}

/// Where this user's games are kept.
pub(crate) fn state_folder() -> Option<PathBuf> {
    let variable =
        |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = variable("XDG_STATE_HOME").or_else(|| variable("LOCALAPPDATA"));
    Some(base.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("peace"))
}
