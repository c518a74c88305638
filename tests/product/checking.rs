//! Verdicts, findings and prompts.

use std::fs;
use std::path::Path;

use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

use crate::support::*;

const WEIGHTS: &str = "pretrained_model/model.safetensors";
const STATISTICS: &str = "pretrained_model/policy_preprocessor_step_3_normalizer_processor.safetensors";
const HEAD: &str = "model.action_head.weight";

fn codes(holder: &Value) -> Vec<&str> {
    list(&holder["findings"]).iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

fn tensor<'a>(tensors: &'a mut [Tensor], name: &str) -> &'a mut Tensor {
    tensors.iter_mut().find(|tensor| tensor.0 == name).unwrap()
}

fn poison(step: &Path, file: &str, name: &str, value: f32) {
    edit_tensors(&step.join(file), |all| tensor(all, name).3[..4].copy_from_slice(&value.to_le_bytes()));
}

#[test]
fn each_kind_of_fault_gives_its_finding_and_verdicts_on_its_own_checkpoint() {
    type Damage = fn(&Path);
    let cases: [(&str, [&str; 2], Damage); 19] = [
        ("config_changed", ["wrong", "wrong"], |step| {
            edit_json(&step.join("pretrained_model/policy_preprocessor.json"), |steps| {
                steps["steps"][3]["config"]["eps"] = json!(1.0)
            })
        }),
        ("config_bad_value", ["error", "ok"], |step| {
            edit_json(&step.join("pretrained_model/config.json"), |config| config["n_action_steps"] = json!(null))
        }),
        ("tensor_zeroed", ["wrong", "wrong"], |step| {
            edit_tensors(&step.join(WEIGHTS), |all| tensor(all, HEAD).3.fill(0))
        }),
        ("tensor_narrowed", ["wrong", "wrong"], |step| {
            edit_tensors(&step.join(WEIGHTS), |all| {
                *tensor(all, HEAD) = (HEAD.into(), "F16".into(), vec![6, 16], vec![1; 192])
            })
        }),
        ("resume_trains_otherwise", ["ok", "ok"], |step| {
            edit_json(&step.join("pretrained_model/train_config.json"), |config| config["batch_size"] = json!(3))
        }),
        ("processor_step_foreign", ["error", "error"], |step| {
            edit_json(&step.join("pretrained_model/policy_preprocessor.json"), |steps| {
                steps["steps"][0]["registry_name"] = json!("mine")
            })
        }),
        ("weights_unusable", ["error", "error"], |step| {
            drop(write(&step.join(WEIGHTS), &fs::read(step.join(WEIGHTS)).unwrap()[..20_000]))
        }),
        ("tensor_non_finite", ["wrong", "wrong"], |step| poison(step, WEIGHTS, HEAD, f32::INFINITY)),
        ("tensor_missing", ["wrong", "wrong"], |step| {
            edit_tensors(&step.join(WEIGHTS), |all| all.retain(|one| !one.0.contains("decoder.layers.0.linear1")))
        }),
        ("tensor_shape", ["error", "error"], |step| {
            edit_tensors(&step.join(WEIGHTS), |all| tensor(all, HEAD).2.reverse())
        }),
        ("tensor_extra", ["ok", "ok"], |step| {
            edit_tensors(&step.join(WEIGHTS), |all| all.push(floats("spare", &[1.0])))
        }),
        ("statistics_misnamed", ["wrong", "wrong"], |step| {
            edit_tensors(&step.join(STATISTICS), |all| all.iter_mut().for_each(|one| one.0.insert_str(0, "so100.")))
        }),
        ("statistic_non_finite", ["wrong", "wrong"], |step| {
            poison(step, STATISTICS, "observation.state.std", f32::NAN)
        }),
        ("statistic_differs", ["wrong", "wrong"], |step| poison(step, STATISTICS, "observation.state.mean", 77.0)),
        ("statistic_width", ["error", "error"], |step| {
            edit_tensors(&step.join(STATISTICS), |all| {
                *tensor(all, "observation.state.mean") = floats("observation.state.mean", &[0.0; 4])
            })
        }),
        ("config_changed", ["wrong", "ok"], |step| {
            edit_json(&step.join("pretrained_model/config.json"), |config| config["n_heads"] = json!(4))
        }),
        ("policy_config_unusable", ["error", "ok"], |step| {
            fs::remove_file(step.join("pretrained_model/config.json")).unwrap()
        }),
        ("training_state_unusable", ["ok", "error"], |step| fs::remove_dir_all(step.join("training_state")).unwrap()),
        ("step_mismatch", ["ok", "wrong"], |step| {
            edit_json(&step.join("training_state/training_step.json"), |state| state["step"] = json!(7))
        }),
    ];
    for (code, verdicts, damage) in cases {
        let (_folder, run) = workspace();
        damage(&run.join("checkpoints/000200"));
        age(&run);
        let ran = trainscope!("check", run, "--json");
        let report = ran.json();
        let [before, damaged, after] = list(&report["checkpoints"]) else { panic!("{report}") };
        assert!(codes(damaged).contains(&code), "{code}: {damaged:#}");
        assert_eq!([&damaged["inference"], &damaged["resume"]], verdicts, "{code}");
        assert!(codes(before).is_empty() && codes(after).is_empty(), "{code}: {report:#}");
        assert_eq!(ran.status, i32::from(verdicts != ["ok"; 2]), "{code}");
        assert_eq!(
            trainscope!("check", run.join("checkpoints/000200"), "--for", "inference").status,
            i32::from(verdicts[0] != "ok")
        );
    }
}

#[test]
fn a_last_that_is_a_copy_is_judged_by_its_own_files() {
    let (_folder, run) = workspace();
    let [newest, last] = ["000300", "last"].map(|name| run.join("checkpoints").join(name));
    copy(&newest, &last);
    poison(&last, WEIGHTS, HEAD, f32::NAN);
    age(&run);
    assert_eq!([newest, last].map(|step| trainscope!("check", step, "--for", "inference").status), [0, 1]);
}

#[test]
fn a_side_file_of_macos_in_the_dataset_breaks_the_resume() {
    let (folder, run) = workspace();
    write(&folder.path().join("data/cube_v30/data/chunk-000/._file-000.parquet"), [0, 5, 22, 7]);
    let newest = trainscope!("check", run, "--json").json()["checkpoints"][2].take();
    assert_eq!(codes(&newest), ["dataset_side_file"]);
    assert_eq!([&newest["inference"], &newest["resume"]], ["ok", "error"]);
}

#[test]
fn a_moved_run_cannot_be_judged_until_its_dataset_is_named() {
    let (folder, run) = workspace();
    let moved = folder.path().join("it's moved");
    fs::rename(run, &moved).unwrap();
    let newest = |ran: Ran| ran.json()["checkpoints"][2].take();
    assert_eq!(newest(trainscope!("check", moved, "--json"))["resume"], "unknown");
    let judged = newest(trainscope!("check", moved, "--json", "--dataset", folder.path().join("data/cube_v30")));
    assert_eq!(judged["resume"], "ok");
    let words = shlex::split(judged["commands"][0]["command"].as_str().unwrap()).unwrap();
    assert!(words.contains(&format!("--output_dir={}", moved.display())), "{words:?}");
}

#[test]
fn legal_but_unintended_settings_are_warnings() {
    let (_folder, run) = workspace();
    for step in folders(&run.join("checkpoints")) {
        for file in [STATISTICS, "pretrained_model/policy_postprocessor_step_0_unnormalizer_processor.safetensors"] {
            poison(&step, file, "observation.state.std", 0.0);
        }
        edit_json(&step.join("pretrained_model/train_config.json"), |config| {
            (config["dataset"]["eval_split"], config["eval_steps"]) = (json!(0.2), json!(0));
            (config["steps"], config["save_freq"]) = (json!(1u64 << 50), json!(1));
        });
    }
    let ran = trainscope!("check", run, "--json");
    let report = ran.json();
    assert!(
        ["constant_joint", "split_never_evaluated", "disk_will_fill"].iter().all(|code| codes(&report).contains(code)),
        "{report:#}"
    );
    assert_eq!(ran.status, 0);
}

#[test]
fn a_finding_leads_to_its_tensor_and_a_sound_checkpoint_to_its_commands() {
    let (_folder, run) = workspace();
    let mut screen = Screen::open(&[&run]);
    screen.expect("Loads and runs");
    assert!(!screen.shows("Silently wrong"));
    poison(&run.join("checkpoints/000300"), WEIGHTS, HEAD, f32::NAN);
    screen.expect("Silently wrong");
    screen.click("Show the tensor");
    screen.expect("F32 6×16 · 96");
    screen.click("Checkpoint shown");
    screen.click("Step 200");
    screen.click("Checkpoints");
    screen.expect("--config_path=outputs/train/v071_base/checkpoints/000200/pretrained_model/train_config.json");
}

#[test]
fn a_cut_task_is_found_and_rewritten_until_it_fits() {
    let mut screen = Screen::demo("overview");
    screen.click("smolvla_planned");
    screen.click("Show the prompts");
    screen.fill("Try a task of your own", &"push ".repeat(30));
    let count =
        |screen: &Screen, label| egui_kittest::kittest::Queryable::query_all_by_label(&screen.harness, label).count();
    let cut = count(&screen, "Cut");
    screen.fill("Try a task of your own", "push");
    assert_eq!(count(&screen, "Cut"), cut - 1);
    screen.click("v071_base");
    assert_eq!(count(&screen, "Prompts"), 0, "ACT takes no text");
}

#[test]
fn a_prompt_loses_the_side_that_the_tokenizer_cuts() {
    let (run, task) = (demo("outputs/train/smolvla_planned"), "one two three ".repeat(30));
    let shown = trainscope!("prompts", run, "--task", task, "--json").json();
    let whole = trainscope!("tokenize", run.join("tokenizer"), format!("{task}\n"), "--json").json();
    let (ids, limit) = (list(&whole["ids"]), shown["max_length"].as_u64().unwrap() as usize);
    assert_eq!(shown["truncation_side"], "left");
    assert_eq!(
        (list(&shown["tasks"][0]["ids"]), &shown["tasks"][0]["tokens"]),
        (&ids[ids.len() - limit..], &json!(ids.len()))
    );
}

#[test]
fn the_manual_lists_every_finding() {
    let manual = include_str!("../../docs/findings.md");
    let codes = include_str!("../../locales/en/findings.ftl")
        .lines()
        .filter_map(|line| line.strip_prefix("finding_")?.split(' ').next());
    assert_eq!(codes.filter(|code| !manual.contains(&format!("`{code}`"))).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs the samples"]
fn verdicts_agree_with_what_lerobot_did() {
    let (expected, mut disagreements) = (read_json(&samples("lerobot/faults/expected.json")), Vec::new());
    for case in list(&expected["cases"]) {
        let (folder, name) = (tempfile::tempdir().unwrap(), case["name"].as_str().unwrap());
        let made = Ran::of(
            std::process::Command::new("python3")
                .arg(samples("lerobot/faults/damage.py"))
                .arg(name)
                .arg(folder.path().join("work")),
        );
        let ran = trainscope!("check", made.out.trim(), "--json");
        let judged = &ran.json()["checkpoints"][0];
        let resume = if case["resume"] == "ok" && case["resumed_weights"] != "same" {
            json!("wrong")
        } else {
            case["resume"].clone()
        };
        let is_harmless = case["inference"] == "ok" && resume == "ok";
        if (&judged["inference"], &judged["resume"], ran.status == 0) != (&case["inference"], &resume, is_harmless) {
            disagreements.push(format!(
                "{name}: {} and {resume}, not {} and {}: {:?}",
                case["inference"],
                judged["inference"],
                judged["resume"],
                codes(judged)
            ));
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:#?}");
}

#[test]
#[ignore = "needs the samples"]
fn healthy_checkpoints_of_every_version_have_no_error() {
    for run in
        ["lerobot/runs", "lerobot/workspace/outputs/train"].into_iter().flat_map(|inner| folders(&samples(inner)))
    {
        let (expected, report) = (
            read_json(&samples("lerobot/runs").join(run.file_name().unwrap()).join("expected.json")),
            trainscope!("check", run, "--json").json(),
        );
        for judged in list(&report["checkpoints"]) {
            let known = list(&expected["checkpoints"]).iter().find(|known| known["step"] == judged["step"]).unwrap();
            // This run's loss is a hundred times its earlier level by the first save.
            let ran_away = run.ends_with("v071_diverges");
            let is_healthy = known["tensors_with_non_finite"] == 0 && known["has_optimizer_state"] == true && !ran_away;
            assert_eq!(
                list(&judged["findings"]).iter().all(|finding| finding["severity"] != "error"),
                is_healthy,
                "{judged:#}"
            );
        }
    }
}

#[test]
#[ignore = "needs the samples"]
fn prompts_have_the_ids_that_smolvla_saw() {
    let folder = samples("lerobot/configs_only/v071_smolvla");
    let (expected, shown) = (
        read_json(&folder.join("expected.json")),
        trainscope!("prompts", folder, "--dataset", samples("lerobot/datasets/cube_v30"), "--json").json(),
    );
    let tasks = |all: &Value, keys: [&str; 4]| {
        list(&all["tasks"]).iter().map(|task| keys.map(|key| task[key].clone())).collect::<Vec<_>>()
    };
    assert_eq!(
        tasks(&shown, ["task", "text", "tokens", "ids"]),
        tasks(&expected, ["task", "text_tokenized", "tokens_untruncated", "ids_seen_by_policy"])
    );
    assert!(["max_length", "truncation_side"].iter().all(|key| shown[key] == expected[key]));
}

#[test]
fn weights_alone_that_are_pointed_to_another_dataset_get_a_warning_and_stay_ok() {
    let (folder, run) = workspace();
    let model = folder.path().join("download");
    copy(&run.join("checkpoints/000300/pretrained_model"), &model);
    let warns = |dataset: &std::path::Path| {
        let ran = trainscope!("check", model, "--for", "inference", "--dataset", dataset);
        assert_eq!(ran.status, 0, "{}", ran.out);
        ran.out.contains("dataset_not_of_model")
    };
    let own = folder.path().join("data/cube_v30");
    assert!(!warns(&own));
    assert!(warns(&demo("data/so101_cams")));
    edit_json(&own.join("meta/stats.json"), |all| {
        for mean in all.as_object_mut().unwrap().values_mut().map(|figures| &mut figures["mean"][0]) {
            *mean = 500.0.into();
        }
    });
    assert!(warns(&own));
}

#[test]
fn a_model_of_the_old_layout_gets_the_command_that_migrates_it() {
    let (folder, run) = workspace();
    let model = folder.path().join("old model");
    copy(&run.join("checkpoints/000300/pretrained_model"), &model);
    assert!(!trainscope!("check", model).out.contains("--pretrained-path"));
    for file in files(&model).iter().filter(|file| file.to_string_lossy().contains("processor")) {
        fs::remove_file(file).unwrap();
    }
    edit_tensors(&model.join("model.safetensors"), |tensors| {
        tensors.push(floats("normalize_inputs.buffer_observation_state.mean", &[0.0; 6]));
    });
    age(&model);
    let refused = trainscope!("check", model).out;
    assert!(refused.contains("does not handle") && !refused.contains("--pretrained-path"), "{refused}");
    fs::remove_file(model.join("train_config.json")).unwrap();
    edit_json(&model.join("config.json"), |config| {
        config["input_features"].as_object_mut().unwrap().remove("observation.environment_state");
    });
    age(&model);
    let option = format!("--pretrained-path '{}'", model.display());
    assert!(trainscope!("check", model).out.contains(&option));
    let mut screen = Screen::open(&[&model]);
    screen.expect(" more");
    screen.harness.get_by_label_contains(" more").click();
    screen.expect(&option);
    screen.expect("Copy: Make the copy");
}

#[test]
#[ignore = "needs the samples"]
fn a_run_of_the_old_layout_is_nowhere_plainly_ok() {
    let mut screen = Screen::open(&[&samples("lerobot/workspace/outputs/train/v033_base")]);
    for tab in ["Overview", "Checkpoints", "Trials"] {
        screen.click(tab);
        screen.expect("Only in LeRobot 0.3");
        assert!(!screen.shows("OK"), "{tab}");
    }
}

#[test]
fn each_blank_of_the_robots_command_is_explained() {
    let (folder, run) = workspace();
    let model = folder.path().join("elsewhere/download");
    copy(&run.join("checkpoints/000300/pretrained_model"), &model);
    fs::remove_dir_all(folder.path().join("data")).unwrap();
    let answer = trainscope!("check", model, "--json").json();
    let blanks = list(&answer["checkpoints"][0]["commands"][0]["fill_in"]);
    assert!(blanks.len() >= 5, "{blanks:?}");
    let told = trainscope!("check", model).out;
    assert!(told.contains("also takes observation.environment_state"), "{told}");
    for blank in blanks {
        assert!(told.contains(&format!("# {}: ", blank.as_str().unwrap())), "{blank}: {told}");
    }
}

#[test]
fn a_policy_that_takes_the_environments_state_is_nowhere_said_to_run_on_the_robot() {
    let (folder, run) = workspace();
    let downloads = folder.path().join("downloads");
    for name in ["simulated", "real"] {
        copy(&run.join("checkpoints/000300/pretrained_model"), &downloads.join(name));
        fs::remove_file(downloads.join(name).join("train_config.json")).unwrap();
    }
    edit_json(&downloads.join("real/config.json"), |config| {
        config["input_features"].as_object_mut().unwrap().remove("observation.environment_state");
    });
    age(&downloads);
    assert!(trainscope!("check", downloads.join("real")).out.contains("Runs on the robot"));

    let file = folder.path().join("report.html");
    for path in [&run, &downloads.join("simulated")] {
        fs::remove_file(&file).ok();
        trainscope!("report", path, "-o", file);
        let report = fs::read_to_string(&file).unwrap();
        assert!(report.contains("This policy takes observation.environment_state"), "{report}");
        assert_eq!(report.contains("Not checked"), path != &run);
        for told in [report, trainscope!("check", path).out] {
            assert!(told.contains("Loads and runs") && !told.contains("Runs on the robot"), "{told}");
        }
    }

    let mut screen = Screen::open(&[&downloads]);
    screen.expect("Not scanned");
    screen.click("Open the run simulated");
    screen.expect("Loads and runs");
    screen.expect("OK");
    screen.press(egui::Modifiers::ALT, egui::Key::Home);
    screen.expect("Needs an input that robots lack");
    assert!(!screen.shows("OK"));
}

#[test]
fn the_warnings_of_a_run_stay_while_it_saves() {
    let (_folder, run) = workspace();
    let config = "pretrained_model/config.json";
    write(&run.join("checkpoints/000400").join(config), fs::read(run.join("checkpoints/000300").join(config)).unwrap());
    let told = trainscope!("check", run).out;
    assert!(told.contains("still_writing") && told.contains("constant_joint"), "{told}");
}

#[test]
fn the_dataset_is_pointed_to_from_the_command_that_it_fills_in() {
    let (folder, run) = workspace();
    let dataset = folder.path().join("kept/cube");
    copy(&folder.path().join("data/cube_v30"), &dataset);
    fs::remove_dir_all(folder.path().join("data")).unwrap();
    let mut screen = Screen::open(&[&run]);
    screen.click("Checkpoints");
    screen.expect("DATASET_FPS");
    screen.click("Point to its dataset, to fill in what that knows…");
    screen.answer(&dataset);
    screen.expect("--policy.path");
    assert!(!screen.shows("DATASET_FPS") && !screen.shows("Point to its dataset"));
}

#[test]
fn a_download_whose_config_has_no_type_is_found_and_fails() {
    let (folder, run) = workspace();
    let model = folder.path().join("download");
    fs::create_dir(&model).unwrap();
    for name in ["config.json", "model.safetensors"] {
        fs::copy(run.join("checkpoints/000300/pretrained_model").join(name), model.join(name)).unwrap();
    }
    edit_json(&model.join("config.json"), |config| drop(config.as_object_mut().unwrap().remove("type")));
    age(&model);
    let judged = trainscope!("check", model, "--json").json()["checkpoints"][0].take();
    assert_eq!(judged["inference"], "error");
    assert!(list(&judged["findings"]).iter().any(|one| one["file"].as_str().unwrap().ends_with("config.json")));
}
