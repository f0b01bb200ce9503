//! A plain HTTP client for a fake.

use std::ops::Deref;

use kyku_tests::fake::{Fake, Vendor};
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use serde_json::Value;

pub const PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f demo";
/// As `ssh-keygen -l -E md5` prints it.
pub const FINGERPRINT: &str = "0f:a2:0a:d7:38:3e:65:45:08:6b:63:84:1c:ff:dc:ba";

pub fn http_client() -> Client {
    kyku_tests::install_crypto();
    Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

/// A fake, which must have seen no violation by the time it is dropped.
pub struct Api {
    fake: Fake,
    client: Client,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    /// A string if it was not JSON.
    pub body: Value,
}

impl Api {
    pub fn start(vendor: Vendor) -> Self {
        Self { fake: Fake::start(vendor), client: http_client() }
    }

    pub fn request(&self, method: &str, path: &str, body: Value) -> RequestBuilder {
        let url = format!("{}{path}", self.origin());
        let request =
            self.client.request(method.parse().unwrap(), url).bearer_auth(kyku_tests::fake::TOKEN);
        if body.is_null() {
            return request;
        }
        request.header("content-type", "application/json").body(body.to_string())
    }

    pub fn send(&self, method: &str, path: &str, body: Value) -> Response {
        let response = self.request(method, path, body).send().unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().unwrap();
        Response {
            status,
            headers,
            body: serde_json::from_str(&text).unwrap_or(Value::String(text)),
        }
    }

    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, Value::Null)
    }

    pub fn post(&self, path: &str, body: Value) -> Response {
        self.send("POST", path, body)
    }

    pub fn put(&self, path: &str, body: Value) -> Response {
        self.send("PUT", path, body)
    }

    pub fn delete(&self, path: &str) -> Response {
        self.send("DELETE", path, Value::Null)
    }
}

impl Deref for Api {
    type Target = Fake;

    fn deref(&self) -> &Fake {
        &self.fake
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.fake.assert_valid();
        }
    }
}

impl Response {
    /// The body of a success.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}", self.status, self.body);
        self.body
    }

    /// Asserts a refusal with this status, whose body contains `text`.
    #[track_caller]
    pub fn refused(self, status: u16, text: &str) {
        assert!(
            self.status == status && self.body.to_string().contains(text),
            "{} {}",
            self.status,
            self.body
        );
    }
}

/// One field of each object in a list.
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|object| &object[field]).collect()
}
