//! A report as one web page, with no script and nothing to fetch.

use super::{Block, Intervals, Report, Shares, Table};
use peace_host::printable;

const STYLE: &str = include_str!("report.css");
const MOST_TICKS: f64 = 6.0;

impl Report {
    pub(crate) fn to_html(&self) -> String {
        let (title, subtitle) = (escaped(&self.title), escaped(&self.subtitle));
        let blocks: String = self.blocks.iter().map(|block| block.to_html() + "\n").collect();
        format!(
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
{blocks}<footer class="note">Peace {}</footer>
</body>
</html>
"#,
            env!("CARGO_PKG_VERSION")
        )
    }
}

impl Block {
    fn to_html(&self) -> String {
        match self {
            Block::Heading(text) => format!("<h2>{}</h2>", escaped(text)),
            Block::Verdict(text) => format!(r#"<p class="verdict">{}</p>"#, escaped(text)),
            Block::Note(text) => format!(r#"<p class="note">{}</p>"#, escaped(text)),
            Block::Code(text) => {
                format!("<pre>{}</pre>", text.lines().map(escaped).collect::<Vec<_>>().join("\n"))
            }
            Block::Table(table) => table.to_html(),
            Block::Intervals(chart) => chart.to_html(),
            Block::Shares(chart) => chart.to_html(),
        }
    }
}

impl Table {
    fn to_html(&self) -> String {
        let class = |column| if column < self.text_columns { "text" } else { "number" };
        let mut html = String::from(r#"<div class="scroll" tabindex="0"><table><tr>"#);
        for (column, name) in self.header.iter().enumerate() {
            let tag = if name.is_empty() { "td" } else { "th" };
            html += &format!(r#"<{tag} class="{}">{}</{tag}>"#, class(column), escaped(name));
        }
        for row in &self.rows {
            html += "</tr>\n<tr>";
            for (column, cell) in row.iter().enumerate() {
                let colour = if cell.tone > 0.0 { "good" } else { "bad" };
                let shade = match cell.tone.abs().min(1.0) {
                    0.0 => String::new(),
                    depth => format!(
                        r#" style="background: rgb(var(--{colour}) / {:.2})""#,
                        0.1 + 0.4 * depth
                    ),
                };
                html += &format!(
                    r#"<td class="{}"{shade}>{}</td>"#,
                    class(column),
                    escaped(&cell.text)
                );
            }
        }
        html + "</tr></table></div>"
    }
}

impl Intervals {
    fn to_html(&self) -> String {
        let (reference, reference_name) = &self.reference;
        let ticks = ticks(self.rows.iter().flat_map(|row| row.2).chain([*reference]));
        let (first, last) = (ticks[0], ticks[ticks.len() - 1]);
        let x = |value: f64| format!("{:.2}%", 100.0 * (value - first) / (last - first));
        let rule = |value, class| {
            format!(r#"<line class="{class}" x1="{0}" x2="{0}" y2="100%"/>"#, x(value))
        };
        let grid: String = ticks.iter().map(|&tick| rule(tick, "grid")).collect();
        let grid = grid + &rule(*reference, "reference");
        let text = |value, text: &str| {
            format!(r#"<text x="{}" y="70%">{}</text>"#, x(value), escaped(text))
        };

        let mut html = chart_row("", &text(*reference, reference_name), "");
        for &(ref name, value, [low, high]) in &self.rows {
            let marks = format!(
                r#"{grid}<line class="interval" x1="{}" x2="{}" y1="50%" y2="50%"/><circle cx="{}" cy="50%" r="5"/>"#,
                x(low),
                x(high),
                x(value)
            );
            html += &chart_row(name, &marks, &(self.label)(value));
        }
        let axis = ticks.iter().map(|&tick| text(tick, &(self.label)(tick).replace(".0%", "%")));
        format!(r#"<figure>{html}{}</figure>"#, chart_row("", &axis.collect::<String>(), ""))
    }
}

impl Shares {
    fn to_html(&self) -> String {
        let mut html = String::new();
        for (name, parts) in &self.rows {
            let whole: f64 = parts.iter().sum();
            let (mut bar, mut start) = (String::new(), 0.0);
            for (index, part) in parts.iter().enumerate().filter(|(_, part)| **part > 0.0) {
                let (width, name) = (100.0 * part / whole, self.parts[index]);
                bar += &format!(
                    r#"<rect class="part{index}" x="{start:.2}%" width="{width:.2}%" y="15%" height="70%"><title>{name}: {width:.0}%</title></rect>"#
                );
                start += width;
            }
            html += &chart_row(name, &bar, "");
        }
        let key = |(index, name)| format!(r#"<span><i class="part{index}"></i>{name}</span> "#);
        let legend: String = self.parts.iter().enumerate().map(key).collect();
        format!("<figure>{html}<figcaption>{legend}</figcaption></figure>")
    }
}

/// The table beside a chart has the same figures, so screen readers skip the drawing.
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
