//! Writing row and card titles in one request's language.

use std::collections::BTreeMap;

use super::label::{Label, Part, Role};
use super::template::{self, BuiltIn, Template, Templates, WORDLESS};
use crate::catalog::department::Departments;
use crate::catalog::theme::{Theme, ThemeKind};
use crate::merchandising::Wording;
use crate::shop::ShopSettings;
use crate::{Amount, Currency, locale, text};

/// Where a template's text may come from.
#[derive(Debug, Clone, Copy)]
enum Layer<'a> {
    Edited(&'a Templates),
    BuiltIn(&'static BuiltIn),
}

/// The templates and the names of facets for one request. The default is plain English.
#[derive(Debug, Default)]
pub struct Titles<'a> {
    /// The first layer that has a template gives its text. English follows them all.
    layers: Vec<Layer<'a>>,
    wording: Option<&'a Wording>,
    locale: &'a str,
}

impl<'a> Titles<'a> {
    /// `de-AT` falls back on `de`, and then on the shop's own locale. A shop that sets none has that of
    /// `catalogue_language`. In each locale, merchandisers' edits come first and the built-in texts last.
    pub fn new(
        shop: &'a ShopSettings,
        wording: Option<&'a Wording>,
        catalogue_language: &'a str,
        asked: &'a str,
    ) -> Self {
        let own = shop.locale_or(catalogue_language);
        let mut titles =
            Self { layers: Vec::new(), wording, locale: if asked.is_empty() { own } else { asked } };
        let edits = wording.map(|wording| &wording.titles);
        for wanted in Some(asked).filter(|it| !it.is_empty()).into_iter().chain([own]) {
            let known = titles.layers.len();
            let language = locale::language(wanted);
            for tag in [wanted].into_iter().chain(Some(language).filter(|it| *it != wanted)) {
                titles.add_edits(edits, tag);
                let is_own = locale::is_same(tag, own) || locale::is_same(tag, locale::language(own));
                titles.add_edits(edits.filter(|_| is_own), "");
                titles.add_edits(Some(&shop.titles), tag);
            }
            let wordless = (titles.layers.len() > known).then(|| &*WORDLESS);
            titles.layers.extend(template::built_in(wanted).or(wordless).map(Layer::BuiltIn));
        }
        titles
    }

    fn add_edits(&mut self, by_locale: Option<&'a BTreeMap<String, Templates>>, wanted: &str) {
        let found = by_locale.into_iter().flatten().find(|(tag, _)| locale::is_same(tag, wanted));
        self.layers.extend(found.map(|(_, templates)| Layer::Edited(templates)));
    }

    /// Returns the locale that was asked for, or else the shop's.
    pub fn locale(&self) -> &'a str {
        self.locale
    }

    pub fn text(&self, template: Template) -> &'a str {
        let text = self.layers.iter().find_map(|layer| match *layer {
            Layer::Edited(edits) => {
                edits.get(&template).or_else(|| edits.get(&template.general()?)).map(String::as_str)
            }
            Layer::BuiltIn(texts) => Some(texts[template as usize]).filter(|text| !text.is_empty()),
        });
        text.unwrap_or_else(|| template::english()[template as usize])
    }

    pub fn fill(&self, template: Template, subject: &str) -> String {
        template::fill(self.text(template), &[("", subject)])
    }

    pub fn fallback(&self, nth: usize) -> String {
        self.text(Template::Fallbacks).split('|').cycle().nth(nth).unwrap_or_default().trim().into()
    }

    pub fn fallback_count(&self) -> usize {
        self.text(Template::Fallbacks).split('|').count()
    }

    /// Returns the title of a theme's products within a label.
    pub fn themed(&self, theme: &Theme, label: &Label) -> String {
        use Template::*;
        let [whole, within, from] = match theme.kind {
            ThemeKind::Bestseller => [Bestsellers, BestsellersIn, BestsellersFrom],
            ThemeKind::Trending => [Trending, TrendingIn, TrendingFrom],
            ThemeKind::Discount => [Deals, DealsIn, DealsFrom],
            ThemeKind::New => [New, NewIn, NewFrom],
            ThemeKind::Range => [Range, RangeIn, RangeFrom],
            ThemeKind::Offer | ThemeKind::Collection if label.is_empty() => return theme.name.clone(),
            ThemeKind::Offer | ThemeKind::Collection => {
                return theme.name.clone() + &self.fill(CollectionIn, &self.name(&label.parts));
            }
        };
        match label.subject().map(|subject| &subject.role) {
            None => self.fill(whole, ""),
            // A brand keeps its own letter case, even at the start of a title.
            Some(Role::Brand) => self.fill(from, &self.name(&label.parts)),
            Some(_) => text::capitalised(self.fill(within, &self.name(&label.parts))),
        }
    }

    /// Returns what a list with these parts is called, such as `Dresses in black under $50`.
    pub fn name(&self, parts: &[Part]) -> String {
        let Some((subject, others)) = parts.split_first() else { return String::new() };
        let name = match (self.new_name(subject), &subject.role) {
            (None, Role::Category(Some((department, word)))) => {
                let template = match *department {
                    Departments::WOMEN => Template::ForWomen,
                    Departments::MEN => Template::ForMen,
                    _ => Template::ForChildren,
                };
                template::fill(self.text(template), &[("", &subject.text), ("value", word)])
            }
            (new_name, _) => new_name.unwrap_or(&subject.text).into(),
        };
        others.iter().fold(name, |name, part| self.narrow(&name, part))
    }

    /// Returns whether two facets have one name, be it the catalogue's or a merchandiser's.
    pub fn read_alike(&self, one: &Part, other: &Part) -> bool {
        match (self.new_name(one), self.new_name(other)) {
            (None, None) => (&one.text, &one.role) == (&other.text, &other.role),
            (first, second) => first.unwrap_or(&one.text) == second.unwrap_or(&other.text),
        }
    }

    fn narrow(&self, name: &str, part: &Part) -> String {
        let template = match part.role {
            Role::Brand => Template::WithBrand,
            Role::Colour => Template::WithColour,
            Role::Material => Template::WithMaterial,
            Role::Attribute | Role::Category(_) => Template::WithAttribute,
            Role::Price { band, is_lowest, currency } => {
                let template = if is_lowest { Template::PriceUnder } else { Template::PriceBetween };
                let from = if is_lowest { String::new() } else { self.price(band.from, currency) };
                let to = self.price(band.below, currency);
                return template::fill(self.text(template), &[("", name), ("from", &from), ("to", &to)]);
            }
        };
        let text = self.text(template);
        let value = self.new_name(part).unwrap_or(&part.text);
        // A brand such as `By Alder` brings its own preposition.
        let preposition =
            text.split_once(" {value}").and_then(|(before, _)| Some(before.rsplit_once(' ')?.1));
        match preposition
            .zip(value.split_once(' '))
            .filter(|(own, (first, _))| own.eq_ignore_ascii_case(first))
        {
            Some((own, _)) => {
                let text = text.replace(&format!(" {own} {{value}}"), " {value}");
                template::fill(&text, &[("", name), ("value", value)])
            }
            None => template::fill(text, &[("", name), ("value", value)]),
        }
    }

    fn price(&self, amount: Amount, currency: Option<Currency>) -> String {
        let number = grouped(amount, self.locale);
        let Some(mut symbol) = currency.map(Currency::symbol) else { return number };
        let text = self.text(Template::Price);
        // Letters would run into the digits, as in `CHF20`.
        if text.contains("{symbol}{}") && symbol.ends_with(|last: char| last.is_alphabetic() || last == '.') {
            symbol.push(' ');
        }
        template::fill(text, &[("", &number), ("symbol", &symbol)])
    }

    fn new_name(&self, part: &Part) -> Option<&'a str> {
        Some(self.wording?.names.get(&part.facet)?.in_locale(self.locale)).filter(|name| !name.is_empty())
    }
}

/// Writes the edge of a price band, which is a whole number, with the locale's mark between thousands.
fn grouped(amount: Amount, tag: &str) -> String {
    let mut number = amount.to_string();
    let is_among = |languages: &[&str]| languages.iter().any(|it| locale::is_same(it, locale::language(tag)));
    for end in (1..number.len()).rev().skip(2).step_by(3) {
        let mark = if is_among(&["", "en", "ar", "he", "ja", "ko", "zh"]) {
            ','
        } else if is_among(&["de", "es", "it", "nl", "pt", "da", "el", "id", "ro", "tr", "vi"]) {
            '.'
        } else {
            '\u{a0}'
        };
        number.insert(end, mark);
    }
    number
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::facet_key::FacetKey;
    use crate::catalog::interest::PriceBand;
    use crate::merchandising::{FacetEdit, Localised, Merchandising, TitleEdit};

    fn part(key: &str, role: Role) -> Part {
        Part {
            facet: key.parse::<FacetKey>().unwrap().id(),
            role,
            text: key.rsplit(':').next().unwrap().into(),
        }
    }

    fn title(titles: &Titles, theme: ThemeKind, parts: &[Part]) -> String {
        titles.themed(&Theme::built_in()[theme as usize], &Label { parts: parts.into(), ..Label::default() })
    }

    fn dresses_in_black() -> [Part; 2] {
        let category = Role::Category(Some((Departments::WOMEN, "Dam".into())));
        [part("category:dresses", category), part("attribute:color:black", Role::Colour)]
    }

    #[test]
    fn each_kind_of_facet_has_its_own_wording() {
        let shop = ShopSettings::default();
        let band = PriceBand::of("30".parse().unwrap());
        let priced = |is_lowest, code: &str| {
            let role = Role::Price { band, is_lowest, currency: code.parse().ok() };
            [part("category:mugs", Role::Category(None)), part("price:20-50", role)]
        };
        let english = Titles::default();
        assert_eq!(title(&english, ThemeKind::Range, &dresses_in_black()), "Women's dresses in black");
        assert_eq!(title(&english, ThemeKind::Range, &priced(true, "USD")), "Mugs under $50");
        assert_eq!(title(&english, ThemeKind::Range, &priced(true, "SEK")), "Mugs under kr 50");
        assert_eq!(
            title(&english, ThemeKind::Discount, &[part("brand:fleet", Role::Brand)]),
            "Deals from fleet"
        );
        let branded = [part("category:mugs", Role::Category(None)), part("brand:By Alder", Role::Brand)];
        assert_eq!(title(&english, ThemeKind::Range, &branded), "Mugs By Alder");
        let german = Titles::new(&shop, None, "de", "");
        assert_eq!(title(&german, ThemeKind::Range, &priced(false, "EUR")), "Mugs von 20 € bis 50 €");
    }

    #[test]
    fn thousands_are_marked_as_the_language_does() {
        let prices = [("500", "en"), ("1000", ""), ("2000000", "en-GB"), ("50000", "de"), ("1000", "fr")];
        assert_eq!(
            prices.map(|(price, tag)| grouped(price.parse().unwrap(), tag)),
            ["500", "1,000", "2,000,000", "50.000", "1\u{a0}000"]
        );
    }

    #[test]
    fn texts_fall_back_from_region_to_language_to_the_shop() {
        let edit = |template, text: &str| Templates::from([(template, text.into())]);
        let titles = [
            ("de-at".into(), edit(Template::Deals, "Aktionen")),
            ("de".into(), edit(Template::NewIn, "Frisch: {}")),
            ("sv".into(), edit(Template::RangeIn, "Upptäck {}")),
        ];
        let shop = ShopSettings { locale: "fr".into(), titles: titles.into(), ..ShopSettings::default() };
        let austrian = Titles::new(&shop, None, "en", "de_AT");
        let texts =
            [Template::Deals, Template::NewIn, Template::NewFrom, Template::New].map(|it| austrian.text(it));
        assert_eq!(texts, ["Aktionen", "Frisch: {}", "Frisch: {}", "Neu eingetroffen"]);
        assert_eq!(Titles::new(&shop, None, "en", "fi").text(Template::New), "Nouveautés");
        let swedish = Titles::new(&shop, None, "en", "sv");
        assert_eq!(title(&swedish, ThemeKind::Range, &dresses_in_black()), "Upptäck dresses (Dam) (black)");
    }

    #[test]
    fn merchandisers_rename_and_translate() {
        let localised = |own: &str, german: &str| Localised {
            default_text: own.into(),
            by_locale: [("de".into(), german.into())].into_iter().filter(|_| !german.is_empty()).collect(),
        };
        let wording = Wording::of(&Merchandising {
            facets: vec![
                FacetEdit {
                    id: "category:Dresses".into(),
                    public: None,
                    name: localised("Frocks", "Kleider"),
                },
                FacetEdit {
                    id: "attribute:Color:Black".into(),
                    public: None,
                    name: localised("", "Schwarz"),
                },
            ],
            titles: vec![TitleEdit { id: "deals_in".into(), text: localised("Save on {}", "") }],
            ..Merchandising::default()
        });
        let shop = ShopSettings::default();
        let shown = ["", "en-GB", "de"].map(|asked| {
            title(&Titles::new(&shop, Some(&wording), "", asked), ThemeKind::Discount, &dresses_in_black())
        });
        assert_eq!(
            shown,
            ["Save on Frocks in black", "Save on Frocks in black", "Kleider in Schwarz im Angebot"]
        );
    }
}
