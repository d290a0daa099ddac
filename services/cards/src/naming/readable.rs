//! Tidying a facet's text, and judging whether a title could be made of it.

use vitrine_catalog::stop_words;
use vitrine_domain::catalog::colour::is_colour;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::page::label::Role;
use vitrine_domain::text::{LONGEST_ACRONYM, capitalised, without_shouting, words};

use super::nouns::Nouns;

/// Feeds have these where they have nothing to say, or where a theme says it better.
const PLACEHOLDERS: &str = "all|all products|as shown|as picture|assorted|catalog|catalogue|clearance|default|\
    default category|default title|featured|frontpage|general|generic|home page|misc|miscellaneous|mixed|multi|\
    multicolor|multicolour|multicolored|multicoloured|my store|new|new arrivals|no brand|not applicable|not set|\
    one color|other|others|products|root|sale|shop|standard|test|unbranded|uncategorised|uncategorized|various|\
    alle|allgemein|angebote|diverse|mehrfarbig|neu|ohne marke|sonstige|sonstiges|startseite|unkategorisiert|\
    accueil|autre|autres|divers|multicolore|non classé|promotions|sans marque|soldes|\
    genérico|inicio|ofertas|otros|sin categoría|sin marca|varios|altro|senza categoria|varie|\
    ongecategoriseerd|overig|overige|outros|sem categoria|sem marca|أخرى|غير مصنف|\
    best seller|best sellers|bestseller|bestsellers|deals|new in|offers|on sale|trending|neuheiten|\
    meilleures ventes|nouveautés|más vendidos|novedades|rebajas|novità|offerte|saldi|aanbiedingen|nieuw|\
    mais vendidos|novidades|promoções";
const LONGEST_NAME: usize = 48;
/// A brand in capitals that is no longer than this is probably written so, as initials are.
const LONGEST_INITIALS: usize = 5;
/// In these languages, and in an unknown one, the later words of a heading may have capitals.
const CAPITALS_WITHIN_NAMES: [&str; 3] = ["", "de", "en"];
const OWNERS: [&str; 3] = ["women", "men", "children"];

pub fn name(text: &str, language: &str) -> String {
    tidied(text, language, !CAPITALS_WITHIN_NAMES.contains(&language))
}

pub fn brand(text: &str, language: &str) -> String {
    if text.chars().count() <= LONGEST_INITIALS { text.into() } else { tidied(text, language, false) }
}

/// Also mends `Womens`, and tidies a name in capitals that is as short as an acronym but is a word.
pub fn category(text: &str, language: &str) -> String {
    let lower = text.to_lowercase();
    let is_word = !text.is_ascii()
        || Departments::of_value(text) != Departments::NONE
        || Nouns::of(language).is_some_and(|nouns| nouns.has(&lower));
    let is_short_and_shouted = text.chars().count() <= LONGEST_ACRONYM && !text.contains(char::is_lowercase);
    let name = if is_word && is_short_and_shouted { capitalised(lower) } else { name(text, language) };
    let mended = |word: &str| match word.strip_suffix('s') {
        Some(owner) if OWNERS.iter().any(|it| it.eq_ignore_ascii_case(owner)) => format!("{owner}'s"),
        _ => word.into(),
    };
    name.split(' ').map(mended).collect::<Vec<_>>().join(" ")
}

/// Text that was all in capitals keeps none on the language's minor words, or as a sentence on any but the first.
fn tidied(text: &str, language: &str, is_sentence: bool) -> String {
    let spaced = text.replace('_', " ");
    let calm = without_shouting(&spaced);
    let was_shouted = calm != spaced && !matches!(language, "en" | "");
    let word = |(place, word): (usize, &str)| {
        let lower = word.to_lowercase();
        let is_minor = || stop_words(language).contains(&lower.as_str());
        let is_plain = is_sentence && word.contains(char::is_lowercase);
        if was_shouted && place > 0 && (is_plain || is_minor()) { lower } else { word.into() }
    };
    calm.split_whitespace().enumerate().map(word).collect::<Vec<_>>().join(" ")
}

/// A word such as `USB` or `iPhone` keeps its capitals.
pub fn without_initial_capitals(name: &str) -> String {
    let word = |word: &str| {
        let is_plain = word.chars().count() > 1 && !word.chars().skip(1).any(char::is_uppercase);
        if is_plain { word.to_lowercase() } else { word.into() }
    };
    name.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// Returns a colour or a material as it stands inside a sentence. A trade name keeps its case.
pub fn common_noun(text: &str, language: &str) -> String {
    let name = name(text, language);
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
        assert_eq!(["ALDU", "FLEET WORKS"].map(|it| brand(it, "en")), ["ALDU", "Fleet Works"]);
    }

    #[test]
    fn shouted_names_get_the_capitals_of_their_language() {
        let french = ["SACS À MAIN", "THÉ", "CÂBLES USB", "Linge De Lit"].map(|it| category(it, "fr"));
        assert_eq!(french, ["Sacs à main", "Thé", "Câbles USB", "Linge De Lit"]);
        assert_eq!(brand("ATELIER DE LA MER", "fr"), "Atelier de la Mer");
        assert_eq!(category("TÖPFE UND PFANNEN", "de"), "Töpfe und Pfannen");
        let english = ["MEN", "SUP", "WOMENS SHOES", "mens"].map(|it| category(it, "en"));
        assert_eq!(english, ["Men", "SUP", "Women's Shoes", "men's"]);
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
