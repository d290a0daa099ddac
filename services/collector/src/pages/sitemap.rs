//! Seeding the queue from sitemaps.

use std::collections::VecDeque;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use foldhash::HashSet;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;
use url::Url;
use vitrine_catalog::ItemStore;
use vitrine_domain::time::{DAY, HOUR, MINUTE};
use vitrine_domain::{Error, Result, Time, limits};
use vitrine_fetch::Request;
use vitrine_runtime::blocking;

use super::collector::PageCollector;
use super::eviction;
use super::queue::{Cause, FetchJob};
use crate::settings::listed_url;

/// The protocol's own limit, which is on the unpacked file.
const SITEMAP_BYTES: usize = 50 << 20;
/// The protocol allows 50,000, and some generators go past that.
const LINKS: usize = 500_000;
const SITEMAPS: usize = 1_000;
const DEPTH: usize = 20;
const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(Debug, Default, PartialEq)]
struct Sitemap {
    /// Whether the links lead to other sitemaps.
    is_index: bool,
    /// Each link, with the latest time at which its page may have changed.
    links: Vec<(String, Option<Time>)>,
}

/// Queues the sitemaps' pages if the sitemaps are due or `is_asked`. A sitemap that fails does not stop the
/// others.
pub async fn seed(collector: &PageCollector, is_asked: bool) {
    let settings = &collector.settings;
    if !is_asked && Time::now() < collector.state.lock().sitemaps_due_at {
        return;
    }
    // Filling the store further would only have it evict pages that the next reading brings back.
    let stored = collector.store().read(ItemStore::count);
    let seeded = collector.state.lock().queue.count_of(Cause::Sitemap);
    let mut room = eviction::high_water(settings.capacity).saturating_sub(stored + seeded);
    let mut waiting: VecDeque<String> = settings.sitemaps.iter().cloned().collect();
    let mut known: HashSet<String> = waiting.iter().cloned().collect();
    let mut error = None;
    while let Some(url) = waiting.pop_front() {
        let read = async {
            let Sitemap { is_index, links } = fetch(collector, &url).await?;
            if is_index {
                limits::at_most("the list of sitemaps", known.len() + links.len(), SITEMAPS)?;
            }
            for (link, changed_at) in links {
                if !is_index {
                    offer(collector, &link, changed_at, &mut room);
                } else if known.insert(link.clone()) {
                    waiting.push_back(link);
                }
                tokio::task::coop::consume_budget().await;
            }
            Ok(())
        };
        let read: Result<()> = read.await;
        error = error.or(read.err().map(|error| format!("the sitemap {url:.200}: {error}")));
    }
    let wait = if error.is_some() { settings.sitemap_period.min(HOUR) } else { settings.sitemap_period };
    let mut state = collector.state.lock();
    state.sitemaps_due_at = Time::now() + wait;
    state.sitemap_error = error;
}

fn offer(collector: &PageCollector, link: &str, changed_at: Option<Time>, room: &mut usize) {
    let Some(url) = collector.scope.of_sitemap(&collector.fetch, link) else { return };
    let fetched_at = collector.store().read(|store| store.at(url.as_str()).map(|item| item.fetched_at));
    let queue = &mut collector.state.lock().queue;
    let before = queue.count();
    match fetched_at {
        Some(at) if changed_at > Some(at) => queue.put(FetchJob::new(url, Cause::Changed, None)),
        None if *room > 0 => {
            queue.offer(FetchJob::new(url, Cause::Sitemap, None), Time::now());
            *room -= queue.count() - before;
        }
        _ => {}
    }
}

async fn fetch(collector: &PageCollector, url: &str) -> Result<Sitemap> {
    let url: Url = listed_url(&collector.fetch, url)?;
    let request = Request { max_bytes: SITEMAP_BYTES as u64, timeout: 2 * MINUTE, ..Request::new(url) };
    let response = collector.dependencies.fetcher.get(&collector.fetch, &request).await?;
    if !response.status.is_success() {
        return Err(Error::unavailable(format!("it answers {}", response.status)));
    }
    blocking(move || parse(&unpack(response.body)?)).await
}

fn unpack(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if !bytes.starts_with(&GZIP) {
        return Ok(bytes);
    }
    let mut unpacked = Vec::new();
    let read = MultiGzDecoder::new(&bytes[..]).take(SITEMAP_BYTES as u64 + 1).read_to_end(&mut unpacked);
    read.map_err(|error| Error::invalid(format!("it cannot be unpacked: {error}")))?;
    limits::at_most("the unpacked file, in bytes,", unpacked.len(), SITEMAP_BYTES).map(|()| unpacked)
}

/// Parses a sitemap. Only the direct children of an entry count, since a picture within it has a `loc` too.
fn parse(bytes: &[u8]) -> Result<Sitemap> {
    let mut reader = quick_xml::Reader::from_reader(bytes);
    reader.config_mut().allow_dangling_amp = true;
    let mut sitemap = Sitemap::default();
    let mut depth = 0;
    let mut text = String::new();
    let mut link = (String::new(), None);
    loop {
        match reader.read_event().map_err(|error| Error::invalid(format!("its XML is broken: {error}")))? {
            Event::Start(root) if depth == 0 => {
                sitemap.is_index = root.local_name().into_inner() == "sitemapindex";
                if !sitemap.is_index && root.local_name().into_inner() != "urlset" {
                    return Err(Error::invalid("it is neither a urlset nor a sitemapindex"));
                }
                depth = 1;
            }
            Event::Start(_) => {
                depth += 1;
                text = String::new();
                limits::at_most("its nesting of elements", depth, DEPTH)?;
            }
            Event::Text(part) => text.push_str(&part.xml10_content()),
            Event::CData(part) => text.push_str(&part.xml10_content()),
            Event::GeneralRef(name) => {
                text.extend(name.resolve_char_ref().ok().flatten());
                text.extend(resolve_xml_entity(&name));
            }
            Event::End(end) => {
                match (depth, end.local_name().into_inner()) {
                    (3, "loc") => link.0 = text.trim().into(),
                    (3, "lastmod") => link.1 = last_change(text.trim()),
                    (2, _) => sitemap.links.push(std::mem::take(&mut link)),
                    (1, _) => return Ok(sitemap),
                    _ => {}
                }
                depth -= 1;
                limits::at_most("its list of links", sitemap.links.len(), LINKS)?;
            }
            Event::Empty(root) if depth == 0 && root.local_name().into_inner() == "urlset" => {
                return Ok(sitemap);
            }
            Event::Eof => return Err(Error::invalid("it is cut short, or is not XML")),
            _ => {}
        }
    }
}

/// Parses a `lastmod`. A bare date gives the end of its day, since it could mean any time on it.
fn last_change(text: &str) -> Option<Time> {
    let start_of_day = || format!("{text}T00:00Z").parse::<jiff::Timestamp>().ok();
    text.parse::<jiff::Timestamp>().ok().map(Time::from).or_else(|| Some(Time::from(start_of_day()?) + DAY))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn reads_each_entrys_own_link_and_date() {
        let xml = "\u{feff}<?xml version='1.0'?><urlset xmlns:image='i'>
            <url><loc> https://a.example/?a=1&amp;b=2 </loc><lastmod>1970-01-02</lastmod>
                <image:image><image:loc>https://a.example/a.png</image:loc></image:image></url>
            <url><lastmod>1970-01-01T01:00:01+01:00</lastmod><loc><![CDATA[https://a.example/b]]></loc></url>
            </urlset>";
        let links = vec![
            ("https://a.example/?a=1&b=2".into(), Some(Time(0) + 2 * DAY)),
            ("https://a.example/b".into(), Some(Time(1_000))),
        ];
        assert_eq!(parse(xml.as_bytes()), Ok(Sitemap { is_index: false, links }));
    }

    #[test]
    fn what_is_no_whole_sitemap_is_refused() {
        let deep = format!("<urlset>{}", "<a>".repeat(100));
        for (xml, reason) in [
            ("<html></html>", "neither"),
            ("<urlset><url>", "cut short"),
            ("</a>", "broken"),
            (&deep, "nesting"),
        ] {
            assert!(parse(xml.as_bytes()).unwrap_err().message.contains(reason), "{xml}");
        }
    }

    #[test]
    fn size_counts_after_unpacking() {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&vec![b' '; 1 << 20]).unwrap();
        let mebibyte = encoder.finish().unwrap();
        assert!(unpack(mebibyte.repeat(51)).unwrap_err().message.contains("limit"));
    }
}
