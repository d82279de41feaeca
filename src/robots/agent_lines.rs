//! The User-agent lines of a file, found without reading the others.

use std::ops::Range;

use super::dialects::google;
use super::line::Key;
use super::space::is_c_space;
use super::split::{count_line_ends, line_end};

/// A User-agent line as Google's parser reads it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AgentLine<'a> {
    /// The line's number, from 1.
    pub number: usize,
    /// The value, without its comment and the white space around it.
    pub value: &'a [u8],
    /// Where the value stands in the file.
    pub span: Range<usize>,
}

/// The User-agent lines that Google's parser finds in `text`, in order.
pub fn agent_lines(text: &[u8]) -> impl Iterator<Item = AgentLine<'_>> {
    let first = google::start(text);
    let (mut from, mut counted, mut number) = (first, 0, 1);
    std::iter::from_fn(move || {
        loop {
            let key =
                from + text[from..].windows(4).position(|w| w.eq_ignore_ascii_case(b"user"))?;
            from = line_end(text, key);
            let Some(start) = indent_start(text, first, key) else { continue };
            number += count_line_ends(&text[counted..start]);
            counted = start;
            let line = google::read(text, start..from, number);
            if let Some(line) = line.filter(|line| line.key == Key::UserAgent) {
                let span = line.value_span;
                return Some(AgentLine { number, value: &text[span.clone()], span });
            }
        }
    })
}

/// Where the line that holds `at` starts, if only white space comes before `at`.
fn indent_start(text: &[u8], first: usize, at: usize) -> Option<usize> {
    let is_end = |byte: u8| matches!(byte, b'\n' | b'\r');
    match text[first..at].iter().rposition(|&byte| is_end(byte) || !is_c_space(byte)) {
        Some(before) => is_end(text[first + before]).then_some(first + before + 1),
        None => Some(first),
    }
}

/// The leading run of `A-Z a-z _ -` in a User-agent value: all that Google's parser compares.
pub fn token(value: &[u8]) -> &[u8] {
    let legal = |byte: &&u8| byte.is_ascii_alphabetic() || matches!(byte, b'-' | b'_');
    &value[..value.iter().take_while(legal).count()]
}

/// Whether Google's parser takes a User-agent value for `*`, which it does before white space too.
pub fn is_catch_all(value: &[u8]) -> bool {
    match value {
        [b'*'] => true,
        [b'*', next, ..] => is_c_space(*next),
        _ => false,
    }
}
