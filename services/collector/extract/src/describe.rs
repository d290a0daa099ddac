//! The fields that are taken from the first source to have them: markup, OpenGraph, the visible page.

use jiff::tz::TimeZone;
use vitrine_domain::Time;
use vitrine_domain::catalog::product::category_levels;
use vitrine_domain::limits::TEXT_BYTES;
use vitrine_notation::{Evidence, ParsedTime};

use crate::layout::best;
use crate::markup::Thing;
use crate::page::Page;
use crate::subject::Subject;
use crate::text::{ARTICLE_BYTES, DESCRIPTION_BYTES, head, tidy};
use crate::{Extracted, ItemType, identity, parse};

const CATEGORY_LEVELS: usize = 8;
const TAGS: usize = 20;
const TAG_BYTES: usize = 80;

pub fn item(subject: &Subject) -> Extracted {
    let page = subject.page;
    let headline = subject.layout.headline.map(|at| page.text_of(at));
    let item_type = subject.item_type.or_else(|| is_visibly_article(subject).then_some(ItemType::Article));
    let is_article = item_type == Some(ItemType::Article);
    let name = subject.item_type.and_then(|_| subject.text("headline").or_else(|| subject.text("name")));
    let title = first([name, page.meta(&["og:title"]), headline, Some(page.title())], TEXT_BYTES);
    Extracted {
        id: if is_article { String::new() } else { identity::of_product(subject) },
        item_type,
        description: first(
            [subject.text("description"), page.meta(&["og:description", "description"])],
            DESCRIPTION_BYTES,
        ),
        article_text: if is_article { article_text(subject) } else { String::new() },
        image_url: image(subject).unwrap_or_default(),
        url: subject.links.own.to_string(),
        published_at: published_at(subject, is_article),
        categories: categories(subject, &title),
        tags: if is_article { article_tags(subject) } else { Vec::new() },
        brand: first(
            [subject.text("brand"), page.meta(&["product:brand", "og:brand"]), subject.text("manufacturer")],
            TEXT_BYTES,
        ),
        title,
        ..Extracted::default()
    }
}

/// Strips the tags and entities that a template may have left in a value, and then tidies it.
fn plain(html: &str, bytes: usize) -> String {
    let document = html.contains(['<', '&']).then(|| parse::document(html).ok()).flatten();
    document.map_or_else(|| tidy(html, bytes), |document| tidy(&Page::new(&document).text, bytes))
}

fn first<const N: usize>(sources: [Option<&str>; N], bytes: usize) -> String {
    sources
        .into_iter()
        .flatten()
        .map(|text| plain(text, bytes))
        .find(|text| !text.is_empty())
        .unwrap_or_default()
}

/// Returns whether the page is dated and is called an article, by OpenGraph or by the element around its
/// headline.
fn is_visibly_article(subject: &Subject) -> bool {
    let page = subject.page;
    let is_in_article =
        subject.layout.headline.is_some_and(|at| page.self_and_ancestors(at).any(|it| it.tag() == "article"));
    (is_in_article || page.meta(&["og:type"]) == Some("article"))
        && published_at(subject, true).is_some()
        && !crate::price::is_offered(subject)
}

fn image(subject: &Subject) -> Option<String> {
    let Subject { page, layout, links, .. } = subject;
    let metas = ["og:image", "og:image:secure_url", "og:image:url", "twitter:image"]
        .into_iter()
        .filter_map(|name| page.meta(&[name]));
    subject.texts("image", &["contenturl", "url"]).chain(metas).find_map(|link| links.image(link)).or_else(
        || {
            let images = page.tagged("img").filter(|(at, _)| !layout.placements[*at].is_aside).filter_map(
                |(at, image)| {
                    let url = ["data-src", "src"].iter().find_map(|name| links.image(image.attr(name)?))?;
                    let is_decoration = pattern!("(?i)logo|icon|sprite|badge|avatar|pixel").is_match(&url);
                    (!is_decoration).then(|| (url, -(layout.placements[at].distance as f32)))
                },
            );
            best(images)
        },
    )
}

fn published_at(subject: &Subject, is_article: bool) -> Option<Time> {
    let Subject { page, layout, .. } = subject;
    let stated =
        [subject.text("datepublished"), subject.text("releasedate"), page.meta(&["article:published_time"])];
    stated.into_iter().flatten().find_map(time).or_else(|| {
        // On a product's page, a date is that of a review or a delivery.
        let times = page.tagged("time").filter(|(at, _)| is_article && !layout.placements[*at].is_aside);
        best(times.filter_map(|(at, _)| Some((time(page.value_of(at))?, -layout.remoteness(page, at)))))
    })
}

/// Parses a time, which is in UTC if it has no zone. Returns `None` for a date that can be read in two ways.
pub fn time(text: &str) -> Option<Time> {
    let parsed = ParsedTime::parse(head(text, 100).trim())?;
    let order =
        if parsed.is_ambiguous() { Some(parsed.resolve_order(Evidence::Absent)?) } else { parsed.order() };
    parsed.time(order, &TimeZone::UTC)
}

fn article_text(subject: &Subject) -> String {
    let Subject { page, layout, .. } = subject;
    if let Some(body) = subject.text("articlebody") {
        return plain(body, ARTICLE_BYTES);
    }
    let around = layout
        .headline
        .and_then(|at| page.self_and_ancestors(at).find(|it| matches!(it.tag(), "article" | "main")));
    let mut text = String::new();
    let mut read_to = 0;
    for at in around.unwrap_or(&page.elements[0]).subtree.clone() {
        let element = &page.elements[at];
        let placement = layout.placements[at];
        if element.tag() == "p" && at >= read_to && !placement.is_aside && !placement.is_hidden {
            text.extend([page.text_of(at), " "]);
            read_to = element.subtree.end;
        }
    }
    tidy(&text, ARTICLE_BYTES)
}

fn categories(subject: &Subject, title: &str) -> Vec<String> {
    let stated = subject.text("category").or_else(|| subject.text("articlesection"));
    let stated = stated.or_else(|| subject.page.meta(&["product:category", "article:section"]));
    // A bare number is a key into some taxonomy, and no name.
    match stated.filter(|path| !vitrine_notation::is_digits(path)) {
        Some(path) => levels(path),
        None => {
            let crumbs = marked_crumbs(subject).unwrap_or_else(|| visible_crumbs(subject));
            let is_category = |(name, link): &(String, Option<&str>)| {
                let link = link.and_then(|link| subject.links.resolve(link));
                let is_end = link.is_some_and(|link| {
                    (link.path() == "/" && link.query().is_none()) || subject.links.is_own(&link)
                });
                !is_end
                    && !name.is_empty()
                    && name != title
                    && !pattern!("(?i)^(home( ?page)?|start(seite)?|accueil|in[ií]cio)$").is_match(name)
            };
            let crumbs = crumbs.into_iter().take(CATEGORY_LEVELS);
            crumbs
                .map(|(name, link)| (plain(name, TEXT_BYTES / CATEGORY_LEVELS), link))
                .filter(is_category)
                .map(|(name, _)| name)
                .collect()
        }
    }
}

pub fn levels(path: &str) -> Vec<String> {
    category_levels(&plain(path, TEXT_BYTES))
}

fn article_tags(subject: &Subject) -> Vec<String> {
    let metas = subject.page.tagged("meta").filter(|(_, meta)| meta.attr("property") == Some("article:tag"));
    tags(subject.texts("keywords", &["name"]).chain(metas.filter_map(|(_, meta)| meta.stated_value())))
}

/// Splits each of `lists` at commas, and returns the distinct tags.
pub fn tags<'a>(lists: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut tags = Vec::new();
    for tag in lists.flat_map(|list| list.split(',')).take(TAGS).map(|tag| plain(tag, TAG_BYTES)) {
        if !tag.is_empty() && !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    tags
}

/// A breadcrumb's name and link.
type Crumb<'a> = (&'a str, Option<&'a str>);

fn marked_crumbs<'a>(subject: &Subject<'a>) -> Option<Vec<Crumb<'a>>> {
    let list = subject.things.iter().find(|thing| thing.is(&["breadcrumblist"]))?;
    let mut entries = subject.children(&[list], "itemlistelement");
    entries
        .sort_by_cached_key(|entry| entry.text("position").and_then(|position| position.parse::<u32>().ok()));
    let crumb = |entry: &'a Thing<'a>| {
        let target = entry.children("item").next().map_or(entry, |index| &subject.things[index]);
        Some((
            entry.text("name").or_else(|| target.text("name"))?,
            entry.text("item").or_else(|| target.text("@id")),
        ))
    };
    Some(entries.into_iter().filter_map(crumb).collect())
}

fn visible_crumbs<'a>(subject: &Subject<'a>) -> Vec<Crumb<'a>> {
    let page = subject.page;
    let trail = page
        .elements
        .iter()
        .find(|it| it.names.contains("breadcrumb") && (1..TEXT_BYTES).contains(&it.span.len()));
    let links = trail
        .into_iter()
        .flat_map(|trail| trail.subtree.clone())
        .filter(|&at| page.elements[at].tag() == "a");
    links.map(|at| (page.text_of(at), page.elements[at].attr("href"))).collect()
}
