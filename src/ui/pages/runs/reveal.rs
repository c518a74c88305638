//! Scrolling to a card that the palette names. The request waits until the card has loaded.

use std::path::{Path, PathBuf};

use egui::style::ScrollAnimation;
use egui::{Align, Id, Ui};

use crate::app::runs::Tab;
use crate::core::run::Run;

#[derive(Clone, Copy, PartialEq)]
pub enum Card {
    Replay,
    Commands,
}

impl Card {
    pub fn tab(self) -> Tab {
        match self {
            Self::Replay => Tab::Choice,
            Self::Commands => Tab::Checkpoints,
        }
    }
}

#[derive(Clone)]
struct Request {
    run: PathBuf,
    card: Card,
}

fn id() -> Id {
    Id::unique("card to reveal")
}

pub fn ask(ui: &Ui, run: &Path, card: Card) {
    ui.data_mut(|data| data.insert_temp(id(), Request { run: run.to_owned(), card }));
}

/// To be called just above the card.
pub fn here(ui: &Ui, run: &Run, card: Card) {
    let request: Option<Request> = ui.data(|data| data.get_temp(id()));
    if request.is_some_and(|request| request.run == run.path && request.card == card) {
        ui.data_mut(|data| data.remove::<Request>(id()));
        ui.scroll_to_cursor_animation(Some(Align::TOP), ScrollAnimation::none());
    }
}
