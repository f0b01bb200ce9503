//! `schema`: what the registered providers offer, from the tables that the planner uses.

use std::collections::BTreeMap;

use kyku::__private::{FieldInfo, ResourceInfo, closest};
use kyku::config::__private::{Request, Shape, Typing};
use kyku::provider::{KeyPath, Kind, OnChange, Pair};
use kyku::{Error, Result};
use serde::Serialize;

use crate::program::Program;

/// The providers of this project, each in the crate `kyku-<name>`.
const CRATES: [&str; 5] = ["aws", "digitalocean", "gcp", "hetzner", "kubernetes"];
/// What the name of a Terraform provider starts with.
const TERRAFORM: &str = "terraform-";

/// For each resource type and provider: `typed`, `untyped` or `absent`.
#[derive(Serialize)]
pub struct Matrix {
    pub providers: Vec<&'static str>,
    pub resources: BTreeMap<&'static str, BTreeMap<&'static str, &'static str>>,
    pub modules: Vec<&'static str>,
    /// The types of each Terraform provider. No other provider has them, so they make no row.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub generated: BTreeMap<&'static str, Vec<&'static str>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "type")]
    pub type_name: &'static str,
    pub doc: &'static str,
    /// `None` for a module.
    pub provider: Option<&'static str>,
    pub offered: bool,
    pub notes: Vec<&'static str>,
    pub fields: Vec<Field>,
    pub outputs: Vec<Field>,
    pub custom_config: Option<Native>,
    pub part_config: BTreeMap<&'static str, Native>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terraform: Option<Generated>,
}

/// What only a Terraform provider's type has. Its arguments are outputs too, and are not listed twice.
#[derive(Serialize)]
pub struct Generated {
    /// Terraform's name for it, after `data.` if it is a data source.
    pub name: &'static str,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
pub struct Block {
    pub name: &'static str,
    pub fields: Vec<Field>,
    pub outputs: Vec<Field>,
}

#[derive(Serialize)]
pub struct Field {
    pub name: &'static str,
    #[serde(rename = "type")]
    pub type_name: &'static str,
    pub doc: &'static str,
    pub required: bool,
    pub default: Option<&'static str>,
    pub replaces: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Native {
    pub typed: bool,
    /// The request that the keys are from, or why they are not checked.
    pub source: &'static str,
    pub alias: Option<&'static str>,
    pub keys: Vec<NativeKey>,
    /// Each path that is not the user's to set, and why.
    pub owned: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct NativeKey {
    pub path: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub choices: &'static [&'static str],
    /// `create-only`, `updatable`, `one-way` or `conditional`.
    pub lifecycle: &'static str,
    pub deprecated: bool,
    pub note: Option<&'static str>,
}

fn pairs(program: &Program) -> BTreeMap<&'static str, Vec<Pair>> {
    let mut pairs = BTreeMap::<_, Vec<Pair>>::new();
    for provider in program.blueprint.providers.iter().map(|entry| &entry.provider) {
        let known = pairs.entry(provider.name()).or_default();
        let new: Vec<_> = provider
            .pairs()
            .into_iter()
            .filter(|pair| known.iter().all(|other| other.info.name != pair.info.name))
            .collect();
        known.extend(new);
    }
    pairs
}

pub fn matrix(program: &Program, provider: Option<&str>) -> Result<Matrix> {
    let mut pairs = chosen(pairs(program), provider)?;
    let generated = pairs.extract_if(.., |name, _| is_plugin(program, name));
    let generated = generated
        .map(|(name, pairs)| (name, pairs.iter().map(|pair| pair.info.name).collect()))
        .collect();
    let mut resources = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (name, pair) in
        pairs.iter().flat_map(|(name, pairs)| pairs.iter().map(move |pair| (*name, pair)))
    {
        let cell = match pair.main.map(|(_, table)| table.main.typing) {
            Some(Typing::Typed(_)) => "typed",
            Some(_) => "untyped",
            None => "absent",
        };
        resources.entry(pair.info.name).or_default().insert(name, cell);
    }
    let mut modules: Vec<_> = program.blueprint.modules.iter().map(|info| info.name).collect();
    modules.sort_unstable();
    modules.dedup();
    Ok(Matrix { providers: pairs.into_keys().collect(), resources, modules, generated })
}

fn is_plugin(program: &Program, name: &str) -> bool {
    let mut providers = program.blueprint.providers.iter().map(|entry| &entry.provider);
    providers.any(|provider| provider.name() == name && provider.plugin().is_some())
}

fn chosen(
    mut pairs: BTreeMap<&'static str, Vec<Pair>>,
    provider: Option<&str>,
) -> Result<BTreeMap<&'static str, Vec<Pair>>> {
    let Some(typed) = provider.map(str::to_lowercase) else { return Ok(pairs) };
    // `aws` means both Kyku's own provider and Terraform's.
    let is_meant = |name: &str| name == typed || name.strip_prefix(TERRAFORM) == Some(&typed);
    if pairs.keys().any(|name| is_meant(name)) {
        pairs.retain(|name, _| is_meant(name));
        return Ok(pairs);
    }
    let help = match closest(&typed, pairs.keys().copied().chain(CRATES)) {
        Some(name) if name == typed => format!(
            "add the crate `kyku-{name}`, and register its provider with `stack.provider(..)`"
        ),
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("this stack has: {}", pairs.into_keys().collect::<Vec<_>>().join(", ")),
    };
    Err(Error::new(format!("the provider `{typed}` is not registered in this stack")).help(help))
}

/// The type on each provider that knows it, or the module of that name.
pub fn resource(program: &Program, typed: &str, provider: Option<&str>) -> Result<Vec<Schema>> {
    let pairs = chosen(pairs(program), provider)?;
    let all = || pairs.iter().flat_map(|(name, pairs)| pairs.iter().map(move |pair| (*name, pair)));
    let is_named =
        |info: &ResourceInfo| info.name.eq_ignore_ascii_case(&typed.replace(['_', '-', '.'], ""));
    let modules = || program.blueprint.modules.iter().copied();
    let mut found: Vec<_> = all()
        .filter(|(_, pair)| is_named(pair.info))
        .map(|(provider, pair)| of_pair(provider, pair))
        .collect();
    found.extend(modules().find(|info| is_named(info)).map(of_type));
    if found.is_empty() {
        let names = all().map(|(_, pair)| pair.info.name).chain(modules().map(|info| info.name));
        let kinds = all().filter_map(|(_, pair)| Some(pair.main?.0));
        let kinds = kinds.filter(|kind| kind.shape.is_some()).map(|kind| kind.name);
        let mut help = closest(typed, names.chain(kinds)).map_or_else(
            || "`schema` alone lists them all".to_owned(),
            |near| format!("did you mean `{near}`?"),
        );
        if pairs.keys().any(|name| is_plugin(program, name)) {
            help.push_str(
                " (a Terraform provider's type must first be added with `kyku provider add`)",
            );
        }
        return Err(Error::new(format!("there is no resource type `{typed}`")).help(help));
    }
    Ok(found)
}

/// A type's fields, and its outputs.
fn fields_of(info: &ResourceInfo) -> [Vec<Field>; 2] {
    let field = |it: &FieldInfo| Field {
        name: it.name,
        type_name: it.type_name,
        doc: it.doc,
        required: it.required,
        default: it.default,
        replaces: it.replaces,
    };
    [info.fields, info.outputs].map(|fields| fields.iter().map(field).collect())
}

fn of_type(info: &'static ResourceInfo) -> Schema {
    let [fields, outputs] = fields_of(info);
    Schema {
        type_name: info.name,
        doc: info.doc,
        provider: None,
        offered: true,
        notes: Vec::new(),
        fields,
        outputs,
        custom_config: None,
        part_config: BTreeMap::new(),
        terraform: None,
    }
}

fn of_pair(provider: &'static str, pair: &Pair) -> Schema {
    let mut schema = Schema {
        provider: Some(provider),
        offered: pair.main.is_some(),
        notes: pair.notes.clone(),
        ..of_type(pair.info)
    };
    let Some((kind, table)) = pair.main else { return schema };
    if kind.shape.is_some() {
        let blocks = pair.blocks.iter().map(|info| {
            let [fields, outputs] = fields_of(info);
            Block { name: info.name, fields, outputs }
        });
        schema.terraform = Some(Generated { name: kind.name, blocks: blocks.collect() });
    } else {
        schema.custom_config = Some(Native { alias: table.alias, ..native(kind, &table.main) });
        schema.part_config = pair
            .parts
            .iter()
            .filter_map(|(slot, kind)| Some((*slot, native(kind, table.slot(slot)?))))
            .collect();
    }
    schema
}

fn native(kind: &Kind, request: &Request) -> Native {
    let (Typing::Typed(source) | Typing::Untyped(source) | Typing::Refused(source)) =
        request.typing;
    let mut native = Native {
        typed: matches!(request.typing, Typing::Typed(_)),
        source,
        alias: None,
        keys: Vec::new(),
        owned: BTreeMap::new(),
    };
    for entry in request.shape.entries() {
        let name = entry.path.join(".");
        if let Shape::Owned(owner) = entry.shape.bare() {
            native.owned.insert(name, owner.to_string());
            continue;
        }
        let path =
            entry.path.iter().fold(KeyPath::dotted(kind.config_root), |path, step| path.key(step));
        let lifecycle = match kind.rule(&path, |key| key.on_change) {
            None | Some(OnChange::Replace) => "create-only",
            _ if kind.rule(&path, |key| key.one_way.then_some(())).is_some() => "one-way",
            Some(OnChange::Decide(..)) => "conditional",
            Some(_) => "updatable",
        };
        let (shape, note) = (entry.shape, kind.form(&path, |key| key.note));
        native.keys.push(NativeKey {
            path: name,
            type_name: shape.type_name(),
            choices: shape.choices(),
            lifecycle,
            deprecated: shape.is_deprecated(),
            note,
        });
    }
    native
}
