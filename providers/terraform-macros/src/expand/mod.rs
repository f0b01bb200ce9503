//! A file as Rust: one module for each type, and the type itself beside it.
//!
//! A block may have any name, `Option` and `String` too, so every path here is written in full.
//! The work is done by `kyku_terraform::__private`, which each module knows as `__k`.

mod builder;
mod checks;
mod describe;
mod outputs;
mod table;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::ast::{Block, Field, File, Role, Type};

pub(crate) fn file(file: &File) -> TokenStream {
    let provider = module(&file.provider, &provider(file));
    let types = file.types.iter().map(|it| module(it, &resource(it, &file.provider)));
    quote!(#provider #(#types)*)
}

fn module(it: &Type, root: &TokenStream) -> TokenStream {
    let (module, ident) = (&it.module, &it.root().ident);
    let is_written = it.reached(Field::is_argument);
    let blocks = it.blocks.iter().zip(is_written).skip(1).filter(|(_, is_written)| *is_written);
    let blocks = blocks.map(|(block, _)| inner_block(block));
    let (builders, table) = (builder::module(it), table::table(it));
    let outputs = (it.role != Role::Provider).then(|| outputs::module(it));
    let doc = format!("`{ident}`, with its blocks, builders and outputs.");
    quote! {
        #[doc = #doc]
        #[allow(dead_code, deprecated, unused_imports, non_camel_case_types, non_snake_case)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, rustdoc::bare_urls)]
        pub mod #module {
            use ::kyku_terraform::__private as __k;

            #root
            #(#blocks)*
            #builders
            #outputs
            #table
        }

        #[allow(deprecated, unused_imports)]
        #[doc(inline)]
        pub use self::#module::#ident;
    }
}

fn provider(file: &File) -> TokenStream {
    let File { address, version, plans_deletes, is_schema_call_optional, lock, .. } = file;
    let Block { ident, prose, .. } = file.provider.root();
    // The prefix keeps it apart from Kyku's own `aws` and `kubernetes`.
    let name = format!("terraform-{}", file.provider.name);
    let doc = prose.doc("A Terraform provider. Make one with `kyku_terraform::configure!`.");
    let deprecated = prose.deprecated();
    let modules: Vec<_> = file.types.iter().map(|it| &it.module).collect();
    let idents = file.types.iter().map(|it| &it.root().ident);
    quote! {
        #doc
        #deprecated
        pub struct #ident(__k::Configured);

        static ORIGIN: __k::Origin = __k::Origin {
            address: #address,
            version: #version,
            capabilities: __k::Capabilities {
                plans_deletes: #plans_deletes,
                is_schema_call_optional: #is_schema_call_optional,
            },
            settings: &TABLE,
            lock: #lock,
        };

        __k::provider!(#ident, #name, [#((super::#modules::#idents, super::#modules::KIND, super::#modules::BLOCKS)),*]);
    }
}

fn resource(it: &Type, provider: &Type) -> TokenStream {
    let Block { ident, prose, .. } = it.root();
    let (provider_module, provider) = (&provider.module, &provider.root().ident);
    let (kind, noun) = match it.role {
        Role::DataSource => (format!("data.{}", it.name), "data source"),
        _ => (it.name.clone(), "resource"),
    };
    let doc = prose.doc(&format!(
        "A Terraform {noun}. A policy reads its arguments as fields, which are those of its handle."
    ));
    let (deprecated, outputs) = (prose.deprecated(), outputs_name(ident));
    let (info, blocks) = describe::infos(it);
    quote_spanned! {ident.span()=>
        #doc
        #deprecated
        pub struct #ident(__k::ObjectOutput<outputs::#outputs>);

        pub(super) static KIND: __k::Kind = __k::Kind::of_plugin(#kind, &TABLE);
        pub(super) static BLOCKS: &[__k::ResourceInfo] = &[#(#blocks),*];

        impl #ident {
            /// All that is declared, as the provider gets it.
            pub fn arguments(&self) -> &__k::Value {
                __k::value_of(&self.0)
            }
        }

        impl ::core::ops::Deref for #ident {
            type Target = outputs::#outputs;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl __k::Resource for #ident {
            type Outputs = outputs::#outputs;
            const INFO: &'static __k::ResourceInfo = &#info;
        }

        impl __k::Supports<#ident> for super::#provider_module::#provider {
            type CustomConfig = __k::Untyped;

            fn lower(&self, __it: &#ident, __parts: &mut __k::Parts<'_>) -> __k::Result<()> {
                __k::lower(&KIND, &TABLE, __it.arguments(), __parts);
                ::core::result::Result::Ok(())
            }
        }
    }
}

fn inner_block(block: &Block) -> TokenStream {
    let (ident, builder) = (&block.ident, builder_name(&block.ident));
    let doc = block.prose.doc("A block. Declare one by this name to make it apart from its owner.");
    quote_spanned! {ident.span()=>
        #doc
        #[derive(::core::clone::Clone)]
        pub struct #ident(__k::Arguments);

        impl __k::Block for #ident {
            type Builder = builders::#builder;

            fn start() -> Self::Builder {
                Self::builder(&())
            }
        }

        impl __k::Fits<#ident> for #ident {
            fn fit(&self, __faults: &mut __k::Faults) -> __k::Value {
                self.0.to_value(__faults)
            }
        }

        impl __k::Fits<__k::shapes::ListOfValues<#ident>> for #ident {
            fn fit(&self, __faults: &mut __k::Faults) -> __k::Value {
                self.0.to_value(__faults)
            }
        }
    }
}

fn builder_name(block: &Ident) -> Ident {
    format_ident!("{block}Builder", span = block.span())
}

fn outputs_name(block: &Ident) -> Ident {
    format_ident!("{block}Outputs", span = block.span())
}

/// Whether this is the provider's `id` of a resource or a data source.
fn is_provider_id(it: &Type, position: usize, field: &Field) -> bool {
    it.role != Role::Provider && position == 0 && field.name == "id"
}

/// Whether a declaration can give this field.
fn is_offered(it: &Type, position: usize, field: &Field) -> bool {
    // The older SDK gives each resource such an `id`, and refuses a config that sets it.
    let is_implicit = it.role == Role::Resource
        && is_provider_id(it, position, field)
        && field.flags.is_computed
        && field.prose.description.is_empty();
    field.is_argument() && !is_implicit
}

/// Variables may supply any of a provider's settings.
fn is_required(it: &Type, field: &Field) -> bool {
    field.flags.is_required && it.role != Role::Provider
}
