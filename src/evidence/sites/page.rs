//! The words that a reader would see in an answer that is not a robots.txt.

use bstr::ByteSlice;

/// Refusals and error pages are brief. A longer page may well use their phrases in passing.
const BRIEF_BYTES: usize = 1500;
/// In so little text, any sentence may be the message.
const TERSE_BYTES: usize = 300;
/// A title and a line at most, which is all that a page that only runs a script has.
const BLANK_BYTES: usize = 24;
const LONGEST_ENTITY: usize = 10;

/// Each piece of text is in the form that [`words`] gives.
#[derive(Default)]
pub struct Page {
    /// The title and the headings, whole and in parts.
    pub headings: Vec<String>,
    /// All of the text, or nothing if the page is not brief.
    pub text: String,
    /// The source in lower case, or nothing if the page is not brief.
    pub markup: Vec<u8>,
    pub is_blank: bool,
}

impl Page {
    /// HTML or XML.
    pub fn of_markup(body: &[u8]) -> Self {
        let (mut title, mut pieces, mut length) = (None, Vec::new(), 0);
        for (tag, text) in texts(body) {
            length += text.len();
            if is_one_of(tag, &["title"]) && title.is_none() {
                title = Some(words(text));
            }
            if length > BRIEF_BYTES {
                return Self { headings: title.into_iter().collect(), ..Self::default() };
            }
            pieces.push((tag, text));
        }
        let is_heading = |tag: &[u8]| is_one_of(tag, &["title", "h1", "h2", "h3", "code"]);
        let headings = pieces.iter().filter(|(tag, _)| length <= TERSE_BYTES || is_heading(tag));
        let headings = headings.flat_map(|(_, text)| sentences(text)).collect();
        let text = words(&bstr::join(" ", pieces.iter().map(|(_, text)| text)));
        Self { headings, text, markup: body.to_ascii_lowercase(), is_blank: length <= BLANK_BYTES }
    }

    /// Plain text or JSON.
    pub fn of_text(text: &[u8]) -> Self {
        match text.len() {
            ..=BRIEF_BYTES => {
                Self { headings: sentences(text).collect(), text: words(text), ..Self::default() }
            }
            _ => Self::default(),
        }
    }
}

/// Lower-case words with one space before, between and after them, so that a search for one
/// such text in another finds whole words only. Punctuation and entities count as spaces.
pub fn words(text: &[u8]) -> String {
    let text = text.to_str_lossy().to_lowercase();
    let mut words = String::from(" ");
    for (place, piece) in text.split('&').enumerate() {
        let entity =
            piece.split_once(';').filter(|(name, _)| place > 0 && name.len() < LONGEST_ENTITY);
        let rest = entity.map_or(piece, |(_, rest)| rest);
        for word in rest.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            words.extend([word, " "]);
        }
    }
    words
}

/// The whole, and then its parts: `a.test | 502: Bad gateway` has three.
fn sentences(text: &[u8]) -> impl Iterator<Item = String> {
    let parts = text.split(|byte| b"|\n,!{}".contains(byte));
    let parts =
        [" - ", " – ", " — ", ". "].into_iter().fold(parts.collect(), |parts: Vec<_>, mark| {
            parts.into_iter().flat_map(|part: &[u8]| part.split_str(mark)).collect()
        });
    // In JSON a colon leads to a value, which means little without its key.
    let clauses = parts.clone().into_iter().filter(|part| !part.contains(&b'"'));
    let clauses = clauses.flat_map(|part| part.split_str(": "));
    std::iter::once(text).chain(parts).chain(clauses).map(words)
}

/// Each run of text outside scripts, styles and comments, with the name of the tag before it.
fn texts(mut markup: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut tag: &[u8] = b"";
    std::iter::from_fn(move || {
        while !markup.is_empty() {
            let (text, rest) = markup.split_at(markup.find_byte(b'<').unwrap_or(markup.len()));
            let rest = rest.get(1..).unwrap_or_default();
            let name = rest.split(|byte| !byte.is_ascii_alphanumeric()).next().unwrap_or_default();
            let end = match () {
                () if is_one_of(name, &["script", "style"]) => closing_tag(rest, name),
                () if rest.starts_with(b"!--") => rest.find("-->"),
                () => Some(0),
            };
            let end = end.and_then(|end| Some(end + rest.get(end..)?.find_byte(b'>')? + 1));
            markup = end.and_then(|end| rest.get(end..)).unwrap_or_default();
            let found = (tag, text.trim_ascii());
            // `<h1><span>Forbidden` is still a heading.
            if !is_one_of(name, &["span", "b", "strong", "font"]) {
                tag = name;
            }
            if !found.1.is_empty() {
                return Some(found);
            }
        }
        None
    })
}

/// The place of the `/` in the first tag that closes `name`.
fn closing_tag(markup: &[u8], name: &[u8]) -> Option<usize> {
    let mut slashes = memchr::memchr_iter(b'<', markup).map(|open| open + 1);
    slashes.find(|&slash| {
        matches!(markup.get(slash..=slash + name.len()), Some([b'/', found @ ..]) if found.eq_ignore_ascii_case(name))
    })
}

#[inline]
fn is_one_of(tag: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| tag.eq_ignore_ascii_case(name.as_bytes()))
}
