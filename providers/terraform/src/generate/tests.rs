//! The generator, on real providers and on schemas that no provider should have.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use super::*;
use crate::process::fetch_schema;
use crate::schema::{Block, Content, Field, Nesting, Prose, Type};
use crate::testing;

/// With this set, the files are written and not compared.
const REWRITE: &str = "KYKU_REWRITE_GENERATED";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn assert_is_current(path: &Path, text: &str) {
    if env::var_os(REWRITE).is_some() {
        fs::write(path, text).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == text, "{} is stale: run this test with {REWRITE}=1", path.display());
}

/// A real provider's version and schema.
async fn real(name: &str) -> (String, ProviderSchema) {
    let binary = testing::binary(name);
    let version = binary.ancestors().nth(2).unwrap().file_name().unwrap().to_str().unwrap();
    (version.to_owned(), fetch_schema(&binary).await.unwrap())
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn the_tests_generated_files_are_what_the_real_providers_give() {
    let sampled = ["aws", "kubernetes"];
    let whole = ["archive", "helm", "local", "postgresql", "random", "time", "tls"];
    for name in sampled.into_iter().chain(whole) {
        let (version, schema) = real(name).await;
        let path = in_repository(&format!("tests/src/stacks/terraform/providers/{name}.rs"));
        let types = if sampled.contains(&name) {
            types_in(&fs::read_to_string(&path).unwrap()).unwrap()
        } else {
            all_types(&schema).into_iter().collect::<BTreeSet<_>>()
        };
        let namespace = if name == "postgresql" { "cyrilgdn" } else { "hashicorp" };
        let address = format!("registry.opentofu.org/{namespace}/{name}");
        assert_is_current(&path, &provider(&address, &version, &schema, &types).unwrap());
    }
}

fn field(content: Content) -> Field {
    Field {
        content,
        is_required: false,
        is_optional: true,
        is_computed: false,
        is_sensitive: false,
        is_write_only: false,
        prose: Prose::default(),
    }
}

fn text() -> Field {
    field(Content::Typed(Type::String))
}

fn block<const N: usize>(fields: [(&str, Field); N]) -> Arc<Block> {
    let fields = fields.map(|(name, field)| (name.to_owned(), field)).into();
    Arc::new(Block { fields, prose: Prose::default() })
}

fn repeated(block: &Arc<Block>) -> Field {
    let block = Arc::clone(block);
    field(Content::Blocks { nesting: Nesting::List, block, min_items: 0, max_items: 0 })
}

/// A provider with these types, which all have one block.
fn offering(types: &[&str], block: &Arc<Block>) -> ProviderSchema {
    let mut schema = ProviderSchema::default();
    for name in types {
        let one = Schema { block: Arc::clone(block), ..Schema::default() };
        match name.strip_prefix(DATA) {
            Some(name) => schema.data_sources.insert(name.to_owned(), one),
            None => schema.resources.insert((*name).to_owned(), one),
        };
    }
    schema
}

fn generate(schema: &ProviderSchema, types: &[&str]) -> Result<String> {
    provider("host/us/toy", "1.0.0", schema, &types.iter().map(|it| (*it).to_owned()).collect())
}

/// The lines inside the type `toy_a`, which has this block.
fn lines_of(block: &Arc<Block>) -> Vec<String> {
    let text = generate(&offering(&["toy_a"], block), &["toy_a"]).unwrap();
    let lines = text.lines().map(str::trim).skip_while(|line| !line.starts_with("resource"));
    lines.skip(1).filter(|line| !["", "}"].contains(line)).map(str::to_owned).collect()
}

#[test]
fn blocks_of_one_shape_are_one_type_whether_or_not_the_schema_shares_them() {
    let (first, second) = (block([("x", text())]), block([("x", text())]));
    let other = block([("y", text())]);
    let holder = block([("a", repeated(&other))]);
    let root = block([("a", repeated(&first)), ("b", repeated(&second)), ("c", repeated(&holder))]);
    let expected = [
        "a: blocks(list, A) optional;",
        "b: blocks(list, A) optional;",
        "c: blocks(list, C) optional;",
        "block A {",
        "x: string optional;",
        "block C {",
        "a: blocks(list, CA) optional;",
        "block CA {",
        "y: string optional;",
    ];
    assert_eq!(lines_of(&root), expected);
}

#[test]
fn a_schema_of_exponentially_many_blocks_is_walked_once() {
    let mut inner = block([("leaf", text())]);
    for _ in 0..60 {
        inner = block([("left", repeated(&inner)), ("right", repeated(&inner))]);
    }
    let lines = lines_of(&inner);
    assert_eq!(lines.iter().filter(|line| line.starts_with("block ")).count(), 60);
}

#[test]
fn a_schema_that_nests_too_deeply_is_refused() {
    let deep = (0..100).fold(Type::String, |inner, _| Type::List(Arc::new(inner)));
    let schema = offering(&["toy_a"], &block([("deep", field(Content::Typed(deep)))]));
    let error = generate(&schema, &["toy_a"]).unwrap_err();
    assert_eq!(error.message(), "cannot generate `toy_a`: its schema nests more than 64 deep");
}

#[test]
fn a_field_keeps_its_name_unless_rust_or_kyku_has_it() {
    let names = ["2fa", "a-b", "a_b", "custom_config", "id", "id_", "self", "type", "x\"; y"];
    let expected = [
        r#""2fa" as _2fa"#,
        r#""a-b" as a_b_"#,
        "a_b",
        r#""custom_config" as custom_config_"#,
        r#""id" as id__"#,
        "id_",
        r#""self" as self_"#,
        "r#type",
        r#""x\"; y" as x___y"#,
    ];
    let lines = lines_of(&block(names.map(|name| (name, text()))));
    assert_eq!(lines, expected.map(|name| format!("{name}: string optional;")));
}

#[test]
fn a_types_name_does_not_depend_on_which_others_are_generated() {
    let types = ["toy_a1", "toy_a_1", "toy_provider", "data_toy_b", "data.toy_b", "ssh_key", "std"];
    let schema = offering(&types, &block([]));
    let expected = [
        "ToyA1 in toy_a1",
        "ToyA1Resource in toy_a_1_resource",
        "ToyProviderResource in toy_provider_resource",
        "DataToyB in data_toy_b",
        "DataToyBSource in data_toy_b_source",
        "SshKeyResource in ssh_key",
        "Std in std2",
    ];
    for (name, expected) in types.into_iter().zip(expected) {
        let text = generate(&schema, &[name]).unwrap();
        assert!(text.contains(&format!(" as {expected},")), "{text}");
    }
    assert_eq!(provider_type_name("1password"), "N1passwordProvider");
    assert_eq!(["google-beta", "box", "mod"].map(module_name), ["google_beta", "box_", "mod_"]);
}

#[test]
fn no_type_is_named_as_one_of_the_prelude_is() {
    let prelude = fs::read_to_string(in_repository("kyku/src/prelude.rs")).unwrap();
    let code = prelude.lines().filter(|line| !line.starts_with("//"));
    let words = code.flat_map(|line| line.split(|mark: char| !mark.is_alphanumeric()));
    let types: Vec<_> = words.filter(|word| word.starts_with(char::is_uppercase)).collect();
    assert!(types.contains(&"Vpc"));
    for name in types {
        assert_ne!(type_name(name), name);
    }
}

#[test]
fn a_description_stays_inside_its_comment() {
    let description = "one\rtwo\u{202e}\u{1b}[0m\r\n\n\n  resource \"toy_b\" } \n\n".to_owned();
    let deprecation = Some("it's \"old\"\n\\ é".to_owned());
    let root = block([("a", Field { prose: Prose { description, deprecation }, ..text() })]);
    let expected = [
        "/// one two[0m",
        "///",
        "/// resource \"toy_b\" }",
        r#"#[deprecated = "it's \"old\" \\ \u{e9}"]"#,
        "a: string optional;",
    ];
    assert_eq!(lines_of(&root), expected);
    let text = generate(&offering(&["toy_a"], &root), &["toy_a"]).unwrap();
    assert_eq!(types_in(&text).unwrap(), ["toy_a".to_owned()].into());
}

#[test]
fn the_types_are_read_back_from_a_file_as_an_editor_saves_it() {
    let types = ["toy_a", "toy_b", "data.toy_a"];
    let root = block([("data", text()), ("resource", text())]);
    let text = generate(&offering(&types, &root), &types).unwrap();
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(types_in(&saved).unwrap(), types.map(str::to_owned).into());
    assert!(types_in("pub fn mine() {}").is_err());
}

#[test]
fn an_unknown_type_gets_the_nearest_one() {
    let schema = offering(&["toy_queue", "data.toy_caller"], &block([]));
    let helps = BTreeMap::from([
        ("toy_qeue", "did you mean `toy_queue`?"),
        ("queue", "did you mean `toy_queue`?"),
        ("ToyQueue", "did you mean `toy_queue`?"),
        ("data.toy_queue", "did you mean `toy_queue`?"),
        ("toy_caller", "did you mean `data.toy_caller`?"),
        ("nothing_like_it", "`kyku provider search toy WORD` lists its types"),
    ]);
    for (typed, help) in helps {
        let error = generate(&schema, &[typed]).unwrap_err();
        assert_eq!(error.message(), format!("toy 1.0.0 has no type `{typed}`"));
        assert_eq!(error.next_step(), Some(help));
    }
}
