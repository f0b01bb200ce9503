//! The course of one request: log, validate, admit, carry out, and validate the reply.

use std::collections::BTreeMap;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::PoisonError;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Shared;
use super::cloud::{Answer, Call, Cloud, Reply};
use super::controls::{Controls, Flow, Moment};
use super::description::{Description, Operation};
use super::fault::{Fault, Quota};
use super::inspect::{Request, Violation, ViolationKind};
use super::world::World;

const PROXY_PAGE: &str = "<!DOCTYPE html>\n<html><head><title>Proxy</title></head>\
    <body><h1>Something went wrong</h1></body></html>\n";

pub(super) struct State {
    pub cloud: &'static dyn Cloud,
    pub world: World,
    pub controls: Controls,
    /// Requests by their number, which stays valid if a test clears the log meanwhile.
    pub log: BTreeMap<usize, Request>,
    pub violations: Vec<Violation>,
    pub concurrency: usize,
    pub peak_concurrency: usize,
    received: usize,
    /// Requests still to be carried out, each with the number of the last request to precede that.
    delayed: Vec<(usize, Checked)>,
    descriptions: Vec<&'static Description>,
}

pub(super) struct Incoming {
    pub method: String,
    /// The path and query.
    pub target: String,
    pub authorization: String,
    pub content_type: String,
    pub body: Vec<u8>,
}

pub(super) enum Outcome {
    Respond { status: u16, headers: Vec<(&'static str, String)>, body: String },
    Hang(Duration),
    Disconnect,
}

impl Outcome {
    fn text(status: u16, content_type: &str, body: String) -> Self {
        Self::Respond { status, headers: vec![("content-type", content_type.to_owned())], body }
    }
}

impl From<Reply> for Outcome {
    fn from(Reply { status, body }: Reply) -> Self {
        if body.is_null() {
            return Self::Respond { status, headers: Vec::new(), body: String::new() };
        }
        Self::text(status, "application/json", body.to_string())
    }
}

/// A request, and either what it calls or why it is refused.
#[derive(Clone)]
struct Checked {
    request: Request,
    call: Answer<(&'static Operation, Call)>,
}

/// Serves one request. The lock is released while a test's hook runs.
pub(super) fn serve(shared: &Shared, incoming: &Incoming) -> Outcome {
    let mut state = shared.lock();
    let received = state.received;
    state.carry_out_delayed(received);
    let mut checked = state.check(incoming);
    let rules = state.controls.rules.iter_mut();
    checked.request.fault = rules.map(|rule| rule(&checked.request)).fold(None, Option::or);
    let mut quota = state.take_quota(&checked.request);
    let early = state.turn_away(incoming, &checked.request, quota.as_ref());
    state.received += 1;
    let number = state.received;
    state.log.insert(number, checked.request.clone());
    match checked.request.fault {
        Some(Fault::Late(others)) => state.delayed.push((number + others, checked.clone())),
        Some(Fault::Held) => state.delayed.push((usize::MAX, checked.clone())),
        _ => {}
    }
    drop(state);

    let mut outcome = early.unwrap_or_else(|| run(shared, &checked));
    if let Outcome::Respond { status, headers, .. } = &mut outcome {
        let mut state = shared.lock();
        if *status == 429 && !quota.as_ref().is_some_and(|quota| quota.exceeded) {
            quota = Some(Quota::momentarily_exceeded());
        }
        headers.extend(state.cloud.rate_headers(quota.as_ref()));
        if let Some(logged) = state.log.get_mut(&number) {
            logged.status = Some(*status);
        }
    }
    outcome
}

fn run(shared: &Shared, checked: &Checked) -> Outcome {
    let request = &checked.request;
    let hook = shared.lock().controls.hook.clone().filter(|_| request.mutating);
    let abandoned = |moment, status| {
        hook.as_ref().is_some_and(|hook| {
            let mut hook = hook.lock().unwrap_or_else(PoisonError::into_inner);
            hook(moment, &Request { status, ..request.clone() }) == Flow::Abandon
        })
    };
    if abandoned(Moment::Before, None) {
        return Outcome::Disconnect;
    }
    let reply = shared.lock().carry_out(checked);
    if abandoned(Moment::After, Some(reply.status)) {
        return Outcome::Disconnect;
    }
    match request.fault {
        Some(Fault::DropReply) => Outcome::Disconnect,
        Some(Fault::StatusAfter(status)) => {
            shared.lock().cloud.error(status, "injected failure").into()
        }
        _ => reply.into(),
    }
}

impl State {
    pub fn new(cloud: &'static dyn Cloud, origin: String) -> io::Result<Self> {
        let mut world = World::new(origin);
        cloud.seed(&mut world);
        Ok(Self {
            cloud,
            world,
            controls: Controls::default(),
            log: BTreeMap::new(),
            violations: Vec::new(),
            concurrency: 0,
            peak_concurrency: 0,
            received: 0,
            delayed: Vec::new(),
            descriptions: Description::all_of(cloud)?,
        })
    }

    /// Carries out a test's own request, and the operations that it starts.
    pub fn call(&mut self, method: &str, target: &str, body: Value) -> Reply {
        let checked = self.check(&Incoming {
            method: method.to_owned(),
            target: target.to_owned(),
            authorization: String::new(),
            content_type: "application/json".to_owned(),
            body: if body.is_null() { Vec::new() } else { body.to_string().into_bytes() },
        });
        self.world.see_all();
        let unseen_for = std::mem::take(&mut self.world.unseen_for);
        let reply = self.carry_out_whole(&checked);
        self.world.unseen_for = unseen_for;
        reply
    }

    /// Carries out the delayed requests that wait for no request after number `last`, to their end.
    pub fn carry_out_delayed(&mut self, last: usize) {
        let due: Vec<_> = self.delayed.extract_if(.., |(after, _)| *after <= last).collect();
        for (_, checked) in due {
            self.carry_out_whole(&checked);
        }
    }

    fn carry_out_whole(&mut self, checked: &Checked) -> Reply {
        let polls = std::mem::take(&mut self.world.jobs.polls);
        let reply = self.carry_out(checked);
        self.world.tick();
        self.world.jobs.polls = polls;
        reply
    }

    /// Finds the request's operation, and records whatever the description forbids.
    fn check(&mut self, incoming: &Incoming) -> Checked {
        let mut request = parse(incoming);
        let found =
            self.descriptions.iter().find_map(|api| api.find(&request.method, &request.path));
        let Some((operation, params)) = found else {
            self.record(ViolationKind::Request, &request, "the description has no such operation");
            return Checked { request, call: Err(self.cloud.error(404, "no such path")) };
        };
        request.operation.clone_from(&operation.id);
        request.mutating = self.cloud.mutates(&request.method, &operation.id);
        let call = Call {
            operation: operation.id.clone(),
            path: percent_decode_str(&request.path).decode_utf8_lossy().into_owned(),
            params,
            query: request.query.clone(),
            body: request.body.clone(),
        };
        let mut findings = operation.check_request(&call, &self.controls.allowed_keys);
        if !incoming.body.is_empty() && !incoming.content_type.starts_with("application/json") {
            findings.errors.push("the body is not labelled application/json".to_owned());
        }
        for key in &findings.unknown_keys {
            self.record(ViolationKind::UnknownKey, &request, key);
        }
        for error in &findings.errors {
            self.record(ViolationKind::Request, &request, error);
        }
        let call = match findings.errors.first() {
            Some(error) => Err(self.cloud.invalid(error)),
            None => self.cloud.authorize(&call).map(|()| (operation, call)),
        };
        Checked { request, call }
    }

    /// Counts the request against each limit that covers it, and returns the tightest.
    fn take_quota(&mut self, request: &Request) -> Option<Quota> {
        let limits = self.controls.rate_limits.iter_mut();
        limits
            .filter(|limit| limit.operation.as_ref().is_none_or(|only| *only == request.operation))
            .map(|limit| limit.take())
            .min_by_key(|quota| (!quota.exceeded, quota.remaining))
    }

    /// The outcome of a request that never reaches its handler.
    fn turn_away(
        &mut self,
        incoming: &Incoming,
        request: &Request,
        quota: Option<&Quota>,
    ) -> Option<Outcome> {
        let cloud = self.cloud;
        let error = |status, message: &str| Some(cloud.error(status, message).into());
        match &request.fault {
            Some(Fault::Status(status)) => return error(*status, "injected failure"),
            Some(Fault::Echo(status)) => {
                return error(*status, &format!("cannot process {}", request.body));
            }
            Some(Fault::Body(status, body)) => {
                return Some(Outcome::text(*status, "application/json", body.clone()));
            }
            Some(Fault::Html(status)) => {
                return Some(Outcome::text(*status, "text/html", PROXY_PAGE.to_owned()));
            }
            Some(Fault::Late(_) | Fault::Held) => return error(504, "the gateway timed out"),
            Some(Fault::Hang) => return Some(Outcome::Hang(self.controls.hang)),
            Some(Fault::StatusAfter(_) | Fault::DropReply | Fault::OperationFails) | None => {}
        }
        if incoming.authorization.strip_prefix("Bearer ") != Some(&self.controls.token) {
            return error(401, "unable to authenticate");
        }
        match &mut self.controls.token_uses {
            Some(0) => return error(401, "the token has expired"),
            Some(uses) => *uses -= 1,
            None => {}
        }
        quota.filter(|quota| quota.exceeded).and_then(|_| error(429, "rate limit exceeded"))
    }

    fn carry_out(&mut self, Checked { request, call }: &Checked) -> Reply {
        let (operation, call) = match call {
            Ok(found) => found,
            Err(refusal) => return refusal.clone(),
        };
        let Some(handler) = self.cloud.route(&call.operation) else {
            let message = format!("the fake has no handler for {}", call.operation);
            self.record(ViolationKind::Unsupported, request, &message);
            return self.cloud.error(400, &message);
        };
        self.world.tick();
        if let Some(collection) = self.world.unseen_in(&call.path) {
            return self.cloud.unseen(collection);
        }
        let doomed = request.fault == Some(Fault::OperationFails);
        let work = AssertUnwindSafe(|| self.world.transact(doomed, |world| handler(world, call)));
        let Ok(Ok(reply) | Err(reply)) = panic::catch_unwind(work) else {
            self.record(ViolationKind::Unsupported, request, "the handler panicked");
            return self.cloud.error(400, "the fake's handler panicked");
        };
        let findings = operation.check_reply(&reply, &self.controls.allowed_keys);
        for problem in findings.errors.iter().chain(&findings.unknown_keys) {
            self.record(ViolationKind::Reply, request, problem);
        }
        reply
    }

    fn record(&mut self, kind: ViolationKind, request: &Request, message: &str) {
        self.violations.push(Violation {
            kind,
            request: format!("{} {}", request.method, request.path),
            message: message.to_owned(),
        });
    }
}

fn parse(incoming: &Incoming) -> Request {
    let (path, query) = incoming.target.split_once('?').unwrap_or((&incoming.target, ""));
    let body = match incoming.body.as_slice() {
        [] => Value::Null,
        bytes => {
            serde_json::from_slice(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into())
        }
    };
    Request {
        method: incoming.method.clone(),
        path: path.to_owned(),
        query: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        operation: String::new(),
        body,
        mutating: incoming.method != "GET",
        fault: None,
        status: None,
    }
}
