//! The documents of one batch, as a worker sees them. Chats are rendered here, so that all cores share that work.

use std::path::Path;

use super::batch::{Batch, Tally};
use crate::core::chat::{Chat, Rendered, Templates};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::json::Json;

/// Each costs a fraction of a second, so a template that runs away on this many rows of a batch ends the pass.
const MOST_RUNAWAYS: usize = 5;

/// One document.
pub struct Entry<'a> {
    /// For a chat, the rendered template, or without one the words of its messages.
    pub text: &'a str,
    pub line: u64,
    pub chat: Option<&'a Chat>,
    pub rendered: Option<&'a Rendered>,
}

/// What was wrong in some rows of one file.
#[derive(Clone, Default)]
pub struct Mishaps {
    bad_bytes: Tally,
    bad_rows: Tally,
    refused: Tally,
    /// Why the first chat was refused.
    reason: Option<Cause>,
    /// Chats with a role that the template passes over, and the first such role.
    ignored: Tally,
    ignored_role: Option<String>,
}

impl Mishaps {
    pub fn absorb(&mut self, other: Self) {
        self.bad_bytes.add(other.bad_bytes.count, other.bad_bytes.first);
        self.bad_rows.add(other.bad_rows.count, other.bad_rows.first);
        if let Some(reason) = other.reason {
            self.refuse(other.refused.count, other.refused.first, reason);
        }
        if let Some(role) = other.ignored_role {
            self.ignore(other.ignored.count, other.ignored.first, &role);
        }
    }

    fn ignore(&mut self, count: u64, line: u64, role: &str) {
        self.ignored.add(count, line);
        if self.ignored.first == line {
            self.ignored_role = Some(role[..role.floor_char_boundary(60)].to_owned());
        }
    }

    fn refuse(&mut self, count: u64, line: u64, reason: Cause) {
        self.refused.add(count, line);
        if self.refused.first == line {
            self.reason = Some(reason);
        }
    }

    pub fn causes(self) -> Vec<Cause> {
        let mut causes = Vec::new();
        if self.bad_bytes.count > 0 {
            causes.push(Cause::BadBytes { count: self.bad_bytes.count, line: self.bad_bytes.first });
        }
        if self.bad_rows.count > 0 {
            causes.push(Cause::BadRows { count: self.bad_rows.count, line: self.bad_rows.first });
        }
        if let Some(reason) = self.reason {
            let Tally { count, first } = self.refused;
            causes.push(Cause::ChatsRefused { count, line: first, reason: Box::new(reason) });
        }
        if let Some(role) = self.ignored_role {
            causes.push(Cause::ChatsLoseMessages { count: self.ignored.count, line: self.ignored.first, role });
        }
        causes
    }
}

pub struct Documents<'a> {
    /// Rises through the corpus.
    pub number: u64,
    pub file: &'a Path,
    /// The name of the field that they come from.
    pub field: Option<String>,
    pub(super) batch: Batch,
    pub(super) transcoded: bool,
    pub(super) templates: Option<&'a Templates>,
    pub(super) job: &'a Job,
    pub(super) mishaps: Mishaps,
}

impl Documents<'_> {
    /// Blank documents included.
    pub fn each(&mut self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        self.each_entry(|entry| visit(entry.text))
    }

    pub fn each_entry(&mut self, mut visit: impl FnMut(&Entry<'_>) -> Result<()>) -> Result<()> {
        if let Some(field) = self.batch.field.clone().filter(|field| field.is_chat) {
            return self.each_chat(&field.name, &mut visit);
        }
        (self.mishaps.bad_bytes, self.mishaps.bad_rows) = self.batch.documents(self.transcoded, |text, line| {
            self.job.check_cancelled()?;
            visit(&Entry { text, line, chat: None, rendered: None })
        })?;
        Ok(())
    }

    fn each_chat(&mut self, field: &str, visit: &mut dyn FnMut(&Entry<'_>) -> Result<()>) -> Result<()> {
        if let Some(fault) = self.templates.and_then(Templates::fault) {
            return Err(fault);
        }
        let mut mishaps = Mishaps::default();
        let mut runaways = 0;
        let (bad_bytes, bad_rows) = self.batch.documents(self.transcoded, |row, line| -> Result<()> {
            self.job.check_cancelled()?;
            let chat = match Json::parse(row) {
                Err(Cause::Empty) => return Ok(()),
                Ok(row) if row.get(field).is_some_and(Json::is_null) => return Ok(()),
                Ok(row) => Chat::of_row(row, field),
                Err(_) => Err(Cause::NotAChat),
            };
            match (chat, self.templates) {
                (Err(Cause::NotAChat), _) => mishaps.bad_rows.add(1, line),
                (Err(cause), _) => mishaps.refuse(1, line, cause),
                (Ok(chat), None) => {
                    visit(&Entry { text: &chat.plain_text(), line, chat: Some(&chat), rendered: None })?
                }
                (Ok(chat), Some(templates)) => match templates.render(&chat, false) {
                    Ok(rendered) => {
                        if let Some(role) = rendered.ignored_role(&chat) {
                            mishaps.ignore(1, line, role);
                        }
                        visit(&Entry { text: &rendered.text, line, chat: Some(&chat), rendered: Some(&rendered) })?;
                    }
                    Err(error) => {
                        if matches!(error.cause, Cause::TemplateRunaway { .. }) {
                            runaways += 1;
                        }
                        if runaways >= MOST_RUNAWAYS {
                            return Err(error);
                        }
                        mishaps.refuse(1, line, error.cause);
                    }
                },
            }
            Ok(())
        })?;
        mishaps.absorb(Mishaps { bad_bytes, bad_rows, ..Mishaps::default() });
        self.mishaps = mishaps;
        Ok(())
    }
}
