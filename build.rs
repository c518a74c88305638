//! Tells Cargo of the embedded folders, and gives the protocol between two machines its version.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=assets/demo");
    println!("cargo::rerun-if-changed=locales");

    // Answers travel without the names of their fields, so two builds that differ in one could misread each other in
    // silence, and take one verdict for another. Any change to the layers that travel is therefore another protocol.
    let mut fingerprint = crc32fast::Hasher::new();
    for folder in ["src/core", "src/workspace"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
            if entry.path().extension().is_some_and(|extension| extension == "rs") && !is_hidden {
                // Git on Windows may check the same source out with other line ends.
                fingerprint.update(std::fs::read_to_string(entry.path())?.replace('\r', "").as_bytes());
            }
        }
    }
    println!("cargo::rustc-env=SOURCE_FINGERPRINT={:08x}", fingerprint.finalize());
    Ok(())
}
