//! Damages each file of a data folder with zeroed blocks, flipped bits, truncation and removal.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use vitrine_log::Store;

use crate::harness::{
    Folder, Server, Shop, assert_says, catalog_csv, contents, event, events_csv, refusal, succeeded,
};

const ORDERS: usize = 30;
const BLOCK: usize = 512;

#[derive(Debug, Clone, Copy)]
enum Damage {
    Zero(usize),
    Flip(usize, u8),
    Truncate(usize),
    Remove,
}

impl Damage {
    fn apply(self, path: &Path) {
        let mut bytes = fs::read(path).unwrap();
        match self {
            Self::Zero(place) => bytes[place..].iter_mut().take(BLOCK).for_each(|byte| *byte = 0),
            Self::Flip(place, bit) => bytes[place] ^= 1 << bit,
            Self::Truncate(length) => bytes.truncate(length),
            Self::Remove => return fs::remove_file(path).unwrap(),
        }
        fs::write(path, bytes).unwrap();
    }
}

#[derive(PartialEq)]
enum Stop {
    Kill,
    Terminate,
}

/// A stopped deployment, and what it has acknowledged.
struct Deployment {
    folder: Folder,
    key: String,
    files: BTreeMap<PathBuf, Option<Vec<u8>>>,
    acknowledged: Value,
}

impl Deployment {
    /// Builds a folder whose imports are in tables, and whose orders, key
    /// and erasure are only in the journal.
    fn new(stop: Stop) -> Self {
        let folder = Folder::new();
        folder.import("catalog", &folder.write("catalog.csv", catalog_csv(50)));
        for visitors in [4, 8, 12] {
            folder.import("events", &folder.write("events.csv", events_csv(visitors)));
        }
        Store::open(&folder.path("data")).unwrap().scrub().unwrap();

        let mut server = folder.serve();
        let shop = server.shop("default");
        let upload = Some(&b"id,title\nextra,Extra\n"[..]);
        assert_eq!(shop.admin.send_bytes("POST", "/v1/feeds/upload?kind=FEED_KIND_CATALOG", upload).0, 200);
        (0..ORDERS).for_each(|n| order(&shop, n));
        shop.admin.call("DELETE", "/v1/profile?visitorId=v1-5f0c9d1e77a04b2c", None);
        let issued =
            shop.admin.post("/v1/keys", json!({"name": "ops", "role": "ROLE_ADMIN", "allShops": true}));
        let key = issued["secret"].as_str().unwrap().to_owned();
        let shop = with_key(&server, &key);
        shop.set_stock("p2", false);
        let acknowledged = state(&server, &key);
        if stop == Stop::Terminate {
            succeeded(Command::new("kill").arg(server.process.id().to_string()).output().unwrap());
            assert!(server.process.wait().unwrap().success());
        }
        drop(server);
        let files = contents(&folder.path("data"));
        Self { folder, key, files, acknowledged }
    }

    fn reset(&self) {
        fs::remove_dir_all(self.folder.path("data")).unwrap();
        for (path, bytes) in &self.files {
            bytes.as_ref().map_or_else(|| fs::create_dir(path), |bytes| fs::write(path, bytes)).unwrap();
        }
    }

    fn files_in(&self, part: &str) -> impl Iterator<Item = (&PathBuf, &Vec<u8>)> {
        let files = self.files.iter().filter_map(|(path, bytes)| Some((path, bytes.as_ref()?)));
        files.filter(move |(path, _)| path.to_str().unwrap().contains(part))
    }

    /// Damages a file and starts on the folder. Returns whether the start was refused.
    fn try_start(&self, path: &Path, damage: Damage) -> bool {
        let what = format!("{damage:?} in {}", path.display());
        damage.apply(path);
        let before = contents(&self.folder.path("data"));
        let output = self.folder.command("shops list").output().unwrap();
        let is_refused = !output.status.success();
        if is_refused {
            let why = refusal(output);
            // A flipped bit can turn the format into a later one.
            assert!(why.contains("vitrine repair") || why.contains("its format is"), "{what}: {why}");
            assert!(contents(&self.folder.path("data")) == before, "{what}: the folder has changed");
            fs::write(path, self.files[path].as_ref().unwrap()).unwrap();
        } else {
            let server = self.folder.serve();
            assert_eq!(state(&server, &self.key), self.acknowledged, "{what}");
            check_that_orders_count(&with_key(&server, &self.key));
            drop(server);
            self.reset();
        }
        is_refused
    }

    /// Repairs the folder, and checks that the command says what it loses and does nothing without consent.
    fn repair(&self, loss: &str) -> Server {
        let before = contents(&self.folder.path("data"));
        let plan = self.folder.command("repair").output().unwrap();
        assert_says(String::from_utf8_lossy(&plan.stdout), loss);
        assert_says(refusal(plan), "--accept-loss");
        assert!(contents(&self.folder.path("data")) == before);
        assert_says(succeeded(self.folder.command("repair --accept-loss").output().unwrap()), loss);
        assert_says(succeeded(self.folder.command("repair").output().unwrap()), "is not damaged");
        self.folder.serve()
    }
}

fn with_key(server: &Server, key: &str) -> Shop {
    Shop { admin: server.admin.with("authorization", &format!("Bearer {key}")), ..server.shop("default") }
}

fn order(shop: &Shop, number: usize) {
    let mut purchase = event(&format!("buyer{}", number % 3), "PURCHASE", &format!("p{}", number % 50));
    purchase["orderId"] = number.to_string().into();
    assert_eq!(shop.admin.post("/v1/events", json!({ "events": [purchase] }))["accepted"], 1);
}

fn orders(shop: &Shop) -> usize {
    shop.admin.get("/v1/engagement")["totals"]["orders"].as_str().map_or(0, |count| count.parse().unwrap())
}

fn check_that_orders_count(shop: &Shop) {
    let before = orders(shop);
    order(shop, 999);
    assert_eq!((orders(shop), &shop.history("visitorId=buyer0").unwrap()[0][..]), (before + 1, "p49"));
}

fn state(server: &Server, key: &str) -> Value {
    let shop = with_key(server, key);
    let catalog = shop.admin.get("/v1/catalog");
    let histories =
        ["v0-5f0c9d1e77a04b2c", "v1-5f0c9d1e77a04b2c", "v11-5f0c9d1e77a04b2c", "buyer0", "buyer2"]
            .map(|id| shop.history(&format!("visitorId={id}")));
    json!({
        "without a key": server.admin.send("GET", "/v1/keys", None).0,
        "catalog": [catalog["products"], catalog["sellable"]],
        "imported": shop.admin.get("/v1/engagement?from=2024-06-01&to=2024-06-30")["totals"],
        "orders": orders(&shop),
        "histories": histories,
        "runs": shop.admin.get("/v1/feeds/runs?feed=upload")["runs"],
    })
}

fn check_every_file(stop: Stop, seed: u64) {
    let deployment = Deployment::new(stop);
    assert!(
        deployment.files_in("/tables/").count() > 5 && deployment.files_in("snapshots/feeds").count() > 0
    );
    let mut random = StdRng::seed_from_u64(seed);
    let mut outcomes = Vec::new();
    for (path, bytes) in deployment.files_in("") {
        let is_journal = path.extension().is_some_and(|extension| extension == "jnl");
        let is_table = path.parent().unwrap().ends_with("tables");
        let count = if is_journal {
            40
        } else if is_table {
            4
        } else {
            1
        };
        let mut places: Vec<usize> = (0..count).map(|_| random.random_range(0..bytes.len().max(1))).collect();
        if is_journal {
            places.extend([1, 30, 100, 200, BLOCK, bytes.len()].map(|back| bytes.len() - back));
        }
        let damages = places.into_iter().filter(|_| !bytes.is_empty()).flat_map(|place| {
            [Damage::Zero(place), Damage::Flip(place, random.random_range(0..8)), Damage::Truncate(place)]
        });
        outcomes.extend(damages.chain([Damage::Remove]).map(|damage| deployment.try_start(path, damage)));
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn after_a_kill_every_start_has_all_or_refuses() {
    check_every_file(Stop::Kill, 1);
}

#[test]
fn after_a_clean_stop_every_start_has_all_or_refuses() {
    check_every_file(Stop::Terminate, 2);
}

#[test]
fn a_repair_says_what_it_loses_and_leaves_a_closed_server_that_counts_orders() {
    let deployment = Deployment::new(Stop::Terminate);
    let (journal, bytes) = deployment.files_in(".jnl").next().unwrap();
    let whole = &deployment.acknowledged;

    // What follows the damage is kept: the key, the erasure and the stock.
    Damage::Zero(bytes.len() / 2).apply(journal);
    let server = deployment.repair("An erased shopper");
    let repaired = state(&server, &deployment.key);
    assert_eq!([&repaired["without a key"], &repaired["catalog"]], [&json!(401), &whole["catalog"]]);
    assert_eq!(repaired["histories"][1], Value::Null);
    check_that_orders_count(&with_key(&server, &deployment.key));
    drop(server);

    // The only key is lost, and the counts are ahead of the log.
    deployment.reset();
    Damage::Truncate(bytes.len() / 3).apply(journal);
    let server = deployment.repair("The admin listener needs a key");
    assert_eq!(server.admin.send("GET", "/v1/keys", None).0, 401);
    drop(server);
    let key =
        succeeded(deployment.folder.command("keys issue ops --role admin --all-shops").output().unwrap());
    check_that_orders_count(&with_key(&deployment.folder.serve(), key.trim()));

    deployment.reset();
    deployment.files_in("data/snapshots/").for_each(|(path, _)| Damage::Remove.apply(path));
    Damage::Remove.apply(&deployment.folder.path("data/FORMAT"));
    let server = deployment.repair("all counts");
    assert_eq!(state(&server, &deployment.key)["histories"], whole["histories"]);
    check_that_orders_count(&with_key(&server, &deployment.key));
}

#[test]
fn a_repair_drops_a_damaged_table_and_rebuilds_profiles_from_the_log() {
    let deployment = Deployment::new(Stop::Kill);
    let mut repaired = 0;
    for (table, _) in deployment.files_in("/tables/") {
        deployment.reset();
        Damage::Flip(10, 0).apply(table);
        let plan = deployment.folder.command("repair").output().unwrap();
        if table.to_str().unwrap().contains("keyspaces/0/") {
            assert_says(refusal(plan), "cannot be repaired");
            continue;
        }
        let holds_profiles = String::from_utf8_lossy(&plan.stdout).contains("`profiles`");
        let server = deployment.repair("loses the whole file");
        if holds_profiles {
            assert_eq!(
                state(&server, &deployment.key)["histories"][2],
                deployment.acknowledged["histories"][2]
            );
            repaired += 1;
        }
        check_that_orders_count(&with_key(&server, &deployment.key));
    }
    assert_eq!(repaired, 1);
}
