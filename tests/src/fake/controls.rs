//! How a test makes the cloud slow, flaky or strict.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::fault::{Chaos, Fault, RateLimit, Rule};
use super::inspect::Request;
use super::{Fake, TOKEN};

/// When a [hook](Fake::on_mutation) is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// The request has arrived, and nothing has changed yet.
    Before,
    /// The request was carried out or refused, and the reply has not left.
    After,
}

/// What a [hook](Fake::on_mutation) wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Go on as usual.
    Continue,
    /// Close the connection with no reply. At [`Moment::Before`], the request is not carried out.
    Abandon,
}

/// The Kubernetes API server that the fake's clusters claim to be.
#[derive(Clone, Debug)]
pub struct ClusterAccess {
    /// Its `https://` address.
    pub endpoint: String,
    /// Its CA certificate, as PEM.
    pub ca_pem: String,
    /// The token that DigitalOcean hands out. GKE takes the cloud's own: see [`Fake::set_token`].
    pub token: String,
}

pub(super) type Hook = Arc<Mutex<dyn FnMut(Moment, &Request) -> Flow + Send>>;

pub(super) struct Controls {
    pub token: String,
    /// How many more requests the token is good for.
    pub token_uses: Option<usize>,
    pub latency: Duration,
    pub hang: Duration,
    pub rules: Vec<Rule>,
    pub rate_limits: Vec<RateLimit>,
    pub hook: Option<Hook>,
    pub allowed_keys: Vec<String>,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            token: TOKEN.to_owned(),
            token_uses: None,
            latency: Duration::ZERO,
            hang: Duration::from_secs(300),
            rules: Vec::new(),
            rate_limits: Vec::new(),
            hook: None,
            allowed_keys: Vec::new(),
        }
    }
}

/// Faults. Rules and predicates run with the fake locked, so they must not call it.
impl Fake {
    /// Lets `rule` choose a fault for any request. Every rule sees every request, and the earliest
    /// rule to choose a fault wins.
    pub fn inject(&self, rule: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        self.state.lock().controls.rules.push(Box::new(rule));
    }

    /// Gives `fault` to the next request for which `chosen` holds.
    pub fn inject_once(&self, chosen: impl Fn(&Request) -> bool + Send + 'static, fault: Fault) {
        self.inject_nth(1, chosen, fault);
    }

    /// Gives `fault` to the `nth` such request from now, counted from one.
    pub fn inject_nth(
        &self,
        nth: usize,
        chosen: impl Fn(&Request) -> bool + Send + 'static,
        fault: Fault,
    ) {
        let mut seen = 0;
        self.inject(move |request| {
            seen += usize::from(chosen(request));
            (chosen(request) && seen == nth).then(|| fault.clone())
        });
    }

    /// Gives `fault` to every such request, until [`Fake::clear_faults`].
    pub fn inject_always(&self, chosen: impl Fn(&Request) -> bool + Send + 'static, fault: Fault) {
        self.inject(move |request| chosen(request).then(|| fault.clone()));
    }

    /// Gives faults to a seeded share of all requests, until [`Fake::clear_faults`].
    pub fn chaos(&self, chaos: Chaos) {
        let mut random = fastrand::Rng::with_seed(chaos.seed);
        self.inject(move |_| {
            let struck = random.f64() < chaos.share;
            random.choice(&chaos.faults).filter(|_| struck).cloned()
        });
    }

    /// Makes every list fail midway: pages hold one object, and all but the first get a 500.
    pub fn fail_lists_midway(&self) {
        self.set_page_size(1);
        self.inject_always(Request::is_later_page, Fault::Status(500));
    }

    /// Carries out every [held](Fault::Held) or [late](Fault::Late) request now.
    pub fn release_held(&self) {
        self.state.lock().carry_out_delayed(usize::MAX);
    }

    /// Makes every list come back empty, or ends that. A direct read still finds each object.
    pub fn empty_lists(&self, empty: bool) {
        self.state.lock().world.lists_are_empty = empty;
    }

    /// Removes every injected fault and rate limit, and the hook.
    pub fn clear_faults(&self) {
        let controls = &mut self.state.lock().controls;
        controls.rules.clear();
        controls.rate_limits.clear();
        controls.hook = None;
    }

    /// Calls `hook` just before and just after each mutating request is carried out, one call at a
    /// time, while the client waits. It may kill the client, and it may call the fake.
    pub fn on_mutation(&self, hook: impl FnMut(Moment, &Request) -> Flow + Send + 'static) {
        self.state.lock().controls.hook = Some(Arc::new(Mutex::new(hook)));
    }
}

/// Timing, limits and access.
impl Fake {
    /// Delays every request. Requests wait side by side.
    pub fn set_latency(&self, latency: Duration) {
        self.state.lock().controls.latency = latency;
    }

    /// How long a [`Fault::Hang`] waits for the client to give up before it closes the connection.
    /// The default is five minutes.
    pub fn hang_for(&self, limit: Duration) {
        self.state.lock().controls.hang = limit;
    }

    /// Caps every page, whatever the client asks for.
    pub fn set_page_size(&self, size: usize) {
        self.state.lock().world.page_limit = Some(size);
    }

    /// Keeps each object made from now on out of lists for `lag`. A direct read still finds it.
    pub fn lag_lists(&self, lag: Duration) {
        self.state.lock().world.list_lag = lag;
    }

    /// Makes each object from now on unseen by the first `requests` that list it or have it in their
    /// path, as long as those come within `limit` of its create.
    pub fn hide_new_objects(&self, requests: u32, limit: Duration) {
        self.state.lock().world.unseen_for = (requests, limit);
    }

    /// Ends [`Fake::lag_lists`], for the objects that exist too.
    pub fn catch_up_lists(&self) {
        let world = &mut self.state.lock().world;
        world.list_lag = Duration::ZERO;
        world.list_all();
    }

    /// Allows `burst` requests at once, and one more every `refill`; the rest get the cloud's 429.
    /// There is no limit by default.
    pub fn limit_rate(&self, burst: u32, refill: Duration) {
        self.state.lock().controls.rate_limits.push(RateLimit::new(None, burst, refill));
    }

    /// As [`Fake::limit_rate`], for one operation id.
    pub fn limit_rate_of(&self, operation: &str, burst: u32, refill: Duration) {
        let limit = RateLimit::new(Some(operation.to_owned()), burst, refill);
        self.state.lock().controls.rate_limits.push(limit);
    }

    /// Uses up all that the rate limits allow just now, as another client of the account might.
    pub fn spend_rate_limits(&self) {
        self.state.lock().controls.rate_limits.iter_mut().for_each(RateLimit::spend);
    }

    /// Makes new asynchronous operations end at the `polls`-th read of the operation or its object.
    /// An object that stays in use for a while after its last user refuses as many deletes.
    ///
    /// The default is 1, and 0 ends them before the next request. One that nobody polls ends by
    /// itself after 0.3 s, or after 30 s if `polls` is above 1.
    pub fn operations_take(&self, polls: u32) {
        self.state.lock().world.jobs.polls = polls;
    }

    /// Ends every running operation now.
    pub fn finish_operations(&self) {
        self.state.lock().world.finish_all_jobs();
    }

    /// Answers 401 once `requests` more have been served, until [`Fake::set_token`].
    pub fn expire_token_after(&self, requests: usize) {
        self.state.lock().controls.token_uses = Some(requests);
    }

    /// Accepts this token, and no other, from now on.
    pub fn set_token(&self, token: &str) {
        let controls = &mut self.state.lock().controls;
        token.clone_into(&mut controls.token);
        controls.token_uses = None;
    }

    /// On DigitalOcean, takes away the token's right to read the account and database passwords.
    pub fn narrow_scopes(&self, narrow: bool) {
        self.state.lock().world.narrow_scopes = narrow;
    }

    /// On GCP, makes the remains of a deleted Cloud SQL instance block the deletion of its private
    /// connection, as they can for days, until this is turned off again.
    pub fn keep_database_remains(&self, keep: bool) {
        self.state.lock().world.database_remains = keep;
    }

    /// Makes every Kubernetes cluster report this API server.
    pub fn set_cluster_access(&self, access: ClusterAccess) {
        self.state.lock().world.cluster_access = Some(access);
    }

    /// Exempts every body key of this name from validation, at any depth: it may be unknown to the
    /// description, or hold a value that the description lacks.
    pub fn allow_key(&self, name: &str) {
        self.state.lock().controls.allowed_keys.push(name.to_owned());
    }
}
