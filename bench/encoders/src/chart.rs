//! Speed against quality as an SVG, with a panel for each format.

use crate::race::{Results, Score};
use crate::row::Row;

const COLUMNS: usize = 2;
const PANEL: [f64; 2] = [440.0, 250.0];
/// The left, top, right and bottom of the plot within its panel.
const PLOT: [f64; 4] = [50.0, 34.0, 420.0, 205.0];
const STYLE: &str = "text{font:11px sans-serif;fill:#444}.title{font-size:14px;font-weight:bold}\
    .grid{stroke:#e2e2e2}.ours{fill:#c8381d}.peer{fill:#51657a}polyline{fill:none;stroke:#c8381d;stroke-width:1.5}";

struct Point {
    label: String,
    ours: bool,
    /// The logarithm of the speed, and the quality.
    place: [f64; 2],
}

#[derive(Default)]
pub struct Chart {
    panels: Vec<(String, Vec<Point>)>,
}

impl Chart {
    /// Plots a row's results, if they are for its first folder and compare qualities.
    pub fn add(&mut self, row: &Row, folder: &str, results: &Results) {
        if folder != row.folders[0] || !row.detail.is_empty() || !row.peers.iter().any(|peer| peer.encodes) {
            return;
        }
        let title = format!("{} ({folder})", row.format);
        let panel = self.panels.iter().position(|(known, _)| *known == title).unwrap_or_else(|| {
            self.panels.push((title, Vec::new()));
            self.panels.len() - 1
        });
        let points = &mut self.panels[panel].1;
        let mut plot = |label: String, ours: bool, score: &Score| {
            if let Some(quality) = score.quality.filter(|_| points.iter().all(|point| point.label != label)) {
                points.push(Point { label, ours, place: [score.native.log10(), quality] });
            }
        };
        plot(format!("hotpot {:?}", row.effort).to_lowercase(), true, &results.ours);
        for (peer, score) in row.peers.iter().zip(&results.peers) {
            plot(peer.name.to_owned(), false, score);
        }
    }

    pub fn svg(&self) -> String {
        let (width, height) =
            (PANEL[0] * COLUMNS as f64, PANEL[1] * self.panels.len().div_ceil(COLUMNS) as f64);
        let panels = self.panels.iter().enumerate().map(|(i, (title, points))| {
            let (x, y) = (PANEL[0] * (i % COLUMNS) as f64, PANEL[1] * (i / COLUMNS) as f64);
            format!("<g transform='translate({x} {y})'>\n{}</g>\n", panel(title, points))
        });
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}'>\n<style>{STYLE}</style>\n\
             <rect width='100%' height='100%' fill='#fff'/>\n{}</svg>\n",
            panels.collect::<String>()
        )
    }
}

fn panel(title: &str, points: &[Point]) -> String {
    let [left, top, right, bottom] = PLOT;
    let extent = |axis: usize| {
        let values = points.iter().map(|point| point.place[axis]);
        (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max))
    };
    // Whole decades of speed, and ticks of quality at a round step.
    let (slowest, fastest) = (extent(0).0.floor(), extent(0).1.floor() + 1.0);
    let (worst, best) = extent(1);
    let step = [0.1, 0.2, 0.5, 1.0, 2.0].into_iter().find(|step| best - worst < 5.0 * step).unwrap_or(5.0);
    let (lowest, highest) = ((worst / step - 0.3).floor(), (best / step + 0.3).ceil());
    let to_x = |speed: f64| left + (right - left) * (speed - slowest) / (fastest - slowest);
    let to_y = |quality: f64| bottom - (bottom - top) * (quality / step - lowest) / (highest - lowest);
    let text = |x: f64, y: f64, anchor: &str, class: &str, words: &str| {
        format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}' class='{class}'>{words}</text>\n")
    };

    let mut svg = text(left, top - 14.0, "start", "title", title);
    svg += &text((left + right) / 2.0, bottom + 30.0, "middle", "", "Mpx/s on one thread");
    svg += &text(left - 6.0, top - 14.0, "end", "", "dB");
    for decade in slowest as i32..=fastest as i32 {
        let x = to_x(decade.into());
        svg += &format!("<path class='grid' d='M{x:.1} {top}V{bottom}'/>\n");
        svg += &text(x, bottom + 15.0, "middle", "", &10f64.powi(decade).to_string());
    }
    for tick in lowest as i32..=highest as i32 {
        let quality = f64::from(tick) * step;
        svg += &format!("<path class='grid' d='M{left} {:.1}H{right}'/>\n", to_y(quality));
        svg += &text(left - 6.0, to_y(quality) + 4.0, "end", "", &format!("{quality:.1}"));
    }
    let place = |point: &Point| (to_x(point.place[0]), to_y(point.place[1]));
    let line = points.iter().filter(|point| point.ours).map(place).map(|(x, y)| format!("{x:.1},{y:.1} "));
    svg += &format!("<polyline points='{}'/>\n", line.collect::<String>());
    for point in points {
        let ((x, y), class) = (place(point), if point.ours { "ours" } else { "peer" });
        svg += &format!("<circle class='{class}' cx='{x:.1}' cy='{y:.1}' r='4'/>\n");
        svg += &text(x, y + if point.ours { -8.0 } else { 15.0 }, "middle", class, &point.label);
    }
    svg
}
