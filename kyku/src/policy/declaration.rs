//! A resource of any type, as a policy reads it.

use std::time::Duration;

use crate::blueprint::Lowered;
use crate::path::KeyPath;
use crate::provider::Marking;
use crate::value::expr::Expr;
use crate::{Json, Resource, ResourceId, Value, provider};

/// Where Terraform's providers take tags, with the setting that holds the defaults. Labels come
/// first: where there are both, the `tags` are names for firewall rules.
const TAG_ARGUMENTS: [(&str, &str); 2] =
    [("labels", "default_labels"), ("tags", "default_tags.tags")];

/// One declared resource. Its options include those of the modules around it.
pub struct Declaration<'a> {
    pub(crate) resource: &'a Lowered,
    pub(crate) env: &'a str,
    /// Those of its provider.
    pub(crate) settings: Option<&'a Value>,
}

/// One cloud object of a resource.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    name: Option<&'a str>,
    part: &'a provider::Part,
}

/// What is declared for a key or a tag.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// Nothing.
    Unset,
    /// This.
    Known(Json),
    /// An output or a secret, or something that holds one.
    Later,
}

impl Setting {
    /// Whether anything is declared.
    pub fn is_set(&self) -> bool {
        *self != Self::Unset
    }

    /// Whether it is known to be `value`.
    pub fn is(&self, value: impl Into<Json>) -> bool {
        *self == Self::Known(value.into())
    }

    fn at(value: &Value, path: &str) -> Self {
        let keys = path.split('.').filter(|key| !key.is_empty());
        Self::under(value, &keys.collect::<Vec<_>>())
    }

    fn under(value: &Value, keys: &[&str]) -> Self {
        let inner = match (value, keys) {
            (Value::Null, _) => None,
            (Value::Deferred(deferred), _) => {
                return match deferred.expr() {
                    Expr::Plain(inner) => Self::under(inner, keys),
                    Expr::Pinned { resolved, .. } => {
                        Self::under(&Value::String(resolved.clone()), keys)
                    }
                    _ => Self::Later,
                };
            }
            (_, []) => return value.known().map_or(Self::Later, Self::Known),
            (Value::Map(entries), [key, rest @ ..]) => entries.get(*key).map(|it| (it, rest)),
            (Value::List(items), [key, rest @ ..]) => match (key.parse::<usize>(), &items[..]) {
                (Ok(index), _) => items.get(index).map(|it| (it, rest)),
                // Terraform's providers hold a single block as a list of one.
                (Err(_), [only]) => Some((only, keys)),
                (Err(_), _) => None,
            },
            _ => None,
        };
        inner.map_or(Self::Unset, |(inner, rest)| Self::under(inner, rest))
    }
}

impl<'a> Declaration<'a> {
    /// Its id.
    pub fn id(&self) -> &'a ResourceId {
        &self.resource.id
    }

    /// Its type, such as `Vm` or `AwsInstance`.
    pub fn type_name(&self) -> &'static str {
        self.resource.info.name
    }

    /// Its provider's name in state: `aws`, or `aws.alias`.
    pub fn provider(&self) -> &'a str {
        &self.resource.provider
    }

    /// The environment.
    pub fn env(&self) -> &'a str {
        self.env
    }

    /// Its fields, if it is an `R`.
    pub fn get<R: Resource>(&self) -> Option<&'a R> {
        self.resource.resource.downcast_ref()
    }

    /// Whether it only finds what exists already, as a data source does.
    pub fn is_lookup(&self) -> bool {
        self.parts().all(|it| it.part.lookup) && self.parts().next().is_some()
    }

    /// Whether it makes an object that can carry tags or labels.
    pub fn takes_tags(&self) -> bool {
        let is_tagged = |it: Part<'_>| it.part.kind.marking == Marking::Tags;
        !self.is_lookup() && (self.tag_argument().is_some() || self.parts().any(is_tagged))
    }

    /// A tag or label, whether the resource, a module around it or its provider gives it.
    pub fn tag(&self, name: &str) -> Setting {
        let Some((main, argument, defaults)) = self.tag_argument() else {
            let value = self.resource.tags.get(name);
            return value.map_or(Setting::Unset, |it| Setting::Known(it.as_str().into()));
        };
        match (Setting::under(&main.part.body, &[argument, name]), self.settings) {
            (Setting::Unset, Some(settings)) => {
                Setting::under(settings, &defaults.split('.').chain([name]).collect::<Vec<_>>())
            }
            (own, _) => own,
        }
    }

    fn tag_argument(&self) -> Option<(Part<'a>, &'static str, &'static str)> {
        let main = self.main()?;
        let shape = main.part.kind.shape?;
        let is_settable_map = |argument: &str| {
            let slot = shape.slot(&KeyPath::default().key(argument));
            shape.names().contains(&argument) && !slot.is_set && !slot.is_computed_only
        };
        let (argument, defaults) = TAG_ARGUMENTS.into_iter().find(|it| is_settable_map(it.0))?;
        Some((main, argument, defaults))
    }

    /// A native key of its main object. See [`Part::key`].
    pub fn key(&self, path: &str) -> Setting {
        self.main().map_or(Setting::Unset, |main| main.key(path))
    }

    fn main(&self) -> Option<Part<'a>> {
        self.parts().find(|part| part.name.is_none())
    }

    /// Its cloud objects.
    pub fn parts(&self) -> impl Iterator<Item = Part<'a>> + use<'a> {
        let parts = self.resource.parts.iter();
        parts.map(|(address, part)| Part { name: address.part.as_deref(), part })
    }

    /// `protect`.
    pub fn is_protected(&self) -> bool {
        self.resource.lifecycle.protect
    }

    /// `retain`.
    pub fn is_retained(&self) -> bool {
        self.resource.lifecycle.retain
    }

    /// `create_before_destroy`.
    pub fn creates_before_destroy(&self) -> bool {
        self.resource.lifecycle.create_before_destroy
    }

    /// `ignore_changes`.
    pub fn ignore_changes(&self) -> &'a [String] {
        &self.resource.lifecycle.ignore_changes
    }

    /// The ids in `depends_on`.
    pub fn depends_on(&self) -> &'a [String] {
        &self.resource.lifecycle.depends_on
    }

    /// `timeout`.
    pub fn timeout(&self) -> Option<Duration> {
        self.resource.lifecycle.timeout
    }
}

impl<'a> Part<'a> {
    /// What follows the `#` in its address. The main part has none.
    pub fn name(&self) -> Option<&'a str> {
        self.name
    }

    /// Its sort of object, such as `instance` or `aws_instance`.
    pub fn kind(&self) -> &'static str {
        self.part.kind.name
    }

    /// A key of its request, whether a field or `custom_config` sets it. The path is keys and
    /// positions with dots between them, as in `BlockDeviceMappings.0.Ebs.Encrypted`.
    pub fn key(&self, path: &str) -> Setting {
        Setting::at(&self.part.body, path)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Secret, plain, value};

    #[test]
    fn a_path_finds_what_is_declared_and_never_a_secret() {
        let body = value!({
            "options": [value!({ "tokens": "required" })],
            "disks": [value!({ "size": 1 }), value!({ "size": 2 })],
            "login": value!({ "user": plain("root"), "password": Secret::new("hidden".to_owned()) }),
            "size": Value::pinned("size", "small", "t3.small"),
        });
        for (path, expected) in [
            ("options.tokens", Setting::Known("required".into())),
            ("options.0", Setting::Known(json!({ "tokens": "required" }))),
            ("disks.1.size", Setting::Known(2.into())),
            ("disks.size", Setting::Unset),
            ("disks.2", Setting::Unset),
            ("login.user", Setting::Known("root".into())),
            ("login.password", Setting::Later),
            ("login", Setting::Later),
            ("size", Setting::Known("t3.small".into())),
            ("size.inner", Setting::Unset),
        ] {
            assert_eq!(Setting::at(&body, path), expected, "{path}");
        }
    }
}
