//! Polls a topic's head, to tell how current a reader is. Silence proves nothing, since a frozen broker is
//! silent too.

use std::time::Duration;

use tokio::sync::watch;
use vitrine_domain::{Result, Time};

use super::metadata::MetadataClient;
use crate::{Positions, Topic};

const PERIOD: Duration = Duration::from_millis(500);

/// Every record acknowledged before `asked_at` lies before `positions`.
#[derive(Clone)]
pub struct Head {
    pub asked_at: Time,
    pub positions: Positions,
}

pub struct HeadWatcher {
    latest: watch::Receiver<Result<Head>>,
    /// An earlier head is kept until it is reached, so that a reader that stays a little behind still reports
    /// progress.
    awaited: Option<Head>,
}

async fn query(metadata: &MetadataClient, topic: Topic) -> Result<Head> {
    let asked_at = Time::now();
    Ok(Head { asked_at, positions: metadata.head(topic).await? })
}

impl HeadWatcher {
    /// Polls the head until the watcher is dropped.
    pub async fn watch(metadata: MetadataClient, topic: Topic) -> Result<Self> {
        let (publish, latest) = watch::channel(Ok(query(&metadata, topic).await?));
        tokio::spawn(async move {
            while tokio::time::timeout(PERIOD, publish.closed()).await.is_err() {
                let _ = publish.send(query(&metadata, topic).await);
            }
        });
        Ok(Self { latest, awaited: None })
    }

    pub fn latest(&self) -> Result<Head> {
        self.latest.borrow().clone()
    }

    /// Returns the latest time at which the head is known to have been no further than `position`.
    pub fn complete_until(&mut self, position: &Positions) -> Option<Time> {
        let reached = |head: &mut Head| position.covers(&head.positions);
        let mut latest = self.latest().ok();
        let earlier = self.awaited.take_if(reached);
        let complete = latest.take_if(reached).or(earlier);
        self.awaited = self.awaited.take().or(latest);
        complete.map(|head| head.asked_at)
    }
}
