//! msprobe's `compare_result_*.csv` and `.xlsx`, taken apart into the two sides again.

use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use calamine::{Reader, Xlsx};
use regex::Regex;

use super::marking;
use super::texts::Texts;
use super::trace::{Argument, Call, Tensor, Trace, Value};
use crate::core::delimited::{END, reader, with_end};
use crate::core::error::{Cause, guard};
use crate::core::files::{self, MB};
use crate::core::job::Job;

const SIDES: [&str; 2] = ["npu", "bench"];
/// Places in [`SIDES`], and in every pair of traces.
const TARGET: usize = 0;
const GOLDEN: usize = 1;
const COLUMNS: [&str; 8] = ["name", "dtype", "tensor shape", "md5", "max", "min", "mean", "l2norm"];
const ABSENT: [&str; 4] = ["", "N/A", "n/a", "None"];

/// What was read before a fault is kept.
pub fn read(path: &Path, rank: u64, job: &Job) -> ([Trace; 2], Option<Cause>) {
    let mut table = Table { rank, ..Table::default() };
    let each = |row: &[&str]| {
        job.check_cancelled()?;
        table.take(row);
        Ok(())
    };
    let outcome = if files::extension(path) == "xlsx" { sheets(path, each) } else { delimited(path, each) };
    let problem = outcome
        .err()
        .or(table.header.is_none().then_some(Cause::NotAComparison))
        .or(table.short_row.map(|line| Cause::BadRecord { line }));
    if problem.is_none() {
        table.finish_call(TARGET);
        table.finish_call(GOLDEN);
    }
    for trace in &mut table.traces {
        trace.is_cut = problem.is_some();
    }
    table.traces[GOLDEN].may_lack_arguments = true;
    super::realign::realign_calls(&mut table.traces, table.seats);
    (table.traces, problem)
}

fn delimited(path: &Path, mut each: impl FnMut(&[&str]) -> Result<(), Cause>) -> Result<(), Cause> {
    let opened = || files::open(path).map(|(file, _)| files::decoded(file)).map_err(|error| error.cause);
    let mut head = Vec::new();
    opened()?.take(MB / 16).read_to_end(&mut head)?;
    let head = String::from_utf8_lossy(&head).to_lowercase();
    let after_name = head.split_once("npu name").ok_or(Cause::NotAComparison)?.1;
    let delimiter = after_name.bytes().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',');
    let mut reader = reader(with_end(opened()?), delimiter, true);
    let mut record = csv::ByteRecord::new();
    let mut width = 0;
    let mut short_row = None;
    while reader.read_byte_record(&mut record).map_err(|error| Cause::damaged("CSV", error))? {
        let line = record.position().map_or(0, csv::Position::line);
        if record.as_slice().ends_with(END) {
            let cut_row = if record.as_slice() == END { short_row } else { Some(line) };
            return cut_row.map_or(Ok(()), |line| Err(Cause::RowCut { line }));
        }
        let cells: Vec<_> = record.iter().map(String::from_utf8_lossy).collect();
        let cells: Vec<_> = cells.iter().map(|cell| cell.trim()).collect();
        if cells.iter().any(|cell| cell.eq_ignore_ascii_case("npu name")) {
            width = cells.len();
        }
        short_row = (cells.len() < width && cells.iter().any(|cell| !cell.is_empty())).then_some(line);
        each(&cells)?;
    }
    Ok(())
}

/// A cell at a time: a whole sheet would be allocated by the size that the file claims.
fn sheets(path: &Path, mut each: impl FnMut(&[&str]) -> Result<(), Cause>) -> Result<(), Cause> {
    const WIDEST: usize = 64;
    let file = files::open(path).map_err(|error| error.cause)?.0;
    let damaged = |error| Cause::damaged("XLSX", error);
    let read = || {
        let mut book = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
        for sheet in book.sheet_names() {
            let mut cells = book.worksheet_cells_reader(&sheet).map_err(damaged)?;
            let mut row = vec![String::new(); WIDEST];
            let mut line = 0;
            loop {
                let cell = cells.next_cell().map_err(damaged)?;
                if cell.as_ref().is_none_or(|cell| cell.get_position().0 != line) {
                    each(&row.iter().map(|text| text.trim()).collect::<Vec<_>>())?;
                    row.fill(String::new());
                }
                let Some(cell) = cell else { break };
                line = cell.get_position().0;
                if let Some(text) = row.get_mut(cell.get_position().1 as usize) {
                    *text = calamine::Data::from(cell.get_value().clone()).to_string();
                }
            }
        }
        Ok(())
    };
    guard(read).unwrap_or_else(|detail| Err(Cause::damaged("XLSX", detail)))
}

struct Header {
    sides: [[Option<usize>; COLUMNS.len()]; 2],
    stack: Option<usize>,
}

#[derive(Default)]
struct Table {
    rank: u64,
    header: Option<Header>,
    traces: [Trace; 2],
    /// The call whose rows are being read.
    open: [(String, Vec<Argument>); 2],
    /// For each golden call, the target's call beside it.
    seats: Vec<usize>,
    texts: Texts,
    line: u64,
    short_row: Option<u64>,
}

impl Table {
    fn take(&mut self, row: &[&str]) {
        static NAME: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\.(?:forward|backward|parameters_grad)(?:\.\d+)?\.").ok());
        self.line += 1;
        let column = |title: &str| row.iter().position(|cell| cell.eq_ignore_ascii_case(title));
        if column("npu name").is_some() && column("bench name").is_some() {
            let sides = SIDES.map(|side| COLUMNS.map(|title| column(&format!("{side} {title}"))));
            self.header = Some(Header { sides, stack: column("npu_stack_info") });
            return;
        }
        if self.short_row.is_some() {
            return;
        }
        let Some(Header { sides, stack }) = self.header else { return };
        let cell = |at: Option<usize>| row.get(at?).copied().filter(|text| !ABSENT.contains(text));
        for (side, columns) in sides.into_iter().enumerate() {
            let [name, dtype, shape, checksum, statistics @ ..] = columns.map(cell);
            let Some((name, found)) = name.and_then(|name| Some((name, NAME.as_ref()?.find(name)?))) else { continue };
            if sides.iter().flatten().flatten().any(|&at| at >= row.len()) {
                self.short_row = Some(self.line);
                return;
            }
            let call = &name[..found.end() - 1];
            let key = &name[found.end()..];
            if self.open[side].0 != call {
                self.finish_call(side);
                self.open[side].0 = call.to_owned();
                if side == GOLDEN {
                    self.seats.push(self.traces[TARGET].calls.len());
                }
            }
            let key = self.texts.share(key);
            let value = self.value(dtype, shape, checksum, statistics);
            self.open[side].1.push(Argument { key, value, transfer: None, rule: None });
            if let Some(frames) = cell(stack)
                && side == TARGET
            {
                let frames = python_list(frames);
                self.traces[TARGET].context.set_stack([call], frames.iter().map(String::as_str));
            }
        }
    }

    fn value(
        &mut self,
        dtype: Option<&str>,
        shape: Option<&str>,
        checksum: Option<&str>,
        statistics: [Option<&str>; 4],
    ) -> Value {
        match dtype {
            None => Value::Null,
            Some(dtype) if dtype.starts_with("<class") || ["int", "float", "bool", "str", "slice"].contains(&dtype) => {
                Value::Plain(self.texts.share(checksum.or(statistics[0]).unwrap_or(dtype)))
            }
            Some(dtype) => {
                let form = self.texts.form(dtype, shape.unwrap_or_default().as_bytes());
                // A spreadsheet drops the leading zeros of a checksum that looks like a number.
                let checksum = checksum.map(|text| format!("{:0>8}", text.to_lowercase()).into());
                Value::Tensor(Tensor::new(form, checksum, statistics.map(|text| text?.replace(',', ".").parse().ok())))
            }
        }
    }

    fn finish_call(&mut self, side: usize) {
        let (name, arguments) = std::mem::take(&mut self.open[side]);
        if !name.is_empty() {
            let call = Call { name: name.into(), arguments: arguments.into() };
            self.traces[side].calls.push(marking::marked(call, self.rank));
        }
    }
}

/// The frames in the text that Python prints for a list of them.
fn python_list(list: &str) -> Vec<String> {
    let frames =
        list.split("File ").skip(1).map(|frame| frame.trim_end_matches(['\'', '"']).trim_end_matches([' ', ',', ']']));
    frames
        .map(|frame| format!("File {}", frame.strip_suffix(['\'', '"']).unwrap_or(frame).replace("\\n", "\n")))
        .collect()
}
