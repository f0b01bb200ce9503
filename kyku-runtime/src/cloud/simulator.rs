//! A cloud that agrees to everything. It keeps nothing: its objects are the records in state.

use kyku::Json;
use kyku::provider::{
    Api, ApiResult, Attribute, Create, Created, KeyPath, Kind, Listing, Object, Page, Sample, Step,
    Target, Update, async_trait,
};

use crate::crypto::{digest, random};

pub(super) struct Simulator {
    /// Starts every id and text that it makes up.
    pub label: &'static str,
}

impl Simulator {
    fn make(&self, kind: &Kind, config: &Json, seed: &str) -> Object {
        let id = format!("{}-{}-{}", self.label, kind.name.to_lowercase(), digest(seed, 10));
        let sampled = |object: Object, attribute: &Attribute| {
            object.attribute(attribute.name, self.sample(attribute, config, seed))
        };
        kind.attributes.iter().fold(Object::new(id, Json::Null), sampled)
    }

    fn sample(&self, attribute: &Attribute, config: &Json, seed: &str) -> Json {
        let hex = digest(format!("{seed}{}", attribute.name), 10);
        let number = u64::from_str_radix(&hex, 16).unwrap_or_default();
        match attribute.sample {
            Sample::Number => number.into(),
            // 198.18.0.0/15 is set aside for tests by RFC 2544.
            Sample::Ip => format!(
                "198.{}.{}.{}",
                18 + number % 2,
                (number >> 8) % 256,
                1 + (number >> 16) % 254
            )
            .into(),
            Sample::Host => format!("{}-{hex}.invalid", self.label).into(),
            Sample::Copy(keys) => match KeyPath::dotted(keys).find(config) {
                Some(json) => json.clone(),
                None => Json::Null,
            },
            Sample::Json(text) => serde_json::from_str(text).unwrap_or_default(),
            _ => format!("{}-{hex}", self.label).into(),
        }
    }
}

#[async_trait]
impl Api for Simulator {
    async fn list(&self, _: &Listing<'_>) -> ApiResult<Page> {
        Ok(Page::default())
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        Ok(Some(Object::new(target.id, Json::Null)))
    }

    /// Whatever is looked up exists, and is the same on every run.
    async fn find(&self, kind: &'static Kind, query: &Json) -> ApiResult<Option<Object>> {
        let mut object = self.make(kind, query, &query.to_string());
        for value in object.attributes.values_mut().filter(|value| value.is_null()) {
            *value = self.label.into();
        }
        Ok(Some(object))
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        Ok(Created::object(self.make(create.kind, create.config, &create.mark.token)))
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        let (Target { kind, id, config, .. }, seed) = (&update.target, random::token()?);
        let changed = kind.attributes.iter().filter(|attribute| {
            attribute.changes_with.iter().any(|pattern| update.changes(pattern))
        });
        let sampled = |object: Object, attribute: &Attribute| {
            object.attribute(attribute.name, self.sample(attribute, config, &seed))
        };
        Ok(Step::Done(Some(changed.fold(Object::new(*id, Json::Null), sampled))))
    }

    async fn delete(&self, _: &Target<'_>, _: &Object) -> ApiResult<Step> {
        Ok(Step::Done(None))
    }
}
