//! A list that is cheap to clone: clones share each page until one of them changes it.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The size is one below a power of two, or the `Arc`'s counts would take a page into a larger allocation
/// size.
const PAGE: usize = 255;

#[derive(Debug, Clone)]
pub struct Paged<T> {
    pages: Vec<Arc<[Option<T>; PAGE]>>,
    span: usize,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), span: 0 }
    }
}

impl<T: Clone> Paged<T> {
    /// Returns the number of slots, filled or not.
    pub fn span(&self) -> usize {
        self.span
    }

    /// Appends a slot, and returns its index.
    pub fn push(&mut self, item: Option<T>) -> usize {
        let index = self.span;
        if index.is_multiple_of(PAGE) {
            self.pages.push(Arc::new([const { None }; PAGE]));
        }
        self.span += 1;
        *self.slot_mut(index) = item;
        index
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / PAGE)?[index % PAGE].as_ref()
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        self.pages.get(index / PAGE).inspect(|page| vitrine_domain::prefetch(&page[index % PAGE]));
    }

    pub fn slot_mut(&mut self, index: usize) -> &mut Option<T> {
        &mut Arc::make_mut(&mut self.pages[index / PAGE])[index % PAGE]
    }
}

impl<T: Clone + Serialize> Serialize for Paged<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.span).map(|index| self.get(index)))
    }
}

impl<'de, T: Clone + Deserialize<'de>> Deserialize<'de> for Paged<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = Vec::<Option<T>>::deserialize(deserializer)?;
        let span = items.len();
        let mut items = items.into_iter();
        let page = |_| Arc::new(std::array::from_fn(|_| items.next().flatten()));
        Ok(Self { pages: (0..span.div_ceil(PAGE)).map(page).collect(), span })
    }
}

const FILLED: &str = "only filled places are indexed";

impl<T: Clone> Index<u32> for Paged<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get(index as usize).expect(FILLED)
    }
}

impl<T: Clone> IndexMut<u32> for Paged<T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.slot_mut(index as usize).as_mut().expect(FILLED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_keeps_what_it_had() {
        let mut list = Paged::default();
        (0..600).for_each(|item| assert_eq!(list.push(Some(item)), item));
        let clone = list.clone();
        list[300] = 0;
        list.push(Some(1));
        assert_eq!((clone[300], clone.get(600), clone.span()), (300, None, 600));
        assert_eq!((list[300], list[301], list[600], list.get(9_999)), (0, 301, 1, None));
    }
}
