//! The tag that puts a Droplet behind a firewall, and that other firewalls' rules name.
//!
//! It is a part of its own, so that two groups can name each other.

use kyku::provider::{
    ApiResult, Key, Kind, Marking, Object, Part, PartRef, Parts, Target, async_trait, forms,
};
use kyku::{Json, Value, value};
use kyku_http::Path;
use kyku_http::rest::{Envelope, Rest, pick, text};

use super::{NAMING, SETTLE};
use crate::api::Ocean;

/// Its id is its name, in lower case.
static TAG: Kind = Kind::new("tag")
    .keys(&[Key::new("name").replaces().canonical(forms::lower_case)])
    .marking(Marking::Name)
    .identity(&["name"])
    .unlisted()
    .held_while_used()
    .settle(SETTLE);

pub(super) fn lower(parts: &mut Parts<'_>) -> PartRef {
    // It keeps its first name, so that renaming the group leaves no Droplet open for a moment.
    let pinned = |name: &str| {
        Value::pinned("name", "", format!("{}-group", name.replace('.', "-").to_lowercase()))
    };
    let name = parts.explicit_name().map_or_else(|| parts.name_with("group", NAMING), pinned);
    parts.add("tag", Part::new(&TAG, value!({ "name": name })))
}

pub(super) struct GroupTags;

#[async_trait]
impl Rest<Ocean> for GroupTags {
    fn kind(&self) -> &'static Kind {
        &TAG
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("tag", "tags")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("tags"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        Ok(Object::new(text(item, "name")?.to_lowercase(), pick(item, &["name"])))
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        self.read(cloud, &Target::new(&TAG, &text(config, "name")?, config)).await
    }
}
