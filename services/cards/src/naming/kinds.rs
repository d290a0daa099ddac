//! What the products without a category are, going by their titles: `Lunch bags`, and never `Vintage`.

use foldhash::{HashMap, HashSet};
use vitrine_catalog::{Table, stop_words};
use vitrine_domain::catalog::colour::{is_colour, is_shade};
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::text;

/// About this many titles are read.
const SAMPLE: u32 = 10_000;
/// A kind has at least this many products, and the root of the sample over `RAREST`.
const FEWEST_PRODUCTS: usize = 4;
const RAREST: usize = 6;
/// A word is a noun if it is the head of this share of the titles that have it. To be a kind by itself, it must
/// head the larger share.
const NOUN: f32 = 0.4;
const NOUN_ALONE: f32 = 0.6;
/// Two words are one name if this share of the titles with the modifier have the pair.
const COHESION: f32 = 0.35;
/// A phrase that is often in the titles of commoner nouns is the name of a pattern or of a range.
const OWN_TITLES: f32 = 0.65;
/// A name takes in the words beside it that this share of its titles have there.
const ALWAYS: f32 = 0.9;
/// These languages put a noun before the words that describe it.
const HEAD_FIRST: [&str; 11] = ["ar", "ca", "es", "fa", "fr", "he", "id", "it", "pt", "ro", "vi"];
/// These say how many there are or how large, and not what they are.
const PACKAGING: &str = "set sets pack packs packet assorted design designs style size pcs piece pieces large small \
    medium mini big new count each inch inches colour color colours colors item items product products lot ounce \
    stück größe pièces taille coloris modèle unidades talla pezzi taglia stuks maat peças tamanho";
/// These are nouns, but name nothing without the word before them.
const VAGUE: &str = "holder holders stand stands kit kits case cases cover covers container containers pad pads \
    rack racks tidy unit units accessory accessories";

/// A title's words. Punctuation and the product's own brand are `None`.
type Title<'a> = Vec<Option<&'a str>>;
/// A head, and the word that describes it if there is one.
type Phrase<'a> = (&'a str, Option<&'a str>);

struct Grammar {
    is_head_first: bool,
    stop_words: HashSet<&'static str>,
    packaging: HashSet<&'static str>,
}

/// Returns each kind's words as titles have them, and its name.
pub fn find(table: &Table, language: &str) -> Vec<(String, String)> {
    let one_in = u64::from(table.products / SAMPLE).max(1);
    let sample = table.iter().filter(|(_, entry)| entry.published && entry.key.0.is_multiple_of(one_in));
    let texts: Vec<(String, String)> = sample
        .filter(|(_, entry)| !entry.has_category())
        .map(|(_, entry)| (entry.title().to_lowercase(), entry.brand().to_lowercase()))
        .collect();
    among(&texts, language)
}

/// `texts` has each product's title and brand, in lower case.
fn among(texts: &[(String, String)], language: &str) -> Vec<(String, String)> {
    let grammar = Grammar {
        is_head_first: HEAD_FIRST.contains(&language),
        stop_words: stop_words(language).iter().chain(stop_words("en")).copied().collect(),
        packaging: PACKAGING.split_whitespace().collect(),
    };
    let titles: Vec<Title> = texts.iter().map(|(title, brand)| split(title, brand)).collect();
    let mut heads: HashMap<&str, usize> = HashMap::default();
    titles
        .iter()
        .filter_map(|title| grammar.head(title))
        .for_each(|head| *heads.entry(head).or_default() += 1);
    let mut titles_with: HashMap<Phrase, Vec<&Title>> = HashMap::default();
    for title in &titles {
        grammar
            .phrases(title)
            .into_iter()
            .for_each(|phrase| titles_with.entry(phrase).or_default().push(title));
    }

    let count = |phrase: Phrase| titles_with.get(&phrase).map_or(0.0, |titles| titles.len() as f32);
    let headed = |word: &str| heads.get(word).copied().unwrap_or(0);
    let head_share = |word: &str| headed(word) as f32 / count((word, None)).max(1.0);
    let leads_its_titles = |(head, modifier): Phrase| {
        let outranks = |other: &str| {
            let is_commoner = headed(other) > headed(head) && head_share(other) >= NOUN;
            let is_surer =
                headed(other) >= FEWEST_PRODUCTS && head_share(other) > head_share(head).max(NOUN_ALONE);
            Some(other) != modifier && (is_commoner || is_surer)
        };
        let own = titles_with[&(head, modifier)]
            .iter()
            .filter(|title| !title.iter().flatten().any(|it| outranks(it)));
        own.count() as f32 >= OWN_TITLES * count((head, modifier))
    };
    let fewest = FEWEST_PRODUCTS.max(titles.len().isqrt() / RAREST) as f32;
    let nouns = titles_with.keys().copied().filter(|it| count(*it) >= fewest && head_share(it.0) >= NOUN);
    let (singles, mut pairs): (Vec<Phrase>, Vec<Phrase>) =
        nouns.filter(|it| leads_its_titles(*it)).partition(|(_, modifier)| modifier.is_none());
    pairs.retain(|pair| pair.1.is_some_and(|modifier| count(*pair) >= COHESION * count((modifier, None))));

    // A rare word that ends its titles is as likely to be a motif, and no second word vouches for it.
    let fewest_alone = FEWEST_PRODUCTS.max(2 * titles.len().isqrt() / RAREST) as f32;
    let is_kind_alone = |single: &Phrase| {
        let in_pairs: f32 = pairs.iter().filter(|pair| pair.0 == single.0).map(|pair| count(*pair)).sum();
        let is_vague = VAGUE.split_whitespace().any(|vague| vague == single.0);
        count(*single) >= fewest_alone
            && head_share(single.0) >= NOUN_ALONE
            && in_pairs * 2.0 < count(*single)
            && !is_vague
    };
    let singles: Vec<Phrase> = singles.into_iter().filter(is_kind_alone).collect();
    // The word after a noun is more often the name of a model than a part of the noun.
    let is_most_of_its_noun =
        |pair: &Phrase| count(*pair) * 2.0 >= count((pair.0, None)) && head_share(pair.0) >= NOUN_ALONE;
    pairs.retain(|pair| !grammar.is_head_first || is_most_of_its_noun(pair));
    let named = |phrase: Phrase| {
        let words = grammar.in_order(phrase);
        let name = grammar.whole_name(&words, &titles_with[&phrase]);
        (words.join(" "), plural(name, language))
    };
    singles.into_iter().chain(pairs).map(named).collect()
}

fn split<'a>(title: &'a str, brand: &str) -> Title<'a> {
    let is_own = |word: &&str| !brand.split_whitespace().any(|of_brand| of_brand == *word);
    text::clauses(title)
        .flat_map(|clause| clause.map(|word| Some(word).filter(is_own)).chain([None]))
        .collect()
}

/// English nouns that end in one of these have no plural.
const MASS_ENDINGS: &str = "ing ware wear incense paper furniture luggage baggage lingerie hosiery jewelry jewellery \
    stationery cutlery crockery pottery machinery confectionery decor décor equipment apparel makeup care gear \
    storage food coffee milk water salt sugar flour bread butter honey confetti tinsel foil music";

/// Makes a name plural where the language's rule is regular. That of a mass, such as `bunting`, stays.
fn plural(name: String, language: &str) -> String {
    let noun = name.rsplit(' ').next().unwrap_or_default();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| noun.ends_with(ending));
    let is_one_word = !name.contains([' ', '-']);
    match language {
        "en" if !MASS_ENDINGS.split_whitespace().any(|ending| noun.ends_with(ending))
            || ends_in(&["ring"]) =>
        {
            pluralizer::pluralize(&name, 2, false)
        }
        "fr" if is_one_word && ends_in(&["au", "eu"]) => name + "x",
        "fr" if is_one_word && !ends_in(&["s", "x", "z", "al"]) => name + "s",
        "es" | "pt" if is_one_word && ends_in(&["a", "e", "o"]) && !ends_in(&["ão"]) => name + "s",
        _ => name,
    }
}

impl Grammar {
    /// Returns whether the word could be part of a kind's name.
    fn is_content(&self, word: &str) -> bool {
        word.chars().count() >= 3
            && !word.contains(char::is_numeric)
            && !self.stop_words.contains(word)
            && !self.packaging.contains(word)
            && !is_colour(word)
            && !is_shade(word)
            && Departments::of_value(word) == Departments::NONE
    }

    /// Returns the noun of a title's first phrase. A colour or a size ends the phrase only once it has two
    /// words, as in `lunch bag red` and not in `vintage red mug`.
    fn head<'a>(&self, title: &Title<'a>) -> Option<&'a str> {
        let mut phrase: Vec<&str> = Vec::new();
        for word in title {
            match word {
                Some(word) if self.is_content(word) => phrase.push(word),
                Some(word) if phrase.len() == 1 && !self.stop_words.contains(word) => {}
                _ if phrase.is_empty() => {}
                _ => break,
            }
        }
        if self.is_head_first { phrase.first() } else { phrase.last() }.copied()
    }

    fn phrases<'a>(&self, title: &Title<'a>) -> HashSet<Phrase<'a>> {
        let content: Title = title.iter().map(|word| word.filter(|word| self.is_content(word))).collect();
        let pair = |pair: &[Option<&'a str>]| {
            let (first, second) = pair[0].zip(pair[1])?;
            Some(if self.is_head_first { (first, Some(second)) } else { (second, Some(first)) })
        };
        content
            .iter()
            .flatten()
            .map(|word| (*word, None))
            .chain(content.windows(2).filter_map(pair))
            .collect()
    }

    fn in_order<'a>(&self, (head, modifier): Phrase<'a>) -> Vec<&'a str> {
        let words = if self.is_head_first { [Some(head), modifier] } else { [modifier, Some(head)] };
        words.into_iter().flatten().collect()
    }

    /// Completes `water bottle` to `hot water bottle`, and `ras` to `ras du cou`, if the titles all do.
    fn whole_name<'a>(&self, words: &[&'a str], titles: &[&Title<'a>]) -> String {
        let mut name: Title = words.iter().copied().map(Some).collect();
        let mut whole = name.clone();
        for _ in 0..2 {
            let beside = |title: &&Title<'a>| {
                let start = title.windows(name.len()).position(|window| window == name)?;
                *title.get(if self.is_head_first { start + name.len() } else { start.checked_sub(1)? })?
            };
            let mut counts: HashMap<&str, f32> = HashMap::default();
            titles.iter().filter_map(beside).for_each(|word| *counts.entry(word).or_default() += 1.0);
            let Some((word, _)) =
                counts.into_iter().find(|(_, count)| *count >= ALWAYS * titles.len() as f32)
            else {
                break;
            };
            name.insert(if self.is_head_first { name.len() } else { 0 }, Some(word));
            if self.is_content(word) {
                whole.clone_from(&name);
                break;
            }
        }
        whole.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each form has `{}` filled with each pattern in turn.
    fn names(forms: &[&str], patterns: &[&str], language: &str) -> Vec<String> {
        let titles = forms.iter().flat_map(|form| patterns.iter().map(|pattern| form.replace("{}", pattern)));
        let texts: Vec<_> = titles.map(|title| (title, "acme".to_owned())).collect();
        let mut names: Vec<String> = among(&texts, language).into_iter().map(|(_, name)| name).collect();
        names.sort();
        names
    }

    #[test]
    fn a_mass_has_no_plural() {
        let names = ["garden furniture", "luggage", "key ring", "box"].map(|it| plural(it.into(), "en"));
        assert_eq!(names, ["garden furniture", "luggage", "key rings", "boxes"]);
    }

    #[test]
    fn kinds_are_nouns_and_never_patterns_colours_or_packaging() {
        let forms = [
            "acme {} lunch bag",
            "lunch bag red {}",
            "set of 3 {} mug, large",
            "blue {} t-light holder",
            "{} hot water bottle with cover",
            "{} bunting",
        ];
        let found = names(&forms, &["vintage", "paisley", "dolly girl", "heart", "woodland"], "en");
        assert_eq!(found, ["bunting", "hot water bottles", "lunch bags", "mugs", "t-light holders"]);
    }

    #[test]
    fn the_noun_comes_first_in_french() {
        let forms = ["les boucles d'oreilles {}", "bracelet en cuir {}", "bracelet {} doré", "ras du cou {}"];
        let found = names(&forms, &["étoile", "bohème", "perles", "fleuri", "marin"], "fr");
        assert_eq!(found, ["boucles d'oreilles", "bracelets", "ras du cou"]);
    }
}
