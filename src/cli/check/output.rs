//! Chooses what `check` prints for its flags, and prints it as each source is read.

use std::io::{self, BufWriter, StdoutLock};

use anyhow::Result;

use super::args::{Args, Format};
use crate::census::document::plural;
use crate::checker::answer::{AtUrl, Overview, Readings, Ruling, UrlSummary};
use crate::checker::terminal::entries::{Entries, SourceFacts};
use crate::checker::terminal::grid::{self, Cell, Grid};
use crate::checker::terminal::{overview, urls};
use crate::checker::url_list::UrlList;
use crate::cli::output::print;
use crate::cli::{notice, source};
use crate::policy::{Audience, Policy};
use crate::text::visible;

/// The denied URLs that a summary shows for each rule.
const EXAMPLES: usize = 5;
const BUFFER_BYTES: usize = 64 << 10;

pub struct Output<'a> {
    args: &'a Args,
    form: Form,
}

enum Form {
    Text,
    Grid(Grid),
    Entries(Entries<BufWriter<StdoutLock<'static>>>),
}

impl<'a> Output<'a> {
    pub fn start(args: &'a Args, audience: &Audience) -> Result<Self> {
        let out = || BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
        let form = match args.format {
            Format::Json => Form::Entries(Entries::json(out(), !args.has_urls())),
            Format::Csv => Form::Entries(Entries::csv(out(), &args.dialect)?),
            Format::Text if args.sources.len() == 1 => Form::Text,
            Format::Text => {
                let names: Vec<_> =
                    args.sources.iter().map(|word| source::short_label(word)).collect();
                let grid = Grid::new(&names, audience.crawlers(), args.is_brief());
                print(&grid.header())?;
                Form::Grid(grid)
            }
        };
        Ok(Self { args, form })
    }

    /// `name` heads the source's row.
    pub fn write(
        &mut self,
        name: &str,
        policy: &Policy,
        source: &SourceFacts,
        urls: &mut UrlList,
    ) -> Result<()> {
        let (args, label) = (self.args, visible(source.label.as_bytes()));
        let said = source.fetch.map(|meaning| format!("{label}: {}.", meaning.message));
        match (&self.form, said) {
            (Form::Text, Some(said)) => print(&(said + "\n"))?,
            (_, Some(said)) => notice(said),
            (_, None) => {}
        }
        let mut crawlers = 0..source.readings.audience().crawlers().len();
        match &mut self.form {
            Form::Entries(entries) if args.urls.is_empty() && args.has_urls() => Ok(crawlers
                .try_for_each(|at| {
                    args.url.iter().try_for_each(|url| entries.write(source, at, url))
                })?),
            // A list goes by URL, so that it is read once.
            Form::Entries(entries) => urls.try_for_each(|url| {
                Ok(crawlers.clone().try_for_each(|at| entries.write(source, at, url))?)
            }),
            Form::Grid(grid) if !source.is_known => print(&grid.unknown_row(name)),
            Form::Grid(grid) => print(&grid.row(name, &cells(args, source.readings, urls)?)),
            Form::Text if !source.is_known => Ok(()),
            Form::Text if args.agent.is_empty() && !args.has_urls() => {
                let heading = if source.fetch.is_some() { String::new() } else { label + "\n" };
                let overview = Overview::of(policy, &args.dialect);
                print(&format!("{heading}\n{}", overview::text(&overview, args.shows_all())))
            }
            Form::Text => print_urls(args, &label, source.readings, urls),
        }
    }

    pub fn finish(self, url_count: usize) -> Result<()> {
        match self.form {
            Form::Text => Ok(()),
            Form::Grid(_) if !self.args.has_urls() => print(grid::REACH_LEGEND),
            Form::Grid(_) if url_count == 1 => print(grid::URL_LEGEND),
            Form::Grid(_) => print(grid::COUNT_LEGEND),
            Form::Entries(entries) => Ok(entries.finish()?),
        }
    }
}

fn print_urls(args: &Args, label: &str, readings: &Readings, list: &mut UrlList) -> Result<()> {
    if !args.urls.is_empty() {
        let summary = urls::summary(&summarise(readings, list, EXAMPLES)?.groups(), args.all);
        return print(&format!("{label}, for {}\n{summary}", plural(list.count as u64, "URL")));
    }
    list.try_for_each(|url| {
        if args.agent.is_empty() {
            return print(&urls::at_url(url.path(), &AtUrl::all(readings, url), args.shows_all()));
        }
        let rulings = (0..args.agent.len()).filter_map(|at| Ruling::of(readings, at, url));
        print(
            &rulings.map(|one| urls::ruling(&one, !args.has_urls(), args.all)).collect::<String>(),
        )
    })
}

fn cells(args: &Args, readings: &Readings, urls: &mut UrlList) -> Result<Vec<Cell>> {
    let table = &readings.answer;
    if !args.has_urls() {
        return Ok(table.iter().map(|one| Cell::reach(one.rules.reach(), one.crawler)).collect());
    }
    if urls.count > 1 {
        let summary = summarise(readings, urls, 0)?;
        return Ok((0..table.places().count())
            .map(|at| Cell::denied(summary.denied(at)))
            .collect());
    }
    let mut cells = Vec::new();
    urls.try_for_each(|url| {
        cells.extend(
            table.iter().map(|one| Cell::access(one.rules.decide(&url.target).access, one.crawler)),
        );
        Ok(())
    })?;
    Ok(cells)
}

fn summarise<'r, 'p>(
    readings: &'r Readings<'p>,
    urls: &mut UrlList,
    examples: usize,
) -> Result<UrlSummary<'r, 'p>> {
    let mut summary = UrlSummary::new(readings, examples);
    urls.try_for_each(|url| {
        summary.add(url);
        Ok(())
    })?;
    Ok(summary)
}
