//! Finds the blocks that a CDN writes into a site's file.

use std::ops::Range;

use bstr::ByteSlice;

/// A longer comment is prose, not a marker.
const MAX_MARKER_BYTES: usize = 80;

/// Lines between `# BEGIN Provider Managed content` and its `# END`, which the site's owner
/// changes in the provider's settings and not in the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ManagedBlock {
    /// Who wrote the block, such as `Cloudflare`.
    pub provider: String,
    /// Its place in the body, both markers included.
    pub span: Range<usize>,
}

/// The managed blocks of `body`, in order. One that is never ended does not count.
pub fn managed_blocks(body: &[u8]) -> Vec<ManagedBlock> {
    let mut blocks = Vec::new();
    let mut open = None;
    for start in memchr::memchr_iter(b'#', body) {
        let rest = body.get(start + 1..).unwrap_or_default();
        let Some((is_begin, provider, length)) = marker(rest) else { continue };
        if is_begin {
            open = Some((start, provider));
        } else if let Some((begin, provider)) = open.take() {
            let provider = provider.to_str_lossy().into_owned();
            blocks.push(ManagedBlock { provider, span: begin..start + 1 + length });
        }
    }
    blocks
}

/// Reads the text after a `#`: whether it begins a block, the provider, and the comment's length.
fn marker(rest: &[u8]) -> Option<(bool, &[u8], usize)> {
    let rest = rest.get(..MAX_MARKER_BYTES).unwrap_or(rest);
    // Few comments begin as a marker does.
    rest.trim_ascii_start().first().filter(|first| b"BbEe".contains(first))?;
    let comment = rest.get(..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))?;
    let (word, title) = comment.trim_ascii().split_once_str(" ")?;
    let is_begin = word.eq_ignore_ascii_case(b"begin");
    let ending = b" managed content";
    let (provider, last) = title.split_at_checked(title.len().checked_sub(ending.len())?)?;
    let is_marker =
        (is_begin || word.eq_ignore_ascii_case(b"end")) && last.eq_ignore_ascii_case(ending);
    is_marker.then_some((is_begin, provider, comment.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_runs_from_marker_to_marker() {
        let block =
            "# BEGIN Cloudflare Managed content\r\nAllow: /\r\n# END Cloudflare Managed Content";
        let found = managed_blocks(format!("# hi\n{block}\r\nDisallow: /\n").as_bytes());
        assert_eq!(
            found,
            [ManagedBlock { provider: "Cloudflare".into(), span: 5..5 + block.len() }]
        );
    }

    #[test]
    fn an_owners_own_markers_are_not_a_block() {
        assert_eq!(managed_blocks(b"# BEGIN bad bots\n# END bad bots\n"), []);
        assert_eq!(managed_blocks(b"# BEGIN Cloudflare Managed content\n"), []);
    }
}
