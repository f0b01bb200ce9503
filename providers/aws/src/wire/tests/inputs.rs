//! Random inputs, each made twice over: as the SDK's types, and as JSON.

use aws_sdk_ec2::types as ec2;
use aws_smithy_types::Blob;
use fastrand::Rng;
use kyku::Json;

/// All that some protocol has to escape.
const AWKWARD: &str = "aZ0 &=+%/?#.~*<>\"'\\\n\r\té\u{85}\u{2028}😀";

pub(super) struct Inputs {
    pub random: Rng,
}

impl Inputs {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed) }
    }

    fn text(&mut self) -> String {
        let alphabet: Vec<_> = AWKWARD.chars().collect();
        (0..self.random.usize(..9)).map(|_| alphabet[self.random.usize(..alphabet.len())]).collect()
    }

    /// A value for `setter`, which `json` gets under the name that the setter spells.
    pub fn member<T: Input>(&mut self, json: &mut Json, setter: &str) -> T {
        let words = setter.split('_').skip(1).map(|word| word[..1].to_uppercase() + &word[1..]);
        let name: String = words.collect();
        let (value, same) = T::make(self);
        json[name] = same;
        value
    }
}

/// Calls some of a builder's setters, and gives it back with the same input as JSON.
macro_rules! fill {
    ($inputs:ident, $builder:expr; $($setter:ident),*; $(always $($needed:ident),*)?) => {{
        let (mut builder, mut json) = ($builder, serde_json::json!({}));
        $(if $inputs.random.u8(..4) > 0 {
            builder = builder.$setter(Some($inputs.member(&mut json, stringify!($setter))));
        })*
        $($(builder = builder.$needed(Some($inputs.member(&mut json, stringify!($needed))));)*)?
        (builder, json)
    }};
}
pub(super) use fill;

pub(super) trait Input: Sized {
    fn make(inputs: &mut Inputs) -> (Self, Json);
}

fn twice<T: Clone + Into<Json>>(value: T) -> (T, Json) {
    (value.clone(), value.into())
}

impl Input for String {
    fn make(inputs: &mut Inputs) -> (Self, Json) {
        twice(inputs.text())
    }
}

impl Input for bool {
    fn make(inputs: &mut Inputs) -> (Self, Json) {
        twice(inputs.random.bool())
    }
}

impl Input for i32 {
    fn make(inputs: &mut Inputs) -> (Self, Json) {
        twice(inputs.random.i32(..) >> inputs.random.u8(..32))
    }
}

impl Input for i64 {
    fn make(inputs: &mut Inputs) -> (Self, Json) {
        twice(inputs.random.i64(..) >> inputs.random.u8(..64))
    }
}

impl Input for Blob {
    fn make(inputs: &mut Inputs) -> (Self, Json) {
        let (text, json) = String::make(inputs);
        (Blob::new(text), json)
    }
}

impl<T: Input> Input for Vec<T> {
    fn make(inputs: &mut Inputs) -> (Self, Json) {
        let (items, json): (_, Vec<_>) =
            (0..inputs.random.u8(..4)).map(|_| T::make(inputs)).unzip();
        (items, json.into())
    }
}

macro_rules! choices {
    ($($type:ty),*) => {$(
        impl Input for $type {
            fn make(inputs: &mut Inputs) -> (Self, Json) {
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
    ec2::VolumeType
);

macro_rules! structures {
    ($($type:ty { $($members:tt)* })*) => {$(
        impl Input for $type {
            fn make(inputs: &mut Inputs) -> (Self, Json) {
                let (builder, json) = fill!(inputs, Self::builder(); $($members)*);
                (builder.build(), json)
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
}
