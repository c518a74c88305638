//! The time to the first useful frame beside an empty eframe window, and an idle demo's memory and frames.
//! It needs a display.
//!
//!     cargo bench --bench startup

mod measure;

use std::path::Path;
use std::time::{Duration, Instant};

use trainscope::internals::{Environment, Lang, Launch, Places, Window, native_options};

const IDLE: Duration = Duration::from_secs(10);

struct Probe {
    window: Option<Window>,
    idles: bool,
    /// When the first frame was drawn that waits for no work.
    useful: Option<Instant>,
    idle_frames: u32,
}

impl eframe::App for Probe {
    fn logic(&mut self, ctx: &egui::Context, frame: &mut eframe::Frame) {
        match self.useful {
            // That frame has been painted by now.
            Some(_) if !self.idles => std::process::exit(0),
            Some(since) if since.elapsed() > IDLE => {
                println!(
                    "idle demo: {} frames in {IDLE:?}, peak memory {:.0} MB",
                    self.idle_frames,
                    measure::memory("VmHWM")
                );
                std::process::exit(0);
            }
            Some(since) => {
                self.idle_frames += u32::from(
                    since.elapsed() > Duration::from_secs(1) && since.elapsed() < IDLE - Duration::from_millis(100),
                );
                ctx.request_repaint_after(IDLE - since.elapsed() + Duration::from_millis(50));
            }
            None => {}
        }
        self.window.iter_mut().for_each(|window| window.logic(ctx, frame));
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        match &mut self.window {
            Some(window) => window.ui(ui, frame),
            None => drop(egui::CentralPanel::default().show(ui, |ui| ui.label("empty"))),
        }
        if self.useful.is_none() && self.window.as_ref().is_none_or(Window::has_content) {
            self.useful = Some(Instant::now());
            ui.request_repaint();
        }
    }
}

fn open(mode: &str, home: &Path) {
    let environment = Environment {
        home: home.into(),
        places: Places::under(home),
        system_language: Lang::English,
        has_dialogs: false,
    };
    let launch = Launch { demo: mode != "welcome", ..Launch::default() };
    let create: eframe::AppCreator<'_> = Box::new(|creation| {
        let window = (mode != "empty").then(|| Window::new(&creation.egui_ctx, launch, environment));
        Ok(Box::new(Probe { window, idles: mode == "idle", useful: None, idle_frames: 0 }))
    });
    eframe::run_native("Trainscope", native_options(), create).unwrap();
}

fn main() {
    if let [mode, home] = measure::arguments().as_slice() {
        return open(mode, Path::new(home));
    }
    let home = tempfile::tempdir().unwrap();
    let child = |mode| {
        assert!(
            std::process::Command::new(std::env::current_exe().unwrap())
                .arg(mode)
                .arg(home.path())
                .status()
                .unwrap()
                .success()
        )
    };
    let [empty, welcome, demo] =
        ["empty", "welcome", "demo"].map(|mode| measure::best_of(9, || measure::timed(|| child(mode)).1).wall);
    println!(
        "empty window: {empty:.3} s; welcome page {:.2}x that; a run of the demo {:.2}x",
        welcome / empty,
        demo / empty
    );
    child("idle");
}
