//! A report as one web page, with no script and nothing to fetch.

use std::io::{self, Write};

use peace_host::printable;

use super::{Block, Chart, Grid, Report};

const STYLE: &str = include_str!("report.css");
const MOST_TICKS: f64 = 6.0;

impl Report<'_> {
    /// Writes one page that needs nothing else.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let (title, subtitle) = (escaped(&self.title), escaped(&self.subtitle));
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>{title}</h1>
<p class="note">{subtitle}</p>
"#
        )?;
        for block in &self.blocks {
            match block {
                Block::Heading(text) => writeln!(out, "<h2>{}</h2>", escaped(text)),
                Block::Verdict(text) => {
                    writeln!(out, r#"<p class="verdict">{}</p>"#, escaped(text))
                }
                Block::Note(text) => writeln!(out, r#"<p class="note">{}</p>"#, escaped(text)),
                Block::Code(text) => {
                    let lines: Vec<_> = text.lines().map(escaped).collect();
                    writeln!(out, "<pre>{}</pre>", lines.join("\n"))
                }
                Block::Grid(grid) => grid.write_html(out),
                Block::Chart(chart) => writeln!(out, "{}", chart.html),
            }?;
        }
        let version = env!("CARGO_PKG_VERSION");
        writeln!(out, "<footer class=\"note\">Peace {version}</footer>\n</body>\n</html>")
    }
}

impl Grid<'_> {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let class = |column| if column < self.text_columns { r#" class="text""# } else { "" };
        write!(out, r#"<div class="scroll" tabindex="0"><table><tr>"#)?;
        for (column, name) in self.header.iter().enumerate() {
            let tag = if name.is_empty() { "td" } else { "th" };
            write!(out, "<{tag}{}>{}</{tag}>", class(column), escaped(name))?;
        }
        for row in self.rows() {
            write!(out, "</tr>\n<tr>")?;
            for (column, cell) in row.iter().enumerate() {
                let colour = if cell.tone > 0.0 { "good" } else { "bad" };
                let shade = match cell.tone.abs().min(1.0) {
                    0.0 => String::new(),
                    depth => format!(r#" style="--{colour}:{:.2}""#, 0.1 + 0.4 * depth),
                };
                write!(out, "<td{}{shade}>{}</td>", class(column), escaped(&cell.text))?;
            }
        }
        writeln!(out, "</tr></table></div>")
    }
}

impl Chart {
    /// Named estimates with their intervals along one axis, beside a named line to compare with.
    pub(crate) fn intervals(
        rows: &[(String, f64, [f64; 2])],
        (reference, reference_name): (f64, &str),
        label: fn(f64) -> String,
    ) -> Self {
        let ticks = ticks(rows.iter().flat_map(|row| row.2).chain([reference]));
        let (first, last) = (ticks[0], ticks[ticks.len() - 1]);
        let x = |value: f64| format!("{:.2}%", 100.0 * (value - first) / (last - first));
        let rule = |value, class| {
            format!(r#"<line class="{class}" x1="{0}" x2="{0}" y2="100%"/>"#, x(value))
        };
        let grid: String = ticks.iter().map(|&tick| rule(tick, "grid")).collect();
        let grid = grid + &rule(reference, "reference");
        let text = |value, text: &str| {
            format!(r#"<text x="{}" y="70%">{}</text>"#, x(value), escaped(text))
        };

        let mut html = chart_row("", &text(reference, reference_name), "");
        for &(ref name, value, [low, high]) in rows {
            let marks = format!(
                r#"{grid}<line class="interval" x1="{}" x2="{}" y1="50%" y2="50%"/><circle cx="{}" cy="50%" r="5"/>"#,
                x(low),
                x(high),
                x(value)
            );
            html += &chart_row(name, &marks, &label(value));
        }
        let axis = ticks.iter().map(|&tick| text(tick, &label(tick).replace(".0%", "%")));
        let axis = chart_row("", &axis.collect::<String>(), "");
        Self { html: format!("<figure>{html}{axis}</figure>") }
    }

    /// Named bars that are divided into the same `kinds`.
    pub(crate) fn shares<'a>(
        kinds: &[&str],
        rows: impl Iterator<Item = (&'a str, Vec<f64>)>,
    ) -> Self {
        let mut html = String::new();
        for (name, parts) in rows {
            let whole: f64 = parts.iter().sum();
            let (mut bar, mut start) = (String::new(), 0.0);
            for (index, part) in parts.iter().enumerate().filter(|(_, part)| **part > 0.0) {
                let (width, name) = (100.0 * part / whole, kinds[index]);
                bar += &format!(
                    r#"<rect class="part{index}" x="{start:.2}%" width="{width:.2}%" y="15%" height="70%"><title>{name}: {width:.0}%</title></rect>"#
                );
                start += width;
            }
            html += &chart_row(name, &bar, "");
        }
        let key = |(index, name)| format!(r#"<span><i class="part{index}"></i>{name}</span> "#);
        let legend: String = kinds.iter().enumerate().map(key).collect();
        Self { html: format!("<figure>{html}<figcaption>{legend}</figcaption></figure>") }
    }
}

/// The grid beside a chart has the same figures, so screen readers skip the drawing.
fn chart_row(name: &str, drawing: &str, value: &str) -> String {
    let (name, value) = (escaped(name), escaped(value));
    format!("<span>{name}</span><svg aria-hidden=\"true\">{drawing}</svg><b>{value}</b>\n")
}

/// At least two round numbers, evenly spaced, that span `values`.
fn ticks(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let low = values.clone().fold(f64::INFINITY, f64::min);
    let high = values.fold(low + 0.01, f64::max);
    let least = (high - low) / (MOST_TICKS - 1.0);
    let power = 10_f64.powf(least.log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= least).unwrap_or(10.0) * power;
    ((low / step).floor() as i64..=(high / step).ceil() as i64).map(|n| n as f64 * step).collect()
}

fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
