//! Merchandisers' changes to the words that shoppers see.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Localised, Merchandising};
use crate::catalog::facet_key::{FacetId, FacetKey};
use crate::page::template::{Template, Templates};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FacetEdit {
    /// The text of a [`FacetKey`].
    pub id: String,
    /// With `None`, the facet is public or private as it would be without the edit.
    pub public: Option<bool>,
    /// What titles call the facet. An empty text leaves it the catalogue's own name.
    pub name: Localised,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TitleEdit {
    /// The name of a [`Template`].
    pub id: String,
    /// The default text is for the shop's own locale.
    pub text: Localised,
}

/// A document's edits, arranged for pages to look up.
#[derive(Debug, Default)]
pub struct Wording {
    pub published: BTreeMap<FacetKey, bool>,
    pub names: HashMap<FacetId, Localised>,
    /// The new names in the shop's own locale.
    pub own_names: BTreeMap<FacetKey, String>,
    /// The edited templates by locale. Those for the shop's own locale are under the empty string.
    pub titles: BTreeMap<String, Templates>,
}

impl Wording {
    /// An edit that this release cannot read is left out.
    pub fn of(document: &Merchandising) -> Self {
        let mut wording = Self::default();
        for edit in &document.facets {
            let Ok(key) = edit.id.parse::<FacetKey>() else { continue };
            if edit.name != Localised::default() {
                wording.names.insert(key.id(), edit.name.clone());
            }
            if !edit.name.default_text.is_empty() {
                wording.own_names.insert(key.clone(), edit.name.default_text.clone());
            }
            wording.published.extend(edit.public.map(|is_public| (key, is_public)));
        }
        for TitleEdit { id, text } in &document.titles {
            let Some(template) = Template::named(id) else { continue };
            let texts = text.by_locale.iter().map(|(locale, text)| (locale.as_str(), text));
            for (locale, text) in texts.chain([("", &text.default_text)]).filter(|(_, text)| !text.is_empty())
            {
                wording.titles.entry(locale.into()).or_default().insert(template, text.clone());
            }
        }
        wording
    }
}
