//! What a run says when it ends.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::{self, Write};
use std::path::Path;

use peace_agents::AgentSpec;
use peace_arena::Evaluation;
use peace_env::Reward;
use peace_host::{printable, shell_word};
use serde_json::json;

use crate::evaluation::Agents;
use crate::folder::{BEST, CURVES};
use crate::progress::clock;
use crate::state::{State, Times};

pub(crate) struct Report<'a> {
    pub(crate) state: &'a State,
    pub(crate) out: &'a Path,
    pub(crate) workers: Option<&'a str>,
    pub(crate) agents: &'a Agents,
    /// By baseline; none if the run was stopped early.
    pub(crate) results: Vec<(String, Evaluation)>,
}

/// The command that goes on with the run, with the flags that its configuration does not keep.
pub(crate) fn resume_command(out: &Path, workers: Option<&str>, record: Option<&Path>) -> String {
    let flag = |name: &str, value: &OsStr| {
        // After a space, such a value would be taken for a flag.
        let joint = if value.as_encoded_bytes().starts_with(b"-") { '=' } else { ' ' };
        format!(" --{name}{joint}{}", shell_word(value))
    };
    let workers = workers.map_or(String::new(), |command| flag("workers", command.as_ref()));
    let record = record.map_or(String::new(), |path| flag("record", path.as_ref()));
    format!("peace train{} --resume{workers}{record}", flag("out", out.as_ref()))
}

impl Report<'_> {
    pub(crate) fn json(&self) -> serde_json::Value {
        let State { config, done, times, .. } = self.state;
        let best = self.out.join(BEST).to_string_lossy().into_owned();
        let agents = || self.agents.league.iter().chain(&self.agents.baselines);
        let models = agents().filter_map(|agent| Some((agent.name(), agent.model_hash()?)));
        let mut models: BTreeMap<_, _> = models.collect();
        models.extend(config.init.clone().zip(self.state.origin_hash()));
        models.insert(best.clone(), self.state.best_model().hash().into());
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "rules": config.main_rules(),
            "seed": config.seed,
            "agents": agents().map(|agent| agent.name()).collect::<Vec<_>>(),
            "models": models,
            "config": config,
            "best": best,
            "finished": self.state.spent() >= 1.0,
            "updates": done.updates,
            "games": done.games,
            "seconds": done.seconds,
            "seconds_by_task": times,
            "results": self.results.iter().cloned().collect::<BTreeMap<_, _>>(),
        })
    }

    pub(crate) fn text(&self) -> Result<String, fmt::Error> {
        let (State { config, done, times, .. }, mut text) = (self.state, String::new());
        let Times { playing, learning, evaluating, saving } = *times;
        let percent =
            |part: f64| 100.0 * part / (playing + learning + evaluating + saving).max(1e-9);
        writeln!(
            text,
            "Trained on {} games in {} updates, in {}.",
            done.games,
            done.updates,
            clock(done.seconds)
        )?;
        let [playing, learning, evaluating, saving] =
            [playing, learning, evaluating, saving].map(percent);
        writeln!(
            text,
            "Time: {playing:.0}% playing, {learning:.0}% learning, {evaluating:.0}% evaluating, {saving:.0}% saving."
        )?;
        if !self.results.is_empty() {
            let rules = config.main_rules();
            let even = 100.0 / rules.players() as f64;
            writeln!(
                text,
                "\nThe best model without search, on new deals ({rules}; an even share is {even:.1}%):"
            )?;
        }
        for (name, result) in &self.results {
            let [rate, low, high] =
                [result.win_rate, result.ci95[0], result.ci95[1]].map(|rate| 100.0 * rate);
            let (name, games) = (printable(name), result.games);
            writeln!(
                text,
                "  wins {rate:.1}% against {name} (95% interval {low:.1} to {high:.1}, {games} games); mean place {:.2}",
                result.mean_place
            )?;
        }
        // A spec is text, so it cannot name a path that is not.
        if let Some(best) = self.out.join(BEST).to_str() {
            // A search takes the values for chances to win.
            let agent = match config.reward {
                Reward::Win => config.algorithm().needs().agent,
                _ => "policy",
            };
            let agent: AgentSpec = agent.parse().expect("it is built in");
            let spec = shell_word(agent.with_model_file(Some(best)).to_string());
            writeln!(text, "\nMeasure it:  peace eval {spec}")?;
            writeln!(text, "Play it:     peace play --against {spec}")?;
        }
        writeln!(text, "Its curves:  {}", printable(&self.out.join(CURVES).to_string_lossy()))?;
        let more = if self.state.spent() >= 1.0 { " --minutes 10" } else { "" };
        writeln!(text, "Go on:       {}{more}", resume_command(self.out, self.workers, None))?;
        Ok(text)
    }
}
