//! Checks that what a resource names is near enough to it.

use std::fmt::Display;

use super::Parts;
use crate::resources::{SecurityGroup, Vm, Vpc, Zone};
use crate::{Error, Ref};

/// Reports each of a machine's volumes that is elsewhere. `place` gives the cloud's own name for
/// where a network is, since two spellings can mean one region.
pub fn check_volumes<'a, T: PartialEq + Display>(
    vm: &'a Vm,
    place: impl Fn(&'a Ref<Vpc>) -> Option<T>,
    parts: &mut Parts<'_>,
) {
    let Some(own) = place(&vm.network) else { return };
    for volume in &vm.volumes {
        let theirs = volume.declared().and_then(|volume| place(&volume.network));
        if let Some(theirs) = theirs.filter(|theirs| *theirs != own) {
            let message = format!("it is in {own}, and the volume `{}` in {theirs}", volume.id());
            parts.error(Error::new(message).help("give both networks the same `region`"));
        }
    }
}

/// Reports a machine's `public_ip` if it is elsewhere, or another machine's.
pub fn check_public_ip<'a, T: PartialEq + Display>(
    vm: &'a Vm,
    place: impl Fn(&'a Ref<Vpc>, Zone<'a>) -> Option<T>,
    parts: &mut Parts<'_>,
) {
    let Some(address) = &vm.public_ip else { return };
    parts.reserve(address.id(), "machine", "declare an address for each machine");
    let theirs = address.declared().and_then(|it| place(&it.network, it.zone()));
    if let Some((own, theirs)) = place(&vm.network, vm.zone()).zip(theirs)
        && own != theirs
    {
        let message = format!("it is in {own}, and the address `{}` in {theirs}", address.id());
        parts.error(Error::new(message).help("give both the same `region` and `zone`"));
    }
}

/// Reports each group of another network, for a cloud where a group holds in its own alone.
/// A network that was looked up could be any, and is left to the cloud.
pub fn check_groups(network: &Ref<Vpc>, groups: &[Ref<SecurityGroup>], parts: &mut Parts<'_>) {
    for group in groups {
        if let Some(theirs) = group.declared().map(|group| &group.network)
            && network.declared().and(theirs.declared()).is_some()
            && theirs.id() != network.id()
        {
            let message =
                format!("the security group `{}` is in the network `{}`", group.id(), theirs.id());
            parts.error(Error::new(message).help(format!("use a group of `{}`", network.id())));
        }
    }
}
