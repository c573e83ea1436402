//! Results for a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

/// Named values.
#[derive(Default)]
pub(crate) struct Row(Vec<(String, Value)>);

/// Every row must have the same names, in the same order.
pub(crate) fn write_csv(rows: impl Iterator<Item = Row>, out: &mut dyn Write) -> io::Result<()> {
    // Quotes keep a name in one cell even where a spreadsheet splits at semicolons.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
    for (index, Row(row)) in rows.enumerate() {
        if index == 0 {
            writer.write_record(row.iter().map(|(name, _)| as_text(name)))?;
        }
        let cells = row.iter().map(|(_, value)| match value {
            Value::String(text) => as_text(text),
            Value::Null => String::new(),
            other => other.to_string(),
        });
        writer.write_record(cells)?;
    }
    writer.flush()
}

impl Row {
    pub(crate) fn set(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.push((name.into(), value.into()));
        self
    }

    /// The columns `name`, `name_low` and `name_high`.
    pub(crate) fn set_estimate(self, name: &str, estimate: Option<(f64, [f64; 2])>) -> Self {
        self.set(name, estimate.map(|(value, _)| value))
            .set(format!("{name}_low"), estimate.map(|(_, [low, _])| low))
            .set(format!("{name}_high"), estimate.map(|(_, [_, high])| high))
    }

    pub(crate) fn set_seats(self, rates: &[f64], intervals: &[[f64; 2]]) -> Self {
        rates.iter().zip(intervals).enumerate().fold(self, |row, (seat, (&rate, &interval))| {
            row.set_estimate(&format!("seat_{seat}"), Some((rate, interval)))
        })
    }

    /// A column for each field of `fields`, with `prefix` before its name.
    pub(crate) fn set_all(self, prefix: &str, fields: &impl Serialize) -> Self {
        let Ok(Value::Object(fields)) = serde_json::to_value(fields) else { return self };
        fields
            .into_iter()
            .fold(self, |row, (name, value)| row.set(format!("{prefix}{name}"), value))
    }
}

/// A spreadsheet would run text that starts like a formula.
fn as_text(text: &str) -> String {
    let looks_like_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if looks_like_formula { "'" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_numbers_stay_numbers() {
        let row = Row::default().set("agent", "=1+1").set("b;=2", "a,\"b\"").set("rating", -1.5);
        let mut text = Vec::new();
        write_csv([row].into_iter(), &mut text).unwrap();
        assert_eq!(
            String::from_utf8(text).unwrap(),
            "\"agent\",\"b;=2\",\"rating\"\n\"'=1+1\",\"a,\"\"b\"\"\",-1.5\n"
        );
    }
}
