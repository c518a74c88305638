//! Everything that is said to a person, once for the window and the commands.

pub mod alerts;
pub mod chats;
pub mod choice;
pub mod commands;
pub mod curves;
pub mod datasets;
pub mod determinism;
pub mod disk;
pub mod episodes;
pub mod findings;
pub mod hosts;
pub mod numbers;
pub mod replay;
pub mod report;
pub mod runs;
pub mod scale;
pub mod shell;
pub mod status;
pub mod svg;
pub mod text;
pub mod tokens;
pub mod usage;
pub mod weights;

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use include_dir::{Dir, include_dir};

use crate::core::coded::{Arg, Coded};
use crate::core::error::Error;

static LOCALES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/locales");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lang {
    English,
    Chinese,
}

/// `say!(lang, "key", name = value)`: a message with its values filled in.
macro_rules! say {
    ($speaker:expr, $key:expr, $($name:ident = $value:expr),+ $(,)?) => {
        $speaker.say_with($key, &[$((stringify!($name), $crate::core::coded::Arg::from($value))),+])
    };
}
pub(crate) use say;

impl Lang {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// The name of its folder in `locales/`.
    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        }
    }

    /// The language of a tag such as `zh_CN.UTF-8`, whatever its region.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let primary = tag.split(['-', '_', '.']).next()?.to_lowercase();
        Self::ALL.into_iter().find(|lang| lang.code().split('-').next() == Some(&primary))
    }

    pub fn of_system() -> Self {
        sys_locale::get_locale().and_then(|tag| Self::from_tag(&tag)).unwrap_or(Self::English)
    }

    pub fn knows(self, key: &str) -> bool {
        self.bundle().has_message(key)
    }

    pub fn say(self, key: &str) -> String {
        self.say_with(key, &[])
    }

    pub fn say_with(self, key: &str, args: &[(&str, Arg)]) -> String {
        let said = self.format(key, None, args);
        debug_assert!(said.is_some(), "no message {key}");
        said.unwrap_or_else(|| key.to_owned())
    }

    /// What a cause, finding or oddity says.
    pub fn tell<T: Coded>(self, subject: &T) -> String {
        self.say_with(&subject.key(), &subject.args())
    }

    /// What to do about it.
    pub fn fix<T: Coded>(self, subject: &T) -> String {
        self.format(&subject.key(), Some("fix"), &subject.args()).unwrap_or_default()
    }

    /// The file and the cause.
    pub fn fault(self, error: &Error) -> String {
        match &error.path {
            Some(path) => say!(self, "fault_in_file", file = path.clone(), cause = self.tell(&error.cause)),
            None => say!(self, "fault_alone", cause = self.tell(&error.cause)),
        }
    }

    /// The file, the cause and the next step.
    pub fn error(self, error: &Error) -> String {
        say!(self, "fault_and_fix", fault = self.fault(error), fix = self.fix(&error.cause))
    }

    pub fn list(self, items: impl IntoIterator<Item = impl Into<String>>) -> String {
        items.into_iter().map(Into::into).collect::<Vec<String>>().join(&self.say("list_separator"))
    }

    fn format(self, key: &str, attribute: Option<&str>, args: &[(&str, Arg)]) -> Option<String> {
        let message = self.bundle().get_message(key)?;
        let pattern = match attribute {
            Some(name) => message.get_attribute(name)?.value(),
            None => message.value()?,
        };
        let value = |arg: &Arg| match arg {
            Arg::Text(text) => FluentValue::from(text.clone()),
            Arg::Count(count) => FluentValue::from(*count),
            Arg::Size(size) => FluentValue::from(numbers::size(*size)),
            Arg::Real(real) => FluentValue::from(numbers::real(*real)),
            Arg::Told(key, args) => FluentValue::from(self.say_with(key, args)),
        };
        let values: FluentArgs<'_> = args.iter().map(|(name, arg)| (*name, value(arg))).collect();
        let mut faults = Vec::new();
        let said = self.bundle().format_pattern(pattern, Some(&values), &mut faults).into_owned();
        debug_assert!(faults.is_empty(), "{key}: {faults:?}");
        Some(said)
    }

    fn sources(self) -> impl Iterator<Item = &'static str> {
        LOCALES.get_dir(self.code()).into_iter().flat_map(Dir::files).filter_map(|file| file.contents_utf8())
    }

    fn bundle(self) -> &'static FluentBundle<FluentResource> {
        static BUNDLES: LazyLock<[FluentBundle<FluentResource>; Lang::ALL.len()]> =
            LazyLock::new(|| Lang::ALL.map(Lang::load));
        &BUNDLES[self as usize]
    }

    fn load(self) -> FluentBundle<FluentResource> {
        let mut bundle = FluentBundle::new_concurrent(vec![self.code().parse().unwrap_or_default()]);
        // The marks that isolate values would be copied along with paths and commands.
        bundle.set_use_isolating(false);
        bundle.set_formatter(Some(|value, _| match value {
            FluentValue::Number(number) => Some(numbers::count(number.value as u64)),
            _ => None,
        }));
        for source in self.sources() {
            bundle.add_resource_overriding(FluentResource::try_new(source.to_owned()).unwrap_or_else(|(rest, _)| rest));
        }
        bundle
    }
}
