//! Splitting a catalogue's text into words, and tidying it for a title.

use std::borrow::Cow;

/// A product's title is cut to about this many characters when a row's title quotes it.
const LONGEST_QUOTE: usize = 60;
/// A word in capitals that is no longer than this, and stands alone, is taken for an acronym.
pub const LONGEST_ACRONYM: usize = 3;
/// These have a vowel, and would pass for words.
const ACRONYMS: [&str; 22] = [
    "AA", "AAA", "AC", "AV", "DIY", "EDP", "EDT", "EU", "HDMI", "II", "III", "IV", "LED", "OLED", "RFID",
    "UHD", "UK", "UPF", "USA", "USB", "UV", "VIP",
];
/// These have no capital within a title.
const MINOR_WORDS: [&str; 7] = ["AND", "FOR", "IN", "OF", "ON", "THE", "WITH"];
const APOSTROPHES: [char; 2] = ['\'', '’'];
/// These end a clause of a title, as in `Mug, blue (2 pack)`.
const CLAUSE_ENDS: [&str; 7] = [", ", " (", " [", " | ", " - ", " – ", "; "];

/// Returns the runs of letters and digits.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Splits a title into the stretches that no punctuation interrupts, and each of those into words. Unlike
/// [`words`], it keeps `t-shirt` and `d'oreilles` whole.
pub fn clauses(title: &str) -> impl Iterator<Item = impl Iterator<Item = &str>> {
    let is_break =
        |letter: char| !letter.is_alphanumeric() && !letter.is_whitespace() && !"-'’".contains(letter);
    let clauses = title.split(is_break).flat_map(|clause| clause.split(" - "));
    clauses.map(|clause| {
        clause
            .split_whitespace()
            .map(|word| word.trim_matches(['-', '\'', '’']))
            .filter(|word| !word.is_empty())
    })
}

/// Gives text that is all in capitals a capital for each word instead. Any other keeps its own case.
pub fn without_shouting(text: &str) -> Cow<'_, str> {
    let is_shouted = !text.chars().any(char::is_lowercase)
        && words(text).any(|word| word.chars().filter(|it| it.is_uppercase()).count() > LONGEST_ACRONYM);
    if !is_shouted {
        return text.into();
    }
    let mut tidy = String::with_capacity(text.len());
    for word in
        text.split_inclusive(|letter: char| !letter.is_alphanumeric() && !APOSTROPHES.contains(&letter))
    {
        let start = tidy.len();
        tidy.push_str(word);
        let bare = word.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        if is_code(bare) {
            if APOSTROPHES.iter().any(|mark| bare.strip_suffix('S').is_some_and(|it| it.ends_with(*mark))) {
                tidy[start + bare.len() - 1..].make_ascii_lowercase();
            }
            continue;
        }
        // Most shouted titles are ASCII, and a page may quote a dozen.
        if word.is_ascii() && !word.contains('\'') {
            let is_minor = tidy[..start].ends_with(' ') && MINOR_WORDS.contains(&bare);
            tidy[start + usize::from(!is_minor)..].make_ascii_lowercase();
            continue;
        }
        // A name goes on after a single letter and an apostrophe, as `O'Neill` does, but `I'm` is no name.
        let is_name = |(at, mark): &(usize, &str)| *at == 1 && word.len() > at + mark.len() + 3;
        let name_start =
            word.match_indices(APOSTROPHES).next().filter(is_name).map_or(0, |(at, mark)| at + mark.len());
        tidy.replace_range(start + name_start.., &capitalised(word[name_start..].to_lowercase()));
    }
    tidy.into()
}

/// Returns whether a word in capitals is an acronym or a model's name. Any without a vowel or with a digit is.
fn is_code(word: &str) -> bool {
    word.bytes().any(|it| it.is_ascii_digit())
        || (word.is_ascii() && !word.bytes().any(|it| b"AEIOUY".contains(&it)))
        || ACRONYMS.contains(&word)
}

/// Makes the first letter a capital, unless its word has one already, as `iPhone` does.
pub fn capitalised(mut text: String) -> String {
    let has_capital = || text.chars().take_while(|it| it.is_alphanumeric()).any(char::is_uppercase);
    if let Some(first) = text.chars().next().filter(|first| first.is_lowercase() && !has_capital()) {
        text.replace_range(..first.len_utf8(), &first.to_uppercase().to_string());
    }
    text
}

/// Returns a product's title as a row's title quotes it: not shouted, and cut after a clause or a word.
pub fn quoted(title: &str) -> Cow<'_, str> {
    if title.contains("  ") {
        return quoted(&Vec::from_iter(title.split_whitespace()).join(" ")).into_owned().into();
    }
    let Some((limit, _)) = title.char_indices().nth(LONGEST_QUOTE) else { return without_shouting(title) };
    let start = &title[..limit];
    let clause_end =
        CLAUSE_ENDS.iter().filter_map(|end| start.rfind(end)).max().filter(|end| *end > limit / 4);
    match clause_end.filter(|end| start[..*end].matches('(').count() == start[..*end].matches(')').count()) {
        Some(end) => without_shouting(&start[..end]),
        None => {
            format!("{}…", without_shouting(start.rsplit_once(' ').map_or(start, |(words, _)| words))).into()
        }
    }
}

/// Returns whether two titles would be quoted alike. Most differ in their first word, and need no quoting.
pub fn are_quoted_alike(one: &str, other: &str) -> bool {
    let first_word = |title| words(title).next().unwrap_or_default().chars().flat_map(char::to_lowercase);
    first_word(one).eq(first_word(other)) && quoted(one) == quoted(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_shouted_text_changes_its_case() {
        let tidied =
            ["HOME DÉCOR", "DVD PLAYERS 4K", "TV", "iPhone cases", "men's shoes"].map(without_shouting);
        assert_eq!(tidied, ["Home Décor", "DVD Players 4K", "TV", "iPhone cases", "men's shoes"]);
        let tidied =
            ["THE SET OF USB CABLES", "T-SHIRTS/TOPS (MEN'S)", "O'NEILL I'M 50'S"].map(without_shouting);
        assert_eq!(tidied, ["The Set of USB Cables", "T-Shirts/Tops (Men's)", "O'Neill I'm 50's"]);
        assert_eq!(
            ["écharpes", "iPhone cases"].map(|it| capitalised(it.into())),
            ["Écharpes", "iPhone cases"]
        );
    }

    #[test]
    fn a_long_title_is_quoted_up_to_a_clause_or_a_word() {
        let listed = "Walnut Desk Organiser with Drawer, Three Compartments and a Felt Base (Model 2041)";
        assert_eq!(quoted(listed), "Walnut Desk Organiser with Drawer");
        assert_eq!(quoted(&"LONG ".repeat(20)), format!("{}Long…", "Long ".repeat(11)));
        assert_eq!(quoted("Mug, blue"), "Mug, blue");
        assert!(
            are_quoted_alike(listed, "Walnut Desk Organiser with Drawer")
                && !are_quoted_alike(listed, "Walnut")
        );
    }

    #[test]
    fn clauses_keep_hyphens_and_apostrophes_inside_words() {
        let found: Vec<Vec<&str>> =
            clauses("t-shirt 'ace' - boucles d'oreilles, x").map(Vec::from_iter).collect();
        assert_eq!(found, [vec!["t-shirt", "ace"], vec!["boucles", "d'oreilles"], vec!["x"]]);
    }
}
