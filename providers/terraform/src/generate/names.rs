//! Terraform's names as Rust's.

use std::collections::{BTreeMap, BTreeSet};

use super::DATA;

/// The words that can be a name only as `r#word`.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];
/// The words that cannot even be that.
const NEVER_NAMES: &[&str] = &["_", "crate", "self", "Self", "super"];
/// `infra!` reads braces after these keys as a cloud's native keys.
const NATIVE_KEYS: &[&str] = &["custom_config", "customConfig", "part_config", "partConfig"];
/// The types of Kyku's prelude and of Rust's, which a glob import of a provider must not clash with.
pub(super) const PRELUDES: &[&str] = &[
    "Box",
    "Bucket",
    "Checks",
    "Cidr",
    "Clone",
    "Copy",
    "Cors",
    "CustomConfig",
    "Database",
    "Default",
    "DnsRecord",
    "DnsZone",
    "Drop",
    "Eq",
    "Err",
    "Error",
    "ExistingDnsZone",
    "ExistingSecurityGroup",
    "ExistingSshKey",
    "ExistingVpc",
    "From",
    "Future",
    "Grant",
    "Handle",
    "Handler",
    "Identity",
    "Image",
    "Instance",
    "Into",
    "Iterator",
    "KubernetesCluster",
    "Listener",
    "LoadBalancer",
    "ManagedSecret",
    "Module",
    "NodePool",
    "None",
    "Ok",
    "Option",
    "Output",
    "Outputs",
    "PartConfig",
    "Peer",
    "PublicIp",
    "Region",
    "Report",
    "Resource",
    "Result",
    "Role",
    "Rule",
    "Scope",
    "Secret",
    "SecurityGroup",
    "Self",
    "Send",
    "Size",
    "Some",
    "SshKey",
    "Stack",
    "Statement",
    "String",
    "Supports",
    "Sync",
    "Text",
    "Tls",
    "Vec",
    "Vm",
    "Volume",
    "Vpc",
];
/// The crates and modules that a glob import must not hide.
const CRATES: &[&str] = &["core", "kyku", "kyku_runtime", "kyku_terraform", "providers", "std"];

/// The type of a resource, or of `data.NAME`, unless another type of its provider has that name.
pub fn type_name(name: &str) -> String {
    let name = pascal(name);
    if PRELUDES.contains(&name.as_str()) { format!("{name}Resource") } else { name }
}

/// The type of the provider of this name.
pub fn provider_type_name(name: &str) -> String {
    format!("{}Provider", pascal(name))
}

/// The module, and the file's stem, for the provider of this name.
pub fn module_name(name: &str) -> String {
    let name = snake(name).to_ascii_lowercase();
    let is_reserved = [KEYWORDS, NEVER_NAMES, &["lib", "main"]].concat().contains(&name.as_str());
    if is_reserved { format!("{name}_") } else { name }
}

/// The key that a declaration gives this argument under.
pub fn argument_name(name: &str) -> String {
    if name == "id" { "id_".to_owned() } else { field_name(name) }
}

/// The same inside a block, where `id` is not Kyku's.
pub(crate) fn field_name(name: &str) -> String {
    let name = snake(name);
    let is_reserved = [NEVER_NAMES, NATIVE_KEYS].concat().contains(&name.as_str());
    if is_reserved || name.starts_with("__kyku") { format!("{name}_") } else { name }
}

/// A name as source code has it.
pub(crate) fn spelt(name: &str) -> String {
    if KEYWORDS.contains(&name) { format!("r#{name}") } else { name.to_owned() }
}

/// The Rust name of each field. One that can keep its own name does, whatever stands beside it.
pub(crate) fn field_names(names: &[&str], convert: fn(&str) -> String) -> Vec<String> {
    let kept = names.iter().filter(|name| convert(name) == **name);
    let mut taken: BTreeSet<String> = kept.map(|name| (*name).to_owned()).collect();
    let mut chosen = Vec::new();
    for name in names {
        let mut converted = convert(name);
        while converted != *name && !taken.insert(converted.clone()) {
            converted.push('_');
        }
        chosen.push(converted);
    }
    chosen
}

fn snake(name: &str) -> String {
    let legal = |mark: char| if mark.is_ascii_alphanumeric() { mark } else { '_' };
    let name: String = name.chars().map(legal).collect();
    let starts_well = name.starts_with(|mark: char| !mark.is_ascii_digit());
    if starts_well { name } else { format!("_{name}") }
}

pub(super) fn pascal(name: &str) -> String {
    let mut joined = String::new();
    for word in name.split(|mark: char| !mark.is_ascii_alphanumeric()) {
        let mut letters = word.chars();
        joined.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        joined.extend(letters);
    }
    let starts_well = joined.starts_with(|mark: char| mark.is_ascii_alphabetic());
    if starts_well { joined } else { format!("N{joined}") }
}

/// Takes `name`, or else that with the first number that makes it free.
pub(crate) fn claim(taken: &mut BTreeSet<String>, name: &str) -> String {
    let (mut free, mut count) = (name.to_owned(), 1);
    while !taken.insert(free.clone()) {
        count += 1;
        free = format!("{name}{count}");
    }
    free
}

/// A type's name, and that of the module of its blocks.
#[derive(Clone, Default)]
pub(crate) struct Named {
    pub ident: String,
    pub module: String,
}

/// The names of all that a provider offers, so that none depends on which others are generated.
pub(crate) struct TypeNames {
    provider: Named,
    types: BTreeMap<String, Named>,
}

impl TypeNames {
    pub fn new(provider: &str, types: &[String]) -> Self {
        let mut idents = BTreeSet::new();
        let mut modules = CRATES.iter().map(|name| (*name).to_owned()).collect();
        let mut name = |ident: String, module: &str, is_data: bool| {
            let suffix = if is_data { "Source" } else { "Resource" };
            let (ident, module) = if idents.contains(&ident) {
                (format!("{ident}{suffix}"), format!("{module}_{suffix}"))
            } else {
                (ident, module.to_owned())
            };
            let module = claim(&mut modules, &module_name(&module));
            Named { ident: claim(&mut idents, &ident), module }
        };
        let provider = name(provider_type_name(provider), &format!("{provider}_provider"), false);
        let named = |it: &String| (it.clone(), name(type_name(it), it, it.starts_with(DATA)));
        Self { provider, types: types.iter().map(named).collect() }
    }

    pub fn provider(&self) -> Named {
        self.provider.clone()
    }

    pub fn of(&self, name: &str) -> Named {
        self.types.get(name).cloned().unwrap_or_default()
    }
}
