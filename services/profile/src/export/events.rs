//! The events table. It comes from the facts log, so each row is something that the reports have counted.

use foldhash::{HashMap, HashSet};
use vitrine_api::export::{ExportPage, ExportQuery, PAGE_ROWS, Row, cell};
use vitrine_catalog::Catalog;
use vitrine_domain::engagement::{Increment, IncrementKind, Slot, Sold};
use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::fact::{Fact, FactRecord};
use vitrine_domain::shopper::market::slug_of;
use vitrine_domain::{Error, ErrorKind, ProductKey, Result, ShopId, ShopperKey, Subject, Time};
use vitrine_log::{Entry, Positions, Scan, SeenFacts, Topic};
use vitrine_records::Durable;
use vitrine_runtime::blocking;

use crate::ProfileService;

/// A page ends after reading this much, even if little of it was asked for.
const READ_BYTES: usize = 32 << 20;

/// How far an export has come.
struct Cursor {
    position: Positions,
    seen: SeenFacts,
}

impl Cursor {
    fn read(words: &[u64], partitions: usize) -> Result<Self> {
        if words.len() != 3 * partitions {
            return Err(ExportQuery::bad_cursor());
        }
        let [position, events, parts] =
            [0, 1, 2].map(|nth| Positions(words[nth * partitions..][..partitions].into()));
        Ok(Self { position, seen: SeenFacts { events, parts } })
    }

    fn write(&self, partitions: u32) -> Vec<u64> {
        let lists = [&self.position, &self.seen.events, &self.seen.parts].into_iter();
        lists.flat_map(|list| (0..partitions).map(|partition| list.get(partition))).collect()
    }
}

/// Collects a page's facts, each with the time at which its event arrived.
struct Reader {
    shop: ShopId,
    /// The facts of a deleted shop of this name are still in the log.
    deleted_at: Option<Time>,
    query: ExportQuery,
    cursor: Cursor,
    facts: Vec<(Time, Fact)>,
    rows: usize,
    bytes: usize,
}

impl Reader {
    fn is_full(&self) -> bool {
        self.rows >= PAGE_ROWS || self.bytes >= READ_BYTES
    }

    fn take(&mut self, Entry { partition, offset, payload, .. }: Entry) -> Result<()> {
        self.cursor.position.advance(partition, offset + 1);
        self.bytes += payload.len();
        let records: Vec<FactRecord> = match Durable::decode(&payload) {
            // Ranking has not counted it either, and has put it among the rejects.
            Err(error) if error.kind == ErrorKind::Damaged => return Ok(()),
            decoded => decoded?,
        };
        for record in records {
            let is_new = record.is_of_event() && self.cursor.seen.insert(partition, &record);
            let arrived = record.arrived.filter(|arrived| Some(*arrived) > self.deleted_at);
            let Some(arrived) = arrived.filter(|_| is_new && record.shop == self.shop) else { continue };
            let is_asked_for = |fact: &Fact| {
                self.query.market.as_deref().is_none_or(|it| it == slug_of(&fact.increments.market))
            };
            for mut fact in record.facts.into_iter().filter(|fact| !fact.is_erased && is_asked_for(fact)) {
                fact.increments.lines.retain(|increment| self.query.covers(increment.day));
                self.rows += fact.increments.lines.len();
                self.facts.extend((!fact.increments.lines.is_empty()).then_some((arrived, fact)));
            }
        }
        Ok(())
    }
}

pub async fn page(service: &ProfileService, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
    let log = service.log.as_ref();
    let partitions = log.partitions(Topic::Facts);
    let start = log.start(Topic::Facts).await?;
    let head = log.head(Topic::Facts).await?;
    let cursor = match &query.cursor[..] {
        [] => Cursor { position: start.clone(), seen: SeenFacts::default() },
        words => Cursor::read(words, partitions as usize)?,
    };
    if !head.covers(&cursor.position) {
        return Err(ExportQuery::bad_cursor());
    }
    if !cursor.position.covers(&start) {
        let why = "some events since the export that is resumed have expired; start a new one";
        return Err(Error::new(ErrorKind::FailedPrecondition, why));
    }
    let mut scan = Scan::between(log, Topic::Facts, cursor.position.clone(), head.clone()).await?;
    let deleted_at = service.directory.deletions().get(shop).and_then(|deletion| deletion.finished_at);
    let mut reader =
        Reader { shop: shop.clone(), deleted_at, query, cursor, facts: Vec::new(), rows: 0, bytes: 0 };
    while !reader.is_full() {
        let Some(entries) = scan.next().await? else {
            reader.cursor.position = head.clone();
            break;
        };
        reader = blocking(move || {
            for entry in entries {
                if !reader.is_full() {
                    reader.take(entry)?;
                }
            }
            Ok(reader)
        })
        .await?;
    }
    let Reader { cursor, mut facts, .. } = reader;
    let erasures = erasures(service, shop, &facts).await?;
    let erased_orders = erased_orders(service, shop, &facts).await?;
    facts.retain(|(_, fact)| fact.order.is_none_or(|order| !erased_orders.contains(&order)));
    facts.retain(|(arrived, fact)| {
        let erasure = fact.shopper.and_then(|shopper| erasures.get(&shopper));
        erasure.is_none_or(|(erased_at, up_to)| fact.time.min(*arrived) > *erased_at || fact.origin > *up_to)
    });
    let catalog = service.catalogs.of(shop);
    let directory = service.directory.clone();
    let shop = shop.clone();
    let rows = blocking(move || {
        let of_fact = |(arrived, fact): &(Time, Fact)| {
            let order = fact.order.map(|order| directory.order_pseudonym(&shop, order));
            rows(fact, *arrived, &order.unwrap_or_default(), &catalog.read())
        };
        Ok(facts.iter().flat_map(of_fact).collect())
    });
    Ok(ExportPage {
        rows: rows.await?,
        cursor: cursor.write(partitions),
        is_last: cursor.position.covers(&head),
    })
}

/// Returns when each of the facts' erased shoppers was erased, and up to which origin.
async fn erasures(
    service: &ProfileService,
    shop: &ShopId,
    facts: &[(Time, Fact)],
) -> Result<HashMap<ShopperKey, (Time, Origin)>> {
    let shoppers: HashSet<ShopperKey> = facts.iter().filter_map(|(_, fact)| fact.shopper).collect();
    let shoppers = Vec::from_iter(shoppers);
    let stored = service.store.load(shop, &shoppers).await?;
    let erased = shoppers.into_iter().zip(stored).filter_map(|(shopper, stored)| {
        Some((shopper, (stored.profile.erased_at?, stored.profile.erased_up_to.unwrap_or(Origin::Import))))
    });
    Ok(erased.collect())
}

/// Returns the orders of erased buyers. An order's rows may be under a guest or a browser that was not erased. A
/// buyer without a key may have guessed the order's id, and so takes only their own rows.
async fn erased_orders(
    service: &ProfileService,
    shop: &ShopId,
    facts: &[(Time, Fact)],
) -> Result<HashSet<u64>> {
    let orders = Vec::from_iter(HashSet::from_iter(facts.iter().filter_map(|(_, fact)| fact.order)));
    let keys = Vec::from_iter(orders.iter().copied().map(ShopperKey::of_order));
    let records = service.store.load(shop, &keys).await?;
    let erased = orders.into_iter().zip(records).filter(|(_, record)| {
        let mut buyers = record.profile.order.iter().flat_map(|order| &order.buyers);
        buyers.any(|buyer| buyer.link.is_trusted && buyer.link.is_erased)
    });
    Ok(erased.map(|(order, _)| order).collect())
}

fn rows(fact: &Fact, arrived: Time, order: &str, catalog: &Catalog) -> Vec<Row> {
    let unlisted: HashMap<ProductKey, &str> =
        fact.unlisted.iter().map(|id| (ProductKey::of(id), &id[..])).collect();
    let product_id = |key: ProductKey| {
        let id = catalog.resolve(key).map(|(_, entry)| entry.id()).or_else(|| unlisted.get(&key).copied());
        id.map_or_else(|| key.placeholder(), String::from)
    };
    let market = &fact.increments.market;
    let currency = market.as_ref().map_or(catalog.table.currency, |market| market.currency);
    let row = |(index, increment): (usize, &Increment)| {
        let (kind, slot, sold) = match increment.kind {
            IncrementKind::Impression(slot) => ("impression", slot, None),
            IncrementKind::Click(slot) => ("click", slot, None),
            IncrementKind::View => ("view", Slot::default(), None),
            IncrementKind::AddToCart => ("add_to_cart", Slot::default(), None),
            IncrementKind::Sale { sold: Sold::NONE, .. } => return None,
            IncrementKind::Sale { sold, .. } if fact.kind == EventKind::Purchase && sold.orders <= 0 => {
                ("correction", Slot::default(), Some(sold))
            }
            IncrementKind::Sale { sold, .. } => (fact.kind.name(), Slot::default(), Some(sold)),
        };
        // The last increments of an add are those of its lines.
        let added = (index + fact.lines.len()).checked_sub(fact.increments.lines.len());
        let added =
            added.filter(|_| increment.kind == IncrementKind::AddToCart).map(|at| fact.lines[at].units);
        let (product, card) = match increment.subject {
            Subject::Product(product) => (Some(product), None),
            Subject::Card(card) => (None, Some(card)),
        };
        Some(Row::from([
            increment.time.to_string(),
            increment.day.to_string(),
            kind.into(),
            fact.shopper.map(ShopperKey::pseudonym).unwrap_or_default(),
            product.map(product_id).unwrap_or_default(),
            cell(card),
            cell(sold.map(|sold| sold.units).or(added.map(i64::from))),
            cell(sold.map(|sold| sold.orders)),
            cell(sold.map(|sold| sold.revenue)),
            cell(sold.and(currency).map(|currency| currency.code())),
            order.into(),
            increment.origin.is_trusted().to_string(),
            cell(fact.increments.contexts.first().filter(|_| increment.context.is_some())),
            cell(increment.context),
            cell(slot.row.map(|row| u32::from(row) + 1)),
            cell(Some(slot.position).filter(|position| *position > 0)),
            arrived.to_string(),
            slug_of(market).into(),
            cell(sold.and_then(Sold::known_margin)),
        ]))
    };
    fact.increments.lines.iter().enumerate().filter_map(row).collect()
}
