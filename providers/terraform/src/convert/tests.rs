//! Conversions with a made-up schema, and no binary.

use std::sync::Arc;

use kyku::Json;
use serde_json::json;

use super::*;
use crate::schema::{Block, Content, Field, Prose, Schema, Type};

const SOURCE: &str = "example.com/test/toy";

/// `toy_thing`, whose `id` and `token` are computed, and whose `password` and `token` are sensitive.
fn providers() -> Providers {
    let field = |of, is_computed: bool, is_sensitive| Field {
        content: Content::Typed(of),
        is_required: false,
        is_optional: !is_computed,
        is_computed,
        is_sensitive,
        is_write_only: false,
        prose: Prose::default(),
    };
    let fields = [
        ("id", field(Type::String, true, false)),
        ("token", field(Type::String, true, true)),
        ("name", field(Type::String, false, false)),
        ("text", field(Type::String, false, false)),
        ("password", field(Type::String, false, true)),
        ("pin", field(Type::Number, false, true)),
        ("labels", field(Type::Map(Arc::new(Type::String)), false, false)),
    ];
    let fields = fields.map(|(name, field)| (name.to_owned(), field)).into();
    let block = Arc::new(Block { fields, prose: Prose::default() });
    let thing = Schema { name: "toy_thing".to_owned(), block, ..Schema::default() };
    let mut schema = ProviderSchema { settings: thing.clone(), ..ProviderSchema::default() };
    schema.resources.insert(thing.name.clone(), thing);
    Providers::from([(SOURCE.to_owned(), Provider::new("toy", schema, None))])
}

struct Converted {
    /// With each run of white space as one space.
    rust: String,
    secrets: Vec<String>,
    notes: Notes,
}

/// Each thing is its name, its attributes, and the names of its recorded dependencies.
fn convert_things(things: &[(&str, Json, &[&str])], configuration: &str) -> Converted {
    let resources = things.iter().map(|(name, attributes, dependencies)| {
        let dependencies: Vec<_> = dependencies.iter().map(|it| format!("toy_thing.{it}")).collect();
        let instances = json!([{ "attributes": attributes, "dependencies": dependencies }]);
        let provider = format!("provider[{SOURCE:?}]");
        json!({ "mode": "managed", "type": "toy_thing", "name": name, "provider": provider, "instances": instances })
    });
    let state = json!({ "version": 4, "lineage": "", "resources": resources.collect::<Json>() });
    let mut state = File::parse(state.to_string().as_bytes()).unwrap();
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("main.tf"), configuration).unwrap();
    let configuration = Configuration::read(folder.path(), std::iter::empty()).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let done =
        runtime.block_on(convert(&mut state, &[], &providers(), &configuration, "toy")).unwrap();
    Converted {
        rust: done
            .files
            .values()
            .flat_map(|it| it.split_whitespace())
            .collect::<Vec<_>>()
            .join(" "),
        secrets: state.kyku.unwrap().secrets.into_values().collect(),
        notes: done.notes,
    }
}

impl Converted {
    #[track_caller]
    fn has(&self, pieces: &[&str]) -> &Self {
        for piece in pieces {
            assert!(self.rust.contains(piece), "no {piece:?} in {}", self.rust);
        }
        self
    }
}

#[test]
fn of_two_that_could_be_meant_the_recorded_dependency_is() {
    let things = |dependencies| {
        let named = json!({ "name": "shared" });
        [
            ("a", named.clone(), &[][..]),
            ("b", named, &[]),
            ("user", json!({ "text": "shared" }), dependencies),
        ]
    };
    convert_things(&things(&["b"]), "").has(&["text: &b.name"]);
    convert_things(&things(&[]), "").has(&["text: \"shared\""]);
    convert_things(&things(&["a", "b"]), "")
        .has(&["text: \"shared\"", "depends_on: [\"toy_thing.a\", \"toy_thing.b\"]"]);

    let blocks =
        "resource toy_thing a {}\nresource toy_thing b {}\nlocals { which = toy_thing.a }\n";
    let written = |text| format!("{blocks}resource toy_thing user {{ text = {text} }}\n");
    convert_things(&things(&["a", "b"]), &written("lower(local.which.name)"))
        .has(&["text: &a.name", "depends_on: [\"toy_thing.b\"]"]);
    convert_things(&things(&["a"]), &written("\"shared\"")).has(&["text: \"shared\""]);
}

#[test]
fn an_id_is_found_in_longer_text_and_in_json_and_never_closes_a_cycle() {
    let things = [
        ("a", json!({ "id": "id-00000001", "text": "id-00000002" }), &[][..]),
        ("b", json!({ "id": "id-00000002", "text": "{at} id-00000001/x id-000000011" }), &["a"]),
        ("c", json!({ "text": r#"{"all":["id-00000002",null]}"# }), &[]),
        ("d", json!({ "text": r#"{ "spaced": "id-00000002" }"# }), &[]),
    ];
    convert_things(&things, "").has(&[
        "text: \"id-00000002\"",
        "interpolate!(\"{{at}} {a.provider_id}/x id-000000011\")",
        "kyku::json!({ \"all\": [&b.provider_id, null] })",
        r#"interpolate!("{{ \"spaced\": \"{b.provider_id}\" }}")"#,
    ]);
}

#[test]
fn no_secret_is_in_the_source_by_any_way() {
    for attributes in [
        json!({ "password": "canary" }),
        json!({ "labels": { "DB_PASSWORD": "canary" } }),
        json!({ "text": "postgres://me:canary@host" }),
        json!({ "text": r#"{"apiToken":"canary"}"# }),
        json!({ "text": r#"[{"name":"SECRET_KEY","value":"canary"}]"# }),
        json!({ "text": "export A=given-canary-1" }),
        json!({ "text": "eCBnaXZlbi1jYW5hcnktMSB4" }),
        json!({ "password": "made-by-a-provider and canary" }),
        json!({ "password": r#"{"first":"made-by-a-provider","second":"canary"}"# }),
        json!({ "pin": 4711 }),
    ] {
        let source = json!({ "token": "made-by-a-provider", "password": "given-canary-1" });
        let converted =
            convert_things(&[("a", source, &[]), ("b", attributes.clone(), &["a"])], "");
        for secret in ["canary", "made-by", "eCBna", "4711"] {
            assert!(!converted.rust.contains(secret), "{}", converted.rust);
        }
        let is_kept = converted.secrets.len() == 2 || converted.rust.contains("{a.password}");
        assert!(is_kept, "{attributes}: {}", converted.rust);
    }
}

#[test]
fn literal_settings_and_rules_are_taken_and_the_rest_is_listed_by_line() {
    let configuration = "\u{feff}variable \"key\" {\r
  default = \"canary\"\r
  sensitive = true\r
}\r
provider \"toy\" {\r
  name = \"${local.first}-2\"\r
  text = upper(\"x\")\r
  labels = { a = var.key }\r
}\r
locals { first = 1 }\r
resource \"toy_thing\" \"a\" {\r
  lifecycle {\r
    prevent_destroy = true\r
    ignore_changes = [labels[\"Name\"], text]\r
    replace_triggered_by = [toy_thing.b]\r
  }\r
}\r
";
    let converted = convert_things(&[("a", json!({ "name": "a default" }), &[])], configuration);
    converted.has(&[
        "name: \"1-2\"",
        "a: Secret::stored(",
        "protect: true",
        "[\"labels.Name\", \"text\"]",
    ]);
    assert!(!converted.rust.contains("a default") && converted.secrets == ["canary"]);
    let lines: Vec<_> = converted.notes.todos.iter().filter_map(|todo| todo.line).collect();
    assert_eq!((lines, converted.notes.lacks_settings), (vec![7, 8, 15], true));
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_never_quoted() {
    let cyclic = "locals {\n a = local.b\n b = local.a\n}\nprovider toy { name = local.a }\nresource toy_thing a { text = local.a }";
    for text in ["password = canary \"", &format!("a = {}", "[".repeat(100_000)), cyclic] {
        let converted = convert_things(&[("a", json!({ "text": "x" }), &[])], text);
        assert!(converted.notes.lacks_settings && !converted.rust.contains("canary"));
        converted.has(&["TODO main.tf", "text: \"x\""]);
    }
}
