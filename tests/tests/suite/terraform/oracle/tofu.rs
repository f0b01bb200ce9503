//! OpenTofu, in a folder of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use kyku_tests::services::Terraform;
use serde_json::Value;
use tempfile::TempDir;

use super::pair::Step;
use super::types_in;

pub struct Tofu {
    terraform: Terraform,
    folder: TempDir,
    variables: Vec<(String, String)>,
    pub stage: u32,
}

impl Tofu {
    /// Each of `variables` is in its environment, and is an input variable too.
    pub fn init(terraform: Terraform, configuration: &str, variables: &[(String, String)]) -> Self {
        let inputs = variables.iter().map(|(name, it)| (format!("TF_VAR_{name}"), it.clone()));
        let variables = variables.iter().cloned().chain(inputs).collect();
        let tofu = Self { terraform, folder: TempDir::new().unwrap(), variables, stage: 1 };

        let types = types_in(configuration);
        let providers: BTreeSet<_> = types.iter().filter_map(|it| it.split('_').next()).collect();
        let mut head = "terraform {\nrequired_providers {\n".to_owned();
        for name in providers {
            writeln!(head, "{name} = {{ source = \"registry.terraform.io/hashicorp/{name}\" }}")
                .unwrap();
        }
        head.push_str("}\n}\nvariable \"stage\" { type = number }\n");
        fs::write(tofu.folder().join("main.tf"), head + configuration).unwrap();
        tofu.run("init");
        tofu
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let mut command = self.terraform.tofu(self.folder());
        command.envs(self.variables.iter().cloned()).env("TF_VAR_stage", self.stage.to_string());
        let output = command.env("TF_CLI_ARGS", "-no-color").args(line.split_whitespace()).output();
        let output = output.unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(output.status.success(), "`tofu {line}` at stage {}:\n{out}\n{errors}", self.stage);
        out
    }

    /// Makes the next plans import this object, which has a `count`.
    pub fn import(&self, type_name: &str, name: &str, id: &str) {
        let block = format!("import {{\nto = {type_name}.{name}[0]\nid = {id:?}\n}}\n");
        fs::write(self.folder().join(format!("import-{name}.tf")), block).unwrap();
    }

    /// Saves a plan, and returns what it does to each resource.
    pub fn plan(&self, flags: &str) -> BTreeMap<String, Step> {
        self.run(&format!("plan -out=saved {flags}"));
        let plan: Value = serde_json::from_str(&self.run("show -json -plan=saved")).unwrap();
        let mut steps = BTreeMap::new();
        for entry in plan["resource_changes"].as_array().into_iter().flatten() {
            let change = &entry["change"];
            let actions: Vec<_> = texts(&change["actions"]).collect();
            let action = match actions[..] {
                ["no-op" | "read"] => continue,
                ["delete", "create"] => "replace",
                ["create", "delete"] => "replace, creating first",
                [action] => action,
                _ => panic!("unknown actions: {entry}"),
            };
            let paths = change["replace_paths"].as_array().into_iter().flatten();
            let step = Step {
                type_name: entry["type"].as_str().unwrap().to_owned(),
                action: action.to_owned(),
                causes: paths.filter_map(|path| texts(path).next()).map(str::to_owned).collect(),
            };
            steps.insert(entry["name"].as_str().unwrap().to_owned(), step);
        }
        steps
    }

    /// The attributes of each resource in state, and the outputs under `"outputs"`.
    pub fn objects(&self) -> BTreeMap<String, Value> {
        let text = fs::read_to_string(self.folder().join("terraform.tfstate")).unwrap();
        let state: Value = serde_json::from_str(&text).unwrap();
        let mut objects = BTreeMap::new();
        for resource in state["resources"].as_array().unwrap() {
            if let Some(instance) = resource["instances"].get(0)
                && resource["mode"] == "managed"
            {
                let name = resource["name"].as_str().unwrap().to_owned();
                objects.insert(name, without_types(&instance["attributes"]));
            }
        }
        objects.insert("outputs".to_owned(), without_types(&state["outputs"]));
        objects
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// State writes an output, and a dynamic value, beside its type.
fn without_types(object: &Value) -> Value {
    let entries = object.as_object().unwrap().iter();
    let untyped = |value: &Value| match (value.get("value"), value.get("type")) {
        (Some(inner), Some(_)) => inner.clone(),
        _ => value.clone(),
    };
    entries.map(|(key, value)| (key.clone(), untyped(value))).collect()
}
