//! An archive that `tests/formats/complete/make` made, and the answers that its release gave.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use super::unpack;
use crate::collector::site::Site;
use crate::harness::{Folder, Server};

/// The headers that a call may have.
const HEADERS: [&str; 3] = ["authorization", "x-shopify-topic", "x-shopify-hmac-sha256"];

#[derive(Deserialize)]
struct Answers {
    reads: Vec<Call>,
    /// The outcome of these calls depends on stored data that no read shows.
    writes: Vec<Call>,
    reads_after_writes: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    method: String,
    path: String,
    body: Option<String>,
    headers: BTreeMap<String, String>,
    #[serde(default)]
    storefront: bool,
    status: u16,
    answer: Value,
}

pub struct Release {
    pub settings: String,
    pub authorization: String,
    answers: Answers,
    /// The site has no pages, so what was collected and polled can only come from the stored data.
    _site: Site,
}

impl Release {
    /// Unpacks an archive. `answers` names the file in it that has the release's answers.
    pub fn unpack(archive: &str, answers: &str, folder: &Folder) -> Self {
        unpack(archive, folder);
        let read = |name| fs::read_to_string(folder.path(name)).unwrap();
        let site = Site::start();
        Self {
            settings: read("settings.toml").replace("{site}", &site.host),
            authorization: format!("Bearer {}", read("key")),
            answers: serde_json::from_str(&read(answers)).unwrap(),
            _site: site,
        }
    }

    /// Stops expecting a field in the answers to the reads whose path has `named` in it.
    pub fn leave_out(&mut self, named: &str, parent: &str, field: &str) {
        let Answers { reads, reads_after_writes, .. } = &mut self.answers;
        let calls = reads.iter_mut().chain(reads_after_writes).filter(|call| call.path.contains(named));
        let removed =
            calls.filter_map(|call| call.answer.pointer_mut(parent)?.as_object_mut()?.remove(field));
        assert_ne!(removed.count(), 0, "no answer for {named} has {field}");
    }

    pub fn check_reads(&self, server: &Server) {
        self.check(server, &self.answers.reads);
    }

    pub fn check_writes(&self, server: &Server) {
        self.check(server, &self.answers.writes);
    }

    pub fn check_reads_after_writes(&self, server: &Server) {
        self.check(server, &self.answers.reads_after_writes);
    }

    pub fn await_pages(&self, server: &Server) {
        server.admin.with("authorization", &self.authorization).post("/v1/pages/await", json!({}));
    }

    fn check(&self, server: &Server, calls: &[Call]) {
        assert!(!calls.is_empty());
        let mut found = Vec::new();
        for call in calls {
            let (status, answer) = self.send(server, call);
            let expected = json!({ "status": call.status, "answer": call.answer });
            let actual = json!({ "status": status, "answer": answer });
            differences(&format!("{} {} ", call.method, call.path), &expected, &actual, &mut found);
        }
        assert!(found.is_empty(), "{} differences:\n{:.6000}", found.len(), found.join("\n"));
    }

    fn send(&self, server: &Server, call: &Call) -> (u16, Value) {
        let mut listener = if call.storefront { &server.storefront } else { &server.admin }.clone();
        for (name, value) in &call.headers {
            listener = listener.with(HEADERS.iter().find(|known| *known == name).unwrap(), value);
        }
        if listener.headers.is_empty() {
            listener = listener.with("authorization", &self.authorization);
        }
        listener.send_bytes(&call.method, &call.path, call.body.as_deref().map(str::as_bytes))
    }
}

/// Compares only the expected fields. The others depend on the date, or have been added since the release.
fn differences(place: &str, expected: &Value, actual: &Value, found: &mut Vec<String>) {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            // The release gave a margin of 0 where no cost was known, which the changelog has as an upgrade step.
            let has_no_cost = expected["costedRevenue"] == "0" && expected["margin"] == "0";
            for (name, field) in fields.iter().filter(|(name, _)| !(has_no_cost && *name == "margin")) {
                differences(&format!("{place}/{name}"), field, &actual[name], found);
            }
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            for (index, element) in expected.iter().enumerate() {
                differences(&format!("{place}/{index}"), element, &actual[index], found);
            }
        }
        _ if expected == actual => {}
        _ => found.push(format!("{place}: {:.300} became {:.300}", expected.to_string(), actual.to_string())),
    }
}
