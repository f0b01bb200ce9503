//! Turns a provider's reply into a [`ProviderSchema`].
//!
//! Nine in ten of AWS's blocks are repeats. A block is looked up by its bytes before it is decoded,
//! so each distinct one is decoded once, and shared.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use kyku::{Error, Result};
use prost::Message;

use super::messages::{self, GetProviderSchemaResponse, ResourceIdentitySchema};
use super::types::{MAX_DEPTH, parse_type};
use super::{Version, schema_messages as sent};
use crate::schema::{
    Block, Capabilities, Content, Field, Nesting, Prose, ProviderSchema, Schema, Type,
};

pub(crate) fn decode(
    version: Version,
    reply: GetProviderSchemaResponse,
    identities: &BTreeMap<String, ResourceIdentitySchema>,
) -> Result<ProviderSchema> {
    let mut decoder = Decoder::new(version);
    let capabilities = reply.server_capabilities.unwrap_or_default();
    let settings = decoder.schema("", reply.provider.unwrap_or_default());
    let mut provider = ProviderSchema {
        settings: settings.map_err(|error| error.context("in its settings"))?,
        capabilities: Capabilities {
            plans_deletes: capabilities.plan_destroy,
            is_schema_call_optional: capabilities.get_provider_schema_optional,
        },
        ..ProviderSchema::default()
    };
    for (name, sent) in reply.resource_schemas {
        let schema = decoder.schema(&name, sent).map_err(within(&name))?;
        let identity_version = identities.get(&name).map(|identity| identity.version);
        provider.resources.insert(name, Schema { identity_version, ..schema });
    }
    for (name, sent) in reply.data_source_schemas {
        let schema = decoder.schema(&name, sent).map_err(within(&name))?;
        provider.data_sources.insert(name, Schema { is_data_source: true, ..schema });
    }
    Ok(provider)
}

fn within(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.context(format_args!("in `{name}`"))
}

struct Decoder {
    version: Version,
    blocks: BTreeMap<Bytes, Shared>,
    objects: BTreeMap<Vec<Bytes>, Shared>,
    types: BTreeMap<Bytes, Type>,
}

struct Shared {
    block: Arc<Block>,
    /// The greatest depth at which it is known to stay within the limit. Any deeper, it is checked again.
    fits_at: usize,
}

impl Shared {
    fn at(&self, depth: usize) -> Option<Arc<Block>> {
        (depth <= self.fits_at).then(|| self.block.clone())
    }

    fn checked_at(&mut self, depth: usize) -> Arc<Block> {
        self.fits_at = depth;
        self.block.clone()
    }
}

impl Decoder {
    fn new(version: Version) -> Self {
        Self { version, blocks: BTreeMap::new(), objects: BTreeMap::new(), types: BTreeMap::new() }
    }

    fn schema(&mut self, name: &str, sent: messages::Schema) -> Result<Schema> {
        let block = self.block(sent.block, 0)?;
        Ok(Schema { name: name.to_owned(), version: sent.version, block, ..Schema::default() })
    }

    fn block(&mut self, bytes: Bytes, depth: usize) -> Result<Arc<Block>> {
        if let Some(block) = self.blocks.get(&bytes).and_then(|shared| shared.at(depth)) {
            return Ok(block);
        }
        let sent = sent::Block::decode(bytes.clone())?;
        let mut fields = self.attributes(&sent.attributes, depth)?;
        for nested in sent.block_types {
            let block = self.block(nested.block, depth + 1)?;
            let min_items = u64::try_from(nested.min_items).unwrap_or(0);
            let max_items = u64::try_from(nested.max_items).unwrap_or(0);
            let nesting = nesting(nested.nesting).map_err(within(&nested.type_name))?;
            let field = Field {
                is_required: min_items > 0,
                is_optional: min_items == 0,
                is_computed: false,
                is_sensitive: false,
                is_write_only: false,
                prose: block.prose.clone(),
                content: Content::Blocks { nesting, block, min_items, max_items },
            };
            fields.insert(nested.type_name, field);
        }
        let prose = prose(sent.description, sent.deprecated, sent.deprecation_message);
        let new = Shared { block: Arc::new(Block { fields, prose }), fits_at: depth };
        Ok(self.blocks.entry(bytes).or_insert(new).checked_at(depth))
    }

    fn object(&mut self, bytes: Bytes, depth: usize) -> Result<Content> {
        let sent = sent::Object::decode(bytes)?;
        let nesting = nesting(sent.nesting)?;
        if let Some(block) = self.objects.get(&sent.attributes).and_then(|known| known.at(depth)) {
            return Ok(Content::Attributes(nesting, block));
        }
        let fields = self.attributes(&sent.attributes, depth)?;
        let block = Arc::new(Block { fields, prose: Prose::default() });
        let shared =
            self.objects.entry(sent.attributes).or_insert(Shared { block, fits_at: depth });
        Ok(Content::Attributes(nesting, shared.checked_at(depth)))
    }

    fn attributes(&mut self, sent: &[Bytes], depth: usize) -> Result<BTreeMap<String, Field>> {
        if depth > MAX_DEPTH {
            return Err(Error::new(format!("blocks nest more than {MAX_DEPTH} deep")));
        }
        sent.iter().map(|bytes| self.attribute(bytes, depth)).collect()
    }

    fn attribute(&mut self, bytes: &Bytes, depth: usize) -> Result<(String, Field)> {
        let sent = sent::Attribute::decode(bytes.clone())?;
        let rest = match self.version {
            Version::Six => sent::AttributeRest6::decode(bytes.clone())?,
            Version::Five => {
                let sent::AttributeRest5 { write_only, deprecation_message } =
                    Message::decode(bytes.clone())?;
                sent::AttributeRest6 { nested_type: Bytes::new(), write_only, deprecation_message }
            }
        };
        let content = if rest.nested_type.is_empty() {
            Content::Typed(self.typed(sent.type_json).map_err(within(&sent.name))?)
        } else {
            self.object(rest.nested_type, depth + 1)?
        };
        let field = Field {
            content,
            is_required: sent.required,
            is_optional: sent.optional,
            is_computed: sent.computed,
            is_sensitive: sent.sensitive,
            is_write_only: rest.write_only,
            prose: prose(sent.description, sent.deprecated, rest.deprecation_message),
        };
        Ok((sent.name, field))
    }

    fn typed(&mut self, json: Bytes) -> Result<Type> {
        if let Some(known) = self.types.get(&json) {
            return Ok(known.clone());
        }
        let parsed = parse_type(&serde_json::from_slice(&json)?)?;
        self.types.insert(json, parsed.clone());
        Ok(parsed)
    }
}

fn nesting(mode: i64) -> Result<Nesting> {
    match mode {
        1 => Ok(Nesting::Single),
        2 => Ok(Nesting::List),
        3 => Ok(Nesting::Set),
        4 => Ok(Nesting::Map),
        5 => Ok(Nesting::Group),
        _ => Err(Error::new(format!("{mode} is not a way of nesting"))),
    }
}

fn prose(description: String, is_deprecated: bool, reason: String) -> Prose {
    Prose { description, deprecation: is_deprecated.then_some(reason) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(blocks: &[Bytes]) -> Bytes {
        let block_types = blocks.iter().enumerate().map(|(index, block)| sent::NestedBlock {
            type_name: format!("block{index}"),
            block: block.clone(),
            nesting: 2,
            ..Default::default()
        });
        let block = sent::Block { block_types: block_types.collect(), ..Default::default() };
        block.encode_to_vec().into()
    }

    fn nested(depth: usize) -> Bytes {
        (0..depth).fold(Bytes::new(), |inner, _| holding(&[inner]))
    }

    #[test]
    fn depth_is_limited_even_through_shared_blocks() {
        let mut decoder = Decoder::new(Version::Five);
        assert!(decoder.block(nested(MAX_DEPTH), 0).is_ok());
        let error = decoder.block(nested(MAX_DEPTH + 1), 0).unwrap_err();
        assert_eq!(error.message(), "blocks nest more than 48 deep");
    }

    #[test]
    fn equal_blocks_are_shared_at_any_depth() {
        let block = Decoder::new(Version::Five).block(holding(&[nested(1), nested(2)]), 0).unwrap();
        let inner = |block: &Block, name: &str| match &block.fields[name].content {
            Content::Blocks { block, .. } => block.clone(),
            other => panic!("{other:?}"),
        };
        assert!(Arc::ptr_eq(&inner(&block, "block0"), &inner(&inner(&block, "block1"), "block0")));
    }

    #[test]
    fn a_block_that_is_cut_short_is_an_error() {
        assert!(Decoder::new(Version::Six).block(nested(3).slice(..9), 0).is_err());
    }
}
