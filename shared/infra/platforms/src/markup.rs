//! Plain text, from the HTML that platforms keep it in.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use vitrine_domain::limits::DESCRIPTION_CHARS;

/// No more markup than this is parsed, since only the start of the text is kept.
const PARSED_BYTES: usize = 8_000;
/// These elements do not part the words around them.
const INLINE: [&str; 15] =
    ["a", "abbr", "b", "big", "em", "font", "i", "mark", "small", "span", "strong", "sub", "sup", "u", "wbr"];
/// These are markup even without an end tag.
const UNCLOSED: [&str; 6] = ["br", "hr", "img", "li", "p", "wbr"];

/// Returns the start of the text that a reader would see.
pub fn description(html: &str) -> String {
    let start = &html[..html.floor_char_boundary(PARSED_BYTES)];
    let text = if start.contains(['<', '&']) { Cow::Owned(visible_text(start)) } else { start.into() };
    let mut opening = single_spaced(&text);
    opening.truncate(opening.char_indices().nth(DESCRIPTION_CHARS).map_or(opening.len(), |(at, _)| at));
    opening
}

/// Drops the tags of a short text such as a title, and decodes its entities once. What only looks like markup,
/// as in `Tee <XL>` or `pen&notebook`, stays.
pub fn plain_text(text: &str) -> Cow<'_, str> {
    if !text.contains('<') {
        return without_entities(text);
    }
    let pieces = || text.split('<').skip(1);
    let closed: HashSet<_> = pieces().filter_map(|rest| tag_name(rest.strip_prefix('/')?)).collect();
    let is_tag = |rest: &str| {
        let name = tag_name(rest.strip_prefix('/').unwrap_or(rest));
        name.is_some_and(|name| closed.contains(&name) || UNCLOSED.contains(&name.as_str()))
            || rest.starts_with("!--") && rest.contains("-->")
    };
    if !pieces().any(is_tag) {
        return without_entities(text);
    }
    single_spaced(&visible_text(&escape(&escape(text, '&', is_entity), '<', is_tag))).into()
}

/// Decodes entities such as `&trade;`, and leaves all else as it is.
pub fn without_entities(text: &str) -> Cow<'_, str> {
    if !text.split('&').skip(1).any(is_entity) {
        return text.into();
    }
    visible_text(&escape(&escape(text, '&', is_entity), '<', |_| false)).into()
}

/// Returns what [`plain_text`] turns into `text`, so that text which is plain already is not decoded again.
pub fn protected(text: &str) -> Cow<'_, str> {
    match plain_text(text) {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(_) => escape(&escape(text, '&', |_| false), '<', |_| false).into(),
    }
}

/// HTML would also read the start of `&notebook` as an entity, so the semicolon is required.
fn is_entity(after_ampersand: &str) -> bool {
    let rest = after_ampersand.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '#');
    rest.starts_with(';') && rest.len() < after_ampersand.len()
}

fn tag_name(after_bracket: &str) -> Option<String> {
    let (inside, _) = after_bracket.split_once('>')?;
    let name = inside.split(|it: char| it.is_whitespace() || it == '/').next()?;
    name.starts_with(|it: char| it.is_ascii_alphabetic()).then(|| name.to_ascii_lowercase())
}

/// Writes each `sign` as an entity, unless the text after it makes it markup.
fn escape(text: &str, sign: char, is_markup: impl Fn(&str) -> bool) -> String {
    let mut pieces = text.split(sign);
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for rest in pieces {
        match sign {
            _ if is_markup(rest) => escaped.push(sign),
            '<' => escaped.push_str("&lt;"),
            _ => escaped.push_str("&amp;"),
        }
        escaped.push_str(rest);
    }
    escaped
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text needs no tree, so only HTML's tokenizer runs.
fn visible_text(html: &str) -> String {
    let input = BufferQueue::default();
    input.push_back(html.into());
    let tokenizer = Tokenizer::new(VisibleText::default(), Default::default());
    // The sink never asks for a pause, so one call takes all the input.
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.text.take()
}

#[derive(Default)]
struct VisibleText {
    text: RefCell<String>,
    is_in_code: Cell<bool>,
}

impl TokenSink for VisibleText {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        match token {
            Token::CharacterTokens(text) if !self.is_in_code.get() => self.text.borrow_mut().push_str(&text),
            Token::TagToken(tag) => {
                if !INLINE.contains(&&*tag.name) {
                    self.text.borrow_mut().push(' ');
                }
                self.is_in_code
                    .set(tag.kind == TagKind::StartTag && matches!(&*tag.name, "script" | "style"));
                if self.is_in_code.get() {
                    return TokenSinkResult::RawData(RawKind::Rawtext);
                }
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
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
    fn tags_are_dropped_and_what_only_looks_like_one_stays() {
        for (html, text) in [
            ("<B>Tall</B> jug<br/>1&nbsp;l", "Tall jug 1 l"),
            ("H<sub>2</sub>O <span class=\"new\">flask</span><!-- old -->", "H2O flask"),
            ("Tee <S> for <3 years, a<b & c>d", "Tee <S> for <3 years, a<b & c>d"),
            ("<i>Tee</i> <XL> &lt;b&gt;x&lt;/b&gt; R&D", "Tee <XL> <b>x</b> R&D"),
            ("Mug<script>a<b</script><img src=x>", "Mug"),
        ] {
            assert_eq!(plain_text(html), text);
            assert_eq!(plain_text(&protected(html)), html);
        }
    }

    #[test]
    fn only_the_start_of_the_visible_text_is_kept() {
        assert_eq!(description("<style>p{}</style><p>Cr&egrave;me<br>jug</p>\n<li>1 l"), "Crème jug 1 l");
        assert_eq!(description(&"é ".repeat(9_000)).chars().count(), DESCRIPTION_CHARS);
    }
}
