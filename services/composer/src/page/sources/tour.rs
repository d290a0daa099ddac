//! A tour of a shop that has little history. It differs between visitors, so that the shop learns about all its
//! range.

use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing};
use vitrine_domain::{InterestId, ProductNo};
use vitrine_relevance::{CatalogView, UserFeatures};

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

/// A visitor's draw takes up to this share off a category's score.
const VARIETY: f32 = 0.55;
/// No more products than this are tried as anchors.
const TRIED_ANCHORS: usize = 40;

/// A product whose row would be "More like" it.
pub struct Anchor<'a> {
    pub listing: &'a Listing,
    /// The row's products, with the anchor itself.
    pub products: Vec<ProductNo>,
}

/// Returns whether nothing is known that could order the page for this visitor.
pub fn is_due(inputs: &Inputs, user: &UserFeatures) -> bool {
    inputs.is_young() && user.history.is_empty()
}

/// Returns the shop's main categories, with the larger ones likelier to come first. One whose parts could fill
/// several rows comes last, since its own row would rule them all out.
pub fn categories(inputs: &Inputs) -> impl Iterator<Item = InterestId> {
    let cards = inputs.shelf.main_categories.iter().map(|index| &inputs.shelf.cards[*index as usize]);
    let large = cards.clone().filter(|card| card.product_count as usize >= inputs.slots());
    let parents = Vec::from_iter(large.filter_map(|card| card.label.ancestors.last()));
    let draw = |card: &CollectionCard| {
        let subject = card.label.subject().map(|part| part.facet);
        let is_divided = parents.iter().filter(|parent| Some(***parent) == subject).count() > 1;
        let chance = 1.0 - VARIETY * inputs.exploration.uniform(card.interest.0);
        (is_divided, card.audience.sqrt() * card.performance * chance, card.interest)
    };
    let mut drawn = Vec::from_iter(cards.map(draw));
    drawn.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    drawn.into_iter().map(|(.., interest)| interest)
}

/// Adds a row's worth of a list: its first products, or on a tour those from this visitor's place in it.
pub fn emit_list(pool: &mut GatedPool, inputs: &Inputs, user: &UserFeatures, products: &[ProductNo]) {
    if is_due(inputs, user) {
        // Half as many again make up for other colours of a style, and for what other rows take.
        pool.emit_first(inputs.row_with_spares() * 3 / 2, inputs.exploration.rotated(products));
    } else {
        pool.emit_first(inputs.row_with_spares(), products.iter().copied());
    }
}

/// Finds up to `count` products that each have a row of others like them, and none in common. A shopper with
/// a history would take such a row to be about something of theirs, so they get one only for lack of a category.
pub fn anchors<'a>(
    pool: &mut GatedPool<'a>,
    inputs: &Inputs<'a>,
    user: &UserFeatures,
    count: usize,
) -> Vec<Anchor<'a>> {
    let mut anchors: Vec<Anchor> = Vec::new();
    let Some(range) =
        inputs.shelf.theme(ThemeKind::Range).filter(|_| inputs.is_young() && count > 0 && inputs.rows() > 1)
    else {
        return anchors;
    };
    for no in inputs.exploration.rotated(&range.top_products).take(TRIED_ANCHORS) {
        let gate = pool.catalog();
        let suits = |it: &&Listing| {
            (user.history.is_empty() || it.groups[0] == 0)
                && gate.admits(no)
                && pool.departments.admit(it.descriptors.department)
        };
        let Some(listing) = gate.listing(no).filter(suits) else { continue };
        let products: Vec<ProductNo> =
            inputs.signals.similarity.like(no).take(inputs.row_with_spares()).collect();
        let overlaps = anchors.iter().any(|other| {
            other.products.contains(&no)
                || inputs.summary(other.listing).title() == inputs.summary(listing).title()
        });
        if products.len() > inputs.shortest_row() && !overlaps {
            pool.emit_first(products.len(), products.iter().copied());
            anchors.push(Anchor { listing, products });
        }
        // A tour has a spare, since other rows may take the products of one.
        if anchors.len() == count + usize::from(user.history.is_empty()) {
            break;
        }
    }
    anchors
}
