//! The columns and rows of `sites` and `agents`, for the report's CSV files and for exports.

use jiff::Timestamp;

use crate::evidence::sites::{AgentRow, SiteRow};
use crate::support::digest::Sha256;
use Cell::{Boolean, Escaped, Hash, Integer, Null, Text, Time, Word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Integer,
    Decimal,
    Boolean,
    Time,
    Text,
    Binary,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Null,
    Integer(u64),
    Decimal(f64),
    Boolean(bool),
    Time(Timestamp),
    Text(&'a str),
    /// Text: one of a few words of our own, which need no escaping.
    Word(&'static str),
    /// Text: bytes from a site, which go through [`crate::census::escape::text`].
    Escaped(&'a [u8]),
    /// Text: a hash in hex.
    Hash(&'a Sha256),
    Binary(&'a [u8]),
}

pub type Columns = [(&'static str, Type)];

/// The columns with which every table about sites begins.
pub const SITE_KEY: &Columns = &[("rank", Type::Integer), ("domain", Type::Text)];

/// What follows the key in `sites`.
pub const SITE: &Columns = &[
    ("outcome", Type::Text),
    ("detail", Type::Text),
    ("status", Type::Integer),
    ("final_url", Type::Text),
    ("redirects", Type::Integer),
    ("bytes", Type::Integer),
    ("truncated", Type::Boolean),
    ("body_sha256", Type::Text),
    ("fetched_at", Type::Time),
    ("agent_lines", Type::Integer),
    ("illegal", Type::Integer),
    ("in_name", Type::Integer),
    ("suffix", Type::Integer),
    ("empty", Type::Integer),
];

/// What follows the key in `agents`.
pub const AGENT: &Columns = &[
    ("line", Type::Integer),
    ("value", Type::Text),
    ("token", Type::Text),
    ("class", Type::Text),
    ("reason", Type::Text),
];

pub fn site_key<'a>(row: &'a SiteRow) -> [Cell<'a>; SITE_KEY.len()] {
    [Integer(row.site.rank), Text(row.site.host.as_str())]
}

/// `no_size` stands in `bytes` where no body was kept: null in a typed table, and 0 in CSV.
pub fn site<'a>(row: &'a SiteRow, no_size: Cell<'a>) -> [Cell<'a>; SITE.len()] {
    let (ending, body, lines) = (row.ending, row.body.as_ref(), row.lines());
    [
        Word(row.outcome.code()),
        row.detail.map_or(Null, |detail| Word(detail.code())),
        ending.status.map_or(Null, |status| Integer(status.into())),
        if ending.url.is_empty() { Null } else { Text(&ending.url) },
        Integer(ending.redirects.into()),
        body.map_or(no_size, |body| Integer(body.size as u64)),
        Boolean(row.truncated()),
        body.map_or(Null, |body| Hash(&body.sha256)),
        ending.fetched_at.map_or(Null, Time),
        Integer(lines.all.into()),
        Integer(lines.illegal().into()),
        Integer(lines.in_name.into()),
        Integer(lines.suffix.into()),
        Integer(lines.empty.into()),
    ]
}

pub fn agent(AgentRow { line, value, cut }: AgentRow) -> [Cell; AGENT.len()] {
    [
        Integer(line.into()),
        Escaped(value),
        Text(cut.token),
        Word(cut.class.into()),
        Word(cut.reason.into()),
    ]
}
