//! What an attribute is about, going by its name.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::text::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AttributeKind {
    Colour,
    Material,
    /// A pattern, a fit, a scent or a flavour.
    Choice,
    Size,
    Gender,
}

/// The usual names, as [`key`] writes them. A name must match whole, since `supplier colour` and `material
/// cost` are about something else.
const NAMES: [(AttributeKind, &str); 5] = [
    (
        AttributeKind::Colour,
        "color colour colors colours colorname colourname colorfamily colourfamily colorpattern basecolor \
         basecolour maincolor maincolour primarycolor primarycolour farbe farben couleur couleurs coloris \
         colores colore colori cor cores kleur kleuren färg farve farge väri kolor barva renk цвет 色 カラー \
         颜色 顏色 색상 لون اللون",
    ),
    (
        AttributeKind::Material,
        "material materials fabric materialien stoff matière matiere matériau materiau tissu materiales tejido \
         materiale tessuto tecido materiaal materiaali materiał materiál malzeme материал 素材 材质 材質 소재",
    ),
    (
        AttributeKind::Choice,
        "pattern patterns muster motif estampado fantasia motivo padrão estampa patroon mönster mønster kuosi \
         wzór vzor desen узор 柄 图案 圖案 패턴 fit passform coupe vestibilità pasvorm scent fragrance duft \
         parfum senteur aroma fragancia profumo geur doft zapach 香り flavor flavour geschmack saveur goût \
         sabor gusto smaak smak",
    ),
    (
        AttributeKind::Size,
        "size sizes shoesize clothingsize größe grösse groesse schuhgröße taille pointure talla taglia maat \
         tamanho storlek størrelse koko rozmiar velikost beden размер サイズ 尺码 尺碼 사이즈 مقاس المقاس",
    ),
    (
        AttributeKind::Gender,
        "gender sex targetgender geschlecht genre sexe género genero gênero sexo sesso genere geslacht kön płeć \
         cinsiyet пол 性別 性别 성별 الجنس",
    ),
];
/// What platforms put before an attribute's own name, as in WooCommerce's `attribute_pa_color`.
const PLATFORM_PREFIXES: [&str; 3] = ["g", "attribute", "pa"];

impl AttributeKind {
    pub fn of(name: &str) -> Option<Self> {
        static KINDS: LazyLock<HashMap<&str, AttributeKind>> = LazyLock::new(|| {
            NAMES
                .iter()
                .flat_map(|(kind, names)| names.split_whitespace().map(|name| (name, *kind)))
                .collect()
        });
        let is_key = name.bytes().all(|letter| letter.is_ascii_lowercase());
        if is_key { KINDS.get(name) } else { KINDS.get(key(name).as_str()) }.copied()
    }

    /// Returns whether shoppers choose by it, which makes it public by default.
    pub fn is_chosen_by(self) -> bool {
        matches!(self, Self::Colour | Self::Material | Self::Choice)
    }
}

/// Normalises a name by dropping its letter case, its punctuation and a platform's prefix.
pub fn key(name: &str) -> String {
    let is_prefix = |word: &&str| PLATFORM_PREFIXES.iter().any(|prefix| prefix.eq_ignore_ascii_case(word));
    words(name).skip_while(is_prefix).flat_map(str::chars).flat_map(char::to_lowercase).collect()
}
