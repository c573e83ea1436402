//! What the written forms of cards, moves and games share.

use std::fmt;

/// Text that is not a card, zone or move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}{}", stray.map_or(String::new(), |it| format!("; it has {it}")))]
pub struct ParseError {
    text: String,
    expected: &'static str,
    stray: Option<Character>,
}

impl ParseError {
    /// It names the first character of `text` whose [symbol](symbols) is not `allowed`.
    pub(crate) fn new(text: &str, expected: &'static str, allowed: impl Fn(char) -> bool) -> Self {
        let stray = symbols(text).find(|&symbol| !allowed(symbol));
        let stray = text.chars().find(|typed| Some(typed.to_ascii_uppercase()) == stray);
        Self { text: excerpt(text), expected, stray: stray.map(Character) }
    }
}

/// A character of somebody's input. It is shown with its number, as many look alike or like nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character(pub char);

impl Character {
    /// Whether it is a suit, or the mark that draws one as an emoji. Notation skips those.
    pub fn is_suit(self) -> bool {
        matches!(self.0, '♠'..='♧' | '\u{fe0e}' | '\u{fe0f}')
    }

    /// The one at which `text` stops being JSON, if that is what `error` says.
    pub fn refused_in_json(text: &str, error: &serde_json::Error) -> Option<Self> {
        let line =
            text.split('\n').nth(error.line().checked_sub(1)?).filter(|_| error.is_syntax())?;
        line.char_indices().rfind(|&(at, _)| at < error.column()).map(|(_, found)| Self(found))
    }
}

impl fmt::Display for Character {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the character {:?} (U+{:04X})", self.0, u32::from(self.0))
    }
}

/// One upper-case character a card: spaces and suits are dropped, and `10` becomes `T`.
pub(crate) fn symbols(text: &str) -> impl Iterator<Item = char> {
    let kept = |&c: &char| !c.is_whitespace() && !Character(c).is_suit();
    let mut characters = text.chars().filter(kept).peekable();
    std::iter::from_fn(move || match characters.next()? {
        '1' if characters.next_if_eq(&'0').is_some() => Some('T'),
        other => Some(other.to_ascii_uppercase()),
    })
}

/// Serialises a type as the text of its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

/// Declares `Format`, the first field of stored data.
///
/// Reading it refuses another kind or version by name, before the fields after it can fail.
macro_rules! format_tag {
    ($name:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String", into = "&str")]
        pub(crate) struct Format;

        impl From<Format> for &str {
            fn from(_: Format) -> Self {
                $name
            }
        }

        impl TryFrom<String> for Format {
            type Error = String;

            fn try_from(found: String) -> Result<Self, String> {
                $crate::notation::check_format(&found, $name).map(|()| Format)
            }
        }
    };
}
pub(crate) use format_tag;

pub(crate) fn check_format(found: &str, expected: &str) -> Result<(), String> {
    if found == expected {
        return Ok(());
    }
    let found = excerpt(found);
    Err(format!("the format is {found:?}, but this version of Peace reads {expected:?}"))
}

/// As much of a user's text as a message quotes.
fn excerpt(text: &str) -> String {
    text.chars().take(40).collect()
}
