//! Requests in which one bad element does not fail the others.

use std::collections::BTreeMap;

use prost::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use vitrine_api::{Outcome, Refusal};
use vitrine_domain::{Error, Result, limits};
use vitrine_proto::v1 as pb;

use crate::transport::{Input, parse};

/// A request message with a list of independent elements.
pub trait Batched: Message + Default + DeserializeOwned + Serialize + 'static {
    type Element: DeserializeOwned + Send;
    const FIELD: &str;
    const LIMIT: usize;

    fn take_elements(&mut self) -> Vec<Self::Element>;
}

macro_rules! batched {
    ($request:ty, $field:ident: $element:ty, $limit:expr) => {
        impl Batched for $request {
            type Element = $element;
            const FIELD: &str = stringify!($field);
            const LIMIT: usize = $limit;

            fn take_elements(&mut self) -> Vec<$element> {
                std::mem::take(&mut self.$field)
            }
        }
    };
}

batched!(pb::RecordEventsRequest, events: pb::Event, limits::LIVE_EVENTS_PER_BATCH);
batched!(pb::ImportEventsRequest, events: pb::Event, limits::IMPORTED_EVENTS_PER_BATCH);
batched!(pb::ImportTraitsRequest, shoppers: pb::ShopperTraits, limits::ROWS_PER_BATCH);
batched!(pb::UpsertProductsRequest, products: pb::CatalogRow, limits::ROWS_PER_BATCH);
batched!(pb::RemoveProductsRequest, ids: String, limits::ROWS_PER_BATCH);
batched!(pb::UnpublishVariantsRequest, ids: String, limits::ROWS_PER_BATCH);
batched!(pb::UpdateStockRequest, updates: pb::StockUpdate, limits::ROWS_PER_BATCH);

pub struct Batch<M: Batched> {
    /// The request without its list.
    pub head: M,
    pub elements: Vec<Result<M::Element>>,
}

impl<M: Batched> Input for Batch<M> {
    type Message = M;

    fn from_message(mut head: M) -> Result<Self> {
        let elements = head.take_elements();
        limits::at_most(M::FIELD, elements.len(), M::LIMIT)?;
        Ok(Self { head, elements: elements.into_iter().map(Ok).collect() })
    }

    fn from_json(body: &[u8]) -> Result<Self> {
        let mut fields: BTreeMap<String, &RawValue> =
            serde_json::from_slice(body).map_err(parse::malformed)?;
        let list = fields.remove(M::FIELD).map_or("null", RawValue::get);
        let elements: Vec<&RawValue> = serde_json::from_str::<Option<_>>(list)
            .map_err(|_| Error::invalid(format!("{} must be a list", M::FIELD)))?
            .unwrap_or_default();
        limits::at_most(M::FIELD, elements.len(), M::LIMIT)?;
        Ok(Self {
            head: parse::json(&serde_json::to_vec(&fields).map_err(Error::internal)?)?,
            elements: elements.into_iter().map(|element| parse::json(element.get().as_bytes())).collect(),
        })
    }
}

/// Remembers which elements of a batch were invalid, and the indexes of the valid ones.
#[derive(Default)]
pub struct Validation {
    /// For each valid element, its index in the whole batch.
    original_indexes: Vec<usize>,
    refused: Vec<Refusal>,
}

impl Validation {
    pub fn split<T>(elements: impl IntoIterator<Item = Result<T>>) -> (Vec<T>, Self) {
        let mut valid = Vec::new();
        let mut validation = Self::default();
        for (index, element) in elements.into_iter().enumerate() {
            match element {
                Ok(element) => {
                    valid.push(element);
                    validation.original_indexes.push(index);
                }
                Err(error) => validation.refused.push(Refusal { index, reason: error.message }),
            }
        }
        (valid, validation)
    }

    /// Turns the outcome of the valid elements into that of the whole batch.
    pub fn merge(self, mut outcome: Outcome) -> Result<Outcome> {
        for refusal in &mut outcome.refused {
            let original = self.original_indexes.get(refusal.index);
            refusal.index =
                *original.ok_or_else(|| Error::internal("an element that was never sent was refused"))?;
        }
        outcome.refused.extend(self.refused);
        outcome.refused.sort_by_key(|refusal| refusal.index);
        Ok(outcome)
    }

    /// Returns the `accepted` and `refused` fields of a response.
    pub fn report(self, outcome: Outcome) -> Result<(u32, Vec<pb::Refusal>)> {
        let Outcome { accepted, refused, .. } = self.merge(outcome)?;
        let refusal = |Refusal { index, reason }| pb::Refusal { index: index as u32, reason };
        Ok((accepted as u32, refused.into_iter().map(refusal).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Events = Batch<pb::RecordEventsRequest>;

    #[test]
    fn a_bad_json_element_is_refused_alone() {
        let body = br#"{"shop": "uk", "events": [
            {"type": "EVENT_TYPE_WISH"}, {"visitorId": "v"}, {"time": "yesterday"}, 7, null,
            {"items": [{"productId": 12}]}, {"visitorId": "\ud800"}, {"colour": 1e999}, {"userId": null}
        ]}"#;
        let batch = Events::from_json(body).unwrap();
        assert_eq!(batch.head.shop, "uk");
        assert!(batch.elements[5].as_ref().unwrap_err().message.contains("items[0].productId"));
        assert_eq!(Validation::split(batch.elements).1.original_indexes, [1, 8]);
    }

    #[test]
    fn a_bad_envelope_fails_the_batch() {
        let too_many = format!(r#"{{"events": [{}{{}}]}}"#, "{},".repeat(limits::LIVE_EVENTS_PER_BATCH));
        for (body, named) in
            [(r#"{"evnts": []}"#, "evnts"), (r#"{"events": {}}"#, "list"), (&too_many, "1001")]
        {
            assert!(Events::from_json(body.as_bytes()).err().unwrap().message.contains(named), "{named}");
        }
    }

    #[test]
    fn refusals_keep_their_original_indexes() {
        let (valid, validation) =
            Validation::split([Err(Error::invalid("a")), Ok(1), Ok(2), Err(Error::invalid("d"))]);
        assert_eq!(valid, [1, 2]);
        let outcome = Outcome {
            accepted: 1,
            refused: vec![Refusal { index: 1, reason: "c".into() }],
            ..Outcome::default()
        };
        let (accepted, refused) = validation.report(outcome).unwrap();
        let refused: Vec<_> =
            refused.iter().map(|refusal| (refusal.index, refusal.reason.as_str())).collect();
        assert_eq!((accepted, refused), (1, vec![(0, "a"), (2, "c"), (3, "d")]));
    }
}
