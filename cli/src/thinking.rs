//! The flags of the commands that judge moves.

use std::path::PathBuf;
use std::sync::Arc;

use peace_agents::Budget;
use peace_models::Model;

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct ThinkingArgs {
    /// Search simulations for each position
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    sims: Option<u32>,
    /// Milliseconds to think about a position; the result then depends on the clock
    #[arg(long, value_name = "N", conflicts_with = "sims")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=3_600_000))]
    ms: Option<u32>,
    /// The model that evaluates positions [default: the shipped one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Random seed for the search
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
}

impl ThinkingArgs {
    pub(crate) fn budget(&self, default_sims: u32) -> Budget {
        self.given_budget().unwrap_or(Budget::Sims(default_sims))
    }

    pub(crate) fn given_budget(&self) -> Option<Budget> {
        self.ms.map(Budget::Millis).or(self.sims.map(Budget::Sims))
    }

    pub(crate) fn model(&self) -> anyhow::Result<Arc<Model>> {
        let Some(path) = &self.model else { return Ok(Model::shipped()) };
        let model = Model::load(path)?;
        model.check_values()?;
        Ok(Arc::new(model))
    }
}
