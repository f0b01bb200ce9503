//! The real programs that other tests rely on are found, and work.

use std::net::TcpStream;

use kyku_tests::services::{Cluster, Moto};

#[test]
#[ignore = "needs a Kubernetes control plane"]
fn the_cluster_answers() {
    let cluster = Cluster::find();
    assert_eq!(cluster.kubectl(&["get", "--raw", "/readyz"]), "ok");
    assert!(cluster.server.starts_with("https://127.0.0.1:"));
}

#[test]
#[ignore = "needs moto"]
fn moto_has_its_settings_and_stops_when_dropped() {
    let moto = Moto::start();
    let images = "result = client('ec2').describe_images(Owners=['099720109477'])['Images']";
    assert_eq!(moto.boto(images)[0]["ImageId"], Moto::UBUNTU_AMI);
    let launch = "client('ec2').run_instances(ImageId='ami-00000000', MinCount=1, MaxCount=1)";
    assert!(moto.try_boto(launch).unwrap_err().contains("InvalidAMIID"));

    let address = moto.url().trim_start_matches("http://").to_owned();
    assert!(TcpStream::connect(&address).is_ok());
    drop(moto);
    assert!(TcpStream::connect(&address).is_err());
}
