//! Cut names that land on another name's group.

use super::cut::{Class, Cut, is_illegal};
use super::file::Policy;
use crate::robots::{Dialect, Key, Line, token};

/// A few partners are tried for each line, so that thousands of lines with one token stay cheap.
const MOST_PARTNERS: usize = 64;

/// Two values, in different groups and written for different crawlers, that Google's parser takes
/// for one name. It merges their groups.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Collision<'p> {
    /// The number of a line whose value is cut inside the name.
    pub line: usize,
    /// That value.
    pub value: &'p [u8],
    /// The number of the line that it lands on: one with a legal value, if there is any.
    pub other_line: usize,
    /// The value of that line.
    pub other: &'p [u8],
}

struct Named<'p> {
    token: String,
    class: Class,
    value: &'p [u8],
    line: usize,
    group: usize,
}

impl Policy<'_> {
    /// One collision for each line that has any, by token and then by value.
    pub fn collisions(&self) -> Vec<Collision<'_>> {
        let illegal = self.agent_lines().filter(|(_, value)| is_illegal(value));
        let marks = illegal
            .map(|(_, value)| Cut::of(value))
            .filter(|cut| cut.class == Class::InName)
            .fold(0, |marks, cut| marks | mark(cut.token.as_bytes()));
        if marks == 0 {
            return Vec::new();
        }
        let google = self.robots(Dialect::Google);
        let mut all = Vec::new();
        for (group, lines) in google.groups().enumerate() {
            let names = lines.iter().take_while(|line| !line.key.is_rule());
            let may_collide = |line: &&Line| {
                line.key == Key::UserAgent && marks & mark(token(google.value(line))) != 0
            };
            for line in names.filter(may_collide) {
                let value = google.value(line);
                let Cut { token, class, .. } = Cut::of(value);
                if !matches!(class, Class::CatchAll | Class::Empty) {
                    let token = token.to_ascii_lowercase();
                    all.push(Named { token, class, value, line: line.number, group });
                }
            }
        }
        // Lines come last, so that the same values in another order give the same pairs.
        all.sort_unstable_by(|a, b| {
            (&a.token, a.class, a.value, a.line).cmp(&(&b.token, b.class, b.value, b.line))
        });
        let shared = all
            .chunk_by(|a, b| a.token == b.token)
            .filter(|alike| alike.len() > 1 && alike.iter().any(|one| one.class == Class::InName));
        shared.flat_map(|alike| self.collisions_among(alike)).collect()
    }

    fn collisions_among<'p>(&self, alike: &[Named<'p>]) -> Vec<Collision<'p>> {
        let meaning = |named: &Named| -> Vec<String> {
            self.meant_by(named.value).map(str::to_ascii_lowercase).collect()
        };
        let meant: Vec<_> = alike.iter().map(|named| (named, meaning(named))).collect();
        // The first name of a list is cut to itself, and loses nothing.
        let cut = meant
            .iter()
            .filter(|(cut, names)| cut.class == Class::InName && !names.contains(&cut.token));
        let collision = |(cut, names): &(&Named<'p>, Vec<String>)| {
            let mut partners = meant.iter().take(MOST_PARTNERS);
            let (other, _) =
                partners.find(|(other, others)| other.group != cut.group && others != names)?;
            Some(Collision {
                line: cut.line,
                value: cut.value,
                other_line: other.line,
                other: other.value,
            })
        };
        cut.filter_map(collision).collect()
    }
}

/// One bit, which is the same for equal tokens whatever their case. It spares sorting most others.
fn mark(token: &[u8]) -> u64 {
    let first = token.first().map_or(0, |first| usize::from(first.to_ascii_lowercase()));
    1 << ((token.len() + 5 * first) % 64)
}
