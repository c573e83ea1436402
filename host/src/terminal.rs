//! Showing outside text (errors, names, paths and what bots say) so that it stays text.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{self, Write};

/// `text` on one line, with each character that would steer a terminal, or reorder the words
/// around it, written as an escape such as `\u{1b}`.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match steers(character) {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// `text` as one word of a command to paste, with nothing in it that would steer a terminal.
pub fn shell_word(text: impl AsRef<OsStr>) -> String {
    let plain = text.as_ref().to_str().filter(|&text| printable(text) == text);
    match plain.and_then(|text| shlex::try_quote(text).ok()) {
        Some(quoted) => quoted.into(),
        None => format!("$'{}'", text.as_ref().as_encoded_bytes().escape_ascii()),
    }
}

/// Writes an error, a warning or a progress report to standard error, each line [`printable`].
///
/// Nobody can be told if that fails, so it does not.
pub fn note(message: impl Display) {
    let lines: Vec<_> = message.to_string().split('\n').map(printable).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

#[cfg(test)]
#[test]
fn only_what_steers_a_terminal_is_escaped() {
    assert_eq!(printable("\u{1b}[31mx\r\n\u{9b}\u{202e}"), r"\u{1b}[31mx\r\n\u{9b}\u{202e}");
    assert_eq!(printable(r#"Zoë's C:\bots "K♠""#), r#"Zoë's C:\bots "K♠""#);
}
