//! The tree of keys as a value, and as a closure that only rustc looks at.
//!
//! What rustc may complain of carries the span of the user's own token.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::Target;
use super::parse::{Key, Node, Object};
use crate::tokens::method_name;

/// An expression for the checked keys. `probe` is one for their pair.
pub(super) fn keys(
    target: Target,
    field: Span,
    object: syn::Result<Object>,
    probe: &TokenStream,
    kyku: &TokenStream,
) -> TokenStream {
    let (check, finish) = match target {
        Target::Main => (quote!(main), quote!(custom_config)),
        Target::Parts => (quote!(parts), quote!(part_config)),
    };
    let object = match object {
        Ok(object) => object,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!({ #error #probe.#finish(::std::default::Default::default()) });
        }
    };
    let mut expander = Expander { kyku, bindings: Vec::new() };
    let Expanded { value, checks } = expander.object(&object, field);
    let (bindings, pair, at) = (expander.bindings, local("pair"), local("at"));
    let lone_keys = lone_keys(&object).map(|walk| quote!(#pair.#check(|#at| { #walk });));
    quote!({
        use #kyku::config::__private as __kyku;
        let #pair = #probe;
        #lone_keys
        #(#bindings)*
        #pair.#check(|#at| { #checks });
        #pair.#finish(#value)
    })
}

/// Statements that reach each key that is written with no value, as a half-typed one is. An editor
/// completes a word by its first place in the expansion, which would otherwise be as a variable.
fn lone_keys(object: &Object) -> Option<TokenStream> {
    let (mut names, mut inner) = (Vec::new(), Vec::new());
    for (key, node) in &object.entries {
        let Key::Bare(ident) = key else { continue };
        let is_lone = matches!(node, Node::Expr(value) if *ident == value.to_string());
        if let Some(walk) = if is_lone { Some(TokenStream::new()) } else { lone_keys_in(node) } {
            inner.push(in_field(&key.name(), ident.span(), &walk));
            names.push(key.name());
        }
    }
    (!names.is_empty()).then(|| opened(&names, &inner))
}

fn lone_keys_in(node: &Node) -> Option<TokenStream> {
    let at = local("at");
    match node {
        Node::Object(object) => lone_keys(object),
        Node::List(_, items) => {
            let walks: Vec<_> = items.iter().filter_map(lone_keys_in).collect();
            (!walks.is_empty()).then(|| quote!(#({ let #at = #at.item(); #walks })*))
        }
        _ => None,
    }
}

/// `statements`, with `at` for the key `name` of the object that is [`opened`].
fn in_field(name: &str, span: Span, statements: &TokenStream) -> TokenStream {
    let (at, fields, field) = (local("at"), local("fields"), field(name, span));
    quote!({ let #at = &#fields.#field; #statements })
}

/// A map has no fields of its own, so it is lent a struct of the keys that were written. That
/// comes last, for the same reason as in [`lone_keys`].
fn opened(names: &[String], statements: &[TokenStream]) -> TokenStream {
    let (at, fields) = (local("at"), local("fields"));
    let names: Vec<_> = names.iter().map(|name| field(name, Span::call_site())).collect();
    quote! {
        let #fields = #at.open(Keys::of);
        #(#statements)*
        struct Keys<T> { #(#names: T),* }
        impl<T: ::core::marker::Copy> Keys<T> {
            fn of(__any: T) -> Self { Self { #(#names: __any),* } }
        }
    }
}

struct Expander<'a> {
    kyku: &'a TokenStream,
    /// Each of the user's expressions, evaluated once and in order.
    bindings: Vec<TokenStream>,
}

struct Expanded {
    value: TokenStream,
    /// Statements that check the value against the type of the local `at`.
    checks: TokenStream,
}

impl Expander<'_> {
    /// `key` is where an owned path is reported.
    fn node(&mut self, node: &Node, key: Span) -> Expanded {
        let kyku = self.kyku;
        match node {
            Node::Object(object) => {
                let Expanded { value, checks } = self.object(object, key);
                Expanded { value: quote!(#kyku::Value::Map(#value)), checks }
            }
            Node::List(span, items) => self.list(*span, items, key),
            Node::Text(text) => {
                let mut hash = proc_macro2::Literal::u64_unsuffixed(hash(&text.value()));
                hash.set_span(text.span());
                Expanded {
                    value: quote!(#kyku::ToValue::to_value(#text)),
                    checks: accepts(key, &quote_spanned!(text.span()=> &__kyku::Literal::<#hash>)),
                }
            }
            Node::Integer(tokens) => self.expression(tokens, &quote!(::<i64>), key),
            Node::Expr(tokens) => self.expression(tokens, &TokenStream::new(), key),
            Node::Absent => Expanded { value: quote!(#kyku::Value::Null), checks: quote!() },
        }
    }

    fn expression(&mut self, tokens: &TokenStream, turbofish: &TokenStream, key: Span) -> Expanded {
        // An expression's span runs from its first token's to its last one's.
        let mut spans = tokens.clone().into_iter().map(|token| token.span());
        let start = spans.next().unwrap_or(key);
        let end = spans.last().unwrap_or(start);
        let name = format_ident!("__kyku_value_{}", self.bindings.len(), span = end);
        let borrow = quote_spanned!(start=> &);
        let operand = quote_spanned!(end=> (#tokens));
        let call = quote_spanned!(start=> __kyku::given #turbofish);
        let arguments = quote_spanned!(end=> (#borrow #operand));
        self.bindings.push(quote!(let #name = #call #arguments;));
        Expanded { value: quote!(#name.0), checks: accepts(key, &quote!(#borrow #name)) }
    }

    fn list(&mut self, span: Span, items: &[Node], key: Span) -> Expanded {
        let at = local("at");
        let mut checks = accepts(key, &quote_spanned!(span=> &__kyku::Brackets));
        let mut values = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let Expanded { value, checks: inner } = self.node(item, key);
            let step = if index == 0 { quote!(first) } else { quote!(item) };
            checks.extend(quote!({ let #at = #at.#step(); #inner }));
            values.push(value);
        }
        Expanded { value: quote!(__kyku::items(::std::vec![#(#values),*])), checks }
    }

    fn object(&mut self, object: &Object, key: Span) -> Expanded {
        let (mut entries, mut names, mut inner) = (Vec::new(), Vec::new(), Vec::new());
        for (entry_key, node) in &object.entries {
            let name = entry_key.name();
            let span = if let Key::Bare(ident) = entry_key { ident.span() } else { key };
            let Expanded { value, checks } = self.node(node, span);
            if let Key::Bare(_) = entry_key {
                inner.push(in_field(&name, span, &checks));
                names.push(name.clone());
            }
            entries.push(quote!((#name, #value)));
        }
        let mut checks = accepts(key, &quote_spanned!(object.span=> &__kyku::Braces));
        if !names.is_empty() {
            checks.extend(opened(&names, &inner));
        }
        Expanded { value: quote!(__kyku::entries(::std::vec![#(#entries),*])), checks }
    }
}

fn accepts(key: Span, value: &TokenStream) -> TokenStream {
    let (at, key) = (local("at"), quote_spanned!(key=> &__kyku::ThisKey));
    quote!(#at.accepts(#key, #value);)
}

fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The generated field for a key.
fn field(key: &str, span: Span) -> Ident {
    method_name(&Ident::new(key, span))
}

/// FNV-1a, as `kyku` computes it for each value of an enum.
fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
