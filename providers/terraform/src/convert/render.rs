//! An expression as Rust. Whatever came from state is written as a string literal, and stays text.

use std::collections::BTreeMap;

use super::expr::Expr;

const WIDTH: usize = 100;
pub const INDENT: &str = "    ";

/// How a function's body reaches the handles of other groups.
pub struct Renderer<'a> {
    /// The variable or field of each group that is referred to, and whether its keys are numbers.
    pub handles: &'a BTreeMap<usize, (String, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `infra!` and `configure!`.
    Infra,
    Json,
    /// `kyku::value!`.
    Value,
}

impl Renderer<'_> {
    /// `before` and `after` are the rest of its first and last line, which are at `depth`.
    pub fn statement(
        &self,
        depth: usize,
        before: &str,
        expr: &Expr,
        after: &str,
        syntax: Syntax,
    ) -> String {
        let used = depth * INDENT.len() + before.len() + after.len();
        format!(
            "{}{before}{}{after}\n",
            INDENT.repeat(depth),
            self.laid_out(expr, depth, used, syntax)
        )
    }

    /// On one line if it fits beside the `used` columns, and otherwise with a line for each part.
    fn laid_out(&self, expr: &Expr, depth: usize, used: usize, syntax: Syntax) -> String {
        let flat = self.flat(expr, syntax);
        // rustfmt lays out a list in a macro's parentheses itself.
        let is_left = syntax == Syntax::Value && matches!(expr, Expr::List(_));
        if is_left || (used + flat.chars().count() <= WIDTH && !flat.contains('\n')) {
            return flat;
        }
        let outer = INDENT.repeat(depth);
        match expr {
            Expr::Fields(fields) if !fields.is_empty() => {
                let each =
                    fields.iter().map(|(key, value)| match is_shorthand(key, value, syntax) {
                        true => format!("{outer}{INDENT}{key},\n"),
                        false => self.statement(depth + 1, &format!("{key}: "), value, ",", syntax),
                    });
                format!("{{\n{}{outer}}}", each.collect::<String>())
            }
            Expr::List(items) => match &items[..] {
                [] => flat,
                [only @ Expr::Fields(_)] => {
                    format!("[{}]", self.laid_out(only, depth, WIDTH, syntax))
                }
                _ => {
                    let each =
                        items.iter().map(|item| self.statement(depth + 1, "", item, ",", syntax));
                    format!("[\n{}{outer}]", each.collect::<String>())
                }
            },
            Expr::Json(inner) => {
                format!("kyku::json!({})", self.laid_out(inner, depth, WIDTH, Syntax::Json))
            }
            _ => flat,
        }
    }

    pub fn flat(&self, expr: &Expr, syntax: Syntax) -> String {
        match expr {
            Expr::Null if syntax == Syntax::Json => "null".to_owned(),
            Expr::Null => "kyku::Json::Null".to_owned(),
            Expr::Bool(flag) => flag.to_string(),
            Expr::Integer(number) if i32::try_from(*number).is_ok() => number.to_string(),
            Expr::Integer(number) if i64::try_from(*number).is_ok() => format!("{number}_i64"),
            Expr::Integer(number) => format!("{number}_u64"),
            Expr::Float(number) => format!("{number:?}"),
            Expr::Text(text) => literal(text),
            Expr::Stored(name) => format!("Secret::stored({})", self.flat(name, syntax)),
            Expr::Untyped(inner) if matches!(**inner, Expr::Stored(_)) => {
                format!("{}.map(kyku::Json::String)", self.flat(inner, syntax))
            }
            Expr::Untyped(inner) => format!("kyku::Json::from({})", self.flat(inner, syntax)),
            Expr::Reference { .. } if syntax == Syntax::Value => self.place(expr),
            Expr::Reference { .. } => format!("&{}", self.place(expr)),
            Expr::Template(pieces) => self.template(pieces),
            Expr::Json(inner) => format!("kyku::json!({})", self.flat(inner, Syntax::Json)),
            Expr::List(items) => {
                format!(
                    "[{}]",
                    items.iter().map(|it| self.flat(it, syntax)).collect::<Vec<_>>().join(", ")
                )
            }
            Expr::Fields(fields) if fields.is_empty() => "{}".to_owned(),
            Expr::Fields(fields) => {
                let each = fields.iter().map(|(key, value)| {
                    match is_shorthand(key, value, syntax) && fields.len() > 1 {
                        true => key.clone(),
                        false => format!("{key}: {}", self.flat(value, syntax)),
                    }
                });
                format!("{{ {} }}", each.collect::<Vec<_>>().join(", "))
            }
            Expr::Variable(name) => name.clone(),
            Expr::Keyed { before, variable, after } => {
                format!(
                    "format!({})",
                    literal(&format!("{}{{{variable}}}{}", braced(before), braced(after)))
                )
            }
        }
    }

    /// The attribute that a reference names, with no `&`.
    fn place(&self, reference: &Expr) -> String {
        let Expr::Reference { group, key, path } = reference else {
            return self.flat(reference, Syntax::Infra);
        };
        let (handle, is_counted) = self.handles.get(group).cloned().unwrap_or_default();
        let borrow = if is_counted { "&" } else { "" };
        let key = key.as_ref().map(|key| format!("[{borrow}{}]", self.flat(key, Syntax::Infra)));
        format!("{handle}{}{path}", key.unwrap_or_default())
    }

    fn template(&self, pieces: &[Expr]) -> String {
        let (mut template, mut arguments) = (String::new(), String::new());
        for piece in pieces {
            match piece {
                Expr::Text(text) => template += &braced(text),
                Expr::Keyed { before, variable, after } => {
                    template += &format!("{}{{{variable}}}{}", braced(before), braced(after));
                }
                hole => {
                    let place = self.place(hole);
                    if place.chars().all(|mark| mark.is_ascii_alphanumeric() || "_.".contains(mark))
                    {
                        template += &format!("{{{place}}}");
                    } else {
                        template += "{}";
                        arguments += &format!(", {place}");
                    }
                }
            }
        }
        format!("interpolate!({}{arguments})", literal(&template))
    }
}

fn is_shorthand(key: &str, value: &Expr, syntax: Syntax) -> bool {
    syntax == Syntax::Infra && matches!(value, Expr::Variable(name) if name == key)
}

fn braced(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// Text of several lines stays readable, as a raw string, unless it has something that must be escaped.
pub fn literal(text: &str) -> String {
    let is_plain =
        |mark: char| mark == '\n' || "\"'\\".contains(mark) || mark.escape_debug().len() == 1;
    if text.matches('\n').count() < 2 || !text.chars().all(is_plain) {
        return format!("{text:?}");
    }
    let mut hashes = String::new();
    while text.contains(&format!("\"{hashes}")) {
        hashes.push('#');
    }
    if hashes.len() > 8 { format!("{text:?}") } else { format!("r{hashes}\"{text}\"{hashes}") }
}
