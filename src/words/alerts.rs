//! Alerts in words, the same on the desktop, in the window, in a terminal and at a webhook.

use super::{Lang, hosts, say, text};
use crate::core::alerts::{Alert, Event, Message};

/// In characters. With every one of them escaped, a message still fits into Discord's 2,000.
const LONGEST_NAME: usize = 120;
const LONGEST_TEXT: usize = 600;

pub fn message(lang: Lang, alert: &Alert) -> Message {
    let name = text::ending(&text::printable(&hosts::with_host(&alert.name, &alert.path)), LONGEST_NAME);
    let detail = match &alert.event {
        Event::Finished { warning: Some(warning) } | Event::FailedAfterFinish { warning } => {
            Some(say!(lang, "alert_warning", warning = warning))
        }
        Event::Finished { warning: None } => None,
        Event::Crashed { reason } | Event::Interrupted { reason } => reason.clone(),
        Event::Stalled => Some(lang.say("alert_stalled_detail")),
        Event::Diverged => Some(lang.say("alert_diverged_detail")),
        Event::BadCheckpoint(issue) | Event::DiskWillFill(issue) => Some(lang.tell(issue)),
    };
    let path = alert.path.to_string_lossy().into_owned();
    let text = match (alert.step, detail) {
        (Some(step), Some(detail)) => say!(lang, "alert_step_and_detail", step = step, detail = detail),
        (Some(step), None) => say!(lang, "alert_step", step = step),
        (None, Some(detail)) => detail,
        (None, None) => path.clone(),
    };
    Message {
        event: alert.event.code(),
        run: Some(alert.name.clone()),
        path: Some(path),
        step: alert.step,
        title: say!(lang, &format!("alert_{}", alert.event.code()), name = name),
        text: shortened(text::printable(&text)),
    }
}

pub fn test_message(lang: Lang) -> Message {
    Message { event: "test", title: lang.say("alert_test"), text: lang.say("alert_test_detail"), ..Message::default() }
}

pub fn line(lang: Lang, message: &Message) -> String {
    say!(lang, "alert_line", title = &message.title, text = &message.text)
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
