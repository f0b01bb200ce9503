//! One `.tf` file, reduced to what a conversion asks of it. Nothing is evaluated here.

use std::collections::BTreeMap;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, ObjectKey, TraversalOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::Element;
use hcl_edit::visit::{Visit, visit_expr};
use kyku::{Error, Json, Result};

/// The parser recurses.
const MAX_DEPTH: usize = 64;

/// An expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Literal(Json),
    List(Vec<Term>),
    Object(BTreeMap<String, Term>),
    /// A name and the steps after it, such as `aws_vpc.main.id`.
    Path(Vec<String>),
    Template(Vec<Term>),
    /// Anything else, with what it is made from.
    Other(Vec<Term>),
}

/// A block, or a whole file.
#[derive(Clone, Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub line: usize,
    /// Each with its line.
    pub attributes: BTreeMap<String, (usize, Term)>,
    pub blocks: Vec<Block>,
}

/// What `each` and the iterators of `dynamic` blocks go through.
type Iterators = BTreeMap<String, Term>;

pub fn parse(text: &str) -> Result<Block> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut depth = 0_usize;
    for byte in text.bytes() {
        match byte {
            b'{' | b'[' | b'(' if depth == MAX_DEPTH => {
                return Err(Error::new(format!("it nests more than {MAX_DEPTH} deep")));
            }
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    // The parser's own message quotes the line, which may hold a secret.
    let body = hcl_edit::parser::parse_body(&text)
        .map_err(|error| Error::new(format!("line {} is not HCL", error.location().line())))?;
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    Ok(Reader { line_ends }.body(&body, &Iterators::new()))
}

struct Reader {
    line_ends: Vec<usize>,
}

impl Reader {
    fn line(&self, it: &impl Span) -> usize {
        let start = it.span().unwrap_or_default().start;
        self.line_ends.partition_point(|end| *end < start) + 1
    }

    fn body(&self, body: &structure::Body, iterators: &Iterators) -> Block {
        let mut block = Block::default();
        for structure in body.iter() {
            match structure {
                Structure::Attribute(it) => {
                    let entry = (self.line(it), term(&it.value, iterators));
                    block.attributes.insert(it.key.as_str().to_owned(), entry);
                }
                Structure::Block(it) => block.blocks.push(self.block(it, iterators)),
            }
        }
        block
    }

    /// A `dynamic` block becomes the block that it repeats.
    fn block(&self, block: &structure::Block, iterators: &Iterators) -> Block {
        let labels: Vec<_> = block.labels.iter().map(|label| label.as_str().to_owned()).collect();
        let (kind, line) = (block.ident.as_str().to_owned(), self.line(block));
        let attribute = |name| block.body.get_attribute(name).map(|it| term(&it.value, iterators));
        let mut inner = iterators.clone();
        if let ("dynamic", [repeated]) = (kind.as_str(), &labels[..]) {
            let iterator = match attribute("iterator") {
                Some(Term::Path(name)) => name.concat(),
                _ => repeated.clone(),
            };
            inner.extend(attribute("for_each").map(|all| (iterator, all)));
            let content = block.body.get_blocks("content").next();
            let content = content.map(|it| self.body(&it.body, &inner)).unwrap_or_default();
            return Block { kind: repeated.clone(), line, ..content };
        }
        inner.extend(attribute("for_each").map(|all| ("each".to_owned(), all)));
        Block { kind, labels, line, ..self.body(&block.body, &inner) }
    }
}

impl Block {
    pub fn attribute(&self, name: &str) -> Option<&Term> {
        self.attributes.get(name).map(|(_, term)| term)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.attribute(name)? {
            Term::Literal(json) => json.as_str(),
            _ => None,
        }
    }

    pub fn inner<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// All of it as an object, in which the blocks of each kind are a list.
    pub fn term(&self) -> Term {
        let attributes =
            self.attributes.iter().map(|(name, (_, term))| (name.clone(), term.clone()));
        let mut entries: BTreeMap<_, _> = attributes.collect();
        for block in &self.blocks {
            if let Term::List(items) =
                entries.entry(block.kind.clone()).or_insert(Term::List(Vec::new()))
            {
                items.push(block.term());
            }
        }
        Term::Object(entries)
    }
}

impl Term {
    /// Calls `visit` with it and with all that it holds.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        visit(self);
        match self {
            Self::List(inner) | Self::Template(inner) | Self::Other(inner) => {
                inner.iter().for_each(|term| term.walk(visit));
            }
            Self::Object(entries) => entries.values().for_each(|term| term.walk(visit)),
            Self::Literal(_) | Self::Path(_) => {}
        }
    }
}

fn term(expression: &Expression, iterators: &Iterators) -> Term {
    let inner = |expression| term(expression, iterators);
    let path = |steps: Vec<String>| match steps.first().and_then(|first| iterators.get(first)) {
        Some(all) => Term::Other(vec![all.clone(), Term::Path(steps)]),
        None => Term::Path(steps),
    };
    let template = |elements: &mut dyn Iterator<Item = &Element>| {
        let each = elements.map(|element| match element {
            Element::Literal(text) => Some(Term::Literal(text.as_str().into())),
            Element::Interpolation(it) => Some(term(&it.expr, iterators)),
            Element::Directive(_) => None,
        });
        each.collect::<Option<_>>().map(Term::Template)
    };
    let known = match expression {
        Expression::Null(_) => Some(Term::Literal(Json::Null)),
        Expression::Bool(flag) => Some(Term::Literal((**flag).into())),
        Expression::Number(number) => number.value().to_string().parse().ok().map(Term::Literal),
        Expression::String(text) => Some(Term::Literal(text.as_str().into())),
        Expression::Array(items) => Some(Term::List(items.iter().map(inner).collect())),
        Expression::Object(entries) => {
            let each = entries.iter().map(|(key, value)| match key {
                ObjectKey::Ident(key) => Some((key.as_str().to_owned(), inner(value.expr()))),
                ObjectKey::Expression(key) => Some((key.as_str()?.to_owned(), inner(value.expr()))),
            });
            each.collect::<Option<_>>().map(Term::Object)
        }
        Expression::StringTemplate(it) => template(&mut it.iter()),
        Expression::HeredocTemplate(it) => template(&mut it.template.iter()),
        Expression::Parenthesis(it) => Some(inner(it.inner())),
        Expression::Variable(name) => Some(path(vec![name.as_str().to_owned()])),
        Expression::Traversal(it) => {
            let mut steps = vec![
                it.expr.as_variable().map(|name| name.as_str().to_owned()).unwrap_or_default(),
            ];
            let mut others =
                Vec::from_iter(it.expr.as_variable().is_none().then(|| inner(&it.expr)));
            for operator in &it.operators {
                match operator.value() {
                    TraversalOperator::GetAttr(name) => steps.push(name.as_str().to_owned()),
                    TraversalOperator::LegacyIndex(index) => steps.push(index.value().to_string()),
                    TraversalOperator::Index(index) => match inner(index) {
                        Term::Literal(key) => steps.push(kyku::__private::Expr::text_of(&key)),
                        computed => others.push(computed),
                    },
                    TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                        others.push(Term::Other(Vec::new()));
                    }
                }
            }
            Some(if others.is_empty() {
                path(steps)
            } else {
                Term::Other([others, vec![path(steps)]].concat())
            })
        }
        // The text has the shape of its argument.
        Expression::FuncCall(call) if call.name.name.as_str() == "jsonencode" => {
            call.args.iter().next().map(inner)
        }
        _ => None,
    };
    known.unwrap_or_else(|| {
        let mut parts = Parts { iterators, found: Vec::new() };
        visit_expr(&mut parts, expression);
        Term::Other(parts.found)
    })
}

/// The expressions that stand directly in another.
struct Parts<'a> {
    iterators: &'a Iterators,
    found: Vec<Term>,
}

impl Visit for Parts<'_> {
    fn visit_expr(&mut self, expression: &Expression) {
        self.found.push(term(expression, self.iterators));
    }
}
