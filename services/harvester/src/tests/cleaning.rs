use super::{Import, Shop, assert_says};

fn cleaned(content: &str, arguments: &str, rules: &str) -> Import {
    let mut import = Import::catalog(content).with(arguments);
    import.options.mapping = Some(toml::from_str(&format!("clean = [{rules}]")).unwrap());
    import
}

#[test]
fn rules_replace_fill_and_drop_by_either_name_of_a_column() {
    let import = cleaned(
        "Code,title,Net price,brand,Sales channel\na,Mug,about 5,,web\nb,Cap (SAMPLE),6,Fell,web\nc,Pin,7,Hill,shop\n",
        "--map id=Code,price=NetPrice",
        "{ column = 'Net price', replace = 'about ', with = '' }, { column = 'brand', default = 'Own' },\
         { column = 'title', drop = '*sample*' }, { column = 'SalesChannel', keep = 'web' },\
         { column = 'id', replace = 'a', with = 'mug' }, { column = 'season', default = 'all' }",
    );
    assert_eq!(import.table("id price brand season"), ["mug|5|Own|all"]);
    assert_says(
        &import.report(),
        "3 read, 1 would be stored, 2 skipped.\n  a, line 3: a clean-up rule drops it",
    );
}

#[test]
fn dropping_a_platforms_product_drops_its_variants() {
    let export = "Handle,Title,Vendor,Option1 Value\ntee,Tee,Fell,S\ntee,,,M\nmug,Mug,Hill,Red\n";
    assert_eq!(cleaned(export, "", "{ column = 'Vendor', drop = 'fell' }").column("id"), ["mug/Red"]);
}

#[tokio::test]
async fn a_full_feed_takes_what_is_dropped_off_sale() {
    let shop = Shop::default();
    let feed = "id,title\na,Mug\nb,Cap\n";
    Import::catalog(feed).send_to(&shop).await.unwrap();
    cleaned(feed, "--full", "{ column = 'id', drop = 'b' }").send_to(&shop).await.unwrap();
    assert_eq!(shop.0.lock().unwrap().unpublished, ["b"]);
}

#[test]
fn a_rule_that_cannot_work_is_refused() {
    let error = |rule| cleaned("id,title\na,Mug\n", "", rule).error();
    assert_says(&error("{ column = 'titel', drop = 'x' }"), "\"titel\", which is no column");
    assert_says(&error("{ column = 'title', replace = 'x' }"), "needs one of");
}
