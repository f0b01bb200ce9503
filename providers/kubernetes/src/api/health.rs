//! Whether an object is ready, as `kubectl rollout status` judges it.

use kyku::Json;
use kyku::provider::Health;

use super::wire::text;
use crate::catalog::ObjectType;

/// The health of an object. Without `wait`, a rollout or a missing address does not count.
pub(crate) fn of(object_type: ObjectType<'_>, object: &Json, wait: bool) -> Health {
    if object.pointer("/metadata/deletionTimestamp").is_some() {
        return being_deleted(object);
    }
    let rollout: fn(&Json) -> Health = match object_type.built_in().map(|known| known.of.kind) {
        Some("CustomResourceDefinition") => return definition(object),
        _ if !wait => return Health::Ready,
        Some(kind @ ("Service" | "Ingress")) if address(object).is_none() => {
            let giver = if kind == "Ingress" { "ingress" } else { "load balancer" };
            return Health::Pending(format!(
                "no {giver} controller has given it an address; if the cluster has none, declare `wait: false`"
            ));
        }
        Some("Deployment") => deployment,
        Some("StatefulSet") => stateful_set,
        Some("DaemonSet") => daemon_set,
        _ => return Health::Ready,
    };
    if number(object, "/status/observedGeneration") < number(object, "/metadata/generation") {
        return Health::Pending("waiting for the rollout to start".to_owned());
    }
    rollout(object)
}

/// Where a Service or an Ingress is reached.
pub(crate) fn address(object: &Json) -> Option<&str> {
    let balancer = |field| text(object.pointer("/status/loadBalancer/ingress/0")?, field);
    match text(object, "/spec/type") {
        Some("ExternalName") => text(object, "/spec/externalName"),
        Some("ClusterIP" | "NodePort") => text(object, "/spec/clusterIP"),
        _ => balancer("/ip").or_else(|| balancer("/hostname")),
    }
}

fn being_deleted(object: &Json) -> Health {
    let finalizers = object.pointer("/metadata/finalizers");
    let held = finalizers.map(|names| format!(", and held by the finalizers {names}"));
    Health::Pending(format!("being deleted{}", held.unwrap_or_default()))
}

fn definition(object: &Json) -> Health {
    if let Some(clash) = condition(object, "NamesAccepted", "False") {
        return Health::Failed(clash.to_owned());
    }
    match condition(object, "Established", "True") {
        Some(_) => Health::Ready,
        None => Health::Pending("waiting for it to be established".to_owned()),
    }
}

fn deployment(object: &Json) -> Health {
    if object.pointer("/spec/paused") == Some(&Json::Bool(true)) {
        return Health::Ready;
    }
    let wanted = number(object, "/spec/replicas");
    let updated = number(object, "/status/updatedReplicas");
    let old = number(object, "/status/replicas").saturating_sub(updated);
    // The count of available pods includes the old ones, which are the first to be.
    let available = number(object, "/status/availableReplicas").saturating_sub(old);
    if updated >= wanted && available >= wanted && old == 0 {
        return Health::Ready;
    }
    let mut progress = format!("{available} of {wanted} new pods are available");
    if let Some(cause) = condition(object, "ReplicaFailure", "True") {
        progress = format!("{progress}: {cause}");
    }
    match condition(object, "Progressing", "False") {
        Some(_) => Health::Failed(format!("the rollout made no progress in time: {progress}")),
        None => Health::Pending(progress),
    }
}

fn stateful_set(object: &Json) -> Health {
    let wanted = number(object, "/spec/replicas");
    let held_back = number(object, "/spec/updateStrategy/rollingUpdate/partition");
    let updated = (number(object, "/status/updatedReplicas"), wanted.saturating_sub(held_back));
    replicas(object, updated, (number(object, "/status/readyReplicas"), wanted))
}

fn daemon_set(object: &Json) -> Health {
    let wanted = number(object, "/status/desiredNumberScheduled");
    let updated = (number(object, "/status/updatedNumberScheduled"), wanted);
    replicas(object, updated, (number(object, "/status/numberAvailable"), wanted))
}

/// Each pair is how many pods there are, and how many there should be.
fn replicas(object: &Json, updated: (u64, u64), ready: (u64, u64)) -> Health {
    let rolls = text(object, "/spec/updateStrategy/type") != Some("OnDelete");
    if ready.0 < ready.1 {
        Health::Pending(format!("{} of {} pods are ready", ready.0, ready.1))
    } else if rolls && updated.0 < updated.1 {
        Health::Pending(format!("{} of {} pods are updated", updated.0, updated.1))
    } else {
        Health::Ready
    }
}

/// The server leaves out a count of zero.
fn number(object: &Json, pointer: &str) -> u64 {
    object.pointer(pointer).and_then(Json::as_u64).unwrap_or(0)
}

/// The message of the condition of this type, if it has this status.
fn condition<'a>(object: &'a Json, of_type: &str, status: &str) -> Option<&'a str> {
    let mut conditions = object.pointer("/status/conditions")?.as_array()?.iter();
    let wanted = (Some(of_type), Some(status));
    let found = conditions.find(|it| (text(it, "/type"), text(it, "/status")) == wanted)?;
    Some(text(found, "/message").unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn health(kind: &str, spec: Json, mut status: Json) -> Health {
        status.as_object_mut().unwrap().entry("observedGeneration").or_insert(2.into());
        let object = json!({ "metadata": { "generation": 2 }, "spec": spec, "status": status });
        of(ObjectType { api_version: "apps/v1", kind }, &object, true)
    }

    fn pending(words: &str) -> Health {
        Health::Pending(words.to_owned())
    }

    #[test]
    fn old_pods_do_not_finish_a_deployments_rollout() {
        let deployment = |status| health("Deployment", json!({ "replicas": 2 }), status);
        let mut status = json!({ "replicas": 2, "updatedReplicas": 2, "availableReplicas": 2 });
        assert_eq!(deployment(status.clone()), Health::Ready);
        status["replicas"] = 4.into();
        assert_eq!(deployment(status.clone()), pending("0 of 2 new pods are available"));
        status["conditions"] = json!([{ "type": "Progressing", "status": "False" }]);
        assert!(matches!(deployment(status.clone()), Health::Failed(_)));
        status["observedGeneration"] = 1.into();
        assert_eq!(deployment(status), pending("waiting for the rollout to start"));
    }

    #[test]
    fn a_stateful_set_waits_only_for_the_pods_that_will_be_updated() {
        let with = |strategy| {
            let spec = json!({ "replicas": 3, "updateStrategy": strategy });
            health("StatefulSet", spec, json!({ "readyReplicas": 3, "updatedReplicas": 1 }))
        };
        assert_eq!(with(json!({})), pending("1 of 3 pods are updated"));
        assert_eq!(with(json!({ "rollingUpdate": { "partition": 2 } })), Health::Ready);
        assert_eq!(with(json!({ "type": "OnDelete" })), Health::Ready);
    }

    #[test]
    fn a_daemon_set_waits_for_every_node() {
        let status = json!({ "desiredNumberScheduled": 2, "numberAvailable": 1 });
        assert_eq!(health("DaemonSet", json!({}), status), pending("1 of 2 pods are ready"));
    }
}
