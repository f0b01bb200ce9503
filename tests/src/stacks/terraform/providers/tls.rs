//! Types of the Terraform provider `registry.opentofu.org/hashicorp/tls 4.3.0`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/hashicorp/tls";
    version "4.3.0";
    capabilities [plans_deletes, schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    /// Provider configuration
    provider "tls" as TlsProvider in tls_provider, version 0 {
        /// Proxy used by resources and data sources that connect to external endpoints.
        proxy: blocks(list, Proxy) optional;

        block Proxy {
            /// When `true` the provider will discover the proxy configuration from environment
            /// variables. This is based upon
            /// [`http.ProxyFromEnvironment`](https://pkg.go.dev/net/http#ProxyFromEnvironment) and it
            /// supports the same environment variables (default: `true`).
            from_env: bool optional;
            /// Password used for Basic authentication against the Proxy.
            password: string optional sensitive;
            /// URL used to connect to the Proxy. Accepted schemes are: `http`, `https`, `socks5`.
            url: string optional;
            /// Username (or Token) used for Basic authentication against the Proxy.
            username: string optional;
        }
    }

    /// Creates a Certificate Signing Request (CSR) in [PEM (RFC
    /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format.
    ///
    /// PEM is the typical format used to request a certificate from a Certificate Authority
    /// (CA).
    ///
    /// This resource is intended to be used in conjunction with a Terraform provider for a
    /// particular certificate authority in order to provision a new certificate.
    resource "tls_cert_request" as TlsCertRequest in tls_cert_request, version 0 {
        /// The certificate request data in [PEM (RFC
        /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format. **NOTE**: the
        /// [underlying](https://pkg.go.dev/encoding/pem#Encode)
        /// [libraries](https://pkg.go.dev/golang.org/x/crypto/ssh#MarshalAuthorizedKey) that
        /// generate this value append a `\n` at the end of the PEM. In case this disrupts your use
        /// case, we recommend using
        /// [`trimspace()`](https://www.terraform.io/language/functions/trimspace).
        cert_request_pem: string computed;
        /// List of DNS names for which a certificate is being requested (i.e. certificate
        /// subjects).
        dns_names: list(string) optional;
        /// Unique identifier for this resource: hexadecimal representation of the SHA1 checksum of
        /// the resource.
        "id" as id_: string computed;
        /// List of IP addresses for which a certificate is being requested (i.e. certificate
        /// subjects).
        ip_addresses: list(string) optional;
        /// Name of the algorithm used when generating the private key provided in
        /// `private_key_pem`.
        key_algorithm: string computed;
        /// Private key in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format,
        /// that the certificate will belong to. This can be read from a separate file using the
        /// [`file`](https://www.terraform.io/language/functions/file) interpolation function.
        private_key_pem: string required sensitive;
        /// The subject for which a certificate is being requested. The acceptable arguments are all
        /// optional and their naming is based upon [Issuer Distinguished Names
        /// (RFC5280)](https://tools.ietf.org/html/rfc5280#section-4.1.2.4) section.
        subject: blocks(list, Subject) optional;
        /// List of URIs for which a certificate is being requested (i.e. certificate subjects).
        uris: list(string) optional;

        block Subject {
            /// Distinguished name: `CN`
            common_name: string optional;
            /// Distinguished name: `C`
            country: string optional;
            /// ASN.1 Object Identifier (OID): `1.2.840.113549.1.9.1`
            email_address: string optional;
            /// Distinguished name: `L`
            locality: string optional;
            /// Distinguished name: `O`
            organization: string optional;
            /// Distinguished name: `OU`
            organizational_unit: string optional;
            /// Distinguished name: `PC`
            postal_code: string optional;
            /// Distinguished name: `ST`
            province: string optional;
            /// Distinguished name: `SERIALNUMBER`
            serial_number: string optional;
            /// Distinguished name: `STREET`
            street_address: list(string) optional;
        }
    }

    /// Creates a TLS certificate in [PEM (RFC
    /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format using a Certificate Signing
    /// Request (CSR) and signs it with a provided (local) Certificate Authority (CA).
    resource "tls_locally_signed_cert" as TlsLocallySignedCert in tls_locally_signed_cert, version 0 {
        /// List of key usages allowed for the issued certificate. Values are defined in [RFC
        /// 5280](https://datatracker.ietf.org/doc/html/rfc5280) and combine flags defined by both
        /// [Key Usages](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.3) and
        /// [Extended Key Usages](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.12).
        /// Accepted values: `any_extended`, `cert_signing`, `client_auth`, `code_signing`,
        /// `content_commitment`, `crl_signing`, `data_encipherment`, `decipher_only`,
        /// `digital_signature`, `email_protection`, `encipher_only`, `ipsec_end_system`,
        /// `ipsec_tunnel`, `ipsec_user`, `key_agreement`, `key_encipherment`,
        /// `microsoft_commercial_code_signing`, `microsoft_kernel_code_signing`,
        /// `microsoft_server_gated_crypto`, `netscape_server_gated_crypto`, `ocsp_signing`,
        /// `server_auth`, `timestamping`.
        allowed_uses: list(string) required;
        /// Certificate data of the Certificate Authority (CA) in [PEM (RFC
        /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format.
        ca_cert_pem: string required;
        /// Name of the algorithm used when generating the private key provided in
        /// `ca_private_key_pem`.
        ca_key_algorithm: string computed;
        /// Private key of the Certificate Authority (CA) used to sign the certificate, in [PEM (RFC
        /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format.
        ca_private_key_pem: string required sensitive;
        /// Certificate data in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421)
        /// format. **NOTE**: the [underlying](https://pkg.go.dev/encoding/pem#Encode)
        /// [libraries](https://pkg.go.dev/golang.org/x/crypto/ssh#MarshalAuthorizedKey) that
        /// generate this value append a `\n` at the end of the PEM. In case this disrupts your use
        /// case, we recommend using
        /// [`trimspace()`](https://www.terraform.io/language/functions/trimspace).
        cert_pem: string computed;
        /// Certificate request data in [PEM (RFC
        /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format.
        cert_request_pem: string required;
        /// The resource will consider the certificate to have expired the given number of hours
        /// before its actual expiry time. This can be useful to deploy an updated certificate in
        /// advance of the expiration of the current certificate. However, the old certificate
        /// remains valid until its true expiration time, since this resource does not (and cannot)
        /// support certificate revocation. Also, this advance update can only be performed should
        /// the Terraform configuration be applied during the early renewal period. (default: `0`)
        early_renewal_hours: number optional computed;
        /// Unique identifier for this resource: the certificate serial number.
        "id" as id_: string computed;
        /// Is the generated certificate representing a Certificate Authority (CA) (default:
        /// `false`).
        is_ca_certificate: bool optional computed;
        /// Maximum number of intermediate certificates that may follow this certificate in a valid
        /// certification path. If `is_ca_certificate` is `false`, this value is ignored.
        max_path_length: number optional computed;
        /// Is the certificate either expired (i.e. beyond the `validity_period_hours`) or ready for
        /// an early renewal (i.e. within the `early_renewal_hours`)?
        ready_for_renewal: bool computed;
        /// Should the generated certificate include a [subject key
        /// identifier](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.2) (default:
        /// `false`).
        set_subject_key_id: bool optional computed;
        /// The time until which the certificate is invalid, expressed as an
        /// [RFC3339](https://tools.ietf.org/html/rfc3339) timestamp.
        validity_end_time: string computed;
        /// Number of hours, after initial issuing, that the certificate will remain valid for.
        validity_period_hours: number required;
        /// The time after which the certificate is valid, expressed as an
        /// [RFC3339](https://tools.ietf.org/html/rfc3339) timestamp.
        validity_start_time: string computed;
    }

    /// -> If the managed resource supports a write-only attribute for the private key (first
    /// introduced in Terraform 1.11), then the ephemeral variant of
    /// [`tls_private_key`](https://registry.terraform.io/providers/hashicorp/tls/latest/docs/ephemeral-resources/private_key)
    /// should be used, when possible, to avoid storing the private key data in the plan or
    /// state file.
    ///
    /// Creates a PEM (and OpenSSH) formatted private key.
    ///
    /// Generates a secure private key and encodes it in [PEM (RFC
    /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) and [OpenSSH PEM (RFC
    /// 4716)](https://datatracker.ietf.org/doc/html/rfc4716) formats. This resource is
    /// primarily intended for easily bootstrapping throwaway development environments.
    resource "tls_private_key" as TlsPrivateKey in tls_private_key, version 1 {
        /// Name of the algorithm to use when generating the private key. Currently-supported values
        /// are: `RSA`, `ECDSA`, `ED25519`.
        algorithm: string required;
        /// When `algorithm` is `ECDSA`, the name of the elliptic curve to use. Currently-supported
        /// values are: `P224`, `P256`, `P384`, `P521`. (default: `P224`).
        ecdsa_curve: string optional computed;
        /// Unique identifier for this resource: hexadecimal representation of the SHA1 checksum of
        /// the resource.
        "id" as id_: string computed;
        /// Private key data in [OpenSSH PEM (RFC
        /// 4716)](https://datatracker.ietf.org/doc/html/rfc4716) format.
        private_key_openssh: string computed sensitive;
        /// Private key data in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421)
        /// format.
        private_key_pem: string computed sensitive;
        /// Private key data in [PKCS#8 PEM (RFC
        /// 5208)](https://datatracker.ietf.org/doc/html/rfc5208) format.
        private_key_pem_pkcs8: string computed sensitive;
        /// The fingerprint of the public key data in OpenSSH MD5 hash format, e.g. `aa:bb:cc:...`.
        /// Only available if the selected private key format is compatible, similarly to
        /// `public_key_openssh` and the [ECDSA P224 limitations](../../docs#limitations).
        public_key_fingerprint_md5: string computed;
        /// The fingerprint of the public key data in OpenSSH SHA256 hash format, e.g. `SHA256:...`.
        /// Only available if the selected private key format is compatible, similarly to
        /// `public_key_openssh` and the [ECDSA P224 limitations](../../docs#limitations).
        public_key_fingerprint_sha256: string computed;
        /// The public key data in ["Authorized
        /// Keys"](https://www.ssh.com/academy/ssh/authorized_keys/openssh#format-of-the-authorized-keys-file)
        /// format. This is not populated for `ECDSA` with curve `P224`, as it is [not
        /// supported](../../docs#limitations). **NOTE**: the
        /// [underlying](https://pkg.go.dev/encoding/pem#Encode)
        /// [libraries](https://pkg.go.dev/golang.org/x/crypto/ssh#MarshalAuthorizedKey) that
        /// generate this value append a `\n` at the end of the PEM. In case this disrupts your use
        /// case, we recommend using
        /// [`trimspace()`](https://www.terraform.io/language/functions/trimspace).
        public_key_openssh: string computed;
        /// Public key data in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421)
        /// format. **NOTE**: the [underlying](https://pkg.go.dev/encoding/pem#Encode)
        /// [libraries](https://pkg.go.dev/golang.org/x/crypto/ssh#MarshalAuthorizedKey) that
        /// generate this value append a `\n` at the end of the PEM. In case this disrupts your use
        /// case, we recommend using
        /// [`trimspace()`](https://www.terraform.io/language/functions/trimspace).
        public_key_pem: string computed;
        /// When `algorithm` is `RSA`, the size of the generated RSA key, in bits (default: `2048`).
        rsa_bits: number optional computed;
    }

    /// Creates a **self-signed** TLS certificate in [PEM (RFC
    /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format.
    resource "tls_self_signed_cert" as TlsSelfSignedCert in tls_self_signed_cert, version 0 {
        /// List of key usages allowed for the issued certificate. Values are defined in [RFC
        /// 5280](https://datatracker.ietf.org/doc/html/rfc5280) and combine flags defined by both
        /// [Key Usages](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.3) and
        /// [Extended Key Usages](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.12).
        /// Accepted values: `any_extended`, `cert_signing`, `client_auth`, `code_signing`,
        /// `content_commitment`, `crl_signing`, `data_encipherment`, `decipher_only`,
        /// `digital_signature`, `email_protection`, `encipher_only`, `ipsec_end_system`,
        /// `ipsec_tunnel`, `ipsec_user`, `key_agreement`, `key_encipherment`,
        /// `microsoft_commercial_code_signing`, `microsoft_kernel_code_signing`,
        /// `microsoft_server_gated_crypto`, `netscape_server_gated_crypto`, `ocsp_signing`,
        /// `server_auth`, `timestamping`.
        allowed_uses: list(string) required;
        /// Certificate data in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421)
        /// format. **NOTE**: the [underlying](https://pkg.go.dev/encoding/pem#Encode)
        /// [libraries](https://pkg.go.dev/golang.org/x/crypto/ssh#MarshalAuthorizedKey) that
        /// generate this value append a `\n` at the end of the PEM. In case this disrupts your use
        /// case, we recommend using
        /// [`trimspace()`](https://www.terraform.io/language/functions/trimspace).
        cert_pem: string computed;
        /// List of DNS names for which a certificate is being requested (i.e. certificate
        /// subjects).
        dns_names: list(string) optional;
        /// The resource will consider the certificate to have expired the given number of hours
        /// before its actual expiry time. This can be useful to deploy an updated certificate in
        /// advance of the expiration of the current certificate. However, the old certificate
        /// remains valid until its true expiration time, since this resource does not (and cannot)
        /// support certificate revocation. Also, this advance update can only be performed should
        /// the Terraform configuration be applied during the early renewal period. (default: `0`)
        early_renewal_hours: number optional computed;
        /// Unique identifier for this resource: the certificate serial number.
        "id" as id_: string computed;
        /// List of IP addresses for which a certificate is being requested (i.e. certificate
        /// subjects).
        ip_addresses: list(string) optional;
        /// Is the generated certificate representing a Certificate Authority (CA) (default:
        /// `false`).
        is_ca_certificate: bool optional computed;
        /// Name of the algorithm used when generating the private key provided in
        /// `private_key_pem`.
        key_algorithm: string computed;
        /// Maximum number of intermediate certificates that may follow this certificate in a valid
        /// certification path. If `is_ca_certificate` is `false`, this value is ignored.
        max_path_length: number optional computed;
        /// Private key in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format,
        /// that the certificate will belong to. This can be read from a separate file using the
        /// [`file`](https://www.terraform.io/language/functions/file) interpolation function.
        private_key_pem: string required sensitive;
        /// Is the certificate either expired (i.e. beyond the `validity_period_hours`) or ready for
        /// an early renewal (i.e. within the `early_renewal_hours`)?
        ready_for_renewal: bool computed;
        /// Should the generated certificate include an [authority key
        /// identifier](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.1): for
        /// self-signed certificates this is the same value as the [subject key
        /// identifier](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.2) (default:
        /// `false`).
        set_authority_key_id: bool optional computed;
        /// Should the generated certificate include a [subject key
        /// identifier](https://datatracker.ietf.org/doc/html/rfc5280#section-4.2.1.2) (default:
        /// `false`).
        set_subject_key_id: bool optional computed;
        /// The subject for which a certificate is being requested. The acceptable arguments are all
        /// optional and their naming is based upon [Issuer Distinguished Names
        /// (RFC5280)](https://tools.ietf.org/html/rfc5280#section-4.1.2.4) section.
        subject: blocks(list, Subject) optional;
        /// List of URIs for which a certificate is being requested (i.e. certificate subjects).
        uris: list(string) optional;
        /// The time until which the certificate is invalid, expressed as an
        /// [RFC3339](https://tools.ietf.org/html/rfc3339) timestamp.
        validity_end_time: string computed;
        /// Number of hours, after initial issuing, that the certificate will remain valid for.
        validity_period_hours: number required;
        /// The time after which the certificate is valid, expressed as an
        /// [RFC3339](https://tools.ietf.org/html/rfc3339) timestamp.
        validity_start_time: string computed;

        block Subject {
            /// Distinguished name: `CN`
            common_name: string optional;
            /// Distinguished name: `C`
            country: string optional;
            /// ASN.1 Object Identifier (OID): `1.2.840.113549.1.9.1`
            email_address: string optional;
            /// Distinguished name: `L`
            locality: string optional;
            /// Distinguished name: `O`
            organization: string optional;
            /// Distinguished name: `OU`
            organizational_unit: string optional;
            /// Distinguished name: `PC`
            postal_code: string optional;
            /// Distinguished name: `ST`
            province: string optional;
            /// Distinguished name: `SERIALNUMBER`
            serial_number: string optional;
            /// Distinguished name: `STREET`
            street_address: list(string) optional;
        }
    }

    /// Get information about the TLS certificates securing a host.
    ///
    /// Use this data source to get information, such as SHA1 fingerprint or serial number,
    /// about the TLS certificates that protects a URL.
    data "tls_certificate" as DataTlsCertificate in data_tls_certificate, version 0 {
        /// The certificates protecting the site, with the root of the chain first.
        certificates: list(object(Certificates)) computed;
        /// The content of the certificate in [PEM (RFC
        /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) format.
        content: string optional;
        /// Unique identifier of this data source: hashing of the certificates in the chain.
        "id" as id_: string computed;
        /// URL of the endpoint to get the certificates from. Accepted schemes are: `https`, `tls`.
        /// For scheme `https://` it will use the HTTP protocol and apply the `proxy` configuration
        /// of the provider, if set. For scheme `tls://` it will instead use a secure TCP socket.
        url: string optional;
        /// Whether to verify the certificate chain while parsing it or not (default: `true`).
        verify_chain: bool optional;

        block Certificates {
            cert_pem: string optional;
            is_ca: bool optional;
            issuer: string optional;
            max_path_length: number optional;
            not_after: string optional;
            not_before: string optional;
            public_key_algorithm: string optional;
            serial_number: string optional;
            sha1_fingerprint: string optional;
            signature_algorithm: string optional;
            subject: string optional;
            version: number optional;
        }
    }

    /// Get a public key from a PEM-encoded private key.
    ///
    /// Use this data source to get the public key from a [PEM (RFC
    /// 1421)](https://datatracker.ietf.org/doc/html/rfc1421) or [OpenSSH PEM (RFC
    /// 4716)](https://datatracker.ietf.org/doc/html/rfc4716) formatted private key, for use in
    /// other resources.
    data "tls_public_key" as DataTlsPublicKey in data_tls_public_key, version 0 {
        /// The name of the algorithm used by the given private key. Possible values are: `RSA`,
        /// `ECDSA`, `ED25519`.
        algorithm: string computed;
        /// Unique identifier for this data source: hexadecimal representation of the SHA1 checksum
        /// of the data source.
        "id" as id_: string computed;
        /// The private key (in [OpenSSH PEM (RFC
        /// 4716)](https://datatracker.ietf.org/doc/html/rfc4716) format) to extract the public key
        /// from. This is _mutually exclusive_ with `private_key_pem`. Currently-supported
        /// algorithms for keys are: `RSA`, `ECDSA`, `ED25519`.
        private_key_openssh: string optional sensitive;
        /// The private key (in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421)
        /// format) to extract the public key from. This is _mutually exclusive_ with
        /// `private_key_openssh`. Currently-supported algorithms for keys are: `RSA`, `ECDSA`,
        /// `ED25519`.
        private_key_pem: string optional sensitive;
        /// The fingerprint of the public key data in OpenSSH MD5 hash format, e.g. `aa:bb:cc:...`.
        /// Only available if the selected private key format is compatible, as per the rules for
        /// `public_key_openssh` and [ECDSA P224 limitations](../../docs#limitations).
        public_key_fingerprint_md5: string computed;
        /// The fingerprint of the public key data in OpenSSH SHA256 hash format, e.g. `SHA256:...`.
        /// Only available if the selected private key format is compatible, as per the rules for
        /// `public_key_openssh` and [ECDSA P224 limitations](../../docs#limitations).
        public_key_fingerprint_sha256: string computed;
        /// The public key, in [OpenSSH PEM (RFC
        /// 4716)](https://datatracker.ietf.org/doc/html/rfc4716) format. This is also known as
        /// ['Authorized
        /// Keys'](https://www.ssh.com/academy/ssh/authorized_keys/openssh#format-of-the-authorized-keys-file)
        /// format. This is not populated for `ECDSA` with curve `P224`, as it is [not
        /// supported](../../docs#limitations). **NOTE**: the
        /// [underlying](https://pkg.go.dev/encoding/pem#Encode)
        /// [libraries](https://pkg.go.dev/golang.org/x/crypto/ssh#MarshalAuthorizedKey) that
        /// generate this value append a `\n` at the end of the PEM. In case this disrupts your use
        /// case, we recommend using
        /// [`trimspace()`](https://www.terraform.io/language/functions/trimspace).
        public_key_openssh: string computed;
        /// The public key, in [PEM (RFC 1421)](https://datatracker.ietf.org/doc/html/rfc1421)
        /// format. **NOTE**: the [underlying](https://pkg.go.dev/encoding/pem#Encode)
        /// [libraries](https://pkg.go.dev/golang.org/x/crypto/ssh#MarshalAuthorizedKey) that
        /// generate this value append a `\n` at the end of the PEM. In case this disrupts your use
        /// case, we recommend using
        /// [`trimspace()`](https://www.terraform.io/language/functions/trimspace).
        public_key_pem: string computed;
    }
}
