//! What the products without a category are, going by their titles: `Lunch bags`, and never `Vintage`.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use vitrine_catalog::{Table, stop_words};
use vitrine_domain::catalog::colour::{is_colour, is_shade};
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::text;

use super::nouns::{self, Nouns};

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
/// A shop puts nouns first if they open this many times as many titles as they close, and one title in this many.
const CLEAR_ORDER: usize = 4;
/// These say how many there are or how large, and not what they are.
const PACKAGING: &str = "set sets pack packs packet assorted design designs style size pcs piece pieces large small \
    medium mini big new count each inch inches colour color colours colors item items product products lot ounce \
    stück größe pièces taille coloris modèle unidades talla pezzi taglia stuks maat peças tamanho \
    groß klein grand grande petit petite pequeño piccolo groot pequeno";
/// These are nouns, but name nothing without the word before them.
const VAGUE: &str = "holder holders stand stands kit kits case cases cover covers container containers pad pads \
    box boxes rack racks tidy unit units accessory accessories";

/// A title's words. Punctuation and the product's own brand are `None`.
type Title<'a> = Vec<Option<&'a str>>;
/// A head, and the word that describes it if there is one.
type Phrase<'a> = (&'a str, Option<&'a str>);

struct Grammar {
    is_head_first: bool,
    nouns: Option<&'static Nouns>,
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
    let titles: Vec<Title> = texts.iter().map(|(title, brand)| split(title, brand)).collect();
    let grammar = Grammar::of(&titles, language);
    let mut heads: HashMap<&str, usize> = HashMap::default();
    titles
        .iter()
        .flat_map(|title| grammar.heads(title))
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
            // Beside a listed noun, a word that is none is the name of a pattern or of a model.
            let is_likelier =
                head_share(other) >= NOUN && !grammar.is_listed(head) && grammar.is_listed(other);
            Some(other) != modifier && (is_commoner || is_surer || is_likelier)
        };
        // A `travel card wallet` is no card.
        let describes_another = |title: &Title| {
            let mut next = title.iter().skip_while(|word| **word != Some(head)).skip(1);
            !grammar.is_head_first
                && next.next().is_some_and(|word| word.is_some_and(|it| grammar.is_listed(it)))
        };
        let own = titles_with[&(head, modifier)]
            .iter()
            .filter(|title| !describes_another(title) && !title.iter().flatten().any(|it| outranks(it)));
        own.count() as f32 >= OWN_TITLES * count((head, modifier))
    };
    let fewest = FEWEST_PRODUCTS.max(titles.len().isqrt() / RAREST) as f32;
    let nouns = titles_with.keys().copied().filter(|it| count(*it) >= fewest && head_share(it.0) >= NOUN);
    let (singles, mut pairs): (Vec<Phrase>, Vec<Phrase>) =
        nouns.filter(|it| leads_its_titles(*it)).partition(|(_, modifier)| modifier.is_none());
    pairs.retain(|pair| pair.1.is_some_and(|modifier| count(*pair) >= COHESION * count((modifier, None))));
    // The word after a noun is more often the name of a model than a part of the noun.
    let is_one_noun = |pair: &Phrase| {
        let is_linked = pair.1.is_some_and(|it| it.contains(['\'', '’']));
        count(*pair) * 2.0 >= count((pair.0, None))
            && head_share(pair.0) >= NOUN_ALONE
            && (is_linked || grammar.nouns.is_none())
    };
    pairs.retain(|pair| !grammar.is_head_first || is_one_noun(pair));

    // A rare word that ends its titles is as likely to be a motif, and no second word vouches for it.
    let fewest_alone = FEWEST_PRODUCTS.max(2 * titles.len().isqrt() / RAREST) as f32;
    let is_kind_alone = |single: &Phrase| {
        let with_it = pairs.iter().filter(|pair| pair.0 == single.0 || pair.1 == Some(single.0));
        let in_pairs: f32 = with_it.map(|pair| count(*pair)).sum();

        count(*single) >= fewest_alone
            && head_share(single.0) >= NOUN_ALONE
            && in_pairs * 2.0 < count(*single)
            && !is_vague(single.0)
    };
    let singles: Vec<Phrase> = singles.into_iter().filter(is_kind_alone).collect();
    let named = |phrase: Phrase| {
        let words = grammar.in_order(phrase);
        let name = grammar.whole_name(&words, &titles_with[&phrase]);
        (words.join(" "), grammar.nouns.map(|nouns| nouns.plural(&name)).unwrap_or(name))
    };
    singles.into_iter().chain(pairs).map(named).collect()
}

fn is_vague(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| VAGUE.split_whitespace().collect());
    WORDS.contains(word)
}

fn split<'a>(title: &'a str, brand: &str) -> Title<'a> {
    let is_own = |word: &&str| !brand.split_whitespace().any(|of_brand| of_brand == *word);
    text::clauses(title)
        .flat_map(|clause| clause.map(|word| Some(word).filter(is_own)).chain([None]))
        .collect()
}

impl Grammar {
    fn of(titles: &[Title], language: &str) -> Self {
        let mut grammar = Self {
            is_head_first: nouns::is_head_first(language),
            nouns: Nouns::of(language),
            stop_words: stop_words(language).iter().chain(stop_words("en")).copied().collect(),
            packaging: PACKAGING.split_whitespace().collect(),
        };
        // Whatever its language, a shop may put the noun before the model's name, as in `Tasse Nordlicht`.
        let (mut opened, mut closed) = (0, 0);
        for title in titles {
            if let [first, .., last] = grammar.first_phrase(title)[..] {
                opened += usize::from(grammar.is_listed(first));
                closed += usize::from(grammar.is_listed(last));
            }
        }
        grammar.is_head_first |= opened > CLEAR_ORDER * closed && opened * CLEAR_ORDER > titles.len();
        grammar
    }

    fn is_listed(&self, word: &str) -> bool {
        self.nouns.is_some_and(|nouns| nouns.has(word) || is_vague(word))
    }

    /// Returns the words that may be the noun of the title's first phrase: the one in the noun's place, and a
    /// listed noun that only an adjective stands before or only a model's name after.
    fn heads<'a>(&self, title: &Title<'a>) -> Vec<&'a str> {
        let phrase = self.first_phrase(title);
        let placed = if self.is_head_first { phrase.first() } else { phrase.last() };
        let other = phrase.get(usize::from(self.is_head_first));
        let is_only_noun = |word: &&&str| phrase.iter().all(|it| self.is_listed(it) == (it == *word));
        let mut heads: Vec<&str> = placed.into_iter().chain(other.filter(is_only_noun)).copied().collect();
        heads.dedup();
        heads
    }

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

    /// A colour or a size ends the phrase only once it has two words, as in `lunch bag red` and not in
    /// `vintage red mug`.
    fn first_phrase<'a>(&self, title: &Title<'a>) -> Vec<&'a str> {
        let mut phrase: Vec<&str> = Vec::new();
        for word in title {
            match word {
                Some(word) if self.is_content(word) => phrase.push(word),
                Some(word) if phrase.len() == 1 && !self.stop_words.contains(word) => {}
                _ if phrase.is_empty() => {}
                _ => break,
            }
        }
        phrase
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
            let mut counts: HashMap<&str, usize> = HashMap::default();
            titles.iter().filter_map(beside).for_each(|word| *counts.entry(word).or_default() += 1);
            // A singular and its plural count as one word, in the commoner form.
            let in_any_form = |word: &str| {
                let forms =
                    counts.iter().filter(|(it, _)| it.trim_end_matches('s') == word.trim_end_matches('s'));
                forms.map(|(_, count)| *count).sum::<usize>() as f32
            };
            let commonest =
                counts.iter().max_by_key(|(word, count)| (**count, **word)).map(|(word, _)| *word);
            let Some(word) = commonest.filter(|it| in_any_form(it) >= ALWAYS * titles.len() as f32) else {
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
    fn a_models_name_is_no_kind_wherever_the_noun_stands() {
        let models = ["nordlicht", "lavendel", "alpen", "birke", "küste"];
        let forms = ["duftkerze {}", "tasse {} groß", "handgemachter brotkorb {}", "teller {}", "eieruhr {}"];
        assert_eq!(names(&forms, &models, "de"), ["brotkörbe", "duftkerzen", "eieruhr", "tassen", "teller"]);
        let forms = ["doormat {}", "apron {}", "{} mug", "{} lamp", "{} table runner"];
        let found = names(&forms, &["paisley", "woodland", "harbour", "meadow", "orchard"], "en");
        assert_eq!(found, ["aprons", "doormats", "lamps", "mugs", "table runners"]);
        let found = names(&["{} birthday card", "{} card", "travel card wallet {}"], &models, "en");
        assert!(
            found.contains(&"birthday cards".into()) && !found.contains(&"travel cards".into()),
            "{found:?}"
        );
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
