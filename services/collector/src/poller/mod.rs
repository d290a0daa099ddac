//! The card poller: asks a shop's own search what each of the audience's interests holds.

mod reply;

use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use vitrine_api::Deadline;
use vitrine_api::collector::{Poll, Query, QueryStatus};
use vitrine_api::ranking::AudienceInterest;
use vitrine_catalog::Change;
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::poll::{PolledCard, PollerSettings};
use vitrine_domain::catalog::theme::{Theme, ThemeKind};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{CardId, Error, Result, ShopId, Time, limits};
use vitrine_fetch::{FetchSettings, Request};
use vitrine_runtime::blocking;

use crate::dependencies::Dependencies;
use crate::settings::listed_url;

/// How often the poller looks for due queries, unless a theme's period is shorter.
const TICK: Duration = Duration::from_secs(5);
const CONCURRENCY: usize = 4;
/// Cards are stored this many at a time, so that the shelf is not built again for each.
const ROUND: usize = 100;
const REPLY_BYTES: u64 = 4 << 20;
/// A failed poll is tried again within this, however long its theme's period.
const RETRY: Duration = MINUTE.saturating_mul(5);

pub struct Poller {
    shop: ShopId,
    settings: PollerSettings,
    fetch: FetchSettings,
    periods: HashMap<ThemeKind, Duration>,
    dependencies: Dependencies,
    polls: Mutex<HashMap<CardId, Poll>>,
}

/// Returns the queries for the audience's top interests. An interest that a template cannot name has no query
/// of that theme, as its card's title would promise more than the search was asked for.
fn queries(settings: &PollerSettings, audience: &[AudienceInterest]) -> Vec<Query> {
    let of_interest = |subject: &AudienceInterest| -> Vec<Query> {
        let query = |(theme, slug): (ThemeKind, &str)| {
            let template =
                settings.queries.get(slug).filter(|it| landing::can_name(it, &subject.interest))?;
            let id = CardId::new(slug, subject.interest.id);
            let url = landing::url(template, id, slug, &subject.interest);
            Some(Query { id, url, theme, subject: subject.clone() })
        };
        Theme::BUILT_IN.into_iter().filter_map(query).collect()
    };
    let named = audience.iter().map(of_interest).filter(|queries| !queries.is_empty());
    named.take(settings.interests).flatten().collect()
}

impl Poller {
    /// Returns `None` for a shop whose settings have no poller.
    pub fn new(
        dependencies: &Dependencies,
        shop: &ShopId,
        of_shop: &ShopSettings,
        period_of: impl Fn(ThemeKind) -> Duration,
    ) -> Option<Self> {
        Some(Self {
            shop: shop.clone(),
            settings: of_shop.poller.clone()?,
            fetch: of_shop.fetch.clone(),
            periods: Theme::BUILT_IN.into_iter().map(|(theme, _)| (theme, period_of(theme))).collect(),
            dependencies: dependencies.clone(),
            polls: Mutex::default(),
        })
    }

    pub fn schedule(self: &Arc<Self>) {
        for outcome in ["answered", "failed"] {
            count_polls(outcome, 0);
        }
        let poller = self.clone();
        let tick = self.periods.values().copied().fold(TICK, Duration::min).max(TICK / 10);
        self.dependencies.tasks.every("polling for cards", tick, move || poller.clone().round());
    }

    pub fn forget(&self) {
        self.polls.lock().clear();
    }

    pub async fn statuses(&self) -> Result<Vec<QueryStatus>> {
        let queries = self.queries().await?;
        let catalog = self.dependencies.catalogs.of(&self.shop);
        let now = Time::now();
        let status = |query: Query| {
            let card = catalog.read().polled.get(&query.id).filter(|card| card.expires_at > now).cloned();
            let last_poll = self.polls.lock().get(&query.id).cloned();
            QueryStatus { query, card, last_poll }
        };
        Ok(queries.into_iter().map(status).collect())
    }

    async fn queries(&self) -> Result<Vec<Query>> {
        let audience = self.dependencies.ranking.call("audience", Deadline::after(MINUTE), |ranking| {
            ranking.audience(&self.shop, limits::PAGE_SIZE)
        });
        Ok(queries(&self.settings, &audience.await?))
    }

    async fn round(self: Arc<Self>) -> Result<()> {
        let queries = self.queries().await?;
        let listed: HashSet<CardId> = queries.iter().map(|query| query.id).collect();
        let polls =
            stream::iter(self.due(queries, &listed)).map(|query| self.poll(query)).buffered(CONCURRENCY);
        let answers: Vec<_> = polls.collect().await;

        let changes = self.changes(&answers, &listed);
        if !changes.is_empty() {
            self.dependencies.directory.shop(&self.shop)?;
            self.dependencies.catalogs.write(&self.shop, changes).await?;
        }
        let polls = answers.into_iter().map(|(id, at, answer)| {
            count_polls(if answer.is_ok() { "answered" } else { "failed" }, 1);
            (id, Poll { at, error: answer.err().map(|error| error.message) })
        });
        self.polls.lock().extend(polls);
        Ok(())
    }

    /// Returns the due queries, the most overdue first, so that a slow search starves none.
    fn due(&self, queries: Vec<Query>, listed: &HashSet<CardId>) -> Vec<Query> {
        let mut polls = self.polls.lock();
        let now = Time::now();
        polls.retain(|id, _| listed.contains(id));
        let due_at = |query: &Query| {
            let period = self.periods[&query.theme];
            let poll = polls.get(&query.id)?;
            Some(poll.at + if poll.error.is_some() { period.min(RETRY) } else { period })
        };
        let mut due: Vec<_> = queries.into_iter().filter(|query| due_at(query) <= Some(now)).collect();
        due.sort_by_key(due_at);
        due.truncate(ROUND);
        due
    }

    async fn poll(&self, query: Query) -> Answer {
        let answer = async {
            let request =
                Request { max_bytes: REPLY_BYTES, ..Request::new(listed_url(&self.fetch, &query.url)?) };
            let request = request.with_headers(&self.settings.headers)?;
            let response = self.dependencies.fetcher.get(&self.fetch, &request).await?;
            if !response.status.is_success() {
                return Err(Error::unavailable(format!("the search answers {}", response.status)));
            }
            let settings = self.settings.clone();
            let landing = blocking(move || reply::read(&settings, &response.body)).await?;
            Ok(landing.map(|reply::Landing { url, product_count, product_ids }| PolledCard {
                theme: query.theme,
                interest: query.subject.interest.id,
                url,
                product_count,
                product_ids,
                expires_at: Time::now() + self.periods[&query.theme] + self.settings.keep,
            }))
        };
        let answer = answer.await;
        (query.id, Time::now(), answer)
    }

    /// Turns answers into changes. A failed poll changes nothing, so its card stays until it expires. A card
    /// that is no longer listed would not be dropped at zero products, so it goes at once.
    fn changes(&self, answers: &[Answer], listed: &HashSet<CardId>) -> Vec<Change> {
        let catalog = self.dependencies.catalogs.of(&self.shop);
        let now = Time::now();
        let stored = &catalog.read().polled;
        let gone = stored.iter().filter(|(id, card)| card.expires_at <= now || !listed.contains(*id));
        let mut cards: HashMap<CardId, Option<PolledCard>> = gone.map(|(id, _)| (*id, None)).collect();
        cards.extend(answers.iter().filter_map(|(id, _, answer)| Some((*id, answer.clone().ok()?))));
        cards.retain(|id, card| card.is_some() || stored.contains_key(id));
        cards.into_iter().map(|(id, card)| Change::Polled { id, card }).collect()
    }
}

fn count_polls(outcome: &'static str, count: u64) {
    metrics::counter!("vitrine_polls_total", "outcome" => outcome).increment(count);
}

/// A query's id, when its poll ended, and its card unless it has no products.
type Answer = (CardId, Time, Result<Option<PolledCard>>);

#[cfg(test)]
mod tests {
    use vitrine_domain::catalog::interest::{Facet, Interest};

    use super::*;

    #[test]
    fn queries_follow_the_audience_and_leave_out_what_a_template_cannot_name() {
        let shoes = Facet::Category(vec!["Shoes".into()]);
        let brand = Facet::Brand("A&B".into());
        let audience =
            [vec![Facet::Tag("gift".into())], vec![shoes.clone(), brand.clone()], vec![shoes], vec![brand]]
                .map(|facets| AudienceInterest {
                    interest: Arc::new(Interest::of(facets)),
                    label: String::new(),
                    share: 0.0,
                });
        let templates =
            [("new", "/s?c={category}&sort={theme}"), ("bestsellers", "/s?c={category}&b={brand}")];
        let templates = templates.map(|(slug, template)| (slug.into(), template.into())).into();
        let settings = PollerSettings { queries: templates, interests: 2, ..PollerSettings::default() };
        let urls: Vec<_> = queries(&settings, &audience).into_iter().map(|query| query.url).collect();
        assert_eq!(urls, ["/s?c=Shoes&b=A%26B", "/s?c=Shoes", "/s?c=Shoes&sort=new"]);
    }
}
