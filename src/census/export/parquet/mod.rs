//! A table as a Parquet file, one row group in memory at a time.
//!
//! The `parquet` crate writes the file's structure. Its column writers take one value at a time,
//! which for `verdicts` would be thousands a site, so we fill the pages from runs of equal values.

mod chunk;
mod column;
mod runs;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use foldhash::fast::RandomState;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use zstd::bulk::Compressor;

use super::table::{Run, Schema, Table};
use crate::census::export::schema::{Cell, Type};
use crate::support::atomic::AtomicFile;
use column::Column;
use runs::Runs;

/// A row group ends at whichever comes first.
const GROUP_ROWS: usize = 1 << 20;
const GROUP_BYTES: usize = 6 << 20;
const ZSTD_LEVEL: i32 = 1;

pub struct Writer {
    file: SerializedFileWriter<AtomicFile>,
    zstd: Compressor<'static>,
    key: Vec<Column>,
    /// These hold one push, and are written once for each push of the row group.
    cycle: Vec<Column>,
    rest: Vec<Column>,
    /// After [`Table::push_kinds`], `rest` holds one row of each kind. These are the place there
    /// of each kind, and that of each row's.
    kinds: HashMap<u64, u32, RandomState>,
    order: Runs,
    rows: usize,
    pushes: usize,
}

impl Table for Writer {
    fn create(
        file: AtomicFile,
        schema: Schema,
        rows: &[Vec<Cell>],
        manifest: &str,
    ) -> Result<Self> {
        let field = |(name, kind)| match kind {
            Type::Integer => format!("OPTIONAL INT64 {name};"),
            Type::Decimal => format!("OPTIONAL DOUBLE {name};"),
            Type::Boolean => format!("OPTIONAL BOOLEAN {name};"),
            Type::Time => format!("OPTIONAL INT64 {name} (TIMESTAMP(MILLIS,true));"),
            Type::Text => format!("OPTIONAL BYTE_ARRAY {name} (STRING);"),
            Type::Binary => format!("OPTIONAL BYTE_ARRAY {name};"),
        };
        let fields: String = schema.columns().map(field).collect();
        let message = parse_message_type(&format!("message {} {{ {fields} }}", schema.name))?;
        let origin = KeyValue::new("robocensus.manifest".into(), manifest.to_owned());
        let properties = WriterProperties::builder()
            .set_offset_index_disabled(true)
            .set_key_value_metadata(Some(vec![origin]))
            .build();
        let file = SerializedFileWriter::new(file, Arc::new(message), Arc::new(properties))?;

        let column = |(name, kind)| Column::new(kind, schema.varied.contains(&name));
        let mut columns = schema.columns().map(column);
        let key = columns.by_ref().take(schema.key_length()).collect();
        let mut cycle: Vec<_> = columns.by_ref().take(schema.cycle.len()).collect();
        rows.iter().for_each(|cells| push_all(&mut cycle, cells, 1));
        let zstd = Compressor::new(ZSTD_LEVEL)?;
        let (kinds, order, rows, pushes) = Default::default();
        Ok(Self { file, zstd, key, cycle, rest: columns.collect(), kinds, order, rows, pushes })
    }

    fn push<'a, const N: usize>(
        &mut self,
        key: &[Cell],
        runs: impl Iterator<Item = Run<'a, N>>,
    ) -> Result<()> {
        let mut rows = 0;
        for (cells, count) in runs {
            push_all(&mut self.rest, &cells, count);
            rows += count;
        }
        self.end_push(key, rows)
    }

    fn push_kinds<'a, Kind: Copy + Into<u64>, const N: usize>(
        &mut self,
        key: &[Cell],
        runs: impl Iterator<Item = (Kind, usize)>,
        cells: impl Fn(Kind) -> [Cell<'a>; N],
    ) -> Result<()> {
        let mut rows = 0;
        for (kind, count) in runs {
            let next = self.kinds.len() as u32;
            let place = *self.kinds.entry(kind.into()).or_insert_with(|| {
                push_all(&mut self.rest, &cells(kind), 1);
                next
            });
            self.order.push(place, count);
            rows += count;
        }
        self.end_push(key, rows)
    }

    fn finish(mut self) -> Result<AtomicFile> {
        if self.rows > 0 {
            self.end_group()?;
        }
        Ok(self.file.into_inner()?)
    }
}

impl Writer {
    fn end_push(&mut self, key: &[Cell], rows: usize) -> Result<()> {
        if rows == 0 {
            return Ok(());
        }
        push_all(&mut self.key, key, rows);
        (self.rows, self.pushes) = (self.rows + rows, self.pushes + 1);
        let bytes: usize = self.key.iter().chain(&self.rest).map(Column::bytes).sum();
        if self.rows >= GROUP_ROWS || bytes + self.order.bytes() >= GROUP_BYTES {
            self.end_group()?;
        }
        Ok(())
    }

    fn end_group(&mut self) -> Result<()> {
        let descriptions = self.file.schema_descr().columns().to_vec();
        let mut group = self.file.next_row_group()?;
        let order = Some(&self.order).filter(|_| !self.kinds.is_empty());
        let key = self.key.iter_mut().map(|column| column.pages(1));
        let cycle = self.cycle.iter_mut().map(|column| column.pages(self.pushes));
        let rest = self.rest.iter_mut().map(|column| match order {
            Some(order) => column.pages_in(order, self.rows),
            None => column.pages(1),
        });
        let pages = key.chain(cycle).chain(rest);
        for (pages, description) in pages.zip(descriptions) {
            let (bytes, facts) = chunk::of(pages?, self.rows, description, &mut self.zstd)?;
            group.append_column(&bytes, facts)?;
        }
        group.close()?;
        self.key.iter_mut().chain(&mut self.rest).for_each(Column::clear);
        self.kinds.clear();
        self.order.clear();
        (self.rows, self.pushes) = (0, 0);
        Ok(())
    }
}

#[inline(always)]
fn push_all(columns: &mut [Column], cells: &[Cell], count: usize) {
    columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell, count));
}

#[cfg(test)]
mod tests;
