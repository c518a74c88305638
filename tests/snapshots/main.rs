//! A picture of every page and tab of the demo, in each language and theme, held to those in `pictures/`.
//!
//!     cargo test --features snapshots --test snapshots                       # compare
//!     UPDATE_SNAPSHOTS=1 cargo test --features snapshots --test snapshots    # renew

#![cfg(target_os = "linux")]

mod picture;
mod stage;
mod tour;

use std::fs;
use std::path::Path;

use trainscope::internals::Lang;

use crate::picture::Picture;

/// The file name of each picture, and the picture.
fn take_pictures(home: &stage::Home) -> Vec<(String, Picture)> {
    let tours = Lang::ALL.map(|lang| (lang, tour::walk(home, lang)));
    // Tabs are known by their labels, so every language takes its file names from English.
    let names: Vec<_> = tours[Lang::English as usize].1.iter().map(|stop| stop.name.clone()).collect();
    let mut pictures = Vec::new();
    for (lang, stops) in tours {
        assert_eq!(stops.len(), names.len(), "{} has other tabs than English", lang.code());
        for (name, stop) in names.iter().zip(stops) {
            pictures.push((format!("{name}.{}.dark.png", lang.code()), stop.dark));
            pictures.push((format!("{name}.{}.light.png", lang.code()), stop.light));
        }
    }
    pictures
}

#[test]
fn every_page_looks_as_it_did() {
    let home = stage::Home::prepare();
    // SAFETY: This is the program's only test, and it has not yet started a thread.
    unsafe { home.hide_the_machine() };
    home.unpack_demo();
    let is_renewal = std::env::var_os("UPDATE_SNAPSHOTS").is_some_and(|value| value == "1");
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots/pictures");
    let changed = if is_renewal { stored.clone() } else { Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshots") };
    fs::create_dir_all(&changed).unwrap();

    let (pictures, mut faults) = (take_pictures(&home), Vec::new());
    for (name, picture) in &pictures {
        let fault = match Picture::read(&stored.join(name)) {
            Some(expected) => picture.difference_from(&expected),
            None => Some("no picture is stored".to_owned()),
        };
        if let Some(fault) = fault {
            picture.write(&changed.join(name));
            faults.push(format!("{name}: {fault}"));
        }
    }
    for file in fs::read_dir(&stored).into_iter().flatten().flatten() {
        if !pictures.iter().any(|(name, _)| file.file_name() == name.as_str()) {
            faults.push(format!("{}: no page has this name", file.file_name().display()));
            if is_renewal {
                fs::remove_file(file.path()).unwrap();
            }
        }
    }
    assert!(
        is_renewal || faults.is_empty(),
        "{}\nThe new pictures are in {}. If they are right, run this test with UPDATE_SNAPSHOTS=1.",
        faults.join("\n"),
        changed.display()
    );
}
