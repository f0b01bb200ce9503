//! From a description and an `owned.toml` to files on disk.

use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use kyku_codegen::{Specs, generate, stale, write};
use serde_json::{Value, json};
use tempfile::TempDir;

const HEAD: &str = "provider = 'crate::Acme'\nprefix = 'Acme'\nspec = 'acme'\n";
const VM: &str = "[resource.Vm]\nrequest = 'Server'\n";

/// A provider's crate, with its description in the same folder.
struct Crate(TempDir);

impl Crate {
    fn new(manifest: &str) -> Self {
        let this = Self(TempDir::new().unwrap());
        this.manifest(manifest);
        this.describe(&schemas());
        this
    }

    fn manifest(&self, manifest: &str) {
        fs::write(self.0.path().join("owned.toml"), format!("{HEAD}{manifest}")).unwrap();
    }

    fn describe(&self, schemas: &Value) {
        let file = fs::File::create(self.0.path().join("acme.json.gz")).unwrap();
        let spec = json!({ "name": "acme", "schemas": schemas });
        GzEncoder::new(file, Compression::fast()).write_all(spec.to_string().as_bytes()).unwrap();
    }

    /// Runs the generator, and returns how many files were stale.
    fn run(&self) -> Result<usize, String> {
        let files = generate(&Specs::at(self.0.path().into()), self.0.path())?;
        let stale = stale(self.0.path(), &files);
        write(&stale).map(|()| stale.len())
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join("src/generated").join(name)).unwrap_or_default()
    }

    #[track_caller]
    fn has(&self, name: &str, expected: &[&str]) {
        let text = self.file(name);
        for line in expected {
            assert!(text.contains(line), "no {line:?} in:\n{text}");
        }
    }
}

fn schemas() -> Value {
    let text = json!({ "type": "string", "description": "Some prose." });
    let sizes: Vec<_> = (0..201).map(|n| format!("size-{n}")).collect();
    json!({
        "Server": { "type": "object", "properties": {
            "name": text, "type": text, "self": text, "x-trace": text,
            "tenancy": { "type": "string", "enum": ["shared", "host"] },
            "size": { "type": "string", "enum": sizes },
            "disks": { "type": "array", "items": { "$ref": "Disk" } },
        } },
        "Disk": { "type": "object", "properties": { "image": text, "key": { "$ref": "Key" } } },
        "Key": { "type": "object", "properties": { "id": text } },
        "Resize": { "type": "object", "properties": { "grow": { "type": "boolean" }, "to": text } },
    })
}

#[test]
fn the_manifest_tailors_one_request_and_shares_the_rest() {
    let acme = Crate::new(
        "[resource.Vm]
         request = 'Server'
         feature = 'vm'
         owned = { name = 'name', 'disks.0.image' = 'image' }
         refuse = { tenancy = ['host'] }
         own = { 'resize.notes' = 'list of text' }
         add = [{ request = 'Resize', keys = ['grow'], at = 'resize' }]
         [resource.Volume]
         request = 'Disk'
         feature = 'volume'
         drop = ['image']
         [resource.Bucket]
         untyped = 'it speaks S3'
         owned = { Bucket = 'managed by Kyku' }",
    );
    acme.run().unwrap();
    acme.has(
        "vm.rs",
        &[
            "pub disks: c::List<c::Object<Disk>, c::Object<VmFirstDisks>>,",
            "c::owner!(OwnedImage, \"`image` is set by the portable field `image`\");",
            "pub struct Disk {\n    pub image: c::Text,",
            "pub struct VmResize {\n    pub grow: c::Bool,\n    pub notes: c::List<c::Text>,\n}",
            "pub self_: c::Text,\n    pub size: c::Text,",
            "pub r#type: c::Text,\n}",
            "(\"x-trace\", c::Shape::Text)",
            "(\"size\", c::Shape::Choice(VM_SIZE))",
            "[\"shared\"]);",
        ],
    );
    acme.has(
        "volume.rs",
        &["pub struct AcmeVolumeCustomConfig {\n    pub key: c::Object<Key>,\n}"],
    );
    acme.has("shared.rs", &["#[cfg(any(feature = \"vm\", feature = \"volume\"))]\npub static KEY"]);
    acme.has("bucket.rs", &["type Main = c::Map<c::Any>;", "Owned(c::Owner::Kyku)", "speaks S3"]);
    assert!(!acme.file("vm.rs").contains("prose"));
}

#[test]
fn stale_and_left_over_files_are_found() {
    let acme = Crate::new(&format!("{VM}[resource.Volume]\nrequest = 'Resize'"));
    assert_eq!((acme.run(), acme.run()), (Ok(5), Ok(0)));
    let vm = acme.0.path().join("src/generated/vm.rs");
    fs::write(&vm, acme.file("vm.rs").replace('\n', "\r\n")).unwrap();
    assert_eq!(acme.run(), Ok(0));
    fs::write(&vm, acme.file("vm.rs").replace("Text", "Bool")).unwrap();
    assert_eq!(acme.run(), Ok(1));
    acme.manifest(VM);
    assert_eq!(acme.run(), Ok(3));
    assert_eq!(acme.file("volume.rs"), "");
}

#[test]
fn what_a_later_description_drops_stays_deprecated_until_it_returns() {
    let acme = Crate::new(VM);
    acme.run().unwrap();
    let before = acme.file("vm.rs");
    let mut later = schemas();
    later["Disk"]["properties"].as_object_mut().unwrap().remove("key");
    later.as_object_mut().unwrap().remove("Key");
    later["Server"]["properties"]["tenancy"]["enum"] = json!(["shared"]);
    acme.describe(&later);
    acme.run().unwrap();
    acme.has(
        "vm.rs",
        &[
            "no longer has this key\"]\n    pub key: c::Object<Key>,",
            "(\"key\", c::Shape::Deprecated(",
            "pub struct Key {\n    pub id: c::Text,",
            "[\"host\", \"shared\"]",
        ],
    );
    assert_eq!(acme.run(), Ok(0));
    acme.describe(&schemas());
    acme.run().unwrap();
    assert_eq!(acme.file("vm.rs"), before);
}

#[test]
fn a_mistake_in_the_manifest_is_an_error() {
    let cases = [
        ("owned = { nmae = 'name' }", "Vm: the request has no `nmae` to own"),
        ("owned = { 'disks.image' = 'image' }", "no `disks.image` to own"),
        ("drop = ['disks.*.imag']", "no `disks.*.imag` to leave out"),
        ("refuse = { tenancy = ['own'] }", "`tenancy` in `refuse` is not an enum"),
        ("add = [{ request = 'Resize', keys = ['shrink'] }]", "`Resize` has no `shrink`"),
        ("own = { a = 'boolean' }", "\"boolean\" is not a type"),
        ("root = 'disk'", "`Server` has no `disk`"),
        ("untyped = 'why not'", "exactly one of `request` and `untyped`"),
        ("spec = 'other'", "KYKU_SPECS"),
        ("owend = {}", "unknown field `owend`"),
    ];
    for (line, expected) in cases {
        let error = Crate::new(&format!("{VM}{line}")).run().unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
