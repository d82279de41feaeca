//! One line as a parser reads it.

use std::ops::Range;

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

pub(super) fn starts_with_ignoring_case(text: &[u8], prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}
