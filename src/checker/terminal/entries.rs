//! `check --format json` and `csv`: an entry for each source, crawler and URL, written as it is made.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::census::escape::cell;
use crate::checker::answer::{AgentHint, Readings, Standing, TypedUrl};
use crate::checker::json::harmless;
use crate::crawlers::Crawler;
use crate::evidence::sites::Meaning;
use crate::policy::{Reach, UsageLine};
use crate::robots::{Access, Dialect, Scope, Verdict};

const UNKNOWN: &str = "unknown";
const COLUMNS: [&str; 8] =
    ["source", "agent", "url", "answer", "reach", "may_ignore", "line", "rule"];
/// Each entry repeats them.
const MOST_USAGE_LINES: usize = 10;

/// What all the entries of one source share.
pub struct SourceFacts<'a, 'p> {
    pub label: &'a str,
    pub readings: &'a Readings<'p>,
    /// The names as they were typed, by place in the audience. Empty if none was.
    pub agents: &'a [String],
    pub hints: &'a [Option<AgentHint>],
    /// Whether the rules were read, or there are known to be none.
    pub is_known: bool,
    /// Why the server gave no file.
    pub fetch: Option<&'a Meaning>,
}

#[derive(Serialize)]
struct Entry<'a> {
    source: &'a str,
    agent: &'a str,
    url: &'a str,
    path: &'a str,
    answer: &'static str,
    reach: Reach,
    may_ignore: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer_because: Option<Because>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exceptions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    usage: Vec<UsageLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown_agent: Option<&'a AgentHint>,
    verdicts: BTreeMap<Dialect, Access>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    because: BTreeMap<Dialect, Because>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crawler: Option<&'a Crawler>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fetch: Option<&'a Meaning>,
}

#[derive(Serialize)]
struct Because {
    scope: Scope,
    agent_line: Option<usize>,
    rule_line: Option<usize>,
}

impl From<Verdict> for Because {
    fn from(Verdict { scope, agent_line, rule_line, .. }: Verdict) -> Self {
        Self { scope, agent_line, rule_line }
    }
}

pub enum Entries<W: Write> {
    /// An array with an entry on each line. `with_paths` adds `exceptions`.
    Json { out: W, is_started: bool, with_paths: bool },
    /// With a column for each of `dialects` after the usual ones.
    Csv { out: Box<csv::Writer<W>>, dialects: Vec<Dialect> },
}

impl<W: Write> Entries<W> {
    pub fn json(out: W, with_paths: bool) -> Self {
        Self::Json { out, is_started: false, with_paths }
    }

    pub fn csv(out: W, dialects: &[Dialect]) -> io::Result<Self> {
        let mut out = Box::new(csv::Writer::from_writer(out));
        out.write_record(COLUMNS.into_iter().chain(dialects.iter().map(|one| one.name())))?;
        Ok(Self::Csv { out, dialects: dialects.to_vec() })
    }

    /// The entry for the crawler at this place in the audience.
    pub fn write(&mut self, source: &SourceFacts, place: usize, url: &TypedUrl) -> io::Result<()> {
        let readings = source.readings;
        let Some(treatment) = readings.answer.get(place) else { return Ok(()) };
        let (crawler, verdict) = (treatment.crawler, treatment.verdict(&url.target));
        let agent = source.agents.get(place).unwrap_or(&crawler.name);
        let (answer, reach) = match (source.is_known, verdict.access, treatment.rules.reach()) {
            (false, ..) | (_, Access::Error, _) => (UNKNOWN, Reach::Unknown),
            (true, access, reach) => (access.into(), reach),
        };
        let has_file = source.is_known && source.fetch.is_none();
        let parser =
            |dialect| has_file.then(|| readings.verdict(place, dialect, &url.target)).flatten();
        let access = |dialect, verdict: Option<Verdict>| {
            verdict.map(|verdict| verdict.access).or_else(|| source.fetch?.access(dialect))
        };
        match self {
            Self::Csv { out, dialects } => {
                let rule = verdict.rule_line.map(|line| readings.quotes.whole(line));
                let line = verdict.rule_line.map(|line| line.to_string());
                let may_ignore = if crawler.may_ignore { "true" } else { "false" };
                let usual = [source.label, agent, &url.typed, answer, reach.into(), may_ignore];
                let parsers = dialects
                    .iter()
                    .map(|&one| access(one, parser(one)).map_or(UNKNOWN, Into::into));
                let fields = usual.map(str::as_bytes).into_iter();
                let fields = fields.chain([
                    line.as_deref().unwrap_or_default().as_bytes(),
                    rule.unwrap_or_default(),
                ]);
                for field in fields.chain(parsers.map(str::as_bytes)) {
                    out.write_field(cell(field)).map_err(io_error)?;
                }
                out.write_record(None::<&[u8]>).map_err(io_error)
            }
            Self::Json { out, is_started, with_paths } => {
                let (mut verdicts, mut because) = (BTreeMap::new(), BTreeMap::new());
                for dialect in readings.dialects() {
                    let verdict = parser(dialect);
                    verdicts.extend(access(dialect, verdict).map(|access| (dialect, access)));
                    because.extend(verdict.map(|verdict| (dialect, verdict.into())));
                }
                let mut usage = readings.usage_at(&treatment, &url.target);
                usage.truncate(MOST_USAGE_LINES);
                let entry = Entry {
                    source: source.label,
                    agent,
                    url: &url.typed,
                    path: url.path(),
                    answer,
                    reach,
                    may_ignore: crawler.may_ignore,
                    answer_because: has_file.then(|| verdict.into()),
                    follows: treatment.fallback,
                    exceptions: if *with_paths {
                        Standing::of(readings, &treatment).paths
                    } else {
                        Vec::new()
                    },
                    usage,
                    unknown_agent: source.hints.get(place).and_then(Option::as_ref),
                    verdicts,
                    because,
                    crawler: source.agents.is_empty().then_some(crawler),
                    fetch: source.fetch,
                };
                out.write_all(if std::mem::replace(is_started, true) { b",\n" } else { b"[\n" })?;
                out.write_all(harmless(serde_json::to_string(&entry)?).as_bytes())
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Json { mut out, is_started, .. } => {
                out.write_all(if is_started { b"\n]\n" } else { b"[]\n" })?;
                out.flush()
            }
            Self::Csv { mut out, .. } => out.flush(),
        }
    }
}

/// Keeps the kind of error, by which a closed pipe is told from a full disk.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
