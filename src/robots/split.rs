//! Where lines end.

use std::ops::Range;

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
    let mut start = 0;
    std::iter::from_fn(move || {
        (start < text.len()).then(|| {
            let line = start..line_end(text, start);
            start = line.end + if text[line.end..].starts_with(b"\r\n") { 2 } else { 1 };
            line
        })
    })
}

/// Where the line that holds `from` ends.
pub(super) fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |length| from + length)
}

/// How many lines end in `text`, which must not stop between a CR and its LF.
pub(super) fn count_line_ends(text: &[u8]) -> usize {
    let lone_returns =
        memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count() + lone_returns.count()
}
