//! Small GGUF files, sound and damaged.

use proptest::prelude::*;

use super::*;
use crate::core::testing::{damaged_bytes, seeded};
use crate::core::tokenizer::{Options, spelling};

/// Each key with its type and value, as bytes.
#[derive(Clone, Default)]
struct File(Vec<(String, Vec<u8>)>);

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

impl File {
    fn with(mut self, key: &str, kind: u32, value: &[u8]) -> Self {
        let key = if key.contains('.') { key.to_owned() } else { format!("tokenizer.ggml.{key}") };
        self.0.retain(|(earlier, _)| *earlier != key);
        self.0.push((key, [&kind.to_le_bytes(), value].concat()));
        self
    }

    fn text(self, key: &str, text: &str) -> Self {
        self.with(key, 8, &string(text))
    }

    fn id(self, key: &str, id: u32) -> Self {
        self.with(key, 4, &id.to_le_bytes())
    }

    fn flag(self, key: &str, flag: bool) -> Self {
        self.with(key, 7, &[flag.into()])
    }

    fn list(self, key: &str, kind: u32, items: impl Iterator<Item = Vec<u8>>) -> Self {
        let items: Vec<_> = items.collect();
        self.with(key, 9, &[&kind.to_le_bytes()[..], &(items.len() as u64).to_le_bytes(), &items.concat()].concat())
    }

    /// Earlier tokens score higher.
    fn tokens(self, tokens: &[(&str, i32)]) -> Self {
        self.list("tokens", 8, tokens.iter().map(|(text, _)| string(text)))
            .list("token_type", 5, tokens.iter().map(|(_, kind)| kind.to_le_bytes().to_vec()))
            .list("scores", 6, (1..=tokens.len()).map(|place| (-(place as f32)).to_le_bytes().to_vec()))
    }

    fn merges(self, merges: &[&str]) -> Self {
        self.list("merges", 8, merges.iter().map(|merge| string(merge)))
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &3u32.to_le_bytes(), &[0; 8], &(self.0.len() as u64).to_le_bytes()].concat();
        for (key, value) in &self.0 {
            bytes.extend(string(key));
            bytes.extend(value);
        }
        bytes
    }

    fn ids(&self, text: &str, options: Options) -> Vec<u32> {
        open(&self.bytes(), None).unwrap().encode(text.as_bytes(), options).unwrap().ids
    }
}

fn open(bytes: &[u8], picked: Option<Pattern>) -> Result<Tokenizer, Cause> {
    build(&Metadata::parse(bytes, bytes.len() as u64)?, picked)
}

const PLAIN: Options = Options { specials_as_text: false, add_special: false, exact_offsets: false };
const FRAMED: Options = Options { add_special: true, ..PLAIN };
const AS_TEXT: Options = Options { specials_as_text: true, ..PLAIN };

fn byte_level() -> File {
    let space = spelling::spell(b" ");
    let normal = ["a", "b", "<", ">", "ab", "ba", &space, "aba"].map(|text| (text, 1));
    File::default()
        .text("general.name", "tiny")
        .list("llama.head_counts", 4, [vec![0; 4], vec![1; 4]].into_iter())
        .text("model", "gpt2")
        .text("pre", "gpt-2")
        .tokens(&[&normal[..], &[("<a>", 3), ("<b>", 4), ("é", 4)]].concat())
        .merges(&["b a", "a b", "b a"])
        .id("bos_token_id", 8)
        .id("eos_token_id", 9)
        .text("tokenizer.chat_template", "plain")
        .text("tokenizer.chat_template.tool_use", "tools")
}

fn by_scores(model: &str) -> File {
    let normal = ["▁a", "ab", "▁", "a", "b"].map(|text| (text, 1));
    let reserved = [("<unk>", 2), ("<s>", 3), ("</s>", 3)];
    File::default().text("model", model).tokens(&[&reserved[..], &normal].concat())
}

fn word_pieces() -> File {
    let tokens = [("[UNK]", 3), ("[CLS]", 3), ("[SEP]", 3), ("▁play", 1), ("ing", 1)];
    File::default().text("model", "bert").tokens(&tokens)
}

fn over_whole_text() -> File {
    let tokens = [("<unk>", 3), ("<bos>", 3), ("a", 1), ("▁", 1), ("a▁", 1)];
    let file = File::default().text("model", "gemma4").tokens(&tokens).merges(&["a ▁"]);
    file.id("bos_token_id", 1).id("unknown_token_id", 0)
}

#[test]
fn the_name_of_the_split_decides_merging_and_bos() {
    assert_eq!(byte_level().ids("aba", FRAMED), [0, 5]);
    let llama = byte_level().text("pre", "llama-bpe");
    assert_eq!(llama.ids("aba", FRAMED), [8, 7]);
    assert_eq!(llama.flag("add_bos_token", false).flag("add_eos_token", true).ids("aba", FRAMED), [7, 9]);
}

#[test]
fn only_control_tokens_can_be_turned_off() {
    assert_eq!(byte_level().ids("<a><b>é", PLAIN), [8, 9, 10]);
    assert_eq!(byte_level().ids("<a><b>", AS_TEXT), [2, 0, 3, 9]);
    assert_eq!(open(&byte_level().bytes(), None).unwrap().decode(&[6, 10]).unwrap(), " é".as_bytes());
}

#[test]
fn a_split_is_never_guessed() {
    let unknown = byte_level().text("pre", "future").bytes();
    assert_eq!(open(&unknown, None).err(), Some(Cause::UnknownSplit { name: "future".into() }));
    assert_eq!(open(&unknown, Some(Pattern::Qwen)).unwrap().pattern(), Some(Pattern::Qwen));
    let unnamed = open(&byte_level().text("pre", "default").bytes(), None).unwrap();
    assert_eq!(unnamed.ready().unwrap_err().cause, Cause::NeedsPattern);
    assert_eq!(open(&byte_level().bytes(), Some(Pattern::Qwen)).unwrap().pattern(), Some(Pattern::Gpt2));
}

#[test]
fn every_split_of_its_own_compiles() {
    for name in ["qwen35", "falcon", "deepseek-coder", "deepseek-llm", "seed-coder", "bloom"] {
        assert_eq!(byte_level().text("pre", name).ids("ab a", PLAIN), [4, 6, 0], "{name}");
    }
}

#[test]
fn the_other_models_run() {
    assert_eq!(by_scores("llama").ids("ab</s>b", FRAMED), [1, 3, 7, 2, 5, 7]);
    assert_eq!(by_scores("llama").flag("add_space_prefix", false).ids("ab", PLAIN), [4]);
    assert_eq!(by_scores("t5").id("eos_token_id", 2).id("unknown_token_id", 0).ids("ab", FRAMED), [4, 2]);
    assert_eq!(word_pieces().ids("Playing x", FRAMED), [1, 3, 4, 0, 2]);
    assert_eq!(over_whole_text().ids("a a", FRAMED), [1, 4, 2]);
    let other = byte_level().text("model", "rwkv").bytes();
    assert_eq!(open(&other, None).err(), Some(Cause::GgufModel { name: "rwkv".into() }));
}

#[test]
fn phi3_drops_the_white_space_after_an_added_token() {
    assert_eq!(by_scores("llama").ids("</s> a", PLAIN), [2, 5, 3]);
    assert_eq!(by_scores("llama").text("general.name", "Phi3").ids("</s> a", PLAIN), [2, 3]);
}

#[test]
fn a_copy_of_the_metadata_alone_opens_the_same() {
    let metadata = byte_level().bytes();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sha256-0123");
    std::fs::write(&path, [&metadata[..], &[7; 1000]].concat()).unwrap();
    assert_eq!(metadata_length(&path).unwrap(), metadata.len() as u64);
    let whole = Tokenizer::open(&path, None).unwrap();
    let cut = open(&metadata, None).unwrap();
    assert_eq!((whole.tokens(), &whole.embedded), (cut.tokens(), &cut.embedded));
    assert_eq!([cut.embedded.chat_template.unwrap(), cut.embedded.bos_token.unwrap()], ["plain", "<a>"]);
    assert_eq!(cut.embedded.named_templates["tool_use"], "tools");
    for length in 1..metadata.len() {
        assert_eq!(open(&metadata[..length], None).err(), Some(Cause::GgufCut), "{length}");
    }
}

#[test]
fn a_folder_opens_the_file_that_has_a_vocabulary() {
    let folder = tempfile::tempdir().unwrap();
    let encoder = folder.path().join("mmproj.gguf");
    std::fs::write(&encoder, File::default().text("general.name", "clip").bytes()).unwrap();
    std::fs::write(folder.path().join("tiny-model-Q4_K_M.GGUF"), byte_level().bytes()).unwrap();
    assert_eq!(Tokenizer::open(folder.path(), None).unwrap().name, "tiny-model-Q4_K_M");
    assert_eq!(Tokenizer::open(&encoder, None).err().unwrap().cause, Cause::GgufNoVocabulary);
}

#[test]
fn a_damaged_file_is_refused_or_runs() {
    for file in [byte_level(), by_scores("llama"), by_scores("t5"), word_pieces(), over_whole_text()] {
        proptest!(seeded(400), |(bytes in damaged_bytes(file.bytes()))| {
            if let Ok(tokenizer) = open(&bytes, None)
                && let Ok(encoding) = tokenizer.encode("ab a<a></s>é 中".as_bytes(), FRAMED)
            {
                prop_assert_eq!(encoding.ids.len(), encoding.offsets.len());
                tokenizer.oddities();
                tokenizer.decode(&encoding.ids).ok();
            }
        });
    }
}
