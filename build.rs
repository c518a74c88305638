//! Tells Cargo of the embedded folders, which are not source files, and gives the Windows program its manifest.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=assets/demo");
    println!("cargo::rerun-if-changed=locales");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        // With it, Windows 11 from 24H2 on opens no console for a double click, not even for a moment.
        const MANIFEST: &str = "assets/windows.manifest";
        println!("cargo::rerun-if-changed={MANIFEST}");
        embed_manifest::embed_manifest_file(MANIFEST).map_err(std::io::Error::other)?;
    }
    Ok(())
}
