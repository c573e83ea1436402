//! The opponents that the command line adds to those on offer.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Context;
use peace_agents::{AgentSpec, SpecError};
use peace_table::page::{Bots, default_name};

use crate::options::usage;

/// The value of `--agent`.
#[derive(Clone)]
pub(super) struct NamedSpec {
    name: Option<String>,
    spec: AgentSpec,
}

impl FromStr for NamedSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (name, spec) = match text.split_once('=') {
            Some((name, spec)) if !name.contains(':') => (Some(name.trim().into()), spec),
            _ => (None, text),
        };
        Ok(Self { name, spec: spec.parse()? })
    }
}

pub(super) fn on_offer(specs: &[NamedSpec], models: &[PathBuf]) -> anyhow::Result<Bots> {
    let mut bots = Bots::built_in()?;
    let mut offer = |name: Option<&str>, spec: &AgentSpec, about| {
        let name = name.map_or_else(|| default_name(spec), String::from);
        let agent = spec.build().with_context(|| format!("cannot offer the bot {name}"))?;
        bots.offer(&name, about, agent)
            .map_err(|why| usage(format!("{why}: use --agent NAME=SPEC")))
    };
    for NamedSpec { name, spec } in specs {
        offer(name.as_deref(), spec, "Your own bot")?;
    }
    for path in models {
        let not_text = || usage(format!("the path {} is not UTF-8", path.display()));
        let file = path.to_str().ok_or_else(not_text)?;
        offer(None, &"search".parse::<AgentSpec>()?.with_model_file(Some(file)), "Your own model")?;
    }
    Ok(bots)
}
