use super::{Import, assert_says};

const SHOPIFY: &str = "\
Handle,Title,Body (HTML),Vendor,Type,Published,Option1 Name,Option1 Value,Variant SKU,\
Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,\
Variant Compare At Price,Image Src,Status
tee,Tee,<p>Soft</p>,Fell,Shirts,TRUE,Colour,Red,'007,shopify,0,deny,15.00,20.00,/1.jpg,active
tee,,,,,,,Blue,,shopify,-2,continue,20.00,0.00,/2.jpg,
tee,,,,,,,,,,,,,,/3.jpg,
mug,Mug,,Hill,,TRUE,Title,Default Title,,,0,deny,8.00,,,draft
cap,,,,,,,Large,,shopify,1,deny,9.00,,,
";

#[test]
fn shopify_variants_take_their_products_text() {
    let import = Import::catalog(SHOPIFY);
    assert_eq!(
        import.table("id group_id title sku brand category colour image_url url"),
        [
            "tee/Red|tee|Tee|007|Fell|Shirts|Red|/1.jpg|/products/tee",
            "tee/Blue|tee|Tee|Tee - Blue|Fell|Shirts|Blue|/1.jpg|/products/tee",
            "mug|mug|Mug|Mug|Hill||||/products/mug",
        ]
    );
    assert_eq!(
        import.table("price sale_price availability published"),
        ["20|15|out_of_stock|", "20||in_stock|", "8||in_stock|false"]
    );
    assert_says(
        &import.report(),
        "5 read, 4 would be stored, 1 skipped.\n  a, line 6: its product's first row",
    );
}

#[test]
fn a_platform_is_recognised_however_its_export_was_saved() {
    let (header, rows) = SHOPIFY.split_once('\n').unwrap();
    let header = header.to_uppercase().replace(' ', "_");
    let resaved = format!("\u{feff}Export\n\n{header}\n{rows}").replace(',', ";").replace(".00", ",00");
    assert_eq!(Import::catalog(resaved).printed(), Import::catalog(SHOPIFY).printed());
}

#[test]
fn shopifys_newer_headings_without_quantities_leave_stock_alone() {
    let import = Import::catalog(
        "Title,URL handle,Product category,Option1 name,Option1 value,Price,Compare-at price,Inventory tracker,\
         Fabric (product.metafields.shopify.fabric)\nTee,tee,Clothing > Tops,Size,S,5,6,shopify,cotton\n",
    );
    assert_eq!(
        import.table("id category sale_price availability fabric"),
        ["tee/S|Clothing > Tops|5||Cotton"]
    );
}

#[test]
fn shopify_translations_find_their_product_by_its_handle() {
    let import = Import::catalog(
        "Type,Identification,Field,Locale,Market,Status,Default content,Translated content\n\
         PRODUCT,'71,title,de,,,Mug,Becher\nPRODUCT,'71,handle,de,,,mug,\n\
         PRODUCT,'71,title,fr,,,Mug,Tasse\nCOLLECTION,'71,title,de,,,Cups,Tassen\n",
    );
    assert_eq!(import.table("id locale title"), ["mug|de|Becher", "mug|fr|Tasse"]);
}

#[test]
fn woocommerce_variations_find_their_parent_by_sku_or_id() {
    let import = Import::catalog(
        r#"ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price ends,In stock?,Backorders allowed?,Sale price,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s)
2,variation,,Tee - Red,1,visible,2026-03-04,0,notify,8,10,,id:1,Colour,Red
1,variable,tee,Tee,1,visible,,1,0,,,"Sale, Tops\, Tees > Plain",,Colour,"Red, Blue"
3,"variation, virtual",b,Tee - Blue,0,visible,,0,0,,10,,tee,Colour,Blue
4,simple,,Cap,-1,visible,,backorder,0,,5,,,,
5,simple,,Pin,1,hidden,,1,0,,1,,,,
6,variation,,Lost,1,visible,,1,0,,1,,gone,,
"#,
    );
    assert_eq!(
        import.table("id group_id title category tags colour sale_ends_at availability published"),
        [
            "2|1|Tee|Tops, Tees > Plain|[Sale]|Red|2026-03-05T00:00:00Z|in_stock|",
            "3|1|Tee|Tops, Tees > Plain|[Sale]|Blue||out_of_stock|false",
            "4||Cap|||||in_stock|false",
            "5||Pin|||||in_stock|false",
        ]
    );
    assert_says(&import.report(), "line 7: its parent \"gone\" is not in the file");
}

#[test]
fn magento_variants_come_before_their_product_and_store_views_are_translations() {
    let import = Import::catalog(
        r#"sku,store_view_code,product_type,categories,name,product_online,visibility,price,special_price,special_price_to_date,created_at,qty,allow_backorders,is_in_stock,additional_attributes,configurable_variations
T-S,,simple,,Tee-S,1,Not Visible Individually,10,8,2026-03-04 00:00:00,,0.0000,0,1,size=S,
T-M,,simple,,Tee-M,2,Not Visible Individually,12,,,,0.0000,1,1,size=M,
T,de,configurable,,Hemd,,,,,,,,,,,
T,,configurable,"Root,Root/Men/Tops",Tee,1,"Catalog, Search",,,,"10/25/25, 3:34 AM",0,0,1,"has_options=1,manufacturer=Fell","sku=T-S,size=S|sku=T-M,size=M"
X-S,,simple,,Lost,1,Not Visible Individually,1,,,,1,0,1,,
"#,
    );
    assert_eq!(
        import
            .table("id group_id title locale category brand size price sale_ends_at availability published"),
        [
            "T-S|T|Tee||Men > Tops|Fell|S|10|2026-03-05T00:00:00Z|out_of_stock|",
            "T-M|T|Tee||Men > Tops|Fell|M|12||in_stock|false",
            "T||Hemd|de|||||||",
        ]
    );
    assert_eq!(import.column("url"), ["/tee.html", "/tee.html", "null"]);
    assert_eq!(import.column("published_at")[0], "2025-10-25T03:34:00Z");
    assert_says(&import.report(), "line 6: it is not visible on its own");
}

#[test]
fn woocommerce_rows_may_be_short_and_need_a_price_and_a_known_visibility() {
    let import = Import::catalog(
        "ID,Type,Name,Visibility in catalog,Regular price,Attribute 1 name,Attribute 1 value(s)\n\
         1,simple,Jug,visible,7\n2,simple,Soon,visible,\n3,grouped,Set,visible,\n4,simple,Odd,oculto,7,,\n",
    );
    assert_eq!(import.table("id published"), ["1|", "2|false", "3|"]);
    assert_says(&import.report(), "line 5: visibility \"oculto\"");
}

#[test]
fn a_translated_woocommerce_export_is_refused_even_with_a_mapping() {
    let import = Import::catalog("ID;Tipo;Nombre;Publicado;¿En inventario?\n1;variable;Camisa;-1;1\n");
    assert_says(&import.error(), "export it in English");
    assert_says(&import.with("--map title=Nombre").error(), "export it in English");
}

#[test]
fn magento_bundles_back_orders_and_translated_visibilities() {
    let import = Import::catalog(
        "sku,attribute_set_code,product_type,name,visibility,price,special_price,bundle_price_type,qty,\
         use_config_backorders,is_in_stock\n\
         fixed,D,bundle,A,Katalog,59.99,75.000,fixed,0,0,1\ndynamic,D,bundle,B,4,0,75.000,dynamic,0,0,1\n\
         shop,D,simple,C,Catalog,5,,,0,1,1\nown,D,simple,D,Suche,5,,,0,0,1\n\
         part,D,simple,E,Non visible individuellement,5,,,1,0,1\nodd,D,simple,F,個別に表示しない,5,,,1,0,1\n",
    );
    assert_eq!(
        import.table("id price sale_price availability published"),
        [
            "fixed|59.99|44.99|in_stock|",
            "dynamic|||in_stock|",
            "shop|5||in_stock|",
            "own|5||out_of_stock|false"
        ]
    );
    assert_says(&import.report(), "is not known; export with the admin's interface in English");
}

#[test]
fn magentos_default_store_view_overrides_a_product_and_its_variants() {
    let import = Import::catalog(
        "sku,store_view_code,product_type,name,product_online,price,configurable_variations\n\
         J,,simple,Jug,1,10,\nJ,default,simple,,2,14,\nJ,german,simple,Krug,,,\nJ,trade,simple,,,6,\n\
         S,,simple,Tee S,1,5,\nT,,configurable,Tee,1,,sku=S\nT,default,configurable,Shirt,2,,\n",
    );
    assert_eq!(
        import.table("id title locale price published"),
        ["J|Jug||14|false", "S|Shirt||5|false", "J|Krug|de||"]
    );
    assert_eq!(import.dry_run().1.failure(), None);
}

#[test]
fn a_magento_store_view_of_another_name_disables_products_only_if_it_is_alone() {
    let file = "sku,store_view_code,product_type,name,product_online,price,configurable_variations\n\
                J,,simple,Jug,1,10,\nJ,retail,simple,,2,,\nP,,simple,Pot,1,8,\n\
                S,,simple,Tee S,1,5,\nT,,configurable,Tee,1,,sku=S\nT,retail,configurable,,2,,\n";
    let alone = Import::catalog(file);
    assert_eq!(alone.table("id price published"), ["J|10|false", "P|8|", "S|5|false"]);
    assert_says(&alone.report(), "only store view disables are unpublished");
    let several = Import::catalog(format!("{file}P,trade,simple,,,6,\n"));
    assert_eq!(several.table("id published"), ["J|", "P|", "S|"]);
    assert_says(&several.report(), "the store view \"retail\" disables this product");
    assert_says(&several.report(), "replace its code with \"default\" by a clean-up rule");
}
