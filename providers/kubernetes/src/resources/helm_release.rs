//! Helm releases.

use std::path::{Path, PathBuf};

use kyku::provider::{Part, Parts};
use kyku::{Checks, Error, Output, Outputs, Resource, Result, Supports, Value, value};

use super::object::{self, unless_empty};
use crate::kinds::HELM_RELEASE;
use crate::source::in_crate;
use crate::{K8sNamespace, Kubernetes, NameOf, Yaml, names};

/// The labels of Helm's records.
const HELM_LABELS: [&str; 6] = ["name", "owner", "status", "version", "createdAt", "modifiedAt"];

/// A chart, installed with the `helm` program.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sHelmReleaseOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sHelmRelease {
    /// Its namespace.
    #[resource(replace, default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// A chart's name in `repository`, an `oci://` or `https://` address, or a folder or archive
    /// relative to the infra crate.
    pub chart: String,
    /// The address of the repository that has the chart.
    pub repository: Option<String>,
    /// The exact version of a chart that is not local.
    pub version: Option<String>,
    /// The values, over the chart's own.
    pub values: Option<Yaml>,
    /// Whether Helm makes the namespace if it is missing. It never deletes it.
    #[resource(default = false)]
    pub create_namespace: bool,
    /// Whether an apply waits until Helm finds its objects ready.
    #[resource(default = true)]
    pub wait: bool,
}

/// The outputs of a [`K8sHelmRelease`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sHelmReleaseOutputs {
    /// What `import` takes: `namespace/name`.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Its namespace.
    pub namespace: Output<String>,
}

kyku::__no_id!(K8sHelmReleaseOutputs);

kyku::refuse_custom_config!(
    /// A [`K8sHelmRelease`] takes no `custom_config`: its values are native already.
    pub K8sHelmReleaseCustomConfig,
    "`K8sHelmRelease` takes no `custom_config`: put the keys in its `values`"
);

impl K8sHelmRelease {
    /// Where the chart is, if it is on this machine. Of the rest, `a/b` is Helm's form for a chart
    /// of a repository that `helm repo add` has named.
    fn local_path(&self) -> Option<PathBuf> {
        let Self { chart, repository, .. } = self;
        let path = in_crate(chart.into());
        let is_path = chart.starts_with('.') || Path::new(chart).is_absolute();
        let may_be_path = repository.is_none() && !chart.contains("://");
        (is_path || (may_be_path && (path.exists() || !chart.contains('/')))).then_some(path)
    }

    fn validate(&self, checks: &mut Checks) {
        let addresses = self.repository.iter().chain([&self.chart]);
        let mut authorities = addresses.filter_map(|it| it.split_once("://")?.1.split('/').next());
        if authorities.any(|authority| authority.contains('@')) {
            checks.error(
                Error::new(
                    "the chart's address holds a login, which Helm would get as an argument",
                )
                .help("log in with `helm repo add` or `helm registry login`"),
            );
        }
        match (self.local_path(), &self.version) {
            (Some(_), version) if version.is_some() || self.repository.is_some() => checks.error(
                Error::new("a local chart takes no `version` or `repository`")
                    .help("remove them, or name the chart's `repository` and its name there"),
            ),
            (None, Some(version)) if !is_exact(version) => checks.error(
                Error::new(format!("`version`: {version:?} is not one exact version"))
                    .help("write it like \"1.4.2\", so that the plan can tell what is installed"),
            ),
            (None, None) if !self.chart.ends_with(".tgz") && !self.chart.contains('@') => checks
                .warn(
                    Error::new(
                        "the chart has no `version`, so any change also upgrades it to the newest",
                    )
                    .help("set `version`"),
                ),
            _ => {}
        }
    }
}

fn is_exact(version: &str) -> bool {
    let core = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    let numbers: Option<Vec<u64>> = core.split('.').map(|number| number.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.len() == 3) && !version.contains(char::is_whitespace)
}

/// Charts take whole objects among their values, and some of those are Secrets.
fn hide_secrets(values: &mut Value) {
    let is_secret = values.get("kind").and_then(Value::as_str) == Some("Secret");
    match values {
        Value::Map(entries) => {
            if let Some(Value::Map(data)) = entries.get_mut("data").filter(|_| is_secret) {
                data.values_mut().for_each(|value| *value = std::mem::take(value).secret());
            }
            entries.values_mut().for_each(hide_secrets);
        }
        Value::List(items) => items.iter_mut().for_each(hide_secrets),
        _ => {}
    }
}

impl Supports<K8sHelmRelease> for Kubernetes {
    type CustomConfig = K8sHelmReleaseCustomConfig;

    fn lower(&self, release: &K8sHelmRelease, parts: &mut Parts<'_>) -> Result<()> {
        if let Some(label) = HELM_LABELS.iter().find(|label| parts.tags().contains_key(**label)) {
            let error = Error::new(format!("Helm keeps the label {label:?} for its own records"));
            parts.error(error.help("give the tag another key, such as \"example.com/owner\""));
        }
        let values = release.values.as_ref().map(Yaml::merged).transpose();
        let mut values = values.map_err(|error| error.context("`values`"))?.unwrap_or_default();
        hide_secrets(&mut values);

        let mut body = value!({
            "name": object::name(&names::RELEASE, parts),
            "namespace": object::checked_namespace(&release.namespace, parts),
            "labels": unless_empty(object::labels(parts)),
            "repository": release.repository,
            "version": release.version,
            "values": unless_empty(values),
            "create_namespace": release.create_namespace,
            "wait": release.wait,
            "timeout_seconds": parts.timeout().map(|timeout| timeout.as_secs()),
        });
        match release.local_path() {
            Some(path) => body.insert("files", self.charts.add(path)?),
            None => body.insert("chart", &release.chart),
        }
        object::add(&HELM_RELEASE, Part::new(&HELM_RELEASE, body), parts);
        Ok(())
    }
}
