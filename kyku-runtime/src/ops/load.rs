//! Opening state: the file, its key, and the journal of a run that did not finish.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use kyku::__private::Address;
use kyku::{Error, Json, ResourceId, Result};

use super::{moves, owner};
use crate::context::Context;
use crate::crypto::mask;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::sensitive::{conceal_config, conceal_named};
use crate::crypto::vault::{Meta, Vault};
use crate::errors::Outcome;
use crate::program::Program;
use crate::state::format::File;
use crate::state::journal::{Intents, Journal};
use crate::state::lock::Lock;
use crate::state::{Ledger, State};

/// Deriving a key takes a tenth of this when optimised, and several times as long when not.
const SLOW_DERIVATION: Duration = Duration::from_secs(1);

/// What a command needs of the passphrase.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unlock {
    /// Ciphertext is carried as it is.
    Never,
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
    /// The parts that the file has, whatever the journal says of them.
    pub existed: HashSet<Address>,
    /// The name that a state without one gets with its next change.
    name_to_record: Option<String>,
}

pub async fn load(context: &Context<'_>, unlock: Unlock) -> Result<Loaded> {
    let (store, program) = (&context.store, context.program);
    let in_state = |error: Error| error.context(format!("cannot use {}", store.state_name()));
    let in_journal = |error: Error| error.context(format!("cannot use {}", store.journal_name()));
    let journal = Journal::parse(&store.read_journal().await?).map_err(in_journal)?;
    let text = store.read_state().await?;
    let file = text.as_deref().map(File::parse).transpose().map_err(in_state)?;

    let meta = file.as_ref().and_then(File::key).or_else(|| journal.as_ref()?.key()).cloned();
    let has_ciphertext = file.as_ref().is_some_and(File::has_ciphertext) || journal.is_some();
    let passphrase = match unlock {
        Unlock::IfGiven if has_ciphertext => context.given_passphrase()?,
        Unlock::ToRead if has_ciphertext && meta.is_some() => Some(context.passphrase(false)?),
        Unlock::ToWrite => Some(context.passphrase(meta.is_none())?),
        _ => None,
    };
    let vault =
        passphrase.map(|passphrase| derive(context, meta.as_ref(), passphrase)).transpose()?;

    let mut state = match file {
        Some(file) => file.open(vault.as_ref()).map_err(in_state)?,
        None => State { stack: Some(program.name.clone()), ..State::default() },
    };
    if !state.environment.is_empty() && state.environment != program.env.as_str() {
        let error = Error::new(format!(
            "it belongs to the environment `{}`, not `{}`",
            state.environment, program.env
        ));
        return Err(in_state(error.help(
            "give the file back its own name; a new environment starts with no state file",
        )));
    }
    state.environment = program.env.to_string();
    if state.prefix.is_empty() {
        state.prefix = journal.as_ref().map_or(&*program.new_prefix, Journal::prefix).to_owned();
    }
    if let Some(vault) = &vault {
        let mut meta = vault.meta().clone();
        if let Some(earlier) = &state.encryption {
            meta.keep_unknown_fields(earlier);
        }
        state.encryption = Some(meta);
    }

    let existed = state.records.keys().map(|key| key.address.clone()).collect();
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
    // Without a key, a secret could not be written again. A plan writes nothing.
    if vault.is_some() || unlock == Unlock::IfGiven {
        conceal_stored(program, &mut state);
    }
    let generated = state.generated.values().flat_map(|generated| generated.value.secrets());
    generated.filter_map(Json::as_str).for_each(mask::remember_strong);
    Ok(Loaded { state, intents, text, vault, has_journal, existed, name_to_record: None })
}

/// Makes a secret of what was stored in the clear before its name counted as a secret's.
pub fn conceal_stored(program: &Program, state: &mut State) {
    for (key, record) in state.records.iter_mut().filter(|(_, record)| !record.has_plain_marks) {
        if let Ok(kind) = program.kind_of(key, record) {
            conceal_config(&mut record.config, kind, &[]);
            record.config.secrets().into_iter().for_each(mask::remember);
        }
        // A schema says which of these are secret, and their names do not.
        if !record.is_of_plugin() {
            for (name, attribute) in &mut record.attributes {
                conceal_named(name, attribute, &[]);
            }
        }
    }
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
    /// The state of this stack and no other, with the ids that `moved_from` gives. Also returns the
    /// earlier id of each resource that has moved.
    pub(super) async fn for_program(
        context: &Context<'_>,
        unlock: Unlock,
    ) -> Result<(Self, BTreeMap<ResourceId, ResourceId>)> {
        let mut loaded = load(context, unlock).await?;
        owner::check(context, &loaded.state)?;
        let moved = moves::follow(context.program, &mut loaded.state, &mut loaded.intents)?;
        loaded.existed.extend(loaded.state.records.keys().map(|key| key.address.clone()));
        loaded.name_to_record = owner::name_to_record(context.program, &loaded.state);
        Ok((loaded, moved))
    }

    /// Whether no run has written anything yet.
    pub fn is_new(&self) -> bool {
        self.text.is_none() && !self.has_journal
    }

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
        .naming(self.name_to_record.take())
    }
}

/// Does `work` while holding the state's lock.
pub async fn locked<T>(
    context: &Context<'_>,
    work: impl Future<Output = Outcome<T>>,
) -> Outcome<T> {
    let lock =
        Lock::acquire(&context.store, context.settings.lock_timeout, &context.stop, &|note| {
            context.note(note)
        })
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
