//! Types of the Terraform provider `registry.opentofu.org/hashicorp/helm 3.1.2`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/hashicorp/helm";
    version "3.1.2";
    capabilities [plans_deletes, schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    /// Schema to define attributes that are available in the provider
    provider "helm" as HelmProvider in helm_provider, version 0 {
        /// Helm burst limit. Increase this if you have a cluster with many CRDs
        burst_limit: number optional;
        /// Debug indicates whether or not Helm is running in Debug mode.
        debug: bool optional;
        /// Enable and disable experimental features.
        experiments: attributes(single, Experiments) optional;
        /// The backend storage driver. Values are: configmap, secret, memory, sql
        helm_driver: string optional;
        /// Kubernetes Configuration
        kubernetes: attributes(single, Kubernetes) optional;
        /// The path to the helm plugins directory
        plugins_path: string optional;
        /// Queries per second used when communicating with the Kubernetes API. Can be used to avoid
        /// throttling.
        qps: number optional;
        /// RegistryClient configuration.
        registries: attributes(list, Registries) optional;
        /// The path to the registry config file
        registry_config_path: string optional;
        /// The path to the file containing cached repository indexes
        repository_cache: string optional;
        /// The path to the file containing repository names and URLs
        repository_config_path: string optional;

        block Experiments {
            /// Enable full diff by storing the rendered manifest in the state.
            manifest: bool optional;
        }

        block Kubernetes {
            /// PEM-encoded client certificate for TLS authentication.
            client_certificate: string optional;
            /// PEM-encoded client certificate key for TLS authentication.
            client_key: string optional;
            /// PEM-encoded root certificates bundle for TLS authentication.
            cluster_ca_certificate: string optional;
            /// Context to choose from the config file. Can be sourced from KUBE_CTX.
            config_context: string optional;
            /// Authentication info context of the kube config (name of the kubeconfig user, --user flag
            /// in kubectl). Can be sourced from KUBE_CTX_AUTH_INFO.
            config_context_auth_info: string optional;
            /// Cluster context of the kube config (name of the kubeconfig cluster, --cluster flag in
            /// kubectl). Can be sourced from KUBE_CTX_CLUSTER.
            config_context_cluster: string optional;
            /// Path to the kube config file. Can be set with KUBE_CONFIG_PATH.
            config_path: string optional;
            /// A list of paths to kube config files. Can be set with KUBE_CONFIG_PATHS environment
            /// variable.
            config_paths: list(string) optional;
            /// Exec configuration for Kubernetes authentication
            exec: attributes(single, Exec) optional;
            /// The hostname (in form of URI) of kubernetes master
            host: string optional;
            /// Whether server should be accessed without verifying the TLS certificate.
            insecure: bool optional;
            /// The password to use for HTTP basic authentication when accessing the Kubernetes master
            /// endpoint.
            password: string optional;
            /// URL to the proxy to be used for all API requests.
            proxy_url: string optional;
            /// Server name passed to the server for SNI and is used in the client to check server
            /// certificates against.
            tls_server_name: string optional;
            /// Token to authenticate a service account.
            token: string optional;
            /// The username to use for HTTP basic authentication when accessing the Kubernetes master
            /// endpoint
            username: string optional;
        }

        block Registries {
            /// The password to use for the OCI HTTP basic authentication when accessing the Kubernetes
            /// master endpoint.
            password: string required;
            /// OCI URL in form of oci://host:port or oci://host
            url: string required;
            /// The username to use for the OCI HTTP basic authentication when accessing the Kubernetes
            /// master endpoint.
            username: string required;
        }

        block Exec {
            /// API version for the exec plugin.
            api_version: string required;
            /// Arguments for the exec plugin
            args: list(string) optional;
            /// Command to run for Kubernetes exec plugin
            command: string required;
            /// Environment variables for the exec plugin
            env: map(string) optional;
        }
    }

    /// Schema to define attributes that are available in the resource
    resource "helm_release" as HelmRelease in helm_release, version 2, identity 0 {
        /// If set, installation process purges chart on fail. The wait flag will be set
        /// automatically if atomic is used
        atomic: bool optional computed;
        /// Chart name to be installed. A path may be used
        chart: string required;
        /// Allow deletion of new resources created in this upgrade when upgrade fails
        cleanup_on_fail: bool optional computed;
        /// Create the namespace if it does not exist
        create_namespace: bool optional computed;
        /// Run helm dependency update before installing the chart
        dependency_update: bool optional computed;
        /// Add a custom description
        description: string optional computed;
        /// Use chart development versions, too. Equivalent to version '>0.0.0-0'. If 'version' is
        /// set, this is ignored
        devel: bool optional;
        /// Prevent CRD hooks from running, but run other hooks. See helm install --no-crd-hook
        disable_crd_hooks: bool optional computed;
        /// If set, the installation process will not validate rendered templates against the
        /// Kubernetes OpenAPI Schema
        disable_openapi_validation: bool optional computed;
        /// Prevent hooks from running
        disable_webhooks: bool optional computed;
        /// Force resource update through delete/recreate if needed.
        force_update: bool optional computed;
        "id" as id_: string computed;
        /// Location of public keys used for verification, Used only if 'verify is true'
        keyring: string optional;
        /// Run helm lint when planning
        lint: bool optional computed;
        /// The rendered manifest as JSON.
        manifest: string computed;
        /// Limit the maximum number of revisions saved per release. Use 0 for no limit
        max_history: number optional computed;
        /// Status of the deployed release.
        metadata: attributes(single, Metadata) computed;
        /// Release name. The length must not be longer than 53 characters
        name: string required;
        /// Namespace to install the release into
        namespace: string optional computed;
        /// Pass credentials to all domains
        pass_credentials: bool optional computed;
        /// Postrender command config
        postrender: attributes(single, Postrender) optional;
        /// Perform pods restart during upgrade/rollback
        recreate_pods: bool optional computed;
        /// If set, render subchart notes along with the parent
        render_subchart_notes: bool optional computed;
        /// Re-use the given name, even if that name is already used. This is unsafe in production
        replace: bool optional computed;
        /// Repository where to locate the requested chart. If it is a URL, the chart is installed
        /// without installing the repository
        repository: string optional;
        /// The Repositories CA file
        repository_ca_file: string optional;
        /// The repositories cert file
        repository_cert_file: string optional;
        /// The repositories cert key file
        repository_key_file: string optional;
        /// Password for HTTP basic authentication
        repository_password: string optional sensitive;
        /// Username for HTTP basic authentication
        repository_username: string optional;
        /// When upgrading, reset the values to the ones built into the chart
        reset_values: bool optional computed;
        /// The kubernetes resources created by this release.
        resources: map(string) computed;
        /// When upgrading, reuse the last release's values and merge in any overrides. If
        /// 'reset_values' is specified, this is ignored
        reuse_values: bool optional computed;
        /// Custom values to be merged with the values
        set: attributes(list, Set) optional;
        /// Custom sensitive values to be merged with the values
        set_list: attributes(list, SetList) optional;
        /// Custom sensitive values to be merged with the values
        set_sensitive: attributes(list, SetSensitive) optional;
        /// Custom values to be merged with the values
        set_wo: attributes(list, SetWo) optional write_only;
        /// The current revision of the write-only "set_wo" attribute. Incrementing this integer
        /// value will cause Terraform to update the write-only value.
        set_wo_revision: number optional;
        /// If set, no CRDs will be installed. By default, CRDs are installed if not already present
        skip_crds: bool optional computed;
        /// Status of the release
        status: string computed;
        /// If set, Helm will take ownership of resources not already annotated by this release.
        /// Useful for migrations or recovery.
        take_ownership: bool optional computed;
        /// Time in seconds to wait for any individual kubernetes operation
        timeout: number optional computed;
        timeouts: attributes(single, Timeouts) optional;
        /// If true, the provider will install the release at the specified version even if a
        /// release not controlled by the provider is present. This is equivalent to running 'helm
        /// upgrade --install'. WARNING: this may not be suitable for production use -- see the
        /// 'Upgrade Mode' note in the provider documentation. Defaults to `false`.
        upgrade_install: bool optional computed;
        /// List of values in raw YAML format to pass to helm
        values: list(string) optional;
        /// Verify the package before installing it.
        verify: bool optional computed;
        /// Specify the exact chart version to install. If this is not specified, the latest version
        /// is installed
        version: string optional computed;
        /// Will wait until all resources are in a ready state before marking the release as
        /// successful.
        wait: bool optional computed;
        /// If wait is enabled, will wait until all Jobs have been completed before marking the
        /// release as successful.
        wait_for_jobs: bool optional computed;

        block Metadata {
            /// The version number of the application being deployed
            app_version: string computed;
            /// The name of the chart
            chart: string computed;
            /// FirstDeployed is an int64 which represents timestamp when the release was first
            /// deployed.
            first_deployed: number computed;
            /// LastDeployed is an int64 which represents timestamp when the release was last deployed.
            last_deployed: number computed;
            /// Name is the name of the release
            name: string computed;
            /// Namespace is the kubernetes namespace of the release
            namespace: string computed;
            /// Notes is the description of the deployed release, rendered from templates.
            notes: string computed;
            /// Version is an int32 which represents the version of the release
            revision: number computed;
            /// Set of extra values. added to the chart. The sensitive data is cloaked. JSON encoded.
            values: string computed;
            /// A SemVer 2 conformant version string of the chart
            version: string computed;
        }

        block Postrender {
            /// An argument to the post-renderer (can specify multiple)
            args: list(string) optional;
            /// The common binary path
            binary_path: string required;
        }

        block Set {
            name: string required;
            r#type: string optional computed;
            value: string optional;
        }

        block SetList {
            name: string required;
            value: list(string) required;
        }

        block SetSensitive {
            name: string required;
            r#type: string optional;
            value: string required sensitive;
        }

        block SetWo {
            name: string required write_only;
            r#type: string optional write_only;
            value: string required write_only;
        }

        block Timeouts {
            /// A string that can be [parsed as a duration](https://pkg.go.dev/time#ParseDuration)
            /// consisting of numbers and unit suffixes, such as "30s" or "2h45m". Valid time units are
            /// "s" (seconds), "m" (minutes), "h" (hours).
            create: string optional;
            /// A string that can be [parsed as a duration](https://pkg.go.dev/time#ParseDuration)
            /// consisting of numbers and unit suffixes, such as "30s" or "2h45m". Valid time units are
            /// "s" (seconds), "m" (minutes), "h" (hours). Setting a timeout for a Delete operation is
            /// only applicable if changes are saved into state before the destroy operation occurs.
            delete: string optional;
            /// A string that can be [parsed as a duration](https://pkg.go.dev/time#ParseDuration)
            /// consisting of numbers and unit suffixes, such as "30s" or "2h45m". Valid time units are
            /// "s" (seconds), "m" (minutes), "h" (hours). Read operations occur during any refresh or
            /// planning operation when refresh is enabled.
            read: string optional;
            /// A string that can be [parsed as a duration](https://pkg.go.dev/time#ParseDuration)
            /// consisting of numbers and unit suffixes, such as "30s" or "2h45m". Valid time units are
            /// "s" (seconds), "m" (minutes), "h" (hours).
            update: string optional;
        }
    }

    /// Data source to render Helm chart templates.
    data "helm_template" as DataHelmTemplate in data_helm_template, version 0 {
        /// Kubernetes api versions used for Capabilities.APIVersions.
        api_versions: list(string) optional;
        /// If set, the installation process purges the chart on fail. The 'wait' flag will be set
        /// automatically if 'atomic' is used.
        atomic: bool optional;
        /// Chart name to be installed. A path may be used.
        chart: string required;
        /// List of rendered CRDs from the chart.
        crds: list(string) optional computed;
        /// Create the namespace if it does not exist.
        create_namespace: bool optional;
        /// Run helm dependency update before installing the chart.
        dependency_update: bool optional;
        /// Add a custom description.
        description: string optional;
        /// Use chart development versions, too. Equivalent to version '>0.0.0-0'. If `version` is
        /// set, this is ignored.
        devel: bool optional;
        /// If set, the installation process will not validate rendered templates against the
        /// Kubernetes OpenAPI Schema.
        disable_openapi_validation: bool optional;
        /// Prevent hooks from running.
        disable_webhooks: bool optional;
        "id" as id_: string computed;
        /// Include CRDs in the templated output.
        include_crds: bool optional;
        /// Set .Release.IsUpgrade instead of .Release.IsInstall.
        is_upgrade: bool optional;
        /// Location of public keys used for verification. Used only if `verify` is true.
        keyring: string optional;
        /// Kubernetes version used for Capabilities.KubeVersion.
        kube_version: string optional;
        /// Concatenated rendered chart templates. This corresponds to the output of the `helm template`
        /// command.
        manifest: string optional computed;
        /// Map of rendered chart templates indexed by the template name.
        manifests: map(string) optional computed;
        /// Release name
        name: string required;
        /// Namespace to install the release into.
        namespace: string optional;
        /// Rendered notes if the chart contains a `NOTES.txt`.
        notes: string optional computed;
        /// Pass credentials to all domains
        pass_credentials: bool optional;
        /// Postrender command config
        postrender: attributes(single, Postrender) optional;
        /// If set, render subchart notes along with the parent.
        render_subchart_notes: bool optional;
        /// Re-use the given name, even if that name is already used. This is unsafe in production.
        replace: bool optional;
        /// Repository where to locate the requested chart. If it is a URL the chart is installed
        /// without installing the repository.
        repository: string optional;
        /// The repository's CA file
        repository_ca_file: string optional;
        /// The repository's cert file
        repository_cert_file: string optional;
        /// The repository's cert key file
        repository_key_file: string optional;
        /// Password for HTTP basic authentication
        repository_password: string optional sensitive;
        /// Username for HTTP basic authentication
        repository_username: string optional;
        /// When upgrading, reset the values to the ones built into the chart.
        reset_values: bool optional;
        /// When upgrading, reuse the last release's values and merge in any overrides. If
        /// 'reset_values' is specified, this is ignored.
        reuse_values: bool optional;
        /// Custom values to be merged with the values
        set: attributes(set, Set) optional;
        /// Custom sensitive values to be merged with the values
        set_list: attributes(list, SetList) optional;
        /// Custom sensitive values to be merged with the values
        set_sensitive: attributes(set, SetSensitive) optional;
        /// Write-only custom values to be merged with the values.
        set_wo: attributes(list, SetWo) optional;
        /// Only show manifests rendered from the given templates.
        show_only: list(string) optional;
        /// If set, no CRDs will be installed. By default, CRDs are installed if not already
        /// present.
        skip_crds: bool optional;
        /// If set, tests will not be rendered. By default, tests are rendered.
        skip_tests: bool optional;
        /// Time in seconds to wait for any individual Kubernetes operation.
        timeout: number optional;
        timeouts: attributes(single, Timeouts) optional;
        /// Validate your manifests against the Kubernetes cluster you are currently pointing at.
        /// This is the same validation performed on an install.
        validate: bool optional;
        /// List of values in raw yaml format to pass to helm.
        values: list(string) optional;
        /// Verify the package before installing it.
        verify: bool optional;
        /// Specify the exact chart version to install. If this is not specified, the latest version
        /// is installed.
        version: string optional computed;
        /// Will wait until all resources are in a ready state before marking the release as
        /// successful.
        wait: bool optional;

        block Postrender {
            /// An argument to the post-renderer (can specify multiple)
            args: list(string) optional;
            /// The common binary path
            binary_path: string required;
        }

        block Set {
            name: string required;
            r#type: string optional computed;
            value: string optional;
        }

        block SetList {
            name: string optional;
            value: list(string) required;
        }

        block SetSensitive {
            name: string required;
            r#type: string optional;
            value: string required sensitive;
        }

        block SetWo {
            name: string required;
            r#type: string optional;
            value: string required;
        }

        block Timeouts {
            /// A string that can be [parsed as a duration](https://pkg.go.dev/time#ParseDuration)
            /// consisting of numbers and unit suffixes, such as "30s" or "2h45m". Valid time units are
            /// "s" (seconds), "m" (minutes), "h" (hours).
            read: string optional;
        }
    }
}
