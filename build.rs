//! Tells Cargo of the embedded folders, gives the protocol between two machines its version, and fits the program
//! to Windows.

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

    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        fit_to_windows()?;
    }
    Ok(())
}

fn fit_to_windows() -> std::io::Result<()> {
    // With it, Windows 11 from 24H2 on opens no console for a double click, not even for a moment.
    const MANIFEST: &str = "assets/windows.manifest";
    println!("cargo::rerun-if-changed={MANIFEST}");
    embed_manifest::embed_manifest_file(MANIFEST)?;
    // The limits on nesting count on the 8 MB that the main thread has elsewhere. Windows gives it one.
    let is_msvc = std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
    println!("cargo::rustc-link-arg-bins={}", if is_msvc { "/STACK:8388608" } else { "-Wl,--stack,8388608" });
    Ok(())
}
