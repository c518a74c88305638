//! Tokens as coloured spans. Rows are found by arithmetic, and only those on screen are laid out.

use std::ops::Range;

use egui::{Align2, FontId, Rect, ScrollArea, Sense, StrokeKind, Ui, pos2, vec2};
use unicode_width::UnicodeWidthChar;

use crate::app::playground::Analysis;
use crate::app::tasks::fingerprint;
use crate::core::chat::Rendered;
use crate::core::tokenizer::Tokenizer;
use crate::core::tokenizer::view::{Cluster, View};
use crate::ui::theme::{BODY, Tokens, Tone};
use crate::ui::{Cx, widgets};
use crate::words::{say, tokens};
use crate::workspace::vocabularies::Vocabulary;

/// Advances of the monospace font, of Han, and of the small type beneath a split character.
const NARROW: f32 = 7.8;
const WIDE: f32 = 13.0;
const SMALL: f32 = 6.0;
const PADDING: f32 = 3.0;
const LINE: f32 = 20.0;
const BYTE_LINE: f32 = 14.0;
/// A cluster can be a page of unknown text; its tooltip tells the rest.
const MOST_SHOWN: usize = 48;

pub struct Subject<'a> {
    pub analysis: &'a Analysis,
    pub vocabulary: &'a Vocabulary,
    pub view: &'a View,
    pub extents: &'a [([f32; 2], bool)],
    pub as_ids: bool,
    /// Set where the text is a rendered chat, whose special tokens and trained stretches are set apart.
    pub chat: Option<&'a Rendered>,
}

/// What the other panes and the editor ask of this one, in bytes of the text.
pub struct Links {
    pub hovered: Option<Range<u32>>,
    pub follow: Option<u32>,
    pub reveal: Option<u32>,
}

#[derive(Default)]
pub struct Touched {
    pub hovered: Option<Range<u32>>,
    pub clicked: bool,
    pub scrolled_to: Option<u32>,
}

#[derive(Default)]
pub struct Spans {
    laid_out_for: u64,
    /// The first cluster of each row.
    rows: Vec<u32>,
    row_height: f32,
    offset: f32,
}

impl Subject<'_> {
    fn text(&self, cluster: &Cluster) -> &str {
        &self.analysis.text[cluster.bytes()]
    }

    fn label(&self, cluster: &Cluster) -> String {
        let ids = self.view.ids_of(cluster);
        if self.as_ids {
            ids.iter().take(MOST_SHOWN).map(u32::to_string).collect::<Vec<_>>().join(" ")
        } else {
            label(self.vocabulary, self.text(cluster), ids)
        }
    }

    /// The tokens beneath a character that is split.
    fn parts(&self, cluster: &Cluster) -> Vec<String> {
        let part =
            |bytes: &[u8]| if bytes.is_ascii() { tokens::visible(bytes) } else { tokens::hex(bytes).replace(' ', "") };
        let ids = Some(self.view.ids_of(cluster)).filter(|ids| ids.len() > 1 && !self.as_ids).unwrap_or_default();
        ids.iter()
            .take(MOST_SHOWN)
            .filter_map(|&id| self.vocabulary.token(id))
            .map(|token| part(&token.bytes))
            .collect()
    }

    fn is_special(&self, cluster: &Cluster) -> bool {
        let [id] = *self.view.ids_of(cluster) else { return false };
        self.vocabulary.token(id).is_some_and(|token| token.is_special)
    }

    fn width(&self, cluster: usize) -> f32 {
        self.extents[cluster].0[usize::from(self.as_ids)]
    }
}

fn label(vocabulary: &Tokenizer, text: &str, ids: &[u32]) -> String {
    match ids {
        [id] if text.is_empty() => vocabulary.token(*id).map(|token| token.spelling.clone()).unwrap_or_default(),
        _ => {
            tokens::visible(&text.as_bytes()[..text.floor_char_boundary(MOST_SHOWN)])
                + if text.len() > MOST_SHOWN { "…" } else { "" }
        }
    }
}

/// A cluster's width as text and as ids.
pub fn measure(vocabulary: &Tokenizer, text: &str, ids: &[u32]) -> [f32; 2] {
    let advance = |character: char| match character.width() {
        Some(2) if ('\u{2e80}'..'\u{ffff}').contains(&character) => WIDE,
        cells => cells.unwrap_or(0) as f32 * NARROW + if character < '\u{530}' { 0.0 } else { 1.0 },
    };
    let is_plain = (1..=MOST_SHOWN).contains(&text.len()) && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    let above =
        if is_plain { text.len() as f32 * NARROW } else { label(vocabulary, text, ids).chars().map(advance).sum() };
    let digits = |id: &u32| {
        vocabulary.token(*id).map_or(0, |token| token.bytes.len() * if token.bytes.is_ascii() { 1 } else { 2 })
    };
    let shown = || ids.iter().take(MOST_SHOWN);
    let beneath = if ids.len() > 1 { shown().map(|id| digits(id) as f32 * SMALL + PADDING).sum() } else { 0.0 };
    [(above + PADDING).max(beneath), shown().map(|id| (id.checked_ilog10().unwrap_or(0) + 2) as f32 * NARROW).sum()]
}

impl Spans {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, subject: &Subject<'_>, links: &Links) -> Touched {
        let (width, height, clusters) = (ui.available_width() - 6.0, ui.available_height(), &subject.view.clusters);
        self.lay_out(subject, width);
        let top_of = |at: u32| {
            self.rows.partition_point(|&first| clusters[first as usize].text.start <= at).saturating_sub(1) as f32
                * self.row_height
        };
        let revealed =
            links.reveal.map(top_of).map(|top| self.offset.max(top + 2.0 * self.row_height - height).min(top));
        let asked = revealed.or(links.follow.map(top_of));
        let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        if let Some(offset) = asked {
            area = area.vertical_scroll_offset(offset);
        }
        let shown = area.show_viewport(ui, |ui, viewport| {
            let (rect, response) =
                ui.allocate_exact_size(vec2(width, self.rows.len() as f32 * self.row_height), Sense::CLICK);
            let mut hovered = None;
            for row in (viewport.top() / self.row_height) as usize
                ..((viewport.bottom() / self.row_height) as usize + 1).min(self.rows.len())
            {
                let mut corner = rect.min + vec2(0.0, row as f32 * self.row_height);
                let end = self.rows.get(row + 1).map_or(clusters.len(), |&next| next as usize);
                for (index, cluster) in clusters.iter().enumerate().take(end).skip(self.rows[row] as usize) {
                    let place = Rect::from_min_size(corner, vec2(subject.width(index), self.row_height));
                    corner.x = place.right();
                    hovered = response.hover_pos().filter(|at| place.contains(*at)).map(|_| cluster).or(hovered);
                    let is_linked = links.hovered.as_ref().is_some_and(|range| {
                        *range == cluster.text || (range.start < cluster.text.end && cluster.text.start < range.end)
                    });
                    paint(ui, subject, (index, cluster), place, is_linked);
                }
            }
            let clicked = response.clicked();
            hovered.map(|cluster| response.on_hover_ui_at_pointer(|ui| tooltip(ui, cx, subject, cluster)));
            Touched { hovered: hovered.map(|cluster| cluster.text.clone()), clicked, scrolled_to: None }
        });
        let moved = std::mem::replace(&mut self.offset, shown.state.clamped_offset().y) != self.offset;
        let top =
            self.rows.get((self.offset / self.row_height) as usize).map(|&first| clusters[first as usize].text.start);
        Touched { scrolled_to: top.filter(|_| moved && asked.is_none() && ui.ui_contains_pointer()), ..shown.inner }
    }

    fn lay_out(&mut self, subject: &Subject<'_>, width: f32) {
        let key = fingerprint((subject.analysis.revision, subject.as_ids, width as u32, subject.vocabulary.id));
        if std::mem::replace(&mut self.laid_out_for, key) == key {
            return;
        }
        let mut used = f32::INFINITY;
        self.rows.clear();
        for ((widths, ends_line), index) in subject.extents.iter().zip(0..) {
            let own = widths[usize::from(subject.as_ids)];
            if used + own > width {
                self.rows.push(index);
                used = 0.0;
            }
            used = if *ends_line { f32::INFINITY } else { used + own };
        }
        self.row_height = LINE
            + 4.0
            + if !subject.as_ids && subject.view.clusters.iter().any(|cluster| cluster.tokens.len() > 1) {
                BYTE_LINE
            } else {
                0.0
            };
    }
}

fn paint(ui: &Ui, subject: &Subject<'_>, (index, cluster): (usize, &Cluster), place: Rect, is_linked: bool) {
    let (tokens, painter, text) = (Tokens::of(ui), ui.painter(), subject.text(cluster));
    let chip = Rect::from_min_size(place.min, vec2(place.width() - 1.0, LINE));
    if !chip.is_positive() {
        return;
    }
    // WordPiece leaves out the spaces between words, which is no loss.
    let (is_gap, is_blank) = (cluster.tokens.is_empty(), !text.is_empty() && text.trim().is_empty());
    let is_lost = cluster.is_unknown || (is_gap && !is_blank);
    let is_special = subject.chat.is_some() && subject.is_special(cluster);
    let is_trained = subject.chat.is_some_and(|chat| chat.is_trained(&cluster.bytes()));
    let fill = |index: usize| {
        if is_lost {
            tokens.tint(tokens.error, 0.2)
        } else if is_special {
            tokens.accent
        } else if subject.chat.is_some() {
            // Colour has a meaning here, so neighbours differ only in shade.
            let shade = if index.is_multiple_of(2) { 0.14 } else { 0.28 };
            tokens.tint(if is_trained { tokens.good } else { tokens.weak }, if is_linked { 0.45 } else { shade })
        } else {
            tokens.tint(tokens.series(index % 5), if is_linked { 0.55 } else { 0.24 })
        }
    };
    if !is_gap || is_lost {
        painter.rect_filled(chip, 3, fill(cluster.tokens.start as usize + usize::from(is_gap) * index));
    }
    let tone = if is_lost {
        Tone::Error
    } else if is_blank && !subject.as_ids {
        Tone::Weak
    } else {
        Tone::Strong
    };
    painter.text(
        chip.center(),
        Align2::CENTER_CENTER,
        subject.label(cluster),
        FontId::monospace(BODY),
        if is_special { tokens.on_accent } else { tokens.tone(tone) },
    );
    if is_trained {
        painter.hline(place.x_range(), chip.bottom() - 1.0, (2.0, tokens.good));
    }
    if is_lost || (is_linked && subject.chat.is_none()) {
        painter.rect_stroke(chip, 3, (1.0, if is_lost { tokens.error } else { tokens.strong }), StrokeKind::Inside);
    }
    if is_gap && is_lost {
        painter.hline(chip.x_range(), chip.center().y, (1.0, tokens.error));
    }
    if cluster.differs {
        painter.hline(chip.x_range().shrink(1.0), chip.bottom() - 1.0, (2.0, tokens.warning));
    }
    let parts = subject.parts(cluster);
    let (total, mut left) =
        (parts.iter().map(|part| part.chars().count() as f32 * SMALL + PADDING).sum::<f32>(), chip.left());
    for (part, token) in parts.into_iter().zip(cluster.tokens.start as usize..) {
        let width = (part.chars().count() as f32 * SMALL + PADDING) * place.width() / total;
        let below = Rect::from_min_size(pos2(left, chip.bottom() + 1.0), vec2(width - 1.0, BYTE_LINE - 1.0));
        painter.rect_filled(below, 2, fill(token));
        painter.text(below.center(), Align2::CENTER_CENTER, part, FontId::monospace(10.0), tokens.normal);
        left += width;
    }
}

fn tooltip(ui: &mut Ui, cx: Cx<'_>, subject: &Subject<'_>, cluster: &Cluster) {
    if cluster.tokens.is_empty() || cluster.is_unknown {
        ui.label(cx.say(if cluster.is_unknown { "playground_unknown" } else { "playground_dropped" }));
    }
    for token in subject.view.ids_of(cluster).iter().take(12).filter_map(|&id| subject.vocabulary.token(id)) {
        ui.label(widgets::heavy(ui, format!("{} {}", cx.say("column_id"), token.id), BODY));
        let spelling =
            say!(cx, "labelled", label = cx.say("column_spelling"), text = tokens::visible(token.spelling.as_bytes()));
        ui.monospace(format!(
            "{spelling}\n{}",
            say!(cx, "labelled", label = cx.say("column_bytes"), text = tokens::hex(&token.bytes))
        ));
    }
}
