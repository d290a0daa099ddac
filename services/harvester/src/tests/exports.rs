//! The exports of Squarespace, Wix, BigCommerce and PrestaShop.

use super::{Import, assert_says};

const OFFER: &str = "id group_id title price sale_price availability published";

pub const SQUARESPACE: &str = r#"Product ID [Non Editable],Variant ID [Non Editable],Product Page,Product URL,Title,SKU,Option Name 1,Option Value 1,Price,Sale Price,On Sale,Stock,Categories,Tags,Visible,Hosted Image URLs
a,a1,store,linen-apron,Linen apron,AP-S,Size,S,30.00,5.00,No,4,"/kitchen/soft-goods, /gifts",flax,Yes,https://i.example/1.jpg https://i.example/2.jpg
,a2,,,,AP-L,Size,L,34.00,28.00,Yes,Unlimited,,,,
b,b1,store,old-bowl,Old bowl,BO-1,Size,S,9.00,0.00,No,0,,,No,
,b2,,,,BO-2,Size,L,11.00,0.00,No,3,,,,
"#;

pub const WIX: &str = r#"handleId,fieldType,name,productImageUrl,collection,sku,price,surcharge,visible,discountMode,discountValue,inventory,productOptionName1,productOptionDescription1
product_a,Product,Wool scarf,ab~mv2.jpg;cd~mv2.jpg,Hats &amp; Scarves;Winter,,40.0,,true,PERCENT,25.0,InStock,Colour,"rgb(0,0,0):Black;#fff:White"
product_a,Variant,,,,SC-B,,,true,,,3,,"rgb(0,0,0):Black"
product_a,Variant,,,,SC-W,,-4.0,false,,,OutOfStock,,#fff:White
product_b,Product,Soap,,,SO,6.0,,true,AMOUNT,1.5,0,,
product_c,Product,Comb,,,CO,4.0,,false,PERCENT,0.0,InStock,,
"#;

pub const BIGCOMMERCE: &str = "\
Item,ID,Name,SKU,Options,Inventory Tracking,Current Stock,Price,Sale Price,Brand ID,Categories,Product URL,Is Visible,Internal Image URL (Export),Image is Thumbnail
Product,2,Towel,TO,,variant,0,20.00,15.00,7,18;23,/towel/,TRUE,,
Variant,1,,TO-S,Type=Rectangle|Name=Size|Value=SType=Swatch|Name=Colour|Value=Sand[#ccb],,4,,,,,,,,
Variant,3,,TO-L,Type=Rectangle|Name=Size|Value=LType=Swatch|Name=Colour|Value=Sand[#ccb],,0,26.00,,,,,,,
Image,8,,,,,,,,,,,,https://i.example/back.jpg,FALSE
Image,9,,,,,,,,,,,,https://i.example/front.jpg,TRUE
Product,3,Brush,BR,,none,0,5.00,0.00,,18,/brush/,FALSE,,
";

#[test]
fn squarespace_variants_follow_their_product_and_a_sale_must_be_on() {
    let import = Import::catalog(SQUARESPACE);
    assert_eq!(
        import.table(OFFER),
        [
            "a1|a|Linen apron|30||in_stock|",
            "a2|a|Linen apron|34|28|in_stock|",
            "b1|b|Old bowl|9||out_of_stock|false",
            "b2|b|Old bowl|11||in_stock|false",
        ]
    );
    assert_eq!(
        import.table("size category tags url image_url")[1],
        "L|Kitchen > Soft goods|[flax,Gifts]|/store/p/linen-apron|https://i.example/1.jpg"
    );
}

#[test]
fn the_variants_of_a_broken_row_never_join_the_product_above() {
    let import = Import::catalog(SQUARESPACE.replace("Old bowl", "Old, bowl,,,"));
    assert_eq!(import.column("id"), ["a1", "a2"]);
    assert_says(&import.report(), "line 5: its product's first row");
}

#[test]
fn wixs_older_export_has_surcharges_and_discounts() {
    let import = Import::catalog(WIX);
    assert_eq!(
        import.table(OFFER),
        [
            "product_a/Black|product_a|Wool scarf|40|30|in_stock|",
            "product_a/White|product_a|Wool scarf|36|27|out_of_stock|false",
            "product_b|product_b|Soap|6|4.5|out_of_stock|",
            "product_c|product_c|Comb|4||in_stock|false",
        ]
    );
    assert_eq!(
        import.table("colour category url image_url")[0],
        "Black|Hats & Scarves|/product-page/wool-scarf|https://static.wixstatic.com/media/ab~mv2.jpg"
    );
}

#[test]
fn wixs_newer_export_has_whole_prices_and_rows_of_images() {
    let import = Import::catalog(
        "handle,fieldType,name,visible,categorySlugs,media,price,strikethroughPrice,inventory,productOptionName1,productOptionChoices1\n\
         p,PRODUCT,Tote,TRUE,t-shirts;bags,,,,,Size,S;L\np,VARIANT,,TRUE,,,18,24,IN_STOCK,Size,S\n\
         p,VARIANT,,TRUE,,,22,,OUT_OF_STOCK,Size,L\np,MEDIA,,,,https://i.example/t.jpg,,,,,\nq,VARIANT,,TRUE,,,1,,1,Size,S\n",
    );
    assert_eq!(import.table(OFFER), ["p/S|p|Tote|24|18|in_stock|", "p/L|p|Tote|22||out_of_stock|"]);
    assert_eq!(import.table("category image_url")[1], "T-shirts|https://i.example/t.jpg");
    assert_says(&import.report(), "line 6: its product's row is not above it");
}

#[test]
fn bigcommerce_variants_take_their_products_price_and_thumbnail() {
    let import = Import::catalog(BIGCOMMERCE);
    assert_eq!(
        import.table(OFFER),
        [
            "2/S/Sand|2|Towel|20|15|in_stock|",
            "2/L/Sand|2|Towel|26||out_of_stock|",
            "3||Brush|5||in_stock|false"
        ]
    );
    assert_eq!(import.table("size colour category image_url")[0], "S|Sand||https://i.example/front.jpg");
    assert_says(&import.report(), "only the numbers of categories");
}

#[test]
fn bigcommerces_bulk_edit_template_has_rules() {
    let import = Import::catalog(
        r#"Item Type,Product ID,Product Name,Product Code/SKU,Brand Name,Price,Sale Price,Allow Purchases?,Track Inventory,Current Stock Level,Category
Product,5,Rug,RU,Fell,100.00,0.00,Y,by product,2,Shop All;Home/Rugs\/Mats
  SKU,1,"[RB]Size=S,[CS]Colour=Red:#f00",RU-S,,,,,,0,
  SKU,2,"[RB]Size=M,[CS]Colour=Red:#f00",RU-M,,,,,,0,
  SKU,3,"[RB]Size=L,[CS]Colour=Blue:#00f",RU-L,,,,,,0,
  Rule,1,"[RB]Size=M,Size=L",,,[ADD]20,,Y,,,
  Rule,2,[CS]Colour=Blue:#00f,,,[REMOVE]10%,,N,,,
  Rule,3,,RU-S,,[FIXED]80,,Y,,,
"#,
    );
    assert_eq!(
        import.table(OFFER),
        ["5/S/Red|5|Rug|80||in_stock|", "5/M/Red|5|Rug|120||in_stock|", "5/L/Blue|5|Rug|108||in_stock|false"]
    );
    assert_eq!(import.table("brand category")[0], "Fell|Home > Rugs/Mats");
}

#[test]
fn prestashops_combinations_join_their_products_from_another_file() {
    let products = "Product ID;Active (0/1);Name *;Categories (x,y,z...);Price tax excluded;Discount percent;\
        Discount to (yyyy-mm-dd);Reference #;Quantity;Visibility;Out of stock action;Feature(Name:Value:Position)\n\
        1;1;Lamp;Home,Lights;50;10;0000-00-00;LA;0;both;0;Material:Brass:1\n2;1;Bulb;Lights;3;;;BU;0;;1;\n3;1;Wick;;1;;;WI;9;none;0;\n";
    let combinations = "Product ID*;Attribute (Name:Type:Position)*;Value (Value:Position)*;Reference;Impact on price;Quantity\n\
        1;Size:select:0, Colour:color:1;Tall:0, Gold:1;LA-T;10;2\n1;Size:select:0, Colour:color:1;Low:1, Gold:1;LA-L;-5;0\n";
    let import = Import::catalog(combinations).and(products);
    assert_eq!(
        import.table(OFFER),
        [
            "1/Tall/Gold|1|Lamp|60|54|in_stock|",
            "1/Low/Gold|1|Lamp|45|40.5|out_of_stock|",
            "2||Bulb|3||in_stock|",
            "3||Wick|1||in_stock|false",
        ]
    );
    assert_eq!(import.table("sku size material category")[0], "LA-T|Tall|Brass|Lights");
    assert_eq!(
        Import::catalog(products.split("\n2;").next().unwrap()).and(combinations).column("id").len(),
        2
    );
    assert_says(&Import::catalog(combinations).error(), "import the products' file in the same command");
}

#[test]
fn prestashops_list_gives_the_price_with_tax() {
    let import = Import::catalog(
        "Product ID;Image;Name;Reference;Category;Price (tax excl.);Price (tax incl.);Quantity;Status\n\
         4;https://i.example/4.jpg;Vase;VA;Decor;10.000000;12,00 €;0;1\n",
    );
    assert_eq!(import.table("id sku category price availability"), ["4|VA|Decor|12|out_of_stock"]);
}

#[test]
fn a_file_that_resembles_prestashops_keeps_vitrines_own_columns() {
    let file = |prices: &str, cells: &str| {
        Import::catalog(format!(
            "id,name,reference,{prices},url,image_url,sale_price\n1,Jug,J,{cells},/jug,/jug.jpg,8\n"
        ))
    };
    let generic = file("final price", "10");
    assert_says(&generic.error(), "title");
    let mapped = generic.with("--map title=name,price=final_price");
    for import in [mapped, file("base price,final price", "9,10"), file("price tax included", "10")] {
        assert_eq!(import.table("price sale_price url image_url"), ["10|8|/jug|/jug.jpg"]);
    }
}

#[test]
fn an_unknown_word_for_squarespaces_sale_is_reported() {
    let import = Import::catalog(SQUARESPACE.replace("28.00,Yes", "28.00,Ja"));
    assert_says(&import.report(), "line 3: On Sale \"Ja\" is not known; write Yes or No");
}

#[test]
fn a_combinations_surcharge_is_added_to_its_products_sale_price() {
    let import = Import::catalog("id,name,reference,price tax included,sale_price\n1,Jug,J,10,8\n").and(
        "Product ID;Attribute (Name:Type:Position);Value (Value:Position);Impact on price\n1;Size:select:0;L:0;5\n",
    );
    assert_eq!(import.table("price sale_price"), ["15|13"]);
}
