//! The engine against what the real parsers were recorded to say.

use std::collections::BTreeMap;
use std::fs;
use std::io::read_to_string;

use flate2::read::MultiGzDecoder;
use robocensus::lint::{Class, Cut, Reason};
use robocensus::robots::{agent_lines, whole_lines};
use serde_json::{Value, json};

use crate::support::shared;

/// The rows of a recorded table, with its header first.
fn table(name: &str) -> Vec<Vec<String>> {
    let file = fs::File::open(shared("conformance").join(name)).unwrap();
    let text = read_to_string(MultiGzDecoder::new(file)).unwrap();
    text.lines().map(|row| row.split('\t').map(str::to_owned).collect()).collect()
}

fn corpus(name: &str) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(shared("corpus").join(name)).unwrap().map(Result::unwrap);
    files.map(|f| (f.file_name().into_string().unwrap(), fs::read(f.path()).unwrap())).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn google_finds_the_same_agent_lines_and_tokens() {
    let escape = |&byte: &u8| match byte {
        b'\\' => r"\\".to_owned(),
        0x20..=0x7E => char::from(byte).to_string(),
        _ => format!(r"\x{byte:02X}"),
    };
    let mut found = Vec::new();
    for (file, body) in corpus("top-2019") {
        for line in agent_lines(&body) {
            let value = line.value.iter().map(escape).collect();
            let token = Cut::of(line.value).token.to_owned();
            found.push(vec![file.clone(), line.number.to_string(), value, token]);
        }
    }
    let recorded = &table("top-2019-agents.tsv.gz")[1..];
    assert_eq!(found.iter().zip(recorded).find(|(ours, theirs)| ours != theirs), None);
    assert_eq!(found.len(), recorded.len());
}

#[test]
#[ignore = "needs ../shared"]
fn cuts_add_up_to_the_expected_counts() {
    let expected = fs::read(shared("cuts-expected.json")).unwrap();
    for (name, expected) in serde_json::from_slice::<BTreeMap<String, Value>>(&expected).unwrap() {
        let bodies = corpus(&name);
        let cuts = |body| agent_lines(whole_lines(body, false)).map(|line| Cut::of(line.value));
        let sites: Vec<Vec<Cut>> = bodies.values().map(|body| cuts(body).collect()).collect();
        let any = |test: fn(&Cut) -> bool| sites.iter().filter(|s| s.iter().any(test)).count();
        let only = |test: fn(&Cut) -> bool| {
            let illegal = |cut: &&Cut| cut.class.is_illegal();
            let sites = sites.iter().filter(|site| site.iter().any(|cut| illegal(&cut)));
            sites.filter(|site| site.iter().filter(illegal).all(test)).count()
        };
        let counts = json!({
            "sites": sites.len(),
            "agent_lines": sites.iter().map(Vec::len).sum::<usize>(),
            "with_user_agent": any(|_| true),
            "illegal": any(|cut| cut.class.is_illegal()),
            "in_name": any(|cut| matches!(cut.class, Class::InName | Class::Empty)),
            "in_name_excluding_empty": any(|cut| cut.class == Class::InName),
            "suffix_only": only(|cut| cut.class == Class::Suffix),
            "suffix_only_narrow": only(|cut| cut.reason == Reason::Version),
            "suffix_only_wide": only(|cut| cut.class == Class::Suffix || cut.reason == Reason::Space),
            "empty": any(|cut| cut.class == Class::Empty),
        });
        assert_eq!(counts, expected, "{name}");
    }
}
