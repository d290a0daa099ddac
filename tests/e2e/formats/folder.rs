//! A data folder of format 1 with every kind of record, and its backup.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::json;
use vitrine_log::Store;
use vitrine_testing::needs;

use super::release::Release;
use crate::faults::full_disk::Disk;
use crate::harness::{Folder, Server, assert_says, succeeded};

const ARCHIVE: &str = "1-folder";
const KILLS: u32 = 8;

fn serve_command(folder: &Folder, release: &Release) -> Command {
    let mut command = folder.command("serve");
    command.env("VITRINE_CONFIG", folder.write("vitrine.toml", &release.settings));
    command.env("VITRINE__STORAGE__RESERVE_MIB", "1");
    command
}

fn serve(folder: &Folder, release: &Release) -> Server {
    let server = Server::start(&mut serve_command(folder, release)).ready();
    release.await_pages(&server);
    server
}

fn format(folder: &Folder) -> String {
    fs::read_to_string(folder.path("data/FORMAT")).unwrap()
}

/// Checks the answers before and after writes, and again after a kill, when the folder holds both formats.
fn check_before_and_after_writes(folder: &Folder, release: &Release) {
    let server = serve(folder, release);
    release.check_reads(&server);
    release.check_writes(&server);
    release.await_pages(&server);
    release.check_reads_after_writes(&server);
    assert!(!server.log().contains("ERROR"));
    drop(server);

    let server = serve(folder, release);
    release.check_reads_after_writes(&server);
    assert!(!server.log().contains("ERROR"));
    assert_eq!(format(folder), "2");
}

#[test]
fn a_released_folder_gives_the_same_answers() {
    let folder = Folder::new();
    let release = Release::unpack(ARCHIVE, "folder.json", &folder);
    assert_eq!(format(&folder), "1");
    check_before_and_after_writes(&folder, &release);
}

#[test]
fn a_released_folder_gives_the_same_answers_after_a_scrub() {
    let folder = Folder::new();
    let release = Release::unpack(ARCHIVE, "folder.json", &folder);
    Store::open(&folder.path("data")).unwrap().scrub().unwrap();
    check_before_and_after_writes(&folder, &release);
}

#[test]
fn a_kill_at_any_moment_of_the_first_start_loses_nothing() {
    let folder = Folder::new();
    let release = Release::unpack(ARCHIVE, "folder.json", &folder);
    let began = Instant::now();
    drop(serve(&folder, &release));
    let start_time = began.elapsed();

    for moment in 1..=KILLS {
        let folder = Folder::new();
        let release = Release::unpack(ARCHIVE, "folder.json", &folder);
        let mut command = serve_command(&folder, &release);
        command.args(["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]);
        // Ranking rewrites its snapshot as soon as it can.
        command.env("VITRINE__RANKING__CHECKPOINT", "100ms");
        let mut process = command.stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(start_time * moment * moment / (KILLS * KILLS));
        process.kill().unwrap();
        assert_eq!(process.wait().unwrap().code(), None, "it ended by itself");
        release.check_reads(&serve(&folder, &release));
        assert_eq!(format(&folder), "2");
    }
}

#[needs("VITRINE_TEST_MOUNT")]
#[test]
fn a_released_folder_opens_on_a_full_disk() {
    let folder = Folder::new();
    let disk = Disk::mount(&folder);
    let release = Release::unpack(ARCHIVE, "folder.json", &folder);
    disk.fill();
    let server = serve(&folder, &release);
    release.check_reads(&server);
    let admin = server.admin.with("authorization", &release.authorization);
    assert_says(admin.send("POST", "/v1/shops", Some(json!({"shop": "fr"}))).1, "disk is full");
    drop(server);

    disk.make_room();
    check_before_and_after_writes(&folder, &release);
}

#[test]
fn a_released_backup_restores_with_the_same_answers() {
    let folder = Folder::new();
    let release = Release::unpack(ARCHIVE, "restored.json", &folder);
    fs::remove_dir_all(folder.path("data")).unwrap();
    succeeded(folder.command("restore backup --erasures erasures").output().unwrap());
    check_before_and_after_writes(&folder, &release);
}

/// The backup is read from records of format 1, and written in today's.
#[test]
fn a_released_folders_counts_and_profiles_survive_being_written_again() {
    let folder = Folder::new();
    let release = Release::unpack(ARCHIVE, "folder.json", &folder);
    let config = folder.write("vitrine.toml", &release.settings);
    let run = |words| succeeded(folder.command(words).env("VITRINE_CONFIG", &config).output().unwrap());
    run("backup again.backup");
    // A backup leaves out feeds' runs.
    fs::rename(folder.path("data"), folder.path("old")).unwrap();
    run("restore again.backup");
    fs::rename(folder.path("old/snapshots/feeds"), folder.path("data/snapshots/feeds")).unwrap();
    check_before_and_after_writes(&folder, &release);
}

#[test]
fn a_released_folders_mixcards_move_into_the_document_with_its_next_revision() {
    let folder = Folder::new();
    let release = Release::unpack(ARCHIVE, "folder.json", &folder);
    let holder = |server: &Server| server.admin.with("authorization", &release.authorization);
    let server = serve(&folder, &release);
    let admin = holder(&server);
    let released = admin.get("/v1/mixcards")["mixcards"].take();
    let read = admin.get("/v1/merchandising");
    assert_eq!(read["merchandising"]["mixcards"], released);
    admin.call("DELETE", "/v1/mixcards?slug=all", None);
    drop(server);

    let server = serve(&folder, &release);
    let admin = holder(&server);
    assert_eq!(admin.get("/v1/mixcards")["mixcards"], json!([released[1]]));
    let latest = admin.get("/v1/merchandising")["revision"].take();
    assert_eq!(latest["changes"], json!(["removed mixcard all"]));
    let back = json!({ "revision": read["revision"]["number"], "baseRevision": latest["number"] });
    admin.post("/v1/merchandising/rollback", back);
    assert_eq!(admin.get("/v1/mixcards")["mixcards"], released);
}
