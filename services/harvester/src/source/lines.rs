//! Reads text as numbered lines.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use vitrine_domain::{Error, Result};

use super::errors::{not_utf8, unreadable};
use super::limits::MAX_ROW_BYTES;

pub type Text = BufReader<Box<dyn Read>>;

#[derive(Default)]
pub struct Line {
    pub number: u64,
    pub text: String,
    /// Whether the line ended with a line break. Only a file's last line can lack one.
    pub is_ended: bool,
}

pub struct Lines {
    input: Text,
    count: u64,
    after_carriage_return: bool,
    ahead: VecDeque<Line>,
}

impl Lines {
    pub fn new(input: Text) -> Self {
        Self { input, count: 0, after_carriage_return: false, ahead: VecDeque::new() }
    }

    /// Returns up to `count` lines, from the next one that is not blank, without consuming them.
    pub fn peek(&mut self, count: usize) -> Result<impl Iterator<Item = &str>> {
        let mut line = Line::default();
        while self.ahead.len() < count && self.read_from_file(&mut line)? {
            if !(self.ahead.is_empty() && line.text.trim().is_empty()) {
                self.ahead.push_back(std::mem::take(&mut line));
            }
        }
        Ok(self.ahead.iter().take(count).map(|line| line.text.as_str()))
    }

    /// Reads the next line, or returns false at the end of the file.
    pub fn read(&mut self, line: &mut Line) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(next) => *line = next,
            None => return self.read_from_file(line),
        }
        Ok(true)
    }

    /// Like [`Self::read`], but passes over blank lines.
    pub fn read_non_blank(&mut self, line: &mut Line) -> Result<bool> {
        while self.read(line)? {
            if !line.text.trim().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_from_file(&mut self, line: &mut Line) -> Result<bool> {
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        bytes.clear();
        self.count += 1;
        line.number = self.count;
        line.is_ended = self.read_to_line_break(&mut bytes)?;
        // NULs in the first line are the sign of UTF-16 without its mark, or of a file that is not text.
        let text = String::from_utf8(bytes).ok().filter(|text| self.count > 1 || !text.contains('\0'));
        line.text = text.ok_or_else(|| not_utf8(self.count))?;
        Ok(line.is_ended || !line.text.is_empty())
    }

    /// Reads up to the next LF, CRLF or CR, and returns whether there was one.
    fn read_to_line_break(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        loop {
            let buffer = self.input.fill_buf().map_err(unreadable)?;
            if buffer.is_empty() {
                return Ok(false);
            }
            let start = usize::from(std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n');
            let end = memchr::memchr2(b'\n', b'\r', &buffer[start..]).map(|length| start + length);
            line.extend_from_slice(&buffer[start..end.unwrap_or(buffer.len())]);
            if line.len() > MAX_ROW_BYTES {
                return Err(Error::invalid(format!("line {} is longer than the limit of 1 MiB", self.count)));
            }
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.input.consume(used);
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
