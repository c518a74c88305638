//! Each listing is a config, then the state dict that LeRobot 0.7.1 builds from it on PyTorch's meta device.
//! In a name, `a|b` and `0-17` stand for one tensor each.

use super::*;
use crate::core::release::Release;

const ACT: &str = include_str!("listings/act.txt");
const DIFFUSION: &str = include_str!("listings/diffusion.txt");
const SMOLVLA: &str = include_str!("listings/smolvla.txt");
const PI0: &str = include_str!("listings/pi0.txt");
const LISTINGS: [&str; 9] = [
    ACT,
    DIFFUSION,
    SMOLVLA,
    PI0,
    include_str!("listings/act_resnet50.txt"),
    include_str!("listings/diffusion_compiled.txt"),
    include_str!("listings/smolvla_narrow.txt"),
    include_str!("listings/pi05.txt"),
    include_str!("listings/pi0_fast.txt"),
];

struct Listing {
    config: Json,
    shapes: Shapes,
    parameters: usize,
}

fn expand(pattern: &str) -> Vec<String> {
    let mut names = vec![String::new()];
    for segment in pattern.split('.') {
        let choices: Vec<String> = match segment.strip_prefix("0-") {
            Some(last) => (0..=last.parse::<u32>().unwrap()).map(|index| index.to_string()).collect(),
            None => segment.split('|').map(String::from).collect(),
        };
        names = names.iter().flat_map(|start| choices.iter().map(move |choice| format!("{start}.{choice}"))).collect();
    }
    names.iter().map(|name| name[1..].to_owned()).collect()
}

fn read(text: &str) -> Listing {
    let (config, rows) = text.split_once('\n').unwrap();
    let mut listing = Listing { config: Json::parse(config).unwrap(), shapes: Shapes::new(), parameters: 0 };
    for row in rows.lines() {
        let [kind, pattern, shape] = row.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
        for name in expand(pattern) {
            listing.shapes.insert(name, serde_json::from_str(shape).unwrap());
            listing.parameters += usize::from(kind == "parameter");
        }
    }
    listing
}

fn with(config: &Json, key: &str, value: &str) -> Json {
    Json::Object([config.entries(), &[(key.to_owned(), Json::parse(value).unwrap())]].concat())
}

fn fit(config: &Json, stored: &Shapes) -> Fit {
    let shapes = Loader::of(config, None).shapes(stored.iter());
    Fit::of(&blueprint(config, &shapes).unwrap(), &shapes)
}

#[test]
fn blueprints_are_what_lerobot_builds() {
    for listing in LISTINGS.map(read) {
        let model = blueprint(&listing.config, &Shapes::new()).unwrap();
        assert_eq!(Fit::of(&model, &listing.shapes), Fit::default(), "{}", listing.config);
        assert_eq!((model.parts.len(), model.parameters().count()), (listing.shapes.len(), listing.parameters));
    }
}

#[test]
fn an_edit_shows_as_another_shape_a_gap_or_a_part_left_out() {
    let edits = [
        (ACT, "n_encoder_layers", "3", [false, false, true]),
        (ACT, "vision_backbone", "\"resnet34\"", [false, true, false]),
        (ACT, "dim_model", "\"512\"", [false; 3]),
        (ACT, "use_vae", "false", [false; 3]),
        (DIFFUSION, "use_group_norm", "true", [false, false, true]),
        (DIFFUSION, "crop_shape", "[84, 84]", [true, false, false]),
        (DIFFUSION, "crop_shape", "[98, 129]", [false; 3]),
        (DIFFUSION, "compile_model", "true", [false, true, false]),
        (SMOLVLA, "num_vlm_layers", "8", [false, false, true]),
        (SMOLVLA, "num_vlm_layers", "20", [false, true, false]),
        (SMOLVLA, "compile_model", "true", [false; 3]),
        (PI0, "max_state_dim", "16", [true, false, false]),
    ];
    for (text, key, value, expected) in edits {
        let listing = read(text);
        let fit = fit(&with(&listing.config, key, value), &listing.shapes);
        let found = [!fit.misshapen.is_empty(), !fit.missing.is_empty(), !fit.left_out.is_empty()];
        assert_eq!(found, expected, "{key} {value}");
    }
}

#[test]
fn another_language_model_is_measured_from_the_weights() {
    let mut listing = read(SMOLVLA);
    let config = with(&listing.config, "vlm_model_name", "\"mine\"");
    assert_eq!(fit(&config, &listing.shapes), Fit::default());
    let lost = "model.vlm_with_expert.vlm.model.text_model.layers.3.mlp.up_proj.weight";
    listing.shapes.remove(lost);
    assert_eq!(fit(&config, &listing.shapes).missing, [lost]);
}

#[test]
fn pi_takes_older_names_and_a_tied_tensor_once() {
    let listing = read(PI0);
    let older = |name: &str| {
        name["model.".len()..].replace("vision_tower.", "vision_tower.vision_model.").replace("action_time", "time")
    };
    for dropped in [pi::HEAD, pi::EMBEDDING] {
        let kept = listing.shapes.iter().filter(|(name, _)| *name != dropped);
        let stored = kept.map(|(name, shape)| (older(name), shape.clone())).collect();
        assert_eq!(fit(&listing.config, &stored), Fit::default());
    }
    assert_eq!(Loader::of(&listing.config, Some(Release::V0_3_3)).strictness, Strictness::Lenient);
}

#[test]
fn absurd_sizes_describe_no_model_and_never_panic() {
    for listing in LISTINGS.map(read) {
        for (key, _) in listing.config.entries() {
            for value in ["1e30", "-1", "0", "1048576", "null", "[]", "[1048576, 1048576]"] {
                let model = blueprint(&with(&listing.config, key, value), &Shapes::new());
                assert!(model.is_none_or(|model| model.parts.len() < 10_000), "{key} {value}");
            }
        }
    }
}
