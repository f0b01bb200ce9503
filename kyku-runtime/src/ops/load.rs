//! Opening state: the file, its key, and the journal of a run that did not finish.

use std::time::{Duration, Instant};

use kyku::{Error, Result};

use crate::context::Context;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::{Meta, Vault};
use crate::errors::Outcome;
use crate::execute::Ledger;
use crate::state::State;
use crate::state::format::File;
use crate::state::journal::{Intents, Journal};
use crate::state::lock::Lock;

/// Deriving a key takes a tenth of this when optimised, and several times as long when not.
const SLOW_DERIVATION: Duration = Duration::from_secs(1);

/// What a command needs of the passphrase.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// Ciphertext is carried as it is.
    Unused,
    /// It is opened if a passphrase was given.
    IfGiven,
    /// It is opened, asking for the passphrase if there is any.
    ToRead,
    /// New secrets may be written, so there must be a key.
    ToWrite,
}

pub struct Loaded {
    pub state: State,
    pub intents: Intents,
    /// The state file, if there is one.
    pub text: Option<String>,
    pub vault: Option<Vault>,
    pub has_journal: bool,
}

pub async fn load(context: &Context<'_>, key: Key) -> Result<Loaded> {
    let (store, program) = (&context.store, context.program);
    let in_state = |error: Error| error.context(format!("cannot use {}", store.state_name()));
    let in_journal = |error: Error| error.context(format!("cannot use {}", store.journal_name()));
    let journal = Journal::parse(&store.read_journal().await?).map_err(in_journal)?;
    let text = store.read_state().await?;
    let file = text.as_deref().map(File::parse).transpose().map_err(in_state)?;

    let meta = file.as_ref().and_then(File::key).or_else(|| journal.as_ref()?.key()).cloned();
    let has_ciphertext = file.as_ref().is_some_and(File::has_ciphertext) || journal.is_some();
    let passphrase = match key {
        Key::IfGiven if has_ciphertext => context.given_passphrase()?,
        Key::ToRead if has_ciphertext && meta.is_some() => Some(context.passphrase(false)?),
        Key::ToWrite => Some(context.passphrase(meta.is_none())?),
        _ => None,
    };
    let vault =
        passphrase.map(|passphrase| derive(context, meta.as_ref(), passphrase)).transpose()?;

    let fresh = State::new(&program.name, &program.env);
    let mut state = file
        .map(|file| file.open(vault.as_ref()))
        .transpose()
        .map_err(in_state)?
        .unwrap_or_default();
    if !state.environment.is_empty() && state.environment != fresh.environment {
        let error = Error::new(format!(
            "it belongs to the environment `{}`, not `{}`",
            state.environment, fresh.environment
        ));
        return Err(in_state(error.help(
            "give the file back its own name; a new environment starts with no state file",
        )));
    }
    state.environment = fresh.environment;
    if state.prefix.is_empty() {
        state.prefix = journal.as_ref().map_or(fresh.prefix, |journal| journal.prefix().to_owned());
    }
    if let Some(vault) = &vault {
        let mut meta = vault.meta().clone();
        state.encryption.iter().for_each(|earlier| meta.keep_unknown_fields(earlier));
        state.encryption = Some(meta);
    }

    let (mut intents, has_journal) = (Intents::new(), journal.is_some());
    if let Some(journal) = journal {
        // After a switch of branch, the journal can be under another key than the state.
        let other = journal.key().filter(|key| Some(*key) != meta.as_ref()).zip(passphrase);
        let other = other
            .map(|(key, passphrase)| Vault::unlock(key, passphrase))
            .transpose()
            .map_err(in_journal)?;
        intents = journal
            .replay(
                &mut state,
                text.as_deref().unwrap_or_default(),
                other.as_ref().or(vault.as_ref()),
            )
            .map_err(in_journal)?;
    }
    Ok(Loaded { state, intents, text, vault, has_journal })
}

fn derive(context: &Context<'_>, meta: Option<&Meta>, passphrase: &Passphrase) -> Result<Vault> {
    let started = Instant::now();
    let vault =
        meta.map_or_else(|| Vault::create(passphrase), |meta| Vault::unlock(meta, passphrase));
    if cfg!(debug_assertions) && started.elapsed() > SLOW_DERIVATION {
        context.note(format!(
            "deriving the key took {:.1} s. These lines in Cargo.toml make it quick:\n\n[profile.dev.package]\nkyku-kdf = {{ opt-level = 3 }}\nsha2 = {{ opt-level = 3 }}\n",
            started.elapsed().as_secs_f64()
        ));
    }
    vault
}

impl Loaded {
    /// Hands state and the open creates to a ledger.
    pub fn ledger<'a>(&'a mut self, context: &'a Context<'_>) -> Ledger<'a> {
        let (state, intents) = (std::mem::take(&mut self.state), std::mem::take(&mut self.intents));
        Ledger::new(
            &*context.store,
            self.vault.as_ref(),
            state,
            intents,
            self.text.take().unwrap_or_default(),
        )
    }
}

/// Does `work` while holding the state's lock.
pub async fn locked<T>(
    context: &Context<'_>,
    work: impl Future<Output = Outcome<T>>,
) -> Outcome<T> {
    let lock =
        Lock::acquire(&context.store, context.settings.lock_timeout, &|note| context.note(note))
            .await?;
    let outcome = match context.settings.catches_signals.then(|| context.stop.catch_signals()) {
        Some(Err(error)) => Err(error.into()),
        _ => work.await,
    };
    if let Err(warning) = lock.release().await {
        context.warn(warning.context("the lock was not freed"));
    }
    outcome
}
