//! An agent as a program that speaks the protocol.

use std::io::{self, BufRead, Read, Write};

use peace_env::{Agent, AgentError, Decision, Position, Record, Rng};
use serde::Deserialize;
use serde_json::{Number, Value, json};

use super::protocol::{self, Greeting};

/// A request at the largest table takes under 20 KiB.
const MAX_REQUEST_MIB: u64 = 1;
/// With a record, it has the limit of a line in a file of records.
const MAX_REQUEST_WITH_RECORD_MIB: u64 = 64;

/// Why [`serve`] did not end well. Lines count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum ServeError {
    #[error("cannot read a request: {0}")]
    Read(io::Error),
    #[error("cannot write a reply: {0}")]
    Write(io::Error),
    #[error("line {line}: the agent failed: {cause}")]
    Agent { line: usize, cause: AgentError },
    #[error("{count} of the requests could not be answered; the first, on line {line}: {reason}")]
    Refused { count: usize, line: usize, reason: String },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[serde(expecting = "an object with a \"type\"")]
enum Request {
    Hello { protocol: u64 },
    Move { position: Box<Position>, seed: Option<Number> },
}

/// Read only for an agent that uses it, so that no other is refused for a record's sake.
#[derive(Deserialize)]
struct RequestsRecord {
    record: Option<Record>,
}

/// Answers the requests in `input` until it ends. `rng` serves those that bring no seed.
///
/// A request that makes no sense is answered with `{"error": reason}`, and reported at the end.
pub fn serve(
    agent: &dyn Agent,
    mut input: impl BufRead,
    mut output: impl Write,
    rng: &mut Rng,
) -> Result<(), ServeError> {
    let (mut count, mut first_refusal) = (0, None);
    let limit_mib =
        if agent.uses_history() { MAX_REQUEST_WITH_RECORD_MIB } else { MAX_REQUEST_MIB };
    for line in 1.. {
        let Some(request) = read_line(&mut input, limit_mib).map_err(ServeError::Read)? else {
            break;
        };
        if request.as_ref().is_ok_and(|bytes| protocol::trimmed(bytes).is_empty()) {
            continue;
        }
        let reply = match request.and_then(|bytes| parse(protocol::trimmed(&bytes), agent)) {
            Ok((request, record)) => answer(agent, request, record.as_ref(), rng)
                .map_err(|cause| ServeError::Agent { line, cause })?,
            Err(reason) => {
                count += 1;
                first_refusal.get_or_insert((line, reason.clone()));
                json!({ "error": reason })
            }
        };
        let written = output.write_all(format!("{reply}\n").as_bytes());
        written.and_then(|()| output.flush()).map_err(ServeError::Write)?;
    }
    first_refusal.map_or(Ok(()), |(line, reason)| Err(ServeError::Refused { count, line, reason }))
}

/// The next line, or why it is refused.
fn read_line(
    input: &mut impl BufRead,
    limit_mib: u64,
) -> io::Result<Option<Result<Vec<u8>, String>>> {
    let (mut limited, mut line) = (input.by_ref().take(limit_mib << 20), Vec::new());
    limited.read_until(b'\n', &mut line)?;
    if limited.limit() == 0 && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Err(format!("a request has at most {limit_mib} MiB"))));
    }
    Ok((!line.is_empty()).then_some(Ok(line)))
}

fn parse(line: &[u8], agent: &dyn Agent) -> Result<(Request, Option<Record>), String> {
    let reason = |error: serde_json::Error| match error.is_eof() {
        true => "it is cut off; a request must be on one line".into(),
        false => error.to_string().replace(" at line 1 column ", " at column "),
    };
    let request = serde_json::from_slice(line).map_err(reason)?;
    let record = match &request {
        Request::Hello { protocol } if *protocol != protocol::VERSION => {
            let ours = protocol::VERSION;
            return Err(format!(
                "the protocol is {protocol}, but this version of Peace speaks {ours}"
            ));
        }
        Request::Move { position, .. } if agent.uses_history() => {
            let RequestsRecord { record } = serde_json::from_slice(line).map_err(reason)?;
            record.iter().try_for_each(|record| check_end(record, position))?;
            record
        }
        _ => None,
    };
    Ok((request, record))
}

fn check_end(record: &Record, position: &Position) -> Result<(), String> {
    let end = record.replay().map_err(|cause| format!("its record is wrong: {cause}"))?.end;
    // A position need not give the places of the seats that are out.
    let [end, position] = [&end, position].map(|position| {
        let mut setup = position.to_setup()?;
        setup.seats.iter_mut().for_each(|seat| seat.place = None);
        Some(setup)
    });
    if end == position { Ok(()) } else { Err("its record does not end at its position".into()) }
}

fn answer(
    agent: &dyn Agent,
    request: Request,
    record: Option<&Record>,
    rng: &mut Rng,
) -> Result<Value, AgentError> {
    Ok(match request {
        Request::Hello { .. } => {
            json!(Greeting { name: agent.name(), history: agent.uses_history() })
        }
        Request::Move { position, seed } => {
            let mut seeded = seed.map(|seed| Rng::new(bits(&seed)));
            let decision = Decision::new(&position, seeded.as_mut().unwrap_or(rng));
            json!({ "move": agent.decide(&mut decision.with_history_for(agent, record))? })
        }
    })
}

/// Other programs' seeds may be negative, or too large for 64 bits.
fn bits(seed: &Number) -> u64 {
    let whole = seed.as_u64().or(seed.as_i64().map(i64::cast_unsigned));
    whole.or(seed.as_f64().map(f64::to_bits)).unwrap_or_default()
}

#[cfg(test)]
#[test]
fn a_damaged_request_is_answered_with_a_move_or_an_error() {
    let request = r#"{"type":"move","seed":17,"position":{"rules":{"players":2},"turn":1,"passes":2,"main":45,"seats":[{"zone":"K4?","deck":"9"},{"zone":"7A?"}]}}"#;
    peace_fuzzing::fuzz(request, |request| {
        let mut replies = Vec::new();
        let served = serve(&crate::Heuristic, request, &mut replies, &mut Rng::new(1));
        assert!(replies.starts_with(if served.is_ok() { b"{\"move\"" } else { b"{\"" }));
        served.is_ok()
    });
}
