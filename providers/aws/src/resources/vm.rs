//! `Vm`: an EC2 instance.

use kyku::provider::decide::unsupported;
use kyku::provider::{Part, Parts, placement};
use kyku::resources::Vm;
use kyku::{Error, Ref, Result, Supports, Value, value};

use super::network::Network;
use super::vpc::NAME_TAG;
use crate::catalog::{IMAGES, SIZES};
use crate::kinds::ec2::instance::INSTANCE;
use crate::{Aws, AwsVmCustomConfig, tags};

const MOST_USER_DATA_BYTES: usize = 16 * 1024;

fn check(aws: &Aws, vm: &Vm, region: &str, parts: &mut Parts<'_>) {
    if vm.ssh_keys.len() > 1 {
        let instead = "an instance takes one key: add the others through `user_data`";
        parts.error(unsupported("AWS", "ssh_keys", instead));
    }
    if let Ok(Some(home)) = aws.home()
        && home != region
        && !vm.ssh_keys.is_empty()
    {
        let error = Error::new(format!("the SSH key is in {home}, and this server in {region}"));
        parts.error(error.help(format!("declare both on `Aws::from_env().region(\"{region}\")`")));
    }
    let user_data = vm.user_data.as_ref().and_then(|text| text.as_str()).unwrap_or_default();
    if user_data.len() > MOST_USER_DATA_BYTES {
        parts.error(unsupported(
            "AWS",
            "user_data",
            "keep it within 16 KiB, and have it fetch the rest",
        ));
    }
    placement::check_volumes(vm, |network| Some(Network::of(network).region), parts);
    placement::check_groups(&vm.network, &vm.security_groups, parts);
}

impl Supports<Vm> for Aws {
    type CustomConfig = AwsVmCustomConfig;

    fn lower(&self, vm: &Vm, parts: &mut Parts<'_>) -> Result<()> {
        let (network, tags) = (Network::of(&vm.network), tags::declared(parts));
        check(self, vm, network.region, parts);
        let volumes: Vec<_> = vm.volumes.iter().map(Ref::provider_id).collect();
        let body = value!({
            "Region": network.region,
            "SubnetId": network.subnet(vm.zone, vm.public)?,
            "AssociatePublicIpAddress": vm.public,
            "ImageId": IMAGES.resolve(&vm.image)?,
            "InstanceType": SIZES.pinned(&vm.instance_type)?,
            "KeyName": vm.ssh_keys.first().map(|key| key.output("name")),
            "SecurityGroupIds": vm.security_groups.iter().map(Ref::provider_id).collect::<Value>(),
            "IamInstanceProfile": vm.identity.as_ref().map(|it| value!({ "Name": it.output("profile") })),
            "UserData": vm.user_data,
            "RootVolumeSize": vm.disk_gb,
            "VolumeIds": (!volumes.is_empty()).then_some(volumes),
            "Tags": tags::named(&tags, parts.name(NAME_TAG)),
        });
        let rules: Value = vm.security_groups.iter().map(|group| group.output("rules")).collect();
        let main =
            parts.main(Part::new(&INSTANCE, body).after(network.routes(vm.public)).after(rules));
        parts.output("arn", main.attribute("arn"));
        parts.output("private_ip", main.attribute("private_ip"));
        if vm.public {
            parts.output("public_ip", main.attribute("public_ip"));
        }
        Ok(())
    }
}
