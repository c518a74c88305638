//! Holds the table to real configs, and the parser to what LeRobot's does.

use super::*;

const TRAINED: &str =
    include_str!("../../../assets/demo/outputs/train/v071_base/checkpoints/000100/pretrained_model/train_config.json");

fn edited(from: &str, to: &str) -> Json {
    assert!(TRAINED.contains(from), "{from}");
    Json::parse(&TRAINED.replacen(from, to, 1)).unwrap()
}

fn objections(from: &str, to: &str) -> Vec<Objection> {
    Release::V0_7_1.parse_train_config(&edited(from, to)).objections
}

#[test]
fn a_saved_config_names_its_release_and_meets_no_objection() {
    let config = Json::parse(TRAINED).unwrap();
    let origin = Origin::of_train_config(&config).unwrap();
    assert_eq!((origin.oldest, origin.newest, origin.looks_newer), (Release::V0_7_1, Release::V0_7_1, false));
    assert_eq!(Release::V0_7_1.parse_train_config(&config).objections, []);
    assert!(Release::V0_4_4.parse_train_config(&config).unknown_keys().any(|key| key == "trackio"));
    assert_eq!(Origin::of_train_config(&Json::parse(r#"{"steps": 5, "policy": {"type": "act"}}"#).unwrap()), None);
}

#[test]
fn values_are_converted_and_refused_as_lerobot_does() {
    assert_eq!(objections(r#""n_heads": 2"#, r#""n_heads": "2""#), []);
    for bad in ["2.0", "null", r#""two""#, "[2]"] {
        let found = objections(r#""n_heads": 2"#, &format!(r#""n_heads": {bad}"#));
        assert!(matches!(&found[0], Objection::BadValue { key, .. } if key == "policy.n_heads"), "{bad}");
    }
    let [Objection::Refused { condition, values }] = &objections(r#""n_heads": 2"#, r#""n_heads": 3"#)[..] else {
        panic!("3 does not divide 16")
    };
    assert_eq!((condition.as_str(), values[1].0.as_str()), ("(dim_model % n_heads) != 0", "policy.n_heads"));
}

#[test]
fn a_slip_is_told_from_a_newer_release() {
    let slip = objections(r#""batch_size""#, r#""batch_sise""#);
    assert_eq!(slip, [Objection::UnknownKey { key: "batch_sise".into(), similar: Some("batch_size".into()) }]);
    let looks_newer = |keys: &str| {
        Origin::of_train_config(&edited(r#""job_name""#, &format!(r#"{keys}, "job_name""#))).unwrap().looks_newer
    };
    assert!(looks_newer(r#""profiler": null, "warm_restart": false"#));
    assert!(!looks_newer(r#""profiler": null"#));
}

#[test]
fn no_release_objects_to_the_defaults_of_the_common_policies() {
    for schema in &TABLE.schemas {
        for name in ["act", "diffusion", "smolvla", "pi0", "vqbet", "tdmpc"] {
            let parsed = schema.release.parse_policy(&Json::parse(&format!(r#"{{"type": "{name}"}}"#)).unwrap());
            assert_eq!(parsed.objections, [], "{} {name}", schema.release);
            assert!(parsed.config["n_obs_steps"].count().is_some());
        }
    }
}
