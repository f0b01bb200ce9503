//! An AWS account of one test's own, on a moto server that all tests share.
//!
//! Kyku reaches it through a proxy, which records each call and lets the test step in. The test
//! looks at it with boto3, past the proxy.

mod boto;
mod call;
mod proxy;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

pub use call::{Call, Reply};
use serde_json::Value;

use self::boto::Boto;
use self::proxy::Traffic;
use super::{Loopback, Moto};
use crate::conformance::{Backend, MutationHook};
use crate::project::Project;

/// One moto, and the boto3 that looks at it. Starting them takes seconds.
struct Server {
    moto: Moto,
    boto: Mutex<Boto>,
}

impl Server {
    fn start(managed_policies: &str) -> Self {
        let moto = Moto::start_with(&[
            ("MOTO_ACM_VALIDATION_WAIT", "0"),
            ("MOTO_IAM_LOAD_MANAGED_POLICIES", managed_policies),
        ]);
        Self { boto: Mutex::new(Boto::start(&moto)), moto }
    }
}

/// An empty account.
pub struct Account {
    id: String,
    server: &'static Server,
    traffic: Arc<Traffic>,
    proxy: Loopback,
}

impl Account {
    /// A new account.
    pub fn open() -> Self {
        static SERVER: OnceLock<Server> = OnceLock::new();
        Self::on(SERVER.get_or_init(|| Server::start("false")))
    }

    /// One that has AWS's managed policies, which EKS needs and moto takes seconds to copy.
    pub fn with_managed_policies() -> Self {
        static SERVER: OnceLock<Server> = OnceLock::new();
        Self::on(SERVER.get_or_init(|| Server::start("true")))
    }

    fn on(server: &'static Server) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(100_000_000_001);
        let id = NEXT.fetch_add(1, Ordering::Relaxed).to_string();
        let traffic = Arc::new(Traffic::new(server.moto.url(), &id));
        Self { id, server, proxy: proxy::start(Arc::clone(&traffic)), traffic }
    }

    /// Its twelve digits.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The stack of this name, aimed at the account.
    pub fn project(&self, stack: &str) -> Project {
        Project::new(stack).envs(self.env())
    }

    /// Runs Python, and returns its variable `result`. A service's name, such as `ec2`, is its
    /// boto3 client in `us-east-1`.
    #[track_caller]
    pub fn boto(&self, snippet: &str) -> Value {
        let outcome = self.server.boto.lock().unwrap().run(&self.id, snippet);
        outcome.unwrap_or_else(|error| panic!("{snippet}\n{error}"))
    }

    /// The value of one Python expression.
    #[track_caller]
    pub fn look(&self, expression: &str) -> Value {
        self.boto(&format!("result = {expression}"))
    }

    /// Takes the calls that Kyku has made since this was last asked.
    pub fn calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.traffic.calls.lock().unwrap())
    }

    /// From now on `answer` replies to each call. Its second argument passes the call on to moto.
    pub fn intercept(
        &self,
        answer: impl FnMut(&Call, &dyn Fn() -> Reply) -> Reply + Send + 'static,
    ) {
        *self.traffic.answer.lock().unwrap() = Box::new(answer);
    }

    /// From now on moto replies to each call.
    pub fn pass_through(&self) {
        self.intercept(|_, moto| moto());
    }

    /// The next `times` calls of `action` are not carried out, and get this error.
    pub fn refuse(&self, action: &'static str, mut times: usize, status: u16, code: &'static str) {
        self.intercept(move |call, moto| {
            if call.action != action || times == 0 {
                return moto();
            }
            times -= 1;
            call.refusal(status, code, "as the test asked")
        });
    }
}

impl Backend for Account {
    fn env(&self) -> Vec<(String, String)> {
        let mut variables: BTreeMap<_, _> = self.server.moto.env().into_iter().collect();
        variables.insert("AWS_ENDPOINT_URL".to_owned(), self.proxy.url.clone());
        variables.into_iter().collect()
    }

    fn live(&self) -> BTreeMap<String, usize> {
        serde_json::from_value(self.boto(include_str!("live.py"))).unwrap()
    }

    fn after_mutation(&self, hook: Option<MutationHook>) {
        let Some(mut hook) = hook else { return self.pass_through() };
        self.intercept(move |call, moto| {
            let reply = moto();
            if call.mutates() {
                hook(&call.action);
            }
            reply
        });
    }
}
