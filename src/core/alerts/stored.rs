//! The window's webhook, in a file that only the user can read. It is apart from the settings, which people share.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::payload::Service;
use super::webhook::Webhook;
use crate::core::error::{Cause, Result};
use crate::core::{files, save};

const FILE: &str = "webhook.json";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    service: Option<Service>,
    address: Option<String>,
}

pub fn load(folder: &Path) -> Result<Option<Webhook>> {
    let path = folder.join(FILE);
    let bytes = match files::read(&path, files::MB) {
        Ok(bytes) => bytes,
        Err(error) if error.cause == Cause::NotFound => return Ok(None),
        Err(error) => return Err(error),
    };
    // The parser's own complaint could quote the address.
    let unreadable = || Cause::WebhookUnreadable.at(&path);
    let stored: Stored = serde_json::from_str(&files::text(&bytes)).map_err(|_| unreadable())?;
    if stored.version != VERSION {
        return Err(unreadable());
    }
    match stored.address {
        Some(address) => Webhook::new(&address, stored.service).map(Some).map_err(|_| unreadable()),
        None => Ok(None),
    }
}

pub fn keep(folder: &Path, webhook: Option<&Webhook>) -> Result<()> {
    let stored = Stored {
        version: VERSION,
        service: webhook.map(|webhook| webhook.service),
        address: webhook.map(Webhook::secret_address),
    };
    save::write_secret(&folder.join(FILE), format!("{:#}\n", json!(stored)).as_bytes())
}
