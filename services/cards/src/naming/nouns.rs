//! Everyday nouns for goods, and plurals.
//!
//! A language's file lists nouns in the singular. `korb:körbe` gives a plural that no rule does, and `-korb` says
//! that the noun also ends compounds, such as `brotkorb`.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use vitrine_catalog::stop_words;
use vitrine_domain::text::capitalised;

/// Each language has its file, and its regular plurals as `ending:replacement`, of which the first that fits
/// applies. English is first.
const FILES: [(&str, &str, &str); 7] = [
    ("en", include_str!("nouns/en.txt"), ""),
    ("de", include_str!("nouns/de.txt"), ""),
    ("nl", include_str!("nouns/nl.txt"), ""),
    ("fr", include_str!("nouns/fr.txt"), "s:s x:x z:z al:al au:aux eu:eux jou:joux :s"),
    (
        "es",
        include_str!("nouns/es.txt"),
        "ón:ones ín:ines én:enes z:ces a:as á:ás e:es o:os l:les r:res j:jes",
    ),
    ("it", include_str!("nouns/it.txt"), "ca:che ga:ghe cia:ce gia:ge io:i o:i a:e"),
    ("pt", include_str!("nouns/pt.txt"), "ão:ões el:éis al:ais m:ns r:res a:as á:ás e:es é:és o:os u:us"),
];
/// These languages put a noun before the words that describe it.
const HEAD_FIRST: [&str; 11] = ["ar", "ca", "es", "fa", "fr", "he", "id", "it", "pt", "ro", "vi"];
/// English nouns that end in one of these have no plural.
const MASS_ENDINGS: &str = "ing ware wear incense paper furniture luggage baggage lingerie hosiery jewelry jewellery \
    stationery cutlery crockery pottery machinery confectionery decor décor equipment apparel makeup care gear \
    storage food coffee milk water salt sugar flour bread butter honey confetti tinsel foil music";
/// The first part of a compound has at least this many bytes.
const SHORTEST_PREFIX: usize = 3;
/// A text shows its language by using this many different nouns of it.
const FEWEST_NOUNS: usize = 4;

/// One language's nouns. All words are in lower case.
pub struct Nouns {
    language: &'static str,
    endings: &'static str,
    /// A plural is empty where it is regular.
    plurals: HashMap<&'static str, &'static str>,
    compound_heads: HashSet<&'static str>,
}

static LANGUAGES: LazyLock<[Nouns; FILES.len()]> = LazyLock::new(|| FILES.map(Nouns::parse));

pub fn is_head_first(language: &str) -> bool {
    HEAD_FIRST.contains(&language)
}

/// Returns the language whose nouns these words are. It serves a catalogue that has no sentences to go by.
pub fn language_of(words: &HashSet<&str>) -> Option<&'static str> {
    let used = |nouns: &Nouns| {
        HashSet::from_iter(words.iter().filter_map(|word| nouns.split(word)).map(|(_, noun)| noun)).len()
    };
    let (count, nouns) = LANGUAGES.iter().rev().map(|it| (used(it), it)).max_by_key(|(count, _)| *count)?;
    (count >= FEWEST_NOUNS).then_some(nouns.language)
}

impl Nouns {
    pub fn of(language: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|it| it.language == language)
    }

    fn parse((language, file, endings): (&'static str, &'static str, &'static str)) -> Self {
        let entries = file.split_whitespace().map(|entry| entry.split_once(':').unwrap_or((entry, "")));
        Self {
            language,
            endings,
            compound_heads: entries.clone().filter_map(|(noun, _)| noun.strip_prefix('-')).collect(),
            plurals: entries.map(|(noun, plural)| (noun.trim_start_matches('-'), plural)).collect(),
        }
    }

    /// Returns whether the word is a listed noun in the singular, or a compound of one.
    pub fn has(&self, word: &str) -> bool {
        self.split(word).is_some()
    }

    /// Returns the first part of a compound, which a plain noun lacks, and the listed noun.
    fn split<'w>(&self, word: &'w str) -> Option<(&'w str, &'w str)> {
        let mut splits = word.char_indices().map(|(at, _)| word.split_at(at));
        splits.find(|(prefix, noun)| match prefix.len() {
            0 => self.plurals.contains_key(noun),
            length => length >= SHORTEST_PREFIX && self.compound_heads.contains(noun),
        })
    }

    /// Makes a name plural where its noun is listed. A name such as `Kitchen` or `Yoga` stays.
    pub fn plural_if_listed(&self, name: &str) -> String {
        self.inflect(name, |noun| self.has(noun).then(|| self.plural_of(noun)))
    }

    /// Makes a name plural that is known to be that of a kind of product. That of a mass, such as `bunting`, stays.
    pub fn plural(&self, name: &str) -> String {
        self.inflect(name, |noun| Some(self.plural_of(noun)))
    }

    /// Replaces the name's noun, unless it has several or other words would have to agree with it.
    fn inflect(&self, name: &str, plural: impl Fn(&str) -> Option<String>) -> String {
        let lower = name.to_lowercase();
        let words: Vec<&str> = lower.split(' ').collect();
        let is_link = |word: &&str| stop_words(self.language).contains(word);
        let is_list = lower.contains(['&', ',', '/', '+'])
            || words.iter().any(|word| ["and", "et", "y", "e"].contains(word));
        let place = match words[..] {
            _ if is_list => None,
            [_] => Some(0),
            [.., _] if self.language == "en" => {
                (!words.iter().any(|word| ["for", "of", "with", "by"].contains(word)))
                    .then(|| words.len() - 1)
            }
            [_, next, ..] if is_head_first(self.language) => {
                (is_link(&next) || next.contains(['\'', '’'])).then_some(0)
            }
            _ => None,
        };
        let Some((place, plural)) = place.and_then(|place| Some((place, plural(words[place])?))) else {
            return name.into();
        };
        let mut words: Vec<&str> = name.split(' ').collect();
        let plural = in_case_of(words[place], plural);
        words[place] = &plural;
        words.join(" ")
    }

    fn plural_of(&self, noun: &str) -> String {
        let listed = self.split(noun).map(|(prefix, head)| (prefix, self.plurals[head]));
        let is_mass = || MASS_ENDINGS.split_whitespace().any(|it| noun.ends_with(it));
        match listed {
            Some((prefix, plural)) if !plural.is_empty() => [prefix, plural].concat(),
            None if self.language == "en" && is_mass() => noun.into(),
            _ if self.language == "en" => pluralizer::pluralize(noun, 2, false),
            // Which part of a hyphenated noun changes depends on what the parts are.
            _ if noun.contains('-') => noun.into(),
            _ => {
                let mut rules = self.endings.split_whitespace().filter_map(|rule| rule.split_once(':'));
                let regular =
                    rules.find_map(|(ending, new)| Some([noun.strip_suffix(ending)?, new].concat()));
                regular.unwrap_or_else(|| noun.into())
            }
        }
    }
}

/// Gives a plural the capitals of its singular, as far as they have the same letters.
fn in_case_of(singular: &str, plural: String) -> String {
    let pairs = singular.chars().zip(plural.chars());
    let shared: String =
        pairs.take_while(|(old, new)| old.to_lowercase().eq([*new])).map(|(old, _)| old).collect();
    let whole = shared.chars().chain(plural.chars().skip(shared.chars().count())).collect();
    if singular.starts_with(char::is_uppercase) { capitalised(whole) } else { whole }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plurals<const N: usize>(language: &str, names: [&str; N]) -> [String; N] {
        names.map(|name| Nouns::of(language).unwrap().plural(name))
    }

    #[test]
    fn a_mass_has_no_plural() {
        let names = plurals("en", ["garden furniture", "luggage", "key ring", "box"]);
        assert_eq!(names, ["garden furniture", "luggage", "key rings", "boxes"]);
    }

    #[test]
    fn each_language_has_its_own_plurals() {
        assert_eq!(plurals("de", ["Brotkorb", "Tasse", "Barock"]), ["Brotkörbe", "Tassen", "Barock"]);
        assert_eq!(plurals("nl", ["geurkaars", "mok"]), ["geurkaarsen", "mokken"]);
        assert_eq!(
            plurals("fr", ["sac à main", "bijou", "manteau", "robe longue"]),
            ["sacs à main", "bijoux", "manteaux", "robe longue"]
        );
        assert_eq!(
            plurals("es", ["cojín", "lápiz", "reloj de pared"]),
            ["cojines", "lápices", "relojes de pared"]
        );
        assert_eq!(plurals("it", ["giacca", "bracciale", "scarpe"]), ["giacche", "bracciali", "scarpe"]);
        assert_eq!(plurals("pt", ["anel", "colar"]), ["anéis", "colares"]);
    }

    #[test]
    fn only_a_name_for_goods_is_made_plural_unasked() {
        let plural = |name| Nouns::of("en").unwrap().plural_if_listed(name);
        assert_eq!(["Road Bike", "T-Shirt", "Scarf"].map(plural), ["Road Bikes", "T-Shirts", "Scarves"]);
        for name in ["Kitchen", "Yoga", "Skin Care", "Bath & Bed", "Parts for Bike", "Locks"] {
            assert_eq!(plural(name), name);
        }
    }

    #[test]
    fn nouns_alone_tell_a_language() {
        let language = |text: &str| language_of(&text.split(' ').collect());
        assert_eq!(language("duftkerze tasse brotkorb wolldecke lavendel"), Some("de"));
        assert_eq!(language("ring vase table bracelet sofa"), Some("en"));
        assert_eq!(language("ring vase item"), None);
    }
}
