//! Naming categories as a shopper would, with more than the last level only where that is needed.

use foldhash::{HashMap, HashSet};
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::InterestId;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::page::label::Role;

use super::{NEARLY_ALL, readable};

/// No more namesakes than this are compared with a category.
const NAMESAKES: usize = 50;
/// A category with this many products can stand in for its parent.
const SIZEABLE: u32 = 8;

#[derive(Default)]
pub struct Categories {
    /// The paths of the categories that have published products, by their last level. All is in lower case.
    by_name: HashMap<String, Vec<Vec<String>>>,
    /// These have nearly all their products in one category below them, which has the better name.
    hollow: HashSet<InterestId>,
    /// How many levels of sizeable categories lie below each category that has any.
    heights: HashMap<InterestId, usize>,
}

impl Categories {
    pub fn of(table: &Table) -> Self {
        let interests = &table.interests;
        let mut categories = Self::default();
        for no in
            (0..interests.number_bound() as InterestNo).filter(|no| interests.has_published_products(*no))
        {
            let [only] = &interests.get(no).facets[..] else { continue };
            let Facet::Category(levels) = &**only else { continue };
            let path: Vec<String> = levels.iter().map(|level| level.to_lowercase()).collect();
            let namesakes = categories.by_name.entry(path[path.len() - 1].clone()).or_default();
            namesakes.extend((namesakes.len() < NAMESAKES).then_some(path));
            let parent = Facet::Category(levels[..levels.len() - 1].to_vec()).id();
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
        categories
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

    pub fn name(&self, levels: &[String]) -> (String, Role) {
        let Some((last, above)) = levels.split_last() else { return (String::new(), Role::Category(None)) };
        let name = readable::name(last);
        let Some(parent) = above.last() else { return (name, Role::Category(None)) };
        // `Apparel > Women's` is women's apparel.
        match Departments::of_value(last) {
            Departments::NONE => {}
            one if Departments::EACH.contains(&one) => {
                return (readable::name(parent), Role::Category(Some((one, name))));
            }
            _ => return (format!("{} ({name})", readable::name(parent)), Role::Category(None)),
        }

        let path: Vec<String> = levels.iter().map(|level| level.to_lowercase()).collect();
        let all = self.by_name.get(&path[path.len() - 1]).into_iter().flatten();
        // `Bags` and `Lifestyle > Bags` are the same thing, filed in two ways.
        let mut namesakes: Vec<_> =
            all.filter(|other| !path.ends_with(other) && !other.ends_with(&path)).collect();
        let department = department_of(above).filter(|_| Departments::named_by(last) == Departments::NONE);
        let department = department.filter(|_| !namesakes.is_empty());
        if let Some((own, _)) = &department {
            namesakes.retain(|other| department_of(other).is_some_and(|(other, _)| other == *own));
        }
        let differs = |level: &&String| namesakes.iter().all(|other| !other.contains(&level.to_lowercase()));
        let telling = above.iter().rev().find(differs).unwrap_or(parent);
        let name = if namesakes.is_empty() { name } else { format!("{name} ({})", readable::name(telling)) };
        (name, Role::Category(department))
    }
}

/// Returns the department that a level of the path stands for, and the level's name.
fn department_of(levels: &[String]) -> Option<(Departments, String)> {
    let named = levels.iter().map(|level| (Departments::named_by(level), level));
    named
        .filter(|(it, _)| Departments::EACH.contains(it))
        .max_by_key(|(it, _)| it.0)
        .map(|(it, level)| (it, readable::name(level)))
}
