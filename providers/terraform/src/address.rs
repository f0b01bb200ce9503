//! A provider's address: `HOST/NAMESPACE/TYPE`.

use std::fmt;
use std::str::FromStr;

use kyku::{Error, Result};

pub const OPENTOFU: &str = "registry.opentofu.org";
const HASHICORP: &str = "registry.terraform.io";

/// Its parts are in lower case, and each is safe as one segment of a path or a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    host: String,
    namespace: String,
    name: String,
}

impl Address {
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The provider's type, such as `aws`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The host to fetch it from. HashiCorp's terms keep its registry for Terraform alone.
    pub fn registry(&self) -> &str {
        if self.host == HASHICORP { OPENTOFU } else { &self.host }
    }

    /// The hosts that a mirror may file it under, its own first.
    pub fn mirror_hosts(&self) -> Vec<&str> {
        match self.host.as_str() {
            OPENTOFU => vec![OPENTOFU, HASHICORP],
            HASHICORP => vec![HASHICORP, OPENTOFU],
            host => vec![host],
        }
    }

    /// Whether both name one provider, at whichever of the two public registries.
    pub fn is_same(&self, other: &Self) -> bool {
        self.registry() == other.registry()
            && self.namespace == other.namespace
            && self.name == other.name
    }

    /// As a user would type it: with no host if that is the default.
    pub fn short(&self) -> String {
        if self.host == OPENTOFU {
            format!("{}/{}", self.namespace, self.name)
        } else {
            self.to_string()
        }
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |cause: &str| {
            Error::new(format!("{text:?} is not a provider's address: {cause}"))
                .help("write it as `tls`, `hashicorp/tls` or `HOST/NAMESPACE/TYPE`")
        };
        let lower = text.trim().to_ascii_lowercase();
        let (host, namespace, name) = match lower.split('/').collect::<Vec<_>>()[..] {
            [name] => (OPENTOFU, "hashicorp", name),
            [namespace, name] => (OPENTOFU, namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => return Err(refuse("it has more than three parts")),
        };
        if !is_host(host) {
            return Err(refuse("its first part is not a host's name"));
        }
        if !is_label(namespace) || !is_label(name) {
            return Err(refuse("a namespace or a type has only letters, digits and inner `-`"));
        }
        let host = host.strip_suffix(":443").unwrap_or(host);
        let address = Self { host: host.into(), namespace: namespace.into(), name: name.into() };
        match name.strip_prefix("terraform-provider-") {
            Some(name) => Err(refuse("that is the name of its repository").help(format!(
                "did you mean `{}`?",
                Self { name: name.into(), ..address }.short()
            ))),
            None => Ok(address),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}

fn is_label(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && !text.starts_with('-')
        && !text.ends_with('-')
}

fn is_host(text: &str) -> bool {
    let (name, port) = text.split_once(':').unwrap_or((text, "443"));
    name.len() <= 240
        && name.split('.').all(is_label)
        && port.parse::<u16>().is_ok_and(|number| number.to_string() == port)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Address {
        text.parse().unwrap()
    }

    #[test]
    fn each_spelling_has_one_printed_form() {
        for (typed, printed) in [
            ("tls", "registry.opentofu.org/hashicorp/tls"),
            (" DataDog/DataDog ", "registry.opentofu.org/datadog/datadog"),
            ("Example.COM:443/a/google-beta", "example.com/a/google-beta"),
            ("127.0.0.1:8080/a/b", "127.0.0.1:8080/a/b"),
        ] {
            assert_eq!(parse(typed).to_string(), printed);
        }
    }

    #[test]
    fn hashicorps_registry_is_never_asked() {
        let address = parse("registry.terraform.io/hashicorp/tls");
        assert_eq!(address.registry(), OPENTOFU);
        assert_eq!(address.mirror_hosts(), [HASHICORP, OPENTOFU]);
        assert!(address.is_same(&parse("tls")));
        assert!(!address.is_same(&parse("example.com/hashicorp/tls")));
    }

    #[test]
    fn nothing_can_leave_a_folder_or_change_a_url() {
        let long = "a".repeat(65);
        for text in [
            "",
            "..",
            "../a/b",
            "a/../b",
            "a/.",
            "/a/b",
            "a/b/",
            "a/b/c/d",
            "a\\b",
            "a?b",
            "a#b",
            "a%2fb",
            "u@h/a/b",
            "h:x/a/b",
            "h:+1/a/b",
            "h:99999/a/b",
            "-a",
            "a b",
            "é",
            "a\0",
            &long,
        ] {
            assert!(text.parse::<Address>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn a_repositorys_name_points_to_the_provider() {
        let error = "cyrilgdn/terraform-provider-postgresql".parse::<Address>().unwrap_err();
        assert_eq!(error.next_step(), Some("did you mean `cyrilgdn/postgresql`?"));
    }
}
