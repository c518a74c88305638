//! `report`, and the window's button for it.

use std::fs;

use crate::support::*;

#[test]
fn a_report_has_every_part_and_keeps_text_as_text() {
    let (folder, run) = workspace();
    let named = run.with_file_name("<img src=x onerror=f()>");
    copy(&run, &named);
    let log = "INFO step:100 smpl:8 ep:1 epch:0.1 loss:0.5\nINFO step:200 smpl:8 ep:1 epch:0.1 loss:0.4\n\
        Traceback (most recent call last):\n  File \"lerobot_train.py\", line 1, in train\nValueError: </pre><script>\n";
    write(&named.join("train.log"), log);
    age(folder.path());
    let file = folder.path().join("out/report.html");

    let answer = trainscope!("report", run.parent().unwrap(), run, "-o", file, "--json").json();
    assert_eq!(answer["path"], file.to_str().unwrap());
    let page = fs::read_to_string(&file).unwrap();
    for part in
        ["Report on 2 runs", "&lt;img src=x", "&lt;script&gt;", "Changed from the defaults", "<svg", "Not scanned"]
    {
        assert!(page.contains(part), "{part}");
    }
    for part in ["<img", "<script", "<link", "href=\"http", "url(http"] {
        assert!(!page.contains(part), "{part}");
    }

    assert_eq!(trainscope!("report", run, "-o", file, "--check-all", "--lang", "zh-CN").status, 0);
    let page = fs::read_to_string(&file).unwrap();
    assert!(page.contains("v071_base 的训练报告") && !page.contains("未扫描"));
}

#[test]
fn a_report_replaces_no_file_of_another_kind() {
    let (folder, run) = workspace();
    let notes = write(&folder.path().join("notes.txt"), "mine");
    trainscope!("report", run, "-o", notes).assert_refused(&["notes.txt"]);
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
}

#[test]
fn the_window_saves_a_report_of_the_run_on_show() {
    let (folder, run) = workspace();
    let mut screen = Screen::open(&[&run]);
    screen.click("Report…");
    let file = folder.path().join("saved.html");
    screen.answer(&file);
    screen.expect("Saved ");
    assert!(fs::read_to_string(file).unwrap().contains("Report on v071_base"));
}
