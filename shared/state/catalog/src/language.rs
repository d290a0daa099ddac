//! The language that a catalogue is written in.

use foldhash::HashSet;
use vitrine_domain::text::words;
use whatlang::Lang;

use crate::Table;

/// About this many products are read.
const SAMPLE: u32 = 200;
/// Names and codes in the Latin script can resemble any language, so a text must also have this many of the
/// language's stop words.
const FEWEST_STOP_WORDS: usize = 4;
const LAST_LATIN: char = '\u{2ff}';
const LANGUAGES: [(Lang, &str); 27] = [
    (Lang::Ara, "ar"),
    (Lang::Cat, "ca"),
    (Lang::Ces, "cs"),
    (Lang::Cmn, "zh"),
    (Lang::Dan, "da"),
    (Lang::Deu, "de"),
    (Lang::Ell, "el"),
    (Lang::Eng, "en"),
    (Lang::Fin, "fi"),
    (Lang::Fra, "fr"),
    (Lang::Heb, "he"),
    (Lang::Hun, "hu"),
    (Lang::Ind, "id"),
    (Lang::Ita, "it"),
    (Lang::Jpn, "ja"),
    (Lang::Kor, "ko"),
    (Lang::Nld, "nl"),
    (Lang::Nob, "no"),
    (Lang::Pes, "fa"),
    (Lang::Pol, "pl"),
    (Lang::Por, "pt"),
    (Lang::Ron, "ro"),
    (Lang::Rus, "ru"),
    (Lang::Spa, "es"),
    (Lang::Swe, "sv"),
    (Lang::Tur, "tr"),
    (Lang::Vie, "vi"),
];

/// Returns a language's articles, prepositions and the like, as far as they are known.
pub fn stop_words(language: &str) -> &'static [&'static str] {
    stop_words::lookup(language).unwrap_or_default()
}

impl Table {
    /// Returns the ISO 639-1 code of the products' language, or an empty string if that is not clear.
    pub fn language(&self) -> &'static str {
        let one_in = u64::from(self.products / SAMPLE).max(1);
        let sample = self.iter().filter(|(_, entry)| entry.published && entry.key.0.is_multiple_of(one_in));
        let texts = sample.map(|(_, entry)| entry.product()).flat_map(|it| [it.title, it.description]);
        detect(&texts.collect::<Vec<_>>().join("\n").to_lowercase()).unwrap_or_default()
    }
}

fn detect(text: &str) -> Option<&'static str> {
    // Brands are in the Latin script whatever the language, so a good share of any other decides.
    let (foreign, latin): (Vec<&str>, Vec<&str>) =
        words(text).partition(|word| word.starts_with(|it| it > LAST_LATIN));
    let guess = |text: &str| {
        let found = whatlang::detect_lang(text)?;
        LANGUAGES.iter().find(|(language, _)| *language == found).map(|(_, code)| *code)
    };
    if foreign.len() * 2 > latin.len() {
        return guess(&foreign.join(" "));
    }
    let used: HashSet<&str> = latin.into_iter().filter(|word| word.len() > 1).collect();
    let evidence = |language: &&str| stop_words(language).iter().filter(|word| used.contains(*word)).count();
    // A list of English titles has too few sentences to be told from its neighbours.
    guess(text).into_iter().chain(["en"]).max_by_key(evidence).filter(|it| evidence(it) >= FEWEST_STOP_WORDS)
}

#[cfg(test)]
mod tests {
    use super::detect;

    #[test]
    fn a_language_needs_sentences_and_not_only_names() {
        let german = "tasse mit henkel aus steingut, für die spülmaschine geeignet und von hand glasiert";
        assert_eq!(detect(&german.repeat(3)), Some("de"));
        assert_eq!(
            detect("set of 3 tins\nmug with heart\nhome and garden sign\ntea for two caddy"),
            Some("en")
        );
        assert_eq!(detect("ساعة رجالية فاخرة من acme watch"), Some("ar"));
        assert_eq!(detect(&"item producto articolo modelo colore 12 ".repeat(50)), None);
    }
}
