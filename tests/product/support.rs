//! Samples, the binary, and a window without a display.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant, SystemTime};

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde_json::Value;
use tempfile::TempDir;
use trainscope::internals::{Environment, Lang, Launch, Places, Window};

/// Only a broken product makes a test wait this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn demo(inner: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo").join(inner)
}

pub fn fixture(inner: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(inner)
}

pub fn samples(inner: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TRAINSCOPE_SAMPLES").expect("TRAINSCOPE_SAMPLES names a copy of the samples"))
        .join(inner)
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    assert!(!entries.is_empty());
    entries
}

pub fn folders(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|entry| entry.is_dir()).collect()
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    all.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

pub fn copy(from: &Path, to: &Path) {
    for file in files(from) {
        write(&to.join(file.strip_prefix(from).unwrap()), fs::read(&file).unwrap());
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    path.to_owned()
}

pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

pub fn edit_json(path: &Path, change: impl FnOnce(&mut Value)) {
    let mut value = read_json(path);
    change(&mut value);
    write(path, format!("{value:#}"));
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("no list: {value}"))
}

/// Makes every file look an hour old.
pub fn age(folder: &Path) {
    for file in files(folder) {
        fs::File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(3600))
            .unwrap();
    }
}

/// A working folder with the demo's healthy run and its dataset, and the run's path.
pub fn workspace() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    for part in ["outputs/train/v071_base", "data/cube_v30"] {
        copy(&demo(part), &folder.path().join(part));
    }
    let run = folder.path().join("outputs/train/v071_base");
    (folder, run)
}

/// The binary, in English and away from the user's caches.
pub fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trainscope"));
    for name in [
        "HF_HUB_CACHE",
        "HF_LEROBOT_HOME",
        "TRACKIO_DIR",
        "HF_TOKEN",
        "HF_HUB_OFFLINE",
        "TRAINSCOPE_WEBHOOK",
        "LANGUAGE",
        "DISPLAY",
        "WAYLAND_DISPLAY",
    ] {
        command.env_remove(name);
    }
    command.env("XDG_DATA_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("data"));
    command.env("XDG_STATE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("state"));
    command.env("LC_ALL", "en_US.UTF-8").env("HF_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("no caches"));
    command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("scans"));
    command
}

/// A shell that runs `script`, in which `"$@"` is `command`.
pub fn in_shell(script: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code().unwrap(), out: text(stdout), err: text(stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}{}", self.out, self.err))
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert!(self.status == 2 && words.iter().all(|word| self.err.contains(word)), "{}: {}", self.status, self.err);
    }
}

macro_rules! trainscope {
    ($($argument:expr),* $(,)?) => {
        $crate::support::Ran::of($crate::support::binary()$(.arg(&$argument))*)
    };
}
pub(crate) use trainscope;

pub struct Screen {
    pub harness: Harness<'static, Window>,
    pub home: TempDir,
}

impl Screen {
    pub fn open(paths: &[&Path]) -> Self {
        Self::launch(
            Launch { paths: paths.iter().map(|path| path.to_path_buf()).collect(), ..Launch::default() },
            TempDir::new().unwrap(),
        )
    }

    pub fn demo(page: &str) -> Self {
        Self::launch(Launch { demo: true, page: Some(page.to_owned()), ..Launch::default() }, TempDir::new().unwrap())
    }

    pub fn launch(launch: Launch, home: TempDir) -> Self {
        let places = Places::under(&home.path().join("huggingface"));
        let environment =
            Environment { home: home.path().to_owned(), places, system_language: Lang::English, has_dialogs: false };
        let harness = Harness::builder()
            .with_size([1400.0, 1000.0])
            .build_eframe(|creation| Window::new(&creation.egui_ctx, launch, environment));
        let mut screen = Self { harness, home };
        screen.settle();
        screen
    }

    pub fn restart(self) -> Self {
        drop(self.harness);
        Self::launch(Launch::default(), self.home)
    }

    /// Draws frames until the background work is done.
    pub fn settle(&mut self) {
        let (started, mut calm) = (Instant::now(), 0);
        while calm < 3 {
            self.harness.step();
            calm = if self.harness.state().is_busy() { 0 } else { calm + 1 };
            assert!(started.elapsed() < PATIENCE, "still busy");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Whether exactly this text is drawn. Marks and ticks of axes have no label.
    pub fn paints(&self, text: &str) -> bool {
        let is_it = |shape: &egui::Shape| matches!(shape, egui::Shape::Text(own) if own.galley.text() == text);
        self.harness.output().shapes.iter().any(|clipped| match &clipped.shape {
            egui::Shape::Vec(shapes) => shapes.iter().any(is_it),
            shape => is_it(shape),
        })
    }

    /// As a window of 1000 by 650 is at a zoom of 150%.
    pub fn shrink(&mut self) {
        self.harness.set_size(egui::vec2(667.0, 433.0));
        self.settle();
    }

    /// Waits for `text` to appear.
    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        let started = Instant::now();
        while !self.shows(text) {
            assert!(started.elapsed() < PATIENCE / 3, "{text:?} never appeared");
            self.settle();
        }
    }

    /// Of several controls with one name, the last is the one on top.
    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.expect(name);
        self.harness.query_all_by_label(name).last().unwrap_or_else(|| panic!("nothing is named {name:?}")).click();
        self.settle();
    }

    /// Replaces the text of a field.
    #[track_caller]
    pub fn fill(&mut self, name: &str, text: &str) {
        self.click(name);
        self.press(egui::Modifiers::COMMAND, egui::Key::A);
        self.harness.event(egui::Event::Paste(text.to_owned()));
        self.settle();
    }

    pub fn press(&mut self, modifiers: egui::Modifiers, key: egui::Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Answers the question for a path.
    pub fn answer(&mut self, path: &Path) {
        self.fill("Type or paste a path", path.to_str().unwrap());
        self.press(egui::Modifiers::NONE, egui::Key::Enter);
    }
}

/// A tensor's name, type, shape and bytes.
pub type Tensor = (String, String, Vec<u64>, Vec<u8>);

pub fn read_tensors(path: &Path) -> Vec<Tensor> {
    let bytes = fs::read(path).unwrap();
    let (header, data) = bytes[8..].split_at(u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize);
    let header: serde_json::Map<_, _> = serde_json::from_slice(header).unwrap();
    let tensor = |(name, entry): (String, Value)| {
        let numbers = |key: &str| serde_json::from_value::<Vec<u64>>(entry[key].clone()).unwrap();
        let range = numbers("data_offsets");
        (
            name,
            entry["dtype"].as_str().unwrap().to_owned(),
            numbers("shape"),
            data[range[0] as usize..range[1] as usize].to_vec(),
        )
    };
    header.into_iter().filter(|(name, _)| name != "__metadata__").map(tensor).collect()
}

pub fn write_tensors(path: &Path, tensors: &[Tensor]) -> PathBuf {
    let (mut header, mut data) = (serde_json::json!({}), Vec::new());
    for (name, dtype, shape, bytes) in tensors {
        header[name] = serde_json::json!({ "dtype": dtype, "shape": shape, "data_offsets": [data.len(), data.len() + bytes.len()] });
        data.extend(bytes);
    }
    let header = header.to_string();
    write(path, [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat())
}

pub fn edit_tensors(path: &Path, change: impl FnOnce(&mut Vec<Tensor>)) {
    let mut tensors = read_tensors(path);
    change(&mut tensors);
    write_tensors(path, &tensors);
}

pub fn floats(name: &str, values: &[f32]) -> Tensor {
    (
        name.into(),
        "F32".into(),
        vec![values.len() as u64],
        values.iter().flat_map(|value| value.to_le_bytes()).collect(),
    )
}
