//! A row of a list: icon, name, and a weak value at the right.

use egui::accesskit::Role;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, FontId, Response, Sense, Ui, WidgetInfo, pos2, vec2};

use super::highlight;
use crate::ui::theme::{BODY, CAPTION, Tokens, Tone};

#[derive(Default)]
pub struct ListRow<'a> {
    pub name: &'a str,
    pub icon: Option<&'a str>,
    pub value: &'a str,
    pub value_tone: Option<Tone>,
    pub selected: bool,
    /// Room at the left for a control that the caller puts there.
    pub indent: f32,
    pub is_skipped_by_tab: bool,
}

impl ListRow<'_> {
    pub const HEIGHT: f32 = 28.0;

    pub fn sense(&self) -> Sense {
        if self.is_skipped_by_tab { Sense::CLICK } else { Sense::click() }
    }

    pub fn show(&self, ui: &mut Ui) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), Self::HEIGHT), self.sense());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, self.selected, self.name));
        highlight(ui, &response, self.selected);
        let tokens = Tokens::of(ui);
        let painter = ui.painter();
        let middle = rect.center().y;
        let text_colour = if self.selected { tokens.strong } else { tokens.normal };
        let mut left = rect.left() + 8.0 + self.indent;
        if let Some(icon) = self.icon {
            let colour = if self.selected { tokens.series(0) } else { tokens.weak };
            left =
                painter.text(pos2(left, middle), Align2::LEFT_CENTER, icon, FontId::proportional(16.0), colour).right()
                    + 8.0;
        }

        let line = |text: &str, size, colour, width: f32| {
            let job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), colour);
            painter.layout_job(LayoutJob { wrap: TextWrapping::truncate_at_width(width.max(0.0)), ..job })
        };
        let room = rect.right() - 8.0 - left;
        if room <= 0.0 {
            return response.on_hover_text(self.name);
        }
        let value = line(self.value, CAPTION, tokens.tone(self.value_tone.unwrap_or(Tone::Weak)), room * 0.6);
        let name =
            line(self.name, BODY, text_colour, room - value.size().x - if self.value.is_empty() { 0.0 } else { 6.0 });
        let is_cut = name.elided;
        painter.galley(pos2(rect.right() - 8.0 - value.size().x, middle - value.size().y / 2.0), value, text_colour);
        painter.galley(pos2(left, middle - name.size().y / 2.0), name, text_colour);
        if is_cut { response.on_hover_text(self.name) } else { response }
    }
}
