//! Cuts the objects out of a list in a JSON document, one at a time, however long the document is.

use std::io::BufRead;

use vitrine_domain::{Error, Result};

use super::errors::{cut_short, listed, not_utf8, unreadable};
use super::limits::MAX_ROW_BYTES;
use super::lines::{Line, Text};

/// The names that lists of rows usually have.
const USUAL: [&str; 8] = ["products", "items", "events", "orders", "records", "rows", "results", "data"];
const MAX_DEPTH: usize = 200;
const MAX_NAME_BYTES: usize = 200;
const NAMES_LISTED: usize = 12;

pub struct JsonList {
    input: Text,
    scanner: Scanner,
    /// The key of the list. That of a document which is itself a list is empty.
    name: String,
    has_list: bool,
}

impl JsonList {
    pub fn new(input: Text, name: String) -> Self {
        Self { input, scanner: Scanner::default(), name, has_list: false }
    }

    /// Names the list of objects that holds the rows: one with a usual name, or else the only one.
    pub fn choose(mut input: Text) -> Result<Option<String>> {
        let mut scanner = Scanner::default();
        let mut names: Vec<String> = Vec::new();
        let mut empty = None;
        while scanner
            .run(&mut input, |scanner, _, step| step == Step::Opened && scanner.is_at_outer_list())?
        {
            let name = scanner.list_name().unwrap_or_default().to_owned();
            let is_usual = USUAL.iter().any(|usual| usual.eq_ignore_ascii_case(&name));
            let mut first = 0;
            scanner.run(&mut input, |_, byte, _| {
                first = byte;
                !byte.is_ascii_whitespace()
            })?;
            match first {
                b'{' if is_usual => return Ok(Some(name)),
                b'{' if names.len() < NAMES_LISTED && !names.contains(&name) => names.push(name),
                b']' if is_usual => empty = Some(name),
                _ => {}
            }
        }
        if names.len() > 1 && empty.is_none() {
            return Err(Error::invalid(format!(
                "the file has the lists {}; name the one that holds the rows with --map row=NAME",
                listed(&names)
            )));
        }
        Ok(empty.or(names.pop()))
    }

    /// Reads the text of the next value in the list, or returns false at the end of the document.
    pub fn read(&mut self, line: &mut Line) -> Result<bool> {
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        bytes.clear();
        let mut list_depth = self.scanner.depth_of_list(&self.name);
        let Self { input, scanner, name, has_list } = self;
        let found = scanner.run(input, |scanner, byte, step| {
            let Some(depth) = list_depth else {
                list_depth = scanner.depth_of_list(name).filter(|_| step == Step::Opened);
                *has_list |= list_depth.is_some();
                return false;
            };
            if scanner.open.len() < depth || scanner.open.len() == depth && step == Step::Comma {
                list_depth = list_depth.filter(|_| step == Step::Comma);
                return !bytes.is_empty();
            }
            if !bytes.is_empty() {
                bytes.push(byte);
            } else if !byte.is_ascii_whitespace() {
                line.number = scanner.line_breaks + 1;
                bytes.push(byte);
            }
            bytes.len() > MAX_ROW_BYTES
        })?;
        if bytes.len() > MAX_ROW_BYTES {
            return Err(Error::invalid(format!(
                "line {}: an object is longer than the limit of 1 MiB",
                line.number
            )));
        } else if !found && !scanner.open.is_empty() {
            return Err(cut_short());
        } else if !*has_list {
            return Err(Error::invalid(format!("the file has no list named {name:.40?}")));
        }
        line.text = String::from_utf8(bytes).map_err(|_| not_utf8(line.number))?;
        Ok(found)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// The byte has opened a list.
    Opened,
    Comma,
    Other,
}

/// Follows a document's nesting. It checks nothing else, since each object is parsed on its own.
#[derive(Default)]
struct Scanner {
    /// For each open list, the index of its key in `keys`. An open object has none.
    open: Vec<Option<usize>>,
    /// The keys of the open lists. Further ones are only kept for their buffers.
    keys: Vec<Vec<u8>>,
    open_lists: usize,
    last_string: Vec<u8>,
    is_in_string: bool,
    is_escaped: bool,
    line_breaks: u64,
}

impl Scanner {
    /// Takes bytes up to one at which `stops` is true. Returns false if the input ends first.
    fn run(&mut self, input: &mut Text, mut stops: impl FnMut(&Self, u8, Step) -> bool) -> Result<bool> {
        loop {
            let buffer = input.fill_buf().map_err(unreadable)?;
            if buffer.is_empty() {
                return Ok(false);
            }
            let stop = buffer.iter().position(|&byte| {
                let step = self.step(byte);
                stops(self, byte, step) || self.open.len() > MAX_DEPTH
            });
            let used = stop.map_or(buffer.len(), |at| at + 1);
            input.consume(used);
            if self.open.len() > MAX_DEPTH {
                return Err(Error::invalid(format!(
                    "values are nested deeper than the limit of {MAX_DEPTH}"
                )));
            } else if stop.is_some() {
                return Ok(true);
            }
        }
    }

    #[inline]
    fn step(&mut self, byte: u8) -> Step {
        if self.is_in_string {
            self.is_in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            if self.is_in_string && self.last_string.len() < MAX_NAME_BYTES {
                self.last_string.push(byte);
            }
            return Step::Other;
        }
        match byte {
            b'"' => {
                self.is_in_string = true;
                self.last_string.clear();
            }
            b'{' => self.open.push(None),
            b'[' => {
                self.keys.resize_with(self.keys.len().max(self.open_lists + 1), Vec::new);
                std::mem::swap(&mut self.keys[self.open_lists], &mut self.last_string);
                self.last_string.clear();
                self.open.push(Some(self.open_lists));
                self.open_lists += 1;
                return Step::Opened;
            }
            b'}' | b']' => {
                self.open_lists -= usize::from(self.open.pop().flatten().is_some());
                self.last_string.clear();
            }
            b',' => return Step::Comma,
            b'\n' => self.line_breaks += 1,
            _ => {}
        }
        Step::Other
    }

    /// Returns the key of the innermost open value, if that is a list.
    fn list_name(&self) -> Option<&str> {
        str::from_utf8(&self.keys[(*self.open.last()?)?]).ok()
    }

    fn depth_of_list(&self, name: &str) -> Option<usize> {
        self.list_name()?.eq_ignore_ascii_case(name).then_some(self.open.len())
    }

    fn is_at_outer_list(&self) -> bool {
        self.open_lists == 1
    }
}
