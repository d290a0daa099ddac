//! Rules, with their timings and audiences.

use vitrine_domain::merchandising::{
    Action, Audience, NamedInterest, Problems, Rule, Target, Timing, TraitMatch,
};
use vitrine_proto::v1 as pb;

use super::criteria::{filter, read_market, read_saved_filter};
use super::fields::{given, one_of, parse};
use super::text;

const ACTIONS: [(Action, pb::RuleAction); 4] = [
    (Action::Pin, pb::RuleAction::Pin),
    (Action::Boost, pb::RuleAction::Boost),
    (Action::Bury, pb::RuleAction::Bury),
    (Action::Hide, pb::RuleAction::Hide),
];
const RETURNING: [(Option<bool>, pb::ShopperKind); 3] = [
    (None, pb::ShopperKind::Unspecified),
    (Some(false), pb::ShopperKind::New),
    (Some(true), pb::ShopperKind::Returning),
];

fn number<T: PartialEq, P: Copy + Into<i32>>(pairs: &[(T, P)], value: T) -> i32 {
    pairs.iter().find(|(known, _)| *known == value).map_or(0, |(_, named)| (*named).into())
}

fn read_number<T: Copy, P: Copy + Into<i32>>(pairs: &[(T, P)], number: i32) -> Option<T> {
    pairs.iter().find(|(_, named)| (*named).into() == number).map(|(value, _)| *value)
}

pub fn rule(rule: Rule) -> pb::MerchandisingRule {
    let mut target = pb::RuleTarget::default();
    match rule.target {
        Target::Product(id) => target.product_id = id,
        Target::Card(id) => target.card_id = id.to_string(),
        Target::Brand(brand) => target.brand = brand,
        Target::Category(path) => target.category = path,
        Target::Filter(own) => target.filter = Some(filter(own)),
    }
    let timing = Some(timing(rule.timing));
    let audience = Some(audience(rule.audience));
    let action = number(&ACTIONS, rule.action);
    let target = Some(target);
    let Rule { id, name, row, column, count, strength, lists, .. } = rule;
    pb::MerchandisingRule { id, name, action, target, timing, audience, row, column, count, strength, lists }
}

/// A missing action or target gets a placeholder, so that the other fields can be checked.
pub fn read_rule(problems: &mut Problems, rule: pb::MerchandisingRule) -> Rule {
    let pb::MerchandisingRule {
        id,
        name,
        action,
        target,
        timing,
        audience,
        row,
        column,
        count,
        strength,
        lists,
    } = rule;
    let action = read_number(&ACTIONS, action);
    let target = target.unwrap_or_default();
    let targets = [
        given(&target.product_id).map(Target::Product),
        parse(problems, "target.card_id", &target.card_id).map(Target::Card),
        given(&target.brand).map(Target::Brand),
        given(&target.category).map(Target::Category),
        read_saved_filter(problems, "target.filter", target.filter).map(Target::Filter),
    ];
    let target = one_of(problems, "target", targets);
    problems.require("action", action.is_some(), "it is missing");
    problems.require(
        "target",
        target.is_some(),
        "it needs a product, a card, a brand, a category, or a filter with a condition",
    );
    let action = action.unwrap_or(Action::Hide);
    let target = target.unwrap_or(Target::Card(vitrine_domain::CardId(0)));
    let timing = read_timing(problems, timing.unwrap_or_default());
    let audience = read_audience(problems, &audience.unwrap_or_default());
    Rule { id, name, action, target, timing, audience, row, column, count, strength, lists }
}

pub fn timing(Timing { start, end, campaign, paused }: Timing) -> pb::Timing {
    pb::Timing { start: text(start), end: text(end), campaign, paused }
}

pub fn read_timing(
    problems: &mut Problems,
    pb::Timing { start, end, campaign, paused }: pb::Timing,
) -> Timing {
    let start = parse(problems, "timing.start", &start);
    let end = parse(problems, "timing.end", &end);
    Timing { start, end, campaign, paused }
}

pub fn audience(Audience { returning, interest, traits, markets }: Audience) -> pb::RuleAudience {
    let mut audience =
        pb::RuleAudience { shoppers: number(&RETURNING, returning), markets, ..Default::default() };
    audience.traits =
        traits.into_iter().map(|TraitMatch { name, values }| pb::TraitMatch { name, values }).collect();
    match interest {
        Some(NamedInterest::Interest(id)) => audience.interest_id = id.to_string(),
        Some(NamedInterest::Category(path)) => audience.category = path,
        Some(NamedInterest::Brand(brand)) => audience.brand = brand,
        None => {}
    }
    audience
}

pub fn read_audience(problems: &mut Problems, audience: &pb::RuleAudience) -> Audience {
    let returning = read_number(&RETURNING, audience.shoppers);
    problems.require("audience.shoppers", returning.is_some(), "it is not a kind of shopper");
    let interests = [
        parse(problems, "audience.interest_id", &audience.interest_id).map(NamedInterest::Interest),
        given(&audience.category).map(NamedInterest::Category),
        given(&audience.brand).map(NamedInterest::Brand),
    ];
    let traits =
        audience.traits.iter().cloned().map(|pb::TraitMatch { name, values }| TraitMatch { name, values });
    Audience {
        returning: returning.flatten(),
        interest: one_of(problems, "audience", interests),
        traits: traits.collect(),
        markets: audience.markets.iter().map(|name| read_market(name)).collect(),
    }
}
