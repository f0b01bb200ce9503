//! What Kyku sends, and how it reads what comes back.

#[cfg(feature = "ec2-sdk")]
mod ec2_sdk;
#[cfg(feature = "ec2-sdk")]
mod inputs;
mod recorded;
mod sent;

use serde_json::json;

use self::sent::{Sent, config, signing};
use super::tables::{ec2, eks, rds, route53, s3, sts};
use super::{ServiceError, decode, request};

/// moto checks no signature.
#[test]
fn a_signature_is_the_one_that_botocore_makes() {
    let config = config("", None);
    for (operation, input, signature) in [
        (
            &eks::UNTAG_RESOURCE,
            json!({ "resourceArn": "a:b/c d", "tagKeys": ["x y"] }),
            "490bfbd3fc912dbe9d58e37dcdc32c9c94da2b51d131d9ba098e76a3ef8eadbf",
        ),
        (
            &s3::LIST_OBJECT_VERSIONS,
            json!({ "Bucket": "assets", "MaxKeys": 1 }),
            "400fc2ce875973bdd1bd4ecce754c246d5de5093677b3958230c0ab8d601f01e",
        ),
        (
            &sts::GET_CALLER_IDENTITY,
            json!({}),
            "410dfb985416e0bb4fbe76d3b4ad5ae8355f94d88fc608bb3575b22126d7e5e7",
        ),
    ] {
        let request = request(&signing(&config, "eu-west-1"), operation, &input).unwrap();
        let header = request.headers()["authorization"].to_str().unwrap();
        assert_eq!(header.rsplit('=').next(), Some(signature), "{}", operation.name);
    }
}

#[test]
fn a_key_that_the_model_lacks_is_sent_under_its_own_name() {
    let input = json!({ "Brand&New": { "Items": ["a=b"] }, "Placement": { "Rack": 7 } });
    let body = Sent::of(&ec2::RUN_INSTANCES, &input).body;
    assert_eq!(body["Brand&New.Items.1"], "a=b");
    assert_eq!(body["Placement.Rack"], "7");

    assert_eq!(Sent::of(&rds::CREATE_DB_INSTANCE, &input).body["Brand&New.Items.member.1"], "a=b");
    assert_eq!(Sent::of(&eks::CREATE_CLUSTER, &input).body["Brand&New"], input["Brand&New"]);
    let input = json!({ "Name": "example.com", "BrandNew": "<x>" });
    let body = Sent::of(&route53::CREATE_HOSTED_ZONE, &input).body;
    assert!(body.as_str().unwrap().contains("</Name><BrandNew>&lt;x&gt;</BrandNew>"), "{body}");
}

#[test]
fn text_never_turns_a_request_into_another() {
    let body = Sent::of(&ec2::CREATE_VPC, &json!({ "Action": "DeleteVpc" })).body;
    assert_eq!(body["Action"], "CreateVpc");

    let config = config("", None);
    for name in ["", ".", ".."] {
        let input = json!({ "clusterName": "web", "nodegroupName": name });
        assert!(request(&signing(&config, "eu-west-1"), &eks::DELETE_NODEGROUP, &input).is_err());
    }
    assert!(request(&signing(&config, "example.com/#"), &eks::LIST_CLUSTERS, &json!({})).is_err());
    let input = json!({ "Bucket": "example.com/#" });
    let sent =
        Sent::from(request(&signing(&config, "eu-west-1"), &s3::DELETE_BUCKET, &input).unwrap());
    assert_eq!(sent.address, "https://s3.eu-west-1.amazonaws.com/example.com%2F%23/");
}

#[test]
fn only_a_services_own_error_has_a_code() {
    let code = |operation, body: &str| {
        ServiceError::read(operation, &http::Response::new(body.into())).code
    };
    let ec2 = "<Response><Errors><Error><Code>A.NotFound</Code></Error></Errors></Response>";
    assert_eq!(code(&ec2::DESCRIBE_VPCS, ec2).as_deref(), Some("A.NotFound"));
    let batch = "<InvalidChangeBatch><Messages><Message>it exists</Message></Messages></InvalidChangeBatch>";
    assert_eq!(
        code(&route53::CHANGE_RESOURCE_RECORD_SETS, batch).as_deref(),
        Some("InvalidChangeBatch")
    );
    for page in ["", "<html><Code>NoSuchBucket</Code></html>", "[]"] {
        assert_eq!(code(&s3::GET_BUCKET_TAGGING, page), None);
        assert_eq!(code(&eks::DESCRIBE_CLUSTER, page), None);
    }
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
