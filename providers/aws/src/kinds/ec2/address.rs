//! Elastic addresses, and their associations with instances.

use kyku::Json;
use kyku::provider::{
    ApiResult, Attribute, Create, Created, Key, Kind, Marking, Object, Sample, Step, async_trait,
};
use serde_json::json;

use super::{Calls, Ec2, NAME_TAG, Particulars};
use crate::json::{text_at, with};
use crate::kinds::{Driver, REGION, SETTLE};
use crate::session::Session;
use crate::tags::TAGS;
use crate::wire::tables::ec2::*;

const IP: Attribute = Attribute::new("address", Sample::Ip);

pub(crate) static ADDRESS: Kind = Kind::new("elastic_ip")
    .keys(&[REGION, TAGS, NAME_TAG])
    .attributes(&[IP])
    .scope(&["Region"])
    .settle(SETTLE);

/// Its id is the address's.
pub(crate) static ASSOCIATION: Kind = Kind::new("elastic_ip_association")
    .keys(&[REGION, Key::new("AllocationId").replaces(), Key::new("InstanceId").replaces()])
    .marking(Marking::Parent)
    .identity(&["AllocationId"])
    .unlisted()
    .seen_in(&ADDRESS, |address, config| Ok(association(address, config)))
    .settle(SETTLE);

pub(super) struct Addresses;

#[async_trait]
impl Particulars for Addresses {
    fn kind(&self) -> &'static Kind {
        &ADDRESS
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "elastic-ip",
            id: "AllocationId",
            create: &ALLOCATE_ADDRESS,
            created: "/AllocationId",
            describe: &DESCRIBE_ADDRESSES,
            list: "Addresses",
            page_size: None,
            delete: &RELEASE_ADDRESS,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let address = object.config["PublicIp"].clone();
        Ok(Some(object.attribute(IP.name, address)))
    }
}

/// An association with another instance is not this one.
fn association(address: &Object, config: &Json) -> Option<Object> {
    let is_declared = address.config["InstanceId"] == config["InstanceId"];
    is_declared.then(|| Object::new(&address.id, address.config.clone()))
}

pub(super) struct Associations;

#[async_trait]
impl Driver for Associations {
    fn kind(&self) -> &'static Kind {
        &ASSOCIATION
    }

    async fn read(&self, aws: &Session, id: &str, config: &Json) -> ApiResult<Option<Object>> {
        let address = Ec2(&Addresses).read(aws, id, config).await?;
        Ok(address.and_then(|address| association(&address, config)))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/AllocationId")?, config).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        if let Some(made) = self.find(aws, create.config).await? {
            return Ok(Created::object(made));
        }
        // Unless it is told not to, AWS takes the address from whatever has it.
        let input = with(create.body, json!({ "AllowReassociation": false }));
        aws.call(&ASSOCIATE_ADDRESS, input).await?;
        Ok(Created::new(text_at(create.body, "/AllocationId")?, Step::Settling))
    }

    async fn delete(&self, aws: &Session, _: &Json, association: &Object) -> ApiResult<Step> {
        let input = json!({ "AssociationId": association.config["AssociationId"] });
        aws.if_found(&DISASSOCIATE_ADDRESS, input).await?;
        Ok(Step::Settling)
    }
}
