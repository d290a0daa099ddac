//! What the engagement counters need of an event: its day, its listing and its positions.

mod cards;

use std::sync::Arc;

use vitrine_catalog::Catalog;
use vitrine_directory::Directory;
use vitrine_directory::attribution::{Opener, Rejection};
use vitrine_domain::engagement::{Calendar, Cell, Measurement, Showing};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shopper::event::{Event, EventKind, Item};
use vitrine_domain::{Error, ProductKey, Result, ShopId, Subject, Time};

use self::cards::KnownCards;
use crate::guard::dropped;

pub struct Measurer {
    calendar: Calendar,
    settings: Arc<ShopSettings>,
    opener: Opener,
    /// The start time of the running experiment, if any.
    experiment: Option<Time>,
    cards: KnownCards,
}

impl Measurer {
    /// Returns `None` for a shop that does not record engagement.
    pub fn of(directory: &Directory, shop: &ShopId, now: Time) -> Result<Option<Self>> {
        let settings = directory.shop(shop)?;
        if !settings.record_engagement {
            return Ok(None);
        }
        let resolved = directory.resolved_document(shop);
        let experiment = resolved.as_ref().and_then(|it| it.document.running_experiment()?.started_at);
        Ok(Some(Self {
            experiment,
            cards: KnownCards::new(resolved),
            calendar: Calendar::of(&settings.time_zone)?,
            opener: directory.opener(shop, now),
            settings,
        }))
    }

    pub fn measure(&self, catalog: &Catalog, event: &Event, time: Time) -> Result<Measurement> {
        let showing = self.showing(event)?;
        let has_cells = event.kind.is_exposure() || (event.kind == EventKind::View && showing.is_some());
        let cells =
            event.items.iter().filter(|_| has_cells).map(|item| cell(catalog, &self.cards, item, event));
        let day = match event.market.as_str() {
            "" => self.calendar.day(time),
            market => self.settings.calendar(market)?.day(time),
        };
        Ok(Measurement { day, showing, cells: cells.collect(), experiment: self.experiment })
    }

    /// An order is credited by what was added to the cart, and so needs no token.
    fn showing(&self, event: &Event) -> Result<Option<Showing>> {
        if event.attribution_token.is_empty() || event.kind.is_of_an_order() {
            return Ok(None);
        }
        let reason = match self.opener.open(&event.attribution_token) {
            Ok(showing) => return Ok(Some(showing)),
            Err(Rejection::Preview) => {
                return Err(dropped("preview", Error::invalid("the token is a preview's")));
            }
            Err(Rejection::Expired) => "expired",
            Err(Rejection::Invalid) => "invalid",
        };
        metrics::counter!("vitrine_attribution_tokens_rejected_total", "reason" => reason).increment(1);
        Ok(None)
    }
}

/// A collection card's picture is not an impression of the product on it.
fn cell(catalog: &Catalog, cards: &KnownCards, item: &Item, event: &Event) -> Cell {
    if let Some(card) = item.card.filter(|_| event.kind.is_exposure()) {
        return Cell {
            subject: Subject::Card(card),
            position: item.position,
            listed: cards.contains(catalog, card, &event.market),
            is_excess: false,
        };
    }
    let named = ProductKey::of(&item.product_id);
    let listed = catalog.resolve(named).map(|(_, entry)| entry.key);
    Cell {
        subject: Subject::Product(listed.unwrap_or(named)),
        position: item.position,
        listed: listed.is_some(),
        is_excess: false,
    }
}
