//! Everything that one run of an infra crate declares.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::Location;
use std::rc::Rc;
use std::sync::Arc;

use crate::blueprint::{Move, ProviderEntry, StackOutput};
use crate::config::ConfigTable;
use crate::error::Problems;
use crate::id::EnvName;
use crate::keys::KeyWrapper;
use crate::options::Options;
use crate::policy::{Enforced, Policy, TypeRule};
use crate::provider::Parts;
use crate::resource::ResourceInfo;
use crate::value::expr::Source;
use crate::{
    Custom, Error, Handler, OtherStack, Provider, Resource, ResourceId, Result, Scope,
    TerraformState, ToValue, Value,
};

/// The infrastructure being declared. The closure given to `kyku_runtime::main` receives it.
pub struct Stack {
    env: EnvName,
    pub(crate) declarations: Rc<RefCell<Declarations>>,
}

#[derive(Default)]
pub(crate) struct Declarations {
    pub name: Option<String>,
    pub state_dir: Option<String>,
    pub key_wrappers: Vec<Arc<dyn KeyWrapper>>,
    pub type_rules: Vec<TypeRule>,
    pub policies: Vec<Enforced>,
    pub providers: Vec<ProviderEntry>,
    pub resources: Vec<Declared>,
    /// The types of custom resource that are registered.
    pub handlers: BTreeSet<TypeId>,
    /// Where each id, of a resource or a module, is declared.
    pub ids: BTreeMap<ResourceId, &'static Location<'static>>,
    pub modules: BTreeMap<ResourceId, &'static ResourceInfo>,
    pub moves: Vec<Move>,
    pub outputs: BTreeMap<String, StackOutput>,
    pub problems: Problems,
}

impl Declarations {
    /// Registers the provider of a custom resource, unless that is done, and returns it with its key.
    pub fn register_handler<R: Handler>(
        &mut self,
        location: &'static Location<'static>,
    ) -> (Arc<str>, Arc<Custom<R>>) {
        let (name, provider) = (R::INFO.name, Arc::new(Custom::new()));
        let key: Arc<str> = format!("{}.{name}", provider.name()).into();
        if self.handlers.insert(TypeId::of::<R>()) {
            if self.providers.iter().any(|entry| entry.key == key) {
                let error = Error::new(format!("two types of custom resource are named `{name}`"))
                    .help("state knows a type by its name alone: rename the newer one");
                self.problems.errors.push(error.at(location));
            } else {
                let (key, provider) = (key.clone(), provider.clone());
                self.providers.push(ProviderEntry {
                    key,
                    provider,
                    settings: Value::Null,
                    location,
                });
            }
        }
        (key, provider)
    }
}

pub(crate) type Lower = Box<dyn Fn(&dyn Any, &mut Parts<'_>) -> Result<()>>;

/// One declaration, not yet lowered.
pub(crate) struct Declared {
    pub id: ResourceId,
    pub info: &'static ResourceInfo,
    pub provider: Arc<str>,
    pub location: &'static Location<'static>,
    pub options: Options,
    pub table: &'static ConfigTable,
    pub resource: Arc<dyn Any + Send + Sync>,
    pub lower: Lower,
}

impl Stack {
    pub(crate) fn new(env: EnvName) -> Self {
        Self { env, declarations: Rc::default() }
    }

    /// The environment chosen with `--env`, or `"default"`.
    pub fn env(&self) -> &str {
        self.env.as_str()
    }

    /// Names the stack, in place of the crate's name.
    ///
    /// The tag that marks the stack's objects derives from the name and the environment at the
    /// first apply. Two stacks in one cloud account need different names.
    pub fn name(&self, name: impl Into<String>) {
        self.declarations.borrow_mut().name = Some(name.into());
    }

    /// Keeps state here: a directory, relative to the infra crate, or `s3://bucket/prefix` or
    /// `gs://bucket/prefix`. `--state-dir` and `KYKU_STATE_DIR` come first.
    pub fn state_dir(&self, location: impl Into<String>) {
        self.declarations.borrow_mut().state_dir = Some(location.into());
    }

    /// Lets holders of one more kind open this stack's state. It comes before a provider's
    /// wrapper of the same kind.
    pub fn key_wrapper(&self, wrapper: impl KeyWrapper) {
        self.declarations.borrow_mut().key_wrappers.push(Arc::new(wrapper));
    }

    /// Another stack, by where its state is, given as for [`state_dir`](Self::state_dir).
    ///
    /// ```
    /// # use kyku::prelude::*;
    /// # fn declare(stack: &Stack) {
    /// let address: Output<String> = stack.other("../database/.kyku").output("host");
    /// # }
    /// ```
    pub fn other(&self, state_dir: impl Into<String>) -> OtherStack {
        let (state_dir, env) = (state_dir.into(), self.env.to_string());
        OtherStack(Source { state_dir, env, passphrase_variable: None, is_terraform: false })
    }

    /// What stays in Terraform, by its state file: a path from the infra crate, or
    /// `s3://bucket/key` or `gs://bucket/key`.
    ///
    /// ```
    /// # use kyku::prelude::*;
    /// # fn declare(stack: &Stack) {
    /// let vpc: Output<String> = stack.terraform_state("../network/terraform.tfstate").output("vpc_id");
    /// # }
    /// ```
    pub fn terraform_state(&self, file: impl Into<String>) -> TerraformState {
        let other = self.other(file).0;
        TerraformState(OtherStack(Source { is_terraform: true, ..other }))
    }

    /// A rule for every `R` of the stack, wherever it is declared. An error from it stops
    /// `validate`, `plan` and `apply`, and names the resource and its line.
    ///
    /// ```
    /// # use kyku::prelude::*;
    /// # fn declare(stack: &Stack) {
    /// stack.policy(|bucket: &Bucket| match bucket.public {
    ///     true => Err(Error::new("buckets must be private")),
    ///     false => Ok(()),
    /// });
    /// # }
    /// ```
    #[track_caller]
    pub fn policy<R: Resource>(&self, rule: impl Fn(&R) -> Result<()> + 'static) {
        let rule = move |resource: &dyn Any| resource.downcast_ref().map_or(Ok(()), &rule);
        let rule = TypeRule { rule: Box::new(rule), location: Location::caller() };
        self.declarations.borrow_mut().type_rules.push(rule);
    }

    /// Holds the whole stack, and each of its plans, to a [`Policy`].
    #[track_caller]
    pub fn enforce(&self, policy: impl Policy) {
        let enforced = Enforced { policy: Box::new(policy), location: Location::caller() };
        self.declarations.borrow_mut().policies.push(enforced);
    }

    /// Registers a provider, and returns the scope that declares resources on it.
    #[track_caller]
    pub fn provider<P: Provider>(&self, provider: P) -> Scope<P> {
        let key = provider.name().into();
        self.register(key, provider)
    }

    /// Registers one more provider of the same type, for another account, region or cluster.
    /// State knows it by `alias`, so keep that for as long as it has resources.
    #[track_caller]
    pub fn provider_as<P: Provider>(&self, alias: &str, provider: P) -> Scope<P> {
        let key = format!("{}.{alias}", provider.name()).into();
        self.register(key, provider)
    }

    /// Registers the handler of the custom resource `R`, and returns a scope to declare it in.
    ///
    /// Declaring an `R` in any scope registers it too. So this is needed only in a stack with no
    /// provider, and for the apply that deletes the last `R`.
    #[track_caller]
    pub fn handler<R: Handler>(&self) -> Scope<Custom<R>> {
        let (key, provider) = self.declarations.borrow_mut().register_handler(Location::caller());
        Scope::root(Rc::clone(&self.declarations), self.env.clone(), key, provider)
    }

    #[track_caller]
    fn register<P: Provider>(&self, key: Arc<str>, provider: P) -> Scope<P> {
        let location = Location::caller();
        let provider = Arc::new(provider);
        let mut declarations = self.declarations.borrow_mut();
        if declarations.providers.iter().any(|entry| entry.key == key) {
            let error = Error::new(format!("the provider `{key}` is registered twice"))
                .help("give the second one a name of its own: `stack.provider_as(\"second\", ..)`");
            declarations.problems.errors.push(error.at(location));
        } else {
            let faults = provider.settings_faults().iter().cloned();
            let faults = faults.map(|it| it.context("the provider's settings").at(location));
            declarations.problems.errors.extend(faults);
            let settings = provider.settings();
            declarations.providers.push(ProviderEntry {
                key: key.clone(),
                provider: provider.clone(),
                settings,
                location,
            });
        }
        Scope::root(Rc::clone(&self.declarations), self.env.clone(), key, provider)
    }

    /// Publishes a value. It is kept in state and printed by `output`.
    #[track_caller]
    pub fn output(&self, name: impl Into<String>, value: impl ToValue) {
        let (name, location) = (name.into(), Location::caller());
        let output = StackOutput { value: value.to_value(), location };
        let mut declarations = self.declarations.borrow_mut();
        if let Some(first) = declarations.outputs.insert(name.clone(), output) {
            let error = Error::new(format!("the output {name:?} is declared twice")).help(format!(
                "rename this one, or the one at {}:{}",
                first.location.file(),
                first.location.line()
            ));
            declarations.problems.errors.push(error.at(location));
        }
    }
}
