//! A text as one parser's lines and groups.

use std::ops::Range;
use std::sync::OnceLock;

use super::line::{Key, Line};
use super::parser::Parser;
use super::split::{Lines, RawLine, pieces};
use super::target::needs_word;

/// Fewer bytes than most files spend on a line, so that the list of lines seldom has to grow.
const SHORT_LINE: usize = 24;
/// Room for the lines and groups that one parser finds and another does not.
const FEW_MORE: usize = 4;

#[derive(Debug, Clone, Default)]
pub(super) struct Layout {
    pub lines: Vec<Line>,
    /// The range of `lines` that each group covers.
    pub groups: Vec<Range<usize>>,
    /// How many of `lines` are User-agent lines.
    pub agent_lines: usize,
    /// The lines that another parser may read differently. Only [`Self::read`] notes them.
    disputed: Vec<Disputed>,
    wordless: OnceLock<Vec<usize>>,
}

#[derive(Debug, Clone)]
struct Disputed {
    number: usize,
    raw: RawLine,
    /// The places in [`Layout::lines`] of what this parser made of it.
    gave: Range<usize>,
}

impl Layout {
    pub fn read<P: Parser>(text: &[u8], start: usize) -> Self {
        let (mut reader, mut disputed) = (Reader::new(text.len() / SHORT_LINE + 4, 0), Vec::new());
        for (raw, number) in Lines::new(text, start).zip(1..) {
            if let Some(line) = Line::ordinary(text, &raw) {
                reader.add::<P>(text, Line { number, ..line });
            } else if !raw.is_only_comment(text) {
                let first = reader.lines.len();
                reader.add_disputed::<P>(text, number, &raw);
                disputed.push(Disputed { number, raw, gave: first..reader.lines.len() });
            }
        }
        Self { disputed, ..reader.finish() }
    }

    /// What [`Self::read`] gives for another parser, from the same text and start.
    pub fn reread<P: Parser>(&self, text: &[u8]) -> Self {
        let (mut reader, mut next) =
            (Reader::new(self.lines.len() + FEW_MORE, self.groups.len() + FEW_MORE), 0);
        let (mut known, mut wordless) = (self.wordless(text), Vec::new());
        wordless.reserve(known.len());
        let mut copy = |reader: &mut Reader, wordless: &mut Vec<usize>, places: Range<usize>| {
            while let [place, rest @ ..] = known
                && *place < places.end
            {
                wordless.extend(place.checked_sub(places.start).map(|at| reader.lines.len() + at));
                known = rest;
            }
            reader.add_all::<P>(text, &self.lines[places]);
        };
        let matters = |one: &&Disputed| P::EMPTY_LINE_ENDS_GROUP || !one.raw.span.is_empty();
        for Disputed { number, raw, gave } in self.disputed.iter().filter(matters) {
            copy(&mut reader, &mut wordless, next..gave.start);
            let first = reader.lines.len();
            reader.add_disputed::<P>(text, *number, raw);
            wordless.extend(wordless_from(text, &reader.lines, first));
            next = gave.end;
        }
        copy(&mut reader, &mut wordless, next..self.lines.len());
        Self { wordless: wordless.into(), ..reader.finish() }
    }

    /// The places in `lines` of the few rules that could match `/`, which is asked about most.
    pub fn wordless(&self, text: &[u8]) -> &[usize] {
        self.wordless.get_or_init(|| wordless_from(text, &self.lines, 0).collect())
    }
}

fn wordless_from(text: &[u8], lines: &[Line], first: usize) -> impl Iterator<Item = usize> {
    let is_wordless =
        |line: &Line| line.key.is_rule() && !needs_word(&text[line.value_span.clone()]);
    (first..lines.len()).filter(move |&place| is_wordless(&lines[place]))
}

struct Reader {
    lines: Vec<Line>,
    groups: Vec<Range<usize>>,
    agent_lines: usize,
    group_start: Option<usize>,
    /// Whether another User-agent line would join the open group.
    takes_names: bool,
}

impl Reader {
    fn new(lines: usize, groups: usize) -> Self {
        let (lines, groups) = (Vec::with_capacity(lines), Vec::with_capacity(groups));
        Self { lines, groups, agent_lines: 0, group_start: None, takes_names: false }
    }

    #[inline(always)]
    fn add_disputed<P: Parser>(&mut self, text: &[u8], number: usize, raw: &RawLine) {
        if raw.span.is_empty() {
            return self.note_empty_line::<P>();
        }
        for piece in pieces(text, raw.span.clone(), if raw.is_ascii_text { &[] } else { P::BREAKS })
        {
            if piece.is_empty() {
                self.note_empty_line::<P>();
            } else if text[piece.start] != b'#'
                && let Some(line) = P::read(text, piece)
            {
                self.add::<P>(text, Line { number, ..line });
            }
        }
    }

    #[inline(always)]
    fn add<P: Parser>(&mut self, text: &[u8], line: Line) {
        self.note::<P>(text, &line, self.lines.len());
        self.lines.push(line);
    }

    #[inline(always)]
    fn add_all<P: Parser>(&mut self, text: &[u8], lines: &[Line]) {
        for (line, place) in lines.iter().zip(self.lines.len()..) {
            self.note::<P>(text, line, place);
        }
        self.lines.extend_from_slice(lines);
    }

    /// Follows the groups past the line that is about to take this place.
    #[inline(always)]
    fn note<P: Parser>(&mut self, text: &[u8], line: &Line, place: usize) {
        self.agent_lines += usize::from(line.key == Key::UserAgent);
        if line.key != Key::UserAgent {
            self.takes_names = self.takes_names
                && !line.key.is_rule()
                && !P::ends_names(line.key, &text[line.value_span.clone()]);
        } else if !self.takes_names {
            self.end_group(place);
            (self.group_start, self.takes_names) = (Some(place), true);
        }
    }

    fn note_empty_line<P: Parser>(&mut self) {
        if P::EMPTY_LINE_ENDS_GROUP {
            self.end_group(self.lines.len());
        }
    }

    fn end_group(&mut self, end: usize) {
        self.groups.extend(self.group_start.take().map(|start| start..end));
        self.takes_names = false;
    }

    fn finish(mut self) -> Layout {
        self.end_group(self.lines.len());
        let Self { lines, groups, agent_lines, .. } = self;
        Layout { lines, groups, agent_lines, ..Layout::default() }
    }
}
