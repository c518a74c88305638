//! Diffusion: a one-dimensional U-Net, conditioned on the state and on keypoints from each camera.

use super::resnet::{Norm, ResNet, STRIDE};
use super::{Blueprint, Settings};

struct Unet {
    kernel: u64,
    condition: u64,
    /// Whether the condition scales each channel as well as shifting it.
    scales: bool,
}

pub fn build(settings: Settings<'_>) -> Option<Blueprint> {
    // Group norm takes the weights of a batch norm and leaves its running figures.
    let mut model = Blueprint { switched: &[".running_var"], ..Blueprint::default() };
    let mut observed = settings.state_width()? + settings.environment_width().unwrap_or(0);
    let cameras = settings.cameras()?;
    if let Some(image) = cameras.first() {
        if settings.flag("use_separate_rgb_encoder_per_camera")? {
            for index in 0..cameras.len() {
                add_encoder(&mut model, &format!("diffusion.rgb_encoder.{index}"), settings, image)?;
            }
        } else {
            add_encoder(&mut model, "diffusion.rgb_encoder", settings, image)?;
        }
        observed += 2 * settings.size("spatial_softmax_num_keypoints")? * cameras.len() as u64;
    }
    add_unet(&mut model, settings, observed * settings.size("n_obs_steps")?)?;
    model.groups = Some(vec![model.parameters().count()]);
    Some(model)
}

fn add_encoder(model: &mut Blueprint, root: &str, settings: Settings<'_>, image: &[u64]) -> Option<()> {
    let resnet = ResNet::named(settings.text("vision_backbone")?)?;
    let norm = if settings.flag("use_group_norm")? { Norm::Group } else { Norm::Batch };
    resnet.add_to(model, &format!("{root}.backbone"), ["0", "1", "4", "5", "6", "7"], norm);
    let keypoints = settings.size("spatial_softmax_num_keypoints")?;
    model.layer(&format!("{root}.pool.nets"), &[keypoints, resnet.channels(), 1, 1]);
    let [height, width] = seen_size(settings, image)?[..] else { return None };
    let cells = height.div_ceil(STRIDE) * width.div_ceil(STRIDE);
    model.buffer(&format!("{root}.pool.pos_grid"), &[cells, 2]).is_optional = true;
    model.layer(&format!("{root}.out"), &[2 * keypoints, 2 * keypoints]);
    Some(())
}

/// The height and width that reach the backbone.
fn seen_size(settings: Settings<'_>, image: &[u64]) -> Option<Vec<u64>> {
    if let Some(resized) = settings.sizes("resize_shape") {
        let ratio = settings.real("crop_ratio")?.min(1.0);
        return Some(resized.into_iter().map(|side| (side as f64 * ratio) as u64).collect());
    }
    settings.sizes("crop_shape").or_else(|| Some(image.get(1..)?.to_vec()))
}

fn add_unet(model: &mut Blueprint, settings: Settings<'_>, observed: u64) -> Option<()> {
    // `torch.compile` wraps the module, so its name is part of the saved names.
    let root = if settings.is_on("compile_model") { "diffusion.unet._orig_mod" } else { "diffusion.unet" };
    let step = settings.size("diffusion_step_embed_dim")?;
    let action = settings.action_width()?;
    let unet = Unet {
        kernel: settings.size("kernel_size")?,
        condition: step + observed,
        scales: settings.flag("use_film_scale_modulation")?,
    };
    model.layer(&format!("{root}.diffusion_step_encoder.1"), &[4 * step, step]);
    model.layer(&format!("{root}.diffusion_step_encoder.3"), &[step, 4 * step]);

    let widths = settings.sizes("down_dims")?;
    let mut channels = action;
    for (index, &width) in widths.iter().enumerate() {
        let level = format!("{root}.down_modules.{index}");
        unet.residual_block(model, &format!("{level}.0"), channels, width);
        unet.residual_block(model, &format!("{level}.1"), width, width);
        if index + 1 < widths.len() {
            model.layer(&format!("{level}.2"), &[width, width, 3]);
        }
        channels = width;
    }
    for index in 0..2 {
        unet.residual_block(model, &format!("{root}.mid_modules.{index}"), channels, channels);
    }
    for (index, &width) in widths.iter().rev().skip(1).enumerate() {
        let level = format!("{root}.up_modules.{index}");
        unet.residual_block(model, &format!("{level}.0"), 2 * channels, width);
        unet.residual_block(model, &format!("{level}.1"), width, width);
        model.layer(&format!("{level}.2"), &[width, width, 4]);
        channels = width;
    }
    unet.convolution(model, &format!("{root}.final_conv.0"), channels, channels);
    model.layer(&format!("{root}.final_conv.1"), &[action, channels, 1]);
    Some(())
}

impl Unet {
    fn residual_block(&self, model: &mut Blueprint, block: &str, inputs: u64, outputs: u64) {
        self.convolution(model, &format!("{block}.conv1"), inputs, outputs);
        self.convolution(model, &format!("{block}.conv2"), outputs, outputs);
        let modulation = if self.scales { 2 * outputs } else { outputs };
        model.layer(&format!("{block}.cond_encoder.1"), &[modulation, self.condition]);
        if inputs != outputs {
            model.layer(&format!("{block}.residual_conv"), &[outputs, inputs, 1]);
        }
    }

    fn convolution(&self, model: &mut Blueprint, block: &str, inputs: u64, outputs: u64) {
        model.layer(&format!("{block}.block.0"), &[outputs, inputs, self.kernel]);
        model.layer(&format!("{block}.block.1"), &[outputs]);
    }
}
