//! Parses values from a fixed list, in any case and with any spacing.

use vitrine_domain::shopper::event::EventKind;
use vitrine_notation::{DecimalMark, Numeral};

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
        (true, &["availablefororder", "buildtoorder", "ondisplaytoorder", "forsale"]),
        (true, &["unlimited", "infinite", "∞", "untracked", "nottracked"]),
        (
            false,
            &["discontinued", "instoreonly", "reserved", "sold", "markassold", "markasexpired", "pending"],
        ),
        (true, YES),
        (false, NO),
    ],
    problem: "is not known; write in_stock, out_of_stock or a count",
};

/// Whether a count of units, such as `12`, `10+` or `3 left`, is above zero.
pub fn has_units(count: &str) -> Option<bool> {
    const BEFORE: [&str; 5] = ["", ">", ">=", "only", "instock"];
    const AFTER: [&str; 8] = ["", "instock", "left", "leftinstock", "available", "pcs", "units", "items"];
    let numeral = Numeral::find(count)?;
    let is_one_of = |words: &[&str], text: &str| {
        words.iter().any(|word| word.bytes().eq(normalised(text.trim_end_matches([':', '.']))))
    };
    let amount = numeral.amount(DecimalMark::Point).or_else(|| numeral.amount(DecimalMark::Comma))?;
    // Brackets make a number negative in accounts, but not in `In stock (3)`.
    let is_negative = numeral.is_negative && numeral.units == ["", ""];
    (is_one_of(&BEFORE, numeral.units[0]) && is_one_of(&AFTER, numeral.units[1]))
        .then_some(amount.0 > 0 && !is_negative)
}

pub static PUBLISHED: Vocabulary<bool> = Vocabulary {
    meanings: &[
        (true, YES),
        (false, NO),
        (true, &["published", "publish", "active", "enabled", "visible"]),
        (false, &["unpublished", "draft", "archived", "hidden"]),
        (false, &["inactive", "disabled", "private", "staging", "trash", "deleted"]),
    ],
    problem: "is not known; write true or false",
};

#[derive(Clone, Copy, PartialEq)]
pub enum OrderStatus {
    /// Its payment may yet fail.
    Placed,
    Paid,
    /// It may have been counted while it stood.
    Cancelled,
    /// It may have been counted while it was pending, and may yet be paid.
    Unpaid,
    /// It is no order yet, and may become one under the same id.
    Unplaced,
}

/// On a refund's row, these are said of the refund and not of its order.
pub static REFUND_NOT_MADE: Vocabulary<()> = Vocabulary {
    meanings: &[(
        (),
        &["pending", "onhold", "requested", "requiresaction", "canceled", "cancelled", "error", "expired"],
    )],
    problem: "means that the refund was not made",
};

#[rustfmt::skip]
pub static ORDER_STATUS: Vocabulary<OrderStatus> = Vocabulary {
    meanings: &[
        (OrderStatus::Placed, &[
            "pending", "onhold", "holded", "new", "open", "purchase", "placed", "ordered", "created", "authorized",
            "authorised",
        ]),
        (OrderStatus::Paid, &[
            "paid", "completed", "complete", "processing", "processed", "confirmed", "approved", "accepted",
            "captured", "settled", "invoiced", "success", "successful", "succeeded", "ok", "done",
            "partiallypaid", "paymentaccepted", "remotepaymentaccepted", "paymentreceived", "processinginprogress",
            "awaitingfulfillment", "awaitingshipment", "awaitingpickup", "unfulfilled", "unshipped", "packed",
            "partiallyfulfilled", "partiallyshipped", "partiallyrefunded", "fulfilled", "shipped", "dispatched",
            "intransit", "delivered", "onbackorder(paid)",
        ]),
        // "closed" is left out, since Magento closes a refunded order and Shopify a finished one.
        (OrderStatus::Cancelled, &[
            "cancelled", "canceled", "cancel", "void", "voided", "refund", "refunded", "fullyrefunded", "return",
            "returned", "expired", "fraud", "fraudulent", "suspectedfraud", "chargeback", "chargedback",
            "reversed", "paypalreversed", "deleted", "spam", "test",
        ]),
        (OrderStatus::Unpaid, &[
            "failed", "declined", "denied", "rejected", "paymentfailed", "paymenterror", "trash", "trashed",
        ]),
        (OrderStatus::Unplaced, &[
            "draft", "autodraft", "checkoutdraft", "quote", "cart", "abandoned", "incomplete", "unpaid", "notpaid",
            "pendingpayment", "paymentpending", "awaitingpayment", "paymentreview", "pendingpaypal", "wcpending",
        ]),
    ],
    problem: "is not known; say what it means with --types WORD=purchase or --types WORD=cancel",
};

/// Events that shops log and that Vitrine has no use for.
pub static UNUSED_EVENT: Vocabulary<()> = Vocabulary {
    meanings: &[
        ((), &["removefromcart", "viewcart", "begincheckout", "checkout", "addtowishlist"]),
        ((), &["pageview", "sessionstart", "search", "scroll"]),
    ],
    problem: "is of no use to Vitrine",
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
        (EventKind::Unpaid, &["unpaid"]),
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
