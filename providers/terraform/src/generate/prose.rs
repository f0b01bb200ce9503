//! A provider's descriptions as lines of source. The macro makes them safe as Markdown.

const WIDTH: usize = 88;

/// The text in lines that a comment can hold, with one empty line between paragraphs.
pub(super) fn lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for written in text.lines() {
        let (written, mut line) = (one_line(written), String::new());
        if written.is_empty() && lines.last().is_none_or(String::is_empty) {
            continue;
        }
        for word in written.split(' ') {
            // A break inside `code` would make its backticks plain text.
            let may_break = !line.is_empty() && line.matches('`').count().is_multiple_of(2);
            if line.len() + word.len() >= WIDTH && may_break {
                lines.push(std::mem::take(&mut line));
            }
            if !line.is_empty() {
                line.push(' ');
            }
            line.push_str(word);
        }
        lines.push(line);
    }
    lines.pop_if(|last| last.is_empty());
    lines
}

/// The words of the text, less the marks that control a terminal, hide text or reorder it.
pub(super) fn one_line(text: &str) -> String {
    let is_hidden = |mark: char| {
        mark.is_control()
            || matches!(mark, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let words = text.split_whitespace().map(|word| word.replace(is_hidden, ""));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A string literal. Its escapes are spelt here, as those of `{:?}` vary with Rust's Unicode tables.
pub(super) fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for mark in text.chars() {
        match mark {
            '\'' => literal.push(mark),
            other => literal.extend(other.escape_default()),
        }
    }
    literal + "\""
}
