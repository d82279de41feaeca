//! What each language takes for white space.

use std::ops::Range;

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// C's `isspace`, which unlike Rust's ASCII test includes the vertical tab.
pub(super) fn is_c_space(byte: u8) -> bool {
    matches!(byte, b' ' | 0x09..=0x0D)
}

/// `span` without the white space at its ends.
pub(super) fn trim(text: &[u8], span: Range<usize>) -> Range<usize> {
    let Range { mut start, mut end } = span;
    while start < end && is_c_space(text[end - 1]) {
        end -= 1;
    }
    while start < end && is_c_space(text[start]) {
        start += 1;
    }
    start..end
}
