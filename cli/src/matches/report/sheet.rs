//! Results for a spreadsheet.

use serde::Serialize;
use serde_json::Value;

/// Rows of named values. Every row has the same names, in the same order.
#[derive(Default)]
pub(crate) struct Sheet {
    rows: Vec<Row>,
}

#[derive(Default)]
pub(crate) struct Row(Vec<(String, Value)>);

impl Sheet {
    pub(crate) fn row(&mut self) -> &mut Row {
        self.rows.push_mut(Row::default())
    }

    pub(crate) fn to_csv(&self) -> anyhow::Result<String> {
        // Quotes keep a name in one cell even where a spreadsheet splits at semicolons.
        let mut writer = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(Vec::new());
        if let Some(Row(first)) = self.rows.first() {
            writer.write_record(first.iter().map(|(name, _)| as_text(name)))?;
        }
        for Row(row) in &self.rows {
            writer.write_record(row.iter().map(|(_, value)| match value {
                Value::String(text) => as_text(text),
                Value::Null => String::new(),
                other => other.to_string(),
            }))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

impl Row {
    pub(crate) fn set(&mut self, name: impl Into<String>, value: impl Into<Value>) -> &mut Self {
        self.0.push((name.into(), value.into()));
        self
    }

    /// The columns `name`, `name_low` and `name_high`.
    pub(crate) fn set_estimate(
        &mut self,
        name: &str,
        estimate: Option<(f64, [f64; 2])>,
    ) -> &mut Self {
        self.set(name, estimate.map(|(value, _)| value))
            .set(format!("{name}_low"), estimate.map(|(_, [low, _])| low))
            .set(format!("{name}_high"), estimate.map(|(_, [_, high])| high))
    }

    /// A column for each field of `fields`, with `prefix` before its name.
    pub(crate) fn set_all(&mut self, prefix: &str, fields: &impl Serialize) -> &mut Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(fields) {
            self.0
                .extend(fields.into_iter().map(|(name, value)| (format!("{prefix}{name}"), value)));
        }
        self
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
        let mut sheet = Sheet::default();
        sheet.row().set("agent", "=1+1").set("b;=2", "a,\"b\"").set("rating", -1.5);
        assert_eq!(
            sheet.to_csv().unwrap(),
            "\"agent\",\"b;=2\",\"rating\"\n\"'=1+1\",\"a,\"\"b\"\"\",-1.5\n"
        );
    }
}
