//! Polls a feed's source, and imports what is new there.

use std::collections::VecDeque;
use std::sync::Arc;

use vitrine_api::feeds::Kind;
use vitrine_domain::{Error, Result, Time, format};
use vitrine_fetch::{FetchSettings, Fetcher, Request};
use vitrine_runtime::blocking;
use wildmatch::WildMatch;
use xxhash_rust::xxh3::xxh3_64;

use super::folder::{Folder, Listed};
use super::journal::Taken;
use super::pick::{Sightings, is_wanted};
use super::settings::{FeedSettings, Source};
use super::web;
use super::work::{Scratch, Work};
use crate::Options;

pub struct Taking<'a> {
    pub name: &'a str,
    pub feed: &'a Arc<FeedSettings>,
    pub fetcher: &'a Fetcher,
    pub hosts: &'a FetchSettings,
    pub sightings: &'a mut Sightings,
    pub taken: &'a mut Taken,
    pub work: &'a mut Work,
}

impl Taking<'_> {
    pub async fn all_that_is_new(mut self) -> Result<()> {
        let (feed, source) = (self.feed, self.feed.source()?);
        let options = Options::checked(feed.kind, &feed.options)?;
        let how = xxh3_64(&format::encode(&(
            feed.kind,
            feed.source.read("source")?,
            &feed.options,
            &options.mapping,
        )));
        if self.taken.how != how {
            *self.taken = Taken { how, ..Taken::default() };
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
        let (scratch, taken) = (Scratch::new()?, &mut self.taken.download);
        let version =
            web::download((self.fetcher, self.hosts), request, taken, &scratch.path(self.name)).await?;
        if version.content == taken.content || self.work.import(&scratch, &[self.name], options).await? {
            *taken = version;
        }
        Ok(())
    }

    async fn folder(&mut self, folder: Folder, options: &Options) -> Result<()> {
        let folder = Arc::new(folder);
        let (lister, wildcard) = (folder.clone(), WildMatch::new(&self.feed.files));
        let listed = blocking(move || lister.list(|name| is_wanted(&wildcard, name))).await?;
        if listed.is_empty() && options.full {
            return Err(Error::invalid(format!("no file matches {:?}", self.feed.files)));
        }
        let mut earlier = std::mem::take(&mut self.taken.files);
        self.taken.files = listed.iter().filter_map(|(name, _)| earlier.remove_entry(name)).collect();
        let picked = self.sightings.pick(self.feed, &listed, &self.taken.files, Time::now());
        self.work.waiting = picked.waiting;
        let mut imports = VecDeque::from(picked.imports);
        while let Some(files) = imports.pop_front() {
            let (scratch, names) =
                (Scratch::new()?, Vec::from_iter(files.iter().map(|file| file.0.as_str())));
            match self.copy(&folder, &files, &scratch).await {
                Ok(false) => self.work.waiting += 1,
                Ok(true) if self.work.import(&scratch, &names, options).await? => {
                    let overtaken = self.overtaken_by(&files, &listed);
                    self.taken.files.extend(files);
                    imports.extend(overtaken.into_iter().map(|file| vec![file]));
                    imports.make_contiguous().sort_by_key(|files| files[0].1.modified_at);
                }
                Ok(true) => {}
                Err(error) => self.work.note(&names, false, &error.message),
            }
        }
        Ok(())
    }

    /// Returns the newer catalogue files whose prices a late file has just overwritten, and removes them from
    /// the checkpoint so that they are imported again.
    fn overtaken_by(&mut self, imported: &[Listed], listed: &[Listed]) -> Vec<Listed> {
        let latest = imported.iter().map(|(_, stamp)| stamp.modified_at).max();
        let mut newer = listed.to_vec();
        newer.retain(|(name, stamp)| {
            self.feed.kind == Kind::Catalog
                && Some(stamp.modified_at) > latest
                && self.taken.files.get(name) == Some(stamp)
        });
        self.taken.files.retain(|name, _| newer.iter().all(|(overtaken, _)| overtaken != name));
        newer
    }

    /// Copies the files to the scratch folder. Returns false if one has changed since it was listed.
    async fn copy(&self, folder: &Arc<Folder>, files: &[Listed], scratch: &Scratch) -> Result<bool> {
        for file in files {
            let (to, folder, file, feed) =
                (scratch.path(&file.0), folder.clone(), file.clone(), self.feed.clone());
            if !blocking(move || folder.copy(&file, &to, &feed)).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
