//! What every stage of one command shares.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use kyku::__private::Address;
use kyku::provider::Kind;
use kyku::{Error, Result};

use crate::cloud::{Cloud, Clouds, Patience};
use crate::crypto::passphrase::{Passphrase, Sources};
use crate::event::{Event, Events};
use crate::program::Program;
use crate::state::Record;
use crate::state::store::Store;
use crate::stop::Stop;

pub struct Settings {
    pub sandbox: bool,
    pub parallelism: usize,
    pub lock_timeout: Duration,
    pub passphrase: Sources,
    /// Whether a signal lets the calls in flight finish. A test leaves signals to its harness.
    pub catches_signals: bool,
}

pub struct Context<'a> {
    pub program: &'a Program,
    pub store: Arc<dyn Store>,
    pub settings: Settings,
    pub events: Events<'a>,
    pub clouds: Clouds,
    pub stop: Stop,
    /// Each provider's kinds, in the order of the providers.
    kinds: Vec<Vec<&'static Kind>>,
    passphrase: OnceCell<Passphrase>,
}

impl<'a> Context<'a> {
    pub fn new(
        program: &'a Program,
        store: Arc<dyn Store>,
        settings: Settings,
        events: Events<'a>,
    ) -> Self {
        let kinds =
            program.blueprint.providers.iter().map(|entry| entry.provider.kinds()).collect();
        Self {
            program,
            store,
            clouds: Clouds::new(settings.sandbox),
            settings,
            events,
            stop: Stop::default(),
            kinds,
            passphrase: OnceCell::new(),
        }
    }

    pub fn warn(&self, warning: Error) {
        (self.events)(Event::Warning(warning));
    }

    pub fn note(&self, note: impl Into<String>) {
        (self.events)(Event::Note(note.into()));
    }

    pub fn patience<'b>(&'b self, cloud: &'b Cloud) -> Patience<'b> {
        Patience::new(cloud, &self.stop, self.events)
    }

    /// The passphrase, if one was given without asking.
    pub fn given_passphrase(&self) -> Result<Option<&Passphrase>> {
        if self.passphrase.get().is_none()
            && let Some(given) = self.settings.passphrase.given(&|warning| self.warn(warning))?
        {
            self.keep(given);
        }
        Ok(self.passphrase.get())
    }

    /// The passphrase, asked for on a terminal if need be.
    pub fn passphrase(&self, is_new: bool) -> Result<&Passphrase> {
        if let Some(given) = self.given_passphrase()? {
            return Ok(given);
        }
        let typed = Passphrase::prompt(is_new)?.ok_or_else(|| {
            Error::new(
                "this command needs the state's passphrase, and there is no terminal to ask on",
            )
            .help("set KYKU_PASSPHRASE or KYKU_PASSPHRASE_FILE, or give --passphrase-file")
        })?;
        Ok(self.keep(typed))
    }

    fn keep(&self, passphrase: Passphrase) -> &Passphrase {
        passphrase.weakness().into_iter().for_each(|warning| self.warn(warning));
        self.passphrase.get_or_init(|| passphrase)
    }

    /// The kind of a stored object, which its provider must still be there to tell.
    pub fn kind_of(&self, address: &Address, record: &Record) -> Result<&'static Kind> {
        let providers = self.program.blueprint.providers.iter().zip(&self.kinds);
        let kinds = providers
            .into_iter()
            .find(|(entry, _)| entry.key == record.provider)
            .map(|(_, kinds)| kinds);
        let id = &address.resource;
        let error = match kinds {
            _ if record.kind.is_empty() => Error::new("state does not say what sort of cloud object it is")
                .help(format!("run `import {id} {}`, or forget it with `state rm {id}`", record.id)),
            Some(kinds) => match kinds.iter().find(|kind| kind.name == record.kind) {
                Some(kind) => return Ok(kind),
                None => Error::new(format!("the provider `{}` has no kind `{}`", record.provider, record.kind))
                    .help("turn on the provider's cargo feature for it, or use the version of the provider that made it"),
            },
            None => {
                let line = match record.provider.split_once('.') {
                    Some(("custom", name)) => format!("stack.handler::<{name}>();"),
                    Some((_, alias)) => format!("stack.provider_as({alias:?}, ..);"),
                    None => "stack.provider(..);".to_owned(),
                };
                Error::new(format!("it is in state, but its provider `{}` is no longer registered", record.provider))
                    .help(format!("keep the line `{line}` for one more apply, which deletes it; or forget it with `state rm {id}`"))
            }
        };
        Err(self.program.blame(address, error))
    }
}
