//! One card for each vocabulary on show, scrolled together and linked on hover.

use std::ops::Range;

use egui::{Sides, Ui};

use super::spans::{Links, Spans, Subject};
use crate::app::playground::{Analysis, Lane, PlaygroundCommand};
use crate::app::vocabularies::MOST_SIDE_BY_SIDE;
use crate::core::tokenizer::Model;
use crate::core::tokenizer::view::View;
use crate::ui::Cx;
use crate::ui::pages::shelf;
use crate::ui::theme::{BODY, CAPTION, Tokens, Tone};
use crate::ui::widgets::{self, toned};
use crate::words::{numbers, say};

/// A change of this many bytes takes long enough for the old figures to mislead.
const SLOW_TO_FOLLOW: usize = 100_000;

#[derive(Default)]
pub struct Lanes {
    pub shows_ids: bool,
    panes: [Spans; MOST_SIDE_BY_SIDE],
    hovered: Option<Range<u32>>,
    /// The pane that was scrolled last, and the byte at its top.
    leader: Option<(usize, u32)>,
}

impl Lanes {
    /// `edited` is a byte to keep in view. Gives the byte that was clicked.
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, analysis: &Analysis, edited: Option<usize>) -> Option<usize> {
        // One vocabulary has room for its ids beside its text.
        let panes: Vec<_> = match analysis.lanes.as_slice() {
            [only] if only.view.is_ok() => vec![(only, false), (only, true)],
            lanes => lanes.iter().map(|lane| (lane, self.shows_ids)).collect(),
        };
        let size = say!(cx, "playground_size", characters = analysis.characters, bytes = analysis.text.len());
        let hints = [
            (analysis.lanes.len() > 1, "playground_differences"),
            (analysis.lanes.iter().any(|lane| lane.vocabulary.has_merges()), "playground_click"),
        ];
        // A vocabulary that is alone says so beside its ids.
        let by_library = analysis
            .lanes
            .iter()
            .filter(|lane| analysis.lanes.len() > 1 && matches!(lane.vocabulary.model, Model::Library(_)));
        let line: Vec<_> = [size]
            .into_iter()
            .chain(by_library.map(|lane| say!(cx, "playground_library", name = &lane.vocabulary.name)))
            .chain(hints.into_iter().filter(|(applies, _)| *applies).map(|(_, key)| cx.say(key)))
            .collect();
        // A short text is done by the next frame, and would only flicker.
        let text = &cx.state.playground.text;
        if text.len().abs_diff(analysis.text.len()) > SLOW_TO_FOLLOW {
            ui.multiply_opacity(0.4);
        }
        if !widgets::is_low(ui) {
            widgets::clipped(ui, toned(ui, line.join(" · "), Tone::Weak).size(CAPTION));
        }
        let (hovered, leader, mut clicked) = (self.hovered.take(), self.leader.take(), None);
        ui.columns(panes.len().max(1), |columns| {
            for (index, (ui, &(lane, as_ids))) in columns.iter_mut().zip(&panes).enumerate() {
                let follow = leader.filter(|(pane, _)| *pane != index).map(|(_, top)| top);
                let links = Links { hovered: hovered.clone(), follow, reveal: edited.map(|at| at as u32) };
                let touched = widgets::card(ui, |ui| {
                    ui.take_available_height();
                    ui.spacing_mut().item_spacing.y = 2.0;
                    heading(ui, cx, analysis, lane, as_ids && analysis.lanes.len() == 1);
                    if lane.vocabulary.ready().is_err() {
                        widgets::caption(ui, cx.say("pattern_needed"));
                        return None;
                    }
                    let view = widgets::ready(ui, cx, Some(&lane.view))?;
                    ui.add_space(6.0);
                    let subject = Subject {
                        analysis,
                        vocabulary: &lane.vocabulary,
                        view,
                        extents: &lane.extents,
                        as_ids,
                        chat: None,
                    };
                    Some(ui.push_id(index, |ui| self.panes[index].show(ui, cx, &subject, &links)).inner)
                });
                let Some(touched) = touched else { continue };
                self.leader = touched.scrolled_to.map(|top| (index, top)).or(self.leader);
                if let Some(at) = touched.hovered.as_ref().filter(|_| touched.clicked).map(|range| range.start as usize)
                {
                    cx.send(PlaygroundCommand::Explain(Some((lane.vocabulary.clone(), at))));
                    clicked = Some(at);
                }
                self.hovered = touched.hovered.or(self.hovered.take());
            }
        });
        if self.hovered != hovered || self.leader.is_some() {
            ui.request_repaint();
        }
        clicked
    }
}

fn heading(ui: &mut Ui, cx: Cx<'_>, analysis: &Analysis, Lane { vocabulary, view, .. }: &Lane, is_second_pane: bool) {
    let colour = cx.state.vocabularies.get(vocabulary.id).map_or(0, |(_, colour)| *colour);
    let title = |ui: &mut Ui| {
        if !is_second_pane {
            widgets::dot(ui, Tokens::of(ui).series(colour));
        }
        let name = if is_second_pane { cx.say("playground_show_ids") } else { vocabulary.name.clone() };
        widgets::clipped(ui, widgets::heavy(ui, name, BODY)).on_hover_text(shelf::summary(cx, vocabulary));
    };
    Sides::new().shrink_left().truncate().show(ui, title, |ui| {
        if let Ok(view) = view {
            widgets::copy_button_named(ui, &cx.say("playground_copy_ids"), || format!("{:?}", view.ids));
        }
    });
    let figures = |view: &View| {
        let per_token = |amount: usize| numbers::fixed(amount as f64 / view.ids.len().max(1) as f64, 2);
        [
            say!(cx, "tokens_count", count = view.ids.len()),
            say!(
                cx,
                "playground_ratios",
                bytes = per_token(analysis.text.len()),
                characters = per_token(analysis.characters)
            ),
        ]
    };
    if let Ok([count, ratios]) = view.as_ref().map(figures) {
        let [first, second] = if is_second_pane {
            [" ".to_owned(), crate::words::tokens::description(cx.lang, vocabulary)]
        } else {
            [count, ratios]
        };
        if widgets::is_low(ui) {
            widgets::clipped(ui, widgets::heavy(ui, first, BODY)).on_hover_text(second);
        } else {
            widgets::clipped(ui, widgets::heavy(ui, first, 18.0));
            widgets::clipped(ui, toned(ui, second, Tone::Weak).size(CAPTION));
        }
    }
    if !is_second_pane {
        ui.push_id(vocabulary.id, |ui| shelf::pattern_picker(ui, cx, vocabulary));
    }
}
