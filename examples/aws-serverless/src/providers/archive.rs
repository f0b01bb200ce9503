//! Types of the Terraform provider `registry.opentofu.org/hashicorp/archive 2.8.0`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/hashicorp/archive";
    version "2.8.0";
    capabilities [plans_deletes, schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    provider "archive" as ArchiveProvider in archive_provider, version 0 {
    }

    /// Generates an archive from content, a file, or directory of files. The archive is built
    /// during the terraform plan, so you must persist the archive through to the terraform
    /// apply. See the `archive_file` resource for an alternative if you cannot persist the
    /// file, such as in a multi-phase CI or build server context.
    data "archive_file" as DataArchiveFile in data_archive_file, version 0 {
        /// Boolean flag indicating whether symbolically linked directories should be excluded
        /// during the creation of the archive. Defaults to `false`.
        exclude_symlink_directories: bool optional;
        /// Specify files/directories to ignore when reading the `source_dir`. Supports glob file
        /// matching patterns including doublestar/globstar (`**`) patterns.
        excludes: set(string) optional;
        /// The sha1 checksum hash of the output.
        "id" as id_: string computed;
        /// Base64 Encoded SHA256 checksum of output file
        output_base64sha256: string computed;
        /// Base64 Encoded SHA512 checksum of output file
        output_base64sha512: string computed;
        /// String that specifies the octal file mode for all archived files. For example: `"0666"`.
        /// Setting this will ensure that cross platform usage of this module will not vary the
        /// modes of archived files (and ultimately checksums) resulting in more deterministic
        /// behavior.
        output_file_mode: string optional;
        /// MD5 of output file
        output_md5: string computed;
        /// The output of the archive file.
        output_path: string required;
        /// SHA1 checksum of output file
        output_sha: string computed;
        /// SHA256 checksum of output file
        output_sha256: string computed;
        /// SHA512 checksum of output file
        output_sha512: string computed;
        /// The byte size of the output archive file.
        output_size: number computed;
        /// Specifies attributes of a single source file to include into the archive. One and only
        /// one of `source`, `source_content_filename` (with `source_content`), `source_file`, or
        /// `source_dir` must be specified.
        source: blocks(set, Source) optional;
        /// Add only this content to the archive with `source_content_filename` as the filename. One
        /// and only one of `source`, `source_content_filename` (with `source_content`),
        /// `source_file`, or `source_dir` must be specified.
        source_content: string optional;
        /// Set this as the filename when using `source_content`. One and only one of `source`,
        /// `source_content_filename` (with `source_content`), `source_file`, or `source_dir` must
        /// be specified.
        source_content_filename: string optional;
        /// Package entire contents of this directory into the archive. One and only one of
        /// `source`, `source_content_filename` (with `source_content`), `source_file`, or
        /// `source_dir` must be specified.
        source_dir: string optional;
        /// Package this file into the archive. One and only one of `source`,
        /// `source_content_filename` (with `source_content`), `source_file`, or `source_dir` must
        /// be specified.
        source_file: string optional;
        /// The type of archive to generate. NOTE: `zip` and `tar.gz` is supported.
        r#type: string required;

        block Source {
            /// Add this content to the archive with `filename` as the filename.
            content: string required;
            /// Set this as the filename when declaring a `source`.
            filename: string required;
        }
    }
}
