//! `peace bot`.

use std::io;

use peace_agents::AgentSpec;
use peace_agents::bot::{ServeError, serve};
use peace_env::Rng;
use peace_host::PrintableJson;

use crate::files;
use crate::options::{RuleArgs, seed_or_random};

const EXAMPLES: &str = r#"Examples:
  echo '{"type":"hello","protocol":1}' | peace bot champion
  peace eval 'exec:peace bot heuristic' --against greedy

Each request carries its own rules, and is answered by those. The rule options are only checked, so
that one set of options suits every command.

The protocol is in docs/protocol.md."#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The agent that answers
    #[arg(value_name = "SPEC")]
    agent: AgentSpec,
    /// Random seed for requests that have none [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    rules: RuleArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    args.rules.rules()?;
    let (agent, rng) = (args.agent.build()?, &mut Rng::new(seed_or_random(args.seed)));
    match serve(&*agent, files::open("-".as_ref())?, PrintableJson(io::stdout().lock()), rng) {
        Err(ServeError::Write(cause)) => Err(cause.into()),
        served => Ok(served?),
    }
}
