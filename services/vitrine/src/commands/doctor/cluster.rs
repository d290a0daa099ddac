//! Checks Kafka, Aerospike and each replica of each role.

use std::time::SystemTime;

use vitrine_domain::{ShopId, ShopperKey};
use vitrine_log::KafkaLog;
use vitrine_mesh::{Probe, Tls};
use vitrine_runtime::Tasks;

use super::clock::Clocks;
use super::report::Report;
use crate::cluster;
use crate::config::Config;
use crate::mesh::Role;

pub async fn check(config: &Config, report: &mut Report, clocks: &mut Clocks) {
    if let Some(kafka) = &config.kafka {
        let fix = "Check [kafka], the network to each broker's advertised address, and the topics against docs/mesh.md.";
        match report.attempt("kafka", fix, async { Ok(KafkaLog::inspect(kafka).await?) }).await {
            Some(missing) if missing.is_empty() => report.pass("kafka", "every topic is as Vitrine needs it"),
            Some(missing) => report.warn(
                "kafka",
                format_args!("there is no topic {}", missing.join(", ")),
                "The first role to start creates them. If one has run before, check kafka.topic_prefix.",
            ),
            None => {}
        }
    }
    if let Some(aerospike) = &config.aerospike {
        let read = async {
            let profiles = cluster::aerospike_profiles(aerospike).await?;
            profiles.load(&ShopId::default(), &[ShopperKey([0; 16])]).await?;
            Ok(format!("the namespace {} can be read", aerospike.namespace))
        };
        report.check("aerospike", "Check [aerospike], and that the servers have its namespace.", read).await;
    }
    let load = async { Ok(Tls::load(&Tasks::default(), config.mesh.tls.as_ref())?) };
    let Some(tls) =
        report.attempt("peers", "Correct [mesh.tls], or let this user read its files.", load).await
    else {
        return;
    };
    for (role, names) in &config.mesh.peers {
        for name in names {
            check_peer(*role, name, &tls, report, clocks).await;
        }
    }
}

async fn check_peer(role: Role, name: &str, tls: &Tls, report: &mut Report, clocks: &mut Clocks) {
    let role = role.name();
    let asked = SystemTime::now();
    let fix = format!(
        "Correct {name} in mesh.peers.{role}. In Kubernetes a Service has no address until it has a pod."
    );
    let probes = report.attempt(role, &fix, async { Ok(vitrine_mesh::probe(role, name, tls).await?) }).await;
    for Probe { address, outcome } in probes.unwrap_or_default() {
        match outcome {
            Ok(date) => {
                report.pass(role, format_args!("{address} serves"));
                clocks.note(address, asked, date.as_deref());
            }
            Err(error) => report.fail(
                role,
                format_args!("{address} does not serve this role: {error}"),
                "Read its /readyz and its log. Its certificate must come from mesh.tls.ca, and name its host in mesh.peers.",
            ),
        }
    }
}
