import os

from hcloud import APIException, Client
from hcloud.firewalls import FirewallRule
from hcloud.images import Image
from hcloud.load_balancer_types import LoadBalancerType
from hcloud.locations import Location
from hcloud.networks import NetworkSubnet
from hcloud.server_types import ServerType
from hcloud.zones import ZoneRecord

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP"
cloud = Client(os.environ["HCLOUD_TOKEN"], api_endpoint=os.environ["HCLOUD_ENDPOINT"], poll_interval=0.01)
here = Location(name="fsn1")
made = []


def check(client, created, key=None):
    """Waits for a new object, and finds it by its id, by its name and in the list."""
    if getattr(created, "action", None):
        created.action.wait_until_finished()
    it = getattr(created, key) if key else created
    assert client.get_by_id(it.id).name == it.name
    assert client.get_by_name(it.name).id == it.id
    assert it.id in [each.id for each in client.get_all()]
    made.append((client, it))
    return it


subnet = NetworkSubnet(ip_range="10.0.0.0/24", type="cloud", network_zone="eu-central")
network = check(cloud.networks, cloud.networks.create("net", "10.0.0.0/16", subnets=[subnet]))
key = check(cloud.ssh_keys, cloud.ssh_keys.create("key", KEY))
rule = FirewallRule(direction="in", protocol="tcp", port="22", source_ips=["0.0.0.0/0"])
check(cloud.firewalls, cloud.firewalls.create("wall", rules=[rule]), "firewall")
group = check(cloud.placement_groups, cloud.placement_groups.create("apart", "spread"), "placement_group")
check(cloud.primary_ips, cloud.primary_ips.create(type="ipv4", name="address", location=here), "primary_ip")
check(cloud.volumes, cloud.volumes.create(10, "disk", location=here), "volume")
created = cloud.servers.create(
    "web", ServerType(name="cpx22"), Image(name="debian-12"), ssh_keys=[key], networks=[network], location=here, placement_group=group
)
server = check(cloud.servers, created, "server")
server.reload()
assert (server.status, server.private_net[0].network.id, server.placement_group.id) == ("running", network.id, group.id)
check(cloud.load_balancers, cloud.load_balancers.create("front", LoadBalancerType(name="lb11"), location=here), "load_balancer")

zone = cloud.zones.create(name="example.com", mode="primary").zone
made.append((cloud.zones, zone))
records = cloud.zones.create_rrset(zone, name="www", type="A", records=[ZoneRecord("192.0.2.1")]).rrset
assert cloud.zones.get_rrset(zone, "www", "A").records[0].value == "192.0.2.1"
cloud.zones.delete_rrset(records).action.wait_until_finished()
check(cloud.certificates, cloud.certificates.create_managed("tls", ["example.com"]), "certificate")

for client, it in reversed(made):
    if client is cloud.load_balancers:
        # The client wants an action in this reply. The description says 204, and the fake follows it.
        cloud.request("DELETE", f"/load_balancers/{it.id}")
    else:
        client.delete(it)
    try:
        client.get(it.id) if client is cloud.zones else client.get_by_id(it.id)
        raise AssertionError(f"{it.name} is still there")
    except APIException as error:
        assert error.code == "not_found"
