//! A report in a terminal.

use std::io::{self, Write};

use console::{Alignment, Style, measure_text_width, pad_str, style};

use super::{Block, Report, Table};
use crate::screen::paragraph;
use peace_host::printable;

impl Report {
    pub(crate) fn print(&self) -> io::Result<()> {
        let mut out = io::stdout();
        writeln!(out, "{}\n{}", style(printable(&self.title)).bold(), printable(&self.subtitle))?;
        let mut follows_heading = false;
        for block in &self.blocks {
            let is_chart = matches!(block, Block::Intervals(_) | Block::Shares(_));
            if is_chart {
                continue;
            } else if !follows_heading && !matches!(block, Block::Code(_)) {
                writeln!(out)?;
            }
            follows_heading = matches!(block, Block::Heading(_));
            match block {
                Block::Heading(text) => writeln!(out, "{}", style(printable(text)).bold())?,
                Block::Verdict(text) | Block::Note(text) => paragraph("", &printable(text))?,
                Block::Code(text) => {
                    text.lines().try_for_each(|line| writeln!(out, "    {}", printable(line)))?;
                }
                Block::Table(table) => table.print()?,
                Block::Intervals(_) | Block::Shares(_) => {}
            }
        }
        Ok(())
    }
}

impl Table {
    fn print(&self) -> io::Result<()> {
        let colour = |tone: f64| match tone {
            0.0 => Style::new(),
            0.0.. => Style::new().green(),
            _ => Style::new().red(),
        };
        let header = self.header.iter().map(|name| (printable(name), Style::new().dim()));
        let mut lines: Vec<Vec<_>> = vec![header.collect()];
        for row in &self.rows {
            lines.push(row.iter().map(|cell| (printable(&cell.text), colour(cell.tone))).collect());
        }
        let width = |column: usize| {
            lines.iter().map(|line| measure_text_width(&line[column].0)).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.header.len()).map(width).collect();
        for line in &lines {
            let cell = |(column, (text, style)): (usize, &(String, Style))| {
                let side =
                    if column < self.text_columns { Alignment::Left } else { Alignment::Right };
                format!("  {}", style.apply_to(pad_str(text, widths[column], side, None)))
            };
            let text: String = line.iter().enumerate().map(cell).collect();
            writeln!(io::stdout(), "{}", text.trim_end())?;
        }
        Ok(())
    }
}
