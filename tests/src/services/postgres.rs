//! A private PostgreSQL server.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{installed, outcome};
use crate::eventually;

/// The user and group `nobody`. PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Runs its arguments until its standard input closes, so that a killed test leaves no server.
const UNTIL_INPUT_CLOSES: &str = r#"
"$@" &
server=$!
read -r _
kill -QUIT $server
wait $server
"#;

/// A server of one test's own, on loopback, which asks for passwords. It stops when dropped.
pub struct Postgres {
    server: Child,
    scratch: TempDir,
    port: u16,
}

impl Postgres {
    /// The administrator.
    pub const USER: &str = "postgres";
    /// The administrator's password.
    pub const PASSWORD: &str = "admin-canary-5b1e7c";

    /// Starts a server.
    pub fn start() -> Self {
        let scratch = TempDir::new().unwrap();
        initialize(scratch.path());
        let (server, port) = loop {
            if let Some(started) = serve(scratch.path()) {
                break started;
            }
        };
        Self { server, scratch, port }
    }

    /// Its port on `127.0.0.1`.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The variables that aim `psql`, and the `postgresql` provider, at it as the administrator.
    pub fn env(&self) -> Vec<(String, String)> {
        [
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &self.port.to_string()),
            ("PGUSER", Self::USER),
            ("PGPASSWORD", Self::PASSWORD),
            ("PGSSLMODE", "disable"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .into()
    }

    /// Runs a statement as the administrator. Returns a line for each row, with `|` between columns.
    #[track_caller]
    pub fn sql(&self, statement: &str) -> String {
        self.sql_in("postgres", statement)
    }

    /// Like [`sql`](Self::sql), in another database.
    #[track_caller]
    pub fn sql_in(&self, database: &str, statement: &str) -> String {
        match self.psql(Self::USER, Self::PASSWORD, database, statement) {
            Ok(rows) => rows,
            Err(error) => panic!("{statement}: {error}"),
        }
    }

    /// Logs in with `psql`, and returns the statement's rows or what `psql` complained of.
    pub fn psql(
        &self,
        user: &str,
        password: &str,
        database: &str,
        statement: &str,
    ) -> Result<String, String> {
        let mut psql = Command::new(program("psql"));
        psql.env_clear()
            .envs(self.env())
            .envs([("PGUSER", user), ("PGPASSWORD", password), ("PGDATABASE", database)])
            .args(["--no-psqlrc", "--no-password", "--no-align", "--tuples-only", "--quiet"])
            .args(["--command", statement]);
        outcome(&mut psql).map(|rows| rows.trim_end().to_owned())
    }

    /// The names of the roles that it did not start with, in order.
    pub fn roles(&self) -> Vec<String> {
        self.column("select rolname from pg_roles where oid >= 16384 order by 1")
    }

    /// The names of the databases that it did not start with, in order.
    pub fn databases(&self) -> Vec<String> {
        self.column("select datname from pg_database where oid >= 16384 order by 1")
    }

    fn column(&self, query: &str) -> Vec<String> {
        self.sql(query).lines().map(str::to_owned).collect()
    }

    /// What the server has logged, which includes each statement that changes a definition.
    pub fn log(&self) -> String {
        log(self.scratch.path())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.server.wait();
    }
}

fn initialize(folder: &Path) {
    let password = folder.join("password");
    fs::write(&password, Postgres::PASSWORD).unwrap();
    if is_root() {
        for path in [folder, &password] {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }
    let mut initdb = unprivileged(program("initdb"), folder);
    initdb
        .args(["--pgdata=data", "--username", Postgres::USER, "--pwfile=password"])
        .args(["--auth=scram-sha-256", "--no-locale", "--encoding=UTF8"])
        .args(["--no-sync", "--wal-segsize=1"]);
    if let Err(error) = outcome(&mut initdb) {
        panic!("initdb failed; try `.ci/services install`: {error}");
    }
}

/// Starts the server, and waits until it is ready. `None` if its port was taken meanwhile.
fn serve(folder: &Path) -> Option<(Child, u16)> {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut server = unprivileged("/bin/sh".into(), folder)
        .args(["-c", UNTIL_INPUT_CLOSES, "sh"])
        .arg(program("postgres"))
        .args(["-D", "data", "-h", "127.0.0.1", "-p", &port.to_string(), "-k", "", "-F"])
        .args(["--log_statement=ddl", "--shared_buffers=16MB", "--autovacuum=off"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(File::create(folder.join("log")).unwrap())
        .spawn()
        .expect("a shell starts");
    let says = |text| log(folder).contains(text);
    let is_ready = || says("ready to accept connections");
    eventually("PostgreSQL started or failed", || is_ready() || says("FATAL"));
    if is_ready() {
        return Some((server, port));
    }
    server.wait().unwrap();
    assert!(says("could not bind"), "no PostgreSQL:\n{}", log(folder));
    None
}

fn log(folder: &Path) -> String {
    fs::read_to_string(folder.join("log")).unwrap_or_default()
}

/// With no link in its path: `nobody` may be unable to follow one that is in root's home.
fn program(name: &str) -> PathBuf {
    installed("postgres").join("bin").join(name).canonicalize().expect("PostgreSQL is installed")
}

fn unprivileged(program: PathBuf, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear();
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
