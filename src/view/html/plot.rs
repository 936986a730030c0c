//! The geometry of a plot. `templates/plot.html` draws it as SVG.

use crate::domain::metric::Metric;

/// The plotting area, in the picture's own units; the margins lie outside it.
pub(super) const WIDTH: f64 = 380.0;
pub(super) const HEIGHT: f64 = 300.0;
/// The style sheet has this many colours. Marks also have their number beside them, so no colour need be told from another.
const COLOURS: usize = 6;

pub(super) struct Plot {
    pub(super) title: String,
    pub(super) caption: &'static str,
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// What the diagonal stands for, where it is drawn.
    pub(super) diagonal: Option<&'static str>,
    pub(super) series: Vec<Series>,
}

/// From 0 to `end`.
pub(super) struct Axis {
    pub(super) title: String,
    end: f64,
    step: f64,
    is_rate: bool,
}

pub(super) struct Series {
    /// The scanner's place in the leaderboard, from 1.
    pub(super) number: usize,
    pub(super) name: String,
    /// Its figures in words.
    pub(super) note: String,
    /// Where its mark stands.
    pub(super) mark: Point,
    /// Lines through these points, such as a curve or the arms of an interval.
    pub(super) lines: Vec<Vec<Point>>,
    /// Lesser marks, each with its label.
    pub(super) dots: Vec<(Point, String)>,
}

pub(super) type Point = (f64, f64);

impl Axis {
    pub(super) fn rate(title: impl Into<String>) -> Self {
        Self { title: title.into(), end: 1.0, step: 0.25, is_rate: true }
    }

    /// For rates that may all be small.
    pub(super) fn rate_up_to(title: impl Into<String>, most: f64) -> Self {
        Self { is_rate: true, ..Self::up_to(title, most, 0.01) }
    }

    /// Reaches `most` in at most five round steps, none under `finest`.
    pub(super) fn up_to(title: impl Into<String>, most: f64, finest: f64) -> Self {
        let rough = (most / 5.0).max(finest);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|it| it * power).find(|it| *it >= rough).unwrap_or(10.0 * power);
        Self { title: title.into(), end: (most / step).ceil().max(1.0) * step, step, is_rate: false }
    }

    /// Each tick's share of the axis, and its label.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let values = (0..=(self.end / self.step).round() as u32).map(|steps| f64::from(steps) * self.step);
        let places = (-self.step.log10().floor()).max(0.0) as usize;
        let label =
            |value: f64| if self.is_rate { format!("{:.0}%", value * 100.0) } else { format!("{value:.places$}") };
        values.map(|value| (value / self.end, label(value))).collect()
    }
}

impl Plot {
    /// A point in the picture's units, as "x,y".
    pub(super) fn at(&self, point: &Point) -> String {
        let (x, y) = self.place(*point);
        format!("{x:.1},{y:.1}")
    }

    fn place(&self, (x, y): Point) -> Point {
        (x / self.x.end * WIDTH, (1.0 - y / self.y.end) * HEIGHT)
    }

    /// Each series, the last first, with where its number stands relative to its mark. A mark is never moved, so only
    /// their numbers tell marks that coincide apart.
    pub(super) fn layers(&self) -> Vec<(&Series, Point)> {
        /// The least distance from a number to any mark or other number.
        const APART: f64 = 13.0;
        const STEP: f64 = 11.0;
        // On the diagonals, clear of the arms of the intervals.
        const CORNERS: [Point; 4] = [(1.0, -1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        let mut taken: Vec<Point> = self.series.iter().map(|series| self.place(series.mark)).collect();
        let mut layers = Vec::new();
        for series in &self.series {
            let (x, y) = self.place(series.mark);
            let rings = (1..=2 * self.series.len()).map(|ring| ring as f64 * STEP);
            let mut offsets = rings.flat_map(|ring| CORNERS.map(|(across, down)| (across * ring, down * ring)));
            let is_free = |(dx, dy): &Point| {
                let is_inside = (0.0..=WIDTH).contains(&(x + dx)) && (0.0..=HEIGHT).contains(&(y + dy));
                is_inside && taken.iter().all(|other| (x + dx - other.0).hypot(y + dy - other.1) >= APART)
            };
            let (dx, dy) = offsets.find(is_free).unwrap_or((STEP, -STEP));
            taken.push((x + dx, y + dy));
            layers.insert(0, (series, (dx, dy)));
        }
        layers
    }

    pub(super) fn path(&self, points: &[Point]) -> String {
        points.iter().map(|point| self.at(point)).collect::<Vec<_>>().join(" ")
    }
}

impl Series {
    pub(super) fn at(number: usize, name: &str, note: String, mark: Point) -> Self {
        Self { number, name: name.to_owned(), note, mark, lines: Vec::new(), dots: Vec::new() }
    }

    /// A mark with the arms of both intervals; none if either value is absent.
    pub(super) fn with_arms(number: usize, name: &str, note: String, across: &Metric, up: &Metric) -> Option<Self> {
        let (x, y) = (across.value?, up.value?);
        let level = across.low.zip(across.high).map(|(low, high)| vec![(low, y), (high, y)]);
        let upright = up.low.zip(up.high).map(|(low, high)| vec![(x, low), (x, high)]);
        Some(Self { lines: level.into_iter().chain(upright).collect(), ..Self::at(number, name, note, (x, y)) })
    }

    pub(super) fn colour(&self) -> usize {
        (self.number - 1) % COLOURS
    }
}
