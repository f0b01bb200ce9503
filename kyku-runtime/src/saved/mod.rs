//! `plan --out`: what was reviewed, as a file. `apply FILE` plans again, and goes on only if that
//! gives the same.
//!
//! The file holds no secret, nor a hash of one but encrypted.

mod compare;
mod file;
mod recipe;

use std::collections::BTreeMap;

use kyku::Json;
use kyku::provider::KeyPath;
use recipe::Recipes;
use serde::{Deserialize, Serialize};

use crate::crypto::digest;
use crate::crypto::meta::Meta;
use crate::data::Data;
use crate::plan::{Action, Inputs, Options, Plan, Step};
use crate::report::{OutputChange, PartChange};

const VERSION: u32 = 2;
const DIGEST_CHARS: usize = 32;

/// Digests, by the place of what each stands for.
type Digests = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedPlan {
    kyku_plan: u32,
    /// The stack's prefix.
    stack: String,
    pub environment: String,
    pub sandbox: bool,
    pub options: Options,
    /// By address.
    steps: BTreeMap<String, SavedStep>,
    outputs: BTreeMap<String, SavedOutput>,
    /// The recipes of each provider's settings, for those that have steps.
    providers: BTreeMap<String, Digests>,
    /// The serial of each stored secret that the stack uses. It tells of a change with no key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    stored_secrets: BTreeMap<String, String>,
    /// [`Self::secrets`], if the plan was made with a passphrase or a key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sealed_secrets: Option<Sealed>,
    /// The digests of the secrets that could be read, and of the recipes with their hidden text.
    #[serde(skip)]
    secrets: Digests,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedStep {
    action: Action,
    provider: String,
    kind: String,
    /// The object that is changed, replaced or deleted.
    provider_id: Option<String>,
    creates_first: bool,
    forgets: bool,
    protect: bool,
    retain: bool,
    fields: Vec<SavedField>,
    /// The digest of all that is known and plain in the request, whether it changes or not.
    request: String,
    /// How each of the request's other values will be made.
    recipes: Digests,
}

#[derive(Serialize, Deserialize)]
struct SavedField {
    path: String,
    old: Json,
    new: Json,
}

#[derive(Serialize, Deserialize)]
struct SavedOutput {
    action: Action,
    new: Json,
    recipes: Digests,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    key: Meta,
    ciphertext: String,
}

impl SavedPlan {
    pub fn new(inputs: Inputs<'_>, plan: &Plan, sandbox: bool) -> Self {
        let program = inputs.program;
        let mut saved = Self {
            kyku_plan: VERSION,
            stack: inputs.state.prefix.clone(),
            environment: inputs.state.environment.clone(),
            sandbox,
            options: inputs.options.clone(),
            steps: BTreeMap::new(),
            outputs: BTreeMap::new(),
            providers: BTreeMap::new(),
            stored_secrets: BTreeMap::new(),
            sealed_secrets: None,
            secrets: Digests::new(),
        };
        for &(position, action) in plan.resources.iter().flat_map(|resource| &resource.steps) {
            saved.add_step(inputs, &plan.steps[position], action);
        }
        for change in &plan.outputs {
            let mut recipes = Digests::new();
            if let Some((output, new)) =
                program.blueprint.outputs.get(&change.name).zip(change.new.as_ref())
            {
                let found = Recipes::of(program, &output.value, new);
                recipes = saved.add_secrets(&format!("the output {:?}", change.name), found, new);
            }
            let OutputChange { name, action, new, .. } = OutputChange::new(change);
            saved.outputs.insert(name, SavedOutput { action, new, recipes });
        }
        for name in program.all_needs().flat_map(|needs| &needs.stored) {
            if let Some(stored) = inputs.state.stored.get(name) {
                saved.stored_secrets.insert(name.clone(), stored.serial.clone());
            }
        }
        for entry in &program.blueprint.providers {
            if saved.steps.values().any(|step| step.provider == *entry.key) {
                let recipes = Recipes::of_settings(program, &entry.settings);
                saved.providers.insert(entry.key.to_string(), recipes);
            }
        }
        saved
    }

    fn add_step(&mut self, inputs: Inputs<'_>, step: &Step, action: Action) {
        let (program, part) = (inputs.program, PartChange::new(inputs, step, action));
        let mut recipes = Digests::new();
        let record = match (step.node(program), &step.old) {
            (Some(node), _) => {
                let found = Recipes::of(program, &program.part(node).body, &step.body);
                recipes = self.add_secrets(&part.address, found, &step.body);
                program.new_record(node)
            }
            (None, Some(old)) => old.record.clone(),
            (None, None) => return,
        };
        let fields = part.fields.into_iter();
        let saved = SavedStep {
            action,
            provider: record.provider.to_string(),
            kind: part.kind,
            provider_id: part.provider_id,
            creates_first: part.create_before_destroy,
            forgets: step.forgets(),
            protect: record.protect,
            retain: record.retain,
            fields: fields
                .map(|it| SavedField { path: it.path, old: it.old, new: it.new })
                .collect(),
            request: digest_of(&step.body.without_secrets().reveal_known()),
            recipes,
        };
        self.steps.insert(part.address, saved);
    }

    /// Keeps what only the passphrase may see, and returns the rest of the recipes.
    fn add_secrets(&mut self, owner: &str, recipes: Recipes, value: &Data) -> Digests {
        for (path, leaf) in value.leaves().into_iter().filter(|(_, leaf)| leaf.has_secret()) {
            if let Some(secret) = leaf.clear() {
                self.secrets.insert(place(owner, "a secret", &path), digest_of(secret));
            }
        }
        for (path, digest) in recipes.hidden {
            self.secrets.insert(place(owner, "hidden text", &path), digest);
        }
        recipes.open
    }
}

fn place(owner: &str, what: &str, path: &KeyPath) -> String {
    match path.segments() {
        [] => format!("{owner}: {what}"),
        _ => format!("{owner}: {what} in `{path}`"),
    }
}

fn digest_of(json: &Json) -> String {
    let mut json = json.clone();
    json.sort_all_objects();
    digest(json.to_string(), DIGEST_CHARS)
}
