use std::cell::RefCell;

use tempfile::TempDir;

use super::*;
use crate::lock::{Checksums, Version, platform};
use crate::source::folder::FolderMirror;

const BINARY: &str = "terraform-provider-demo_v1.0.0";
/// Of a folder with only that file, which holds `binary`. Worked out with `sha256sum` and `base64`.
const H1: &str = "h1:ZzUSsQyWLMnJnu7RKwmTpFSnDEAnxNJfyaw9K4WK1vQ=";

/// A cache and a mirror, both empty at first.
struct Setup {
    home: TempDir,
    notes: RefCell<Vec<String>>,
}

impl Setup {
    fn new() -> Self {
        Self { home: TempDir::new().unwrap(), notes: RefCell::default() }
    }

    fn cache(&self) -> Cache {
        Cache::at(self.home.path().join("cache"))
    }

    fn provider_folder(&self, host: &str) -> PathBuf {
        let folder = self.home.path().join(format!("mirror/{host}/hashicorp/demo"));
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    fn put_unpacked(&self, host: &str, platform: &str, content: &str) -> PathBuf {
        let folder = self.provider_folder(host).join("1.0.0").join(platform);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(BINARY), content).unwrap();
        folder.join(BINARY)
    }

    async fn binary(&self, checksums: &[Checksum]) -> Result<PathBuf> {
        let source = Source::Folder(FolderMirror::new(self.home.path().join("mirror")));
        let progress = Lines::new(|note| self.notes.borrow_mut().push(note));
        self.cache().binary(&pin(checksums), &source, &progress).await
    }

    async fn refusal(&self, checksums: &[Checksum]) -> String {
        self.binary(checksums).await.unwrap_err().to_string()
    }
}

fn h1() -> Checksum {
    Checksum::parse(H1).unwrap()
}

fn pin(checksums: &[Checksum]) -> Pin {
    Pin {
        address: "demo".parse().unwrap(),
        version: Version::new(1, 0, 0),
        constraint: None,
        checksums: Checksums::from([(platform(), checksums.iter().copied().collect())]),
    }
}

#[test]
fn code_and_a_lock_that_disagree_name_the_command_that_mends_them() {
    let mut lock = Lock::default();
    lock.insert(pin(&[h1()]));
    let mend = |address, version| pin_of(address, version, &lock.to_string()).unwrap_err();
    assert_eq!(
        mend("registry.opentofu.org/hashicorp/tls", "4.3.0").next_step(),
        Some("run `kyku provider add hashicorp/tls --version 4.3.0`")
    );
    assert_eq!(
        mend("registry.opentofu.org/hashicorp/demo", "0.9.0").next_step(),
        Some("run `kyku provider upgrade demo --version 1.0.0` to generate it again")
    );
}

#[tokio::test]
async fn the_pinned_build_is_run_where_it_is_under_either_host() {
    let setup = Setup::new();
    setup.put_unpacked("registry.opentofu.org", &platform(), "another build");
    let binary = setup.put_unpacked("registry.terraform.io", &platform(), "binary");
    assert_eq!(setup.binary(&[h1()]).await.unwrap(), binary);
}

#[tokio::test]
async fn a_stamp_spares_the_hash_until_a_file_changes() {
    let setup = Setup::new();
    let binary = setup.put_unpacked("registry.opentofu.org", &platform(), "binary");
    let folder = binary.parent().unwrap();
    // No hash gives this checksum, so it can only come from the stamp.
    let planted = Checksum::Files([7; 32]);
    let plant = || Stamp::take(folder).unwrap().keep(&setup.cache().stamps(), planted);
    plant();
    assert_eq!(setup.binary(&[planted]).await.unwrap(), binary);

    fs::write(folder.join("extra"), "").unwrap();
    assert!(setup.refusal(&[planted]).await.contains("does not match kyku.lock"));

    // Past one tick of the file system's clock, a write that keeps the size and the time shows too.
    plant();
    std::thread::sleep(std::time::Duration::from_millis(20));
    let modified = fs::metadata(&binary).unwrap().modified().unwrap();
    fs::write(&binary, "BINARY").unwrap();
    fs::File::options().write(true).open(&binary).unwrap().set_modified(modified).unwrap();
    assert!(setup.refusal(&[planted]).await.contains("does not match kyku.lock"));
}

#[tokio::test]
async fn what_cannot_be_checked_is_refused_with_its_cause() {
    let setup = Setup::new();
    assert!(setup.refusal(&[h1()]).await.contains("which is not a folder"));
    setup.put_unpacked("registry.opentofu.org", "plan9_386", "binary");
    assert!(setup.refusal(&[h1()]).await.contains("only for: plan9_386"));
    setup.put_unpacked("registry.opentofu.org", &platform(), "binary");
    assert!(setup.refusal(&[]).await.contains("has no checksum of hashicorp/demo 1.0.0"));
    assert!(setup.refusal(&[Checksum::Zip([0; 32])]).await.contains("has it unpacked"));
}

#[cfg(not(feature = "download"))]
#[tokio::test]
async fn a_stack_that_cannot_download_says_what_can() {
    let (setup, quiet) = (Setup::new(), Lines::new(drop));
    let error = setup.cache().binary(&pin(&[h1()]), &Source::Registry, &quiet).await.unwrap_err();
    assert_eq!(error.next_step(), Some("run `kyku provider install`"));
}

#[cfg(feature = "download")]
mod zips {
    use std::io::Write;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    impl Setup {
        fn zip_path(&self) -> PathBuf {
            let name = format!("terraform-provider-demo_1.0.0_{}.zip", platform());
            self.provider_folder("registry.opentofu.org").join(name)
        }

        /// A name that ends in `/` is a folder, and one that ends in `@` a link.
        fn put_zip(&self, files: &[(&str, &str)]) -> Checksum {
            let mut zip = ZipWriter::new(fs::File::create(self.zip_path()).unwrap());
            let options = SimpleFileOptions::default();
            for &(name, content) in files {
                if name.ends_with('/') {
                    zip.add_directory(name, options).unwrap();
                } else if let Some(name) = name.strip_suffix('@') {
                    zip.add_symlink(name, content, options).unwrap();
                } else {
                    zip.start_file(name, options).unwrap();
                    zip.write_all(content.as_bytes()).unwrap();
                }
            }
            zip.finish().unwrap();
            self.zip_checksum()
        }

        fn zip_checksum(&self) -> Checksum {
            archive::checksum(&mut fs::File::open(self.zip_path()).unwrap()).unwrap()
        }

        fn cached(&self) -> Vec<String> {
            let entries = fs::read_dir(self.cache().builds(&pin(&[]))).unwrap();
            let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
            names.filter(|name| name != ".lock").collect()
        }
    }

    #[tokio::test]
    async fn a_zip_is_unpacked_once_and_found_again_by_either_checksum() {
        let setup = Setup::new();
        let zh = setup.put_zip(&[("docs/", ""), (BINARY, "binary")]);
        let lock = [zh];
        let (first, second) = tokio::join!(setup.binary(&lock), setup.binary(&lock));
        assert_eq!(first, second);
        assert_eq!(setup.notes.borrow().iter().filter(|it| it.starts_with("unpack")).count(), 1);

        fs::remove_file(setup.zip_path()).unwrap();
        assert_eq!(setup.binary(&[zh]).await, first);
        assert_eq!(setup.binary(&[h1()]).await, first);
        assert_eq!(fs::read_to_string(first.unwrap()).unwrap(), "binary");
    }

    #[tokio::test]
    async fn two_builds_of_one_version_do_not_clash() {
        let setup = Setup::new();
        let one = setup.put_zip(&[(BINARY, "one")]);
        setup.binary(&[one]).await.unwrap();
        let two = setup.put_zip(&[(BINARY, "two")]);
        for (checksum, content) in [(two, "two"), (one, "one")] {
            assert_eq!(
                fs::read_to_string(setup.binary(&[checksum]).await.unwrap()).unwrap(),
                content
            );
        }
    }

    #[tokio::test]
    async fn a_changed_copy_is_fetched_again_and_what_a_killed_run_left_goes() {
        let setup = Setup::new();
        setup.put_zip(&[(BINARY, "binary")]);
        let binary = setup.binary(&[h1()]).await.unwrap();
        fs::write(&binary, "changed").unwrap();
        let left = setup.cache().builds(&pin(&[])).join(".partial-1");
        fs::create_dir(&left).unwrap();
        assert_eq!(fs::read_to_string(setup.binary(&[h1()]).await.unwrap()).unwrap(), "binary");
        assert!(!left.exists());
    }

    #[tokio::test]
    async fn another_zip_leaves_nothing() {
        let setup = Setup::new();
        let zh = setup.put_zip(&[(BINARY, "binary")]);
        setup.put_zip(&[(BINARY, "another")]);
        for lock in [&[zh][..], &[h1()], &[h1(), zh]] {
            assert!(setup.refusal(lock).await.contains("does not match kyku.lock"));
            assert_eq!(setup.cached(), [""; 0]);
        }
    }

    #[tokio::test]
    async fn an_unsafe_archive_is_refused_even_if_it_is_the_pinned_one() {
        let setup = Setup::new();
        let absolute = setup.home.path().join("out").to_str().unwrap().to_owned();
        for (name, expected) in [
            ("../out", "a path outside itself"),
            ("a/../../out", "a path outside itself"),
            (&absolute, "a path outside itself"),
            ("..\\out", "a path outside itself"),
            ("C:out", "a path outside itself"),
            ("link@", "a symbolic link"),
        ] {
            let zh = setup.put_zip(&[(BINARY, "binary"), (name, "out")]);
            let message = setup.refusal(&[zh]).await;
            assert!(message.contains(expected), "{message}");
            assert_eq!(setup.cached(), [""; 0]);
        }
    }

    #[tokio::test]
    async fn an_archive_is_held_to_a_sane_size_and_to_the_size_that_it_claims() {
        let setup = Setup::new();
        for (claim, expected) in [(u32::MAX - 1, "more than 8 GiB"), (2, "cannot unpack")] {
            setup.put_zip(&[(BINARY, "binary"), ("a", "aaaa"), ("b", "bbbb")]);
            let mut bytes = fs::read(setup.zip_path()).unwrap();
            // The unpacked size is 24 bytes into each entry of the central directory.
            for index in 0..bytes.len() {
                if bytes[index..].starts_with(b"PK\x01\x02") {
                    bytes[index + 24..index + 28].copy_from_slice(&claim.to_le_bytes());
                }
            }
            fs::write(setup.zip_path(), bytes).unwrap();
            let message = setup.refusal(&[setup.zip_checksum()]).await;
            assert!(message.contains(expected), "{message}");
            assert_eq!(setup.cached(), [""; 0]);
        }
    }
}
