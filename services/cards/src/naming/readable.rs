//! Tidying a facet's text, and judging whether a title could be made of it.

use vitrine_domain::catalog::colour::is_colour;
use vitrine_domain::page::label::Role;
use vitrine_domain::text::{capitalised, without_shouting, words};

/// Feeds have these where they have nothing to say, or where a theme says it better.
const PLACEHOLDERS: &str = "all|all products|as shown|as picture|assorted|catalog|catalogue|clearance|default|\
    default category|default title|featured|frontpage|general|generic|home page|misc|miscellaneous|mixed|multi|\
    multicolor|multicolour|multicolored|multicoloured|my store|new|new arrivals|no brand|not applicable|not set|\
    one color|other|others|products|root|sale|shop|standard|test|unbranded|uncategorised|uncategorized|various|\
    alle|allgemein|angebote|diverse|mehrfarbig|neu|ohne marke|sonstige|sonstiges|startseite|unkategorisiert|\
    accueil|autre|autres|divers|multicolore|non classé|promotions|sans marque|soldes|\
    genérico|inicio|ofertas|otros|sin categoría|sin marca|varios|altro|senza categoria|varie|\
    ongecategoriseerd|overig|overige|outros|sem categoria|sem marca|أخرى|غير مصنف";
const LONGEST_NAME: usize = 48;
/// A brand in capitals that is no longer than this is probably written so, as initials are.
const LONGEST_INITIALS: usize = 5;

pub fn name(text: &str) -> String {
    without_shouting(&text.replace('_', " ")).split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn brand(text: &str) -> String {
    if text.chars().count() <= LONGEST_INITIALS { text.into() } else { name(text) }
}

/// Returns a colour or a material as it stands inside a sentence. A trade name keeps its case.
pub fn common_noun(text: &str, language: &str) -> String {
    let name = name(text);
    let is_trade_name =
        name.contains(['®', '™']) || words(&name).any(|word| word.chars().skip(1).any(char::is_uppercase));
    match language {
        "de" => capitalised(name),
        _ if is_trade_name && name.chars().any(char::is_lowercase) => name,
        _ => name.to_lowercase(),
    }
}

/// Returns whether shoppers would take the text for a name, and not for a code, a remark or a placeholder.
pub fn reads_well(text: &str, role: &Role) -> bool {
    let lower = text.to_lowercase();
    let count = words(&lower).count();
    let has_digits = lower.contains(char::is_numeric);
    let has_word = words(&lower).any(|word| word.chars().all(char::is_alphabetic));
    let suits_role = match role {
        Role::Price { currency, .. } => return currency.is_some(),
        Role::Brand => true,
        Role::Category(_) => has_word,
        Role::Colour => !has_digits && (count == 1 || (count == 2 && words(&lower).any(is_colour))),
        Role::Material | Role::Attribute => !has_digits && count <= 3,
    };
    suits_role
        && text.chars().count() <= LONGEST_NAME
        && !text.contains(['<', '>', '|', ';', '{', '[', '=', '"'])
        && !PLACEHOLDERS.split('|').any(|placeholder| placeholder == lower)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_remarks_and_placeholders_make_no_titles() {
        let category = Role::Category(None);
        for (text, role) in
            [("F14", &category), ("212", &category), ("SALE", &category), ("Unbranded", &Role::Brand)]
        {
            assert!(!reads_well(text, role), "{text}");
        }
        let colours = ["Light Blue", "Slate", "See product page", "BLK01", "Multi"];
        assert_eq!(colours.map(|it| reads_well(it, &Role::Colour)), [true, true, false, false, false]);
        assert!(reads_well("3D Printers", &category) && reads_well("K2", &Role::Brand));
    }

    #[test]
    fn a_short_brand_keeps_its_capitals() {
        assert_eq!(["ALDU", "FLEET WORKS"].map(brand), ["ALDU", "Fleet Works"]);
    }

    #[test]
    fn a_colour_is_in_lower_case_except_in_german() {
        let nouns = [("NAVY", "en"), ("RED", "en"), ("rot", "de"), ("CoolWeave™", "en")];
        assert_eq!(
            nouns.map(|(text, language)| common_noun(text, language)),
            ["navy", "red", "Rot", "CoolWeave™"]
        );
    }
}
