//! What each rule reports, and what it leaves alone.

use robocensus::lint::{FINDINGS_PER_RULE, Finding, Linter, RULES, Severity};

use super::{assert_has, piped};

fn findings(text: impl AsRef<[u8]>) -> Vec<Finding> {
    Linter::default().review(text.as_ref(), false).findings
}

#[test]
fn every_rule_agrees_with_its_own_examples() {
    let linter = Linter::default();
    for rule in RULES {
        let Some((bad, good)) = rule.example else { continue };
        let fires = |text| findings(text).iter().any(|finding| finding.rule == rule.name);
        assert!(fires(bad), "{} misses its bad example", rule.name);
        assert!(!fires(good), "{} flags its good example", rule.name);
        let mends =
            linter.fix(bad.as_bytes()).applied.iter().any(|change| change.rule == rule.name);
        assert!(rule.fixable || !mends, "{} is fixable", rule.name);
    }
}

#[test]
fn the_rule_reference_is_up_to_date() {
    let page = include_str!("../../../docs/rules.md").replace("\r\n", "\n");
    assert!(
        piped("", &["lint", "--rules"]).out == page,
        "run `robocensus lint --rules > docs/rules.md`"
    );
}

#[test]
fn sound_files_have_no_findings() {
    for text in [
        "",
        "# nothing yet\n",
        "Sitemap: https://example.com/sitemap.xml\n",
        "user-agent:*\rdisallow:\r",
        "User-agent: *\nContent-Signal: search=yes, ai-train=no\nContent-Usage: train-ai=n\nAllow: /\n",
        "License: https://example.com/l.xml\nUser-agent: *\nDisallow: /ä # é\u{a0}\nHost: example.com\n",
        "User-agent: GPTBot\n# and\nUser-agent: CCBot\nDisallow: /\n\nUser-agent: Foo\nCrawl-delay: 5\n",
    ] {
        assert_eq!(findings(text), [], "{text}");
    }
}

#[test]
fn findings_state_their_effect() {
    let cases: &[(&[u8], &str, &str)] = &[
        (b"{\\rtf1\\ansi\nUser-agent: GPTBot\\\nDisallow: /}", "not-robots", "RTF"),
        (b"\x1f\x8b\x08\0\0", "not-robots", "not text"),
        (
            b"<html>\nUser-agent: a<br>\nUser-agent: b<br>\n</html>",
            "not-robots",
            "2 User-agent lines",
        ),
        (b"Not Found\n\nTry again\n", "not-robots", "without a single rule"),
        (b"# caf\xe9\nUser-agent: *\nDisallow: /\n", "invalid-utf8", "urllib throws"),
        (b"User-agent: GPTBot CCBot\nDisallow: /\n", "name-list", "group to `CCBot`"),
        (b"User-agent: GPT Bot\nDisallow: /\n", "name-cut", "write `User-agent: GPTBot`"),
        ("User-agent: ССBot\nDisallow: /\n".as_bytes(), "look-alike", "U+0421"),
        ("User‑agent: GPTBot\n".as_bytes(), "misspelt-key", "U+2011"),
        (b"User-agent: *\nDisallow: /a\nSitemap https://a.test/s\n", "missing-colon", "`Sitemap:`"),
        (b"User-agent: Cutbot;+1.5\nDisallow: /\n", "name-cut", "as `Cutbot`"),
        (b"User-agent: panscient.com\nDisallow: /\n", "name-cut", "as `panscient`"),
        (b"User-agent: bot\nDisallow: /\n", "parsers-disagree", "part of a longer name"),
        (
            b"User-agent: Foo\nUser-agent: omgili\nDisallow: /\n",
            "parsers-disagree",
            "urllib, urllib-new and protego, because `omgili` matches",
        ),
        ("Sitemap:\u{a0}https://a.test/s\n".as_bytes(), "invisible-character", "part of the value"),
        (
            "User-agent: *\nDisallow: /a\u{a0}\n".as_bytes(),
            "invisible-character",
            "part of the path",
        ),
        (b"User-agent: *\nDisallow: /*$*\n", "parsers-disagree", "the end of the URL"),
        (b"User-agent: *\n\nDisallow: /\n", "parsers-disagree", "at an empty line"),
        (b"User-agent: *\nDisallow: /?\n", "parsers-disagree", "as the whole site"),
        (b"User-agent: *\nDisallow: /*\n", "parsers-disagree", "neither `*` nor `$`"),
        (b"User-agent: *\nDisallow: /\nAllow: /\n", "parsers-disagree", "first rule"),
        (b"User-agent: *\nDisallow: /\nDisallow:\n", "parsers-disagree", "an empty rule"),
        (b"User-agent: *\nDisallow: /index.html\n", "parsers-disagree", "index page"),
        (b"User-agent: *\nCrawl-delay: 301\nDisallow: /a\n", "parsers-disagree", "300 seconds"),
    ];
    for &(text, rule, says) in cases {
        let found = findings(text);
        assert_eq!(found.iter().map(|one| one.rule).collect::<Vec<_>>(), [rule], "{found:#?}");
        assert_has(&format!("{} {}", found[0].message, found[0].help), says);
    }
}

#[test]
fn advice_names_the_crawler_that_was_meant_and_not_the_one_that_was_hit() {
    let found = findings("User-agent: Googlebot Images\nDisallow: /\n");
    assert!(found[0].help.ends_with("`User-agent: Googlebot-Image`"), "{found:#?}");
}

#[test]
fn a_flood_of_findings_is_summed_up_and_still_fails() {
    let backed = "User-agent: Foo/1\n".repeat(FINDINGS_PER_RULE + 5);
    let found = findings(backed + "User-agent: Foo\nUser-agent: Bar/1\nDisallow: /\n");
    let last = found.last().unwrap();
    assert_eq!(found.len(), FINDINGS_PER_RULE + 1);
    assert_eq!((last.severity, last.is_cut), (Severity::Warning, true));
    assert_has(&last.message, "6 more findings");
}
