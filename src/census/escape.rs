//! Bytes from a site as text for data files, in a form that can be undone.

use std::borrow::Cow;
use std::fmt::Write;

/// Writes as `\xHH` each byte that is not valid UTF-8, each byte of a control character other
/// than tab, and a backslash that would otherwise read as the start of such an escape.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    if is_plain(bytes)
        && let Ok(text) = str::from_utf8(bytes)
    {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let mut rest = chunk.valid().chars();
        while let Some(c) = rest.next() {
            if (c.is_control() && c != '\t') || (c == '\\' && is_escape_tail(rest.as_str())) {
                push_hex(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(c);
            }
        }
        push_hex(&mut text, chunk.invalid());
    }
    text.into()
}

/// A quick test for the bytes that [`text`] nearly always gets, and leaves as they are.
#[inline]
pub fn is_plain(bytes: &[u8]) -> bool {
    // With no early exit, the compiler tests many bytes at once.
    bytes.iter().fold(true, |all, &byte| all & matches!(byte, b' '..=b'~') & (byte != b'\\'))
}

/// [`text`] as a CSV field.
#[inline]
pub fn cell(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.first().is_none_or(|&first| first.is_ascii_alphanumeric() || first == b'*')
        && is_plain(bytes)
    {
        return bytes.into();
    }
    guard(text(bytes)).into_owned().into_bytes().into()
}

/// Puts `'` before what a spreadsheet would run. So that this can be undone, apostrophes already
/// in front of such a text gain one more.
pub fn guard(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t']) {
        return format!("'{text}").into();
    }
    text
}

fn is_escape_tail(text: &str) -> bool {
    matches!(text.as_bytes(), [b'x', a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit())
}

fn push_hex(text: &mut String, bytes: &[u8]) {
    for byte in bytes {
        // Writing to a string cannot fail.
        let _ = write!(text, "\\x{byte:02X}");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The recipe in docs/reports.md.
    fn undo(cell: &str) -> Vec<u8> {
        let guarded = cell.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t']);
        let mut rest = &cell.as_bytes()[usize::from(guarded)..];
        let mut bytes = Vec::new();
        while let [first, tail @ ..] = rest {
            let hex = rest.strip_prefix(b"\\x").and_then(|digits| digits.get(..2));
            match hex.and_then(|hex| data_encoding::HEXUPPER_PERMISSIVE.decode(hex).ok()) {
                Some(byte) => (bytes.extend(byte), rest = &rest[4..]),
                None => (bytes.push(*first), rest = tail),
            };
        }
        bytes
    }

    #[test]
    fn only_what_could_harm_or_mislead_is_changed() {
        for (bytes, expected) in [
            (&b"Download\\ Demon"[..], r"Download\ Demon"),
            ("Bücher".as_bytes(), "Bücher"),
            (b"caf\xE9", r"caf\xE9"),
            (b"\x1b[2J", r"\x1B[2J"),
            (br"\x41", r"\x5Cx41"),
            (b"=cmd", "'=cmd"),
            (b"'=cmd", "''=cmd"),
            (b"'quoted'", "'quoted'"),
        ] {
            assert_eq!(cell(bytes), expected.as_bytes());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn escaping_can_be_undone(
            bytes in prop::collection::vec(prop::sample::select(&b"\\\\xx5C'=\t\r\xC2\x9B\xFFz"[..]), 0..12)
        ) {
            prop_assert_eq!(undo(str::from_utf8(&cell(&bytes)).unwrap()), bytes);
        }
    }
}
