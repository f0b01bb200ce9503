//! Everything that one run of an infra crate declares.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::Location;
use std::rc::Rc;
use std::sync::Arc;

use crate::blueprint::{Move, ProviderEntry, StackOutput};
use crate::config::ConfigTable;
use crate::error::Problems;
use crate::id::EnvName;
use crate::options::Options;
use crate::provider::Parts;
use crate::resource::ResourceInfo;
use crate::{Error, Provider, ResourceId, Result, Scope, ToValue};

/// The infrastructure being declared. The closure given to `kyku_runtime::main` receives it.
pub struct Stack {
    env: EnvName,
    pub(crate) declarations: Rc<RefCell<Declarations>>,
}

#[derive(Default)]
pub(crate) struct Declarations {
    pub name: Option<String>,
    pub providers: Vec<ProviderEntry>,
    pub resources: Vec<Declared>,
    /// Where each id, of a resource or a module, is declared.
    pub ids: BTreeMap<ResourceId, &'static Location<'static>>,
    pub modules: Vec<&'static ResourceInfo>,
    pub moves: Vec<Move>,
    pub outputs: BTreeMap<String, StackOutput>,
    pub problems: Problems,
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
