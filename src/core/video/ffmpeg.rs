//! The user's ffmpeg, as a child that writes pictures into a pipe.
//!
//! The pipe holds the child back, so memory stays bounded. It also ends the child if we are killed, because its next
//! write then fails.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::picture::{Colour, Format, LONGEST_SIDE, Picture};
use super::search;
use crate::core::error::{Cause, Error, Result};
use crate::core::lock::locked;
use crate::core::{files, process};

/// The option that keeps frames from being doubled or dropped, from version 5.1 and before it.
const SYNC_OPTIONS: [&str; 2] = ["-fps_mode", "-vsync"];
/// What versions say, in lower case, that have no decoder for a codec. The last is of builds that decode AV1 on a GPU only.
const NO_DECODER: [&str; 4] = ["decoder (codec", "no decoder", "unknown decoder", "hardware accelerated av1"];

/// Cheap to clone. The program is looked for when a video needs it, and the one that worked is remembered.
#[derive(Clone, Default)]
pub struct Ffmpeg {
    chosen: Option<PathBuf>,
    proven: Arc<Mutex<Option<Program>>>,
}

#[derive(Clone)]
struct Program {
    path: PathBuf,
    sync_option: &'static str,
}

/// Some frames of a video that follow each other.
pub(super) struct Excerpt<'a> {
    pub file: &'a Path,
    /// In seconds. The first frame is the first that is not before it.
    pub from: f64,
    pub count: usize,
    pub format: Format,
}

impl Ffmpeg {
    /// `chosen` is tried before any other.
    pub fn new(chosen: Option<PathBuf>) -> Self {
        Self { chosen, proven: Arc::default() }
    }

    pub fn chosen(&self) -> Option<&Path> {
        self.chosen.as_deref()
    }

    /// Gives the first picture, and the decoder for the others.
    pub(super) fn start(&self, excerpt: &Excerpt<'_>) -> Result<(Picture, Decoder)> {
        let proven = locked(&self.proven).clone();
        if let Some(program) = proven {
            match Decoder::start(&program, excerpt) {
                Err(error) if is_fault_of_program(&error) => {}
                outcome => return outcome,
            }
        }
        let mut first_fault = None;
        for path in search::programs(self.chosen()) {
            let mut program = Program { path, sync_option: SYNC_OPTIONS[0] };
            let mut outcome = Decoder::start(&program, excerpt);
            if let Err(Error { cause: Cause::FfmpegFailed { detail }, .. }) = &outcome
                && detail.contains("fps_mode")
            {
                program.sync_option = SYNC_OPTIONS[1];
                outcome = Decoder::start(&program, excerpt);
            }
            match outcome {
                Ok(started) => {
                    *locked(&self.proven) = Some(program);
                    return Ok(started);
                }
                Err(error) if is_fault_of_program(&error) => first_fault = first_fault.or(Some(error)),
                Err(error) => return Err(error),
            }
        }
        Err(first_fault.unwrap_or(Cause::NoFfmpeg.into()))
    }
}

/// Whether another ffmpeg might do better.
pub fn is_fault_of_program(error: &Error) -> bool {
    matches!(error.cause, Cause::NoFfmpeg | Cause::NoDecoder | Cause::FfmpegBroken { .. })
}

/// A running ffmpeg, which ends when this is dropped.
pub(super) struct Decoder {
    child: Child,
    pictures: BufReader<ChildStdout>,
    complaints: Option<JoinHandle<Vec<u8>>>,
    program: PathBuf,
    file: PathBuf,
    colour: Colour,
}

impl Decoder {
    fn start(program: &Program, excerpt: &Excerpt<'_>) -> Result<(Picture, Self)> {
        let broken = |detail: String| Cause::FfmpegBroken { detail }.at(&program.path);
        let mut child = command(program, excerpt).spawn().map_err(|error| broken(error.to_string()))?;
        let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err(broken(String::new()));
        };
        let complaints = thread::spawn(move || {
            let mut first = Vec::new();
            stderr.by_ref().take(4096).read_to_end(&mut first).ok();
            io::copy(&mut stderr, &mut io::sink()).ok();
            first
        });
        let mut decoder = Self {
            child,
            pictures: BufReader::new(stdout),
            complaints: Some(complaints),
            program: program.path.clone(),
            file: excerpt.file.to_owned(),
            colour: excerpt.format.colour,
        };
        Ok((decoder.next_picture()?, decoder))
    }

    pub fn next_picture(&mut self) -> Result<Picture> {
        read_picture(&mut self.pictures, self.colour).ok_or_else(|| self.failure())
    }

    fn failure(&mut self) -> Error {
        self.end();
        let said = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let detail = said.lines().next().unwrap_or_default().trim().to_owned();
        let lower = said.to_lowercase();
        if NO_DECODER.iter().any(|words| lower.contains(words)) {
            Cause::NoDecoder.at(&self.program)
        } else if lower.contains("shared librar") || lower.contains("symbol lookup") || lower.contains("not loaded") {
            Cause::FfmpegBroken { detail }.at(&self.program)
        } else if detail.is_empty() {
            Cause::FrameNotInVideo.at(&self.file)
        } else {
            Cause::FfmpegFailed { detail }.at(&self.file)
        }
    }

    fn end(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.end();
    }
}

fn command(program: &Program, excerpt: &Excerpt<'_>) -> Command {
    let mut command = process::command(&program.path);
    // Frames are told by counting, so one that cannot be decoded must end the stream and not be passed over.
    command.args(["-nostdin", "-v", "error", "-xerror"]);
    // With the protocol and the container both named, neither the file's name nor its content can lead elsewhere.
    command.args(["-protocol_whitelist", "file", "-f", "mp4", "-noautorotate", "-threads", "2"]);
    if excerpt.from > 0.0 {
        command.arg("-ss").arg(format!("{:.6}", excerpt.from));
    }
    let mut input = OsString::from("file:");
    input.push(files::absolute(excerpt.file));
    command.arg("-i").arg(input);
    command.args(["-map", "0:v:0", program.sync_option, "passthrough", "-frames:v"]).arg(excerpt.count.to_string());
    if let Some((width, height)) = excerpt.format.within {
        let size = format!("'min(iw,{width})':'min(ih,{height})'");
        command.arg("-vf").arg(format!("scale={size}:force_original_aspect_ratio=decrease:flags=area"));
    }
    command.args(match excerpt.format.colour {
        Colour::Rgb => ["-pix_fmt", "rgb24", "-c:v", "ppm"],
        Colour::Grey => ["-pix_fmt", "gray", "-c:v", "pgm"],
    });
    command.args(["-threads", "1", "-f", "image2pipe", "pipe:1"]);
    command.env_remove("FFREPORT").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A PPM or PGM picture: three lines, of which the second has the size, and then the pixels.
fn read_picture(pipe: &mut impl BufRead, colour: Colour) -> Option<Picture> {
    let mut header = String::new();
    for _ in 0..3 {
        pipe.by_ref().take(32).read_line(&mut header).ok()?;
    }
    let (width, height) = header.lines().nth(1)?.split_once(' ')?;
    let (width, height) = (width.parse::<usize>().ok()?, height.parse::<usize>().ok()?);
    if width.min(height) == 0 || width.max(height) > LONGEST_SIDE {
        return None;
    }
    let mut pixels = vec![0; width * height * colour.channels()];
    pipe.read_exact(&mut pixels).ok()?;
    Some(Picture { width, height, colour, pixels })
}
