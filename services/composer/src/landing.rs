//! A card's landing list: the cards service finds its products, and the page's pipeline orders them.

use vitrine_api::Deadline;
use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_domain::engagement::Context;
use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::landing::{Landing, LandingRequest};
use vitrine_domain::page::list::{List, ListKind};
use vitrine_domain::time::MINUTE;
use vitrine_domain::{CardId, ProductNo, Result, limits};

use crate::fan_out::no_stock;
use crate::page::arrange::Arrangement;
use crate::page::inputs::Inputs;
use crate::page::visit::Visit;
use crate::page::{personal, warnings};
use crate::service::ComposerService;
use crate::view::with_criteria;

/// A page that the shopper or a rule reorders is chosen from this many more of the list's best products than it shows.
const SPARE_PRODUCTS: usize = 200;

impl ComposerService {
    pub(crate) async fn compose_landing(
        &self,
        LandingRequest { mut page, card, page_size }: LandingRequest,
    ) -> Result<Landing> {
        let size = limits::page_size("page_size", page_size)?;
        page.list = List { kind: ListKind::Landing, context: Context::Card(card) };
        let gathered = self.gather(&page, None).await?.output.ok_or_else(no_stock)?;
        let query = self.pipeline.run(&gathered, &page, |inputs, visit| query(inputs, visit, card, size))?;
        let found =
            self.legs.cards.call("browse", Deadline::after(MINUTE), |cards| cards.browse(&page.shop, query));
        let found = found.await?;
        let mut landing =
            self.pipeline.run(&gathered, &page, |inputs, visit| landing(inputs, visit, found, size))?;
        self.add_attributes(&page, landing.products.iter_mut().collect(), &mut landing.warnings).await?;
        Ok(landing)
    }
}

fn query(inputs: &Inputs, visit: &Visit, card: CardId, size: usize) -> BrowseRequest {
    let request = inputs.request;
    let cursor = &request.cursor;
    let excluded = visit.excluded.iter().filter_map(|key| inputs.products.number(*key));
    let arrangement = Arrangement::of(inputs, visit, &request.list, size).filter(|_| !cursor.is_full());
    // The cards service may have rules that are not compiled here yet, and then every audience's hides apply.
    let unknown = || Segment { is_unknown: true, ..Segment::default() };
    BrowseRequest {
        card,
        locale: request.locale.clone(),
        segment: inputs.rules.map_or_else(unknown, |rules| rules.segment.clone()),
        criteria: request.criteria.clone(),
        left_out: cursor.shown().chain(excluded).collect(),
        is_by_number: cursor.is_full(),
        after: cursor.after,
        count: size + if visit.is_known || arrangement.is_some() { SPARE_PRODUCTS } else { 1 },
        promoted: arrangement.map(|it| it.promoted()).unwrap_or_default(),
    }
}

fn landing(inputs: &Inputs, visit: &Visit, found: CollectionPage, size: usize) -> Landing {
    let CollectionPage { card, mut products, picked } = found;
    let PageRequest { cursor, list, .. } = inputs.request;
    if !cursor.is_full() {
        let mut others = products.split_off(picked.min(products.len()));
        if let Some(scores) = personal::scores(inputs, visit, &others) {
            personal::sort(&mut others, &scores, |no: &ProductNo| Some(*no));
        }
        if let Some(arrangement) = Arrangement::of(inputs, visit, list, size) {
            others = arrangement.apply(others, |no| Some(*no));
        }
        products.extend(others);
    }
    let has_more = products.len() > size;
    products.truncate(size);
    let next = match cursor.is_full() {
        true => cursor.then_after(products.last().copied()),
        false => cursor.then(products.iter().copied(), std::iter::empty()),
    };
    let listings = products.iter().filter_map(|no| inputs.products.listing(*no));
    let products: Vec<_> = listings.map(|listing| inputs.summary(listing)).collect();
    Landing {
        attribution_token: inputs.token(&list.context, products.is_empty()),
        card: with_criteria(card, inputs.request),
        products,
        next: has_more.then_some(next),
        warnings: warnings::of_list(inputs, "cart"),
    }
}
