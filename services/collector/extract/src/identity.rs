//! An item's id: the code by which the shop and its shoppers know it.

use vitrine_domain::limits::ID_BYTES;

use crate::layout::best;
use crate::subject::Subject;
use crate::text::{contains_word, tidy};

/// What shops call their own code for a product. A maker's model number or a barcode is not that.
const LABELS: &str = concat!(
    r"sku|asin|(?:product|item|article|catalog(?:ue)?|cat|stock|style)\.? ?(?:code|number|no|nr|id|ref|#)",
    r"|r[eé]f(?:[eé]r[eê]nc(?:e|ia))?(?: (?:produ(?:it|to|cto)|article))?|code (?:produit|article)",
    r"|(?:artikel|bestell|produkt|art|best|vare)\.?[- ]?(?:nummer|nr)|tuotenumero|cikkszám",
    r"|(?:id|c[oó]d(?:igo|ice)?)\.?(?: d[eou]l?)? (?:produ(?:it|to|cto|s)|prodotto|art[ií]c[ou]lo)|c[oó]digo|codice",
    r"|k[oó]d (?:produktu|zboží)|nr ref|numer (?:referencyjny|katalogowy)|ürün kodu|артикул|код(?: товар[ау])?",
    r"|商品(?:番号|コード|编号|編號)|品番|货号|상품 ?(?:번호|코드)",
);

/// The most labelled codes that are compared.
const CODES: usize = 1_000;

pub fn of_product(subject: &Subject) -> String {
    let stated = stated(subject);
    // A code that the page does not show is often an internal one.
    let shown = stated.iter().find(|code| contains_word(&subject.page.text, code)).cloned();
    shown
        .or_else(|| labelled(subject))
        .or_else(|| stated.into_iter().next())
        .or_else(|| in_url(subject))
        .or_else(|| in_form(subject))
        .unwrap_or_default()
}

/// Returns whether the page labels a code that is also in its URL, which makes it that product's page.
pub fn names_a_product(subject: &Subject) -> bool {
    labelled(subject).is_some_and(|code| is_in_url(subject, &code))
}

/// Returns an article's identifier, or else its URL's path, since articles have no codes.
pub fn of_article(subject: &Subject) -> String {
    let stated = subject.texts("identifier", &["value"]).next();
    let id = stated.unwrap_or(&subject.links.own[url::Position::BeforePath..]);
    if id.len() <= ID_BYTES { id.into() } else { format!("{:016x}", vitrine_domain::ProductKey::of(id).0) }
}

fn stated(subject: &Subject) -> Vec<String> {
    let own =
        ["sku", "productid", "productgroupid"].into_iter().filter_map(|property| subject.text(property));
    let offered = subject.offers.iter().find_map(|offer| offer.text("sku"));
    let open_graph = subject.page.meta(&["product:retailer_item_id", "product:sku"]);
    let label = pattern!(r"(?i)^(", LABELS, r")\.? ?[:#] ?");
    let codes = own
        .chain(offered)
        .chain(open_graph)
        .map(|code| label.replace(&tidy(code, ID_BYTES + 1), "").into_owned());
    codes
        .filter(|code| !matches!(code.to_ascii_lowercase().as_str(), "" | "0" | "n/a" | "null" | "undefined"))
        .collect()
}

/// Returns the nearest code that follows a label such as "Item no:".
fn labelled(subject: &Subject) -> Option<String> {
    let Subject { page, layout, .. } = subject;
    let labelled = pattern!(
        r"(?i)(?:^|[^\pL])(?:",
        LABELS,
        r")[\s.:：#°º\-\u{200e}\u{200f}]{1,12}([a-z0-9](?:[a-z0-9._/-]{1,38})[a-z0-9])"
    );
    best(labelled.captures_iter(&page.text).take(CODES).filter_map(|found| {
        let code = found.get(1)?;
        let at = page.owner(code.start());
        let is_code =
            code.as_str().contains(|letter: char| letter.is_ascii_digit()) && !layout.placements[at].is_aside;
        let url_bonus = if is_in_url(subject, code.as_str()) { 4.0 } else { 0.0 };
        is_code.then(|| (code.as_str().to_owned(), url_bonus - layout.remoteness(page, at)))
    }))
}

fn is_in_url(subject: &Subject, code: &str) -> bool {
    let code = code.to_ascii_lowercase();
    let urls = [&subject.links.own, &subject.links.fetched];
    code.len() >= 4
        && urls.iter().any(|url| url[url::Position::BeforePath..].to_ascii_lowercase().contains(&code))
}

/// Returns a query parameter that names a product, or else a long number or code in the URL's path.
fn in_url(subject: &Subject) -> Option<String> {
    [&subject.links.fetched, &subject.links.own].into_iter().find_map(|url| {
        let names_product =
            pattern!(r"(?i)^(sku|pid|(products?|prod|item|goods|article)[-_]?(id|no|code)|id_product)$");
        let parameter =
            url.query_pairs().find(|(name, value)| names_product.is_match(name) && !value.is_empty());
        let code = pattern!(r"(?:^|/)([A-Z][A-Z0-9]*[0-9][A-Z0-9]{3,})(?:$|[/.])|([0-9]{5,})");
        let in_path = || {
            code.captures_iter(url.path())
                .last()?
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|code| code.as_str().to_owned())
        };
        parameter.map(|(_, value)| value.into_owned()).or_else(in_path)
    })
}

/// Returns the product id that the order form sends.
fn in_form(subject: &Subject) -> Option<String> {
    let Subject { page, layout, .. } = subject;
    let names_product = pattern!(r"(?i)^(sku|product|(products?|item)[-_]?id|id_product|add-to-cart)$");
    let fields = page.elements.iter().enumerate().filter(|(at, field)| {
        matches!(field.tag(), "input" | "button")
            && !layout.placements[*at].is_aside
            && field.attr("name").is_some_and(|name| names_product.is_match(name))
    });
    best(fields.filter_map(|(at, field)| {
        Some((tidy(field.attr("value")?, ID_BYTES + 1), -layout.remoteness(page, at)))
    }))
}
