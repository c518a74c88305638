//! A model's tensors, and PyTorch's usual layers to put one together from.

use std::collections::BTreeMap;

/// The tensors that a config builds, by their names.
#[derive(Debug, Default)]
pub struct Blueprint {
    pub parts: BTreeMap<String, Part>,
    /// The number of parameters in each optimizer group of the policy's preset.
    /// Unset where it depends on what is frozen or tied.
    pub groups: Option<Vec<usize>>,
    /// Pieces of the names of tensors that only another setting builds, and that change the actions.
    pub(super) switched: &'static [&'static str],
}

/// One tensor of a blueprint.
#[derive(Debug)]
pub struct Part {
    pub shape: Vec<u64>,
    pub kind: Kind,
    /// Whether a file may lack it without harm: it is computed, never used, or loaded from elsewhere.
    pub is_optional: bool,
    /// Whether it starts at zero, and so stays there if it gets no gradient.
    pub may_be_zero: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Parameter,
    Buffer,
}

impl Blueprint {
    pub fn parameters(&self) -> impl Iterator<Item = (&String, &Part)> {
        self.parts.iter().filter(|(_, part)| part.kind == Kind::Parameter)
    }

    pub(super) fn parameter(&mut self, name: &str, shape: &[u64]) -> &mut Part {
        let may_be_zero = name.ends_with("bias");
        let part = Part { shape: shape.to_vec(), kind: Kind::Parameter, is_optional: false, may_be_zero };
        self.parts.entry(name.to_owned()).insert_entry(part).into_mut()
    }

    pub(super) fn buffer(&mut self, name: &str, shape: &[u64]) -> &mut Part {
        let part = self.parameter(name, shape);
        part.kind = Kind::Buffer;
        part.may_be_zero = true;
        part
    }

    /// A layer without a bias.
    pub(super) fn weight(&mut self, layer: &str, shape: &[u64]) -> &mut Part {
        self.parameter(&format!("{layer}.weight"), shape)
    }

    /// A linear, convolution or norm layer, whose bias is as long as the first side of its weight.
    pub(super) fn layer(&mut self, layer: &str, shape: &[u64]) -> &mut Part {
        self.parameter(&format!("{layer}.bias"), &shape[..1]);
        self.weight(layer, shape)
    }

    /// The projections of a transformer layer of the Llama and Gemma kind.
    pub(super) fn decoder_layer(&mut self, layer: &str, sizes: DecoderSizes) {
        let DecoderSizes { width, queries, keys, hidden } = sizes;
        self.weight(&format!("{layer}.self_attn.q_proj"), &[queries, width]);
        self.weight(&format!("{layer}.self_attn.k_proj"), &[keys, width]);
        self.weight(&format!("{layer}.self_attn.v_proj"), &[keys, width]);
        self.weight(&format!("{layer}.self_attn.o_proj"), &[width, queries]);
        self.weight(&format!("{layer}.mlp.gate_proj"), &[hidden, width]);
        self.weight(&format!("{layer}.mlp.up_proj"), &[hidden, width]);
        self.weight(&format!("{layer}.mlp.down_proj"), &[width, hidden]);
    }

    /// The SigLIP image encoder of SmolVLM and PaliGemma.
    pub(super) fn siglip(&mut self, root: &str, sizes: SiglipSizes) {
        let SiglipSizes { width, hidden, layers, patch, patches } = sizes;
        self.layer(&format!("{root}.embeddings.patch_embedding"), &[width, 3, patch, patch]);
        self.weight(&format!("{root}.embeddings.position_embedding"), &[patches, width]);
        for index in 0..layers {
            let layer = format!("{root}.encoder.layers.{index}");
            for projection in ["q_proj", "k_proj", "v_proj", "out_proj"] {
                self.layer(&format!("{layer}.self_attn.{projection}"), &[width, width]);
            }
            self.layer(&format!("{layer}.layer_norm1"), &[width]);
            self.layer(&format!("{layer}.layer_norm2"), &[width]);
            self.layer(&format!("{layer}.mlp.fc1"), &[hidden, width]);
            self.layer(&format!("{layer}.mlp.fc2"), &[width, hidden]);
        }
        self.layer(&format!("{root}.post_layernorm"), &[width]);
    }
}

#[derive(Clone, Copy)]
pub(super) struct DecoderSizes {
    pub width: u64,
    /// Of all heads together.
    pub queries: u64,
    pub keys: u64,
    pub hidden: u64,
}

#[derive(Clone, Copy)]
pub(super) struct SiglipSizes {
    pub width: u64,
    pub hidden: u64,
    pub layers: u64,
    /// A patch's side in pixels.
    pub patch: u64,
    pub patches: u64,
}
