//! Surveys made from files or from a mock web, and ways to read what was written about them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::Value;
use tempfile::TempDir;

use super::robocensus;
use super::web::MockWeb;

/// Values that a page, a table, a spreadsheet or a terminal could act on.
pub const HOSTILE: &[u8] =
    b"User-agent: <script>alert(1)</script>\nUser-agent: a|b`c`<img src=x>\n\
    User-agent: =cmd()\nUser-agent: x\x1b[2J\nUser-agent: caf\xe9\nUser-agent: y\xe2\x80\xaez\n\
    Disallow: /\n";

/// A scratch folder in which commands run.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn run(&self, arguments: &[&str]) -> Assert {
        robocensus().current_dir(&self.0).args(arguments).assert()
    }

    /// Makes the survey `name` from files named by host.
    pub fn import(
        &self,
        name: &str,
        files: &[(impl AsRef<str>, impl AsRef<[u8]>)],
        flags: &[&str],
    ) -> Assert {
        let folder = format!("{name}-files");
        fs::create_dir(self.path(&folder)).unwrap();
        for (host, body) in files {
            fs::write(self.path(&folder).join(host.as_ref()), body).unwrap();
        }
        self.run(&[&["import", &folder, "--out", name], flags].concat()).success()
    }

    /// Makes the survey `name` by fetching `hosts` from `mock`.
    pub fn survey(
        &self,
        name: &str,
        mock: &MockWeb,
        hosts: &[impl AsRef<str>],
        flags: &[&str],
    ) -> Assert {
        let list: String = hosts.iter().flat_map(|host| [host.as_ref(), "\n"]).collect();
        fs::write(mock.path("list.txt"), list).unwrap();
        let mut command = mock.command("survey");
        command.args(["list.txt", "--allow-private", "--host-rate=0", "--ip-rate=0", "--out"]);
        command.arg(self.path(name)).args(flags).assert().success()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    /// Every file below `folder` but the store and its lock, by relative path.
    pub fn derived(&self, folder: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let path = format!("{folder}/{name}");
            if self.path(&path).is_dir() {
                files.extend(self.derived(&path));
            } else if !name.contains("survey.") {
                files.insert(path.clone(), self.text(&path));
            }
        }
        files
    }

    /// Fails if anything from [`HOSTILE`] is live in a file below `folder`.
    pub fn assert_harmless(&self, folder: &str) {
        for (name, text) in self.derived(folder) {
            assert!(!text.contains('\x1b'), "{name}");
            match Path::new(&name).extension().unwrap().to_str().unwrap() {
                kind @ ("html" | "svg" | "md") => {
                    // Only in Markdown does a bar end a table's cell.
                    let bar = (kind == "md").then_some("a|b");
                    for live in ["<script", "<img", "\u{202e}"].into_iter().chain(bar) {
                        assert!(!text.contains(live), "{name} holds {live}");
                    }
                }
                "csv" => {
                    for row in csv::Reader::from_reader(text.as_bytes()).records() {
                        assert!(!row.unwrap().iter().any(|cell| cell.starts_with('=')), "{name}");
                    }
                }
                _ => drop(self.json(&name)),
            }
        }
    }
}

/// A file that shuts out each of `values`, in a group of its own.
pub fn blocking(values: &[&str]) -> String {
    values.iter().map(|value| format!("User-agent: {value}\nDisallow: /\n")).collect()
}

/// The rows of one of the JSON's tables, each as the fields under `keys` with a space between.
pub fn table(json: &Value, name: &str, keys: &[&str]) -> Vec<String> {
    let field = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |row: &Value| keys.iter().map(|key| field(&row[key])).collect::<Vec<_>>().join(" ");
    json["tables"][name].as_array().expect(name).iter().map(row).collect()
}

pub fn notices(json: &Value) -> Vec<&str> {
    json["notices"].as_array().unwrap().iter().map(|n| n["code"].as_str().unwrap()).collect()
}

pub fn stderr(ended: &Assert) -> String {
    String::from_utf8_lossy(&ended.get_output().stderr).into_owned()
}
