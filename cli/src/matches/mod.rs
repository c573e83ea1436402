//! What the commands that play many games have in common.

mod meter;
mod terminal;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, bail};
use peace_agents::{AgentSpec, SpecError};
use peace_arena::{ArenaError, Ending, Files, Match, Notice, Request, Run, Schedule, start_agent};
use peace_env::Agent;
use peace_host::{on_interrupt, shell_word};

use crate::files::state_folder;
use crate::options::{seed_or_random, usage};
use crate::output::print_object;
use meter::Meter;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunArgs {
    /// Random seed; it gives the same games on any number of threads [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads to play on, 1 to 1024 [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    pub(crate) time: TimeArgs,
    /// Save progress to FILE, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write every game to FILE, one per line; gzipped if FILE ends in .gz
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

#[derive(Default, clap::Args)]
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

/// What the arena finds invalid came from the command line.
pub(crate) fn blame(error: ArenaError) -> anyhow::Error {
    match error {
        ArenaError::Invalid(reason) => usage(reason),
        ArenaError::Cancelled => anyhow!("interrupted"),
        other => other.into(),
    }
}

impl RunArgs {
    pub(crate) fn start<'a>(
        &self,
        specs: impl IntoIterator<Item = &'a AgentSpec>,
    ) -> Result<Vec<Arc<dyn Agent>>, SpecError> {
        specs.into_iter().map(|spec| start_agent(spec, self.time.move_timeout)).collect()
    }

    /// Plays what `request` gives, and prints the results. That is called once the files are ours,
    /// since agents can be slow to start.
    pub(crate) fn play(
        &self,
        report: &ReportArgs,
        request: impl FnOnce() -> anyhow::Result<Request>,
    ) -> anyhow::Result<()> {
        let mut run = Run::open(self.files(report)).map_err(blame)?;
        let mut request = request()?;
        request.seed = seed_or_random(self.seed.or(run.seed()));
        request.costliest = report.costliest.map(usize::from);
        run.keep_models(&mut request).map_err(blame)?;
        let cancel = request.cancel.clone();
        let schedule = Schedule::new(request).map_err(blame)?;
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into());
        on_interrupt(move || cancel.cancel())?;

        let mut meter = Meter::new();
        let tell = |notice: Notice| match notice {
            Notice::Line(line) => meter.tell(&line),
            Notice::Began(done, total) => meter.begin(done, total),
            Notice::Played(games, standing) => meter.advance(games, standing),
            Notice::Keeping(file) => {
                meter.tell(&format!(
                    "Progress is being saved. To resume after a stop:\n  {}",
                    self.command(file)
                ));
            }
            _ => {}
        };
        let ending = threads.build()?.install(|| run.play(&schedule, tell));
        meter.clear();
        let Ending { results, error, resume_from, .. } = ending.map_err(blame)?;
        let printed = results.map_or(Ok(()), |results| match self.json {
            true => print_object(&results),
            false => terminal::print(&results.report()),
        });
        match (error.map(blame), resume_from) {
            (Some(error), Some(file)) => {
                bail!("{error:#}\nTo go on, run:\n  {}", self.command(&file))
            }
            (Some(error), None) => Err(error),
            (None, _) => {
                printed?;
                Ok(run.close()?)
            }
        }
    }

    fn files(&self, report: &ReportArgs) -> Files {
        let state = state_folder().unwrap_or_else(|| std::env::temp_dir().join("peace"));
        let mut files = Files::default();
        (files.record, files.force) = (self.record.clone(), self.force);
        (files.progress, files.progress_folder) =
            (self.resume.clone(), Some(state.join("matches")));
        (files.csv, files.html) = (report.csv.clone(), report.html.clone());
        files
    }

    /// This run's command, going on from `progress`.
    fn command(&self, progress: &Path) -> String {
        let mut words = crate::options::words().to_vec();
        if self.resume.is_none() {
            let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
            words.splice(end..end, ["--resume".into(), progress.into()]);
        }
        words.iter().map(shell_word).collect::<Vec<_>>().join(" ")
    }
}
