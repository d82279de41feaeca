//! Small files on which the parsers part ways, and what must hold for any file.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use robocensus::policy::{Audience, Policy, Reading};
use robocensus::robots::{
    Access, Agents, Dialect, Key, Robots, SIZE_LIMIT, Scope, Target, Verdict, agent_lines, gist,
    split_lines, whole_lines,
};

/// A letter for each dialect, in the order of [`Dialect::ALL`]: `.` allows, `D` denies, `E` throws.
fn answers(file: &[u8], agent: &str, url: &str) -> String {
    let letter = |dialect| match Robots::parse(file, dialect).verdict(agent, url).access {
        Access::Allow => '.',
        Access::Deny => 'D',
        Access::Error => 'E',
    };
    Dialect::ALL.into_iter().map(letter).collect()
}

#[test]
fn names_are_compared_in_each_parsers_way() {
    for (value, agent, expected) in [
        ("examplebot", "ExampleBot", "DDDDDDD"),
        ("ample", "ExampleBot", ".DD...."),
        ("Example", "Example-News", ".DDD..."),
        ("Example", "Ⓐexample", ".DDD..."),
        ("Example", "éexample", ".DD...."),
        ("ExampleBot/3", "ExampleBot", "D...DD."),
        ("ExampleBot", "ExampleBot/3", ".DDDD.."),
        ("R2Bot", "R2Bot", ".DDDDDD"),
        ("R2Bot", "R", "D....D."),
        ("", "ExampleBot", ".DD...."),
        ("* all", "ExampleBot", "D......"),
        ("Example*", "Example", "D..D.D."),
        ("%2A", "ExampleBot", ".D....."),
    ] {
        let file = format!("User-agent: {value}\nDisallow: /\n");
        assert_eq!(answers(file.as_bytes(), agent, "/"), expected, "{value:?} for {agent}");
    }
}

#[test]
fn rules_are_matched_in_each_parsers_way() {
    for (rules, url, expected) in [
        ("Disallow: /shop\nAllow: /shop/open", "/shop/open", ".D....."),
        ("Disallow: /*.zip\nAllow: /downloads/", "/downloads/a.zip", "..D...."),
        ("Disallow: /*.cgi$", "/a.cgi/b.cgi", "D.DDD.D"),
        ("Disallow: /?", "/", ".D....."),
        ("Disallow: /\nDisallow:", "/a", "DDDDDD."),
        ("Disallow: /\nAllow: /index.html", "/", ".DD.D.D"),
        ("Disallow: /index.html", "/", ".....D."),
        ("Disallow: /%7Eann", "/~ann", ".DDD.D."),
        ("Disallow: /a%2Fb", "/a/b", ".DD...."),
        ("Disallow: /b", "/a/../b", "....D.D"),
        ("Disallow: /", "https://example.com/robots.txt", "DD..D.."),
        ("Crawl-delay: 301", "/", ".....D."),
        ("Crawl-delay: ²", "/", ".E....."),
        ("Disallow: //[a", "/", ".E....."),
    ] {
        let file = format!("User-agent: *\n{rules}\n");
        assert_eq!(answers(file.as_bytes(), "Bot", url), expected, "{rules:?} on {url}");
    }
}

#[test]
fn text_and_groups_are_read_in_each_parsers_way() {
    let utf16 = "\u{FEFF}User-agent: *\nDisallow: /".encode_utf16().flat_map(u16::to_le_bytes);
    let long_rule = format!("User-agent: *\nDisallow: /{}$", "a".repeat(1400));
    for (file, expected) in [
        (&b"\xEF\xBB\xBFUser-agent: *\nDisallow: /"[..], "D..DDDD"),
        (b"# caf\xE9\nUser-agent: *\nDisallow: /", "DEDDDDD"),
        (b"User-agent: *\n\nDisallow: /", "D.DDDDD"),
        (b"User agent: *\nDisalow /", "D..D.DD"),
        (b"User-agent: Bot\nCrawl-delay: 1\nUser-agent: Other\nDisallow: /", "D....D."),
        (b"User-agent: Bot\nSitemap: /s\nUser-agent: Other\nDisallow: /", "DDDD.DD"),
        (b"User-agent: *\nDisallow: /\nUser-agent: Bot", ".D..D.."),
        (b"Disallow: /", "......D"),
        (b"<html><p>User-agent: *</p>\n<p>Disallow: /</p>", ".....D."),
        (&utf16.collect::<Vec<_>>(), ".E...D."),
        (long_rule.as_bytes(), "......E"),
    ] {
        assert_eq!(answers(file, "Bot", "/"), expected, "{}", file.escape_ascii());
    }
}

#[test]
fn a_verdict_names_the_lines_behind_it() {
    let file =
        b"User-agent: *\r\nDisallow: /\r\rUser-agent: a\nAllow: /x\nUser-agent: A\nDisallow: /xy";
    let robots = Robots::parse(file, Dialect::Google);
    let verdict = |access, scope, agent_line, rule_line| Verdict {
        access,
        scope,
        agent_line: Some(agent_line),
        rule_line,
    };
    assert_eq!(robots.verdict("b", "/"), verdict(Access::Deny, Scope::CatchAll, 1, Some(2)));
    assert_eq!(robots.verdict("a", "/xy"), verdict(Access::Deny, Scope::Named, 6, Some(7)));
    assert_eq!(robots.verdict("a", "/"), verdict(Access::Allow, Scope::Named, 4, None));
    assert_eq!(Robots::parse(b"\n\n\xFF", Dialect::Urllib).verdict("a", "/").rule_line, Some(3));
}

#[test]
fn a_crawlers_rules_come_from_each_of_its_groups_once() {
    let file =
        b"User-agent: a\nUser-agent: A\nAllow: /\nUser-agent: *\nAllow: /\nUser-agent: a\nAllow: /";
    let rules = |dialect, agent| -> Vec<usize> {
        let audience = Audience::builtin().only([agent]);
        let policy = Policy::new(file, &audience);
        let table = policy.table(Reading::Dialect(dialect));
        table.sets()[0].lines().filter(|line| line.key.is_rule()).map(|line| line.number).collect()
    };
    assert_eq!(rules(Dialect::Google, "a"), [3, 7]);
    assert_eq!(rules(Dialect::Urllib, "a"), [3]);
    assert_eq!(rules(Dialect::Google, "b"), [5]);
}

#[test]
fn a_gist_drops_only_what_no_parser_heeds() {
    let file = b"# Shop 7\r\nUser-agent: * # all\nSitemap: https://a.test/s.xml\n# caf\xe9\n";
    assert_eq!(gist(file), b"#\r\nUser-agent: * # all\nSitemap: \n# caf\xe9\n");
    // For crawler-commons, this comment makes the file a page.
    let page = b"# <html>\nUser agent: *\nDisallow: /\n";
    assert_eq!(gist(page), page);
}

#[test]
fn dialects_are_found_by_name() {
    for (place, dialect) in Dialect::ALL.into_iter().enumerate() {
        assert_eq!((dialect.to_string().parse(), dialect as usize), (Ok(dialect), place));
    }
    assert!("bing".parse::<Dialect>().unwrap_err().to_string().contains("google, urllib,"));
}

#[test]
fn only_whole_lines_within_the_size_limit_count() {
    let mut body = vec![b'#'; SIZE_LIMIT];
    body[9] = b'\n';
    assert_eq!(whole_lines(&body, false).len(), SIZE_LIMIT);
    assert_eq!(whole_lines(&body, true).len(), 10);
    body.push(b'\n');
    assert_eq!(whole_lines(&body, false).len(), 10);
}

/// Work that grew with names times rules, or with the choices for each star, would never end.
#[test]
fn many_names_rules_and_stars_are_no_burden() {
    let names: Vec<String> = (0..10_000).map(|n| format!("bot{n}")).collect();
    let mut file: String = names.iter().map(|name| format!("User-agent: {name}\n")).collect();
    file += &format!("Disallow: /{}b\n", "*a".repeat(500));
    file += &"Disallow: /a*b\n".repeat(10_000);
    file += "Disallow: /a\n";
    let (agents, target) = (Agents::new(names), Target::new(&format!("/{}b", "a".repeat(499))));
    for dialect in &Dialect::ALL[1..] {
        let verdicts = Robots::parse(file.as_bytes(), *dialect).verdicts(&agents, &target);
        assert!(verdicts.iter().all(|verdict| verdict.access == Access::Deny), "{dialect}");
    }
}

fn odd_text() -> impl Strategy<Value = Vec<u8>> {
    let words = "\n|\n|\r|\r\n|\nUser-agent:|\nuser agent |USERAGENT|\nDisallow: /|\nAllow:|\
        \nCrawl-delay: |Sitemap:|\nSitemap: |\n#| |\t|\x0B|\0|#|:|*|$|/|?|%|%2F|%e9|a|B|1|.|é|\u{85}|\u{FEFF}|\
        <html>|<|>|[|index.html|a long run of plain text that crosses from block to block";
    let words: Vec<Vec<u8>> = words.split('|').map(Into::into).collect();
    let piece =
        prop_oneof![12 => prop::sample::select(words), 1 => any::<[u8; 1]>().prop_map(Vec::from)];
    prop::collection::vec(piece, 0..50).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(9309),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn asking_many_agents_is_asking_each(file in odd_text(), url in odd_text(), name in odd_text()) {
        let (url, name) = (String::from_utf8_lossy(&url), String::from_utf8_lossy(&name));
        let names = ["a", "", "*", "aB/1", "É", &name];
        let (agents, target) = (Agents::new(names), Target::new(&url));
        for dialect in Dialect::ALL {
            let robots = Robots::parse(&file, dialect);
            let each = names.map(|name| robots.verdict(name, &url));
            prop_assert_eq!(robots.verdicts(&agents, &target), each);
        }
    }

    #[test]
    fn the_quick_search_finds_the_agent_lines_of_the_full_reading(file in odd_text()) {
        let robots = Robots::parse(&file, Dialect::Google);
        let lines = robots.lines().iter().filter(|line| line.key == Key::UserAgent);
        let full: Vec<_> = lines.map(|line| (line.number, line.value_span.clone())).collect();
        let quick: Vec<_> = agent_lines(&file).map(|line| (line.number, line.span)).collect();
        prop_assert_eq!(quick, full);
    }

    #[test]
    fn a_parser_reads_the_same_after_googles_as_alone(file in odd_text()) {
        let policy = Policy::new(&file, Audience::builtin());
        for dialect in Dialect::ALL {
            let (after, alone) = (policy.robots(dialect), Robots::parse(&file, dialect));
            prop_assert_eq!(after.lines(), alone.lines());
            prop_assert!(after.groups().eq(alone.groups()));
        }
    }

    #[test]
    fn a_file_and_its_gist_give_the_same_verdicts(file in odd_text(), url in odd_text()) {
        let (agents, gist) = (Agents::new(["a", "B", "other"]), gist(&file));
        for target in ["/", "/a", &String::from_utf8_lossy(&url)].map(Target::new) {
            for dialect in Dialect::ALL {
                let verdicts = |text| Robots::parse(text, dialect).verdicts(&agents, &target);
                prop_assert_eq!(verdicts(&file), verdicts(&gist));
            }
        }
    }

    #[test]
    fn lines_end_at_every_kind_of_break(file in odd_text()) {
        let text = String::from_utf8_lossy(&file);
        let lines: Vec<_> = split_lines(text.as_bytes()).map(|span| &text[span]).collect();
        let with_line_feeds = text.replace("\r\n", "\n").replace('\r', "\n");
        prop_assert_eq!(lines, with_line_feeds.lines().collect::<Vec<_>>());
    }
}
