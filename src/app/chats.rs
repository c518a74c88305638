//! The playground's chat, and the template file that it and the Datasets page use in place of a vocabulary's own.

use std::path::PathBuf;
use std::sync::Arc;

use super::asked::Asked;
use super::playground::{self, Analysis, Measure, PlaygroundCommand, TEXT_LIMIT, Tab};
use super::tasks::{Derived, Label, fingerprint};
use super::vocabularies::VocabulariesCommand;
use super::{Command, Page, State};
use crate::core::chat::{self, Chat, Rendered, TemplateFile, Templates, Turn};
use crate::core::coded::Size;
use crate::core::corpus::Sample;
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::tokenizer::Options;
use crate::workspace::vocabularies::{ReadTemplate, Vocabulary, VocabularyId};

pub enum ChatsCommand {
    SetMessages(Vec<Json>),
    /// The tools, as they are typed.
    SetTools(String),
    /// The whole chat, as it is typed or pasted.
    SetJson(String),
    Open(PathBuf),
    /// Goes to the playground with a document or a chat of the corpus, under the vocabulary that counted it.
    OpenSample(Sample),
    SetSwitches(Switches),
    UseVocabulary(VocabularyId),
    /// Nothing goes back to each vocabulary's own.
    UseTemplate(Option<PathBuf>),
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub struct Switches {
    pub generation_prompt: bool,
    pub add_special: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bos {
    Sound,
    /// The template writes one, and the tokenizer would add another if it were asked to add its special tokens.
    WouldDouble,
    Doubled,
}

/// What a vocabulary and a template make of the chat.
pub struct ChatAnalysis {
    /// The chat that was analysed, which may be a keystroke behind.
    pub chat: Arc<Chat>,
    pub rendered: Rendered,
    pub turns: Vec<Turn>,
    pub bos: Bos,
    /// Of the rendered text, with one lane.
    pub tokens: Analysis,
}

/// JSON in a field, which is often not whole while it is typed.
#[derive(Default)]
pub struct Typed {
    pub text: String,
    pub fault: Option<Cause>,
}

#[derive(Default)]
pub struct Chats {
    /// The last that could be read.
    pub chat: Arc<Chat>,
    pub json: Typed,
    pub tools: Typed,
    pub switches: Switches,
    pub template_path: Option<PathBuf>,
    pub template: Asked<ReadTemplate>,
    /// A chat that is refused is a result too, which stays on show while the next one is rendered.
    pub analysis: Derived<Result<ChatAnalysis>>,
    chosen: Option<VocabularyId>,
    revision: u64,
}

impl Chats {
    fn set_chat(&mut self, chat: Chat) {
        self.chat = Arc::new(chat);
        self.revision += 1;
    }

    fn spell_json(&mut self) {
        self.json = Typed { text: chat::pretty(&self.chat.to_json()), fault: None };
    }

    fn spell_tools(&mut self) {
        let text = if self.chat.tools.is_null() { String::new() } else { chat::pretty(&self.chat.tools) };
        self.tools = Typed { text, fault: None };
    }

    /// Puts a whole chat into the form and the fields.
    fn replace(&mut self, chat: Chat) {
        self.set_chat(chat);
        self.spell_json();
        self.spell_tools();
    }

    fn set_json(&mut self, text: String) {
        let mut fault = None;
        match Chat::parse(&text) {
            Ok(chat) => {
                self.set_chat(chat);
                self.spell_tools();
            }
            Err(cause) => fault = Some(cause),
        }
        self.json = Typed { text, fault };
    }

    fn set_tools(&mut self, text: String) {
        let mut fault = None;
        match Chat::parse_tools(&text) {
            Ok(tools) => {
                self.set_chat(Chat { tools, ..Chat::clone(&self.chat) });
                self.spell_json();
            }
            Err(cause) => fault = Some(cause),
        }
        self.tools = Typed { text, fault };
    }
}

impl State {
    pub(super) fn apply_to_chats(&mut self, command: ChatsCommand) {
        let chats = &mut self.chats;
        match command {
            ChatsCommand::SetJson(text) | ChatsCommand::SetTools(text) if text.len() as u64 > TEXT_LIMIT => {
                self.apply(Command::failed(Cause::TextTooLong { limit: Size(TEXT_LIMIT) }.into()));
            }
            ChatsCommand::SetMessages(messages) => {
                chats.set_chat(Chat { messages, ..Chat::clone(&chats.chat) });
                chats.spell_json();
            }
            ChatsCommand::SetTools(text) => chats.set_tools(text),
            ChatsCommand::SetJson(text) => chats.set_json(text),
            ChatsCommand::Open(path) => {
                let workspace = self.jobs.workspace.clone();
                self.spawn_task(Label("job_reading", files::name(&path)), move |_| {
                    let text = workspace.playground_text(&path, TEXT_LIMIT)?;
                    Chat::parse(&text).at(&path)?;
                    Ok(ChatsCommand::SetJson(text).into())
                });
            }
            ChatsCommand::OpenSample(sample) => self.open_sample(&sample),
            ChatsCommand::SetSwitches(switches) => chats.switches = switches,
            ChatsCommand::UseVocabulary(id) => chats.chosen = Some(id),
            ChatsCommand::UseTemplate(path) => {
                chats.template_path = path;
                chats.template = Asked::default();
            }
        }
    }

    fn open_sample(&mut self, sample: &Sample) {
        let vocabulary = self.datasets.counted_with;
        self.page = Page::Tokenizer;
        if sample.is_chat
            && let Ok(chat) = Chat::parse(&sample.content)
        {
            self.playground.tab = Tab::Chat;
            self.chats.chosen = vocabulary.or(self.chats.chosen);
            self.chats.switches = Switches::default();
            return self.chats.replace(chat);
        }
        self.apply(PlaygroundCommand::SetText(sample.content.to_string()).into());
        if let Some(id) = vocabulary.filter(|id| !self.vocabularies.shown.contains(id)) {
            self.apply(VocabulariesCommand::Toggle(id).into());
        }
    }

    /// Until the user chooses, one that has a template is preferred, and then one that is on show.
    pub fn chat_vocabulary(&self) -> Option<&Arc<Vocabulary>> {
        let vocabularies = &self.vocabularies;
        vocabularies.each().min_by_key(|own| {
            (Some(own.id) != self.chats.chosen, own.templates(None).is_empty(), !vocabularies.shown.contains(&own.id))
        })
    }

    /// Follows the chosen file as it is edited. Gives whether the template to use is at hand.
    pub(super) fn read_template(&mut self) -> bool {
        let Some(path) = &self.chats.template_path else { return true };
        self.chats.template.keep(&self.jobs, ReadTemplate(path.clone()), || Label("job_reading", files::name(path)));
        self.chats.template.value().is_some()
    }

    pub(super) fn analyse_chat(&mut self, measure: Measure) {
        if self.chats.revision == 0 {
            let turns = [("user", "chat_example_question"), ("assistant", "chat_example_answer")];
            let messages = turns.map(|(role, key)| Chat::message(role, &self.lang.say(key))).to_vec();
            self.chats.replace(Chat { messages, ..Chat::default() });
        }
        let has_template = self.read_template();
        let Some(vocabulary) = self.chat_vocabulary().filter(|_| has_template).cloned() else { return };
        let Chats { chat, switches, template_path, template, analysis, revision, .. } = &mut self.chats;
        let subject = (vocabulary.id, &*template_path);
        let version = fingerprint((subject, *revision, *switches, template.revision()));
        analysis.keep(&self.jobs, subject, version, || {
            let work = Work { chat: chat.clone(), file: template.value().cloned(), switches: *switches, version };
            (Label("job_tokenizing", String::new()), move |job: &Job| Ok(work.run(vocabulary, measure, job)))
        });
    }
}

struct Work {
    chat: Arc<Chat>,
    file: Option<TemplateFile>,
    switches: Switches,
    version: u64,
}

impl Work {
    fn run(self, vocabulary: Arc<Vocabulary>, measure: Measure, job: &Job) -> Result<ChatAnalysis> {
        vocabulary.ready()?;
        let templates = vocabulary.templates(self.file.as_ref());
        let rendered = templates.render(&self.chat, self.switches.generation_prompt)?;
        let options = Options { add_special: self.switches.add_special, ..Options::default() };
        let encoding = vocabulary.encode(rendered.text.as_bytes(), options)?;
        let bos = if templates.doubles_bos(&vocabulary, &encoding.ids) {
            Bos::Doubled
        } else if would_double_bos(&vocabulary, &templates, &rendered.text)? {
            Bos::WouldDouble
        } else {
            Bos::Sound
        };
        let text = Arc::new(rendered.text.clone());
        let tokens = playground::analyse(text, self.version, vec![vocabulary], (options, measure), job)?;
        Ok(ChatAnalysis { turns: rendered.turns(&self.chat, &encoding), chat: self.chat, rendered, bos, tokens })
    }
}

fn would_double_bos(vocabulary: &Vocabulary, templates: &Templates, text: &str) -> Result<bool> {
    const LONGEST_BOS: usize = 256;
    let start = &text[..text.floor_char_boundary(LONGEST_BOS)];
    let encoding = vocabulary.encode(start.as_bytes(), Options { add_special: true, ..Options::default() })?;
    Ok(templates.doubles_bos(vocabulary, &encoding.ids))
}
