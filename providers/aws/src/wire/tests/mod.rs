//! For generated inputs, the request that Kyku sends equals the one that the SDK builds.

mod capture;
mod inputs;

use serde_json::json;

use self::capture::{Capture, Sent};
use self::inputs::{Inputs, fill};
use super::decode::decode;
use super::tables::{acm, ec2, eks, elbv2, iam, rds, route53, s3, secretsmanager};

const CASES: u64 = 64;

/// A test that sends each generated input both ways. Members after `always` are those without
/// which the SDK builds no request, or makes up a value of its own.
macro_rules! agrees {
    ($($sdk:ident::$call:ident, $operation:expr, $inputs:ident { $($members:tt)* })*) => {$(
        #[tokio::test]
        async fn $call() {
            let capture = Capture::new();
            let config = $sdk::config::Builder::from(&capture.config).build();
            let client = $sdk::Client::from_conf(config);
            for seed in 0..CASES {
                let inputs = &mut Inputs::$inputs(seed);
                let (request, input) = fill!(inputs, client.$call(); $($members)*);
                let _ = request.send().await;
                let theirs = capture.take();
                assert_eq!(capture.send(&$operation, &input).await, theirs, "seed {seed}: {input}");
            }
        }
    )*};
}

agrees! {
    aws_sdk_ec2::create_vpc, ec2::CREATE_VPC, pascal_case {
        set_amazon_provided_ipv6_cidr_block, set_cidr_block, set_instance_tenancy,
        set_ipv4_ipam_pool_id, set_ipv4_netmask_length, set_ipv6_cidr_block, set_ipv6_pool,
        set_tag_specifications;
    }
    aws_sdk_ec2::run_instances, ec2::RUN_INSTANCES, pascal_case {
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
    aws_sdk_ec2::import_key_pair, ec2::IMPORT_KEY_PAIR, pascal_case {
        set_key_name, set_public_key_material, set_tag_specifications;
    }
    aws_sdk_ec2::create_volume, ec2::CREATE_VOLUME, pascal_case {
        set_availability_zone, set_encrypted, set_iops, set_kms_key_id, set_multi_attach_enabled,
        set_size, set_snapshot_id, set_throughput, set_volume_type;
        always set_client_token
    }
    aws_sdk_ec2::authorize_security_group_ingress, ec2::AUTHORIZE_SECURITY_GROUP_INGRESS, pascal_case {
        set_group_id, set_ip_permissions;
    }
    aws_sdk_rds::create_db_instance, rds::CREATE_DB_INSTANCE, pascal_case {
        set_allocated_storage, set_backup_retention_period, set_db_name = "DBName",
        set_db_security_groups = "DBSecurityGroups", set_deletion_protection, set_domain_dns_ips,
        set_enable_cloudwatch_logs_exports, set_engine, set_master_user_password,
        set_multi_az = "MultiAZ", set_processor_features, set_tags, set_vpc_security_group_ids;
    }
    aws_sdk_iam::create_role, iam::CREATE_ROLE, pascal_case {
        set_assume_role_policy_document, set_description, set_max_session_duration, set_path,
        set_permissions_boundary, set_role_name, set_tags;
    }
    aws_sdk_elasticloadbalancingv2::create_listener, elbv2::CREATE_LISTENER, pascal_case {
        set_alpn_policy, set_certificates, set_default_actions, set_load_balancer_arn, set_port,
        set_protocol, set_ssl_policy;
    }
    aws_sdk_acm::request_certificate, acm::REQUEST_CERTIFICATE, pascal_case {
        set_domain_name, set_idempotency_token, set_subject_alternative_names;
    }
    aws_sdk_secretsmanager::create_secret, secretsmanager::CREATE_SECRET, pascal_case {
        set_add_replica_regions, set_description, set_force_overwrite_replica_secret,
        set_kms_key_id, set_name, set_secret_string;
        always set_client_request_token
    }
    aws_sdk_eks::create_nodegroup, eks::CREATE_NODEGROUP, camel_case {
        set_capacity_type, set_disk_size, set_instance_types, set_labels, set_nodegroup_name,
        set_scaling_config, set_taints;
        always set_cluster_name, set_client_request_token
    }
    aws_sdk_eks::describe_update, eks::DESCRIBE_UPDATE, camel_case {
        set_nodegroup_name;
        always set_name, set_update_id
    }
    aws_sdk_route53::change_resource_record_sets, route53::CHANGE_RESOURCE_RECORD_SETS, pascal_case {
        ;
        always set_hosted_zone_id, set_change_batch
    }
    aws_sdk_route53::list_resource_record_sets, route53::LIST_RESOURCE_RECORD_SETS, pascal_case {
        set_start_record_name, set_start_record_type, set_start_record_identifier;
        always set_hosted_zone_id
    }
    aws_sdk_s3::create_bucket, s3::CREATE_BUCKET, plain_text {
        set_acl = "ACL", set_create_bucket_configuration, set_grant_read,
        set_grant_read_acp = "GrantReadACP", set_object_lock_enabled_for_bucket,
        set_object_ownership;
        always set_bucket
    }
    aws_sdk_s3::delete_objects, s3::DELETE_OBJECTS, pascal_case {
        set_bypass_governance_retention;
        always set_bucket, set_delete
    }
}

#[tokio::test]
async fn a_key_that_the_model_lacks_is_sent_under_its_own_name() {
    let capture = Capture::new();
    let input = json!({ "Brand&New": { "Items": ["a=b"] }, "Placement": { "Rack": 7 } });
    let Sent { body, .. } = capture.send(&ec2::RUN_INSTANCES, &input).await;
    assert_eq!(body["Brand&New.Items.1"], "a=b");
    assert_eq!(body["Placement.Rack"], "7");

    let Sent { body, .. } = capture.send(&rds::CREATE_DB_INSTANCE, &input).await;
    assert_eq!(body["Brand&New.Items.member.1"], "a=b");
    let Sent { body, .. } = capture.send(&eks::CREATE_CLUSTER, &input).await;
    assert_eq!(body["Brand&New"], input["Brand&New"]);
    let input = json!({ "Name": "example.com", "BrandNew": "<x>" });
    let Sent { body, .. } = capture.send(&route53::CREATE_HOSTED_ZONE, &input).await;
    assert!(body.as_str().unwrap().contains("</Name><BrandNew>&lt;x&gt;</BrandNew>"), "{body}");
}

#[test]
fn a_reply_is_read_in_the_names_and_types_of_the_model() {
    let reply =
        "<DescribeVpcsResponse xmlns='http://ec2.amazonaws.com/doc/2016-11-15/'><vpcSet><item>
        <vpcId>vpc-1</vpcId><isDefault>false</isDefault><later>1</later>
        <tagSet><item><key>a</key><value/></item></tagSet></item></vpcSet></DescribeVpcsResponse>";
    assert_eq!(
        decode(&ec2::DESCRIBE_VPCS, reply.as_bytes()).unwrap(),
        json!({ "Vpcs": [{ "VpcId": "vpc-1", "IsDefault": false, "Tags": [{ "Key": "a", "Value": "" }] }] })
    );
}

#[test]
fn what_is_not_the_reply_is_never_an_empty_list() {
    for reply in ["", "<DescribeVpcsResponse><vpcSet>", "<html><body>Sign in</body></html>", "{}"] {
        assert!(decode(&ec2::DESCRIBE_VPCS, reply.as_bytes()).is_err(), "{reply}");
        assert!(decode(&rds::DESCRIBE_DB_INSTANCES, reply.as_bytes()).is_err(), "{reply}");
        assert!(decode(&route53::LIST_HOSTED_ZONES, reply.as_bytes()).is_err(), "{reply}");
    }
}
