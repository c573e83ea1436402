//! Who takes part in a tournament.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use peace_agents::AgentSpec;
use peace_arena::Match;
use peace_models::Model;

use crate::matches::tell;
use crate::options::usage;

const ANCHOR: &str = "greedy";

pub(super) struct Field {
    pub(super) specs: Vec<AgentSpec>,
    /// The index of the agent whose rating is 0.
    pub(super) anchor: usize,
}

impl Field {
    /// An entry is a spec or, failing that, a model file or a folder of them, played as `models_as`.
    pub(super) fn gather(entries: &[String], models_as: &str) -> anyhow::Result<Self> {
        let mut specs = Vec::new();
        for entry in entries {
            let path = Path::new(entry);
            match entry.parse() {
                Ok(spec) => specs.push(spec),
                Err(_) if path.is_dir() => {
                    for file in models_in(path)? {
                        specs.push(spec_of(&file, models_as)?);
                    }
                }
                Err(_) if path.exists() => specs.push(spec_of(path, models_as)?),
                Err(_) if !entry.contains(':') && entry.contains(['/', '.']) => {
                    bail!("there is no file or folder {entry:?}");
                }
                Err(error) => return Err(usage(error)),
            }
        }
        let anchor: AgentSpec = ANCHOR.parse()?;
        if !specs.contains(&anchor) {
            tell(&format!("note: {ANCHOR} takes part too, as the ratings are anchored on it"));
            specs.push(anchor.clone());
        }
        if !(2..=Match::MAX_AGENTS).contains(&specs.len()) {
            let (most, count) = (Match::MAX_AGENTS, specs.len());
            return Err(usage(format!("a tournament takes 2 to {most} agents, not {count}")));
        }
        let anchor = specs.iter().position(|spec| *spec == anchor).expect("it was added above");
        Ok(Self { specs, anchor })
    }
}

/// A folder's models, with `9` before `10`. A file that is no model gets a warning.
fn models_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let list = || std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let files: std::io::Result<Vec<PathBuf>> = list();
    let mut files = files.with_context(|| format!("cannot read {}", folder.display()))?;
    files.retain(|file| {
        file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("safetensors"))
    });
    files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    files.retain(|file| {
        Model::load(file).inspect_err(|error| tell(&format!("warning: left out: {error}"))).is_ok()
    });
    if files.is_empty() {
        bail!("{} holds no model (a .safetensors file)", folder.display());
    }
    Ok(files)
}

fn spec_of(model: &Path, played_as: &str) -> anyhow::Result<AgentSpec> {
    let Some(file) = model.to_str().filter(|file| !file.contains(',')) else {
        bail!("{}: a spec cannot name a path that has a comma or is not UTF-8", model.display());
    };
    let separator = if played_as.contains(':') { ',' } else { ':' };
    format!("{played_as}{separator}model={file}")
        .parse()
        .map_err(|error| usage(format!("--as: {error}")))
}
