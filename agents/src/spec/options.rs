//! The options of a spec, and advice on a word that is misspelt.

use std::borrow::Cow;
use std::fmt;

use super::error::SpecError;
use crate::Budget;

const MAX_SIMS: u32 = 100_000_000;
const MAX_MILLIS: u32 = 3_600_000;

/// `value` as a spec must write it: in double quotes if it would otherwise be read differently,
/// with each quote inside doubled.
pub(super) fn quoted(value: &str) -> Cow<'_, str> {
    match value.contains(',') || value.starts_with('"') || value.trim() != value {
        true => format!("\"{}\"", value.replace('"', "\"\"")).into(),
        false => value.into(),
    }
}

/// The value at the start of `text`, and what follows its comma. `None` if its quotes are wrong.
fn split_value(text: &str) -> Option<(String, &str)> {
    let Some(mut rest) = text.trim_start().strip_prefix('"') else {
        let (value, rest) = text.split_once(',').unwrap_or((text, ""));
        return Some((value.trim().into(), rest));
    };
    let mut parts = Vec::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        parts.push(part);
        match (after.strip_prefix('"'), after.trim_start()) {
            (Some(more), _) => rest = more,
            (None, "") => return Some((parts.join("\""), "")),
            (None, after) => return Some((parts.join("\""), after.strip_prefix(',')?)),
        }
    }
}

pub(super) fn advice(typed: &str, known: &[&str]) -> String {
    let distances = known.iter().map(|word| (strsim::damerau_levenshtein(typed, word), word));
    match distances.min() {
        Some((distance, word)) if distance <= word.len().div_ceil(3) => {
            format!("did you mean {word}?")
        }
        _ => format!("choose from {}", known.join(", ")),
    }
}

/// The `key=value` pairs after the colon.
pub(super) struct Options<'a> {
    agent: &'a str,
    pairs: Vec<(String, String)>,
}

impl<'a> Options<'a> {
    pub(super) fn parse(agent: &'a str, mut text: &str, known: &[&str]) -> Result<Self, SpecError> {
        let mut options = Self { agent, pairs: Vec::new() };
        while !text.is_empty() {
            let (key, rest) = text.split_at(text.find(['=', ',']).unwrap_or(text.len()));
            let option = key.trim().to_lowercase();
            let Some((value, after)) = split_value(rest.strip_prefix('=').unwrap_or(rest)) else {
                let cause = format_args!("the quotes must enclose the whole value of {option}");
                return Err(options.invalid(cause));
            };
            text = after;
            if option.is_empty() && !rest.starts_with('=') {
                continue;
            }
            if !known.contains(&option.as_str()) {
                let advice = match option.parse::<u32>() {
                    Ok(sims) if known.contains(&"sims") => format!("did you mean sims={sims}?"),
                    _ if options.pairs.last().is_some_and(|(key, _)| key == "model")
                        && !rest.starts_with('=') =>
                    {
                        "a path with a comma goes in double quotes: model=\"a,b\"".into()
                    }
                    _ => advice(&option, known),
                };
                return Err(SpecError::UnknownOption { agent: agent.into(), option, advice });
            } else if value.is_empty() {
                return Err(options.invalid(format_args!("{option} needs a value after =")));
            } else if options.get(&option).is_some() {
                return Err(options.invalid(format_args!("{option} is given twice")));
            }
            options.pairs.push((option, value));
        }
        Ok(options)
    }

    pub(super) fn get(&self, option: &str) -> Option<&str> {
        self.pairs.iter().find(|(key, _)| key == option).map(|(_, value)| value.as_str())
    }

    fn number(&self, option: &str, max: u32) -> Result<Option<u32>, SpecError> {
        let parse = |value: &str| {
            value.parse().ok().filter(|number| (1..=max).contains(number)).ok_or_else(|| {
                self.invalid(format_args!(
                    "{option} must be a whole number from 1 to {max}, not {value:?}"
                ))
            })
        };
        self.get(option).map(parse).transpose()
    }

    pub(super) fn flag(&self, option: &str) -> Result<Option<bool>, SpecError> {
        let parse = |value: &str| {
            value.to_lowercase().parse().map_err(|_| {
                self.invalid(format_args!("{option} must be true or false, not {value:?}"))
            })
        };
        self.get(option).map(parse).transpose()
    }

    pub(super) fn budget(&self, default: Budget) -> Result<Budget, SpecError> {
        match (self.number("sims", MAX_SIMS)?, self.number("ms", MAX_MILLIS)?) {
            (Some(_), Some(_)) => Err(self.invalid(format_args!("give sims or ms, not both"))),
            (Some(sims), None) => Ok(Budget::Sims(sims)),
            (None, Some(millis)) => Ok(Budget::Millis(millis)),
            (None, None) => Ok(default),
        }
    }

    pub(super) fn version_one<T>(&self, kind: T) -> Result<T, SpecError> {
        match self.get("v") {
            None | Some("1") => Ok(kind),
            Some(other) => Err(self.invalid(format_args!("this release has no version {other:?}"))),
        }
    }

    fn invalid(&self, cause: fmt::Arguments) -> SpecError {
        SpecError::Invalid(format!("{}: {cause}", self.agent))
    }
}
