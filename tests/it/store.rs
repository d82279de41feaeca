//! A `survey.db` of each released format opens whole. The fixtures are never made again.

use std::fs;
use std::path::Path;

use crate::support::robocensus;

/// The columns that are facts. The others follow the rules of the day.
const FACTS: [&str; 9] = [
    "rank",
    "domain",
    "status",
    "final_url",
    "redirects",
    "bytes",
    "truncated",
    "body_sha256",
    "fetched_at",
];

fn facts(sites: &Path) -> Vec<[String; 9]> {
    let rows = csv::Reader::from_path(sites).unwrap().into_deserialize();
    let pick = |row: std::collections::HashMap<String, String>| FACTS.map(|name| row[name].clone());
    rows.map(|row| pick(row.unwrap())).collect()
}

#[test]
fn format_1_opens_whole() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store/format-1");
    let (folder, recorded) = (tempfile::tempdir().unwrap(), facts(&fixture.join("sites.csv")));
    fs::copy(fixture.join("survey.db"), folder.path().join("survey.db")).unwrap();
    let run = |command: &str| {
        robocensus().args(command.split(' ')).current_dir(&folder).assert().success();
    };
    assert_eq!(recorded.len(), 80);

    run("report .");
    assert_eq!(facts(&folder.path().join("sites.csv")), recorded);
    let summary = fs::read_to_string(folder.path().join("summary.json")).unwrap();
    let summary: serde_json::Value = serde_json::from_str(&summary).unwrap();
    assert_eq!(summary["manifest"]["command"], "robocensus survey --demo --top 80 --out format-1");

    // The way through WARC reads every hop and body, and hashes the bodies anew.
    run("export . --format warc --out all.warc.gz");
    run("import all.warc.gz --out again");
    assert_eq!(facts(&folder.path().join("again/sites.csv")), recorded);
}
