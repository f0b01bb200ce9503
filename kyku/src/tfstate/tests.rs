use serde_json::json;

use super::*;

fn resource(module: &str, provider: &str) -> Resource {
    let json = json!({ "module": module, "mode": "managed", "type": "a_b", "name": "c", "provider": provider });
    serde_json::from_str(&json.to_string()).unwrap()
}

#[test]
fn an_id_gives_its_address_back_whatever_the_keys() {
    let names = ["a", "80", "", "+1", "'1'", "a b/c#d%20]\"[", "é\n${x}"];
    for key in names.map(|name| Key::Name(name.to_owned())).into_iter().chain([Key::Index(80)]) {
        let instance = Instance { index_key: Some(key.clone()), ..Instance::default() };
        let module = format!("module.m{key}.module.n");
        let address = Address::of(&resource(&module, ""), &instance).unwrap();
        assert_eq!(address.to_string(), format!("{module}.a_b.c{key}"));
        assert_eq!(address.block(), "module.m.module.n.a_b.c");
        crate::ResourceId::parse(&address.id()).unwrap();
        assert_eq!(Address::from_id(&address.id(), "a_b"), address);
    }
    assert_eq!(Address::from_id("my.app/0-web", "a_b").to_string(), "module.my_app.a_b._0-web");
}

/// Its id would lead back to another address.
#[test]
fn a_name_that_terraform_would_not_take_is_refused() {
    let named = |name: &str| Resource { name: name.to_owned(), ..resource("", "") };
    for resource in [named("-c"), named("0c"), named(""), resource("module.-m", "")] {
        let error = Address::of(&resource, &Instance::default()).unwrap_err();
        assert!(error.message().ends_with("is no address"), "{error}");
    }
    assert!(Address::of(&named("_0-c"), &Instance::default()).is_ok());
}

#[test]
fn a_selection_ends_between_words() {
    let address = Address::from_id("net[eu]/a_b.web[0]", "a_b");
    for typed in ["module.net", "module.net[\"eu\"]", "module.net.a_b.web", &address.to_string()] {
        assert!(address.is_within(typed), "{typed}");
    }
    for typed in ["module.ne", "a_b.web", "module.net.a_b.we", "module.net[\"us\"]"] {
        assert!(!address.is_within(typed), "{typed}");
    }
}

#[test]
fn a_provider_may_be_a_modules_or_have_an_alias_and_a_key() {
    for (text, alias) in [
        (r#"provider["h/n/t"]"#, None),
        (r#"provider["h/n/t"].west"#, Some("west")),
        (r#"module.m.provider["h/n/t"].by["eu 1"]"#, Some("m-by-eu_201")),
    ] {
        let provider = ProviderRef::of(&resource("", text), &Instance::default()).unwrap();
        assert_eq!((&*provider.source, provider.kyku_alias().as_deref()), ("h/n/t", alias));
    }
    assert!(ProviderRef::of(&resource("", "provider.aws"), &Instance::default()).is_err());
}

#[test]
fn what_is_no_state_is_refused_by_its_cause_and_never_quoted() {
    let good = r#"{"version": 4, "lineage": "x", "resources": []}"#;
    assert!(File::parse(format!("\u{feff}\r\n{good}\r\n").as_bytes()).is_ok());
    for (bytes, cause) in [
        (&b"\xff\xfe{\0"[..], "PowerShell"),
        (b" \n", "is empty"),
        (&good.as_bytes()[..20], "cut short"),
        (b"password = 1", "not a Terraform state"),
        (br#"{"version": "2.0"}"#, "not a Terraform state"),
        (br#"{"version": 3, "modules": []}"#, "before Terraform 0.12"),
        (br#"{"version": 3, "backend": {}}"#, "which backend"),
        (br#"{"version": 5}"#, "reads only 4"),
        (br#"{"format_version": "1.0"}"#, "show -json"),
        (br#"{"encrypted_data": "", "lineage": "x"}"#, "encrypted"),
        (br#"{"version": 4, "lineage": "x", "resources": "password"}"#, "line 1"),
    ] {
        let error = File::parse(bytes).err().unwrap().to_string();
        assert!(error.contains(cause) && !error.contains("password"), "{error}");
    }
}
