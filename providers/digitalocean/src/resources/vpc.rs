//! `Vpc`. Its mark is at the end of its description.

use kyku::config::Untyped;
use kyku::provider::{
    ApiError, ApiResult, Attribute, Checked, Create, Created, Key, Kind, Mark, Object, Part, Parts,
    Proposal, Removal, Reset, Sample, Sent, Step, Target, Update, async_trait, decide, forms,
};
use kyku::resources::{Cidr, ExistingVpc, Vpc};
use kyku::{Error, Json, Result, Supports, Value, value};
use kyku_http::rest::{
    Envelope, Rest, Unfit, checked, is_foreign, pick, plain, set, text, unknown_route,
};
use kyku_http::{Method, Path};
use serde_json::json;

use super::{NAME, SETTINGS, SETTLE, host_name, observed, refuse};
use crate::api::Ocean;
use crate::catalog::REGIONS;
use crate::{Digitalocean, DigitaloceanVpcCustomConfig, offers};

/// What the mark leaves of 255 characters.
const MOST_DESCRIPTION: usize = 154;
const UNDELETABLE: &str = "a region's default VPC cannot be deleted";

pub(super) static VPC: Kind = Kind::new("vpc")
    .keys(&[
        NAME,
        Key::new("region").field("region").replaces(),
        Key::new("ip_range").field("cidr").replaces().canonical(forms::cidr),
        Key::new("description").updates(SETTINGS).reset(Reset::To("\"\"")),
        Key::new("default")
            .decided("default", decide::one_way_on)
            .one_way()
            .sent(Sent::AfterCreate)
            .note(UNDELETABLE),
    ])
    .attributes(&[Attribute::new("cidr", Sample::Copy("ip_range"))])
    .identity(&["name"])
    .before_delete(is_not_default)
    .settle(SETTLE);

impl Supports<Vpc> for Digitalocean {
    type CustomConfig = DigitaloceanVpcCustomConfig;

    fn lower(&self, vpc: &Vpc, parts: &mut Parts<'_>) -> Result<()> {
        refuse(parts, vpc.nat, "nat", "remove it, and route through a Droplet");
        let (_, prefix) = vpc.cidr.parse()?;
        let rule = "use a range from /28 to /16 inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16";
        refuse(parts, !(16..=28).contains(&prefix) || !vpc.cidr.is_private(), "cidr", rule);
        let native = parts.custom_config();
        let is_long = native
            .get("description")
            .and_then(Value::as_str)
            .is_some_and(|text| text.chars().count() > MOST_DESCRIPTION);
        refuse(
            parts,
            is_long,
            "description",
            "use up to 154 characters: Kyku's ownership mark takes the rest",
        );
        if matches!(native.get("default"), Some(Value::Bool(true))) {
            parts.warn(
                Error::new(format!("`destroy` will not remove this VPC: {UNDELETABLE}"))
                    .help("make another VPC the default first, or add `retain: true`"),
            );
        }
        let body = value!({ "name": host_name(parts, 1), "region": REGIONS.pinned(&vpc.region)?, "ip_range": vpc.cidr });
        let vpc = parts.main(Part::new(&VPC, body));
        parts.output("cidr", vpc.attribute("cidr"));
        Ok(())
    }
}

impl Supports<ExistingVpc> for Digitalocean {
    type CustomConfig = Untyped;

    fn lower(&self, vpc: &ExistingVpc, parts: &mut Parts<'_>) -> Result<()> {
        let mut query = vpc.query("id", "name")?;
        query.insert("in_region", REGIONS.resolve(&vpc.region)?);
        let vpc = parts.main(Part::lookup(&VPC, query));
        parts.output("cidr", vpc.attribute("cidr"));
        Ok(())
    }
}

fn is_not_default(removal: &Removal<'_>) -> Result<()> {
    if removal.observed.config.get("default") == Some(&Json::Bool(true)) {
        return Err(Error::new(UNDELETABLE).help(
            "make another VPC of the region the default, or keep this one with `retain: true`",
        ));
    }
    Ok(())
}

fn described(config: &Json, mark: &Mark) -> Json {
    mark.describe(&text(config, "description").unwrap_or_default()).into()
}

/// The region must exist, and no two ranges of a team may overlap, whatever their regions.
async fn check_place(cloud: &Ocean, proposal: &Proposal<'_>) -> Result<(), Unfit> {
    offers::check_region(cloud, proposal).await?;
    let Some(range) = proposal.sends("ip_range").and_then(Json::as_str).map(Cidr::from) else {
        return Ok(());
    };
    let all = plain::all(&Vpcs, cloud, Vpcs.collection(cloud, proposal.config)?).await?;
    for other in all.iter().filter(|other| is_foreign(other, proposal)) {
        let theirs = Cidr::from(text(&other.config, "ip_range")?);
        if range.contains(&theirs) || theirs.contains(&range) {
            let name = text(&other.config, "name")?;
            let error = Error::new(format!("{range} overlaps {theirs}, of the VPC {name:?}"));
            return Err(error.help("choose a range that no VPC of the team has").into());
        }
    }
    Ok(())
}

pub(super) struct Vpcs;

#[async_trait]
impl Rest<Ocean> for Vpcs {
    fn kind(&self) -> &'static Kind {
        &VPC
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("vpc", "vpcs")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("vpcs"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        let description = text(item, "description").unwrap_or_default();
        let (description, mark) = Mark::from_description(&description);
        Ok(observed(item, json!({ "description": description }))?
            .attribute("cidr", text(item, "ip_range")?)
            .mark(mark))
    }

    fn create_body(&self, _: &Ocean, create: &Create<'_>) -> ApiResult<Json> {
        let mut body = create.body.clone();
        set(&mut body, "description", described(create.config, create.mark));
        Ok(body)
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        let found = plain::existing(self, cloud, config).await?;
        if let (Some(vpc), Some(region)) = (&found, config.get("in_region"))
            && vpc.config.get("region") != Some(region)
        {
            let message = format!("the VPC {} is in {}", vpc.id, text(&vpc.config, "region")?);
            return Err(ApiError::fatal(message).help("give that as its `region`"));
        }
        Ok(found)
    }

    async fn check(&self, cloud: &Ocean, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(check_place(cloud, proposal).await)
    }

    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        let _turn = cloud.vpc_creates.lock().await;
        plain::create(self, cloud, create).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        let declared = update.target.config;
        let mut body = pick(declared, &[if update.route == SETTINGS { "name" } else { "default" }]);
        match update.route {
            SETTINGS if update.changes("description") => {
                set(&mut body, "description", described(declared, update.mark))
            }
            SETTINGS | "default" => {}
            _ => return Err(unknown_route(update)),
        }
        cloud.change(Method::PATCH, self.path(cloud, &update.target)?, &body).await
    }

    async fn mark(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
        mark: &Mark,
    ) -> ApiResult<Step> {
        let body = json!({ "description": described(&observed.config, mark) });
        cloud.change(Method::PATCH, self.path(cloud, target)?, &body).await
    }
}
