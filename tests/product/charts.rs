//! What a chart shows and marks, read from the SVG that it saves.

use std::path::Path;

use egui_kittest::kittest::Queryable;
use serde_json::json;

use crate::support::*;

fn saved_svg(screen: &mut Screen, path: &Path) -> String {
    screen.expect("Save the chart");
    screen.harness.get_all_by_label("Save the chart").next().unwrap().click();
    screen.click("Save as SVG");
    screen.answer(path);
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn an_explosion_is_marked_and_does_not_set_the_range() {
    let (folder, run) = workspace();
    let log = std::fs::read_to_string(run.join("train.log")).unwrap();
    let (before, after) = log.split_at(log.find("step:150 ").unwrap());
    write(&run.join("train.log"), before.to_owned() + &after.replacen(" loss:", " loss:900000", 1));
    let mut screen = Screen::open(&[&run]);
    screen.click("Curves");
    let fitted = saved_svg(&mut screen, &folder.path().join("fitted.svg"));
    for words in [">up to 9,000,00", ">2<", ">finished<", ">v071_base<"] {
        assert!(fitted.contains(words), "no {words} in {fitted}");
    }
    screen.click("Outliers");
    let whole = saved_svg(&mut screen, &folder.path().join("whole.svg"));
    assert!(whole.contains("M</text>") && !whole.contains("up to"), "{whole}");
}

#[test]
fn trackios_memory_is_a_curve() {
    let (folder, run) = workspace();
    for config in files(&run).iter().filter(|file| file.ends_with("train_config.json")) {
        edit_json(config, |config| config["trackio"]["run_name"] = json!("arm"));
    }
    std::fs::create_dir(folder.path().join("trackio")).unwrap();
    let database = rusqlite::Connection::open(folder.path().join("trackio/lerobot.db")).unwrap();
    let rows = r#"CREATE TABLE metrics (id INTEGER PRIMARY KEY, run_id, timestamp, run_name, step, metrics);
        CREATE TABLE system_metrics (id INTEGER PRIMARY KEY, run_id, timestamp, run_name, metrics);
        INSERT INTO system_metrics VALUES (1, 'a', '2026-01-01T00:00:00Z', 'arm', '{"memory/used": 17.25}'),
            (2, 'b', '2026-01-01T00:00:10Z', 'other', '{"memory/used": 3.125}')"#;
    database.execute_batch(rows).unwrap();
    let mut screen = Screen::open(&[&run]);
    screen.click("Curves");
    screen.fill("Filter charts", "memory");
    screen.expect("Chart of system/memory/used (GiB)");
    assert!(screen.shows("17.25"));
}
