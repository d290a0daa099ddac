//! Reads the traits in Segment's `identify` messages.

use serde_json::{Map, Value};
use vitrine_domain::shopper::traits::{TraitChange, TraitUpdate, is_identifying};
use vitrine_domain::{Error, Result, ShopperId, Time};

use crate::json::LenientJson;
use crate::segment;

/// Returns the traits of each `identify` that has any to keep, with the message's index.
pub fn read(route: &str, body: &Value, now: Time) -> Result<Vec<(usize, Result<TraitUpdate>)>> {
    let skew = segment::skew(body, now);
    let read = |(index, message): (usize, &Value)| {
        let is_identify = message["type"].as_str().unwrap_or(route) == "identify";
        let traits = anonymised(message["traits"].as_object().filter(|_| is_identify)?);
        (!traits.is_empty()).then(|| (index, update(message, traits, skew)))
    };
    Ok(segment::messages(route, body)?.iter().enumerate().filter_map(read).collect())
}

fn update(message: &Value, traits: Map<String, Value>, skew: i64) -> Result<TraitUpdate> {
    let shopper = ShopperId::choose(&message["anonymousId"].text(), &message["userId"].text())?;
    Ok(TraitUpdate {
        shopper: shopper.ok_or_else(|| Error::invalid("identify needs a userId or an anonymousId"))?,
        change: TraitChange { time: segment::time(message, skew), ..TraitChange::new(traits)? },
    })
}

fn anonymised(traits: &Map<String, Value>) -> Map<String, Value> {
    let mut kept = traits.clone();
    kept.retain(|name, _| !is_identifying(name));
    if let Some(Value::Object(address)) = kept.get_mut("address") {
        address.retain(|name, _| !is_identifying(name));
    }
    kept
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn traits_go_to_the_user_without_what_says_who_they_are() {
        let traits = json!({"plan": "plus", "email": "a@shop.example", "first_name": "A",
                            "address": {"street": "1 High St", "country": "GB"}});
        let batch = json!({"batch": [
            {"type": "group", "userId": "u", "traits": traits},
            {"type": "identify", "userId": "u", "traits": {"email": "a@shop.example"}},
            {"type": "identify", "userId": 7, "anonymousId": "v", "traits": traits},
            {"type": "identify", "traits": traits},
        ]});
        let [(2, Ok(update)), (3, Err(_))] = &read("batch", &batch, Time(0)).unwrap()[..] else { panic!() };
        assert_eq!(update.shopper, ShopperId::User("7".into()));
        assert_eq!(json!(update.change.to_object()), json!({"plan": "plus", "address": {"country": "GB"}}));
    }
}
