//! Where lines end.

use std::ops::Range;

use super::scan::{BLOCK, Block, take_lowest};

/// How much of a file a crawler has to read (RFC 9309 §2.5), and all that Google does read.
pub const SIZE_LIMIT: usize = 512_000;

/// The whole lines within the first [`SIZE_LIMIT`] bytes of `body`.
///
/// `truncated` says that `body` is already only the start of the file. Half a line is dropped
/// because it would look like a different name or a broader rule.
pub fn whole_lines(body: &[u8], truncated: bool) -> &[u8] {
    if body.len() <= SIZE_LIMIT && !truncated {
        return body;
    }
    let kept = &body[..body.len().min(SIZE_LIMIT)];
    &kept[..memchr::memrchr2(b'\n', b'\r', kept).map_or(0, |last| last + 1)]
}

/// The span of each line without its end, which is CR LF, CR or LF. The first is line 1.
pub fn split_lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    Lines::new(text, 0).map(|line| line.span)
}

#[derive(Debug, Clone)]
pub(super) struct RawLine {
    pub span: Range<usize>,
    /// ASCII with no control character before the space but tabs, so that no parser splits it.
    pub is_ascii_text: bool,
    /// Such text, with no tab and no comment either.
    pub plain: bool,
}

impl RawLine {
    /// Whether every parser skips the line.
    #[inline]
    pub fn is_only_comment(&self, text: &[u8]) -> bool {
        self.is_ascii_text && text[self.span.clone()].starts_with(b"#")
    }
}

pub(super) struct Lines<'a> {
    text: &'a [u8],
    start: usize,
    next_block: usize,
    /// The special bytes not yet seen in the block before `next_block`.
    special: u64,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], start: usize) -> Self {
        Self { text, start, next_block: start, special: 0 }
    }

    #[inline(always)]
    fn next_special(&mut self) -> Option<usize> {
        while self.special == 0 {
            if self.next_block >= self.text.len() {
                return None;
            }
            self.special = Block::with(self.text, self.next_block, |block| block.special());
            self.next_block += BLOCK;
        }
        Some(self.next_block - BLOCK + take_lowest(&mut self.special))
    }
}

impl Iterator for Lines<'_> {
    type Item = RawLine;

    #[inline(always)]
    fn next(&mut self) -> Option<RawLine> {
        let (start, mut is_ascii_text, mut plain) = (self.start, true, true);
        while let Some(at) = self.next_special() {
            let byte = self.text[at];
            if byte == b'\n' || byte == b'\r' {
                self.start = at + 1;
                if byte == b'\r' && self.text.get(at + 1) == Some(&b'\n') {
                    self.next_special();
                    self.start += 1;
                }
                return Some(RawLine { span: start..at, is_ascii_text, plain });
            }
            is_ascii_text &= matches!(byte, b'#' | b'\t');
            plain = false;
        }
        self.start = self.text.len();
        (start < self.start).then_some(RawLine { span: start..self.start, is_ascii_text, plain })
    }
}

/// What ends a line for Python's `str.splitlines`, besides CR and LF.
pub(super) const PYTHON_BREAKS: &[&str] =
    &["\x0B", "\x0C", "\x1C", "\x1D", "\x1E", "\u{85}", "\u{2028}", "\u{2029}"];

/// The parts of a line between `breaks`, each of which is a control character or outside ASCII.
pub(super) fn pieces(
    text: &[u8],
    line: Range<usize>,
    breaks: &[&str],
) -> impl Iterator<Item = Range<usize>> {
    let break_at = move |at: usize| {
        let found = breaks.iter().find(|end| text[at..line.end].starts_with(end.as_bytes()))?;
        Some((at, at + found.len()))
    };
    let mut next = Some(line.start);
    std::iter::from_fn(move || {
        let start = next?;
        let mut unusual =
            (start..line.end).filter(|&at| text[at].cast_signed() < 0x20 && text[at] != b'\t');
        let found = if breaks.is_empty() { None } else { unusual.find_map(break_at) };
        next = found.map(|(_, after)| after);
        Some(start..found.map_or(line.end, |(at, _)| at))
    })
}
