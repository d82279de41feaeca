//! What each parser's language takes for white space.

use std::ops::Range;

use bstr::ByteSlice;

pub(super) type Space = fn(char) -> bool;

pub(super) fn blank(c: char) -> bool {
    matches!(c, ' ' | '\t')
}

/// C's `isspace`, which unlike Rust's ASCII test includes the vertical tab.
pub(super) fn c(c: char) -> bool {
    matches!(c, ' ' | '\t'..='\r')
}

#[inline]
pub(super) fn python(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1C'..='\x1F')
}

pub(super) fn javascript(c: char) -> bool {
    c == '\u{FEFF}' || c.is_whitespace() && c != '\u{85}'
}

pub(super) fn java(c: char) -> bool {
    c <= ' '
}

#[inline]
pub(super) fn trim_start(text: &[u8], span: Range<usize>, space: Space) -> Range<usize> {
    let mut rest = &text[span.clone()];
    // Nearly all white space is ASCII, which needs no decoding.
    while let [first, others @ ..] = rest
        && first.is_ascii()
        && space(char::from(*first))
    {
        rest = others;
    }
    if !rest.first().is_none_or(u8::is_ascii) {
        rest = rest.trim_start_with(space);
    }
    span.end - rest.len()..span.end
}

#[inline]
pub(super) fn trim(text: &[u8], span: Range<usize>, space: Space) -> Range<usize> {
    let mut rest = &text[span.clone()];
    while let [others @ .., last] = rest
        && last.is_ascii()
        && space(char::from(*last))
    {
        rest = others;
    }
    if !rest.last().is_none_or(u8::is_ascii) {
        rest = rest.trim_end_with(space);
    }
    trim_start(text, span.start..span.start + rest.len(), space)
}
