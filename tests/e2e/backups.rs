//! A restore holds every event acknowledged before its backup began, once.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::json;

use crate::harness::{Folder, Shop, catalog_csv, event, events_csv, eventually, refusal, succeeded, vitrine};

const WRITERS: usize = 3;
const MOST_VISITS: usize = 2_000;
const VIEWS: usize = 2;

pub fn back_up(shop: &Shop, file: &Path) -> Command {
    let mut command = vitrine();
    command.arg("backup").arg(file).args(["--to", &shop.admin.url]);
    command
}

pub fn restore(file: &Path, folder: &Folder) -> Command {
    let mut command = vitrine();
    command.arg("restore").arg(file).arg("--data").arg(folder.path("data"));
    command
}

fn user(writer: usize, visit: usize) -> String {
    format!("u{writer}-{}", visit / 10)
}

/// Sends views of unique products, then a sign-in. No event has an id, so
/// one that is folded twice would show.
fn visit(shop: &Shop, writer: usize, visit: usize) {
    let visitor = format!("w{writer}-{visit}");
    (0..VIEWS).for_each(|view| shop.record(&visitor, "VIEW", &format!("{visitor}-{view}")));
    let sign_in = json!({"visitorId": visitor, "userId": user(writer, visit), "type": "EVENT_TYPE_SIGN_IN"});
    assert_eq!(shop.admin.post("/v1/events", shop.body(json!({"events": [sign_in]})))["accepted"], 1);
    shop.set_stock(&format!("p{writer}"), visit.is_multiple_of(2));
}

/// How many visits each writer had finished when the backup began, and when it ended.
pub struct Visits {
    /// The first writer's number.
    first: usize,
    before: [usize; WRITERS],
    after: [usize; WRITERS],
}

pub fn back_up_under_load(shop: &Shop, first: usize, mut backup: Command) -> Visits {
    let (finished, stop) = (&[const { AtomicUsize::new(0) }; WRITERS], &AtomicBool::new(false));
    let counts = || finished.each_ref().map(|count| count.load(SeqCst));
    let (before, output) = std::thread::scope(|scope| {
        for (writer, finished) in finished.iter().enumerate() {
            scope.spawn(move || {
                for number in (0..MOST_VISITS).take_while(|_| !stop.load(SeqCst)) {
                    visit(shop, first + writer, number);
                    finished.fetch_add(1, SeqCst);
                }
            });
        }
        let before =
            eventually("some visits", || Some(counts()).filter(|counts| counts.iter().all(|n| *n >= 12)));
        let output = backup.output().unwrap();
        stop.store(true, SeqCst);
        (before, output)
    });
    succeeded(output);
    Visits { first, before, after: counts() }
}

/// Checks the writers' profiles, adds a view to each user, and returns how many views they all hold.
pub fn check_and_add_views(shop: &Shop, Visits { first, before, after }: &Visits) -> usize {
    let mut views = 0;
    for (writer, (&before, &after)) in (*first..).zip(before.iter().zip(after)) {
        let history = |who: String| shop.history(&who).unwrap_or_default();
        let users: BTreeSet<_> = (0..after).map(|visit| user(writer, visit)).collect();
        let mut stored: Vec<String> =
            users.iter().flat_map(|user| history(format!("userId={user}"))).collect();
        let acknowledged = (0..before).flat_map(|visit| (0..VIEWS).map(move |view| (visit, view)));
        for (visit, view) in acknowledged {
            assert!(stored.contains(&format!("w{writer}-{visit}-{view}")), "{writer}-{visit}-{view} is lost");
        }
        stored.extend((0..after).flat_map(|visit| history(format!("visitorId=w{writer}-{visit}"))));
        assert_eq!(BTreeSet::from_iter(&stored).len(), stored.len(), "a view is there twice");
        for user in &users {
            let mut view = event("", "VIEW", "afterwards");
            view["userId"] = user.as_str().into();
            shop.admin.post("/v1/events", shop.body(json!({"events": [view]})));
            shop.expect("a new event is folded", || {
                history(format!("userId={user}")).contains(&"afterwards".into())
            });
        }
        views += stored.len() + users.len();
    }
    views
}

fn stocked(folder: &Folder) -> &Folder {
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    folder.import("events", &folder.write("events.csv", events_csv(40)));
    folder
}

#[test]
fn profiles_and_counts_agree_after_a_backup_under_load() {
    let (old, new) = (Folder::new(), Folder::new());
    let (server, file) = (stocked(&old).serve(), old.path("backup"));
    let shop = server.shop("default");
    shop.set_stock("p9", false);
    let visits = back_up_under_load(&shop, 0, back_up(&shop, &file));

    succeeded(restore(&file, &new).output().unwrap());

    let server = new.serve();
    let shop = server.shop("default");
    let views = check_and_add_views(&shop, &visits);
    assert_eq!(shop.admin.get("/v1/catalog")["products"], 200);
    let shown = shop.shown_to("v1-5f0c9d1e77a04b2c");
    assert!(!shown.is_empty() && !shown.contains(&"p9".into()));
    drop(server);
    assert_eq!(new.facts_counted("default"), 160 + views as u64);
}

/// Returns a folder in which a restore was killed after it had stored some profiles.
fn half_restored(file: &Path) -> Option<Folder> {
    let folder = Folder::new();
    let mut process = restore(file, &folder).stdout(Stdio::null()).spawn().unwrap();
    let journal = || fs::metadata(folder.path("data/store/0.jnl")).map_or(0, |file| file.len());
    // A new journal is preallocated, and cut to its contents when it is opened.
    while !(4_000..1 << 20).contains(&journal()) && process.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    (!folder.command("shops list").output().unwrap().status.success()).then_some(folder)
}

#[test]
fn an_interrupted_restore_is_not_served_and_can_be_run_again() {
    let old = Folder::new();
    let (server, file) = (stocked(&old).serve(), old.path("backup"));
    let shop = server.shop("default");
    let visits = back_up_under_load(&shop, 0, back_up(&shop, &file));

    let new = eventually("a restore to be killed halfway", || half_restored(&file));
    for words in ["serve --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0", "keys list", "evaluate"] {
        assert!(refusal(new.command(words).output().unwrap()).contains("run it again"), "{words}");
    }
    succeeded(restore(&file, &new).output().unwrap());

    let server = new.serve();
    let views = check_and_add_views(&server.shop("default"), &visits);
    assert_eq!(server.admin.get("/v1/catalog")["products"], 200);
    drop(server);
    assert_eq!(new.facts_counted("default"), 160 + views as u64);
}

#[test]
fn keys_and_erasures_come_back_and_later_erasures_can_be_applied() {
    let old = Folder::new();
    let server = stocked(&old).serve();
    let shop = server.shop("default");
    let erase = |visitor: &str| shop.admin.call("DELETE", &format!("/v1/profile?visitorId={visitor}"), None);
    erase("v1-5f0c9d1e77a04b2c");
    shop.record("v1-5f0c9d1e77a04b2c", "VIEW", "p7");
    succeeded(back_up(&shop, &old.path("backup")).output().unwrap());
    erase("v2-5f0c9d1e77a04b2c");
    succeeded(back_up(&shop, &old.path("ledger")).arg("--erasures-only").output().unwrap());
    let key = shop.admin.post("/v1/keys", json!({"name": "root", "role": "ROLE_ADMIN", "allShops": true}));
    let key = key["secret"].as_str().unwrap();
    succeeded(back_up(&shop, &old.path("later")).env("VITRINE_KEY", key).output().unwrap());

    // With the folder out of sight, the later erasures can only come from what the restore is given.
    drop(server);
    fs::rename(old.path("data"), old.path("moved")).unwrap();

    for later in ["ledger", "later", "moved"] {
        let new = Folder::new();
        succeeded(
            restore(&old.path("backup"), &new).arg("--erasures").arg(old.path(later)).output().unwrap(),
        );
        new.import("events", &old.path("events.csv"));
        let server = new.serve();
        let stored = ["v1-5f0c9d1e77a04b2c", "v2-5f0c9d1e77a04b2c", "v3-5f0c9d1e77a04b2c"]
            .map(|id| server.shop("default").history(&format!("visitorId={id}")));
        assert_eq!(stored.map(|history| history.map(|history| history.len())), [Some(1), None, Some(4)]);
    }
    let new = Folder::new();
    succeeded(restore(&old.path("later"), &new).output().unwrap());
    let server = new.serve();
    let holder = server.admin.with("authorization", &format!("Bearer {key}"));
    assert_eq!([&server.admin, &holder].map(|admin| admin.send("GET", "/v1/keys", None).0), [401, 200]);
}

#[test]
fn a_restore_applies_later_erasures_while_the_ledger_lasts_and_says_when_it_cannot() {
    let old = Folder::new();
    let server = stocked(&old).serve();
    let who = "visitorId=v2-5f0c9d1e77a04b2c";
    succeeded(
        back_up(&server.shop("default"), &old.path("earlier")).arg("--erasures-only").output().unwrap(),
    );
    succeeded(back_up(&server.shop("default"), &old.path("backup")).output().unwrap());
    server.admin.call("DELETE", &format!("/v1/profile?{who}"), None);
    let restored = || {
        let new = Folder::new();
        let output = restore(&old.path("backup"), &new).output().unwrap();
        let warning = String::from_utf8_lossy(&output.stderr).contains("erased after this backup are back");
        succeeded(output);
        (new.serve().shop("default").history(who).is_some(), warning)
    };
    assert_eq!(restored(), (false, false), "while the server runs");
    drop(server);
    fs::remove_dir_all(old.path("data/store")).unwrap();
    assert_eq!(restored(), (false, false), "with the store lost");
    fs::remove_dir_all(old.path("data")).unwrap();
    assert_eq!(restored(), (true, true), "with the folder lost");
    succeeded(restore(&old.path("backup"), &old).output().unwrap());
    assert_eq!(restored(), (true, true), "with a folder that was restored without them");
    let output =
        restore(&old.path("backup"), &Folder::new()).arg("--erasures").arg(old.path("earlier")).output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("erased after this backup are back"));

    let given = restore(&old.path("backup"), &Folder::new()).arg("--erasures").arg(old.path("")).output();
    assert!(refusal(given.unwrap()).contains("has no ledger"));
}

#[test]
fn a_second_restore_applies_the_erasures_of_the_folder_that_replaced_the_first() {
    let (first, second, third) = (Folder::new(), Folder::new(), Folder::new());
    let backup = first.path("backup");
    succeeded(stocked(&first).command("backup").arg(&backup).output().unwrap());
    succeeded(restore(&backup, &second).output().unwrap());
    let who = "visitorId=v2-5f0c9d1e77a04b2c";
    second.serve().admin.call("DELETE", &format!("/v1/profile?{who}"), None);

    let output = restore(&backup, &third).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let server = third.serve();
    assert_eq!(server.shop("default").history(who), None);
    assert!(server.shop("default").history("visitorId=v1-5f0c9d1e77a04b2c").is_some());

    let warning = format!("{}, which is gone", third.path("data").display());
    drop((server, third));
    for folder in [Folder::new(), Folder::new()].iter() {
        let output = restore(&backup, folder).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(&warning));
    }
}

#[test]
fn a_restored_folder_gets_what_the_old_server_erases_before_its_first_start() {
    let (old, new) = (Folder::new(), Folder::new());
    let backup = old.path("backup");
    succeeded(stocked(&old).command("backup").arg(&backup).output().unwrap());
    succeeded(restore(&backup, &new).output().unwrap());
    let who = "visitorId=v2-5f0c9d1e77a04b2c";
    old.serve().admin.call("DELETE", &format!("/v1/profile?{who}"), None);

    let server = new.serve();
    assert_eq!(server.shop("default").history(who), None);
    assert!(server.shop("default").history("visitorId=v1-5f0c9d1e77a04b2c").is_some());
}

#[test]
fn a_restore_applies_the_erasures_at_the_end_of_a_chain_of_restores() {
    let folders = [(); 4].map(|()| Folder::new());
    let [monday, tuesday] = ["monday", "tuesday"].map(|name| folders[0].path(name));
    succeeded(stocked(&folders[0]).command("backup").arg(&monday).output().unwrap());
    succeeded(restore(&monday, &folders[1]).output().unwrap());
    succeeded(folders[1].command("backup").arg(&tuesday).output().unwrap());
    succeeded(restore(&tuesday, &folders[2]).output().unwrap());
    let who = "visitorId=v2-5f0c9d1e77a04b2c";
    folders[2].serve().admin.call("DELETE", &format!("/v1/profile?{who}"), None);

    let output = restore(&monday, &folders[3]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(folders[3].serve().shop("default").history(who), None);
}

#[test]
fn a_bad_file_or_a_used_deployment_is_refused_and_nothing_changes() {
    let (old, new) = (Folder::new(), Folder::new());
    let back_up = |folder: &Folder| {
        vitrine()
            .arg("backup")
            .arg(old.path("backup"))
            .arg("--data")
            .arg(folder.path("data"))
            .output()
            .unwrap()
    };
    assert!(refusal(back_up(&new)).contains("not a data folder"));
    succeeded(back_up(stocked(&old)));
    assert!(refusal(back_up(&old)).contains("exists"));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(old.path("backup")).unwrap()) & 0o777,
        0o600
    );

    let whole = fs::read(old.path("backup")).unwrap();
    let changed =
        |place: usize| [&whole[..place], &[whole[place].wrapping_add(1)], &whole[place + 1..]].concat();
    for (bytes, why) in [
        (whole[..whole.len() - 1].to_vec(), "cut short"),
        (changed(40), "damaged"),
        (changed(15), "its format is 3"),
        (catalog_csv(1).into(), "not a backup"),
    ] {
        assert!(refusal(restore(&old.write("bad", bytes), &new).output().unwrap()).contains(why), "{why}");
        assert!(!new.path("data").exists());
    }
    new.import("catalog", &new.write("catalog.csv", catalog_csv(3)));
    assert!(refusal(restore(&old.path("backup"), &new).output().unwrap()).contains("not empty"));
    assert_eq!(new.serve().admin.get("/v1/catalog")["products"], 3);
}
