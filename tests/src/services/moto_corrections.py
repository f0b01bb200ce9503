# Where moto departs from AWS's API reference in a way that stops a test, this makes it follow.
import json

import xmltodict
from moto.acm.models import AWSCertificateManagerBackend
from moto.core.responses import PaginatedResult
from moto.ec2.models.instances import Instance
from moto.ec2.models.nat_gateways import NatGatewayBackend
from moto.ec2.responses.key_pairs import KeyPairs
from moto.eks import urls as eks_urls
from moto.eks.models import EKSBackend
from moto.eks.responses import EKSResponse
from moto.rds.responses import RDSResponse
from moto.s3.responses import S3Response


def corrects(owner):
    def install(correction):
        original = getattr(owner, correction.__name__)
        setattr(owner, correction.__name__, lambda *args, **kwargs: correction(original, *args, **kwargs))
    return install


@corrects(Instance)
def prep_nics(original, self, *args, **kwargs):
    """An instance's groups are those of its first interface."""
    original(self, *args, **kwargs)
    self.security_groups = self.security_groups or list(self.nics[0].group_set)


@corrects(Instance)
def terminate(original, self):
    """A terminated instance gives its private addresses back."""
    state = original(self)
    if self.subnet_id:
        for address in self._private_ips:
            self.ec2_backend.get_subnet(self.subnet_id).del_subnet_ip(address)
        self._private_ips = set()
    return state


@corrects(AWSCertificateManagerBackend)
def set_certificate_in_use_by(original, self, arn, user):
    """A certificate is used by a balancer, and not by its listener. As in ACM, that outlasts the listener."""
    if ":listener/" in user:
        user = "/".join(user.replace(":listener/", ":loadbalancer/").split("/")[:4])
    return original(self, arn, user)


@corrects(KeyPairs)
def delete_key_pair(original, self):
    """A key pair can be deleted by its id."""
    for name, pair in list(self.ec2_backend.key_pairs.items()):
        if pair.id == self._get_param("KeyPairId"):
            self.ec2_backend.delete_key_pair(name)
    return original(self)


@corrects(NatGatewayBackend)
def delete_nat_gateway(original, self, nat_gateway_id):
    """Deleting a gateway disassociates its address."""
    gateway = original(self, nat_gateway_id)
    for address in self.addresses:
        if address.eni is gateway._eni:
            self.disassociate_address(association_id=address.association_id)
    return gateway


@corrects(EKSBackend)
def tag_resource(original, self, resource_arn, tags):
    """A node group can be tagged."""
    for cluster in self.clusters.values():
        for group in cluster.nodegroups.values():
            if group.arn == resource_arn:
                return group.tags.update(tags)
    return original(self, resource_arn, tags)


@corrects(S3Response)
def get_bucket_versioning(original, self):
    """The reply's root is `VersioningConfiguration`."""
    status, headers, body = original(self)
    text = body if isinstance(body, str) else body.decode()
    headers = {name: value for name, value in headers.items() if name.lower() != "content-length"}
    return status, headers, text.replace("GetBucketVersioningResponse", "VersioningConfiguration")


@corrects(S3Response)
def _bucket_response_put(original, self, request, bucket_name, querystring):
    """A create's tags are put on the bucket."""
    reply = original(self, request, bucket_name, querystring)
    if not querystring and self.body:
        settings = xmltodict.parse(self.body, force_list=("Tag",))["CreateBucketConfiguration"]
        if tags := (settings.get("Tags") or {}).get("Tag"):
            self.backend.put_bucket_tagging(bucket_name, {it["Key"]: it["Value"] or "" for it in tags})
    return reply


@corrects(RDSResponse)
def describe_orderable_db_instance_options(original, self):
    """PostgreSQL and MySQL have offers too, and they can be filtered by class."""
    engine, wanted = self.params.get("Engine"), self.params.get("DBInstanceClass")
    versions = {"postgres": ["16.9", "16.10", "17.6"], "mysql": ["8.0.43", "8.4.6"]}.get(engine)
    if not versions:
        return original(self)
    classes = [it for it in ["db.t4g.small", "db.t4g.medium", "db.t4g.large"] if wanted in (None, it)]
    offers = [{"Engine": engine, "EngineVersion": version, "DBInstanceClass": it} for it in classes for version in versions]
    return PaginatedResult({"OrderableDBInstanceOptions": offers})


def describe_cluster_versions(self):
    """EKS lists the versions that it supports."""
    versions = [{"clusterVersion": f"1.{minor}", "versionStatus": "STANDARD_SUPPORT"} for minor in range(32, 36)]
    return 200, {}, json.dumps({"clusterVersions": versions})


EKSResponse.describe_cluster_versions = describe_cluster_versions
eks_urls.url_paths["{0}/cluster-versions$"] = EKSResponse.dispatch
