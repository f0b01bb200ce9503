//! Providers that misbehave.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Response};
use kyku::Error;
use tokio::net::UnixListener;

use crate::process::fixture::{Process, Script, kill_group, parents_folder, script_in, until};
use crate::process::{Client, Environment, Running, fetch_schema, os};
use crate::protocol::messages::{ReadResourceRequest, StopProviderRequest};

async fn failure_to_start(script: &Script) -> Error {
    let error = Client::direct(&script.path(), false).await.err().unwrap();
    assert!(script.is_cleaned_up());
    error
}

#[tokio::test]
async fn a_failed_start_says_why() {
    let cases = [
        (
            "echo '{\"@message\":\"hidden\"}' >&2; echo 'libc is missing' >&2; exit 3",
            "it ended before its handshake (exit status: 3)\n    libc is missing",
        ),
        ("exit 0", "it ended before its handshake (exit status: 0)"),
        ("echo hello; sleep 600", "it printed `hello` in place of a handshake"),
        ("printf '\\377\\r\\n'", "it printed `\u{fffd}` in place of a handshake"),
        ("echo '1|4|unix|/x|grpc|'", "it speaks plugin protocol 4, and Kyku speaks 5 and 6"),
        (
            "echo '1|5|unix|/x|netrpc|'",
            "it does not offer gRPC on a Unix socket: `1|5|unix|/x|netrpc|`",
        ),
    ];
    for (body, why) in cases {
        let script = Script::new(body);
        let expected = format!("cannot start the provider {}: {why}", script.path().display());
        assert_eq!(failure_to_start(&script).await.message(), expected);
    }
    let script = Script::new(r#"echo "1|5|unix|$here/none|grpc|""#);
    assert!(failure_to_start(&script).await.message().contains("it does not answer at "));
    let error = Client::direct(&script.folder().join("none"), false).await.err().unwrap();
    assert!(error.message().contains("No such file"), "{error}");
}

#[tokio::test]
async fn one_that_hangs_at_start_is_killed_with_its_children() {
    let folder = os::socket_folder().unwrap();
    let socket = folder.path().join("silent");
    let _listener = UnixListener::bind(&socket).unwrap();
    for first in [String::new(), format!("echo '1|5|unix|{}|grpc|'", socket.display())] {
        let script = Script::new(&format!("{first}\nsleep 600 & echo $! >\"$here/child\"; wait"));
        let limit = Duration::from_secs(2);
        let error = Running::start_within(limit, &script.path(), Environment::Bare).await.err();
        assert!(error.unwrap().message().ends_with("it was not ready after 2 s"));
        assert!(script.is_cleaned_up());
        until("its child ends", || !Process::with_id(&script.read("child")).is_alive()).await;
    }
}

/// A gRPC server that offers only `GetSchema`, with an empty one, and fails `ReadResource`.
struct Server {
    script: Script,
    paths: Arc<Mutex<Vec<String>>>,
    _folder: tempfile::TempDir,
}

impl Server {
    /// The script runs `before`, points to the server, runs `after`, and never exits.
    fn new(before: &str, after: &str) -> Self {
        let folder = os::socket_folder().unwrap();
        let socket = folder.path().join("mock");
        let listener = UnixListener::bind(&socket).unwrap();
        let paths = Arc::new(Mutex::new(Vec::new()));
        let seen = paths.clone();
        tokio::spawn(async move {
            let mut server =
                h2::server::handshake(listener.accept().await.unwrap().0).await.unwrap();
            while let Some(Ok((request, mut respond))) = server.accept().await {
                let path = request.uri().path();
                seen.lock().unwrap().push(path.to_owned());
                let head = Response::builder();
                if path.ends_with("/GetSchema") {
                    let mut body = respond.send_response(head.body(()).unwrap(), false).unwrap();
                    body.send_data(Bytes::from_static(&[0; 5]), false).unwrap();
                    let status = ("grpc-status".parse().unwrap(), "0".parse().unwrap());
                    body.send_trailers(HeaderMap::from_iter([status])).unwrap();
                } else {
                    let status = if path.ends_with("/ReadResource") { "2" } else { "12" };
                    let head =
                        head.header("grpc-status", status).header("grpc-message", "100%25 no");
                    respond.send_response(head.body(()).unwrap(), true).unwrap();
                }
            }
        });
        let body = format!(
            "{before}\necho '1|5|unix|{}|grpc|'\n{after}\nexec sleep 600",
            socket.display()
        );
        Self { script: Script::new(&body), paths, _folder: folder }
    }

    fn was_asked(&self, path: &str) -> bool {
        self.paths.lock().unwrap().iter().any(|seen| seen == path)
    }
}

#[tokio::test]
async fn a_refused_call_says_why_and_one_that_ignores_shutdown_is_killed() {
    let server = Server::new("", "");
    let client = Client::direct(&server.script.path(), false).await.unwrap();
    assert_eq!(
        client.call(&ReadResourceRequest::default()).await.unwrap_err().message(),
        "ReadResource failed in the provider `my-script`: 100% no (gRPC status 2)"
    );
    assert_eq!(
        client.call(&StopProviderRequest {}).await.unwrap_err().message(),
        "the provider `my-script` does not offer Stop"
    );
    client.close().await;
    assert!(server.was_asked("/plugin.GRPCController/Shutdown"));
    assert!(server.script.is_cleaned_up());
}

#[tokio::test]
async fn all_that_it_prints_is_read() {
    let flood = "head -c 3000000 /dev/zero";
    let server = Server::new("", &format!("{flood}; {flood} >&2; echo yes >\"$here/done\""));
    let client = Client::direct(&server.script.path(), false).await.unwrap();
    until("it has printed", || !server.script.read("done").is_empty()).await;
    until("its stream is read", || server.was_asked("/plugin.GRPCStdio/StreamStdio")).await;
    let mode = server.script.socket_folder().metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o700);
    drop(client);
    assert!(server.script.is_cleaned_up());
}

#[tokio::test]
async fn a_provider_from_before_identities_has_a_schema() {
    let server = Server::new("", "exec 2>&-");
    assert_eq!(fetch_schema(&server.script.path()).await.unwrap(), Default::default());
    assert!(server.was_asked("/tfplugin5.Provider/GetResourceIdentitySchemas"));
}

#[tokio::test]
async fn it_sees_only_the_variables_that_it_should() {
    if let Some(folder) = parents_folder() {
        let script = script_in(&folder);
        assert!(Client::direct(&script, false).await.is_err());
        std::fs::rename(folder.join("variables"), folder.join("inherited")).unwrap();
        assert!(fetch_schema(&script).await.is_err());
        return;
    }
    let script = Script::new(r#"env >"$here/variables""#);
    let own = ["KYKU_PASSPHRASE", "TF_LOG_SDK_PROTO_DATA_DIR", "PLUGIN_CLIENT_CERT", "PGHOST"];
    let output = script.rerun_test().envs(own.map(|name| (name, "x"))).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let seen = |file| {
        let variables = script.read(file);
        for line in ["CHECKPOINT_DISABLE=1", "TF_LOG_PROVIDER_MY_SCRIPT=off"] {
            assert!(variables.lines().any(|variable| variable == line), "{line}");
        }
        own.into_iter().filter(|name| variables.contains(name)).collect::<Vec<_>>()
    };
    assert_eq!(seen("inherited"), ["PGHOST"]);
    assert_eq!(seen("variables"), [""; 0]);
}

#[tokio::test]
#[ignore = "needs the Terraform providers"]
async fn it_dies_with_its_parent_and_a_long_tmpdir_is_no_obstacle() {
    if let Some(folder) = parents_folder() {
        let _client = Client::direct(&script_in(&folder), false).await.unwrap();
        std::fs::write(folder.join("ready"), "yes").unwrap();
        return until("this process is killed", || false).await;
    }
    let binary = crate::testing::binary("random");
    let script = Script::running(&binary);
    let long = script.folder().join("long".repeat(30));
    std::fs::create_dir(&long).unwrap();
    let mut parent = script.rerun_test().env("TMPDIR", long).process_group(0).spawn().unwrap();
    until("it is ready", || !script.read("ready").is_empty()).await;
    assert!(script.process().is_alive() && script.socket_folder().exists());
    kill_group(&parent);
    parent.wait().unwrap();
    until("the provider ends", || script.is_cleaned_up()).await;
}
