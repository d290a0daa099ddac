//! Microdata and RDFa, which differ only in the names of their attributes.

use super::thing::{Thing, Value, local_name};
use crate::page::Page;

/// The most types, or properties, that are read from one attribute.
const NAMES: usize = 4;

pub struct Syntax {
    scope: &'static str,
    types: &'static str,
    properties: &'static [&'static str],
    /// Whether properties outside any scope are taken to be the page's. In RDFa those are OpenGraph.
    keeps_unscoped: bool,
}

pub const MICRODATA: Syntax =
    Syntax { scope: "itemscope", types: "itemtype", properties: &["itemprop"], keeps_unscoped: true };
pub const RDFA: Syntax =
    Syntax { scope: "typeof", types: "typeof", properties: &["property", "rel"], keeps_unscoped: false };

pub fn read<'a>(page: &'a Page<'a>, syntax: Syntax, things: &mut Vec<Thing<'a>>) {
    let unscoped = syntax.keeps_unscoped.then(|| {
        things.push(Thing { element: Some(0), ..Thing::default() });
        things.len() - 1
    });
    // This holds, for each element, the thing that its descendants describe.
    let mut scopes: Vec<Option<usize>> = Vec::with_capacity(page.elements.len());
    for (index, element) in page.elements.iter().enumerate() {
        let outer = element.parent.map_or(unscoped, |parent| scopes[parent]);
        let properties = names(syntax.properties.iter().find_map(|name| element.attr(name)));
        let own = element.attr(syntax.scope).or_else(|| element.attr(syntax.types)).map(|_| {
            let parent = outer.map(|outer| (outer, properties.first().cloned().unwrap_or_default()));
            let types = names(element.attr(syntax.types));
            things.push(Thing { types, parent, element: Some(index), values: Vec::new() });
            things.len() - 1
        });
        scopes.push(own.or(outer));
        let Some(outer) = outer else { continue };
        for property in properties {
            let value = own.map_or_else(|| value(page, index, &property), Value::Thing);
            things[outer].add(property, value);
        }
    }
}

fn names(list: Option<&str>) -> Vec<String> {
    crate::text::head(list.unwrap_or_default(), 400).split_whitespace().take(NAMES).map(local_name).collect()
}

fn value<'a>(page: &'a Page<'a>, index: usize, property: &str) -> Value<'a> {
    let element = &page.elements[index];
    // A linked name or brand means its text, though the standards say that it means the link.
    let is_address = matches!(property, "url" | "image" | "availability");
    let link = || element.attr("href").or_else(|| element.attr("resource")).filter(|_| is_address);
    match element.stated_value().or_else(link) {
        Some(stated) => Value::Stated(stated.into()),
        None => Value::Shown(page.text_of(index)),
    }
}
