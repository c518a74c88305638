//! A window that draws nothing, and the time of its frames.

use std::path::PathBuf;

use egui_kittest::Harness;
use trainscope::internals::{Environment, Lang, Launch, Places, Window};

use super::timed;

pub fn window(paths: Vec<PathBuf>, page: &str, home: &std::path::Path) -> Harness<'static, Window> {
    let mut harness = unsettled_window(Launch { paths, page: Some(page.to_owned()), ..Launch::default() }, home);
    settle(&mut harness);
    harness
}

/// Its background work has only begun.
pub fn unsettled_window(launch: Launch, home: &std::path::Path) -> Harness<'static, Window> {
    let environment = Environment {
        home: home.to_owned(),
        places: Places::under(home),
        system_language: Lang::English,
        has_dialogs: false,
    };
    let builder = Harness::builder().with_size([1600.0, 1000.0]).allow_missing_glyphs();
    builder.build_eframe(|creation| Window::new(&creation.egui_ctx, launch, environment))
}

pub fn settle(harness: &mut Harness<'static, Window>) {
    let mut calm = 0;
    while calm < 5 {
        harness.step();
        calm = if harness.state().is_busy() { 0 } else { calm + 1 };
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// Draws frames only when the window asks for one, as a real one does. Gives the seconds.
pub fn run_until(harness: &mut Harness<'static, Window>, is_done: impl Fn(&Harness<'static, Window>) -> bool) -> f64 {
    let started = std::time::Instant::now();
    while !is_done(harness) {
        if harness.ctx.has_requested_repaint() {
            harness.step();
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    started.elapsed().as_secs_f64()
}

/// Prints the median and the longest of 200 frames, before each of which `act` gives the input.
pub fn frames(
    name: &str,
    harness: &mut Harness<'static, Window>,
    mut act: impl FnMut(&mut Harness<'static, Window>, usize),
) {
    let frame = |index| {
        std::thread::sleep(std::time::Duration::from_millis(16));
        act(harness, index);
        timed(|| harness.step()).1.wall * 1000.0
    };
    let mut times: Vec<_> = (0..200).map(frame).collect();
    times.sort_by(f64::total_cmp);
    println!("{name}: median frame {:.1} ms, longest {:.1} ms", times[100], times[199]);
}

pub fn scroll(harness: &mut Harness<'static, Window>, points: f32) {
    harness.event(egui::Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: egui::vec2(0.0, -points),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: egui::Modifiers::NONE,
    });
}
