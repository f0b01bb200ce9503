//! `examples/policies`, over Kyku's own resources and Terraform's.

use kyku::prelude::*;
use kyku_aws::Aws;
use kyku_runtime::testing::TestStack;
use kyku_terraform::configure;
use terraform::*;

#[allow(dead_code)]
mod terraform {
    kyku_terraform::generated_v1! {
        address "registry.opentofu.org/hashicorp/aws";
        version "6.46.0";
        capabilities [];
        lock "";

        provider "aws" as AwsProvider in aws_provider, version 0 {
            default_tags: blocks(list, DefaultTags) optional;

            block DefaultTags {
                tags: map(string) optional;
            }
        }

        resource "aws_instance" as AwsInstance in aws_instance, version 2 {
            metadata_options: blocks(list, MetadataOptions, max 1) optional;
            tags: map(string) optional;

            block MetadataOptions {
                http_tokens: string optional computed;
            }
        }

        resource "aws_iam_role_policy" as AwsIamRolePolicy in aws_iam_role_policy, version 0 {
            policy: string optional;
        }
    }
}

/// The resource and the policy of each refusal.
fn refusals(error: &Error) -> Vec<String> {
    let text = error.to_string();
    let each = text.lines().filter_map(|line| line.split_once(": against the policy `"));
    each.map(|(id, rest)| format!("{id} {}", rest.split('`').next().unwrap())).collect()
}

fn careless(stack: &Stack) {
    policies::enforce_all(stack);
    infra! { stack.provider(Aws::from_env()) =>
        let network = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "us-east", tags: { owner: "ops" } };
        resource Vm { id: "native", network: &network, instance_type: "small", image: "ubuntu-24.04" };
        resource ExistingDnsZone { id: "found", domain: "example.com" };
    }
    infra! { stack.provider_as("tf", configure!(AwsProvider {})) =>
        resource AwsInstance { id: "bridged", metadata_options: { http_tokens: "optional" } };
        resource AwsInstance {
            id: "careful",
            metadata_options: { http_tokens: "required" },
            tags: { owner: Secret::generate("owner") },
        };
        resource AwsIamRolePolicy { id: "untaggable" };
    }
}

fn careful(size: &'static str, has_bucket: bool, retain: bool) -> impl Fn(&Stack) {
    move |stack| {
        policies::enforce_all(stack);
        infra! { stack.provider(Aws::from_env().tag("owner", "ops")) =>
            let network = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "us-east" };
            resource Vm {
                id: "native",
                network: &network,
                instance_type: size,
                public: false,
                image: "ubuntu-24.04",
                custom_config: { MetadataOptions: { HttpTokens: "required" } },
            };
            if has_bucket {
                resource Bucket { id: "files", region: "us-east", retain: retain };
            }
        }
        let tagging = configure!(AwsProvider { default_tags: [{ tags: { owner: "ops" } }] });
        infra! { stack.provider_as("tf", tagging) =>
            resource AwsInstance { id: "bridged", metadata_options: { http_tokens: "required" } };
        }
    }
}

#[test]
fn an_owner_and_imdsv2_are_required_of_any_provider() {
    let in_production = refusals(&TestStack::in_env("prod", careless).unwrap_err());
    let expected = ["native owner-tag", "bridged owner-tag", "native imdsv2", "bridged imdsv2"];
    assert_eq!(in_production, expected);
    assert_eq!(refusals(&TestStack::new(careless).unwrap_err()), expected[2..]);
    assert_eq!(TestStack::new(careful("small", true, false)).unwrap().warnings(), []);
}

#[test]
fn nothing_is_deleted_in_production() -> Result<()> {
    let mut test = TestStack::in_env("prod", careful("small", true, false))?;
    test.apply()?;
    let replaced = test.edit(careful("medium", true, false))?.apply().unwrap_err();
    assert_eq!(refusals(&replaced), ["native no-deletes-in-production"]);
    let removed = test.edit(careful("small", false, false))?.plan().unwrap_err();
    assert_eq!(refusals(&removed), ["files no-deletes-in-production"]);
    assert_eq!(refusals(&test.destroy().unwrap_err()).len(), 4);

    test.edit(careful("small", true, true))?.apply()?;
    test.edit(careful("small", false, false))?.apply()?;

    let mut elsewhere = TestStack::new(careful("small", true, false))?;
    elsewhere.apply()?;
    assert_eq!(elsewhere.destroy()?.changes().count(), 4);
    Ok(())
}
