//! JSON documents, and XML that is no feed.

use super::{Import, assert_says};

const ROWS: &str = r#"{"id":1,"title":"Jug ], \"tall\" {","tags":["a"]},{"id":2,"title":"Pot\\"}"#;

#[test]
fn a_list_may_be_bare_or_wrapped_on_any_number_of_lines() {
    let expected = Import::catalog(ROWS.replace("},{", "}\n{")).printed();
    assert_eq!(expected.lines().count(), 2);
    for file in [
        format!("[{ROWS}]"),
        format!("[\n    {ROWS}\n]"),
        format!("{{\n    \"products\": [\n{ROWS}\n    ]\n}}"),
        format!("\u{feff}[\r\n  {}\r\n]\r\n", ROWS.replace("},{", "},\r\n{")),
        format!(r#"{{"count":2,"links":[{{"id":9,"title":"Next"}}],"products":[{ROWS}]}}"#),
        format!("{{\n\"shop\": {{\"wares\": [\n{ROWS}\n], \"sizes\": [1]}}\n}}"),
        format!(r#"{{"note":"{}","items":[{ROWS}]}}"#, "x".repeat(2 << 20)),
    ] {
        assert_eq!(Import::catalog(&file).printed(), expected, "{file:.200}");
    }
}

#[test]
fn a_mapping_names_the_list_and_values_within_an_object() {
    let import = Import::catalog(
        r#"{"brands":[{"id":1}],"wares":[{"id":1,"title":"Jug","price":{"amount":4.5},"images":[{"src":"/j.jpg"}]}]}"#,
    );
    assert_says(&import.error(), "the lists \"brands\", \"wares\"; name the one");
    let import = import.with("--map row=wares,price=price.amount,image_url=images.src");
    assert_eq!(import.printed().trim(), r#"{"id":"1","title":"Jug","price":4.5,"image_url":"/j.jpg"}"#);
    assert_says(&import.with("--map row=goods").error(), "no list named \"goods\"");
}

#[test]
fn a_document_that_is_cut_short_or_past_a_limit_is_refused() {
    for (file, message) in [
        (format!("[{ROWS}"), "cut short"),
        (format!(r#"{{"products":[{ROWS}]"#), "cut short"),
        (format!(r#"[{{"id":"{}"}}]"#, "x".repeat(2 << 20)), "longer than the limit"),
        (format!(r#"[{{"id":{}"#, "[".repeat(300)), "nested deeper"),
        (r#"{"products":[]}"#.into(), "the file has no rows"),
        ("{\n\"error\": \"denied\"\n}".into(), "has no list of objects"),
    ] {
        assert_says(&Import::catalog(file).error(), message);
    }
    assert_says(
        &Import::catalog(format!("[{ROWS},\n7]")).report(),
        "line 2: the line is not one JSON object",
    );
}

#[test]
fn a_mapping_names_the_element_that_is_a_row() {
    let import = Import::catalog(
        "<stock><ware code=\"7\" available=\"false\"><label>Jug</label><cost_to_buyer><net>4</net><gross>5</gross>\
         </cost_to_buyer><param name=\"Colour\">Red</param></ware></stock>",
    );
    assert_says(&import.error(), "no element named item or entry or product, but has \"stock\", \"ware\"");
    let import =
        import.with("--map row=ware,id=code,title=label,availability=available,price=cost_to_buyer.gross");
    assert_eq!(import.table("id title price availability colour"), ["7|Jug|5|out_of_stock|Red"]);
    assert_says(&Import::catalog("<rss><channel><title>Shop</title></channel></rss>").error(), "has no rows");
}

const JUG: &str = r#"[{"id":1,"title":"Jug","price":5}]"#;
const CUPS: &str = r#"[{"id":9,"title":"Cups"}]"#;

#[test]
fn only_the_outermost_list_with_a_usual_name_is_read() {
    for file in [
        format!(r#"{{"categories":{{"items":{CUPS}}},"products":{JUG}}}"#),
        format!(r#"{{"products":{JUG},"related":{{"products":{CUPS}}}}}"#),
        format!(r#"{{"groups":[{{"products":{CUPS}}}],"items":[],"products":{JUG}}}"#),
    ] {
        assert_eq!(Import::catalog(&file).column("title"), ["Jug"], "{file}");
        assert_eq!(Import::catalog(&file).with("--map row=products").column("title"), ["Jug"], "{file}");
    }
}

#[test]
fn rival_lists_are_refused_until_a_mapping_names_one() {
    for (file, path) in [
        (format!(r#"{{"items":{CUPS},"products":{JUG}}}"#), "products"),
        (format!(r#"{{"menu":{{"items":{CUPS}}},"wares":{JUG}}}"#), "wares"),
        (format!(r#"{{"menu":{{"items":{CUPS}}},"shop":{{"items":{JUG}}}}}"#), "shop.items"),
        (format!(r#"{{"results":[],"shop":{{"items":{JUG}}}}}"#), "shop.items"),
    ] {
        let import = Import::catalog(file);
        assert_says(&import.error(), &format!("{path:?}"));
        assert_says(&import.error(), "--map row=NAME");
        assert_eq!(import.with(&format!("--map row={path}")).column("title"), ["Jug"]);
    }
    let tree = format!(r#"{{"groups":[{{"wares":{JUG},"groups":[{{"wares":{CUPS}}}]}}]}}"#);
    assert_eq!(Import::catalog(tree).with("--map row=wares").column("title"), ["Jug", "Cups"]);
}

#[test]
fn a_wrapper_with_its_own_id_and_title_is_no_product() {
    let import = |members: &str| Import::catalog(format!(r#"{{"id":"f","title":"Outer",{members}}}"#));
    for members in [format!(r#""products":{JUG}"#), format!(r#""data":{{"items":{JUG}}}"#)] {
        assert_eq!(import(&members).column("title"), ["Jug"]);
    }
    for members in [format!(r#""variants":{JUG}"#), format!(r#""collections":{CUPS}"#)] {
        assert_eq!(import(&members).column("title"), ["Outer"]);
    }
    for members in [format!(r#""wares":{JUG}"#), format!(r#""price":9,"items":{JUG}"#)] {
        assert_says(&import(&members).error(), "look like rows; name the list with --map row=NAME");
    }
}
