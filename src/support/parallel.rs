//! Work on all cores between one reader and one writer, in order and in bounded memory.

use anyhow::Result;
use rayon::prelude::*;

/// Three rounds are in memory at a time: one being read, one worked on and one taken. Small ones
/// stay in the processor's cache, and more threads need more to share.
const ROUND_BYTES_PER_THREAD: usize = 1 << 20;
const MOST_ROUND_BYTES: usize = 4 << 20;
/// What any item counts for, so that a round has at most 2,048.
const ITEM_BYTES: usize = 2 << 10;
/// What an item of unknown size counts for. Each can hold a whole body.
const USUAL_ITEM_BYTES: usize = 16 << 10;

/// Hands `take` the result of `work` for each item, in order.
///
/// `items` and `take` stay on this thread, so they may use a database connection; they run
/// while the other cores work on the round between them.
pub fn map_in_order<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> Result<U> + Sync,
    take: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    map_sized_in_order(items, |_| USUAL_ITEM_BYTES, work, take)
}

/// [`map_in_order`] for items whose `size` in bytes is known, so that small ones share a round.
pub fn map_sized_in_order<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(T) -> Result<U> + Sync,
    mut take: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let mut items = items.fuse();
    let round_bytes = MOST_ROUND_BYTES.min(ROUND_BYTES_PER_THREAD * rayon::current_num_threads());
    let mut read_round = || -> Result<Vec<T>> {
        let (mut round, mut bytes) = (Vec::new(), 0_usize);
        while bytes < round_bytes
            && let Some(item) = items.next().transpose()?
        {
            bytes = bytes.saturating_add(size(&item).max(ITEM_BYTES));
            round.push(item);
        }
        Ok(round)
    };
    let (mut waiting, mut done) = (read_round()?, Vec::new());
    while !waiting.is_empty() {
        let mut worked = Ok(Vec::new());
        waiting = rayon::in_place_scope(|scope| {
            scope.spawn(|_| worked = waiting.into_par_iter().map(&work).collect());
            done.into_iter().try_for_each(&mut take).and_then(|()| read_round())
        })?;
        done = worked?;
    }
    done.into_iter().try_for_each(take)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_across_rounds() {
        let round = MOST_ROUND_BYTES / USUAL_ITEM_BYTES;
        for count in [0, 1, round, 3 * round + 1] {
            let mut seen = Vec::new();
            let keep = |n| {
                seen.push(n);
                Ok(())
            };
            map_in_order((0..count).map(Ok), |n| Ok(n * 2), keep).unwrap();
            assert_eq!(seen, (0..count).map(|n| n * 2).collect::<Vec<_>>());
        }
    }
}
