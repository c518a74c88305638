//! The tensors that transformers builds from the config of a common language model.

use std::collections::BTreeMap;

use crate::core::json::Json;
use crate::core::weights::Model;

/// No model has as many, and a config that says so must not cost memory.
const MOST_LAYERS: u64 = 2000;
/// Each `model_type`, with how the names of its classes begin.
const FAMILIES: [(&str, &str); 10] = [
    ("llama", "Llama"),
    ("mistral", "Mistral"),
    ("qwen2", "Qwen2"),
    ("qwen3", "Qwen3"),
    ("smollm3", "SmolLM3"),
    ("gemma", "Gemma"),
    ("gemma2", "Gemma2"),
    ("gemma3_text", "Gemma3"),
    ("phi3", "Phi3"),
    ("gpt2", "GPT2"),
];
const WITH_VOCABULARY_HEAD: [&str; 2] = ["ForCausalLM", "LMHeadModel"];
const WITHOUT_HEAD: [&str; 2] = ["Model", "TextModel"];
/// With any of these, other code decides what the tensors are.
const UNUSUAL: [&str; 4] = ["auto_map", "quantization_config", "quantization", "compression_config"];
const HEAD: &str = "lm_head.weight";

pub struct Decoder {
    /// By the names that the file at hand should have. The vocabulary's rows are as in the file.
    pub shapes: BTreeMap<String, Vec<u64>>,
    /// What stands before a layer's number in a name.
    layers: String,
    layer_count: u64,
}

impl Decoder {
    /// Nothing for another family or class, or for a config that leaves a size to the library's defaults.
    pub fn of(config: &Json, weights: &Model) -> Option<Self> {
        let (kind, class) = FAMILIES.into_iter().find(|(kind, _)| config["model_type"].text() == Some(kind))?;
        let head = config["architectures"].items().first()?.text()?.strip_prefix(class)?;
        let is_unusual =
            UNUSUAL.iter().any(|key| !config[key].is_null()) || !config["pruned_heads"].entries().is_empty();
        if is_unusual || !(WITH_VOCABULARY_HEAD.contains(&head) || WITHOUT_HEAD.contains(&head)) {
            return None;
        }
        let (body, embedding, layers, count, width) = match kind {
            "gpt2" => ("transformer.", "wte.weight", "h.", "n_layer", "n_embd"),
            _ => ("model.", "embed_tokens.weight", "layers.", "num_hidden_layers", "hidden_size"),
        };
        // The loader adds or removes the body's name.
        let body = if weights.tensors.keys().any(|name| name.starts_with(layers)) { "" } else { body };
        let layer_count = config[count].count().filter(|count| *count <= MOST_LAYERS)?;
        let mut decoder = Self { shapes: BTreeMap::new(), layers: format!("{body}{layers}"), layer_count };
        let width = size(&config[width])?;
        if kind == "gpt2" {
            decoder.add_gpt2(config, body, width)?;
        } else {
            decoder.add_llama_like(config, kind, width)?;
            decoder.shapes.insert(format!("{body}norm.weight"), vec![width]);
        }

        let embedding = format!("{body}{embedding}");
        let is_tied_by_default = kind.starts_with("gemma") || matches!(kind, "gpt2" | "smollm3");
        let is_tied = config["tie_word_embeddings"].flag().unwrap_or(is_tied_by_default);
        let rows = |name: &str| weights.tensors.get(name).and_then(|tensor| tensor.shape.first().copied());
        let shape = vec![rows(&embedding).or(rows(HEAD)).unwrap_or(0), width];
        // Of two tied tensors, either may be the one that was saved.
        let head_stands_in = is_tied && rows(&embedding).is_none() && rows(HEAD).is_some();
        if head_stands_in || (!is_tied && WITH_VOCABULARY_HEAD.contains(&head)) {
            decoder.shapes.insert(HEAD.to_owned(), shape.clone());
        }
        if !head_stands_in {
            decoder.shapes.insert(embedding, shape);
        }
        Some(decoder)
    }

    /// Whether a tensor belongs to a layer that the config does not build.
    pub fn leaves_out(&self, name: &str) -> bool {
        let layer = name.strip_prefix(&self.layers).and_then(|rest| rest.split('.').next()?.parse::<u64>().ok());
        layer.is_some_and(|layer| layer >= self.layer_count)
    }

    fn in_each_layer(&mut self, name: &str, shape: &[u64]) {
        for layer in 0..self.layer_count {
            self.shapes.insert(format!("{}{layer}.{name}", self.layers), shape.to_vec());
        }
    }

    fn linear(&mut self, module: &str, inputs: u64, outputs: u64, has_bias: bool) {
        self.in_each_layer(&format!("{module}.weight"), &[outputs, inputs]);
        if has_bias {
            self.in_each_layer(&format!("{module}.bias"), &[outputs]);
        }
    }

    fn add_llama_like(&mut self, config: &Json, kind: &str, width: u64) -> Option<()> {
        let heads = size(&config["num_attention_heads"])?;
        let inner = size(&config["intermediate_size"])?;
        let shared_heads = size(&config["num_key_value_heads"]).or((kind == "llama").then_some(heads))?;
        let has_own_default = kind == "qwen3" || kind.starts_with("gemma");
        let head_width = size(&config["head_dim"]).or((!has_own_default).then_some(width / heads))?;
        let queries = heads * head_width;
        let keys = shared_heads * head_width;
        let is_set = |key: &str| config[key].flag() == Some(true);
        let attention_bias = is_set("attention_bias") && !matches!(kind, "mistral" | "qwen2" | "phi3");
        let mlp_bias = is_set("mlp_bias") && matches!(kind, "llama" | "smollm3");

        if kind == "phi3" {
            self.linear("self_attn.qkv_proj", width, queries + 2 * keys, false);
            self.linear("mlp.gate_up_proj", width, 2 * inner, false);
        } else {
            for (module, outputs) in [("q_proj", queries), ("k_proj", keys), ("v_proj", keys)] {
                self.linear(&format!("self_attn.{module}"), width, outputs, attention_bias || kind == "qwen2");
            }
            self.linear("mlp.gate_proj", width, inner, mlp_bias);
            self.linear("mlp.up_proj", width, inner, mlp_bias);
        }
        self.linear("self_attn.o_proj", queries, width, attention_bias);
        self.linear("mlp.down_proj", inner, width, mlp_bias);
        self.in_each_layer("input_layernorm.weight", &[width]);
        self.in_each_layer("post_attention_layernorm.weight", &[width]);
        if matches!(kind, "gemma2" | "gemma3_text") {
            self.in_each_layer("pre_feedforward_layernorm.weight", &[width]);
            self.in_each_layer("post_feedforward_layernorm.weight", &[width]);
        }
        if matches!(kind, "qwen3" | "gemma3_text") {
            self.in_each_layer("self_attn.q_norm.weight", &[head_width]);
            self.in_each_layer("self_attn.k_norm.weight", &[head_width]);
        }
        Some(())
    }

    fn add_gpt2(&mut self, config: &Json, body: &str, width: u64) -> Option<()> {
        let inner = size(&config["n_inner"]).unwrap_or(4 * width);
        // Its matrices are stored with the inputs first.
        for (module, inputs, outputs) in [
            ("attn.c_attn", width, 3 * width),
            ("attn.c_proj", width, width),
            ("mlp.c_fc", width, inner),
            ("mlp.c_proj", inner, width),
        ] {
            self.in_each_layer(&format!("{module}.weight"), &[inputs, outputs]);
            self.in_each_layer(&format!("{module}.bias"), &[outputs]);
        }
        for part in ["weight", "bias"] {
            self.in_each_layer(&format!("ln_1.{part}"), &[width]);
            self.in_each_layer(&format!("ln_2.{part}"), &[width]);
            self.shapes.insert(format!("{body}ln_f.{part}"), vec![width]);
        }
        self.shapes.insert(format!("{body}wpe.weight"), vec![size(&config["n_positions"])?, width]);
        Some(())
    }
}

/// Small enough that products of two cannot overflow.
fn size(value: &Json) -> Option<u64> {
    value.count().filter(|size| (1..1 << 30).contains(size))
}
