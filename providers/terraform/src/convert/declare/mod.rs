//! Each object's declaration, the providers' settings and the outputs, as expressions.

mod order;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use kyku::Result;
use kyku::data::Data;
use kyku::provider::KeyPath;
use kyku::tfstate::{Address, File, Key, ProviderRef};
use order::Order;
use values::Owner;

use super::configuration::{Configuration, Placed, Written, module_of};
use super::expr::Expr;
use super::groups::{Group, Groups, Member};
use super::hcl::Term;
use super::references::References;
use super::secrets::Secrets;
use super::{Notes, arguments, settings};

pub struct Declared {
    /// By group and member. Each is the braces of a `resource`.
    pub members: Vec<Vec<Expr>>,
    /// The groups, each after those that it needs.
    pub order: Vec<usize>,
    pub settings: BTreeMap<ProviderRef, Expr>,
    pub outputs: BTreeMap<String, Expr>,
    /// The value of each stored secret.
    pub secrets: BTreeMap<String, String>,
    pub references: usize,
}

pub struct Declarer<'a> {
    groups: &'a Groups<'a>,
    configuration: &'a Configuration,
    references: &'a References<'a>,
    secrets: &'a Secrets<'a>,
    order: Order,
    stored: BTreeMap<String, String>,
    /// The names of `stored`, and of the secrets that have no value yet.
    secret_names: BTreeSet<String>,
}

impl Declarer<'_> {
    pub fn declare(
        groups: &Groups<'_>,
        state: &File,
        configuration: &Configuration,
        notes: &mut Notes,
    ) -> Result<Declared> {
        let secrets = Secrets::new(groups, state, configuration.texts())?;
        let references = References::new(groups, &secrets)?;
        let mut this = Declarer {
            groups,
            configuration,
            references: &references,
            secrets: &secrets,
            order: Order::new(groups)?,
            stored: BTreeMap::new(),
            secret_names: BTreeSet::new(),
        };
        let mut members: Vec<Vec<Expr>> = Vec::new();
        for (position, group) in groups.all.iter().enumerate() {
            members.push(
                group.members.iter().map(|member| this.arguments(position, member)).collect(),
            );
            if let Some(placed) = group.placed {
                note_provisioners(placed, notes);
            }
        }
        let outputs: BTreeMap<_, _> = state
            .outputs
            .iter()
            .map(|(name, output)| (name.clone(), this.output(name, output)))
            .collect();
        let referred: Vec<BTreeSet<usize>> =
            members.iter().map(|all| all.iter().flat_map(Expr::groups).collect()).collect();
        let references =
            members.iter().flatten().chain(outputs.values()).map(|it| it.groups().len()).sum();
        for (position, group) in groups.all.iter().enumerate() {
            let unimplied = this.order.unimplied(position, &referred[position]);
            let lifecycle = lifecycle(group, notes);
            for (member, declaration) in group.members.iter().zip(&mut members[position]) {
                let Expr::Fields(fields) = declaration else { continue };
                fields.insert(0, ("id".to_owned(), Expr::text(member.address.id())));
                let mut options = Vec::from_iter(
                    this.depends_on(&unimplied, &member.address).map(|ids| ("depends_on", ids)),
                );
                options.extend(lifecycle.iter().cloned());
                if member.creates_first && !group.schema.is_data_source {
                    options.push(("create_before_destroy", Expr::Bool(true)));
                }
                for (name, value) in options {
                    let is_taken = group
                        .schema
                        .block
                        .fields
                        .get(name)
                        .is_some_and(|it| !it.is_set_by_provider_only());
                    fields.push((
                        if is_taken { format!("kyku_{name}") } else { name.to_owned() },
                        value,
                    ));
                }
            }
        }
        let mut settings = BTreeMap::new();
        for group in &groups.all {
            for member in &group.members {
                if !settings.contains_key(&member.provider) {
                    let given =
                        settings::read(configuration, group.provider, &member.provider, notes);
                    settings.insert(
                        member.provider.clone(),
                        this.settings(group, &member.provider, &given),
                    );
                }
            }
        }
        Ok(Declared {
            members,
            order: this.order.sorted(groups),
            settings,
            outputs,
            secrets: this.stored,
            references,
        })
    }

    fn arguments(&mut self, position: usize, member: &Member) -> Expr {
        let group = &self.groups.all[position];
        let owner = Owner {
            name: member.address.id(),
            own: Some((position, &member.address)),
            module: module_of(&member.address),
            block: Some(&group.schema.block),
            whole: &member.attributes,
            marks: &member.marks,
            dependencies: &group.dependencies,
            may_refer: true,
            respells_policies: arguments::is_legacy(group.schema),
        };
        let written = group.placed.map(|placed| Written::of(&placed.term));
        self.value(
            &owner,
            (&*group.schema.block).into(),
            &member.arguments,
            &KeyPath::default(),
            written.as_ref(),
        )
    }

    fn settings(
        &mut self,
        group: &Group<'_>,
        provider: &ProviderRef,
        given: &settings::Given,
    ) -> Expr {
        let block = &*group.provider.schema.settings.block;
        let alias = provider.kyku_alias().map(|alias| format!(".{alias}")).unwrap_or_default();
        let owner = Owner {
            name: format!("provider.{}{alias}", group.provider.name),
            own: None,
            module: Vec::new(),
            block: Some(block),
            whole: &given.values,
            marks: &given.marks,
            dependencies: &BTreeSet::new(),
            // Providers are registered before anything is declared.
            may_refer: false,
            respells_policies: false,
        };
        self.value(&owner, block.into(), &given.values, &KeyPath::default(), None)
    }

    fn output(&mut self, name: &str, output: &kyku::tfstate::Output) -> Expr {
        let whole = Data::Map([(name.to_owned(), output.value.clone().into())].into());
        let path = KeyPath::default().key(name);
        let marks: Vec<_> =
            whole.leaves().into_iter().filter(|_| output.sensitive).map(|(path, _)| path).collect();
        let owner = Owner {
            name: "output".to_owned(),
            own: None,
            module: Vec::new(),
            block: None,
            whole: &whole,
            marks: &marks,
            dependencies: &BTreeSet::new(),
            may_refer: true,
            respells_policies: false,
        };
        let placed = self.configuration.block(&[], &format!("output.{name}"));
        let written = placed.map(|placed| Written::of(&placed.term).key("value"));
        self.value(
            &owner,
            crate::value::Layout::Dynamic,
            &output.value.clone().into(),
            &path,
            written.as_ref(),
        )
    }

    /// The ids of the groups' objects, less those in other instances of the same modules.
    fn depends_on(&self, groups: &[usize], own: &Address) -> Option<Expr> {
        let is_elsewhere = |other: &Address| {
            let mut shared = own.modules.iter().zip(&other.modules).take_while(|(a, b)| a.0 == b.0);
            shared.any(|(a, b)| a.1 != b.1)
        };
        let members = groups.iter().flat_map(|group| &self.groups.all[*group].members);
        let ids: Vec<_> = members
            .filter(|it| !is_elsewhere(&it.address))
            .map(|it| Expr::text(it.address.id()))
            .collect();
        (!ids.is_empty()).then_some(Expr::List(ids))
    }
}

/// What tells an object from the others of its block. `None` if its block has no keys.
pub fn key_of(group: &Group<'_>, address: &Address) -> Option<Expr> {
    let keys = |address: &Address| {
        let outer = address.modules.iter().filter_map(|(_, key)| key.clone());
        outer.chain(address.key.clone()).collect::<Vec<_>>()
    };
    let is_counted = |member: &Member| matches!(keys(&member.address)[..], [Key::Index(_)]);
    match &keys(address)[..] {
        [] if group.members.len() == 1 => None,
        [Key::Index(index)]
            if group.members.first().is_some_and(is_counted)
                && group.members.last().is_some_and(is_counted) =>
        {
            Some(Expr::Integer((*index).into()))
        }
        keys => Some(Expr::Text(keys.iter().map(Key::in_id).collect::<Vec<_>>().join("/"))),
    }
}

fn lifecycle(group: &Group<'_>, notes: &mut Notes) -> Vec<(&'static str, Expr)> {
    let mut options = Vec::new();
    let Some(placed) = group.placed else { return options };
    for block in placed.block.inner("lifecycle") {
        for (name, (line, term)) in &block.attributes {
            match (name.as_str(), term) {
                // State has the first.
                ("create_before_destroy", _)
                | ("prevent_destroy", Term::Literal(kyku::Json::Bool(false))) => {}
                ("prevent_destroy", Term::Literal(_)) => {
                    options.push(("protect", Expr::Bool(true)))
                }
                // Too much protection is soon noticed, and too little only once it is too late.
                ("prevent_destroy", _) => {
                    options.push(("protect", Expr::Bool(true)));
                    notes.todo(
                        &placed.file,
                        Some(*line),
                        "check `protect`, which was set since `prevent_destroy` is no literal",
                    );
                }
                ("ignore_changes", term) if let Some(paths) = ignored(term) => {
                    options.push((
                        "ignore_changes",
                        Expr::List(paths.into_iter().map(Expr::Text).collect()),
                    ));
                }
                _ => notes.todo(&placed.file, Some(*line), format!("carry over `{name}`")),
            }
        }
        for condition in &block.blocks {
            notes.todo(
                &placed.file,
                Some(condition.line),
                format!("carry over this `{}`, as a policy or a test", condition.kind),
            );
        }
    }
    options.retain(|_| !group.schema.is_data_source);
    options
}

fn ignored(term: &Term) -> Option<Vec<String>> {
    let path = |term: &Term| match term {
        Term::Path(path) => Some(path.join(".")),
        Term::Literal(text) => text.as_str().map(str::to_owned),
        _ => None,
    };
    match term {
        Term::List(items) => items.iter().map(path).collect(),
        Term::Path(all) if all[..] == ["all"] => Some(vec!["*".to_owned()]),
        _ => None,
    }
}

pub fn note_provisioners(placed: &Placed, notes: &mut Notes) {
    for block in placed.block.inner("provisioner") {
        notes.todo(
            &placed.file,
            Some(block.line),
            "carry over this provisioner, as a custom resource",
        );
    }
}
