//! `show`: one site of a survey.

use std::fmt::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::output;
use super::report::CrawlerArgs;
use crate::census::analysis::{CrawlerFacts, Questions};
use crate::census::document::plural;
use crate::census::site::{SiteHistory, Visit};
use crate::evidence::capture::{Body, Extent};
use crate::evidence::host::Host;
use crate::evidence::sites::{BodyFacts, Detail, Outcome, Standing};
use crate::evidence::store::{Record, Store};
use crate::policy::Reading;
use crate::robots::{Dialect, split_lines};
use crate::text::visible;

/// Of a body that is no robots.txt, such as a challenge page, only the start is printed.
const PAGE_LINES: usize = 10;
const PAGE_LINE_BYTES: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// A survey's folder, which holds its survey.db
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The site, as the survey lists it
    domain: String,

    /// Print only the stored bytes, exactly
    #[arg(long, conflicts_with_all = ["agent", "url", "crawlers"])]
    raw: bool,

    #[command(flatten)]
    asked: CrawlerArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (questions, store) = (args.asked.read()?, Store::open(&args.folder)?);
    let history = store.snapshot(|| SiteHistory::load(&store, find(&store, &args.domain)?))?;
    let latest = history.visits.last().context("the site has no visit")?;
    if args.raw {
        let Some(body) = &latest.body else {
            bail!("no body is stored for {}: {}", history.site.host, outcome(latest))
        };
        return output::print_bytes(&body.bytes).map(|()| ExitCode::SUCCESS);
    }
    let mut text = String::new();
    writeln!(text, "{}, rank {}: {}", history.site.host, history.site.rank, outcome(latest))?;
    visits(&history, &mut text)?;
    let standing = latest.row().outcome.standing();
    match (&latest.body, standing) {
        (Some(body), Standing::Read) => {
            answers(body, &questions, &mut text)?;
            findings(body, &questions, &mut text)?;
        }
        (_, Standing::NoFile) => {
            text += "\nAnswers\n  With no file, every crawler may fetch every path.\n"
        }
        _ => text += "\nAnswers\n  Unknown, since no file was read.\n",
    }
    latest.body.iter().try_for_each(|body| file(latest, body, &mut text))?;
    output::print(&text).map(|()| ExitCode::SUCCESS)
}

/// Takes a URL too, and the name with or without `www.`.
fn find(store: &Store, typed: &str) -> Result<Record> {
    let rest = typed.trim().split_once("://").map_or(typed.trim(), |(_, rest)| rest);
    let name = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host: Host = name.parse().with_context(|| format!("cannot look up {typed:?}"))?;
    let other = host.as_str().strip_prefix("www.").map_or(format!("www.{host}"), str::to_owned);
    let mut names = [host.clone()].into_iter().chain(other.parse().ok());
    let found = names.find_map(|host| store.record_of(&host).transpose());
    found.with_context(|| format!("the survey does not list {host}; its sites are in sites.csv"))?
}

fn outcome(visit: &Visit) -> String {
    let row = visit.row();
    let explanation = row.detail.map_or(row.outcome.explanation(), Detail::explanation);
    let detail = row.detail.map(|detail| format!(", {}", detail.code())).unwrap_or_default();
    format!("{explanation} ({}{detail})", row.outcome.code())
}

fn visits(history: &SiteHistory, out: &mut String) -> fmt::Result {
    writeln!(out, "\nFetch history")?;
    for visit in &history.visits {
        let Record { attempt, ending, .. } = &visit.record;
        if *attempt == 0 {
            return writeln!(out, "  Not visited.");
        }
        let time = ending.fetched_at.map(|time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string());
        writeln!(
            out,
            "  Attempt {attempt}, {}: {}",
            time.as_deref().unwrap_or("undated"),
            outcome(visit)
        )?;
        for hop in &visit.hops {
            let status = hop.status.map(|status| status.to_string());
            let ended: Vec<_> =
                status.as_deref().into_iter().chain(hop.failure.map(|f| f.code())).collect();
            let address = hop.address.map(|address| format!(" at {address}")).unwrap_or_default();
            writeln!(out, "    {}{address}: {}", visible(hop.url.as_bytes()), ended.join(", "))?;
            for (name, value) in &hop.headers {
                writeln!(out, "      {}", visible(format!("{name}: {value}").as_bytes()))?;
            }
        }
    }
    Ok(())
}

fn answers(body: &Body, questions: &Questions, out: &mut String) -> fmt::Result {
    let policy = questions.policy(BodyFacts::text(&body.bytes, body.extent));
    let table = questions.crawler_table(&policy);
    let (mut rows, others) = (Vec::<(String, Vec<&str>)>::new(), answer(table.unnamed, questions));
    for (crawler, facts) in questions.crawlers().iter().zip(table.iter()) {
        let answer = answer(facts, questions);
        match rows.iter_mut().find(|(known, _)| *known == answer) {
            _ if answer == others && !facts.is_listed() && questions.only.is_none() => {}
            Some((_, names)) => names.push(&crawler.name),
            None => rows.push((answer, vec![&crawler.name])),
        }
    }
    rows.extend(questions.only.is_none().then(|| (others, vec!["every other crawler"])));
    writeln!(out, "\nAnswers")?;
    rows.iter().try_for_each(|(answer, names)| {
        writeln!(out, "  {answer}\n      {}", visible(names.join(", ").as_bytes()))
    })
}

/// The reach that the crawler gets, and each reading that differs from it.
fn answer(facts: CrawlerFacts, questions: &Questions) -> String {
    let path = questions.target.path();
    let said = |reading| match path {
        "/" => facts.reach(reading).to_string(),
        _ => format!("{} ({} {path})", facts.reach(reading), facts.access(reading)),
    };
    let (answer, asked) = (said(Reading::Answer), said(Reading::Asked));
    let mut parts = vec![answer.clone()];
    parts.extend((asked != answer).then(|| format!("{asked} as asked")));
    let mut dissent: Vec<_> = Dialect::ALL.map(|d| (said(Reading::Dialect(d)), d.name())).into();
    dissent.retain(|(other, _)| *other != answer);
    dissent.sort();
    parts.extend(dissent.chunk_by(|a, b| a.0 == b.0).map(|alike| {
        let names: Vec<_> = alike.iter().map(|(_, name)| *name).collect();
        format!("{} under {}", alike[0].0, names.join(", "))
    }));
    parts.join("; ")
}

fn findings(body: &Body, questions: &Questions, out: &mut String) -> fmt::Result {
    let review = questions.linter().review(&body.bytes, body.extent == Extent::Truncated);
    writeln!(out, "\nFindings")?;
    if review.findings.is_empty() {
        writeln!(out, "  None.")?;
    }
    review.findings.iter().try_for_each(|finding| {
        let (severity, message) =
            (<&str>::from(finding.severity), visible(finding.message.as_bytes()));
        writeln!(out, "  line {}: {severity}: {message} [{}]", finding.line, finding.rule)?;
        finding.details.iter().try_for_each(|detail| {
            writeln!(out, "    line {}: {}", detail.line, visible(detail.text.as_bytes()))
        })
    })
}

fn file(visit: &Visit, body: &Body, out: &mut String) -> fmt::Result {
    let extent = if body.extent == Extent::Truncated { ", cut short" } else { "" };
    let hash = visit.record.body.map(|stored| stored.sha256.to_string()).unwrap_or_default();
    let (size, is_file) =
        (plural(body.bytes.len() as u64, "byte"), visit.row().outcome == Outcome::Ok);
    writeln!(
        out,
        "\nStored {}: {size}{extent}, SHA-256 {hash}",
        if is_file { "file" } else { "body" }
    )?;
    for (before, span) in split_lines(&body.bytes).enumerate() {
        if !is_file && before == PAGE_LINES {
            break;
        }
        let line = &body.bytes[span];
        let line = if is_file { line } else { &line[..line.len().min(PAGE_LINE_BYTES)] };
        writeln!(out, "{:>6} | {}", before + 1, visible(line))?;
    }
    if is_file { Ok(()) } else { writeln!(out, "  --raw prints all of it.") }
}
