//! The resources and their dependencies, as Mermaid or DOT.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::Serialize;

use super::plan::symbol;
use super::text::plain;
use crate::plan::Action;
use crate::program::Program;
use crate::report::Report;

#[derive(Serialize)]
pub struct Graph {
    resources: Vec<Vertex>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Vertex {
    id: String,
    #[serde(rename = "type")]
    type_name: String,
    action: Option<Action>,
    depends_on: BTreeSet<String>,
}

impl Graph {
    pub fn new(program: &Program, report: Option<&Report>) -> Self {
        let mut vertices = BTreeMap::new();
        let vertex = |id: &str, type_name: &str| Vertex {
            id: id.to_owned(),
            type_name: type_name.to_owned(),
            action: None,
            depends_on: BTreeSet::new(),
        };
        for node in &program.nodes {
            let owner = program.owner(node);
            let needed = node
                .needs
                .parts
                .iter()
                .filter(|part| part.resource != owner.id)
                .map(|part| part.resource.to_string());
            vertices
                .entry(owner.id.as_str())
                .or_insert_with(|| vertex(owner.id.as_str(), owner.info.name))
                .depends_on
                .extend(needed);
        }
        for change in report.iter().flat_map(|report| &report.changes) {
            vertices
                .entry(&change.id)
                .or_insert_with(|| vertex(&change.id, &change.type_name))
                .action = Some(change.action);
        }
        Self { resources: vertices.into_values().collect() }
    }

    /// Each resource's number and those of its dependencies. Ids appear only inside labels.
    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let number = |id: &String| self.resources.binary_search_by(|vertex| vertex.id.cmp(id)).ok();
        self.resources.iter().enumerate().flat_map(move |(from, vertex)| {
            vertex.depends_on.iter().filter_map(number).map(move |to| (from, to))
        })
    }

    pub fn mermaid(&self) -> String {
        let mut text = "flowchart BT\n".to_owned();
        for (number, vertex) in self.resources.iter().enumerate() {
            let entity = |c: char| {
                if c.is_alphanumeric() || " -/+~=.()".contains(c) {
                    c.to_string()
                } else {
                    format!("#{};", u32::from(c))
                }
            };
            let _ = writeln!(
                text,
                "    n{number}[\"{}\"]",
                vertex.label().chars().map(entity).collect::<String>()
            );
            if let Some(action) = vertex.action {
                let _ = writeln!(
                    text,
                    "    style n{number} stroke:{},stroke-width:3px",
                    colour(action)
                );
            }
        }
        for (from, to) in self.edges() {
            let _ = writeln!(text, "    n{from} --> n{to}");
        }
        text
    }

    pub fn dot(&self) -> String {
        let mut text = "digraph stack {\n    rankdir=BT;\n    node [shape=box];\n".to_owned();
        for (number, vertex) in self.resources.iter().enumerate() {
            let label =
                vertex.label().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            let style = vertex
                .action
                .map(|action| format!(", color=\"{}\", penwidth=3", colour(action)))
                .unwrap_or_default();
            let _ = writeln!(text, "    n{number} [label=\"{label}\"{style}];");
        }
        for (from, to) in self.edges() {
            let _ = writeln!(text, "    n{from} -> n{to};");
        }
        text + "}\n"
    }
}

impl Vertex {
    fn label(&self) -> String {
        let mark = self.action.map(|action| format!("({}) ", symbol(action).0)).unwrap_or_default();
        plain(&format!("{mark}{} ({})", self.id, self.type_name))
    }
}

fn colour(action: Action) -> &'static str {
    match action {
        Action::Create => "#2da44e",
        Action::Update => "#bf8700",
        Action::Replace | Action::Delete => "#cf222e",
        _ => "#0969da",
    }
}
