//! Renders the shop's HTML from the templates in `web/pages`.

use quick_xml::escape::escape;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::{CardId, InterestId};

use crate::Shop;
use crate::kinds::Kind;
use crate::shop::SALE;

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../web/pages/", $name, ".html"))
    };
}

/// Fills each `{{name}}`. A value is escaped, unless its name ends in `_html`.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (name, after) in pieces.filter_map(|piece| piece.split_once("}}")) {
        let (_, value) =
            values.iter().find(|(known, _)| *known == name).expect("each placeholder has a value");
        filled += &if name.ends_with("_html") { (*value).into() } else { escape(*value) };
        filled += after;
    }
    filled
}

pub fn landing(theme: &str, category: &[String]) -> String {
    let interest =
        if category.is_empty() { InterestId::EVERYTHING } else { Facet::Category(category.into()).id() };
    format!("/collections/{theme}?card={}", CardId::new(theme, interest))
}

pub fn link(url: &str, label: &str) -> String {
    fill(r#"<li><a href="{{url}}">{{label}}</a></li>"#, &[("url", url), ("label", label)])
}

pub fn framed(shop: &Shop, title: &str, main: &str) -> String {
    let mut departments = Kind::ALL.map(|kind| kind.info().department.name()).to_vec();
    departments.truncate(shop.size.products);
    departments.dedup();
    let departments: String =
        departments.into_iter().map(|name| link(&landing("all", &[name.into()]), name)).collect();
    let option = r#"<option value="{{id}}">{{taste}}</option>"#;
    let shoppers: String = (shop.sample_shoppers().iter())
        .map(|sample| fill(option, &[("id", &sample.visitor_id), ("taste", sample.description)]))
        .collect();
    fill(
        template!("frame"),
        &[
            ("title", title),
            ("shoppers_html", &shoppers),
            ("departments_html", &departments),
            ("new", &landing("new", &[])),
            ("deals", &landing("deals", &[])),
            ("main_html", main),
        ],
    )
}

pub fn home(shop: &Shop) -> String {
    framed(shop, "Goods for indoors and out", &fill(template!("home"), &[("sale", &landing(SALE, &[]))]))
}

pub fn collection(shop: &Shop) -> String {
    framed(shop, "Collection", template!("collection"))
}

pub fn cart(shop: &Shop) -> String {
    framed(shop, "Your cart", template!("cart"))
}

pub fn order(shop: &Shop) -> String {
    framed(shop, "Thank you", template!("order"))
}

pub fn missing(shop: &Shop) -> String {
    framed(shop, "Page not found", template!("missing"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_template() {
        let title = "\"></script><script>{{b_html}}";
        let filled = fill("<p title=\"{{a}}\">{{b_html}}", &[("a", title), ("b_html", "<br>")]);
        assert_eq!(filled, "<p title=\"&quot;&gt;&lt;/script&gt;&lt;script&gt;{{b_html}}\"><br>");
    }
}
