//! Parses values from a fixed list, in any case and with any spacing.

use vitrine_domain::shopper::event::EventKind;

pub struct Vocabulary<T: 'static> {
    /// Each meaning's spellings, in lower case with nothing between the words.
    meanings: &'static [(T, &'static [&'static str])],
    pub problem: &'static str,
}

const YES: &[&str] = &["yes", "y", "true", "t", "1"];
const NO: &[&str] = &["no", "n", "false", "f", "0"];

/// Whether the product can be ordered.
pub static AVAILABILITY: Vocabulary<bool> = Vocabulary {
    meanings: &[
        (true, &["instock", "available", "limitedavailability", "lowstock", "onlineonly", "madetoorder"]),
        (true, &["preorder", "presale", "backorder", "onbackorder", "backordered"]),
        (false, &["outofstock", "soldout", "oos", "unavailable", "notavailable", "notinstock"]),
        (false, &["discontinued", "instoreonly", "reserved"]),
        (true, YES),
        (false, NO),
    ],
    problem: "is not known; write in_stock or out_of_stock",
};

pub static PUBLISHED: Vocabulary<bool> = Vocabulary {
    meanings: &[
        (true, YES),
        (false, NO),
        (true, &["published", "active"]),
        (false, &["unpublished", "draft", "archived", "hidden"]),
    ],
    problem: "is not known; write true or false",
};

#[derive(Clone, Copy, PartialEq)]
pub enum VoidOrder {
    /// It may have been counted while it stood.
    Cancelled,
    /// It may still be paid under the same id.
    Unpaid,
}

/// The statuses of an order that does not count. Any other status is that of a purchase.
pub static ORDER_IS_VOID: Vocabulary<VoidOrder> = Vocabulary {
    meanings: &[
        (
            VoidOrder::Cancelled,
            &["cancelled", "canceled", "cancel", "void", "voided", "refunded", "returned"],
        ),
        (VoidOrder::Cancelled, &["expired", "wccancelled", "wcrefunded"]),
        (VoidOrder::Unpaid, &["failed", "declined", "wcfailed"]),
    ],
    problem: "means that the order is no purchase",
};

pub static EVENT_KIND: Vocabulary<EventKind> = Vocabulary {
    meanings: &[
        (EventKind::View, &["view", "viewitem", "productview", "productviewed"]),
        (EventKind::Purchase, &["purchase", "order", "transaction"]),
        (EventKind::AddToCart, &["addtocart", "cart", "addtobasket"]),
        (EventKind::Impression, &["impression"]),
        (EventKind::Click, &["click"]),
        (EventKind::SignIn, &["signin", "login"]),
        (EventKind::Cancel, &["cancel"]),
        (EventKind::Refund, &["refund"]),
        (EventKind::Return, &["return"]),
    ],
    problem: "is not one of view, add_to_cart, purchase, impression, click, sign_in, cancel, refund and return",
};

impl<T: Copy> Vocabulary<T> {
    pub fn meaning(&self, text: &str) -> Option<T> {
        self.find(text.as_bytes()).or_else(|| {
            let word = text.rsplit_once("schema.org/").map_or(text, |(_, word)| word);
            // A spreadsheet may write 1 as `1.0`, `1,00` or `1E+00`.
            let number = word.replace(',', ".").parse::<f64>().map(|number| number.to_string());
            let word = number.as_deref().unwrap_or(word).trim_end_matches('.');
            // Without its sign, -1 would read as 1.
            self.find(&normalised(word).collect::<Vec<_>>()).filter(|_| !word.starts_with('-'))
        })
    }

    fn find(&self, word: &[u8]) -> Option<T> {
        let has_word = |spellings: &[&str]| spellings.iter().any(|spelling| spelling.as_bytes() == word);
        self.meanings.iter().find(|(_, spellings)| has_word(spellings)).map(|(meaning, _)| *meaning)
    }
}

/// Returns a name's bytes without case and spacing, so that `Product ID` and `product_id` are equal.
pub fn normalised(name: &str) -> impl Iterator<Item = u8> {
    let words = name.split(|letter: char| letter.is_whitespace() || matches!(letter, '_' | '-'));
    words.flat_map(str::bytes).map(|byte| byte.to_ascii_lowercase())
}
