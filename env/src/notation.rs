//! What the written forms of cards, moves and games share.

/// Text that is not a card, zone or move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct ParseError {
    text: String,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(text: &str, expected: &'static str) -> Self {
        Self { text: excerpt(text), expected }
    }
}

/// One upper-case character a card: spaces are dropped and `10` becomes `T`.
pub(crate) fn symbols(text: &str) -> impl Iterator<Item = char> {
    let mut characters = text.chars().filter(|c| !c.is_whitespace()).peekable();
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
