//! Results as a document that is written once and shown in a terminal or as a web page.

mod html;
mod sheet;
mod terminal;

pub(crate) use sheet::Sheet;

use crate::narration::percent;

/// All its text is plain; each way of showing it makes that text harmless.
pub(crate) struct Report {
    title: String,
    subtitle: String,
    blocks: Vec<Block>,
}

pub(crate) enum Block {
    Heading(String),
    /// The main finding.
    Verdict(String),
    Note(String),
    /// Lines to be copied as they are.
    Code(String),
    Table(Table),
    /// Only the web page shows charts, so they hold nothing that the tables lack.
    Intervals(Intervals),
    Shares(Shares),
}

/// The first `text_columns` are text; the others hold numbers.
pub(crate) struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) text_columns: usize,
    pub(crate) rows: Vec<Vec<Cell>>,
}

pub(crate) struct Cell {
    text: String,
    /// From -1 for very bad to 1 for very good.
    tone: f64,
}

/// Estimates with their intervals along one axis.
pub(crate) struct Intervals {
    pub(crate) rows: Vec<(String, f64, [f64; 2])>,
    /// A line to compare with, and its name.
    pub(crate) reference: (f64, String),
    pub(crate) label: fn(f64) -> String,
}

/// Bars that are divided into the same named parts.
pub(crate) struct Shares {
    pub(crate) parts: &'static [&'static str],
    pub(crate) rows: Vec<(String, Vec<f64>)>,
}

impl Report {
    pub(crate) fn new(title: String, subtitle: String) -> Self {
        Self { title, subtitle, blocks: Vec::new() }
    }

    pub(crate) fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.add(Block::Heading(text.into()));
    }

    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.add(Block::Note(text.into()));
    }

    /// A table whose first column names the rows.
    pub(crate) fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        self.add(Block::Table(Table::new(header, 1, rows)));
    }
}

impl Table {
    pub(crate) fn new(
        header: &[&str],
        text_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let cells = |row: Vec<String>| row.into_iter().map(|text| Cell::new(text, 0.0)).collect();
        let header = header.iter().map(|&name| name.into()).collect();
        Self { header, text_columns, rows: rows.into_iter().map(cells).collect() }
    }
}

impl Cell {
    pub(crate) fn new(text: String, tone: f64) -> Self {
        Self { text, tone }
    }
}

/// "12,345".
pub(crate) fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// "1 game", "1,000 games".
pub(crate) fn games(number: u64) -> String {
    format!("{} game{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// "72.1% to 77.2%".
pub(crate) fn percent_range([low, high]: [f64; 2]) -> String {
    format!("{} to {}", percent(low), percent(high))
}
