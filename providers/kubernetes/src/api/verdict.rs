//! What a refused dry run means for a plan.
//!
//! The server is asked about one object, as the cluster is now. The apply will send it with values
//! that are not known yet, after the plan's other changes. Only a refusal that owes nothing to
//! either fails the plan.

use kyku::provider::{ApiError, ApiResult, Checked, DryRun, Failure, KeyPath, Neighbour, Proposal};
use kyku::{Error, Json};

use super::merge;
use super::refusal::{Refusal, words};
use super::wire::text;
use crate::catalog::ObjectType;
use crate::kinds::{CONFIG_ANNOTATION, DEFINITION, HELM_RELEASE, NAMESPACE};

/// The annotation, and its value, by which an object asks to be replaced if it cannot be updated.
const REPLACE: (&str, &str) = ("kyku-replace", "when-refused");
/// The kinds that decide what admission lets in.
const ADMITTING: [&str; 7] =
    ["Admission", "Webhook", "Namespace", "LimitRange", "ResourceQuota", "Policy", "Role"];
/// A shorter text turns up in a message by chance.
const SHORTEST_SECRET: usize = 4;

/// A request, as far as a plan knows it.
pub(crate) struct Known {
    /// A secret that cannot be read, and does not change, is in it as the live object has it.
    pub config: Json,
    /// Where it still lacks a value.
    pub missing: Vec<KeyPath>,
    /// What was taken from the live object. The engine has not read it, and so cannot hide it.
    borrowed: Vec<String>,
}

impl Known {
    pub(crate) fn whole(config: Json) -> Self {
        Self { config, missing: Vec::new(), borrowed: Vec::new() }
    }

    pub(crate) fn of(proposal: &Proposal<'_>, dry_run: DryRun<'_>) -> Self {
        let mut known = Self::whole(proposal.config.clone());
        for path in dry_run.missing {
            let live = proposal.observed.and_then(|object| path.find(&object.config));
            match live.filter(|_| !proposal.changes(path)) {
                Some(value) => {
                    known.borrowed.extend(value.as_str().map(str::to_owned));
                    merge::put(&mut known.config, path, value.clone());
                }
                None if path.matches(CONFIG_ANNOTATION) => {}
                None => known.missing.push(path.clone()),
            }
        }
        known
    }

    pub(crate) fn lacks(&self, keys: &str) -> bool {
        self.missing.iter().any(|path| path.is_within(keys))
    }

    /// Whether a field that the server names lies in or around a missing value.
    fn is_in_doubt(&self, field: &[String]) -> bool {
        self.missing.iter().any(|path| {
            let path = words(&path.to_string().replacen("stringData", "data", 1));
            path.iter().zip(field).all(|(a, b)| a == b)
        })
    }

    /// The error, without any secret that was borrowed.
    pub(crate) fn hiding(&self, error: &Error) -> Error {
        let secrets = self.borrowed.iter().filter(|secret| secret.len() >= SHORTEST_SECRET);
        let hide = |text: String, secret: &String| text.replace(secret, "[encrypted]");
        let hidden = Error::new(secrets.fold(error.message().to_owned(), hide));
        match error.next_step() {
            Some(help) => hidden.help(help),
            None => hidden,
        }
    }
}

pub(crate) fn of(refusal: Refusal, known: &Known, dry_run: DryRun<'_>) -> ApiResult<Checked> {
    if let Some(why) = excuse(&refusal, &known.config, dry_run) {
        return Ok(Checked::unchecked(why));
    }
    let asks = known.config.pointer("/metadata/annotations").and_then(|all| all.get(REPLACE.0));
    let is_replaced = refusal.is_immutable() && asks.is_some_and(|value| value == REPLACE.1);
    let is_certain = known.missing.is_empty()
        || is_replaced
        || !refusal.conflicts().is_empty()
        || ["not declared in schema", "unknown field"]
            .iter()
            .any(|it| refusal.message().contains(it));
    let refusal =
        if is_certain { Some(refusal) } else { refusal.beyond(|it| known.is_in_doubt(it)) };
    let Some(refusal) = refusal else {
        return Ok(Checked::unchecked("the server needs a value that is known only after apply"));
    };
    let failed = ApiError::from(refusal);
    let error = known.hiding(&failed.error);
    match failed.failure {
        Failure::NeedsReplace if is_replaced => Ok(Checked::Replace(error)),
        Failure::NeedsReplace => Ok(Checked::NeedsReplace(error.help(format!(
            "To have that done whenever it is needed, give it the annotation `{}: {}`",
            REPLACE.0, REPLACE.1
        )))),
        Failure::Fatal => Ok(Checked::Refused(error)),
        Failure::Throttled(_) | Failure::OutcomeUnknown => {
            Err(ApiError::from(error).meaning(failed.failure))
        }
        _ => Ok(Checked::unchecked(error.message())),
    }
}

/// Why the apply may get another answer.
fn excuse(refusal: &Refusal, object: &Json, dry_run: DryRun<'_>) -> Option<&'static str> {
    let says = |phrases: &[&str]| phrases.iter().any(|it| refusal.message().contains(it));
    let DryRun { coming, going, follows_change, .. } = dry_run;
    // The object itself is among those that come.
    let others_change = follows_change || coming.len() > 1 || !going.is_empty();
    let of = ObjectType::of(object)?;
    let is_denied = refusal.code == 403 || says(&["denied the request", "denied request"]);

    if refusal.code == 401 || (refusal.code == 403 && says(&[" cannot "]) && says(&["User "])) {
        Some("these credentials may not change it")
    } else if says(&["does not support dry run"]) {
        Some("an admission webhook takes no dry run")
    } else if refusal.lacks_namespace() {
        let name = text(object, "/metadata/namespace");
        let makes_it = |it: &Neighbour| {
            it.kind.name == NAMESPACE.name && text(&it.config, "/metadata/name") == name
        };
        let may_come = follows_change || has_release(coming) || coming.iter().any(makes_it);
        may_come.then_some("its namespace is not there yet")
    } else if is_custom(of) && follows_change && has_release(coming) {
        Some("a release that it follows may change its definition")
    } else if refusal.is_misfit() || refusal.is_immutable() {
        None
    } else if says(&["status unknown for quota"]) {
        Some("its namespace's quota is not counted yet")
    } else if others_change && says(&["not found", "was found", "does not exist"]) {
        Some("it refers to something that this plan may make")
    } else if others_change && says(&["already allocated", "exceeded quota", "already defined"]) {
        let frees = |it: &Neighbour| [Some(of.kind), Some("ResourceQuota")].contains(&kind_of(it));
        let may_be_freed = !going.is_empty() || coming.iter().filter(|it| frees(it)).count() > 1;
        (may_be_freed || changes_admission(object, dry_run))
            .then_some("it needs something that this plan may free")
    } else if is_denied && changes_admission(object, dry_run) {
        Some("admission refuses it now, by rules or objects that this plan changes")
    } else {
        None
    }
}

/// Whether the plan changes a rule of admission, or deletes an object that this one may clash with.
fn changes_admission(object: &Json, dry_run: DryRun<'_>) -> bool {
    let name = object.pointer("/metadata/name");
    let is_itself = |it: &Neighbour| {
        kind_of(it) == text(object, "/kind") && it.config.pointer("/metadata/name") == name
    };
    let admits = |it: &Neighbour| {
        let kind = kind_of(it).unwrap_or_default();
        kind != "NetworkPolicy" && ADMITTING.iter().any(|word| kind.contains(word))
    };
    let clashes = |it: &Neighbour| kind_of(it) == text(object, "/kind") && !is_itself(it);
    dry_run.coming.iter().chain(dry_run.going).any(|it| admits(it) && !is_itself(it))
        || dry_run.going.iter().any(clashes)
}

fn kind_of(neighbour: &Neighbour) -> Option<&str> {
    text(&neighbour.config, "/kind")
}

fn has_release(neighbours: &[Neighbour]) -> bool {
    neighbours.iter().any(|it| it.kind.name == HELM_RELEASE.name)
}

/// The groups of Kubernetes itself that take no definitions have no dot.
fn is_custom(of: ObjectType<'_>) -> bool {
    of.built_in().is_none() && of.group().contains('.')
}

pub(crate) fn is_defined_by_plan(of: ObjectType<'_>, dry_run: DryRun<'_>) -> bool {
    let defines = |it: &Neighbour| {
        it.kind.name == DEFINITION.name
            && text(&it.config, "/spec/group") == Some(of.group())
            && text(&it.config, "/spec/names/kind") == Some(of.kind)
    };
    is_custom(of) && dry_run.coming.iter().any(defines)
}

/// Whether a chart or an operator may bring the kind that the cluster lacks.
pub(crate) fn may_be_installed(of: ObjectType<'_>, dry_run: DryRun<'_>) -> bool {
    let runs = |it: &Neighbour| {
        matches!(kind_of(it), Some("Deployment" | "StatefulSet" | "Job" | "APIService"))
    };
    let is_operated = dry_run.coming.iter().any(runs)
        && dry_run.coming.iter().any(|it| kind_of(it) == Some("ClusterRoleBinding"));
    is_custom(of) && (dry_run.follows_change || has_release(dry_run.coming) || is_operated)
}

#[cfg(test)]
mod tests {
    use kyku::provider::Mark;
    use serde_json::json;

    use super::*;
    use crate::kinds::OTHER;

    fn object(kind: &str, name: &str) -> Json {
        json!({ "apiVersion": "v1", "kind": kind, "metadata": { "name": name, "namespace": "shop" } })
    }

    /// The verdict on a Service, in a plan that also changes the `others`.
    fn verdict(code: u16, status: Json, others: &[Neighbour], missing: &[KeyPath]) -> Checked {
        let head = http::Response::builder().status(code).body(()).unwrap().into_parts().0;
        let refusal = Refusal::read(&head, status.to_string().as_bytes());
        let mark = Mark::from_labels([(Mark::STACK, "a")]).unwrap();
        let own = object("Service", "web");
        let coming = [others, &[Neighbour::new(&OTHER, None, own.clone())]].concat();
        let mut dry_run = DryRun::new(&mark, &Json::Null);
        dry_run.coming = &coming;
        let known =
            Known { config: own, missing: missing.to_vec(), borrowed: vec!["hunter2".into()] };
        of(refusal, &known, dry_run).unwrap()
    }

    #[test]
    fn a_refusal_stands_unless_the_plan_changes_its_cause() {
        let other = |kind| Neighbour::new(&OTHER, None, object(kind, "other"));
        let namespace = Neighbour::new(&NAMESPACE, None, object("Namespace", "shop"));
        for (code, status, cause) in [
            (404, json!({ "message": "gone", "details": { "kind": "namespaces" } }), namespace),
            (403, json!({ "message": "serviceaccount \"a\" not found" }), other("ServiceAccount")),
            (403, json!({ "message": "exceeded quota: budget" }), other("ResourceQuota")),
            (422, json!({ "message": "provided port is already allocated" }), other("Service")),
            (400, json!({ "message": "webhook \"a\" denied the request" }), other("ClusterPolicy")),
        ] {
            let alone = verdict(code, status.clone(), &[], &[]);
            assert!(matches!(alone, Checked::Refused(_)), "{status}");
            let excused = verdict(code, status.clone(), &[cause], &[]);
            assert!(
                matches!(excused, Checked::Previewed(it) if it.unchecked.is_some()),
                "{status}"
            );
        }
    }

    #[test]
    fn only_the_faults_of_known_values_are_shown_and_with_no_secret() {
        let cause = |field, message| json!({ "field": field, "message": message });
        let causes = [cause("spec.externalName", "Required"), cause("spec.type", "no hunter2")];
        let status = json!({ "message": "invalid", "details": { "causes": causes } });
        let (name, kind) = (KeyPath::dotted("spec.externalName"), KeyPath::dotted("spec.type"));
        let Checked::Refused(error) =
            verdict(422, status.clone(), &[], std::slice::from_ref(&name))
        else {
            panic!("the type is known, and wrong")
        };
        assert_eq!(error.message(), "spec.type: no [encrypted] (HTTP 422)");
        assert!(matches!(verdict(422, status, &[], &[name, kind]), Checked::Previewed(_)));
    }
}
