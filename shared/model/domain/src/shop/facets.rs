//! Which facets shoppers may see. A facet is private until it is known to be public.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::catalog::attribute::{self, AttributeKind};
use crate::catalog::facet_key::FacetKey;
use crate::catalog::interest::Facet;
use crate::merchandising::Wording;

/// A shop's changes to the default choice of public facets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FacetSettings {
    pub public_attributes: Vec<String>,
    /// These attributes stay private even if they are public by default.
    pub private_attributes: Vec<String>,
    pub public_tags: Vec<String>,
    pub public_sellers: bool,
    /// The facets that merchandisers have published or withdrawn. These come before the defaults, but cannot
    /// publish one of `private_attributes`.
    #[serde(skip)]
    pub published: BTreeMap<FacetKey, bool>,
    /// What merchandisers call facets in the shop's own locale.
    #[serde(skip)]
    pub names: BTreeMap<FacetKey, String>,
}

impl FacetSettings {
    /// Adds the choices of a merchandising document.
    pub fn with(&self, wording: &Wording) -> Arc<Self> {
        Arc::new(Self {
            published: wording.published.clone(),
            names: wording.own_names.clone(),
            ..self.clone()
        })
    }

    /// Returns whether the facet may appear in text on the storefront. Nothing else decides that.
    pub fn is_public(&self, facet: &Facet) -> bool {
        match facet {
            _ if self.is_always_private(facet) => false,
            Facet::Attribute { name, .. } => {
                self.choice(facet).unwrap_or_else(|| self.is_public_attribute(name))
            }
            Facet::Tag(tag) => self.is_public_tag(tag),
            Facet::Seller(_) => self.choice(facet).unwrap_or(self.public_sellers),
            Facet::Category(_) | Facet::Brand(_) | Facet::Price(_) | Facet::Word(_) => {
                self.choice(facet) != Some(false)
            }
        }
    }

    pub fn new_name(&self, facet: &Facet) -> Option<&str> {
        if self.names.is_empty() { None } else { self.names.get(&FacetKey::of(facet)).map(String::as_str) }
    }

    /// Returns whether only the shop's settings could publish the facet. A value with a digit may be a cost,
    /// which merchandisers must not be able to see.
    pub fn is_always_private(&self, facet: &Facet) -> bool {
        let Facet::Attribute { name, value } = facet else { return false };
        self.is_locked(name) || (value.contains(char::is_numeric) && !self.is_public_by_settings(name))
    }

    fn is_public_by_settings(&self, attribute: &str) -> bool {
        AttributeKind::of(attribute).is_some_and(AttributeKind::is_chosen_by)
            || is_among(&self.public_attributes, attribute)
    }

    /// Returns what merchandisers have chosen for the facet, or else for the narrowest group that holds it.
    fn choice(&self, facet: &Facet) -> Option<bool> {
        self.choice_among(|| FacetKey::with_groups(facet))
    }

    fn choice_among(&self, keys: impl FnOnce() -> Vec<FacetKey>) -> Option<bool> {
        if self.published.is_empty() {
            None
        } else {
            keys().iter().find_map(|key| self.published.get(key).copied())
        }
    }

    /// Returns whether the attribute's values are public, apart from any that has a choice of its own.
    pub fn is_public_attribute(&self, name: &str) -> bool {
        let by_default = || self.is_public_by_settings(name);
        !self.is_locked(name)
            && self.choice_among(|| vec![FacetKey::of_attribute(name)]).unwrap_or_else(by_default)
    }

    /// Returns whether the shop's settings keep the attribute private, whatever merchandisers choose.
    pub fn is_locked(&self, attribute: &str) -> bool {
        is_among(&self.private_attributes, attribute)
    }

    pub fn is_public_tag(&self, tag: &str) -> bool {
        let by_default =
            || self.public_tags.iter().any(|public| public.trim().to_lowercase() == tag.to_lowercase());
        self.choice_among(|| FacetKey::with_groups(&Facet::Tag(tag.into()))).unwrap_or_else(by_default)
    }
}

fn is_among(names: &[String], name: &str) -> bool {
    names.iter().any(|other| attribute::key(other) == attribute::key(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_name_of_a_default_attribute_is_public() {
        let defaults = FacetSettings::default();
        for name in ["COLOR", "Colour Name", "g:pattern", "attribute_pa_farbe", "Matière", "素材"] {
            assert!(defaults.is_public_attribute(name), "{name}");
        }
        for name in ["CostPrice", "COGS", "Lieferant", "supplier_color", "material cost", "color_code", ""] {
            assert!(!defaults.is_public_attribute(name), "{name}");
        }
    }

    #[test]
    fn a_shop_publishes_and_withdraws_facets_by_name() {
        let attribute = |name: &str| Facet::Attribute { name: name.into(), value: "High".into() };
        let facets = [
            attribute("heel_height"),
            attribute("Material"),
            Facet::Tag("gift".into()),
            Facet::Tag("clearance".into()),
            Facet::Seller("Alder".into()),
        ];
        let own = FacetSettings {
            public_attributes: vec!["Heel height".into()],
            private_attributes: vec!["material".into()],
            public_tags: vec!["Gift".into()],
            public_sellers: true,
            ..FacetSettings::default()
        };
        let public = |settings: &FacetSettings| facets.each_ref().map(|facet| settings.is_public(facet));
        assert_eq!(public(&FacetSettings::default()), [false, true, false, false, false]);
        assert_eq!(public(&own), [true, false, true, false, true]);

        let choices = [
            ("attribute:heel height:high", false),
            ("attribute:material", true),
            ("tag:GIFT", false),
            ("tag:clearance", true),
            ("seller", false),
            ("attribute:CostPrice", true),
            ("category:Outlet", false),
        ];
        let published = choices.map(|(key, is_public)| (key.parse().unwrap(), is_public)).into();
        let edited = FacetSettings { published, ..own };
        assert_eq!(public(&edited), [false, false, false, true, false]);
        assert!(!edited.is_public(&Facet::Attribute { name: "costprice".into(), value: "EUR 3.40".into() }));
        assert!(!edited.is_public(&Facet::Category(vec!["Outlet".into(), "Shoes".into()])));
    }
}
