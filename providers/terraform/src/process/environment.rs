//! The variables that a provider is started with.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

/// Proof to a provider that it was not started by hand. It is the same for all, and no secret.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/// Each logger is on until its own variable says otherwise. AWS's write secrets.
const LOG_LEVELS: [&str; 8] = [
    "TF_LOG_SDK",
    "TF_LOG_SDK_FRAMEWORK",
    "TF_LOG_SDK_HELPER_SCHEMA",
    "TF_LOG_SDK_MUX",
    "TF_LOG_SDK_PROTO",
    "TF_LOG_PROVIDER",
    "TF_LOG_PROVIDER_AWS",
    "TF_LOG_AWS_BASE",
];

/// How much a provider sees of this process's variables.
#[derive(Clone, Copy)]
pub(crate) enum Environment {
    /// All but Kyku's own, since providers find their credentials there.
    Inherited { keeps_log: bool },
    /// Only what any process needs. Some providers call an argument optional if the variable with
    /// its default is set, and a schema must be the same on every machine.
    #[cfg(any(test, feature = "tools"))]
    Bare,
}

impl Environment {
    pub fn keeps_log(self) -> bool {
        matches!(self, Self::Inherited { keeps_log: true })
    }

    fn passes_on(self, name: &str) -> bool {
        match self {
            #[cfg(any(test, feature = "tools"))]
            Self::Bare => matches!(name, "PATH" | "HOME"),
            // Some of these send whole requests to files.
            Self::Inherited { keeps_log } if name.starts_with("TF_LOG") => keeps_log,
            // These would turn on TLS or multiplexing, or open the socket to a group.
            Self::Inherited { .. } => {
                !name.starts_with("KYKU_")
                    && !matches!(
                        name,
                        "PLUGIN_CLIENT_CERT" | "PLUGIN_MULTIPLEX_GRPC" | "PLUGIN_UNIX_SOCKET_GROUP"
                    )
            }
        }
    }

    /// All the variables of the provider at `binary`, given this process's `own`.
    pub fn variables(
        self,
        own: impl Iterator<Item = (OsString, OsString)>,
        binary: &Path,
        socket_folder: &Path,
    ) -> BTreeMap<OsString, OsString> {
        let mut variables: BTreeMap<_, _> =
            own.filter(|(name, _)| self.passes_on(&name.to_string_lossy())).collect();
        variables.insert("TF_PLUGIN_MAGIC_COOKIE".into(), MAGIC_COOKIE.into());
        variables.insert("PLUGIN_PROTOCOL_VERSIONS".into(), "5,6".into());
        variables.insert("PLUGIN_UNIX_SOCKET_DIR".into(), socket_folder.into());
        variables.insert("CHECKPOINT_DISABLE".into(), "1".into());
        if !self.keeps_log() {
            let name = provider_name(binary).to_uppercase().replace('-', "_");
            variables.insert(format!("TF_LOG_PROVIDER_{name}").into(), "off".into());
            variables.extend(LOG_LEVELS.map(|level| (level.into(), "off".into())));
        }
        variables
    }
}

/// The `tls` of `terraform-provider-tls_v4.3.0`.
pub(crate) fn provider_name(binary: &Path) -> String {
    let file = binary.file_name().unwrap_or_default().to_string_lossy();
    let name = file.strip_prefix("terraform-provider-").unwrap_or(&file);
    name.split('_').next().unwrap_or(name).to_owned()
}
