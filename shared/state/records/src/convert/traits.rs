//! Shoppers' traits.

use vitrine_domain::shopper::traits::{Trait, TraitChange, Traits};

use super::macros::pair;
use super::{Convert, from_protos};
use crate::{Result, message, pb};

message!(Trait => Trait { name, json, time, origin });
message!(TraitChange => TraitChange { values, replaces, time, origin });
pair!((String, String) => TraitValue { name, json });

impl Convert<Vec<pb::Trait>> for Traits {
    fn to_proto(&self) -> Vec<pb::Trait> {
        self.0.to_proto()
    }

    fn from_proto(protos: Vec<pb::Trait>) -> Result<Self> {
        from_protos(protos).map(Self)
    }
}
