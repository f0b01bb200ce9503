//! The manual agrees with the code.

use std::fs;
use std::path::{Path, PathBuf};

use kyku::Provider;
use kyku_tests::project::Project;
use serde::Deserialize;

const CLOUDS: [&str; 4] = ["aws", "digitalocean", "gcp", "hetzner"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Schema {
    doc: String,
    provider: String,
    offered: bool,
    notes: Vec<String>,
    fields: Vec<Field>,
    outputs: Vec<Field>,
    custom_config: Option<Native>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    required: bool,
}

#[derive(Deserialize)]
struct Native {
    typed: bool,
    source: String,
}

/// The rows of the matrix, the notes and the fields, for the resources that these providers have.
fn tables(names: &[&str], providers: &[&str]) -> [String; 3] {
    let [mut matrix, mut notes, mut fields] = [const { String::new() }; 3];
    for name in names {
        let of = |provider| {
            Project::new("any/providers")
                .run(&format!("schema {name} --provider {provider} --json"))
        };
        let schemas: Vec<_> =
            providers.iter().flat_map(|it| of(it).success().json::<Vec<Schema>>()).collect();
        matrix += &format!("| `{name}` |");
        for Schema { provider, offered, notes: own, custom_config, .. } in &schemas {
            let untyped = custom_config
                .as_ref()
                .filter(|it| !it.typed)
                .map(|it| format!("untyped: {}", it.source));
            matrix += if !offered {
                " no |"
            } else if untyped.is_some() {
                " untyped |"
            } else {
                " typed |"
            };
            for note in own.iter().chain(&untyped) {
                notes += &format!("| `{name}` | {provider} | {note} |\n");
            }
        }
        matrix += "\n";
        let schema = schemas.iter().find(|it| it.offered).unwrap();
        let list = |fields: &[Field]| {
            let each = fields
                .iter()
                .map(|it| if it.required { format!("**{}**", it.name) } else { it.name.clone() });
            each.collect::<Vec<_>>().join(", ")
        };
        let summary =
            schema.doc.split("\n\n").next().unwrap().replace('\n', " ").replace(['[', ']'], "");
        fields += &format!(
            "| `{name}` | {summary} | {} | {} |\n",
            list(&schema.fields),
            list(&schema.outputs).replace('*', "")
        );
    }
    [matrix, notes, fields]
}

#[test]
fn the_resource_page_is_what_schema_says() {
    let names = |provider: &dyn Provider| {
        let all = provider.pairs().into_iter().map(|pair| pair.info.name);
        all.filter(|name| !name.starts_with("Existing")).collect::<Vec<_>>()
    };
    let [matrix, notes, fields] = tables(&names(&kyku_aws::Aws::from_env()), &CLOUDS);
    let [_, more_notes, more_fields] =
        tables(&names(&kyku_kubernetes::Kubernetes::from_env()), &["kubernetes"]);
    let page = format!(
        include_str!("resources.md.txt"),
        matrix = matrix,
        notes = notes + &more_notes,
        fields = fields + &more_fields
    );
    snapbox::assert_data_eq!(
        page,
        snapbox::Data::read_from(Path::new("../docs/resources.md"), None).raw()
    );
}

fn pages() -> Vec<PathBuf> {
    let folders =
        ["..", "../docs", "../docs/providers", "../examples/aws-serverless", "../examples/aws-web"];
    let files =
        folders.iter().flat_map(|it| fs::read_dir(it).unwrap()).map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

#[test]
fn links_lead_somewhere_and_snippets_are_compiled() {
    let compiled = fs::read_to_string("src/manual.rs").unwrap();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let name = page.strip_prefix("..").unwrap().to_str().unwrap();
        assert!(
            !text.contains("```rust") || compiled.contains(name),
            "{name} is not in src/manual.rs"
        );
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                link.starts_with("https://") || page.parent().unwrap().join(link).exists(),
                "{name}: {link}"
            );
        }
    }
}
