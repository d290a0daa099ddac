//! Reads Magento's store views, and its visibilities, which it exports in the admin's language.

use vitrine_domain::locale;

pub const DEFAULT_VIEW: &str = "default";

/// The languages that store views are commonly named after.
const LANGUAGES: [(&str, [&str; 2]); 7] = [
    ("en", ["english", "anglais"]),
    ("de", ["german", "deutsch"]),
    ("fr", ["french", "francais"]),
    ("es", ["spanish", "espanol"]),
    ("it", ["italian", "italiano"]),
    ("nl", ["dutch", "nederlands"]),
    ("pt", ["portuguese", "portugues"]),
];

/// Returns the locale of a store view whose code is one, such as `de_ch`, or is a language's name.
pub fn locale(view: &str) -> Option<&str> {
    let named = LANGUAGES.iter().find(|(_, names)| names.contains(&view)).map(|(locale, _)| *locale);
    named.or(Some(view).filter(|view| locale::check(view).is_ok()))
}

#[derive(PartialEq)]
pub enum Visibility {
    Listed,
    OnlyInSearch,
    OnlyAsPart,
}

impl Visibility {
    pub fn of(text: &str) -> Result<Self, String> {
        const CATALOG: [&str; 4] = ["catalog", "katalog", "catálogo", "каталог"];
        const NOT: [&str; 8] = ["not", "nicht", "non", "no", "niet", "não", "nie", "niewidoczny"];
        const SEARCH: [&str; 8] =
            ["search", "suche", "recherche", "búsqueda", "buscar", "ricerca", "zoeken", "busca"];
        let lower = text.to_lowercase();
        let mut words = lower.split([' ', '_']);
        match lower.as_str() {
            "" | "2" | "4" => Ok(Self::Listed),
            "1" => Ok(Self::OnlyAsPart),
            "3" => Ok(Self::OnlyInSearch),
            _ if words.any(|word| NOT.contains(&word)) => Ok(Self::OnlyAsPart),
            label if CATALOG.iter().any(|stem| label.starts_with(stem)) => Ok(Self::Listed),
            label if SEARCH.contains(&label) => Ok(Self::OnlyInSearch),
            _ => Err(format!(
                "visibility {text:.40?} is not known; export with the admin's interface in English"
            )),
        }
    }
}
