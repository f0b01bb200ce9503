import os

from azure.core.exceptions import ResourceNotFoundError
from azure.core.pipeline.policies import HeadersPolicy
from pydo import Client

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP"
token = os.environ["DIGITALOCEAN_TOKEN"]
# Its own policy refuses to send a token without TLS.
bearer = HeadersPolicy({"Authorization": f"Bearer {token}"})
cloud = Client(token, endpoint=os.environ["DIGITALOCEAN_API_URL"], authentication_policy=bearer, retry_total=0)
made = []


def check(create, get, delete, key, body, by="id"):
    """Creates an object, and reads it back."""
    name = create(body)[key][by]
    assert get(name)[key][by] == name
    made.append((get, delete, key, name))
    return name


def plain(calls, key, body, by="id", delete=None):
    return check(calls.create, calls.get, delete or calls.delete, key, body, by)


here = {"region": "nyc3"}
vpc = plain(cloud.vpcs, "vpc", {"name": "net", "ip_range": "10.0.0.0/16", **here})
tag = plain(cloud.tags, "tag", {"name": "web"}, by="name")
key = plain(cloud.ssh_keys, "ssh_key", {"name": "key", "public_key": KEY})
rule = {"protocol": "tcp", "ports": "22", "sources": {"addresses": ["0.0.0.0/0"]}}
plain(cloud.firewalls, "firewall", {"name": "wall", "tags": [tag], "inbound_rules": [rule]})
plain(cloud.volumes, "volume", {"name": "disk", "size_gigabytes": 10, **here})
plain(cloud.reserved_ips, "reserved_ip", here, by="ip")
droplet = {"name": "web", "size": "s-1vcpu-2gb", "image": "debian-12-x64", "ssh_keys": [key], "vpc_uuid": vpc, **here}
plain(cloud.droplets, "droplet", droplet, delete=cloud.droplets.destroy)
forward = {"entry_protocol": "http", "entry_port": 80, "target_protocol": "http", "target_port": 80}
plain(cloud.load_balancers, "load_balancer", {"name": "front", "tag": tag, "forwarding_rules": [forward], **here})

databases = cloud.databases
database = {"name": "data", "engine": "pg", "version": "16", "size": "db-s-1vcpu-2gb", "num_nodes": 1, **here}
check(databases.create_cluster, databases.get_cluster, databases.destroy_cluster, "database", database)
clusters = cloud.kubernetes
cluster = {"name": "apps", "version": "1.33", "node_pools": [{"name": "main", "size": "s-2vcpu-4gb", "count": 1}], **here}
check(clusters.create_cluster, clusters.get_cluster, clusters.delete_cluster, "kubernetes_cluster", cluster)

domain = plain(cloud.domains, "domain", {"name": "example.com"}, by="name")
check(
    lambda body: cloud.domains.create_record(domain, body),
    lambda id: cloud.domains.get_record(domain, id),
    lambda id: cloud.domains.delete_record(domain, id),
    "domain_record",
    {"type": "A", "name": "www", "data": "192.0.2.1"},
)
plain(cloud.certificates, "certificate", {"name": "tls", "type": "lets_encrypt", "dns_names": [domain]})

for get, delete, key, name in reversed(made):
    delete(name)
    try:
        # It gives a 404 as a reply, where the description has one.
        assert key not in get(name), f"{key} {name} is still there"
    except ResourceNotFoundError:
        pass
