//! Times the engine on a folder of robots.txt files held in memory, and prints one round as JSON.
//!
//! `scripts/bench/engine.py` runs it in turns with the peers: `cargo bench --bench engine -- FOLDER`.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};
use std::{env, fs, io, panic};

use anyhow::{Context, Result};
use robocensus::lint::{Catalogue, Cut};
use robocensus::robots::{Access, Agents, Dialect, Robots, Target, agent_lines};
use serde_json::{Value, json};

const CRAWLERS: usize = 150;
const SHORTEST_RUN: Duration = Duration::from_millis(150);

/// Counts User-agent lines and does nothing else, which is the least that the peer can be asked.
struct Counter(usize);

impl robotstxt::RobotsParseHandler for Counter {
    fn handle_robots_start(&mut self) {}
    fn handle_robots_end(&mut self) {}
    fn handle_user_agent(&mut self, _: u32, _: &str) {
        self.0 += 1;
    }
    fn handle_allow(&mut self, _: u32, _: &str) {}
    fn handle_disallow(&mut self, _: u32, _: &str) {}
    fn handle_sitemap(&mut self, _: u32, _: &str) {}
    fn handle_unknown_action(&mut self, _: u32, _: &str, _: &str) {}
}

fn peer_lines(text: &str) -> usize {
    let mut counter = Counter(0);
    robotstxt::parse_robotstxt(text, &mut counter);
    counter.0
}

fn our_lines(text: &str) -> usize {
    let cuts = agent_lines(text.as_bytes()).map(|line| (line.number, Cut::of(line.value)));
    cuts.filter(|found| black_box(found).1.class.is_illegal()).count()
}

/// The seconds that one pass over `files` takes, and the sum of what `work` counted in it.
fn time<T>(files: &[T], work: impl Fn(&T) -> usize) -> Value {
    let (start, mut passes, mut count) = (Instant::now(), 0, 0);
    while start.elapsed() < SHORTEST_RUN {
        count = files.iter().map(|file| black_box(work(black_box(file)))).sum();
        passes += 1;
    }
    json!({ "seconds": start.elapsed().as_secs_f64() / f64::from(passes), "count": count })
}

fn main() -> Result<()> {
    let Some(folder) = env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        return Ok(writeln!(io::stderr(), "nothing to time: name a folder of robots.txt files")?);
    };
    let entries = fs::read_dir(&folder).with_context(|| format!("cannot read {folder}"))?;
    let bodies = entries.map(|entry| fs::read(entry?.path())).collect::<io::Result<Vec<_>>>()?;

    // The peer takes only text, and panics on some of it. Neither side is timed on those files.
    panic::set_hook(Box::new(|_| {}));
    let texts = bodies.iter().map(|body| String::from_utf8_lossy(body));
    let texts: Vec<_> =
        texts.filter(|text| panic::catch_unwind(|| peer_lines(text)).is_ok()).collect();
    drop(panic::take_hook());

    let names = Catalogue::builtin().crawlers().iter().take(CRAWLERS).map(|crawler| &crawler.name);
    let (agents, root) = (Agents::new(names), Target::new("/"));
    let denials = |body: &[u8], dialect| {
        let verdicts = Robots::parse(body, dialect).verdicts(&agents, &root);
        verdicts.iter().filter(|verdict| verdict.access == Access::Deny).count()
    };
    let timed = |dialect| (dialect, time(&bodies, |body| denials(body, dialect)));
    let round = json!({
        "line_bytes": texts.iter().map(|text| text.len()).sum::<usize>(),
        "lines": time(&texts, |text| our_lines(text)),
        "peer_lines": time(&texts, |text| peer_lines(text)),
        "agents": agents.names(),
        "verdicts": BTreeMap::from(Dialect::ALL.map(timed)),
    });
    Ok(writeln!(io::stdout(), "{round}")?)
}
