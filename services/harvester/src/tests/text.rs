use super::{Import, Shop};

#[test]
fn entities_and_markup_are_decoded_once_in_every_format() {
    let title = "<em>Tall</em> jug<br>&amp; lid &amp;amp; &lt;i&gt;x&lt;/i&gt;";
    let category = "<b>Jugs</b> &amp; Pots > Clay";
    let tags = "Bed &amp; Bath, caf&eacute;";
    for file in [
        format!("id\ttitle\tcategory\ttags\n1\t{title}\t{category}\t{tags}\n"),
        format!(
            "ID\tType\tName\tRegular price\tCategories\tTags\n1\tsimple\t{title}\t5\t{category}\t{tags}\n"
        ),
        format!(r#"[{{"id":1,"title":"{title}","category":"{category}","tags":"{tags}"}}]"#),
        format!(
            "<rss><item><id>1</id><title><![CDATA[{title}]]></title><tags><![CDATA[{tags}]]></tags>\
             <product_type><![CDATA[{category}]]></product_type></item></rss>"
        ),
    ] {
        assert_eq!(
            Import::catalog(&file).table("title category tags"),
            ["Tall jug & lid &amp; <i>x</i>|Jugs & Pots > Clay|[Bed & Bath,café]"],
            "{file}"
        );
    }
}

#[tokio::test]
async fn woocommerces_escapes_are_undone() {
    let import = Import::catalog(
        r#"ID,Type,Name,Regular price,Categories,Tags,Parent,Attribute 1 name,Attribute 1 value(s)
1,variable,'+Plus cord,,"Craft > Cord, Odds\, ends &amp;amp; more","thin\, waxed, a;b",,Gauge,"0\,5 mm, 1 mm"
2,variation,Cord,3,,,id:1,Gauge,"0,5 mm"
3,variation,Cord,3,,,id:1,Gauge,"0\,8 mm"
"#,
    );
    assert_eq!(import.table("title gauge"), ["+Plus cord|0,5 mm", "+Plus cord|0,8 mm"]);
    let tags = ["thin, waxed", "a;b", "Odds, ends &amp; more"];
    assert_eq!(import.sent().await.0.rows[0].0[0].tags, tags);
}

#[tokio::test]
async fn shopifys_lists_are_split_and_linked_options_match_their_orders() {
    let shop = Shop::default();
    let products = "Handle,Title,Option1 Name,Option1 Value,Option1 Linked To,Variant Price,\
        Color (product.metafields.shopify.color-pattern),Fabric (product.metafields.shopify.fabric)\n\
        cap,Cap,Color,navy-white,product.metafields.shopify.color-pattern,9,navy-white; red,wool; faux-fur\n\
        cap,,,red,,9,,\n";
    Import::catalog(products).send_to(&shop).await.unwrap();
    let attributes = |at: usize| Vec::from_iter(shop.rows()[at].attributes.iter().map(|it| it.1.clone()));
    assert_eq!(
        [attributes(0), attributes(1)],
        [["Navy White", "Faux Fur", "Wool"], ["Red", "Faux Fur", "Wool"]]
    );

    let orders =
        "Name,Created at,Lineitem quantity,Lineitem name,Lineitem sku\n#1,2026-03-04,1,Cap - Navy/white,\n";
    Import::events(orders).send_to(&shop).await.unwrap();
    let ordered = shop.0.lock().unwrap().events[0][0].items[0].product_id.to_string();
    assert_eq!(ordered, shop.rows()[0].sku);
}
