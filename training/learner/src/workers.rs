//! `--workers`: another program plays each update's games. `docs/ray.md` describes the messages.

use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use peace_agents::AgentSpec;
use peace_env::Interrupt;
use peace_selfplay::{
    Experience, Job, Method, PackedAgent, REMOTE_FORMAT, Stats, read_games, write_order,
};
use serde_json::{Value, json};

use crate::state::Snapshot;

const MAX_HEADER_BYTES: u64 = 4096;
const MAX_REPLY_GIB: u64 = 16;
const POLL: Duration = Duration::from_millis(20);
/// How long the program gets to end by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(5);

type Request = (Range<u64>, Vec<u8>);

pub(crate) struct Workers {
    command: String,
    program: Child,
    /// The configuration's league, as its model files were at the start.
    agents: Vec<PackedAgent>,
    /// A thread does the talking, so that no stuck program can keep a signal from being heard.
    requests: Option<Sender<Request>>,
    replies: Receiver<Result<Vec<u8>>>,
}

impl Workers {
    /// Starts `command`, whose `words` must not be empty.
    pub(crate) fn start(command: &str, words: &[String], league: &[AgentSpec]) -> Result<Self> {
        let (name, arguments) = (&words[0], &words[1..]);
        let pack = |spec| PackedAgent::new(spec).map_err(anyhow::Error::from_boxed);
        let agents = league.iter().map(pack).collect::<Result<_>>()?;
        let mut program = Command::new(name)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start the workers' program {name:?}"))?;
        let mut input = program.stdin.take().expect("it is piped");
        let mut output = BufReader::new(program.stdout.take().expect("it is piped"));
        let ((requests, inbox), (outbox, replies)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || {
            inbox
                .into_iter()
                .try_for_each(|request| outbox.send(exchange(request, &mut input, &mut output)))
        });
        Ok(Self { command: command.into(), program, agents, requests: Some(requests), replies })
    }

    /// What [`Method::play`] returns. `past` are the earlier checkpoints in the job's league.
    pub(crate) fn play(
        &mut self,
        job: &Job,
        method: Method,
        past: &[Snapshot],
    ) -> Result<(Experience, Stats)> {
        let past = past.iter().map(|snapshot| PackedAgent::policy(&snapshot.model));
        let order = write_order(job, method, past.chain(self.agents.iter().cloned()));
        self.ask((job.games.clone(), order.map_err(anyhow::Error::from_boxed)?), job.interrupt)
            .and_then(|reply| read_games(&reply, job, method).map_err(anyhow::Error::from_boxed))
            .with_context(|| format!("the workers' program {:?} failed", self.command))
    }

    fn ask(&self, request: Request, interrupt: Interrupt) -> Result<Vec<u8>> {
        self.requests.as_ref().context("it was closed")?.send(request)?;
        loop {
            interrupt.check()?;
            match self.replies.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                reply => return reply?,
            }
        }
    }
}

fn exchange(
    (games, order): Request,
    input: &mut ChildStdin,
    output: &mut BufReader<ChildStdout>,
) -> Result<Vec<u8>> {
    const ENDED: &str = "it ended without sending the games";
    let (first, end) = (games.start, games.end);
    let header =
        json!({ "format": REMOTE_FORMAT, "first": first, "end": end, "bytes": order.len() });
    writeln!(input, "{header}").and_then(|()| input.write_all(&order)).ok().context(ENDED)?;

    let mut line = Vec::new();
    ensure!(output.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? > 0, ENDED);
    let header: Value = serde_json::from_slice(&line).unwrap_or_default();
    let Some((format, length)) = header["format"].as_str().zip(header["bytes"].as_u64()) else {
        let start = String::from_utf8_lossy(&line[..line.len().min(80)]);
        bail!("it answered {start:?}; anything but replies belongs on standard error");
    };
    ensure!(format == REMOTE_FORMAT, "it speaks {format:?}, but this release {REMOTE_FORMAT:?}");
    ensure!(length <= MAX_REPLY_GIB << 30, "a reply has at most {MAX_REPLY_GIB} GiB");
    let mut reply = Vec::new();
    ensure!(output.take(length).read_to_end(&mut reply)? as u64 == length, ENDED);
    Ok(reply)
}

impl Drop for Workers {
    fn drop(&mut self) {
        // This ends the talking thread, which closes the program's input.
        self.requests = None;
        let deadline = Instant::now() + GRACE;
        while matches!(self.program.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(POLL);
        }
        // Both fail only if it has ended already.
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}
