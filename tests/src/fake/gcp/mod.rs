//! The Google Cloud APIs.

mod clusters;
mod common;
mod compute;
mod dns;
mod filter;
mod iam;
mod networking;
mod policies;
mod secrets;
mod sql;
mod storage;

use serde_json::Value;

use super::cloud::{Answer, Call, Cloud, Handler, Reply, ensure};
use super::fault::Quota;
use super::world::World;

/// The id of the fake's project.
pub const GCP_PROJECT: &str = "fake-project";

/// The number of the fake's project.
pub const GCP_PROJECT_NUMBER: &str = "123456789012";

pub(super) struct Gcp;

impl Cloud for Gcp {
    fn specs(&self) -> &'static [&'static str] {
        &[
            "gcp-compute-v1",
            "gcp-cloudresourcemanager-v3",
            "gcp-container-v1",
            "gcp-dns-v1",
            "gcp-iam-v1",
            "gcp-secretmanager-v1",
            "gcp-servicenetworking-v1",
            "gcp-sqladmin-v1",
            "gcp-storage-v1",
        ]
    }

    fn routes(&self) -> &'static str {
        include_str!("routes.txt")
    }

    fn env(&self, origin: &str, token: &str) -> Vec<(&'static str, String)> {
        vec![
            ("GOOGLE_API_ENDPOINT", origin.to_owned()),
            ("GOOGLE_OAUTH_ACCESS_TOKEN", token.to_owned()),
            ("GOOGLE_PROJECT", GCP_PROJECT.to_owned()),
        ]
    }

    fn seed(&self, world: &mut World) {
        compute::seed(world);
        policies::seed(world);
    }

    fn route(&self, operation: &str) -> Option<Handler> {
        let routes = [
            clusters::route,
            compute::route,
            dns::route,
            iam::route,
            networking::route,
            policies::route,
            secrets::route,
            sql::route,
            storage::route,
        ];
        routes.iter().find_map(|route| route(operation))
    }

    fn error(&self, status: u16, message: &str) -> Reply {
        let reason = match status {
            400 => "invalid",
            401 => "authError",
            403 => "forbidden",
            404 => "notFound",
            409 => "conflict",
            412 => "conditionNotMet",
            429 => "rateLimitExceeded",
            _ => "backendError",
        };
        common::error(status, reason, message)
    }

    fn unseen(&self, collection: &str) -> Reply {
        match collection {
            "serviceAccounts" => self.error(
                403,
                "Permission 'iam.serviceAccounts.get' denied on resource (or it may not exist).",
            ),
            _ => self.error(404, "The resource was not found"),
        }
    }

    fn invalid(&self, message: &str) -> Reply {
        common::invalid(message)
    }

    fn rate_headers(&self, _: Option<&Quota>) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    fn power_off(&self, world: &mut World, id: &str) -> Option<()> {
        compute::power_off(world, id)
    }

    fn authorize(&self, call: &Call) -> Answer<()> {
        let named = [
            call.param("project"),
            call.param("projectsId"),
            call.query("project").unwrap_or_default(),
        ];
        let is_own = |project: &&str| ["", "-", GCP_PROJECT, GCP_PROJECT_NUMBER].contains(project);
        // Public images live in projects of their own.
        ensure(named.iter().all(is_own) || call.operation.starts_with("compute.images."), || {
            self.error(
                403,
                "The caller does not have permission on the project, or it does not exist",
            )
        })
    }

    fn mutates(&self, method: &str, operation: &str) -> bool {
        let reads =
            [".getIamPolicy", ".testIamPermissions", ".wait", ".listInstances", ".getHealth"];
        method != "GET" && !reads.iter().any(|verb| operation.ends_with(verb))
    }

    fn view(&self, world: &World, collection: &str, object: &Value) -> Value {
        let mut view = object.clone();
        match collection {
            "clusters" => clusters::derive(world, &mut view),
            _ => compute::derive(world, collection, &mut view),
        }
        common::omit_empty(&mut view);
        view
    }

    fn remove(&self, world: &mut World, collection: &str, id: &str) {
        let Some(object) = world.remove(collection, id) else { return };
        match collection {
            "buckets" => world.remove_under("objects", id),
            "instances" => compute::release(world, &object),
            "managedZones" => world.remove_under("rrsets", id),
            "secrets" => world.remove_under("secretVersions", id),
            "serviceAccounts" => policies::mark_deleted(world, &object),
            "sqlInstances" => sql::release(world, &object),
            _ => {}
        }
        world.remove("policies", format!("{collection}/{id}"));
    }
}
