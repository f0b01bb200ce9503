//! A release's dry run: what the chart would render, and what the server says to each object.

use std::time::Duration;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::provider::{
    ApiResult, Checked, ContentAction, ContentChange, DryRun, KeyPath, Preview, Proposal,
};
use kyku::{Error, Json};
use serde::Deserialize;

use super::changes::{Secrecy, disguised};
use super::contents::{Live, Members, REQUESTS_AT_ONCE};
use super::manifest::{self, Key, Manifest};
use super::record::{Hook, Record};
use super::{Name, Releases, parse};
use crate::api::lookup::text_of;
use crate::api::verdict::{self, Known};
use crate::api::{self, Applier, Mode, merge};
use crate::kinds::OTHER;

/// For a repository that does not answer.
const RENDER_TIMEOUT: Duration = Duration::from_secs(120);
/// Helm's phrases for a fault of the chart or its values. Any other may be this machine's alone.
const CHART_FAULTS: [&str; 6] = [
    "execution error at",
    "parse error",
    "error calling",
    "nil pointer evaluating",
    "don't meet the specifications",
    "cannot be imported into the current release",
];

/// What `helm upgrade --dry-run` prints.
#[derive(Deserialize)]
struct Rendering {
    #[serde(default)]
    manifest: String,
    hooks: Option<Vec<Hook>>,
    apply_method: Option<String>,
}

impl Releases<'_> {
    pub(crate) async fn preview(
        &self,
        proposal: &Proposal<'_>,
        dry_run: DryRun<'_>,
    ) -> ApiResult<Checked> {
        let known = Known::of(proposal, dry_run);
        if !known.missing.is_empty() {
            return Ok(Checked::unchecked(
                "the chart needs a value that is known only after apply",
            ));
        }
        let name = Name::new(None, &known.config)?;
        let history = self.records(name).await?;
        if proposal.changed.is_none()
            && let Some(holder) = history.last().map(Record::observe).transpose()?.flatten()
        {
            return Ok(match api::is_going(&holder, proposal, dry_run) {
                true => Checked::unchecked("the release that it replaces is still there"),
                false => Checked::Refused(api::taken("Helm release", &holder, dry_run.mark).error),
            });
        }
        let (rendering, manifest) = match self.render(name, &known.config, dry_run).await {
            Ok(rendered) => rendered,
            Err(error) => return Ok(unrendered(&known.hiding(&error), dry_run)),
        };
        let members = self.members(&history).await?;

        let mut preview = Preview::default();
        // Helm 3 patches by other rules, of which an apply's dry run says nothing.
        if rendering.apply_method.as_deref() == Some("ssa") {
            // A hook may clear the way, as by deleting what cannot change.
            let has_hook = Hook::any(rendering.hooks.as_deref(), |event| {
                event.starts_with("pre-") && event != "pre-delete"
            });
            let each: Vec<_> = manifest
                .iter()
                .map(|(key, it)| self.try_object(key, it, &members, dry_run))
                .collect();
            let verdicts: Vec<_> =
                stream::iter(each).buffered(REQUESTS_AT_ONCE).try_collect().await?;
            for (key, verdict) in manifest.keys().zip(verdicts) {
                let why = match verdict {
                    Checked::Refused(error) if !has_hook => {
                        return Ok(Checked::Refused(known.hiding(&error).context(key)));
                    }
                    Checked::Refused(error) => {
                        Some(format!("unless a hook mends it, {}", known.hiding(&error).message()))
                    }
                    Checked::Previewed(preview) => preview.unchecked,
                    _ => None,
                };
                preview.unchecked = preview.unchecked.or(why.map(|why| format!("{key}: {why}")));
            }
        }
        let control = self.control(name, &known.config, &manifest, dry_run).await;
        let secrecy = secrecy(control.as_ref(), &manifest, &members, &known.config, dry_run);
        preview.contents = changes(&name.id(), &members, &manifest, &secrecy);
        if preview.contents.is_empty() {
            preview.notes.push("the chart renders the same objects as before".to_owned());
        }
        preview.explains = Some(KeyPath::dotted("files"));
        Ok(Checked::Previewed(preview))
    }

    async fn render(
        &self,
        name: Name<'_>,
        config: &Json,
        dry_run: DryRun<'_>,
    ) -> Result<(Rendering, Manifest), Error> {
        let run = async {
            let helm = self.deploy("upgrade", name, &parse(config)?, dry_run.mark, &[])?;
            let helm = helm.flag("install", true).flag("reset-values", true);
            helm.option("dry-run", "server").option("output", "json").output(self.client).await
        };
        let printed = tokio::time::timeout(RENDER_TIMEOUT, run).await;
        let printed =
            printed.map_err(|_| Error::new("`helm` took too long to render the chart"))?;
        let printed = printed.map_err(|failed| failed.error)??;
        // A registry's chart is announced before the JSON. serde's own message may quote a secret.
        let json = printed.lines().rfind(|line| line.starts_with('{')).unwrap_or_default();
        let rendering: Rendering =
            serde_json::from_str(json).map_err(|_| Error::new("`helm` printed no release"))?;
        let manifest = manifest::parse(&rendering.manifest, name.namespace)?;
        Ok((rendering, manifest))
    }

    /// The chart as it renders with other secrets.
    async fn control(
        &self,
        name: Name<'_>,
        config: &Json,
        manifest: &Manifest,
        dry_run: DryRun<'_>,
    ) -> Option<Manifest> {
        if dry_run.secrets.is_empty() {
            return Some(manifest.clone());
        }
        let mut other = config.clone();
        for path in dry_run.secrets.iter().filter(|path| path.is_within("values")) {
            merge::put(&mut other, path, path.find(config).map(disguised)?);
        }
        self.render(name, &other, dry_run).await.ok().map(|(_, manifest)| manifest)
    }

    async fn try_object(
        &self,
        key: &Key,
        object: &Json,
        members: &Members,
        dry_run: DryRun<'_>,
    ) -> ApiResult<Checked> {
        let place = match self.objects.locate(&OTHER, None, object).await {
            Ok(Some(place)) => place,
            Ok(None) => return Ok(Checked::unchecked("the cluster does not have its kind yet")),
            Err(failed) => return Ok(Checked::unchecked(failed.error.message())),
        };
        let managers = self.objects.managers;
        let applier = Applier { client: self.client, managers, url: &place.url };
        let Err(refusal) = applier.apply(&place.body(object), Mode::DryRun).await? else {
            return Ok(Checked::Passed);
        };
        let was_edited = matches!(members.get(key).map(|it| &it.live), Some(Live::There(_, live)) if managers.fields(live).by_tool);
        if was_edited && refusal.is_invalid() && !refusal.is_immutable() {
            return Ok(Checked::unchecked("what was edited by hand is still in the way"));
        }
        // The chart's other objects may be what this one needs.
        let mut dry_run = dry_run;
        dry_run.follows_change |=
            refusal.lacks_namespace() || refusal.code == 403 || refusal.code == 404;
        Ok(match verdict::of(refusal, &Known::whole(object.clone()), dry_run)? {
            Checked::NeedsReplace(error) | Checked::Replace(error) => Checked::Refused(
                error.help("undo the change, or delete that object with `kubectl`: the upgrade then makes it anew"),
            ),
            other => other,
        })
    }
}

fn unrendered(error: &Error, dry_run: DryRun<'_>) -> Checked {
    // A template can look at the cluster, and so need what the plan makes first. So can a name.
    let may_pass_later = (dry_run.follows_change && error.message().contains("execution error at"))
        || (!dry_run.going.is_empty() && error.message().contains("cannot be imported"));
    if !may_pass_later && CHART_FAULTS.iter().any(|phrase| error.message().contains(phrase)) {
        return Checked::Refused(error.clone().help("correct the chart or its `values`"));
    }
    Checked::unchecked(error.message())
}

fn secrecy<'a>(
    control: Option<&'a Manifest>,
    manifest: &Manifest,
    members: &Members,
    config: &Json,
    dry_run: DryRun<'_>,
) -> Secrecy<'a> {
    let given = dry_run.secrets.iter().filter_map(|path| path.find(config));
    let mut secrets: Vec<_> =
        given.chain(dry_run.held_secrets.iter().copied()).map(text_of).collect();
    let objects = manifest.values().chain(members.values().map(|member| &member.rendered));
    for secret in objects.filter(|object| manifest::is_secret(object)) {
        secrets.extend(api::decoded(secret).values().map(text_of));
    }
    secrets.retain(|secret| !secret.is_empty());
    Secrecy { control, secrets, had_secrets: !dry_run.held_secrets.is_empty() }
}

fn changes(
    release: &str,
    members: &Members,
    manifest: &Manifest,
    secrecy: &Secrecy<'_>,
) -> Vec<ContentChange> {
    let mut changes = Vec::new();
    for (key, new) in manifest {
        let (action, fields) = match members.get(key).filter(|it| !matches!(it.live, Live::Gone)) {
            None => (ContentAction::Create, Vec::new()),
            Some(old) if old.rendered == *new => continue,
            Some(old) => (ContentAction::Update, secrecy.fields(key, &old.rendered, new)),
        };
        changes.push(ContentChange::new(key.to_string(), action, fields));
    }
    for (key, member) in members.iter().filter(|(key, _)| !manifest.contains_key(*key)) {
        if matches!(member.live, Live::Unseen) || member.deletable(release).is_some() {
            changes.push(ContentChange::new(key.to_string(), ContentAction::Delete, Vec::new()));
        }
    }
    changes
}
