//! What every stage of one command shares.

use std::sync::Arc;
use std::time::Duration;

use kyku::provider::plugin::Launch;
use kyku::{Error, Result};

use crate::cloud::plugins::Plugins;
use crate::cloud::{Cloud, Clouds, Retry};
use crate::crypto::passphrase::{Keeper, Passphrase, Sources};
use crate::event::{Event, Events};
use crate::program::Program;
use crate::state::store::Store;
use crate::stop::Stop;

pub struct Settings {
    pub sandbox: bool,
    pub parallelism: usize,
    pub lock_timeout: Duration,
    pub passphrase: Sources,
    /// Whether a signal lets the calls in flight finish. A test leaves signals to its harness.
    pub catches_signals: bool,
    /// How a provider's binary is started. Its key is added to the supervisor's arguments.
    pub launch: Launch,
}

pub struct Context<'a> {
    pub program: &'a Program,
    pub store: Arc<dyn Store>,
    pub settings: Settings,
    pub events: Events<'a>,
    pub clouds: Clouds,
    pub plugins: Plugins,
    pub stop: Stop,
    passphrase: Keeper,
}

impl<'a> Context<'a> {
    pub fn new(
        program: &'a Program,
        store: Arc<dyn Store>,
        settings: Settings,
        events: Events<'a>,
    ) -> Self {
        Self {
            program,
            store,
            clouds: Clouds::new(settings.sandbox),
            plugins: Plugins::new(settings.launch.clone()),
            passphrase: Keeper::new(settings.passphrase.clone()),
            settings,
            events,
            stop: Stop::default(),
        }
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
        self.passphrase.given(&|warning| self.warn(warning))
    }

    /// The passphrase, asked for on a terminal if need be.
    pub fn passphrase(&self, is_new: bool) -> Result<&Passphrase> {
        self.passphrase.required(is_new, &|warning| self.warn(warning))
    }
}
