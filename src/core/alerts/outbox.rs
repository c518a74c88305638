//! Delivering messages in order from a thread, so that a slow webhook holds up nothing else.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use super::payload::Message;
use super::webhook::Webhook;
use crate::core::error::Cause;

const MOST_WAITING: usize = 100;

pub struct Outbox {
    queue: SyncSender<Message>,
    report_failure: Arc<dyn Fn(Cause) + Send + Sync>,
}

impl Outbox {
    /// `report_failure` is called for each message that is given up.
    pub fn new(webhook: Webhook, report_failure: Arc<dyn Fn(Cause) + Send + Sync>) -> Self {
        let (queue, waiting) = sync_channel::<Message>(MOST_WAITING);
        let report = report_failure.clone();
        std::thread::spawn(move || {
            for message in waiting {
                if let Err(cause) = webhook.deliver(&message) {
                    log::warn!("the webhook did not take the alert \"{}\": {cause:?}", message.event);
                    report(cause);
                }
            }
        });
        Self { queue, report_failure }
    }

    pub fn send(&self, message: Message) {
        if self.queue.try_send(message).is_err() {
            (self.report_failure)(Cause::WebhookUnreachable);
        }
    }
}
