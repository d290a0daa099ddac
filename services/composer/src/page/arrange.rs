//! Pins, boosts and buries on a list that has no rows.
//!
//! Many such lists have an order and no scores, so a rule acts on a product's place: a boost divides it by its
//! strength, and a bury multiplies it.

use foldhash::HashMap;
use vitrine_domain::ProductNo;
use vitrine_domain::merchandising::{Action, Rule};
use vitrine_domain::page::list::List;
use vitrine_relevance::CatalogView;

use super::gate::Gate;
use super::inputs::Inputs;
use super::pinning::at_columns;
use super::visit::Visit;
use crate::rules::{ActiveRules, BOOSTED_PER_RULE};

/// A landing list is searched for this many of each promotion's products, and for this many in all.
const SOUGHT_PER_RULE: usize = 200;
const MOST_SOUGHT: usize = 2_000;

pub struct Arrangement<'a> {
    rules: &'a ActiveRules<'a>,
    gate: Gate<'a>,
    list: &'a List,
    /// How many products the shopper sees at once.
    page_size: usize,
    /// A list's later pages have no pins.
    has_pins: bool,
}

impl<'a> Arrangement<'a> {
    /// Returns `None` if no rule reorders the list.
    pub fn of(inputs: &'a Inputs<'a>, visit: &Visit, list: &'a List, page_size: usize) -> Option<Self> {
        let rules = inputs.rules.filter(|rules| rules.reorders(list))?;
        Some(Self {
            rules,
            gate: Gate::new(inputs, &visit.excluded),
            list,
            page_size,
            has_pins: inputs.is_first_page(),
        })
    }

    /// Returns the products that rules would bring forward, if the list had them.
    pub fn promoted(&self) -> Vec<ProductNo> {
        let promotions = self.rules.promotions_on(self.list);
        promotions
            .flat_map(|(_, it)| self.rules.promoted(it).take(SOUGHT_PER_RULE))
            .take(MOST_SOUGHT)
            .collect()
    }

    /// Adds to the end of a list what its pins ask for and it lacks.
    pub fn add_pinned(&self, products: &mut Vec<ProductNo>) {
        let pins = self.rules.promotions_on(self.list).take_while(|(rule, _)| rule.action == Action::Pin);
        for (rule, promotion) in pins.take(self.page_size) {
            let listings = products.iter().filter_map(|no| self.gate.listing(*no));
            let present = listings.filter(|listing| self.rules.promotes(promotion, listing)).count();
            let lacking =
                self.rules.promoted(promotion).filter(|no| self.gate.admits(*no) && !products.contains(no));
            let lacking = Vec::from_iter(lacking.take((rule.count.max(1) as usize).saturating_sub(present)));
            products.extend(lacking);
        }
    }

    /// Reorders the items, which come best first. No rule moves one that the gate refuses.
    pub fn apply<T>(&self, items: Vec<T>, number: impl Fn(&T) -> Option<ProductNo>) -> Vec<T> {
        let mut taken = HashMap::<&str, usize>::default();
        let mut take = |rule: &'a Rule, most: usize| {
            let count = taken.entry(&rule.id).or_default();
            *count += 1;
            *count <= most
        };
        let mut pins = Vec::new();
        let mut others = Vec::with_capacity(items.len());
        for (mut place, item) in (1..).zip(items) {
            let product = number(&item).filter(|no| self.gate.admits(*no));
            let rules = product
                .into_iter()
                .flat_map(|no| self.rules.of_product_on(self.list, no, move || self.gate.listing(no)));
            let rules = Vec::from_iter(rules);
            let with = |action| rules.iter().copied().filter(move |rule| rule.action == action);
            if let Some(pin) =
                with(Action::Pin).find(|rule| self.has_pins && take(rule, rule.count.max(1) as usize))
            {
                pins.push((pin, item));
                continue;
            }
            let factor = ActiveRules::factor(rules.iter().copied());
            // However low they rank, each boost's best few products start from the end of the page.
            if factor > 1.0 && with(Action::Boost).any(|rule| take(rule, BOOSTED_PER_RULE)) {
                place = self.page_size.min(place);
            }
            others.push((place as f32 / factor, factor, item));
        }
        others.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        // Rules lie in memory in the document's order, and the earlier gets a place that two ask for.
        pins.sort_by_key(|(rule, _)| std::ptr::from_ref(*rule));
        let pins =
            pins.into_iter().map(|(rule, item)| (rule.column.min(self.page_size as u32), item)).collect();
        at_columns(pins, others.into_iter().map(|(.., item)| item).collect())
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::page::list::ListKind;
    use vitrine_domain::shopper::profile::History;

    use super::*;
    use crate::page::fixture::Shop;

    #[test]
    fn a_boost_divides_a_place_a_bury_multiplies_it_and_a_pin_keeps_its_column() {
        let mut shop = Shop::new(12, 1);
        for (action, product) in
            [(Action::Bury, 0), (Action::Boost, 11), (Action::Pin, 9), (Action::Pin, 8), (Action::Pin, 7)]
        {
            let rule = shop.add_rule(action, product);
            rule.lists = vec!["search".into()];
            rule.column = 4;
        }
        shop.add_rule(Action::Pin, 10);
        shop.sellable.0.remove(7);
        let visit = Visit::new(&shop.request, &History::default(), &shop.signals);
        shop.with_inputs(|inputs| {
            let search = List::of_listing("", "boots");
            let arranged = Arrangement::of(inputs, &visit, &search, 6)
                .unwrap()
                .apply((0..12).collect(), |no| Some(ProductNo(*no)));
            // The 12th starts from the 6th place and comes 2nd, and the 1st goes to the 3rd.
            assert_eq!(arranged, [11, 1, 2, 9, 8, 0, 3, 4, 5, 6, 7, 10]);
            assert!(Arrangement::of(inputs, &visit, &List::any(ListKind::Category), 6).is_none());
        });
    }
}
