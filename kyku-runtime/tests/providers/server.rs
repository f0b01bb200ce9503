//! A web server on loopback, which serves what a test puts in it.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Clone)]
pub enum Reply {
    Body(Vec<u8>),
    Redirect(String),
    /// These very bytes, status line and all.
    Raw(String),
    /// The head of a long reply, and then nothing until the client goes.
    Stall,
}

#[derive(Clone)]
pub struct Server {
    pub host: String,
    replies: Arc<Mutex<BTreeMap<String, Reply>>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let server = Self { host, replies: Arc::default(), requests: Arc::default() };
        let shared = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = shared.clone();
                thread::spawn(move || server.answer(&stream));
            }
        });
        server
    }

    pub fn put(&self, path: &str, reply: Reply) {
        self.replies.lock().unwrap().insert(path.to_owned(), reply);
    }

    pub fn put_json(&self, path: &str, json: &Value) {
        self.put(path, Reply::Body(json.to_string().into()));
    }

    pub fn body(&self, path: &str) -> Vec<u8> {
        match &self.replies.lock().unwrap()[path] {
            Reply::Body(body) => body.clone(),
            _ => panic!("{path} has no body"),
        }
    }

    pub fn edit_json(&self, path: &str, edit: impl FnOnce(&mut Value)) {
        let mut json = serde_json::from_slice(&self.body(path)).unwrap();
        edit(&mut json);
        self.put_json(path, &json);
    }

    /// How many requests so far were for a path that starts so.
    pub fn count(&self, prefix: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|path| path.starts_with(prefix)).count()
    }

    fn answer(&self, mut stream: &TcpStream) -> io::Result<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        self.requests.lock().unwrap().push(path.to_owned());
        let reply = self.replies.lock().unwrap().get(path).cloned();
        let (status, body) = match reply {
            Some(Reply::Body(body)) => ("200 OK".to_owned(), body),
            Some(Reply::Redirect(to)) => (format!("302 Found\r\nLocation: {to}"), Vec::new()),
            Some(Reply::Raw(text)) => return stream.write_all(text.as_bytes()),
            Some(Reply::Stall) => {
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\nPK")?;
                return io::copy(&mut stream, &mut io::sink()).map(drop);
            }
            None => ("404 Not Found".to_owned(), Vec::new()),
        };
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        )?;
        stream.write_all(&body)
    }
}
