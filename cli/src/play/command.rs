//! What a person types at the prompt.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;

use peace_env::Move;
use peace_host::printable;

/// In bytes. It leaves room for any path.
const LONGEST_LINE: u64 = 8192;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Move(Move),
    Hint,
    Moves,
    Count,
    Table,
    Undo,
    Save(Option<PathBuf>),
    Rules,
    Help,
    Quit,
}

const WORDS: [(&str, Command); 12] = [
    ("flip", Command::Move(Move::Flip)),
    ("pass", Command::Move(Move::Pass)),
    ("hint", Command::Hint),
    ("moves", Command::Moves),
    ("count", Command::Count),
    ("table", Command::Table),
    ("undo", Command::Undo),
    ("save", Command::Save(None)),
    ("rules", Command::Rules),
    ("help", Command::Help),
    ("quit", Command::Quit),
    ("exit", Command::Quit),
];

impl Command {
    /// The error is advice for the person.
    pub(super) fn parse(line: &str) -> Result<Self, String> {
        let lower = line.to_lowercase();
        let word = match lower.as_str() {
            "f" => "flip",
            "p" => "pass",
            "h" | "?" => "help",
            "q" => "quit",
            word => word,
        };
        if let Some((_, command)) = WORDS.iter().find(|(name, _)| *name == word) {
            return Ok(command.clone());
        }
        if let Some((first, path)) = line.split_once(char::is_whitespace)
            && first.eq_ignore_ascii_case("save")
        {
            return Ok(Command::Save(Some(typed_path(path.trim()))));
        }
        // The x of an attack may be left out.
        let with_x = word.split_at_checked(1).map(|(slot, target)| format!("{slot}x{target}"));
        if let Ok(mv) = word.parse().or_else(|_| with_x.unwrap_or_default().parse()) {
            return Ok(Command::Move(mv));
        }
        let quoted: String = printable(line).chars().take(40).collect();
        Err(match WORDS.iter().find(|(name, _)| strsim::damerau_levenshtein(name, word) <= 1) {
            Some((name, _)) => format!("\"{quoted}\" is not a move. Did you mean {name}?"),
            None => format!(
                "\"{quoted}\" is not a move. Type flip, pass, or an attack such as ax1b: your \
                 card a against seat 1's card b. `moves` lists them all."
            ),
        })
    }
}

/// No shell stands between the prompt and us, so quotes and `~/` arrive as typed.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim_matches(['"', '\'']);
    let in_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| text.into())
}

/// Shows `prompt` and reads a line, which is trimmed. `None` at the end of input.
pub(super) fn ask(prompt: &str) -> io::Result<Option<String>> {
    let (mut input, mut out, mut bytes) = (io::stdin().lock(), io::stdout(), Vec::new());
    write!(out, "{prompt} ")?;
    out.flush()?;
    let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)?;
    if length as u64 == LONGEST_LINE && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    let line = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned();
    // Only a terminal shows what was typed and ends the prompt's line.
    if length == 0 || !input.is_terminal() || !out.is_terminal() {
        writeln!(out, "{}", printable(&line))?;
    }
    Ok((length > 0).then_some(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attack_may_be_typed_loosely() {
        for typed in ["bx12c", "B X 12 C", "b12c", "b 12c"] {
            assert_eq!(Command::parse(typed), Ok(Command::Move("bx12c".parse().unwrap())));
        }
    }

    #[test]
    fn a_slip_gets_a_suggestion() {
        assert!(Command::parse("filp").unwrap_err().contains("Did you mean flip?"));
        assert!(Command::parse("é2b").unwrap_err().contains("such as ax1b"));
    }

    #[test]
    fn a_path_keeps_its_case_and_spaces() {
        let path = Some("My Game.json".into());
        assert_eq!(Command::parse("SAVE \"My Game.json\""), Ok(Command::Save(path)));
    }
}
