//! Alerts in the window: the banner over every page, and the dialog that lists them and says where they go.

use egui::{Sides, TextEdit, Ui, vec2};

use super::theme::{CAPTION, ROW, Tone};
use super::widgets::{self, toned};
use super::{Cx, icons};
use crate::app::alerts::{AlertsCommand, Told};
use crate::app::runs::RunsCommand;
use crate::app::{Command, Page};
use crate::core::alerts::{Alert, Event, Service, Webhook};
use crate::core::error::Cause;
use crate::words::alerts::{line, message};
use crate::words::say;

/// Shows the worst unread alert, and of equals the latest. Gives whether the user asks for the list.
pub fn banner(ui: &mut Ui, cx: Cx<'_>) -> bool {
    let alerts = &cx.state.alerts;
    let unread = &alerts.told[alerts.told.len().saturating_sub(alerts.undismissed)..];
    let worst = unread.iter().max_by_key(|told| tone_of(&told.alert.event).gravity());
    let Some(Told { alert, .. }) = worst else { return false };
    let mut wants_list = false;
    widgets::banner_with(ui, tone_of(&alert.event), &line(cx.lang, &message(cx.lang, alert)), |ui| {
        if widgets::icon_button(ui, icons::X, &cx.say("dismiss")).clicked() {
            cx.send(AlertsCommand::Dismiss);
        }
        if alerts.undismissed > 1 {
            wants_list = ui.button(say!(cx, "alerts_more", count = alerts.undismissed - 1)).clicked();
        }
        if show_button(ui, cx, alert) && alerts.undismissed == 1 {
            cx.send(AlertsCommand::Dismiss);
        }
    });
    ui.add_space(8.0);
    wants_list
}

fn tone_of(event: &Event) -> Tone {
    match event {
        Event::Finished { warning: None } => Tone::Good,
        Event::Interrupted { .. } => Tone::Info,
        Event::Finished { .. } | Event::FailedAfterFinish { .. } | Event::Stalled | Event::DiskWillFill(_) => {
            Tone::Warning
        }
        Event::Crashed { .. } | Event::Diverged | Event::BadCheckpoint(_) => Tone::Error,
    }
}

/// Gives whether it was clicked. A run that is no longer open has no button.
fn show_button(ui: &mut Ui, cx: Cx<'_>, alert: &Alert) -> bool {
    let is_clicked = cx.state.runs.all.contains_key(&alert.path) && ui.button(cx.say("alerts_show_run")).clicked();
    if is_clicked {
        cx.send(Command::Show(Page::Runs));
        cx.send(RunsCommand::Select(alert.path.clone()));
    }
    is_clicked
}

/// What is typed into the dialog.
pub struct Form {
    address: String,
    service: Service,
    is_address_refused: bool,
}

impl Form {
    pub fn open(cx: Cx<'_>) -> Self {
        cx.send(AlertsCommand::Dismiss);
        cx.send(AlertsCommand::ForgetTest);
        let saved = cx.state.alerts.webhook.as_ref();
        Self {
            address: saved.map(Webhook::secret_address).unwrap_or_default(),
            service: saved.map(|webhook| webhook.service).unwrap_or_default(),
            is_address_refused: false,
        }
    }

    /// Gives whether the dialog is to close.
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) -> bool {
        let mut closes = false;
        let height = (ui.content_rect().height() - 190.0).max(60.0);
        let area = egui::ScrollArea::vertical().id_salt("alerts").max_height(height).min_scrolled_height(height);
        area.content_margin(egui::Margin { right: 10, ..egui::Margin::ZERO }).show(ui, |ui| {
            widgets::section_header(ui, &cx.say("alerts_recent"), |_| {});
            // A long list scrolls by itself, so that the settings stay within reach.
            let list = egui::ScrollArea::vertical().id_salt("recent").max_height(height * 0.55);
            closes = list.min_scrolled_height(0.0).show(ui, |ui| recent_ui(ui, cx)).inner;
            ui.separator();
            widgets::caption(ui, cx.say("alerts_about"));
            desktop_ui(ui, cx);
            self.webhook_ui(ui, cx);
            self.outcome_ui(ui, cx);
        });
        ui.add_space(4.0);
        widgets::at_right(ui, |ui| {
            if widgets::primary_button(ui, &cx.say("save")).clicked() {
                closes |= self.save(cx);
            }
            closes |= ui.button(cx.say("close")).clicked();
        });
        closes
    }

    fn webhook_ui(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        ui.add_space(4.0);
        widgets::section_header(ui, &cx.say("alerts_webhook"), |_| {});
        let hint = cx.say("alerts_address");
        let edit = TextEdit::singleline(&mut self.address).password(true).hint_text(hint.clone());
        let edit = edit.frame(widgets::field_frame(ui)).desired_width(f32::INFINITY).min_size(vec2(0.0, ROW));
        let field = ui.add(edit.align(egui::Align2::LEFT_CENTER)).accessible_name(&hint);
        widgets::focus_ring(ui, &field);
        if field.changed() {
            self.is_address_refused = false;
            cx.send(AlertsCommand::ForgetTest);
            if let Ok(typed) = Webhook::new(&self.address, None)
                && typed.service != Service::Json
            {
                self.service = typed.service;
            }
        }
        let services = Service::ALL.map(|service| (service, cx.say(&format!("alerts_service_{}", service.code()))));
        let can_test = !self.address.trim().is_empty() && !cx.state.alerts.is_testing();
        let (is_changed, test) = Sides::new().show(
            ui,
            |ui| widgets::segmented(ui, &mut self.service, services),
            |ui| ui.add_enabled(can_test, egui::Button::new(cx.say("alerts_test"))),
        );
        if is_changed {
            cx.send(AlertsCommand::ForgetTest);
        }
        if test.clicked()
            && let Some(webhook) = self.webhook()
        {
            cx.send(AlertsCommand::TestWebhook(webhook));
        }
        widgets::caption(ui, cx.say("alerts_address_is_secret"));
    }

    fn outcome_ui(&self, ui: &mut Ui, cx: Cx<'_>) {
        match &cx.state.alerts.test_outcome {
            _ if self.is_address_refused => {
                widgets::banner(ui, Tone::Error, &cx.lang.error(&Cause::WebhookAddress.into()));
            }
            Some(Ok(())) => widgets::banner(ui, Tone::Good, &cx.say("alerts_test_sent")),
            Some(Err(error)) => widgets::banner(ui, Tone::Error, &cx.lang.error(error)),
            None if cx.state.alerts.is_testing() => widgets::banner(ui, Tone::Info, &cx.say("job_testing_alert")),
            None => {}
        }
        let has_outcome = self.is_address_refused || cx.state.alerts.test_outcome.is_some();
        if widgets::is_new(ui, "outcome", has_outcome) && has_outcome {
            ui.scroll_to_cursor(None);
        }
    }

    fn webhook(&mut self) -> Option<Webhook> {
        let webhook = Webhook::new(&self.address, Some(self.service)).ok();
        self.is_address_refused = webhook.is_none();
        webhook
    }

    /// Gives whether the form was in order.
    fn save(&mut self, cx: Cx<'_>) -> bool {
        let mut webhook = None;
        if !self.address.trim().is_empty() {
            webhook = self.webhook();
            if webhook.is_none() {
                return false;
            }
        }
        if webhook != cx.state.alerts.webhook {
            cx.send(AlertsCommand::SaveWebhook(webhook));
        }
        true
    }
}

fn desktop_ui(ui: &mut Ui, cx: Cx<'_>) {
    let mut is_on = !cx.state.settings.mute_desktop;
    let (switch, test) = Sides::new().show(
        ui,
        |ui| ui.checkbox(&mut is_on, cx.say("alerts_desktop")),
        |ui| ui.add_enabled(!cx.state.alerts.is_testing(), egui::Button::new(cx.say("alerts_test_desktop"))),
    );
    if switch.changed() {
        cx.send(AlertsCommand::UseDesktop(is_on));
    }
    if test.clicked() {
        cx.send(AlertsCommand::TestDesktop);
    }
}

/// Gives whether the user went to a run.
fn recent_ui(ui: &mut Ui, cx: Cx<'_>) -> bool {
    if cx.state.alerts.told.is_empty() {
        widgets::caption(ui, cx.say("alerts_none"));
    }
    let mut has_left = false;
    for Told { alert, time } in cx.state.alerts.told.iter().rev() {
        let message = message(cx.lang, alert);
        let text_ui = |ui: &mut Ui| {
            widgets::with_icon(ui, tone_of(&alert.event), |ui| {
                widgets::clipped(ui, toned(ui, &message.title, Tone::Strong));
                widgets::caption(ui, &message.text);
            });
        };
        Sides::new().shrink_left().show(ui, text_ui, |ui| {
            has_left |= show_button(ui, cx, alert);
            ui.label(toned(ui, time.strftime("%m-%d %H:%M").to_string(), Tone::Weak).size(CAPTION));
        });
    }
    has_left
}
