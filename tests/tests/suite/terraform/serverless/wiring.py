# What the function is joined to, found by following each link from the function itself.
function = lambda_.get_function_configuration(FunctionName='notes-default')
role = function['Role'].split('/')[-1]
table = dynamodb.describe_table(TableName=function['Environment']['Variables']['TABLE'])['Table']
backups = dynamodb.describe_continuous_backups(TableName=table['TableName'])['ContinuousBackupsDescription']
policies = [iam.get_role_policy(RoleName=role, PolicyName=it)['PolicyDocument'] for it in iam.list_role_policies(RoleName=role)['PolicyNames']]
[endpoint] = ec2.describe_vpc_endpoints()['VpcEndpoints']
[routes] = ec2.describe_route_tables(RouteTableIds=endpoint['RouteTableIds'])['RouteTables']
[api] = apigatewayv2.get_apis()['Items']
callers = json.loads(lambda_.get_policy(FunctionName='notes-default')['Policy'])['Statement']


def allowed(*documents):
    return [[sorted(it['Action']), it['Resource']] for document in documents for it in document['Statement']]


def leads_to_function(route):
    integration = apigatewayv2.get_integration(ApiId=api['ApiId'], IntegrationId=route['Target'].split('/')[-1])
    return function['FunctionArn'] in integration['IntegrationUri']


def is_this_api(statement):
    return statement['Condition']['ArnLike']['AWS:SourceArn'].endswith(f":{api['ApiId']}/*/*/notes/*")


result = {
    'subnets': sorted(function['VpcConfig']['SubnetIds']),
    'groups': function['VpcConfig']['SecurityGroupIds'],
    'table': [table['TableName'], table['BillingModeSummary']['BillingMode'], backups['PointInTimeRecoveryDescription']['PointInTimeRecoveryStatus']],
    'role_allows': allowed(*policies),
    'role_has': [it['PolicyName'] for it in iam.list_attached_role_policies(RoleName=role)['AttachedPolicies']],
    'endpoint_allows': allowed(json.loads(endpoint['PolicyDocument'])),
    'endpoint_serves': sorted(it['SubnetId'] for it in routes['Associations']),
    'default_routes': [it for it in routes['Routes'] if it.get('DestinationCidrBlock') == '0.0.0.0/0'],
    'routes': sorted([it['RouteKey'], it['AuthorizationType'], leads_to_function(it)] for it in apigatewayv2.get_routes(ApiId=api['ApiId'])['Items']),
    'callers': [[it['Principal']['Service'], is_this_api(it)] for it in callers],
    'stages': [[it['StageName'], it['AutoDeploy']] for it in apigatewayv2.get_stages(ApiId=api['ApiId'])['Items']],
    'logs': [[it['logGroupName'], it['retentionInDays']] for it in logs.describe_log_groups()['logGroups']],
    'url': api['ApiEndpoint'] + '/notes',
}
