//! The dialog in which a host is picked, and then a path on it.

use std::path::{Path, PathBuf};

use egui::text_edit::TextEditState;
use egui::{ScrollArea, Ui, vec2};

use super::set_up::SetUpForm;
use crate::app::Wanted;
use crate::app::hosts::{Browser, HostsCommand};
use crate::core::{files, location};
use crate::ui::widgets::{self, ListRow};
use crate::ui::{Cx, icons};
use crate::words::say;
use crate::workspace::browse::FolderContents;

/// What is typed into it.
#[derive(Default)]
pub struct BrowserForm {
    host: String,
    path: String,
    /// The folder that `path` was last set to.
    shown: Option<PathBuf>,
    set_up: SetUpForm,
}

impl BrowserForm {
    /// Gives whether it is to close.
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>, browser: &Browser) -> bool {
        match browser.folder.as_deref().and_then(|folder| Some((location::host_of(folder)?, folder))) {
            Some((host, folder)) => self.folder_ui(ui, cx, browser, host, folder),
            None => self.hosts_ui(ui, cx, browser),
        }
    }

    fn hosts_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, browser: &Browser) -> bool {
        self.set_up = SetUpForm::default();
        let field = widgets::text_field(ui, &mut self.host, &cx.say("hosts_field"), f32::INFINITY);
        let mut is_confirmed = widgets::submitted(ui, &field);
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let typed = self.host.trim();
        let typed = typed.strip_prefix("ssh ").unwrap_or(typed).trim();
        let mut known: Vec<&str> = Vec::new();
        let recent = cx.state.settings.recent.iter().filter_map(|path| location::host_of(path));
        for host in recent.chain(browser.known_hosts.value().into_iter().flatten().map(String::as_str)) {
            if !known.contains(&host) && widgets::matches_filter(host, typed) {
                known.push(host);
            }
        }
        if !known.is_empty() {
            rows_ui(ui, "hosts", known.len(), known.len(), |ui, row| {
                let host = known[row];
                if (ListRow { name: host, icon: Some(icons::HARD_DRIVES), ..ListRow::default() }).show(ui).clicked() {
                    cx.send(HostsCommand::GoTo(Some(location::at_host(host, ""))));
                }
            });
        }
        widgets::caption(ui, cx.say("hosts_remark"));
        let mut is_cancelled = false;
        widgets::at_right(ui, |ui| {
            is_confirmed |= widgets::primary_button(ui, &cx.say("hosts_connect")).clicked();
            is_cancelled = ui.button(cx.say("cancel")).clicked();
        });
        if is_confirmed && !typed.is_empty() {
            let names_path = location::host_of(Path::new(typed)).is_some();
            cx.send(HostsCommand::GoTo(Some(if names_path { typed.into() } else { location::at_host(typed, "") })));
        }
        is_cancelled
    }

    fn folder_ui(&mut self, ui: &mut Ui, cx: Cx<'_>, browser: &Browser, host: &str, asked: &Path) -> bool {
        let listed = browser.listing.value();
        let folder = listed.map_or(asked, |listed| &listed.folder);
        let has_moved = self.shown.as_deref() != Some(folder);
        if has_moved {
            self.shown = Some(folder.to_owned());
            self.path = location::on_its_host(folder).display().to_string();
        }
        let mut picked = None;
        ui.horizontal(|ui| {
            if widgets::button(ui, icons::HARD_DRIVES, host).on_hover_text(cx.say("hosts_other")).clicked() {
                cx.send(HostsCommand::GoTo(None));
            }
            let field = widgets::text_field(ui, &mut self.path, &cx.say("hosts_folder"), f32::INFINITY);
            if widgets::submitted(ui, &field) {
                cx.send(HostsCommand::GoTo(Some(self.typed_path(host))));
            }
            // A field without a stored cursor puts it at the end.
            if has_moved {
                TextEditState::default().store(ui, field.id);
            }
            if listed.is_some() && ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
        });
        match browser.listing.outcome() {
            None => {
                ui.allocate_ui(vec2(ui.available_width(), list_height(ui, usize::MAX)), |ui| {
                    ui.set_min_size(ui.available_size());
                    widgets::caption(ui, say!(cx, "hosts_waiting", host = host));
                });
            }
            Some(Ok(listed)) => picked = entries_ui(ui, cx, listed, browser.question.wanted),
            Some(Err(error)) => {
                self.set_up.failure_ui(ui, cx, host, error, || HostsCommand::GoTo(Some(asked.to_owned())))
            }
        }
        let mut is_cancelled = false;
        widgets::at_right(ui, |ui| {
            let is_connected = browser.listing.error().is_none_or(|error| !error.cause.is_of_the_connection());
            if is_connected && widgets::primary_button(ui, &cx.say("open")).clicked() {
                picked = Some(self.typed_path(host));
            }
            is_cancelled = ui.button(cx.say("cancel")).clicked();
        });
        picked.map(|path| cx.send((browser.question.then)(path))).is_some() || is_cancelled
    }

    fn typed_path(&self, host: &str) -> PathBuf {
        // `~` is the home folder there, not here.
        let typed = self.path.trim();
        let path = if typed.contains('~') { PathBuf::from(typed) } else { files::typed_path(typed) };
        location::beside(&location::at_host(host, ""), &path)
    }
}

/// Gives the file that was picked. A click on a folder goes into it.
fn entries_ui(ui: &mut Ui, cx: Cx<'_>, listed: &FolderContents, wanted: Wanted) -> Option<PathBuf> {
    let entries: Vec<_> = listed.entries.iter().filter(|entry| entry.is_folder || wanted != Wanted::Folder).collect();
    let above = usize::from(listed.parent.is_some());
    let mut picked = None;
    rows_ui(ui, &listed.folder, above + entries.len(), usize::MAX, |ui, row| {
        let Some(entry) = row.checked_sub(above).map(|place| entries[place]) else {
            if (ListRow { name: &cx.say("hosts_up"), icon: Some(icons::CARET_UP), ..ListRow::default() })
                .show(ui)
                .clicked()
            {
                cx.send(HostsCommand::GoTo(listed.parent.clone()));
            }
            return;
        };
        let icon = if entry.is_folder { icons::FOLDER_OPEN } else { icons::FILE_TEXT };
        if (ListRow { name: &entry.name, icon: Some(icon), ..ListRow::default() }).show(ui).clicked() {
            if entry.is_folder {
                cx.send(HostsCommand::GoTo(Some(entry.path.clone())));
            } else {
                picked = Some(entry.path.clone());
            }
        }
    });
    if listed.left_out > 0 {
        widgets::caption(ui, say!(cx, "hosts_left_out", count = listed.left_out));
    }
    picked
}

fn list_height(ui: &Ui, rows: usize) -> f32 {
    let fitting = ((ui.content_rect().height() - 260.0) / ListRow::HEIGHT).clamp(3.0, 12.0).floor();
    fitting.min(rows as f32) * ListRow::HEIGHT
}

/// A list with room for `shown` rows, or for as many as fit.
fn rows_ui(ui: &mut Ui, id: impl egui::AsIdSalt, rows: usize, shown: usize, mut row_ui: impl FnMut(&mut Ui, usize)) {
    let height = list_height(ui, shown);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt(id).auto_shrink(false).max_height(height).min_scrolled_height(height);
        area.show_rows(ui, ListRow::HEIGHT, rows, |ui, visible| {
            for row in visible {
                row_ui(ui, row);
            }
        });
    });
}
