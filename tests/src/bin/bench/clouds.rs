//! Plans and applies against moto and the Kubernetes API server. Requests are counted in a run of
//! their own, through a relay.

use std::fs;
use std::time::{Duration, Instant};

use kyku_tests::services::{Cluster, Moto, Relay};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::infra_crate::InfraCrate;
use crate::measure::{Cost, median};
use crate::site::{Site, Tool};
use crate::table;

const DELAY: Duration = Duration::from_millis(50);
const PARALLELISM: u32 = 10;
const OBJECTS: usize = 200;

/// What one call takes the server, with no tool around it.
fn bare(request: &reqwest::blocking::RequestBuilder) -> Cost {
    median(|| {
        let started = Instant::now();
        request.try_clone().unwrap().send().unwrap().error_for_status().unwrap().bytes().unwrap();
        Cost { time: started.elapsed(), kibibytes: 0 }
    })
}

/// What as many creates take the relay and the server, with no tool around them.
fn bare_creates(relay: &Relay, namespace: &str) -> Cost {
    let client =
        reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let create = || {
        let name = format!("bare-{:016x}", fastrand::u64(..));
        let url = format!(
            "{}/api/v1/namespaces/{namespace}/configmaps/{name}?fieldManager=bare",
            relay.url
        );
        let body = json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": name }, "data": { "setting": "value" } });
        let request = client.patch(url).header("content-type", "application/apply-patch+yaml");
        request.body(body.to_string()).send().unwrap().error_for_status().unwrap().bytes().unwrap();
    };
    let started = Instant::now();
    std::thread::scope(|scope| {
        for _ in 0..PARALLELISM {
            scope.spawn(|| (0..OBJECTS / PARALLELISM as usize).for_each(|_| create()));
        }
    });
    Cost { time: started.elapsed(), kibibytes: 0 }
}

pub fn aws(rivals: &[Tool]) {
    let tools = InfraCrate::new("aws").contenders(include_str!("../../../bench/aws.rs"), rivals);
    table::comparison(&tools);
    let (mut plan, mut list) = (Cost::default(), Cost::default());
    for count in [10, OBJECTS] {
        let results = tools.iter().map(|tool| {
            let moto = Moto::start();
            moto.boto("tags = [{'ResourceType': 'vpc', 'Tags': [{'Key': 'Name', 'Value': 'bench'}]}]\nclient('ec2').create_vpc(CidrBlock='10.0.0.0/16', TagSpecifications=tags)");
            let mut site = Site::new(tool, include_str!("../../../bench/aws.tf"), count);
            moto.env().iter().for_each(|(name, value)| site.set(&[name], value));
            site.apply();
            let (cost, relay) = (site.plan(), Relay::to(moto.url()));
            site.set(&["AWS_ENDPOINT_URL"], &relay.url);
            site.plan_once();
            if let Tool::Kyku(..) = tool {
                let request = reqwest::blocking::Client::builder().no_proxy().build().unwrap().post(moto.url());
                let request = request.header("authorization", "AWS4-HMAC-SHA256 Credential=dummy/20260101/us-east-1/ec2/aws4_request");
                let request = request.header("content-type", "application/x-www-form-urlencoded");
                list = bare(&request.body("Action=DescribeSecurityGroups&Version=2016-11-15"));
            }
            (cost, Some(relay.take_requests().len()))
        });
        let results: Vec<_> = results.collect();
        table::compare(&format!("No-op plan, {count} security groups on moto"), &results);
        plan = results[0].0;
    }
    table::line(&format!(
        "\nmoto itself takes {list} to list Kyku's {OBJECTS} groups, and the plan {:.2}× that.",
        plan.over(list)
    ));
}

pub fn kubernetes(rivals: &[Tool]) {
    let tools = InfraCrate::new("kubernetes")
        .contenders(include_str!("../../../bench/kubernetes.rs"), rivals);
    let cluster = Cluster::find();
    let relay = Relay::to_cluster(&cluster);
    let relayed = NamedTempFile::new().unwrap();
    let kubeconfig = json!({
        "current-context": "relay",
        "contexts": [{ "name": "relay", "context": { "cluster": "relay", "user": "relay" } }],
        "clusters": [{ "name": "relay", "cluster": { "server": relay.url } }],
        "users": [{ "name": "relay", "user": {} }],
    });
    fs::write(&relayed, kubeconfig.to_string()).unwrap();

    let (mut applies, mut plans, mut namespaces) = (Vec::new(), Vec::new(), Vec::new());
    for tool in &tools {
        let (mut last, mut requests) = (None, 0);
        let reach = |site: &mut Site<'_>, path: &std::path::Path| {
            site.set(&["KUBECONFIG", "KUBE_CONFIG_PATH"], path.to_str().unwrap())
        };
        relay.set_delay(DELAY);
        let apply = median(|| {
            let namespace = format!("bench-{:08x}", fastrand::u32(..));
            cluster.kubectl(&["create", "namespace", &namespace]);
            let site =
                last.insert(Site::new(tool, include_str!("../../../bench/kubernetes.tf"), OBJECTS));
            site.set(&["NAMESPACE", "TF_VAR_namespace"], &namespace);
            reach(site, relayed.path());
            namespaces.push(namespace);
            let cost = site.apply();
            requests = relay.take_requests().len();
            cost
        });
        applies.push((apply, Some(requests)));

        let mut site = last.unwrap();
        relay.set_delay(Duration::ZERO);
        site.plan_once();
        reach(&mut site, &cluster.kubeconfig());
        plans.push((site.plan(), Some(relay.take_requests().len())));
    }
    table::comparison(&tools);
    table::compare(&format!("No-op plan, {OBJECTS} ConfigMaps"), &plans);
    table::compare(&format!("Apply of {OBJECTS} ConfigMaps at {DELAY:?}"), &applies);

    let client =
        reqwest::blocking::Client::builder().no_proxy().tls_certs_only([cluster.certificate()]);
    let url = format!("{}/api/v1/namespaces/{}/configmaps", cluster.server, namespaces[0]);
    let list = bare(&client.build().unwrap().get(url).bearer_auth(&cluster.token));
    let (cost, requests) = (applies[0].0, applies[0].1.unwrap() as u32);
    let limit = Cost { time: DELAY * requests.div_ceil(PARALLELISM), kibibytes: 0 };
    table::line(&format!("\nThe API server itself takes {list} to list them."));
    table::line(&format!(
        "Kyku's requests, {PARALLELISM} at a time, need {limit} at least; its apply took {:.2}× that.",
        cost.over(limit)
    ));
    relay.set_delay(DELAY);
    let bare = median(|| bare_creates(&relay, &namespaces[0]));
    table::line(&format!(
        "A bare client takes {bare} for the creates alone, and Kyku {:.2}× that.",
        cost.over(bare)
    ));
    for namespace in &namespaces {
        cluster.kubectl(&["delete", "namespace", "--wait=false", namespace]);
    }
}
