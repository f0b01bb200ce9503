//! The lifecycle tables. An object has the same kind whether a typed resource or a manifest
//! declares it, so that one list finds both, and two declarations of it are refused.

use std::time::Duration;

use kyku::Json;
use kyku::provider::{Attribute, Change, Key, Kind, List, Marking, Read, Reset, Sample, Verdict};

use crate::api::{drift, text};
use crate::catalog::ObjectType;
use crate::{helm, quantity};

/// The one route: a server-side apply of the whole object, or `helm upgrade`.
pub(crate) const APPLY: &str = "apply";
/// Kyku's own key in a body: whether to wait until the object is ready.
pub(crate) const WAIT: &str = "kyku-wait";
/// The keys of a ConfigMap or a Secret whose change restarts the workloads that use it.
pub(crate) const CONTENT: &[&str] = &["data", "stringData", "binaryData"];
/// The annotation that counts the changes to a ConfigMap's or a Secret's content. Workloads
/// restart by it, where other tools would publish a hash of the content.
pub(crate) const REVISION_ANNOTATION: &str = "kyku-revision";
/// Where a workload's pods hold the revisions that restart them.
pub(crate) const CONFIG_ANNOTATION: &str = "spec.template.metadata.annotations.kyku-config";
/// `kubectl apply` repeats the whole object in this, a Secret's data included.
pub(crate) const LAST_APPLIED_ANNOTATION: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// How long a step may take, unless its declaration says.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(10 * 60);

const EVERYTHING: Key = Key::new("").updates(APPLY).read(Read::Always).reset(Reset::Omit);

const fn field(pattern: &'static str, name: &'static str) -> Key {
    Key::new(pattern).field(name)
}

const fn keyed(pattern: &'static str, by: &'static str) -> Key {
    Key::new(pattern).list(List::Keyed(by))
}

const fn amount(pattern: &'static str) -> Key {
    Key::new(pattern).canonical(quantity::canonical)
}

/// A key whose name sounds secret, and which only names something.
const fn plain(pattern: &'static str) -> Key {
    Key::new(pattern).not_secret()
}

/// A key that the cluster fills in when it is declared empty.
const fn assigned(pattern: &'static str) -> Key {
    Key::new(pattern).satisfied_by(|declared, observed| {
        declared == observed
            || declared == ""
            || declared == 0
            || declared.as_array().is_some_and(Vec::is_empty)
    })
}

/// The rows of every object, then these.
macro_rules! object {
    ($($row:expr),* $(,)?) => {
        &[
            EVERYTHING,
            // The server returns an object in whichever version it is asked for.
            Key::new("apiVersion").read(Read::Never),
            field("metadata.name", "name").replaces(),
            field("metadata.namespace", "namespace").replaces(),
            field("metadata.labels", "tags").not_secret(),
            field("metadata.annotations", "annotations"),
            Key::new(WAIT).local().field("wait"),
            $($row),*
        ]
    };
}

/// The rows of an object that may hold a pod's spec at any depth, then these.
macro_rules! with_pods {
    ($($row:expr),* $(,)?) => {
        object![
            keyed("**.containers", "name"),
            keyed("**.initContainers", "name"),
            keyed("**.env", "name"),
            keyed("**.volumes", "name"),
            keyed("**.imagePullSecrets", "name"),
            keyed("**.volumeMounts", "mountPath"),
            keyed("**.containers.*.ports", "containerPort"),
            amount("**.resources.requests.*"),
            amount("**.resources.limits.*"),
            amount("**.emptyDir.sizeLimit"),
            amount("**.resourceFieldRef.divisor"),
            plain("**.labels"),
            plain("**.matchLabels"),
            plain("**.nodeSelector"),
            plain("**.topologyKey"),
            plain("**.tolerations"),
            plain("**.secretKeyRef"),
            plain("**.configMapKeyRef"),
            plain("**.volumes.*.secret"),
            plain("**.volumes.*.configMap"),
            plain("**.volumes.*.projected"),
            $($row),*
        ]
    };
}

/// The rows of a Deployment or a StatefulSet, then these.
macro_rules! workload {
    ($($row:expr),* $(,)?) => {
        with_pods![
            field("spec.replicas", "replicas").reset(Reset::Impossible),
            field("spec.selector.matchLabels", "selector"),
            field("spec.template.spec.containers.0.image", "image"),
            field("spec.template.spec.containers.0.command", "command"),
            field("spec.template.spec.containers.0.args", "args"),
            field("spec.template.spec.containers.0.env", "env"),
            field("spec.template.spec.containers.0.envFrom", "env_from"),
            field("spec.template.spec.containers.0.ports", "ports"),
            field("spec.template.spec.serviceAccountName", "service_account"),
            Key::new(CONFIG_ANNOTATION)
                .note("the pods restart, as a Secret or ConfigMap that they use changes"),
            $($row),*
        ]
    };
}

const NAME: Attribute = Attribute::repeating("name", "metadata.name");
const IN_NAMESPACE: Attribute = Attribute::repeating("namespace", "metadata.namespace");
const SELECTOR: Attribute = Attribute::repeating("selector", "spec.selector.matchLabels");
const REVISION: Attribute = Attribute::new("revision", Sample::Text).changes_with(CONTENT);

const fn global(name: &'static str) -> Kind {
    Kind::new(name)
        .identity(&["metadata.name"])
        .attributes(&[NAME])
        .timeout(TIMEOUT)
        .repair(APPLY)
        .dry_run()
        .known_by(id_of_object)
        .drift(drift::of_object)
}

const fn namespaced(name: &'static str) -> Kind {
    global(name)
        .scope(&["metadata.namespace"])
        .identity(&["metadata.namespace", "metadata.name"])
        .attributes(&[NAME, IN_NAMESPACE])
}

pub(crate) static NAMESPACE: Kind = global("Namespace").keys(object![]).holds_data();

pub(crate) static CONFIG_MAP: Kind = namespaced("ConfigMap")
    .keys(object![
        field("data", "data"),
        field("binaryData", "binary_data"),
        Key::new("binaryData.*").canonical(unwrapped),
    ])
    .attributes(&[NAME, IN_NAMESPACE, REVISION]);

pub(crate) static SECRET: Kind = namespaced("Secret")
    .keys(object![
        field("stringData", "data").secret(),
        field("data", "binary_data").secret(),
        Key::new("data.*").canonical(unwrapped),
        field("type", "secret_type").replaces(),
    ])
    .attributes(&[NAME, IN_NAMESPACE, REVISION]);

pub(crate) static DEPLOYMENT: Kind = namespaced("Deployment")
    .keys(workload![])
    .attributes(&[NAME, IN_NAMESPACE, SELECTOR])
    .config_root("spec");

pub(crate) static STATEFUL_SET: Kind = namespaced("StatefulSet")
    .keys(workload![
        field("spec.serviceName", "service_name"),
        field("spec.volumeClaimTemplates", "storage"),
    ])
    .attributes(&[NAME, IN_NAMESPACE, SELECTOR])
    .config_root("spec");

pub(crate) static SERVICE: Kind = namespaced("Service")
    .keys(object![
        field("spec.type", "service_type"),
        field("spec.selector", "selector").not_secret(),
        field("spec.ports", "ports").list(List::Keyed("port")),
        assigned("spec.clusterIP"),
        assigned("spec.ports.*.nodePort"),
    ])
    .attributes(&[
        NAME,
        IN_NAMESPACE,
        Attribute::new("address", Sample::Ip).changes_with(&["spec.type", "spec.externalName"]),
    ])
    .config_root("spec");

pub(crate) static INGRESS: Kind = namespaced("Ingress")
    .keys(object![field("spec.ingressClassName", "class"), field("spec.rules", "routes")])
    .attributes(&[
        NAME,
        IN_NAMESPACE,
        Attribute::new("address", Sample::Ip).changes_with(&["spec.ingressClassName"]),
    ])
    .config_root("spec");

static VOLUME_CLAIM: Kind =
    namespaced("PersistentVolumeClaim").keys(object![amount("spec.resources.*.*")]).holds_data();

/// Deleting a definition deletes all its objects. Its schema names secrets, and holds none.
pub(crate) static DEFINITION: Kind = global("CustomResourceDefinition")
    .keys(object![plain("spec"), assigned("**.caBundle")])
    .holds_data();

/// Any other object of a manifest.
pub(crate) static OTHER: Kind = global("Object")
    .keys(with_pods![
        Key::new("metadata.namespace").decided(APPLY, moves).read(Read::IfPresent),
        // The server would scale it to its default, under the feet of an autoscaler.
        Key::new("spec.replicas").reset(Reset::Impossible),
        // Admission appends to a Pod's tolerations, and a controller to a ServiceAccount's secrets.
        Key::new("spec.tolerations").list(List::ByPosition),
        keyed("secrets", "name"),
        assigned("rules"),
        assigned("**.caBundle"),
        amount("spec.hard.*"),
        amount("spec.capacity.*"),
        amount("spec.limits.*.*.*"),
        amount("spec.metrics.**.averageValue"),
        amount("spec.metrics.**.target.value"),
        amount("overhead.podFixed.*"),
    ])
    .scope(&["apiVersion", "kind", "metadata.namespace"])
    .identity(&["apiVersion", "kind", "metadata.namespace", "metadata.name"])
    .known_by(ids_of_other);

/// Any live object, which is only read.
pub(crate) static LOOKUP: Kind =
    Kind::new("Lookup").marking(Marking::Name).unlisted().live().timeout(TIMEOUT).attributes(&[
        Attribute::new("name", Sample::Copy("metadata.name")),
        Attribute::new("address", Sample::Ip),
        Attribute::new("object", Sample::Json("{}")),
        Attribute::new("data", Sample::Json("{}")).secret(),
        Attribute::new("is_live", Sample::Json("false")),
    ]);

pub(crate) static HELM_RELEASE: Kind = Kind::new("HelmRelease")
    .keys(&[
        EVERYTHING,
        field("name", "name").replaces(),
        field("namespace", "namespace").replaces(),
        field("labels", "tags").not_secret(),
        field("chart", "chart").read(Read::Never),
        field("repository", "repository").read(Read::Never),
        field("version", "version").canonical(without_v),
        field("files", "chart").note("the chart's files differ"),
        field("values", "values"),
        Key::new("values.*").verbatim(),
        field(helm::OBJECTS, helm::OBJECTS).read(Read::Never).not_secret(),
        Key::new("values.**.stringData").secret(),
        plain("values.**.topologyKey"),
        plain("values.**.secretKeyRef"),
        Key::new("create_namespace").local().field("create_namespace"),
        Key::new("wait").local().field("wait"),
        Key::new("timeout_seconds").local(),
    ])
    .attributes(&[
        Attribute::repeating("name", "name"),
        Attribute::repeating("namespace", "namespace"),
    ])
    .scope(&["namespace"])
    .identity(&["namespace", "name"])
    .timeout(TIMEOUT)
    .repair(APPLY)
    .respelt(is_same_float)
    .dry_run()
    .known_by(id_of_release)
    .drift(helm::drift);

/// The kinds that are named after the one built-in kind that they stand for.
static SPECIFIC: [&Kind; 9] = [
    &NAMESPACE,
    &CONFIG_MAP,
    &SECRET,
    &DEPLOYMENT,
    &STATEFUL_SET,
    &SERVICE,
    &INGRESS,
    &VOLUME_CLAIM,
    &DEFINITION,
];

pub(crate) fn all() -> Vec<&'static Kind> {
    SPECIFIC.into_iter().chain([&OTHER, &HELM_RELEASE, &LOOKUP]).collect()
}

/// The kind for objects of this type.
pub(crate) fn of(object_type: ObjectType<'_>) -> &'static Kind {
    let is_current = object_type.built_in().is_some_and(|known| known.of == object_type);
    SPECIFIC.into_iter().find(|kind| is_current && kind.name == object_type.kind).unwrap_or(&OTHER)
}

fn id_of_object(config: &Json) -> Vec<String> {
    let has_namespace =
        ObjectType::of(config).and_then(ObjectType::built_in).is_some_and(|it| it.namespaced);
    let id = match (text(config, "/metadata/namespace"), text(config, "/metadata/name")) {
        (Some(namespace), Some(name)) => Some(format!("{namespace}/{name}")),
        (None, Some(name)) if !has_namespace => Some(name.to_owned()),
        _ => None,
    };
    id.into_iter().collect()
}

/// An object of a custom kind is given a namespace even if it turns out to have none.
fn ids_of_other(config: &Json) -> Vec<String> {
    let Some(of) = ObjectType::of(config) else { return Vec::new() };
    let mut names = id_of_object(config);
    names.extend(
        text(config, "/metadata/name").filter(|_| of.built_in().is_none()).map(str::to_owned),
    );
    names.iter().map(|name| format!("{of}/{name}")).collect()
}

fn id_of_release(config: &Json) -> Vec<String> {
    let both = text(config, "/namespace").zip(text(config, "/name"));
    both.map(|(namespace, name)| format!("{namespace}/{name}")).into_iter().collect()
}

/// Helm reads every number as a float, which rounds a large one.
fn is_same_float(declared: &Json, observed: &Json) -> bool {
    declared.is_number() && declared.as_f64() == observed.as_f64()
}

/// Only the cluster knows whether a custom kind lives in a namespace, so all are given one.
fn moves(change: &Change<'_>) -> Verdict {
    match change.observed.config.pointer("/metadata/namespace") {
        Some(_) => Verdict::Replace("an object cannot move to another namespace".to_owned()),
        None => Verdict::Update,
    }
}

/// Base64 without the line breaks that `base64` prints, and that the server drops.
fn unwrapped(value: &Json) -> Json {
    value.as_str().map_or_else(|| value.clone(), |text| text.replace(['\r', '\n'], "").into())
}

fn without_v(version: &Json) -> Json {
    version.as_str().map_or_else(|| version.clone(), |text| text.trim_start_matches('v').into())
}
