use super::{Import, assert_says};

const LIST: &str = "Code,Name,Title,Tree,Finish\nA1,Mug,Dr,\"[\"\"Home >> Mugs\"\"]\",Matt\n";

#[test]
fn a_mapping_names_columns_and_the_rest_are_attributes() {
    let import =
        Import::catalog(LIST).with("--map id=code,sku=CODE,title=Name,category=Tree --set brand=Fell");
    assert_eq!(
        import.printed().trim(),
        r#"{"id":"A1","title":"Mug","sku":"A1","category":"Home > Mugs","brand":"Fell","finish":"Matt","original_title":"Dr"}"#
    );
}

#[test]
fn the_command_line_adds_to_a_saved_mapping() {
    let import =
        Import::events("When,Who,Did,Item,Other\n2026-01-01,v,PV,mug,cup\n2026-01-02,v,buy,mug,cup\n");
    let saved = import.folder.path().join("mapping.toml");
    let map = "[map]\ntimestamp = 'When'\nvisitor_id = 'Who'\ntype = 'Did'\nproduct_id = 'Other'\n";
    std::fs::write(&saved, format!("{map}[types]\npv = 'view'\n")).unwrap();
    let import =
        import.with(&format!("--mapping {} --map product_id=Item --types buy=purchase", saved.display()));
    assert_eq!(import.table("type product_id"), ["view|mug", "purchase|mug"]);
}

#[test]
fn a_mistake_in_a_mapping_is_named() {
    assert_says(&Import::catalog(LIST).error(), "no column named id; say which column is which with --map");
    assert_says(
        &Import::catalog(LIST).with("--map id=Code,price=Prise").error(),
        "no column named \"Prise\"",
    );
    assert_says(
        &Import::catalog(LIST).with("--map colour=Finish").error(),
        "not one of the columns id, title",
    );
}

#[test]
fn categories_split_at_their_separator() {
    let import = Import::catalog("id,title,category\n1,A,home.tea_pots\n2,B,Home/Mugs\n");
    assert_eq!(import.column("category"), ["home > tea pots", "Home/Mugs"]);
    assert_eq!(import.with("--category-separator /").column("category")[1], "Home > Mugs");
}

#[test]
fn a_heading_may_have_commas() {
    let pairs =
        crate::mapping::Pairs::parse("tags=Tags (a,b),published=On (0 = No, 1 = Yes),id=No., internal")
            .unwrap();
    let headings = Vec::from_iter(pairs.0.iter().map(|(_, heading)| heading));
    assert_eq!(headings, ["Tags (a,b)", "On (0 = No, 1 = Yes)", "No., internal"]);
}
