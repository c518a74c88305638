use std::fs;
use std::time::{Duration, SystemTime};

use rusqlite::Connection;

use super::*;
use crate::core::error::Cause;
use crate::core::job::Job;
use crate::core::reads::{self, Looks, Stamp};

const SCANNER: Scanner = Scanner { kind: "test", version: 1 };

fn key(detail: &str) -> Key {
    Key::new(SCANNER, detail, Vec::new())
}

fn file_of(folder: &Path) -> Connection {
    Connection::open(folder.join(database::FILE)).unwrap()
}

#[test]
fn a_fact_outlives_its_process_with_every_bit_and_for_its_own_key_alone() {
    let folder = tempfile::tempdir().unwrap();
    let start = || Kept::<[f64; 3]>::new(&Store::in_folder(folder.path()));
    let figures = [f64::NAN, f64::NEG_INFINITY, 0.1];
    start().put(&key("a"), &Arc::new(figures));
    assert_eq!(start().get(&key("a")).unwrap().map(f64::to_bits), figures.map(f64::to_bits));
    assert!(start().get(&key("b")).is_none());
    assert!(start().get(&Key::new(Scanner { version: 2, ..SCANNER }, "a", Vec::new())).is_none());
}

#[test]
fn a_young_stamp_is_trusted_only_after_its_clock_has_ticked() {
    let at = |milliseconds| SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds);
    let stamp = |milliseconds: i64| Stamp { size: 1, modified: at(0), changed: milliseconds * 1_000_000, inode: 1 };
    assert!(!key::is_settled(&stamp(10_500), at(10_510)) && key::is_settled(&stamp(10_500), at(10_600)));
    assert!(!key::is_settled(&stamp(10_000), at(11_900)) && key::is_settled(&stamp(10_000), at(13_000)));
    assert!(!key::is_settled(&stamp(20_500), at(10_000)));

    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    let young = Key::new(SCANNER, "", vec![("weights".into(), Stamp { changed: i64::MAX, ..stamp(0) })]);
    store.put(&young, b"figure");
    assert_eq!(store.get(&young), None);
}

#[test]
fn a_fact_depends_on_its_files_and_is_not_kept_if_they_change_meanwhile() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let files = vec![(file.path().to_owned(), Stamp::of(file.path()).unwrap())];
    let (key, read) = reads::record(|| Key::new(SCANNER, "", files));
    let kept = Kept::new(&Store::default());
    let scan = || {
        fs::write(&file, "more").unwrap();
        Ok(1)
    };
    kept.get_or_scan(&key, &Job::default(), scan).unwrap();
    assert!(kept.get(&key).is_none() && read.has_changed(&mut Looks::default()));
}

#[test]
fn a_full_store_drops_what_was_used_longest_ago() {
    const LIMIT: u64 = 400_000;
    let folder = tempfile::tempdir().unwrap();
    let store = Store::with_limit(folder.path(), LIMIT);
    let fill = |numbers: std::ops::Range<u32>| {
        for number in numbers {
            store.put(&key(&number.to_string()), &[7; 10_000]);
        }
    };
    fill(0..30);
    file_of(folder.path()).execute("UPDATE scans SET used = 0", []).unwrap();
    assert!(store.get(&key("0")).is_some());
    fill(30..55);
    assert_eq!(["0", "1", "54"].map(|detail| store.get(&key(detail)).is_some()), [true, false, true]);
    assert!(fs::metadata(folder.path().join(database::FILE)).unwrap().len() < LIMIT + 20_000);
}

#[test]
fn a_changed_row_is_a_miss_and_a_foreign_table_is_started_anew() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    for damage in ["UPDATE scans SET value = x'02'", "DROP TABLE scans; CREATE TABLE scans (other)"] {
        store.put(&key("a"), &[1]);
        assert_eq!(store.get(&key("a")), Some(vec![1]));
        file_of(folder.path()).execute_batch(damage).unwrap();
        assert_eq!(store.get(&key("a")), None);
    }
    store.put(&key("a"), &[3]);
    assert_eq!(store.get(&key("a")), Some(vec![3]));
}

#[test]
fn memory_holds_the_recent_facts_only() {
    let kept = Kept::new(&Store::default());
    let megabyte = Arc::new("x".repeat(1 << 20));
    for number in 0..20 {
        kept.put(&key(&number.to_string()), &megabyte);
    }
    assert!(kept.get(&key("0")).is_none() && kept.get(&key("19")).is_some());
}

#[test]
fn waiting_for_another_scan_can_be_cancelled() {
    let kept = Kept::new(&Store::default());
    let cancelled = Job::default();
    cancelled.cancel();
    let scan = || {
        assert_eq!(kept.get_or_scan(&key("a"), &cancelled, || Ok(2)).unwrap_err().cause, Cause::Cancelled);
        Ok(1)
    };
    assert_eq!(*kept.get_or_scan(&key("a"), &Job::default(), scan).unwrap(), 1);
}
