//! A value as the Rust will give it.

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    /// `Secret::stored` of this name.
    Stored(Box<Expr>),
    /// Text for a field that takes a number, which the provider converts: a secret, or many digits.
    Untyped(Box<Expr>),
    /// An attribute of another object.
    Reference {
        group: usize,
        /// Which of the group's, if it has several.
        key: Option<Box<Expr>>,
        /// The fields and calls that lead to it.
        path: String,
    },
    /// `interpolate!` of these pieces.
    Template(Vec<Expr>),
    /// `kyku::json!`.
    Json(Box<Expr>),
    List(Vec<Expr>),
    /// Braces. Each key is as it is written.
    Fields(Vec<(String, Expr)>),
    /// A loop's variable.
    Variable(String),
    /// A loop's key, with text around it.
    Keyed {
        before: String,
        variable: String,
        after: String,
    },
}

impl Expr {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// Calls `visit` with it and with all that it holds.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Self::Stored(inner) | Self::Untyped(inner) | Self::Json(inner) => inner.walk(visit),
            Self::Reference { key, .. } => key.iter().for_each(|key| key.walk(visit)),
            Self::Template(items) | Self::List(items) => {
                items.iter().for_each(|item| item.walk(visit))
            }
            Self::Fields(fields) => fields.iter().for_each(|(_, value)| value.walk(visit)),
            _ => {}
        }
    }

    /// The groups that it refers to, once for each reference.
    pub fn groups(&self) -> Vec<usize> {
        let mut groups = Vec::new();
        self.walk(&mut |expr| {
            if let Self::Reference { group, .. } = expr {
                groups.push(*group);
            }
        });
        groups
    }
}
