//! `vitrine skip-expired-events`.

use anyhow::{Context, Result, ensure};
use vitrine_log::KafkaLog;

use crate::config::Config;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Confirm that those events will never reach a profile or a report
    #[arg(long)]
    yes: bool,
}

pub async fn run(arguments: Arguments, config: Config) -> Result<()> {
    let kafka = config.kafka.context("only a mesh can lose events to retention, and there is no [kafka]")?;
    let log = KafkaLog::connect(&kafka).await?;
    let gaps = log.gaps().await?;
    for gap in &gaps {
        println!("partition {}: offsets {} to {}", gap.partition, gap.offsets.start, gap.offsets.end - 1);
    }
    let records: u64 = gaps.iter().map(|gap| gap.offsets.end - gap.offsets.start).sum();
    ensure!(
        arguments.yes || records == 0,
        "Kafka has deleted {records} records of events that are not known to be folded. Going on gives up \
         their views, orders, sign-ins and erasures; add --yes to do so"
    );
    log.skip(&gaps).await?;
    println!("skipped {records}");
    Ok(())
}
