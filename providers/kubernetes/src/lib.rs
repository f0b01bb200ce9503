//! Kyku's provider for Kubernetes and Helm.
//!
//! ```
//! use kyku::prelude::*;
//! use kyku_kubernetes::{K8sDeployment, K8sPort, K8sService, Kubernetes};
//!
//! fn declare(stack: &Stack) {
//!     let cluster = stack.provider(Kubernetes::from_env());
//!     infra! { cluster =>
//!         let web = resource K8sDeployment { id: "web", image: "nginx:1.27", ports: [80] };
//!         let service = resource K8sService {
//!             id: "web-service",
//!             workload: &web,
//!             ports: [K8sPort { port: 80 }],
//!         };
//!         stack.output("address", &service.address);
//!     }
//! }
//! ```
//!
//! Objects go by server-side apply, as the field manager `kyku`. Releases go through the `helm`
//! program, which a plan runs only for one that changes.

mod api;
mod catalog;
mod generated;
mod helm;
mod kinds;
mod names;
mod provider;
mod quantity;
mod resources;
mod source;
mod yaml;

pub use generated::*;
pub use provider::Kubernetes;
pub use resources::*;
pub use source::Yaml;
