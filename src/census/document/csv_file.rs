//! A CSV file that is written field by field, safely for spreadsheets, and appears whole.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use csv::ByteRecord;
use serde_json::Value;

use crate::census::escape;
use crate::support::atomic::AtomicFile;

pub struct CsvFile {
    path: PathBuf,
    writer: csv::Writer<AtomicFile>,
    row: ByteRecord,
    field: Vec<u8>,
}

impl CsvFile {
    /// `header` is the first line, with its commas.
    pub fn create(path: &Path, header: &str) -> Result<Self> {
        Self::with_header(path, header.split(','))
    }

    /// The headings may come from outside.
    pub fn with_header(path: &Path, header: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Self> {
        let writer = csv::Writer::from_writer(AtomicFile::create(path)?);
        let mut file =
            Self { path: path.to_owned(), writer, row: ByteRecord::new(), field: Vec::new() };
        header.into_iter().fold(&mut file, Self::text);
        file.end_row()?;
        Ok(file)
    }

    /// Adds a field that came from outside.
    pub fn text(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.row.push_field(&escape::cell(bytes.as_ref()));
        self
    }

    /// Adds a field of our own wording.
    pub fn code(&mut self, code: &str) -> &mut Self {
        self.row.push_field(code.as_bytes());
        self
    }

    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.code(itoa::Buffer::new().format(number))
    }

    /// Adds a value of our own, or an empty field.
    pub fn optional(&mut self, value: Option<impl Display>) -> &mut Self {
        self.field.clear();
        if let Some(value) = value {
            // Writing to memory cannot fail.
            let _ = write!(self.field, "{value}");
        }
        self.row.push_field(&self.field);
        self
    }

    /// Adds a JSON scalar, whose text has been through [`escape::text`].
    pub fn json(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::String(text) => self.code(&escape::guard(text.into())),
            Value::Number(number) if let Some(count) = number.as_u64() => self.number(count),
            Value::Null => self.code(""),
            _ => self.optional(Some(value)),
        }
    }

    pub fn end_row(&mut self) -> Result<()> {
        let written = self.writer.write_byte_record(&self.row);
        self.row.clear();
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn commit(self) -> Result<()> {
        let file = self.writer.into_inner().map_err(|error| error.into_error());
        file.with_context(|| format!("cannot write {}", self.path.display()))?.commit()
    }
}
