//! The names in a file, and the groups that list each.

use std::ops::Range;

use super::sort_key::head;

pub(super) const CATCH_ALL: &[u8] = b"*";
/// More than most names take.
const USUAL_BYTES: usize = 24;

/// One User-agent line giving one name.
#[derive(Debug, Clone)]
pub(crate) struct Mention {
    head: u64,
    name: Range<usize>,
    /// Its place among the file's keyed lines.
    pub line: usize,
    pub group: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Names {
    text: Vec<u8>,
    /// After [`Self::sort`]: by name, then in file order.
    mentions: Vec<Mention>,
    /// The mentions of each distinct name.
    entries: Vec<Range<usize>>,
}

/// A distinct name, in the form that the parser compares.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub id: usize,
    pub name: &'a [u8],
    /// In file order, and never empty.
    pub mentions: &'a [Mention],
}

impl Entry<'_> {
    pub fn first(&self) -> &Mention {
        &self.mentions[0]
    }
}

impl Names {
    /// Some lines give two names.
    pub fn with_room_for(lines: usize) -> Self {
        let names = lines + lines / 2;
        let (text, mentions) = (Vec::with_capacity(USUAL_BYTES * names), Vec::with_capacity(names));
        Self { text, mentions, entries: Vec::new() }
    }

    /// Adds `name` in ASCII lower case.
    #[inline]
    pub fn add(&mut self, name: &[u8], line: usize, group: usize) {
        let start = self.text.len();
        // Whole words need no loop over bytes. The last has zeros after the name's end.
        let first = lower_case(head(name));
        self.text.extend_from_slice(&first.to_be_bytes());
        for word in name.chunks(size_of::<u64>()).skip(1) {
            self.text.extend_from_slice(&lower_case(head(word)).to_be_bytes());
        }
        let (head, name) = (first, start..start + name.len());
        self.mentions.push(Mention { head, name, line, group });
    }

    pub fn sort(&mut self) {
        let name = |mention: &Mention| &self.text[mention.name.clone()];
        self.mentions.sort_unstable_by_key(|mention| mention.head);
        self.entries = Vec::with_capacity(self.mentions.len());
        let mut end = 0;
        for alike in self.mentions.chunk_by_mut(|a, b| a.head == b.head) {
            alike.sort_unstable_by_key(|mention| (name(mention), mention.line));
            for run in alike.chunk_by(|a, b| name(a) == name(b)) {
                self.entries.push(end..end + run.len());
                end += run.len();
            }
        }
    }

    #[inline]
    pub fn entry(&self, id: usize) -> Entry<'_> {
        let mentions = &self.mentions[self.entries[id].clone()];
        Entry { id, name: &self.text[mentions[0].name.clone()], mentions }
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.entries.len()).map(|id| self.entry(id))
    }

    pub fn catch_all(&self) -> Option<Entry<'_>> {
        self.find(CATCH_ALL)
    }

    /// `name` is in ASCII lower case.
    pub fn find(&self, name: &[u8]) -> Option<Entry<'_>> {
        let wanted = head(name);
        let found = self.entries.binary_search_by(|run| {
            let first = &self.mentions[run.start];
            first.head.cmp(&wanted).then_with(|| self.text[first.name.clone()].cmp(name))
        });
        found.ok().map(|id| self.entry(id))
    }
}

/// Eight bytes in ASCII lower case.
#[inline]
fn lower_case(word: u64) -> u64 {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    // Adding to the low seven bits sets the top bit from `A` on, and from past `Z` on.
    let low = word & each(0x7F);
    let capitals = (low + each(0x80 - b'A')) & !(low + each(0x7F - b'Z')) & !word & each(0x80);
    word | capitals >> 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_of_any_length_and_any_bytes_is_kept_in_lower_case() {
        let all: Vec<u8> = (0..=u8::MAX).collect();
        for name in (0..20).flat_map(|length| all.windows(length + 1)).chain([&b""[..]]) {
            let mut names = Names::default();
            names.add(name, 0, 0);
            names.sort();
            assert_eq!(names.entry(0).name, name.to_ascii_lowercase());
            assert!(names.find(&name.to_ascii_lowercase()).is_some());
        }
    }
}
