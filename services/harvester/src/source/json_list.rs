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

/// Says which lists of a document hold its rows. A path is the keys that lead to a list, as in `data.products`.
#[derive(Clone)]
pub struct ListPath {
    /// That of a document which is itself a list is empty.
    path: String,
    /// Whether any keys may come before the path, so that a list within each of many objects is read.
    is_at_any_depth: bool,
}

impl ListPath {
    pub fn exact(path: String) -> Self {
        Self { path, is_at_any_depth: false }
    }

    /// Takes the user's name for a whole path if the document has that one, and otherwise for the end of any.
    pub fn named(mut input: Text, name: &str) -> Result<Self> {
        let exact = Self::exact(name.into());
        let is_whole = Scanner::default()
            .run(&mut input, |scanner, _, step| step == Step::Opened && exact.is_at(scanner))?;
        Ok(Self { is_at_any_depth: !is_whole, ..exact })
    }

    /// Finds the list of objects that holds the rows: the outermost with a usual name, or else the only one.
    pub fn choose(mut input: Text) -> Result<Option<Self>> {
        let mut scanner = Scanner::default();
        let mut usual = Candidates::default();
        let mut empty = Candidates::default();
        let mut others = Candidates::default();
        while scanner.run(&mut input, |scanner, _, step| step == Step::Opened && scanner.open_lists == 1)? {
            let depth = scanner.open.len();
            let is_usual = is_usual_name(&String::from_utf8_lossy(scanner.key()));
            let mut first = 0;
            scanner.run(&mut input, |_, byte, _| {
                first = byte;
                !byte.is_ascii_whitespace()
            })?;
            match first {
                b'{' if is_usual => usual.add_if_outermost(&scanner, depth),
                b'{' => others.add(&scanner, depth),
                b']' if is_usual => empty.add_if_outermost(&scanner, depth),
                _ => {}
            }
        }
        let mut paths = if usual.depth.is_some() {
            // A usual name does not outweigh a list that lies further out.
            let rivals = [empty, others].into_iter().filter(|it| it.depth < usual.depth);
            rivals.flat_map(|it| it.paths).chain(usual.paths).collect()
        } else {
            empty.paths.pop().map_or(others.paths, |path| vec![path])
        };
        if paths.len() > 1 {
            return Err(Error::invalid(format!(
                "the file has the lists {}; name the one that holds the rows with --map row=NAME",
                listed(&paths)
            )));
        }
        Ok(paths.pop().map(Self::exact))
    }

    /// Whether the list that the scanner has just opened is one of these.
    fn is_at(&self, scanner: &Scanner) -> bool {
        let wanted = self.path.as_bytes();
        // Most lists are told apart by their own key, which saves building their paths.
        if scanner.key().is_empty() != wanted.is_empty() || without_end(wanted, scanner.key()).is_none() {
            return false;
        }
        without_end(scanner.path(scanner.open.len()).as_bytes(), wanted)
            .is_some_and(|start| start.is_empty() || self.is_at_any_depth && start.ends_with(b"."))
    }
}

pub fn is_usual_name(name: &str) -> bool {
    USUAL.iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

/// Strips an ending in any case.
fn without_end<'a>(text: &'a [u8], end: &[u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at(text.len().checked_sub(end.len())?);
    rest.eq_ignore_ascii_case(end).then_some(start)
}

/// The paths of some lists that may hold the rows, and the depth of the outermost.
#[derive(Default)]
struct Candidates {
    paths: Vec<String>,
    depth: Option<usize>,
}

impl Candidates {
    fn add(&mut self, scanner: &Scanner, depth: usize) {
        self.depth = Some(self.depth.map_or(depth, |least| least.min(depth)));
        if self.paths.len() < NAMES_LISTED {
            let path = scanner.path(depth);
            if !self.paths.contains(&path) {
                self.paths.push(path);
            }
        }
    }

    fn add_if_outermost(&mut self, scanner: &Scanner, depth: usize) {
        match self.depth {
            Some(least) if least < depth => return,
            Some(least) if least > depth => self.paths.clear(),
            _ => {}
        }
        self.add(scanner, depth);
    }
}

pub struct JsonList {
    input: Text,
    scanner: Scanner,
    list: ListPath,
    /// The depth of the list that is being read, if the scanner is within one.
    list_depth: Option<usize>,
    has_list: bool,
}

impl JsonList {
    pub fn new(input: Text, list: ListPath) -> Self {
        Self { input, scanner: Scanner::default(), list, list_depth: None, has_list: false }
    }

    /// Reads the text of the next value in the list, or returns false at the end of the document.
    pub fn read(&mut self, line: &mut Line) -> Result<bool> {
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        bytes.clear();
        let Self { input, scanner, list, list_depth, has_list } = self;
        let found = scanner.run(input, |scanner, byte, step| {
            let Some(depth) = *list_depth else {
                *list_depth = (step == Step::Opened && list.is_at(scanner)).then_some(scanner.open.len());
                *has_list |= list_depth.is_some();
                return false;
            };
            if scanner.open.len() < depth || scanner.open.len() == depth && step == Step::Comma {
                *list_depth = list_depth.filter(|_| step == Step::Comma);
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
            return Err(Error::invalid(format!("the file has no list named {:.40?}", list.path)));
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
    /// For each open value, whether it is a list rather than an object.
    open: Vec<bool>,
    /// The keys of the open values, which are empty within a list. Further ones stay until they are replaced.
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
            b'{' => self.enter(false),
            b'[' => {
                self.enter(true);
                return Step::Opened;
            }
            b'}' | b']' => {
                self.open_lists -= usize::from(self.open.pop() == Some(true));
                self.last_string.clear();
            }
            b',' => {
                self.last_string.clear();
                return Step::Comma;
            }
            b'\n' => self.line_breaks += 1,
            _ => {}
        }
        Step::Other
    }

    fn enter(&mut self, is_list: bool) {
        let depth = self.open.len();
        self.keys.resize_with(self.keys.len().max(depth + 1), Vec::new);
        std::mem::swap(&mut self.keys[depth], &mut self.last_string);
        self.last_string.clear();
        self.open.push(is_list);
        self.open_lists += usize::from(is_list);
    }

    /// Returns the key of the innermost open value.
    fn key(&self) -> &[u8] {
        self.keys[..self.open.len()].last().map_or(&[], Vec::as_slice)
    }

    /// Returns the path of the value that was last opened at a depth.
    fn path(&self, depth: usize) -> String {
        let keys = self.keys[..depth].iter().filter(|key| !key.is_empty());
        Vec::from_iter(keys.map(|key| String::from_utf8_lossy(key))).join(".")
    }
}
