//! The crate's files: one for each Terraform module, and `main.rs`.
//!
//! A module is a function, which returns the handles that later ones use. Terraform's modules may
//! depend on each other both ways, so a module whose turn comes twice has a second function.

mod block;
mod names;

use std::collections::{BTreeMap, BTreeSet};

use names::Names;
pub use names::identifier;

use super::Notes;
use super::declare::Declared;
use super::expr::Expr;
use super::groups::Groups;
use super::render::{INDENT, Renderer, Syntax, literal};
use crate::generate::module_name;

/// rustc takes longer over one large function than over several small ones.
const MOST_DECLARATIONS: usize = 60;

pub struct Source {
    pub files: BTreeMap<String, String>,
    /// Each block's Rust, by its address.
    pub by_block: BTreeMap<String, String>,
    pub loops: usize,
}

/// One function: a run of groups of one module.
struct Function {
    file: String,
    /// Empty for a file's first, and then `_2` and so on.
    suffix: String,
    /// What `main.rs` and other functions call its result.
    variable: String,
    groups: Vec<usize>,
}

struct Writer<'a> {
    groups: &'a Groups<'a>,
    declared: &'a Declared,
    names: Names,
    functions: Vec<Function>,
    /// The function of each group.
    homes: BTreeMap<usize, usize>,
    /// The groups that are referred to, and those that are from outside their function.
    used: BTreeSet<usize>,
    exported: BTreeSet<usize>,
    source: Source,
}

impl Source {
    pub fn write(groups: &Groups<'_>, declared: &Declared, notes: &Notes, stack: &str) -> Self {
        let mut writer = Writer {
            groups,
            declared,
            names: Names::new(groups, declared.settings.keys()),
            functions: Vec::new(),
            homes: BTreeMap::new(),
            used: BTreeSet::new(),
            exported: declared.outputs.values().flat_map(Expr::groups).collect(),
            source: Self { files: BTreeMap::new(), by_block: BTreeMap::new(), loops: 0 },
        };
        writer.divide();
        let files: BTreeSet<_> = writer.functions.iter().map(|it| it.file.clone()).collect();
        for file in &files {
            let text = writer.module(file);
            writer.source.files.insert(format!("src/{file}.rs"), text);
        }
        let main = writer.main(&files, notes, stack);
        writer.source.files.insert("src/main.rs".to_owned(), main);
        writer.source
    }
}

impl Function {
    fn result(&self) -> String {
        format!("Handles{}", self.suffix.trim_start_matches('_'))
    }
}

impl Writer<'_> {
    fn divide(&mut self) {
        let mut size = 0;
        for &group in &self.declared.order {
            let file = self.names.files[group].clone();
            let has_room =
                self.functions.last().is_some_and(|it| it.file == file) && size < MOST_DECLARATIONS;
            if !has_room {
                let number = self.functions.iter().filter(|it| it.file == file).count() + 1;
                let suffix = if number == 1 { String::new() } else { format!("_{number}") };
                let variable = self.names.claim(&format!("{file}{suffix}"));
                self.functions.push(Function { file, suffix, variable, groups: Vec::new() });
                size = 0;
            }
            size += 1;
            self.homes.insert(group, self.functions.len() - 1);
            if let Some(function) = self.functions.last_mut() {
                function.groups.push(group);
            }
        }
        self.used.clone_from(&self.exported);
        for (group, members) in self.declared.members.iter().enumerate() {
            for other in members.iter().flat_map(Expr::groups) {
                self.used.insert(other);
                if self.homes[&other] != self.homes[&group] {
                    self.exported.insert(other);
                }
            }
        }
        self.names.name_groups(self.groups);
    }

    /// How the handles of `referred` are reached from the function `from`, or else from `main.rs`.
    fn handles(
        &self,
        from: Option<usize>,
        referred: impl Iterator<Item = usize>,
    ) -> BTreeMap<usize, (String, bool)> {
        let each = referred.map(|group| {
            let (home, name) = (self.homes[&group], &self.names.groups[group]);
            let path = if Some(home) == from {
                name.clone()
            } else {
                format!("{}.{name}", self.functions[home].variable)
            };
            (group, (path, matches!(self.first_key(group), Some(Expr::Integer(_)))))
        });
        each.collect()
    }

    /// The scopes that a function takes, and the functions whose results it takes.
    fn parameters(
        &self,
        function: &Function,
    ) -> (BTreeSet<&kyku::tfstate::ProviderRef>, BTreeSet<usize>) {
        let members = function.groups.iter().flat_map(|group| &self.groups.all[*group].members);
        let referred = function
            .groups
            .iter()
            .flat_map(|group| &self.declared.members[*group])
            .flat_map(Expr::groups);
        let others = referred
            .filter(|group| !function.groups.contains(group))
            .map(|group| self.homes[&group]);
        (members.map(|member| &member.provider).collect(), others.collect())
    }

    fn exports(&self, function: &Function) -> Vec<usize> {
        function.groups.iter().copied().filter(|group| self.exported.contains(group)).collect()
    }

    fn module(&mut self, file: &str) -> String {
        let positions: Vec<_> =
            (0..self.functions.len()).filter(|at| self.functions[*at].file == file).collect();
        let own: Vec<_> =
            positions.iter().flat_map(|at| self.functions[*at].groups.clone()).collect();
        let mut types: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for group in own.iter().map(|group| &self.groups.all[*group]) {
            let names = &group.provider.names;
            types
                .entry(module_name(&group.provider.name))
                .or_default()
                .extend([names.provider().ident, names.of(&group.type_name).ident]);
        }
        let mut text = match own.first().and_then(|group| self.groups.all[*group].members.first()) {
            Some(member) if !member.address.modules.is_empty() => {
                let names: Vec<_> = member
                    .address
                    .modules
                    .iter()
                    .map(|(name, _)| format!("module.{name}"))
                    .collect();
                format!("//! What Terraform had in `{}`.\n", names.join("."))
            }
            _ => "//! What Terraform had in its root module.\n".to_owned(),
        };
        if own.iter().any(|group| self.uses_deprecated(*group)) {
            text += "\n// Its provider has deprecated something here. Without this line, rustc says what.\n#![allow(deprecated)]\n";
        }
        if own.iter().any(|group| self.used.contains(group) && self.first_key(*group).is_some()) {
            text += "\nuse std::collections::BTreeMap;\n";
        }
        text += "\nuse kyku::prelude::*;\n\n";
        for (module, types) in types {
            text += &format!(
                "use crate::providers::{module}::{{{}}};\n",
                Vec::from_iter(types).join(", ")
            );
        }
        for position in positions {
            text += &self.function(position);
        }
        text
    }

    fn function(&mut self, position: usize) -> String {
        let function = &self.functions[position];
        let ((scopes, others), exports) = (self.parameters(function), self.exports(function));
        let mut parameters = Vec::new();
        for scope in &scopes {
            let (variable, provider) = &self.names.scopes[*scope];
            parameters.push(format!("{variable}: &Scope<{provider}>"));
        }
        for other in others.iter().map(|other| &self.functions[*other]) {
            let path = if other.file == function.file {
                String::new()
            } else {
                format!("crate::{}::", other.file)
            };
            parameters.push(format!("{}: &{path}{}", other.variable, other.result()));
        }
        let mut text = String::new();
        let mut returns = String::new();
        if !exports.is_empty() {
            text += &format!("\npub struct {} {{\n", function.result());
            for group in &exports {
                text += &format!(
                    "{INDENT}pub {}: {},\n",
                    self.names.groups[*group],
                    self.handle_type(*group)
                );
            }
            text += "}\n";
            returns = format!(" -> {}", function.result());
        }
        // Most declarations need no macro of their own, if they are on this scope.
        let providers = function
            .groups
            .iter()
            .flat_map(|group| &self.groups.all[*group].members)
            .map(|it| &it.provider);
        let main =
            scopes.iter().max_by_key(|scope| providers.clone().filter(|it| it == *scope).count());
        let main = main.map(|scope| self.names.scopes[*scope].0.clone()).unwrap_or_default();
        text += &format!(
            "\npub fn declare{}({}){returns} {{\n{INDENT}infra! {{ {main} =>\n",
            function.suffix,
            parameters.join(", ")
        );

        let referred = function
            .groups
            .iter()
            .flat_map(|group| &self.declared.members[*group])
            .flat_map(Expr::groups);
        let handles = self.handles(Some(position), referred);
        let mut blocks = Vec::new();
        for &group in &function.groups {
            let (block, loops) = self.block(
                group,
                &Renderer { handles: &handles },
                &main,
                2,
                self.used.contains(&group),
            );
            blocks.push(block);
            self.source.loops += loops;
            let own =
                self.handles(None, self.declared.members[group].iter().flat_map(Expr::groups));
            let own = own
                .into_iter()
                .map(|(at, (_, is_counted))| (at, (self.names.groups[at].clone(), is_counted)))
                .collect();
            let (alone, _) =
                self.block(group, &Renderer { handles: &own }, "", 0, self.used.contains(&group));
            self.source.by_block.insert(self.groups.all[group].address.clone(), alone);
        }
        if !exports.is_empty() {
            let fields = exports
                .iter()
                .map(|it| &self.names.groups[*it])
                .map(|it| (it.clone(), Expr::Variable(it.clone())));
            let renderer = Renderer { handles: &handles };
            blocks.push(match &exports[..] {
                [only] => format!(
                    "{}{} {{ {} }}\n",
                    INDENT.repeat(2),
                    function.result(),
                    self.names.groups[*only]
                ),
                _ => renderer.statement(
                    2,
                    &format!("{} ", function.result()),
                    &Expr::Fields(fields.collect()),
                    "",
                    Syntax::Infra,
                ),
            });
        }
        text + &blocks.join("\n") + INDENT + "}\n}\n"
    }

    fn main(&self, files: &BTreeSet<String>, notes: &Notes, stack: &str) -> String {
        let mut text = String::new();
        for todo in &notes.todos {
            // A name from a file may hold a line end, or what rustc refuses in a comment.
            let shown: String = todo
                .to_string()
                .chars()
                .map(|it| if it.escape_debug().len() > 2 || it.is_control() { ' ' } else { it })
                .collect();
            text += &format!("// TODO {shown}\n");
        }
        text += if text.is_empty() { "" } else { "\n" };
        let has_providers = !self.declared.settings.is_empty();
        for file in files
            .iter()
            .map(String::as_str)
            .chain(has_providers.then_some("providers"))
            .collect::<BTreeSet<_>>()
        {
            text += &format!("mod {file};\n");
        }
        text += "\nuse kyku::prelude::*;\n";
        if has_providers {
            text += "use kyku_terraform::configure;\n\n";
        }
        let imports: BTreeSet<_> = self
            .groups
            .all
            .iter()
            .map(|it| (module_name(&it.provider.name), it.provider.names.provider().ident))
            .collect();
        for (module, provider) in imports {
            text += &format!("use crate::providers::{module}::{provider};\n");
        }
        text += "\nfn main() -> std::process::ExitCode {\n    kyku_runtime::main(infra)\n}\n\n";
        if self.settings_are_deprecated() {
            text += "// A provider has deprecated one of its settings. Without this line, rustc says which.\n#[allow(deprecated)]\n";
        }
        text += "fn infra(stack: &Stack) {\n    // This ties the state to the stack. Keep it, and give a copy of this crate another.\n";
        text += &format!("    stack.name({});\n\n", literal(stack));

        let handles = self.handles(None, self.declared.outputs.values().flat_map(Expr::groups));
        let renderer = Renderer { handles: &handles };
        for (reference, settings) in &self.declared.settings {
            let (variable, provider) = &self.names.scopes[reference];
            let call = match reference.kyku_alias() {
                Some(alias) => format!("provider_as({}, ", literal(&alias)),
                None => "provider(".to_owned(),
            };
            text += &renderer.statement(
                1,
                &format!("let {variable} = stack.{call}configure!({provider} "),
                settings,
                "));",
                Syntax::Infra,
            );
        }
        text += "\n";
        for function in &self.functions {
            let (scopes, others) = self.parameters(function);
            let scopes = scopes.iter().map(|scope| &self.names.scopes[*scope].0);
            let arguments: Vec<_> = scopes
                .chain(others.iter().map(|it| &self.functions[*it].variable))
                .map(|it| format!("&{it}"))
                .collect();
            let binding = if self.exports(function).is_empty() {
                String::new()
            } else {
                format!("let {} = ", function.variable)
            };
            text += &format!(
                "    {binding}{}::declare{}({});\n",
                function.file,
                function.suffix,
                arguments.join(", ")
            );
        }
        text += if self.declared.outputs.is_empty() { "" } else { "\n" };
        for (name, value) in &self.declared.outputs {
            let call = format!("stack.output({}, ", literal(name));
            text += &match value {
                Expr::List(_) | Expr::Fields(_) => renderer.statement(
                    1,
                    &format!("{call}kyku::value!("),
                    value,
                    "));",
                    Syntax::Value,
                ),
                _ => renderer.statement(1, &call, value, ");", Syntax::Infra),
            };
        }
        text + "}\n"
    }

    fn settings_are_deprecated(&self) -> bool {
        self.groups.all.iter().any(|group| {
            let used = group
                .members
                .iter()
                .filter_map(|member| self.declared.settings.get(&member.provider));
            used.into_iter().any(|settings| {
                block::has_deprecated((&*group.provider.schema.settings.block).into(), settings)
            })
        })
    }
}
