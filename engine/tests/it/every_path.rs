//! The search over paths against brute force over all short ones.

use std::sync::LazyLock;

use proptest::prelude::*;
use robocensus_engine::lint::Linter;
use robocensus_engine::policy::{Audience, Policy, Reach, Reading, Undecided, compare};
use robocensus_engine::robots::{Access, Agents, Dialect, Robots, Target};

static ONE: LazyLock<Audience> = LazyLock::new(|| Audience::builtin().only(["Foo"]));

static LINTER: LazyLock<Linter> = LazyLock::new(Linter::default);

/// Every path of up to five bytes after the slash, with one byte that no pattern holds.
static PATHS: LazyLock<Vec<Target>> = LazyLock::new(|| {
    let mut paths = vec!["/".to_owned()];
    for at in 0.. {
        if paths[at].len() > 5 {
            break;
        }
        paths.extend("ab/x".chars().map(|c| format!("{}{c}", paths[at])).collect::<Vec<_>>());
    }
    paths.iter().map(|path| Target::new(path)).collect()
});

fn rules() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("(Allow|Disallow): [/*][ab/*]{0,3}[$]?", 0..5)
}

fn file(rules: &[String]) -> String {
    format!("User-agent: *\n{}\n", rules.join("\n"))
}

fn brute_force(file: &str, dialect: Dialect) -> Vec<Access> {
    let (robots, agents) = (Robots::parse(file.as_bytes(), dialect), Agents::new(["Foo"]));
    PATHS.iter().map(|path| robots.verdicts(&agents, path)[0].access).collect()
}

fn access(file: &str, dialect: Dialect, url: &str) -> Access {
    Robots::parse(file.as_bytes(), dialect).verdict("Foo", url).access
}

fn exact_dialect() -> impl Strategy<Value = Dialect> {
    let others = [Dialect::Urllib, Dialect::Protego, Dialect::TextingRobots];
    prop_oneof![4 => Just(Dialect::Google), 1 => prop::sample::select(others.to_vec())]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(100, |cases| cases.parse().unwrap()),
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_change_is_missed_and_every_example_shows_its_change(
        kept in rules(), removed in rules(), added in rules(), few: bool, dialect in exact_dialect(),
    ) {
        let side = |own: &[String]| file(&[&kept, &own[..own.len().min(if few { 1 } else { 5 })]].concat());
        let (old, new) = (side(&removed), side(&added));
        let policies = [&old, &new].map(|text| Policy::new(text.as_bytes(), &ONE));
        let found = compare(&policies[0], &policies[1], Reading::Dialect(dialect), Some(&ONE));
        let (before, after) = (brute_force(&old, dialect), brute_force(&new, dialect));
        let changes: Vec<_> = found.changed.iter().flat_map(|each| &each.changes).collect();
        prop_assert!(found.undecided.is_empty());
        for (was, is) in before.iter().zip(&after).filter(|(was, is)| was != is) {
            prop_assert!(changes.iter().any(|c| (&c.before.access, &c.after.access) == (was, is)));
        }
        for change in changes {
            prop_assert_ne!(change.before.access, change.after.access);
            prop_assert_eq!(access(&old, dialect, &change.url), change.before.access);
            prop_assert_eq!(access(&new, dialect, &change.url), change.after.access);
        }
    }

    #[test]
    fn reach_is_what_the_paths_show(rules in rules(), dialect in exact_dialect()) {
        let text = file(&rules);
        let verdicts = brute_force(&text, dialect);
        let ordinary = access(&text, dialect, "/x");
        let expected = match (ordinary, verdicts.iter().all(|&verdict| verdict == ordinary)) {
            (Access::Allow, true) => Reach::Open,
            (Access::Allow, false) => Reach::OpenExcept,
            (_, false) => Reach::ClosedExcept,
            (_, true) => Reach::Closed,
        };
        // urllib takes a star for itself, and the short paths have none.
        prop_assume!(dialect != Dialect::Urllib || !rules.concat().contains(['*', '$']));
        // For Protego a `$` also stands for itself, which none of the paths holds.
        prop_assume!(dialect != Dialect::Protego || !rules.concat().contains('$'));
        let policy = Policy::new(text.as_bytes(), &ONE);
        prop_assert_eq!(policy.table(Reading::Dialect(dialect)).reaches(), [expected]);
    }

    #[test]
    fn the_index_agrees_with_each_parser(
        rules in rules(), dialect in prop::sample::select(Dialect::ALL.to_vec()),
    ) {
        let text = file(&rules);
        let policy = Policy::new(text.as_bytes(), &ONE);
        let table = policy.table(Reading::Dialect(dialect));
        for path in PATHS.iter().step_by(3) {
            let expected = policy.robots(dialect).verdicts(ONE.agents(), path)[0];
            prop_assert_eq!(table.get(0).unwrap().verdict(path), expected);
        }
    }

    #[test]
    fn an_expectation_is_met_or_has_a_counterexample(
        rules in rules(), pattern in "/[ab/*]{0,3}[$]?", allow: bool,
    ) {
        let (text, expected) = (file(&rules), if allow { Access::Allow } else { Access::Deny });
        let policy = Policy::new(text.as_bytes(), &ONE);
        let table = policy.table(Reading::Answer);
        let matcher = file(&[format!("Disallow: {pattern}")]);
        if let Some(example) = table.sets()[0].counterexample(&pattern, expected).unwrap() {
            prop_assert_eq!(access(&matcher, Dialect::Google, &example.url), Access::Deny);
            prop_assert_ne!(access(&text, Dialect::Google, &example.url), expected);
        } else {
            let matched = brute_force(&matcher, Dialect::Google);
            let mut verdicts = brute_force(&text, Dialect::Google).into_iter().zip(matched);
            prop_assert!(verdicts.all(|(got, matched)| matched == Access::Allow || got == expected));
        }
    }

    #[test]
    fn deleting_what_the_linter_calls_idle_changes_nothing(
        rules in prop::collection::vec("(Allow|Disallow|Disallow): /[ab/]{0,3}[*]?[ab]?(index\\.html|é)?[$]?", 0..9),
    ) {
        let text = file(&rules);
        let findings = LINTER.review(text.as_bytes(), false).findings;
        let idle = findings.iter().filter(|finding| finding.rule == "idle-rule");
        let lines = idle.flat_map(|idle| idle.details.iter().map(|detail| detail.line).chain([idle.line]));
        let lines: Vec<_> = lines.collect();
        let left = (2..).zip(&rules).filter(|(line, _)| !lines.contains(line));
        let left = file(&left.map(|(_, rule)| rule.clone()).collect::<Vec<_>>());
        prop_assert_eq!(brute_force(&left, Dialect::Google), brute_force(&text, Dialect::Google));
    }

    #[test]
    fn removing_the_idle_rules_changes_nothing(rules in rules()) {
        let text = file(&rules);
        let policy = Policy::new(text.as_bytes(), &ONE);
        let table = policy.table(Reading::Answer);
        let mut left = rules.clone();
        table.sets()[0].idle_rules().for_each(|idle| drop(left.remove(idle.unwrap().line - 2)));
        prop_assert_eq!(brute_force(&file(&left), Dialect::Google), brute_force(&text, Dialect::Google));
    }
}

#[test]
fn repeats_and_overridden_rules_are_idle() {
    let text =
        b"User-agent: *\nDisallow: /a\nDisallow: /a/b\nAllow: /c\nDisallow: /c\nDisallow: /a\n";
    let policy = Policy::new(text, &ONE);
    let table = policy.table(Reading::Answer);
    let idle = table.sets()[0].idle_rules().map(Result::unwrap);
    let idle: Vec<_> = idle.map(|rule| (rule.line, rule.instead.line)).collect();
    assert_eq!(idle, [(6, Some(2)), (5, Some(4)), (4, None), (3, Some(2))]);
}

#[test]
fn past_its_budget_the_search_is_undecided() {
    let stars =
        |letters: &str| letters.chars().map(|c| format!("*{c}")).collect::<String>().repeat(3);
    let (allow, deny) = (stars("abcdefghijklmnop"), stars("ABCDEFGHIJKL"));
    let text = format!("User-agent: *\nAllow: /{allow}\nDisallow: /{deny}\n");
    let policy = Policy::new(text.as_bytes(), &ONE);
    let table = policy.table(Reading::Answer);
    assert_eq!(table.sets()[0].counterexample(&format!("/{allow}"), Access::Allow), Err(Undecided));
}
