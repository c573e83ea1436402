//! `peace fetch-libtorch`: `scripts/libtorch` for people who have no checkout.

use std::fs;
use std::process::Command;

use anyhow::{Context, ensure};

const SCRIPTS: [(&str, &str); 2] = [
    ("basics.sh", include_str!("../scripts/basics.sh")),
    ("libtorch", include_str!("../scripts/libtorch")),
];

#[derive(clap::Args)]
#[command(after_help = "Example:
  LIBTORCH=\"$(peace fetch-libtorch)\" cargo install --locked --git URL peace-learner")]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let folder = scratch.path();
    SCRIPTS
        .iter()
        .try_for_each(|(name, text)| fs::write(folder.join(name), text))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    let status = Command::new("bash").arg(folder.join("libtorch")).status();
    ensure!(status.context("cannot run bash")?.success(), "libtorch was not fetched");
    Ok(())
}
