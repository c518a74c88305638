//! One template: compiling it, running it, and saying why it failed.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::sync::LazyLock;

use minijinja::machinery::{self, CodeGenerator, Token};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Value};

use super::environment::{MACRO_LEVELS, Refusal, environment};
use super::limits::{OUTPUT_LIMIT, TIME_LIMIT};
use super::marks::{Marks, Unmarked};
use super::rewrite::{Code, GENERATION_BEGINS, GENERATION_ENDS, rewrite};
use crate::core::coded::Size;
use crate::core::error::{Cause, guard};
use crate::core::json::DEPTH_LIMIT;

const NAME: &str = "template";
/// The parser recurses for each link of a chain such as `a + b + …` and for each `elif`, so both are limited, and it
/// gets a stack that is ample for them.
const LONGEST_CHAIN: usize = 2000;
const COMPILER_STACK: usize = 256 << 20;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(environment);

self_cell::self_cell! {
    struct Compiled {
        owner: String,
        #[covariant]
        dependent: Code,
    }
}

pub struct Program(Compiled);

impl Program {
    pub fn compile(source: &str) -> Result<Self, Cause> {
        let compile = || {
            let compiled = Compiled::try_new(prepare(source)?, |source| {
                let mut generator = CodeGenerator::new(NAME, source);
                generator.compile_stmt(&machinery::parse(source, NAME, syntax()?)?);
                Ok::<_, Error>(rewrite(&generator.finish().0))
            });
            compiled.map(Self).map_err(syntax_fault)
        };
        let outcome = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, || guard(compile));
            thread.map(|thread| thread.join().unwrap_or_else(|_| Err(String::new())))
        })?;
        outcome.unwrap_or_else(|detail| Err(Cause::TemplateSyntax { line: 1, detail }))
    }

    /// Whether `{% generation %}` says what is trained on.
    pub fn marks_training(&self) -> bool {
        self.0.borrow_dependent().marks_training
    }

    /// Nothing if the marks could not be told from the chat's own text.
    pub fn run(&self, variables: Value, fuel: u64) -> Result<Option<Unmarked>, Cause> {
        let run = || {
            let mut jinja = ENVIRONMENT.clone();
            jinja.set_fuel(Some(fuel));
            let mut marked = String::new();
            let blocks = BTreeMap::new();
            let instructions = &self.0.borrow_dependent().instructions;
            let mut out = machinery::make_string_output(&mut marked);
            let outcome = machinery::eval(&jinja, instructions, variables, &blocks, &mut out, AutoEscape::None);
            drop(out);
            let (_, mut state) = outcome.map_err(|error| explain(&error, fuel))?;
            if marked.len() > OUTPUT_LIMIT {
                return Err(runaway(fuel));
            }
            let marks = std::mem::take(state.get_or_insert_extension_with(Marks::default));
            if marks.are_off() {
                return Ok(Some(Unmarked { text: marked, messages: Vec::new(), trained: Vec::new() }));
            }
            Ok(marks.take_out(&marked))
        };
        guard(run).unwrap_or_else(|detail| Err(Cause::TemplateFailed { line: 1, detail }))
    }
}

fn line_of(error: &Error) -> usize {
    error.line().unwrap_or(1)
}

/// A template can put any amount of text into a message.
fn shortened(text: &str) -> String {
    text[..text.floor_char_boundary(500)].to_owned()
}

fn detail_of(error: &Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), shortened)
}

fn syntax_fault(error: Error) -> Cause {
    Cause::TemplateSyntax { line: line_of(&error), detail: detail_of(&error) }
}

fn runaway(fuel: u64) -> Cause {
    Cause::TemplateRunaway {
        steps: fuel,
        seconds: TIME_LIMIT.as_secs(),
        limit: Size(OUTPUT_LIMIT as u64),
        levels: DEPTH_LIMIT,
    }
}

fn explain(error: &Error, fuel: u64) -> Cause {
    if let Some(Refusal(reason)) = error.source().and_then(|source| source.downcast_ref()) {
        Cause::TemplateRefused { reason: shortened(reason) }
    } else if error.kind() == ErrorKind::OutOfFuel {
        runaway(fuel)
    } else if error.detail() == Some("recursion limit exceeded") {
        Cause::TemplateRecursion { line: line_of(error), levels: MACRO_LEVELS }
    } else {
        Cause::TemplateFailed { line: line_of(error), detail: detail_of(error) }
    }
}

fn syntax() -> Result<SyntaxConfig, Error> {
    SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()
}

/// Reads line ends as Jinja does, and spells the `generation` tags as a `with`, which has a scope of its own as they do.
fn prepare(source: &str) -> Result<String, Cause> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let mut prepared = String::new();
    let mut copied = 0;
    let mut tag_tokens = 0;
    let mut branches = 0;
    let mut is_tag_name = false;
    // The parser says what is wrong with a template that cannot be cut into tokens, and where.
    for (token, span) in machinery::tokenize(&source, false, syntax().map_err(syntax_fault)?).map_while(Result::ok) {
        tag_tokens = match token {
            Token::BlockStart | Token::BlockEnd | Token::VariableStart | Token::VariableEnd => 0,
            _ => tag_tokens + 1,
        };
        let replacement = match token {
            Token::Ident("generation") if is_tag_name => Some(format!("with {GENERATION_BEGINS} = true")),
            Token::Ident("endgeneration") if is_tag_name => {
                Some(format!("set {GENERATION_ENDS} = false %}}{{% endwith"))
            }
            Token::Ident("elif") => {
                branches += 1;
                None
            }
            _ => None,
        };
        if tag_tokens.max(branches) > LONGEST_CHAIN {
            return Err(Cause::TemplateChain { line: span.start_line as usize, limit: LONGEST_CHAIN });
        }
        is_tag_name = matches!(token, Token::BlockStart);
        if let Some(replacement) = replacement {
            prepared.push_str(&source[copied..span.start_offset as usize]);
            prepared.push_str(&replacement);
            copied = span.end_offset as usize;
        }
    }
    prepared.push_str(&source[copied..]);
    Ok(prepared)
}
