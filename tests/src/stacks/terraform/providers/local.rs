//! Types of the Terraform provider `registry.opentofu.org/hashicorp/local 2.9.0`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/hashicorp/local";
    version "2.9.0";
    capabilities [plans_deletes, schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    provider "local" as LocalProvider in local_provider, version 0 {
    }

    /// Generates a local file with the given content.
    resource "local_file" as LocalFile in local_file, version 0 {
        /// Content to store in the file, expected to be a UTF-8 encoded string.
        /// Conflicts with `sensitive_content`, `content_base64` and `source`.
        /// Exactly one of these four arguments must be specified.
        content: string optional;
        /// Content to store in the file, expected to be binary encoded as base64 string.
        /// Conflicts with `content`, `sensitive_content` and `source`.
        /// Exactly one of these four arguments must be specified.
        content_base64: string optional;
        /// Base64 encoded SHA256 checksum of file content.
        content_base64sha256: string computed;
        /// Base64 encoded SHA512 checksum of file content.
        content_base64sha512: string computed;
        /// MD5 checksum of file content.
        content_md5: string computed;
        /// SHA1 checksum of file content.
        content_sha1: string computed;
        /// SHA256 checksum of file content.
        content_sha256: string computed;
        /// SHA512 checksum of file content.
        content_sha512: string computed;
        /// Permissions to set for directories created (before umask), expressed as string in
        /// [numeric
        /// notation](https://en.wikipedia.org/wiki/File-system_permissions#Numeric_notation).
        /// Default value is `"0777"`.
        directory_permission: string optional computed;
        /// Permissions to set for the output file (before umask), expressed as string in
        /// [numeric
        /// notation](https://en.wikipedia.org/wiki/File-system_permissions#Numeric_notation).
        /// Default value is `"0777"`.
        file_permission: string optional computed;
        /// The path to the file that will be created.
        /// Missing parent directories will be created.
        /// If the file already exists, it will be overridden with the given content.
        filename: string required;
        /// The hexadecimal encoding of the SHA1 checksum of the file content.
        "id" as id_: string computed;
        /// Sensitive content to store in the file, expected to be an UTF-8 encoded string.
        /// Will not be displayed in diffs.
        /// Conflicts with `content`, `content_base64` and `source`.
        /// Exactly one of these four arguments must be specified.
        /// If in need to use _sensitive_ content, please use the
        /// [`local_sensitive_file`](./sensitive_file.html)
        /// resource instead.
        #[deprecated = "Use the `local_sensitive_file` resource instead"]
        sensitive_content: string optional sensitive;
        /// Path to file to use as source for the one we are creating.
        /// Conflicts with `content`, `sensitive_content` and `content_base64`.
        /// Exactly one of these four arguments must be specified.
        source: string optional;
    }

    /// Generates a local file with the given sensitive content.
    resource "local_sensitive_file" as LocalSensitiveFile in local_sensitive_file, version 0 {
        /// Sensitive Content to store in the file, expected to be a UTF-8 encoded string.
        /// Conflicts with `content_base64` and `source`.
        /// Exactly one of these three arguments must be specified.
        content: string optional sensitive;
        /// Sensitive Content to store in the file, expected to be binary encoded as base64 string.
        /// Conflicts with `content` and `source`.
        /// Exactly one of these three arguments must be specified.
        content_base64: string optional sensitive;
        /// Base64 encoded SHA256 checksum of file content.
        content_base64sha256: string computed;
        /// Base64 encoded SHA512 checksum of file content.
        content_base64sha512: string computed;
        /// MD5 checksum of file content.
        content_md5: string computed;
        /// SHA1 checksum of file content.
        content_sha1: string computed;
        /// SHA256 checksum of file content.
        content_sha256: string computed;
        /// SHA512 checksum of file content.
        content_sha512: string computed;
        /// Permissions to set for directories created (before umask), expressed as string in
        /// [numeric
        /// notation](https://en.wikipedia.org/wiki/File-system_permissions#Numeric_notation).
        /// Default value is `"0700"`.
        directory_permission: string optional computed;
        /// Permissions to set for the output file (before umask), expressed as string in
        /// [numeric
        /// notation](https://en.wikipedia.org/wiki/File-system_permissions#Numeric_notation).
        /// Default value is `"0700"`.
        file_permission: string optional computed;
        /// The path to the file that will be created.
        /// Missing parent directories will be created.
        /// If the file already exists, it will be overridden with the given content.
        filename: string required;
        /// The hexadecimal encoding of the SHA1 checksum of the file content.
        "id" as id_: string computed;
        /// Path to file to use as source for the one we are creating.
        /// Conflicts with `content` and `content_base64`.
        /// Exactly one of these three arguments must be specified.
        source: string optional;
    }

    /// Runs an executable on the local machine and returns the exit code, standard output data
    /// (`stdout`), and standard error data (`stderr`). All environment variables visible to the
    /// Terraform process are passed through to the child process. Both `stdout` and `stderr`
    /// returned by this data source are UTF-8 strings, which can be decoded into [Terraform
    /// values](https://developer.hashicorp.com/terraform/language/expressions/types) for use
    /// elsewhere in the Terraform configuration. There are built-in decoding functions such as
    /// [`jsondecode`](https://developer.hashicorp.com/terraform/language/functions/jsondecode)
    /// or
    /// [`yamldecode`](https://developer.hashicorp.com/terraform/language/functions/yamldecode),
    /// and more specialized [decoding
    /// functions](https://developer.hashicorp.com/terraform/plugin/framework/functions/concepts)
    /// can be built with a Terraform provider.
    ///
    /// Any non-zero exit code returned by the command will be treated as an error and will
    /// return a diagnostic to Terraform containing the `stderr` message if available. If a
    /// non-zero exit code is expected by the command, set `allow_non_zero_exit_code` to `true`.
    ///
    /// ~> **Warning** This mechanism is provided as an "escape hatch" for exceptional
    /// situations where a first-class Terraform provider is not more appropriate. Its
    /// capabilities are limited in comparison to a true data source, and implementing a data
    /// source via a local executable is likely to hurt the portability of your Terraform
    /// configuration by creating dependencies on external programs and libraries that may not
    /// be available (or may need to be used differently) on different operating systems.
    ///
    /// ~> **Warning** HCP Terraform and Terraform Enterprise do not guarantee availability of
    /// any particular language runtimes or external programs beyond standard shell utilities,
    /// so it is not recommended to use this data source within configurations that are applied
    /// within either.
    data "local_command" as DataLocalCommand in data_local_command, version 0 {
        /// Indicates that the command returning a non-zero exit code should be treated as a
        /// successful execution. Further assertions can be made of the `exit_code` value with the
        /// [`check` block](https://developer.hashicorp.com/terraform/language/block/check).
        /// Defaults to false.
        allow_non_zero_exit_code: bool optional;
        /// Arguments to be passed to the given command. Any `null` arguments will be removed from
        /// the list.
        arguments: list(string) optional;
        /// Executable name to be discovered on the PATH or absolute path to executable.
        command: string required;
        /// The exit code returned by the command. By default, if the exit code is non-zero, the
        /// data source will return a diagnostic to Terraform. If a non-zero exit code is expected
        /// by the command, set `allow_non_zero_exit_code` to `true`.
        exit_code: number computed;
        /// Data returned from the command's standard error stream. The data is returned directly
        /// from the command as a UTF-8 string and will be populated regardless of the exit code
        /// returned.
        stderr: string computed;
        /// Data to be passed to the given command's standard input as a UTF-8 string. [Terraform
        /// values](https://developer.hashicorp.com/terraform/language/expressions/types) can be
        /// encoded by any Terraform encode function, for example,
        /// [`jsonencode`](https://developer.hashicorp.com/terraform/language/functions/jsonencode).
        stdin: string optional;
        /// Data returned from the command's standard output stream. The data is returned directly
        /// from the command as a UTF-8 string, which can then be decoded by any Terraform decode
        /// function, for example,
        /// [`jsondecode`](https://developer.hashicorp.com/terraform/language/functions/jsondecode).
        stdout: string computed;
        /// The directory path where the command should be executed, either an absolute path or
        /// relative to the Terraform working directory. If not provided, defaults to the Terraform
        /// working directory.
        working_directory: string optional;
    }

    /// Reads a file from the local filesystem.
    data "local_file" as DataLocalFile in data_local_file, version 0 {
        /// Raw content of the file that was read, as UTF-8 encoded string. Files that do not
        /// contain UTF-8 text will have invalid UTF-8 sequences in `content`
        /// replaced with the Unicode replacement character.
        content: string computed;
        /// Base64 encoded version of the file content (use this when dealing with binary data).
        content_base64: string computed;
        /// Base64 encoded SHA256 checksum of file content.
        content_base64sha256: string computed;
        /// Base64 encoded SHA512 checksum of file content.
        content_base64sha512: string computed;
        /// MD5 checksum of file content.
        content_md5: string computed;
        /// SHA1 checksum of file content.
        content_sha1: string computed;
        /// SHA256 checksum of file content.
        content_sha256: string computed;
        /// SHA512 checksum of file content.
        content_sha512: string computed;
        /// Path to the file that will be read. The data source will return an error if the file
        /// does not exist.
        filename: string required;
        /// The hexadecimal encoding of the SHA1 checksum of the file content.
        "id" as id_: string computed;
    }

    /// Reads a file that contains sensitive data, from the local filesystem.
    data "local_sensitive_file" as DataLocalSensitiveFile in data_local_sensitive_file, version 0 {
        /// Raw content of the file that was read, as UTF-8 encoded string. Files that do not
        /// contain UTF-8 text will have invalid UTF-8 sequences in `content`
        /// replaced with the Unicode replacement character.
        content: string computed sensitive;
        /// Base64 encoded version of the file content (use this when dealing with binary data).
        content_base64: string computed sensitive;
        /// Base64 encoded SHA256 checksum of file content.
        content_base64sha256: string computed;
        /// Base64 encoded SHA512 checksum of file content.
        content_base64sha512: string computed;
        /// MD5 checksum of file content.
        content_md5: string computed;
        /// SHA1 checksum of file content.
        content_sha1: string computed;
        /// SHA256 checksum of file content.
        content_sha256: string computed;
        /// SHA512 checksum of file content.
        content_sha512: string computed;
        /// Path to the file that will be read. The data source will return an error if the file
        /// does not exist.
        filename: string required;
        /// The hexadecimal encoding of the SHA1 checksum of the file content.
        "id" as id_: string computed;
    }
}
