//! Parsing bytes into a document, within limits.
//!
//! HTML's parsing algorithm is quadratic in the depth of nesting and in a tag's attributes, and misnested
//! tags make it copy elements. So its work is counted while it runs.

use std::borrow::Cow;
use std::cell::Cell;

use encoding_rs::{Encoding, UTF_8};
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeSink};
use scraper::{Html, HtmlTreeSink};
use vitrine_domain::{Result, limits};

pub const PAGE_BYTES: usize = 16 << 20;
const TAGS: usize = 500_000;
const DEPTH: usize = 512;
const ATTRIBUTES: usize = 512;
const REPAIRS: usize = 20_000;
/// The parser is fed at most this much between checks.
const STEP_BYTES: usize = 4_096;
/// How far a `<meta>` with the encoding is looked for.
const HEAD_BYTES: usize = 8_192;

type Handle = <HtmlTreeSink as TreeSink>::Handle;

/// Decodes a page. A byte-order mark wins over `charset`, which comes from the HTTP header, and that over a
/// `<meta>`. The default is UTF-8.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    let of_header = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    of_header.or_else(|| declared(bytes)).unwrap_or(UTF_8).decode(bytes).0
}

/// Returns the encoding that a `<meta>` names. A page whose `<meta>` could be read here is not UTF-16,
/// whatever it says.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let input = BufferQueue::default();
    input.push_back(String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]).as_ref().into());
    let tokenizer = Tokenizer::new(CountingSink::new().builder, Default::default());
    loop {
        match tokenizer.feed(&input) {
            TokenizerResult::EncodingIndicator(label) => {
                return Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding);
            }
            TokenizerResult::Script(_) => {}
            TokenizerResult::Done => return None,
        }
    }
}

pub fn document(html: &str) -> Result<Html> {
    limits::text("the page", html, PAGE_BYTES)?;
    let tokenizer = Tokenizer::new(CountingSink::new(), Default::default());
    let counting = &tokenizer.sink;
    let input = BufferQueue::default();
    let mut fed = 0;
    let mut token_start = 0;
    let mut next_count = STEP_BYTES;
    while fed < html.len() {
        let step = &html[fed..html.floor_char_boundary(fed + STEP_BYTES)];
        let step = step.find('<').map_or(step, |at| &step[..=at]);
        input.push_back(step.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        fed += step.len();
        counting.check()?;
        if counting.has_advanced.take() {
            token_start = fed;
            next_count = STEP_BYTES;
        } else if fed - token_start >= next_count {
            check_unfinished(&html[token_start..fed])?;
            next_count += next_count / 4;
        }
    }
    tokenizer.end();
    Ok(tokenizer.sink.builder.sink.finish())
}

/// The tokenizer does not show a tag before its end, so a long one's attributes are counted here.
fn check_unfinished(token: &str) -> Result<()> {
    let attribute =
        pattern!(r#"[^ \t\r\n\f/>=]+([ \t\r\n\f]*=[ \t\r\n\f]*("[^"]*"?|'[^']*'?|[^ \t\r\n\f>]*))?"#);
    let is_comment = token.trim_start_matches('<').starts_with(['!', '?']);
    check_attributes(if is_comment { 0 } else { attribute.find_iter(token).count() })
}

fn check_attributes(count: usize) -> Result<()> {
    limits::at_most("a tag's list of attributes", count, ATTRIBUTES)
}

/// The tree builder, with counts of its work.
struct CountingSink {
    builder: TreeBuilder<Handle, HtmlTreeSink>,
    has_advanced: Cell<bool>,
    tags: Cell<usize>,
    open: OpenElements,
    /// How many elements the parser has made that no tag asked for.
    repairs: Cell<usize>,
    most_attributes: Cell<usize>,
    /// Every further `<html>` or `<body>` adds its attributes to the first.
    root_attributes: Cell<usize>,
}

impl CountingSink {
    fn new() -> Self {
        Self {
            builder: TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), Default::default()),
            has_advanced: Cell::default(),
            tags: Cell::default(),
            open: OpenElements::default(),
            repairs: Cell::default(),
            most_attributes: Cell::default(),
            root_attributes: Cell::default(),
        }
    }

    fn nodes(&self) -> usize {
        self.builder.sink.0.borrow().tree.values().len()
    }

    fn check(&self) -> Result<()> {
        limits::at_most("the page's nesting of elements", self.open.0.get(), DEPTH)?;
        limits::at_most("the page's list of tags", self.tags.get(), TAGS)?;
        limits::at_most("the page's list of misnested tags", self.repairs.get(), REPAIRS)?;
        check_attributes(self.most_attributes.get().max(self.root_attributes.get()))
    }
}

impl TokenSink for CountingSink {
    type Handle = Handle;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Handle> {
        self.has_advanced.update(|earlier| earlier || !matches!(token, Token::ParseError(_)));
        if matches!(token, Token::TagToken(_) | Token::CommentToken(_)) {
            self.tags.update(|tags| tags + 1);
            self.open.0.set(0);
            self.builder.trace_handles(&self.open);
        }
        if let Token::TagToken(tag) = &token {
            self.most_attributes.update(|most| most.max(tag.attrs.len()));
            if matches!(&*tag.name, "html" | "body") {
                self.root_attributes.update(|sum| sum + tag.attrs.len());
            }
        }
        let before = self.nodes();
        let result = self.builder.process_token(token, line);
        self.repairs.update(|repairs| repairs + (self.nodes() - before).saturating_sub(1));
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Default)]
struct OpenElements(Cell<usize>);

impl Tracer for OpenElements {
    type Handle = Handle;

    fn trace_handle(&self, _: &Handle) {
        self.0.update(|count| count + 1);
    }
}
