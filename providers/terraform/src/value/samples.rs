//! A schema with one of everything, and short ways to write values, for tests.

use std::sync::Arc;

use kyku::Json;
use kyku::data::{self as engine, Data};
use serde_json::json;

use super::{Value, data};
use crate::protocol::types::parse_type;
use crate::schema::{Block, Content, Field, Nesting, Prose, Schema, Table};

pub static TABLE: Table = Table::new(|| Schema {
    name: "sample".to_owned(),
    is_data_source: false,
    version: 2,
    identity_version: Some(1),
    block: build(),
});

pub fn sample() -> &'static Block {
    &TABLE.schema().block
}

fn build() -> Arc<Block> {
    let text = || typed(json!("string"));
    let rule = block([
        ("port", field("optional", typed(json!("number")))),
        ("note", field("optional computed", text())),
        ("arn", field("computed", text())),
    ]);
    let login = block([
        ("user", field("optional", text())),
        ("token", field("optional write-only", text())),
    ]);
    let blocks = |nesting, block: &Arc<Block>, max_items| {
        field(
            "optional",
            Content::Blocks { nesting, block: block.clone(), min_items: 0, max_items },
        )
    };
    block([
        ("id", field("computed", text())),
        ("name", field("optional", text())),
        ("size", field("optional", typed(json!("number")))),
        ("on", field("optional", typed(json!("bool")))),
        ("zone", field("optional computed", text())),
        ("password", field("optional write-only", text())),
        ("keys", field("optional sensitive", typed(json!(["list", "string"])))),
        ("ports", field("optional", typed(json!(["set", "number"])))),
        ("tags", field("optional", typed(json!(["map", "string"])))),
        ("pair", field("optional", typed(json!(["tuple", ["string", "bool"]])))),
        ("owner", field("optional", typed(json!(["object", { "a": "string", "b": "number" }])))),
        ("manifest", field("optional", typed(json!("dynamic")))),
        ("status", field("computed", typed(json!(["list", ["object", { "ip": "string" }]])))),
        ("nested", field("optional computed", Content::Attributes(Nesting::Single, rule.clone()))),
        ("rule", blocks(Nesting::List, &rule, 0)),
        ("rule_set", blocks(Nesting::Set, &rule, 0)),
        ("rule_map", blocks(Nesting::Map, &rule, 0)),
        ("only", blocks(Nesting::List, &rule, 1)),
        ("login", blocks(Nesting::Single, &login, 0)),
        ("group", blocks(Nesting::Group, &login, 0)),
    ])
}

pub fn block<const N: usize>(fields: [(&str, Field); N]) -> Arc<Block> {
    let fields = fields.into_iter().map(|(name, field)| (name.to_owned(), field)).collect();
    Arc::new(Block { fields, prose: Prose::default() })
}

pub fn typed(of: Json) -> Content {
    Content::Typed(parse_type(&of).unwrap())
}

pub fn field(flags: &str, content: Content) -> Field {
    Field {
        content,
        is_required: flags.contains("required"),
        is_optional: flags.contains("optional"),
        is_computed: flags.contains("computed"),
        is_sensitive: flags.contains("sensitive"),
        is_write_only: flags.contains("write-only"),
        prose: Prose::default(),
    }
}

/// JSON in which `"?"` is unknown, `"sealed"` is a secret that cannot be read, and
/// `{"secret": ..}` is one that can.
pub fn given(json: Json) -> Data {
    match json {
        Json::String(text) if text == "?" => Data::Unknown { secret: false },
        Json::String(text) if text == "sealed" => Data::secret(engine::Content::Sealed(text), None),
        Json::Object(mut entries) => match entries.remove("secret") {
            Some(secret) => Data::secret(engine::Content::Clear(secret), None),
            None => Data::Map(entries.into_iter().map(|(key, json)| (key, given(json))).collect()),
        },
        Json::Array(items) => Data::List(items.into_iter().map(given).collect()),
        leaf => Data::Plain(leaf),
    }
}

/// An object of the sample's schema.
pub fn object(json: Json) -> Value {
    data::read(sample().into(), &given(json)).unwrap()
}
