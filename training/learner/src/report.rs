//! What a run says when it ends.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::Path;

use peace_arena::Evaluation;
use serde_json::json;

use crate::config::values::Algo;
use crate::evaluation::Agents;
use crate::folder::{BEST, CURVES};
use crate::progress::clock;
use crate::state::{State, Times};

pub(crate) struct Report<'a> {
    pub(crate) state: &'a State,
    pub(crate) out: &'a Path,
    pub(crate) agents: &'a Agents,
    /// By baseline; none if the run was stopped early.
    pub(crate) results: Vec<(String, Evaluation)>,
}

/// `text` as one word of a shell command.
fn quoted(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.into(), Into::into)
}

pub(crate) fn resume_command(out: &Path) -> String {
    format!("peace train --out {} --resume", quoted(&out.to_string_lossy()))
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
                "\nThe best model without search ({rules}; an even share is {even:.1}%):"
            )?;
        }
        for (name, result) in &self.results {
            let [rate, low, high] =
                [result.win_rate, result.ci95[0], result.ci95[1]].map(|rate| 100.0 * rate);
            let games = result.games;
            writeln!(
                text,
                "  wins {rate:.1}% against {name} (95% interval {low:.1} to {high:.1}, {games} games)"
            )?;
        }
        let agent = if config.algo == Algo::Ppo { "policy" } else { "search" };
        let spec = quoted(&format!("{agent}:model={}", self.out.join(BEST).display()));
        writeln!(text, "\nMeasure it:  peace eval {spec}")?;
        writeln!(text, "Play it:     peace play --against {spec}")?;
        writeln!(text, "Its curves:  {}", self.out.join(CURVES).display())?;
        let more = if self.state.spent() >= 1.0 { " --minutes 10" } else { "" };
        writeln!(text, "Go on:       {}{more}", resume_command(self.out))?;
        Ok(text)
    }
}
