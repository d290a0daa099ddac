//! A small shop for the stages' unit tests. Product number 3 has the id and the title `p3`.

use std::sync::Arc;

use typed_arena::Arena;
use vitrine_catalog::Table;
use vitrine_domain::catalog::facet_key::FacetId;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::summary::{ProductSummary, Texts};
use vitrine_domain::catalog::theme::{Theme, ThemeKind};
use vitrine_domain::engagement::Calendar;
use vitrine_domain::merchandising::{Action, Merchandising, ResolvedDocument, Rule, Segment, Target};
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::label::{Label, Part, Role};
use vitrine_domain::page::titles::Titles;
use vitrine_domain::shopper::profile::History;
use vitrine_domain::snapshot::learned::{Split, Tree};
use vitrine_domain::snapshot::shelf::{CollectionCard, Listing, Shelf, Sketch, ThemeMembers};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, InterestId, ProductKey, ProductNo, Time};
use vitrine_relevance::Candidate;

use super::exploration::Exploration;
use super::inputs::Inputs;
use crate::products::Products;
use crate::rules::{ActiveRules, Filters, Occasion, RuleIndex};
use crate::settings::Variety;

pub const NOW: Time = Time(1_800_000_000_000);

pub struct Shop {
    pub request: PageRequest,
    pub shelf: Shelf,
    pub signals: Signals,
    pub sellable: Sellable,
    pub document: Merchandising,
}

impl Shop {
    /// Every product is sellable, and the request is for `carousels` rows of 4.
    pub fn new(products: u32, carousels: usize) -> Self {
        let no_members =
            |theme| ThemeMembers { theme, members: Default::default(), bit: None, top_products: Vec::new() };
        let shelf = Shelf {
            listings: (0..products).map(listing).collect(),
            slots: (0..products).collect(),
            by_key: (0..products).map(|no| (key(no), no)).collect(),
            themes: Theme::built_in().map(no_members).into(),
            ..Shelf::default()
        };
        let mut shop = Self {
            request: PageRequest { carousels, slots: 4, ..PageRequest::default() },
            shelf,
            signals: Signals::default(),
            sellable: Sellable((0..products as usize).collect()),
            document: Merchandising::default(),
        };
        shop.set_theme(ThemeKind::Range, 0..products);
        shop
    }

    /// Gives the shop a model that changes no score, so that it is not young.
    pub fn with_a_model(mut self) -> Self {
        let tree = Tree { splits: [Split { feature: 0, above: 0 }; Tree::DEPTH], leaves: [[0; 32]; 2] };
        Arc::make_mut(&mut self.signals.learned).trees.push(tree);
        self
    }

    pub fn set_theme(&mut self, kind: ThemeKind, products: impl IntoIterator<Item = u32>) {
        let theme = &mut self.shelf.themes[kind as usize];
        theme.top_products = products.into_iter().map(ProductNo).collect();
        theme.members = Arc::new(theme.top_products.iter().map(|no| no.index()).collect());
    }

    /// Adds a card for a new interest that holds exactly these products.
    pub fn add_card(&mut self, label: &str, audience: f32, products: &[u32]) {
        let index = self.shelf.cards.len() as u32;
        let interest = InterestId(key(1_000 + index).0);
        for no in products {
            let listing = &mut self.shelf.listings[*no as usize];
            listing.interests.push(interest);
            listing.public_interest_count += 1;
            listing.sketch = Sketch::of(listing.interests.iter().map(|interest| interest.0));
        }
        self.shelf.cards.push(CollectionCard {
            id: CardId(index.into()),
            theme: ThemeKind::Range as u16,
            interest,
            label: Arc::new(Label {
                parts: vec![Part {
                    facet: FacetId(interest.0),
                    role: Role::Category(None),
                    text: label.into(),
                }],
                ancestors: Vec::new(),
                fingerprint: interest.0,
            }),
            is_offered: true,
            department: Default::default(),
            url: Box::default(),
            product_count: products.len() as u32,
            performance: 1.0,
            audience,
            top_products: products.iter().copied().map(ProductNo).collect(),
            sketch: Sketch::of(products.iter().map(|no| key(*no).0)),
            polled_until: None,
        });
        self.shelf.by_interest.insert(interest, index..index + 1);
        self.shelf.audience_cards.push(index);
    }

    /// Adds a rule for one product, with an id such as `Pin-3`.
    pub fn add_rule(&mut self, action: Action, product: u32) -> &mut Rule {
        let target = Target::Product(format!("p{product}"));
        self.document.rules.push_mut(Rule::new(format!("{action:?}-{product}"), action, target))
    }

    /// Gives the first products these scores, so that a product's rank is its number.
    pub fn candidates(&self, scores: &[f32]) -> Vec<Candidate<'_>> {
        let scored = |(listing, score): (_, &f32)| {
            let mut candidate = Candidate::new(listing, None);
            candidate.score = *score;
            candidate
        };
        self.shelf.listings.iter().zip(scores).map(scored).collect()
    }

    pub fn with_inputs<T>(&self, test: impl FnOnce(&Inputs) -> T) -> T {
        let resolved = ResolvedDocument::new(1, self.document.clone(), &Calendar::of("UTC").unwrap());
        let index = RuleIndex::new(Arc::new(resolved), Arc::default(), &self.shelf, &Table::default());
        let products =
            Products { shelf: &self.shelf, table: &Table::default(), market: None, tail: &Arena::new() };
        let filters = Filters::new(&[], &[], products, &History::default());
        let occasion = Occasion { segment: Segment::default(), now: NOW, locale: "", arm: None, filters };
        let rules = ActiveRules::new(&index, &self.request, &History::default(), occasion);
        test(&Inputs {
            request: &self.request,
            variety: Variety::default(),
            shelf: &self.shelf,
            view: None,
            products,
            signals: &self.signals,
            sellable: &self.sellable,
            titles: Titles::default(),
            landing_url: "/c?card={id}",
            exploration: Exploration::new(&self.signals.engagement, None, NOW),
            sealer: None,
            rules: Some(&rules).filter(|_| self.document != Merchandising::default()),
            now: NOW,
        })
    }
}

pub fn key(product: u32) -> ProductKey {
    ProductKey::of(&format!("p{product}"))
}

pub fn numbers(candidates: &[Candidate]) -> Vec<u32> {
    candidates.iter().map(|candidate| candidate.listing.no.0).collect()
}

pub fn rounded(value: f32) -> f32 {
    (value * 1e3).round() / 1e3
}

fn listing(no: u32) -> Listing {
    let id = format!("p{no}");
    let text = Texts { id: &id, title: &id, ..Texts::default() }.into();
    Listing {
        no: ProductNo(no),
        themes: None,
        groups: [0; 2],
        sketch: Sketch::default(),
        title: Default::default(),
        descriptors: Default::default(),
        interests: Default::default(),
        public_interest_count: 0,
        summary: Some(Arc::new(ProductSummary { text, ..ProductSummary::default() })),
    }
}
