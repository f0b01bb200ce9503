//! Launching, reading and changing instances.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kyku::provider::{
    ApiError, ApiResult, Create, Health, Kind, Object, Proposal, Step, Stopping, Update,
    async_trait,
};
use kyku::{Error, Json};
use serde::Deserialize;
use serde_json::json;

use super::group::Groups;
use super::instance::INSTANCE;
use super::{
    Calls, Ec2, Particulars, amended, filter, image, instance_checks, instance_type, volume,
};
use crate::catalog;
use crate::json::{column, items, missing_from, only, text_at, texts, typed, with};
use crate::kinds::{Driver, cannot};
use crate::session::Session;
use crate::wire::tables::ec2::*;

/// The keys that `ModifyInstanceAttribute` sets, and their names in `DescribeInstanceAttribute`.
const ATTRIBUTES: [(&str, &str); 3] = [
    ("DisableApiTermination", "disableApiTermination"),
    ("DisableApiStop", "disableApiStop"),
    ("InstanceInitiatedShutdownBehavior", "instanceInitiatedShutdownBehavior"),
];

/// The keys that AWS wants on the network interface once the request has one.
const INTERFACE: [&str; 5] = [
    "SubnetId",
    "AssociatePublicIpAddress",
    "PrivateIpAddress",
    "Ipv6AddressCount",
    "Ipv6Addresses",
];

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Instance {
    state: State,
    public_ip_address: Option<String>,
    private_ip_address: Option<String>,
    image_id: String,
    root_device_name: String,
    block_device_mappings: Vec<Device>,
    security_groups: Vec<Group>,
    iam_instance_profile: Option<Profile>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct State {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Device {
    device_name: String,
    #[serde(default)]
    ebs: Attachment,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Attachment {
    volume_id: String,
    status: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Group {
    group_id: String,
    group_name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Profile {
    arn: String,
}

impl Instance {
    fn root_volume(&self) -> Option<&str> {
        let mut devices = self.block_device_mappings.iter();
        Some(&devices.find(|device| device.device_name == self.root_device_name)?.ebs.volume_id)
    }

    fn attachment(&self, volume: &str) -> Option<&Attachment> {
        let mut attachments = self.block_device_mappings.iter().map(|device| &device.ebs);
        attachments.find(|each| each.volume_id == volume && each.status != "detached")
    }

    /// The names that AWS suggests for data volumes. `sdf` and `xvdf` are one place.
    fn free_devices(&self) -> impl Iterator<Item = String> {
        let is_free = |letter: &char| {
            let names = [format!("sd{letter}"), format!("xvd{letter}")];
            let mut devices = self.block_device_mappings.iter();
            !devices.any(|device| names.iter().any(|name| device.device_name.ends_with(name)))
        };
        ('f'..='z').filter(is_free).map(|letter| format!("/dev/sd{letter}"))
    }
}

pub(super) struct Instances;

#[async_trait]
impl Particulars for Instances {
    fn kind(&self) -> &'static Kind {
        &INSTANCE
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "instance",
            id: "InstanceId",
            create: &RUN_INSTANCES,
            created: "/Instances/0/InstanceId",
            describe: &DESCRIBE_INSTANCES,
            list: "Reservations",
            page_size: Some(1000),
            delete: &TERMINATE_INSTANCES,
        }
    }

    fn observe(&self, mut object: Object) -> ApiResult<Option<Object>> {
        let instance: Instance = typed(&object.config)?;
        let health = match instance.state.name.as_str() {
            "terminated" => return Ok(None),
            "running" | "stopped" => Health::Ready,
            state => Health::Pending(state.to_owned()),
        };
        // A stopped instance has no public address, and its last one stays in state.
        let addresses = [
            ("public_ip", instance.public_ip_address),
            ("private_ip", instance.private_ip_address),
        ];
        for (name, address) in addresses {
            object.attributes.extend(address.map(|address| (name.to_owned(), address.into())));
        }
        // An instance with no group gets the network's default one.
        let mut groups = instance.security_groups;
        if matches!(groups.as_slice(), [only] if only.group_name == "default") {
            groups.clear();
        }
        let profile =
            instance.iam_instance_profile.as_ref().and_then(|it| it.arn.rsplit('/').next());
        let monitoring = object.config["Monitoring"]["State"].as_str();
        let settings = json!({
            "SecurityGroupIds": groups.iter().map(|group| &group.group_id).collect::<Vec<_>>(),
            "IamInstanceProfile": profile.map(|name| json!({ "Name": name })),
            "Monitoring": { "Enabled": matches!(monitoring, Some("enabled" | "pending")) },
        });
        let facts = object.config.clone();
        let object = amended(object, settings).health(health).facts(facts);
        Ok(Some(object.attribute("image_id", instance.image_id)))
    }

    async fn complete(
        &self,
        aws: &Session,
        mut object: Object,
        config: &Json,
    ) -> ApiResult<Object> {
        let instance: Instance = typed(&object.facts)?;
        if matches!(instance.state.name.as_str(), "pending" | "shutting-down") {
            return Ok(object);
        }
        let mut found = serde_json::Map::new();
        for (key, attribute) in ATTRIBUTES.into_iter().chain([("UserData", "userData")]) {
            if config.get(key).is_some() {
                let input = json!({ "InstanceId": object.id, "Attribute": attribute });
                let value = &aws.call(&DESCRIBE_INSTANCE_ATTRIBUTE, input).await?[key]["Value"];
                found.insert(
                    key.to_owned(),
                    if key == "UserData" { decoded(value)? } else { value.clone() },
                );
            }
        }
        if config.get("CreditSpecification").is_some() {
            let input = json!({ "InstanceIds": [object.id] });
            let reply = aws.call(&DESCRIBE_INSTANCE_CREDIT_SPECIFICATIONS, input).await?;
            let credits = reply["InstanceCreditSpecifications"][0].clone();
            found.insert("CreditSpecification".to_owned(), credits);
        }
        if let (Some(_), Some(root)) = (config.get("RootVolumeSize"), instance.root_volume()) {
            let reply = aws.call(&DESCRIBE_VOLUMES, json!({ "VolumeIds": [root] })).await?;
            found.insert("RootVolumeSize".to_owned(), reply["Volumes"][0]["Size"].clone());
        }
        // Volumes that something else attached, such as a cluster's storage driver, are left alone.
        let mut attached = texts(&config["VolumeIds"]);
        attached.retain(|volume| instance.attachment(volume).is_some());
        found.insert("VolumeIds".to_owned(), attached.into());
        if instance.block_device_mappings.iter().any(|device| device.ebs.status == "attaching") {
            object = object.health(Health::Pending("attaching a volume".to_owned()));
        }
        Ok(amended(object, found.into()))
    }

    async fn objection(&self, aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        instance_checks::objection(aws, proposal).await
    }

    async fn request(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Json> {
        let body = create.body;
        if body.get("KeyName").is_some()
            && let Some(error) = instance_checks::key_is_elsewhere(aws)
        {
            return Err(error.into());
        }
        // The id of an AMI needs no help from the type to be found.
        let name = text_at(body, "/ImageId")?;
        let architectures = match catalog::image(name) {
            Some(_) => instance_type::architectures(aws, text_at(body, "/InstanceType")?).await??,
            None => Vec::new(),
        };
        let image = image::resolve(aws, name, &architectures).await??;
        let interface = with(
            &only(body, |key| INTERFACE.contains(&key)),
            json!({ "DeviceIndex": 0, "Groups": body["SecurityGroupIds"] }),
        );
        Ok(with(
            &only(body, |key| !INTERFACE.contains(&key)),
            json!({
                "MinCount": 1,
                "MaxCount": 1,
                "ImageId": image.image_id,
                "NetworkInterfaces": [interface],
                "BlockDeviceMappings": devices(body, image.root_device_name.as_deref()),
                "UserData": body["UserData"].as_str().map(|text| STANDARD.encode(text)),
                "SecurityGroupIds": null,
                "RootVolumeSize": null,
            }),
        ))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let (id, config, observed) = (update.target.id, update.target.config, update.observed);
        let on_instance = |input: Json| with(&input, json!({ "InstanceId": id }));
        let (operation, input) = match update.route {
            "type" => {
                let input = json!({ "InstanceType": { "Value": config["InstanceType"] } });
                (&MODIFY_INSTANCE_ATTRIBUTE, on_instance(input))
            }
            Stopping::STOP => (&STOP_INSTANCES, json!({ "InstanceIds": [id] })),
            Stopping::START => (&START_INSTANCES, json!({ "InstanceIds": [id] })),
            "groups" => {
                let input = json!({ "Groups": groups(aws, update).await? });
                (&MODIFY_INSTANCE_ATTRIBUTE, on_instance(input))
            }
            "metadata" => {
                let current = with(&observed.config["MetadataOptions"], json!({ "State": null }));
                let options = with(&current, config["MetadataOptions"].clone());
                (&MODIFY_INSTANCE_METADATA_OPTIONS, on_instance(options))
            }
            "maintenance" => {
                let options = with(
                    &json!({ "AutoRecovery": "default" }),
                    config["MaintenanceOptions"].clone(),
                );
                (&MODIFY_INSTANCE_MAINTENANCE_OPTIONS, on_instance(options))
            }
            "monitoring" if config["Monitoring"]["Enabled"] == true => {
                (&MONITOR_INSTANCES, json!({ "InstanceIds": [id] }))
            }
            "monitoring" => (&UNMONITOR_INSTANCES, json!({ "InstanceIds": [id] })),
            "credits" => {
                return set_credits(aws, on_instance(config["CreditSpecification"].clone())).await;
            }
            "attributes" => return set_attributes(aws, update).await,
            "profile" => return set_profile(aws, update).await,
            "volumes" => return set_volumes(aws, update).await,
            "disk" => {
                let instance: Instance = typed(&observed.facts)?;
                let root = instance
                    .root_volume()
                    .ok_or_else(|| cannot(&INSTANCE, "given a larger local disk"))?;
                return volume::modify(aws, root, &json!({ "Size": config["RootVolumeSize"] }))
                    .await;
            }
            route => return Err(cannot(&INSTANCE, &format!("updated by `{route}`"))),
        };
        aws.call(operation, input).await?;
        Ok(Step::Settling)
    }
}

fn decoded(user_data: &Json) -> ApiResult<Json> {
    let bytes = STANDARD.decode(user_data.as_str().unwrap_or_default())?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// The declared mappings, with `disk_gb` in that of the root device.
fn devices(body: &Json, root: Option<&str>) -> Vec<Json> {
    let mut devices = items(&body["BlockDeviceMappings"]).to_vec();
    if let Some(size) = body.get("RootVolumeSize") {
        let declared = devices.iter().position(|device| device["DeviceName"].as_str() == root);
        let device = declared.map(|position| devices.remove(position)).unwrap_or_default();
        // Nothing tracks a root disk, so unless the user says otherwise it goes with its instance.
        let goes_too = device["Ebs"]["DeleteOnTermination"] != false;
        let disk =
            with(&device["Ebs"], json!({ "VolumeSize": size, "DeleteOnTermination": goes_too }));
        devices.insert(0, with(&device, json!({ "DeviceName": root, "Ebs": disk })));
    }
    devices
}

/// An instance cannot be without a group, so none means the network's default.
async fn groups(aws: &Session, update: &Update<'_>) -> ApiResult<Json> {
    let declared = &update.target.config["SecurityGroupIds"];
    if !items(declared).is_empty() {
        return Ok(declared.clone());
    }
    let query = json!({ "VpcId": update.observed.config["VpcId"], "GroupName": "default" });
    Ok(Ec2(&Groups).find(aws, &query).await?.into_iter().map(|group| group.id).collect())
}

async fn set_attributes(aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
    for (key, _) in ATTRIBUTES.into_iter().filter(|(key, _)| update.changes(key)) {
        let value = json!({ "Value": update.target.config[key] });
        aws.call(&MODIFY_INSTANCE_ATTRIBUTE, json!({ "InstanceId": update.target.id, key: value }))
            .await?;
    }
    Ok(Step::Settling)
}

/// This call reports a refusal inside a successful reply.
async fn set_credits(aws: &Session, credits: Json) -> ApiResult<Step> {
    let input = json!({ "InstanceCreditSpecifications": [credits] });
    let reply = aws.call(&MODIFY_INSTANCE_CREDIT_SPECIFICATION, input).await?;
    let error = &reply["UnsuccessfulInstanceCreditSpecifications"][0]["Error"];
    match (error["Code"].as_str(), error["Message"].as_str().unwrap_or_default()) {
        (Some(code), message) => Err(ApiError::fatal(format!(
            "ModifyInstanceCreditSpecification failed: {code}: {message}"
        ))),
        (None, _) => Ok(Step::Settling),
    }
}

async fn set_profile(aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
    let id = update.target.id;
    let filters = [filter("instance-id", &id.into()), filter("state", &"associated".into())];
    let reply = aws
        .call(&DESCRIBE_IAM_INSTANCE_PROFILE_ASSOCIATIONS, json!({ "Filters": filters }))
        .await?;
    let associations = column(&reply["IamInstanceProfileAssociations"], "AssociationId");
    let profile =
        update.target.config.get("IamInstanceProfile").filter(|it| it.get("Name").is_some());
    let (operation, input) = match (associations.get(0), profile) {
        (None, None) => return Ok(Step::Settling),
        (None, Some(_)) => (&ASSOCIATE_IAM_INSTANCE_PROFILE, json!({ "InstanceId": id })),
        (Some(old), None) => (&DISASSOCIATE_IAM_INSTANCE_PROFILE, json!({ "AssociationId": old })),
        (Some(old), Some(_)) => {
            (&REPLACE_IAM_INSTANCE_PROFILE_ASSOCIATION, json!({ "AssociationId": old }))
        }
    };
    aws.call(operation, with(&input, json!({ "IamInstanceProfile": profile }))).await?;
    Ok(Step::Settling)
}

async fn set_volumes(aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
    let (id, wanted) = (update.target.id, &update.target.config["VolumeIds"]);
    let instance: Instance = typed(&update.observed.facts)?;
    for volume in missing_from(&update.previous["VolumeIds"], wanted) {
        if instance
            .attachment(volume)
            .is_some_and(|it| it.status != "detaching" && it.status != "busy")
        {
            aws.if_found(&DETACH_VOLUME, json!({ "InstanceId": id, "VolumeId": volume })).await?;
        }
    }
    let mut devices = instance.free_devices();
    for volume in texts(wanted).into_iter().filter(|volume| instance.attachment(volume).is_none()) {
        let device = devices.next().ok_or_else(|| {
            ApiError::fatal("the instance has no free device name").help("attach fewer volumes")
        })?;
        aws.call(&ATTACH_VOLUME, json!({ "InstanceId": id, "VolumeId": volume, "Device": device }))
            .await?;
    }
    Ok(Step::Settling)
}
