//! Trying a planned create or update on the server, which changes nothing.

use http::StatusCode;
use kyku::Json;
use kyku::provider::{
    ApiResult, Checked, DryRun, Failure, Object, Preview, Proposal, Target, Update,
};

use super::client::Mode;
use super::objects::{Objects, Place};
use super::refusal::Refusal;
use super::taken;
use super::verdict::{self, Known};
use super::wire::{self, text};
use crate::catalog::ObjectType;
use crate::kinds::APPLY;

impl Objects<'_> {
    pub(crate) async fn check(
        &self,
        proposal: &Proposal<'_>,
        dry_run: DryRun<'_>,
    ) -> ApiResult<Checked> {
        if proposal.changed.is_some_and(<[_]>::is_empty) {
            return Ok(Checked::Passed);
        }
        let known = Known::of(proposal, dry_run);
        if ["metadata.name", "metadata.namespace"].iter().any(|keys| known.lacks(keys)) {
            return Ok(Checked::unchecked("its name or namespace is known only after apply"));
        }
        let Some(of) = ObjectType::of(&known.config) else { return Ok(Checked::Passed) };
        if verdict::is_defined_by_plan(of, dry_run) {
            return Ok(Checked::unchecked("its definition is in this plan"));
        }
        let existing = proposal.observed.filter(|_| proposal.changed.is_some());
        let id = existing.map(|object| object.id.as_str());
        let place = match self.locate(proposal.kind, id, &known.config).await? {
            Some(place) if place.collection.api_version == of.api_version => place,
            _ if verdict::may_be_installed(of, dry_run) => {
                return Ok(Checked::unchecked("the cluster does not have its kind yet"));
            }
            other => return Ok(Checked::Refused(Self::unserved(of, other.as_ref()).error)),
        };
        let outcome = match existing {
            Some(observed) => self.try_update(&place, proposal, observed, &known, dry_run).await?,
            None => self.try_create(&place, proposal, &known, dry_run).await?,
        };
        outcome.or_else(|refusal| verdict::of(refusal, &known, dry_run))
    }

    async fn try_update(
        &self,
        place: &Place,
        proposal: &Proposal<'_>,
        observed: &Object,
        known: &Known,
        dry_run: DryRun<'_>,
    ) -> ApiResult<Result<Checked, Refusal>> {
        let target = Target::new(proposal.kind, &observed.id, &known.config);
        let changed = proposal.changed.unwrap_or_default();
        let update = Update::new(target, APPLY, changed, dry_run.previous, observed, dry_run.mark);
        let changed = match self.send_update(place, &update, Mode::DryRun).await {
            // Only this object is at fault, and the others can still be asked about.
            Err(failed) if failed.failure == Failure::Fatal => {
                return Ok(Ok(Checked::unchecked(failed.error.message())));
            }
            outcome => outcome?,
        };
        Ok(changed.map(|changed| {
            let mut preview = Preview::default();
            let each = changed.cleared.iter();
            preview.notes = each
                .map(|place| format!("{place} is removed: it is not declared, and is in the way"))
                .collect();
            Checked::Previewed(preview)
        }))
    }

    async fn try_create(
        &self,
        place: &Place,
        proposal: &Proposal<'_>,
        known: &Known,
        dry_run: DryRun<'_>,
    ) -> ApiResult<Result<Checked, Refusal>> {
        match self.send_new(place, &known.config, dry_run.mark, Mode::DryRun).await? {
            Err(refusal) if refusal.code == StatusCode::CONFLICT => {}
            answer => return Ok(answer.map(|_| Checked::Passed)),
        }
        if let Some(holder) = self.read(proposal.kind, None, &known.config).await?
            && !is_going(&holder, proposal, dry_run)
        {
            return Ok(Ok(Checked::Refused(
                taken(&place.collection.kind, &holder, dry_run.mark).error,
            )));
        }
        // A plain create is validated and admitted before its name is found to be taken.
        let mut body = place.body(&known.config);
        wire::set_mark(&mut body, dry_run.mark);
        let url = place.collection.url(text(&known.config, "/metadata/namespace"))?;
        Ok(match self.client.post(&Mode::DryRun.of(&url), &body).await? {
            Err(refusal) if refusal.code != StatusCode::CONFLICT => Err(refusal),
            _ => Ok(Checked::Passed),
        })
    }
}

/// Whether the object that has the name will be gone by the time of the create.
pub(crate) fn is_going(holder: &Object, proposal: &Proposal<'_>, dry_run: DryRun<'_>) -> bool {
    let namespace = ["/metadata/namespace", "/namespace"].map(|at| holder.config.pointer(at));
    let goes = |kind: &str, id: Option<&str>| {
        dry_run.going.iter().any(|it| it.kind.name == kind && it.id.as_deref() == id)
    };
    // A release that is upgraded or removed lets go of the objects that it no longer has.
    let release = holder.config.pointer("/metadata/annotations/meta.helm.sh~1release-name");
    let releases = dry_run.going.iter().chain(dry_run.coming);
    goes(proposal.kind.name, Some(&holder.id))
        || namespace.into_iter().flatten().any(|name| goes("Namespace", Json::as_str(name)))
        || (release.is_some() && releases.into_iter().any(|it| it.config.get("name") == release))
        || holder.config.pointer("/metadata/deletionTimestamp").is_some()
}
