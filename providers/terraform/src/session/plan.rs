//! Asks a provider what it would do to one object.

use kyku::data::Data;
use kyku::provider::plugin::{Answer, Held, Planned};
use kyku::{Error, Result};

use super::codec::{Codec, Object};
use super::diagnostics::{check, key_path, refuse_deferral};
use super::{CAPABILITIES, apply::Prepared};
use crate::change;
use crate::process::Client;
use crate::protocol::messages::{
    ApplyResourceChangeRequest, PlanResourceChangeRequest, PlanResourceChangeResponse,
};
use crate::value::Value;

/// One request for a plan, with what is needed to make sense of its reply.
pub struct Question<'a> {
    codec: Codec<'a>,
    prior: Value,
    ignored: &'a [String],
    is_delete: bool,
    /// Why the config is fit for a plan only.
    refusal: Option<Error>,
    pub request: PlanResourceChangeRequest,
    /// The same with a guess at the types of unknown values, if that differs.
    guessing: Option<PlanResourceChangeRequest>,
}

impl<'a> Question<'a> {
    /// For a create or an update.
    pub fn change(
        codec: Codec<'a>,
        prior: Option<&Held>,
        given: &Data,
        ignored: &'a [String],
    ) -> Result<Self> {
        let prior = prior.map(|held| codec.object(held)).transpose()?.unwrap_or_default();
        let mut config = codec.config(given)?;
        change::ignore_in_config(codec.block(), &prior.value, &mut config, ignored);
        // A provider would take an unknown for null, and a stand-in for the secret, with no error.
        let refusal = if config.has_unknown() {
            Some(Error::new("the config was not wholly known when this change was planned"))
        } else {
            given.missing().map(|missing| missing.error())
        };
        let guess = config.has_unknown().then(|| config.with_unknowns_as_text());
        let guess = guess.filter(|guess| *guess != config);
        let guessed =
            guess.map(|guess| (change::propose(codec.block(), &prior.value, &guess), guess));
        let question = Self::new(codec, prior, &config);
        let guessing = guessed.map(|(proposed, guess)| PlanResourceChangeRequest {
            proposed_new_state: codec.encode(&proposed),
            config: codec.encode(&guess),
            ..question.request.clone()
        });
        Ok(Self { ignored, refusal, guessing, ..question })
    }

    pub fn delete(codec: Codec<'a>, prior: &Held) -> Result<Self> {
        Ok(Self::new(codec, codec.object(prior)?, &Value::Null))
    }

    fn new(codec: Codec<'a>, prior: Object, config: &Value) -> Self {
        let request = PlanResourceChangeRequest {
            type_name: codec.type_name(),
            prior_state: codec.encode(&prior.value),
            proposed_new_state: codec.encode(&change::propose(codec.block(), &prior.value, config)),
            config: codec.encode(config),
            prior_private: prior.private,
            provider_meta: None,
            client_capabilities: CAPABILITIES,
            prior_identity: prior.identity,
        };
        let is_delete = config.is_null();
        Self {
            codec,
            prior: prior.value,
            ignored: &[],
            is_delete,
            refusal: None,
            request,
            guessing: None,
        }
    }

    pub async fn ask(self, client: &Client) -> Answer<Planned> {
        // A provider that has not asked to plan its deletes may crash on a null config.
        let reply = if self.is_delete && !self.codec.origin.capabilities.plans_deletes {
            let planned_private = self.request.prior_private.clone();
            PlanResourceChangeResponse { planned_private, ..Default::default() }
        } else {
            self.call(client).await?
        };
        self.answered(reply)
    }

    /// The kubernetes provider refuses an unknown of no type in a map or a list, such as a label's
    /// value, and one of the wrong type anywhere. So a guess is made only after a refusal.
    async fn call(&self, client: &Client) -> Result<PlanResourceChangeResponse> {
        let is_refusal = |reply: &PlanResourceChangeResponse| {
            check(self.codec.block(), &reply.diagnostics).is_err()
        };
        let reply = client.call(&self.request).await?;
        let Some(guessing) = self.guessing.as_ref().filter(|_| is_refusal(&reply)) else {
            return Ok(reply);
        };
        let second = client.call(guessing).await?;
        Ok(if is_refusal(&second) { reply } else { second })
    }

    pub fn answered(self, reply: PlanResourceChangeResponse) -> Answer<Planned> {
        let Self { codec, prior, ignored, is_delete, mut refusal, request, .. } = self;
        let warnings = check(codec.block(), &reply.diagnostics)?;
        refuse_deferral(codec, reply.deferred.as_ref())?;
        let mut planned = codec.decode(reply.planned_state.as_ref())?;
        match (is_delete, &planned) {
            (true, Value::Null) | (false, Value::Map(_)) => {}
            (true, _) => return Err(codec.provider_bug("planned to keep what is to be deleted")),
            (false, _) => return Err(codec.provider_bug("planned no object")),
        }

        // The provider gets its own bytes back where it can, with all that they say of unknowns.
        let mut planned_state = reply.planned_state.filter(|state| !state.msgpack.is_empty());
        if reply.legacy_type_system && !ignored.is_empty() {
            change::ignore_in_plan(codec.block(), &prior, &mut planned, ignored);
            planned_state = None;
        }

        let mut replacing = Vec::new();
        if !is_delete {
            let named = reply.requires_replace.iter().map(key_path).collect();
            replacing = change::replacing(codec.block(), &prior, &planned, named);
        }
        if !replacing.is_empty() {
            // Sent as an update, it would succeed, and record values that the object does not have.
            refusal = Some(Error::new("this change takes a new object, and cannot be an update"));
        }

        let request = ApplyResourceChangeRequest {
            type_name: request.type_name,
            prior_state: request.prior_state,
            planned_state: planned_state.or_else(|| codec.encode(&planned)),
            config: request.config,
            planned_private: reply.planned_private,
            provider_meta: None,
            planned_identity: reply.planned_identity.or(request.prior_identity),
        };
        let plan = Planned {
            is_change: planned != prior || !replacing.is_empty(),
            prior: prior.into(),
            attributes: planned.into(),
            replacing,
            request: Box::new(Prepared { request, is_delete, refusal }),
        };
        Ok((plan, warnings))
    }
}
