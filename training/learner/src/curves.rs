//! A picture of a run's learning curves.

use std::collections::BTreeMap;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::metrics::{Line, STRENGTH, STRENGTH_BOUNDS};

/// Each panel's title, and what its curves' tags start with.
const PANELS: [(&str, &str); 6] = [
    ("Win rate without search, with 95% intervals", STRENGTH),
    ("Value loss", "loss/value"),
    ("Policy loss", "loss/policy"),
    ("Policy entropy and KL", "policy/"),
    ("Calibration error", "value/calibration_error"),
    ("Turns a game", "games/turns"),
];
const MAX_POINTS: usize = 200;
/// These stay apart for colour-blind readers.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];

/// The minutes, a value, and the two ends of its interval, which are the value if it has none.
type Point = [f64; 4];
type Curves = BTreeMap<String, Vec<Point>>;

/// The curves against minutes of training, as SVG.
pub(crate) fn draw(lines: impl Iterator<Item = Line>) -> Result<String> {
    let mut panels: [Curves; PANELS.len()] = Default::default();
    for line in lines {
        for (tag, &value) in &line.scalars {
            if let Some(panel) = PANELS.iter().position(|(_, start)| tag.starts_with(start)) {
                let bound = |kind| line.scalars.get(&tag.replacen(STRENGTH, kind, 1));
                let [low, high] = STRENGTH_BOUNDS.map(|kind| *bound(kind).unwrap_or(&value));
                let point = [line.seconds / 60.0, value, low, high];
                panels[panel].entry(tag.clone()).or_default().push(point);
            }
        }
    }
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (1260, 720)).into_drawing_area();
        page.fill(&WHITE)?;
        for ((area, (title, _)), curves) in page.split_evenly((2, 3)).iter().zip(PANELS).zip(panels)
        {
            draw_panel(area, title, &curves)?;
        }
        page.present()?;
    }
    Ok(svg)
}

fn thinned(points: &[Point]) -> Vec<Point> {
    let mean = |run: &[Point]| {
        std::array::from_fn(|part| run.iter().map(|it| it[part]).sum::<f64>() / run.len() as f64)
    };
    points.chunks(points.len().div_ceil(MAX_POINTS)).map(mean).collect()
}

fn draw_panel(area: &DrawingArea<SVGBackend, Shift>, title: &str, curves: &Curves) -> Result<()> {
    let curves: Vec<_> = curves.iter().map(|(tag, points)| (tag, thinned(points))).collect();
    let (mut end, mut low, mut high) = (1e-3_f64, 0.0_f64, 1e-6_f64);
    for &[minutes, _, bottom, top] in curves.iter().flat_map(|(_, points)| points) {
        (end, low, high) = (end.max(minutes), low.min(bottom), high.max(top));
    }
    let mut chart = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 18))
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(48)
        .build_cartesian_2d(0.0..end * 1.02, low..high * 1.1)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .x_labels(6)
        .y_labels(6)
        .label_style(("sans-serif", 14))
        .x_desc("minutes")
        .draw()?;
    for ((tag, points), colour) in curves.iter().zip(COLOURS.iter().cycle()) {
        let style = colour.filled().stroke_width(2);
        let dots = if points.len() < 30 { 3 } else { 0 };
        let edge = |part: usize| points.iter().map(move |point| (point[0], point[part]));
        if points.iter().any(|[.., bottom, top]| bottom < top) {
            let band: Vec<_> = edge(2).chain(edge(3).rev()).collect();
            chart.draw_series([Polygon::new(band, colour.mix(0.2))])?;
        }
        chart
            .draw_series(LineSeries::new(edge(1), style).point_size(dots))?
            .label(peace_host::printable(tag.split_once('/').map_or("", |(_, name)| name)))
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style));
    }
    if curves.len() > 1 {
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerLeft).background_style(WHITE.mix(0.8));
        legend.label_font(("sans-serif", 14)).draw()?;
    }
    Ok(())
}
