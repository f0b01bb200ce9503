//! What a provider can tell with no settings and no credentials.
//!
//! It is never configured, so it reaches no cloud. Some calls then crash it, and they have no answer.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use kyku::tfstate::{Instance, RawValue};

use crate::change;
use crate::process::{Environment, Running};
use crate::protocol::messages::{
    Diagnostic, DynamicValue, GetProviderSchemaRequest, PlanResourceChangeRequest, RawState,
    Severity, UpgradeResourceStateRequest, ValidateDataResourceConfigRequest,
    ValidateResourceConfigRequest,
};
use crate::protocol::{Call, decode_reply};
use crate::schema::Schema;
use crate::session::CAPABILITIES;
use crate::value::{Value, json, msgpack};

/// These calls only compute.
const LIMIT: Duration = Duration::from_secs(60);

pub struct Probe {
    binary: Option<PathBuf>,
    running: RefCell<Option<Rc<Running>>>,
    /// A provider that needs its settings for one plan needs them for most, and is slow to restart.
    has_failed_to_plan: Cell<bool>,
}

impl Probe {
    pub fn new(binary: Option<PathBuf>) -> Self {
        Self { binary, running: RefCell::default(), has_failed_to_plan: Cell::new(false) }
    }

    async fn call<C: Call>(&self, request: &C) -> Option<C::Reply> {
        let known = self.running.borrow().clone();
        let running = match known {
            Some(running) => running,
            None => {
                let running =
                    Rc::new(Running::start(self.binary.as_ref()?, Environment::Bare).await.ok()?);
                // An older provider sets itself up in this call.
                running
                    .call(running.version().path::<GetProviderSchemaRequest>(), &[])
                    .await
                    .ok()?;
                self.running.replace(Some(Rc::clone(&running)));
                running
            }
        };
        let body = request.encode_to_vec();
        let reply =
            tokio::time::timeout(LIMIT, running.call(running.version().path::<C>(), &body)).await;
        let reply = reply.ok().and_then(Result::ok).and_then(|reply| decode_reply::<C>(reply).ok());
        if reply.is_none() {
            self.close().await;
        }
        reply
    }

    pub async fn close(&self) {
        if let Some(running) = self.running.take() {
            running.close().await;
        }
    }

    /// The object in the provider's present schema.
    pub async fn upgrade(&self, schema: &Schema, instance: &Instance) -> Option<Value> {
        let json = instance.attributes.as_deref().map(RawValue::get).unwrap_or_default();
        let request = UpgradeResourceStateRequest {
            type_name: schema.name.clone(),
            version: instance.schema_version,
            raw_state: Some(RawState {
                json: json.into(),
                flatmap: instance.attributes_flat.clone(),
            }),
        };
        let reply = self.call(&request).await?;
        decode(schema, reply.upgraded_state, &reply.diagnostics)
    }

    /// What the provider says against a config.
    pub async fn validate(&self, schema: &Schema, config: &Value) -> Vec<Diagnostic> {
        let (type_name, config) = (schema.name.clone(), encode(schema, config));
        let diagnostics = if schema.is_data_source {
            self.call(&ValidateDataResourceConfigRequest { type_name, config })
                .await
                .map(|it| it.diagnostics)
        } else {
            let request = ValidateResourceConfigRequest {
                type_name,
                config,
                client_capabilities: CAPABILITIES,
            };
            self.call(&request).await.map(|it| it.diagnostics)
        };
        diagnostics.into_iter().flatten().filter(|it| it.severity() != Severity::Warning).collect()
    }

    /// A new object with this config, in which the defaults are filled in.
    pub async fn plan(&self, schema: &Schema, config: &Value) -> Option<Value> {
        if self.has_failed_to_plan.get() || schema.is_data_source {
            return None;
        }
        let request = PlanResourceChangeRequest {
            type_name: schema.name.clone(),
            prior_state: encode(schema, &Value::Null),
            proposed_new_state: encode(
                schema,
                &change::propose(&schema.block, &Value::Null, config),
            ),
            config: encode(schema, config),
            client_capabilities: CAPABILITIES,
            ..PlanResourceChangeRequest::default()
        };
        let reply = self.call(&request).await;
        self.has_failed_to_plan.set(reply.is_none());
        reply.and_then(|reply| decode(schema, reply.planned_state, &reply.diagnostics))
    }
}

fn encode(schema: &Schema, value: &Value) -> Option<DynamicValue> {
    Some(DynamicValue { msgpack: msgpack::write(&schema.block, value), json: Vec::new() })
}

fn decode(
    schema: &Schema,
    reply: Option<DynamicValue>,
    diagnostics: &[Diagnostic],
) -> Option<Value> {
    let reply =
        reply.filter(|_| diagnostics.iter().all(|it| it.severity() == Severity::Warning))?;
    let value = match reply.msgpack.is_empty() {
        true => json::read(&schema.block, &reply.json),
        false => msgpack::read(&schema.block, &reply.msgpack),
    };
    value.ok().filter(|value| !value.is_null())
}
