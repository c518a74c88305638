//! The player on two cameras of 640x480 AV1 at 30 frames a second: playing, seeking and stepping.
//!
//!     cargo bench --bench episodes -- [SECONDS_OF_EPISODE [SECONDS_TO_PLAY]]
//!
//! It needs an ffmpeg with libsvtav1, which writes the videos with LeRobot's settings and is the peer of a seek. With
//! `OVER_SSH` set, the player reaches the dataset through a real sshd with a delay.

mod measure;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use measure::timed;
use parquet::data_type::{FloatType, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use serde_json::json;
use trainscope::internals::{PlayerCommand, Sight, Window};

const FPS: usize = 30;
const CAMERAS: [&str; 2] = ["observation.images.front", "observation.images.wrist"];
const JOINTS: usize = 6;
/// This much is encoded, and then repeated.
const CLIP_SECONDS: usize = 10;

type Screen = Harness<'static, Window>;

fn main() {
    let arguments = measure::arguments();
    let number = |place: usize, usual: usize| arguments.get(place).map_or(usual, |text| text.parse().unwrap());
    let length = number(0, 600).next_multiple_of(CLIP_SECONDS) * FPS;
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let dataset = folder.path().join("dataset");
    write_dataset(&dataset, length);

    #[cfg(unix)]
    if std::env::var_os("OVER_SSH").is_some() {
        return play_over_ssh(&dataset, (number(1, 20) * FPS).min(length - 2), &folder.path().join("home"));
    }

    // Memory is counted from the same page with a dataset that has no camera.
    let plain = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo/data/cube_v30");
    let without_cameras = measure::window(vec![plain], "datasets", &folder.path().join("plain"));
    let before = memory_with_children();
    drop(without_cameras);

    let mut screen = measure::window(vec![dataset.clone()], "datasets", &folder.path().join("home"));
    show(&mut screen, PlayerCommand::Open { dataset: dataset.clone(), episode: 0, frame: 0 });
    play(&mut screen, (number(1, 20) * FPS).min(length - 2), before);
    seek(&mut screen, &dataset, length);
    for (name, by) in [("on", 1), ("back", -1)] {
        show(&mut screen, PlayerCommand::Seek(length / 2));
        std::thread::sleep(Duration::from_secs(1));
        let mut times = Vec::new();
        for _ in 0..120 {
            // As fast as a held key repeats.
            std::thread::sleep(Duration::from_millis(33));
            times.push(show(&mut screen, PlayerCommand::Step(by)) * 1000.0);
        }
        times.sort_by(f64::total_cmp);
        println!("a step {name}: median {:.1} ms, longest {:.1} ms", times[60], times[119]);
    }
}

#[cfg(unix)]
fn play_over_ssh(dataset: &Path, frames: usize, home: &Path) {
    let sshd = measure::sshd::Sshd::start();
    let dataset = measure::sshd::remote(dataset);
    let launch =
        trainscope::internals::Launch { paths: vec![dataset.clone()], access: sshd.access(), ..Default::default() };
    let mut screen = measure::unsettled_window(launch, home);
    measure::settle(&mut screen);
    show(&mut screen, PlayerCommand::Open { dataset, episode: 0, frame: 0 });
    std::thread::sleep(Duration::from_secs(1));
    let before = sshd.bytes();
    let seconds = timed(|| play(&mut screen, frames, memory_with_children())).1.wall;
    println!("on the line: {:.2} MB a second", (sshd.bytes() - before) / 1e6 / seconds);
    println!("a seek: {:.2} s", show(&mut screen, PlayerCommand::Seek(frames / 3)));
}

fn has_pictures(screen: &Screen) -> bool {
    let feeds = &screen.state().player().feeds;
    let is_exact = |sight: Sight| match sight {
        Sight::Exact(_) => true,
        Sight::Awaited(_) => false,
        Sight::Failed(error) => panic!("{error:?}"),
    };
    feeds.len() == CAMERAS.len() && feeds.iter().all(|feed| is_exact(feed.sight()))
}

/// The seconds from `command` until a frame is drawn with both pictures.
fn show(screen: &mut Screen, command: PlayerCommand) -> f64 {
    let started = Instant::now();
    screen.state_mut().command_player(command);
    while !has_pictures(screen) {
        std::thread::sleep(Duration::from_millis(1));
        if screen.state().player().feeds.is_empty() {
            screen.step();
        }
    }
    screen.step();
    started.elapsed().as_secs_f64()
}

fn play(screen: &mut Screen, frames: usize, memory_before: f64) {
    let (started, mut shown, mut dropped, mut peak) = (Instant::now(), 0, 0, 0f64);
    screen.state_mut().command_player(PlayerCommand::PlayOrPause);
    while shown < frames {
        std::thread::sleep(screen.state().player().time_to_next_frame().unwrap());
        screen.step();
        let frame = screen.state().player().frame;
        if frame > shown {
            dropped += frame - shown - 1 + usize::from(!has_pictures(screen));
            shown = frame;
            if frame % 10 == 0 {
                peak = peak.max(memory_with_children());
            }
        }
    }
    let rate = shown as f64 / started.elapsed().as_secs_f64();
    screen.state_mut().command_player(PlayerCommand::Step(0));
    println!("playing: {dropped} of {shown} frames dropped, at {rate:.2} frames a second");
    println!("memory, with both ffmpegs: {:.0} MB more", peak - memory_before);
}

fn seek(screen: &mut Screen, dataset: &Path, length: usize) {
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    for round in 1..=15 {
        let frame = round * 7919 % length;
        std::thread::sleep(Duration::from_secs(1));
        let time = format!("{:.6}", frame as f64 / FPS as f64);
        let output = "-frames:v 1 -f rawvideo -pix_fmt rgb24";
        bare.push(timed(|| ffmpeg(&format!("-ss {time}"), &video(dataset, CAMERAS[0]), output, Path::new("-"))).1.wall);
        ours.push(show(screen, PlayerCommand::Seek(frame)));
    }
    ours.sort_by(f64::total_cmp);
    bare.sort_by(f64::total_cmp);
    let (ours, bare) = (ours[7] * 1000.0, bare[7] * 1000.0);
    println!(
        "a seek of both cameras: median {ours:.0} ms, {:.2} times one bare ffmpeg call ({bare:.0} ms)",
        ours / bare
    );
}

/// Resident memory in MB, of this process and of those that it started.
fn memory_with_children() -> f64 {
    let mut total = measure::memory("VmRSS");
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let status = fs::read_to_string(entry.path().join("status")).unwrap_or_default();
        let field = |name: &str| {
            status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<u32>().ok())
        };
        if field("PPid:") == Some(std::process::id()) {
            total += f64::from(field("VmRSS:").unwrap_or(0)) / 1024.0;
        }
    }
    total
}

fn ffmpeg(input_options: &str, input: &Path, output_options: &str, output: &Path) {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error"]).args(input_options.split(' ')).arg("-i").arg(input);
    command.args(output_options.split(' ')).arg(output).env("SVT_LOG", "1").stdout(Stdio::null());
    assert!(command.status().unwrap().success());
}

fn video(dataset: &Path, camera: &str) -> PathBuf {
    dataset.join(format!("videos/{camera}.mp4"))
}

fn write_dataset(root: &Path, length: usize) {
    for folder in ["meta", "data/chunk-000", "videos"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    let clip = root.with_file_name("clip.mp4");
    let scene = format!("testsrc2=size=640x480:rate={FPS}:duration={CLIP_SECONDS},noise=alls=8:allf=t");
    ffmpeg("-f lavfi", Path::new(&scene), "-c:v libsvtav1 -pix_fmt yuv420p -g 2 -crf 30 -preset 12", &clip);
    let joints = json!({ "dtype": "float32", "shape": [JOINTS] });
    let mut features = json!({ "action": joints, "observation.state": joints });
    for camera in CAMERAS {
        ffmpeg(&format!("-stream_loop {}", length / FPS / CLIP_SECONDS - 1), &clip, "-c copy", &video(root, camera));
        features[camera] = json!({ "dtype": "video", "shape": [480, 640, 3] });
    }
    let info = json!({
        "codebase_version": "v2.1", "fps": FPS, "total_episodes": 1, "total_frames": length, "features": features,
        "data_path": "data/chunk-000/episode_{episode_index:06d}.parquet", "video_path": "videos/{video_key}.mp4",
    });
    let episode = json!({ "episode_index": 0, "length": length, "tasks": ["Wave"] });
    let task = json!({ "task_index": 0, "task": "Wave" });
    for (name, content) in
        [("info.json", info), ("episodes.jsonl", episode), ("tasks.jsonl", task), ("stats.json", json!({}))]
    {
        fs::write(root.join("meta").join(name), content.to_string()).unwrap();
    }
    write_frames(&root.join("data/chunk-000/episode_000000.parquet"), length);
}

fn write_frames(path: &Path, length: usize) {
    let schema = "message frames { repeated float action; repeated float observation.state; required float timestamp;
        required int64 episode_index; required int64 task_index; }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(fs::File::create(path).unwrap(), schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let defined = vec![1; length * JOINTS];
    let repeats: Vec<i16> = (0..length * JOINTS).map(|place| i16::from(place % JOINTS != 0)).collect();
    for lag in [0.0, 0.1] {
        let angle = |place: usize| ((place / JOINTS) as f32 / 40.0 + (place % JOINTS) as f32 - lag).sin();
        let angles: Vec<f32> = (0..length * JOINTS).map(angle).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<FloatType>().write_batch(&angles, Some(&defined), Some(&repeats)).unwrap();
        column.close().unwrap();
    }
    let times: Vec<f32> = (0..length).map(|frame| frame as f32 / FPS as f32).collect();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<FloatType>().write_batch(&times, None, None).unwrap();
    column.close().unwrap();
    while let Some(mut column) = group.next_column().unwrap() {
        column.typed::<Int64Type>().write_batch(&vec![0; length], None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.close().unwrap();
}
