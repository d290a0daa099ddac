//! The tables of profiles and of experiments, which come from a scan of the profile store.

use std::sync::Arc;

use vitrine_api::export::{ExportPage, ExportQuery, PAGE_ROWS, Row, Table, cell};
use vitrine_catalog::ShopCatalog;
use vitrine_domain::engagement::Calendar;
use vitrine_domain::engagement::experiment::Enrolment;
use vitrine_domain::merchandising::ResolvedDocument;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::{History, Profile};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Result, ShopId, ShopperKey, Time};
use vitrine_runtime::blocking;

use crate::store::PARTS;
use crate::{ProfileService, view};

const INTERESTS: usize = 5;
/// A page ends after this many records, even if few of them were asked for.
const READ_RECORDS: usize = 100_000;

struct Writer {
    query: ExportQuery,
    calendar: Calendar,
    catalog: ShopCatalog,
    resolved: Option<Arc<ResolvedDocument>>,
    /// An export that is resumed leaves out the profiles that have not changed since.
    since: Time,
}

/// A cursor has the next part, the time since which profiles are wanted, and the time at which the scan began.
pub async fn page(service: &ProfileService, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
    let now = Time::now().0 as u64;
    let (mut part, since, began) = match query.cursor[..] {
        [] => (0, 0, now),
        [0, since, _] => (0, since, now),
        [part, since, began] if part < PARTS.into() => (part as u16, since, began),
        _ => return Err(ExportQuery::bad_cursor()),
    };
    let writer = Arc::new(Writer {
        query,
        calendar: Calendar::of(&service.directory.shop(shop)?.time_zone)?,
        catalog: service.catalogs.of(shop),
        resolved: service.directory.resolved_document(shop),
        // An event may be folded some time after it has arrived.
        since: Time(since as i64) - HOUR,
    });
    let mut rows = Vec::new();
    let mut read = 0;
    while part < PARTS && rows.len() < PAGE_ROWS && read < READ_RECORDS {
        let profiles = service.store.scan(shop, part).await?;
        read += profiles.len();
        part += 1;
        if !profiles.is_empty() {
            let writer = writer.clone();
            let write =
                move || Ok(Vec::from_iter(profiles.iter().flat_map(|(key, it)| writer.rows(*key, it))));
            rows.extend(blocking(write).await?);
        }
    }
    let is_last = part == PARTS;
    Ok(ExportPage {
        rows,
        cursor: if is_last { vec![0, began, 0] } else { vec![part.into(), since, began] },
        is_last,
    })
}

impl Writer {
    fn rows(&self, shopper: ShopperKey, profile: &Profile) -> Vec<Row> {
        if profile.is_anonymous || profile.changed_at() < self.since {
            return Vec::new();
        }
        match self.query.table {
            Table::Profiles => Vec::from_iter(self.profile(shopper, profile)),
            _ => profile.engagement.enrolments.iter().filter_map(|it| self.enrolment(shopper, it)).collect(),
        }
    }

    fn profile(&self, shopper: ShopperKey, profile: &Profile) -> Option<Row> {
        let History { entries, traits, .. } = &profile.history;
        let last_seen = entries.last().map(|entry| entry.time);
        let dated = last_seen.or((!traits.is_empty()).then(|| profile.changed_at()));
        dated.filter(|time| self.query.covers(self.calendar.day(*time)))?;
        let count = |kind| entries.iter().filter(|entry| entry.kind == kind).count().to_string();
        let interests = view::interests(entries, &self.catalog.read(), Time::now());
        let labels: Vec<_> = interests.into_iter().take(INTERESTS).map(|interest| interest.label).collect();
        Some(Row::from([
            shopper.pseudonym(),
            profile.is_user.to_string(),
            cell(entries.first().map(|entry| entry.time)),
            cell(last_seen),
            count(EventKind::View),
            count(EventKind::AddToCart),
            count(EventKind::Purchase),
            labels.join(" | "),
            cell((!traits.is_empty()).then(|| traits.to_json())),
        ]))
    }

    fn enrolment(&self, shopper: ShopperKey, enrolment: &Enrolment) -> Option<Row> {
        let Enrolment { assignment, since, outcome, .. } = enrolment;
        let mut experiments = self.resolved.iter().flat_map(|resolved| &resolved.document.experiments);
        let experiment = experiments.find(|it| it.started_at == Some(assignment.experiment));
        let arm = experiment.and_then(|experiment| experiment.arms.get(usize::from(assignment.arm)));
        self.query.covers(self.calendar.day(*since)).then(|| {
            Row::from([
                cell(experiment.map(|experiment| &experiment.id)),
                assignment.experiment.to_string(),
                arm.map_or_else(|| assignment.arm.to_string(), |arm| arm.id.clone()),
                shopper.pseudonym(),
                since.to_string(),
                outcome.clicked.to_string(),
                outcome.orders.to_string(),
                outcome.revenue.to_string(),
                cell(self.catalog.read().table.currency.map(|currency| currency.code())),
            ])
        })
    }
}
