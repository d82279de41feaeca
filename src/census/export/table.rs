//! What every format of tables has to offer.

use anyhow::Result;

use super::schema::{Cell, Columns, Type};
use crate::support::atomic::AtomicFile;

/// A table's columns come in three parts, so that a value which repeats is handled only once.
#[derive(Clone, Copy)]
pub struct Schema {
    pub name: &'static str,
    /// The same in all the rows of one [`Table::push`].
    pub key: &'static [&'static Columns],
    /// The same in the first row of every push, and in the second, and so on.
    pub cycle: &'static Columns,
    pub rest: &'static Columns,
    /// The columns whose values seldom repeat.
    pub varied: &'static [&'static str],
}

impl Schema {
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, Type)> {
        self.key.iter().copied().flatten().chain(self.cycle).chain(self.rest).copied()
    }

    pub fn key_length(&self) -> usize {
        self.key.iter().map(|columns| columns.len()).sum()
    }
}

/// The cells of [`Schema::rest`], and the number of rows in succession that have them.
pub type Run<'a, const N: usize> = ([Cell<'a>; N], usize);

pub trait Table: Sized {
    /// `cycle` holds the cells of [`Schema::cycle`] for each row of a push, or else is empty.
    /// `manifest` is JSON, for a format that has a place for it.
    fn create(
        file: AtomicFile,
        schema: Schema,
        cycle: &[Vec<Cell>],
        manifest: &str,
    ) -> Result<Self>;

    /// Adds rows. Each cell is null or of its column's type.
    fn push<'a, const N: usize>(
        &mut self,
        key: &[Cell],
        runs: impl Iterator<Item = Run<'a, N>>,
    ) -> Result<()>;

    /// [`Self::push`] for a table whose rows are of few kinds, and which takes no others. Each run
    /// has its kind, of which `cells` gives the cells. None of them is null or varied.
    fn push_kinds<'a, Kind: Copy + Into<u64>, const N: usize>(
        &mut self,
        key: &[Cell],
        runs: impl Iterator<Item = (Kind, usize)>,
        cells: impl Fn(Kind) -> [Cell<'a>; N],
    ) -> Result<()> {
        self.push(key, runs.map(|(kind, count)| (cells(kind), count)))
    }

    /// Gives the finished file, which has yet to be committed.
    fn finish(self) -> Result<AtomicFile>;
}
