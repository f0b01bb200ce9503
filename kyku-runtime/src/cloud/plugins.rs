//! The processes of the providers that judge their own changes. Each is started once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::join_all;
use kyku::__private::ProviderEntry;
use kyku::provider::Kind;
use kyku::provider::plugin::{Launch, Plugin, Session};
use kyku::{Error, Result};
use tokio::sync::OnceCell;

use super::logged::Logged;
use crate::crypto::mask;
use crate::crypto::sensitive::conceal_config;
use crate::data::Data;
use crate::event::{Event, Events};

type Pending = Rc<OnceCell<Result<Rc<dyn Session>>>>;

/// A process, with its provider's key.
type Started = (Arc<str>, Rc<dyn Session>);

pub struct Plugins {
    launch: Launch,
    /// The process of each provider that has no settings yet. It can validate.
    unconfigured: RefCell<HashMap<Arc<str>, Pending>>,
    /// By provider key and settings: those can change during an apply.
    configured: RefCell<HashMap<(Arc<str>, String), Pending>>,
    started: RefCell<Vec<Started>>,
}

impl Plugins {
    pub fn new(launch: Launch) -> Self {
        Self {
            launch,
            unconfigured: RefCell::default(),
            configured: RefCell::default(),
            started: RefCell::default(),
        }
    }

    /// Where supervisors keep replies.
    pub fn calls(&self) -> &Path {
        &self.launch.calls
    }

    /// A process of the provider, with or without settings.
    pub async fn start(
        &self,
        entry: &ProviderEntry,
        events: Events<'_>,
    ) -> Result<Rc<dyn Session>> {
        let running = self.started.borrow().iter().find(|(key, _)| *key == entry.key).cloned();
        match running {
            Some((_, session)) => Ok(session),
            None => self.unconfigured(entry, events).await,
        }
    }

    async fn unconfigured(
        &self,
        entry: &ProviderEntry,
        events: Events<'_>,
    ) -> Result<Rc<dyn Session>> {
        let slot =
            self.unconfigured.borrow_mut().entry(Arc::clone(&entry.key)).or_default().clone();
        let start = async || {
            let mut launch = self.launch.clone();
            if launch.supervisor_args.is_empty() {
                let error = Error::new("it needs a supervisor, and this program has named none")
                    .help("call `Engine::supervisor`, and `kyku_terraform::supervise` from `main`");
                return Err(blame(entry, error));
            }
            launch.supervisor_args.push(entry.key.as_ref().into());
            let session = plugin(entry)?.start(&launch, &|note| events(Event::Note(note))).await;
            let session = session.map_err(|error| blame(entry, error))?;
            let session: Rc<dyn Session> =
                Rc::new(Logged { provider: Arc::clone(&entry.key), session });
            self.started.borrow_mut().push((Arc::clone(&entry.key), Rc::clone(&session)));
            Ok(session)
        };
        slot.get_or_init(start).await.clone()
    }

    /// `settings` are wholly known.
    pub async fn configured(
        &self,
        entry: &ProviderEntry,
        settings: &Data,
        events: Events<'_>,
    ) -> Result<Rc<dyn Session>> {
        let key = (Arc::clone(&entry.key), settings.reveal_known().to_string());
        let slot = self.configured.borrow_mut().entry(key).or_default().clone();
        let configure = async || {
            // A credential that was written as plain text is masked all the same.
            let mut settings = settings.clone();
            conceal_config(
                &mut settings,
                &Kind::of_plugin("", plugin(entry)?.settings_shape()),
                &[],
            );
            settings.secrets().into_iter().for_each(mask::remember);

            // Other settings may take the process while it starts.
            let (session, taken) = loop {
                let session = self.unconfigured(entry, events).await?;
                if let Some(taken) = self.unconfigured.borrow_mut().remove(&entry.key) {
                    break (session, taken);
                }
            };
            match session.configure(&settings).await {
                Ok(((), warnings)) => {
                    for warning in warnings {
                        events(Event::Warning(blame(entry, warning)));
                    }
                    Ok(session)
                }
                Err(error) => {
                    self.unconfigured.borrow_mut().entry(Arc::clone(&entry.key)).or_insert(taken);
                    Err(blame(entry, error))
                }
            }
        };
        slot.get_or_init(configure).await.clone()
    }

    /// Removes the replies that supervisors kept. State and the journal must name no open call.
    pub fn forget_replies(&self) {
        // What is left is encrypted, ignored by git, and removed by a later run.
        let _ = std::fs::remove_dir_all(self.calls());
    }

    /// Ends every process. Their logs are shown only now, when each secret in them is known.
    pub async fn close(&self, events: Events<'_>) {
        let started = self.started.take();
        let logs = join_all(started.iter().map(|(_, session)| session.close())).await;
        for ((key, _), lines) in started.iter().zip(logs) {
            for line in lines {
                events(Event::Note(format!("{key}: {}", mask::mask(&line))));
            }
        }
    }
}

pub fn plugin(entry: &ProviderEntry) -> Result<&dyn Plugin> {
    let plugin = entry.provider.plugin();
    plugin.ok_or_else(|| Error::new(format!("the provider `{}` has no binary", entry.key)))
}

fn blame(entry: &ProviderEntry, error: Error) -> Error {
    error.context(format!("the provider `{}`", entry.key)).at(entry.location)
}
