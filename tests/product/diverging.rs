//! Where two recorded runs part.

use std::fs;

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::*;

const FAULT: &str = "Functional.gelu.0.forward";

fn cells(steps: &Value) -> impl Iterator<Item = (&String, &String, &Value)> {
    steps
        .as_object()
        .unwrap()
        .iter()
        .flat_map(|(step, ranks)| ranks.as_object().unwrap().iter().map(move |(rank, cell)| (step, rank, cell)))
}

#[test]
fn dumps_are_compared_at_any_depth() {
    for depth in ["", "step1", "step1/rank1", "step1/rank1/dump.json"] {
        let ran = trainscope!(
            "diverge",
            demo("dumps/target").iter().chain(std::path::Path::new(depth)).collect::<std::path::PathBuf>(),
            demo("dumps/golden"),
            "--json"
        );
        let root = &ran.json()["root_cause"];
        assert_eq!(
            (ran.status, &root["step"], &root["ranks"], &root["api"]),
            (1, &json!(1), &json!([1]), &json!(FAULT)),
            "{depth}"
        );
    }
    assert_eq!(trainscope!("diverge", demo("dumps/target/step0"), demo("dumps/golden/step0")).status, 0);
}

#[test]
fn the_box_is_as_wide_in_chinese() {
    for lang in ["en", "zh-CN"] {
        let printed = trainscope!("diverge", demo("dumps"), "--lang", lang).out;
        let widths: Vec<_> =
            printed.lines().filter(|line| line.starts_with(['|', '+'])).map(UnicodeWidthStr::width).collect();
        assert!(widths.len() > 10 && widths.iter().all(|width| *width == 147), "{printed}");
    }
}

#[test]
fn a_missing_rank_and_a_cut_file_are_named_and_the_rest_is_compared() {
    let folder = tempfile::tempdir().unwrap();
    copy(&demo("dumps"), folder.path());
    fs::remove_dir_all(folder.path().join("golden/step0/rank0")).unwrap();
    let cut = folder.path().join("target/step0/rank1/dump.json");
    write(&cut, &fs::read(&cut).unwrap()[..9000]);
    let ran = trainscope!("diverge", folder.path(), "--json");
    assert!(ran.err.contains("step0/rank0") && ran.err.contains(cut.to_str().unwrap()), "{}", ran.err);
    assert_eq!(
        [&ran.json()["steps"]["step0"]["rank1"]["verdict"], &ran.json()["root_cause"]["api"]],
        ["incomplete", FAULT]
    );
    trainscope!("diverge", write(&folder.path().join("compare_1.vis.db"), ""))
        .assert_refused(&["compare_1.vis.db", "dump"]);
}

#[test]
fn a_result_as_a_spreadsheet_saves_it_gives_the_same_call() {
    let rows = "NPU Name,Bench Name,NPU Dtype,Bench Dtype,NPU Tensor Shape,Bench Tensor Shape,NPU MD5,BENCH MD5
Distributed.recv.0.forward.input.0,Distributed.recv.0.forward.input.0,torch.float32,torch.float32,[2],[2],aa,bb
Torch.mm.0.forward.input.0,Torch.mm.0.forward.input.0,torch.float32,torch.float32,[2],[2],00001234,1234
Torch.mm.0.forward.output.0,Torch.mm.0.forward.output.0,torch.float32,torch.float32,[2],[2],cc,dd
";
    let folder = tempfile::tempdir().unwrap();
    for text in [rows.to_owned(), format!("\u{feff}Results\r\n\r\n{}", rows.replace(',', ";").replace('\n', "\r\n"))] {
        let root =
            &trainscope!("diverge", write(&folder.path().join("rank3.csv"), text), "--json").json()["root_cause"];
        assert_eq!(
            (&root["api"], &root["arg"], &root["ranks"]),
            (&json!("Torch.mm.0.forward"), &json!("output.0"), &json!([3]))
        );
    }
    let cut = write(&folder.path().join("rank3.csv"), &rows[..rows.len() - 20]);
    assert!(trainscope!("diverge", cut).err.contains("breaks off in the row at line 4"));
}

#[test]
fn an_exclusion_moves_the_answer_without_reading_again() {
    let folder = tempfile::tempdir().unwrap();
    copy(&demo("dumps"), folder.path());
    let mut screen = Screen::open(&[&folder.path().join("target"), &folder.path().join("golden")]);
    let headline = format!("{FAULT} gives a different output.0");
    screen.expect(&headline);
    fs::remove_dir_all(folder.path().join("golden")).unwrap();
    screen.expect("Read them again");
    screen.click("Exclude all like it");
    screen.expect("Functional.gelu (your exclusion)");
    assert!(!screen.shows(&headline));
    screen.click("Compare Functional.gelu again");
    screen.expect(&headline);
    screen.click("Step 1, rank 0: Received from rank 1");
    screen.expect("Distributed.all_reduce.0.forward");
    screen.click("Save the report…");
    screen.answer(&folder.path().join("report.txt"));
    assert!(fs::read_to_string(folder.path().join("report.txt")).unwrap().contains(&headline));
}

#[test]
#[ignore = "needs the samples"]
fn every_pair_gives_its_verdicts_and_root_cause() {
    for pair in folders(&samples("msprobe/pairs")) {
        let (expected, ran) = (
            read_json(&pair.join("expected.json")),
            trainscope!("diverge", pair.join("target"), pair.join("golden"), "--json"),
        );
        let shown = ran.json();
        let holds = |ours: &Value, theirs: &Value| {
            theirs
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| assert_eq!(&ours[key], value, "{key} in {pair:?}"))
        };
        holds(&shown["root_cause"], &expected["root_cause"]);
        assert_eq!(ran.status == 0, expected["root_cause"].is_null(), "{pair:?}");
        assert_eq!(cells(&shown["steps"]).count(), cells(&expected["steps"]).count());
        cells(&expected["steps"]).for_each(|(step, rank, cell)| holds(&shown["steps"][step][rank], cell));
    }
}

#[test]
#[ignore = "needs the samples"]
fn comparison_results_give_the_first_calls_of_their_dumps() {
    for results in folders(&samples("msprobe/pairs"))
        .iter()
        .flat_map(|pair| ["compare", "compare_xlsx"].map(|name| pair.join(name)))
        .filter(|results| results.exists())
    {
        let (expected, ran) =
            (read_json(&results.with_file_name("expected.json")), trainscope!("diverge", results, "--json"));
        if folders(&results).is_empty() {
            ran.assert_refused(&[".vis.db"]);
            continue;
        }
        for (step, rank, cell) in cells(&ran.json()["steps"]) {
            assert_eq!(cell["first"], expected["steps"][step][rank]["first"], "{results:?} {step} {rank}");
        }
    }
}

#[test]
#[ignore = "needs the samples"]
fn public_dumps_are_identical_to_themselves() {
    for dump in folders(&samples("msprobe/public")) {
        let shown = trainscope!("diverge", dump, dump, "--json").json();
        assert_eq!(
            cells(&shown["steps"]).map(|(.., cell)| &cell["verdict"]).collect::<Vec<_>>(),
            ["identical"],
            "{dump:?}"
        );
        assert_eq!(shown["checksums"], false);
    }
}

#[test]
fn dumps_without_calls_are_not_called_identical() {
    let folder = tempfile::tempdir().unwrap();
    let dump =
        write(&folder.path().join("step0/rank0/dump.json"), r#"{"task": "statistics", "level": "L1", "data": {}}"#);
    trainscope!("diverge", dump, dump).assert_refused(&["dump.json", "no calls"]);
}

#[test]
#[ignore = "needs the samples"]
fn statistics_that_agree_are_rounded() {
    let pair = samples("msprobe/pairs/stats_only_L1");
    let mut screen = Screen::open(&[&pair.join("target"), &pair.join("golden")]);
    screen.expect("Max\u{a0}0.818 · Min\u{a0}-1.325");
    assert!(!screen.shows("0.81798"));
}
