//! Models of transformers, PEFT adapters and `Trainer` runs: their parameters and their verdicts.

use std::fs;
use std::path::{Path, PathBuf};

use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const ERROR_ICON: &str = "\u{E4F8}";
const SECRET: &str = "made-up-secret";
const QUERY: &str = "model.layers.0.self_attn.q_proj";
const TEMPLATE: &str = "{% for message in messages %}{{ message.role }}: {{ message.content }}<|end|>\n{% endfor %}";

/// `base`, the runs `full_a` and `full_b`, and `lora_a` on top of `base`.
pub fn trained() -> TempDir {
    let folder = TempDir::new().unwrap();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/trainer");
    for run in ["full_a", "full_b"] {
        copy(&fixtures.join("base"), &folder.path().join(run).join("checkpoint-8"));
    }
    copy(&fixtures, folder.path());
    for run in ["full_a", "full_b", "lora_a"] {
        // Any file that `torch.save` wrote will do for these.
        let saved = folder.path().join(run).join("checkpoint-8");
        for name in ["optimizer.pt", "scheduler.pt"] {
            fs::copy(saved.join("training_args.bin"), saved.join(name)).unwrap();
        }
    }
    age(folder.path());
    folder
}

/// The last checkpoint's verdict on inference, and the codes of what is more than a note or makes it unknown.
fn judged(path: &Path) -> (String, Vec<String>) {
    let report = trainscope!("check", path, "--json").json();
    let checked = list(&report["checkpoints"]).last().unwrap();
    let telling = list(&checked["findings"]).iter().filter(|one| one["severity"] != "note" || one["inference"] != "ok");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    (text(&checked["inference"]), telling.map(|finding| text(&finding["code"])).collect())
}

/// Changes one folder of a fresh copy, and judges it.
#[track_caller]
fn assert_judged(inner: &str, change: impl FnOnce(&Path), verdict: &str, codes: &[&str]) {
    let folder = trained();
    let path = folder.path().join(inner);
    change(&path);
    age(folder.path());
    assert_eq!(judged(&path), (verdict.to_owned(), codes.iter().map(|code| (*code).to_owned()).collect()));
}

fn set(file: PathBuf, key: &str, value: Value) {
    edit_json(&file, |content| content[key] = value);
}

fn setting(file: &str, key: &str, value: Value) -> impl FnOnce(&Path) {
    move |folder| set(folder.join(file), key, value)
}

fn add_token(model: &Path, text: &str, is_special: bool) {
    let token = json!({ "id": 400, "content": text, "special": is_special, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false });
    edit_json(&model.join("tokenizer.json"), |tokenizer| tokenizer["added_tokens"].as_array_mut().unwrap().push(token));
}

fn resize(model: &Path, rows: u64) {
    set(model.join("config.json"), "vocab_size", json!(rows));
    edit_tensors(&model.join("model.safetensors"), |tensors| {
        let embedding = tensors.iter_mut().find(|tensor| tensor.0.contains("embed_tokens")).unwrap();
        embedding.2[0] = rows;
        embedding.3 = embedding.3.iter().copied().cycle().take(rows as usize * 64).collect();
    });
}

/// Its turns end with `<|end|>`, id 400, while the tokenizer's own end stays 0.
pub fn teach_to_chat(model: &Path, stops: Value) {
    add_token(model, "<|end|>", true);
    resize(model, 448);
    write(&model.join("chat_template.jinja"), TEMPLATE);
    set(model.join("generation_config.json"), "eos_token_id", stops);
}

pub fn shard(model: &Path) {
    let (tensors, mut index) = (read_tensors(&model.join("model.safetensors")), json!({ "weight_map": {} }));
    for (place, part) in tensors.chunks(6).enumerate() {
        let name = format!("model-0000{}-of-00002.safetensors", place + 1);
        write_tensors(&model.join(&name), part);
        part.iter().for_each(|tensor| index["weight_map"][&tensor.0] = json!(name));
    }
    write(&model.join("model.safetensors.index.json"), index.to_string());
}

fn shown(run: &Path, label: &str) -> Option<String> {
    let found = trainscope!("inspect", run, "--json").json();
    let mut rows = list(&found["runs"][0]["params"]).iter().flat_map(|card| list(&card["rows"]));
    rows.find(|row| row["label"] == label).map(|row| row["value"].as_str().unwrap().to_owned())
}

#[test]
fn a_trainers_parameters_are_shown_and_compared_and_a_cut_file_costs_its_own() {
    let folder = trained();
    let [a, b, lora] = ["full_a", "full_b", "lora_a"].map(|run| folder.path().join(run));
    let values = ["learning_rate", "lr_scheduler_type", "attention_dropout"].map(|label| shown(&b, label).unwrap());
    assert_eq!(values, ["3e-05", "cosine", "0.125"]);
    assert_eq!(shown(&lora, "lora_alpha").unwrap(), "8");
    let changed = trainscope!("diff", &a, &b, "--json").json();
    let keys: Vec<_> = list(&changed["changed"]).iter().map(|change| change["key"].as_str().unwrap()).collect();
    assert!(keys.contains(&"learning_rate") && keys.contains(&"config.attention_dropout") && !keys.contains(&"seed"));

    let arguments = b.join("checkpoint-8/training_args.bin");
    write(&arguments, &fs::read(&arguments).unwrap()[..700]);
    assert_eq!((shown(&b, "learning_rate"), shown(&b, "attention_dropout")), (None, Some("0.125".into())));
    assert!(trainscope!("inspect", &b).err.contains("training_args.bin"));
    trainscope!("diff", &a, &b).assert_refused(&["training_args.bin"]);
}

#[test]
fn the_order_of_an_adapters_targets_is_no_difference() {
    let folder = trained();
    let [one, other] = ["lora_a", "lora_b"].map(|run| folder.path().join(run));
    copy(&one, &other);
    set(one.join("checkpoint-8/adapter_config.json"), "target_modules", json!(["q_proj", "v_proj"]));
    set(other.join("checkpoint-8/adapter_config.json"), "target_modules", json!(["v_proj", "q_proj"]));
    assert_eq!(trainscope!("diff", &one, &other, "--json").json()["changed"], json!([]));
}

#[test]
fn the_hub_token_leaves_by_no_route() {
    let folder = trained();
    let [a, b, report] = ["full_a", "full_b", "report.html"].map(|name| folder.path().join(name));
    let holds_it = |run: &&PathBuf| {
        String::from_utf8_lossy(&fs::read(run.join("checkpoint-8/training_args.bin")).unwrap()).contains(SECRET)
    };
    let run = [&a, &b].into_iter().find(holds_it).unwrap();
    let lora = folder.path().join("lora_a");
    let diff = trainscope!("diff", run, &lora, "--json");
    assert!(diff.out.contains("<HUB_TOKEN>"));
    for ran in [diff, trainscope!("inspect", run, "--verbose"), trainscope!("report", &a, &b, &lora, "-o", &report)] {
        assert!(ran.status == 0 && !(ran.out + &ran.err).contains(SECRET));
    }
    let report = fs::read_to_string(&report).unwrap();
    assert!(report.contains("learning_rate") && !report.contains(SECRET));

    let mut window = Screen::open(&[run]);
    window.click("Parameters");
    window.expect("learning_rate");
    window.click("Whole file");
    window.fill("Search keys and values", "hub_token");
    window.expect("<HUB_TOKEN>");
    assert!(!window.shows(SECRET));
}

#[test]
fn sound_models_raise_no_alarm() {
    for inner in ["base", "full_a", "lora_a"] {
        assert_judged(inner, |_| {}, "ok", &[]);
    }
    assert_judged("base", |model| resize(model, 512), "ok", &[]);
    assert_judged("base", |model| teach_to_chat(model, json!([0, 400])), "ok", &[]);
    assert_judged("base", setting("config.json", "eos_token_id", json!(7)), "ok", &[]);
    assert_judged("base", setting("config.json", "pad_token_id", json!(-1)), "ok", &[]);
    let sharded = |model: &Path| {
        shard(model);
        fs::remove_file(model.join("model.safetensors")).unwrap();
    };
    assert_judged("base", sharded, "ok", &[]);
    let undeclared = |model: &Path| {
        fs::remove_file(model.join("tokenizer_config.json")).unwrap();
        set(model.join("config.json"), "eos_token_id", json!(7));
        set(model.join("generation_config.json"), "eos_token_id", json!(7));
    };
    assert_judged("base", undeclared, "unknown", &["end_unknown"]);
    let encoder = |model: &Path| {
        set(model.join("config.json"), "architectures", json!(["LlamaModel"]));
        set(model.join("generation_config.json"), "eos_token_id", json!(7));
    };
    assert_judged("base", encoder, "ok", &[]);
}

#[test]
fn a_model_that_never_stops_is_caught() {
    let other_end = || setting("generation_config.json", "eos_token_id", json!(7));
    assert_judged("base", other_end(), "wrong", &["never_stops"]);
    assert_judged("full_a/checkpoint-8", other_end(), "wrong", &["never_stops"]);
    assert_judged("lora_a", |run| other_end()(&run.with_file_name("base")), "wrong", &["never_stops"]);
    assert_judged("base", |model| drop(write(&model.join("generation_config.json"), "{}")), "wrong", &["never_stops"]);
    let foreign_template = |model: &Path| drop(write(&model.join("chat_template.jinja"), TEMPLATE));
    assert_judged("base", foreign_template, "unknown", &["turn_without_end"]);
    let by_config = |model: &Path| {
        fs::remove_file(model.join("generation_config.json")).unwrap();
        set(model.join("config.json"), "eos_token_id", json!(7));
    };
    assert_judged("base", by_config, "wrong", &["never_stops"]);
    assert_judged("base", |model| teach_to_chat(model, json!(0)), "unknown", &["turn_end_unheeded"]);
    assert_judged("base", |model| teach_to_chat(model, json!(400)), "ok", &["end_token_unheeded"]);
}

#[test]
fn the_tokenizer_and_the_config_are_held_to_the_embedding() {
    assert_judged("base", |model| add_token(model, "gripper", false), "error", &["tokenizer_too_large"]);
    assert_judged(
        "base",
        setting("tokenizer_config.json", "pad_token", json!("[PAD]")),
        "ok",
        &["tokenizer_too_large"],
    );
    assert_judged("base", |model| resize(model, 1000), "unknown", &["tokenizer_too_small"]);
    assert_judged("base", setting("config.json", "vocab_size", json!(401)), "error", &["vocab_size_differs"]);
    assert_judged("base", setting("config.json", "pad_token_id", json!(400)), "error", &["padding_beyond_embedding"]);
    assert_judged(
        "base",
        |model| fs::remove_file(model.join("tokenizer.json")).unwrap(),
        "unknown",
        &["tokenizer_absent"],
    );
}

#[test]
fn the_weights_are_held_to_the_config_and_the_index() {
    assert_judged("base", setting("config.json", "num_hidden_layers", json!(2)), "wrong", &["tensor_missing"]);
    assert_judged("base", setting("config.json", "tie_word_embeddings", json!(false)), "wrong", &["tensor_missing"]);
    assert_judged("base", setting("config.json", "intermediate_size", json!(8)), "error", &["tensor_shape"; 3]);
    assert_judged("base", setting("config.json", "model_type", json!("other")), "unknown", &["model_unverified"]);
    assert_judged(
        "base",
        |model| drop(write(&model.join("config.json"), "{")),
        "error",
        &["policy_config_unusable", "model_unverified"],
    );
    assert_judged("base", shard, "ok", &["shards_unused"]);
    let without_a_shard = |model: &Path| {
        shard(model);
        for name in ["model.safetensors", "model-00002-of-00002.safetensors"] {
            fs::remove_file(model.join(name)).unwrap();
        }
    };
    assert_judged("base", without_a_shard, "error", &["weights_unusable"]);
    let zeroed = |model: &Path| {
        edit_tensors(&model.join("model.safetensors"), |all| {
            all.iter_mut().find(|one| one.0.starts_with(QUERY)).unwrap().3.fill(0)
        });
    };
    assert_judged("base", zeroed, "wrong", &["tensor_zeroed"]);
}

#[test]
fn an_adapter_is_held_to_its_base_and_its_config() {
    const ADAPTER: &str = "lora_a/checkpoint-8";
    let tensors = |change: fn(&mut Vec<Tensor>)| {
        move |saved: &Path| edit_tensors(&saved.join("adapter_model.safetensors"), change)
    };
    assert_judged(ADAPTER, setting("adapter_config.json", "r", json!(8)), "error", &["tensor_shape"]);
    assert_judged(
        ADAPTER,
        setting("adapter_config.json", "target_modules", json!(["q_proj", "v_proj"])),
        "wrong",
        &["adapter_of_other_base"],
    );
    assert_judged(
        ADAPTER,
        setting("adapter_config.json", "base_model_name_or_path", json!("some/model")),
        "unknown",
        &["base_model_elsewhere"],
    );
    assert_judged(ADAPTER, tensors(|all| all[1].3.fill(0)), "wrong", &["adapter_without_effect"]);
    assert_judged(ADAPTER, tensors(Vec::clear), "wrong", &["adapter_without_effect"]);
    assert_judged(
        ADAPTER,
        tensors(|all| all.iter_mut().for_each(|one| one.0 = one.0.replace(".0.", ".5."))),
        "wrong",
        &["adapter_of_other_base"],
    );
    let narrower = tensors(|all| {
        all[0].2[1] = 8;
        all[0].3.truncate(128);
    });
    assert_judged(ADAPTER, narrower, "error", &["adapter_of_other_base"]);
}

#[test]
fn a_lone_adapter_finds_its_base_in_the_hub_cache() {
    let (folder, cache) = (trained(), TempDir::new().unwrap());
    let adapter = folder.path().join("adapter");
    for name in ["adapter_config.json", "adapter_model.safetensors"] {
        write(&adapter.join(name), fs::read(folder.path().join("lora_a/checkpoint-8").join(name)).unwrap());
    }
    assert_eq!(judged(&adapter).0, "ok");
    set(adapter.join("adapter_config.json"), "base_model_name_or_path", json!("some/model"));
    assert_eq!(judged(&adapter).0, "unknown");
    copy(&folder.path().join("base"), &cache.path().join("models--some--model/snapshots/0a"));
    let ran = Ran::of(binary().env("HF_HUB_CACHE", cache.path()).args(["check", "--for", "inference"]).arg(&adapter));
    assert_eq!(ran.status, 0, "{}", ran.out);
}

#[test]
fn a_resume_needs_the_optimizer_and_the_scheduler_whole() {
    let folder = trained();
    let saved = folder.path().join("full_a/checkpoint-8");
    let resume = || {
        age(&saved);
        trainscope!("check", &saved, "--json").json()["checkpoints"][0]["resume"].clone()
    };
    assert_eq!(resume(), "ok");
    fs::remove_file(saved.join("scheduler.pt")).unwrap();
    assert_eq!(resume(), "wrong");
    write(&saved.join("scheduler.pt"), &fs::read(saved.join("optimizer.pt")).unwrap()[..900]);
    assert_eq!(resume(), "error");
}

#[test]
fn a_trainers_final_model_is_judged_after_its_checkpoints() {
    let folder = trained();
    let run = folder.path().join("full_a");
    copy(&folder.path().join("base"), &run);
    set(run.join("generation_config.json"), "eos_token_id", json!(7));
    let report = trainscope!("check", &run, "--json").json();
    let verdicts: Vec<_> =
        list(&report["checkpoints"]).iter().map(|one| json!([one["step"], one["inference"]])).collect();
    assert_eq!(verdicts, [json!([8, "ok"]), json!([null, "wrong"])]);
    assert_eq!(shown(&run, "learning_rate").unwrap(), "0.0005");
}

#[test]
fn a_model_in_a_folder_of_the_run_is_judged_with_it() {
    for (run, name) in [("full_a", "final"), ("lora_a", "merged")] {
        let folder = trained();
        let run = folder.path().join(run);
        copy(&folder.path().join("base"), &run.join(name));
        age(&run);
        let sound = trainscope!("check", &run, "--json");
        assert_eq!((sound.status, &sound.json()["copies"][0]["inference"]), (0, &json!("ok")), "{}", sound.out);
        let mut window = Screen::open(&[&run]);
        set(run.join(name).join("generation_config.json"), "eos_token_id", json!(7));
        window.expect("will not stop generating");
        assert_eq!(trainscope!("check", &run).status, 1);
        age(&run);
        let mut home = Screen::open(&[folder.path()]);
        home.expect("will not stop generating");
        assert!(home.paints(ERROR_ICON), "the list of runs does not mark it");
        home.click(&format!("Open the run {}", run.file_name().unwrap().display()));
        home.expect("Faulty checkpoint");
        home.expect("will not stop generating");
    }
}

#[test]
fn the_window_opens_a_model_as_a_run_and_follows_its_files() {
    let folder = trained();
    let model = folder.path().join("base");
    let mut window = Screen::open(&[&model]);
    window.expect("Inference");
    assert!(!window.shows("robot") && !window.shows("Curves"));
    set(model.join("generation_config.json"), "eos_token_id", json!(7));
    window.expect("will not stop generating");
}

#[test]
fn home_gives_a_models_verdict_and_warns_of_one_that_may_not_stop() {
    let folder = trained();
    let model = folder.path().join("base");
    teach_to_chat(&folder.path().join("full_a/checkpoint-8"), json!(0));
    age(folder.path());
    let mut window = Screen::open(&[&model, &folder.path().join("full_a")]);
    window.click("Home");
    window.expect("May not stop");
    assert!(window.shows("Needs attention  1") && window.paints("Model") && !window.shows("Unknown"));
    set(model.join("generation_config.json"), "eos_token_id", json!(7));
    window.expect("Silently wrong");
}

#[test]
fn a_corpus_is_counted_with_the_tokenizer_of_an_open_model() {
    let folder = trained();
    let corpus = write(&folder.path().join("two.txt"), format!("{}\n{}\n", "a".repeat(34), "b".repeat(44)));
    let mut window = Screen::open(&[&folder.path().join("base")]);
    window.harness.event(egui::Event::Paste(corpus.display().to_string()));
    window.expect("these figures count characters");
    window.expect("Median 39 characters");
    assert!(!window.shows("P50"));
    window.click("Use the tokenizer of base");
    window.expect("Median 39 characters");
    assert!(!window.shows("these figures count characters"));
    window.click("Vocabulary");
    window.click("Vocabulary: by character");
    window.click("Add a vocabulary…");
    window.answer(&crate::tokenizing::tiny("tokenizer.json"));
    window.expect("Median 39 characters");
    assert!(!window.shows("these figures count characters"));
}

#[test]
fn a_short_trainer_run_has_whole_steps_no_smoothing_and_only_the_axes_that_it_logged() {
    let folder = trained();
    let mut window = Screen::open(&[&folder.path().join("full_a")]);
    window.click("Curves");
    window.fill("Filter charts", "train/loss");
    window.click("Enlarge");
    assert!(window.paints("Epoch") && !window.paints("Minutes"));
    assert!(window.paints("7") && !window.paints("7.5"));
    window.harness.get_by_label("Chart of train/loss").hover();
    window.expect("full_a · Step");
    assert!(!window.shows("As logged, before smoothing"));
}

#[test]
fn the_table_of_all_runs_leads_with_training_arguments() {
    let folder = trained();
    let runs = ["full_a", "full_b", "base"].map(|name| folder.path().join(name));
    for (id, model) in ["full_a/checkpoint-8", "full_b/checkpoint-8", "base"].into_iter().enumerate() {
        set(folder.path().join(model).join("config.json"), "bos_token_id", json!(id));
    }
    age(folder.path());
    let mut window = Screen::open(&[&runs[0], &runs[1], &runs[2]]);
    window.harness.set_size(egui::vec2(4000.0, 600.0));
    window.click("full_a");
    window.click("All runs");
    window.expect("config.bos_token_id");
    let left = |key: &str| window.harness.get_by_label(key).rect().left();
    assert!(left("learning_rate") < left("config.bos_token_id"));
}
