//! Manifests: any objects, as YAML or JSON.

mod entry;

use std::collections::{BTreeMap, HashMap};

use kyku::provider::{Part, Parts};
use kyku::{Error, Output, Outputs, Resource, Result, Supports};

use self::entry::Entry;
use super::object;
use crate::{K8sNamespace, Kubernetes, NameOf, Yaml, kinds};

/// Any objects, custom ones included, each applied and tracked by itself.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sManifestOutputs)]
#[non_exhaustive]
pub struct K8sManifest {
    /// The objects: one in each document, or several in a `List`.
    pub manifest: Yaml,
    /// The namespace of the objects that name none.
    #[resource(default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// Whether an apply waits for the rollout of its Deployments, StatefulSets and DaemonSets.
    #[resource(default = true)]
    pub wait: bool,
}

/// The outputs of a [`K8sManifest`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sManifestOutputs {
    /// The id of each object, by its kind and name: `ConfigMap/settings`.
    pub objects: Output<BTreeMap<String, String>>,
}

kyku::refuse_custom_config!(
    /// A [`K8sManifest`] takes no `custom_config`: its manifest is native already.
    pub K8sManifestCustomConfig,
    "`K8sManifest` takes no `custom_config`: put the keys in its `manifest`"
);

/// When an object is applied. Deletes go the other way. State holds the numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// What other objects are in, or are instances of.
    Foundation = 10,
    /// What the cluster looks for as soon as a Secret or a claim is made. It deletes a token whose
    /// account is missing.
    Accounts = 20,
    /// What pods need in order to start.
    Support = 30,
    Rest = 40,
    /// Webhooks, which block requests until the pods behind them run.
    Admission = 50,
    /// The objects of the manifest's own definitions, which its controllers must outlive.
    Instances = 60,
}

impl Stage {
    fn of(entry: &Entry, is_defined_here: bool) -> Self {
        match entry.object_type().built_in().map(|known| known.of.kind) {
            Some("Namespace" | "CustomResourceDefinition") => Self::Foundation,
            Some("ServiceAccount" | "StorageClass") => Self::Accounts,
            Some(
                "Role"
                | "ClusterRole"
                | "ConfigMap"
                | "Secret"
                | "LimitRange"
                | "ResourceQuota"
                | "PersistentVolume"
                | "PersistentVolumeClaim"
                | "PriorityClass"
                | "RuntimeClass"
                | "IngressClass",
            ) => Self::Support,
            Some("MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration") => {
                Self::Admission
            }
            None if is_defined_here => Self::Instances,
            _ => Self::Rest,
        }
    }
}

impl Supports<K8sManifest> for Kubernetes {
    type CustomConfig = K8sManifestCustomConfig;

    fn lower(&self, manifest: &K8sManifest, parts: &mut Parts<'_>) -> Result<()> {
        if parts.explicit_name().is_some() {
            let error = Error::new("a manifest has no `name`");
            parts.error(error.help("name each object in its `metadata`"));
        }
        let namespace = object::checked_namespace(&manifest.namespace, parts);
        let labels = object::labels(parts);
        let entries = entries(&manifest.manifest, parts)?;
        let defined: HashMap<_, _> = entries.iter().filter_map(Entry::defines).collect();

        let mut stages = BTreeMap::<_, Vec<_>>::new();
        let mut places = HashMap::new();
        for mut entry in entries {
            let is_namespaced_here = defined.get(&entry.object_type().to_string()).copied();
            let built_in = entry.object_type().built_in().map(|known| known.namespaced);
            entry.settle(
                built_in.or(is_namespaced_here).unwrap_or(true).then_some(&namespace),
                &labels,
            );
            if manifest.wait && entry.has_rollout() {
                entry.body.insert(kinds::WAIT, true);
            }
            let name = entry.part_name(&namespace);
            if let Some(first) = places.insert(name.clone(), entry.place.clone()) {
                let error = Error::new(format!("{}: {name} is also in {first}", entry.place));
                parts.error(error.help("remove or rename one of them"));
                continue;
            }
            let stage = Stage::of(&entry, is_namespaced_here.is_some());
            stages.entry(stage).or_default().push((name, entry));
        }

        let mut ids = BTreeMap::new();
        for (stage, entries) in stages {
            for (name, entry) in entries {
                let kind = kinds::of(entry.object_type());
                let part = Part::new(kind, entry.body).stage(stage as u8).origin(entry.place);
                ids.insert(name.clone(), parts.add(&name, part).id());
            }
        }
        parts.output("objects", ids);
        Ok(())
    }
}

/// The objects of a manifest. Those that are not valid are reported, and left out.
fn entries(manifest: &Yaml, parts: &mut Parts<'_>) -> Result<Vec<Entry>> {
    let documents = manifest.documents().map_err(|error| error.context("`manifest`"))?;
    let read: Vec<_> = documents.into_iter().flat_map(Entry::all_of).collect();
    if read.is_empty() {
        // Read as "no objects", a file that was emptied by mistake would delete them all.
        return Err(Error::new("`manifest` has no objects").help("add one, or remove the resource"));
    }
    let valid = read
        .into_iter()
        .filter_map(|entry| entry.map_err(|error| parts.error(error.context("`manifest`"))).ok());
    Ok(valid.collect())
}
