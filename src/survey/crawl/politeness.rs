//! The limits for each host, registrable domain and address.
//!
//! Lanes decide who dials next. Handshakes take unequal times, so requests that were dialled
//! evenly could still arrive in a bunch: a rate limiter has the last word before each is sent.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::time::sleep;

use super::Interruption;
use super::lanes::{Full, Lanes, Turn};
use super::slots::Slot;
use crate::evidence::host::registrable;
use crate::net::Route;

/// Dialling runs this much under the rate, so that a bunch waiting to be sent always drains.
const DIAL_SLACK: f64 = 1.03;
const SWEEP_EVERY: usize = 4096;

/// Requests a second. Zero lifts a limit.
#[derive(Debug, Clone, Copy)]
pub struct Rates {
    pub host: f64,
    pub domain: f64,
    pub address: f64,
}

impl Rates {
    pub const DEFAULT: Self = Self { host: 1.0, domain: 10.0, address: 20.0 };

    /// The longest of the three intervals.
    pub fn longest_interval(self) -> Duration {
        self.intervals().max().unwrap_or_default()
    }

    /// Those of the limits that are not lifted.
    pub(super) fn intervals(self) -> impl Iterator<Item = Duration> {
        [self.host, self.domain, self.address].into_iter().filter_map(interval)
    }
}

fn interval(rate: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(rate.recip()).ok().filter(|interval| !interval.is_zero())
}

pub(super) struct Politeness {
    hosts: Option<Lanes>,
    domains: Option<Limit>,
    addresses: Option<Limit>,
    /// Keys are hashed. Two that collide share a limit, which only makes us more polite.
    hasher: RandomState,
}

struct Limit {
    lanes: Lanes,
    limiter: DefaultKeyedRateLimiter<u64>,
    sent: AtomicUsize,
}

/// A place at the head of the domain's lane and of the address's.
pub(super) struct Turns<'a> {
    turns: [Option<Turn>; 2],
    limits: [Option<(&'a Limit, u64)>; 2],
}

/// The right to dial, and the limits that the request has yet to pass.
pub(super) struct Clearance<'a> {
    _slot: Slot,
    limits: [Option<(&'a Limit, u64)>; 2],
}

impl Politeness {
    pub(super) fn new(rates: Rates) -> Self {
        Self {
            hosts: interval(rates.host).map(Lanes::new),
            domains: Limit::new(rates.domain),
            addresses: Limit::new(rates.address),
            hasher: RandomState::new(),
        }
    }

    /// Waits until the host is free. The caller spends the turn when the response is in.
    pub(super) async fn host_turn(
        &self,
        host: &str,
        max_queue_length: usize,
        slot: &mut Option<Slot>,
    ) -> Result<Option<Turn>, Interruption> {
        let Some(hosts) = &self.hosts else { return Ok(None) };
        Ok(Some(hosts.wait(self.key(host), max_queue_length, slot).await?))
    }

    /// Waits for the domain and the address, giving up `slot` if that takes any time.
    pub(super) async fn turns(
        &self,
        host: &str,
        route: Route,
        max_queue_length: usize,
        slot: &mut Option<Slot>,
    ) -> Result<Turns<'_>, Interruption> {
        let limits = [
            self.domains.as_ref().map(|limit| (limit, self.key(registrable(host)))),
            self.addresses.as_ref().zip(route.address().map(|ip| self.key(ip.to_canonical()))),
        ];
        let mut turns = [None, None];
        for (turn, (limit, key)) in turns.iter_mut().zip(limits.iter().flatten()) {
            *turn = Some(limit.lanes.wait(*key, max_queue_length, slot).await?);
        }
        Ok(Turns { turns, limits })
    }

    fn key(&self, key: impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }
}

impl<'a> Turns<'a> {
    /// Charges the limits, now that there is a slot to dial with.
    pub(super) fn spend(self, slot: Slot) -> Clearance<'a> {
        self.turns.into_iter().flatten().for_each(Turn::spend);
        Clearance { _slot: slot, limits: self.limits }
    }
}

impl Clearance<'_> {
    /// Returns when the request may be sent, which is at once unless it is part of a bunch.
    pub(super) async fn until_sendable(&self) {
        for (limit, key) in self.limits.iter().flatten() {
            limit.pass(*key).await;
        }
    }
}

impl Limit {
    fn new(rate: f64) -> Option<Self> {
        let interval = interval(rate)?;
        Some(Self {
            lanes: Lanes::new(interval.mul_f64(DIAL_SLACK)),
            // Unlike `per_second`, this quota allows no burst.
            limiter: RateLimiter::keyed(Quota::with_period(interval)?),
            sent: AtomicUsize::new(0),
        })
    }

    async fn pass(&self, key: u64) {
        while let Err(not_until) = self.limiter.check_key(&key) {
            sleep(not_until.wait_time_from(self.limiter.clock().now())).await;
        }
        if self.sent.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            self.limiter.retain_recent();
        }
    }
}

impl From<Full> for Interruption {
    fn from(Full: Full) -> Self {
        Self::Crowded
    }
}
