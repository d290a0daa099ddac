//! A collection card's URL, from a template of the shop's.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::catalog::interest::Interest;
use crate::{CardId, Error, Result};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const EXPECTED_VALUE_BYTES: usize = 64;
const PLACEHOLDERS: [&str; 10] =
    ["id", "theme", "interest", "category", "brand", "seller", "attribute", "price", "tag", "word"];

pub fn check(setting: &str, template: &str) -> Result<()> {
    let known = |rest: &&str| rest.split_once('}').is_some_and(|(name, _)| PLACEHOLDERS.contains(&name));
    match template.split('{').skip(1).find(|rest| !known(rest)) {
        Some(rest) => Err(Error::invalid(format!(
            "{setting} has an unknown placeholder at \"{{{rest}\"; the placeholders are {}",
            PLACEHOLDERS.join(", ")
        ))),
        None => Ok(()),
    }
}

/// Returns whether the template's URL tells this interest from a broader one.
pub fn can_name(template: &str, interest: &Interest) -> bool {
    let has = |name: &str| template.contains(&format!("{{{name}}}"));
    has("id") || has("interest") || interest.facets.iter().all(|facet| has(facet.kind()))
}

/// Fills in the template. Values are slugs in the path, and exact in the query, where a shop's own search may
/// read them. A segment or a parameter whose placeholders are all empty is left out.
pub fn url(template: &str, id: CardId, theme_slug: &str, interest: &Interest) -> String {
    let value = |name: &str| match name {
        "id" => id.to_string(),
        "theme" => theme_slug.into(),
        "interest" => interest.words(),
        kind => interest
            .facets
            .iter()
            .find(|facet| facet.kind() == kind)
            .map(|facet| facet.value())
            .unwrap_or_default(),
    };
    let (path, query) = template.split_once('?').unwrap_or((template, ""));
    let mut url = String::with_capacity(template.len() + EXPECTED_VALUE_BYTES);
    let mut separator = "";
    for segment in path.split('/') {
        if push(&mut url, separator, segment, |name| slug(&value(name))) {
            separator = "/";
        }
    }
    separator = "?";
    for parameter in query.split('&').filter(|it| !it.is_empty()) {
        if push(&mut url, separator, parameter, value) {
            separator = "&";
        }
    }
    url
}

/// Appends a segment or a parameter unless its placeholders are all empty, and returns whether it did.
fn push(url: &mut String, separator: &str, part: &str, value: impl Fn(&str) -> String) -> bool {
    let start = url.len();
    let mut pieces = part.split('{');
    url.extend([separator, pieces.next().unwrap_or_default()]);
    let mut has_value = !part.contains('{');
    for (name, after) in pieces.filter_map(|piece| piece.split_once('}')) {
        let value = value(name);
        has_value |= !value.is_empty();
        url.extend(utf8_percent_encode(&value, ESCAPED).chain([after]));
    }
    if !has_value {
        url.truncate(start);
    }
    has_value
}

fn slug(text: &str) -> String {
    let mut slug = String::with_capacity(text.len());
    let mut is_after_a_gap = false;
    for letter in text.to_lowercase().chars().filter(|it| !['\'', '’'].contains(it)) {
        let is_kept = letter.is_alphanumeric() || letter == '_';
        if is_kept {
            slug.extend((is_after_a_gap && !slug.is_empty()).then_some('-'));
            slug.push(letter);
        }
        is_after_a_gap = !is_kept;
    }
    slug
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::interest::Facet;

    #[test]
    fn fills_what_the_card_has_and_keeps_text_as_text() {
        let facets =
            vec![Facet::Category(vec!["Men's".into(), "Shoes".into()]), Facet::Brand("A&B/../#Ü".into())];
        let interest = Interest::of(facets);
        let url = |template| url(template, CardId(255), "deals", &interest);
        assert_eq!(
            url("/c/{theme}/{interest}?card={id}"),
            "/c/deals/mens-shoes-a-b-%C3%BC?card=00000000000000ff"
        );
        assert_eq!(
            url("https://shop.example/{tag}/{category}?price={price}&brand={brand}&via=home"),
            "https://shop.example/mens-shoes?brand=A%26B%2F..%2F%23%C3%9C&via=home"
        );
        assert_eq!(url("/all/{seller}"), "/all");
    }
}
