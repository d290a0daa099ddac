//! What a caller without a key gets for naming a visitor.
//!
//! A browser's random id is a secret, so whoever knows it is that visitor. A customer number is no
//! secret, and a stranger can count through them all.

use std::ops::RangeInclusive;

use crate::shopper::event::Origin;

const RANDOM_HEX_DIGITS: usize = 16;
/// A random hex id alternates between digits and letters at least this often.
const RANDOM_HEX_CHANGES: usize = 4;
/// No shop numbers its customers with so many digits.
const RANDOM_DECIMAL_DIGITS: usize = 24;
const RANDOM_TOKEN_LENGTH: usize = 20;
/// A random token alternates between digits, small letters and capitals at least this often. A prefix and a
/// number do so once or twice.
const RANDOM_TOKEN_CHANGES: usize = 5;
const PADDING: &str = "000000";

/// The most trusted origin whose entries the id alone gives access to.
pub fn open_up_to(visitor_id: &str) -> Origin {
    if visitor_id.contains('@') {
        Origin::Public
    } else if is_random(visitor_id) {
        Origin::Import
    } else if visitor_id.bytes().all(|byte| byte.is_ascii_digit()) {
        Origin::Public
    } else {
        Origin::Trusted
    }
}

fn is_random(id: &str) -> bool {
    let mut hex_runs = id.split(|letter: char| !letter.is_ascii_hexdigit());
    let mut tokens = id.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_+/".contains(letter));
    !id.contains(PADDING)
        && (hex_runs.any(is_random_hex)
            || has_uuid(id)
            || tokens.any(is_random_token)
            || is_analytics_client_id(id))
}

/// A number with a prefix or a country code has letters too, but not all through it.
fn is_random_hex(run: &str) -> bool {
    let changes =
        run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    run.len() >= RANDOM_DECIMAL_DIGITS
        || run.len() >= RANDOM_HEX_DIGITS && changes.count() >= RANDOM_HEX_CHANGES
}

fn has_uuid(id: &str) -> bool {
    const SHAPE: &[u8] = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    let fits =
        |(byte, shape): (&u8, &u8)| if *shape == b'-' { *byte == b'-' } else { byte.is_ascii_hexdigit() };
    id.as_bytes().windows(SHAPE.len()).any(|window| window.iter().zip(SHAPE).all(fits))
}

fn is_random_token(token: &str) -> bool {
    // A capital that starts a word is no sign of chance.
    let is_change = |pair: &[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    token.len() >= RANDOM_TOKEN_LENGTH
        && token.as_bytes().windows(2).filter(|pair| is_change(pair)).count() >= RANDOM_TOKEN_CHANGES
}

/// Google Analytics joins a random number and the second of the first visit with a dot.
fn is_analytics_client_id(id: &str) -> bool {
    let mut parts = id.rsplit('.');
    let mut next_has = |digits: RangeInclusive<usize>| {
        parts
            .next()
            .is_some_and(|part| digits.contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit()))
    };
    next_has(10..=10) && next_has(6..=10)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn others<'a>(ids: &[&'a str], expected: Origin) -> Vec<&'a str> {
        ids.iter().copied().filter(|id| open_up_to(id) != expected).collect()
    }

    #[test]
    fn the_ids_that_tags_and_analytics_make_are_secrets() {
        let ids = [
            "5f0c9d1e77a04b2c9e3d6a1b8c4f2e90",
            "3F2504E0-4F89-41D3-9A0C-0305E82C3301",
            "ajs-3f2504e0-4f89-41d3-9a0c-0305e82c3301",
            "9c4f2e90a1b8c77d",
            "1784623095.1718000123",
            "GA1.1.78462309.1718000123",
            "V1StGXR8_Z5jdHi6B-myT",
            "01ARZ3NDEKTSV4RRFFQ69G5FAV",
            "40718263950172836495018273649501827364",
        ];
        assert_eq!(others(&ids, Origin::Import), [""; 0]);
    }

    #[test]
    fn names_and_numbers_with_a_prefix_open_nothing_imported() {
        let ids = [
            "v1",
            "C10023",
            "5f0c9d1e",
            "john.smith",
            "JohnSmithFromLondonTown",
            "CUST-2024-000123-DE",
            "customer-id-1234567890123456",
            "gid://shopify/Customer/7234567890123",
            "00000000-0000-0000-0000-0000000004d2",
            "17850.0",
            "20240101-000123-DE-01",
            "ACC-2024-0000-1234-5678-DE",
            "C20240101000123DE01",
        ];
        assert_eq!(others(&ids, Origin::Trusted), [""; 0]);
    }

    #[test]
    fn a_plain_number_or_an_address_opens_nothing_that_the_shop_has_sent() {
        let ids =
            ["7", "17850", "6340040012345678", "000000000000000000017850", "a1b2c3d4e5f60718@example.org"];
        assert_eq!(others(&ids, Origin::Public), [""; 0]);
    }
}
