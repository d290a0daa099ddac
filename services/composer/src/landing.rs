//! A card's landing list: the cards service finds its products, and the page's pipeline orders them.

use vitrine_api::Deadline;
use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_domain::engagement::Context;
use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::landing::{Landing, LandingRequest};
use vitrine_domain::time::MINUTE;
use vitrine_domain::{ProductNo, Result, limits};

use crate::fan_out::no_stock;
use crate::page::inputs::Inputs;
use crate::page::visit::Visit;
use crate::page::{personal, warnings};
use crate::service::ComposerService;
use crate::view::with_criteria;

/// A shopper's page is chosen from this many more of the list's best products than it shows.
const SPARE_PRODUCTS: usize = 200;

impl ComposerService {
    pub(crate) async fn compose_landing(&self, request: LandingRequest) -> Result<Landing> {
        let size = limits::page_size("page_size", request.page_size)?;
        let page = &request.page;
        page.check()?;
        let cursor = &page.cursor;
        let mut query = BrowseRequest {
            card: request.card,
            locale: page.locale.clone(),
            segment: Segment::default(),
            criteria: page.criteria.clone(),
            left_out: cursor.shown().collect(),
            is_by_number: cursor.is_full(),
            after: cursor.after,
            count: size + if page.shopper.is_some() { SPARE_PRODUCTS } else { 1 },
        };
        let hides_by_audience =
            self.directory.resolved_document(&page.shop).is_some_and(|it| it.hides_by_audience);
        if hides_by_audience || page.exclude_purchased {
            let of_shopper = |inputs: &Inputs, visit: &Visit| {
                query.segment = inputs.rules.map_or_else(
                    || Segment { is_unknown: true, ..Segment::default() },
                    |rules| rules.segment.clone(),
                );
                query.left_out.extend(visit.excluded.iter().filter_map(|key| inputs.products.number(*key)));
            };
            self.with_inputs(page, None, of_shopper).await?.output.ok_or_else(no_stock)?;
        }
        let found =
            self.legs.cards.call("browse", Deadline::after(MINUTE), |cards| cards.browse(&page.shop, query));
        let found = found.await?;
        let outcome =
            self.with_inputs(page, None, |inputs, visit| landing(inputs, visit, found, size)).await?;
        outcome.output.ok_or_else(no_stock)
    }
}

fn landing(inputs: &Inputs, visit: &Visit, found: CollectionPage, size: usize) -> Landing {
    let CollectionPage { card, mut products, picked } = found;
    let cursor = &inputs.request.cursor;
    let others = products.get_mut(picked..).filter(|_| !cursor.is_full()).unwrap_or_default();
    if let Some(scores) = personal::scores(inputs, visit, others) {
        personal::sort(others, &scores, |no: &ProductNo| Some(*no));
    }
    let has_more = products.len() > size;
    products.truncate(size);
    let next = match cursor.is_full() {
        true => cursor.then_after(products.last().copied()),
        false => cursor.then(products.iter().copied(), std::iter::empty()),
    };
    let listings = products.iter().filter_map(|no| inputs.products.listing(*no));
    let products: Vec<_> = listings.map(|listing| inputs.summary(listing)).collect();
    let sealer = inputs.sealer.as_ref().filter(|_| !products.is_empty());
    Landing {
        attribution_token: sealer.map(|it| it.seal(&Context::Card(card.id), None)).unwrap_or_default(),
        card: with_criteria(card, inputs.request),
        products,
        next: has_more.then_some(next),
        warnings: warnings::of_list(inputs, "cart"),
    }
}
