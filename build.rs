//! The embedded folders are not source files, so Cargo must be told to notice them.

fn main() {
    println!("cargo::rerun-if-changed=assets/demo");
    println!("cargo::rerun-if-changed=locales");
}
