//! The candidate sources that pages and training share, one in each file.
//!
//! A source emits products into the [`Pool`], with weights if the model is to know of it. To add one, call
//! it in [`retrieve`], and give each of its weights a line in the table below.

mod alike;
mod bought_with;
mod history;
mod interests;
mod nearby;
mod pool;
mod popular;
mod similar;
mod two_steps;
mod viewed_next;

use vitrine_domain::Time;
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::snapshot::learned::Learned;
use vitrine_domain::snapshot::shelf::Listing;

pub use self::pool::{Candidate, Pool};
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::user::UserFeatures;

/// Runs the sources. The order matters, since the later ones stop adding products to a crowded pool.
pub fn retrieve<'a, C: CatalogView<'a>>(catalog: C, user: &UserFeatures<'a>) -> Pool<'a, C> {
    let mut pool = Pool::new(catalog);
    pool.departments = user.departments;

    history::emit(&mut pool, user);
    popular::emit(&mut pool);
    interests::emit(&mut pool, user);
    // A direct relation is itself the evidence that shoppers cross between two departments.
    pool.departments = Departments::NONE;
    viewed_next::emit(&mut pool, user);
    pool.departments = user.departments;
    alike::emit(&mut pool, user);
    two_steps::emit(&mut pool);
    similar::emit(&mut pool, user);
    bought_with::emit(&mut pool, user);
    nearby::emit(&mut pool, user);
    pool
}

/// Learns the lists that trained sources read. Each shopper's products come latest first.
pub fn learn<'a>(shoppers: impl Iterator<Item = impl Iterator<Item = (Time, &'a Listing)>>) -> Learned {
    Learned { alike: alike::learn(shoppers), ..Learned::default() }
}

macro_rules! sources {
    ($($(#[$doc:meta])* $name:ident => $input:expr,)*) => {
        /// Names a weight that a source gives to the products that it emits.
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Source {
            $($(#[$doc])* $name,)*
        }

        /// Says for each [`Source`], in order, how the model reads its weight, if it does.
        pub const MODEL_INPUTS: &[Option<ModelInput>] = &[$($input),*];
    };
}

sources! {
    /// How often the product was viewed after the shopper's latest product.
    AfterLatest => feature(10, viewed_next::SIGNAL, 0.0),
    /// How often it was viewed after the shopper's second latest product.
    AfterSecond => feature(11, viewed_next::SIGNAL, 0.0),
    /// How often it was viewed after any of the latest products, weighted by the attention on each.
    ViewedNext => feature(12, viewed_next::SIGNAL, 0.0),
    /// How often it was viewed after the products that were viewed next.
    TwoSteps => feature(13, viewed_next::SIGNAL, 0.0),
    /// How often it was bought with the products that the shopper chose.
    BoughtWith => feature(14, bought_with::SIGNAL, 0.1),
    /// How often it was bought with the first of [`UserFeatures::chosen`]. Only a row's filter reads this.
    BoughtWithFirst => None,
    /// How often the shoppers of this shopper's products went on to it, however much later.
    Alike => feature(15, alike::SIGNAL, 0.1),
    /// The same for the shopper's latest product alone.
    AlikeLatest => feature(16, alike::SIGNAL, 0.0),
    /// How much its text is like that of the shopper's products.
    Similar => feature(30, similar::SIGNAL, 0.1),
    /// How much its text is like that of the shopper's latest product.
    SimilarToLatest => feature(31, similar::SIGNAL, 0.0),
    /// The same for the second latest product. Only a row's filter reads this.
    SimilarToSecond => None,
    /// How near its category is to that of the shopper's strongest product.
    Nearby => feature(32, nearby::SIGNAL, 2e-4),
}

/// How the model reads a source's weight.
pub struct ModelInput {
    /// Stored trees refer to the feature by this number, so a new one takes the next that is unused.
    pub feature: usize,
    /// Explanations credit the weight to this signal.
    pub signal: Signal,
    /// The default score gains the weight times this. It is 0 if the score has its own term for the weight.
    pub prior: f32,
}

const fn feature(feature: usize, signal: Signal, prior: f32) -> Option<ModelInput> {
    Some(ModelInput { feature, signal, prior })
}
