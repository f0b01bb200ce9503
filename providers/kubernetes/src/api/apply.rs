//! Bringing a live object to what is declared, or trying to.
//!
//! A server-side apply does, unless others hold what has to go. The object is then rewritten
//! without that in one patch, so that it is never half changed, and applied afterwards.

use kyku::Json;
use kyku::provider::{ApiResult, KeyPath};

use super::client::{Answer, Client, Mode, Patch};
use super::fields::{Fields, Managers};
use super::leftovers::{Leftovers, REPLICAS, Versions};
use super::refusal::{Refusal, words};
use super::url::Url;
use super::{merge, wire};

/// What is never removed for being in the way: it is data, or not the spec's at all.
const KEPT: [&str; 6] = ["metadata", "status", "data", "binaryData", "apiVersion", "kind"];
/// Each suspect costs a dry run.
const MAX_SUSPECTS: usize = 64;

pub(crate) struct Applier<'a> {
    pub client: &'a Client,
    pub managers: Managers<'a>,
    pub url: &'a Url,
}

/// What a change did, or would do.
pub(crate) struct Changed {
    pub object: Json,
    /// What was never declared, and has to go. Each is a place, and a name if that is an item.
    pub cleared: Vec<String>,
}

impl Applier<'_> {
    pub(crate) async fn change(
        &self,
        live: &Json,
        previous: &Json,
        mut body: Json,
        mode: Mode,
    ) -> ApiResult<Result<Changed, Refusal>> {
        let fields = self.managers.fields(live);
        let leftovers = Leftovers::of(Versions { previous, declared: Some(&body), live }, &fields);
        let first_mode = if leftovers.outlast_apply { Mode::DryRun } else { mode };
        match self.apply_keeping_scale(live, &fields, &mut body, first_mode).await? {
            Ok(object) if !leftovers.outlast_apply => {
                return Ok(Ok(Changed { object, cleared: Vec::new() }));
            }
            Err(refusal) if !refusal.is_invalid() => return Ok(Err(refusal)),
            _ => {}
        }

        let rest = merge::without(live, leftovers.removed.iter().chain(&leftovers.displacing));
        let merged = merge::merged(Some(&rest), &body, &fields);
        let blockers = match self.blockers(live, &merged, &body, &fields).await? {
            Ok(blockers) => blockers,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let displacing = leftovers.displacing.iter().map(|path| describe(path, live));
        let cleared = displacing.chain(blockers.iter().map(|it| describe(it, &merged))).collect();
        let wanted = merge::without(&merged, &blockers);
        if mode == Mode::DryRun {
            return Ok(Ok(Changed { object: wanted, cleared }));
        }
        if let Err(refusal) = self.rewrite(live, &wanted, mode).await? {
            return Ok(Err(refusal));
        }
        Ok(self.apply(&body, mode).await?.map(|object| Changed { object, cleared }))
    }

    /// Applies `body`, taking fields back from people's edits but never from a controller.
    pub(crate) async fn apply(&self, body: &Json, mode: Mode) -> ApiResult<Answer> {
        match self.send(body, mode, false).await? {
            Err(refusal) => self.overrule(refusal, body, mode).await,
            taken => Ok(taken),
        }
    }

    /// A count that is no longer declared is sent as it is, until an autoscaler takes it over.
    async fn apply_keeping_scale(
        &self,
        live: &Json,
        fields: &Fields,
        body: &mut Json,
        mode: Mode,
    ) -> ApiResult<Answer> {
        let path = KeyPath::dotted(REPLICAS);
        let is_kept = path.find(body).is_none() && fields.key("spec").key("replicas").by_own;
        let Some(count) = path.find(live).filter(|_| is_kept) else {
            return self.apply(body, mode).await;
        };
        wire::set(body, &["spec", "replicas"], count.clone());
        match self.send(body, mode, false).await? {
            Err(refusal) if refusal.conflicts().values().flatten().any(|it| *it == REPLICAS) => {
                *body = merge::without(body, [&path]);
                self.apply(body, mode).await
            }
            Err(refusal) => self.overrule(refusal, body, mode).await,
            taken => Ok(taken),
        }
    }

    async fn overrule(&self, mut refusal: Refusal, body: &Json, mode: Mode) -> ApiResult<Answer> {
        if refusal.conflicts().is_empty() {
            return Ok(Err(refusal));
        }
        refusal.keep_conflicts(|manager| !self.managers.yields(manager));
        if refusal.conflicts().is_empty() {
            return self.send(body, mode, true).await;
        }
        Ok(Err(refusal))
    }

    async fn send(&self, body: &Json, mode: Mode, force: bool) -> ApiResult<Answer> {
        let url = mode.of(self.url);
        let url = if force { url.query("force", "true") } else { url };
        self.client.patch_as(self.managers.own, &url, Patch::Apply, body).await
    }

    async fn rewrite(&self, live: &Json, wanted: &Json, mode: Mode) -> ApiResult<Answer> {
        let mut operations = merge::operations(live, wanted);
        operations.extend((mode == Mode::Real).then(|| merge::unchanged_since(live)));
        self.client.patch(&mode.of(self.url), Patch::Operations, &operations.into()).await
    }

    /// The least of what is not declared that has to go for the server to take `merged`.
    ///
    /// The server names the field that it trips over, which may be the declared one of two that
    /// exclude each other. So the search widens from there, and then puts back all that it can.
    async fn blockers(
        &self,
        live: &Json,
        merged: &Json,
        body: &Json,
        fields: &Fields,
    ) -> ApiResult<Result<Vec<KeyPath>, Refusal>> {
        let attempt = async |removed: &[KeyPath]| {
            self.rewrite(live, &merge::without(merged, removed), Mode::DryRun).await
        };
        let Err(first) = attempt(&[]).await? else { return Ok(Ok(Vec::new())) };
        let mut others = merge::undeclared(merged, body, fields);
        others.retain(|it| !it.matches(REPLICAS) && !KEPT.iter().any(|root| it.is_within(root)));

        let (mut suspects, mut faults, mut distance) = (Vec::new(), first.invalid_fields(), 0);
        loop {
            let known = suspects.len();
            suspects.extend(others.extract_if(.., |path| is_near(path, &faults, distance)));
            if suspects.len() == known {
                distance += 1;
                if faults.iter().all(|fault| distance >= fault.len()) {
                    return Ok(Err(first));
                }
                continue;
            }
            match attempt(&suspects).await? {
                Ok(_) => break,
                Err(next) if suspects.len() <= MAX_SUSPECTS => faults = next.invalid_fields(),
                Err(_) => return Ok(Err(first)),
            }
        }
        for suspect in suspects.clone() {
            let fewer: Vec<_> = suspects.iter().filter(|it| **it != suspect).cloned().collect();
            if !fewer.is_empty() && attempt(&fewer).await?.is_ok() {
                suspects = fewer;
            }
        }
        Ok(Ok(suspects))
    }
}

/// Whether `path` lies in or around one of the faults, less its last `distance` keys. That never
/// comes to the whole `spec`, unless the server named just that.
fn is_near(path: &KeyPath, faults: &[Vec<String>], distance: usize) -> bool {
    let path = words(&path.to_string());
    faults.iter().any(|fault| {
        let kept = fault.len().saturating_sub(distance).max(2);
        path.iter().zip(fault.iter().take(kept)).all(|(a, b)| a == b)
    })
}

fn describe(path: &KeyPath, object: &Json) -> String {
    let item = path.find(object);
    let name =
        item.and_then(|it| ["port", "containerPort", "name"].iter().find_map(|key| it.get(key)));
    match name {
        Some(name) => format!("`{path}` ({name})"),
        None => format!("`{path}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_widens_from_the_fault_and_stops_short_of_the_spec() {
        let faults = [words("spec.containers[2].resources.requests[nvidia.com/gpu]")];
        let container = KeyPath::dotted("spec.containers").index(0);
        let nearest = |path: &KeyPath| (0..9).find(|distance| is_near(path, &faults, *distance));
        assert_eq!(nearest(&container), Some(0));
        assert_eq!(nearest(&container.key("resources").key("limits")), Some(3));
        assert_eq!(nearest(&container.key("tty")), Some(4));
        assert_eq!(nearest(&KeyPath::dotted("spec.clusterIP")), None);
    }
}
