//! `examples/preview-environments`: many engines in one process.

use std::io::Write;
use std::net::TcpStream;
use std::thread;

use kyku_tests::conformance::Backend;
use kyku_tests::eventually;
use kyku_tests::project::{PASSPHRASE, Process, Project};
use reqwest::Method;
use reqwest::blocking::Client;

use super::site::Site;

struct Server {
    project: Project,
    process: Process,
    address: String,
}

impl Server {
    fn start(site: &Site) -> Self {
        let project = Project::example("preview-environments")
            .envs(site.env())
            .envs([("PREVIEW_PASSPHRASE", PASSPHRASE), ("KYKU_TIME_SCALE", "0.3")]);
        let process = project.spawn("127.0.0.1:0");
        eventually("it listens", || process.so_far().stderr.ends_with('\n'));
        let address = process.so_far().stderr.trim().replace("listening on ", "");
        Self { project, process, address }
    }

    #[track_caller]
    fn send(&self, method: Method, name: &str) -> String {
        let client = Client::builder().no_proxy().timeout(None).build().unwrap();
        let reply =
            client.request(method, format!("http://{}/{name}", self.address)).send().unwrap();
        let (status, text) = (reply.status(), reply.text().unwrap());
        assert!(status.is_success(), "{name}: {text}");
        text
    }

    /// The files that tell of a run at work, or of one that did not finish.
    fn locks_and_journals(&self) -> Vec<String> {
        let files = self.project.files().into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let names = files.map(|(path, _)| path.display().to_string());
        names.filter(|name| name.ends_with(".lock") || name.contains("journal")).collect()
    }
}

#[test]
fn twenty_are_made_and_removed_at_once() {
    let site = Site::new();
    let (before, _nodes, server) = (site.live(), site.run_nodes(), Server::start(&site));
    let names: Vec<_> = (0..20).map(|number| format!("{}-{number}", site.namespace)).collect();
    let to_all = |method: Method| -> Vec<String> {
        thread::scope(|scope| {
            let each = names.iter().map(|name| scope.spawn(|| server.send(method.clone(), name)));
            each.collect::<Vec<_>>().into_iter().map(|it| it.join().unwrap()).collect()
        })
    };

    let urls: Vec<_> = names.iter().map(|name| format!("http://web.{name}-preview")).collect();
    assert_eq!(to_all(Method::PUT), urls);
    let namespace = format!("--namespace={}-preview", names[7]);
    let page = site.cluster.kubectl(&["get", "configmap/page", &namespace, "--output=json"]);
    assert!(page.contains(&format!("Preview {}", names[7])), "{page}");

    assert_eq!(to_all(Method::DELETE), ["5 resources removed\n"; 20]);
    assert_eq!(site.live(), before);
    assert_eq!(server.locks_and_journals(), [""; 0]);
}

#[test]
fn a_cancelled_one_leaves_no_lock_and_no_orphan() {
    let site = Site::new();
    let (before, server) = (site.live(), Server::start(&site));
    let name = format!("{}-gone", site.namespace);
    let mut client = TcpStream::connect(&server.address).unwrap();
    write!(client, "PUT /{name} HTTP/1.1\r\nHost: previews\r\n\r\n").unwrap();
    // With no nodes, the apply waits for the rollout until it is stopped.
    let namespace = format!("--namespace={name}-preview");
    let is_made = || site.cluster.try_kubectl(&["get", "deployment/web", &namespace]).is_ok();
    eventually("the deployment is made", is_made);
    assert_ne!(server.locks_and_journals(), [""; 0]);
    drop(client);

    eventually("it is removed", || server.process.so_far().stderr.contains("preview was"));
    server.process.so_far().says("an unfinished preview was removed");
    assert_eq!(site.live(), before);
    assert_eq!(server.locks_and_journals(), [""; 0]);
    assert_eq!(server.send(Method::DELETE, &name), "0 resources removed\n");
}
