//! What holds of every file.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use robocensus::lint::{Class, Fixed, Linter, Severity};
use robocensus::robots::{Agents, Dialect, Key, Robots, Target, split_lines};
use tempfile::TempDir;

use super::run_in;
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
         Crawl-delay: 400|Sitemap: x|Disalow /a|# BEGIN X Managed content|# END X Managed content|<html>",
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
    for dialect in Dialect::ALL {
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
        prop_assert_eq!(review.all_crawlers().len(), KNOWN.names().len());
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
fn fixing_a_real_corpus_spares_other_crawlers() {
    let (corpus, scratch) = (shared("corpus/2025-08-30"), TempDir::new().unwrap());
    let names: Vec<_> = fs::read_dir(&corpus)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    for name in &names {
        fs::write(scratch.path().join(name), fs::read(corpus.join(name)).unwrap()).unwrap();
    }
    let args =
        ["lint", "--fix", "--format=json"].into_iter().chain(names.iter().map(String::as_str));
    assert_eq!(run_in(&scratch, &args.collect::<Vec<_>>()).status, 1);
    let (mut mended, mut refused, mut both) = (0, 0, 0);
    for name in &names {
        let before = fs::read(corpus.join(name)).unwrap();
        let fixed = LINTER.fix(&before);
        assert!(fs::read(scratch.path().join(name)).unwrap() == fixed.text, "{name}");
        assert_safe(&before, &fixed);
        let (mends, refuses) = (!fixed.applied.is_empty(), !fixed.refused.is_empty());
        mended += usize::from(mends);
        refused += usize::from(refuses);
        both += usize::from(mends && refuses);
    }
    println!("{} files: {mended} mended, {refused} with a refusal, {both} both", names.len());
    assert!(mended > 0 && refused > 0);
}
