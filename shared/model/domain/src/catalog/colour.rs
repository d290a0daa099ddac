//! The everyday words for colours.

use std::sync::LazyLock;

use foldhash::HashSet;

/// One line for each language: English, German, Spanish, French, Italian, Dutch, Portuguese and Arabic, and
/// then the commonest in others.
const COLOURS: &str = "\
    black white grey gray red blue green yellow orange pink purple brown beige navy ivory cream silver gold \
    khaki teal turquoise burgundy maroon charcoal lilac violet tan taupe indigo aqua fuchsia ochre ecru \
    schwarz weiß weiss grau rot blau grün gelb rosa lila braun silber türkis dunkelblau hellblau anthrazit \
    negro negra blanco blanca gris rojo roja azul verde amarillo amarilla naranja morado marrón plata dorado \
    noir noire noirs noires blanc blanche blancs blanches grise rouge rouges bleu bleue bleus bleues vert \
    verte verts vertes jaune rose violette marron doré dorée argent argenté argentée bordeaux écru ocre \
    nero nera bianco bianca grigio grigia rosso rossa blu azzurro giallo gialla arancione viola marrone \
    zwart zwarte wit witte grijs grijze rood rode blauw blauwe groen groene geel gele oranje roze paars bruin \
    preto preta branco branca cinza cinzento vermelho vermelha amarelo amarela laranja roxo marrom castanho \
    أسود اسود أبيض ابيض رمادي أحمر احمر أزرق ازرق أخضر اخضر أصفر اصفر وردي بني ذهبي فضي \
    كحلي بيج زهري بنفسجي برتقالي عنابي سوداء بيضاء حمراء زرقاء خضراء صفراء \
    svart vit hvid hvit grå röd rød blå grön grøn gul czarny czarna biały biała szary czerwony niebieski \
    zielony siyah beyaz kırmızı mavi yeşil sarı чёрный черный белый серый красный синий зелёный зеленый \
    ブラック ホワイト グレー レッド ブルー グリーン ネイビー 黑色 白色 红色 蓝色";
/// These say which shade of a colour is meant.
const SHADES: [&str; 16] = [
    "light", "dark", "pale", "deep", "bright", "heather", "marl", "hell", "dunkel", "clair", "foncé",
    "claro", "oscuro", "escuro", "chiaro", "scuro",
];

/// `word` is in lower case.
pub fn is_colour(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| COLOURS.split_whitespace().collect());
    WORDS.contains(word)
}

pub fn is_shade(word: &str) -> bool {
    SHADES.contains(&word)
}
