//! Shoppers' traits.

use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::traits::{TraitChange, TraitUpdate};
use vitrine_domain::{Error, Result, ShopperId, limits};
use vitrine_proto::{Struct, v1 as pb};

use super::profiles::read_shopper;
use super::{read_time, timestamp};

/// Missing traits are refused, lest a slip remove all that a shopper has.
pub fn read_update(visitor_id: &str, user_id: &str, traits: Option<Struct>) -> Result<TraitUpdate> {
    let shopper = read_shopper(visitor_id, user_id)?;
    let traits = traits.ok_or_else(|| Error::invalid("traits is missing"))?;
    limits::at_most("traits", traits.fields.len(), limits::TRAITS)?;
    let traits = traits.to_object().map_err(|_| Error::invalid("traits has a number that is not finite"))?;
    Ok(TraitUpdate { shopper, change: TraitChange::new(traits)? })
}

pub fn imported(TraitUpdate { shopper, change }: TraitUpdate) -> pb::ShopperTraits {
    let (visitor_id, user_id) = match shopper {
        ShopperId::User(id) => (String::new(), id),
        ShopperId::Visitor(id) | ShopperId::UnprovenVisitor(id) => (id, String::new()),
    };
    let traits = Some(Struct::from_object(change.to_object()));
    pb::ShopperTraits { visitor_id, user_id, traits, time: change.time.map(timestamp) }
}

pub fn read_imported(imported: pb::ShopperTraits) -> Result<TraitUpdate> {
    let mut update = read_update(&imported.visitor_id, &imported.user_id, imported.traits)?;
    update.change.origin = Origin::Import;
    update.change.time = read_time("time", imported.time)?;
    Ok(update)
}
