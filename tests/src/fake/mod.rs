//! Stateful fake clouds that check every request and reply against the official API description.
//!
//! ```no_run
//! use kyku_tests::fake::{Fake, Fault};
//!
//! let fake = Fake::hetzner();
//! fake.inject_once(|request| request.operation == "create_server", Fault::DropReply);
//! std::process::Command::new("my-stack").arg("apply").envs(fake.env()).status().unwrap();
//! assert_eq!(fake.count("servers"), 1);
//! fake.assert_valid();
//! ```
//!
//! Every cloud has the same controls, all on [`Fake`]. A cloud is a folder that implements `Cloud`
//! and maps the description's operation ids to handlers; an operation with no handler is recorded
//! as a violation. Objects are loose JSON on purpose: their shape is the description's, and the
//! check of each reply is what holds them to it.
//!
//! Where a description is absent, the fake finds its operations in its `routes.txt`, and checks no
//! schema.

mod cloud;
mod controls;
mod description;
mod digitalocean;
mod fault;
mod gcp;
mod hetzner;
mod inspect;
mod jobs;
mod json;
mod pipeline;
mod server;
mod strangers;
mod values;
mod world;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use cloud::Reply;
pub use controls::{ClusterAccess, Flow, Moment};
pub use fault::{Chaos, Fault};
pub use gcp::{GCP_PROJECT, GCP_PROJECT_NUMBER};
pub use inspect::{Request, Violation, ViolationKind};
pub use json::Id;

use crate::services::Loopback;
use cloud::Cloud;
use pipeline::State;

/// The token that a new fake accepts.
pub const TOKEN: &str = "fake-token-0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefg";

/// The clouds that have a fake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Vendor {
    /// The Hetzner Cloud API.
    Hetzner,
    /// The DigitalOcean API.
    DigitalOcean,
    /// The Google Cloud APIs, each under `/<api>/`.
    Gcp,
}

impl Vendor {
    fn cloud(self) -> &'static dyn Cloud {
        match self {
            Self::Hetzner => &hetzner::Hetzner,
            Self::DigitalOcean => &digitalocean::DigitalOcean,
            Self::Gcp => &gcp::Gcp,
        }
    }

    /// Whether its descriptions are at hand, so that its fake checks requests and replies.
    pub fn is_described(self) -> bool {
        description::is_at_hand(self.cloud())
    }

    /// What the fake's `routes.txt` should hold, going by the descriptions.
    pub fn described_routes(self) -> io::Result<String> {
        description::routes::write(self.cloud())
    }
}

/// A fake cloud, served on loopback from a thread of its own until it is dropped.
pub struct Fake {
    vendor: Vendor,
    state: Shared,
    _server: Loopback,
}

impl Fake {
    /// Starts a fake Hetzner. See [`Fake::start`].
    ///
    /// Collections are named as in the API's paths, and ids are the API's. An RRSet is in `rrsets`,
    /// as `<zone id>/<name>/<type>`.
    pub fn hetzner() -> Self {
        Self::start(Vendor::Hetzner)
    }

    /// Starts a fake DigitalOcean. See [`Fake::start`].
    ///
    /// Collections are named as in the API's list replies (`ssh_keys`, `domain_records`,
    /// `kubernetes_clusters`), and ids are the API's; that of a tag or a domain is its name in lower
    /// case. Tags outlive what they marked, and count in the inventory. Every region but `syd1`
    /// starts with a default VPC, within `10.104.0.0/13`.
    pub fn digitalocean() -> Self {
        Self::start(Vendor::DigitalOcean)
    }

    /// Starts a fake Google Cloud, with the one project [`GCP_PROJECT`]. See [`Fake::start`].
    ///
    /// `https://<api>.googleapis.com/<path>` is served at `/<api>/<path>`.
    ///
    /// | Collections | Ids |
    /// |---|---|
    /// | Compute's, as in its paths: `networks`, `instances`, `zones` | the link from `projects/` on |
    /// | `managedZones`, `buckets`, `secrets`, `roles`, `sqlInstances` | the short name |
    /// | `rrsets`, `objects`, `secretVersions`, `sqlUsers`, `sqlDatabases` | `<parent>/<name>`, and `/<type>` for a record set |
    /// | `serviceAccounts`; `clusters`; `connections` | the email; `<location>/<name>`; the network's name |
    /// | `policies`, which the inventory leaves out | `projects/<id>`, `buckets/<name>`, `secrets/<name>` |
    /// | `projectMembers`, which counts what clients added to the project's policy | `<role> <member>` |
    ///
    /// Lists report a zone as unreachable once a test sets its `status` to `DOWN`.
    pub fn gcp() -> Self {
        Self::start(Vendor::Gcp)
    }

    /// Starts a fake on a free port.
    pub fn start(vendor: Vendor) -> Self {
        Self::listen(vendor, 0).expect("the fake starts")
    }

    /// Starts a fake on the given loopback port.
    pub fn listen(vendor: Vendor, port: u16) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind(("127.0.0.1", port))?;
        let origin = format!("http://{}", listener.local_addr()?);
        let state = Shared(Arc::new(Mutex::new(State::new(vendor.cloud(), origin)?)));
        let server = server::start(listener, state.clone())?;
        Ok(Self { vendor, state, _server: server })
    }

    /// Whose API it is.
    pub fn vendor(&self) -> Vendor {
        self.vendor
    }

    /// `http://127.0.0.1:<port>`.
    pub fn origin(&self) -> String {
        self.state.lock().world.origin.clone()
    }

    /// The token that the fake accepts.
    pub fn token(&self) -> String {
        self.state.lock().controls.token.clone()
    }

    /// The environment variables that point the cloud's provider at this fake.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        let state = self.state.lock();
        state.cloud.env(&state.world.origin, &state.controls.token)
    }
}

/// The state that a test and the server's threads share.
#[derive(Clone)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        // A failed assertion in a test's closure should be the only failure reported.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
