//! Characters that cannot be seen or that pass for others, and how to show them.

use std::fmt::Write;

use bstr::ByteSlice;
use icu_properties::CodePointSetData;
use icu_properties::props::{Dash, DefaultIgnorableCodePoint};

pub(crate) const BOM: &[u8] = "\u{feff}".as_bytes();

/// Draws nothing, although Unicode counts it as a symbol.
const BLANK_BRAILLE: char = '\u{2800}';

/// Whether `c` leaves no mark, or one that passes for a plain space.
pub fn is_invisible(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control() && c != '\t';
    }
    c.is_control()
        || c.is_whitespace()
        || c == BLANK_BRAILLE
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The ASCII character of a name or a key that `c` passes for.
pub(crate) fn looks_like(c: char) -> Option<char> {
    match c {
        '\0'..='\x7f' => None,
        // The full-width forms, of which Unicode's table of confusables has only some.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xFEE0),
        _ if CodePointSetData::new::<Dash>().contains(c) => Some('-'),
        _ => match unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect::<Vec<_>>()[..] {
            // The table has one entry for both `I` and `l`.
            ['l'] if c.is_uppercase() => Some('I'),
            [one] if one.is_ascii_alphanumeric() || "-_*.:/".contains(one) => Some(one),
            _ => None,
        },
    }
}

/// Whether `text` is ASCII without a control character, as nearly all is.
#[inline]
pub(crate) fn is_printable(text: &[u8]) -> bool {
    // With no early exit, the compiler tests many bytes at once.
    text.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

/// A bit for each character of `text`, whatever its ASCII case. Some characters share one.
#[inline]
pub(crate) fn letter_set(text: &str) -> u64 {
    text.chars().fold(0, |set, c| set | 1 << (u32::from(c.to_ascii_lowercase()) % 64))
}

/// Whether a [`letter_set`] has no more than `most` letters.
#[inline]
pub(crate) fn has_at_most(letters: u64, most: usize) -> bool {
    (0..most).fold(letters, |rest, _| rest & rest.wrapping_sub(1)) == 0
}

/// How many slips of the keyboard part two texts, if no more than `most`. Two neighbours in the
/// wrong order are one slip.
pub(crate) fn slips(a: &str, b: &str, most: usize) -> Option<usize> {
    // What both begin and end with costs nothing, and seldom leaves much to compare.
    let same = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
    let start: usize = a.chars().zip(b.chars()).map_while(same).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a.chars().rev().zip(b.chars().rev()).map_while(same).sum();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    // Each end now needs a slip, which spans two characters at most. So with two slips or fewer,
    // what lies between the ends is unchanged.
    let keeps_middle = |text: &str, other: &str| {
        let mut middle = text.chars();
        let is_short = middle.nth(1).is_none() || middle.as_str().is_empty();
        middle.nth_back(1);
        is_short || most >= 2 && other.contains(middle.as_str())
    };
    if most <= 2 && !(keeps_middle(a, b) && keeps_middle(b, a)) {
        return None;
    }
    Some(strsim::osa_distance(a, b)).filter(|&slips| slips <= most)
}

/// `text` as a reader sees it: without invisible characters, and with ASCII for look-alikes.
pub(crate) fn as_seen(text: &[u8]) -> String {
    if is_printable(text) {
        return text.trim_ascii().to_str_lossy().into_owned();
    }
    let seen = |c: char| match c {
        _ if !is_invisible(c) => Some(looks_like(c).unwrap_or(c)),
        _ => c.is_whitespace().then_some(' '),
    };
    text.chars().filter_map(seen).collect::<String>().trim().to_owned()
}

/// Such as `U+00A0 (no-break space)`.
pub(crate) fn describe(c: char) -> String {
    let name = match c {
        '\0' => " (NUL)",
        '\u{a0}' => " (no-break space)",
        '\u{ad}' => " (soft hyphen)",
        '\u{200b}' => " (zero-width space)",
        '\u{200e}' | '\u{200f}' => " (direction mark)",
        '\u{2011}' => " (non-breaking hyphen)",
        '\u{2013}' => " (en dash)",
        '\u{2014}' => " (em dash)",
        '\u{feff}' => " (byte order mark)",
        _ => "",
    };
    format!("U+{:04X}{name}", u32::from(c))
}

/// One line of text that is safe to print: an invisible or control character becomes `<U+200B>`,
/// and a byte that is not UTF-8 becomes `\xE9`.
pub fn visible(text: &[u8]) -> String {
    if is_printable(text) {
        return text.to_str_lossy().into_owned();
    }
    let mut shown = String::with_capacity(text.len());
    // Writing to a `String` cannot fail.
    for chunk in <[u8]>::utf8_chunks(text) {
        for c in chunk.valid().chars() {
            if is_invisible(c) {
                let _ = write!(shown, "<U+{:04X}>", u32::from(c));
            } else {
                shown.push(c);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02X}");
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_shortcuts_change_no_count_of_slips(a in "[abé]{0,8}", b in "[abé]{0,8}", most in 0..4_usize) {
            let plain = Some(strsim::osa_distance(&a, &b)).filter(|&slips| slips <= most);
            prop_assert_eq!(slips(&a, &b, most), plain);
        }
    }
}
