//! A product as shoppers see it. It has no cost, so none can reach a page.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::catalog::product::Translation;
use crate::{Currency, locale};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProductSummary {
    pub text: CardText,
    /// The price of the cheapest variant that can be ordered, in minor units.
    pub price: Option<i64>,
    /// The regular price in minor units, which is set only while `price` is a reduction of it.
    pub regular_price: Option<i64>,
    pub currency: Option<Currency>,
    pub translations: Box<[Translation]>,
    /// The public attributes that a request has named. No snapshot has any.
    #[serde(skip)]
    pub attributes: Box<[ShownAttribute]>,
}

/// An attribute, with its values among the variants that can be ordered.
#[derive(Debug, Clone, PartialEq)]
pub struct ShownAttribute {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Texts<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub url: &'a str,
    pub image_url: &'a str,
    pub brand: &'a str,
}

/// [`Texts`] in one allocation, so that a card is a single place in memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CardText {
    joined: Box<str>,
    /// The offset in `joined` of each text after the first.
    starts: [u32; 4],
}

impl From<Texts<'_>> for CardText {
    fn from(Texts { id, title, url, image_url, brand }: Texts) -> Self {
        let mut start = 0;
        let starts = [id, title, url, image_url].map(|text| {
            start += text.len() as u32;
            start
        });
        Self { joined: [id, title, url, image_url, brand].concat().into(), starts }
    }
}

impl CardText {
    #[inline]
    pub fn get(&self) -> Texts<'_> {
        let all = &self.joined;
        let [title, url, image_url, brand] = self.starts.map(|start| start as usize);
        Texts {
            id: &all[..title],
            title: &all[title..url],
            url: &all[url..image_url],
            image_url: &all[image_url..brand],
            brand: &all[brand..],
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        crate::prefetch(&*self.joined);
    }
}

impl ProductSummary {
    pub fn id(&self) -> &str {
        self.text.get().id
    }

    pub fn title(&self) -> &str {
        self.text.get().title
    }

    /// Translates the summary. `de-AT` falls back on `de`, then on another region's German, and then on the
    /// product's own text.
    pub fn in_locale(self: &Arc<Self>, wanted: &str) -> Arc<Self> {
        let distance = |it: &&Translation| {
            [wanted, locale::language(wanted)].map(|tag| !locale::is_same(&it.locale, tag))
        };
        let shares_language =
            |it: &&Translation| locale::is_same(locale::language(&it.locale), locale::language(wanted));
        let Some(Translation { title, url, .. }) =
            self.translations.iter().filter(shares_language).min_by_key(distance)
        else {
            return self.clone();
        };
        let own = self.text.get();
        let text = Texts { title, url: if url.is_empty() { own.url } else { url }, ..own }.into();
        Arc::new(Self { text, translations: Box::default(), attributes: self.attributes.clone(), ..**self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_falls_back_from_region_to_language_to_the_products_own() {
        let translations = [("de-CH", "Tassli", ""), ("de", "Becher", "/de/mug"), ("fr-CA", "Tasse", "")]
            .map(|(locale, title, url)| Translation {
                locale: locale.into(),
                title: title.into(),
                url: url.into(),
            });
        let own = Texts { id: "ü1", title: "Mug", url: "/mug", image_url: "", brand: "Öko" };
        let mug = Arc::new(ProductSummary {
            text: own.into(),
            translations: translations.into(),
            ..ProductSummary::default()
        });
        let shown = ["de_ch", "de-AT", "fr", "it", ""].map(|locale| mug.in_locale(locale));
        assert_eq!(shown[0].text.get(), Texts { title: "Tassli", ..own });
        assert_eq!(
            shown.map(|it| format!("{} {}", it.title(), it.text.get().url)),
            ["Tassli /mug", "Becher /de/mug", "Tasse /mug", "Mug /mug", "Mug /mug"]
        );
    }
}
