//! The store as runs move, processes compete and its file is damaged.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::schema::MIGRATIONS;
use super::*;
use crate::core::error::Cause;
use crate::core::run::{Layout, Run};

/// A run with the first checkpoint of one of the demo's.
fn make_run(path: &Path, like: &str) -> Run {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo/outputs/train").join(like);
    let model = path.join("checkpoints/000100/pretrained_model");
    fs::create_dir_all(&model).unwrap();
    for entry in fs::read_dir(source.join("checkpoints/000100/pretrained_model")).unwrap().flatten() {
        fs::copy(entry.path(), model.join(entry.file_name())).unwrap();
    }
    Run::scan(path, Layout::Steps, None)
}

fn success(run: &Run) -> Edit {
    Edit::AddTrial { checkpoint: run.checkpoints[0].path.clone(), is_success: true }
}

fn trials(store: &NotesStore, run: &Run) -> usize {
    store.of_run(run).unwrap().trials.iter().filter(|trial| trial.checkpoint.is_some()).count()
}

#[test]
fn notes_follow_a_move_but_neither_a_copy_nor_a_new_run() {
    let folder = tempfile::tempdir().unwrap();
    let [first, renamed, copied] = ["first", "renamed", "copied"].map(|name| folder.path().join(name));
    let store = NotesStore::in_folder(folder.path());
    let run = make_run(&first, "v071_base");
    store.edit(&run, &success(&run)).unwrap();
    let copy = make_run(&copied, "v071_base");
    assert_eq!(store.of_run(&copy).unwrap(), RunNotes::default());

    fs::rename(&first, &renamed).unwrap();
    assert_eq!(store.of_run(&make_run(&first, "v071_lr3e-4_seed7")).unwrap(), RunNotes::default());
    assert_eq!(trials(&store, &Run::scan(&renamed, Layout::Steps, None)), 1);
    assert_eq!(trials(&store, &copy), 0);

    // A move to another disk is a copy whose original goes.
    fs::remove_dir_all(&renamed).unwrap();
    assert_eq!(store.of_run(&make_run(&renamed, "v071_lr3e-4_seed7")).unwrap(), RunNotes::default());
    assert_eq!(trials(&store, &copy), 1);
}

#[test]
fn stores_that_write_at_once_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let run = make_run(&folder.path().join("run"), "v071_base");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = NotesStore::in_folder(folder.path());
                for _ in 0..5 {
                    store.edit(&run, &success(&run)).unwrap();
                }
            });
        }
    });
    assert_eq!(trials(&NotesStore::in_folder(folder.path()), &run), 20);
}

#[test]
fn an_older_store_is_migrated_and_a_newer_or_damaged_one_is_set_aside_whole() {
    let folder = tempfile::tempdir().unwrap();
    let run = make_run(&folder.path().join("run"), "v071_base");
    let file = folder.path().join("notes.sqlite");
    let store = NotesStore::in_folder(folder.path());
    store.edit(&run, &success(&run)).unwrap();
    let later = [MIGRATIONS, &["CREATE TABLE later (id INTEGER);"]].concat().leak();
    assert_eq!(trials(&NotesStore::with_migrations(folder.path(), later), &run), 1);

    let newer = fs::read(&file).unwrap();
    assert_eq!(trials(&store, &run), 0);
    let Cause::NotesNewer { backup } = store.set_aside().unwrap().cause else { panic!("not told as newer") };
    assert_eq!(fs::read(backup).unwrap(), newer);

    fs::write(&file, "not a database, but somebody's only copy").unwrap();
    store.edit(&run, &success(&run)).unwrap();
    let Cause::NotesDamaged { backup } = store.set_aside().unwrap().cause else { panic!("not told as damaged") };
    assert_eq!(fs::read(backup).unwrap(), b"not a database, but somebody's only copy");
    assert_eq!(trials(&store, &run), 1);
}

#[test]
fn a_store_with_a_changed_byte_goes_on_working_or_is_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let run = make_run(&folder.path().join("run"), "v071_base");
    NotesStore::in_folder(folder.path()).edit(&run, &success(&run)).unwrap();
    let whole = fs::read(folder.path().join("notes.sqlite")).unwrap();
    // Most of the file is unused, and zero.
    let used = (0..whole.len()).filter(|place| whole[*place] != 0);
    let mut set_aside = 0;
    for place in used.step_by(11) {
        let (home, mut bytes) = (tempfile::tempdir().unwrap(), whole.clone());
        bytes[place] ^= 1 << (place % 8);
        fs::write(home.path().join("notes.sqlite"), bytes).unwrap();
        let store = NotesStore::in_folder(home.path());
        store.of_run(&run).unwrap_or_else(|error| panic!("reading, {place}: {error:?}"));
        store.edit(&run, &success(&run)).unwrap_or_else(|error| panic!("writing, {place}: {error:?}"));
        assert!(trials(&store, &run) > 0 || store.set_aside().is_some(), "{place}");
        set_aside += usize::from(store.set_aside().is_some());
    }
    assert!(set_aside > 0);
}

#[test]
fn no_saved_trial_is_lost_when_the_writer_is_killed() {
    const FOLDER: &str = "NOTES_TO_WRITE_UNTIL_KILLED";
    const SAVED: &str = "a trial is saved";
    // This test starts itself again as the writer.
    if let Some(folder) = std::env::var_os(FOLDER) {
        let folder = Path::new(&folder);
        let store = NotesStore::in_folder(folder);
        let run = Run::scan(&folder.join("run"), Layout::Steps, None);
        loop {
            store.edit(&run, &success(&run)).unwrap();
            println!("{SAVED}");
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let run = make_run(&folder.path().join("run"), "v071_base");
    let mut kept = 0;
    for round in 0..50 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["no_saved_trial_is_lost_when_the_writer_is_killed", "--nocapture"]).env(FOLDER, folder.path());
        let mut writer = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut saves = lines.filter(|line| line.ends_with(SAVED));
        assert!(saves.next().is_some());
        std::thread::sleep(Duration::from_micros(round * 137));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let told = kept + 1 + saves.count();
        let store = NotesStore::in_folder(folder.path());
        kept = trials(&store, &run);
        assert!((told..=told + 1).contains(&kept) && store.set_aside().is_none(), "{kept} of {told}");
    }
}
