//! What a valid document asks for and shoppers do not get. The shop may change, so none of it stops a save.

use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use vitrine_api::Deadline;
use vitrine_api::cards::{BrowseRequest, SelectionQuery};
use vitrine_domain::engagement::experiment::Experiment;
use vitrine_domain::engagement::{Calendar, Mixcard};
use vitrine_domain::merchandising::{
    Action, Audience, Merchandising, Named, NamedInterest, Pairing, Preview, PreviewRequest, Problems,
    ResolvedDocument, Rule, Source, Target, find, index_of, or_home, unknown,
};
use vitrine_domain::page::list::ListKind;
use vitrine_domain::page::{PageRequest, RowKind};
use vitrine_domain::{CardId, InterestId, Result, ShopId, Time};

use crate::call::{Call, ask};

/// This leaves time to answer the caller when a service hangs.
const PATIENCE: Duration = Duration::from_secs(10);

/// Leaves out the warnings that need a service which is down.
pub async fn warnings(call: &Call, shop: &ShopId, document: &Merchandising) -> Problems {
    let call = &Call { deadline: Deadline::after(PATIENCE).with_time_to_spare(), ..call.clone() };
    let (markets, unknown, empty, hidden, page) = tokio::join!(
        unknown_markets(call, shop, document),
        unknown_targets(call, shop, document),
        empty_collections(call, shop, document),
        hidden_collections(call, shop, document),
        home_page(call, shop, document),
    );
    let unknown = unknown.unwrap_or_default();
    let (of_rules, of_collections): (Vec<_>, Vec<_>) =
        unknown.iter().partition(|it| !it.starts_with("collections"));
    let lacking = "nothing in the shop matches it yet";
    let mut warnings = Problems::default();
    let for_filter = "nothing in the shop matches it yet; a filter sees only public facets, and tags are private until published";
    for field in &of_rules {
        warnings.add(field, if field.ends_with(".filter") { for_filter } else { lacking });
    }
    markets.iter().flatten().for_each(|field| warnings.add(field, "the shop has no such market yet"));
    if let Ok(Some(preview)) = page {
        unplaced_pins(&mut warnings, document, &preview);
        misplaced_mixcards(&mut warnings, document, &preview);
    }
    let empty = empty.unwrap_or_default();
    for index in &empty {
        warnings.add(&format!("collections[{index}]"), "it has no product that is in stock");
    }
    for index in hidden.iter().filter(|index| !empty.contains(index)) {
        warnings.add(&format!("collections[{index}]"), "rules hide all of its products from a new shopper");
    }
    if let Ok(calendar) = call.directory().shop(shop).and_then(|it| Calendar::of(&it.time_zone)) {
        campaigns_in_experiments(&mut warnings, document, &calendar);
    }
    unknown_mixcards(&mut warnings, document);
    // These come last, since one collection may have enough of them to reach the limit.
    of_collections.iter().for_each(|field| warnings.add(field, lacking));
    warnings
}

/// Returns the fields that name something which the shop lacks.
async fn unknown_targets(call: &Call, shop: &ShopId, document: &Merchandising) -> Result<Vec<String>> {
    let (fields, targets): (Vec<String>, Vec<Target>) = targets_in(document).unzip();
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    let known = ask!(call, cards.knows(shop, targets)).await?;
    Ok(fields.into_iter().zip(known).filter(|(_, is_known)| !is_known).map(|(field, _)| field).collect())
}

/// Returns the fields that name a market which the shop lacks.
async fn unknown_markets(call: &Call, shop: &ShopId, document: &Merchandising) -> Result<Vec<String>> {
    let of_rules = document
        .rules
        .iter()
        .enumerate()
        .map(|(index, it)| (("rules", index, "audience."), &it.audience.markets));
    let of_banners = document
        .banners
        .iter()
        .enumerate()
        .map(|(index, it)| (("banners", index, "audience."), &it.audience.markets));
    let of_campaigns =
        document.campaigns.iter().enumerate().map(|(index, it)| (("campaigns", index, ""), &it.markets));
    let named = Vec::from_iter(
        of_rules.chain(of_banners).chain(of_campaigns).filter(|(_, markets)| !markets.is_empty()),
    );
    if named.is_empty() {
        return Ok(Vec::new());
    }
    let known = ask!(call, cards.counts(shop)).await?.markets;
    let unknown = named
        .into_iter()
        .filter(|(_, markets)| markets.iter().any(|it| !it.is_empty() && !known.contains(it)));
    Ok(unknown.map(|((list, index, part), _)| format!("{list}[{index}].{part}markets")).collect())
}

fn targets_in(document: &Merchandising) -> impl Iterator<Item = (String, Target)> {
    let in_rules = document.rules.iter().enumerate().flat_map(|(index, rule)| {
        let liked = match rule.audience.interest.clone() {
            Some(NamedInterest::Brand(brand)) => Some(Target::Brand(brand)),
            Some(NamedInterest::Category(path)) => Some(Target::Category(path)),
            Some(NamedInterest::Interest(_)) | None => None,
        };
        let named = [("target", Some(rule.target.clone())), ("audience", liked)];
        named.into_iter().filter_map(move |(part, it)| {
            Some((format!("rules[{index}].{part}.{}", it.as_ref()?.field()), it?))
        })
    });
    let in_collections = document.collections.iter().enumerate().flat_map(|(index, collection)| {
        collection.product_ids.iter().enumerate().map(move |(position, id)| {
            (format!("collections[{index}].product_ids[{position}]"), Target::Product(id.clone()))
        })
    });
    let in_layouts = document.layouts.iter().enumerate().flat_map(|(index, layout)| {
        layout.rows.iter().enumerate().filter_map(move |(place, row)| {
            Some((format!("layouts[{index}].rows[{place}].filter"), Target::Filter(row.filter.clone()?)))
        })
    });
    let in_pairings = document.pairings.iter().enumerate().flat_map(|(index, pairing)| {
        targets_of(pairing).map(move |(field, target)| (format!("pairings[{index}].{field}"), target))
    });
    in_rules.chain(in_layouts).chain(in_pairings).chain(in_collections)
}

fn targets_of(pairing: &Pairing) -> impl Iterator<Item = (String, Target)> {
    let subject = match pairing.product_id.is_empty() {
        true => Target::Category(pairing.category.clone()),
        false => Target::Product(pairing.product_id.clone()),
    };
    let products = pairing.related_product_ids.iter().enumerate();
    let categories = pairing.related_categories.iter().enumerate();
    [(subject.field().into(), subject)]
        .into_iter()
        .chain(
            products
                .map(|(place, id)| (format!("related_product_ids[{place}]"), Target::Product(id.clone()))),
        )
        .chain(
            categories.map(|(place, path)| {
                (format!("related_categories[{place}]"), Target::Category(path.clone()))
            }),
        )
}

/// Returns the indices of the collections without a product.
async fn empty_collections(call: &Call, shop: &ShopId, document: &Merchandising) -> Result<Vec<usize>> {
    let all = &document.collections;
    if all.is_empty() {
        return Ok(Vec::new());
    }
    // Finding a collection's products takes a pass over the catalogue. A saved one that has a card needs none.
    let saved = call.directory().resolved_document(shop).unwrap_or_default();
    let cards = all.iter().map(|it| Target::Card(CardId::new(&it.slug, InterestId::EVERYTHING))).collect();
    let has_card = ask!(call, cards.knows(shop, cards)).await?;
    let is_saved = |index: usize| find(&saved.document.collections, &all[index].slug) == Some(&all[index]);
    let doubtful = Vec::from_iter((0..all.len()).filter(|index| !(has_card[*index] && is_saved(*index))));
    let collections = doubtful.iter().map(|index| all[*index].clone()).collect();
    let selection =
        ask!(call, cards.select(shop, SelectionQuery { collections, ..SelectionQuery::default() })).await?;
    let members = doubtful.into_iter().zip(selection.collections);
    Ok(members.filter(|(_, products)| products.is_empty()).map(|(index, _)| index).collect())
}

/// Returns the indices of the saved collections whose landing lists the saved rules leave empty.
async fn hidden_collections(call: &Call, shop: &ShopId, document: &Merchandising) -> Vec<usize> {
    let saved = call.directory().resolved_document(shop).unwrap_or_default();
    let mut hidden = Vec::new();
    if saved.document.rules != document.rules || document.rules.iter().all(|it| it.action != Action::Hide) {
        return hidden;
    }
    for (index, collection) in document.collections.iter().enumerate() {
        let request = BrowseRequest {
            card: CardId::new(&collection.slug, InterestId::EVERYTHING),
            count: 1,
            ..BrowseRequest::default()
        };
        if saved.document.collections.contains(collection)
            && ask!(call, cards.browse(shop, request)).await.is_ok_and(|list| list.products.is_empty())
        {
            hidden.push(index);
        }
    }
    hidden
}

/// An arm without a layout of its own shows a campaign's, and so may come to look like another arm.
fn campaigns_in_experiments(warnings: &mut Problems, document: &Merchandising, calendar: &Calendar) {
    let exposed = |it: &&Experiment| {
        it.is_running()
            && it.covers(ListKind::Home, &it.layout)
            && it.arms.iter().any(|arm| arm.layout.is_empty())
    };
    for (index, campaign) in document.campaigns.iter().enumerate() {
        let is_over = campaign.end.is_some_and(|end| calendar.instant(end) <= Time::now());
        let mut running = document.experiments.iter().filter(exposed);
        if !(campaign.paused || is_over || campaign.layout.is_empty())
            && let Some(experiment) = running.find(|it| or_home(&it.layout) == or_home(&campaign.replaces))
        {
            let why = format!("while it is on, it changes the layout of an arm of {}", experiment.mention());
            warnings.add(&format!("campaigns[{index}].layout"), why);
        }
    }
}

/// Composes today's home page for a shopper who is in the audience of every pin. Returns `None` if nothing asks for a
/// place on it, or it is not as it would usually be.
async fn home_page(call: &Call, shop: &ShopId, document: &Merchandising) -> Result<Option<Preview>> {
    let has_pins = document.rules.iter().any(|rule| rule.action == Action::Pin);
    if !has_pins && document.mixcards.iter().all(|mixcard| mixcard.home_row == 0) {
        return Ok(None);
    }
    let mut document = document.clone();
    let is_for_all =
        |audience: &Audience| Audience { markets: Vec::new(), ..audience.clone() } == Audience::default();
    document.rules.retain(|rule| rule.action == Action::Pin || is_for_all(&rule.audience));
    for Rule { audience, .. } in &mut document.rules {
        *audience = Audience { markets: std::mem::take(&mut audience.markets), ..Audience::default() };
    }
    let settings = call.directory().shop(shop)?;
    let request = PreviewRequest {
        page: PageRequest { shop: shop.clone(), ..PageRequest::default() },
        time: Time::now(),
        resolved: Arc::new(ResolvedDocument::in_shop(0, document, &settings)?),
        arm: None,
    };
    let preview = ask!(call, composer.preview(request)).await?;
    Ok(Some(preview).filter(|it| it.page.degraded.is_empty()))
}

fn unplaced_pins(warnings: &mut Problems, document: &Merchandising, preview: &Preview) {
    let cards = preview.page.carousels.iter().flat_map(|row| &row.cards);
    let named: HashSet<&String> = cards.flat_map(|card| &card.explanation).flat_map(|it| &it.rules).collect();
    let on: HashSet<&String> = preview.rules.iter().collect();
    let pins = document.rules.iter().enumerate().filter(|(_, rule)| rule.action == Action::Pin);
    // A card names only its first pin, though a second one for another audience works too.
    let placed =
        Vec::from_iter(pins.clone().filter(|(_, pin)| named.contains(&pin.id)).map(|(_, pin)| &pin.target));
    for (index, _) in pins.filter(|(_, pin)| on.contains(&pin.id) && !placed.contains(&&pin.target)) {
        let field = format!("rules[{index}]");
        if !warnings.found.iter().any(|known| known.field.starts_with(&format!("{field}.target"))) {
            warnings.add(
                &field,
                "the home page leaves it out, since no row can take it, or it is sold out or hidden",
            );
        }
    }
}

fn misplaced_mixcards(warnings: &mut Problems, document: &Merchandising, preview: &Preview) {
    let rows = &preview.page.carousels;
    let fixed = find(&document.layouts, &preview.layout).map_or(&[][..], |layout| &layout.rows);
    let row_in_layout =
        |slug: &str| fixed.iter().position(|row| matches!(&row.source, Source::Mixcard(own) if own == slug));
    // A row is known by its title. Mixcards with the same title take their rows from the top down.
    let mut next_row = HashMap::<String, usize>::default();
    for Mixcard { slug, title, home_row, .. } in Mixcard::on_home(&document.mixcards) {
        let place = row_in_layout(&slug).or_else(|| {
            let from = next_row.entry(title.clone()).or_default();
            let place = (*from..rows.len())
                .find(|it| rows[*it].kind == RowKind::Mixcard && rows[*it].title == title)?;
            *from = place + 1;
            Some(place)
        });
        let why = match place.map(|place| place as u32 + 1) {
            Some(row) if row == home_row => continue,
            Some(row) => format!("other rows come first, so it is in row {row} and not in row {home_row}"),
            None if home_row as usize > rows.len() => {
                format!("the home page has no row {home_row}, only {}", rows.len())
            }
            None => "the home page leaves it out, since no automatic row is free or it has too few products"
                .into(),
        };
        if let Some(index) = index_of(&document.mixcards, &slug) {
            warnings.add(&format!("mixcards[{index}].home_row"), why);
        }
    }
}

fn unknown_mixcards(warnings: &mut Problems, document: &Merchandising) {
    warnings.each("layouts", &document.layouts, |warnings, layout| {
        warnings.each("rows", &layout.rows, |warnings, row| match &row.source {
            Source::Mixcard(slug)
                if document.has_all_mixcards && find(&document.mixcards, slug).is_none() =>
            {
                warnings.add("mixcard", unknown::<Mixcard>(slug));
            }
            _ => {}
        })
    });
}
