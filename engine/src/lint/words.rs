//! Pieces of sentences that several findings share.

use std::fmt::Display;

use bstr::ByteSlice;

use super::visible;
use crate::policy::Reach;
use crate::robots::Dialect;

const QUOTED_CHARACTERS: usize = 60;
const NAMED_CRAWLERS: usize = 3;
const LISTED_RUNS: usize = 6;

/// Text from the file in backticks, made visible and kept short.
pub(super) fn quote(text: impl AsRef<[u8]>) -> String {
    ["`", &clipped(text.as_ref(), QUOTED_CHARACTERS), "`"].concat()
}

/// At most so many characters of `text`, made visible.
pub fn clipped(text: &[u8], characters: usize) -> String {
    match (text.len() > characters).then(|| text.char_indices().nth(characters)).flatten() {
        Some((end, ..)) => visible(&text[..end]) + "…",
        None => visible(text),
    }
}

/// "a, b and c", or with more than `most` items "a, b and 7 more".
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut named: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    let last = match items.count() {
        0 => named.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if named.is_empty() { last } else { format!("{} and {last}", named.join(", ")) }
}

/// The first few of some crawlers' names.
pub fn some_of<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    list(names, NAMED_CRAWLERS)
}

/// "urllib and protego", or "all seven parsers".
pub fn parsers(dialects: &[Dialect]) -> String {
    if dialects.len() == Dialect::ALL.len() {
        return "all seven parsers".to_owned();
    }
    list(dialects, usize::MAX)
}

/// "line 3", "lines 3-5" or "lines 3-5 and 9", for numbers in order.
pub(super) fn lines(numbers: impl IntoIterator<Item = usize>) -> String {
    let numbers: Vec<_> = numbers.into_iter().collect();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("line{} {}", if numbers.len() == 1 { "" } else { "s" }, list(runs, LISTED_RUNS))
}

/// What a group with this reach does to a crawler.
pub(super) fn verb(reach: Reach) -> &'static str {
    match reach {
        Reach::Open => "lets in",
        Reach::Closed => "blocks",
        _ => "restricts",
    }
}

/// A path that `pattern` matches, to try and to show.
pub(super) fn sample_path(pattern: &[u8]) -> String {
    let path = pattern.strip_suffix(b"$").unwrap_or(pattern).to_str_lossy();
    let path = path.trim_end_matches('*').replace('*', "example");
    if path.starts_with('/') { path } else { format!("/{path}") }
}

/// "1 error" or "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
