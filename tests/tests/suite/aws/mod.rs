//! The AWS provider, on moto. What Kyku did is checked with boto3, or on the recorded request.

mod checks;
mod conformance;
#[cfg(all(feature = "kubernetes", feature = "shared-state"))]
mod credentials;
mod example;
mod failures;
mod interrupted;
mod keys;
mod lookups;
#[cfg(feature = "kubernetes")]
mod real;
mod scenarios;
mod strays;

use kyku_tests::services::account::{Account, Call};

/// Names the account's default network, so that stacks can look it up and need none of their own.
fn with_network(account: Account) -> Account {
    account.boto(
        "vpc = ec2.describe_vpcs()['Vpcs'][0]['VpcId']
ec2.create_tags(Resources=[vpc], Tags=[{'Key': 'Name', 'Value': 'ready-made'}])
gateway = ec2.create_internet_gateway()['InternetGateway']['InternetGatewayId']
ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
table = ec2.describe_route_tables()['RouteTables'][0]['RouteTableId']
ec2.create_route(RouteTableId=table, DestinationCidrBlock='0.0.0.0/0', GatewayId=gateway)",
    );
    account
}

fn networked() -> Account {
    with_network(Account::open())
}

fn named<'a>(calls: &'a [Call], action: &str) -> Vec<&'a Call> {
    calls.iter().filter(|call| call.action == action).collect()
}

#[track_caller]
fn the<'a>(calls: &'a [Call], action: &str) -> &'a Call {
    match named(calls, action)[..] {
        [call] => call,
        ref found => panic!("{} calls of {action} among {:?}", found.len(), changes(calls)),
    }
}

/// The actions of the calls that can change something, in order.
fn changes(calls: &[Call]) -> Vec<&str> {
    calls.iter().filter(|call| call.mutates()).map(|call| call.action.as_str()).collect()
}
