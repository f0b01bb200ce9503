//! A provider's process, with each call in the request log.

use std::rc::Rc;
use std::sync::Arc;

use kyku::Result;
use kyku::provider::log::{self, Body, InFlight, Status};
use kyku::provider::plugin::{Answer, Applied, Held, Planned, Session, Ticket};
use kyku::provider::{Kind, async_trait};

use crate::crypto::sensitive::conceal_config;
use crate::data::Data;

pub(super) struct Logged {
    pub provider: Arc<str>,
    pub session: Rc<dyn Session>,
}

/// Values come from a provider with nothing marked as secret, and its schema says what is.
fn body(kind: &Kind, value: Option<&Data>) -> Body {
    let Some(mut value) = value.cloned() else { return Body::None };
    conceal_config(&mut value, kind, &[]);
    Body::Value(value)
}

fn attributes(held: &Option<Held>) -> Option<&Data> {
    held.as_ref().map(|held| &held.attributes)
}

impl Logged {
    fn begin(&self, call: &str, kind: &Kind, sent: Option<&Data>) -> InFlight {
        log::begin(&self.provider, || format!("{call} {}", kind.name), || body(kind, sent))
    }
}

fn end<T>(
    call: InFlight,
    kind: &Kind,
    answer: Answer<T>,
    value: fn(&T) -> Option<&Data>,
) -> Answer<T> {
    call.end(Status::of(&answer), || body(kind, answer.as_ref().ok().and_then(|it| value(&it.0))));
    answer
}

#[async_trait(?Send)]
impl Session for Logged {
    async fn configure(&self, settings: &Data) -> Answer<()> {
        // Settings are mostly credentials.
        let call = log::begin(&self.provider, || "configure".to_owned(), || Body::None);
        let answer = self.session.configure(settings).await;
        call.end(Status::of(&answer), || Body::None);
        answer
    }

    async fn validate(&self, kind: &'static Kind, config: &Data) -> Answer<()> {
        let call = self.begin("validate", kind, None);
        end(call, kind, self.session.validate(kind, config).await, |()| None)
    }

    /// It is a call only after an upgrade of the provider, and is asked for before every read.
    async fn upgrade(&self, kind: &'static Kind, stored: &Held) -> Answer<Held> {
        self.session.upgrade(kind, stored).await
    }

    async fn read(&self, kind: &'static Kind, held: &Held) -> Answer<Option<Held>> {
        let call = self.begin("read", kind, None);
        end(call, kind, self.session.read(kind, held).await, attributes)
    }

    async fn plan(
        &self,
        kind: &'static Kind,
        prior: Option<&Held>,
        config: &Data,
        ignored: &[String],
    ) -> Answer<Planned> {
        let call = self.begin("plan", kind, Some(config));
        let answer = self.session.plan(kind, prior, config, ignored).await;
        end(call, kind, answer, |planned| Some(&planned.attributes))
    }

    async fn plan_delete(&self, kind: &'static Kind, prior: &Held) -> Answer<Planned> {
        let call = self.begin("plan to delete", kind, None);
        end(call, kind, self.session.plan_delete(kind, prior).await, |_| None)
    }

    async fn ticket(&self) -> Result<Ticket> {
        self.session.ticket().await
    }

    async fn apply(&self, kind: &'static Kind, planned: Planned, ticket: &Ticket) -> Applied {
        let call = self.begin("apply", kind, None);
        let applied = self.session.apply(kind, planned, ticket).await;
        if let Applied::Answered { object, error, .. } = &applied {
            let status = if error.is_some() { Status::Failed } else { Status::Done };
            call.end(status, || body(kind, attributes(object)));
        }
        applied
    }

    async fn import(&self, kind: &'static Kind, id: &str) -> Answer<Option<Held>> {
        let call = self.begin("import", kind, None);
        end(call, kind, self.session.import(kind, id).await, attributes)
    }

    async fn look_up(&self, kind: &'static Kind, config: &Data) -> Answer<Data> {
        let call = self.begin("look up", kind, Some(config));
        end(call, kind, self.session.look_up(kind, config).await, |found| Some(found))
    }

    async fn stop(&self) {
        self.session.stop().await;
    }

    async fn close(&self) -> Vec<String> {
        self.session.close().await
    }
}
