//! The lifecycle of an instance's keys.

use kyku::Json;
use kyku::provider::decide::{grows_only, if_stopped};
use kyku::provider::{
    Attribute, Change, Key, Kind, List, Object, Read, Removal, Reset, Sample, Sent, Stopping,
    Verdict,
};

use super::NAME_TAG;
use crate::kinds::{ARN, REGION, SETTLE, unprotected};
use crate::tags::TAGS;

const fn needs_a_stop(key: &'static str) -> Key {
    Key::new(key)
        .replaces()
        .note("AWS changes this only on a stopped instance, and Kyku stops one only to resize it")
}

const fn attribute(key: &'static str, default: &'static str) -> Key {
    Key::new(key).updates("attributes").read(Read::Directly).reset(Reset::To(default))
}

pub(crate) static INSTANCE: Kind = Kind::new("instance")
    .keys(&[
        REGION,
        TAGS,
        NAME_TAG,
        Key::new("SubnetId").field("network").replaces(),
        Key::new("AssociatePublicIpAddress").field("public").replaces().read(Read::Never),
        Key::new("ImageId").field("image").replaces().satisfied_by(is_portable_image),
        Key::new("KeyName").field("ssh_keys").replaces(),
        needs_a_stop("UserData").field("user_data").read(Read::Directly),
        Key::new("InstanceType").field("instance_type").decided("type", resizes_if_stopped),
        Stopping::ALLOW_STOP,
        Key::new("SecurityGroupIds").field("security_groups").updates("groups").list(List::Set),
        Key::new("IamInstanceProfile").field("identity").updates("profile"),
        Key::new("RootVolumeSize")
            .field("disk_gb")
            .decided("disk", grows_only)
            .one_way()
            .reset(Reset::Impossible)
            .read(Read::Directly),
        Key::new("VolumeIds")
            .field("volumes")
            .updates("volumes")
            .sent(Sent::AfterCreate)
            .read(Read::Directly)
            .list(List::Set),
        // The defaults of `HttpTokens` and the hop limit depend on the image and the account.
        Key::new("MetadataOptions").updates("metadata").not_secret(),
        Key::new("MetadataOptions.HttpEndpoint").reset(Reset::To(r#""enabled""#)),
        Key::new("MetadataOptions.HttpProtocolIpv6").reset(Reset::To(r#""disabled""#)),
        Key::new("MetadataOptions.InstanceMetadataTags").reset(Reset::To(r#""disabled""#)),
        Key::new("Monitoring").updates("monitoring").reset(Reset::Omit),
        Key::new("MaintenanceOptions").updates("maintenance").reset(Reset::Omit),
        Key::new("CreditSpecification").updates("credits").read(Read::Directly),
        attribute("DisableApiTermination", "false"),
        attribute("DisableApiStop", "false"),
        attribute("InstanceInitiatedShutdownBehavior", r#""stop""#),
        needs_a_stop("EbsOptimized"),
        needs_a_stop("CpuOptions"),
        needs_a_stop("Placement"),
        needs_a_stop("CapacityReservationSpecification"),
        needs_a_stop("KernelId"),
        needs_a_stop("RamdiskId"),
        // A describe lists attached volumes under this name, in another shape.
        Key::new("BlockDeviceMappings").read(Read::Never),
    ])
    .attributes(&[
        ARN,
        // An instance that is stopped and started gets another.
        Attribute::new("public_ip", Sample::Ip).changes_with(&["InstanceType"]),
        Attribute::new("private_ip", Sample::Ip),
        Attribute::new("image_id", Sample::Text),
    ])
    .scope(&["Region"])
    .stops_for(&["type"], is_stopped)
    .before_delete(may_be_terminated)
    .settle(SETTLE);

/// A portable name is resolved once, at launch, so a newer image is no drift.
fn is_portable_image(declared: &Json, _observed: &Json) -> bool {
    declared.as_str().is_some_and(|image| !image.starts_with("ami-"))
}

fn is_stopped(instance: &Object) -> bool {
    instance.facts["State"]["Name"] == "stopped"
}

fn resizes_if_stopped(change: &Change<'_>) -> Verdict {
    if_stopped(change, is_stopped(change.observed), "the instance is stopped, and stays so")
}

fn may_be_terminated(removal: &Removal<'_>) -> kyku::Result<()> {
    unprotected(removal.observed, "DisableApiTermination")
}
