//! The call that changes an object, and what its reply comes to.

use kyku::provider::plugin::{Applied, Planned};
use kyku::{Error, Result};

use super::codec::{Codec, Object};
use super::diagnostics::split;
use crate::protocol::messages::{ApplyResourceChangeRequest, ApplyResourceChangeResponse};

/// What a plan holds for its apply.
pub struct Prepared {
    pub request: ApplyResourceChangeRequest,
    pub is_delete: bool,
    /// Why it must not be sent, if it must not.
    pub refusal: Option<Error>,
}

impl Prepared {
    pub fn of(planned: Planned) -> Result<Self> {
        match planned.request.downcast::<Self>() {
            Ok(prepared) => prepared.refusal.clone().map_or(Ok(*prepared), Err),
            Err(_) => Err(Error::new("this change was planned by another provider")),
        }
    }
}

/// The outcome of a reply. Of a call by an earlier run, `is_delete` is not known.
pub fn applied(
    codec: Codec<'_>,
    reply: ApplyResourceChangeResponse,
    is_delete: Option<bool>,
) -> Applied {
    let (mut error, warnings) = split(codec.block(), &reply.diagnostics);
    let read = codec.decode(reply.new_state.as_ref()).and_then(|value| {
        let has_unknown = value.has_unknown();
        let object = Object { value, private: reply.private, identity: reply.new_identity };
        Ok((codec.held(object)?, has_unknown))
    });
    let (object, has_unknown) = match (read, &error) {
        (Ok(read), _) => read,
        (Err(unread), Some(error)) => return Applied::Unanswered(unread.context(error.message())),
        (Err(unread), None) => return Applied::Unanswered(unread),
    };

    let problem = match (is_delete, &object) {
        _ if has_unknown => Some("left values unknown after the change"),
        (Some(false), None) => Some("returned no object, and no error"),
        (Some(true), Some(_)) => Some("returned the object that it was to delete, and no error"),
        _ => None,
    };
    if error.is_none() {
        error = problem.map(|problem| codec.provider_bug(problem));
    }
    Applied::Answered { object, error, warnings }
}
