//! JSON-LD, microdata and RDFa, read into one list of things.

mod attributes;
mod json_ld;
mod thing;

pub use self::thing::{Thing, Value};
use crate::page::Page;

pub fn read<'a>(page: &'a Page<'a>) -> Vec<Thing<'a>> {
    let mut things = Vec::new();
    json_ld::read(page, &mut things);
    attributes::read(page, attributes::MICRODATA, &mut things);
    attributes::read(page, attributes::RDFA, &mut things);
    things
}
