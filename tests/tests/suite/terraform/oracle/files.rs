//! random, tls, time, local and archive, whose site is the tool's own folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use kyku_tests::services::Terraform;
use serde_json::{Value, json};
use snapbox::{assert_data_eq, file};

use super::pair::{Group, Pair, Site};

pub const GROUP: Group = Group {
    stack: "oracle/files",
    configuration: include_str!("../../../../fixtures/oracle/files.tf"),
    random: "pause.id pet.id password.result bcrypt_hash ignoring.id ignoring.result
        suffix.id b64_std b64_url dec hex base64 keepers.pet uuid.id uuid.result
        authority_key.id key.id authority.id request.id certificate.id validity_start_time validity_end_time
        private_key_pem private_key_pem_pkcs8 private_key_openssh ca_private_key_pem
        public_key_pem public_key_openssh public_key_fingerprint_md5 public_key_fingerprint_sha256
        cert_pem ca_cert_pem cert_request_pem pem.id pem.content ssh.id ssh.content login.id login.content
        content_md5 content_sha1 content_sha256 content_sha512 content_base64sha256 content_base64sha512
        seen.keys.bytes",
    chosen_ids: "",
};

struct Folder;

impl Site for Folder {
    fn variables(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    fn inventory(&self, folder: &Path) -> Value {
        let files = |name: &str| {
            let entries = fs::read_dir(folder.join(name)).into_iter().flatten().map(Result::unwrap);
            let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
            paths.sort();
            let described = paths.iter().map(|path| {
                let mode = path.metadata().unwrap().permissions().mode();
                format!("{} {mode:o}", path.file_name().unwrap().display())
            });
            let bytes = paths.iter().map(|path| fs::read(path).unwrap().escape_ascii().to_string());
            json!({ "files": Vec::from_iter(described), "bytes": Vec::from_iter(bytes) })
        };
        json!({ "out": files("out"), "keys": files("keys") })
    }
}

#[test]
fn the_same_edits_give_the_same_actions_and_objects() {
    let terraform = Terraform::find();
    let mut pair = Pair::new(terraform, GROUP, [Folder, Folder]);
    pair.meddle(|_, folder| fs::write(folder.join("seed.txt"), "first").unwrap());
    pair.stage(1).apply("create");
    pair.assert_settled();
    pair.stage(2).apply("edit in place");
    pair.stage(3).apply("edit what replaces");
    pair.stage(4).apply("remove arguments, and reorder");

    pair.meddle(|_, folder| {
        fs::write(folder.join("seed.txt"), "second").unwrap();
        fs::write(folder.join("keys/login"), "overwritten").unwrap();
        fs::remove_file(folder.join("out/note.txt")).unwrap();
    });
    pair.apply("drift");

    pair.stage(5)
        .import("time_static", "adopted_time", "2020-02-12T06:36:13Z")
        .import("random_integer", "adopted_number", "15,1,50")
        .apply("import, and remove a resource");
    assert_data_eq!(pair.destroy(), file!["files.txt"]);
}
