//! Chooses which of a folder's files a run imports.

use std::collections::BTreeMap;

use vitrine_domain::Time;
use wildmatch::WildMatch;

use super::folder::{FileVersion, ListedFile};
use super::settings::FeedSettings;

/// Marker files and unfinished transfers have these endings, and are never imported.
const IGNORED_ENDINGS: [&str; 6] = [".done", ".tmp", ".part", ".partial", ".filepart", ".crdownload"];

pub fn is_wanted(wildcard: &WildMatch, name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    !name.starts_with('.')
        && !IGNORED_ENDINGS.iter().any(|ending| lower.ends_with(ending))
        && wildcard.matches(name)
}

/// When each file's current version was first seen. This shows that a file has stopped changing even if its
/// server's clock is ahead of ours.
#[derive(Default)]
pub struct FirstSeen(BTreeMap<String, (FileVersion, Time)>);

#[derive(Debug, Default, PartialEq)]
pub struct Picked {
    /// The files of each import, oldest first.
    pub imports: Vec<Vec<ListedFile>>,
    /// The number of files that may still be being written.
    pub waiting: usize,
}

impl FirstSeen {
    /// Chooses among `listed`, which is oldest first. `imported` has the versions that earlier runs imported.
    pub fn pick(
        &mut self,
        feed: &FeedSettings,
        listed: &[ListedFile],
        imported: &BTreeMap<String, FileVersion>,
        now: Time,
    ) -> Picked {
        let first_sight = |(name, version): &ListedFile| {
            let earlier = self.0.get(name).filter(|(seen, _)| seen == version).map(|(_, since)| *since);
            (name.clone(), (*version, earlier.unwrap_or(now.min(version.modified_at))))
        };
        self.0 = listed.iter().map(first_sight).collect();
        let listed = if feed.newest_only { &listed[listed.len().saturating_sub(1)..] } else { listed };
        let changed = listed.iter().filter(|(name, version)| imported.get(name) != Some(version));
        let (quiet, waiting): (Vec<_>, Vec<_>) =
            changed.partition(|(name, _)| now.since(self.0[name].1) >= feed.quiet);
        let imports = match feed.options.full {
            // Importing only part of a full feed would take the rest off sale.
            true if quiet.is_empty() || !waiting.is_empty() => Vec::new(),
            true => vec![listed.to_vec()],
            false => quiet.into_iter().map(|file| vec![file.clone()]).collect(),
        };
        Picked { imports, waiting: waiting.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: i64 = 60_000;

    fn feed(settings: &str) -> FeedSettings {
        toml::from_str(&format!("kind = 'catalog'\nsource = 'in'\n{settings}")).unwrap()
    }

    fn file(name: &str, minute: i64) -> ListedFile {
        (name.into(), FileVersion { modified_at: Time(minute * MINUTE), bytes: 1 })
    }

    #[test]
    fn markers_and_unfinished_transfers_match_no_wildcard() {
        let names =
            ["a.csv", "a.csv.gz", "a.csv.done", "a.csv.DONE", "a.csv.filepart", ".a.csv.Xb3", "b.xml"];
        let wanted = names.into_iter().filter(|name| is_wanted(&WildMatch::new("*.csv*"), name));
        assert_eq!(wanted.collect::<Vec<_>>(), ["a.csv", "a.csv.gz"]);
    }

    #[test]
    fn a_changed_file_is_imported_once_it_is_quiet_and_a_full_feed_only_whole() {
        let listed = [file("a", 1), file("b", 2), file("c", 10)];
        let imported = [file("a", 1), file("b", 0)].into();
        let pick = |settings, minute| {
            let picked =
                FirstSeen::default().pick(&feed(settings), &listed, &imported, Time(minute * MINUTE));
            let names =
                |files: &Vec<ListedFile>| files.iter().map(|file| file.0.as_str()).collect::<String>();
            (picked.imports.iter().map(names).collect::<Vec<_>>().join(" "), picked.waiting)
        };
        assert_eq!([pick("", 10), pick("", 11)], [("b".into(), 1), ("b c".into(), 0)]);
        let full = "options.full = true";
        assert_eq!([pick(full, 10), pick(full, 11)], [("".into(), 1), ("abc".into(), 0)]);
        assert_eq!(pick("newest_only = true\noptions.full = true", 11), ("c".into(), 0));
    }

    #[test]
    fn a_file_from_the_future_is_quiet_once_it_has_been_seen_to_be() {
        let mut first_seen = FirstSeen::default();
        let mut waiting = |modified, now| {
            first_seen.pick(&feed(""), &[file("a", modified)], &BTreeMap::new(), Time(now * MINUTE)).waiting
        };
        assert_eq!([waiting(600, 0), waiting(601, 1), waiting(601, 2)], [1, 1, 0]);
    }
}
