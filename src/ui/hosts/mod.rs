//! Other machines in the window: the banner of one that is offline, ssh's questions, and picking a path on one.

mod browser;
mod doubts;
mod login;
mod set_up;

pub use browser::BrowserForm;
pub use doubts::doubts_ui;
use egui::Ui;
pub use login::Login;
pub use set_up::SetUpForm;

use super::theme::Tone;
use super::{Cx, widgets};
use crate::app::hosts::HostsCommand;
use crate::core::error::Error;
use crate::core::location;
use crate::words::hosts;

pub fn outages(ui: &mut Ui, cx: Cx<'_>) {
    // The browser tells of its own host.
    let browsed = cx.state.hosts.browser.as_ref().and_then(|browser| location::host_of(browser.folder.as_ref()?));
    for outage in cx.state.hosts.outages.iter().filter(|outage| browsed != Some(&outage.host)) {
        let tone = if outage.retries { Tone::Warning } else { Tone::Error };
        ui.push_id(&outage.host, |ui| {
            widgets::banner_with(ui, tone, &hosts::outage(cx.lang, outage), |ui| {
                if ui.button(cx.say("host_reconnect")).clicked() {
                    cx.send(HostsCommand::Reconnect(outage.host.clone()));
                }
                set_up_button(ui, cx, &outage.cause.clone().at(&outage.host));
            });
        });
        ui.add_space(8.0);
    }
}

/// For a host whose Trainscope is missing or unfit, it leads to where that is mended.
pub fn set_up_button(ui: &mut Ui, cx: Cx<'_>, error: &Error) {
    if let Some(host) = &error.path
        && error.cause.is_of_the_hosts_program()
        && ui.button(cx.say("host_set_up")).clicked()
    {
        cx.send(HostsCommand::SetUp { host: host.to_string_lossy().into_owned(), error: error.clone() });
    }
}
