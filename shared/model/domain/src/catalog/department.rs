//! Departments that shoppers seldom cross: women, men and children.

use std::ops::BitOr;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::catalog::attribute::AttributeKind;
use crate::catalog::product::Product;
use crate::text::words;

/// A set of departments. A product is in at most one, and with none it is for anybody.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Departments(pub u8);

/// The words for each department. The first list can be trusted in a title. The second cannot, as `baby
/// spinach` and `gingerbread man` show.
const WORDS: [(Departments, &str, &str); 4] = [
    (
        Departments::WOMEN,
        "women womens ladies womenswear damen femme femmes mujer mujeres donna dames feminino feminina damskie \
         damska damski kadın женский женская женское женские نسائي نسائية للنساء レディース 女装 女士 여성",
        "woman female lady frauen weiblich féminin señora dama femenino donne femminile vrouwen vrouw mulher \
         senhora dam dame kvinna kvinder naiset kobieta kobiety женщинам نساء",
    ),
    (
        Departments::MEN,
        "men mens gents menswear herren homme hommes hombre hombres uomo heren masculino masculina męskie męska \
         męski erkek мужской мужская мужское мужские رجالي رجالية للرجال メンズ 男装 男士 남성",
        "man male männer männlich masculin caballero uomini maschile mannen homem homens herr herre miehet \
         mężczyzna mężczyźni мужчинам رجال",
    ),
    (
        Departments::CHILDREN,
        "kids children childrens boys girls toddler toddlers infant infants newborn youth mädchen jungen enfant \
         enfants niño niños niña niñas bambino bambina bambini kinderen jongens meisjes infantil menino menina \
         dziecięce çocuk детский детская детское детские أطفال للأطفال キッズ 童装 아동",
        "kid child boy girl baby babies junior juniors kinder bébé bebé bebê fille filles garçon garçons \
         criança crianças barn børn lapset dzieci детям",
    ),
    (Departments::ADULTS, "unisex unisexe unissex للجنسين ユニセックス", "mixte"),
];
/// German and Dutch join the department to the product, as in `Damenschuhe`.
const PREFIXES: [(&str, Departments); 5] = [
    ("damen", Departments::WOMEN),
    ("dames", Departments::WOMEN),
    ("herren", Departments::MEN),
    ("heren", Departments::MEN),
    ("kinder", Departments::CHILDREN),
];
/// A longer attribute is about more than who the product is for.
const LONGEST_VALUE: usize = 24;

impl Departments {
    pub const NONE: Self = Self(0);
    pub const WOMEN: Self = Self(1);
    pub const MEN: Self = Self(2);
    pub const CHILDREN: Self = Self(4);
    pub const EACH: [Self; 3] = [Self::WOMEN, Self::MEN, Self::CHILDREN];
    const ADULTS: Self = Self(3);

    /// Finds a product's department in the first of its category, attributes, title, tags and address that names one.
    /// `title` is in lower case.
    pub fn of(product: &Product, title: &str) -> Self {
        let category =
            product.category.iter().map(|level| Self::named_by(level)).fold(Self::NONE, BitOr::bitor);
        let attributes = product.variants.iter().take(1).flat_map(|variant| &variant.attributes);
        let attributes =
            attributes.map(|(name, value)| Self::of_attribute(name, value)).fold(Self::NONE, BitOr::bitor);
        // A feed gives a girl's dress the gender `female`, and only its age group tells.
        if [category, attributes].iter().any(|named| named.has(Self::CHILDREN) && !named.has(Self::ADULTS)) {
            return Self::CHILDREN;
        }
        let in_title = || words(title).map(|word| Self::of_word(word, true)).fold(Self::NONE, BitOr::bitor);
        let in_tags = || product.tags.iter().map(|tag| Self::of_value(tag)).fold(Self::NONE, BitOr::bitor);
        let in_address = || {
            let path = product.url.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
            let slug = path
                .rsplit_once('/')
                .filter(|(before, _)| !before.ends_with('/'))
                .map_or("", |(_, slug)| slug);
            words(&product.handle)
                .chain(words(slug))
                .map(|word| Self::of_word(word, true))
                .fold(Self::NONE, BitOr::bitor)
        };
        let named = category.or(|| attributes).or(in_title).or(in_tags).or(in_address);
        if Self::EACH.contains(&named) { named } else { Self::NONE }
    }

    /// Returns the departments that a category's name mentions.
    pub fn named_by(name: &str) -> Self {
        words(&name.to_lowercase()).map(|word| Self::of_word(word, false)).fold(Self::NONE, BitOr::bitor)
    }

    /// Returns the departments of a text that names nothing else, such as `Women's`.
    pub fn of_value(value: &str) -> Self {
        if value.len() > LONGEST_VALUE {
            return Self::NONE;
        }
        let lower = value.to_lowercase();
        let named = words(&lower).filter(|word| *word != "s").map(|word| Some(vocabulary().get(word)?.0));
        named.reduce(|all, next| Some(all? | next?)).flatten().unwrap_or_default()
    }

    fn of_attribute(name: &str, value: &str) -> Self {
        match value {
            "F" | "f" | "W" | "w" if AttributeKind::of(name) == Some(AttributeKind::Gender) => Self::WOMEN,
            "M" | "m" if AttributeKind::of(name) == Some(AttributeKind::Gender) => Self::MEN,
            _ => Self::of_value(value),
        }
    }

    fn of_word(word: &str, is_in_title: bool) -> Self {
        match vocabulary().get(word) {
            Some((department, suits_titles)) if *suits_titles || !is_in_title => *department,
            Some(_) => Self::NONE,
            None => {
                PREFIXES.iter().find(|(prefix, _)| word.starts_with(prefix)).map_or(Self::NONE, |it| it.1)
            }
        }
    }

    fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::NONE { other() } else { self }
    }

    pub fn has(self, all: Self) -> bool {
        self.0 & all.0 == all.0
    }

    /// Returns whether a shopper of these departments is shown a product of `department`. A shopper of none is
    /// shown everything.
    #[inline]
    pub fn admit(self, department: Self) -> bool {
        self == Self::NONE || self.has(department)
    }
}

impl BitOr for Departments {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Maps each word to its department, and to whether it can be trusted in a title.
fn vocabulary() -> &'static HashMap<&'static str, (Departments, bool)> {
    static VOCABULARY: LazyLock<HashMap<&str, (Departments, bool)>> = LazyLock::new(|| {
        let lists = WORDS.iter().flat_map(|(it, sure, unsure)| [(sure, (*it, true)), (unsure, (*it, false))]);
        lists.flat_map(|(list, meaning)| list.split_whitespace().map(move |word| (word, meaning))).collect()
    });
    &VOCABULARY
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::product::tests::product;

    #[test]
    fn a_department_is_found_however_the_feed_says_it() {
        let of = |product: Product| Departments::of(&product, &product.title.to_lowercase());
        let tagged = |tags: &[&str]| Product {
            tags: tags.iter().map(|it| it.to_string()).collect(),
            ..product("Hat", "", &[])
        };
        let women = [
            product("Shift", "women's dresses", &[]),
            product("Stiefel", "Schuhe > Damenschuhe", &[]),
            product("Tank", "Tops", &[("gender", "female"), ("age_group", "adult")]),
            product("Tank", "Tops", &[("Sexe", "F"), ("size", "M")]),
            product("Bracelet en soie femme", "", &[]),
            tagged(&["Woman", "man cave gifts"]),
            Product { handle: "alder-womens-jacket".into(), ..product("Alder", "Jackets", &[]) },
            Product {
                url: "https://menswear.example/p/damen-jacke/?a=men".into(),
                ..product("Erle", "", &[])
            },
        ];
        assert_eq!(women.map(of), [Departments::WOMEN; 8]);
        assert_eq!(of(product("Pantalón", "Hombre > Ropa", &[])), Departments::MEN);
        let children = [
            product("Dress", "Dresses", &[("gender", "female"), ("age_group", "kids")]),
            product("Tee", "Apparel > Boys", &[("gender", "male")]),
        ];
        assert_eq!(children.map(of), [Departments::CHILDREN; 2]);
        let anybody = [
            product("Gingerbread man", "", &[("size", "M")]),
            product("Baby spinach", "Produce", &[]),
            product("Women's favourite belt", "Unisex belts", &[]),
            product("Tee", "Men's & Unisex", &[]),
            product("Bottle", "Gear", &[("gender", "Men"), ("gender", "Women"), ("gender", "Boys")]),
            tagged(&["man", "woman"]),
        ];
        assert_eq!(anybody.map(of), [Departments::NONE; 6]);
    }
}
