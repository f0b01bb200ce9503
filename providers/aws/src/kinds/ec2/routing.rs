//! Gateways and route tables. Attachments, associations and the default route are keys of these,
//! so that one list shows them all.

use kyku::Json;
use kyku::provider::{
    ApiResult, Change, Key, Kind, List, Object, Read, Sent, Step, Update, Verdict, async_trait,
};
use serde::Deserialize;
use serde_json::json;

use super::{Calls, NETWORK, Particulars, amended, availability, filter};
use crate::json::{missing_from, texts, typed};
use crate::kinds::{REGION, SETTLE};
use crate::session::Session;
use crate::tags::TAGS;
use crate::wire::tables::ec2::*;

const EVERYWHERE: &str = "0.0.0.0/0";

pub(crate) static INTERNET_GATEWAY: Kind = Kind::new("internet_gateway")
    .keys(&[
        REGION,
        TAGS,
        Key::new("VpcId").field("network").decided("attach", attaches_once).sent(Sent::AfterCreate),
    ])
    .scope(&["Region"])
    .settle(SETTLE);

pub(crate) static ROUTE_TABLE: Kind = Kind::new("route_table")
    .keys(&[
        REGION,
        TAGS,
        NETWORK,
        Key::new("DefaultRoute").field("nat").updates("route").sent(Sent::AfterCreate),
        Key::new("SubnetIds")
            .updates("subnets")
            .sent(Sent::AfterCreate)
            .read(Read::Always)
            .list(List::Set),
    ])
    .scope(&["Region"])
    .settle(SETTLE);

pub(crate) static NAT_GATEWAY: Kind =
    Kind::new("nat_gateway").keys(&[REGION, TAGS]).scope(&["Region"]).settle(SETTLE);

fn attaches_once(change: &Change<'_>) -> Verdict {
    if change.old.is_some_and(Json::is_string) && change.old != change.new {
        Verdict::Replace("a gateway goes with its network".to_owned())
    } else {
        Verdict::Update
    }
}

pub(super) struct InternetGateways;

#[async_trait]
impl Particulars for InternetGateways {
    fn kind(&self) -> &'static Kind {
        &INTERNET_GATEWAY
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "internet-gateway",
            id: "InternetGatewayId",
            create: &CREATE_INTERNET_GATEWAY,
            created: "/InternetGateway/InternetGatewayId",
            describe: &DESCRIBE_INTERNET_GATEWAYS,
            list: "InternetGateways",
            page_size: Some(1000),
            delete: &DELETE_INTERNET_GATEWAY,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let vpc = json!({ "VpcId": object.config["Attachments"][0]["VpcId"] });
        Ok(Some(amended(object, vpc)))
    }

    fn filters(&self, config: &Json) -> Option<Vec<Json>> {
        Some(vec![filter("attachment.vpc-id", &config["VpcId"])])
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let vpc = &update.target.config["VpcId"];
        if update.observed.config["VpcId"] != *vpc {
            let input = json!({ "InternetGatewayId": update.target.id, "VpcId": vpc });
            aws.call(&ATTACH_INTERNET_GATEWAY, input).await?;
        }
        Ok(Step::Settling)
    }

    async fn release(&self, aws: &Session, gateway: &Object) -> ApiResult<()> {
        let Some(vpc) = gateway.config.get("VpcId") else {
            return Ok(());
        };
        let input = json!({ "InternetGatewayId": gateway.id, "VpcId": vpc });
        match aws.attempt(&DETACH_INTERNET_GATEWAY, input).await {
            Err(refusal) if refusal.code != "Gateway.NotAttached" && !refusal.is_not_found() => {
                Err(refusal.into())
            }
            _ => Ok(()),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub(super) struct RouteTable {
    associations: Vec<Association>,
    routes: Vec<Route>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Association {
    route_table_association_id: String,
    subnet_id: Option<String>,
    main: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Route {
    destination_cidr_block: String,
    gateway_id: Option<String>,
    nat_gateway_id: Option<String>,
}

impl RouteTable {
    pub fn subnets(&self) -> impl Iterator<Item = &str> {
        self.associations.iter().filter_map(|association| association.subnet_id.as_deref())
    }

    pub fn is_main(&self) -> bool {
        self.associations.iter().any(|association| association.main)
    }

    fn default_route(&self) -> Option<&Route> {
        self.routes.iter().find(|route| route.destination_cidr_block == EVERYWHERE)
    }

    /// The gateway that the default route leads to.
    pub fn way_out(&self) -> Option<&str> {
        let route = self.default_route()?;
        route.nat_gateway_id.as_deref().or(route.gateway_id.as_deref())
    }

    async fn keep_only(&self, aws: &Session, subnets: &[&str]) -> ApiResult<()> {
        for association in &self.associations {
            if association.subnet_id.as_deref().is_some_and(|subnet| !subnets.contains(&subnet)) {
                let input = json!({ "AssociationId": association.route_table_association_id });
                aws.if_found(&DISASSOCIATE_ROUTE_TABLE, input).await?;
            }
        }
        Ok(())
    }

    async fn route(&self, aws: &Session, id: &str, gateway: Option<&str>) -> ApiResult<()> {
        let Some(gateway) = gateway else {
            let input = json!({ "RouteTableId": id, "DestinationCidrBlock": EVERYWHERE });
            return aws.if_found(&DELETE_ROUTE, input).await.map(drop);
        };
        let key = if gateway.starts_with("nat-") { "NatGatewayId" } else { "GatewayId" };
        let input = json!({ "RouteTableId": id, "DestinationCidrBlock": EVERYWHERE, key: gateway });
        let operation = if self.default_route().is_some() { &REPLACE_ROUTE } else { &CREATE_ROUTE };
        aws.ensure(operation, input, "RouteAlreadyExists").await
    }
}

pub(super) struct RouteTables;

#[async_trait]
impl Particulars for RouteTables {
    fn kind(&self) -> &'static Kind {
        &ROUTE_TABLE
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "route-table",
            id: "RouteTableId",
            create: &CREATE_ROUTE_TABLE,
            created: "/RouteTable/RouteTableId",
            describe: &DESCRIBE_ROUTE_TABLES,
            list: "RouteTables",
            page_size: Some(100),
            delete: &DELETE_ROUTE_TABLE,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let table: RouteTable = typed(&object.config)?;
        let subnets: Vec<_> = table.subnets().collect();
        Ok(Some(amended(object, json!({ "SubnetIds": subnets, "DefaultRoute": table.way_out() }))))
    }

    fn filters(&self, config: &Json) -> Option<Vec<Json>> {
        Some(vec![filter("association.subnet-id", config["SubnetIds"].get(0)?)])
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let (id, config) = (update.target.id, update.target.config);
        let table: RouteTable = typed(&update.observed.config)?;
        if update.route == "route" {
            table.route(aws, id, config["DefaultRoute"].as_str()).await?;
            return Ok(Step::Settling);
        }
        table.keep_only(aws, &texts(&config["SubnetIds"])).await?;
        for subnet in missing_from(&config["SubnetIds"], &update.observed.config["SubnetIds"]) {
            aws.call(&ASSOCIATE_ROUTE_TABLE, json!({ "RouteTableId": id, "SubnetId": subnet }))
                .await?;
        }
        Ok(Step::Settling)
    }

    async fn release(&self, aws: &Session, table: &Object) -> ApiResult<()> {
        typed::<RouteTable>(&table.config)?.keep_only(aws, &[]).await
    }
}

pub(super) struct NatGateways;

#[async_trait]
impl Particulars for NatGateways {
    fn kind(&self) -> &'static Kind {
        &NAT_GATEWAY
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "natgateway",
            id: "NatGatewayId",
            create: &CREATE_NAT_GATEWAY,
            created: "/NatGateway/NatGatewayId",
            describe: &DESCRIBE_NAT_GATEWAYS,
            list: "NatGateways",
            page_size: Some(1000),
            delete: &DELETE_NAT_GATEWAY,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let health = availability(&object);
        Ok((object.config["State"] != "deleted").then(|| object.health(health)))
    }
}
