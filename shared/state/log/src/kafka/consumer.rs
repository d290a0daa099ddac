//! Starts a consumer, on its own or in the consumer group.

use std::time::Duration;

use parking_lot::Mutex;
use rdkafka::consumer::{BaseConsumer, ConsumerContext, Rebalance, StreamConsumer};
use rdkafka::{ClientConfig, ClientContext};
use vitrine_domain::Result;

use super::client::Client;
use super::settings::{KafkaSettings, millis};

/// A member that is stuck for this long gives up its partitions, and joins again when it reads on.
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(60);

pub type Stream = Client<StreamConsumer<RebalanceListener>>;

pub struct AssignmentChange {
    pub partition: u32,
    pub is_assigned: bool,
}

/// Collects the partitions that the group has assigned or revoked since the reader last looked.
#[derive(Default)]
pub struct RebalanceListener(pub Mutex<Vec<AssignmentChange>>);

impl ClientContext for RebalanceListener {}

impl ConsumerContext for RebalanceListener {
    fn post_rebalance(&self, _: &BaseConsumer<Self>, rebalance: &Rebalance) {
        let (Rebalance::Assign(list) | Rebalance::Revoke(list)) = rebalance else { return };
        let is_assigned = matches!(rebalance, Rebalance::Assign(_));
        let changes = list
            .elements()
            .into_iter()
            .map(|moved| AssignmentChange { partition: moved.partition() as u32, is_assigned });
        self.0.lock().extend(changes);
    }
}

pub async fn standalone(settings: &KafkaSettings, mut config: ClientConfig) -> Result<Stream> {
    // librdkafka wants a group's name even from a consumer that neither joins nor commits.
    config.set("group.id", settings.group()).set("enable.auto.commit", "false");
    start(config).await
}

pub async fn member(settings: &KafkaSettings, mut config: ClientConfig) -> Result<Stream> {
    config
        .set("group.id", settings.group())
        .set("partition.assignment.strategy", "cooperative-sticky")
        .set("session.timeout.ms", millis(settings.session_timeout))
        .set("max.poll.interval.ms", millis(settings.session_timeout.max(MAX_POLL_INTERVAL)))
        // Members hear of a rebalance through their heartbeats.
        .set("heartbeat.interval.ms", "300")
        // Only offsets that `commit` has stored are sent: on this timer, which also repeats a commit
        // that failed, and before a partition is given up.
        .set("enable.auto.commit", "true")
        .set("auto.commit.interval.ms", "50");
    start(config).await
}

async fn start(mut config: ClientConfig) -> Result<Stream> {
    config
        .set("enable.auto.offset.store", "false")
        // The reader notices the jump in offsets that a reset can cause.
        .set("auto.offset.reset", "earliest")
        .set("isolation.level", "read_uncommitted")
        .set("check.crcs", "true")
        // A record ends the long poll at once. Only a partition that it leaves out waits this long.
        .set("fetch.wait.max.ms", "200")
        .set("fetch.queue.backoff.ms", "10")
        .set("fetch.error.backoff.ms", "100")
        .set("fetch.max.bytes", "4194304")
        .set("queued.max.messages.kbytes", "8192")
        .set("queued.min.messages", "20000");
    Client::create(config, RebalanceListener::default()).await
}
