//! Adding to a link's query.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Adds a parameter at the end of the query, and before any fragment.
pub fn add_parameter(url: &mut String, name: &str, value: &str) {
    let end = url.find('#').unwrap_or(url.len());
    let separator = if url[..end].contains('?') { '&' } else { '?' };
    url.insert_str(end, &format!("{separator}{name}={}", utf8_percent_encode(value, ESCAPED)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_joins_the_query_and_leaves_the_fragment_last() {
        let added = ["/p", "/p?v=1#a?b", "/p#a?b"].map(String::from).map(|mut url| {
            add_parameter(&mut url, "x", "a&b.1");
            url
        });
        assert_eq!(added, ["/p?x=a%26b.1", "/p?v=1&x=a%26b.1#a?b", "/p?x=a%26b.1#a?b"]);
    }
}
