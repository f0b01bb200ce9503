# How many objects of each sort an account has in us-east-1.
instances = [it for group in ec2.describe_instances()['Reservations'] for it in group['Instances']]
zones = route53.list_hosted_zones()['HostedZones']
balancers = elbv2.describe_load_balancers()['LoadBalancers']
clusters = eks.list_clusters()['clusters']
found = {
    'addresses': ec2.describe_addresses()['Addresses'],
    'balancers': balancers,
    'buckets': s3.list_buckets()['Buckets'],
    'certificates': acm.list_certificates()['CertificateSummaryList'],
    'clusters': clusters,
    'databases': rds.describe_db_instances()['DBInstances'],
    'db_subnet_groups': rds.describe_db_subnet_groups()['DBSubnetGroups'],
    'gateways': ec2.describe_internet_gateways()['InternetGateways'],
    'groups': [it for it in ec2.describe_security_groups()['SecurityGroups'] if it['GroupName'] != 'default'],
    'instances': [it for it in instances if it['State']['Name'] != 'terminated'],
    'keys': ec2.describe_key_pairs()['KeyPairs'],
    'listeners': [it for each in balancers for it in elbv2.describe_listeners(LoadBalancerArn=each['LoadBalancerArn'])['Listeners']],
    'nat_gateways': [it for it in ec2.describe_nat_gateways()['NatGateways'] if it['State'] != 'deleted'],
    'node_groups': [it for name in clusters for it in eks.list_nodegroups(clusterName=name)['nodegroups']],
    'policies': iam.list_policies(Scope='Local')['Policies'],
    'profiles': iam.list_instance_profiles()['InstanceProfiles'],
    'records': [it for zone in zones for it in route53.list_resource_record_sets(HostedZoneId=zone['Id'])['ResourceRecordSets']],
    'roles': iam.list_roles()['Roles'],
    'route_tables': ec2.describe_route_tables()['RouteTables'],
    'secrets': secretsmanager.list_secrets()['SecretList'],
    'subnets': ec2.describe_subnets()['Subnets'],
    'target_groups': elbv2.describe_target_groups()['TargetGroups'],
    'volumes': ec2.describe_volumes()['Volumes'],
    'vpcs': ec2.describe_vpcs()['Vpcs'],
    'zones': zones,
}
result = {sort: len(objects) for sort, objects in found.items() if objects}
