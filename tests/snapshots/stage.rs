//! A window that looks the same on every machine and every day. The harness itself keeps the system's fonts out.

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use trainscope::internals::{Environment, Lang, Launch, Places, Sight, Window};

use crate::picture::Picture;

/// The smallest that the window can be, where a label is likeliest to be clipped.
const SIZE: [f32; 2] = [900.0, 560.0];
/// Pages show the demo's paths, so it must always be in the same place.
const HOME: &str = "/tmp/trainscope-snapshots";
/// They also show when its files were written. This is noon on 1 January 2026, in UTC.
const WRITTEN: Duration = Duration::from_secs(1_767_268_800);
const PATIENCE: Duration = Duration::from_secs(120);

/// The folder with the demo, which one test at a time may use.
pub struct Home {
    _lock: File,
}

impl Home {
    pub fn prepare() -> Self {
        let lock = File::create(Path::new(HOME).with_extension("lock")).unwrap();
        lock.lock().unwrap();
        fs::remove_dir_all(HOME).ok();
        fs::create_dir(HOME).unwrap();
        Self { _lock: lock }
    }

    /// Leaves the window nothing of this machine but ffmpeg: no time zone, and no Python to offer for a replay.
    ///
    /// # Safety
    /// No other thread may be reading the environment.
    pub unsafe fn hide_the_machine(&self) {
        let path = env::var_os("PATH").unwrap_or_default();
        let ffmpeg = env::split_paths(&path).map(|folder| folder.join("ffmpeg")).find(|file| file.is_file());
        let ffmpeg = ffmpeg.expect("the demo's cameras need ffmpeg on the path");
        std::os::unix::fs::symlink(ffmpeg, Path::new(HOME).join("ffmpeg")).unwrap();
        for name in ["PATH", "HOME", "VIRTUAL_ENV", "CONDA_PREFIX", "XDG_RUNTIME_DIR"] {
            // SAFETY: The caller sees to that.
            unsafe { env::set_var(name, HOME) };
        }
        // SAFETY: As above.
        unsafe { env::set_var("TZ", "UTC") };
    }

    /// A later window finds the demo unpacked, and leaves its files alone.
    pub fn unpack_demo(&self) {
        drop(self.open(Launch { demo: true, ..Launch::default() }));
        for entry in walkdir::WalkDir::new(Path::new(HOME).join("demo")) {
            File::open(entry.unwrap().path()).unwrap().set_modified(SystemTime::UNIX_EPOCH + WRITTEN).unwrap();
        }
    }

    /// A window without settings, notes or stored scans.
    pub fn open(&self, launch: Launch) -> Stage {
        let own = tempfile::tempdir().unwrap();
        fs::remove_file(Path::new(HOME).join("settings.json")).ok();
        let environment = Environment {
            home: HOME.into(),
            places: Places::under(own.path()),
            system_language: Lang::English,
            has_dialogs: false,
        };
        let builder = Harness::builder().with_size(SIZE).with_theme(egui::Theme::Dark);
        let harness = builder.build_eframe(|creation| Window::new(&creation.egui_ctx, launch, environment));
        let mut stage = Stage { harness, _stores: own };
        stage.settle();
        stage
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        fs::remove_dir_all(HOME).ok();
    }
}

pub struct Stage {
    pub harness: Harness<'static, Window>,
    _stores: tempfile::TempDir,
}

impl Stage {
    /// Draws frames until nothing is being read, so that no picture has a spinner or a progress bar.
    fn settle(&mut self) {
        let (started, mut calm) = (Instant::now(), 0);
        while calm < 6 {
            self.harness.step();
            let window = self.harness.state();
            let awaits_video = window.player().feeds.iter().any(|feed| matches!(feed.sight(), Sight::Awaited(_)));
            calm = if window.is_busy() || awaits_video { 0 } else { calm + 1 };
            assert!(started.elapsed() < PATIENCE, "still busy");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Without a pointer, which would leave a highlight and a tooltip.
    pub fn click(&mut self, role: Role, label: &str) {
        self.harness.get_by_role_and_label(role, label).click_accesskit();
        self.settle();
    }

    pub fn picture(&mut self) -> Picture {
        // What a camera shows depends on the machine's ffmpeg.
        let cameras: Vec<_> = self.harness.query_all_by_role(Role::Image).map(|camera| camera.rect()).collect();
        for camera in cameras {
            self.harness.mask(camera);
        }
        let image = self.harness.render().unwrap();
        let pixels = image.as_raw().as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        Picture { width: image.width(), pixels }
    }
}
