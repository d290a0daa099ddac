//! Makes a backup while events flow.
//!
//! A scan catches each profile at a different moment. So the backup also holds the events from the
//! scan's start to a cut after its end, which a restore folds into the profiles that lack them. The
//! counts are those of exactly the events before the cut.

use futures::channel::mpsc;
use futures::{SinkExt, StreamExt, TryStreamExt};
use vitrine_api::administration::{Chunks, Contents};
use vitrine_catalog::ClearedShops;
use vitrine_domain::shopper::message::EventRecord;
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time};
use vitrine_log::{Entry, Positions, Scan, Topic};
use vitrine_profile::bulk;
use vitrine_ranking::State;
use vitrine_records::Durable;
use vitrine_runtime::blocking;

use super::file::{Frame, KeyedRecord, Manifest, SIGNATURE, encode_frame};
use super::{Deployment, Stores};

/// This many of the largest profiles still fit a frame.
const PROFILES_PER_FRAME: usize = 64;
const CHUNK_BYTES: usize = 1 << 20;

pub fn start(deployment: Deployment, contents: Contents) -> Chunks {
    let (output, chunks) = mpsc::channel(2);
    let mut backup = Backup { deployment, output, frames: 0 };
    vitrine_runtime::background::spawn(async move {
        if let Err(error) = backup.run(contents).await {
            tracing::warn!(%error, "a backup has failed");
            let _ = backup.output.send(Err(error)).await;
        }
    });
    chunks.boxed()
}

struct Backup {
    deployment: Deployment,
    output: mpsc::Sender<Result<Vec<u8>>>,
    frames: u64,
}

impl Backup {
    async fn run(&mut self, contents: Contents) -> Result<()> {
        let deployment = self.deployment.clone();
        let begun_at = Time::now();
        let directory = &deployment.directory;
        let start = deployment.folded_head().await?;
        directory.catch_up().await?;
        let deletions = directory.deletions();
        let during_deletion =
            || Error::new(ErrorKind::FailedPrecondition, "a shop is being deleted; back up once it is gone");
        if deletions.values().any(|deletion| !deletion.finished) {
            return Err(during_deletion());
        }
        self.send(SIGNATURE).await?;
        for shop in directory.shops() {
            match contents {
                Contents::Everything => self.profiles(&shop, &start).await?,
                Contents::ErasuresOnly => self.erasures(&shop).await?,
            }
        }
        let mut cut = None;
        if contents == Contents::Everything {
            cut = Some(self.events_and_counts(start).await?);
            self.catalog_and_settings(!deletions.is_empty()).await?;
        }
        directory.catch_up().await?;
        if directory.deletions() != deletions {
            return Err(during_deletion());
        }
        let manifest = Manifest {
            id: rand::random(),
            deployment: directory.fingerprint(),
            begun_at,
            shops: directory.shops(),
            cut,
            data_folder: deployment.stores.folder.iter().map(|folder| folder.to_string_lossy()).collect(),
        };
        self.write(Frame::End(manifest)).await
    }

    async fn profiles(&mut self, shop: &ShopId, start: &Positions) -> Result<()> {
        let Stores { log, profiles: store, .. } = self.deployment.stores.clone();
        let partitions = log.partitions(Topic::Events);
        let mut parts = bulk::scan(store.as_ref(), shop);
        let mut profiles = Vec::new();
        while let Some(part) = parts.try_next().await? {
            for (shopper, mut profile) in part {
                // The restore rewinds the other profiles, once it has folded their events.
                if profile.next_offset <= start.get(shopper.partition(partitions)) {
                    profile.next_offset = 0;
                }
                profiles.push((shopper, profile));
                if profiles.len() == PROFILES_PER_FRAME {
                    self.write(Frame::Profiles(shop.clone(), std::mem::take(&mut profiles))).await?;
                }
            }
        }
        self.write(Frame::Profiles(shop.clone(), profiles)).await
    }

    async fn erasures(&mut self, shop: &ShopId) -> Result<()> {
        let store = self.deployment.stores.profiles.clone();
        let mut parts = bulk::scan(store.as_ref(), shop);
        while let Some(part) = parts.try_next().await? {
            let ledger = super::file::ledger(&part);
            if !ledger.is_empty() {
                self.write(Frame::Erasures(shop.clone(), ledger)).await?;
            }
        }
        Ok(())
    }

    /// Writes the counts and the events from `start` to the cut, and returns the cut.
    async fn events_and_counts(&mut self, start: Positions) -> Result<Positions> {
        let Stores { log, snapshots, .. } = self.deployment.stores.clone();
        // The state is loaded before the cut is chosen, so that it holds nothing from beyond the cut.
        let saved = State::recover(&snapshots, log.as_ref()).await?;
        let cut = self.deployment.folded_head().await?;
        let state = self.deployment.advance_counts(saved, Some(&cut)).await?;
        for piece in blocking(move || Ok(state.rewound().encode())).await?.chunks(CHUNK_BYTES) {
            self.write(Frame::Counts(piece.into())).await?;
        }
        let mut scan = Scan::between(log.as_ref(), Topic::Events, start, cut.clone()).await?;
        while let Some(entries) = scan.next().await? {
            let mut records = Vec::new();
            for Entry { partition, offset, payload, .. } in entries {
                match EventRecord::decode(&payload) {
                    // The fold has put this record among the rejects.
                    Err(error) if error.kind == ErrorKind::Damaged => {}
                    decoded => records.push(vitrine_log::Decoded { partition, offset, value: decoded? }),
                }
            }
            self.write(Frame::Events(records)).await?;
        }
        Ok(cut)
    }

    async fn catalog_and_settings(&mut self, after_deletions: bool) -> Result<()> {
        let log = self.deployment.stores.log.clone();
        let clearings =
            if after_deletions { ClearedShops::find(log.as_ref()).await? } else { ClearedShops::default() };
        self.records(Topic::Catalog, |entry| clearings.hides(entry)).await?;
        self.records(Topic::Settings, |entry| vitrine_directory::restore::is_local_record(&entry.key)).await
    }

    async fn records(&mut self, topic: Topic, is_left_out: impl Fn(&Entry) -> bool) -> Result<()> {
        let mut scan = Scan::whole(self.deployment.stores.log.as_ref(), topic).await?;
        while let Some(mut entries) = scan.next().await? {
            entries.retain(|entry| !is_left_out(entry));
            let copy = |entry: Entry| KeyedRecord { key: entry.key.into(), payload: entry.payload.into() };
            self.write(Frame::Records(topic, entries.into_iter().map(copy).collect())).await?;
        }
        Ok(())
    }

    async fn write(&mut self, frame: Frame) -> Result<()> {
        let index = self.frames;
        self.frames += 1;
        self.send(&blocking(move || Ok(encode_frame(&frame, index))).await?).await
    }

    async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        for chunk in bytes.chunks(CHUNK_BYTES) {
            self.output
                .send(Ok(chunk.into()))
                .await
                .map_err(|_| Error::unavailable("its caller has gone"))?;
        }
        Ok(())
    }
}
