//! Google's parser: bytes, lenient keys, and names cut to their token.

use std::ops::Range;

use bstr::ByteSlice;

use crate::robots::encoding::{capitalise, encode};
use crate::robots::line::{DISALLOW, Spellings, USER_AGENT, starts_with_ignoring_case};
use crate::robots::names::CATCH_ALL;
use crate::robots::parser::Parser;
use crate::robots::space::{self, trim, trim_start};
use crate::robots::target::{Parts, with_leading_slash};
use crate::robots::{Access, Key, Line, agents, is_catch_all, token};

const LINE_LIMIT: usize = 16_663;

/// A key only has to begin with one of these.
const KEYS: &Spellings = &[
    (Key::UserAgent, USER_AGENT),
    (Key::Allow, &["allow"]),
    (Key::Disallow, DISALLOW),
    (Key::Sitemap, &["sitemap", "site-map"]),
];

pub(in crate::robots) struct Google;

impl Parser for Google {
    /// Even the first byte or two of a byte order mark are skipped.
    fn start(bytes: &[u8]) -> usize {
        bytes.iter().zip(b"\xEF\xBB\xBF").take_while(|(a, b)| a == b).count()
    }

    fn read(text: &[u8], span: Range<usize>) -> Option<Line> {
        let kept = &text[span.start..span.end.min(span.start + LINE_LIMIT)];
        let length = memchr::memchr2(b'#', 0, kept).unwrap_or(kept.len());
        let span = trim(text, span.start..span.start + length, space::c);
        let line = &text[span.clone()];
        let colon = line.find_byte(b':');
        let parting = span.start + colon.or_else(|| line.find_byteset(" \t"))?;
        let rest = trim_start(text, parting + 1..span.end, space::blank);
        // Without a colon there must be exactly two words.
        if colon.is_none() && text[rest.clone()].find_byteset(" \t").is_some() {
            return None;
        }
        let key_span = trim(text, span.start..parting, space::c);
        let key = Key::find(KEYS, |name| starts_with_ignoring_case(&text[key_span.clone()], name));
        let value = trim(text, rest, space::c);
        Some(Line::new(key.unwrap_or(Key::Other), key_span, value, colon.is_some()))
    }

    fn names(value: &[u8], mut add: impl FnMut(&[u8])) {
        add(if is_catch_all(value) { CATCH_ALL } else { token(value) });
    }

    /// The crawler's own name is not cut, so one with a digit in it matches no line.
    fn prepare_agent(agent: usize, name: &str, forms: &mut agents::Forms) {
        forms.whole.add(agent, name.as_bytes());
    }

    fn target(tail: &[u8]) -> Vec<u8> {
        let Parts { path, query, .. } = Parts::of(tail);
        with_leading_slash(&[path, query].concat())
    }

    fn is_exempt(_tail: &[u8], _target: &[u8]) -> bool {
        false
    }

    fn patterns(value: &[u8], access: Access, mut add: impl FnMut(&[u8])) {
        let pattern = encode(capitalise(value), |byte| !byte.is_ascii());
        add(&pattern);
        if access == Access::Allow
            && let Some(slash) = pattern.rfind_byte(b'/')
            && pattern[slash..].starts_with(b"/index.htm")
        {
            add(&[&pattern[..slash], b"/$"].concat());
        }
    }
}
