//! Reading other stacks' outputs.

use std::collections::{BTreeMap, BTreeSet};

use kyku::__private::{EnvName, Source};
use kyku::{Error, Result, tfstate};

use crate::context::Context;
use crate::crypto::mask;
use crate::crypto::meta::Meta;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::sensitive::conceal_named;
use crate::data::{Content, Data};
use crate::holders::{Need, with_passphrase};
use crate::state::format::File;
use crate::state::store::{Location, project_dir};

pub(super) async fn other_stacks(
    context: &Context<'_>,
) -> BTreeMap<Source, Result<BTreeMap<String, Data>>> {
    let sources: BTreeSet<_> =
        context.program.all_needs().flat_map(|needs| &needs.sources).collect();
    let mut outputs = BTreeMap::new();
    for source in sources {
        let read = if source.is_terraform {
            terraform_outputs(context, source).await
        } else {
            outputs_of(context, source).await
        };
        outputs.insert(
            source.clone(),
            read.map_err(|error| {
                error.context(format!("cannot read the stack in {}", source.state_dir))
            }),
        );
    }
    outputs
}

async fn outputs_of(context: &Context<'_>, source: &Source) -> Result<BTreeMap<String, Data>> {
    let (location, env) =
        (Location::parse(&source.state_dir, &project_dir())?, EnvName::parse(&source.env)?);
    // A rehearsal reads the other stack's rehearsal, where there is one.
    let is_rehearsed = context.settings.sandbox && matches!(location, Location::Directory(_));
    let mut text =
        if is_rehearsed { location.open(&env, true, None)?.read_state().await? } else { None };
    if text.is_none() {
        text = location.open(&env, false, context.program.s3_access())?.read_state().await?;
    }
    let text = text.ok_or_else(|| {
        Error::new(format!("it has no state for the environment `{env}`"))
            .help("apply it first, or name another environment with `.env(..)`")
    })?;
    let file = File::parse(&text)?;
    if let Some(keyring) = file.key().and_then(Meta::keyring)
        && keyring.environment != env.as_str()
    {
        return Err(Error::new(format!(
            "its state for `{env}` belongs to the environment `{}`",
            keyring.environment
        ))
        .help("give the file back its own name"));
    }
    let Some(key) = file.key().filter(|_| file.has_secret_outputs()) else {
        return file.outputs(None);
    };
    // Without the right passphrase its secrets stay closed, which matters only if one is used.
    let theirs = source.passphrase_variable.as_deref().map(Passphrase::from_env).transpose()?;
    let vault = match theirs {
        Some(Some(passphrase)) => Some(with_passphrase(key, &passphrase)?),
        Some(None) if key.keyring().is_none() => None,
        _ => context.unlock(key, Need::IfGiven).await.ok().flatten(),
    };
    let mut outputs = file.outputs(vault.as_ref())?;
    outputs.values_mut().for_each(Data::close_foreign);
    Ok(outputs)
}

async fn terraform_outputs(
    context: &Context<'_>,
    source: &Source,
) -> Result<BTreeMap<String, Data>> {
    let bytes = Location::parse(&source.state_dir, &project_dir())?
        .read_file(context.program.s3_access())
        .await?;
    let bytes = bytes.ok_or_else(|| {
        Error::new("there is no such file").help("name the file that Terraform keeps its state in")
    })?;
    let outputs = tfstate::File::parse(&bytes)?.outputs.into_iter().map(|(name, output)| {
        let mut data = if output.sensitive {
            Data::secret(Content::Clear(output.value), None)
        } else {
            output.value.into()
        };
        conceal_named(&name, &mut data, &[]);
        data.secrets().into_iter().for_each(mask::remember);
        (name, data)
    });
    Ok(outputs.collect())
}
