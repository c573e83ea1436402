//! What the commands that play many games have in common.

pub(crate) mod details;
mod meter;
mod records;
pub(crate) mod report;
mod saved;
mod session;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use peace_agents::AgentSpec;
use peace_agents::bot::ExecBot;
use peace_arena::{Match, Tally};
use peace_env::{Agent, Rules};
use peace_models::Model;
use serde::Serialize;

pub(crate) use session::{Session, Start};

use crate::files;
use crate::options::usage;
use peace_host::printable;
use report::{Report, Sheet, grouped};

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunArgs {
    /// Gives the same games again, on any number of threads [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads to play on, 1 to 1024 [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    time: TimeArgs,
    /// Keep the progress in FILE, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    pub(crate) json: bool,
    /// Write every game to FILE, one a line
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    record: Option<PathBuf>,
    /// Replace output files that exist
    #[arg(long, help_heading = "Output")]
    force: bool,
}

#[derive(clap::Args)]
pub(crate) struct TimeArgs {
    /// The time that an exec: bot has for a move
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub(crate) move_timeout: Duration,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ReportArgs {
    /// Write the results to FILE for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a report with charts to FILE, as one web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show each agent's N costliest moves, as the shipped model sees them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    costliest: Option<u8>,
}

pub(crate) fn game_count() -> impl clap::builder::TypedValueParser<Value = u64> {
    clap::value_parser!(u64).range(1..=Match::MAX_GAMES)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give 0.001 to 86400 seconds")
}

impl RunArgs {
    pub(crate) fn build(&self, spec: &AgentSpec) -> anyhow::Result<Arc<dyn Agent>> {
        let Some(command) = spec.exec_command() else { return Ok(spec.build()?) };
        let bot = ExecBot::start_with_time_limit(command, self.time.move_timeout);
        Ok(Arc::new(bot.with_context(|| format!("{} cannot start", printable(&spec.to_string())))?))
    }

    pub(crate) fn keeps_records(&self) -> bool {
        self.record.is_some()
    }

    /// Finds out before the games, rather than after, whether `path` can take an output.
    fn check_output(&self, path: &Path) -> anyhow::Result<()> {
        let name = path.display();
        match path.metadata() {
            Ok(found) if found.is_dir() => bail!("cannot write {name}: it is a folder"),
            Ok(found) if !found.is_file() => return Ok(()),
            Ok(found) if found.len() > 0 && !self.force => {
                bail!("{name} exists; --force replaces it")
            }
            _ if name.to_string().ends_with(std::path::is_separator) => {
                bail!("cannot write {name}: it names a folder")
            }
            _ => {}
        }
        tempfile::tempfile_in(crate::files::folder_of(path))
            .with_context(|| format!("cannot write {name}"))?;
        Ok(())
    }
}

impl ReportArgs {
    pub(crate) fn files(&self) -> Vec<&Path> {
        self.csv.iter().chain(&self.html).map(PathBuf::as_path).collect()
    }

    pub(crate) fn with_costly_moves(&self, contest: Match) -> Match {
        match self.costliest {
            Some(count) => contest.with_costly_moves(Model::shipped(), count.into()),
            None => contest,
        }
    }

    /// Notes the model that judges moves, if any does.
    pub(crate) fn note_in(&self, start: &mut Start) {
        if let Some(count) = self.costliest {
            start.note("--costliest", count);
            start.note_model("costliest", &Model::shipped());
        }
    }

    /// Prints the results, and writes the files unless games are still to come.
    pub(crate) fn deliver(
        &self,
        session: &Session<Vec<Tally>>,
        as_json: bool,
        json: &impl Serialize,
        report: &Report,
        sheet: &Sheet,
    ) -> anyhow::Result<()> {
        // Neither failure may cost the other output.
        let written = if session.is_complete() { self.write(report, sheet) } else { Ok(()) };
        let printed =
            if as_json { session.print_json(json) } else { report.print().map_err(Into::into) };
        written.and(printed)
    }

    fn write(&self, report: &Report, sheet: &Sheet) -> anyhow::Result<()> {
        if let Some(path) = &self.csv {
            files::write_whole(path, &sheet.to_csv()?)?;
        }
        if let Some(path) = &self.html {
            files::write_whole(path, &report.to_html())?;
        }
        Ok(())
    }
}

/// The deals that make up `games` games, with a note if the number is rounded up.
pub(crate) fn whole_deals(games: u64, rules: Rules) -> u64 {
    let seats = rules.players() as u64;
    if !games.is_multiple_of(seats) {
        tell(&format!(
            "note: {} games are rounded up to {}, as each deal is played from all {seats} seats",
            grouped(games),
            grouped(games.next_multiple_of(seats)),
        ));
    }
    games.div_ceil(seats)
}

fn check_distinct(paths: &[&Path]) -> anyhow::Result<()> {
    let mut seen = Vec::new();
    for path in paths.iter().filter(|path| path.is_file() || !path.exists()) {
        let in_folder =
            || Some(crate::files::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
        let full = path.canonicalize().ok().or_else(in_folder).unwrap_or(path.into());
        if seen.contains(&full) {
            return Err(usage(format!("{} is named for two outputs", path.display())));
        }
        seen.push(full);
    }
    Ok(())
}

/// Writes a line to standard error. Games go on even if nobody reads it.
pub(crate) fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
