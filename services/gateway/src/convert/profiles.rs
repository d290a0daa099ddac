//! Shoppers, profiles and interests.

use vitrine_api::profiles::{BoughtSize, Interaction, ProfileView, ScoredInterest};
use vitrine_domain::catalog::interest::{Facet, Interest};
use vitrine_domain::{Amount, Currency, Error, Result, ShopperId};
use vitrine_proto::{Struct, v1 as pb};

use super::events::event_type;
use super::{text, timestamp};

const FACET_KIND: &str = "FACET_KIND_";

/// Both ids at once are refused, lest an erasure seem to cover two profiles and take one.
pub fn read_shopper(visitor_id: &str, user_id: &str) -> Result<ShopperId> {
    let one = visitor_id.trim().is_empty() || user_id.trim().is_empty();
    let shopper = ShopperId::choose(visitor_id, user_id)?.filter(|_| one);
    shopper.ok_or_else(|| Error::invalid("give exactly one of visitor_id and user_id"))
}

pub fn profile(view: ProfileView) -> pb::Profile {
    let scored = |scored: ScoredInterest| pb::ScoredInterest {
        interest: Some(interest(&scored.interest, scored.label)),
        score: scored.score,
        recent: scored.strength.recent,
        historical: scored.strength.historical,
    };
    let interaction = |Interaction { time, kind, product_id, quantity }| pb::Interaction {
        time: Some(timestamp(time)),
        r#type: event_type(kind).into(),
        product_id,
        quantity,
    };
    let summary = view.summary;
    let minor = |amount: Amount| amount.minor_units(summary.currency);
    let size = |BoughtSize { category, size }| pb::BoughtSize { category, size };
    pb::Profile {
        interests: view.interests.into_iter().map(scored).collect(),
        history: view.history.into_iter().map(interaction).collect(),
        update_time: Some(timestamp(view.updated_at)),
        expire_time: Some(timestamp(view.expires_at)),
        traits: Some(Struct::from_object(view.traits.to_object())),
        orders: summary.orders,
        spend: minor(summary.spend),
        unconfirmed_spend: minor(summary.unconfirmed_spend),
        currency: text(summary.currency.map(Currency::code)),
        first_seen_time: summary.first_seen_at.map(timestamp),
        last_seen_time: summary.last_seen_at.map(timestamp),
        usual_price_band: summary
            .price_band
            .map(|it| pb::PriceBand { from: minor(it.from), below: minor(it.below) }),
        sizes: summary.sizes.into_iter().map(size).collect(),
    }
}

pub fn interest(interest: &Interest, label: String) -> pb::Interest {
    pb::Interest {
        id: interest.id.to_string(),
        label,
        facets: interest.facets.iter().map(|it| facet(it)).collect(),
    }
}

fn facet(facet: &Facet) -> pb::Facet {
    pb::Facet { kind: facet_kind(facet.kind()).into(), value: facet.value() }
}

/// `kind` is as [`Facet::kind`] gives it.
pub fn facet_kind(kind: &str) -> pb::FacetKind {
    let named = |it: &pb::FacetKind| it.as_str_name()[FACET_KIND.len()..].eq_ignore_ascii_case(kind);
    (1..).map_while(|number| pb::FacetKind::try_from(number).ok()).find(named).unwrap_or_default()
}

/// Returns an empty string for no kind.
pub fn read_facet_kind(number: i32) -> Result<String> {
    Ok(match pb::FacetKind::try_from(number).map_err(|_| Error::invalid("kind is unknown"))? {
        pb::FacetKind::Unspecified => String::new(),
        kind => kind.as_str_name()[FACET_KIND.len()..].to_lowercase(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_named_by_exactly_one_id() {
        assert_eq!(read_shopper(" ", "u"), Ok(ShopperId::User("u".into())));
        assert_eq!(read_shopper("v", ""), Ok(ShopperId::Visitor("v".into())));
        assert!(read_shopper("", "").is_err() && read_shopper("v", "u").is_err());
    }
}
