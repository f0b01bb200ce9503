//! Rust source as a tree of tokens, with its comments and the white space before each.
//!
//! The token crates drop comments, and what the launcher depends on, every stack must build.

use kyku::{Error, Result};

/// Reading and writing recurse.
const MAX_DEPTH: usize = 128;

/// The white space before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    Line,
    BlankLine,
}

pub struct Node<'a> {
    pub gap: Gap,
    /// For a group, its opening bracket.
    pub text: &'a str,
    pub kind: Kind<'a>,
    pub start: usize,
    pub end: usize,
}

pub enum Kind<'a> {
    /// A word, a number or a quoted literal.
    Word,
    Punctuation,
    Comment,
    Group(Group<'a>),
}

pub struct Group<'a> {
    pub nodes: Vec<Node<'a>>,
    pub last_gap: Gap,
    pub closing: &'a str,
}

impl Node<'_> {
    pub fn is_line_comment(&self) -> bool {
        self.text.starts_with("//")
    }
}

pub fn ends_with_infra(nodes: &[Node<'_>]) -> bool {
    matches!(nodes, [.., name, bang] if name.text == "infra" && bang.text == "!")
}

/// Every token in order. Two marks that touch can be one operator, so that is kept too.
pub fn flattened<'a>(nodes: &[Node<'a>]) -> Vec<(&'a str, bool)> {
    let mut all = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        let is_mark = |it: &Node<'_>| {
            matches!(it.kind, Kind::Punctuation) && ![",", ";", ":", "=>"].contains(&it.text)
        };
        let follows_mark = position.checked_sub(1).is_some_and(|before| is_mark(&nodes[before]));
        all.push((node.text, follows_mark && is_mark(node) && node.gap == Gap::None));
        if let Kind::Group(group) = &node.kind {
            all.extend(flattened(&group.nodes));
            all.push((group.closing, false));
        }
    }
    all
}

pub fn parse(text: &str) -> Result<Vec<Node<'_>>> {
    let mut reader = Reader { text, at: 0 };
    let group = reader.group(0)?;
    match group.closing {
        "" => Ok(group.nodes),
        closing => Err(reader.error(reader.at, &format!("`{closing}` closes nothing"))),
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn error(&self, at: usize, what: &str) -> Error {
        let line = self.text[..at].matches('\n').count() + 1;
        Error::new(format!("on line {line}, {what}")).help("`cargo check` says more")
    }

    /// The tokens up to a closing bracket or the end.
    fn group(&mut self, depth: usize) -> Result<Group<'a>> {
        let mut nodes = Vec::new();
        loop {
            let gap = self.gap();
            let (start, rest) = (self.at, &self.text[self.at..]);
            let Some(first) = rest.chars().next() else {
                return Ok(Group { nodes, last_gap: gap, closing: "" });
            };
            let (length, kind) = token(rest, first)
                .ok_or_else(|| self.error(start, "a string or a comment never ends"))?;
            let text = &rest[..length];
            self.at += length;
            let kind = match first {
                ')' | ']' | '}' => return Ok(Group { nodes, last_gap: gap, closing: text }),
                '(' | '[' | '{' if depth == MAX_DEPTH => {
                    return Err(
                        self.error(start, &format!("brackets nest more than {MAX_DEPTH} deep"))
                    );
                }
                '(' | '[' | '{' => {
                    let inner = self.group(depth + 1)?;
                    if !["()", "[]", "{}"].contains(&format!("{text}{}", inner.closing).as_str()) {
                        return Err(self.error(start, &format!("`{text}` is not closed")));
                    }
                    Kind::Group(inner)
                }
                _ => kind,
            };
            nodes.push(Node { gap, text, kind, start, end: self.at });
        }
    }

    fn gap(&mut self) -> Gap {
        let rest = &self.text[self.at..];
        let space = &rest[..rest.len() - rest.trim_start().len()];
        self.at += space.len();
        match space.matches('\n').count() {
            0 if space.is_empty() => Gap::None,
            0 => Gap::Space,
            1 => Gap::Line,
            _ => Gap::BlankLine,
        }
    }
}

/// The length and the kind of the token that `text` starts with.
fn token(text: &str, first: char) -> Option<(usize, Kind<'static>)> {
    if text.starts_with("//") {
        return Some((text.lines().next()?.trim_end().len(), Kind::Comment));
    }
    if text.starts_with("/*") {
        return Some((block_comment(text)?, Kind::Comment));
    }
    let word = text.find(|mark: char| !mark.is_alphanumeric() && mark != '_').unwrap_or(text.len());
    let (prefix, rest) = text.split_at(word);
    let hashes = rest.len() - rest.trim_start_matches('#').len();
    if ["r", "br", "cr"].contains(&prefix) && rest[hashes..].starts_with('"') {
        let closing = format!("\"{}", &rest[..hashes]);
        return Some((
            word + hashes + 1 + rest[hashes + 1..].find(&closing)? + closing.len(),
            Kind::Word,
        ));
    }
    let mut marks = rest.chars();
    // A quote before a word with none after it starts a lifetime.
    let is_character = matches!(
        (marks.next(), marks.next(), marks.next()),
        (Some('\''), Some('\\'), _) | (Some('\''), _, Some('\''))
    );
    if ["", "b", "c"].contains(&prefix) && (rest.starts_with('"') || is_character) {
        return Some((word + quoted(rest)?, Kind::Word));
    }
    if word > 0 {
        return Some((word, Kind::Word));
    }
    let is_pair = text.starts_with("::") || text.starts_with("=>");
    Some((if is_pair { 2 } else { first.len_utf8() }, Kind::Punctuation))
}

fn quoted(text: &str) -> Option<usize> {
    let mut marks = text.char_indices();
    let (_, quote) = marks.next()?;
    while let Some((at, mark)) = marks.next() {
        if mark == quote {
            return Some(at + 1);
        }
        if mark == '\\' {
            marks.next();
        }
    }
    None
}

fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}
