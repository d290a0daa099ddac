//! What a merchandiser's decisions add to a rendered page: banners, and their part in explanations.

use std::sync::Arc;

use vitrine_domain::merchandising::{Action, Banner, Rule, Source};
use vitrine_domain::page::{Card, Content, ContentKind, Explanation, Face};
use vitrine_domain::shelf::{CollectionCard, Listing};

use super::Inputs;
use super::kinds::Title;
use crate::rules::ActiveRules;

/// The reason that the public gets, since the ids of rules and the like tell of the shop's plans.
const FEATURED: &str = "The shop features it";

/// None for a row of anything else.
pub fn banners<'a>(inputs: &Inputs<'a>, title: Title<'a>) -> Vec<Card> {
    let (Some(ruling), Title::Fixed(row)) = (inputs.rules, title) else { return Vec::new() };
    let card = |banner: &Banner| {
        let content = Content {
            kind: ContentKind::Banner,
            id: banner.card_id(),
            title: banner.title.in_locale(ruling.locale).into(),
            url: banner.url.clone(),
            image_url: banner.image_url.clone(),
            text: banner.text.in_locale(ruling.locale).into(),
            published_at: None,
        };
        let reason = || {
            if inputs.request.for_staff {
                format!("The layout has the banner {} here", banner.id)
            } else {
                FEATURED.into()
            }
        };
        let explanation =
            inputs.request.explain.then(|| Explanation { reason: reason(), ..Explanation::default() });
        Card { face: Face::Content(Arc::new(content)), explanation }
    };
    ruling.banners(&row.source).take(inputs.slots()).map(card).collect()
}

/// `card` is the collection card that the product stands for, and `title` its row's.
pub fn explain(
    inputs: &Inputs,
    (listing, card): (&Listing, Option<&CollectionCard>),
    title: Option<Title>,
    mut explanation: Explanation,
) -> Explanation {
    let Some(ruling) = inputs.rules else { return explanation };
    let mut chosen_by = None;
    if let Some(Title::Fixed(row)) = title {
        match &row.source {
            Source::Collection(slug) => chosen_by = Some(format!("It is in the collection {slug}")),
            Source::Mixcard(slug) => chosen_by = Some(format!("It ranks high in the mixcard {slug}")),
            _ => {}
        }
    }
    let rules = rules_of(inputs, ruling, listing, card);
    if !inputs.request.for_staff {
        let is_promoted =
            rules.first().is_some_and(|rule| matches!(rule.action, Action::Pin | Action::Boost));
        if is_promoted || chosen_by.is_some() {
            explanation.reason = FEATURED.into();
        }
        return explanation;
    }
    explanation.reason = chosen_by.unwrap_or(explanation.reason);
    if let Some(rule) = rules.first() {
        explanation.reason = match rule.action {
            Action::Pin => format!("The rule {} pins it", rule.id),
            Action::Boost => format!("The rule {} boosts it", rule.id),
            Action::Bury | Action::Hide => {
                format!("{}, though the rule {} buries it", explanation.reason, rule.id)
            }
        };
    }
    Explanation { rules: rules.iter().map(|rule| rule.id.clone()).collect(), ..explanation }
}

/// The pin alone if there is one, since it beats the others. Otherwise the strongest boost is first.
fn rules_of<'a>(
    inputs: &Inputs<'a>,
    ruling: &ActiveRules<'a>,
    listing: &Listing,
    card: Option<&CollectionCard>,
) -> Vec<&'a Rule> {
    let of_product = ruling.pinned().filter(|(no, _)| *no == listing.no).map(|(_, rule)| rule);
    let of_card = inputs.promoted_cards().filter(|(_, raised)| Some(raised.id) == card.map(|card| card.id));
    if let Some(pin) = of_product.chain(of_card.map(|(rule, _)| rule)).find(|rule| rule.action == Action::Pin)
    {
        return vec![pin];
    }
    let of_card = card.into_iter().flat_map(|card| ruling.of_card(card));
    let mut rules: Vec<&Rule> = of_card.chain(ruling.of_product(listing.no, || Some(listing))).collect();
    rules.retain(|rule| rule.action != Action::Pin);
    rules.sort_by(|a, b| b.factor().total_cmp(&a.factor()).then_with(|| a.id.cmp(&b.id)));
    rules.dedup_by(|a, b| a.id == b.id);
    rules
}
