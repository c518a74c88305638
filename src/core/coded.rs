//! Enums whose variants carry a stable code and named values, which `words` turns into sentences.

use std::path::PathBuf;

/// A value that a sentence mentions. The variant decides how it is spelled.
#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    Text(String),
    Count(u64),
    Size(u64),
    Real(f64),
    /// Another sentence, by its key and values.
    Told(String, Vec<(&'static str, Arg)>),
}

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Size(pub u64);

macro_rules! arg_from {
    ($($source:ty => |$value:ident| $arg:expr),* $(,)?) => {
        $(impl From<$source> for Arg {
            fn from($value: $source) -> Self {
                $arg
            }
        })*
    };
}

arg_from! {
    String => |text| Arg::Text(text),
    &String => |text| Arg::Text(text.clone()),
    &str => |text| Arg::Text(text.to_owned()),
    PathBuf => |path| Arg::Text(path.display().to_string()),
    u64 => |count| Arg::Count(count),
    usize => |count| Arg::Count(count as u64),
    Size => |size| Arg::Size(size.0),
    f64 => |real| Arg::Real(real),
}

pub trait Coded {
    /// Put before the code, it gives the key in `locales/`.
    const PREFIX: &'static str;
    /// Every code with the names of its values, so that a test can hold the translations to them.
    #[cfg(test)]
    const ALL: &'static [(&'static str, &'static [&'static str])];

    fn code(&self) -> &'static str;
    fn args(&self) -> Vec<(&'static str, Arg)>;

    fn key(&self) -> String {
        [Self::PREFIX, self.code()].concat()
    }
}

macro_rules! coded {
    ($(#[$meta:meta])* $name:ident, $prefix:literal {
        $($(#[$doc:meta])* $variant:ident $({ $($field:ident: $kind:ty),* })? = $code:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$doc])* $variant $({ $($field: $kind),* })?,)*
        }

        impl $crate::core::coded::Coded for $name {
            const PREFIX: &'static str = $prefix;
            #[cfg(test)]
            const ALL: &'static [(&'static str, &'static [&'static str])] =
                &[$(($code, &[$($(stringify!($field)),*)?])),*];

            fn code(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $code,)*
                }
            }

            fn args(&self) -> Vec<(&'static str, $crate::core::coded::Arg)> {
                match self {
                    $(Self::$variant $({ $($field),* })? => vec![$($((stringify!($field), $field.to_owned().into())),*)?],)*
                }
            }
        }
    };
}
pub(crate) use coded;
