//! Connections to the stack's providers, and the calls that every command makes the same way.

mod issuers;
mod logged;
pub mod plugins;
mod retry;
mod search;
mod send;
mod simulator;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use issuers::Issuers;
use kyku::__private::ProviderEntry;
use kyku::provider::{Api, ApiResult, Connect, Kind, Marking};
use kyku::{Error, Json, Result};
pub use retry::Retry;
pub use send::{Sender, vanished};
use simulator::Simulator;

use crate::crypto::mask;
use crate::state::AccountRecord;

type Connection = Rc<tokio::sync::OnceCell<ApiResult<Rc<Cloud>>>>;

pub struct Clouds {
    sandbox: bool,
    /// By provider key and settings: a cluster that is replaced has two connections in one run.
    connections: RefCell<HashMap<(Arc<str>, String), Connection>>,
    issuers: Arc<Issuers>,
    /// Stands for every cloud in the sandbox, and elsewhere for parts that exist in state alone.
    simulator: Rc<Cloud>,
}

/// One connection.
pub struct Cloud {
    pub key: Arc<str>,
    pub api: Arc<dyn Api>,
    pub is_simulated: bool,
    /// Whom its credentials belong to, once that was asked.
    account: OnceCell<Option<AccountRecord>>,
    /// No step polls before this, so that all of them together keep to the cloud's pace.
    next_poll: Cell<Instant>,
    /// Until this, an object that this run made may not be seen by every call.
    lags_until: Cell<Instant>,
}

impl Clouds {
    pub fn new(sandbox: bool) -> Self {
        let simulator = Arc::new(Simulator { label: if sandbox { "simulated" } else { "local" } });
        Self {
            sandbox,
            connections: RefCell::default(),
            issuers: Arc::default(),
            simulator: Rc::new(Cloud::new("".into(), simulator, true)),
        }
    }

    /// What serves this kind without any connection, if anything does.
    pub fn simulator_for(&self, kind: &Kind) -> Option<Rc<Cloud>> {
        (self.sandbox || kind.marking == Marking::Local).then(|| Rc::clone(&self.simulator))
    }

    pub async fn connect(&self, entry: &ProviderEntry, settings: Json) -> ApiResult<Rc<Cloud>> {
        let slot = Rc::clone(
            self.connections
                .borrow_mut()
                .entry((Arc::clone(&entry.key), settings.to_string()))
                .or_default(),
        );
        let connect = async || {
            let api = entry.provider.connect(Connect::new(settings, self.issuers.clone())).await?;
            self.issuers.add(&entry.key, &api);
            let cloud = Cloud::new(Arc::clone(&entry.key), api, false);
            cloud.mask_credentials();
            Ok(Rc::new(cloud))
        };
        slot.get_or_init(connect).await.clone()
    }
}

impl Cloud {
    fn new(key: Arc<str>, api: Arc<dyn Api>, is_simulated: bool) -> Self {
        Self {
            key,
            api,
            is_simulated,
            account: OnceCell::new(),
            next_poll: Cell::new(Instant::now()),
            lags_until: Cell::new(Instant::now()),
        }
    }

    pub fn note_create(&self, kind: &Kind) {
        let settled = Instant::now() + crate::clock::scaled(kind.settle);
        self.lags_until.set(self.lags_until.get().max(settled));
    }

    /// Credentials can be renewed during a run, so this comes before any error is shown.
    fn mask_credentials(&self) {
        for credential in self.api.credentials() {
            mask::remember_strong(&credential);
        }
    }

    pub async fn account(&self, retry: Retry<'_>) -> ApiResult<Option<AccountRecord>> {
        if let Some(known) = self.account.get() {
            return Ok(known.clone());
        }
        let account = retry.call(|| self.api.account()).await?;
        Ok(self
            .account
            .get_or_init(|| {
                account.map(|account| AccountRecord { id: account.id, region: account.region })
            })
            .clone())
    }
}

/// Refuses credentials for another account than the one that the provider's objects are in.
pub fn check_account(
    key: &str,
    recorded: Option<&AccountRecord>,
    found: Option<&AccountRecord>,
) -> Result<()> {
    let describe = |account: &AccountRecord| match &account.region {
        Some(region) => format!("{} in {region}", account.id),
        None => account.id.clone(),
    };
    match recorded.zip(found) {
        Some((recorded, found)) if recorded != found => Err(Error::new(format!(
            "this state belongs to the {key} account {}, and the credentials are for {}",
            describe(recorded),
            describe(found)
        ))
        .help(
            "switch to that account, project or cluster and its region, or choose another `--env`",
        )),
        _ => Ok(()),
    }
}
