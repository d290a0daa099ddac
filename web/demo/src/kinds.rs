//! The kinds of product that the shop sells.

use Department::*;
use Kind::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Department {
    Fashion,
    Outdoors,
    Home,
    Kitchen,
    Electronics,
    Pantry,
}

impl Department {
    pub const COUNT: usize = 6;
    pub const STYLES: usize = 12;

    pub fn name(self) -> &'static str {
        match self {
            Fashion => "Fashion",
            Outdoors => "Outdoors",
            Home => "Living",
            Kitchen => "Kitchen",
            Electronics => "Electronics",
            Pantry => "Pantry",
        }
    }

    /// Returns the description on the pages of this department's products.
    pub fn description(self) -> &'static str {
        match self {
            Fashion => "Cut for every day and finished with care, so that it only gets better with wear.",
            Outdoors => "Light to carry, quick to dry and ready for whatever the forecast leaves out.",
            Home => "A quiet shape in an honest material, at home in any corner of any room.",
            Kitchen => "Well balanced, easy to clean and handsome enough to leave out on the counter.",
            Electronics => {
                "Simple controls, a battery that lasts the weekend and a case that can be repaired."
            }
            Pantry => "From one harvest, prepared in small batches and packed while it is at its best.",
        }
    }

    /// Returns the word that names a third-level category. Only large shops have that level.
    pub fn style(self, number: usize) -> &'static str {
        let words = match self {
            Fashion => {
                "Classic Everyday Relaxed Vintage Minimal Weekend Summer Winter Designer Travel Casual Heritage"
            }
            Outdoors => {
                "Ultralight Alpine Expedition All-Season Packable Rugged Summer Winter Touring Technical Weekend Trekking"
            }
            Home => {
                "Modern Nordic Rustic Mid-Century Minimal Coastal Handmade Vintage Compact Large Classic Designer"
            }
            Kitchen => {
                "Classic Everyday Professional Handmade Compact Large Rustic Modern Vintage Nordic Bistro Designer"
            }
            Electronics => {
                "Compact Professional Travel Rugged Waterproof Retro Premium Everyday Sport Refurbished Starter Smart"
            }
            Pantry => {
                "Organic Small-Batch Reserve Everyday Single-Estate Seasonal Mild Intense Gift-Boxed Family-Size Artisan Classic"
            }
        };
        words.split(' ').nth(number).expect("each department has all its styles")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    TShirt,
    Sweater,
    Sneaker,
    Handbag,
    TrailShoe,
    Jacket,
    Backpack,
    Tent,
    Lamp,
    Armchair,
    Planter,
    Candle,
    Kettle,
    Mug,
    Casserole,
    Knife,
    Headphones,
    Speaker,
    Camera,
    Watch,
    Coffee,
    Tea,
    OliveOil,
    Chocolate,
}

impl Kind {
    /// Every kind in the order of declaration, so that `kind as usize` is an index here.
    pub const ALL: [Self; 24] = [
        TShirt, Sweater, Sneaker, Handbag, TrailShoe, Jacket, Backpack, Tent, Lamp, Armchair, Planter,
        Candle, Kettle, Mug, Casserole, Knife, Headphones, Speaker, Camera, Watch, Coffee, Tea, OliveOil,
        Chocolate,
    ];

    pub fn sizes(self) -> &'static [&'static str] {
        match self {
            TShirt | Sweater | Jacket => &["S", "M", "L"],
            Sneaker | TrailShoe => &["8", "9", "10"],
            _ => &[],
        }
    }

    pub fn is_consumable(self) -> bool {
        self == Candle || self.info().department == Pantry
    }

    #[rustfmt::skip]
    pub fn info(self) -> &'static KindInfo {
        macro_rules! info {
            ($slug:literal, $department:ident, $category:literal, $noun:literal, $dollars:expr,
             $materials:expr, $complements:expr) => {
                &KindInfo {
                    slug: $slug, department: $department, category: $category, noun: $noun,
                    dollars: $dollars, materials: $materials, complements: $complements,
                    drawing: include_str!(concat!("../pictures/", $slug, ".svg")),
                }
            };
        }
        match self {
            TShirt => info!("t-shirt", Fashion, "T-Shirts", "T-Shirt", (14.0, 65.0),
                ["Cotton", "Linen", "Hemp", "Modal"], [Sweater, Sneaker]),
            Sweater => info!("sweater", Fashion, "Sweaters", "Sweater", (39.0, 220.0),
                ["Merino", "Cashmere", "Cotton", "Alpaca"], [TShirt, Handbag]),
            Sneaker => info!("sneaker", Fashion, "Sneakers", "High-Tops", (45.0, 190.0),
                ["Canvas", "Leather", "Suede", "Knit"], [TShirt, Sweater]),
            Handbag => info!("handbag", Fashion, "Handbags", "Handbag", (35.0, 340.0),
                ["Leather", "Suede", "Canvas", "Raffia"], [Sweater, Sneaker]),
            TrailShoe => info!("trail-shoe", Outdoors, "Trail Shoes", "Trail Shoes", (70.0, 210.0),
                ["Mesh", "Knit", "Ripstop", "Nubuck"], [Jacket, Watch]),
            Jacket => info!("jacket", Outdoors, "Rain Jackets", "Rain Jacket", (65.0, 380.0),
                ["Nylon", "Ripstop", "Softshell", "Polyester"], [TrailShoe, Backpack]),
            Backpack => info!("backpack", Outdoors, "Backpacks", "Backpack", (40.0, 240.0),
                ["Nylon", "Canvas", "Ripstop", "Polyester"], [Tent, Jacket]),
            Tent => info!("tent", Outdoors, "Tents", "Tent", (120.0, 690.0),
                ["Nylon", "Canvas", "Ripstop", "Polyester"], [Backpack, Jacket]),
            Lamp => info!("lamp", Home, "Table Lamps", "Table Lamp", (32.0, 260.0),
                ["Ceramic", "Glass", "Linen", "Oak"], [Armchair, Candle]),
            Armchair => info!("armchair", Home, "Armchairs", "Armchair", (240.0, 1400.0),
                ["Velvet", "Bouclé", "Leather", "Linen"], [Lamp, Planter]),
            Planter => info!("planter", Home, "Planters", "Planter", (12.0, 85.0),
                ["Ceramic", "Terracotta", "Concrete", "Stoneware"], [Lamp, Candle]),
            Candle => info!("candle", Home, "Candles", "Candle", (9.0, 58.0),
                ["Soy", "Beeswax", "Rapeseed", "Coconut"], [Planter, Lamp]),
            Kettle => info!("kettle", Kitchen, "Kettles", "Kettle", (28.0, 160.0),
                ["Steel", "Enamel", "Copper", "Ceramic"], [Mug, Tea]),
            Mug => info!("mug", Kitchen, "Mugs", "Mug", (8.0, 38.0),
                ["Stoneware", "Porcelain", "Enamel", "Ceramic"], [Coffee, Kettle]),
            Casserole => info!("casserole", Kitchen, "Casseroles", "Casserole", (45.0, 320.0),
                ["Cast-Iron", "Stoneware", "Enamel", "Steel"], [Knife, OliveOil]),
            Knife => info!("knife", Kitchen, "Knives", "Chef's Knife", (24.0, 230.0),
                ["Steel", "Damascus", "Ceramic", "Carbon-Steel"], [Casserole, OliveOil]),
            Headphones => info!("headphones", Electronics, "Headphones", "Headphones", (39.0, 420.0),
                ["Aluminium", "Leather", "Carbon", "Titanium"], [Speaker, Watch]),
            Speaker => info!("speaker", Electronics, "Speakers", "Speaker", (35.0, 480.0),
                ["Aluminium", "Walnut", "Fabric", "Bamboo"], [Headphones, Lamp]),
            Camera => info!("camera", Electronics, "Cameras", "Camera", (190.0, 1600.0),
                ["Aluminium", "Magnesium", "Carbon", "Titanium"], [Backpack, Headphones]),
            Watch => info!("watch", Electronics, "Sports Watches", "Sports Watch", (79.0, 560.0),
                ["Aluminium", "Steel", "Ceramic", "Titanium"], [Headphones, TrailShoe]),
            Coffee => info!("coffee", Pantry, "Coffee", "Coffee Beans", (9.0, 32.0),
                ["Ethiopian", "Colombian", "Kenyan", "Sumatran"], [Mug, Chocolate]),
            Tea => info!("tea", Pantry, "Tea", "Loose-Leaf Tea", (4.0, 28.0),
                ["Assam", "Darjeeling", "Ceylon", "Yunnan"], [Kettle, Mug]),
            OliveOil => info!("olive-oil", Pantry, "Olive Oil", "Olive Oil", (9.0, 42.0),
                ["Greek", "Sicilian", "Andalusian", "Tuscan"], [Casserole, Knife]),
            Chocolate => info!("chocolate", Pantry, "Chocolate", "Dark Chocolate", (3.0, 14.0),
                ["Peruvian", "Ghanaian", "Ecuadorian", "Madagascan"], [Coffee, Tea]),
        }
    }
}

pub struct KindInfo {
    pub slug: &'static str,
    pub department: Department,
    pub category: &'static str,
    pub noun: &'static str,
    /// The lowest and the highest price.
    pub dollars: (f64, f64),
    /// What the product may be made of or, for food, where it may come from.
    pub materials: [&'static str; 4],
    /// The kinds that shoppers go on to look at.
    pub complements: [Kind; 2],
    pub drawing: &'static str,
}
