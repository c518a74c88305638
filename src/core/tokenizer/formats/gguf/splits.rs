//! What the names in `tokenizer.ggml.pre` stand for. The file holds only the name, and llama.cpp the rule.

use crate::core::error::Cause;
use crate::core::tokenizer::Pattern;
use crate::core::tokenizer::bpe::{GPT2, Splitter};

#[derive(Clone, Copy)]
enum Rule {
    Known(Pattern),
    /// Each pattern splits every piece of the one before.
    Patterns(&'static [&'static str]),
}

#[derive(Clone, Copy)]
pub struct Split {
    rule: Rule,
    /// A piece that is a token is taken whole.
    pub ignores_merges: bool,
    /// Where the file has no `add_bos_token`.
    pub adds_bos: bool,
}

const FALCON: &[&str] = &[r"[\p{P}$+<=>^~|`]+", GPT2, "[0-9][0-9][0-9]"];
const DEEPSEEK_CODER: &[&str] =
    &[r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", r"[\x{800}-\x{9fa5}\x{ac00}-\x{d7ff}]+", r"\p{N}"];
/// Its second pattern lists the letters that have a case.
const DEEPSEEK_LLM: &[&str] = &[
    r"[\r\n]",
    concat!(
        r"\s?[",
        r"A-Za-z\x{b5}\x{c0}-\x{d6}\x{d8}-\x{f6}\x{f8}-\x{1ba}\x{1bc}-\x{1bf}\x{1c4}-\x{293}\x{295}-\x{2af}\x{370}",
        r"-\x{373}\x{376}\x{377}\x{37b}-\x{37d}\x{37f}\x{386}\x{388}-\x{38a}\x{38c}\x{38e}-\x{3a1}\x{3a3}-\x{3f5}",
        r"\x{3f7}-\x{481}\x{48a}-\x{52f}\x{531}-\x{556}\x{10a0}-\x{10c5}\x{13a0}-\x{13f5}\x{13f8}-\x{13fd}\x{1c90}",
        r"-\x{1cba}\x{1cbd}-\x{1cbf}\x{1d00}-\x{1d2b}\x{1d6b}-\x{1d77}\x{1d79}-\x{1d9a}\x{1e00}-\x{1f15}\x{1f18}-",
        r"\x{1f1d}\x{1f20}-\x{1f45}\x{1f48}-\x{1f4d}\x{1f50}-\x{1f57}\x{1f59}\x{1f5b}\x{1f5d}\x{1f5f}-\x{1f7d}",
        r"\x{1f80}-\x{1fb4}\x{1fb6}-\x{1fbc}\x{1fbe}\x{1fc2}-\x{1fc4}\x{1fc6}-\x{1fcc}\x{1fd0}-\x{1fd3}\x{1fd6}-",
        r"\x{1fdb}\x{1fe0}-\x{1fec}\x{1ff2}-\x{1ff4}\x{1ff6}-\x{1ffc}\x{2102}\x{2107}\x{210a}-\x{2113}\x{2115}",
        r"\x{2119}-\x{211d}\x{2124}\x{2126}\x{2128}\x{212a}-\x{212d}\x{212f}-\x{2134}\x{2139}\x{213c}-\x{213f}",
        r"\x{2145}-\x{2149}\x{214e}\x{2183}\x{2184}\x{2c00}-\x{2c7b}\x{2c7e}-\x{2ce4}\x{2ceb}-\x{2cee}\x{2cf2}",
        r"\x{2cf3}\x{a640}-\x{a66d}\x{a680}-\x{a69b}\x{a722}-\x{a76f}\x{a771}-\x{a787}\x{a78b}-\x{a78e}\x{ab70}-",
        r"\x{abbf}\x{fb00}-\x{fb06}\x{fb13}-\x{fb17}\x{ff21}-\x{ff3a}\x{ff41}-\x{ff5a}\x{10400}-\x{1044f}\x{104b0}",
        r"-\x{104d3}\x{104d8}-\x{104fb}\x{10c80}-\x{10cb2}\x{10cc0}-\x{10cf2}\x{118a0}-\x{118df}\x{1e900}-",
        r"\x{1e943}",
        "]+"
    ),
    r"\s?[!-/:-~\x{ff01}-\x{ff0f}\x{ff1a}-\x{ff5e}\x{2018}-\x{201f}\x{3000}-\x{3002}]+",
    r"\s+$",
    r"[\x{800}-\x{9fa5}\x{ac00}-\x{d7ff}]+",
    r"\p{N}+",
];
const QWEN_3_5: &[&str] = &[concat!(
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}|",
    r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
)];
const SEED_CODER: &[&str] = &[concat!(
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|",
    r" ?[^\s\p{L}\p{N}\r\n]+|\s*[\r\n]+|\s+(?!\S)|\s+",
)];
const BLOOM: &[&str] = &[r" ?[^(\s|.,!?…。，、।۔،)]+"];

impl Split {
    pub fn named(name: &str) -> Option<Self> {
        let plain = |rule| Self { rule, ignores_merges: false, adds_bos: false };
        let known = |pattern| plain(Rule::Known(pattern));
        Some(match name {
            "gpt-2" | "phi-2" | "mpt" | "olmo" | "jais" | "gigachat" | "mellum" | "exaone4" | "a.x-4.0"
            | "trillion" | "granite-docling" => known(Pattern::Gpt2),
            "smollm" | "starcoder" | "refact" | "command-r" | "codeshell" | "exaone" | "minerva-7b" | "mellum2" => {
                known(Pattern::SmolLm2)
            }
            "llama-bpe" | "llama3" | "llama-v3" | "falcon3" | "falcon-h1" | "lfm2" | "midm-2.0" => {
                Self { ignores_merges: true, adds_bos: true, ..known(Pattern::Cl100k) }
            }
            "glm4" | "glm5" => Self { ignores_merges: true, ..known(Pattern::Cl100k) },
            "dbrx" | "smaug-bpe" | "chatglm-bpe" => known(Pattern::Cl100k),
            "qwen2" | "deepseek-r1-qwen" | "stablelm2" | "hunyuan" | "megrez" | "solar-open" | "kormo" => {
                known(Pattern::Qwen)
            }
            "deepseek-v3" | "hunyuan-dense" | "joyai-llm" => known(Pattern::DeepSeek),
            "gpt-4o" | "llama4" | "minimax-m2" | "kanana2" => known(Pattern::O200k),
            "tekken" | "pixtral" => Self { ignores_merges: true, adds_bos: true, ..known(Pattern::Tekken) },
            "qwen35" => plain(Rule::Patterns(QWEN_3_5)),
            "falcon" => plain(Rule::Patterns(FALCON)),
            "deepseek-coder" => plain(Rule::Patterns(DEEPSEEK_CODER)),
            "deepseek-llm" => plain(Rule::Patterns(DEEPSEEK_LLM)),
            "seed-coder" => plain(Rule::Patterns(SEED_CODER)),
            "bloom" | "poro-chat" | "gpt3-finnish" => plain(Rule::Patterns(BLOOM)),
            _ => return None,
        })
    }

    pub fn splitter(self) -> Result<Splitter, Cause> {
        match self.rule {
            Rule::Known(pattern) => Ok(Splitter::Known(pattern)),
            Rule::Patterns([only]) => Splitter::from_regex(only, true),
            Rule::Patterns(sources) => {
                let stages = sources.iter().map(|source| Splitter::from_regex(source, true));
                Ok(Splitter::chain(stages.collect::<Result<_, _>>()?))
            }
        }
    }
}
