//! Traits: what the shop's own services say about a shopper, such as a tier, a country or segments.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::shopper::event::Origin;
use crate::{Error, Result, ShopperId, Time, limits};

const NULL: &str = "null";
/// Protobuf's JSON values hold numbers as doubles, which round whole numbers from here up.
const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// The usual names, as [`name_key`] gives them, of what says who a person is.
const IDENTIFYING: &str = "id email emailaddress phone phonenumber name fullname firstname lastname username \
                           avatar birthday street";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trait {
    pub name: String,
    /// The value stays text, so that a page which does not need it only copies it.
    pub json: String,
    pub time: Time,
    pub origin: Origin,
}

impl Trait {
    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    pub fn is_named(&self, name: &str) -> bool {
        name_key(&self.name).eq(name_key(name))
    }
}

/// One shopper's traits, which are always within the limits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits(pub Vec<Trait>);

impl Traits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn to_object(&self) -> Map<String, Value> {
        self.0.iter().map(|it| (it.name.clone(), it.value())).collect()
    }

    pub fn to_json(&self) -> String {
        Value::Object(self.to_object()).to_string()
    }

    /// Applies a change, and returns how many of its values there was no room for.
    pub fn apply(&mut self, change: &TraitChange, arrived: Time) -> usize {
        // A file says how things stand now, whenever it was written.
        let time = change.time.filter(|_| change.origin != Origin::Import).map(|time| time.min(arrived));
        if change.replaces {
            self.0.clear();
        }
        let is_newer = |known: &Trait| time.is_some_and(|time| time < known.time);
        // Removals go first, since they make room.
        let (removed, values): (Vec<_>, Vec<_>) = change.values.iter().partition(|(_, json)| json == NULL);
        self.0.retain(|known| is_newer(known) || !removed.iter().any(|(name, _)| known.is_named(name)));
        let mut left_out = 0;
        for (name, json) in values.into_iter().cloned() {
            if !self.0.iter().any(|known| is_newer(known) && known.is_named(&name)) {
                let new = Trait { name, json, time: time.unwrap_or(arrived), origin: change.origin };
                left_out += usize::from(!self.put(new));
            }
        }
        left_out
    }

    /// Adds those of `others` that have a new name, as far as there is room.
    pub fn fill_from<'a>(&mut self, others: impl Iterator<Item = &'a Trait>) {
        for other in others {
            if !self.0.iter().any(|own| own.is_named(&other.name)) {
                self.put(other.clone());
            }
        }
    }

    /// Sets a trait, unless that would pass a limit.
    fn put(&mut self, new: Trait) -> bool {
        let known = self.0.iter().position(|known| known.is_named(&new.name));
        let others = self.0.iter().enumerate().filter(|(index, _)| Some(*index) != known).map(|(_, it)| it);
        let sizes = others.chain([&new]).map(|it| it.name.len() + it.json.len());
        if sizes.clone().count() > limits::TRAITS || sizes.sum::<usize>() > limits::TRAIT_BYTES {
            return false;
        }
        match known {
            Some(index) => self.0[index] = new,
            None => self.0.push(new),
        }
        true
    }

    /// Returns the [`value_hash`] of each value that an audience could name, sorted for binary search.
    pub fn hashes(&self) -> Vec<u64> {
        let mut hashes = Vec::new();
        self.0.iter().for_each(|it| collect_hashes(&it.name, &it.value(), &mut hashes));
        hashes.sort_unstable();
        hashes
    }
}

fn collect_hashes(name: &str, value: &Value, hashes: &mut Vec<u64>) {
    match value {
        Value::Array(values) => values.iter().for_each(|value| collect_hashes(name, value, hashes)),
        Value::Object(members) => {
            members.iter().for_each(|(key, value)| collect_hashes(&format!("{name}.{key}"), value, hashes));
        }
        _ => hashes.extend(texts(value).iter().map(|text| value_hash(name, text))),
    }
}

/// Returns a single value, or the single values of a list, as text.
pub fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Number(_) | Value::Bool(_) => vec![value.to_string()],
        Value::Array(values) => values.iter().flat_map(texts).collect(),
        Value::Null | Value::Object(_) => Vec::new(),
    }
}

/// Hashes one value of a trait, in any letter case. A member of an object is named as in `address.country`.
pub fn value_hash(name: &str, value: &str) -> u64 {
    let text: String = name_key(name).chain(['\0']).chain(value.trim().to_lowercase().chars()).collect();
    xxh3_64(text.as_bytes())
}

/// Sources spell names differently, so `Loyalty tier`, `loyalty_tier` and `loyaltyTier` are one trait.
fn name_key(name: &str) -> impl Iterator<Item = char> {
    let is_spacing = |letter: &char| letter.is_whitespace() || "_-".contains(*letter);
    name.chars().filter(move |letter| !is_spacing(letter)).flat_map(char::to_lowercase)
}

/// Returns whether the name is that of an e-mail address, a phone number or the like. Customer lists and
/// Segment's calls have them as a matter of course, and no page needs them.
pub fn is_identifying(name: &str) -> bool {
    IDENTIFYING.split_whitespace().any(|known| name_key(name).eq(known.chars()))
}

/// A checked change to one shopper's traits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraitChange {
    /// Each name with its value in JSON. A value of `null` removes the trait.
    pub values: Vec<(String, String)>,
    /// The traits that `values` does not name are removed too.
    pub replaces: bool,
    /// When the values held, if that was before they were sent.
    pub time: Option<Time>,
    pub origin: Origin,
}

impl TraitChange {
    /// Checks the members of an object, and returns the live change that sets them and leaves the other traits.
    pub fn new(members: impl IntoIterator<Item = (String, Value)>) -> Result<Self> {
        let members = Vec::from_iter(members);
        limits::at_most("traits", members.len(), limits::TRAITS)?;
        let mut change = Self { values: Vec::new(), replaces: false, time: None, origin: Origin::Trusted };
        for (name, mut value) in members {
            limits::id("a trait's name", &name)?;
            if change.values.iter().any(|(earlier, _)| name_key(earlier).eq(name_key(&name))) {
                let why = "letter case, spaces, '_' and '-' make no difference";
                return Err(Error::invalid(format!("two traits are named {name:.60?}: {why}")));
            }
            let depth = normalise(&mut value);
            limits::at_most(&format!("the depth of the trait {name:.60?}"), depth, limits::TRAIT_DEPTH)?;
            change.values.push((name, value.to_string()));
        }
        limits::at_most("the size of the traits in bytes", change.bytes(), limits::TRAIT_BYTES)?;
        Ok(change)
    }

    pub fn bytes(&self) -> usize {
        self.values.iter().map(|(name, json)| name.len() + json.len()).sum()
    }

    pub fn to_object(&self) -> Map<String, Value> {
        let value = |json: &str| serde_json::from_str(json).unwrap_or_default();
        self.values.iter().map(|(name, json)| (name.clone(), value(json))).collect()
    }
}

/// Gives each whole number one spelling, and returns the value's depth. One that a double would round becomes text.
fn normalise(value: &mut Value) -> usize {
    match value {
        Value::Array(values) => return 1 + values.iter_mut().map(normalise).max().unwrap_or(0),
        Value::Object(members) => return 1 + members.values_mut().map(normalise).max().unwrap_or(0),
        Value::Number(number) => match number.as_f64().filter(|it| it.fract() == 0.0) {
            Some(whole) if whole.abs() < FIRST_INEXACT => *value = (whole as i64).into(),
            Some(_) if !number.is_f64() => *value = number.to_string().into(),
            _ => {}
        },
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
    0
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TraitUpdate {
    pub shopper: ShopperId,
    pub change: TraitChange,
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    fn change(object: Value) -> Result<TraitChange> {
        TraitChange::new(object.as_object().unwrap().clone())
    }

    pub fn traits(object: Value) -> Traits {
        let mut traits = Traits::default();
        traits.apply(&change(object).unwrap(), Time(10));
        traits
    }

    fn numbered(numbers: std::ops::Range<usize>) -> Value {
        numbers.map(|number| (format!("t{number}"), number)).collect()
    }

    #[test]
    fn a_change_sets_and_removes_traits_under_any_spelling_of_their_names() {
        let mut traits = traits(json!({"Loyalty tier": "gold", "country": "DE", "age": 41.0}));
        let id = 12_345_678_901_234_567_u64;
        traits
            .apply(&change(json!({"loyaltyTier": "silver", "COUNTRY": null, "card": id})).unwrap(), Time(11));
        assert_eq!(
            json!(traits.to_object()),
            json!({"loyaltyTier": "silver", "age": 41, "card": id.to_string()})
        );
        traits.apply(&TraitChange { replaces: true, ..change(json!({"vip": true})).unwrap() }, Time(12));
        assert_eq!(json!(traits.to_object()), json!({"vip": true}));
    }

    #[test]
    fn a_late_call_changes_no_newer_value_but_an_old_file_does() {
        let mut traits = traits(json!({"tier": "gold", "country": "DE"}));
        let late = change(json!({"tier": "none", "country": null, "plan": "plus"})).unwrap();
        let late = TraitChange { time: Some(Time(9)), ..late };
        traits.apply(&late, Time(11));
        assert_eq!(json!(traits.to_object()), json!({"tier": "gold", "country": "DE", "plan": "plus"}));
        traits.apply(&TraitChange { origin: Origin::Import, ..late }, Time(12));
        assert_eq!(json!(traits.to_object()), json!({"tier": "none", "plan": "plus"}));
    }

    #[test]
    fn full_traits_keep_what_they_have_and_take_only_what_fits() {
        let mut traits = traits(numbered(0..100));
        assert_eq!(
            traits.apply(&change(json!({"a": 1, "b": 2, "t0": null, "t1": "x"})).unwrap(), Time(11)),
            1
        );
        assert_eq!(traits.apply(&change(json!({"t2": "x".repeat(16_000)})).unwrap(), Time(12)), 1);
        let kept = traits.to_object();
        assert_eq!(json!([kept.len(), kept["a"], kept["t1"], kept["t2"]]), json!([100, 1, "x", 2]));
    }

    #[test]
    fn a_change_past_a_limit_is_refused() {
        for (object, says) in [
            (numbered(0..101), "limit is 100"),
            (json!({"note": "x".repeat(16_384)}), "limit is 16384"),
            (json!({"deep": [[[[[1]]]]]}), "limit is 4"),
            (json!({" ": 1}), "name is missing"),
            (json!({"a_b": 1, "aB": 2}), "two traits"),
        ] {
            assert!(change(object).unwrap_err().message.contains(says), "{says}");
        }
    }

    #[test]
    fn an_audience_can_name_a_value_an_element_or_a_member() {
        let object =
            json!({"tier": "Gold", "segments": ["vip", 7], "staff": false, "address": {"country": "DE"}});
        let named = [
            ("TIER", "gold"),
            ("segments", "vip"),
            ("segments", "7"),
            ("staff", "false"),
            ("address.country", "de"),
        ];
        let mut expected = named.map(|(name, value)| value_hash(name, value));
        expected.sort_unstable();
        assert_eq!(traits(object).hashes(), expected);
    }
}
