//! Long-running operations, in the shapes that Google's APIs give them.

use kyku::Json;
use kyku::provider::{ApiError, ApiResult, Operation, Step};
use kyku_http::{Method, Path, Request, decode};
use serde::{Deserialize, Serialize};

use super::names::{last, leading, relative};
use super::{Google, Service, at};

/// Where to ask about an operation.
#[derive(Serialize, Deserialize)]
struct Location {
    service: Service,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    status: Option<String>,
    #[serde(default)]
    done: bool,
    error: Option<Problem>,
}

/// Compute and SQL list their errors; GKE and service networking give one.
#[derive(Deserialize)]
struct Problem {
    code: Option<Json>,
    message: Option<String>,
    #[serde(default)]
    errors: Vec<Problem>,
}

impl Problem {
    fn text(&self) -> String {
        if !self.errors.is_empty() {
            return self.errors.iter().map(Self::text).collect::<Vec<_>>().join("; ");
        }
        let message = self.message.as_deref().unwrap_or("no reason was given");
        match &self.code {
            Some(Json::String(code)) => format!("{message} ({code})"),
            _ => message.to_owned(),
        }
    }
}

impl Service {
    /// How far a change to the object `id` got, given the reply.
    pub fn step(self, id: &str, reply: &Json) -> ApiResult<Step> {
        let field = |key: &str| decode::<String>(reply.get(key).unwrap_or(&Json::Null));
        let name = match self {
            Self::Compute => relative(&field("selfLink")?).to_owned(),
            Self::Sql => format!("{}/operations/{}", leading(id, 2), field("name")?),
            Self::Container => format!("{}/operations/{}", leading(id, 4), last(&field("name")?)),
            Self::Networking => field("name")?,
            // Of Cloud DNS's replies, only that to a zone's update is an operation.
            Self::Dns if reply.get("status").is_some() => {
                format!("{id}/operations/{}", field("id")?)
            }
            _ => return Ok(Step::Settling),
        };
        Ok(Step::Pending(Operation(serde_json::to_value(Location { service: self, name })?)))
    }
}

/// The same step, as one of several that a change takes.
pub(crate) fn again(step: Step) -> Step {
    Step::Again(if let Step::Pending(operation) = step { Some(operation) } else { None })
}

impl Google {
    /// Sends a change to the object `id`.
    pub async fn change(
        &self,
        service: Service,
        id: &str,
        method: Method,
        path: Path,
        body: &Json,
    ) -> ApiResult<Step> {
        let request = Request::new(method, path);
        let request = if body.is_null() { request } else { request.json(body) };
        service.step(id, &self.api(service)?.send(request).await?.json()?)
    }

    pub(super) async fn has_finished(&self, operation: &Operation) -> ApiResult<bool> {
        let Location { service, name } = decode(&operation.0)?;
        judge(service, self.api(service)?.get(at(&name)).await?)
    }
}

fn judge(service: Service, progress: Progress) -> ApiResult<bool> {
    let done = progress.done || progress.status.is_some_and(|is| is.eq_ignore_ascii_case("done"));
    let Some(problem) = progress.error.filter(|_| done) else {
        return Ok(done);
    };
    let text = problem.text();
    let help = if service == Service::Networking && text.contains("still using") {
        "a deleted Cloud SQL instance holds the connection for up to four days; it and the network stay in state, so run this again then"
    } else {
        "put right what Google names, then run the command again"
    };
    Err(ApiError::fatal(format!("Google Cloud's operation failed: {text}")).help(help))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn outcome(reply: Json) -> Result<bool, String> {
        judge(Service::Compute, decode(&reply).unwrap()).map_err(|e| e.error.message().to_owned())
    }

    #[test]
    fn every_shape_finishes_or_fails() {
        for running in [json!({ "status": "RUNNING" }), json!({ "status": "pending" }), json!({})] {
            assert_eq!(outcome(running), Ok(false));
        }
        for done in
            [json!({ "status": "DONE" }), json!({ "status": "done" }), json!({ "done": true })]
        {
            assert_eq!(outcome(done), Ok(true));
        }
        let listed = json!({ "status": "DONE", "error": { "errors": [{ "code": "QUOTA", "message": "no" }] } });
        assert!(outcome(listed).unwrap_err().ends_with("failed: no (QUOTA)"));
        let single = json!({ "done": true, "error": { "code": 9, "message": "busy" } });
        assert!(outcome(single).unwrap_err().ends_with("failed: busy"));
    }
}
