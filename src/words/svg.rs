//! A chart of lines as one SVG element that loads nothing from elsewhere.

use unicode_width::UnicodeWidthStr;

use super::scale::{Scale, range_of};
use super::{Lang, numbers, say, text};

const WIDTH: f64 = 640.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 270.0;
const ROW: f64 = 16.0;
/// About how wide a Latin letter is.
const LETTER: f64 = 6.6;
const INK: &str = "#24272e";
const WEAK: &str = "#646a76";
const GRID: &str = "#e6e8ec";

pub struct Chart {
    /// The metric's name, which also says whether a lasting rise is an explosion.
    pub title: String,
    pub x_label: String,
    /// Of the values' axis.
    pub is_logarithmic: bool,
    pub lines: Vec<Line>,
    pub marks: Vec<Mark>,
}

pub struct Line {
    pub name: String,
    pub colour: [u8; 3],
    /// In the order of x, and as many as there are. The line breaks at a value that is not finite.
    pub points: Vec<[f64; 2]>,
}

pub struct Mark {
    pub x: f64,
    pub label: String,
}

/// `words` as the text of an element, or the value of an attribute.
pub fn escape(words: &str) -> String {
    let printable = text::printable(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn render(chart: &Chart, lang: Lang) -> String {
    let mut picture = Picture::fitting(chart);
    let title = escape(&text::ending(&chart.title, 70));
    picture.add(format!(r#"<text x="16" y="24" font-size="14" font-weight="600" fill="{INK}">{title}</text>"#));
    picture.axes(&chart.x_label);
    for line in &chart.lines {
        picture.line(line, lang);
    }
    for mark in &chart.marks {
        picture.mark(mark);
    }
    let height = picture.legend(&chart.lines) + 12.0;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img" lang="{}" font-family="sans-serif" font-size="12"><title>{}</title><rect width="100%" height="100%" rx="8" fill="#fff"/>
{}</svg>"##,
        lang.code(),
        escape(&chart.title),
        picture.body
    )
}

struct Picture {
    scale: Scale,
    across: [f64; 2],
    /// In places of `scale`.
    heights: [f64; 2],
    body: String,
    /// The row, the left and the right of each label within the frame.
    labels: Vec<(u32, f64, f64)>,
}

impl Picture {
    fn fitting(chart: &Chart) -> Self {
        let scale = if chart.is_logarithmic { Scale::Log } else { Scale::Linear };
        let mut ends = Vec::new();
        for line in &chart.lines {
            let values: Vec<f64> = line.points.iter().map(|point| point[1]).collect();
            ends.extend(scale.bulk(&chart.title, &values).into_iter().flatten());
        }
        let logged = chart.lines.iter().flat_map(|line| &line.points).map(|point| point[0]);
        Self {
            scale,
            across: range_of(logged.chain(chart.marks.iter().map(|mark| mark.x)), 0.01).unwrap_or([0.0, 1.0]),
            heights: range_of(ends.into_iter(), 0.06).unwrap_or([0.0, 1.0]),
            body: String::new(),
            labels: Vec::new(),
        }
    }

    fn add(&mut self, element: String) {
        self.body += &element;
        self.body.push('\n');
    }

    fn x(&self, value: f64) -> f64 {
        let [from, to] = self.across;
        LEFT + (value - from) / (to - from) * (RIGHT - LEFT)
    }

    fn y(&self, place: f64) -> f64 {
        let [low, high] = self.heights;
        (BOTTOM - (place - low) / (high - low) * (BOTTOM - TOP)).clamp(-1e5, 1e5)
    }

    fn text(&mut self, [x, y]: [f64; 2], anchor: &str, colour: &str, words: &str) {
        let words = escape(words);
        self.add(format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#));
    }

    fn axes(&mut self, x_label: &str) {
        let [from, to] = self.across;
        // Steps are whole numbers.
        for tick in Scale::Linear.ticks(self.across, ((to - from) / 8.0).max(1.0)) {
            let x = self.x(tick);
            self.add(format!(r#"<path d="M{x:.1} {TOP}V{BOTTOM}" stroke="{GRID}"/>"#));
            self.text([x, BOTTOM + ROW], "middle", WEAK, &numbers::tick(tick, to - from));
        }
        let [low, high] = self.heights;
        let span = self.scale.value(high) - self.scale.value(low);
        for tick in self.scale.ticks(self.heights, (high - low) / 8.0) {
            let y = self.y(tick);
            self.add(format!(r#"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="{GRID}"/>"#));
            self.text([LEFT - 6.0, y + 4.0], "end", WEAK, &numbers::tick(self.scale.value(tick), span));
        }
        self.add(format!(r#"<path d="M{LEFT} {BOTTOM}H{RIGHT}" stroke="{WEAK}"/>"#));
        self.text([LEFT.midpoint(RIGHT), BOTTOM + 2.0 * ROW], "middle", WEAK, x_label);
    }

    fn line(&mut self, line: &Line, lang: Lang) {
        let colour = hex(line.colour);
        let mut path = String::new();
        for stretch in line.points.split(|[x, value]| !x.is_finite() || !self.scale.place(*value).is_finite()) {
            path += &self.path(stretch);
        }
        // An inner element clips without an id, which several charts in one page would share.
        let (width, height) = (RIGHT - LEFT, BOTTOM - TOP);
        let thickness = if line.points.len() == 1 { 5.0 } else { 1.6 };
        self.add(format!(
            r#"<svg x="{LEFT}" y="{TOP}" width="{width}" height="{height}" viewBox="{LEFT} {TOP} {width} {height}"><path d="{path}" fill="none" stroke="{colour}" stroke-width="{thickness}" stroke-linejoin="round" stroke-linecap="round"/></svg>"#
        ));
        let points: Vec<_> = line.points.iter().copied().filter(|[x, _]| x.is_finite()).collect();
        for outside in self.scale.outside(self.heights, &points) {
            let (edge, tip) = if outside.is_above { (TOP, -6) } else { (BOTTOM, 6) };
            let mut drawn = f64::NEG_INFINITY;
            for x in outside.xs.iter().map(|x| self.x(*x)).collect::<Vec<_>>() {
                if x - drawn >= 9.0 {
                    self.add(format!(r#"<path d="M{:.1} {edge}h8l-4 {tip}z" fill="{colour}"/>"#, x - 4.0));
                    drawn = x;
                }
            }
            let key = if outside.is_above { "chart_above" } else { "chart_below" };
            let words = say!(lang, key, value = outside.farthest[1]);
            self.label(self.x(outside.farthest[0]), &colour, &words);
        }
        if let Some([x, _]) = points.iter().find(|[_, value]| !value.is_finite()) {
            self.add(format!(r#"<path d="M{:.1} {TOP}V{BOTTOM}" stroke="{colour}" opacity=".4"/>"#, self.x(*x)));
            self.label(self.x(*x), &colour, &lang.say("curves_non_finite"));
        }
    }

    /// Only the lowest and the highest point of each column, so that the size is bounded and no spike is lost.
    fn path(&self, stretch: &[[f64; 2]]) -> String {
        let mut path = String::new();
        for column in stretch.chunk_by(|a, b| self.x(a[0]).floor() == self.x(b[0]).floor()) {
            let by_value = |a: &&[f64; 2], b: &&[f64; 2]| a[1].total_cmp(&b[1]);
            let mut ends: Vec<_> =
                column.iter().min_by(by_value).into_iter().chain(column.iter().max_by(by_value)).collect();
            ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
            ends.dedup();
            for [x, value] in ends {
                let at = format!("{:.1} {:.1}", self.x(*x), self.y(self.scale.place(*value)));
                // The stroke of no length makes a lone point a dot.
                path += &if path.is_empty() { format!("M{at}h0") } else { format!("L{at}") };
            }
        }
        path
    }

    fn mark(&mut self, mark: &Mark) {
        let x = self.x(mark.x);
        if x.is_finite() {
            let label = escape(&mark.label);
            self.add(format!(
                r#"<path d="M{x:.1} {TOP}V{BOTTOM}" stroke="{WEAK}" stroke-dasharray="4 3"><title>{label}</title></path>"#
            ));
            self.label(x, WEAK, &mark.label);
        }
    }

    /// Words at the top beside `x`, on the side that has room and beneath any that are in their way.
    fn label(&mut self, x: f64, colour: &str, words: &str) {
        let width = words.width() as f64 * LETTER;
        let (left, at, anchor) =
            if x + 4.0 + width > RIGHT { (x - 4.0 - width, x - 4.0, "end") } else { (x + 4.0, x + 4.0, "start") };
        let is_free =
            |row: &u32| self.labels.iter().all(|(other, from, to)| other != row || *to < left || *from > left + width);
        if let Some(row) = (1..10).find(is_free) {
            self.labels.push((row, left, left + width));
            self.text([at, TOP + f64::from(row) * ROW - 2.0], anchor, colour, words);
        }
    }

    /// Gives where it ends.
    fn legend(&mut self, lines: &[Line]) -> f64 {
        let (mut x, mut y) = (LEFT, BOTTOM + 3.0 * ROW + 4.0);
        for line in lines {
            let name = text::ending(&line.name, 42);
            let width = name.width() as f64 * LETTER + 28.0;
            if x > LEFT && x + width > WIDTH {
                x = LEFT;
                y = y + ROW + 2.0;
            }
            self.add(format!(r#"<circle cx="{:.1}" cy="{}" r="4" fill="{}"/>"#, x + 4.0, y - 4.0, hex(line.colour)));
            self.text([x + 13.0, y], "start", INK, &name);
            x += width;
        }
        y
    }
}

pub fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(points: Vec<[f64; 2]>) -> Chart {
        Chart {
            title: "train/loss".to_owned(),
            x_label: "Step".to_owned(),
            is_logarithmic: false,
            lines: vec![Line { name: "<b>&\u{1b}".to_owned(), colour: [0, 90, 200], points }],
            marks: vec![Mark { x: 5.0, label: "\"resumed\"".to_owned() }],
        }
    }

    #[test]
    fn an_explosion_is_named_and_a_long_line_stays_small() {
        let mut points: Vec<_> = (0..200_000).map(|step| [f64::from(step), 2.0 + f64::from(step).sin()]).collect();
        points[70_000][1] = 4e12;
        let svg = render(&chart(points), Lang::English);
        assert!(svg.contains(">up to 4e12<") && svg.contains(">2.5<"), "{svg}");
        assert!(svg.len() < 30_000);
    }

    #[test]
    fn names_stay_text_and_any_values_give_numbers() {
        for points in [vec![], vec![[1.0, f64::NAN]], vec![[0.0, f64::MAX], [f64::NAN, 1.0], [2.0, f64::MIN]]] {
            let svg = render(&chart(points), Lang::Chinese).replace(">NaN ", "");
            assert!(svg.contains(r"&lt;b&gt;&amp;\u{1b}") && svg.contains("&quot;resumed&quot;"));
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }
}
