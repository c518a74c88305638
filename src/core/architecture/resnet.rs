//! Torchvision's ResNets without their classifier, which ACT and diffusion see with.

use super::Blueprint;

/// A feature map's cell covers this many pixels each way.
pub const STRIDE: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Norm {
    Batch,
    /// Batch norm whose figures are all buffers.
    Frozen,
    Group,
}

pub struct ResNet {
    blocks: [u64; 4],
    has_bottlenecks: bool,
}

impl ResNet {
    pub fn named(name: &str) -> Option<Self> {
        let (blocks, has_bottlenecks) = match name {
            "resnet18" => ([2, 2, 2, 2], false),
            "resnet34" => ([3, 4, 6, 3], false),
            "resnet50" => ([3, 4, 6, 3], true),
            "resnet101" => ([3, 4, 23, 3], true),
            "resnet152" => ([3, 8, 36, 3], true),
            _ => return None,
        };
        Some(Self { blocks, has_bottlenecks })
    }

    /// Of the last feature map.
    pub fn channels(&self) -> u64 {
        if self.has_bottlenecks { 2048 } else { 512 }
    }

    /// `children` names the first convolution, its norm, and the four stages.
    pub fn add_to(&self, model: &mut Blueprint, root: &str, children: [&str; 6], norm: Norm) {
        let [convolution, first_norm, stages @ ..] = children;
        model.weight(&format!("{root}.{convolution}"), &[64, 3, 7, 7]);
        norm.add_to(model, &format!("{root}.{first_norm}"), 64);
        let mut inputs = 64;
        for (index, stage) in stages.into_iter().enumerate() {
            let width = 64 << index;
            for block in 0..self.blocks[index] {
                inputs = self.add_block(model, &format!("{root}.{stage}.{block}"), inputs, width, norm);
            }
        }
    }

    /// Gives the block's output channels.
    fn add_block(&self, model: &mut Blueprint, block: &str, inputs: u64, width: u64, norm: Norm) -> u64 {
        let convolutions: &[(u64, u64)] =
            if self.has_bottlenecks { &[(width, 1), (width, 3), (4 * width, 1)] } else { &[(width, 3), (width, 3)] };
        let mut channels = inputs;
        for (number, &(outputs, kernel)) in (1..).zip(convolutions) {
            model.weight(&format!("{block}.conv{number}"), &[outputs, channels, kernel, kernel]);
            norm.add_to(model, &format!("{block}.bn{number}"), outputs);
            channels = outputs;
        }
        if channels != inputs {
            model.weight(&format!("{block}.downsample.0"), &[channels, inputs, 1, 1]);
            norm.add_to(model, &format!("{block}.downsample.1"), channels);
        }
        channels
    }
}

impl Norm {
    fn add_to(self, model: &mut Blueprint, layer: &str, channels: u64) {
        if self == Self::Frozen {
            model.buffer(&format!("{layer}.weight"), &[channels]).may_be_zero = false;
            model.buffer(&format!("{layer}.bias"), &[channels]);
        } else {
            model.layer(layer, &[channels]);
        }
        if self != Self::Group {
            model.buffer(&format!("{layer}.running_mean"), &[channels]);
            model.buffer(&format!("{layer}.running_var"), &[channels]).may_be_zero = false;
        }
        if self == Self::Batch {
            model.buffer(&format!("{layer}.num_batches_tracked"), &[]).is_optional = true;
        }
    }
}
