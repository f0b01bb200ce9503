//! The macros of Kyku, used through the kyku crate.

mod config;

/// Native keys for a resource, checked against a provider's generated type:
/// `custom_config!(HetznerVmCustomConfig { public_net: { enable_ipv6: false } })`.
///
/// The result is a `CustomConfig`, which a declaration, a builder or a module takes. The braces
/// follow the same rules as those of `custom_config:` inside `infra!`.
#[proc_macro]
pub fn custom_config(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    config::standalone(config::Target::Main, input.into(), &quote::quote!(::kyku)).into()
}

/// Like [`custom_config!`], for the other objects of a resource:
/// `part_config!(HetznerLoadBalancerCustomConfig { service: { proxyprotocol: true } })`.
#[proc_macro]
pub fn part_config(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    config::standalone(config::Target::Parts, input.into(), &quote::quote!(::kyku)).into()
}
