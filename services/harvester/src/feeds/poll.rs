//! Polls a feed's source, and imports what is new there.

use std::collections::VecDeque;
use std::sync::Arc;

use vitrine_api::feeds::Kind;
use vitrine_domain::{Error, Result, Time, format};
use vitrine_fetch::{FetchSettings, Fetcher, Request};
use vitrine_runtime::{ReadSecret, blocking};
use wildmatch::WildMatch;
use xxhash_rust::xxh3::xxh3_64;

use super::active_run::{ActiveRun, Scratch};
use super::folder::{Folder, ListedFile};
use super::journal::Checkpoint;
use super::options::parse_options;
use super::pick::{FirstSeen, is_wanted};
use super::settings::FeedSettings;
use super::source::Source;
use super::web;
use crate::Options;

pub struct Poll<'a> {
    pub name: &'a str,
    pub feed: &'a Arc<FeedSettings>,
    pub fetcher: &'a Fetcher,
    pub hosts: &'a FetchSettings,
    pub first_seen: &'a mut FirstSeen,
    pub checkpoint: &'a mut Checkpoint,
    pub active_run: &'a mut ActiveRun,
}

impl Poll<'_> {
    pub async fn import_new_files(mut self) -> Result<()> {
        let feed = self.feed;
        let source = self.feed.source()?;
        let options = parse_options(feed.kind, &feed.options)?;
        let settings_hash = xxh3_64(&format::encode(&(
            feed.kind,
            feed.source.read("source")?,
            &feed.options,
            &options.mapping,
        )));
        if self.checkpoint.settings_hash != settings_hash {
            *self.checkpoint = Checkpoint { settings_hash, ..Checkpoint::default() };
        }
        match source {
            Source::Folder(path) => self.folder(Folder::Local(path), &options).await,
            Source::Sftp(login) => {
                let hosts = self.hosts.clone();
                let folder = blocking(move || login.open(&hosts)).await?;
                self.folder(Folder::Remote(folder.into()), &options).await
            }
            Source::Web(request) => self.url(*request, &options).await,
        }
    }

    async fn url(&mut self, request: Request, options: &Options) -> Result<()> {
        let scratch = Scratch::new()?;
        let previous = &mut self.checkpoint.download;
        let version =
            web::download(self.fetcher, self.hosts, request, previous, &scratch.path(self.name)).await?;
        if version.content == previous.content
            || self.active_run.import(&scratch, &[self.name], options).await?
        {
            *previous = version;
        }
        Ok(())
    }

    async fn folder(&mut self, folder: Folder, options: &Options) -> Result<()> {
        let folder = Arc::new(folder);
        let lister = folder.clone();
        let wildcard = WildMatch::new(&self.feed.files);
        let listed = blocking(move || lister.list(|name| is_wanted(&wildcard, name))).await?;
        if listed.is_empty() && options.full {
            return Err(Error::invalid(format!("no file matches {:?}", self.feed.files)));
        }
        let mut earlier = std::mem::take(&mut self.checkpoint.files);
        self.checkpoint.files = listed.iter().filter_map(|(name, _)| earlier.remove_entry(name)).collect();
        let picked = self.first_seen.pick(self.feed, &listed, &self.checkpoint.files, Time::now());
        self.active_run.waiting = picked.waiting;
        let mut imports = VecDeque::from(picked.imports);
        while let Some(files) = imports.pop_front() {
            let scratch = Scratch::new()?;
            let names = Vec::from_iter(files.iter().map(|file| file.0.as_str()));
            match self.copy(&folder, &files, &scratch).await {
                Ok(false) => self.active_run.waiting += 1,
                Ok(true) if self.active_run.import(&scratch, &names, options).await? => {
                    let overwritten = self.overwritten_by(&files, &listed);
                    self.checkpoint.files.extend(files);
                    imports.extend(overwritten.into_iter().map(|file| vec![file]));
                    imports.make_contiguous().sort_by_key(|files| files[0].1.modified_at);
                }
                Ok(true) => {}
                Err(error) => self.active_run.add_report(&names, false, &error.message),
            }
        }
        Ok(())
    }

    /// Returns the newer catalogue files whose prices a late file has just overwritten, and removes them from
    /// the checkpoint so that they are imported again.
    fn overwritten_by(&mut self, imported: &[ListedFile], listed: &[ListedFile]) -> Vec<ListedFile> {
        let latest = imported.iter().map(|(_, version)| version.modified_at).max();
        let mut newer = listed.to_vec();
        newer.retain(|(name, version)| {
            self.feed.kind == Kind::Catalog
                && Some(version.modified_at) > latest
                && self.checkpoint.files.get(name) == Some(version)
        });
        self.checkpoint.files.retain(|name, _| newer.iter().all(|(overwritten, _)| overwritten != name));
        newer
    }

    /// Copies the files to the scratch folder. Returns false if one has changed since it was listed.
    async fn copy(&self, folder: &Arc<Folder>, files: &[ListedFile], scratch: &Scratch) -> Result<bool> {
        for file in files {
            let to = scratch.path(&file.0);
            let folder = folder.clone();
            let file = file.clone();
            let feed = self.feed.clone();
            if !blocking(move || folder.copy(&file, &to, &feed)).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
