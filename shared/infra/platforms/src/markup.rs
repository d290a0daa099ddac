//! Plain text, from the HTML that platforms keep it in.

use std::borrow::Cow;

use scraper::{Html, Node};
use vitrine_domain::limits::DESCRIPTION_CHARS;

/// No more markup than this is parsed, since only the start of the text is kept.
const PARSED_BYTES: usize = 8_000;

/// Returns the start of the text that a reader would see.
pub fn description(html: &str) -> String {
    let start = &html[..html.floor_char_boundary(PARSED_BYTES)];
    if !start.contains(['<', '&']) {
        return opening(start.split_whitespace());
    }
    let fragment = Html::parse_fragment(start);
    let is_code = |node: &Node| node.as_element().is_some_and(|it| ["script", "style"].contains(&it.name()));
    let visible = fragment
        .tree
        .root()
        .descendants()
        .filter(|node| !node.parent().is_some_and(|it| is_code(it.value())));
    opening(visible.filter_map(|node| node.value().as_text()).flat_map(|text| text.split_whitespace()))
}

/// Decodes entities such as `&trade;`, and leaves all else as it is.
pub fn without_entities(text: &str) -> Cow<'_, str> {
    let is_entity = |rest: &str| {
        rest.split_once(';')
            .is_some_and(|(name, _)| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '#'))
    };
    if !text.split('&').skip(1).any(is_entity) {
        return text.into();
    }
    let mut pieces = text.split('&');
    let start = pieces.next().unwrap_or_default().to_owned();
    // HTML would also read the start of `&notebook` as an entity.
    let escaped = pieces.fold(start, |all, rest| all + if is_entity(rest) { "&" } else { "&amp;" } + rest);
    Html::parse_fragment(&escaped.replace('<', "&lt;")).root_element().text().collect::<String>().into()
}

fn opening<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.flat_map(|word| [" ", word]).skip(1).flat_map(str::chars).take(DESCRIPTION_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entities_are_decoded_once_and_other_text_stays() {
        assert_eq!(
            without_entities("Tee&trade; <b> pen&notebook &amp;amp; &#233;"),
            "Tee™ <b> pen&notebook &amp; é"
        );
    }

    #[test]
    fn only_the_start_of_the_visible_text_is_kept() {
        assert_eq!(description("<style>p{}</style><p>Cr&egrave;me<br>jug</p>\n<li>1 l"), "Crème jug 1 l");
        assert_eq!(description(&"é ".repeat(9_000)).chars().count(), DESCRIPTION_CHARS);
    }
}
