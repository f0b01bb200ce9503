//! `COUNT` ConfigMaps in the namespace `NAMESPACE`.

use kyku::prelude::*;
use kyku_kubernetes::{K8sConfigMap, Kubernetes};

fn main() -> std::process::ExitCode {
    kyku_runtime::main(|stack| -> Result<()> {
        let namespace = std::env::var("NAMESPACE")?;
        infra! { stack.provider(Kubernetes::from_env()) =>
            for n in 0..std::env::var("COUNT")?.parse::<usize>()? {
                resource K8sConfigMap {
                    id: format!("map-{n}"),
                    namespace: &namespace,
                    data: { "setting": format!("value-{n}") },
                };
            }
        }
        Ok(())
    })
}
