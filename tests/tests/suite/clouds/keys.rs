//! Every routed key updates in place. AWS's have their own tests, on moto.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kyku::Provider;
use kyku::provider::{KeyPath, Kind, OnChange};
use kyku_tests::conformance::Backend;
use kyku_tests::fake::{Fake, Flow, Vendor};
use kyku_tests::project::Project;
use kyku_tests::services::WithStorage;
use serde_json::{Map, Value, json};

use super::{name, on_each_fake, project};

on_each_fake!(each_routed_key_updates_with_no_replace, each_routed_key_has_a_value_to_try);

type Keys = Map<String, Value>;

fn samples(vendor: Vendor) -> BTreeMap<String, Keys> {
    let mut all: BTreeMap<String, _> =
        toml::from_str(include_str!("../../../fixtures/routed-keys.toml")).unwrap();
    all.remove(&name(vendor)).unwrap()
}

fn each_routed_key_updates_with_no_replace(vendor: Vendor) {
    for (resource, mut keys) in samples(vendor) {
        if resource == "Bucket" && vendor != Vendor::Gcp {
            let cloud = WithStorage::start(vendor);
            add_and_remove(vendor, &cloud, &resource, keys, |_| {});
            continue;
        }
        let fake = Fake::start(vendor);
        if let Some(droplets) = keys.get_mut("droplet_ids") {
            let droplet = fake.call(
                "POST",
                "/v2/droplets",
                json!({ "name": "theirs", "size": "s-1vcpu-1gb", "image": "debian-12-x64" }),
            );
            *droplets = json!([droplet.body["droplet"]["id"]]);
        }
        add_and_remove(vendor, &fake, &resource, keys, |project| {
            // Some keys need the machine stopped, and a disk can grow only after its size has.
            if resource == "Vm" {
                fake.power_off(project.provider_id("subject"));
                project.set("SIZE", "medium").apply();
            }
        });
    }
}

fn add_and_remove(
    vendor: Vendor,
    backend: &impl Backend,
    resource: &str,
    mut keys: Keys,
    prepare: impl Fn(&mut Project),
) {
    let mut project = project(&format!("{}/keys", name(vendor)), "", backend);
    project.stage(resource).apply();
    prepare(&mut project);
    let (id, calls) = (project.provider_id("subject"), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&calls);
    backend.after_mutation(Some(Box::new(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        Flow::Continue
    })));

    let parts =
        keys.remove("parts").and_then(|parts| parts.as_object().cloned()).unwrap_or_default();
    // In reverse, so that `backups` is on before `backup_policy` is set.
    let steps = keys
        .into_iter()
        .rev()
        .map(|entry| ("KEYS", entry))
        .chain(parts.into_iter().map(|entry| ("PART_KEYS", entry)));
    let mut declared: BTreeMap<_, Keys> = BTreeMap::new();
    for (variable, (key, value)) in steps {
        declared.entry(variable).or_default().insert(key.clone(), value);
        let applied = project.set(variable, json!(declared[variable]).to_string()).converge();
        assert_eq!(applied.actions(), [("subject", "update")], "{resource}.{key}: {applied:#?}");
        assert!(calls.swap(0, Ordering::Relaxed) > 0, "{resource}.{key} was not sent");
    }
    let removed = project.unset("KEYS").unset("PART_KEYS").converge();
    assert_eq!(
        (removed.summary.replace, project.provider_id("subject")),
        (0, id),
        "{resource}: {removed:#?}"
    );
    backend.assert_valid();
}

fn paths(value: &Value, path: KeyPath) -> Vec<KeyPath> {
    match value {
        Value::Object(entries) => {
            entries.iter().flat_map(|(key, value)| paths(value, path.key(key))).collect()
        }
        Value::Array(items) if !items.is_empty() => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| paths(item, path.index(index)))
            .collect(),
        _ => vec![path],
    }
}

/// The routed rows of `kind` that users can reach, and that `sample` does not.
fn untried(kind: &Kind, schema: &Value, sample: &Value) -> Vec<&'static str> {
    let is_owned = |pattern: &str| {
        [pattern, pattern.split('.').next().unwrap()]
            .iter()
            .any(|path| schema["owned"].get(path).is_some())
    };
    let routed = kind.keys.iter().filter(|key| {
        key.field.is_none()
            && matches!(key.on_change, Some(OnChange::Update(_) | OnChange::Decide(..)))
    });
    let tried = if sample.is_null() { Vec::new() } else { paths(sample, KeyPath::default()) };
    routed
        .map(|key| key.pattern)
        .filter(|pattern| !is_owned(pattern) && !tried.iter().any(|path| path.is_within(pattern)))
        .collect()
}

fn each_routed_key_has_a_value_to_try(vendor: Vendor) {
    let pairs = match vendor {
        Vendor::Hetzner => kyku_hetzner::Hetzner::from_env().pairs(),
        Vendor::DigitalOcean => kyku_digitalocean::Digitalocean::from_env().pairs(),
        Vendor::Gcp => kyku_gcp::Gcp::from_env().pairs(),
    };
    let (samples, project) =
        (json!(samples(vendor)), Project::new(&format!("{}/vpc", name(vendor))));
    for pair in pairs.iter().filter(|pair| !pair.info.name.starts_with("Existing")) {
        let (Some((kind, _)), resource) = (pair.main, pair.info.name) else { continue };
        let schema =
            project.run(&format!("schema {resource} --json")).success().json::<Value>()[0].take();
        let mut untried_keys = untried(kind, &schema["customConfig"], &samples[resource]);
        for (slot, kind) in &pair.parts {
            untried_keys.extend(untried(
                kind,
                &schema["partConfig"][slot],
                &samples[resource]["parts"][slot],
            ));
        }
        assert_eq!(untried_keys, [""; 0], "{resource}");
    }
}
