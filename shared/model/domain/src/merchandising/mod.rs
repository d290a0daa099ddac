//! What merchandisers decide: one versioned document for each shop.

mod changes;
mod check;
mod layout;
mod mixcards;
mod pairing;
mod preview;
mod problems;
mod resolved;
mod rule;
mod schedule;
#[cfg(test)]
mod tests;
mod wording;

use serde::{Deserialize, Serialize};

pub use self::layout::{Banner, COLLECTIONS, Campaign, HOME, Layout, LayoutRow, Localised, Source, or_home};
pub use self::pairing::Pairing;
pub use self::preview::{Preview, PreviewRequest};
pub use self::problems::{Problem, Problems};
pub use self::resolved::{ActiveCollection, Condition, ResolvedDocument, Segment};
pub use self::rule::{
    Action, Audience, NamedInterest, Rule, Target, Timing, TraitMatch, brand_interest, category_interest,
};
pub use self::schedule::{Moment, Schedule};
pub use self::wording::{FacetEdit, TitleEdit, Wording};
use crate::Time;
use crate::catalog::theme::Collection;
use crate::engagement::Mixcard;
use crate::engagement::experiment::Experiment;
use crate::page::criteria::ProductFilter;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Merchandising {
    pub layouts: Vec<Layout>,
    pub rules: Vec<Rule>,
    pub banners: Vec<Banner>,
    pub collections: Vec<Collection>,
    pub campaigns: Vec<Campaign>,
    pub experiments: Vec<Experiment>,
    pub facets: Vec<FacetEdit>,
    pub titles: Vec<TitleEdit>,
    pub mixcards: Vec<Mixcard>,
    /// A document without this is completed by [`Self::with_other_mixcards`].
    pub has_all_mixcards: bool,
    pub pairings: Vec<Pairing>,
}

/// One saved state of a document. Number 0 is the empty one that a shop starts with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub number: u32,
    pub author: String,
    pub saved_at: Option<Time>,
    pub note: String,
    pub changes: Vec<String>,
}

/// An entry in one of a document's lists.
pub trait Named: PartialEq {
    const NOUN: &str;
    const ID_FIELD: &str;

    fn id(&self) -> &str;

    /// Returns the name that a merchandiser gave it, which may be empty.
    fn name(&self) -> &str;

    /// Returns words for a message, such as `the layout “Home”`.
    fn mention(&self) -> String {
        format!("the {} “{:.120}”", Self::NOUN, if self.name().is_empty() { self.id() } else { self.name() })
    }
}

macro_rules! named {
    ($entry:ty => $noun:literal, $id:ident, $($name:ident).+) => {
        impl Named for $entry {
            const NOUN: &str = $noun;
            const ID_FIELD: &str = stringify!($id);

            fn id(&self) -> &str {
                &self.$id
            }

            fn name(&self) -> &str {
                &self.$($name).+
            }
        }
    };
}
named!(Layout => "layout", id, name);
named!(Rule => "rule", id, name);
named!(Banner => "banner", id, title.default_text);
named!(Collection => "collection", slug, name);
named!(Campaign => "campaign", id, name);
named!(Experiment => "experiment", id, name);
named!(crate::engagement::experiment::Arm => "arm", id, id);
named!(FacetEdit => "facet", id, name.default_text);
named!(TitleEdit => "title", id, id);
named!(Mixcard => "mixcard", slug, title);
named!(Pairing => "pairing", id, name);

pub fn index_of<T: Named>(list: &[T], id: &str) -> Option<usize> {
    list.iter().position(|entry| entry.id() == id)
}

pub fn find<'a, T: Named>(list: &'a [T], id: &str) -> Option<&'a T> {
    index_of(list, id).map(|place| &list[place])
}

/// Puts the entry in place of the one with its id, or else at the end.
pub fn put_in<T: Named>(list: &mut Vec<T>, entry: T) {
    match index_of(list, entry.id()) {
        Some(index) => list[index] = entry,
        None => list.push(entry),
    }
}

pub fn unknown<T: Named>(id: &str) -> crate::Error {
    crate::Error::not_found(format!("there is no {} with the {} {id:.60?}", T::NOUN, T::ID_FIELD))
}

impl Merchandising {
    /// Copies each experiment's start and stop times from `previous`. Only starting and stopping an
    /// experiment sets them, whatever an edited document says.
    pub fn with_experiment_times_of(mut self, previous: &Self) -> Self {
        for experiment in &mut self.experiments {
            let known = find(&previous.experiments, &experiment.id);
            (experiment.started_at, experiment.stopped_at) =
                known.map_or((None, None), |known| (known.started_at, known.stopped_at));
        }
        self
    }

    /// Returns the document that saving this one over `previous` gives.
    pub fn in_place_of(self, previous: &Self) -> Self {
        let has_all_mixcards = self.has_all_mixcards || previous.has_all_mixcards;
        Self {
            has_all_mixcards,
            ..self.with_experiment_times_of(previous).with_other_mixcards(&previous.mixcards)
        }
    }

    /// Returns the source of every row of every layout.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.layouts.iter().flat_map(|layout| &layout.rows).map(|row| &row.source)
    }

    /// Returns the filters of the layouts' rows and of the rules' targets.
    pub fn filters(&self) -> impl Iterator<Item = &ProductFilter> {
        let of_rows =
            self.layouts.iter().flat_map(|layout| &layout.rows).filter_map(|row| row.filter.as_ref());
        of_rows.chain(self.rules.iter().filter_map(|rule| rule.target.filter()))
    }

    pub fn running_experiment(&self) -> Option<&Experiment> {
        self.experiments.iter().find(|experiment| experiment.is_running())
    }
}
