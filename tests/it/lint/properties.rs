//! What holds of every file.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use robocensus::lint::{Change, Class, Cut, Fixed, Headline, Linter, Served, Severity};
use robocensus::policy::{Policy, Reading, compare};
use robocensus::robots::{Agents, Dialect, Key, Robots, Target, split_lines};

use crate::support::shared;

static LINTER: LazyLock<Linter> = LazyLock::new(Linter::default);
static KNOWN: LazyLock<Agents> = LazyLock::new(|| {
    Agents::new(LINTER.catalogue().crawlers().iter().map(|crawler| &crawler.name))
});

fn one_of(words: &str) -> impl Strategy<Value = Vec<u8>> + use<> {
    select(words.split('|').map(Vec::from).collect::<Vec<_>>())
}

/// Mostly sound lines, so that the broken ones have groups to interfere with.
fn file() -> impl Strategy<Value = Vec<u8>> {
    let key = one_of(
        "User-agent: |User-agent: |User-agent: |user-agent:|useragent |\u{200b}User-agent: |User_agent: ",
    );
    let name = one_of(
        "*|*|GPTBot|CCBot|Googlebot|Applebot|Applebot–Extended|AI2Bot|AI|Spider|Foo|omgili||＊",
    );
    let tail = one_of(
        "|||||/2.0|/2.0|*| Images|, |, CCBot|\u{a0}|\u{2028}| # c| Disallow: /|\0|\x0b| (x)",
    );
    let agent = (key, name, tail).prop_map(|(key, name, tail)| [key, name, tail].concat());
    let other = one_of(
        "Disallow: /|Disallow: /|Allow: /|Disallow:|Disallow: /a|Allow: /a/b$|Disallow: /*b|||\u{a0}|\
         Crawl-delay: 400|Sitemap: x|Disalow /a|# BEGIN X Managed content|# END X Managed content|<html>|\
         Disallow: /#*|Disallow: /a, /b|Disallow: /\\.*[0-9]|Disallow: /_next/|Sitemap: http://a.test/a|\
         Content-Usage: a=,search=n|Noindex: /|Allow: {{|Disallow: /a\\n",
    );
    let line = prop_oneof![8 => agent, 8 => other, 1 => prop::collection::vec(any::<u8>(), 0..6)];
    let lines = prop::collection::vec((line, one_of("\n|\n|\n|\n|\n|\r\n|\r|")), 0..12);
    (one_of("||||\u{feff}"), lines).prop_map(|(start, lines)| {
        start
            .into_iter()
            .chain(lines.into_iter().flat_map(|(line, end)| [line, end].concat()))
            .collect()
    })
}

/// Checks a fix by asking for verdicts, which is not how the fixer checks it.
fn assert_safe(before: &[u8], fixed: &Fixed) {
    assert!(LINTER.fix(&fixed.text).text == fixed.text, "a second fix changed the file");
    assert_eq!(fixed.applied.is_empty(), fixed.text == before);
    if fixed.applied.is_empty() {
        return;
    }
    let letters = |text: &[u8]| -> String {
        text.iter()
            .filter(|byte| byte.is_ascii_alphanumeric())
            .map(|byte| byte.to_ascii_lowercase() as char)
            .collect()
    };
    let lines: Vec<_> = split_lines(before).collect();
    let mended: Vec<_> = fixed
        .applied
        .iter()
        .map(|change| letters(&before[lines[change.line - 1].clone()]))
        .collect();
    let google = Robots::parse(before, Dialect::Google);
    let rules = google.lines().iter().filter(|line| matches!(line.key, Key::Allow | Key::Disallow));
    let mut paths: BTreeSet<_> = rules
        .take(200)
        .map(|line| String::from_utf8_lossy(google.value(line)).replace(['*', '$'], ""))
        .collect();
    paths.extend(["/", "/a", "/a/b", "/zb"].map(String::from));
    assert_announced(before, fixed);
    // Spelling a line properly makes the stricter parsers read it too.
    let respells = |change: &Change| {
        ["byte-order-mark", "misspelt-key", "missing-colon"].contains(&change.rule)
    };
    let dialects =
        if fixed.applied.iter().any(respells) { &[Dialect::Google][..] } else { &Dialect::ALL };
    for &dialect in dialects {
        let [old, new] = [before, &fixed.text].map(|text| Robots::parse(text, dialect));
        for path in &paths {
            let [old, new] = [&old, &new].map(|robots| robots.verdicts(&KNOWN, &Target::new(path)));
            for (name, (old, new)) in KNOWN.names().iter().zip(old.iter().zip(new)) {
                let is_meant =
                    || mended.iter().any(|line| line.contains(&letters(name.as_bytes())));
                assert!(old.access == new.access || is_meant(), "{name} on {path} under {dialect}");
            }
        }
    }
}

/// The comparison that `diff` makes finds no crawler that the fix did not name.
fn assert_announced(before: &[u8], fixed: &Fixed) {
    let [old, new] = [before, &fixed.text].map(|text| Policy::new(text, LINTER.audience()));
    let comparison = compare(&old, &new, Reading::Answer, None);
    assert!(comparison.undecided.is_empty());
    let announced = || fixed.applied.iter().flat_map(|change| &change.affects);
    // `diff` also takes a miswritten value for a name, which the fix has then replaced.
    let left = LINTER.review(&fixed.text, false).agents;
    let is_crawler = |agent: &&String| {
        !Cut::of(agent.as_bytes()).class.is_illegal()
            || LINTER.catalogue().get(agent.as_bytes()).is_some()
            || left.iter().any(|line| line.value.eq_ignore_ascii_case(agent))
    };
    for agent in comparison.changed.iter().flat_map(|changed| &changed.agents).filter(is_crawler) {
        assert!(
            announced().any(|name| name.eq_ignore_ascii_case(agent)),
            "{agent} in {}",
            before.escape_ascii()
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(9309),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_input_panics_and_spans_stay_on_their_line(
        body in prop_oneof![4 => file(), 1 => any::<Vec<u8>>()],
        truncated in any::<bool>(),
    ) {
        let review = LINTER.review(&body, truncated);
        let reported: BTreeSet<_> = review.findings.iter().map(|finding| finding.rule).collect();
        let broken = LINTER.broken_rules(review.policy(), &body, truncated);
        prop_assert_eq!(reported, broken.into_iter().collect());
        let headlines: Vec<Headline> = review.findings.iter().cloned().map(Into::into).collect();
        prop_assert_eq!(LINTER.headlines(review.policy(), &body, truncated), headlines);
        let baseline = LINTER.baseline(&body, truncated, Served::default());
        prop_assert_eq!(LINTER.review_since(&body, truncated, Served::default(), &baseline).findings, []);
        let lines: Vec<_> = split_lines(&body).collect();
        for finding in &review.findings {
            prop_assert!(!(finding.message.clone() + &finding.help).contains(char::is_control));
            if let Some(span) = &finding.span {
                let line = &lines[finding.line - 1];
                prop_assert!(line.start <= span.start && span.start <= span.end && span.end <= line.end);
            }
        }
    }

    #[test]
    fn a_file_fails_exactly_for_errors_and_cuts_without_their_token(body in file()) {
        let review = LINTER.review(&body, false);
        let google = Robots::parse(&body, Dialect::Google);
        let is_cut = review.agents.iter().filter(|agent| agent.class.is_illegal()).any(|agent| {
            let group = google.groups().find(|lines| lines.iter().any(|line| line.number == agent.line));
            let mut names = group.unwrap().iter().filter(|line| line.key == Key::UserAgent);
            agent.class != Class::Suffix
                || !names.any(|line| google.value(line).eq_ignore_ascii_case(agent.token.as_bytes()))
        });
        let has_error = review.findings.iter().any(|finding| finding.severity == Severity::Error);
        let fails = review.findings.iter().any(|finding| LINTER.config().fails(finding));
        prop_assert_eq!(fails, is_cut || has_error);
    }

    #[test]
    fn a_fix_is_idempotent_and_spares_other_crawlers(body in file()) {
        assert_safe(&body, &LINTER.fix(&body));
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn fixing_real_corpora_changes_only_what_is_announced() {
    for set in ["2025-07-29", "2025-08-30", "top-2019"] {
        let (mut files, mut mended, mut changes, mut refusals) = (0, 0, 0, 0);
        for entry in fs::read_dir(shared("corpus").join(set)).unwrap() {
            let before = fs::read(entry.unwrap().path()).unwrap();
            let fixed = LINTER.fix(&before);
            assert_safe(&before, &fixed);
            files += 1;
            mended += usize::from(!fixed.applied.is_empty());
            changes += fixed.applied.len();
            refusals += fixed.refused.len();
        }
        println!("{set}: {changes} changes in {mended} of {files} files, and {refusals} refused");
        assert!(mended > 0);
    }
}
