//! The files with a row for each site, each User-agent line and each illegal value.

use std::path::Path;

use anyhow::Result;

use crate::census::document::CsvFile;
use crate::census::export::schema::{self, AGENT, Cell, Columns, SITE, SITE_KEY};
use crate::census::figures::Counter;
use crate::crawlers::Catalogue;
use crate::evidence::sites::SiteRow;
use crate::policy::{Cut, meant_names};

pub const SITES: &str = "sites.csv";
pub const AGENTS: &str = "agents.csv";
pub const VALUES: &str = "values.csv";
pub const MEANINGS: &str = "meanings.csv";

pub struct Listings {
    sites: CsvFile,
    agents: CsvFile,
}

impl Listings {
    pub fn create(folder: &Path) -> Result<Self> {
        let header = |rest: &Columns| {
            let names: Vec<_> = SITE_KEY.iter().chain(rest).map(|(name, _)| *name).collect();
            names.join(",")
        };
        Ok(Self {
            sites: CsvFile::create(&folder.join(SITES), &header(SITE))?,
            agents: CsvFile::create(&folder.join(AGENTS), &header(AGENT))?,
        })
    }

    pub fn add_site(&mut self, row: &SiteRow) -> Result<()> {
        let key = schema::site_key(row);
        add_row(&mut self.sites, &key, &schema::site(row, Cell::Integer(0)))?;
        row.agents().try_for_each(|agent| add_row(&mut self.agents, &key, &schema::agent(agent)))
    }

    pub fn commit(self) -> Result<()> {
        [self.sites, self.agents].into_iter().try_for_each(CsvFile::commit)
    }
}

/// The illegal values, on their way into the order of values.csv: most sites first.
#[derive(Default)]
pub struct Values(Counter<u64>);

impl Values {
    pub fn add(&mut self, value: &[u8], sites: u64) -> Result<()> {
        self.0.add(&[&(!sites).to_be_bytes(), value].concat(), sites)
    }

    pub fn write(self, folder: &Path, catalogue: &Catalogue) -> Result<()> {
        let mut meanings = CsvFile::create(&folder.join(MEANINGS), "value,name")?;
        let mut file = CsvFile::create(&folder.join(VALUES), "value,token,class,reason,sites")?;
        self.0.drain(|key, sites| {
            let value = key.get(size_of::<u64>()..).unwrap_or_default();
            for name in meant_names(value, catalogue) {
                meanings.text(value).text(name.as_bytes()).end_row()?;
            }
            let cut = Cut::of(value);
            file.text(value).text(cut.token);
            file.code(cut.class.into()).code(cut.reason.into()).number(sites).end_row()
        })?;
        file.commit().and_then(|()| meanings.commit())
    }
}

fn add_row(file: &mut CsvFile, key: &[Cell], rest: &[Cell]) -> Result<()> {
    for cell in key.iter().chain(rest) {
        match *cell {
            Cell::Null => file.code(""),
            Cell::Integer(number) => file.number(number),
            Cell::Decimal(number) => file.optional(Some(number)),
            Cell::Boolean(truth) => file.code(if truth { "true" } else { "false" }),
            // Always three decimals: readers that guess the format do so from the first row.
            Cell::Time(time) => file.optional(Some(format_args!("{time:.3}"))),
            Cell::Text(text) => file.text(text),
            Cell::Word(word) => file.code(word),
            Cell::Escaped(bytes) | Cell::Binary(bytes) => file.text(bytes),
            Cell::Hash(hash) => file.optional(Some(hash)),
        };
    }
    file.end_row()
}
