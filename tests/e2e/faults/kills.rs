//! 100 rounds of `kill -9`, during ingest, imports, snapshots and recovery.

use std::collections::BTreeMap;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::harness::{
    Folder, Listener, Server, Shop, catalog_csv, contents, event, eventually, succeeded, vitrine,
};

const ROUNDS: usize = 100;
/// The first rounds kill the creation of the folder and the catalogue's import.
const FIRST_ROUNDS: usize = 8;
const PRODUCTS: usize = 40;
const ROWS: usize = 6;
const MOST_WRITES: usize = 500;
/// A few such writes fill the store's memory, so that later rounds recover from its tables too.
const BULKY_BYTES: usize = 700_000;

/// The events that one visitor has sent. The nth is about the product `n % PRODUCTS`.
struct SentEvents {
    visitor: String,
    kind: &'static str,
    events: usize,
    /// Whether one more was sent and never answered. It has no id, so it cannot be sent again.
    one_in_doubt: bool,
}

struct KillTest {
    folder: Folder,
    rng: Xoshiro256PlusPlus,
    /// An estimate of how long an import takes.
    import_time: Duration,
    sent: Vec<SentEvents>,
    unanswered_orders: Vec<Value>,
    unfinished_files: Vec<String>,
    /// The last round whose version of the bulky product was acknowledged.
    bulky_round: usize,
}

fn product(n: usize) -> String {
    format!("p{}", n % PRODUCTS)
}

fn nth_event(visitor: &str, kind: &str, n: usize) -> Value {
    let mut event = event(visitor, kind, &product(n));
    if kind == "PURCHASE" {
        event["orderId"] = format!("{visitor}-{n}").into();
    }
    event
}

/// Sends events until the server dies, and returns how many were acknowledged.
fn write_until_killed(admin: &Listener, visitor: &str, kind: &str, progress: &AtomicUsize) -> usize {
    let is_acknowledged = |n: &usize| {
        progress.fetch_add(1, Relaxed);
        let body = json!({"events": [nth_event(visitor, kind, *n)]});
        admin.send("POST", "/v1/events", Some(body)).1["accepted"] == 1
    };
    (0..MOST_WRITES).take_while(is_acknowledged).count()
}

/// Kills the process, and returns whether it had already succeeded.
fn kill(mut process: Child) -> bool {
    process.kill().unwrap();
    process.wait().unwrap().success()
}

impl KillTest {
    /// Starts the command with `TMPDIR` in the test's folder, because a
    /// killed import leaves its spool behind.
    fn spawn(&self, mut command: Command) -> Child {
        command.env("TMPDIR", self.folder.path("")).env("VITRINE__RANKING__CHECKPOINT", "2ms");
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    fn new_file(&mut self, round: usize) -> String {
        let (name, visitor) = (format!("{round}.csv"), format!("imported{round}"));
        let now = jiff::Timestamp::now().as_second();
        let row = |n: usize| format!("{},{visitor},view,{}\n", now - 100 + n as i64, product(n));
        self.folder.write(
            &name,
            "timestamp,visitor_id,type,product_id\n".to_owned() + &(0..ROWS).map(row).collect::<String>(),
        );
        self.sent.push(SentEvents { visitor, kind: "VIEW", events: ROWS, one_in_doubt: false });
        name
    }

    /// Kills an import after a delay that adapts to the machine, so that most are cut short and some are not.
    fn kill_an_import(&mut self, words: &str) -> bool {
        let mut process = self.spawn(self.folder.command(words));
        std::thread::sleep(self.import_time.mul_f32(self.rng.random_range(0.0_f32..1.0).sqrt()));
        assert!(process.try_wait().unwrap().is_none_or(|status| status.success()), "{words} has failed");
        let has_ended = kill(process);
        self.import_time = self.import_time.mul_f32(if has_ended { 0.75 } else { 1.1 });
        has_ended
    }

    fn kill_a_server(&mut self, round: usize) {
        let server = Server::start(self.folder.command("serve").env("VITRINE__RANKING__CHECKPOINT", "2ms"));
        self.check_the_bulky_product(&server.admin);
        if self.rng.random_bool(0.3) {
            let attributes = json!([{"name": "notes", "value": "x".repeat(BULKY_BYTES)}]);
            let product = json!({"id": "bulky", "title": round.to_string(), "attributes": attributes});
            assert_eq!(server.admin.post("/v1/products", json!({"products": [product]}))["accepted"], 1);
            self.bulky_round = round;
        }
        let import = self.rng.random_bool(0.3).then(|| {
            let (file, mut command) = (self.new_file(round), vitrine());
            command.args(["import", "events", "--to", &server.admin.url]).arg(self.folder.path(&file));
            (file, self.spawn(command))
        });
        let (admin, progress) = (&server.admin.clone(), &AtomicUsize::new(0));
        let (writes, pause) = (self.rng.random_range(0..12), self.rng.random_range(0..20_000));
        let runs = std::thread::scope(|scope| {
            let writers = ["VIEW", "PURCHASE"].map(|kind| {
                let visitor = format!("{kind}{round}");
                scope.spawn(move || {
                    let events = write_until_killed(admin, &visitor, kind, progress);
                    SentEvents { visitor, kind, events, one_in_doubt: true }
                })
            });
            eventually("some writes", || (progress.load(Relaxed) > writes).then_some(()));
            std::thread::sleep(Duration::from_micros(pause));
            drop(server);
            writers.map(|writer| writer.join().unwrap())
        });
        let [views, orders] = runs;
        self.unanswered_orders.push(nth_event(&orders.visitor, orders.kind, orders.events));
        self.sent.extend([views, SentEvents { events: orders.events + 1, one_in_doubt: false, ..orders }]);
        self.unfinished_files.extend(import.and_then(|(file, process)| (!kill(process)).then_some(file)));
    }

    fn check_the_bulky_product(&self, admin: &Listener) {
        let found = admin.get("/v1/products/find?ids=bulky");
        let title = found["products"][0]["product"]["title"].as_str().unwrap_or("0");
        assert_eq!(title, self.bulky_round.to_string());
    }

    /// Checks the profiles, and returns how many events of each kind each product has.
    fn check_profiles(&self, shop: &Shop) -> BTreeMap<(String, &'static str), usize> {
        let mut counts = BTreeMap::new();
        for SentEvents { visitor, kind, events, one_in_doubt } in &self.sent {
            let mut history = shop.history(&format!("visitorId={visitor}")).unwrap_or_default();
            history.reverse();
            let kept = events + usize::from(*one_in_doubt && history.len() > *events);
            assert_eq!(history, (0..kept).map(product).collect::<Vec<_>>(), "{visitor}");
            history.into_iter().for_each(|product| *counts.entry((product, *kind)).or_default() += 1);
        }
        counts
    }
}

fn reported(shop: &Shop) -> BTreeMap<(String, &'static str), usize> {
    let mut counts = BTreeMap::new();
    for row in shop.admin.get("/v1/engagement?limit=100")["products"].as_array().unwrap() {
        for (kind, column) in [("VIEW", "views"), ("PURCHASE", "orders")] {
            let count = row[column].as_str().unwrap().parse().unwrap();
            counts.insert((row["productId"].as_str().unwrap().into(), kind), count);
        }
    }
    counts.retain(|_, count| *count > 0);
    counts
}

#[test]
fn nothing_acknowledged_is_lost_and_nothing_is_counted_twice() {
    let (folder, elsewhere, started) = (Folder::new(), Folder::new(), Instant::now());
    elsewhere.import("catalog", &folder.write("catalog.csv", catalog_csv(PRODUCTS)));
    let (sent, unanswered_orders, unfinished_files, bulky_round) = Default::default();
    let (rng, import_time) = (Xoshiro256PlusPlus::seed_from_u64(9), started.elapsed() / 2);
    let mut test =
        KillTest { folder, rng, import_time, sent, unanswered_orders, unfinished_files, bulky_round };

    for _ in 0..FIRST_ROUNDS {
        test.kill_an_import("import catalog catalog.csv");
    }
    test.folder.import("catalog", &test.folder.path("catalog.csv"));
    for round in FIRST_ROUNDS..ROUNDS {
        if test.rng.random_bool(0.6) {
            test.kill_a_server(round);
            continue;
        }
        let file = test.new_file(round);
        if !test.kill_an_import(&format!("import events {file}")) {
            test.unfinished_files.push(file);
        }
    }

    let snapshots = std::fs::read_dir(test.folder.path("data/snapshots/ranking")).unwrap().count();
    assert!(snapshots >= 3 && !test.unfinished_files.is_empty(), "the kills have interrupted too little");

    let stored = contents(&test.folder.path("data/store"));
    assert!(stored.keys().any(|path| path.parent().unwrap().ends_with("tables")), "nothing was flushed");

    // Only what was never acknowledged is sent again.
    succeeded(test.folder.command("import events").args(&test.unfinished_files).output().unwrap());
    let server = test.folder.serve();
    let shop = server.shop("default");
    shop.admin.post("/v1/events", json!({"events": test.unanswered_orders}));
    assert_eq!(reported(&shop), test.check_profiles(&shop));
    assert_eq!(shop.admin.get("/v1/catalog")["products"], PRODUCTS + 1);
    test.check_the_bulky_product(&shop.admin);
}
