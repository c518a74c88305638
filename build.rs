//! Tells Cargo of the embedded folders, which are not source files, and gives the Windows program its manifest.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=assets/demo");
    println!("cargo::rerun-if-changed=locales");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        // With it, Windows 11 from 24H2 on opens no console for a double click, not even for a moment.
        const MANIFEST: &str = "assets/windows.manifest";
        println!("cargo::rerun-if-changed={MANIFEST}");
        embed_manifest::embed_manifest_file(MANIFEST).map_err(std::io::Error::other)?;
        // The limits on nesting count on the 8 MB that the main thread has elsewhere. Windows gives it one.
        let is_msvc = std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
        println!("cargo::rustc-link-arg-bins={}", if is_msvc { "/STACK:8388608" } else { "-Wl,--stack,8388608" });
    }
    Ok(())
}
