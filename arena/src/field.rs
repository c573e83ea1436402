//! From what a user names to those who take part.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use peace_agents::bot::ExecBot;
use peace_agents::{AgentSpec, SpecError};
use peace_env::{Agent, Rules};
use peace_models::Model;

use crate::on_demand::{MODELS_KEPT, OnDemand, Shelf};
use crate::{ArenaError, FileError, Format, Request};

/// The agent of `spec`. An outside bot has `move_time` for each move.
pub fn start_agent(spec: &AgentSpec, move_time: Duration) -> Result<Arc<dyn Agent>, SpecError> {
    let Some(command) = spec.exec_command() else { return spec.build() };
    match ExecBot::start_with_time_limit(command, move_time) {
        Ok(bot) => Ok(Arc::new(bot)),
        Err(cause) => Err(SpecError::Start { spec: spec.to_string(), cause: cause.into() }),
    }
}

/// The entries of a tournament.
#[derive(Clone, Debug)]
pub struct Field(Vec<AgentSpec>);

impl From<Vec<AgentSpec>> for Field {
    fn from(specs: Vec<AgentSpec>) -> Self {
        Self(specs)
    }
}

impl Field {
    /// An entry is a spec or, failing that, a model file or a folder of them, played as `models_as`.
    ///
    /// A folder's file that is no model is left out, and `left_out` hears why.
    pub fn gather(
        entries: &[String],
        models_as: &AgentSpec,
        mut left_out: impl FnMut(&dyn std::error::Error),
    ) -> Result<Self, ArenaError> {
        let mut specs = Vec::new();
        for entry in entries {
            let path = Path::new(entry);
            match entry.parse() {
                Ok(spec) => specs.push(spec),
                Err(_) if path.is_dir() => {
                    for file in models_in(path, &mut left_out)? {
                        specs.push(spec_of(&file, models_as)?);
                    }
                }
                Err(_) if path.exists() => specs.push(spec_of(path, models_as)?),
                Err(_) if !entry.contains(':') && entry.contains(['/', '.']) => {
                    return Err(FileError::Missing(path.into()).into());
                }
                Err(error) => return Err(ArenaError::Invalid(error.to_string())),
            }
        }
        Ok(Self(specs))
    }

    /// Starts the agents, and asks for a tournament among them. Of very many models, only those
    /// that are playing stay in memory.
    pub fn request(&self, rules: Rules, move_time: Duration) -> Result<Request, SpecError> {
        let models = self.0.iter().filter_map(AgentSpec::model_file).count();
        let shelf = (models > MODELS_KEPT).then(|| Shelf::new(rules.players()));
        let start = |spec: &AgentSpec| match &shelf {
            Some(shelf) if spec.model_file().is_some() => OnDemand::start(spec, shelf),
            _ => start_agent(spec, move_time),
        };
        let agents = self.0.iter().map(start).collect::<Result<_, _>>()?;
        let mut request = Request::new(Format::Tournament, rules, agents);
        request.anchor = self.0.iter().position(|spec| spec.to_string() == Request::ANCHOR);
        Ok(Request { loads_on_demand: shelf.is_some(), ..request })
    }
}

/// A folder's models, with `9` before `10`.
fn models_in(
    folder: &Path,
    left_out: &mut impl FnMut(&dyn std::error::Error),
) -> Result<Vec<PathBuf>, FileError> {
    let list = || std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let files: std::io::Result<Vec<PathBuf>> = list();
    let mut files = files.map_err(FileError::reading(folder))?;
    files.retain(|file| {
        file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("safetensors"))
    });
    files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    files.retain(|file| Model::load(file).inspect_err(|error| left_out(error)).is_ok());
    if files.is_empty() { Err(FileError::NoModels(folder.into())) } else { Ok(files) }
}

fn spec_of(model: &Path, played_as: &AgentSpec) -> Result<AgentSpec, ArenaError> {
    let file = model.to_str().ok_or_else(|| FileError::NotUtf8(model.into()))?;
    let spec = played_as.clone().with_model_file(Some(file));
    if spec.model_file().is_none() || played_as.model_file().is_some() {
        let reason =
            format!("--as: a model file plays as policy, search or a level, not as {played_as}");
        return Err(ArenaError::Invalid(reason));
    }
    Ok(spec)
}
