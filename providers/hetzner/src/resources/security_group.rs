//! `SecurityGroup`: a firewall.

use std::time::Duration;

use kyku::config::Untyped;
use kyku::provider::{
    ApiResult, Create, Key, Kind, List, Object, Part, Parts, Read, Reset, Sent, Step, Target,
    Update, async_trait,
};
use kyku::resources::{Cidr, ExistingSecurityGroup, Rule, SecurityGroup};
use kyku::{Error, Json, Result, Supports, Value, value};
use kyku_http::rest::{Cloud, Envelope, Rest, items, missing, plain, set, text, unknown_route};
use kyku_http::{Path, decode};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::rules::{self, Direction, NativeRule};
use super::{LABELS, NAME, NUMBER, SETTINGS, SETTLE, free_name, observed, refuse};
use crate::api::{Call, Hcloud};
use crate::{Hetzner, HetznerSecurityGroupCustomConfig, labels};

const MOST_RULES: usize = 50;

/// One direction's share of the request's `rules`, kept apart so that the plan can name the field.
const fn rules_key(field: &'static str) -> Key {
    Key::new(field)
        .field(field)
        .updates("rules")
        .sent(Sent::Never)
        .canonical(rules::meaning)
        .list(List::Set)
}

pub(super) static FIREWALL: Kind = Kind::new("firewall")
    .keys(&[
        NAME,
        LABELS,
        rules_key("ingress"),
        rules_key("egress"),
        Key::new("apply_to")
            .updates("apply_to")
            .reset(Reset::To("[]"))
            .read(Read::Always)
            .list(List::Set),
    ])
    .attributes(&[NUMBER])
    .identity(&["name"])
    .held_while_used()
    .timeout(Duration::from_secs(5 * 60))
    .settle(SETTLE);

impl Supports<SecurityGroup> for Hetzner {
    type CustomConfig = HetznerSecurityGroupCustomConfig;

    fn lower(&self, group: &SecurityGroup, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            group.egress.as_ref().is_some_and(Vec::is_empty),
            "egress: []",
            "allow at least one thing: with no outbound rule, Hetzner lets everything out",
        );
        let egress = group.egress.as_deref().unwrap_or_default();
        let mut count = 0;
        let mut lower = |rules: &[Rule], direction| -> Result<Value> {
            let known = group.network.declared().map_or_else(|| "".into(), |vpc| vpc.cidr.clone());
            count += rules::lower(rules, direction, &known)?.len();
            // The range of a network that was looked up is known only when planning.
            let rules = rules.to_vec();
            let checked = move |range: String| rules::lower(&rules, direction, &Cidr::from(range));
            Ok(group.network.cidr().try_map(checked))
        };
        let body = value!({
            "name": free_name(parts),
            "labels": labels::declared(parts),
            "ingress": lower(&group.ingress, Direction::In)?,
            "egress": lower(egress, Direction::Out)?,
        });
        if count > MOST_RULES {
            return Err(Error::new(format!(
                "this takes {count} rules, and a Hetzner firewall holds {MOST_RULES}"
            ))
            .help("split the group in two; a rule for \"all\" protocols counts as five"));
        }
        let firewall = parts.main(Part::new(&FIREWALL, body));
        parts.output(NUMBER.name, firewall.attribute(NUMBER.name));
        Ok(())
    }
}

impl Supports<ExistingSecurityGroup> for Hetzner {
    type CustomConfig = Untyped;

    fn lower(&self, group: &ExistingSecurityGroup, parts: &mut Parts<'_>) -> Result<()> {
        let firewall = parts.main(Part::lookup(&FIREWALL, group.query("id", "name")?));
        parts.output(NUMBER.name, firewall.attribute(NUMBER.name));
        Ok(())
    }
}

pub(super) struct Firewalls;

#[derive(Deserialize)]
struct Firewall {
    rules: Vec<NativeRule>,
    applied_to: Vec<Applied>,
}

#[derive(Deserialize)]
struct Applied {
    label_selector: Option<Selector>,
}

#[derive(Serialize, Deserialize)]
struct Selector {
    selector: String,
}

fn all_rules(config: &Json) -> Json {
    [items(config, "ingress"), items(config, "egress")].concat().into()
}

#[async_trait]
impl Rest<Hcloud> for Firewalls {
    fn kind(&self) -> &'static Kind {
        &FIREWALL
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("firewall", "firewalls")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("firewalls"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let Firewall { rules, applied_to } = decode(item)?;
        let (ingress, egress): (Vec<_>, Vec<_>) =
            rules.into_iter().partition(|rule| rule.direction == Direction::In);
        // Single servers are the business of each `Vm`.
        let selectors = applied_to.into_iter().filter_map(|applied| applied.label_selector);
        let apply_to: Json =
            selectors.map(|it| json!({ "type": "label_selector", "label_selector": it })).collect();
        observed(item, json!({ "ingress": ingress, "egress": egress, "apply_to": apply_to }))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    fn create_body(&self, cloud: &Hcloud, create: &Create<'_>) -> ApiResult<Json> {
        let mut body = create.body.clone();
        set(&mut body, "rules", all_rules(create.config));
        cloud.put_mark(&mut body, create.mark);
        Ok(body)
    }

    async fn find(&self, cloud: &Hcloud, config: &Json) -> ApiResult<Option<Object>> {
        plain::existing(self, cloud, config).await
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let (path, declared) = (self.path(cloud, &update.target)?, update.target.config);
        match update.route {
            SETTINGS => cloud.put_settings(path, update).await,
            "rules" => {
                cloud
                    .act(path.join("actions/set_rules"), json!({ "rules": all_rules(declared) }))
                    .await
            }
            "apply_to" => {
                let wanted = items(declared, "apply_to");
                let present = items(&update.observed.config, "apply_to");
                let applies = missing(wanted, present).map(|target| apply(path.clone(), target));
                let removes = missing(present, wanted).map(|target| remove(path.clone(), target));
                cloud.act_in_turn(applies.chain(removes).collect()).await
            }
            _ => Err(unknown_route(update)),
        }
    }

    /// A selector keeps a firewall in use, so the declared ones go first.
    async fn delete(
        &self,
        cloud: &Hcloud,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        let present = items(&observed.config, "apply_to");
        let Some(ours) = items(target.config, "apply_to").iter().find(|it| present.contains(it))
        else {
            return plain::delete(self, cloud, target).await;
        };
        let (path, body) = remove(self.path(cloud, target)?, ours);
        let reply: Json = cloud.client().post(path, &body).await?;
        Ok(Step::Again(cloud.operation(&reply)?))
    }
}

pub(super) fn apply(firewall: Path, target: &Json) -> Call {
    (firewall.join("actions/apply_to_resources"), json!({ "apply_to": [target] }))
}

pub(super) fn remove(firewall: Path, target: &Json) -> Call {
    (firewall.join("actions/remove_from_resources"), json!({ "remove_from": [target] }))
}
