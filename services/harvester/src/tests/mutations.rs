//! Whatever is done to a file or a mapping, it is read or refused, and every row is accounted for.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use vitrine_domain::ErrorKind;

use super::*;

const FILES: [(Kind, &str); 12] = [
    (Kind::Catalog, exports::SQUARESPACE),
    (Kind::Catalog, exports::WIX),
    (Kind::Catalog, exports::BIGCOMMERCE),
    (
        Kind::Catalog,
        "{\"n\": [1], \"products\": [{\"id\": 1, \"title\": \"<b>Mug</b>\"},\n{\"id\": 2, \"title\": \"Cup\"}]}",
    ),
    (
        Kind::Catalog,
        "id,title,category,price,sale_price,currency,availability,tags,group_id,published_at,Colour\n\
         a,\"Mug, \"\"big\"\"\",Home > Mugs,\"1,299.50\",9.50 EUR,EUR,in_stock,\"x,y\",g,03/14/2026 1:05 pm,red\n\
         b,\"Two\nlines\",Home,12,,EUR,0,,g,2026-03-04,\n",
    ),
    (Kind::Catalog, "sep=;\r\nid;title;price\r\na;Mug;1.299,50 €\r\nb;Cup;12,-\r\n"),
    (
        Kind::Catalog,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><rss xmlns:g=\"http://base.google.com/ns/1.0\"><channel>\
         <item><g:id>a</g:id><title><![CDATA[Mug]]> &amp; &#233;</title><g:price>9.50 EUR</g:price>\
         <g:sale_price_effective_date>2026-03-04/2026-03-09</g:sale_price_effective_date>\
         <g:shipping><g:price>1 EUR</g:price></g:shipping></item>\
         <item><g:id>b</g:id><title>Cup</title><link href=\"/b\"/></item></channel></rss>",
    ),
    (
        Kind::Catalog,
        "{\"id\": 1, \"title\": \"Mug\", \"tags\": [\"x\"], \"price\": 1e2}\n{\"id\": \"b\", \"title\": \"Cup\"}\n",
    ),
    (
        Kind::Catalog,
        "Handle,Title,Vendor,Tags,Published,Option1 Name,Option1 Value,Variant SKU,Variant Price,\
         Variant Compare At Price,Variant Inventory Qty,Image Src\n\
         tee,Tee,Alder,\"x, y\",TRUE,Size,S,T-S,10.00,12.00,3,/a.jpg\ntee,,,,,,M,T-M,11.00,,-1,\ntee,,,,,,,,,,,/b.jpg\n",
    ),
    (
        Kind::Catalog,
        "ID,Type,SKU,Name,Published,In stock?,Regular price,Sale price,Categories,Parent\n\
         1,variable,T,Tee,1,1,,,\"A > B, C\\, D\",\n2,variation,T-S,Tee S,1,1,10,8,,id:1\n",
    ),
    (
        Kind::Events,
        "timestamp,visitor_id,user_id,type,product_id,quantity,price,order_id\n\
         2026-03-04T05:06:07Z,v,,view,a,,,\n1772600767,,jo@example.org,purchase,a,2,9.50,o\n\
         1772600767,,jo@example.org,purchase,a,999999,9.50,o\n5 March 2026 10:00 UTC,,7,refund,a,(1),,o\n",
    ),
    (
        Kind::Events,
        "{\"event_name\": \"purchase\", \"event_timestamp\": \"1772600767000000\", \"user_pseudo_id\": \"1.2\", \
         \"ecommerce\": {\"transaction_id\": \"o\"}, \"items\": [{\"item_id\": \"a\", \"quantity\": 2, \"price\": 9.5}]}\n",
    ),
];

const MAPPING: &str = "[map]\nproduct_id = \"Code\"\nuser_id = \"Who\"\norder_id = \"Code\"\ntimestamp = \"When\"\n\
    [set]\ntype = \"buy\"\nquantity = \"2\"\nprice = \"1,5\"\n[types]\nbuy = \"purchase\"\n";

const PIECES: [&[u8]; 24] = [
    b"",
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b"\"",
    b"\\",
    b"<",
    b">",
    b"</item>",
    b"<item>",
    b"&#x",
    b"]]>",
    b"{",
    b"[",
    b"-",
    b"/",
    b"99999999999999",
    b"1e308",
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    b"\xe6\x97\xa5",
];

/// An edit's position, the count of bytes that it removes, and their replacement. Without a piece, it copies
/// the text at the last index.
type Edit = (Index, usize, Option<&'static [u8]>, Index);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let edit = (any::<Index>(), 0..6_usize, prop::option::weighted(0.8, select(&PIECES[..])), any::<Index>());
    prop::collection::vec(edit, 1..5)
}

fn mutated(text: &str, edits: Vec<Edit>) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, length, piece, from) in edits {
        let start = at.index(bytes.len());
        let rest = &text.as_bytes()[from.index(text.len())..];
        let piece = piece.unwrap_or(&rest[..rest.len().min(20)]);
        bytes.splice(start..bytes.len().min(start + length), piece.iter().copied());
    }
    bytes
}

fn check(import: &Import) {
    match import.spool() {
        Ok(spool) => {
            let mut output = Vec::new();
            let Ok(report) = spool.print(&mut output) else { return };
            let records: Vec<Value> =
                serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect();
            assert!(report.skipped <= report.read && (report.stored == 0 || !records.is_empty()), "{report}");
        }
        // An edit may leave only a header.
        Err(error) if error.kind == ErrorKind::NotFound => assert_says(&error.message, "has no rows"),
        Err(error) => assert_eq!(error.kind, ErrorKind::InvalidArgument, "{error}"),
    }
}

fn mapped(mapping: &str) -> Option<Import> {
    let mut import = Import::events("Code,Who,When\na,7,2026-03-04\nb,8,2026-03-05\n");
    import.options.mapping = Some(toml::from_str(mapping).ok()?);
    Some(import)
}

#[test]
fn the_samples_are_sound() {
    let files = FILES.map(|(kind, text)| Import::empty(kind).and(text));
    for import in files.into_iter().chain([mapped(MAPPING).unwrap()]) {
        assert!(import.dry_run().1.stored > 0, "{}", import.report());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn files((kind, text) in select(&FILES[..]), edits in edits()) {
        check(&Import::empty(kind).and(mutated(text, edits)));
    }

    #[test]
    fn mappings(edits in edits()) {
        mapped(&String::from_utf8_lossy(&mutated(MAPPING, edits))).iter().for_each(check);
    }
}
