//! One service's table, as Rust.

use std::collections::BTreeMap;

use heck::{ToShoutySnakeCase, ToSnakeCase};

use super::Service;
use super::model::{Http, Metadata, Model, Protocol, Reference, Shape};
use crate::Result;

/// EC2 spells a member differently in each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Request,
    Reply,
}

struct Emitter<'a> {
    model: &'a Model,
    protocol: Protocol,
    /// The source of each structure, by the name of its static.
    structures: BTreeMap<String, String>,
}

pub(super) fn service(service: &Service, model: &Model) -> Result<String> {
    let mut emitter =
        Emitter { model, protocol: model.metadata.protocol, structures: BTreeMap::new() };
    let Metadata { service_id, endpoint_prefix, signing_name, api_version, .. } = &model.metadata;
    let signing_name = signing_name.as_ref().unwrap_or(endpoint_prefix);
    let all: Vec<_> =
        service.operations.iter().map(|name| format!("&{}", name.to_shouty_snake_case())).collect();
    let mut source = format!(
        "#![allow(non_upper_case_globals)]\n\n\
         use crate::wire::shape::*;\n\n\
         static SERVICE: Service = Service {{ id: {service_id:?}, prefix: {endpoint_prefix:?}, \
         signing_name: {signing_name:?}, version: {api_version:?} }};\n\n\
         #[cfg(any(test, fuzzing))]\npub(crate) static ALL: &[&Operation] = &[{}];\n",
        all.join(", ")
    );
    for operation in &service.operations {
        source += &emitter.operation(operation).map_err(|error| format!("{operation}: {error}"))?;
    }
    for (name, members) in &emitter.structures {
        source += &format!("\nstatic {name}: &[Member] = {members};");
    }
    Ok(source + "\n")
}

/// A function that starts each operation in the crate `sdk`, with an empty input.
pub(super) fn sdk_calls(sdk: &str, operations: &[String]) -> String {
    let mut source = format!(
        "\nuse crate::wire::sdk::{{Sending, sending}};\n\n\
         pub(in crate::wire) fn start(client: &{sdk}::Client, operation: &str) -> Option<Sending> {{\n    \
         Some(match operation {{\n"
    );
    for name in operations {
        source +=
            &format!("        {name:?} => sending(client.{}().send()),\n", name.to_snake_case());
    }
    source + "        _ => return None,\n    })\n}\n"
}

impl<'a> Emitter<'a> {
    fn shape(&self, reference: &Reference) -> Result<&'a Shape> {
        let name = &reference.shape;
        self.model.shapes.get(name).ok_or_else(|| format!("there is no shape `{name}`"))
    }

    fn operation(&mut self, name: &str) -> Result<String> {
        let operation = self.model.operations.get(name).ok_or("there is no such operation")?;
        let input = operation.input.as_ref().ok_or("it has no input")?;
        let request = self.shape(input)?;
        let inputs = self.members(request, Direction::Request)?;
        let outputs = match &operation.output {
            Some(output) if !self.protocol.is_json() => {
                self.members(self.shape(output)?, Direction::Reply)?
            }
            _ => "&[]".to_owned(),
        };
        let protocol = match self.protocol {
            Protocol::RestXml => {
                let payload = request
                    .members
                    .0
                    .iter()
                    .find(|(name, _)| request.payload.as_ref() == Some(name));
                let root = payload.map_or(input, |(_, member)| member);
                let namespace = root.xml_namespace.as_ref().map_or("", |namespace| &namespace.uri);
                let root = root.location_name.as_deref().unwrap_or_default();
                format!("Xml {{ root: {root:?}, namespace: {namespace:?} }}")
            }
            Protocol::Json => {
                let target = self.model.metadata.target_prefix.as_ref();
                format!("Json {{ target: {:?} }}", target.ok_or("it has no target")?)
            }
            form => format!("{form:?}"),
        };
        let Http { method, request_uri } = &operation.http;
        let token = request.members.0.iter().find(|(_, member)| member.idempotency_token);
        let token = token.map(|(name, _)| name);
        let needs_checksum =
            operation.http_checksum.as_ref().is_some_and(|it| it.request_checksum_required);
        Ok(format!(
            "\npub(crate) static {}: Operation = Operation {{\n    \
             name: {name:?}, service: &SERVICE, protocol: Protocol::{protocol},\n    \
             method: {method:?}, uri: {request_uri:?}, token: {token:?}, needs_checksum: {needs_checksum},\n    \
             input: {inputs},\n    output: {outputs},\n}};\n",
            name.to_shouty_snake_case(),
        ))
    }

    fn members(&mut self, structure: &Shape, direction: Direction) -> Result<String> {
        let mut members = Vec::new();
        for (name, member) in &structure.members.0 {
            let place = match member.location.as_deref() {
                Some(_) if direction == Direction::Reply => continue,
                Some("uri") => "Label",
                Some("querystring") => "Query",
                Some("header") => "Header",
                Some(other) => return Err(format!("`{name}` goes to the unsupported `{other}`")),
                None if structure.payload.as_ref() == Some(name) => "Payload",
                // A JSON body is the input as it stands.
                None if self.protocol.is_json() => match &member.location_name {
                    Some(wire) if wire != name => return Err(format!("`{name}` is renamed")),
                    _ => continue,
                },
                // Only S3's access lists have one, and Kyku sets those through headers.
                None if member.xml_attribute => continue,
                None if member.flattened || self.shape(member)?.flattened => "Flattened",
                None => "Body",
            };
            let wire = self.wire_name(name, member, direction);
            let shape = self.expression(member, direction)?;
            members.push(format!("Member({name:?}, {wire:?}, Place::{place}, {shape})"));
        }
        Ok(format!("&[{}]", members.join(", ")))
    }

    fn wire_name(&self, name: &str, member: &Reference, direction: Direction) -> String {
        let mut wire = member.location_name.as_deref().unwrap_or(name).to_owned();
        if self.protocol == Protocol::Ec2 && direction == Direction::Request {
            if let Some(initial) = wire.get_mut(..1) {
                initial.make_ascii_uppercase();
            }
            return member.query_name.clone().unwrap_or(wire);
        }
        wire
    }

    fn expression(&mut self, reference: &Reference, direction: Direction) -> Result<String> {
        let shape = self.shape(reference)?;
        let name = &reference.shape;
        Ok(match (shape.kind.as_str(), &shape.member, &shape.key, &shape.value) {
            ("string" | "timestamp", ..) => "&Text".to_owned(),
            ("integer" | "long" | "float" | "double", ..) => "&Number".to_owned(),
            ("boolean", ..) => "&Boolean".to_owned(),
            ("blob", ..) => "&Blob".to_owned(),
            ("list", Some(item), ..) => {
                let element = item.location_name.as_deref().unwrap_or("member");
                format!("&List({element:?}, {})", self.expression(item, direction)?)
            }
            ("map", _, Some(key), Some(value))
                if key.location_name.is_none() && value.location_name.is_none() =>
            {
                format!("&Map({})", self.expression(value, direction)?)
            }
            ("structure", ..) => format!("&Structure({})", self.structure(name, shape, direction)?),
            (kind, ..) => return Err(format!("`{name}` is an unsupported {kind}")),
        })
    }

    fn structure(&mut self, name: &str, shape: &Shape, direction: Direction) -> Result<String> {
        let sent_to_ec2 = self.protocol == Protocol::Ec2 && direction == Direction::Request;
        let name = format!("{}{name}", if sent_to_ec2 { "In" } else { "Of" });
        if !self.structures.contains_key(&name) {
            let members = self.members(shape, direction)?;
            self.structures.insert(name.clone(), members);
        }
        Ok(name)
    }
}
