//! EC2's requests are those that its SDK builds.

use serde_json::json;

use super::inputs::{Inputs, fill};
use super::sent::{LOOPBACK, Sent, config, signing};
use crate::wire::request;
use crate::wire::sdk::{self, Handover};
use crate::wire::tables::ec2;

const CASES: u64 = 64;

/// A test that sends each generated input both ways. Members after `always` are those for which
/// the SDK makes up a value of its own.
macro_rules! agrees {
    ($($call:ident, $operation:path { $($members:tt)* })*) => {$(
        #[tokio::test]
        async fn $call() {
            let (config, handover) = (config("", Some(LOOPBACK)), Handover::default());
            let config = handover.config(&signing(&config, "eu-west-1"));
            let client = aws_sdk_ec2::Client::from_conf(config.build());
            for seed in 0..CASES {
                let inputs = &mut Inputs::new(seed);
                let (request, input) = fill!(inputs, client.$call(); $($members)*);
                let _ = request.send().await;
                let theirs = Sent::from(handover.take().unwrap());
                assert_eq!(Sent::of(&$operation, &input), theirs, "seed {seed}: {input}");
            }
        }
    )*};
}

agrees! {
    create_vpc, ec2::CREATE_VPC {
        set_amazon_provided_ipv6_cidr_block, set_cidr_block, set_instance_tenancy,
        set_ipv4_ipam_pool_id, set_ipv4_netmask_length, set_ipv6_cidr_block, set_ipv6_pool,
        set_tag_specifications;
    }
    run_instances, ec2::RUN_INSTANCES {
        set_additional_info, set_block_device_mappings, set_cpu_options, set_credit_specification,
        set_disable_api_stop, set_disable_api_termination, set_ebs_optimized, set_enclave_options,
        set_iam_instance_profile, set_image_id, set_instance_initiated_shutdown_behavior,
        set_instance_type, set_ipv6_address_count, set_ipv6_addresses, set_kernel_id, set_key_name,
        set_license_specifications, set_maintenance_options, set_max_count, set_metadata_options,
        set_min_count, set_monitoring, set_network_interfaces, set_placement,
        set_private_dns_name_options, set_private_ip_address, set_ramdisk_id,
        set_security_group_ids, set_security_groups, set_subnet_id, set_tag_specifications,
        set_user_data;
        always set_client_token
    }
    import_key_pair, ec2::IMPORT_KEY_PAIR {
        set_key_name, set_public_key_material, set_tag_specifications;
    }
    create_volume, ec2::CREATE_VOLUME {
        set_availability_zone, set_encrypted, set_iops, set_kms_key_id, set_multi_attach_enabled,
        set_size, set_snapshot_id, set_throughput, set_volume_type;
        always set_client_token
    }
    authorize_security_group_ingress, ec2::AUTHORIZE_SECURITY_GROUP_INGRESS {
        set_group_id, set_ip_permissions;
    }
}

#[tokio::test]
async fn every_operation_with_no_input_is_the_same_both_ways() {
    let (config, handover) = (config("", Some(LOOPBACK)), Handover::default());
    let client =
        aws_sdk_ec2::Client::from_conf(handover.config(&signing(&config, "eu-west-1")).build());
    for operation in ec2::ALL {
        crate::wire::tables::ec2_sdk::start(&client, operation.name).unwrap().await;
        let theirs = Sent::from(handover.take().unwrap()).without_token(operation, &json!({}));
        assert_eq!(Sent::of(operation, &json!({})).without_token(operation, &json!({})), theirs);
    }
}

#[tokio::test]
async fn every_endpoint_is_the_same_both_ways() {
    let regions = "eu-west-1 cn-north-1 us-gov-east-1 eusc-de-east-1 us-iso-east-1 us-isob-east-1 \
        eu-isoe-west-1 us-isof-south-1";
    let input = json!({ "VpcIds": ["vpc-1"] });
    for region in regions.split(' ') {
        for variant in ["", "fips", "dual", "fips+dual"] {
            for endpoint in [None, Some("http://127.0.0.1:9/base/")] {
                let config = config(variant, endpoint);
                let signing = signing(&config, region);
                let theirs = sdk::request(&signing, &ec2::DESCRIBE_VPCS, &input).await;
                let ours = request(&signing, &ec2::DESCRIBE_VPCS, &input);
                assert_eq!(
                    ours.ok().map(Sent::from),
                    theirs.ok().map(Sent::from),
                    "{region} {variant}"
                );
            }
        }
    }
}
