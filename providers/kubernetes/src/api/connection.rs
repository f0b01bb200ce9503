//! Where a cluster's address and credentials come from.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{env, io};

use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{AuthError, ConfigExt};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};
use kyku::provider::{ApiError, ApiResult, ClusterConnection, Failure, Tokens};
use kyku::{Error, Json};
use serde_json::json;
use tower::{BoxError, ServiceBuilder};

/// A token is renewed this long before it expires.
const RENEW_EARLY: Duration = Duration::from_secs(60);

/// What the provider was told to connect to. It is settled once for a run.
pub(crate) enum Source {
    /// A context of these kubeconfig files.
    Kubeconfig { files: Vec<PathBuf>, context: String },
    /// The service account of the pod that this runs in.
    InCluster,
    /// A cluster of another provider, which gives its tokens.
    Connection(ClusterConnection, Arc<dyn Tokens>),
}

/// A client, for as long as its credentials last.
pub(crate) struct Session {
    pub client: Client,
    pub server: String,
    /// The bearer token, unless a plugin or a file supplies it.
    pub token: Option<String>,
    pub expires: Option<SystemTime>,
}

impl Session {
    pub(crate) fn is_expiring(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= SystemTime::now() + RENEW_EARLY)
    }
}

impl Source {
    /// `file`, else what `kubectl` would use.
    pub(crate) fn find(file: Option<PathBuf>, context: Option<String>) -> ApiResult<Self> {
        let anywhere = file.is_none() && context.is_none();
        let sought = file.map_or_else(usual_files, |file| vec![file]);
        let files: Vec<_> = sought.iter().filter(|file| file.exists()).cloned().collect();
        if files.is_empty() {
            // A mistyped KUBECONFIG must not lead to the cluster that a CI runner lives in.
            if anywhere && !is_set("KUBECONFIG") && is_set("KUBERNETES_SERVICE_HOST") {
                return Ok(Self::InCluster);
            }
            return Err(no_kubeconfig(&sought));
        }
        let config = read(&files)?;
        let known: Vec<_> = config.contexts.iter().map(|named| named.name.as_str()).collect();
        let fault = match context.or(config.current_context).filter(|name| !name.is_empty()) {
            Some(context) if known.contains(&context.as_str()) => {
                return Ok(Self::Kubeconfig { files, context });
            }
            Some(context) => format!("the kubeconfig has no context {context:?}"),
            None => "the kubeconfig has no current context".to_owned(),
        };
        Err(ApiError::new(Failure::NoCredentials, fault)
            .help(format!("choose one of {known:?} with `Kubernetes::from_env().context(..)`")))
    }

    /// Gets credentials afresh, and builds a client with them.
    pub(crate) async fn open(&self) -> ApiResult<Session> {
        let (mut config, expires) = match self {
            Self::Kubeconfig { files, context } => (configure(read(files)?, context).await?, None),
            Self::InCluster => (Config::incluster().map_err(no_service_account)?, None),
            Self::Connection(connection, tokens) => {
                let token = tokens.fetch(connection).await?;
                let config = serde_json::from_value(kubeconfig(connection, Some(&token.value)))?;
                (configure(config, CONTEXT).await?, token.expires)
            }
        };
        // The engine retries, knowing which requests are safe to repeat.
        config.default_retry = false;
        if matches!(config.cluster_url.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            // As with `kubectl`, HTTPS_PROXY does not apply to this machine.
            config.proxy_url = None;
        }
        let server = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let user = serde_json::to_value(&config.auth_info)?;
        let token = user.get("token").and_then(Json::as_str).map(str::to_owned);
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, and is the one provider linked"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // This runs the kubeconfig's credential plugin, if it has one.
        let client = tokio::task::spawn_blocking(move || client(config)).await?;
        let client = client.map_err(|error| match error {
            kube::Error::Auth(error) => refused_credentials(&error),
            other => {
                Error::from(other).context(format!("cannot make a client for {server}")).into()
            }
        })?;
        Ok(Session { client, server, token, expires })
    }
}

/// `kube`'s own client leaves Nagle's algorithm on, which holds the first request of each
/// connection back for 40 ms. It is used only for a proxy.
fn client(config: Config) -> Result<Client, kube::Error> {
    if config.proxy_url.is_some() {
        return Client::try_from(config);
    }
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_connect_timeout(config.connect_timeout);
    let authorization = config.auth_layer()?;
    let connections = legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .build(config.rustls_https_connector_with_connector(connector)?);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(authorization)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(connections);
    Ok(Client::new(service, config.default_namespace))
}

/// The one context of a connection's [`kubeconfig`].
pub(crate) const CONTEXT: &str = "kyku";

pub(crate) fn kubeconfig(connection: &ClusterConnection, token: Option<&str>) -> Json {
    let authority = Some(&connection.certificate_authority).filter(|data| !data.is_empty());
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "contexts": [{ "name": CONTEXT, "context": { "cluster": CONTEXT, "user": CONTEXT } }],
        "clusters": [{
            "name": CONTEXT,
            "cluster": { "server": connection.endpoint, "certificate-authority-data": authority },
        }],
        "users": [{ "name": CONTEXT, "user": { "token": token } }],
    })
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn usual_files() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).collect(),
        None => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    }
}

fn read(files: &[PathBuf]) -> ApiResult<Kubeconfig> {
    files.iter().try_fold(Kubeconfig::default(), |merged, file| {
        Kubeconfig::read_from(file).and_then(|next| merged.merge(next)).map_err(|error| {
            let error = match error {
                // The parser's own report quotes the lines around the fault, tokens and all.
                KubeconfigError::Parse(error) => {
                    let line = error.location().map_or(1, |location| location.line());
                    Error::new(format!("line {line} is not valid in a kubeconfig"))
                }
                other => other.into(),
            };
            ApiError::from(error.context(format!("cannot read {}", file.display())))
                .help("check the file with `kubectl config view`")
        })
    })
}

async fn configure(config: Kubeconfig, context: &str) -> ApiResult<Config> {
    let options = KubeConfigOptions { context: Some(context.to_owned()), ..Default::default() };
    let config = Config::from_custom_kubeconfig(config, &options).await;
    Ok(config.map_err(|error| Error::from(error).context("cannot use the cluster's settings"))?)
}

fn no_kubeconfig(sought: &[PathBuf]) -> ApiError {
    let places: Vec<_> = sought.iter().map(|file| file.display().to_string()).collect();
    ApiError::new(Failure::NoCredentials, format!("no kubeconfig at {}", places.join(" or ")))
        .help("set KUBECONFIG to the cluster's kubeconfig, or rehearse with `--sandbox`")
}

fn no_service_account(error: kube::config::InClusterError) -> ApiError {
    ApiError::from(Error::from(error).context("no kubeconfig, and no service account in this pod"))
        .meaning(Failure::NoCredentials)
        .help("set KUBECONFIG to the cluster's kubeconfig")
}

/// Says why no credentials came, without what a plugin printed as its result.
pub(crate) fn refused_credentials(error: &AuthError) -> ApiError {
    let cause = match error {
        AuthError::AuthExecStart(error) if error.kind() == io::ErrorKind::NotFound => {
            "its credential plugin is not installed".to_owned()
        }
        AuthError::AuthExecRun { out, .. } => {
            let complaint = String::from_utf8_lossy(&out.stderr);
            format!("its credential plugin failed ({}) {}", out.status, complaint.trim())
        }
        AuthError::AuthExecParse(_) => "its credential plugin printed no credential".to_owned(),
        other => other.to_string(),
    };
    ApiError::fatal(format!("the kubeconfig gives no credentials: {}", cause.trim_end()))
        .help("log in to the cluster, and check with `kubectl auth whoami`")
}
