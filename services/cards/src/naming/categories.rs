//! Naming categories as a shopper would, with more than the last level only where that is needed.

use foldhash::{HashMap, HashSet};
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::InterestId;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::page::label::Role;
use vitrine_domain::shop::FacetSettings;
use vitrine_domain::text::words;

use super::nouns::Nouns;
use super::{NEARLY_ALL, readable};

/// No more namesakes than this are compared with a category.
const NAMESAKES: usize = 50;
/// A category with this many products can stand in for its parent.
const SIZEABLE: u32 = 8;
/// If this share of the categories are in lower case, the few others are slips.
const MOSTLY: f32 = 0.75;

#[derive(Default)]
pub struct Categories {
    /// The paths of the categories that have published products, by their last level. All is in lower case.
    by_name: HashMap<String, Vec<Vec<String>>>,
    /// These have nearly all their products in one category below them, which has the better name.
    hollow: HashSet<InterestId>,
    /// How many levels of sizeable categories lie below each category that has any.
    heights: HashMap<InterestId, usize>,
    /// The categories that have others below them.
    parents: HashSet<InterestId>,
    /// For each word in the name of a category within a department, all the departments that have one with it.
    departments_by_word: HashMap<String, Departments>,
    departments: Departments,
    /// Whether the shop writes nearly all its categories in lower case.
    is_in_lower_case: bool,
}

impl Categories {
    pub fn of(table: &Table) -> Self {
        let interests = &table.interests;
        let mut categories = Self::default();
        let mut lacks_capitals = Vec::new();
        for no in
            (0..interests.number_bound() as InterestNo).filter(|no| interests.has_published_products(*no))
        {
            let [only] = interests.facets(no)[..] else { continue };
            let Facet::Category(levels) = &**only else { continue };
            let path: Vec<String> = levels.iter().map(|level| level.to_lowercase()).collect();
            // A script that has no capitals says nothing of how the shop would write them.
            lacks_capitals
                .push(path.last() == levels.last() && path[path.len() - 1].contains(char::is_lowercase));
            let namesakes = categories.by_name.entry(path[path.len() - 1].clone()).or_default();
            namesakes.extend((namesakes.len() < NAMESAKES).then_some(path));
            let parent = Facet::Category(levels[..levels.len() - 1].to_vec()).id();
            categories.parents.insert(parent);
            if let Some((department, _)) = department_of(&levels[..levels.len() - 1]) {
                categories.departments = categories.departments | department;
                for word in telling_words(&levels[levels.len() - 1]) {
                    let all = categories.departments_by_word.entry(word).or_default();
                    *all = *all | department;
                }
            }
            let in_parent = interests.number(parent).map(|parent| interests.published_products(parent));
            if in_parent.is_some_and(|all| interests.published_products(no) as f32 >= NEARLY_ALL * all as f32)
            {
                categories.hollow.insert(parent);
            }
            for depth in (1..levels.len()).filter(|_| interests.published_products(no) >= SIZEABLE) {
                let height =
                    categories.heights.entry(Facet::Category(levels[..depth].to_vec()).id()).or_default();
                *height = (levels.len() - depth).max(*height);
            }
        }
        let in_lower_case = lacks_capitals.iter().filter(|it| **it).count();
        Self { is_in_lower_case: in_lower_case as f32 > MOSTLY * lacks_capitals.len() as f32, ..categories }
    }

    pub fn is_hollow(&self, category: InterestId) -> bool {
        self.hollow.contains(&category)
    }

    pub fn height(&self, category: InterestId) -> usize {
        self.heights.get(&category).copied().unwrap_or(0)
    }

    pub fn has_one_named(&self, name: &str) -> bool {
        self.by_name.contains_key(&name.to_lowercase())
    }

    /// Returns whether shoppers of another department would take the category for theirs: the men's `Tanks` beside
    /// the women's `Bras & Tanks`, or anything for children in a shop for adults too.
    fn is_mistakable(&self, name: &str, own: Departments) -> bool {
        let is_shared = |word: String| self.departments_by_word.get(&word).is_some_and(|all| *all != own);
        (own == Departments::CHILDREN && self.departments != own) || telling_words(name).any(is_shared)
    }

    /// A level above the last appears under its new name if it has one, and not at all if it is private.
    pub fn name(&self, levels: &[String], settings: &FacetSettings, language: &str) -> (String, Role) {
        let Some((last, above)) = levels.split_last() else { return (String::new(), Role::Category(None)) };
        let name = readable::category(last, language);
        let name = if self.is_in_lower_case { readable::without_initial_capitals(&name) } else { name };
        // `Ski > Boots` is about the sport, but a `Ski` with nothing below it holds skis.
        let is_leaf = !self.parents.contains(&Facet::Category(levels.to_vec()).id());
        let nouns = Nouns::of(if language.is_empty() { "en" } else { language }).filter(|_| is_leaf);
        let name = nouns.map(|nouns| nouns.plural_if_listed(&name)).unwrap_or(name);
        let shown = |level: usize| {
            let facet = Facet::Category(levels[..=level].to_vec());
            let name = || {
                settings
                    .new_name(&facet)
                    .map_or_else(|| readable::category(&levels[level], language), String::from)
            };
            settings.is_public(&facet).then(name)
        };
        let Some(parent) = above.len().checked_sub(1) else { return (name, Role::Category(None)) };
        // `Apparel > Women's` is women's apparel.
        let departments = Departments::of_value(last);
        if departments != Departments::NONE {
            return match shown(parent) {
                None => (name, Role::Category(None)),
                Some(parent) if Departments::EACH.contains(&departments) => {
                    (parent, Role::Category(Some((departments, name))))
                }
                Some(parent) if matches!(language, "en" | "") => {
                    (format!("{name} {parent}"), Role::Category(None))
                }
                Some(parent) => (format!("{parent} ({name})"), Role::Category(None)),
            };
        }

        let path: Vec<String> = levels.iter().map(|level| level.to_lowercase()).collect();
        let all = self.by_name.get(&path[path.len() - 1]).into_iter().flatten();
        // `Bags` and `Lifestyle > Bags` are the same thing, filed in two ways.
        let mut namesakes: Vec<_> =
            all.filter(|other| !path.ends_with(other) && !other.ends_with(&path)).collect();
        let department = department_of(above).filter(|_| Departments::named_by(last) == Departments::NONE);
        let department =
            department.filter(|(own, _)| !namesakes.is_empty() || self.is_mistakable(last, *own));
        if let Some((own, _)) = &department {
            namesakes.retain(|other| department_of(other).is_some_and(|(other, _)| other == *own));
        }
        let differs = |level: &String| namesakes.iter().all(|other| !other.contains(&level.to_lowercase()));
        let telling = (!namesakes.is_empty()).then(|| above.iter().rposition(differs).unwrap_or(parent));
        let name = match telling.and_then(shown) {
            Some(telling) => format!("{name} ({telling})"),
            None => name,
        };
        let department = department.and_then(|(it, level)| Some((it, shown(level)?)));
        (name, Role::Category(department))
    }
}

/// Returns the department that a level of the path stands for, and that level's index.
fn department_of(levels: &[String]) -> Option<(Departments, usize)> {
    let named = levels.iter().enumerate().map(|(index, level)| (Departments::named_by(level), index));
    named.filter(|(it, _)| Departments::EACH.contains(it)).max_by_key(|(it, _)| it.0)
}

/// Leaves out `and`, `de` and the like, by their length.
fn telling_words(name: &str) -> impl Iterator<Item = String> {
    words(name).filter(|word| word.chars().count() > 3).map(str::to_lowercase)
}
