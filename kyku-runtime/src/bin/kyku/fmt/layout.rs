//! The white space between the tokens of an `infra!`.
//!
//! Braces and brackets stay on one line if they were written so, and fit. Otherwise each field, item
//! or statement gets a line. Inside an expression, the author's line breaks stay.

use super::tokens::{Gap, Group, Kind, Node, ends_with_infra};

const WIDTH: usize = 100;
const INDENT: &str = "    ";

/// Adds the macro's braces to `text`, whose last line says how far in they are.
pub fn write(text: &mut String, braces: &Node<'_>, line_end: &str) {
    Writer { text, line_end }.node(braces, true, 0);
}

struct Writer<'a> {
    text: &'a mut String,
    line_end: &'a str,
}

impl Writer<'_> {
    fn line(&self) -> &str {
        self.text.rsplit('\n').next().unwrap_or_default()
    }

    fn break_line(&mut self, gap: Gap, indent: &str) {
        *self.text += &self.line_end.repeat(if gap == Gap::BlankLine { 2 } else { 1 });
        *self.text += indent;
    }

    /// `trailing` is the width of what follows it on its line.
    fn node(&mut self, node: &Node<'_>, is_macro: bool, trailing: usize) {
        let Kind::Group(group) = &node.kind else {
            *self.text += node.text;
            return;
        };
        let room = WIDTH.saturating_sub(self.line().chars().count() + trailing);
        // A line of its own would not help an index, nor a tuple in a table.
        let is_called =
            self.text.ends_with(|mark: char| mark.is_alphanumeric() || "_!".contains(mark));
        let has_braces = group.nodes.iter().any(|it| it.text == "{");
        let is_atomic = group.nodes.is_empty()
            || (!has_braces && node.text == "[" && group.nodes.len() == 1)
            || (!has_braces && node.text == "(" && !is_called);
        if let Some(flat) = flat(node).filter(|flat| is_atomic || flat.chars().count() <= room) {
            *self.text += &flat;
            return;
        }
        let line = self.line();
        let outer = line[..line.len() - line.trim_start().len()].to_owned();
        *self.text += node.text;
        let header = if is_macro { header(&group.nodes) } else { 0 };
        if is_hugging(node.text, group, header) {
            self.hugging(node.text, group, &outer, trailing);
        } else {
            self.spread(node.text, group, is_macro, &outer);
        }
        *self.text += group.closing;
    }

    /// Its content starts on the line of its bracket, and ends on that of the other.
    fn hugging(&mut self, opening: &str, group: &Group<'_>, outer: &str, trailing: usize) {
        let padding = if opening == "{" { " " } else { "" };
        *self.text += padding;
        for (position, node) in group.nodes.iter().enumerate() {
            match gap(&group.nodes, position) {
                _ if position == 0 => {}
                Gap::None => {}
                Gap::Space => self.text.push(' '),
                gap => self.break_line(gap, &format!("{outer}{INDENT}")),
            }
            let is_last = position + 1 == group.nodes.len();
            let rest = if is_last {
                padding.len() + 1 + trailing
            } else {
                following(&group.nodes, position)
            };
            self.node(node, ends_with_infra(&group.nodes[..position]), rest);
        }
        *self.text += padding;
    }

    /// Its content is on the lines below its bracket, but for the macro's `scope =>`.
    fn spread(&mut self, opening: &str, group: &Group<'_>, is_macro: bool, outer: &str) {
        let header = if is_macro { header(&group.nodes) } else { 0 };
        let arrow = group.nodes.iter().position(|node| is_macro && node.text == "=>");
        let (nodes, indent) = (&group.nodes, format!("{outer}{INDENT}"));
        for (position, node) in nodes.iter().enumerate() {
            let mut gap = gap(nodes, position);
            let is_remark = matches!(node.kind, Kind::Comment) && gap < Gap::Line;
            if position == header && !is_remark {
                gap = Gap::Line;
            } else if position == 0 {
                gap = Gap::Space;
            } else if position > header && !is_remark && starts_entry(opening, nodes, position) {
                gap = gap.max(Gap::Line);
            }
            match gap {
                Gap::None => {}
                Gap::Space => self.text.push(' '),
                gap if position > header && continues(nodes, position, arrow) => {
                    self.break_line(gap, &format!("{indent}{INDENT}"));
                }
                gap => self.break_line(gap, &indent),
            }
            self.node(node, ends_with_infra(&nodes[..position]), following(nodes, position));
        }
        self.break_line(Gap::Line, outer);
    }
}

/// The node on one line, unless it was written on several.
fn flat(node: &Node<'_>) -> Option<String> {
    let Kind::Group(group) = &node.kind else {
        return (!node.text.contains('\n') && !node.is_line_comment())
            .then(|| node.text.to_owned());
    };
    if !group.nodes.is_empty() && group.last_gap >= Gap::Line {
        return None;
    }
    let mut inner = String::new();
    for (position, node) in group.nodes.iter().enumerate() {
        match gap(&group.nodes, position) {
            Gap::Line | Gap::BlankLine => return None,
            Gap::Space if position > 0 => inner.push(' '),
            Gap::Space | Gap::None => {}
        }
        inner += &flat(node)?;
    }
    let padding = if node.text == "{" && !inner.is_empty() { " " } else { "" };
    Some(format!("{}{padding}{inner}{padding}{}", node.text, group.closing))
}

/// The white space that belongs before a node, short of the breaks that its group adds.
fn gap(nodes: &[Node<'_>], position: usize) -> Gap {
    let node = &nodes[position];
    let Some(before) = position.checked_sub(1).map(|before| &nodes[before]) else {
        return node.gap;
    };
    if before.is_line_comment() {
        return node.gap.max(Gap::Line);
    }
    let follows_word = matches!(before.kind, Kind::Word);
    match (before.text, node.text) {
        (_, "," | ";") => Gap::None,
        (_, ":") if follows_word => Gap::None,
        ("," | ";" | ":" | "=>", _) | (_, "=>") => node.gap.max(Gap::Space),
        (_, "{") if follows_word || matches!(before.kind, Kind::Group(_)) => {
            node.gap.max(Gap::Space)
        }
        _ if matches!(node.kind, Kind::Comment) => node.gap.max(Gap::Space),
        // An `=` beside another mark is part of an operator.
        (_, "=") if follows_word && nodes.get(position + 1).is_none_or(|next| next.text != "=") => {
            node.gap.max(Gap::Space)
        }
        ("=", _)
            if position > 1
                && matches!(nodes[position - 2].kind, Kind::Word)
                && !matches!(node.kind, Kind::Punctuation) =>
        {
            node.gap.max(Gap::Space)
        }
        _ => node.gap,
    }
}

/// The width of the comma, the semicolon or the brace that ends a node's line.
fn following(nodes: &[Node<'_>], position: usize) -> usize {
    match nodes.get(position + 1).map(|next| next.text) {
        Some("," | ";") => 1,
        Some("{") => 2,
        _ => 0,
    }
}

/// How many tokens `scope =>` has, if that is on the macro's own line.
fn header(nodes: &[Node<'_>]) -> usize {
    let arrow = nodes.iter().position(|node| node.text == "=>");
    arrow
        .filter(|_| nodes[0].gap < Gap::Line && !nodes[0].is_line_comment())
        .map_or(0, |arrow| arrow + 1)
}

/// Whether it was written with no line break at either end, around what can take the breaks itself.
fn is_hugging(opening: &str, group: &Group<'_>, header: usize) -> bool {
    let nodes = &group.nodes[header..];
    let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else { return false };
    if first.gap >= Gap::Line || group.last_gap >= Gap::Line || last.is_line_comment() {
        return false;
    }
    let is_one_expression = nodes.iter().all(|node| ![",", ";"].contains(&node.text));
    let ends_in_group = is_one_expression && matches!(last.kind, Kind::Group(_));
    match opening {
        "(" => is_one_expression || last.text == "{",
        "[" => ends_in_group,
        _ => header > 0 && ends_in_group,
    }
}

/// Whether a field, an item or a statement starts here.
fn starts_entry(opening: &str, nodes: &[Node<'_>], position: usize) -> bool {
    match (nodes[position - 1].text, opening) {
        (";", "{") => true,
        // Other commas in braces are those of a closure or of a type.
        (",", "{") => nodes.get(position + 1).is_none_or(|next| [":", ","].contains(&next.text)),
        (",", "[" | "(") => true,
        _ => false,
    }
}

/// Whether the line that starts here goes on with the expression of the line before. `arrow` is
/// the position of the `=>` after the macro's scope.
fn continues(nodes: &[Node<'_>], position: usize, arrow: Option<usize>) -> bool {
    let is_code = |node: &&Node<'_>| !matches!(node.kind, Kind::Comment);
    let Some(before) = nodes[..position].iter().rposition(|node| is_code(&node)) else {
        return false;
    };
    let next = nodes[position..].iter().find(is_code).map(|node| node.text);
    let is_attribute = before > 0 && nodes[before - 1].text == "#";
    match (nodes[before].text, next) {
        (_, Some("." | "?")) => true,
        ("," | ";" | "{", _) | (_, None | Some("{" | "else")) => false,
        _ => !is_attribute && Some(before) != arrow,
    }
}
