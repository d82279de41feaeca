//! First come, first served queues, one for each host, domain or address in use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldhash::fast::RandomState;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep_until};

use super::slots::Slot;
use crate::support::sync::lock;

const FIRST_SWEEP_AT: usize = 4096;

/// A queue, holding the time from which its head may go.
type Lane = Arc<tokio::sync::Mutex<Instant>>;

pub(super) struct Lanes {
    interval: Duration,
    table: Mutex<Table>,
}

struct Table {
    lanes: HashMap<u64, Lane, RandomState>,
    sweep_at: usize,
}

/// A place at the head of a lane. Dropped unspent, it costs the next in line nothing.
pub(super) struct Turn {
    ready_at: OwnedMutexGuard<Instant>,
    interval: Duration,
}

/// The lane has more waiting in it than the caller will queue behind.
pub(super) struct Full;

impl Lanes {
    pub(super) fn new(interval: Duration) -> Self {
        let table = Table { lanes: HashMap::default(), sweep_at: FIRST_SWEEP_AT };
        Self { interval, table: Mutex::new(table) }
    }

    /// Waits for the head of the lane and for its interval, giving up `slot` if that takes any time.
    pub(super) async fn wait(
        &self,
        key: u64,
        max_queue_length: usize,
        slot: &mut Option<Slot>,
    ) -> Result<Turn, Full> {
        let now = Instant::now();
        let lane = self.lane(key, now);
        let ready_at = match lane.clone().try_lock_owned() {
            Ok(ready_at) => ready_at,
            Err(_) if Arc::strong_count(&lane) > max_queue_length => return Err(Full),
            Err(_) => {
                *slot = None;
                lane.lock_owned().await
            }
        };
        if *ready_at > now && *ready_at > Instant::now() {
            *slot = None;
            sleep_until(*ready_at).await;
        }
        Ok(Turn { ready_at, interval: self.interval })
    }

    fn lane(&self, key: u64, now: Instant) -> Lane {
        let mut table = lock(&self.table);
        if table.lanes.len() >= table.sweep_at {
            let is_idle = |lane: &Lane| lane.try_lock().is_ok_and(|ready_at| *ready_at <= now);
            table.lanes.retain(|_, lane| Arc::strong_count(lane) > 1 || !is_idle(lane));
            table.sweep_at = FIRST_SWEEP_AT.max(2 * table.lanes.len());
        }
        table.lanes.entry(key).or_insert_with(|| Arc::new(now.into())).clone()
    }
}

impl Turn {
    /// Starts the lane's interval now, and lets the next in line move up.
    pub(super) fn spend(mut self) {
        self.restart_interval();
    }

    /// Starts the lane's interval now, and stays at its head.
    pub(super) fn restart_interval(&mut self) {
        *self.ready_at = Instant::now() + self.interval;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const INTERVAL: Duration = Duration::from_millis(50);

    fn run<T>(future: impl Future<Output = T>) -> T {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_time().start_paused(true).build().unwrap().block_on(future)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_goes_in_order_as_soon_as_its_own_lane_allows(
            arrivals in prop::collection::vec((0..4u64, 1..80u64), 1..60),
        ) {
            run(async {
                let lanes = Arc::new(Lanes::new(INTERVAL));
                let mut visits = Vec::new();
                for &(key, gap) in &arrivals {
                    tokio::time::sleep(Duration::from_millis(gap)).await;
                    let lanes = lanes.clone();
                    visits.push((key, Instant::now(), tokio::spawn(async move {
                        lanes.wait(key, usize::MAX, &mut None).await.ok().unwrap().spend();
                        Instant::now()
                    })));
                }
                let mut free_at = HashMap::new();
                for (key, arrived, visit) in visits {
                    let went = visit.await.unwrap();
                    assert_eq!(went, free_at.insert(key, went + INTERVAL).unwrap_or(arrived).max(arrived));
                }
            });
        }
    }

    #[test]
    fn idle_lanes_are_forgotten_and_busy_ones_are_not() {
        run(async {
            let lanes = Lanes::new(INTERVAL);
            let _held = lanes.wait(0, 1, &mut None).await.ok().unwrap();
            for key in 1..50_000 {
                lanes.wait(key, 1, &mut None).await.ok().unwrap().spend();
                tokio::time::advance(Duration::from_millis(1)).await;
            }
            assert!(lock(&lanes.table).lanes.len() <= FIRST_SWEEP_AT);
            assert!(lanes.wait(0, 1, &mut None).await.is_err());
        });
    }

    #[test]
    fn a_slot_is_kept_for_a_free_lane_and_given_up_for_a_wait() {
        run(async {
            let lanes = Lanes::new(INTERVAL);
            let mut slot = Some(super::super::slots::Slots::new(1).take(None).await);
            lanes.wait(0, 9, &mut slot).await.ok().unwrap().spend();
            assert!(slot.is_some());
            lanes.wait(0, 9, &mut slot).await.ok().unwrap().spend();
            assert!(slot.is_none());
        });
    }
}
