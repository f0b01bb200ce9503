//! `Vm`: an EC2 instance.

use std::net::Ipv4Addr;

use kyku::provider::decide::unsupported;
use kyku::provider::{Part, Parts, placement};
use kyku::resources::{Vm, Zone};
use kyku::{Error, Ref, Result, Supports, Value, value};

use super::network::Network;
use super::vpc::{NAME_TAG, subnet_range};
use super::{choice, public_ip};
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
    placement::check_public_ip(vm, |network, _| Some(Network::of(network).region), parts);
    if vm.placement_group.is_some() {
        parts.error(unsupported(
            "AWS",
            "placement_group",
            "remove it, and give each machine another `zone`",
        ));
    }
    if vm.backups {
        parts.error(unsupported(
            "AWS",
            "backups",
            "remove it, and use AWS Backup through a Terraform provider",
        ));
    }
    if let Some(error) = outside_subnet(vm) {
        parts.error(error);
    }
}

fn outside_subnet(vm: &Vm) -> Option<Error> {
    let Zone::Index(position) = vm.zone() else { return None };
    let address: Ipv4Addr = vm.private_ip.as_ref()?.parse().ok()?;
    let range = subnet_range(vm.network.declared()?, position, vm.public)?;
    // AWS keeps the first four addresses of a subnet, and the last.
    let (first, last) = (range.hosts().nth(3)?, range.hosts().next_back()?);
    (!(first..=last).contains(&address)).then(|| {
        Error::new(format!("`private_ip`: {address} is not free in the machine's subnet, {range}"))
            .help(format!("use {first} to {last}"))
    })
}

fn subnet(vm: &Vm, network: &Network<'_>) -> Result<Value> {
    let Some(id) = &vm.subnet else { return network.subnet(vm.zone(), vm.public) };
    let instead = "remove it: in a declared `Vpc`, `zone` and `public` choose the subnet";
    let found = network.found().ok_or_else(|| unsupported("AWS", "subnet", instead))?;
    let zone = match vm.zone() {
        Zone::Name(name) => Some(name.to_owned()),
        // The subnet decides the zone, and a volume's would be picked apart from it.
        Zone::Index(0) if vm.volumes.is_empty() => None,
        Zone::Index(_) => {
            let instead =
                "with `subnet`, give the name of its zone, to the machine and to its volumes";
            return Err(unsupported("AWS", "zone", instead));
        }
    };
    Ok(choice::named_subnet(&found, id, vm.public, zone))
}

impl Supports<Vm> for Aws {
    type CustomConfig = AwsVmCustomConfig;

    fn lower(&self, vm: &Vm, parts: &mut Parts<'_>) -> Result<()> {
        let (network, tags) = (Network::of(&vm.network), tags::declared(parts));
        check(self, vm, network.region, parts);
        let volumes: Vec<_> = vm.volumes.iter().map(Ref::provider_id).collect();
        let body = value!({
            "Region": network.region,
            "SubnetId": subnet(vm, &network)?,
            "PrivateIpAddress": vm.private_ip,
            "allow_stop": vm.allow_stop.then_some(true),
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
        if let Some(address) = &vm.public_ip {
            public_ip::associate(address, network.region, &main, parts);
            parts.output("public_ip", address.output("address"));
        } else if vm.public {
            parts.output("public_ip", main.attribute("public_ip"));
        }
        Ok(())
    }
}
