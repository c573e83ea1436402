//! Telling whether stored progress is that of the match at hand.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use peace_agents::AgentSpec;
use peace_env::Rules;
use peace_models::Model;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Format, Request, Schedule};

/// All that decides the results, by name and in words. A match resumes only if it means the same.
///
/// A setting that is absent has its default. So a new one is noted only where it has another value,
/// and files from before it existed still resume.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Plan(BTreeMap<String, String>);

impl Plan {
    pub(super) fn new(schedule: &Schedule, record: Option<&Path>) -> Self {
        // Every field is named, so that a new one cannot be forgotten here.
        let Request {
            format,
            rules,
            agents,
            seed,
            sprt,
            costliest,
            games: _,
            matrix_games: _,
            anchor: _,
            luck: _,
            batch: _,
            cancel: _,
            loads_on_demand: _,
            shipped: _,
        } = &schedule.request;
        let mut plan = Self::default();
        let (command, tables) = match format {
            Format::Simulation => ("simulate", None),
            Format::Evaluation => ("eval", Some("one")),
            Format::Gauntlet => ("eval", Some("gauntlet")),
            Format::Tournament => ("tournament", None),
        };
        plan.note("the command", Some(command));
        plan.note("the tables", tables);
        plan.note("the rules", Some(json!(rules)));
        plan.note("--seed", Some(seed));
        plan.note("--record", record.map(Path::display));
        plan.note("--sprt", *sprt);
        plan.note("--costliest", *costliest);
        for (number, agent) in (1..).zip(agents) {
            plan.note(&format!("agent {number}"), Some(agent.name()));
            plan.note(&format!("the model of agent {number}"), agent.model_hash());
        }
        for (task, model) in schedule.judges() {
            plan.note(&format!("the model of {task}"), Some(model.hash()));
        }
        plan
    }

    fn note(&mut self, setting: &str, value: Option<impl ToString>) {
        self.0.extend(value.map(|value| (setting.into(), value.to_string())));
    }

    pub(super) fn uses(&self, model: &Model) -> bool {
        self.0.values().any(|value| value == model.hash())
    }

    /// The first setting in which `now` means something else, in words.
    pub(super) fn difference(&self, now: &Self) -> Option<String> {
        let mut settings = now.0.keys().chain(self.0.keys());
        let setting = settings.find(|setting| self.meaning(setting) != now.meaning(setting))?;
        let [then, now] =
            [self, now].map(|plan| plan.0.get(setting).map_or("none", String::as_str));
        Some(format!("it has {setting}: {then}, and this has: {now}"))
    }

    /// One spelling for all values of `setting` that mean the same, and `None` for its default.
    fn meaning(&self, setting: &str) -> Option<String> {
        let text = self.0.get(setting)?;
        let respelt = match setting {
            "the tables" if text == "one" => return None,
            "the rules" => {
                serde_json::from_str(text).ok().map(|rules: Rules| json!(rules).to_string())
            }
            "--record" => Some(full_path(text.as_ref()).display().to_string()),
            _ if setting.starts_with("agent ") => text.parse::<AgentSpec>().ok().map(String::from),
            _ => None,
        };
        Some(respelt.unwrap_or_else(|| text.clone()))
    }
}

/// The same for all names of a file, which need not exist.
pub(super) fn full_path(path: &Path) -> PathBuf {
    let in_folder =
        || Some(peace_host::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or(path.into())
}
