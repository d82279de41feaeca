//! A table as one JSON object on each line.

use std::io::Write;

use anyhow::Result;
use data_encoding::BASE64;

use super::schema::Cell;
use super::table::{Run, Schema, Table};
use crate::census::escape;
use crate::support::atomic::AtomicFile;

/// Lines are gathered up to this size, which is more than the file would copy into its own buffer.
const WRITE_BYTES: usize = 128 << 10;

pub struct Writer {
    file: AtomicFile,
    /// What goes before each value of the key, and of the rest.
    key_names: Vec<String>,
    rest_names: Vec<String>,
    /// The three parts of a line.
    key: Vec<u8>,
    cycle: Vec<Vec<u8>>,
    rest: Vec<u8>,
    lines: Vec<u8>,
}

impl Table for Writer {
    fn create(file: AtomicFile, schema: Schema, rows: &[Vec<Cell>], _: &str) -> Result<Self> {
        let marks = std::iter::once('{').chain(std::iter::repeat(','));
        let mut names =
            marks.zip(schema.columns()).map(|(mark, (name, _))| format!("{mark}\"{name}\":"));
        let key_names = names.by_ref().take(schema.key_length()).collect();
        let cycle_names: Vec<_> = names.by_ref().take(schema.cycle.len()).collect();
        let mut cycle = vec![Vec::new(); rows.len()];
        for (text, cells) in cycle.iter_mut().zip(rows) {
            set_members(text, &cycle_names, cells)?;
        }
        let (key, rest, lines) = Default::default();
        Ok(Self { file, key_names, rest_names: names.collect(), key, cycle, rest, lines })
    }

    fn push<'a, const N: usize>(
        &mut self,
        key: &[Cell],
        runs: impl Iterator<Item = Run<'a, N>>,
    ) -> Result<()> {
        set_members(&mut self.key, &self.key_names, key)?;
        let mut cycle = self.cycle.iter();
        for (cells, count) in runs {
            set_members(&mut self.rest, &self.rest_names, &cells)?;
            self.rest.extend_from_slice(b"}\n");
            for _ in 0..count {
                self.lines.extend_from_slice(&self.key);
                self.lines.extend_from_slice(cycle.next().map_or(&[], Vec::as_slice));
                self.lines.extend_from_slice(&self.rest);
            }
            if self.lines.len() >= WRITE_BYTES {
                self.file.write_all(&self.lines)?;
                self.lines.clear();
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<AtomicFile> {
        self.file.write_all(&self.lines)?;
        Ok(self.file)
    }
}

fn set_members(text: &mut Vec<u8>, names: &[String], cells: &[Cell]) -> Result<()> {
    text.clear();
    for (name, cell) in names.iter().zip(cells) {
        text.extend_from_slice(name.as_bytes());
        let text = &mut *text;
        match cell {
            Cell::Null => serde_json::to_writer(text, &()),
            Cell::Integer(number) => serde_json::to_writer(text, number),
            Cell::Decimal(number) => serde_json::to_writer(text, number),
            Cell::Boolean(truth) => serde_json::to_writer(text, truth),
            Cell::Time(time) => serde_json::to_writer(text, &format_args!("{time:.3}")),
            Cell::Text(value) => serde_json::to_writer(text, value),
            Cell::Word(word) => serde_json::to_writer(text, word),
            Cell::Escaped(bytes) => serde_json::to_writer(text, &escape::text(bytes)),
            Cell::Hash(hash) => serde_json::to_writer(text, &format_args!("{hash}")),
            Cell::Binary(bytes) => serde_json::to_writer(text, &BASE64.encode(bytes)),
        }?;
    }
    Ok(())
}
