//! Google's open-source parser.

use std::ops::Range;

use crate::robots::line::{Key, Line, starts_with_ignoring_case};
use crate::robots::space::{is_blank, trim};

const LINE_LIMIT: usize = 16_663;

const KEYS: &[(&str, Key)] = &[
    ("user-agent", Key::UserAgent),
    ("useragent", Key::UserAgent),
    ("user agent", Key::UserAgent),
];

/// Where the text starts: even the first byte or two of a byte order mark are skipped.
pub(in crate::robots) fn start(text: &[u8]) -> usize {
    text.iter().zip(b"\xEF\xBB\xBF").take_while(|(a, b)| a == b).count()
}

pub(in crate::robots) fn read(text: &[u8], span: Range<usize>, number: usize) -> Option<Line> {
    let kept = &text[span.start..span.end.min(span.start + LINE_LIMIT)];
    let length = memchr::memchr2(b'#', 0, kept).unwrap_or(kept.len());
    let span = trim(text, span.start..span.start + length);
    let line = &text[span.clone()];
    let colon = line.iter().position(|&byte| byte == b':');
    let parting = span.start + colon.or_else(|| line.iter().position(|&byte| is_blank(byte)))?;
    let mut words = text[parting..span.end].iter().skip_while(|&&byte| is_blank(byte));
    if colon.is_none() && words.any(|&byte| is_blank(byte)) {
        return None;
    }
    let key_span = trim(text, span.start..parting);
    let known =
        KEYS.iter().find(|(key, _)| starts_with_ignoring_case(&text[key_span.clone()], key));
    let key = known.map_or(Key::Other, |&(_, key)| key);
    let value_span = trim(text, parting + 1..span.end);
    Some(Line { number, key, key_span, value_span, colon: colon.is_some() })
}
