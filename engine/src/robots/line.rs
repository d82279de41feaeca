//! One line as a parser reads it.

use std::ops::Range;

use super::space::{self, Space, trim};
use super::split::RawLine;

/// What a parser takes a line's key to mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// `User-agent`, or a misspelling that the parser accepts.
    UserAgent,
    /// `Allow`.
    Allow,
    /// `Disallow`, or a misspelling that the parser accepts.
    Disallow,
    /// `Crawl-delay`, for the parsers that know it.
    CrawlDelay,
    /// `Request-rate`, for the parsers that know it.
    RequestRate,
    /// `Sitemap`.
    Sitemap,
    /// `Host`, for the parsers that know it.
    Host,
    /// Any other key.
    Other,
}

/// A line that a parser splits into a key and a value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1 at CR LF, CR and LF, as an editor does, whatever else ends a parser's lines.
    pub number: usize,
    /// What the key means to the parser.
    pub key: Key,
    /// Where the key stands.
    pub key_span: Range<usize>,
    /// Where the value stands, without its comment and the white space around it.
    pub value_span: Range<usize>,
    /// Whether a colon, and not just white space, parts the two.
    pub colon: bool,
}

/// The spellings that a parser accepts, in lower case, for each key.
pub(super) type Spellings = [(Key, &'static [&'static str])];

/// Google's misspellings, which other parsers have taken over.
pub(super) const USER_AGENT: &[&str] = &["user-agent", "useragent", "user agent"];
pub(super) const DISALLOW: &[&str] =
    &["disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"];

/// Longer lines are left to the parsers, because one of them has a limit.
const LONGEST_ORDINARY: usize = 4096;

impl Key {
    /// Whether this is Allow or Disallow.
    #[inline]
    pub fn is_rule(self) -> bool {
        matches!(self, Self::Allow | Self::Disallow)
    }

    pub(super) fn find(spellings: &Spellings, fits: impl Fn(&str) -> bool) -> Option<Self> {
        spellings.iter().find(|(_, names)| names.iter().any(|name| fits(name))).map(|&(key, _)| key)
    }

    pub(super) fn exact(spellings: &Spellings, text: &[u8]) -> Option<Self> {
        Self::find(spellings, |name| text.eq_ignore_ascii_case(name.as_bytes()))
    }
}

impl Line {
    /// A line that has yet to be given its number.
    pub(super) fn new(key: Key, key_span: Range<usize>, value: Range<usize>, colon: bool) -> Self {
        Self { number: 0, key, key_span, value_span: value, colon }
    }

    /// Reads the lines that make up most files and on which all parsers agree.
    #[inline(always)]
    pub(super) fn ordinary(text: &[u8], raw: &RawLine) -> Option<Self> {
        let Range { start, mut end } = raw.span;
        if !raw.plain || end - start > LONGEST_ORDINARY {
            return None;
        }
        let (key, length) = match &text[start..end] {
            [b'D' | b'd', rest @ ..] if rest.starts_with(b"isallow:") => (Key::Disallow, 8),
            [b'A' | b'a', rest @ ..] if rest.starts_with(b"llow:") => (Key::Allow, 5),
            [b'U' | b'u', rest @ ..]
                if rest.starts_with(b"ser-agent:") || rest.starts_with(b"ser-Agent:") =>
            {
                (Key::UserAgent, 10)
            }
            [b'S' | b's', rest @ ..] if rest.starts_with(b"itemap:") => (Key::Sitemap, 7),
            _ => return None,
        };
        let mut value = start + length + 1;
        while value < end && text[end - 1] == b' ' {
            end -= 1;
        }
        while value < end && text[value] == b' ' {
            value += 1;
        }
        Some(Self::new(key, start..start + length, value..end, true))
    }

    /// Splits at the first colon. The key must be spelt exactly to be known.
    pub(super) fn at_colon(
        text: &[u8],
        span: Range<usize>,
        spellings: &Spellings,
        space: Space,
    ) -> Option<Self> {
        let colon = span.start + memchr::memchr(b':', &text[span.clone()])?;
        let key_span = trim(text, span.start..colon, space);
        let key = Key::exact(spellings, &text[key_span.clone()]).unwrap_or(Key::Other);
        Some(Self::new(key, key_span, trim(text, colon + 1..span.end, space), true))
    }

    /// Reads a known key at the start of `span`, followed by a colon or else by a blank.
    pub(super) fn after_key(
        text: &[u8],
        span: Range<usize>,
        spellings: &Spellings,
        space: Space,
    ) -> Option<Self> {
        let read = |key: Key, name: &str| {
            starts_with_ignoring_case(&text[span.clone()], name).then_some(())?;
            let key_span = span.start..span.start + name.len();
            let rest = space::trim_start(text, key_span.end..span.end, space::blank);
            let colon = text[rest.clone()].starts_with(b":");
            let value = trim(text, rest.start + usize::from(colon)..rest.end, space);
            (colon || rest.start > key_span.end).then(|| Self::new(key, key_span, value, colon))
        };
        spellings.iter().find_map(|&(key, names)| names.iter().find_map(|name| read(key, name)))
    }
}

pub(super) fn without_comment(text: &[u8], span: Range<usize>) -> Range<usize> {
    memchr::memchr(b'#', &text[span.clone()]).map_or(span.clone(), |at| span.start..span.start + at)
}

pub(super) fn starts_with_ignoring_case(text: &[u8], prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}
