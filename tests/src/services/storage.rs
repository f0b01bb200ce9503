//! A fake cloud whose buckets are on moto.

use std::collections::BTreeMap;

use super::account::Account;
use crate::conformance::{Backend, MutationHook};
use crate::fake::{Fake, Vendor};

/// A fake, and S3-compatible storage beside it.
pub struct WithStorage {
    /// The cloud's own API.
    pub fake: Fake,
    /// The storage.
    pub storage: Account,
    variables: [&'static str; 3],
}

impl WithStorage {
    /// Starts both.
    pub fn start(vendor: Vendor) -> Self {
        let variables = match vendor {
            Vendor::Hetzner => {
                ["HETZNER_S3_ENDPOINT", "HETZNER_S3_ACCESS_KEY", "HETZNER_S3_SECRET_KEY"]
            }
            _ => ["SPACES_ENDPOINT_URL", "SPACES_ACCESS_KEY_ID", "SPACES_SECRET_ACCESS_KEY"],
        };
        Self { fake: Fake::start(vendor), storage: Account::open(), variables }
    }
}

impl Backend for WithStorage {
    fn env(&self) -> Vec<(String, String)> {
        let theirs: BTreeMap<_, _> = self.storage.env().into_iter().collect();
        let values = ["AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
            .map(|name| theirs[name].clone());
        Backend::env(&self.fake)
            .into_iter()
            .chain(self.variables.map(str::to_owned).into_iter().zip(values))
            .collect()
    }

    fn live(&self) -> BTreeMap<String, usize> {
        self.fake.live().into_iter().chain(self.storage.live()).collect()
    }

    fn after_mutation(&self, hook: Option<MutationHook>) {
        self.storage.after_mutation(hook);
    }

    fn roughen(&self) {
        self.fake.roughen();
    }

    fn assert_valid(&self) {
        self.fake.assert_valid();
    }
}
