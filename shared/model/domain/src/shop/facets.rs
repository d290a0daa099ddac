//! Which facets shoppers may see. A facet is private until it is known to be public.

use std::sync::LazyLock;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::catalog::interest::Facet;

/// The attributes that shoppers choose by, as [`attribute_key`] writes their names. A name must match
/// whole, since `supplier colour` and `material cost` are not among them.
const DEFAULT_ATTRIBUTES: [&str; 6] = [
    "color colour colors colours colorname colourname colorfamily colourfamily colorpattern basecolor \
     basecolour maincolor maincolour primarycolor primarycolour farbe farben couleur couleurs coloris colores \
     colore colori cor cores kleur kleuren färg farve farge väri kolor barva renk цвет 色 カラー 颜色 顏色 색상",
    "material materials fabric materialien stoff matière matiere matériau materiau tissu materiales tejido \
     materiale tessuto tecido materiaal materiaali materiał materiál malzeme материал 素材 材质 材質 소재",
    "pattern patterns muster motif estampado fantasia motivo padrão estampa patroon mönster mønster kuosi \
     wzór vzor desen узор 柄 图案 圖案 패턴",
    "fit passform coupe vestibilità pasvorm",
    "scent fragrance duft parfum senteur aroma fragancia profumo geur doft zapach 香り",
    "flavor flavour geschmack saveur goût sabor gusto smaak smak",
];

/// What platforms put before an attribute's own name, as in WooCommerce's `attribute_pa_color`.
const PLATFORM_PREFIXES: [&str; 3] = ["g", "attribute", "pa"];

/// A shop's changes to the default choice of public facets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FacetSettings {
    pub public_attributes: Vec<String>,
    /// These attributes stay private even if they are public by default.
    pub private_attributes: Vec<String>,
    pub public_tags: Vec<String>,
    pub public_sellers: bool,
}

impl FacetSettings {
    /// Returns whether the facet may appear in text on the storefront. Nothing else decides that.
    pub fn is_public(&self, facet: &Facet) -> bool {
        match facet {
            Facet::Category(_) | Facet::Brand(_) | Facet::Price(_) | Facet::Word(_) => true,
            Facet::Attribute { name, .. } => self.is_public_attribute(name),
            Facet::Tag(tag) => self.is_public_tag(tag),
            Facet::Seller(_) => self.public_sellers,
        }
    }

    pub fn is_public_attribute(&self, name: &str) -> bool {
        static DEFAULTS: LazyLock<HashSet<&str>> =
            LazyLock::new(|| DEFAULT_ATTRIBUTES.into_iter().flat_map(str::split_whitespace).collect());
        let key = attribute_key(name);
        let is_among = |names: &[String]| names.iter().any(|name| attribute_key(name) == key);
        (DEFAULTS.contains(key.as_str()) || is_among(&self.public_attributes))
            && !is_among(&self.private_attributes)
    }

    pub fn is_public_tag(&self, tag: &str) -> bool {
        self.public_tags.iter().any(|public| public.trim().to_lowercase() == tag.to_lowercase())
    }
}

/// Normalises a name by dropping its letter case, its punctuation and a platform's prefix.
fn attribute_key(name: &str) -> String {
    let is_prefix = |word: &&str| PLATFORM_PREFIXES.iter().any(|prefix| prefix.eq_ignore_ascii_case(word));
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.skip_while(is_prefix).flat_map(str::chars).flat_map(char::to_lowercase).collect()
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
        };
        let public = |settings: &FacetSettings| facets.each_ref().map(|facet| settings.is_public(facet));
        assert_eq!(public(&FacetSettings::default()), [false, true, false, false, false]);
        assert_eq!(public(&own), [true, false, true, false, true]);
    }
}
