//! Helm releases: changed through the `helm` program, and read from its records.

mod changes;
mod chart;
mod command;
mod contents;
mod handover;
mod manifest;
mod preview;
mod record;

use std::collections::BTreeMap;

use kyku::provider::{
    ApiError, ApiResult, Create, Created, Failure, Health, Listing, Mark, Object, Page, Step,
    Target, Update,
};
use kyku::{Error, Json};
use serde::Deserialize;
use serde_json::json;

pub(crate) use self::chart::LocalCharts;
use self::command::Helm;
use self::contents::Members;
pub(crate) use self::contents::{OBJECTS, drift};
use self::record::{DESCRIPTION, Record};
use crate::api::{self, Client, Objects, text};
use crate::{kinds, names};

/// The records that a release's present state can be in.
const CURRENT: &str = "status!=superseded";

const NAMED_WHILE_WAITING: usize = 3;

pub(crate) struct Releases<'a> {
    pub client: &'a Client,
    pub objects: Objects<'a>,
    pub charts: &'a LocalCharts,
}

/// A part's body.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    labels: BTreeMap<String, String>,
    /// The digest of a local chart.
    files: Option<String>,
    chart: String,
    repository: Option<String>,
    version: Option<String>,
    values: serde_json::Map<String, Json>,
    create_namespace: bool,
    wait: bool,
    timeout_seconds: Option<u64>,
}

#[derive(Clone, Copy)]
struct Name<'a> {
    namespace: &'a str,
    release: &'a str,
}

impl<'a> Name<'a> {
    /// The release with this id, or else the one that `config` names.
    fn new(id: Option<&'a str>, config: &'a Json) -> ApiResult<Self> {
        let declared = |pointer| text(config, pointer).unwrap_or_default();
        let (namespace, release) = match id {
            Some(id) => id.split_once('/').unwrap_or((declared("/namespace"), id)),
            None => (declared("/namespace"), declared("/name")),
        };
        // They go into a label selector, which has no escapes.
        names::LABEL.check("the namespace", namespace)?;
        names::RELEASE.check("the release's name", release)?;
        Ok(Self { namespace, release })
    }

    fn id(self) -> String {
        format!("{}/{}", self.namespace, self.release)
    }

    /// Helm gives up a little before the engine would, so that it records why.
    fn helm(self, action: &'static str, timeout_seconds: Option<u64>) -> Helm {
        let seconds = timeout_seconds.unwrap_or(kinds::TIMEOUT.as_secs());
        let timeout = std::time::Duration::from_millis(seconds.max(1).saturating_mul(900));
        Helm::new(action, self.namespace, self.release).timeout(timeout)
    }
}

impl Releases<'_> {
    pub(crate) async fn list(&self, listing: &Listing<'_>) -> ApiResult<Page> {
        let selector = format!("{CURRENT},{}={}", Mark::STACK, listing.stack);
        let records =
            Record::all(self.client, text(listing.scope, "/namespace"), &selector).await?;
        let mut histories = BTreeMap::<_, Vec<_>>::new();
        for record in records {
            histories.entry(record.id()).or_default().push(record);
        }
        let histories: Vec<_> = histories.values().map(Vec::as_slice).collect();
        Ok(Page::new(self.with_drift(&histories).await?, None))
    }

    /// The release of each history, with how its objects have drifted.
    async fn with_drift(&self, histories: &[&[Record]]) -> ApiResult<Vec<Object>> {
        let (mut releases, mut deployed) = (Vec::new(), Vec::new());
        for history in histories {
            let Some(release) = history.last().map(Record::observe).transpose()?.flatten() else {
                continue;
            };
            // One that has failed is upgraded anyway, and its objects are of no one revision.
            deployed.push(if release.health == Health::Ready { *history } else { &[] });
            releases.push(release);
        }
        for (release, members) in
            releases.iter_mut().zip(contents::read(&self.objects, &deployed).await?)
        {
            contents::note_drift(release, &self.objects, &members);
        }
        Ok(releases)
    }

    async fn members(&self, history: &[Record]) -> ApiResult<Members> {
        Ok(contents::read(&self.objects, &[history]).await?.pop().unwrap_or_default())
    }

    /// Deletes what only a failed or unfinished revision has. Helm compares with one revision, and
    /// so never would.
    async fn sweep(&self, name: Name<'_>) -> ApiResult<()> {
        let history = self.records(name).await?;
        let earlier = history.split_last().map_or(&[][..], |(_, earlier)| earlier);
        if earlier.iter().all(|record| record.status() == "superseded") {
            return Ok(());
        }
        for member in self.members(&history).await?.values().filter(|it| !it.is_current) {
            if let Some((place, live)) = member.deletable(&name.id()) {
                self.objects.remove(place, live).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn waits_for(&self, config: &Json) -> ApiResult<String> {
        let members = self.members(&self.records(Name::new(None, config)?).await?).await?;
        let lacks = members.iter().filter_map(|(key, it)| Some(format!("{key}: {}", it.lack()?)));
        let lacks: Vec<_> = lacks.take(NAMED_WHILE_WAITING).collect();
        if lacks.is_empty() {
            return Ok("Helm is fetching the chart, or running its hooks".to_owned());
        }
        Ok(format!("Helm waits for {}", lacks.join("; ")))
    }

    pub(crate) async fn read(&self, id: Option<&str>, config: &Json) -> ApiResult<Option<Object>> {
        let history = self.records(Name::new(id, config)?).await?;
        Ok(self.with_drift(&[&history]).await?.pop())
    }

    async fn records(&self, name: Name<'_>) -> ApiResult<Vec<Record>> {
        Record::all(self.client, Some(name.namespace), &format!("name={}", name.release)).await
    }

    async fn observe(&self, name: Name<'_>) -> ApiResult<Option<Object>> {
        Ok(self.records(name).await?.last().map(Record::observe).transpose()?.flatten())
    }

    pub(crate) async fn install(&self, create: &Create<'_>) -> ApiResult<Created> {
        let name = Name::new(None, create.config)?;
        let config = parse(create.config)?;
        let is_ours = |object: &Object| object.mark.as_ref() == Some(create.mark);
        let history = self.records(name).await?;
        match history.last().map(Record::observe).transpose()?.flatten() {
            Some(object) if is_ours(&object) => return Ok(Created::object(object)),
            Some(object) => return Err(api::taken("Helm release", &object, create.mark)),
            None => {}
        }
        let helm = self
            .deploy("install", name, &config, create.mark, &[])?
            .flag("create-namespace", config.create_namespace)
            // `helm uninstall --keep-history` leaves the name taken.
            .flag("replace", !history.is_empty());
        let outcome = helm.run(self.client).await?;

        let made = self.observe(name).await.map_err(|it| it.meaning(Failure::OutcomeUnknown))?;
        match (made.filter(is_ours), outcome) {
            (Some(object), Ok(())) => Ok(Created::object(object)),
            // It exists, so the engine must record it.
            (Some(object), Err(error)) => {
                Ok(Created::object(object.health(Health::Failed(error.message().to_owned()))))
            }
            (None, Err(error)) => Err(error.into()),
            (None, Ok(())) => Err(ApiError::new(Failure::OutcomeUnknown, "Helm left no record")),
        }
    }

    pub(crate) async fn upgrade(&self, update: &Update<'_>) -> ApiResult<Step> {
        let name = Name::new(Some(update.target.id), update.target.config)?;
        let config = parse(update.target.config)?;
        let history = self.records(name).await?;
        let latest = history.last().ok_or_else(|| ApiError::fatal("the release is gone"))?;
        let ever_deployed =
            history.iter().any(|it| matches!(it.status(), "deployed" | "superseded"));

        let helm = if !ever_deployed && latest.has_install_hooks()? {
            // An upgrade would end healthy without ever running them.
            self.deploy("install", name, &config, update.mark, &[])?.flag("replace", true)
        } else {
            let before = update.previous.get("labels").and_then(Json::as_object);
            let before: Vec<_> = before.into_iter().flat_map(|labels| labels.keys()).collect();
            // Without the flag, Helm takes no values to mean the previous ones.
            self.deploy("upgrade", name, &config, update.mark, &before)?.flag("reset-values", true)
        };
        if !matches!(latest.status(), "deployed" | "failed") {
            latest.fail(self.client).await?;
        }
        handover::to_helm(&self.objects, &self.members(&history).await?).await?;
        helm.run(self.client).await??;
        self.sweep(name).await?;
        Ok(Step::Settling)
    }

    /// Marks every revision, so that a rollback keeps the mark.
    pub(crate) async fn mark(&self, target: &Target<'_>, mark: &Mark) -> ApiResult<Step> {
        let mut patch = json!({});
        api::set_mark(&mut patch, mark);
        for record in self.records(Name::new(Some(target.id), target.config)?).await? {
            record.patch(self.client, &patch).await?;
        }
        Ok(Step::Done(None))
    }

    pub(crate) async fn uninstall(&self, target: &Target<'_>) -> ApiResult<Step> {
        let timeout = target.config.get("timeout_seconds").and_then(Json::as_u64);
        let name = Name::new(Some(target.id), target.config)?;
        // Afterwards there would be no record of them.
        self.sweep(name).await?;
        let helm = name.helm("uninstall", timeout);
        helm.flag("ignore-not-found", true).flag("wait", true).run(self.client).await??;
        Ok(Step::Settling)
    }

    /// The command that installs or upgrades. Helm keeps `old_labels` unless told to drop them.
    fn deploy(
        &self,
        action: &'static str,
        name: Name<'_>,
        config: &Config,
        mark: &Mark,
        old_labels: &[&String],
    ) -> ApiResult<Helm> {
        let mut labels: BTreeMap<_, _> =
            old_labels.iter().map(|key| (key.as_str(), "null")).collect();
        labels.extend(config.labels.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        labels.extend(mark.labels());
        let labels: Vec<_> = labels.iter().map(|(key, value)| format!("{key}={value}")).collect();

        let mut helm = name
            .helm(action, config.timeout_seconds)
            .option("labels", labels.join(","))
            .flag("wait", config.wait)
            .values(&config.values.clone().into());
        if let Some(digest) = &config.files {
            let description = format!("{DESCRIPTION}{digest}");
            return Ok(helm.option("description", description).operand(self.charts.find(digest)?));
        }
        for (option, value) in [("repo", &config.repository), ("version", &config.version)] {
            if let Some(value) = value {
                helm = helm.option(option, value);
            }
        }
        Ok(helm.operand(&config.chart))
    }
}

fn parse(config: &Json) -> ApiResult<Config> {
    // serde's own message quotes the value, which may be a secret.
    Ok(Config::deserialize(config).map_err(|_| Error::new("`values` is not a map of keys"))?)
}
