//! Tells a robots.txt from what servers send in its place.

use bstr::ByteSlice;

use super::page::Page;
use super::signs::said;
use crate::evidence::capture::Remark;
use crate::lint::{Foreign, sniff};
use crate::robots::agent_lines;

/// Keys that show a text to be meant as a robots.txt, even without a User-agent line.
const KEYS: [&str; 8] = [
    "allow",
    "clean-param",
    "content-signal",
    "content-usage",
    "crawl-delay",
    "disallow",
    "noindex",
    "sitemap",
];
const IMAGE_STARTS: [&[u8]; 5] = [b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"RIFF"];

/// What a body is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Content {
    /// A robots.txt, however empty or faulty.
    #[default]
    File,
    /// An HTML page, which may say "not found".
    Page,
    /// A challenge, a refusal, an error message, or content of another type.
    Other(Remark),
}

impl Content {
    /// `agent_lines` is how many User-agent lines `body` has.
    pub fn of(body: &[u8], agent_lines: usize) -> Self {
        if agent_lines > 1 {
            return Self::File;
        }
        if agent_lines == 1 && body.find_byte(b'<').is_none() {
            return refusal_quoting_request(body).map_or(Self::File, Self::Other);
        }
        let foreign = sniff(body);
        if foreign == Some(Foreign::Html) {
            return match said(&Page::of_markup(body)).filter(|&said| said != Remark::Soft404) {
                // A refusal may quote our request's own User-Agent header.
                Some(remark) if agent_lines == 0 || !has_directive(body) => Self::Other(remark),
                _ if agent_lines == 0 => Self::Page,
                _ => Self::File,
            };
        }
        if agent_lines > 0 || has_directive(body) {
            return Self::File;
        }
        let other_type = Some(Remark::OtherContent);
        let remark = match foreign {
            // These are an owner's file, saved wrongly.
            Some(Foreign::Utf16 | Foreign::Rtf | Foreign::Gzip) => None,
            Some(Foreign::Xml) => said(&Page::of_markup(body)).or(other_type),
            Some(_) => other_type,
            None if IMAGE_STARTS.iter().any(|start| body.starts_with(start)) => other_type,
            None if is_json(body) => said(&Page::of_text(body)).or(other_type),
            None => said(&Page::of_text(&without_comments(body))),
        };
        remark.map_or(Self::File, Self::Other)
    }
}

/// A refusal in plain text may quote the request's User-Agent header, which has a version.
fn refusal_quoting_request(body: &[u8]) -> Option<Remark> {
    if has_directive(body) || agent_lines(body).any(|line| !line.value.contains(&b'/')) {
        return None;
    }
    said(&Page::of_text(&without_comments(body))).filter(|&said| said != Remark::Soft404)
}

fn has_directive(body: &[u8]) -> bool {
    let keys = lines(body).filter_map(|line| Some(line.split_once_str(":")?.0.trim_ascii()));
    keys.into_iter().any(|key| KEYS.iter().any(|known| key.eq_ignore_ascii_case(known.as_bytes())))
}

fn without_comments(body: &[u8]) -> Vec<u8> {
    bstr::join("\n", lines(body).filter_map(|line| line.split_str("#").next()))
}

fn lines(body: &[u8]) -> impl Iterator<Item = &[u8]> {
    without_bom(body).split(|byte| matches!(byte, b'\n' | b'\r'))
}

/// Judged by its start, since the size limit may have cut it.
fn is_json(body: &[u8]) -> bool {
    let mut marks = without_bom(body).iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}'))
            | (Some(b'['), Some(b'"' | b'{' | b'[' | b']' | b'0'..=b'9'))
    )
}

fn without_bom(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn kind(body: &str) -> &'static str {
        match Content::of(body.as_bytes(), agent_lines(body.as_bytes()).count()) {
            Content::File => "file",
            Content::Page => "page",
            Content::Other(remark) => remark.into(),
        }
    }

    fn page(title: &str, body: &str) -> String {
        format!(
            "<!DOCTYPE html><html><head><title>{title}</title></head><body>{body}</body></html>"
        )
    }

    #[test]
    fn what_stands_in_for_a_file_is_told_apart() {
        let long = "<p>Our products and services.</p>".repeat(100);
        for (body, expected) in [
            (&*page("Just a moment...", ""), "challenge"),
            (&page("Making sure you&#39;re not a bot!", ""), "challenge"),
            (&page("", "<script src='/_Incapsula_Resource?x'></script>"), "challenge"),
            (&page("Request Rejected", "Your support ID is: 1"), "rejected"),
            (&page("Shop", "<h1><b>Access Denied</b></h1>\nUser-Agent: robocensus\n"), "forbidden"),
            (&page("403 - Forbidden: Access is denied.", ""), "forbidden"),
            (&page("a.test | 502: Bad gateway", ""), "bad_gateway"),
            (&page("Error 503 Service Unavailable", &long), "unavailable"),
            ("<html><body>Forbidden</body></html>", "forbidden"),
            ("<HTML><SCRIPT>a</b>c</Script><H1><B>Forbidden</B></H1></HTML>", "forbidden"),
            ("<?xml version=\"1.0\"?><Error><Code>AccessDenied</Code></Error>", "forbidden"),
            ("<?xml version=\"1.0\"?><Error><Code>NoSuchKey</Code></Error>", "soft_404"),
            ("<?xml version=\"1.0\"?><urlset></urlset>", "other_content"),
            ("403 Forbidden\nIP: 192.0.2.1\nUser-Agent: robocensus/0.1\n", "forbidden"),
            (&page("503 first byte timeout", "<h3>Guru Meditation:</h3>"), "unavailable"),
            (&page("408 Request Time-out", ""), "rejected"),
            (&page("501 Not Implemented", ""), "internal_error"),
            ("<Error><Code>PublicAccessNotPermitted</Code></Error>", "forbidden"),
            ("error code: 1005", "forbidden"),
            ("Too Many Requests\n", "rate_limited"),
            ("error code: 1020", "forbidden"),
            ("Not Found", "soft_404"),
            ("404 page not found\n", "soft_404"),
            ("{\"message\": \"Forbidden\"}", "forbidden"),
            ("{\"status\":500,\"id\":1}", "internal_error"),
            ("{\"id\": 500}", "other_content"),
            ("GIF89a;", "other_content"),
        ] {
            assert_eq!(kind(body), expected, "{body}");
        }
    }

    #[test]
    fn files_and_ordinary_pages_may_use_the_same_words() {
        let long = "<p>What to do about 403 Forbidden or a bad gateway.</p>".repeat(40);
        let tag = "<script src='/_Incapsula_Resource?x'></script>";
        for body in [
            &*page("404 Not Found", "Additionally, a 403 Forbidden error was encountered."),
            &page("Forbidden Planet", "Comics and games"),
            &page("500 Startups", "Call (503) 555 0100"),
            &page("Access Denied - a novel", &long),
            &page("Cheap flights to everywhere", tag),
            &page("App", "<noscript>Please enable JavaScript to run this app.</noscript>"),
            &page("App", "<script src='/cdn-cgi/challenge-platform/h/b/scripts/jsd/main.js'>"),
            &page("Login", "Unauthorized access is prohibited."),
        ] {
            assert_eq!(kind(body), "page", "{body}");
        }
        for body in [
            "",
            "# Access denied\n# 403 Forbidden",
            "Forbidden\nDisallow: /",
            "Sitemap: https://a.test/not-found.xml",
            "403 Forbidden\nUser-agent: *",
            "[placeholder]",
            &page("Access Denied", "\nUser-agent: *\nDisallow: /\n"),
        ] {
            assert_eq!(kind(body), "file", "{body}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(12), ..ProptestConfig::default() })]

        #[test]
        fn a_group_makes_any_text_a_file(
            text in "(<|>|<html>|<title>|<script|<!--|&|;|\\{\"|Forbidden|403| |\n|é|#){0,12}",
        ) {
            kind(&text);
            prop_assert_eq!(kind(&format!("{text}\nUser-agent: *\nDisallow: /\n")), "file");
        }
    }
}
