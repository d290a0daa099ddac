//! The partial files of a run that was killed.

use std::fs;
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use crate::harness::{Folder, Server, contents, events_csv, eventually, succeeded, vitrine};

/// A process that is killed with `kill -9` when it is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn new_folder(folder: &Folder, name: &str) -> PathBuf {
    fs::create_dir(folder.path(name)).unwrap();
    folder.path(name)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Checks that `next_run` removes the files in `place`, but only once `stuck`, their owner, has been dropped.
fn check_that_the_next_run_removes_them<T>(place: &Path, stuck: T, next_run: impl Fn()) {
    next_run();
    assert_eq!(entries(place).len(), 1, "a living run keeps its files");
    drop(stuck);
    assert_eq!(entries(place).len(), 1);
    next_run();
    assert_eq!(entries(place), Vec::<PathBuf>::new());
}

#[test]
fn those_of_a_backup_go_at_the_next_backup() {
    let folder = Folder::new();
    folder.import("events", &folder.write("events.csv", events_csv(3)));
    let backups = new_folder(&folder, "backups");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let stuck =
        Running(vitrine().arg("backup").arg(backups.join("first")).args(["--to", &url]).spawn().unwrap());
    let _connection = silent.accept().unwrap();
    check_that_the_next_run_removes_them(&backups, stuck, || {
        succeeded(folder.command("backup backups/second").output().unwrap());
        fs::remove_file(backups.join("second")).unwrap();
    });
}

#[test]
fn those_of_an_import_go_at_the_next_import() {
    let folder = Folder::new();
    let temporary = new_folder(&folder, "temporary");
    folder.write("large.csv", events_csv(2_000));
    folder.write("small.csv", events_csv(3));
    // Nobody reads the import's output, so it blocks on the full pipe.
    let mut command = folder.command("import events large.csv --dry-run");
    let stuck = Running(command.env("TMPDIR", &temporary).stdout(Stdio::piped()).spawn().unwrap());
    eventually("the import's folder", || entries(&temporary).pop());
    check_that_the_next_run_removes_them(&temporary, stuck, || {
        succeeded(folder.command("import events small.csv").env("TMPDIR", &temporary).output().unwrap());
    });
}

#[test]
fn those_of_an_upload_go_when_a_server_starts() {
    let folder = Folder::new();
    let temporary = new_folder(&folder, "temporary");
    let serve = |folder: &Folder| Server::start(folder.command("serve").env("TMPDIR", &temporary)).ready();
    let server = serve(&folder);
    let mut upload = TcpStream::connect(server.admin.address()).unwrap();
    let head =
        "POST /v1/feeds/upload?kind=FEED_KIND_EVENTS HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9000000";
    write!(upload, "{head}\r\n\r\n{}", events_csv(20_000)).unwrap();
    eventually("the upload's file", || {
        contents(&temporary).into_values().flatten().find(|it| !it.is_empty())
    });
    check_that_the_next_run_removes_them(&temporary, server, || drop(serve(&Folder::new())));
}
