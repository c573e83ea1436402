//! A report in a terminal.

use std::io::{self, Write};

use console::{Alignment, Style, measure_text_width, pad_str, style};
use peace_arena::report::{Block, Grid, Report};
use peace_host::printable;

use crate::screen::paragraph;

pub(super) fn print(report: &Report) -> io::Result<()> {
    let mut out = io::stdout();
    writeln!(out, "{}\n{}", style(printable(&report.title)).bold(), printable(&report.subtitle))?;
    let mut follows_heading = false;
    for block in report.blocks.iter().filter(|block| !matches!(block, Block::Chart(_))) {
        if !follows_heading && !matches!(block, Block::Code(_)) {
            writeln!(out)?;
        }
        follows_heading = matches!(block, Block::Heading(_));
        match block {
            Block::Heading(text) => writeln!(out, "{}", style(printable(text)).bold())?,
            Block::Verdict(text) | Block::Note(text) => paragraph("", &printable(text))?,
            Block::Code(text) => {
                text.lines().try_for_each(|line| writeln!(out, "    {}", printable(line)))?;
            }
            Block::Grid(grid) => print_grid(grid)?,
            _ => {}
        }
    }
    Ok(())
}

fn print_grid(grid: &Grid) -> io::Result<()> {
    let colour = |tone: f64| match tone {
        0.0 => Style::new(),
        0.0.. => Style::new().green(),
        _ => Style::new().red(),
    };
    let lines = || {
        let header = grid.header.iter().map(|name| (printable(name), Style::new().dim()));
        let rows = grid.rows().map(|row| {
            row.iter().map(|cell| (printable(&cell.text), colour(cell.tone))).collect::<Vec<_>>()
        });
        [header.collect()].into_iter().chain(rows)
    };
    let mut widths = vec![0; grid.header.len()];
    for line in lines() {
        for (width, (text, _)) in widths.iter_mut().zip(line) {
            *width = measure_text_width(&text).max(*width);
        }
    }
    for line in lines() {
        let cell = |(column, (text, style)): (usize, &(String, Style))| {
            let side = if column < grid.text_columns { Alignment::Left } else { Alignment::Right };
            format!("  {}", style.apply_to(pad_str(text, widths[column], side, None)))
        };
        let text: String = line.iter().enumerate().map(cell).collect();
        writeln!(io::stdout(), "{}", text.trim_end())?;
    }
    Ok(())
}
