//! The rules of `docs/architecture.md`, held by reading the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::support::files;

/// A source file without its comments and tests.
struct Module {
    /// Such as `["core", "run", "find"]`.
    path: Vec<String>,
    code: String,
}

fn modules() -> Vec<Module> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = Vec::new();
    for file in files(&root) {
        let inner = file.strip_prefix(&root).unwrap().with_extension("");
        let mut path: Vec<_> = inner.iter().map(|part| part.to_str().unwrap().to_owned()).collect();
        let is_rust = file.extension().is_some_and(|extension| extension == "rs");
        if !is_rust || ["lib", "main", "tests", "testing"].contains(&path[path.len() - 1].as_str()) {
            continue;
        }
        path.pop_if(|name| name == "mod");
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        modules.push(Module { path, code });
    }
    assert!(modules.len() > 100);
    modules
}

/// The paths that a tree such as `a::{b, c::d}` names. It takes the tree off the front of `rest`.
fn expand(mut prefix: Vec<String>, rest: &mut &str, found: &mut Vec<Vec<String>>) {
    loop {
        *rest = rest.trim_start();
        if let Some(inner) = rest.strip_prefix('{') {
            *rest = inner;
            loop {
                expand(prefix.clone(), rest, found);
                let end = rest.find([',', '}']).unwrap();
                let is_last = rest[end..].starts_with('}');
                *rest = &rest[end + 1..];
                if is_last {
                    return;
                }
            }
        }
        let end = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
        match &rest[..end] {
            "" => return,
            "crate" => prefix.clear(),
            "super" => drop(prefix.pop()),
            "self" => {}
            name => prefix.push(name.to_owned()),
        }
        *rest = &rest[end..];
        match rest.strip_prefix("::") {
            Some(next) if !next.starts_with(['*', '<']) => *rest = next,
            _ => return found.push(prefix),
        }
    }
}

impl Module {
    fn name(&self) -> String {
        self.path.join("::")
    }

    /// All that it names through `crate::` or `super::`, from the crate's root.
    fn imports(&self) -> Vec<Vec<String>> {
        let (mut found, mut rest) = (Vec::new(), self.code.as_str());
        while let Some(start) = [rest.find("crate::"), rest.find("super::")].into_iter().flatten().min() {
            rest = &rest[start..];
            expand(self.path.clone(), &mut rest, &mut found);
        }
        found
    }

    /// What `pattern` finds in its code, or in what it imports.
    fn uses(&self, pattern: &Regex) -> Vec<String> {
        let imports: Vec<_> = self.imports().iter().map(|path| path.join("::")).collect();
        let text = format!("{}\n{}", self.code, imports.join("\n"));
        pattern.find_iter(&text).map(|found| format!("{}: {}", self.name(), found.as_str())).collect()
    }
}

const DISK: &str = concat!(
    r"\bfs::(\{|[a-z_]+\b|OpenOptions)|\bstd::fs;|\bFile::(open|create|options)|\bWalkDir\b|",
    r"\.(exists|try_exists|is_symlink|canonicalize|read_dir|read_link|symlink_metadata)\(\)|",
    r"(path|file|folder|root|\.join\([^()]*\))\.(is_file|is_dir|metadata)\(\)",
);

const CORE_READERS: &str = concat!(
    r"\bfiles::(Look|Stamp|open|read|head|list|absolute|real|walk|is_folder)\b|\bcore::reads\b|\bsave::write\b|",
    r"\b(Json|Tokenizer|Corpus|Dataset|Study|Model|Prompter|Parquet|Stored|Run)::(open|read|outline|scan|in_folder)\b|",
    r"\b(TextUse|Audit|Statistics|Drift)::of\b|\b(root_of|pair_in|file_in|download_vocabulary|cached_models)\b|",
    r"\b(hub::cached|dataset::locate|run::locate|open::identify|open::search_root)\b",
);

#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: BTreeSet<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_faces_open_none_of_the_users_files() {
    const WITH_OUR_OWN_FILES: [&str; 2] = ["app::settings", "app::demo"];
    let reading = Regex::new(&format!("{DISK}|{CORE_READERS}")).unwrap();
    let mut faults = Vec::new();
    for module in modules() {
        let is_face = ["ui", "app", "cli", "words"].contains(&module.path[0].as_str());
        let name = module.name();
        if is_face && !WITH_OUR_OWN_FILES.contains(&name.as_str()) {
            faults.extend(module.uses(&reading));
        }
    }
    assert_none(faults);
}

#[test]
fn the_core_asks_the_disk_where_that_is_noted() {
    const EXCEPTIONS: &[&str] = &[
        // These two do the noting.
        "core::files",
        "core::reads",
        // These write.
        "core::save",
        "core::transfer",
        "core::hub::download",
        "core::notes::database",
        "core::store::database",
        // Sizes are counted again after a stated time, since watching every file would cost as much.
        "core::disk::census",
        "core::disk::users",
        // It reports the entries that cannot be read, and notes the folders itself.
        "core::corpus",
        // A checkpoint's files are stamped by its run's scan.
        "core::run::checkpoint",
        "core::run::whole",
        "core::run::scan",
    ];
    let disk = Regex::new(DISK).unwrap();
    let mut faults = Vec::new();
    for module in modules() {
        if ["core", "workspace"].contains(&module.path[0].as_str()) && !EXCEPTIONS.contains(&module.name().as_str()) {
            faults.extend(module.uses(&disk));
        }
    }
    assert_none(faults);
}

#[test]
fn imports_run_down_the_layers() {
    const DOWNWARDS: [&str; 7] = ["ui", "cli", "app", "logging", "words", "workspace", "core"];
    let rank = |layer: &str| DOWNWARDS.iter().position(|own| *own == layer).unwrap_or_else(|| panic!("{layer}"));
    let mut faults = Vec::new();
    for module in modules() {
        for import in module.imports().iter().filter(|import| !import.is_empty()) {
            let joins_faces = module.path[0] == "ui" && import[0] == "cli";
            if rank(&import[0]) < rank(&module.path[0]) || joins_faces {
                faults.push(format!("{} uses {}", module.name(), import.join("::")));
            }
        }
    }
    assert_none(faults);
}

/// From each module to the siblings that it, or a module inside it, uses. A parent's own items are no sibling.
fn sibling_imports(modules: &[Module]) -> BTreeMap<String, BTreeSet<String>> {
    let names: BTreeSet<_> = modules.iter().map(Module::name).collect();
    let mut edges = BTreeMap::<_, BTreeSet<_>>::new();
    for module in modules {
        for import in module.imports() {
            let Some(fork) = module.path.iter().zip(&import).position(|(own, other)| own != other) else { continue };
            let sibling = import[..=fork].join("::");
            if names.contains(&sibling) {
                edges.entry(module.path[..=fork].join("::")).or_default().insert(sibling);
            }
        }
    }
    edges
}

/// Each import that lies on a circle.
fn circles(edges: &BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    let mut found = Vec::new();
    for (from, targets) in edges {
        for target in targets {
            let (mut reached, mut next) = (BTreeSet::new(), vec![target]);
            while let Some(module) = next.pop() {
                if reached.insert(module) {
                    next.extend(edges.get(module).into_iter().flatten());
                }
            }
            if reached.contains(from) {
                found.push(format!("{from} uses {target}"));
            }
        }
    }
    found
}

#[test]
fn siblings_import_each_other_in_no_circle() {
    assert_none(circles(&sibling_imports(&modules())));
}

#[test]
fn a_circle_and_a_read_are_found_however_they_are_imported() {
    let module =
        |name: &str, code: &str| Module { path: name.split("::").map(String::from).collect(), code: code.into() };
    let pair = [
        module("core::a", "use super::{Own, b::{self, X as Y}};"),
        module("core::b", "use super::Own;"),
        module("core::b::inner", "fn f() { crate::core::a::g() }"),
    ];
    assert_eq!(circles(&sibling_imports(&pair)), ["core::a uses core::b", "core::b uses core::a"]);
    assert!(circles(&sibling_imports(&pair[..2])).is_empty());
    let view = module("ui::page", "use crate::core::files::{name, read};");
    assert_eq!(view.uses(&Regex::new(CORE_READERS).unwrap()), ["ui::page: files::read"]);
}
