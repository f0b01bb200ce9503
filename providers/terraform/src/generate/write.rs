//! The text of a generated file. `kyku-terraform-macros` reads it, and describes its syntax.

use kyku::{Error, Result};

use super::OPENING;
use super::names::{self, Named};
use super::prose::{self, one_line, quoted};
use super::shapes::{Form, Shape, Shapes};
use crate::schema::{Capabilities, Nesting, Prose, Schema};

pub(super) struct Writer {
    text: String,
    depth: usize,
}

impl Writer {
    pub fn new(address: &str, version: &str, capabilities: Capabilities) -> Self {
        let mut writer = Self { text: String::new(), depth: 0 };
        let origin = one_line(&format!("{address} {version}")).replace('`', "");
        writer.line(&format!("//! Types of the Terraform provider `{origin}`."));
        writer.line("//!");
        writer.line("//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's");
        writer.line("//! own schema. Commit it, and do not edit it.");
        writer.line("");
        writer.open(OPENING);
        writer.line(&format!("address {};", quoted(address)));
        writer.line(&format!("version {};", quoted(version)));
        let words = [
            capabilities.plans_deletes.then_some("plans_deletes"),
            capabilities.is_schema_call_optional.then_some("schema_call_optional"),
        ];
        let words: Vec<_> = words.into_iter().flatten().collect();
        writer.line(&format!("capabilities [{}];", words.join(", ")));
        writer.line(r#"lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));"#);
        writer
    }

    /// Adds the provider's settings, a resource or a data source.
    pub fn declare(&mut self, word: &str, name: &str, named: Named, schema: &Schema) -> Result<()> {
        let literal = quoted(name);
        // `types_in` reads the name back as it stands.
        if literal.contains('\\')
            || schema.version < 0
            || schema.identity_version.is_some_and(|it| it < 0)
        {
            return Err(Error::new("its name or its version is not one that Terraform allows"));
        }
        let shapes = Shapes::of(&schema.block)?;
        let (names, Named { ident, module }) = (shapes.names(&named.ident), &named);
        let identity =
            schema.identity_version.map(|it| format!(", identity {it}")).unwrap_or_default();
        self.line("");
        self.prose(&schema.block.prose);
        self.open(&format!(
            "{word} {literal} as {ident} in {module}, version {}{identity} {{",
            schema.version
        ));
        let convert = if word == "provider" { names::field_name } else { names::argument_name };
        self.fields(&shapes.all[shapes.root()], &names, convert);
        for shape in shapes.in_order(&names) {
            self.line("");
            self.open(&format!("block {} {{", names[shape]));
            self.fields(&shapes.all[shape], &names, names::field_name);
            self.close();
        }
        self.close();
        Ok(())
    }

    pub fn finish(mut self) -> String {
        self.close();
        self.text
    }

    fn fields(&mut self, rows: &Shape, blocks: &[String], convert: fn(&str) -> String) {
        let keys: Vec<_> = rows.iter().map(|row| row.name.as_str()).collect();
        for (row, ident) in rows.iter().zip(names::field_names(&keys, convert)) {
            let renaming = if ident == row.name {
                String::new()
            } else {
                format!("{} as ", quoted(&row.name))
            };
            let flags: String = row.flags.iter().flat_map(|flag| [" ", flag]).collect();
            self.prose(&row.prose);
            self.line(&format!(
                "{renaming}{}: {}{flags};",
                names::spelt(&ident),
                form(&row.form, blocks)
            ));
        }
    }

    fn prose(&mut self, prose: &Prose) {
        for line in prose::lines(&prose.description) {
            self.line(format!("/// {line}").trim_end());
        }
        match prose.deprecation.as_deref().map(one_line).as_deref() {
            Some("") => self.line("#[deprecated]"),
            Some(reason) => self.line(&format!("#[deprecated = {}]", quoted(reason))),
            None => {}
        }
    }

    fn open(&mut self, line: &str) {
        self.line(line);
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    fn line(&mut self, line: &str) {
        if !line.is_empty() {
            self.text.extend(std::iter::repeat_n("    ", self.depth));
        }
        self.text.extend([line, "\n"]);
    }
}

fn form(of: &Form, blocks: &[String]) -> String {
    match of {
        Form::Word(word, None) => (*word).to_owned(),
        Form::Word(word, Some(inner)) => {
            let inner: Vec<_> = inner.iter().map(|it| form(it, blocks)).collect();
            format!("{word}({})", inner.join(", "))
        }
        Form::Object(shape) => format!("object({})", blocks[*shape]),
        Form::Attributes(nesting, shape) => {
            format!("attributes({}, {})", word(*nesting), blocks[*shape])
        }
        Form::Blocks { nesting, shape, min_items, max_items } => {
            let limits = [("min", min_items), ("max", max_items)].into_iter();
            let limits = limits.filter(|(_, count)| **count > 0);
            let limits: String = limits.map(|(word, count)| format!(", {word} {count}")).collect();
            format!("blocks({}, {}{limits})", word(*nesting), blocks[*shape])
        }
    }
}

fn word(nesting: Nesting) -> &'static str {
    match nesting {
        Nesting::Single => "single",
        Nesting::Group => "group",
        Nesting::List => "list",
        Nesting::Set => "set",
        Nesting::Map => "map",
    }
}
