//! Opening state: the file, its key, and the journal of a run that did not finish.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use kyku::__private::Address;
use kyku::{Error, Json, ResourceId, Result};

use super::{moves, owner};
use crate::context::Context;
use crate::crypto::mask;
use crate::crypto::meta::Meta;
use crate::crypto::sensitive::{conceal_config, conceal_named};
use crate::crypto::vault::Vault;
use crate::holders::{Need, with_passphrase};
use crate::program::Program;
use crate::state::format::File;
use crate::state::journal::{Intents, Journal};
use crate::state::{Ledger, State};

/// Optimised, deriving a key takes at most half of this, even with no SHA instructions.
const SLOW_DERIVATION: Duration = Duration::from_secs(2);

/// What a command needs of the state's key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unlock {
    /// Ciphertext is carried as it is.
    Never,
    /// It is opened if a passphrase or a key was given.
    IfGiven,
    /// It is opened, asking for the passphrase if there is any.
    ToRead,
    /// New secrets may be written, so there must be a key.
    ToWrite,
    /// The key is about to be replaced, so none is made, and the list of its holders may be at fault.
    ToRewrap,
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
    let vault = match (&meta, unlock) {
        (Some(meta), Unlock::IfGiven) if has_ciphertext => {
            open(context, meta, Need::IfGiven).await?
        }
        (Some(meta), Unlock::ToRead) if has_ciphertext => {
            open(context, meta, Need::Required).await?
        }
        (Some(meta), Unlock::ToWrite | Unlock::ToRewrap) => {
            open(context, meta, Need::Required).await?
        }
        (None, Unlock::ToWrite) => Some(first_key(context)?),
        _ => None,
    };
    if let Some(vault) = vault.as_ref().filter(|_| unlock != Unlock::ToRewrap) {
        for (name, holder) in vault.meta().keyring().iter().flat_map(|keyring| &keyring.holders) {
            vault.check_holder(name, holder).map_err(in_state)?;
        }
    }

    if has_ciphertext && vault.is_none() {
        mask::note_incomplete();
    }

    let mut state = match file {
        Some(file) => file.open(vault.as_ref()).map_err(in_state)?,
        None => State { stack: Some(program.name.clone()), ..State::default() },
    };
    if let Some(vault) = &vault {
        state.set_key(vault.meta());
    }
    if !state.environment.is_empty() && state.environment != context.env.as_str() {
        let error = Error::new(format!(
            "it belongs to the environment `{}`, not `{}`",
            state.environment, context.env
        ));
        return Err(in_state(error.help(
            "give the file back its own name; a new environment starts with no state file",
        )));
    }
    state.environment = context.env.to_string();
    if state.prefix.is_empty() {
        state.prefix = journal.as_ref().map_or(&*program.new_prefix, Journal::prefix).to_owned();
    }

    let existed = state.records.keys().map(|key| key.address.clone()).collect();
    let (mut intents, has_journal) = (Intents::new(), journal.is_some());
    if let Some(journal) = journal {
        // After a switch of branch, the journal can be under another key than the state.
        let other = match journal.key().filter(|key| Some(*key) != meta.as_ref()) {
            Some(key) if vault.is_some() => {
                let need = if unlock == Unlock::IfGiven { Need::IfGiven } else { Need::Required };
                context.unlock(key, need).await.map_err(in_journal)?
            }
            _ => None,
        };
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

/// State that no unfinished run has a claim on.
pub(super) async fn settled(context: &Context<'_>, unlock: Unlock) -> Result<Loaded> {
    let loaded = load(context, unlock).await?;
    if loaded.has_journal {
        return Err(Error::new(format!(
            "an earlier run did not finish, and {} is pending",
            context.store.journal_name()
        ))
        .help("run `apply` or `refresh` first, which takes it into state"));
    }
    Ok(loaded)
}

/// The same, and it must exist.
pub(super) async fn existing(context: &Context<'_>, unlock: Unlock) -> Result<Loaded> {
    let loaded = settled(context, unlock).await?;
    if loaded.text.is_none() {
        return Err(no_state(context));
    }
    Ok(loaded)
}

pub(super) fn no_state(context: &Context<'_>) -> Error {
    Error::new(format!("there is no state at {}", context.store.state_name()))
        .help("check `--env` and `--state-dir`")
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

async fn open(context: &Context<'_>, meta: &Meta, need: Need) -> Result<Option<Vault>> {
    if meta.keyring().is_some() {
        return context.unlock(meta, need).await;
    }
    // Typing is not timed.
    let passphrase = match need {
        Need::IfGiven => context.given_passphrase()?,
        Need::Required => Some(context.passphrase(false)?),
    };
    passphrase.map(|it| timed(context, || with_passphrase(meta, it))).transpose()
}

/// The key of a state that has none yet.
fn first_key(context: &Context<'_>) -> Result<Vault> {
    // Someone with a key of their own does not expect to be asked to choose a passphrase.
    if context.keychain.has_identity() && context.given_passphrase()?.is_none() {
        let sandbox = if context.settings.sandbox { " --sandbox" } else { "" };
        return Err(Error::new(format!("the environment `{}` has no key yet", context.env)).help(
            format!("start it with `keys add{sandbox}` or `keys copy --from ENV{sandbox}`, or set KYKU_PASSPHRASE"),
        ));
    }
    let passphrase = context.passphrase(true)?;
    timed(context, || Vault::create(passphrase))
}

fn timed(context: &Context<'_>, derive: impl FnOnce() -> Result<Vault>) -> Result<Vault> {
    let started = Instant::now();
    let vault = derive();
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

    /// Has all of it written under this key.
    pub(super) fn set_vault(&mut self, vault: Vault) {
        self.state.set_key(vault.meta());
        self.vault = Some(vault);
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
