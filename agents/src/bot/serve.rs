//! An agent as a program that speaks the protocol.

use std::io::{self, BufRead, Read, Write};

use peace_env::{Agent, AgentError, Position, Rng};
use serde::Deserialize;
use serde_json::{Number, Value, json};

use super::protocol;

/// A request at the largest table takes under 20 KiB.
const MAX_REQUEST_MIB: u64 = 1;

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
    for line in 1.. {
        let Some(request) = read_line(&mut input).map_err(ServeError::Read)? else { break };
        if request.as_ref().is_ok_and(|bytes| protocol::trimmed(bytes).is_empty()) {
            continue;
        }
        let reply = match request.and_then(|bytes| parse(&bytes)) {
            Ok(request) => {
                answer(agent, request, rng).map_err(|cause| ServeError::Agent { line, cause })?
            }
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
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Result<Vec<u8>, String>>> {
    let (mut limited, mut line) = (input.by_ref().take(MAX_REQUEST_MIB << 20), Vec::new());
    limited.read_until(b'\n', &mut line)?;
    if limited.limit() == 0 && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Err(format!("a request has at most {MAX_REQUEST_MIB} MiB"))));
    }
    Ok((!line.is_empty()).then_some(Ok(line)))
}

fn parse(line: &[u8]) -> Result<Request, String> {
    match serde_json::from_slice(protocol::trimmed(line)) {
        Ok(Request::Hello { protocol }) if protocol != protocol::VERSION => Err(format!(
            "the protocol is {protocol}, but this version of Peace speaks {}",
            protocol::VERSION
        )),
        Ok(request) => Ok(request),
        Err(error) if error.is_eof() => Err("it is cut off; a request must be on one line".into()),
        Err(error) => Err(error.to_string().replace(" at line 1 column ", " at column ")),
    }
}

fn answer(agent: &dyn Agent, request: Request, rng: &mut Rng) -> Result<Value, AgentError> {
    Ok(match request {
        Request::Hello { .. } => json!({ "name": agent.name() }),
        Request::Move { position, seed } => {
            let mut seeded = seed.map(|seed| Rng::new(bits(&seed)));
            json!({ "move": agent.choose(&position, seeded.as_mut().unwrap_or(rng))? })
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
