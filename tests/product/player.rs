//! The player and the frames that it shows. The ignored tests need ffmpeg, with libx264.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;
use trainscope::internals::{FramePng, Job, Overlay, Places, PlayerCommand, Sight, Workspace};

use crate::support::*;

const FRONT: &str = "observation.images.front";

/// Two episodes of 20 frames in one file, with a PNG and a JPEG camera. A picture's red is six times its row, and the
/// elbow's action is a hundred times the episode plus the frame.
fn counting_images() -> PathBuf {
    fixture("counting_images")
}

fn playing(dataset: &Path, episode: u64, frame: u64) -> Screen {
    let mut screen = Screen::open(&[dataset]);
    command(&mut screen, PlayerCommand::Open { dataset: dataset.to_owned(), episode, frame });
    screen
}

fn command(screen: &mut Screen, command: PlayerCommand) {
    screen.harness.state_mut().command_player(command);
    screen.settle();
}

/// Each camera's pixels at the cursor, once all are there.
fn pictures(screen: &mut Screen) -> Vec<Vec<u8>> {
    let started = Instant::now();
    loop {
        screen.settle();
        let (feeds, mut pictures) = (&screen.harness.state().player().feeds, Vec::new());
        for feed in feeds {
            match feed.sight() {
                Sight::Exact(picture) => pictures.push(picture.pixels.clone()),
                Sight::Awaited(_) => {}
                Sight::Failed(error) => panic!("{error:?}"),
            }
        }
        if !feeds.is_empty() && pictures.len() == feeds.len() {
            return pictures;
        }
        assert!(started.elapsed() < PATIENCE, "no pictures");
    }
}

#[track_caller]
fn assert_counting_at(screen: &mut Screen, episode: u8, frame: u8) {
    let rows: Vec<u8> = pictures(screen).iter().map(|pixels| (pixels[0] + 3) / 6).collect();
    assert_eq!(rows, [episode * 20 + frame; 2]);
    screen.expect(&format!("frame {frame} / 19"));
}

fn frame_png(dataset: &Path, episode: u64, frame: u64, camera: &str) -> Result<Vec<u8>, String> {
    let home = TempDir::new().unwrap();
    let query = FramePng { dataset: dataset.to_owned(), episode, frame, camera: camera.to_owned() };
    let bytes = Workspace::new(Places::under(home.path())).ask(&query, &Job::default());
    let bytes = bytes.map_err(|error| format!("{:?}", error.cause))?;
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    Ok(pixels)
}

#[test]
fn the_keys_move_cameras_and_curves_together() {
    let mut screen = playing(&counting_images(), 0, 14);
    assert_counting_at(&mut screen, 0, 14);
    for (key, episode, frame) in [
        (Key::ArrowRight, 0, 15),
        (Key::ArrowLeft, 0, 14),
        (Key::End, 0, 19),
        (Key::ArrowRight, 0, 19),
        (Key::N, 1, 0),
        (Key::N, 1, 0),
        (Key::ArrowLeft, 1, 0),
        (Key::ArrowRight, 1, 1),
    ] {
        screen.press(Modifiers::NONE, key);
        assert_counting_at(&mut screen, episode, frame);
    }
    screen.expect("elbow · State 100.5 · Action 101");
    screen.press(Modifiers::NONE, Key::Space);
    screen.expect("frame 19 / 19");
    assert_counting_at(&mut screen, 1, 19);
    assert!(screen.shows("Play (Space)"));
}

#[test]
fn a_click_on_the_timeline_seeks_and_an_overlay_lasts_for_its_episode() {
    let mut screen = playing(&counting_images(), 1, 0);
    let overlay = Overlay { name: "Predicted".into(), joint: "elbow".into(), points: vec![7.5; 20] };
    command(&mut screen, PlayerCommand::SetOverlays(vec![overlay]));
    screen.expect("Predicted 7.5");
    screen.harness.get_by_label("Timeline").click();
    screen.settle();
    let frame = screen.harness.state().player().frame as u8;
    assert!([9, 10].contains(&frame), "{frame}");
    assert_counting_at(&mut screen, 1, frame);
    screen.click("Previous episode (P)");
    assert_counting_at(&mut screen, 0, 0);
    assert!(!screen.shows("Predicted"));
}

#[test]
fn a_frame_is_given_whole_or_what_is_wrong_is_named() {
    let (dataset, camera) = (counting_images(), "observation.images.png");
    assert_eq!(frame_png(&dataset, 1, 12, camera), Ok([6 * 32, 128, 40].repeat(16 * 12)));
    assert!(frame_png(&dataset, 1, 20, camera).unwrap_err().starts_with("NoSuchFrame"));
    assert!(frame_png(&dataset, 2, 0, camera).unwrap_err().starts_with("NoSuchEpisode"));
    assert!(frame_png(&dataset, 0, 0, "action").unwrap_err().contains("observation.images.jpeg"));
}

#[test]
fn a_missing_video_costs_its_pane_alone() {
    let folder = TempDir::new().unwrap();
    copy(&fixture("cube_v21_video"), folder.path());
    std::fs::remove_dir_all(folder.path().join("videos")).unwrap();
    let mut screen = playing(folder.path(), 1, 0);
    screen.expect("episode_000001.mp4");
    screen.click("Play (Space)");
    screen.expect("frame 19 / 19");
}

#[test]
fn a_runs_evaluation_videos_open_in_the_player() {
    let (_folder, run) = workspace();
    for (step, episode) in [("000100", 0), ("000200", 1)] {
        let video = fixture(&format!("cube_v21_video/videos/chunk-000/{FRONT}/episode_00000{episode}.mp4"));
        write(&run.join(format!("eval/videos_step_{step}/pusht_0/eval_episode_0.mp4")), std::fs::read(video).unwrap());
    }
    let mut screen = Screen::open(&[&run]);
    screen.click("Watch");
    screen.expect("frame 19 / 19");
    screen.press(Modifiers::NONE, Key::N);
    screen.expect(" / 11 ·");
    screen.click("Close the video");
    assert!(!screen.shows("Timeline"));
}

/// The episode and the frame that the squares in a picture of `so101_cams` spell.
fn marks(pixels: &[u8]) -> (u64, u64) {
    let number = |row: usize, bits: usize| {
        let is_white = |bit: usize| pixels[((row * 16 + 8) * 256 + bit * 16 + 8) * 3] > 127;
        (0..bits).fold(0, |number, bit| number * 2 + u64::from(is_white(bit)))
    };
    (number(1, 4), number(0, 8))
}

#[test]
#[ignore = "needs ffmpeg and the samples"]
fn episodes_that_share_a_video_each_show_their_own_frames() {
    let dataset = samples("lerobot/box/data/so101_cams");
    for (episode, frame) in [(0, 0), (0, 1), (1, 0), (2, 8), (6, 57), (11, 100)] {
        assert_eq!(marks(&frame_png(&dataset, episode, frame, FRONT).unwrap()), (episode, frame));
    }
    let mut screen = playing(&dataset, 6, 80);
    for frame in (20..80).rev() {
        screen.press(Modifiers::NONE, Key::ArrowLeft);
        assert_eq!(marks(&pictures(&mut screen)[0]), (6, frame));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_with_reordered_frames_and_an_awkward_name_is_exact_too() {
    let folder = TempDir::new().unwrap();
    let name = if cfg!(windows) { "-i 100%d" } else { "-i concat:a|b 100%d" };
    copy(&fixture("cube_v21_video"), folder.path());
    edit_json(&folder.path().join("meta/info.json"), |info| info["video_path"] = format!("{name}.mp4").into());
    let scene = "color=size=32x32:rate=30,format=gray,geq=lum=N*12";
    let mut encode = Command::new("ffmpeg");
    encode.args(["-v", "error", "-f", "lavfi", "-i", scene, "-frames:v", "20", "-pix_fmt", "yuv420p"]);
    encode.args(["-c:v", "libx264", "-crf", "1", "-x264-params", "bframes=3:b-adapt=0:keyint=8:scenecut=0"]);
    assert!(encode.arg(folder.path().join(format!("{name}.mp4"))).status().unwrap().success());
    for frame in 0..20 {
        let pixels = frame_png(folder.path(), 1, frame, FRONT).unwrap();
        assert_eq!((u64::from(pixels[0]) + 6) / 12, frame);
    }
}
