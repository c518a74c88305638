//! Notifications on the desktop.

use crate::core::alerts::Message;
use crate::core::error::Cause;

/// Blocks until the desktop has taken it.
#[cfg(feature = "window")]
pub fn notify(message: &Message) -> Result<(), Cause> {
    // A summary is always plain text, and a body is markup wherever the desktop can show that.
    let mut body = message.text.clone();
    if reads_markup() {
        body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    }
    match notify_rust::Notification::new().appname("Trainscope").summary(&message.title).body(&body).show() {
        Ok(_) => Ok(()),
        Err(error) => {
            log::warn!("the desktop took no notification: {error}");
            Err(Cause::NoNotifications)
        }
    }
}

#[cfg(not(feature = "window"))]
pub fn notify(_: &Message) -> Result<(), Cause> {
    Err(Cause::NoWindow)
}

#[cfg(all(feature = "window", unix, not(target_os = "macos")))]
fn reads_markup() -> bool {
    match notify_rust::get_capabilities() {
        Ok(capabilities) => capabilities.iter().any(|capability| capability == "body-markup"),
        Err(_) => true,
    }
}

#[cfg(all(feature = "window", any(not(unix), target_os = "macos")))]
fn reads_markup() -> bool {
    false
}
