//! The steps from which each parser builds its own way of normalising text.

use std::borrow::Cow;

use bstr::ByteSlice;
use data_encoding::HEXUPPER;

/// What a step does with one `%` and its two hex digits.
#[derive(Clone, Copy)]
pub(super) enum Escape {
    Decode,
    Capitalise,
}

#[inline]
pub(super) fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'~')
}

/// Control characters, the space, and everything outside ASCII.
pub(super) fn is_unprintable(byte: u8) -> bool {
    !byte.is_ascii_graphic()
}

/// The byte that an escape at the start of `text` stands for.
pub(super) fn escape_at(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    u8::try_from(char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?).ok()
}

fn push_escape(out: &mut Vec<u8>, byte: u8) {
    let mut escape = *b"%00";
    HEXUPPER.encode_mut(&[byte], &mut escape[1..]);
    out.extend(escape);
}

/// Rewrites each escape, and writes `stray` for each `%` that begins none.
pub(super) fn rewrite_escapes<'a>(
    text: impl Into<Cow<'a, [u8]>>,
    stray: &[u8],
    choose: impl Fn(u8) -> Escape,
) -> Cow<'a, [u8]> {
    let text = text.into();
    if !text.contains(&b'%') {
        return text;
    }
    let (mut out, mut rest) = (Vec::with_capacity(text.len()), &*text);
    while let Some(&first) = rest.first() {
        let escape = escape_at(rest);
        match escape.map(|byte| (byte, choose(byte))) {
            Some((byte, Escape::Decode)) => out.push(byte),
            Some((byte, Escape::Capitalise)) => push_escape(&mut out, byte),
            None if first == b'%' => out.extend(stray),
            None => out.push(first),
        }
        rest = &rest[if escape.is_some() { 3 } else { 1 }..];
    }
    out.into()
}

pub(super) fn decode<'a>(text: impl Into<Cow<'a, [u8]>>) -> Cow<'a, [u8]> {
    rewrite_escapes(text, b"%", |_| Escape::Decode)
}

pub(super) fn capitalise<'a>(text: impl Into<Cow<'a, [u8]>>) -> Cow<'a, [u8]> {
    rewrite_escapes(text, b"%", |_| Escape::Capitalise)
}

/// Writes an escape for each byte that `unsafe_byte` picks.
pub(super) fn encode<'a>(
    text: impl Into<Cow<'a, [u8]>>,
    unsafe_byte: impl Fn(u8) -> bool,
) -> Cow<'a, [u8]> {
    let text = text.into();
    if !text.iter().any(|&byte| unsafe_byte(byte)) {
        return text;
    }
    let mut out = Vec::with_capacity(text.len() + 16);
    for &byte in text.iter() {
        if unsafe_byte(byte) { push_escape(&mut out, byte) } else { out.push(byte) }
    }
    out.into()
}

/// Encodes the unprintable bytes and `others`.
pub(super) fn encode_unprintable<'a>(
    text: impl Into<Cow<'a, [u8]>>,
    others: &[u8],
) -> Cow<'a, [u8]> {
    encode(text, |byte| is_unprintable(byte) || !is_unreserved(byte) && others.contains(&byte))
}

/// Python's `quote`: encodes all but the unreserved bytes and `safe`.
pub(super) fn quote<'a>(text: impl Into<Cow<'a, [u8]>>, safe: &[u8]) -> Cow<'a, [u8]> {
    encode(text, |byte| !is_unreserved(byte) && !safe.contains(&byte))
}

#[inline]
pub(super) fn is_utf8(text: &[u8]) -> bool {
    text.is_ascii() || str::from_utf8(text).is_ok()
}

/// Replaces what is not UTF-8 by U+FFFD.
pub(super) fn repair<'a>(text: impl Into<Cow<'a, [u8]>>) -> Cow<'a, [u8]> {
    let text = text.into();
    if is_utf8(&text) { text } else { text.to_str_lossy().into_owned().into_bytes().into() }
}

/// Removes tabs, CR and LF, as URL parsers do.
pub(super) fn without_breaks(text: &[u8]) -> Vec<u8> {
    if memchr::memchr3(b'\t', b'\r', b'\n', text).is_none() {
        return text.to_vec();
    }
    text.iter().copied().filter(|byte| !matches!(byte, b'\t' | b'\r' | b'\n')).collect()
}

/// Lower case by the rules of Unicode, for a name. Text that is all ASCII is left to the lists of
/// names, which ignore its case. Bytes that are not UTF-8 stay.
#[inline(always)]
pub(super) fn lower_case(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() { text.into() } else { unicode_lower_case(text).into() }
}

fn unicode_lower_case(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        out.extend(chunk.valid().to_lowercase().bytes());
        out.extend(chunk.invalid());
    }
    out
}

/// The part of a name before its first `/`.
pub(crate) fn before_slash(name: &[u8]) -> &[u8] {
    &name[..name.iter().position(|&byte| byte == b'/').unwrap_or(name.len())]
}
