//! A flattened document: its elements in order, each with its range of one shared text.
//!
//! An element's text is then a slice, and no later step recurses or walks a subtree twice.

use std::ops::Range;

use scraper::{ElementRef, Html};

use crate::text::{DESCRIPTION_BYTES, head, tail};

const INLINE: [&str; 17] = [
    "a", "abbr", "b", "bdi", "big", "code", "em", "font", "i", "ins", "mark", "small", "span", "strong",
    "sub", "sup", "u",
];
const TEXTLESS: [&str; 9] =
    ["script", "style", "noscript", "template", "svg", "iframe", "textarea", "title", "noframes"];

/// The names of the `<meta>` elements that give a price, with the sale price first.
pub const OPEN_GRAPH_PRICES: [&str; 4] =
    ["product:sale_price:amount", "product:price:amount", "og:price:amount", "og:price"];
/// The most `<meta>` elements that are searched by name.
const METAS: usize = 1_000;

pub struct Page<'a> {
    /// Elements are in document order, so a parent comes before its children.
    pub elements: Vec<Element<'a>>,
    /// The page's text, with a line for each block element.
    pub text: String,
    /// Where each run of the text starts, and its element.
    runs: Vec<(usize, usize)>,
    metas: Vec<usize>,
}

pub struct Element<'a> {
    pub node: ElementRef<'a>,
    pub parent: Option<usize>,
    /// The indexes of the element and its descendants.
    pub subtree: Range<usize>,
    pub span: Range<usize>,
    /// The element's class and id, in lower case.
    pub names: String,
}

impl<'a> Element<'a> {
    pub fn tag(&self) -> &'a str {
        self.node.value().name()
    }

    pub fn attr(&self, name: &str) -> Option<&'a str> {
        self.node.value().attrs().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Returns the text of a script or a title, which is not part of the page's text.
    pub fn source(&self) -> &'a str {
        self.node.first_child().and_then(|child| child.value().as_text()).map_or("", |text| text)
    }

    /// Returns the element's machine-readable value, if an attribute gives one.
    pub fn stated_value(&self) -> Option<&'a str> {
        let attribute = match self.tag() {
            "link" => "href",
            "img" | "source" => "src",
            "time" => "datetime",
            "data" | "input" => "value",
            _ => "content",
        };
        let value = self.attr("content").or_else(|| self.attr(attribute))?;
        Some(head(value, DESCRIPTION_BYTES).trim()).filter(|value| !value.is_empty())
    }
}

impl<'a> Page<'a> {
    pub fn new(document: &'a Html) -> Self {
        let mut page =
            Self { elements: Vec::new(), text: String::new(), runs: Vec::new(), metas: Vec::new() };
        let mut open = vec![(page.open(document.root_element(), None), document.root_element().children())];
        while let Some((index, children)) = open.last_mut() {
            let index = *index;
            match children.next().filter(|_| !TEXTLESS.contains(&page.elements[index].tag())) {
                Some(child) => match ElementRef::wrap(child) {
                    Some(element) => open.push((page.open(element, Some(index)), element.children())),
                    None => page.write(child.value().as_text().map_or("", |text| text), index),
                },
                None => {
                    page.close(index);
                    open.pop();
                }
            }
        }
        page.metas = page.tagged("meta").map(|(at, _)| at).take(METAS).collect();
        page
    }

    fn open(&mut self, node: ElementRef<'a>, parent: Option<usize>) -> usize {
        let index = self.elements.len();
        self.break_line(node.value().name());
        let names = node.value().attrs().filter(|(name, _)| matches!(*name, "class" | "id"));
        let names =
            names.map(|(_, value)| head(value, 200)).collect::<Vec<_>>().join(" ").to_ascii_lowercase();
        let start = self.text.len();
        self.elements.push(Element { node, parent, subtree: index..index, span: start..start, names });
        index
    }

    fn close(&mut self, index: usize) {
        self.elements[index].subtree.end = self.elements.len();
        self.elements[index].span.end = self.text.len();
        self.break_line(self.elements[index].tag());
    }

    fn break_line(&mut self, tag: &str) {
        if !INLINE.contains(&tag) && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    fn write(&mut self, run: &str, owner: usize) {
        if !run.trim().is_empty() {
            self.join(run.trim(), owner);
            self.runs.push((self.text.len(), owner));
        }
        for letter in run.chars() {
            if !letter.is_whitespace() {
                self.text.push(letter);
            } else if !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    /// Digits in two elements are two numbers, unless the second is styled as the first's cents:
    /// `19<sup>99</sup>` is 19.99, and never 1999.
    fn join(&mut self, run: &str, owner: usize) {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let before = tail(&self.text, 24).trim_end();
        if !before.ends_with(|letter| is_digit(letter) || matches!(letter, '.' | ',')) {
            return;
        }
        let element = &self.elements[owner];
        let is_cents = pattern!(r"^[.,]?[0-9]{2}($|[^0-9%.,])").is_match(head(run, 8))
            && (element.tag() == "sup"
                || pattern!(r"cents?\b|fraction|decimal|minor|pence").is_match(&element.names));
        if is_cents {
            let number = before.rsplit([' ', '\n']).next().unwrap_or_default();
            let has_mark = !before.ends_with(is_digit) || !run.starts_with(is_digit);
            let mark =
                if number.trim_start_matches(|letter| !is_digit(letter)).contains('.') { ',' } else { '.' };
            self.text.truncate(self.text.trim_end().len());
            self.text.extend((!has_mark).then_some(mark));
        } else if before.ends_with(is_digit) && run.starts_with(is_digit) {
            self.text.push('\n');
        }
    }

    pub fn text_of(&self, index: usize) -> &str {
        // Joining cents takes back white space, so an empty element's span may have moved.
        self.text.get(self.elements[index].span.clone()).unwrap_or_default().trim()
    }

    pub fn value_of(&self, index: usize) -> &str {
        self.elements[index].stated_value().unwrap_or_else(|| self.text_of(index))
    }

    /// Returns the innermost element at a position in the text.
    pub fn owner(&self, position: usize) -> usize {
        let after = self.runs.partition_point(|&(start, _)| start <= position);
        after.checked_sub(1).map_or(0, |run| self.runs[run].1)
    }

    /// Returns an element, and then its ancestors.
    pub fn self_and_ancestors(&self, index: usize) -> impl Iterator<Item = &Element<'a>> {
        std::iter::successors(self.elements.get(index), |element| Some(&self.elements[element.parent?]))
    }

    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = (usize, &Element<'a>)> {
        self.elements.iter().enumerate().filter(move |(_, element)| element.tag() == tag)
    }

    /// Returns the value of the first `<meta>` with the first of these names that the page uses.
    pub fn meta(&self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|name| {
            let has_name = |meta: &Element| {
                ["property", "name"]
                    .iter()
                    .filter_map(|key| meta.attr(key))
                    .any(|own| own.eq_ignore_ascii_case(name))
            };
            self.metas
                .iter()
                .map(|&at| &self.elements[at])
                .filter(|meta| has_name(meta))
                .find_map(Element::stated_value)
        })
    }

    pub fn title(&self) -> &'a str {
        self.tagged("title").next().map_or("", |(_, title)| title.source())
    }
}
