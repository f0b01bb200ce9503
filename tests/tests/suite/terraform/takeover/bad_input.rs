//! What cannot be moved leaves no crate, and what is oddly named stays text.

use std::fs;

use serde_json::{Value, json};

use super::Move;

fn state(provider: &str, resources: &[(&str, &str, Value)]) -> String {
    let resources = resources.iter().enumerate().map(|(number, (module, name, keepers))| {
        let attributes = json!({ "id": format!("pet{number}"), "length": 2, "separator": "-", "keepers": keepers });
        json!({
            "module": module, "mode": "managed", "type": "random_pet", "name": name,
            "provider": format!("provider[\"registry.opentofu.org/hashicorp/{provider}\"]"),
            "instances": [{ "schema_version": 0, "attributes": attributes }],
        })
    });
    json!({ "version": 4, "lineage": "a", "resources": resources.collect::<Value>() }).to_string()
}

#[test]
fn each_refusal_leaves_no_crate() {
    let it = Move::new("", Vec::new());
    let good = state("random", &[("", "pet", Value::Null)]);
    let wide: Vec<_> =
        "\u{feff}".encode_utf16().chain(good.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let refused = |bytes: &[u8], cause: &str| {
        fs::write(it.path("terraform/state"), bytes).unwrap();
        it.kyku("", &Move::init_line("shop", "terraform/state"))
            .failure()
            .says(cause)
            .says("help:");
        assert!(!it.path("shop").exists(), "{cause}");
    };
    refused(b"resource {}", "not a Terraform state");
    refused(&wide, "PowerShell");
    refused(good.replace("\"version\":4", "\"version\":3").as_bytes(), "version 3");
    refused(br#"{"encrypted_data": "AAAA", "encryption_version": "v0"}"#, "tofu state pull");
    refused(state("absent", &[("", "pet", Value::Null)]).as_bytes(), "the state needs");
    let lock = "provider \"registry.opentofu.org/hashicorp/random\" {\n  version = \"0.0.1\"\n}\n";
    fs::write(it.path("terraform/.terraform.lock.hcl"), lock).unwrap();
    refused(good.as_bytes(), "0.0.1");
    fs::remove_file(it.path("terraform/.terraform.lock.hcl")).unwrap();

    let failing = Move { variables: super::pairs(&[("RUSTC", "/bin/false")]), ..it };
    failing
        .kyku("", &Move::init_line("shop", "terraform/state"))
        .failure()
        .says("no crate was made");
    assert!(!failing.path("shop").exists());
    failing
        .kyku("", &Move::init_line("terraform", "terraform/state"))
        .failure()
        .says("has files in it");
    failing.kyku("", &Move::init_line("shop", "absent")).failure().says("cannot use \"absent\"");
}

#[test]
fn names_and_values_stay_text() {
    let it = Move::new("", Vec::new());
    let odd = json!({
        "\"}; panic!(); {\"": "{0} }{ \\ \u{202e} \u{1b}[2J",
        "fn": "\"#\n*/\n// \"##\n",
        "crlf": "a\r\nb\r\nc\r\n",
    });
    let bare = json!({ "id": "1", "type": "2", "custom_config": "3" });
    let names = [
        ("", "type"),
        ("", "Type"),
        ("", "a-b"),
        ("", "a_b"),
        ("", "stack"),
        ("", "random"),
        ("", "_"),
        ("", "é"),
        ("module.main", "self"),
        ("module.providers", "x"),
        ("module.root[\"a/b \\\"c\\\"\"]", "key"),
        ("module.root[\"80\"]", "key"),
        ("module.mod.module.a", "x"),
        ("module.mod_a", "x"),
    ];
    let mut resources: Vec<_> =
        names.iter().map(|(module, name)| (*module, *name, odd.clone())).collect();
    resources.push(("", "bare", bare));
    let mut state: Value = serde_json::from_str(&state("random", &resources)).unwrap();
    // Outputs that refer to each, so that each needs a variable.
    for (number, resource) in state["resources"].as_array_mut().unwrap().iter_mut().enumerate() {
        resource["instances"][0]["attributes"]["id"] = format!("odd-pet-{number:02}").into();
    }
    let ids: Vec<_> =
        (0..resources.len()).map(|number| format!("{{odd-pet-{number:02}}}")).collect();
    state["outputs"] =
        json!({ "a \"name\"": { "value": { "ids": ids, "none": null, "big": 1_u64 << 40 } } });
    fs::write(it.path("terraform/terraform.tfstate"), state.to_string()).unwrap();
    let lock = "provider \"registry.opentofu.org/hashicorp/random\" {\n  version = \"3.9.0\"\n}\n";
    fs::write(it.path("terraform/.terraform.lock.hcl"), lock).unwrap();

    it.init("odd").says("Declared 15 objects").says("15 references").never_says("\u{1b}");
    let exported: Value = it.kyku("odd", "state pull --format terraform").success().json();
    let addresses = |state: &Value| {
        let all = state["resources"].as_array().unwrap().iter();
        let mut all: Vec<_> = all
            .map(|it| format!("{} {}", it["module"].as_str().unwrap_or_default(), it["name"]))
            .collect();
        all.sort();
        all
    };
    assert_eq!(addresses(&exported), addresses(&state));
}
