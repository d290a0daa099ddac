//! A collection card's URL, from a template of the shop's.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::catalog::interest::Interest;
use crate::{CardId, Error, Result};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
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
    let segments = path.split('/').filter_map(|segment| fill(segment, |name| slug(&value(name))));
    let parameters =
        query.split('&').filter_map(|parameter| fill(parameter, value)).filter(|text| !text.is_empty());
    let path = segments.collect::<Vec<_>>().join("/");
    let query = parameters.collect::<Vec<_>>().join("&");
    if query.is_empty() { path } else { format!("{path}?{query}") }
}

fn fill(part: &str, value: impl Fn(&str) -> String) -> Option<String> {
    let mut pieces = part.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    let mut has_value = !part.contains('{');
    for (name, after) in pieces.filter_map(|piece| piece.split_once('}')) {
        let value = value(name);
        has_value |= !value.is_empty();
        filled.extend(utf8_percent_encode(&value, ESCAPED).chain([after]));
    }
    has_value.then_some(filled)
}

fn slug(text: &str) -> String {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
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
