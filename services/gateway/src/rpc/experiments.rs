//! Starting, stopping and reading experiments.

use vitrine_domain::engagement::experiment::Experiment;
use vitrine_domain::merchandising::{Merchandising, Named, find, index_of, unknown};
use vitrine_domain::{Error, ErrorKind, Result, Time};
use vitrine_engagement::experiments::results;
use vitrine_proto::v1 as pb;

use super::merchandising::revise;
use crate::call::{Call, ask};
use crate::convert::experiments;

pub async fn start(call: Call, request: pb::StartExperimentRequest) -> Result<pb::StartExperimentResponse> {
    let shop = call.shop(&request.shop)?;
    if !call.directory().find(&shop).await?.record_engagement {
        return Err(refused("the shop has record_engagement off, so nothing would be measured"));
    }
    let start = |document: &mut Merchandising| {
        if let Some(running) = document.running_experiment() {
            return Err(refused(format!("{} is running, and a shop runs one at a time", running.mention())));
        }
        let experiment = named(document, &request.id)?;
        if experiment.started_at.replace(Time::now()).is_some() {
            return Err(refused("it has run before, and each experiment runs once"));
        }
        Ok(())
    };
    Ok(pb::StartExperimentResponse {
        revision: revise(&call, &shop, "Started the experiment", None, start).await?.number,
    })
}

pub async fn stop(call: Call, request: pb::StopExperimentRequest) -> Result<pb::StopExperimentResponse> {
    let shop = call.shop(&request.shop)?;
    let stop = |document: &mut Merchandising| {
        let experiment = named(document, &request.id)?;
        if !experiment.is_running() {
            return Err(refused("it is not running"));
        }
        experiment.stopped_at = Some(Time::now());
        Ok(())
    };
    Ok(pb::StopExperimentResponse {
        revision: revise(&call, &shop, "Stopped the experiment", None, stop).await?.number,
    })
}

pub async fn report(
    call: Call,
    request: pb::GetExperimentReportRequest,
) -> Result<pb::GetExperimentReportResponse> {
    let shop = call.shop(&request.shop)?;
    let id = request.id.clone();
    let found = call.directory().find_in_history(&shop, move |it| find(&it.experiments, &id).cloned());
    let experiment = found.await?.ok_or_else(|| unknown::<Experiment>(&request.id))?;
    let totals = ask!(call, ranking.arm_totals(&shop, experiment.started_at.unwrap_or_default())).await?;
    let results = results(&Vec::from_iter(experiment.weights()), &totals.arms);
    Ok(experiments::report(experiment, &results, totals.currency))
}

fn named<'a>(document: &'a mut Merchandising, id: &str) -> Result<&'a mut Experiment> {
    let index = index_of(&document.experiments, id).ok_or_else(|| unknown::<Experiment>(id))?;
    Ok(&mut document.experiments[index])
}

fn refused(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::FailedPrecondition, why)
}
