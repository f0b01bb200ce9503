//! The process between Kyku and a provider, which outlives Kyku.
//!
//! A provider's objects carry no mark, so one whose create was under way when Kyku died would be
//! lost. The supervisor is this same program in a session of its own. It owns the provider, lets
//! such calls finish, and keeps their replies for the next run to [`collect`].

mod frame;
mod log;
mod remote;
mod serve;
#[cfg(all(test, unix))]
mod tests;
mod ticket;

pub(crate) use log::{Fate, collect};
pub(crate) use remote::Remote;
pub(crate) use serve::serve;

/// Tells a supervisor the folder of the socket at which Kyku waits for it.
///
/// Its standard streams would not do, since the user's `main` runs first and may use them.
const FOLDER_VARIABLE: &str = "KYKU_SUPERVISOR_FOLDER";
const SOCKET_NAME: &str = "supervisor";

/// Looks after one provider for a `kyku_runtime::Engine`, and returns when that is done.
///
/// An engine runs the program again for this, with the arguments given to `Engine::supervisor`.
/// When `main` gets those, it calls this before anything else, and then exits.
pub fn supervise() -> kyku::Result<()> {
    // On a thread of its own, since the caller may be inside a runtime already.
    let serving = std::thread::Builder::new().spawn(|| {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve())
    })?;
    serving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
