//! HTML in which text can only be text: every way to add some escapes it.

use crate::words::Lang;
use crate::words::svg::{self, Chart, escape};

#[derive(Default)]
pub struct Markup(String);

/// A table's cell. The class is one of the style sheet's.
pub struct Cell {
    pub text: String,
    pub class: &'static str,
}

impl Cell {
    pub fn new(class: &'static str, text: impl Into<String>) -> Self {
        Self { text: text.into(), class }
    }
}

impl Markup {
    pub fn text(&mut self, tag: &'static str, class: &'static str, text: &str) {
        let lines: Vec<_> = text.lines().map(escape).collect();
        self.0 += &format!("<{tag} class=\"{class}\">{}</{tag}>\n", lines.join("<br>"));
    }

    pub fn element(&mut self, tag: &'static str, class: &'static str, content: impl FnOnce(&mut Self)) {
        self.0 += &format!("<{tag} class=\"{class}\">\n");
        content(self);
        self.0 += &format!("</{tag}>\n");
    }

    /// The place that [`Self::link`] leads to.
    pub fn anchor(&mut self, number: usize) {
        self.0 += &format!("<a id=\"run-{number}\"></a>\n");
    }

    pub fn link(&mut self, number: usize, text: &str) {
        self.0 += &format!("<a href=\"#run-{number}\">{}</a>", escape(text));
    }

    pub fn cells(&mut self, tag: &'static str, cells: &[Cell]) {
        for cell in cells {
            self.text(tag, cell.class, &cell.text);
        }
    }

    pub fn table(&mut self, titles: &[Cell], rows: &[Vec<Cell>]) {
        self.table_of(titles, |body| {
            for row in rows {
                body.element("tr", "", |cells| cells.cells("td", row));
            }
        });
    }

    pub fn table_of(&mut self, titles: &[Cell], rows: impl FnOnce(&mut Self)) {
        self.element("div", "table", |frame| {
            frame.element("table", "", |table| {
                table.element("thead", "", |head| head.element("tr", "", |cells| cells.cells("th", titles)));
                table.element("tbody", "", rows);
            });
        });
    }

    pub fn charts(&mut self, charts: &[Chart], lang: Lang) {
        self.element("div", "charts", |grid| {
            for chart in charts {
                grid.0 += &svg::render(chart, lang);
            }
        });
    }

    /// The policy keeps a browser from loading or running anything, whatever the page holds.
    pub fn into_document(self, title: &str, lang: Lang) -> String {
        format!(
            "<!doctype html>\n<html lang=\"{}\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
            lang.code(),
            escape(title),
            include_str!("style.css"),
            self.0
        )
    }
}
