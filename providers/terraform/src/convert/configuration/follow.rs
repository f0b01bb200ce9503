//! Following a name through variables, locals and modules' outputs.

use std::collections::BTreeSet;

use kyku::__private::Expr;
use kyku::Json;
use kyku::tfstate::TERRAFORM_DATA;

use super::Configuration;
use crate::convert::hcl::Term;

/// How many names one value may go through. It ends a cycle, and a value that doubles at each step.
const MAX_STEPS: usize = 1000;

/// All that an expression may take its value from.
#[derive(Default)]
pub struct Mentions {
    /// The addresses of resources' blocks.
    pub blocks: BTreeSet<String>,
    /// Each word of each path on the way, among which are the attributes that it reads.
    pub words: BTreeSet<String>,
}

/// The value of an expression that has only literals behind it.
#[derive(Default)]
pub struct Known {
    pub value: Json,
    pub is_sensitive: bool,
    /// The root's variables that were taken at their defaults.
    pub defaults: BTreeSet<String>,
}

impl Configuration {
    pub fn mentions(&self, module: &[String], terms: &[&Term]) -> Mentions {
        let mut found = Mentions::default();
        let mut open: Vec<_> = terms.iter().map(|term| (module.to_vec(), *term)).collect();
        let mut seen = BTreeSet::new();
        while let Some((module, term)) = open.pop() {
            let mut paths = Vec::new();
            term.walk(&mut |term| {
                if let Term::Path(path) = term {
                    paths.push(path);
                }
            });
            for path in paths.into_iter().filter(|path| seen.insert((module.clone(), *path))) {
                found.words.extend(path.iter().cloned());
                let length = if path.first().is_some_and(|first| first == "data") { 3 } else { 2 };
                let name = path.iter().take(length).cloned().collect::<Vec<_>>().join(".");
                if self
                    .block(&module, &name)
                    .is_some_and(|it| ["resource", "data"].contains(&&*it.block.kind))
                {
                    let outer: String =
                        module.iter().map(|name| format!("module.{name}.")).collect();
                    found.blocks.insert(outer + &name);
                }
                open.extend(self.sources(&module, path));
            }
        }
        found
    }

    /// The expressions that a path stands for, each with its module.
    fn sources(&self, module: &[String], path: &[String]) -> Vec<(Vec<String>, &Term)> {
        let attribute = |module: &[String], block: &str, name: &str| {
            Some((module.to_vec(), self.block(module, block)?.block.attribute(name)?))
        };
        let [first, name, rest @ ..] = path else { return Vec::new() };
        match (first.as_str(), module) {
            ("var", [outer @ .., call]) => {
                Vec::from_iter(attribute(outer, &format!("module.{call}"), name))
            }
            ("local", _) => {
                let local = self.modules.get(module).and_then(|it| it.locals.get(name));
                Vec::from_iter(local.map(|term| (module.to_vec(), term)))
            }
            (TERRAFORM_DATA, _) => {
                Vec::from_iter(attribute(module, &format!("{first}.{name}"), "input"))
            }
            ("module", _) => {
                let inner = [module, std::slice::from_ref(name)].concat();
                let output = |name: &String| attribute(&inner, &format!("output.{name}"), "value");
                if let Some(named) = rest.iter().find_map(output) {
                    return vec![named];
                }
                let blocks = self.modules.get(&inner).into_iter().flat_map(|it| it.blocks.keys());
                blocks
                    .filter(|it| it.starts_with("output."))
                    .filter_map(|it| attribute(&inner, it, "value"))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn evaluate(&self, module: &[String], term: &Term) -> Option<Known> {
        let mut evaluation = Evaluation { configuration: self, known: Known::default(), steps: 0 };
        let value = evaluation.value(module, term, 0)?;
        Some(Known { value, ..evaluation.known })
    }
}

struct Evaluation<'a> {
    configuration: &'a Configuration,
    known: Known,
    steps: usize,
}

impl Evaluation<'_> {
    fn value(&mut self, module: &[String], term: &Term, depth: usize) -> Option<Json> {
        self.steps += 1;
        if self.steps > MAX_STEPS || depth > kyku::data::MAX_DEPTH {
            return None;
        }
        let mut inner = |term| self.value(module, term, depth + 1);
        match term {
            Term::Literal(json) => Some(json.clone()),
            Term::List(items) => items.iter().map(inner).collect(),
            Term::Object(entries) => {
                entries.iter().map(|(key, it)| Some((key.clone(), inner(it)?))).collect()
            }
            Term::Template(pieces) => pieces
                .iter()
                .map(|it| Some(Expr::text_of(&inner(it)?)))
                .collect::<Option<String>>()
                .map(Json::from),
            Term::Path(path) => {
                let whole = self.named(module, path.get(..2)?, depth + 1)?;
                path.iter().skip(2).try_fold(whole, |json, step| match step.parse::<usize>() {
                    Ok(index) if json.is_array() => json.get(index).cloned(),
                    _ => json.get(step).cloned(),
                })
            }
            Term::Other(_) => None,
        }
    }

    fn named(&mut self, module: &[String], path: &[String], depth: usize) -> Option<Json> {
        let configuration = self.configuration;
        let [first, name] = path else { return None };
        let variable = configuration.block(module, &path.join(".")).filter(|_| first == "var");
        if variable.is_none() && first != "local" {
            return None;
        }
        self.known.is_sensitive |= variable.and_then(|it| it.block.attribute("sensitive"))
            == Some(&Term::Literal(true.into()));
        if let Some((module, term)) = configuration.sources(module, path).pop() {
            return self.value(&module, term, depth);
        }
        let input = configuration.inputs.get(name).filter(|_| module.is_empty());
        if input.is_none() && module.is_empty() {
            self.known.defaults.insert(name.clone());
        }
        self.value(module, input.or(variable?.block.attribute("default"))?, depth)
    }
}
