//! A TCP front for a server, which holds one reply back while the test does something.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use regex_lite::Regex;

/// Passes bytes on, in any plain-text protocol. It stops listening when dropped.
pub struct Gate {
    port: u16,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    released: Condvar,
    is_dropped: AtomicBool,
}

#[derive(Default)]
struct State {
    pattern: Option<Regex>,
    /// At which match, from 1, the reply is held.
    nth: Option<usize>,
    seen: Vec<String>,
    is_holding: bool,
}

impl Gate {
    /// For the server at this port of `127.0.0.1`.
    pub fn to(server: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let gate = Self { port: listener.local_addr().unwrap().port(), shared: Arc::default() };
        let shared = Arc::clone(&gate.shared);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if shared.is_dropped.load(Ordering::SeqCst) {
                    return;
                }
                let shared = Arc::clone(&shared);
                if let Ok(server) = TcpStream::connect(("127.0.0.1", server)) {
                    thread::spawn(move || shared.join(&client, &server));
                }
            }
        });
        gate
    }

    /// Its own port on `127.0.0.1`.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The server gets the `nth` request from now that matches `pattern`, but its reply is held.
    pub fn hold(&self, pattern: &str, nth: usize) {
        let mut state = self.shared.state.lock().unwrap();
        (state.pattern, state.nth) = (Some(Regex::new(pattern).unwrap()), Some(nth));
        state.seen.clear();
    }

    /// Whether a client waits for that reply now.
    pub fn is_holding(&self) -> bool {
        self.shared.state.lock().unwrap().is_holding
    }

    /// Lets the reply through, and holds no later one.
    pub fn release(&self) {
        let mut state = self.shared.state.lock().unwrap();
        (state.is_holding, state.nth) = (false, None);
        self.shared.released.notify_all();
    }

    /// What the pattern has matched since [`hold`](Self::hold), in order.
    pub fn seen(&self) -> Vec<String> {
        self.shared.state.lock().unwrap().seen.clone()
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.release();
        self.shared.is_dropped.store(true, Ordering::SeqCst);
        // Wakes the thread that listens.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

impl Shared {
    fn join(&self, client: &TcpStream, server: &TcpStream) {
        let is_chosen = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                copy(client, server, |request| {
                    is_chosen.fetch_or(self.note(request), Ordering::SeqCst);
                });
            });
            copy(server, client, |_| {
                if is_chosen.swap(false, Ordering::SeqCst) {
                    self.wait_for_release();
                }
            });
        });
    }

    /// Returns whether this is the request whose reply is held.
    fn note(&self, request: &[u8]) -> bool {
        let state = &mut *self.state.lock().unwrap();
        let Some(pattern) = &state.pattern else { return false };
        let text = String::from_utf8_lossy(request);
        let Some(found) = pattern.find(&text) else { return false };
        state.seen.push(found.as_str().to_owned());
        Some(state.seen.len()) == state.nth
    }

    fn wait_for_release(&self) {
        let mut state = self.state.lock().unwrap();
        state.is_holding = true;
        drop(self.released.wait_while(state, |state| state.is_holding));
    }
}

fn copy(mut from: &TcpStream, mut to: &TcpStream, before_each: impl Fn(&[u8])) {
    let _ = to.set_nodelay(true);
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        before_each(&buffer[..count]);
        if to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
