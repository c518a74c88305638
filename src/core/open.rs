//! What a path is. Dialog, drop, typed path and argument all come through here.

use std::fs;
use std::path::Path;

use super::error::{At, Cause, Result};
use super::run::{self, Place};

pub enum Opened {
    Runs(Place),
}

pub fn identify(path: &Path) -> Result<Opened> {
    let is_folder = fs::metadata(path).at(path)?.is_dir();
    let place = run::locate(path);
    if is_folder || place.layout.is_some() { Ok(Opened::Runs(place)) } else { Err(Cause::UnknownFile.at(path)) }
}
