//! A run of games that shows its progress, writes its records, and can be stopped and resumed.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use peace_arena::{ArenaError, Cancel, DealResult, Match, Tally};
use peace_env::{Agent, Rules};
use peace_models::Model;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::meter::Meter;
use super::records::RecordFile;
use super::saved::{Plan, Saved};
use super::{RunArgs, check_distinct, tell};
use crate::files;
use crate::options::seed_or_random;
use crate::output::{Provenance, print_json};

/// Without `--resume`, a match that lasts this long keeps its progress in the state folder.
const WORTH_KEEPING: Duration = Duration::from_secs(5);
/// Progress is saved after every batch of games, unless that would take over a part in this many.
const PLAY_PER_SAVE: u32 = 100;

/// What is known of a run before its first game.
pub(crate) struct Start<'a> {
    args: &'a RunArgs,
    pub(crate) seed: u64,
    pub(crate) cancel: Cancel,
    saved: Option<Saved>,
    outputs: Vec<PathBuf>,
    plan: Plan,
    provenance: Provenance,
}

/// A run whose results add up in `sums`.
pub(crate) struct Session<S> {
    pub(crate) sums: S,
    seed: u64,
    plan: Plan,
    provenance: Provenance,
    pool: Arc<rayon::ThreadPool>,
    meter: Meter,
    records: Option<RecordFile>,
    /// The files that only a complete run writes.
    outputs: Vec<PathBuf>,
    /// Where the progress is kept, once it is.
    file: Option<PathBuf>,
    /// Whether the command line names that file.
    file_is_named: bool,
    /// `None` after saving has failed.
    next_save: Option<Instant>,
    /// Why the games ended early.
    stopped_by: Option<anyhow::Error>,
}

impl<'a> Start<'a> {
    /// Checks the files, among them `outputs`, and settles the seed.
    pub(crate) fn new(
        command: &str,
        args: &'a RunArgs,
        rules: Rules,
        outputs: &[&Path],
    ) -> anyhow::Result<Self> {
        let (record, resume) = (args.record.as_deref(), args.resume.as_deref());
        check_distinct(&outputs.iter().copied().chain(record).chain(resume).collect::<Vec<_>>())?;
        let saved = resume.map(Saved::read).transpose()?.flatten();
        // A mark at the very start would match any file.
        let mark = saved.as_ref().and_then(|saved| saved.header.records.as_ref());
        let is_new = |path: &&Path| match mark {
            Some(mark) => mark.is_at_start() && path.metadata().is_ok_and(|file| file.len() > 0),
            None => saved.is_none(),
        };
        for path in outputs.iter().copied().chain(record.filter(is_new)) {
            args.check_output(path)?;
        }
        resume.filter(|_| saved.is_none()).map_or(Ok(()), |path| args.check_output(path))?;
        let seed = seed_or_random(args.seed.or(saved.as_ref().map(|saved| saved.header.seed)));
        let provenance = Provenance::new(Some(rules), Some(seed));
        let outputs = outputs.iter().map(PathBuf::from).collect();
        let mut start = Self {
            args,
            seed,
            cancel: Cancel::default(),
            saved,
            outputs,
            plan: Plan::new(),
            provenance,
        };
        start.note("the command", command);
        start.note("the rules", serde_json::to_string(&rules)?);
        start.note("--seed", seed);
        record.inspect(|path| start.note("--record", path.display()));
        Ok(start)
    }

    /// Notes a setting that a resumed run must share.
    pub(crate) fn note(&mut self, setting: &str, value: impl ToString) {
        self.plan.insert(setting.into(), value.to_string());
    }

    pub(crate) fn note_model(&mut self, used_by: &str, model: &Model) {
        self.note(&format!("the model of {used_by}"), model.hash());
        self.provenance = self.take_provenance().with_model(used_by, model.hash());
    }

    pub(crate) fn note_agents(&mut self, agents: &[Arc<dyn Agent>]) {
        for (number, agent) in (1..).zip(agents) {
            self.note(&format!("agent {number}"), agent.name());
            if let Some(hash) = agent.model_hash() {
                self.note(&format!("the model of agent {number}"), hash);
            }
        }
        self.provenance = self.take_provenance().with_agents(agents.iter().map(|agent| &**agent));
    }

    fn take_provenance(&mut self) -> Provenance {
        std::mem::replace(&mut self.provenance, Provenance::new(None, None))
    }

    /// Begins with `fresh` sums or the saved ones, in which `games` counts the games.
    pub(crate) fn begin<S: Serialize + DeserializeOwned + Send>(
        self,
        fresh: S,
        games: impl FnOnce(&S) -> u64,
        total: Option<u64>,
    ) -> anyhow::Result<Session<S>> {
        let Self { args, seed, cancel, saved, outputs, plan, provenance } = self;
        let resumed = saved.as_ref().zip(args.resume.as_deref());
        let sums = resumed.map_or(Ok(fresh), |(saved, path)| saved.sums(&plan, path))?;
        let done = games(&sums);
        match &args.resume {
            Some(_) if done > 0 => tell(&format!("Going on after {}.", super::report::games(done))),
            Some(path) => tell(&format!("Starting anew, with the progress in {}.", path.display())),
            None => {}
        }
        let mark = saved.as_ref().and_then(|saved| saved.header.records.as_ref());
        let threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
        peace_host::on_interrupt(move || cancel.cancel())?;
        let mut session = Session {
            sums,
            seed,
            plan,
            provenance,
            pool: Arc::new(threads.build()?),
            records: args.record.as_ref().map(|path| RecordFile::open(path, mark)).transpose()?,
            outputs,
            meter: Meter::new(done, total),
            file: args.resume.clone(),
            file_is_named: args.resume.is_some(),
            next_save: Some(Instant::now() + WORTH_KEEPING),
            stopped_by: None,
        };
        if session.file_is_named {
            session.save()?;
        }
        Ok(session)
    }
}

impl<S: Serialize + Send> Session<S> {
    /// Runs `games` on the threads, unless earlier games were stopped. An error stops the run, and
    /// [`Session::finish`] returns it, so that the results so far are shown first.
    pub(crate) fn play(
        &mut self,
        games: impl FnOnce(&mut Self) -> Result<Option<anyhow::Result<()>>, ArenaError> + Send,
    ) {
        if self.is_complete() {
            self.stopped_by = match self.pool.clone().install(|| games(self)) {
                Ok(broken_off) => broken_off.and_then(Result::err),
                Err(ArenaError::Cancelled) => Some(anyhow!("interrupted")),
                Err(error) => Some(error.into()),
            };
        }
    }

    /// Writes the `records` of some more `games`, and then has `count` add them to the sums.
    pub(crate) fn advance(
        &mut self,
        games: u64,
        records: &[u8],
        count: impl FnOnce(&mut S),
        standing: impl FnOnce(&S) -> String,
    ) -> ControlFlow<anyhow::Result<()>> {
        if let Some(Err(error)) = self.records.as_mut().map(|file| file.append(records)) {
            return ControlFlow::Break(Err(error));
        }
        count(&mut self.sums);
        self.meter.advance(games, || standing(&self.sums));
        ControlFlow::Continue(())
    }

    /// Saves the progress, unless that was done a moment ago. Call it after each batch of games.
    pub(crate) fn keep_progress(&mut self) {
        if self.next_save.is_some_and(|due| Instant::now() >= due) {
            let is_first = self.file.is_none();
            match self.save() {
                Ok(()) if is_first => self.meter.tell(&format!(
                    "If this is cut short, go on with:\n  {}",
                    self.resume_command()
                )),
                Ok(()) => {}
                Err(error) => self.meter.tell(&format!("warning: no progress is kept: {error:#}")),
            }
        }
    }

    fn save(&mut self) -> anyhow::Result<()> {
        let started = Instant::now();
        self.next_save = None;
        let mark = self.records.as_ref().map(RecordFile::mark);
        let text = Saved::text(self.seed, &self.plan, mark, &self.sums)?;
        let file = self.file.clone().map_or_else(new_own_file, Ok)?;
        files::write_whole(self.file.insert(file), &text)?;
        self.next_save = Some(Instant::now() + PLAY_PER_SAVE * started.elapsed());
        Ok(())
    }

    fn resume_command(&self) -> String {
        let mut words: Vec<String> =
            std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
        if let Some(file) = self.file.as_ref().filter(|_| !self.file_is_named) {
            let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
            words.splice(end..end, ["--resume".into(), file.to_string_lossy().into()]);
        }
        shlex::try_join(words.iter().map(String::as_str)).expect("arguments hold no NUL")
    }

    /// Whether no games were stopped early.
    pub(crate) fn is_complete(&self) -> bool {
        self.stopped_by.is_none()
    }

    pub(crate) fn print_json(&self, result: &impl Serialize) -> anyhow::Result<()> {
        let mut result = serde_json::to_value(result)?;
        result["complete"] = self.is_complete().into();
        print_json(&self.provenance, &result)
    }

    /// Saves the progress and has `show` give the results. If games were stopped, the error says
    /// how to go on.
    pub(crate) fn finish(
        mut self,
        show: impl FnOnce(&Self) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.meter.clear();
        let saved = if self.file.is_some() || !self.is_complete() { self.save() } else { Ok(()) };
        let shown = show(&self);
        let Some(cause) = &self.stopped_by else {
            shown?;
            let is_own = |file: &&PathBuf| file.parent() == Some(&own_folder());
            return self.file.as_ref().filter(is_own).map_or(saved, |file| {
                std::fs::remove_file(file)
                    .with_context(|| format!("cannot remove {}", file.display()))
            });
        };
        for path in &self.outputs {
            tell(&format!("note: {} is not written until the match is complete", path.display()));
        }
        Err(match saved {
            Ok(()) => anyhow!("{cause:#}\nTo go on, run:\n  {}", self.resume_command()),
            Err(error) => anyhow!("{cause:#}\nThe progress could not be kept: {error:#}"),
        })
    }
}

/// A run of several matches, one after another.
impl Session<Vec<Tally>> {
    /// Plays match number `stage` up to `deals`, or until it `is_settled`.
    pub(crate) fn play_match(
        &mut self,
        stage: usize,
        contest: &Match,
        deals: u64,
        is_settled: impl Fn(&Tally) -> bool + Sync,
        standing: impl Fn(&Tally) -> String + Sync,
    ) {
        self.play(|session| {
            if stage == session.sums.len() {
                session.sums.push(Tally::new(contest));
            }
            if is_settled(&session.sums[stage]) {
                return Ok(None);
            }
            contest.run(session.sums[stage].deals()..deals, |results| {
                for deal in &results {
                    session.advance(
                        deal.games.len() as u64,
                        &record_lines(deal),
                        |tallies| tallies[stage].add(deal),
                        |tallies| standing(&tallies[stage]),
                    )?;
                    if is_settled(&session.sums[stage]) {
                        return ControlFlow::Break(Ok(()));
                    }
                }
                session.keep_progress();
                ControlFlow::Continue(())
            })
        });
    }
}

fn record_lines(deal: &DealResult) -> Vec<u8> {
    let mut lines = Vec::new();
    for record in deal.games.iter().filter_map(|game| game.record.as_ref()) {
        serde_json::to_writer(&mut lines, record).expect("a record can be written");
        lines.push(b'\n');
    }
    lines
}

fn own_folder() -> PathBuf {
    files::state_folder().unwrap_or_else(|| std::env::temp_dir().join("peace")).join("matches")
}

fn new_own_file() -> anyhow::Result<PathBuf> {
    let folder = own_folder();
    let create = || {
        std::fs::create_dir_all(&folder)?;
        let file = tempfile::Builder::new().prefix("").suffix(".jsonl").tempfile_in(&folder)?;
        anyhow::Ok(file.keep()?.1)
    };
    create().with_context(|| format!("cannot write in {}", folder.display()))
}
