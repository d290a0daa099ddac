//! Generates the impressions and clicks that led to views, which reports are made of.

use std::collections::VecDeque;
use std::time::Duration;

use rand::RngExt;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::engagement::Context;
use vitrine_domain::page::RowKind::{self, *};
use vitrine_domain::shopper::event::{Event, EventKind, Item};
use vitrine_domain::time::days;
use vitrine_domain::{CardId, Time};

use crate::kinds::Kind;
use crate::preferences::{any_kind, skewed};
use crate::product::Product;
use crate::shop::{RngStream, SeededRng, Shop};

const MEASURED: Duration = days(28);
/// The share of the views in the measured days that come from a listing.
const SHARE: f64 = 0.4;
/// A history with more events than this gets no further listings, so that they do not slow its import.
const MAX_EVENTS: f64 = 30_000.0;
/// An add to cart follows its view within this many clicks by other shoppers.
const REMEMBERED_CLICKS: usize = 64;
const ROW_CARDS: usize = 10;
const GRID_CARDS: usize = 24;
const PAGES: [[RowKind; 5]; 4] = [
    [PickedForYou, KeepShopping, Collections, Bestsellers, Trending],
    [KeepShopping, PickedForYou, BecauseYouViewed, Collections, BuyAgain],
    [PickedForYou, BecauseYouViewed, Interest, Collections, BoughtWith],
    [Popular, Collections, Bestsellers, Trending, Interest],
];

pub struct Listings<S> {
    shop: Shop,
    rng: SeededRng,
    make_token: S,
    /// The latest views that came from a listing.
    clicks: VecDeque<Event>,
    /// The impressions and clicks that led to the current view.
    before: Vec<Event>,
}

impl<S: FnMut(&Context, Option<u8>) -> String> Listings<S> {
    pub fn new(shop: Shop, make_token: S) -> Self {
        Self {
            shop,
            rng: shop.rng(RngStream::Listings, 0),
            make_token,
            clicks: VecDeque::new(),
            before: Vec::new(),
        }
    }

    /// Returns the event, preceded by any impressions and clicks that led to it.
    pub fn attribute(&mut self, mut event: Event) -> impl Iterator<Item = Event> + use<S> {
        let chance = SHARE.min(SHARE * MAX_EVENTS / self.shop.size.events as f64);
        match event.kind {
            _ if event.time < Some(self.shop.now - MEASURED) => {}
            EventKind::View if self.rng.random_bool(chance) => self.lead_to(&mut event),
            EventKind::AddToCart => {
                let is_its_view = |view: &&Event| {
                    view.visitor_id == event.visitor_id
                        && view.items[0].product_id == event.items[0].product_id
                };
                let token = self.clicks.iter().find(is_its_view).map(|view| view.attribution_token.clone());
                event.attribution_token = token.unwrap_or_default();
            }
            _ => {}
        }
        std::mem::take(&mut self.before).into_iter().chain([event])
    }

    fn lead_to(&mut self, view: &mut Event) {
        let product = Product::find(&self.shop, &view.items[0].product_id).expect("the shop made the event");
        let info = product.kind.info();
        let context = match self.rng.random_range(0..10) {
            0 => Context::of_listing(&format!("{} > {}", info.department.name(), info.category), ""),
            1 => Context::of_listing("", info.noun),
            _ => match self.browse_home(view, &product) {
                Some(card) => Context::Card(card),
                None => return,
            },
        };
        let items = self.products(Some(product.kind), GRID_CARDS, view.time);
        let shown = self.show(view, &context, None, items, Some(Item::of(Product::id(product.number))));
        self.open(view, shown);
    }

    /// Simulates a shopper who scrolls some way and clicks a card. Returns the card if it is a collection's.
    fn browse_home(&mut self, view: &mut Event, product: &Product) -> Option<CardId> {
        let page = PAGES[self.rng.random_range(0..PAGES.len())];
        let chosen = skewed(&mut self.rng, page.len());
        let card = card_of(product.kind);
        let deepest = chosen.max(skewed(&mut self.rng, page.len()));
        for (row, kind) in page.into_iter().enumerate().take(deepest + 1) {
            let (items, wanted) = if kind == Collections {
                let cards = (0..ROW_CARDS).map(|_| card_item(card_of(any_kind(&self.shop, &mut self.rng))));
                (cards.collect(), card_item(card))
            } else {
                (self.products(None, ROW_CARDS, view.time), Item::of(Product::id(product.number)))
            };
            let context = Context::Carousel(kind);
            let click = self.show(view, &context, Some(row as u8), items, (row == chosen).then_some(wanted));
            if kind == Collections {
                self.before.extend(click);
            } else {
                self.open(view, click);
            }
        }
        (page[chosen] == Collections).then_some(card)
    }

    fn products(&mut self, kind: Option<Kind>, count: usize, time: Option<Time>) -> Vec<Item> {
        let Self { shop, rng, .. } = self;
        let popular = |_| {
            let kind = kind.unwrap_or_else(|| any_kind(shop, rng));
            Product::at(shop, kind, skewed(rng, Product::count(shop, kind)))
        };
        let published = (0..count).map(popular).filter(|product| Some(product.published_at) <= time);
        published.map(|product| Item::of(Product::id(product.number))).collect()
    }

    /// Notes an impression of as many items as the shopper saw, and returns the click on `wanted`.
    fn show(
        &mut self,
        view: &Event,
        context: &Context,
        row: Option<u8>,
        candidates: Vec<Item>,
        wanted: Option<Item>,
    ) -> Option<Event> {
        let mut items: Vec<Item> = Vec::new();
        for item in candidates {
            if wanted.as_ref() != Some(&item) && !items.contains(&item) {
                items.push(item);
            }
        }
        // The lower of two draws is used, since clicks fall away with position faster than impressions.
        let index = [(); 2].map(|()| skewed(&mut self.rng, items.len().max(1))).into_iter().min()?;
        let seen = (index + 1).max(3 + skewed(&mut self.rng, items.len().max(1))).min(items.len().max(1));
        let is_clicked = wanted.is_some();
        items.splice(index..index, wanted);
        items.truncate(seen);
        items.iter_mut().zip(1..).for_each(|(item, position)| item.position = position);
        let attribution_token = (self.make_token)(context, row);
        let event = |kind, items| Event {
            time: view.time,
            attribution_token: attribution_token.clone(),
            ..Event::new(kind, view.visitor_id.clone(), items)
        };
        let click = is_clicked.then(|| event(EventKind::Click, vec![items[index].clone()]));
        self.before.extend((!items.is_empty()).then(|| event(EventKind::Impression, items)));
        click
    }

    /// Gives the view the click's token and position, since a view with a
    /// token counts as its listing's click.
    fn open(&mut self, view: &mut Event, click: Option<Event>) {
        let Some(click) = click else { return };
        view.items = click.items;
        view.attribution_token = click.attribution_token;
        self.clicks.truncate(REMEMBERED_CLICKS);
        self.clicks.push_front(view.clone());
    }
}

fn card_of(kind: Kind) -> CardId {
    let info = kind.info();
    CardId::new(
        "bestsellers",
        Facet::Category(vec![info.department.name().into(), info.category.into()]).id(),
    )
}

fn card_item(card: CardId) -> Item {
    Item { card: Some(card), ..Item::of("") }
}
