//! A provider's descriptions as documentation. They are a stranger's text, and stay text.

use proc_macro2::TokenStream;
use quote::quote;

use crate::ast::Prose;

impl Prose {
    /// The doc attribute: `lead`, which is Markdown of our own, and then the description.
    pub fn doc(&self, lead: &str) -> TokenStream {
        let lines: Vec<_> = self.description.lines().map(escape).collect();
        let text = format!("{}\n\n{lead}", lines.join("\n"));
        let text = text.trim();
        quote!(#[doc = #text])
    }

    pub fn deprecated(&self) -> Option<TokenStream> {
        // rustdoc reads the note as Markdown and rustc prints it as it is, so it cannot be escaped.
        let plain = |mark| match mark {
            '[' | '<' => '(',
            ']' | '>' => ')',
            other => other,
        };
        let note: String = self.deprecation.as_ref()?.chars().map(plain).collect();
        Some(if note.is_empty() { quote!(#[deprecated]) } else { quote!(#[deprecated = #note]) })
    }
}

/// One line, in which only `code` is markup: no fence, link, list or HTML.
fn escape(line: &str) -> String {
    let pieces: Vec<_> = line.trim().split('`').collect();
    // Backticks that pair up, with none beside another, can only be spans of code.
    let inner = pieces.get(1..pieces.len() - 1).unwrap_or_default();
    let has_spans = pieces.len() % 2 == 1 && inner.iter().all(|piece| !piece.is_empty());
    let mut escaped = String::new();
    for (position, piece) in pieces.iter().enumerate() {
        if position > 0 {
            escaped.push_str(if has_spans { "`" } else { "\\`" });
        }
        for mark in piece.chars() {
            if mark.is_ascii_punctuation() && !(has_spans && position % 2 == 1) {
                escaped.push('\\');
            }
            escaped.push(mark);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spans_of_code_stay_markup() {
        assert_eq!(escape("Use `a[0]` or <b>"), r"Use `a[0]` or \<b\>");
        assert_eq!(escape("```rust"), r"\`\`\`rust");
        assert_eq!(escape("~~~"), r"\~\~\~");
        assert_eq!(escape("    indented [link]"), r"indented \[link\]");
        assert_eq!(escape("one ` alone <i>"), r"one \` alone \<i\>");
        assert_eq!(escape(r"a\`<b>`"), r"a\\`<b>`");
    }
}
