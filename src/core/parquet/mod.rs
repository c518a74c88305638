//! Parquet files, a column or a row at a time. The library panics on some damage, so every call is guarded.

mod checked;

use std::path::Path;
use std::sync::Arc;

use checked::CheckedFile;
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
pub use parquet::data_type::{ByteArrayType as Text, DoubleType as Double, FloatType as Float, Int64Type as Integer};
use parquet::data_type::{DataType, Int32Type};
use parquet::file::reader::FileReader;
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use parquet::schema::types::Type as Schema;

use super::error::{At, Cause, Result, guard};
use super::files;
use super::job::Job;
use super::json::Json;

/// Rows that are read at once.
const BATCH: usize = 8192;

fn guarded<T>(work: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, Cause> {
    guard(|| work().map_err(|error| error.to_string()))
        .and_then(|outcome| outcome)
        .map_err(|detail| Cause::damaged("Parquet", detail))
}

#[derive(Clone)]
pub struct Parquet(Arc<CheckedFile>);

impl Parquet {
    pub fn open(path: &Path) -> Result<Self> {
        if files::is_lfs_pointer(&files::head(path, 64)?) {
            return Err(Cause::LfsPointer.at(path));
        }
        let file = files::open(path)?.0;
        guarded(|| CheckedFile::new(file)).map(|reader| Self(Arc::new(reader))).at(path)
    }

    pub fn rows(&self) -> u64 {
        self.0.metadata().file_metadata().num_rows().max(0) as u64
    }

    /// The columns of type `T`, by index: the first part of each one's path, and whether it is a list.
    pub fn columns<T: DataType>(&self) -> Vec<(usize, String, bool)> {
        let all = self.0.metadata().file_metadata().schema_descr().columns().iter().enumerate();
        let typed = all.filter(|(_, column)| column.physical_type() == T::get_physical_type());
        typed
            .filter_map(|(index, column)| {
                Some((index, column.path().parts().first()?.clone(), column.path().parts().len() > 1))
            })
            .collect()
    }

    /// The names of the columns, of any type.
    pub fn names(&self) -> Vec<String> {
        let schema = self.0.metadata().file_metadata().schema_descr().root_schema();
        schema.get_fields().iter().map(|field| field.name().to_owned()).collect()
    }

    /// The names of the innermost fields of a column.
    pub fn leaves_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let all = self.0.metadata().file_metadata().schema_descr().columns().iter();
        all.filter(move |leaf| leaf.path().parts().len() > 1 && leaf.path().parts()[0] == name).map(|leaf| leaf.name())
    }

    /// Reads those of `columns` that the file has, however they are nested. Far slower than by column.
    pub fn by_row(path: &Path, columns: &[&str]) -> Result<Rows> {
        /// A row may be long, and so many of them are held at once.
        const ROWS_AHEAD: usize = 64;
        let file = files::open(path)?.0;
        let rows = guarded(|| {
            let reader = CheckedFile::new(file)?;
            let root = reader.metadata().file_metadata().schema();
            let fields = root.get_fields().iter().filter(|field| columns.contains(&field.name())).cloned().collect();
            let projection = Schema::group_type_builder(root.name()).with_fields(fields).build()?;
            Ok(RowIter::from_file_into(Box::new(reader)).project(Some(projection))?.with_batch_size(ROWS_AHEAD))
        });
        rows.map(Rows).at(path)
    }

    /// Calls `each` for every row of a column of numbers, or of lists of them. Nulls are left out.
    pub fn numbers(&self, name: &str, job: &Job, each: impl FnMut(usize, &[f64])) -> Result<(), Cause> {
        let columns = self.0.metadata().file_metadata().schema_descr().columns();
        let column = columns.iter().find(|column| column.path().parts().first().is_some_and(|first| first == name));
        match column.map(|column| column.physical_type()) {
            Some(Type::FLOAT) => self.rows_of::<Float>(name, job, |value| f64::from(*value), each),
            Some(Type::DOUBLE) => self.rows_of::<Double>(name, job, |value| *value, each),
            Some(Type::INT32) => self.rows_of::<Int32Type>(name, job, |value| f64::from(*value), each),
            _ => self.rows_of::<Integer>(name, job, |value| *value as f64, each),
        }
    }

    fn rows_of<T: DataType>(
        &self,
        name: &str,
        job: &Job,
        number: impl Fn(&T::T) -> f64,
        mut each: impl FnMut(usize, &[f64]),
    ) -> Result<(), Cause> {
        let mut column = self.clone().column::<T>(&[name])?;
        let mut done = 0;
        let mut values = Vec::new();
        // A row may hold a whole depth image, so the first shows how many make a batch.
        let mut batch = 1;
        loop {
            job.check_cancelled()?;
            let first = done;
            let rows = column.read(batch, |row, value| {
                while done < first + row {
                    each(done, &values);
                    values.clear();
                    done += 1;
                }
                values.push(number(value));
            })?;
            if rows == 0 {
                return Ok(());
            }
            batch = (BATCH * 32 / values.len().max(32)).max(1);
            while done < first + rows {
                each(done, &values);
                values.clear();
                done += 1;
            }
        }
    }

    /// All values of a column end to end, without its nulls and the bounds of its lists. Far quicker than by row.
    pub fn values<T: DataType>(&self, name: &str, job: &Job) -> Result<Vec<T::T>, Cause> {
        let index = self.clone().column::<T>(&[name])?.index;
        let mut levels = Vec::new();
        let mut repeats = Vec::new();
        let mut values = Vec::new();
        guarded(|| {
            for group in 0..self.0.num_row_groups() {
                let reader = T::get_column_reader(self.0.get_row_group(group)?.get_column_reader(index)?);
                let Some(mut reader) = reader else { continue };
                while !job.is_cancelled()
                    && reader.read_records(BATCH, Some(&mut levels), Some(&mut repeats), &mut values)?.0 > 0
                {
                    levels.clear();
                    repeats.clear();
                }
            }
            Ok(())
        })?;
        job.check_cancelled()?;
        Ok(values)
    }

    pub fn column<T: DataType>(self, names: &[&str]) -> Result<Column<T>, Cause> {
        let found = self.columns::<T>().into_iter().find(|(_, name, _)| names.contains(&name.as_str()));
        let (index, ..) = found.ok_or_else(|| Cause::MissingKey { key: names.join("`/`") })?;
        Ok(Column { file: self, index, next_group: 0, reader: None })
    }
}

pub struct Rows(RowIter<'static>);

impl Rows {
    pub fn next_row(&mut self) -> Result<Option<Json>, Cause> {
        guarded(|| Ok(self.0.next().transpose()?.map(|row| row_as_json(&row))))
    }
}

fn row_as_json(row: &Row) -> Json {
    Json::Object(row.get_column_iter().map(|(name, field)| (name.clone(), as_json(field))).collect())
}

fn as_json(field: &Field) -> Json {
    match field {
        Field::Str(text) => Json::Text(text.clone()),
        Field::Bool(flag) => Json::Bool(*flag),
        Field::Float(real) => Json::of_float(f64::from(*real)),
        Field::Double(real) => Json::of_float(*real),
        Field::Byte(_) | Field::Short(_) | Field::Int(_) | Field::Long(_) => Json::Number(field.to_string().into()),
        Field::UByte(_) | Field::UShort(_) | Field::UInt(_) | Field::ULong(_) => Json::Number(field.to_string().into()),
        Field::Group(row) => row_as_json(row),
        Field::ListInternal(list) => Json::Array(list.elements().iter().map(as_json).collect()),
        // Pictures, sounds and dates are no text.
        _ => Json::Null,
    }
}

pub struct Column<T: DataType> {
    file: Parquet,
    index: usize,
    next_group: usize,
    reader: Option<ColumnReaderImpl<T>>,
}

impl<T: DataType> Column<T> {
    /// Calls `each` for the values of up to `most` further rows, with each one's row among them. Gives the rows read.
    pub fn read(&mut self, most: usize, mut each: impl FnMut(usize, &T::T)) -> Result<usize, Cause> {
        guarded(|| {
            let defined = self.file.0.metadata().file_metadata().schema_descr().column(self.index).max_def_level();
            let mut levels = Vec::new();
            let mut repeats = Vec::new();
            let mut values = Vec::new();
            loop {
                if let Some(reader) = &mut self.reader
                    && let (rows @ 1.., _, slots) =
                        reader.read_records(most, Some(&mut levels), Some(&mut repeats), &mut values)?
                {
                    let mut values = values.iter();
                    let mut row = 0;
                    for slot in 0..slots {
                        if slot > 0 && repeats.get(slot).is_none_or(|&level| level == 0) {
                            row += 1;
                        }
                        let has_value = levels.get(slot).is_none_or(|&level| level == defined);
                        if has_value && let Some(value) = values.next() {
                            each(row, value);
                        }
                    }
                    return Ok(rows);
                }
                if self.next_group == self.file.0.num_row_groups() {
                    return Ok(0);
                }
                self.reader =
                    T::get_column_reader(self.file.0.get_row_group(self.next_group)?.get_column_reader(self.index)?);
                self.next_group += 1;
            }
        })
    }

    /// Makes `row` the next to be read. The row groups before it are not touched.
    pub fn start_at(&mut self, mut row: usize) -> Result<(), Cause> {
        guarded(|| {
            self.reader = None;
            self.next_group = 0;
            for (place, group) in self.file.0.metadata().row_groups().iter().enumerate() {
                self.next_group = place + 1;
                let rows = group.num_rows().max(0) as usize;
                if row < rows {
                    self.reader =
                        T::get_column_reader(self.file.0.get_row_group(place)?.get_column_reader(self.index)?);
                    if let Some(reader) = &mut self.reader {
                        reader.skip_records(row)?;
                    }
                    break;
                }
                row -= rows;
            }
            Ok(())
        })
    }

    /// Calls `each` for every value, with its row.
    pub fn for_each(mut self, mut each: impl FnMut(usize, &T::T)) -> Result<(), Cause> {
        let mut first = 0;
        while let rows @ 1.. = self.read(BATCH, |row, value| each(first + row, value))? {
            first += rows;
        }
        Ok(())
    }
}
