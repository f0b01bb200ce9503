//! The macros of Kyku. Use them through the `kyku` crate, where they are documented.

mod config;
mod derive;
mod infra;
mod interpolate;
mod json;
mod template;
mod tokens;

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::{DeriveInput, parse_macro_input};

use tokens::Kyku;

/// A block of ordinary Rust in which `resource Type { .. }` declares a resource:
/// `infra! { cloud => .. }`.
#[proc_macro]
pub fn infra(input: TokenStream) -> TokenStream {
    infra::expand(input.into(), &Kyku::find()).into()
}

/// `Type { .. }` as calls on a builder that needs no scope.
#[doc(hidden)]
#[proc_macro]
pub fn unscoped(input: TokenStream) -> TokenStream {
    infra::unscoped(input.into(), &Kyku::find()).into()
}

/// `format!` for outputs and secrets: `interpolate!("https://{web.public_ip}")`.
///
/// The result is a `Secret<String>` if any part is a secret, and an `Output<String>` otherwise.
/// A format such as `{n:03}` or `{names:?}` is for plain values only: on an output or a secret it
/// does not compile.
#[proc_macro]
pub fn interpolate(input: TokenStream) -> TokenStream {
    let expanded = interpolate::expand(input.into(), &Kyku::find());
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// A file beside this source file, with outputs and secrets in its holes:
/// `template!("cloud-init.yaml", host = &database.host, password)`.
///
/// A hole is `{{ name }}` or `{{ name.field }}`, where `name` is one of the arguments. After a `|`,
/// `shell` quotes the value as one word, and `json` as a string of JSON or YAML. `{{ "{{" }}`
/// writes two braces, and all other text stays as it is.
///
/// The file is read when the crate is compiled, less any byte-order mark, and with LF for CRLF.
/// The result is a `Secret<String>` if any hole is a secret, and an `Output<String>` otherwise.
#[proc_macro]
pub fn template(input: TokenStream) -> TokenStream {
    let expanded = template::expand(input.into(), &Kyku::find());
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// JSON text from literals, Rust values, outputs and secrets, as Terraform's `jsonencode` writes
/// it: `kyku::json!({ "Resource": [&queue.arn] })`.
///
/// The result is an `Output<String>`, which is known at once if all of it is, and secret if any of
/// it is. Keys are sorted. A key is text in quotes, or an expression such as `(name)` or
/// `interpolate!("{issuer}:sub")`. `null`, `None` and an output with no value are all `null`.
///
/// A value under a name such as `"password"` makes the text a secret too, unless it is `plain(..)`.
/// The names in a policy's `Condition`, and those of a table's keys, do not count.
///
/// It is not in the prelude, so that a bare `json!` stays serde_json's.
#[proc_macro]
pub fn json(input: TokenStream) -> TokenStream {
    json::expand(input.into(), &Kyku::find()).into()
}

/// Makes a struct something that `infra!` can declare, and gives it a builder.
///
/// | On the struct | |
/// |---|---|
/// | `module` | It is made of other resources: implement `Module`. |
/// | `custom` | Your own code manages it: implement `Handler`. |
/// | neither | Providers implement it, with `Supports`. |
/// | `nested` | It is a value inside other declarations. |
/// | `finds = Type` | It looks up a `Type` that exists already. |
/// | `outputs = Type` | What a declaration gives back. |
/// | `check = function` | A `fn(&Self, &mut Checks)` that `validate` runs. |
///
/// | On a field | |
/// |---|---|
/// | `default`, `default = value` | It may be left out. So may an `Option`. |
/// | `replace` | A change replaces the resource. |
/// | `takes = "words"` | What the error for a value of the wrong type says that it takes. |
#[proc_macro_derive(Resource, attributes(resource))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    derive::resource(&parse_macro_input!(input as DeriveInput), &Kyku::find()).into()
}

/// Makes a struct the outputs of a resource or a module, and shows its fields in `schema`.
///
/// An update of a custom resource may change any of its outputs, so a plan shows them as known
/// after apply. `#[resource(fixed)]` on a field says that it stays until the resource is replaced.
#[proc_macro_derive(Outputs, attributes(resource))]
pub fn derive_outputs(input: TokenStream) -> TokenStream {
    derive::outputs(&parse_macro_input!(input as DeriveInput), &Kyku::find()).into()
}

/// Native keys for a resource, checked against a provider's generated type:
/// `custom_config!(HetznerVmCustomConfig { public_net: { enable_ipv6: false } })`.
///
/// The result is a `CustomConfig`, which a declaration, a builder or a module takes. The braces
/// follow the same rules as those of `custom_config:` inside `infra!`.
#[proc_macro]
pub fn custom_config(input: TokenStream) -> TokenStream {
    config::standalone(config::Target::Main, input.into(), &Kyku::find().to_token_stream()).into()
}

/// Like [`custom_config!`], for the other objects of a resource:
/// `part_config!(HetznerLoadBalancerCustomConfig { service: { proxyprotocol: true } })`.
#[proc_macro]
pub fn part_config(input: TokenStream) -> TokenStream {
    config::standalone(config::Target::Parts, input.into(), &Kyku::find().to_token_stream()).into()
}
