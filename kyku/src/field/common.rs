//! The fields that every declaration takes: one trait each, so that each has its own error.

#![allow(non_camel_case_types)]

use std::collections::BTreeMap;

use super::shapes::{Exact, Map, Maybe, Period, Plain, Several, Str};
use super::{Fit, in_field};
use crate::config::{CustomConfig, PartConfig};
use crate::options::{Options, Trigger};
use crate::{Handle, Instance, Output, Resource, ResourceId, Secret, Text, ToValue};

macro_rules! common_fields {
    ($($field:ident: $shape:ty, $message:literal, |$options:ident, $value:ident| $store:expr;)*) => {$(
        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = "not this")]
        pub trait $field<R, P, How> {
            /// Puts it among the declaration's options.
            fn store(self, options: &mut Options);
        }

        #[diagnostic::do_not_recommend]
        impl<R, P, How, V: Fit<Maybe<$shape>, P, How>> $field<R, P, How> for V {
            fn store(self, $options: &mut Options) {
                let fit = |faults: &mut _| self.fit(faults);
                if let Some($value) = in_field(stringify!($field), &mut $options.faults, fit) {
                    $store;
                }
            }
        }
    )*};
}

common_fields! {
    name: Str, "`name` takes text that is known when declaring",
        |options, name| options.name = Some(name);
    tags: Map<Str, BTreeMap<String, String>>,
        "`tags` takes `{{ key: \"text\" }}`, or a map from text to text",
        |options, tags| options.tags.extend(tags);
    depends_on: Several<Plain<Dependency>>, "`depends_on` takes a list of handles, modules or ids",
        |options, all| options.lifecycle.depends_on.extend(all.into_iter().filter_map(|it| it.0));
    protect: Exact<bool>, "`protect` takes `true` or `false`",
        |options, on| options.lifecycle.protect = on;
    retain: Exact<bool>, "`retain` takes `true` or `false`",
        |options, on| options.lifecycle.retain = on;
    ignore_changes: Several<Str>, "`ignore_changes` takes a list of field names, as text",
        |options, fields| options.lifecycle.ignore_changes.extend(fields);
    create_before_destroy: Exact<bool>, "`create_before_destroy` takes `true` or `false`",
        |options, on| options.lifecycle.create_before_destroy = on;
    replace_on: Several<Plain<Trigger>>,
        "`replace_on` takes a list of handles, modules, outputs, secrets, text or numbers",
        |options, triggers| options.lifecycle.replace_on.extend(triggers);
    timeout: Period, "`timeout` takes a `Duration`, or text such as \"10m\"",
        |options, period| options.lifecycle.timeout = Some(period);
    moved_from: Several<Str>, "`moved_from` takes an earlier id as text, or a list of them",
        |options, ids| options.moved_from.extend(ids);
    custom_config: Plain<CustomConfig<R, P>>,
        "`custom_config` takes `{{ key: value }}`, or a `CustomConfig<{R}, {P}>`",
        |options, config| options.native.set_main(config);
    part_config: Plain<PartConfig<R, P>>,
        "`part_config` takes `{{ part: {{ key: value }} }}`, or a `PartConfig<{R}, {P}>`",
        |options, config| options.native.set_parts(config);
}

/// An entry of `depends_on`. It is empty for a declaration whose id was refused.
pub struct Dependency(Option<String>);

impl From<&ResourceId> for Dependency {
    fn from(id: &ResourceId) -> Self {
        Self((*id != ResourceId::invalid()).then(|| format!("/{id}")))
    }
}

macro_rules! dependency_from {
    ($([$($generics:tt)*] $from:ty, |$it:ident| $value:expr;)*) => {$(
        impl<$($generics)*> From<$from> for Dependency {
            fn from($it: $from) -> Self {
                $value
            }
        }
    )*};
}

dependency_from! {
    [] String, |id| Self(Some(id));
    [] &String, |id| id.clone().into();
    [] &str, |id| id.to_owned().into();
    [] &&str, |id| (*id).into();
    [R: Resource, P] Handle<R, P>, |handle| handle.id().into();
    [R: Resource, P] &Handle<R, P>, |handle| handle.id().into();
    [R: Resource, P] &&Handle<R, P>, |handle| handle.id().into();
    [O] &Instance<O>, |module| module.id().into();
}

macro_rules! trigger_from {
    ($([$($generics:tt)*] $from:ty, |$it:ident| $trigger:expr;)*) => {$(
        impl<$($generics)*> From<$from> for Trigger {
            fn from($it: $from) -> Self {
                $trigger
            }
        }
    )*};
}

macro_rules! trigger_from_values {
    ($([$($generics:tt)*] $from:ty),*) => {
        trigger_from! {$(
            [$($generics)*] $from, |value| Self::Value(value.to_value());
            [$($generics)*] &$from, |value| Self::Value(value.to_value());
        )*}
    };
}

trigger_from! {
    [R: Resource, P] Handle<R, P>, |handle| Self::Resource(handle.id().clone());
    [R: Resource, P] &Handle<R, P>, |handle| Self::Resource(handle.id().clone());
    [R: Resource, P] &&Handle<R, P>, |handle| Self::Resource(handle.id().clone());
    [O] &Instance<O>, |module| Self::Resource(module.id().clone());
}

trigger_from_values! {
    [T] Output<T>, [T] Secret<T>, [] Text, [] &str, [] String, [] bool,
    [] i32, [] i64, [] u8, [] u16, [] u32, [] u64, [] usize
}
