//! VPCs and subnets.

use ipnet::Ipv4Net;
use kyku::provider::{
    ApiError, ApiResult, Attribute, Create, Failure, Key, Kind, Object, Proposal, Read, Reset,
    Sample, Sent, Step, Update, async_trait,
};
use kyku::{Error, Json};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::routing::{RouteTable, RouteTables};
use super::{Calls, Ec2, NAME_TAG, NETWORK, Particulars, amended, availability, filter};
use crate::json::{typed, with};
use crate::kinds::{ARN, REGION, SETTLE};
use crate::session::Session;
use crate::tags::TAGS;
use crate::wire::tables::ec2::*;

const DNS_SETTINGS: [(&str, &str); 2] =
    [("EnableDnsSupport", "enableDnsSupport"), ("EnableDnsHostnames", "enableDnsHostnames")];

const fn dns_setting(key: &'static str) -> Key {
    Key::new(key).updates("dns").sent(Sent::AfterCreate).read(Read::Directly)
}

pub(crate) static VPC: Kind = Kind::new("vpc")
    .keys(&[
        REGION,
        TAGS,
        NAME_TAG,
        Key::new("CidrBlock").field("cidr").replaces(),
        Key::new("InstanceTenancy").replaces().note(
            "AWS can only change it to `default`, and running instances would keep the old tenancy",
        ),
        dns_setting("EnableDnsSupport"),
        dns_setting("EnableDnsHostnames"),
        Key::new("EnableDnsSupport.Value").reset(Reset::To("true")),
    ])
    .attributes(&[
        ARN,
        Attribute::new("cidr", Sample::Json(r#""10.0.0.0/16""#)),
        Attribute::new(
            "subnets",
            Sample::Json(
                r#"[{"id":"simulated-0","zone":"simulated-a","is_public":true},
                    {"id":"simulated-1","zone":"simulated-a","is_public":false},
                    {"id":"simulated-2","zone":"simulated-b","is_public":true},
                    {"id":"simulated-3","zone":"simulated-b","is_public":false},
                    {"id":"simulated-4","zone":"simulated-c","is_public":true},
                    {"id":"simulated-5","zone":"simulated-c","is_public":false}]"#,
            ),
        ),
    ])
    .scope(&["Region"])
    .settle(SETTLE);

pub(crate) static SUBNET: Kind = Kind::new("subnet")
    .keys(&[
        REGION,
        TAGS,
        NETWORK,
        Key::new("CidrBlock").field("cidr").replaces(),
        // A position among the region's zones, whose names differ between accounts.
        Key::new("Zone").replaces().sent(Sent::Never).read(Read::Never),
        Key::new("MapPublicIpOnLaunch").updates("addresses").sent(Sent::AfterCreate),
    ])
    .attributes(&[Attribute::new("zone", Sample::Text)])
    .scope(&["Region"])
    .identity(&["VpcId", "CidrBlock"])
    .settle(SETTLE);

/// One subnet of a network that was looked up.
#[derive(Deserialize, Serialize)]
pub(crate) struct FoundSubnet {
    pub id: String,
    pub zone: String,
    pub is_public: bool,
    /// Whether its zone lacks EKS and current instance types.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_limited: bool,
}

/// The id of the one zone that does.
const LIMITED_ZONE: &str = "use1-az3";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Subnet {
    subnet_id: String,
    availability_zone: String,
    availability_zone_id: Option<String>,
}

pub(super) struct Vpcs;

#[async_trait]
impl Particulars for Vpcs {
    fn kind(&self) -> &'static Kind {
        &VPC
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "vpc",
            id: "VpcId",
            create: &CREATE_VPC,
            created: "/Vpc/VpcId",
            describe: &DESCRIBE_VPCS,
            list: "Vpcs",
            page_size: Some(1000),
            delete: &DELETE_VPC,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let (health, cidr) = (availability(&object), object.config["CidrBlock"].clone());
        Ok(Some(object.health(health).attribute("cidr", cidr)))
    }

    async fn complete(&self, aws: &Session, mut vpc: Object, config: &Json) -> ApiResult<Object> {
        for (key, attribute) in DNS_SETTINGS.iter().filter(|(key, _)| config.get(key).is_some()) {
            let input = json!({ "VpcId": vpc.id, "Attribute": attribute });
            let reply = aws.if_found(&DESCRIBE_VPC_ATTRIBUTE, input).await?.unwrap_or_default();
            vpc = amended(vpc, json!({ *key: reply[key] }));
        }
        if config.get("Lookup").is_some() {
            let subnets = serde_json::to_value(subnets_of(aws, &vpc.id).await?)?;
            vpc = vpc.attribute("subnets", subnets);
        }
        Ok(vpc)
    }

    fn filters(&self, config: &Json) -> Option<Vec<Json>> {
        let wanted = config.get("Lookup")?;
        let by_id = wanted.get("VpcId").map(|id| filter("vpc-id", id));
        Some(vec![by_id.unwrap_or_else(|| filter("tag:Name", &wanted["Name"]))])
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        // AWS takes one setting a call, and host names only while it has DNS.
        let mut settings = DNS_SETTINGS.map(|(key, _)| key);
        if update.target.config["EnableDnsSupport"]["Value"] == false {
            settings.reverse();
        }
        for key in settings.into_iter().filter(|key| update.changes(key)) {
            let input = json!({ "VpcId": update.target.id, key: update.target.config[key] });
            aws.call(&MODIFY_VPC_ATTRIBUTE, input).await?;
        }
        Ok(Step::Settling)
    }
}

/// A subnet is public if its route table leads to an internet gateway.
async fn subnets_of(aws: &Session, vpc: &str) -> ApiResult<Vec<FoundSubnet>> {
    let inside = [filter("vpc-id", &vpc.into())];
    let tables = Ec2(&RouteTables).all(aws, &inside).await?;
    let tables: Vec<RouteTable> =
        tables.iter().map(|table| typed(&table.config)).collect::<ApiResult<_>>()?;
    let is_public = |subnet: &Subnet| {
        let own = tables.iter().find(|table| table.subnets().any(|id| id == subnet.subnet_id));
        let table = own.or_else(|| tables.iter().find(|table| table.is_main()));
        table.and_then(RouteTable::way_out).is_some_and(|target| target.starts_with("igw-"))
    };

    let mut found = Vec::new();
    for object in Ec2(&Subnets).all(aws, &inside).await? {
        let subnet: Subnet = typed(&object.config)?;
        let is_public = is_public(&subnet);
        let is_limited = subnet.availability_zone_id.as_deref() == Some(LIMITED_ZONE);
        found.push(FoundSubnet {
            id: subnet.subnet_id,
            zone: subnet.availability_zone,
            is_public,
            is_limited,
        });
    }
    Ok(found)
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct AvailabilityZone {
    zone_name: String,
    zone_id: Option<String>,
}

/// The name of the zone at this position among the region's, or why there is none.
async fn zone_at(aws: &Session, position: &Json) -> ApiResult<Result<String, Error>> {
    let input = json!({ "Filters": [filter("zone-type", &"availability-zone".into())] });
    let reply = aws.call(&DESCRIBE_AVAILABILITY_ZONES, input).await?;
    let mut zones: Vec<AvailabilityZone> = typed(&reply["AvailabilityZones"])?;
    zones.retain(|zone| zone.zone_id.as_deref() != Some(LIMITED_ZONE));
    zones.sort_by(|a, b| a.zone_name.cmp(&b.zone_name));
    let position: usize = typed(position)?;
    Ok(zones.get(position).map(|zone| zone.zone_name.clone()).ok_or_else(|| {
        Error::new(format!("{} has only {} zones for this account", aws.region(), zones.len()))
            .help("choose another region")
    }))
}

pub(super) struct Subnets;

#[async_trait]
impl Particulars for Subnets {
    fn kind(&self) -> &'static Kind {
        &SUBNET
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "subnet",
            id: "SubnetId",
            create: &CREATE_SUBNET,
            created: "/Subnet/SubnetId",
            describe: &DESCRIBE_SUBNETS,
            list: "Subnets",
            page_size: Some(1000),
            delete: &DELETE_SUBNET,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let (health, zone) = (availability(&object), object.config["AvailabilityZone"].clone());
        Ok(Some(object.health(health).attribute("zone", zone)))
    }

    fn filters(&self, config: &Json) -> Option<Vec<Json>> {
        Some(vec![filter("vpc-id", &config["VpcId"]), filter("cidr-block", &config["CidrBlock"])])
    }

    /// A network that was cut up otherwise cannot be imported: its apply would fail halfway.
    async fn check_room(&self, aws: &Session, config: &Json) -> ApiResult<()> {
        let range = |config: &Json| config["CidrBlock"].as_str()?.parse::<Ipv4Net>().ok();
        let Some(wanted) = range(config) else { return Ok(()) };
        for other in Ec2(&Subnets).all(aws, &[filter("vpc-id", &config["VpcId"])]).await? {
            if let Some(taken) =
                range(&other.config).filter(|it| it.contains(&wanted) || wanted.contains(it))
            {
                let message = format!(
                    "a `Vpc` has the subnet {wanted}, and this network's {} has {taken}",
                    other.id
                );
                return Err(ApiError::new(Failure::NeedsReplace, message).help(
                    "look the network up with `ExistingVpc`, which takes its subnets as they are",
                ));
            }
        }
        Ok(())
    }

    async fn objection(&self, aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        match proposal.sends("Zone") {
            Some(position) => Ok(zone_at(aws, position).await?.err()),
            None => Ok(None),
        }
    }

    async fn request(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Json> {
        let zone = zone_at(aws, &create.config["Zone"]).await??;
        Ok(with(create.body, json!({ "AvailabilityZone": zone })))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let value = json!({ "Value": update.target.config["MapPublicIpOnLaunch"] });
        let input = json!({ "SubnetId": update.target.id, "MapPublicIpOnLaunch": value });
        aws.call(&MODIFY_SUBNET_ATTRIBUTE, input).await?;
        Ok(Step::Settling)
    }
}
