//! Random inputs, each made twice over: as the SDK's types, and as JSON.

use std::collections::HashMap;

use aws_sdk_ec2::types as ec2;
use aws_sdk_eks::types as eks;
use aws_sdk_elasticloadbalancingv2::types as elb;
use aws_sdk_rds::types as rds;
use aws_sdk_route53::types as route53;
use aws_sdk_s3::types as s3;
use aws_smithy_types::Blob;
use aws_smithy_types::error::operation::BuildError;
use fastrand::Rng;
use kyku::Json;

const PLAIN: &str = "abcxyz019";
/// All that some protocol has to escape.
const AWKWARD: &str = "aZ0 &=+%/?#.~*<>\"'\\\n\r\té\u{85}\u{2028}😀";

pub(super) struct Inputs {
    pub random: Rng,
    is_camel_case: bool,
    alphabet: &'static str,
}

impl Inputs {
    pub fn pascal_case(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), is_camel_case: false, alphabet: AWKWARD }
    }

    pub fn camel_case(seed: u64) -> Self {
        Self { is_camel_case: true, ..Self::pascal_case(seed) }
    }

    /// For members that go in headers.
    pub fn plain_text(seed: u64) -> Self {
        Self { alphabet: PLAIN, ..Self::pascal_case(seed) }
    }

    fn text(&mut self, alphabet: &str, least: usize) -> String {
        let alphabet: Vec<_> = alphabet.chars().collect();
        (0..self.random.usize(least..9))
            .map(|_| alphabet[self.random.usize(..alphabet.len())])
            .collect()
    }

    /// A value for `setter`, which `json` gets under `name`, or else the name that the setter spells.
    pub fn member<T: Input>(&mut self, json: &mut Json, setter: &str, name: &[&str]) -> T {
        let words = setter.split('_').skip(1).enumerate().map(|(position, word)| match position {
            0 if self.is_camel_case => word.to_owned(),
            _ => word[..1].to_uppercase() + &word[1..],
        });
        let name = name.first().map_or_else(|| words.collect(), ToString::to_string);
        let (value, same) = T::make(self, &name);
        json[name] = same;
        value
    }
}

/// Calls some of a builder's setters, and gives it back with the same input as JSON.
macro_rules! fill {
    ($inputs:ident, $builder:expr; $($setter:ident $(= $name:literal)?),*; $(always $($needed:ident),*)?) => {{
        let (mut builder, mut json) = ($builder, serde_json::json!({}));
        $(if $inputs.random.u8(..4) > 0 {
            builder = builder.$setter(Some($inputs.member(&mut json, stringify!($setter), &[$($name)?])));
        })*
        $($(builder = builder.$needed(Some($inputs.member(&mut json, stringify!($needed), &[])));)*)?
        (builder, json)
    }};
}
pub(super) use fill;

pub(super) trait Input: Sized {
    /// A value for the member `name`.
    fn make(inputs: &mut Inputs, name: &str) -> (Self, Json);
}

fn twice<T: Clone + Into<Json>>(value: T) -> (T, Json) {
    (value.clone(), value.into())
}

impl Input for String {
    fn make(inputs: &mut Inputs, name: &str) -> (Self, Json) {
        // The SDK refuses other text in these before it builds a request.
        twice(match name {
            "Bucket" | "HostedZoneId" => inputs.text(PLAIN, 3),
            "clusterName" | "name" | "updateId" => inputs.text(inputs.alphabet, 1),
            _ => inputs.text(inputs.alphabet, 0),
        })
    }
}

impl Input for bool {
    fn make(inputs: &mut Inputs, _: &str) -> (Self, Json) {
        twice(inputs.random.bool())
    }
}

impl Input for i32 {
    fn make(inputs: &mut Inputs, _: &str) -> (Self, Json) {
        twice(inputs.random.i32(..) >> inputs.random.u8(..32))
    }
}

impl Input for i64 {
    fn make(inputs: &mut Inputs, _: &str) -> (Self, Json) {
        twice(inputs.random.i64(..) >> inputs.random.u8(..64))
    }
}

impl Input for Blob {
    fn make(inputs: &mut Inputs, name: &str) -> (Self, Json) {
        let (text, json) = String::make(inputs, name);
        (Blob::new(text), json)
    }
}

impl<T: Input> Input for Vec<T> {
    fn make(inputs: &mut Inputs, name: &str) -> (Self, Json) {
        let (items, json): (_, Vec<_>) =
            (0..inputs.random.u8(..4)).map(|_| T::make(inputs, name)).unzip();
        (items, json.into())
    }
}

/// The SDK numbers a map's entries in no fixed order, so there is one.
impl Input for HashMap<String, String> {
    fn make(inputs: &mut Inputs, name: &str) -> (Self, Json) {
        let ((key, _), (value, json)) = (String::make(inputs, name), String::make(inputs, name));
        (Self::from([(key.clone(), value)]), serde_json::json!({ key: json }))
    }
}

macro_rules! choices {
    ($($type:ty),*) => {$(
        impl Input for $type {
            fn make(inputs: &mut Inputs, _: &str) -> (Self, Json) {
                let value = *inputs.random.choice(Self::values()).unwrap();
                (value.into(), value.into())
            }
        }
    )*};
}

choices!(
    ec2::HostnameType,
    ec2::HttpTokensState,
    ec2::InstanceAutoRecoveryState,
    ec2::InstanceMetadataEndpointState,
    ec2::InstanceMetadataTagsState,
    ec2::InstanceType,
    ec2::ResourceType,
    ec2::ShutdownBehavior,
    ec2::Tenancy,
    ec2::VolumeType,
    eks::CapacityTypes,
    eks::TaintEffect,
    elb::ActionTypeEnum,
    elb::ProtocolEnum,
    route53::ChangeAction,
    route53::ResourceRecordSetFailover,
    route53::RrType,
    s3::BucketCannedAcl,
    s3::BucketLocationConstraint,
    s3::ObjectOwnership
);

/// What a builder gives: the structure, or an error if a required member was left out.
trait Built<T> {
    fn built(self) -> Option<T>;
}

impl<T: Input> Built<T> for T {
    fn built(self) -> Option<T> {
        Some(self)
    }
}

impl<T: Input> Built<T> for Result<T, BuildError> {
    fn built(self) -> Option<T> {
        self.ok()
    }
}

macro_rules! structures {
    ($($type:ty { $($members:tt)* })*) => {$(
        impl Input for $type {
            fn make(inputs: &mut Inputs, _: &str) -> (Self, Json) {
                loop {
                    let (builder, json) = fill!(inputs, Self::builder(); $($members)*);
                    if let Some(value) = Built::<Self>::built(builder.build()) {
                        return (value, json);
                    }
                }
            }
        }
    )*};
}

structures! {
    ec2::BlockDeviceMapping { set_device_name, set_ebs, set_no_device, set_virtual_name; }
    ec2::CpuOptionsRequest { set_core_count, set_threads_per_core; }
    ec2::CreditSpecificationRequest { set_cpu_credits; }
    ec2::EbsBlockDevice {
        set_delete_on_termination, set_encrypted, set_iops, set_kms_key_id, set_snapshot_id,
        set_throughput, set_volume_size, set_volume_type;
    }
    ec2::EnclaveOptionsRequest { set_enabled; }
    ec2::IamInstanceProfileSpecification { set_arn, set_name; }
    ec2::InstanceIpv6Address { set_ipv6_address, set_is_primary_ipv6; }
    ec2::InstanceMaintenanceOptionsRequest { set_auto_recovery; }
    ec2::InstanceMetadataOptionsRequest {
        set_http_endpoint, set_http_put_response_hop_limit, set_http_tokens, set_instance_metadata_tags;
    }
    ec2::InstanceNetworkInterfaceSpecification {
        set_associate_public_ip_address, set_description, set_device_index, set_groups,
        set_ipv6_addresses, set_private_ip_address, set_private_ip_addresses, set_subnet_id;
    }
    ec2::IpPermission {
        set_from_port, set_ip_protocol, set_ip_ranges, set_ipv6_ranges, set_prefix_list_ids,
        set_to_port, set_user_id_group_pairs;
    }
    ec2::IpRange { set_cidr_ip, set_description; }
    ec2::Ipv6Range { set_cidr_ipv6; }
    ec2::LicenseConfigurationRequest { set_license_configuration_arn; }
    ec2::Placement { set_affinity, set_group_name, set_partition_number, set_tenancy; }
    ec2::PrefixListId { set_prefix_list_id; }
    ec2::PrivateDnsNameOptionsRequest { set_enable_resource_name_dns_a_record, set_hostname_type; }
    ec2::PrivateIpAddressSpecification { set_primary, set_private_ip_address; }
    ec2::RunInstancesMonitoringEnabled { set_enabled; }
    ec2::Tag { set_key, set_value; }
    ec2::TagSpecification { set_resource_type, set_tags; }
    ec2::UserIdGroupPair { set_group_id, set_user_id; }

    eks::NodegroupScalingConfig { set_desired_size, set_max_size, set_min_size; }
    eks::Taint { set_effect, set_key, set_value; }

    elb::Action { set_authenticate_cognito_config, set_order, set_target_group_arn, set_type; }
    elb::AuthenticateCognitoActionConfig {
        set_authentication_request_extra_params, set_session_timeout, set_user_pool_arn;
    }
    elb::Certificate { set_certificate_arn, set_is_default; }

    rds::ProcessorFeature { set_name, set_value; }
    rds::Tag { set_key, set_value; }
    aws_sdk_iam::types::Tag { set_key, set_value; }
    aws_sdk_secretsmanager::types::ReplicaRegionType { set_kms_key_id, set_region; }

    route53::AliasTarget { set_dns_name = "DNSName", set_hosted_zone_id; always set_evaluate_target_health }
    route53::Change { set_action, set_resource_record_set; }
    route53::ChangeBatch { set_changes, set_comment; }
    route53::GeoLocation { set_continent_code, set_country_code; }
    route53::ResourceRecord { set_value; }
    route53::ResourceRecordSet {
        set_alias_target, set_failover, set_geo_location, set_multi_value_answer, set_name,
        set_resource_records, set_set_identifier, set_ttl = "TTL", set_type, set_weight;
    }

    s3::CreateBucketConfiguration { set_location_constraint, set_tags; }
    s3::Delete { set_objects, set_quiet; }
    s3::ObjectIdentifier { set_key, set_version_id; }
    s3::Tag { set_key, set_value; }
}
