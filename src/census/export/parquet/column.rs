//! The values of one column in the current row group.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use foldhash::fast::RandomState;
use parquet::data_type::ByteArray;
use parquet::file::statistics::Statistics;

use super::runs::Runs;
use crate::census::escape;
use crate::census::export::schema::{Cell, Type};

/// A longer text would only swell the file's footer.
const LONGEST_STATISTIC: usize = 256;

pub struct Column {
    kind: Type,
    /// Texts are stored one after another, and not as places in a dictionary.
    is_varied: bool,
    /// For each row up to the latest null, 1 if it has a value, and how many rows have come since.
    present: Runs,
    since_null: usize,
    /// For each value, its place in the dictionary. Booleans stand for themselves.
    places: Runs,
    /// In Parquet's plain encoding: the dictionary, or all the values of a varied column.
    plain: Vec<u8>,
    numbers: HashMap<i64, u32, RandomState>,
    texts: HashMap<Box<[u8]>, (u32, Range<usize>), RandomState>,
    /// The places of small numbers and of our own words, which are quicker to find here.
    small_numbers: Vec<Option<u32>>,
    words: Vec<(&'static str, u32)>,
    /// The latest text's place, and where it stands in `plain`, since the next is often the same.
    last_text: Option<(u32, Range<usize>)>,
}

/// A column's pages before compression.
pub struct Pages<'a> {
    /// With the number of its entries.
    pub dictionary: Option<(&'a [u8], usize)>,
    pub data: Vec<u8>,
    pub statistics: Statistics,
}

impl Column {
    pub fn new(kind: Type, is_varied: bool) -> Self {
        let (present, places, plain, numbers, texts, small_numbers, words, last_text) =
            Default::default();
        let is_varied = is_varied && matches!(kind, Type::Text | Type::Binary);
        Self {
            kind,
            is_varied,
            present,
            since_null: 0,
            places,
            plain,
            numbers,
            texts,
            small_numbers,
            words,
            last_text,
        }
    }

    /// Adds `count` rows, at least one.
    #[inline(always)]
    pub fn push(&mut self, cell: &Cell, count: usize) {
        self.since_null += count;
        match *cell {
            Cell::Null => self.push_nulls(count),
            Cell::Boolean(truth) => self.places.push(truth.into(), count),
            // The store holds nothing larger.
            Cell::Integer(number) => self.push_number(number.try_into().unwrap_or(i64::MAX), count),
            Cell::Decimal(number) => self.push_number(number.to_bits().cast_signed(), count),
            Cell::Time(time) => self.push_number(time.as_millisecond(), count),
            Cell::Text(text) => self.push_bytes(text.as_bytes(), count),
            Cell::Word(word) if self.is_varied => self.push_bytes(word.as_bytes(), count),
            Cell::Word(word) => self.push_word(word, count),
            Cell::Escaped(bytes) if escape::is_plain(bytes) => self.push_bytes(bytes, count),
            Cell::Escaped(bytes) => self.push_bytes(escape::text(bytes).as_bytes(), count),
            Cell::Hash(hash) => self.push_bytes(hash.to_string().as_bytes(), count),
            Cell::Binary(bytes) => self.push_bytes(bytes, count),
        }
    }

    fn push_nulls(&mut self, count: usize) {
        self.since_null -= count;
        self.count_present();
        self.present.push(0, count);
    }

    /// Brings `present` up to date.
    fn count_present(&mut self) {
        if self.since_null > 0 {
            self.present.push(1, std::mem::take(&mut self.since_null));
        }
    }

    #[inline]
    fn push_number(&mut self, number: i64, count: usize) {
        let known = usize::try_from(number).ok().and_then(|at| *self.small_numbers.get(at)?);
        let place = known.unwrap_or_else(|| self.place_of_number(number));
        self.places.push(place, count);
    }

    fn place_of_number(&mut self, number: i64) -> u32 {
        let next = self.numbers.len() as u32;
        let place = *self.numbers.entry(number).or_insert_with(|| {
            self.plain.extend_from_slice(&number.to_le_bytes());
            next
        });
        if let Ok(small) = u16::try_from(number).map(usize::from) {
            self.small_numbers.resize(self.small_numbers.len().max(small + 1), None);
            self.small_numbers[small] = Some(place);
        }
        place
    }

    #[inline]
    fn push_word(&mut self, word: &'static str, count: usize) {
        let known = self.words.iter().find(|(other, _)| std::ptr::eq(*other, word)).copied();
        let (_, place) = known.unwrap_or_else(|| {
            let place = self.place_of_text(word.as_bytes());
            *self.words.push_mut((word, place))
        });
        self.places.push(place, count);
    }

    #[inline]
    fn push_bytes(&mut self, bytes: &[u8], count: usize) {
        if self.is_varied {
            return (0..count).for_each(|_| self.append(bytes));
        }
        let place = self.place_of_text(bytes);
        self.places.push(place, count);
    }

    fn place_of_text(&mut self, bytes: &[u8]) -> u32 {
        if let Some((place, span)) = &self.last_text
            && self.plain[span.clone()] == *bytes
        {
            return *place;
        }
        let entry = self.texts.get(bytes).cloned().unwrap_or_else(|| {
            self.append(bytes);
            let entry = (self.texts.len() as u32, self.plain.len() - bytes.len()..self.plain.len());
            self.texts.insert(bytes.into(), entry.clone());
            entry
        });
        self.last_text.insert(entry).0
    }

    #[inline]
    fn append(&mut self, bytes: &[u8]) {
        self.plain.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
        self.plain.extend_from_slice(bytes);
    }

    /// Roughly the memory that the rows so far take.
    pub fn bytes(&self) -> usize {
        self.plain.len() + self.places.bytes() + self.present.bytes()
    }

    pub fn clear(&mut self) {
        self.present.clear();
        self.places.clear();
        self.plain.clear();
        self.numbers.clear();
        self.texts.clear();
        self.small_numbers.clear();
        self.words.clear();
        (self.since_null, self.last_text) = (0, None);
    }

    /// The pages that hold all the rows `times` over.
    pub fn pages(&mut self, times: usize) -> Result<Pages<'_>> {
        self.count_present();
        self.pages_of(&self.present, &self.places, times)
    }

    /// The pages of so many `rows`, each of which repeats the row here that `order` gives.
    pub fn pages_in(&self, order: &Runs, rows: usize) -> Result<Pages<'_>> {
        debug_assert!(!self.is_varied && self.present.count_of(0) == 0);
        let mut present = Runs::default();
        present.push(1, rows);
        self.pages_of(&present, &self.places.taken_in(order), 1)
    }

    fn pages_of(&self, present: &Runs, places: &Runs, times: usize) -> Result<Pages<'_>> {
        let levels = present.encode(1, times);
        let mut data = [&u32::try_from(levels.len())?.to_le_bytes()[..], &levels].concat();
        let entries = self.numbers.len() + self.texts.len();
        if self.kind == Type::Boolean {
            data.extend(places.bits(times));
        } else if entries == 0 {
            (0..times).for_each(|_| data.extend_from_slice(&self.plain));
        } else {
            let bits = entries.ilog2() + 1;
            data.push(bits as u8);
            data.extend(places.encode(bits, times));
        }
        let dictionary = (entries > 0).then_some((self.plain.as_slice(), entries));
        Ok(Pages { dictionary, data, statistics: self.statistics(times) })
    }

    /// The least and greatest values, by which a reader skips row groups.
    fn statistics(&self, times: usize) -> Statistics {
        let nulls = Some((self.present.count_of(0) * times) as u64);
        match self.kind {
            Type::Boolean => {
                let seen =
                    || [false, true].into_iter().filter(|&b| self.places.count_of(b.into()) > 0);
                Statistics::boolean(seen().min(), seen().max(), None, nulls, false)
            }
            Type::Integer | Type::Time => {
                let seen = || self.numbers.keys().copied();
                Statistics::int64(seen().min(), seen().max(), None, nulls, false)
            }
            Type::Decimal => Statistics::double(None, None, None, nulls, false),
            Type::Text | Type::Binary => {
                let ends = self.texts.keys().min().zip(self.texts.keys().max());
                let ends = ends.filter(|(min, max)| min.len().max(max.len()) <= LONGEST_STATISTIC);
                let owned = |text: &[u8]| ByteArray::from(text.to_vec());
                let (min, max) = ends.map(|(min, max)| (owned(min), owned(max))).unzip();
                Statistics::byte_array(min, max, None, nulls, false)
            }
        }
    }
}
