//! A shop's CSS selectors, which override every other source.

use std::collections::{BTreeMap, HashSet};

use scraper::Selector;
use vitrine_domain::limits::{ID_BYTES, TEXT_BYTES};
use vitrine_domain::{Error, Result};
use vitrine_notation::currency;

use crate::describe;
use crate::price::Number;
use crate::stock::OutOfStock;
use crate::subject::Subject;
use crate::text::{ARTICLE_BYTES, DESCRIPTION_BYTES, head, tidy};
use crate::{Extracted, ItemType};

#[derive(Debug)]
pub struct Overrides(Vec<Override>);

#[derive(Debug)]
struct Override {
    field: String,
    selector: Selector,
    attribute: Option<String>,
}

impl Overrides {
    /// Fields stay in alphabetical order, so `currency` is read before `price`, and that before `sale_price`.
    pub fn new(selectors: &BTreeMap<String, String>) -> Result<Self> {
        selectors.iter().map(|(field, text)| Override::new(field, text)).collect::<Result<_>>().map(Self)
    }

    pub fn apply(&self, subject: &Subject, out_of_stock: &OutOfStock, item: &mut Extracted) {
        for rule in &self.0 {
            if let Some(value) = rule.value(subject) {
                set(item, &rule.field, &value, subject, out_of_stock);
            }
        }
    }
}

impl Override {
    fn new(field: &str, text: &str) -> Result<Self> {
        vitrine_domain::limits::id("a field's name", field)?;
        vitrine_domain::limits::text("a selector", text, 500)?;
        let (css, attribute) =
            match pattern!(r"^(.+)@([\w:-]+)$").captures(text.trim()).map(|found| found.extract()) {
                Some((_, [css, attribute])) => (css, Some(attribute.to_ascii_lowercase())),
                None => (text, None),
            };
        let selector = Selector::parse(css)
            .map_err(|_| Error::invalid(format!("the selector for {field}, {text:?}, is not valid CSS")))?;
        Ok(Self { field: field.into(), selector, attribute })
    }

    /// Returns the value of the first match, or of all matches for the category, the tags and the article's
    /// text.
    fn value(&self, subject: &Subject) -> Option<String> {
        let page = subject.page;
        // One query for the whole page shares its work on `:nth-child` and `:has` among the elements.
        let root = page.elements[0].node;
        let mut selected: HashSet<_> = root.select(&self.selector).map(|element| element.id()).collect();
        selected.extend(self.selector.matches(&root).then(|| root.id()));
        let matches =
            page.elements.iter().enumerate().filter(|(_, element)| selected.contains(&element.node.id()));
        let values = matches.filter_map(|(at, element)| match &self.attribute {
            Some(attribute) => element.attr(attribute),
            None if element.tag() == "title" => Some(element.source()),
            None if self.field == "url" => element.attr("href").or(Some(page.value_of(at))),
            None => Some(page.value_of(at)),
        });
        let mut values = values.filter(|value| !value.trim().is_empty());
        let mut joined = values.next()?.to_owned();
        let separator = match self.field.as_str() {
            "category" => " > ",
            "tags" => ",",
            "article_text" => " ",
            _ => return Some(joined),
        };
        while let Some(value) = values.next().filter(|_| joined.len() < ARTICLE_BYTES) {
            joined.extend([separator, value]);
        }
        Some(joined)
    }
}

fn set(item: &mut Extracted, field: &str, value: &str, subject: &Subject, out_of_stock: &OutOfStock) {
    let text = tidy(value, TEXT_BYTES);
    let number = Number::first(&text);
    let amount = number.and_then(|number| number.as_shown(item.currency));
    match field {
        "id" => item.id = head(&text, ID_BYTES + 1).into(),
        "type" => {
            let types = [ItemType::Product, ItemType::Article];
            item.item_type = types.into_iter().find(|it| it.name().eq_ignore_ascii_case(&text));
        }
        "title" => item.title = text,
        "description" => item.description = tidy(value, DESCRIPTION_BYTES),
        "article_text" => item.article_text = tidy(value, ARTICLE_BYTES),
        "image_url" => item.image_url = subject.links.image(value).unwrap_or_default(),
        "url" => item.url = subject.links.resolve(value).map_or(text, String::from),
        "published_at" => item.published_at = describe::time(&text),
        "category" => item.categories = describe::levels(&text),
        "tags" => item.tags = describe::tags([text.as_str()].into_iter()),
        "brand" => item.brand = text,
        "price" => {
            // A sale price that was found for another price would undercut this one.
            item.price = amount;
            item.sale_price = None;
            item.currency = number.and_then(Number::currency).or(item.currency);
        }
        "sale_price" => item.sale_price = amount,
        "currency" => item.currency = currency::named(&text),
        "availability" => item.in_stock = Some(!out_of_stock.is_in(&text)),
        _ => drop(item.custom.insert(field.into(), text)),
    }
}
