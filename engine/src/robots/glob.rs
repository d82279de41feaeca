//! Patterns with `*` and `$`, matched in time linear in the pattern and the target.

use memchr::memmem;

/// Takes a final `$` off `pattern`, and says whether there was one.
pub(super) fn split_anchor(pattern: &[u8]) -> (&[u8], bool) {
    pattern.strip_suffix(b"$").map_or((pattern, false), |rest| (rest, true))
}

/// Places each piece between the stars as early as it can go, and returns what is left of `target`.
///
/// The earliest place leaves the most for later pieces, so no other needs to be tried.
pub(super) fn consume<'t>(pattern: &[u8], target: &'t [u8]) -> Option<&'t [u8]> {
    let mut pieces = pattern.split(|&byte| byte == b'*');
    let rest = target.strip_prefix(pieces.next()?)?;
    pieces.try_fold(rest, |rest, piece| match piece.len() {
        0 => Some(rest),
        length if length > rest.len() => None,
        1 => rest.get(memchr::memchr(piece[0], rest)? + 1..),
        length => rest.get(memmem::find(rest, piece)? + length..),
    })
}

/// Whether `pattern` matches the start of `target`, or with `anchored` all of it.
pub(super) fn matches(pattern: &[u8], anchored: bool, target: &[u8]) -> bool {
    if !anchored {
        return consume(pattern, target).is_some();
    }
    match memchr::memrchr(b'*', pattern) {
        Some(star) => consume(&pattern[..star], target)
            .is_some_and(|rest| rest.ends_with(&pattern[star + 1..])),
        None => pattern == target,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn by_trying_everything(pattern: &[u8], anchored: bool, target: &[u8]) -> bool {
        let go_on = |rest, skipped| by_trying_everything(rest, anchored, &target[skipped..]);
        match pattern {
            [] => !anchored || target.is_empty(),
            [b'*', rest @ ..] => (0..=target.len()).any(|skipped| go_on(rest, skipped)),
            [byte, rest @ ..] => target.first() == Some(byte) && go_on(rest, 1),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_earliest_place_is_as_good_as_any(
            pattern in "[ab*]{0,7}", anchored: bool, target in "[ab]{0,8}",
        ) {
            let (pattern, target) = (pattern.as_bytes(), target.as_bytes());
            let expected = by_trying_everything(pattern, anchored, target);
            prop_assert_eq!(matches(pattern, anchored, target), expected);
        }
    }
}
