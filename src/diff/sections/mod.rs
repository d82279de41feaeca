//! What the diff's report says.

mod causes;
mod edits;
mod surveys;
mod trend;

use super::Survey;
use super::change::Kind;
use super::totals::{Spread, Totals};
use crate::analysis::{Measure, Share};
use crate::document::{Block, Document, Figure, grouped, percent, plural};

/// The tables and charts that not every diff has.
pub const OPTIONAL: &[&str] = &["trend", "steps", "spreading", "ai_policy"];

pub fn document(surveys: &[Survey], totals: &Totals, spread: &Spread, command: &str) -> Document {
    let mut sections = vec![causes::section(totals)];
    if surveys.len() > 2 {
        sections.push(trend::section(surveys, totals));
    }
    sections.extend([
        edits::lines(totals),
        edits::values(spread),
        edits::ai_policy(totals),
        surveys::section(surveys, totals, command),
    ]);
    let [first, last] =
        [surveys.first(), surveys.last()].map(|s| s.map(Survey::label).unwrap_or_default());
    Document {
        title: "What changed in robots.txt".to_owned(),
        kicker: format!("{} compared · {first} to {last}", plural(surveys.len() as u64, "survey")),
        notices: surveys::notices(surveys, totals),
        opening: opening(totals),
        sections,
    }
}

fn opening(totals: &Totals) -> Vec<Block> {
    let counts = &totals.overall;
    if counts.comparable == 0 {
        return vec![Block::prose(
            "**No site has a known answer in both the first and the last survey**, so nothing can \
             be said about what owners changed.",
        )];
    }
    let share = |sites| percent(Share::new(sites, counts.comparable));
    let [before, after] =
        [totals.comparable.before, totals.comparable.after].map(|c| c.share(Measure::Illegal));
    let figure = |label, sites| Figure {
        number: grouped(sites),
        label,
        note: format!("{} of {}", share(sites), plural(counts.comparable, "site")),
    };
    vec![
        Block::prose(format!(
            "Of {} with a known answer both times, **{} ({}) changed their robots.txt**, and {} \
             changed which User-agent values it holds. Apart from those, {} entered the list and \
             {} left it.",
            plural(counts.comparable, "site"),
            grouped(counts.body_changed),
            share(counts.body_changed),
            grouped(counts.agents_changed),
            plural(counts.entered, "site"),
            grouped(counts.left),
        )),
        Block::prose(format!(
            "Among those with User-agent lines, the sites with an illegal value were {} of {} ({}) \
             and are now {} of {} ({}). The policy for an AI crawler changed on {}.",
            grouped(before.count),
            grouped(before.of),
            percent(before),
            grouped(after.count),
            grouped(after.of),
            percent(after),
            plural(totals.ai_policy_changed, "site"),
        )),
        Block::Figures(vec![
            figure("Changed the file", counts.body_changed),
            figure("Changed its values", counts.agents_changed),
            figure("Added an illegal value", totals.sites_with(Kind::IllegalAdded)),
            figure("Changed AI policy", totals.ai_policy_changed),
        ]),
    ]
}
