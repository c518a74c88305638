//! The lines that a program printed, taken out of what saved them: Docker's and journald's JSON, a container
//! runtime's partial lines, and a window that wrapped them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::printed::{self, Pattern};
use super::wrapping::{Sink, Unwrapper};
use crate::core::json::Json;

static COLOUR: Pattern = Pattern::new(r"\x1b\[[0-9;?]*[A-Za-z]");
/// How containerd and CRI-O begin a line. `P` marks a part that goes on in the stream's next line.
static CONTAINER_PREFIX: Pattern = Pattern::new(r"^[0-9]{4}-[0-9T:.+Z-]+ (stdout|stderr) ([PF]) ");
/// A line in parts that has grown this long is given as it is.
const LONGEST_LINE: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct LogLines {
    /// Set by a byte order mark, as PowerShell writes it.
    encoding: Option<&'static Encoding>,
    lines_passed: u64,
    /// The line that is begun on stderr, and the one on stdout.
    begun_on_stderr: String,
    begun_on_stdout: String,
    /// What the prefix of the file's present line said.
    is_stdout: bool,
    is_partial: bool,
    unwrapper: Unwrapper,
}

impl LogLines {
    /// Takes the whole lines at the start of `bytes`, which begin at `offset`, and gives their length.
    /// The last line is held back until the next shows whether it goes on, or until [`Self::finish`].
    pub fn feed(&mut self, bytes: &[u8], offset: u64, sink: Sink<'_>) -> usize {
        if offset == 0 {
            self.encoding = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        }
        let used = self.whole_lines(bytes);
        let text = self.decode(&bytes[..used]);
        for piece in text.split_inclusive(['\n', '\r']) {
            self.piece(piece, sink);
            self.lines_passed += u64::from(piece.ends_with('\n'));
        }
        used
    }

    /// Gives what is held back, and what can be trusted of `rest`, the text after the last line end.
    pub fn finish(mut self, rest: &[u8], sink: Sink<'_>) {
        let rest = self.decode(rest);
        if rest.trim_end().ends_with(['}', ']']) {
            self.piece(&format!("{rest}\n"), sink);
        } else if let Some((words, _)) = rest.rsplit_once(' ')
            && words.contains(" loss:")
            && !words.starts_with('{')
        {
            // Pasted text ends without a newline; only its last word can be cut.
            self.piece(&format!("{words}\n"), sink);
        }
        for begun in [&self.begun_on_stdout, &self.begun_on_stderr] {
            if begun.trim_end().ends_with(']') {
                self.unwrapper.push(&without_colours(begun), self.lines_passed, sink);
            }
        }
        self.unwrapper.flush(sink);
    }

    pub fn is_utf16(&self) -> bool {
        self.encoding.is_some_and(|encoding| encoding != UTF_8)
    }

    fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        self.encoding.unwrap_or(UTF_8).decode_with_bom_removal(bytes).0
    }

    fn whole_lines(&self, bytes: &[u8]) -> usize {
        let line_ends: [&[u8]; 2] = match self.encoding {
            Some(encoding) if encoding == UTF_16LE => [b"\n\0", b"\r\0"],
            Some(encoding) if encoding == UTF_16BE => [b"\0\n", b"\0\r"],
            _ => return memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |last| last + 1),
        };
        bytes.chunks_exact(2).rposition(|unit| line_ends.contains(&unit)).map_or(0, |last| 2 * last + 2)
    }

    /// `piece` ends with its `\n` or `\r`.
    fn piece(&mut self, mut piece: &str, sink: Sink<'_>) {
        if let Some((text, is_stdout)) = in_json_record(piece) {
            self.is_stdout = is_stdout;
            for part in text.split_inclusive(['\n', '\r']) {
                self.print(part, sink);
            }
            return;
        }
        if piece.starts_with(|first: char| first.is_ascii_digit())
            && let Some(prefix) = CONTAINER_PREFIX.captures(piece)
        {
            self.is_stdout = &prefix[1] == "stdout";
            self.is_partial = &prefix[2] == "P";
            piece = &piece[prefix[0].len()..];
        }
        if self.is_partial && piece.ends_with('\n') {
            self.is_partial = false;
            piece = &piece[..piece.len() - 1];
        }
        self.print(piece, sink);
    }

    /// Adds to the present stream's line, which a `\n` or `\r` at the end of `part` completes.
    fn print(&mut self, part: &str, sink: Sink<'_>) {
        let begun = if self.is_stdout { &mut self.begun_on_stdout } else { &mut self.begun_on_stderr };
        let text = part.trim_end_matches(['\n', '\r']);
        begun.push_str(text);
        if text.len() < part.len() || begun.len() > LONGEST_LINE {
            if is_lerobots_bar(begun) {
                self.unwrapper.flush(sink);
            } else if !begun.is_empty() {
                self.unwrapper.push(&without_colours(begun), self.lines_passed + 1, sink);
            }
            begun.clear();
        }
    }
}

/// Most of a log is redrawn bars, which tell nothing that the metrics do not.
fn is_lerobots_bar(line: &str) -> bool {
    line.starts_with("Training: ") && line.trim_end().ends_with(']') && line.matches(']').count() == 1
}

fn without_colours(line: &str) -> Cow<'_, str> {
    match COLOUR.regex() {
        Some(colour) if line.contains('\x1b') => colour.replace_all(line, ""),
        _ => line.into(),
    }
}

/// The text in a record of Docker's `json-file` driver or of `journalctl -o json`, and whether it went to stdout.
fn in_json_record(line: &str) -> Option<(String, bool)> {
    if !line.starts_with('{') || !(line.contains("\"log\"") || line.contains("\"MESSAGE\"")) {
        return None;
    }
    let record = Json::parse(line).ok()?;
    if let Some(text) = record["log"].text() {
        // Log collectors write the same records without the line end. Docker does so only for a part.
        let is_whole = record.get("stream").is_none() && printed::has_level(text);
        let end = if is_whole { "\n" } else { "" };
        return Some((format!("{text}{end}"), record["stream"].text() == Some("stdout")));
    }
    let message = record.get("MESSAGE")?;
    let mut text = match message.text() {
        Some(text) => text.to_owned(),
        // The journal gives text with control characters as a list of bytes.
        None => {
            let bytes: Vec<u8> = message.items().iter().filter_map(|byte| u8::try_from(byte.count()?).ok()).collect();
            String::from_utf8_lossy(&bytes).into_owned()
        }
    };
    if record["CONTAINER_PARTIAL_MESSAGE"].text() != Some("true") {
        text.push('\n');
    }
    Some((text, false))
}
