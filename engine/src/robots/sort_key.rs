//! Comparing texts by their first bytes, taken as numbers.

/// The first bytes of `text` as a number that sorts as they do, to settle most comparisons.
#[inline]
pub(super) fn head(text: &[u8]) -> u64 {
    if let Some(&bytes) = text.first_chunk() {
        return u64::from_be_bytes(bytes);
    }
    // Two reads that may overlap cover four to seven bytes without a loop.
    let word = |bytes: &[u8; 4]| u64::from(u32::from_be_bytes(*bytes));
    match text.first_chunk().zip(text.last_chunk()) {
        Some((first, last)) => word(first) << 32 | word(last) << (64 - 8 * text.len()),
        None => text.iter().zip([56, 48, 40]).map(|(&byte, shift)| u64::from(byte) << shift).sum(),
    }
}

/// A text that sorts as its bytes do, and seldom has to look at them for that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SortKey<'a> {
    heads: (u64, u64),
    pub text: &'a [u8],
}

impl<'a> SortKey<'a> {
    #[inline]
    pub fn of(text: &'a [u8]) -> Self {
        Self { heads: (head(text), head(text.get(size_of::<u64>()..).unwrap_or_default())), text }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn texts_sort_as_their_bytes_do(start in "a{0,17}", a in "[ab\0é]{0,4}", b in "[ab\0é]{0,4}") {
            let [a, b] = [a, b].map(|end| (start.clone() + &end).into_bytes());
            prop_assert_eq!(SortKey::of(&a).cmp(&SortKey::of(&b)), a.cmp(&b));
        }
    }
}
