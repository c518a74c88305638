//! A vocabulary's chat templates and special tokens, found where transformers finds them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use minijinja::Value;

use super::conversation::Chat;
use super::marks::{Message, UNMARKED};
use super::program::Program;
use super::rendered::Rendered;
use super::{limits, python};
use crate::core::coded::Size;
use crate::core::error::{At, Cause, Error, Result};
use crate::core::files::{self, Look, MB};
use crate::core::json::Json;
use crate::core::tokenizer::{Embedded, Format, Options, Tokenizer};

/// The longest real templates have some tens of kilobytes.
pub const TEMPLATE_LIMIT: u64 = MB;
const DEFAULT: &str = "default";
const FOR_TOOLS: &str = "tool_use";
/// The answer of a made-up chat, which shows what the template writes around it.
const PROBE: &str = "Qzx7";
/// Finding the turns by rendering the chat up to each message takes quadratic time.
const MOST_RENDERED_IN_TURN: usize = 100;

/// A template that the user names in place of a vocabulary's own.
#[derive(Clone, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub struct TemplateFile {
    /// What messages call it.
    pub name: String,
    pub source: String,
}

struct Template {
    source: String,
    path: Option<PathBuf>,
    /// Most vocabularies are opened for other things than chats.
    program: OnceLock<Result<Program, Cause>>,
}

impl Template {
    fn new(source: &str, path: Option<&Path>) -> Self {
        Self { source: source.to_owned(), path: path.map(Path::to_owned), program: OnceLock::new() }
    }

    fn program(&self) -> Result<&Program, Cause> {
        if self.source.len() as u64 > TEMPLATE_LIMIT {
            return Err(Cause::TooLarge { limit: Size(TEMPLATE_LIMIT) });
        }
        self.program.get_or_init(|| Program::compile(&self.source)).as_ref().map_err(Cause::clone)
    }

    fn fault(&self, cause: Cause) -> Error {
        Error { path: self.path.clone(), cause }
    }
}

/// All that rendering a chat needs. It asks no disk once it is made.
#[derive(Default)]
pub struct Templates {
    by_name: BTreeMap<String, Template>,
    /// By such names as `bos_token`.
    specials: BTreeMap<String, String>,
    /// A file that may hold the template could not be read, so no other is taken in its place.
    unreadable: Option<Error>,
    /// The vocabulary, for saying that it has no template.
    owner: Option<PathBuf>,
    before_answer: OnceLock<String>,
}

impl Templates {
    pub fn of(tokenizer: &Tokenizer) -> Self {
        let path = tokenizer.path.as_deref();
        // A GGUF is whole in itself, and often shares its folder with other models.
        let folder = path.and_then(Path::parent).filter(|_| tokenizer.format != Format::Gguf);
        let mut templates = folder.map(Self::in_folder).unwrap_or_default();
        templates.add_embedded(&tokenizer.embedded, path);
        templates.owner = tokenizer.path.clone();
        templates
    }

    pub fn in_folder(folder: &Path) -> Self {
        let mut templates = Self { owner: Some(folder.to_owned()), ..Self::default() };
        templates.unreadable = templates.read(folder).err();
        templates
    }

    /// The same special tokens under another template. The file may also be a JSON file with a `chat_template`.
    pub fn with_file(&self, file: &TemplateFile) -> Self {
        let path = Path::new(&file.name);
        let mut templates = Self { specials: self.specials.clone(), owner: Some(path.to_owned()), ..Self::default() };
        match Json::parse(&file.source) {
            Ok(config) if config.is_object() => templates.add_configured(&config, path),
            Err(cause) if cause == Cause::Empty || files::extension(path) == "json" => {
                templates.unreadable = Some(cause.at(path));
            }
            _ => templates.add(DEFAULT, &file.source, Some(path)),
        }
        if templates.is_empty() {
            templates.unreadable = Some(Cause::NoChatTemplate.at(path));
        }
        templates
    }

    fn read(&mut self, folder: &Path) -> Result<()> {
        let optional = |path: &Path| if path.is_there() { Json::read(path) } else { Ok(Json::Null) };
        let config_path = folder.join("tokenizer_config.json");
        let config = optional(&config_path)?;
        self.add_specials(&config);
        // transformers reads the older file only beside a config that is as old.
        if config.get("added_tokens_decoder").is_none() {
            self.add_specials(&optional(&folder.join("special_tokens_map.json"))?);
        }

        let mut template_files = vec![(DEFAULT.to_owned(), folder.join("chat_template.jinja"))];
        for entry in files::list(&folder.join("additional_chat_templates")).unwrap_or_default() {
            if let Some(name) = entry.name.strip_suffix(".jinja") {
                template_files.push((name.to_owned(), entry.path));
            }
        }
        for (name, path) in template_files.iter().filter(|(_, path)| path.is_there()) {
            let source = files::strict_text(&files::read(path, TEMPLATE_LIMIT)?).at(path)?;
            // Either is valid Jinja, and what a failed copy leaves.
            if source.is_empty() {
                return Err(Cause::Empty.at(path));
            } else if source.ends_with('\0') {
                return Err(Cause::EndsInZeros.at(path));
            }
            self.add(name, &source, Some(path));
        }
        if self.by_name.is_empty() {
            self.add_configured(&config, &config_path);
        }
        if self.by_name.is_empty() {
            // Models with images kept their template in the processor's file.
            let path = folder.join("chat_template.json");
            self.add_configured(&optional(&path)?, &path);
        }
        Ok(())
    }

    fn add(&mut self, name: &str, source: &str, path: Option<&Path>) {
        self.by_name.insert(name.to_owned(), Template::new(source, path));
    }

    fn add_configured(&mut self, config: &Json, path: &Path) {
        let configured = &config["chat_template"];
        if let Some(source) = configured.text() {
            self.add(DEFAULT, source, Some(path));
        }
        let listed = configured.items().iter().filter_map(|named| Some((named["name"].text()?, &named["template"])));
        for (name, source) in listed.chain(configured.entries().iter().map(|(name, source)| (name.as_str(), source))) {
            if let Some(source) = source.text() {
                self.add(name, source, Some(path));
            }
        }
    }

    fn add_specials(&mut self, config: &Json) {
        for (name, token) in config.entries().iter().chain(config["extra_special_tokens"].entries()) {
            if let Some(text) = token.text().or(token["content"].text())
                && name.ends_with("_token")
            {
                self.specials.insert(name.clone(), text.to_owned());
            }
        }
    }

    fn add_embedded(&mut self, embedded: &Embedded, path: Option<&Path>) {
        if self.by_name.is_empty() {
            if let Some(source) = &embedded.chat_template {
                self.add(DEFAULT, source, path);
            }
            for (name, source) in &embedded.named_templates {
                self.add(name, source, path);
            }
        }
        for (name, token) in [
            ("bos_token", &embedded.bos_token),
            ("eos_token", &embedded.eos_token),
            ("unk_token", &embedded.unk_token),
            ("pad_token", &embedded.pad_token),
        ] {
            if let Some(token) = token {
                self.specials.entry(name.to_owned()).or_insert_with(|| token.clone());
            }
        }
    }

    /// Makes messages name the files where they really are, after they were read from copies in `copy`.
    pub fn relocate(&mut self, copy: &Path, real: &Path) {
        let of_templates = self.by_name.values_mut().map(|template| &mut template.path);
        let of_fault = self.unreadable.as_mut().map(|error| &mut error.path);
        for path in of_templates.chain(of_fault).chain([&mut self.owner]).flatten() {
            if let Ok(inner) = path.strip_prefix(copy) {
                *path = real.join(inner);
            }
        }
    }

    /// There is no template, as with most base models.
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty() && self.unreadable.is_none()
    }

    /// Why a template that is there cannot render anything.
    pub fn fault(&self) -> Option<Error> {
        let broken = |template: &Template| template.program().err().map(|cause| template.fault(cause));
        self.unreadable.clone().or_else(|| self.by_name.get(DEFAULT).and_then(broken))
    }

    pub fn special(&self, name: &str) -> Option<&str> {
        self.specials.get(name).map(String::as_str)
    }

    fn template_for(&self, chat: &Chat) -> Result<&Template> {
        if let Some(error) = &self.unreadable {
            return Err(error.clone());
        }
        let for_tools = self.by_name.get(FOR_TOOLS).filter(|_| !chat.tools.is_null());
        let found = for_tools.or(self.by_name.get(DEFAULT));
        found.ok_or_else(|| Error { path: self.owner.clone(), cause: Cause::NoChatTemplate })
    }

    /// The text of `apply_chat_template`. It is to be tokenized with special tokens found and nothing added.
    pub fn render(&self, chat: &Chat, generation_prompt: bool) -> Result<Rendered> {
        let template = self.template_for(chat)?;
        let mut rendered = self.run(template, chat, generation_prompt).map_err(|cause| template.fault(cause))?;
        let count = chat.messages.len();
        if !rendered.shows_turns(chat) {
            rendered.messages.clear();
            if count <= MOST_RENDERED_IN_TURN && count * rendered.text.len() <= limits::OUTPUT_LIMIT {
                let started = Instant::now();
                rendered.find_turns(chat, |count| {
                    let mut shorter = chat.clone();
                    shorter.messages.truncate(count);
                    let text = self.run(template, &shorter, false).ok()?.text;
                    (started.elapsed() < limits::TIME_LIMIT).then_some(text)
                });
            }
        }
        Ok(rendered)
    }

    fn run(&self, template: &Template, chat: &Chat, generation_prompt: bool) -> Result<Rendered, Cause> {
        let program = template.program()?;
        let messages = chat.messages.iter().enumerate();
        let messages = messages.map(|(index, json)| Value::from_object(Message { index, fields: python::loads(json) }));
        let mut variables: Vec<_> =
            self.specials.iter().map(|(name, text)| (name.as_str(), Value::from(text))).collect();
        variables.extend(chat.variables.iter().map(|(name, json)| (name.as_str(), python::loads(json))));
        variables.extend([
            ("messages", Value::from(messages.collect::<Vec<_>>())),
            ("tools", python::loads(&chat.tools)),
            ("documents", python::loads(&chat.documents)),
            ("add_generation_prompt", Value::from(generation_prompt)),
        ]);
        let mut bytes = 0;
        for (_, value) in &variables {
            let too_large = |_| Cause::ChatTooLarge { limit: Size(limits::OUTPUT_LIMIT as u64) };
            bytes += limits::bytes_of(value).map_err(too_large)?;
        }
        let fuel = limits::fuel_for(bytes);
        if let Some(found) = program.run(Value::from_pairs(variables.clone()), fuel)? {
            let trained = program.marks_training().then_some(found.trained);
            return Ok(Rendered { text: found.text, messages: found.messages, trained });
        }
        variables.push((UNMARKED, Value::from(true)));
        let found = program.run(Value::from_pairs(variables), fuel)?;
        Ok(Rendered { text: found.map(|found| found.text).unwrap_or_default(), ..Rendered::default() })
    }

    /// A made-up chat, rendered, and where its answer begins.
    fn probe(&self) -> Option<(Rendered, usize)> {
        let messages = vec![Chat::message("user", "Hello"), Chat::message("assistant", PROBE)];
        let rendered = self.render(&Chat { messages, ..Chat::default() }, false).ok()?;
        let start = rendered.text.rfind(PROBE)?;
        Some((rendered, start))
    }

    /// What an assistant's turn begins with, before its own words.
    pub fn before_answer(&self) -> &str {
        let find = || {
            let (rendered, start) = self.probe()?;
            let (_, turn) = rendered.messages.iter().find(|(index, _)| *index == 1)?;
            rendered.text.get(turn.start..start).map(str::to_owned)
        };
        self.before_answer.get_or_init(|| find().unwrap_or_default())
    }

    /// All that follows the words of a chat's last answer.
    pub fn after_answer(&self) -> Option<String> {
        let (rendered, start) = self.probe()?;
        Some(rendered.text[start + PROBE.len()..].to_owned())
    }

    /// The special token that follows an answer, which is the one that generation must stop at.
    pub fn end_of_turn(&self, tokenizer: &Tokenizer) -> Option<u32> {
        let after = self.after_answer()?;
        let ids = tokenizer.encode(after.as_bytes(), Options::default()).ok()?.ids;
        let mut tokens = ids.into_iter().filter_map(|id| tokenizer.token(id));
        let first = tokens.find(|token| token.is_special || !token.bytes.trim_ascii().is_empty())?;
        first.is_special.then_some(first.id)
    }

    /// Whether `ids` begin with BOS twice, which a model has never seen.
    pub fn doubles_bos(&self, tokenizer: &Tokenizer, ids: &[u32]) -> bool {
        let [first, second, ..] = *ids else { return false };
        let Some(token) = tokenizer.token(first).filter(|_| first == second) else { return false };
        self.special("bos_token").map_or(token.is_special, |bos| token.spelling == bos)
    }
}
