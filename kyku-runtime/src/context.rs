//! What every stage of one command shares.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use kyku::__private::EnvName;
use kyku::provider::plugin::Launch;
use kyku::{Error, Result};

use crate::cloud::plugins::Plugins;
use crate::cloud::{Cloud, Clouds, Retry};
use crate::crypto::meta::Meta;
use crate::crypto::passphrase::{Passphrase, Sources};
use crate::crypto::vault::Vault;
use crate::event::{Event, Events};
use crate::holders::{Keychain, Need};
use crate::program::Program;
use crate::state::store::Store;
use crate::stop::Stop;

#[derive(Clone)]
pub struct Settings {
    pub sandbox: bool,
    pub parallelism: usize,
    pub lock_timeout: Duration,
    pub passphrase: Sources,
    /// Whether a signal lets the calls in flight finish. A test leaves signals to its harness.
    pub catches_signals: bool,
    /// How a provider's binary is started. Its key is added to the supervisor's arguments.
    pub launch: Launch,
    /// What the caller ends the run with.
    pub stop: Stop,
}

pub struct Context<'a> {
    pub program: &'a Program,
    /// The environment of `store`. It is the program's, but in a [`sibling`](Self::sibling).
    pub env: EnvName,
    pub store: Arc<dyn Store>,
    pub settings: Settings,
    pub events: Events<'a>,
    pub clouds: Clouds,
    pub plugins: Plugins,
    pub stop: Stop,
    pub keychain: Rc<Keychain>,
}

impl<'a> Context<'a> {
    pub fn new(
        program: &'a Program,
        store: Arc<dyn Store>,
        settings: Settings,
        events: Events<'a>,
    ) -> Self {
        let wrappers = program.blueprint.key_wrappers.clone();
        Self {
            program,
            env: program.env.clone(),
            store,
            clouds: Clouds::new(settings.sandbox),
            plugins: Plugins::new(settings.launch.clone()),
            keychain: Rc::new(Keychain::new(settings.passphrase.clone(), wrappers)),
            stop: settings.stop.clone(),
            settings,
            events,
        }
    }

    /// One for working on the keys of the environment `env`. The program is not declared for that
    /// environment, so nothing may be planned with it.
    pub fn sibling(&self, env: EnvName) -> Result<Self> {
        let other =
            Self::new(self.program, self.store.sibling(&env)?, self.settings.clone(), self.events);
        Ok(Self { env, keychain: Rc::clone(&self.keychain), ..other })
    }

    pub fn warn(&self, warning: Error) {
        (self.events)(Event::Warning(warning));
    }

    pub fn note(&self, note: impl Into<String>) {
        (self.events)(Event::Note(note.into()));
    }

    pub fn retry<'b>(&'b self, cloud: &'b Cloud) -> Retry<'b> {
        Retry::new(cloud, &self.stop, self.events)
    }

    /// The passphrase, if one was given without asking.
    pub fn given_passphrase(&self) -> Result<Option<&Passphrase>> {
        self.keychain.passphrase.given(&|warning| self.warn(warning))
    }

    /// The passphrase, asked for on a terminal if need be.
    pub fn passphrase(&self, is_new: bool) -> Result<&Passphrase> {
        self.keychain.passphrase.required(is_new, &|warning| self.warn(warning))
    }

    /// The key of a state, from any of its holders.
    pub async fn unlock(&self, meta: &Meta, need: Need) -> Result<Option<Vault>> {
        let warn = |warning| self.warn(warning);
        self.stop.unless_asked(self.keychain.unlock(meta, need, &warn)).await
    }
}
