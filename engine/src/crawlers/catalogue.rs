//! Finds crawlers by name.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use smallvec::SmallVec;

use super::crawler::{Crawler, letters};
use super::table::{self, CatalogueError};
use crate::text::{self, has_at_most, letter_set};

/// Shorter names are one slip away from too many words.
const SHORTEST_MISTYPED: usize = 5;
/// A name of this length is still recognised after two slips.
const LONG_NAME: usize = 12;

/// Crawlers known by name, best known first.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    crawlers: Vec<Crawler>,
    by_name: HashMap<Vec<u8>, usize, RandomState>,
    by_letters: HashMap<String, usize, RandomState>,
    /// For each length, the entries of `by_letters` with their [`letter_set`].
    by_length: Vec<Vec<(u64, String, usize)>>,
}

impl Catalogue {
    /// The catalogue compiled in from `data/crawlers.csv`, parsed on first use.
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Catalogue> = LazyLock::new(|| {
            // A test proves that this parses.
            Catalogue::from_text(include_str!("../../data/crawlers.csv")).unwrap_or_default()
        });
        &BUILTIN
    }

    /// Reads CSV with the columns `name` and `purpose`, and optionally the other fields of
    /// [`Crawler`], in any order. The first of two rows with one name wins.
    pub fn from_csv(csv: &[u8]) -> Result<Self, CatalogueError> {
        Self::from_text(str::from_utf8(csv).map_err(|_| CatalogueError::NotText)?)
    }

    /// Every crawler, in the order of the file.
    pub fn crawlers(&self) -> &[Crawler] {
        &self.crawlers
    }

    /// The crawler with this name, whatever its case.
    pub fn get(&self, name: &[u8]) -> Option<&Crawler> {
        self.crawlers.get(self.place(name)?)
    }

    /// The crawler whose name this is but for spacing, punctuation or a plural.
    pub fn resembling(&self, name: &str) -> Option<&Crawler> {
        let key: String = letters(name).collect();
        let place =
            self.by_letters.get(&key).or_else(|| self.by_letters.get(key.strip_suffix('s')?));
        self.crawlers.get(*place?)
    }

    pub(crate) fn place(&self, name: &[u8]) -> Option<usize> {
        let mut lower = SmallVec::<[u8; 64]>::from_slice(name);
        lower.make_ascii_lowercase();
        self.by_name.get(&lower[..]).copied()
    }

    /// The crawlers with `part` in their names, whatever its case.
    pub(crate) fn containing(&self, part: &str) -> impl Iterator<Item = &Crawler> {
        let finder = memchr::memmem::Finder::new(&part.to_ascii_lowercase()).into_owned();
        let holders = self.by_name.iter().filter(|(name, _)| finder.find(name).is_some());
        let mut places: Vec<usize> = holders.map(|(_, &place)| place).collect();
        places.sort_unstable();
        places.into_iter().filter_map(|place| self.crawlers.get(place))
    }

    /// The crawler that `name` is a slip of the keyboard away from, such as GPTBot for `GTPBot`.
    pub fn mistyped(&self, name: &str) -> Option<&Crawler> {
        let typed: String = letters(name).collect();
        let slips = match typed.len() {
            ..SHORTEST_MISTYPED => return None,
            SHORTEST_MISTYPED..LONG_NAME => 1,
            _ => 2,
        };
        let set = letter_set(&typed);
        let lengths = self.by_length.iter().skip(typed.len() - slips).take(2 * slips + 1);
        // A slip takes away one letter at most and brings in one, which is quicker to test.
        let near = lengths
            .flatten()
            .filter(|(own, ..)| has_at_most(own & !set, slips) && has_at_most(set & !own, slips));
        let found =
            near.filter_map(|(_, known, place)| Some((text::slips(known, &typed, slips)?, *place)));
        let (_, place) = found.min()?;
        self.crawlers.get(place)
    }

    /// The crawlers that somebody may have in mind who typed something that is no known name: a
    /// misspelling, a whole User-Agent header, a product or an operator. The likeliest come first.
    pub fn suggestions(&self, typed: &str) -> Vec<&Crawler> {
        let words = typed.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
        let is_typed = |text: &str| !text.is_empty() && letters(text).eq(letters(typed));
        let current = || self.crawlers.iter().filter(|crawler| !crawler.retired);
        let mut found: Vec<_> = self.resembling(typed).into_iter().collect();
        if found.is_empty() {
            found.extend(words.filter_map(|word| self.get(word.as_bytes())));
        }
        if found.is_empty() {
            found.extend(current().filter(|crawler| is_typed(&crawler.product)));
        }
        if found.is_empty() {
            found.extend(current().filter(|crawler| is_typed(&crawler.operator)));
        }
        if found.is_empty() {
            found.extend(self.mistyped(typed));
        }
        if found.is_empty() && typed.len() >= 3 {
            found.extend(self.containing(typed));
        }
        found.dedup();
        found
    }

    fn from_text(text: &str) -> Result<Self, CatalogueError> {
        let mut catalogue = Self::default();
        for crawler in table::read(text)? {
            let next = catalogue.crawlers.len();
            let key = crawler.name.as_bytes().to_ascii_lowercase();
            if *catalogue.by_name.entry(key).or_insert(next) == next {
                catalogue.by_letters.entry(letters(&crawler.name).collect()).or_insert(next);
                catalogue.crawlers.push(crawler);
            }
        }
        let longest = catalogue.by_letters.keys().map(String::len).max().unwrap_or(0);
        catalogue.by_length.resize(longest + 1, Vec::new());
        for (known, &place) in &catalogue.by_letters {
            catalogue.by_length[known.len()].push((letter_set(known), known.clone(), place));
        }
        if catalogue.crawlers.is_empty() { Err(CatalogueError::Empty) } else { Ok(catalogue) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crawlers::Purpose;

    #[test]
    fn the_builtin_catalogue_is_whole() {
        let rows = include_str!("../../data/crawlers.csv").lines().count() - 1;
        assert_eq!(Catalogue::builtin().crawlers().len(), rows);
        assert!(rows >= 150);
        assert_eq!(Catalogue::builtin().get(b"gptbot").unwrap().purpose, Purpose::Training);
    }

    #[test]
    fn a_spreadsheets_export_reads_like_a_clean_file() {
        let clean = Catalogue::from_csv(b"name,operator,purpose\nFooBot,Foo,ai-search\n").unwrap();
        let saved =
            "\u{feff}Our bots;;\r\n\r\nPurpose; Name;OPERATOR\r\n;;\r\nAI Search;FooBot ;Foo\r\n";
        assert_eq!(Catalogue::from_csv(saved.as_bytes()).unwrap().crawlers(), clean.crawlers());
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let error = |csv: &[u8]| Catalogue::from_csv(csv).unwrap_err();
        assert_eq!(error(b"FooBot,Foo,search\n"), CatalogueError::NoHeader);
        assert_eq!(error(b"name,purpose\n"), CatalogueError::Empty);
        assert_eq!(error(b"name,purpose\n,search\n"), CatalogueError::Name(2));
        assert_eq!(error(b"name,purpose\nA,fun\n"), CatalogueError::Purpose(2, "fun".into()));
        let unclosed = b"name,purpose,url\nA,seo,\"x\nB,seo,y\n";
        assert_eq!(error(unclosed), CatalogueError::LineBreak(2));
        assert_eq!(error(b"name,purpose\n\xe9,search\n"), CatalogueError::NotText);
    }
}
