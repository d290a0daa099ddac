//! Feeds from the OpenSSH server of `.ci/services/sshd`.

use std::path::PathBuf;

use vitrine_testing::needs;

use super::{NOTHING, command, last_messages, run, serve, write_aged};
use crate::harness::{Folder, catalog_csv};

const IMPORTED: &str = "Imported 1 file: 30 rows stored, 0 skipped.";
const PASSPHRASE: &str = "password = 'only-for-tests'\n";

/// A folder on the server, which holds one catalogue of 30 products.
struct Remote {
    sshd: PathBuf,
    path: PathBuf,
}

impl Remote {
    fn new(folder: &Folder) -> Self {
        let path = folder.path("my feeds");
        write_aged(&path.join("a.csv"), &catalog_csv(30), 9);
        write_aged(&path.join("a.csv.done"), &catalog_csv(99), 9);
        std::fs::create_dir(path.join("old.csv")).unwrap();
        Self { sshd: std::env::var("VITRINE_TEST_SSHD").unwrap().into(), path }
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.sshd.join(name)).unwrap().trim().to_owned()
    }

    fn host(&self) -> String {
        format!("127.0.0.1:{}", self.read("port"))
    }

    fn listed_host(&self) -> String {
        format!("shops.default.fetch.hosts = ['{}']\n", self.host())
    }

    fn feed(&self, name: &str, host_key: &str, private_key: &str) -> String {
        format!(
            "[feeds.default.{name}]\nkind = 'catalog'\nsource = 'sftp://{}{}'\nfiles = '*.csv*'\n\
             username = '{}'\nprivate_key = {{ file = {:?} }}\nhost_key = '{}'\n",
            self.host(),
            self.path.display(),
            self.read("user"),
            self.sshd.join(private_key),
            self.read(host_key)
        )
    }
}

#[needs("VITRINE_TEST_SSHD")]
#[test]
fn files_are_taken_only_from_the_server_that_has_the_host_key() {
    let folder = Folder::new();
    let remote = Remote::new(&folder);
    let settings = [
        remote.listed_host(),
        remote.feed("a", "ed25519.pub", "client"),
        remote.feed("b", "ecdsa.pub", "client"),
        remote.feed("c", "rsa.pub", "client"),
        remote.feed("d-wrong-host-key", "client.pub", "client"),
    ];
    let server = serve(command(&folder, &settings.concat()));
    let messages = last_messages(&server);
    assert_eq!(messages[..3], [IMPORTED; 3]);
    assert!(messages[3].contains("another key than host_key"), "{messages:?}");

    drop(server);
    let unlisted = serve(command(&folder, &settings[1]));
    assert!(last_messages(&unlisted)[0].contains("not among the shop's fetch.hosts"));
}

#[needs("VITRINE_TEST_SSHD")]
#[test]
fn each_kind_of_private_key_logs_in_with_its_passphrase() {
    let folder = Folder::new();
    let remote = Remote::new(&folder);
    let settings = [
        remote.listed_host(),
        remote.feed("a", "ed25519.pub", "locked-ed25519") + PASSPHRASE,
        remote.feed("b", "ed25519.pub", "locked-ecdsa") + PASSPHRASE,
        remote.feed("c", "ed25519.pub", "locked-rsa") + PASSPHRASE,
        remote.feed("d-wrong-passphrase", "ed25519.pub", "locked-ed25519") + "password = 'mistyped'\n",
        remote.feed("e-unknown-key", "ed25519.pub", "ecdsa"),
    ];
    let messages = last_messages(&serve(command(&folder, &settings.concat())));
    assert_eq!(messages[..3], [IMPORTED; 3]);
    assert!(messages[3].contains("password does not open it"), "{messages:?}");
    assert!(messages[4].contains("refused the username"), "{messages:?}");
}

#[needs("VITRINE_TEST_SSHD")]
#[test]
fn new_files_are_fetched_whole_and_only_up_to_max_bytes() {
    let folder = Folder::new();
    let remote = Remote::new(&folder);
    let settings = [
        remote.listed_host(),
        remote.feed("a", "ed25519.pub", "client"),
        remote.feed("small", "ed25519.pub", "client") + "max_bytes = 100_000\n",
    ];
    let server = serve(command(&folder, &settings.concat()));
    assert_eq!(last_messages(&server), [IMPORTED; 2]);
    assert_eq!(run(&server, "a"), NOTHING);

    // This file takes several reads. It is a link, whose target's size a listing does not give.
    let wide: String = (0..1_500).map(|n| format!("w{n},{}\n", "wide ".repeat(300))).collect();
    write_aged(&folder.path("wide"), &format!("id,title\n{wide}"), 5);
    std::os::unix::fs::symlink(folder.path("wide"), remote.path.join("b.csv")).unwrap();
    std::os::unix::fs::symlink(folder.path("gone"), remote.path.join("c.csv")).unwrap();
    assert_eq!(run(&server, "a"), "Imported 1 file: 1500 rows stored, 0 skipped.");
    let refusal = run(&server, "small");
    assert!(refusal.contains("larger than max_bytes"), "{refusal}");
}
