//! Security groups. Their rules are a part of their own, so that two groups can name each other.
//!
//! A rule is one line of text for one peer, `tcp 8000-8080 10.0.0.0/8`. AWS regroups rules as it
//! likes, and in this form they compare as a set and read well in a plan.

use ipnet::IpNet;
use kyku::Json;
use kyku::provider::{
    ApiError, ApiResult, Create, Created, Key, Kind, List, Marking, Object, Step, Update,
    async_trait,
};
use serde::Deserialize;
use serde_json::json;

use super::{Calls, Ec2, NETWORK, Particulars, filter};
use crate::json::{missing_from, text_at, texts, typed};
use crate::kinds::{ARN, Driver, REGION, SETTLE};
use crate::session::Session;
use crate::tags::TAGS;
use crate::wire::Operation;
use crate::wire::tables::ec2::*;

pub(crate) static GROUP: Kind = Kind::new("security_group")
    .keys(&[
        REGION,
        TAGS,
        NETWORK,
        Key::new("GroupName").field("name").replaces(),
        Key::new("Description").replaces().note("AWS fixes a group's description when it is made"),
    ])
    .attributes(&[ARN])
    .scope(&["Region"])
    .identity(&["VpcId", "GroupName"])
    .held_while_used()
    .settle(SETTLE);

pub(crate) static RULES: Kind = Kind::new("security_group_rules")
    .keys(&[
        REGION,
        Key::new("GroupId").replaces(),
        Key::new("Ingress").field("ingress").updates("rules").list(List::Set).canonical(distinct),
        Key::new("Egress").field("egress").updates("rules").list(List::Set).canonical(distinct),
    ])
    .marking(Marking::Parent)
    .seen_in(&GROUP, |group, _| Rules::of(group).map(Some))
    .settle(SETTLE);

const DIRECTIONS: [(&str, &Operation, &Operation); 2] = [
    ("Ingress", &AUTHORIZE_SECURITY_GROUP_INGRESS, &REVOKE_SECURITY_GROUP_INGRESS),
    ("Egress", &AUTHORIZE_SECURITY_GROUP_EGRESS, &REVOKE_SECURITY_GROUP_EGRESS),
];

fn distinct(rules: &Json) -> Json {
    let Some(mut rules) = rules.as_array().cloned() else {
        return rules.clone();
    };
    rules.sort_by_cached_key(Json::to_string);
    rules.dedup();
    rules.into()
}

/// A rule up to its peer. `ports` of `None` is all of them.
pub(crate) fn rule_start(protocol: &str, ports: Option<(i64, i64)>) -> String {
    match ports {
        None | Some((-1, -1)) => format!("{protocol} all "),
        Some((from, to)) if from == to => format!("{protocol} {from} "),
        Some((from, to)) => format!("{protocol} {from}-{to} "),
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Permission {
    ip_protocol: String,
    from_port: Option<i64>,
    to_port: Option<i64>,
    ip_ranges: Vec<Peer>,
    ipv6_ranges: Vec<Peer>,
    prefix_list_ids: Vec<Peer>,
    user_id_group_pairs: Vec<Peer>,
}

#[derive(Deserialize)]
struct Peer {
    #[serde(rename = "CidrIp", alias = "CidrIpv6", alias = "PrefixListId", alias = "GroupId")]
    text: String,
}

fn to_rules(permissions: &Json) -> ApiResult<Vec<String>> {
    let mut rules = Vec::new();
    for permission in typed::<Option<Vec<Permission>>>(permissions)?.into_iter().flatten() {
        let ports = permission.from_port.zip(permission.to_port);
        let start = match permission.ip_protocol.as_str() {
            "-1" => rule_start("all", None),
            "58" => rule_start("icmpv6", ports),
            protocol => rule_start(protocol, ports),
        };
        let Permission { ip_ranges, ipv6_ranges, prefix_list_ids, user_id_group_pairs, .. } =
            permission;
        let peers = [ip_ranges, ipv6_ranges, prefix_list_ids, user_id_group_pairs];
        rules.extend(peers.into_iter().flatten().map(|Peer { text }| {
            format!("{start}{}", text.parse::<IpNet>().map_or(text, |range| range.to_string()))
        }));
    }
    Ok(rules)
}

fn to_permission(rule: &str) -> Option<Json> {
    let (protocol, rest) = rule.split_once(' ')?;
    let (ports, peer) = rest.split_once(' ')?;
    let (from, to): (Option<i64>, Option<i64>) = match (protocol, ports) {
        ("icmp" | "icmpv6", "all") => (Some(-1), Some(-1)),
        (_, "all") => (None, None),
        _ => {
            let (from, to) = ports.split_once('-').unwrap_or((ports, ports));
            (Some(from.parse().ok()?), Some(to.parse().ok()?))
        }
    };
    let (list, key) = match peer.split_once('-') {
        Some(("sg", _)) => ("UserIdGroupPairs", "GroupId"),
        Some(_) => ("PrefixListIds", "PrefixListId"),
        None if peer.contains(':') => ("Ipv6Ranges", "CidrIpv6"),
        None => ("IpRanges", "CidrIp"),
    };
    let protocol = if protocol == "all" { "-1" } else { protocol };
    Some(json!({ "IpProtocol": protocol, "FromPort": from, "ToPort": to, list: [{ key: peer }] }))
}

fn request(group: &str, rules: &[&str]) -> ApiResult<Json> {
    let permission = |rule: &&str| {
        to_permission(rule).ok_or_else(|| ApiError::fatal(format!("`{rule}` is not a rule")))
    };
    let permissions = rules.iter().map(permission).collect::<ApiResult<Vec<_>>>()?;
    Ok(json!({ "GroupId": group, "IpPermissions": permissions }))
}

pub(super) struct Groups;

#[async_trait]
impl Particulars for Groups {
    fn kind(&self) -> &'static Kind {
        &GROUP
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "security-group",
            id: "GroupId",
            create: &CREATE_SECURITY_GROUP,
            created: "/GroupId",
            describe: &DESCRIBE_SECURITY_GROUPS,
            list: "SecurityGroups",
            page_size: Some(1000),
            delete: &DELETE_SECURITY_GROUP,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        Ok(Some(object))
    }

    fn filters(&self, config: &Json) -> Option<Vec<Json>> {
        let by_id = config.get("GroupId").map(|id| filter("group-id", id));
        let wanted = by_id.unwrap_or_else(|| filter("group-name", &config["GroupName"]));
        Some(vec![filter("vpc-id", &config["VpcId"]), wanted])
    }
}

pub(super) struct Rules;

impl Rules {
    fn of(group: &Object) -> ApiResult<Object> {
        let ingress = to_rules(&group.config["IpPermissions"])?;
        let egress = to_rules(&group.config["IpPermissionsEgress"])?;
        Ok(Object::new(
            &group.id,
            json!({ "GroupId": group.id, "Ingress": ingress, "Egress": egress }),
        ))
    }

    /// Adds before it revokes, so that traffic that both old and new rules allow is never cut.
    async fn set(aws: &Session, current: &Object, config: &Json) -> ApiResult<()> {
        for (key, authorize, revoke) in DIRECTIONS {
            let wanted = distinct(&config[key]);
            let added = missing_from(&wanted, &current.config[key]);
            if !added.is_empty() {
                aws.call(authorize, request(&current.id, &added)?).await?;
            }
            let removed = missing_from(&current.config[key], &wanted);
            if !removed.is_empty() {
                aws.call(revoke, request(&current.id, &removed)?).await?;
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Driver for Rules {
    fn kind(&self) -> &'static Kind {
        &RULES
    }

    async fn read(&self, aws: &Session, id: &str, config: &Json) -> ApiResult<Option<Object>> {
        Ec2(&Groups).read(aws, id, config).await?.as_ref().map(Self::of).transpose()
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/GroupId")?, config).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let input = json!({ "GroupIds": [create.config["GroupId"]] });
        let group = &aws.call(&DESCRIBE_SECURITY_GROUPS, input).await?["SecurityGroups"][0];
        let current = Self::of(&Object::new(text_at(group, "/GroupId")?, group.clone()))?;
        Self::set(aws, &current, create.config).await?;
        Ok(Created::new(current.id, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        Self::set(aws, update.observed, update.target.config).await?;
        Ok(Step::Settling)
    }

    /// Only a rule that names a group blocks a delete. The others go with their own group.
    async fn delete(&self, aws: &Session, _: &Json, rules: &Object) -> ApiResult<Step> {
        for (key, _, revoke) in DIRECTIONS {
            let mut blocking = texts(&rules.config[key]);
            blocking.retain(|rule| rule.contains(" sg-"));
            if !blocking.is_empty() {
                aws.if_found(revoke, request(&rules.id, &blocking)?).await?;
            }
        }
        Ok(Step::Done(None))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sort_of_rule_survives_the_trip() {
        for rule in [
            "tcp 443 0.0.0.0/0",
            "udp 0-65535 2001:db8::/48",
            "all all sg-0a1",
            "icmp all pl-1",
            "icmp 8--1 10.0.0.0/8",
            "icmpv6 all ::/0",
            "50 all 10.0.0.1/32",
        ] {
            assert_eq!(to_rules(&json!([to_permission(rule).unwrap()])).unwrap(), [rule]);
        }
    }

    #[test]
    fn grouped_and_respelt_rules_read_as_ours() {
        let permissions = json!([{
            "IpProtocol": "58", "FromPort": -1, "ToPort": -1,
            "Ipv6Ranges": [{ "CidrIpv6": "2001:0DB8:0::/48", "Description": "x" }, { "CidrIpv6": "::0/0" }],
        }]);
        assert_eq!(
            to_rules(&permissions).unwrap(),
            ["icmpv6 all 2001:db8::/48", "icmpv6 all ::/0"]
        );
    }
}
