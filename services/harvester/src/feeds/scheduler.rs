//! Runs each feed when it is due. A shop's feeds run one at a time, and a shop without any costs nothing.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::changes::Cursor;
use vitrine_runtime::{Tasks, retry_forever};

use super::runner::Runner;

/// The delay between checks of a feed that is due but cannot run, such as one that is being run by hand.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Starts a task for each shop that has a feed, or gets one, and wakes it when an admin changes a feed.
pub async fn follow(tasks: Tasks, runner: Arc<Runner>) {
    let log = runner.directory.setup_changes();
    let mut cursor = Cursor::default();
    let mut changed = runner.registry.configured_shops();
    let mut started = HashSet::new();
    loop {
        let changes = log.since(cursor);
        cursor = changes.cursor;
        changed.extend(changes.versions.into_iter().map(|(shop, _)| shop));
        for shop in changed.drain(..) {
            if !runner.registry.of(&shop).is_empty() && started.insert(shop.clone()) {
                tasks.spawn(follow_shop(runner.clone(), shop.clone()));
            }
            runner.rescheduled(&shop).notify_one();
        }
        log.wait_for_change(cursor).await;
    }
}

async fn follow_shop(runner: Arc<Runner>, shop: ShopId) {
    let rescheduled = runner.rescheduled(&shop);
    loop {
        sleep(POLL_INTERVAL).await;
        let next = runner.registry.of(&shop).iter().map(|feed| *feed.due_at.lock()).min();
        match next {
            Some(next) => _ = tokio::time::timeout(next.since(Time::now()), rescheduled.notified()).await,
            None => rescheduled.notified().await,
        }
        retry_forever("running feeds", || run_due(&runner, &shop)).await;
    }
}

async fn run_due(runner: &Runner, shop: &ShopId) -> Result<()> {
    let names = Vec::from_iter(runner.registry.of(shop).iter().map(|feed| feed.name.clone()));
    for name in names {
        // An admin may have changed or deleted the feed while an earlier one ran.
        let Ok(feed) = runner.registry.named(shop, &name) else { continue };
        let is_due = *feed.due_at.lock() <= Time::now() && runner.directory.shop(shop).is_ok();
        if is_due && let Some(guard) = feed.try_lock() {
            runner.run(&feed, guard, false).await?;
        }
    }
    Ok(())
}
