//! Types of the Terraform provider `registry.opentofu.org/hashicorp/kubernetes 3.1.0`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/hashicorp/kubernetes";
    version "3.1.0";
    capabilities [plans_deletes, schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    provider "kubernetes" as KubernetesProvider in kubernetes_provider, version 0 {
        /// PEM-encoded client certificate for TLS authentication.
        client_certificate: string optional;
        /// PEM-encoded client certificate key for TLS authentication.
        client_key: string optional;
        /// PEM-encoded root certificates bundle for TLS authentication.
        cluster_ca_certificate: string optional;
        config_context: string optional;
        config_context_auth_info: string optional;
        config_context_cluster: string optional;
        /// Path to the kube config file. Can be set with KUBE_CONFIG_PATH.
        config_path: string optional;
        /// A list of paths to kube config files. Can be set with KUBE_CONFIG_PATHS environment
        /// variable.
        config_paths: list(string) optional;
        exec: blocks(list, Exec) optional;
        /// Enable and disable experimental features.
        experiments: blocks(list, Experiments) optional;
        /// The hostname (in form of URI) of Kubernetes master.
        host: string optional;
        /// List of Kubernetes metadata annotations to ignore across all resources handled by this
        /// provider for situations where external systems are managing certain resource
        /// annotations. Each item is a regular expression.
        ignore_annotations: list(string) optional;
        /// List of Kubernetes metadata labels to ignore across all resources handled by this
        /// provider for situations where external systems are managing certain resource labels.
        /// Each item is a regular expression.
        ignore_labels: list(string) optional;
        /// Whether server should be accessed without verifying the TLS certificate.
        insecure: bool optional;
        /// The password to use for HTTP basic authentication when accessing the Kubernetes master
        /// endpoint.
        password: string optional;
        /// URL to the proxy to be used for all API requests
        proxy_url: string optional;
        /// Server name passed to the server for SNI and is used in the client to check server
        /// certificates against.
        tls_server_name: string optional;
        /// Token to authenticate an service account
        token: string optional;
        /// The username to use for HTTP basic authentication when accessing the Kubernetes master
        /// endpoint.
        username: string optional;

        block Exec {
            api_version: string required;
            args: list(string) optional;
            command: string required;
            env: map(string) optional;
        }

        block Experiments {
            /// Enable the `kubernetes_manifest` resource.
            #[deprecated]
            manifest_resource: bool optional;
        }
    }

    /// The resource provides mechanisms to inject containers with configuration data while
    /// keeping containers agnostic of Kubernetes. Config Map can be used to store fine-grained
    /// information like individual properties or coarse-grained information like entire config
    /// files or JSON blobs.
    resource "kubernetes_config_map_v1" as KubernetesConfigMapV1 in kubernetes_config_map_v1, version 0, identity 1 {
        /// BinaryData contains the binary data. Each key must consist of alphanumeric characters,
        /// '-', '_' or '.'. BinaryData can contain byte sequences that are not in the UTF-8 range.
        /// The keys stored in BinaryData must not overlap with the ones in the Data field, this is
        /// enforced during validation process. Using this field will require 1.10+ apiserver and
        /// kubelet. This field only accepts base64-encoded payloads that will be decoded/encoded
        /// before being sent/received to/from the apiserver.
        binary_data: map(string) optional;
        /// Data contains the configuration data. Each key must consist of alphanumeric characters,
        /// '-', '_' or '.'. Values with non-UTF-8 byte sequences must use the BinaryData field. The
        /// keys stored in Data must not overlap with the keys in the BinaryData field, this is
        /// enforced during validation process.
        data: map(string) optional;
        "id" as id_: string optional computed;
        /// Immutable, if set to true, ensures that data stored in the ConfigMap cannot be updated
        /// (only object metadata can be modified). If not set to true, the field can be modified at
        /// any time. Defaulted to nil.
        immutable: bool optional;
        /// Standard config map's metadata. More info:
        /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#metadata
        metadata: blocks(list, Metadata, min 1, max 1) required;

        block Metadata {
            /// An unstructured key value map stored with the config map that may be used to store
            /// arbitrary metadata. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/annotations/
            annotations: map(string) optional;
            /// Prefix, used by the server, to generate a unique name ONLY IF the `name` field has not
            /// been provided. This value will also be combined with a unique suffix. More info:
            /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#idempotency
            generate_name: string optional;
            /// A sequence number representing a specific generation of the desired state.
            generation: number computed;
            /// Map of string keys and values that can be used to organize and categorize (scope and
            /// select) the config map. May match selectors of replication controllers and services.
            /// More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/
            labels: map(string) optional;
            /// Name of the config map, must be unique. Cannot be updated. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
            name: string optional computed;
            /// Namespace defines the space within which name of the config map must be unique.
            namespace: string optional;
            /// An opaque value that represents the internal version of this config map that can be used
            /// by clients to determine when config map has changed. More info:
            /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
            resource_version: string computed;
            /// The unique in time and space value for this config map. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
            uid: string computed;
        }
    }

    resource "kubernetes_manifest" as KubernetesManifest in kubernetes_manifest, version 1, identity 1 {
        /// List of manifest fields whose values can be altered by the API server during 'apply'.
        /// Defaults to: ["metadata.annotations", "metadata.labels"]
        computed_fields: list(string) optional;
        /// Configure field manager options.
        field_manager: blocks(list, FieldManager, max 1) optional;
        /// A Kubernetes manifest describing the desired state of the resource in HCL format.
        manifest: dynamic required;
        /// The resulting resource state, as returned by the API server after applying the desired
        /// state from `manifest`.
        object: dynamic optional computed;
        timeouts: blocks(list, Timeouts, max 1) optional;
        /// Configure waiter options.
        wait: blocks(list, Wait, max 1) optional;
        /// A map of attribute paths and desired patterns to be matched. After each apply the
        /// provider will wait for all attributes listed here to reach a value that matches the
        /// desired pattern.
        #[deprecated]
        wait_for: object(WaitFor) optional;

        block FieldManager {
            /// Force changes against conflicts.
            force_conflicts: bool optional;
            /// The name to use for the field manager when creating and updating the resource.
            name: string optional;
        }

        block Timeouts {
            /// Timeout for the create operation.
            create: string optional;
            /// Timeout for the delete operation.
            delete: string optional;
            /// Timeout for the update operation.
            update: string optional;
        }

        block Wait {
            condition: blocks(list, Condition) optional;
            /// A map of paths to fields to wait for a specific field value.
            fields: map(string) optional;
            /// Wait for rollout to complete on resources that support `kubectl rollout status`.
            rollout: bool optional;
        }

        block WaitFor {
            fields: map(string) optional;
        }

        block Condition {
            /// The condition status.
            status: string optional;
            /// The type of condition.
            r#type: string optional;
        }
    }

    /// Kubernetes supports multiple virtual clusters backed by the same physical cluster. These
    /// virtual clusters are called namespaces. More info:
    /// https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/.
    resource "kubernetes_namespace_v1" as KubernetesNamespaceV1 in kubernetes_namespace_v1, version 0, identity 1 {
        "id" as id_: string optional computed;
        /// Standard namespace's metadata. More info:
        /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#metadata
        metadata: blocks(list, Metadata, min 1, max 1) required;
        timeouts: blocks(single, Timeouts) optional;
        /// Terraform will wait for the default service account to be created.
        wait_for_default_service_account: bool optional;

        block Metadata {
            /// An unstructured key value map stored with the namespace that may be used to store
            /// arbitrary metadata. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/annotations/
            annotations: map(string) optional;
            /// Prefix, used by the server, to generate a unique name ONLY IF the `name` field has not
            /// been provided. This value will also be combined with a unique suffix. More info:
            /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#idempotency
            generate_name: string optional;
            /// A sequence number representing a specific generation of the desired state.
            generation: number computed;
            /// Map of string keys and values that can be used to organize and categorize (scope and
            /// select) the namespace. May match selectors of replication controllers and services. More
            /// info: https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/
            labels: map(string) optional;
            /// Name of the namespace, must be unique. Cannot be updated. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
            name: string optional computed;
            /// An opaque value that represents the internal version of this namespace that can be used
            /// by clients to determine when namespace has changed. More info:
            /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
            resource_version: string computed;
            /// The unique in time and space value for this namespace. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
            uid: string computed;
        }

        block Timeouts {
            delete: string optional;
        }
    }

    /// The resource provides mechanisms to inject containers with sensitive information, such
    /// as passwords, while keeping containers agnostic of Kubernetes. Secrets can be used to
    /// store sensitive information either as individual properties or coarse-grained entries
    /// like entire files or JSON blobs. The resource will by default create a secret which is
    /// available to any pod in the specified (or default) namespace.
    resource "kubernetes_secret_v1" as KubernetesSecretV1 in kubernetes_secret_v1, version 0, identity 1 {
        /// A map of the secret data in base64 encoding. Use this for binary data.
        binary_data: map(string) optional sensitive;
        /// A write-only map of the secret data in base64 encoding. Use this for binary data.
        binary_data_wo: map(string) optional write_only;
        /// The current revision of the write-only "binary_data_wo" attribute. Incrementing this
        /// integer value will cause Terraform to update the write-only value.
        binary_data_wo_revision: number optional;
        /// A map of the secret data.
        data: map(string) optional computed sensitive;
        /// A map write-only of the secret data.
        data_wo: map(string) optional write_only;
        /// The current revision of the write-only "data_wo" attribute. Incrementing this integer
        /// value will cause Terraform to update the write-only value.
        data_wo_revision: number optional;
        "id" as id_: string optional computed;
        /// Ensures that data stored in the Secret cannot be updated (only object metadata can be
        /// modified).
        immutable: bool optional;
        /// Standard secret's metadata. More info:
        /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#metadata
        metadata: blocks(list, Metadata, min 1, max 1) required;
        timeouts: blocks(single, Timeouts) optional;
        /// Type of secret
        r#type: string optional;
        /// Terraform will wait for the service account token to be created.
        wait_for_service_account_token: bool optional;

        block Metadata {
            /// An unstructured key value map stored with the secret that may be used to store arbitrary
            /// metadata. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/annotations/
            annotations: map(string) optional;
            /// Prefix, used by the server, to generate a unique name ONLY IF the `name` field has not
            /// been provided. This value will also be combined with a unique suffix. More info:
            /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#idempotency
            generate_name: string optional;
            /// A sequence number representing a specific generation of the desired state.
            generation: number computed;
            /// Map of string keys and values that can be used to organize and categorize (scope and
            /// select) the secret. May match selectors of replication controllers and services. More
            /// info: https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/
            labels: map(string) optional;
            /// Name of the secret, must be unique. Cannot be updated. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
            name: string optional computed;
            /// Namespace defines the space within which name of the secret must be unique.
            namespace: string optional;
            /// An opaque value that represents the internal version of this secret that can be used by
            /// clients to determine when secret has changed. More info:
            /// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
            resource_version: string computed;
            /// The unique in time and space value for this secret. More info:
            /// https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
            uid: string computed;
        }

        block Timeouts {
            create: string optional;
        }
    }
}
