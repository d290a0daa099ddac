//! Starts, stops and freezes the processes of a mesh, and stands in for its load balancer.

use std::collections::BTreeMap;
use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use vitrine_runtime::MutualTlsSettings;

use crate::authority::Authority;
use crate::harness::{Folder, Server, Shop, eventually, vitrine};

/// Callers come before those they call, which is the hardest order to start in.
pub const ROLES: [&str; 5] = ["composer", "cards", "ranking", "ingest", "profile"];
/// The harvester has a port and a line among the peers, but runs only where a test starts it.
pub const HARVESTER: &str = "harvester";

/// The composers that are taking requests, by replica.
pub type Composers = Arc<Mutex<BTreeMap<usize, Shop>>>;

pub struct Cluster {
    servers: BTreeMap<(&'static str, usize), Server>,
    ports: BTreeMap<&'static str, Vec<u16>>,
    /// These variables are added to the environment of each process that starts from now on.
    pub settings: Vec<(&'static str, &'static str)>,
    pub composers: Composers,
    pub folder: Folder,
    _turn: MutexGuard<'static, ()>,
}

pub fn shared_kafka() -> String {
    std::env::var("VITRINE_TEST_KAFKA").expect("VITRINE_TEST_KAFKA names a broker")
}

pub fn shared_aerospike() -> Option<String> {
    std::env::var("VITRINE_TEST_AEROSPIKE").ok().filter(|hosts| !hosts.is_empty())
}

/// Returns the first of four consecutive free ports. They lie below the ports that the kernel hands out, so
/// that they stay free while their server restarts.
pub fn free_ports() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let start = std::process::id() as u16 % 25 * 100;
    let next = || 21_000 + (start + TAKEN.fetch_add(1, Ordering::Relaxed)) % 2_500 * 4;
    let is_free =
        |first: &u16| (*first..first + 4).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    std::iter::repeat_with(next).take(2_500).find(is_free).unwrap()
}

pub fn signal(process: &Child, name: &str) {
    let script = format!("kill -s {name} {}", process.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

impl Cluster {
    pub fn on_shared_servers() -> Self {
        Self::new(&shared_kafka(), shared_aerospike().as_deref())
    }

    /// Plans two replicas of each role, but only one of profile without Aerospike. None is started yet.
    pub fn new(kafka: &str, aerospike: Option<&str>) -> Self {
        Self::sized(2, kafka, aerospike)
    }

    /// Plans one replica of each role, with the embedded profile store.
    pub fn small() -> Self {
        Self::sized(1, &shared_kafka(), None)
    }

    pub fn sized(replicas: usize, kafka: &str, aerospike: Option<&str>) -> Self {
        // Only one cluster runs at a time, since its ten processes are enough for a small machine.
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let replicas = |role| if role == "profile" && aerospike.is_none() { 1 } else { replicas };
        let ports = ROLES.map(|role| (role, (0..replicas(role)).map(|_| free_ports()).collect()));
        let ports = ports.into_iter().chain([(HARVESTER, vec![free_ports()])]).collect();
        let (servers, settings, composers) = Default::default();
        let cluster = Self { servers, ports, settings, composers, folder: Folder::new(), _turn: turn };
        cluster.folder.write("vitrine.toml", cluster.config(kafka, aerospike));
        cluster
    }

    fn config(&self, kafka: &str, aerospike: Option<&str>) -> String {
        let authority = Authority::new("mesh");
        let MutualTlsSettings { certificate, key, ca } =
            authority.issue(&self.folder.path("tls"), &authority);
        let (prefix, snapshots) =
            (format!("test-{:x}", rand::random::<u64>()), self.folder.path("snapshots"));
        let peers = |role: &&str| {
            let names: Vec<_> = self.ports[role].iter().map(|port| format!("127.0.0.1:{port}")).collect();
            format!("mesh.peers.{role} = {names:?}\n")
        };
        let aerospike =
            aerospike.map(|hosts| format!("aerospike = {{ hosts = {hosts:?}, read_timeout = '1s' }}"));
        let (peers, aerospike) = (
            ROLES[1..].iter().chain([&HARVESTER]).map(peers).collect::<String>(),
            aerospike.unwrap_or_default(),
        );
        format!(
            "kafka = {{ brokers = {kafka:?}, topic_prefix = {prefix:?}, partitions = 4, replication_factor = 1 }}\n\
             snapshots = {{ folder = {snapshots:?}, publish = '2s' }}\n\
             mesh.tls = {{ certificate = {certificate:?}, key = {key:?}, ca = {ca:?} }}\n\
             composer.deadline = '1s'\n\
             ranking.checkpoint = '3s'\n\
             {peers}{aerospike}"
        )
    }

    pub fn command(&self) -> Command {
        let mut command = vitrine();
        command.env("VITRINE_CONFIG", self.folder.path("vitrine.toml")).envs(self.settings.clone());
        command
    }

    pub fn replicas(&self, role: &str) -> std::ops::Range<usize> {
        0..self.ports[role].len()
    }

    pub fn members(&self) -> Vec<(&'static str, usize)> {
        ROLES.iter().flat_map(|role| self.replicas(role).map(move |nth| (*role, nth))).collect()
    }

    pub fn mesh_address(&self, role: &str, nth: usize) -> String {
        format!("127.0.0.1:{}", self.ports[role][nth])
    }

    pub fn server(&self, role: &'static str, nth: usize) -> &Server {
        &self.servers[&(role, nth)]
    }

    pub fn shop(&self, composer: usize, name: &str) -> Shop {
        Shop { settles_at_once: false, ..self.server("composer", composer).shop(name) }
    }

    /// Starts a replica, and returns once it listens.
    pub fn launch(&mut self, role: &'static str, nth: usize) {
        let mut command = self.command();
        command.args(["serve", "--role", role, "--data"]).arg(self.folder.path(&format!("{role}{nth}")));
        command.env("VITRINE__MESH__LISTEN", self.mesh_address(role, nth));
        command.env("VITRINE__SERVER__DRAIN_PAUSE", if role == "composer" { "3s" } else { "300ms" });
        self.servers.insert((role, nth), Server::start(&mut command));
    }

    pub fn await_ready(&mut self, role: &'static str, nth: usize) {
        let server = self.servers.remove(&(role, nth)).unwrap().ready();
        self.servers.insert((role, nth), server);
        if role == "composer" {
            self.composers.lock().unwrap().insert(nth, self.shop(nth, "default"));
        }
    }

    pub fn start(&mut self, role: &'static str, nth: usize) {
        self.launch(role, nth);
        self.await_ready(role, nth);
    }

    pub fn started(mut self) -> Self {
        self.members().into_iter().for_each(|(role, nth)| self.launch(role, nth));
        self.members().into_iter().for_each(|(role, nth)| self.await_ready(role, nth));
        self
    }

    /// Stops a replica with SIGTERM. A composer gets requests until it says that it is not ready.
    pub fn stop(&mut self, role: &'static str, nth: usize) {
        let mut server = self.servers.remove(&(role, nth)).unwrap();
        signal(&server.process, "TERM");
        if role == "composer" {
            eventually("the drain", || (server.admin.send("GET", "/readyz", None).0 != 200).then_some(()));
            self.composers.lock().unwrap().remove(&nth);
        }
        assert!(eventually("the process to end", || server.process.try_wait().unwrap()).success());
    }

    pub fn kill(&mut self, role: &'static str, nth: usize) {
        self.servers.remove(&(role, nth)).unwrap();
    }

    pub fn signal_all(&self, role: &'static str, name: &str) {
        self.replicas(role).for_each(|nth| signal(&self.server(role, nth).process, name));
    }
}

/// A Kafka or an Aerospike of a test's own. `program FOLDER PORT` runs it in the foreground.
pub struct Backend {
    program: PathBuf,
    port: u16,
    /// The ports of all the brokers, if this is one of several.
    kafka_ports: Option<String>,
    process: Option<Child>,
    folder: Folder,
}

impl Backend {
    pub fn new(program: impl AsRef<Path>) -> Self {
        Self {
            program: program.as_ref().into(),
            port: free_ports(),
            kafka_ports: None,
            process: None,
            folder: Folder::new(),
        }
    }

    pub fn kafka() -> Self {
        Self::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.ci/services/kafka"))
    }

    /// Starts three brokers that form one cluster.
    pub fn three_brokers() -> [Self; 3] {
        let mut brokers = [(); 3].map(|()| Self::kafka());
        let ports = brokers.each_ref().map(|broker| broker.port.to_string()).join(" ");
        // None listens for clients until a majority has started.
        std::thread::scope(|scope| {
            for broker in &mut brokers {
                broker.kafka_ports = Some(ports.clone());
                scope.spawn(|| broker.start());
            }
        });
        brokers
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn start(&mut self) {
        let log = File::create(self.folder.path("log")).unwrap();
        let mut command = Command::new(&self.program);
        command.arg(self.folder.path("data")).arg(self.port.to_string());
        command.envs(self.kafka_ports.iter().map(|ports| ("KAFKA_PORTS", ports)));
        self.process = Some(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        eventually("the backend to listen", || TcpStream::connect(self.address()).ok());
    }

    pub fn signal(&self, name: &str) {
        signal(self.process.as_ref().unwrap(), name);
    }

    pub fn end(&mut self, signal: &str) {
        self.signal(signal);
        self.process.take().unwrap().wait().unwrap();
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        if self.process.is_some() {
            self.end("KILL");
        }
    }
}
