//! Faults that people have met in practice. The agents and verdicts are those of Google's parser.

use std::fs;

use serde_json::{Value, json};

use super::{assert_has, fixture, piped, run_in};

fn cases() -> Vec<(Value, Vec<u8>)> {
    let read = |name: &str| fs::read(fixture(name)).unwrap();
    let cases: Vec<Value> = serde_json::from_slice(&read("cases.json")).unwrap();
    assert_eq!(cases.len(), 14);
    let with_body = |case: Value| {
        let name = case["file"].as_str().unwrap();
        let mut body = read(name);
        if name.ends_with(".recipe.json") {
            let recipe: Value = serde_json::from_slice(&body).unwrap();
            let part = |key: &str| recipe[key].as_str().unwrap();
            let middle = part("repeat").repeat(recipe["times"].as_u64().unwrap() as usize);
            body = [part("head"), &middle, part("tail")].concat().into();
        }
        (case, body)
    };
    cases.into_iter().map(with_body).collect()
}

fn pick(rows: &Value, keys: [&str; 3]) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| json!(keys.map(|key| &row[key]))).collect()
}

#[test]
fn every_case_has_its_agents_findings_and_exit_status() {
    for (case, body) in cases() {
        let ran = piped(body, &["lint", "-", "--format=json"]);
        let (linted, name) = (&ran.json()[0], &case["file"]);
        assert_eq!(ran.status, case["status"], "{name}");
        for (list, keys) in
            [("agents", ["line", "value", "token"]), ("findings", ["line", "rule", "severity"])]
        {
            assert_eq!(pick(&linted[list], keys), pick(&case[list], keys), "{name}");
        }
        for (place, wanted) in case["findings"].as_array().unwrap().iter().enumerate() {
            assert_has(&linted["findings"][place].to_string(), wanted["says"].as_str().unwrap());
        }
    }
}

#[test]
fn every_case_has_its_verdicts() {
    for (case, body) in cases() {
        for wanted in case["verdicts"].as_array().unwrap() {
            let [agent, url] = ["agent", "url"].map(|key| wanted[key].as_str().unwrap());
            let args =
                ["check", "-", "--format=json", "--dialect=google", "--agent", agent, "--url", url];
            let verdicts = &piped(body.clone(), &args).json()[0]["verdicts"];
            assert_eq!(*verdicts, json!({"google": wanted["google"]}), "{} {wanted}", case["file"]);
        }
    }
}

#[test]
fn findings_read_like_a_compilers() {
    let files = ["nonbreaking-hyphen.txt", "invisible-characters.txt", "html-soft-404.txt"];
    insta::assert_snapshot!(run_in(fixture(""), &[&["lint"][..], &files].concat()).out);
}
