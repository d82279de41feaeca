//! What one body holds, worked out once for all the sites that serve it.

use super::{Content, LineCounts};
use crate::evidence::capture::Extent;
use crate::lint::{Cut, Reason};
use crate::robots::{agent_lines, whole_lines};

/// A body's User-agent lines, without the body.
#[derive(Debug, Default)]
pub struct BodyFacts {
    pub content: Content,
    pub lines: LineCounts,
    /// Every value, end to end.
    values: Vec<u8>,
    /// Every token, end to end.
    tokens: String,
    agents: Vec<Agent>,
}

/// A body has at most 512,000 bytes, so 32 bits hold any place in it.
#[derive(Debug, Clone, Copy)]
struct Agent {
    line: u32,
    start: u32,
    end: u32,
    token_start: u32,
    token_end: u32,
    reason: Reason,
}

/// One User-agent line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AgentRow<'a> {
    pub line: u32,
    pub value: &'a [u8],
    pub cut: Cut<'a>,
}

impl BodyFacts {
    pub fn of(body: &[u8], extent: Extent) -> Self {
        let mut facts = Self::default();
        for line in agent_lines(Self::text(body, extent)) {
            let cut = Cut::of(line.value);
            let (start, token_start) = (facts.values.len() as u32, facts.tokens.len() as u32);
            facts.values.extend_from_slice(line.value);
            facts.tokens.push_str(cut.token);
            facts.lines.add(cut.reason);
            facts.agents.push(Agent {
                line: line.number as u32,
                start,
                end: facts.values.len() as u32,
                token_start,
                token_end: facts.tokens.len() as u32,
                reason: cut.reason,
            });
        }
        facts.content = Content::of(body, facts.agents.len());
        facts
    }

    /// Whether the body is a robots.txt, and not a page or something else in its place.
    pub fn is_file(&self) -> bool {
        self.content == Content::File
    }

    /// The part of a body that counts: all but a line that the size limit cut through.
    pub fn text(body: &[u8], extent: Extent) -> &[u8] {
        whole_lines(body, extent == Extent::Truncated)
    }

    pub fn agents(&self) -> impl Iterator<Item = AgentRow<'_>> {
        self.agents.iter().map(|&Agent { line, start, end, token_start, token_end, reason }| {
            let value = self.values.get(start as usize..end as usize).unwrap_or_default();
            let token = self.tokens.get(token_start as usize..token_end as usize);
            let cut = Cut { token: token.unwrap_or_default(), class: reason.class(), reason };
            AgentRow { line, value, cut }
        })
    }

    /// The values whose reason is `wanted`, each once, in byte order.
    pub fn distinct_values(&self, wanted: impl Fn(Reason) -> bool) -> Vec<&[u8]> {
        let rows = self.agents().filter(|row| wanted(row.cut.reason));
        let mut values: Vec<_> = rows.map(|row| row.value).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    /// Roughly the memory that this holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.values.capacity()
            + self.tokens.capacity()
            + self.agents.capacity() * size_of::<Agent>()
    }
}
