//! Many visits at once: politely, and without blaming sites for our own trouble.

mod control;
mod holds;
mod lanes;
mod lookup;
mod lookup_pace;
mod politeness;
mod request;
mod runtime;
mod schedule;
mod servers;
mod shared;
mod slots;
mod tries;
mod witnesses;

use std::sync::{Arc, mpsc};

use anyhow::Result;
use jiff::Timestamp;

use crate::evidence::host::Host;
use crate::evidence::manifest::Incident;
use crate::net::{Client, Guard, Network, Resolver};
use holds::Holds;
use lookup::Lookups;
use politeness::Politeness;
pub use politeness::Rates;
pub use runtime::runtime;
pub use schedule::{Pass, PassEnd, crawl};
use servers::Servers;
use shared::SharedReplies;
pub use slots::Slots;

/// What the thread that writes the store needs to hear of.
#[derive(Debug)]
pub enum Event {
    /// A host asked to be left alone until then, which must outlast a restart.
    Hold {
        host: String,
        until: Timestamp,
    },
    Incident(Incident),
    /// The survey paused, slowed down or went on.
    Notice(String),
}

#[derive(Clone)]
pub struct Events(pub mpsc::Sender<Event>);

impl Events {
    fn send(&self, event: Event) {
        // The writer listens for as long as anything is fetched.
        let _ = self.0.send(event);
    }

    fn notice(&self, message: impl Into<String>) {
        self.send(Event::Notice(message.into()));
    }
}

/// Why a visit was left unfinished. None of these is the site's outcome.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Interruption {
    #[error("too many visits are waiting for this host or address")]
    Crowded,
    #[error("{0}")]
    Broken(Arc<str>),
}

/// All that a survey remembers from one visit to the next.
pub struct Surveyor {
    client: Client,
    guard: Guard,
    slots: Arc<Slots>,
    politeness: Politeness,
    holds: Holds,
    lookups: Lookups,
    servers: Servers,
    shared: SharedReplies,
    events: Events,
}

impl Surveyor {
    /// Tests the resolver, for which it may look up `first_hosts`. No site is contacted.
    pub async fn start(
        network: Network,
        guard: Guard,
        rates: Rates,
        slots: Arc<Slots>,
        first_hosts: &[Host],
        events: Events,
    ) -> Result<Self> {
        let resolver = Resolver::new(&network)?;
        let client = Client::new(network.client)?;
        let mut lookups = Lookups::new(resolver, client.pause(), events.clone());
        lookups.test_resolver(first_hosts, &guard).await?;
        Ok(Self {
            client,
            guard,
            slots,
            politeness: Politeness::new(rates),
            holds: Holds::default(),
            lookups,
            servers: Servers::new(),
            shared: SharedReplies::default(),
            events,
        })
    }

    /// Takes up a hold from an earlier run.
    pub fn hold(&self, host: &str, until: Timestamp) {
        self.holds.set(host, until);
    }
}
