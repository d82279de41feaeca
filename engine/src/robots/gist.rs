//! What is left of a file without the parts that no verdict depends on.

use super::line::{Key, Line};
use super::split::Lines;

/// `text` without the words of its comment lines and the addresses of its sitemaps. Files with
/// the same gist get the same verdicts, on the same lines, in every dialect.
pub fn gist(text: &[u8]) -> Vec<u8> {
    // One parser looks for HTML even in comments, and reads UTF-16, whose lines are not these.
    if matches!(text.first(), Some(0xFE | 0xFF)) || memchr::memchr(b'<', text).is_some() {
        return text.to_vec();
    }
    let (mut gist, mut copied) = (Vec::with_capacity(text.len()), 0);
    for raw in Lines::new(text, 0) {
        let kept_end = match text.get(raw.span.start) {
            Some(b'#') if raw.is_only_comment(text) => raw.span.start + 1,
            Some(b'S' | b's')
                if let Some(Line { key: Key::Sitemap, value_span, .. }) =
                    Line::ordinary(text, &raw) =>
            {
                value_span.start
            }
            _ => continue,
        };
        gist.extend_from_slice(&text[copied..kept_end]);
        copied = raw.span.end;
    }
    gist.extend_from_slice(&text[copied..]);
    gist
}
