//! Recognises a body that is some other kind of file.

use bstr::ByteSlice;

use crate::text::BOM;

/// As much as browsers look at to tell a file's type.
const HEAD_BYTES: usize = 1445;
const PAGE_TAGS: [&[u8]; 4] = [b"<!doctype html", b"<html", b"<head", b"<body"];

/// A kind of file that is not a robots.txt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    /// A web page, or a piece of one.
    Html,
    /// XML that is not a web page, such as a sitemap or a storage service's error.
    Xml,
    /// Text in UTF-16, with or without a byte order mark.
    Utf16,
    /// Rich Text Format, as word processors save it.
    Rtf,
    /// Data compressed with gzip.
    Gzip,
    /// Anything else that is not text.
    Binary,
}

/// Says what `body` is, judging by its beginning, if that is not plain text.
///
/// Parsers still obey any User-agent line that they find further down, so a page that holds one
/// is not without effect.
pub fn sniff(body: &[u8]) -> Option<Foreign> {
    let head = body.get(..HEAD_BYTES).unwrap_or(body);
    match head {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return Some(Foreign::Utf16),
        [1..=0x7F, 0, 1..=0x7F, 0, 1..=0x7F, 0, ..] => return Some(Foreign::Utf16),
        [0, 1..=0x7F, 0, 1..=0x7F, 0, 1..=0x7F, ..] => return Some(Foreign::Utf16),
        [0x1F, 0x8B, ..] => return Some(Foreign::Gzip),
        _ => {}
    }
    let text = head.strip_prefix(BOM).unwrap_or(head).trim_ascii_start();
    // Padding before a page can be longer than the head.
    if text.is_empty() && head.len() < body.len() {
        let rest = body.get(head.len()..)?.trim_ascii_start();
        return markup(rest.get(..HEAD_BYTES).unwrap_or(rest));
    }
    if text.starts_with(b"{\\rtf") {
        return Some(Foreign::Rtf);
    }
    // Compressed data has about one control byte in ten; a text file may have a stray one.
    let controls: u16 =
        text.iter().map(|byte| u16::from(matches!(byte, 0..=8 | 0x0E..=0x1F))).sum();
    if text.starts_with(b"%PDF-") || usize::from(controls) > 1 + text.len() / 20 {
        return Some(Foreign::Binary);
    }
    markup(text)
}

fn markup(text: &[u8]) -> Option<Foreign> {
    text.find_byte(b'<')?;
    let text = text.to_ascii_lowercase();
    let opens_page = |line: &[u8]| {
        let code = line.split(|&byte| byte == b'#').next().unwrap_or(line);
        code.find_iter("<").any(|at| {
            let is_page_tag =
                |tag: &&[u8]| code.get(at..).is_some_and(|rest| rest.starts_with(tag));
            PAGE_TAGS.iter().any(is_page_tag)
        })
    };
    match text.as_slice() {
        _ if text.lines().any(opens_page) => Some(Foreign::Html),
        [b'<', b'?', b'x', b'm', b'l', ..] => Some(Foreign::Xml),
        [b'<', b'a'..=b'z' | b'!' | b'?', ..] => Some(Foreign::Html),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_kinds_of_file_are_told_apart() {
        let padded = format!("{}<html>", "\n".repeat(5000));
        for (body, kind) in [
            (&b"\xef\xbb\xbf\n<!DOCTYPE html><p>"[..], Foreign::Html),
            (b"<meta name=viewport>", Foreign::Html),
            (b"Notice: undefined index\n<html lang=en>", Foreign::Html),
            (b"<?xml version='1.0'?><html>", Foreign::Html),
            (padded.as_bytes(), Foreign::Html),
            (b"<?xml version='1.0'?><Error/>", Foreign::Xml),
            (b"\xff\xfeU\0", Foreign::Utf16),
            (b"U\0s\0e\0r\0", Foreign::Utf16),
            (b"{\\rtf1\\ansi", Foreign::Rtf),
            (b"\x1f\x8b\x08", Foreign::Gzip),
            (b"\x89PNG\r\n\x1a\n\0\0\0\r", Foreign::Binary),
        ] {
            assert_eq!(sniff(body), Some(kind), "{}", body.as_bstr());
        }
    }

    #[test]
    fn text_is_left_alone() {
        for body in ["", " \n", "# no <html> here\n", "Disallow: /<b>\n", "User-agent: *\n\0"] {
            assert_eq!(sniff(body.as_bytes()), None, "{body}");
        }
    }
}
