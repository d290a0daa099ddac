//! Experiments and their reports.

use vitrine_domain::engagement::experiment::{Arm, Experiment, RankingSettings};
use vitrine_domain::{Amount, Currency};
use vitrine_engagement::experiments::{ArmResult, CONFIDENCE, Estimate, Interval, Results};
use vitrine_proto::v1 as pb;

use super::timestamp;

pub fn experiment(
    Experiment { id, name, layout, arms, started_at, stopped_at, lists }: Experiment,
) -> pb::Experiment {
    let arm = |Arm { id, weight, layout, unpersonalised, ranking }| {
        let RankingSettings { group_share, collection_row, click_weight, conversion_weight, personal_weight } =
            ranking;
        let ranking = Some(pb::RankingSettings {
            group_share,
            collection_row,
            click_weight,
            conversion_weight,
            personal_weight,
        });
        pb::Arm { id, weight, layout, unpersonalised, ranking }
    };
    let start_time = started_at.map(timestamp);
    let stop_time = stopped_at.map(timestamp);
    pb::Experiment {
        id,
        name,
        layout,
        arms: arms.into_iter().map(arm).collect(),
        start_time,
        stop_time,
        lists,
    }
}

/// Leaves out the experiment's times, which only starting and stopping set.
pub fn read_experiment(pb::Experiment { id, name, layout, arms, lists, .. }: pb::Experiment) -> Experiment {
    let arm = |pb::Arm { id, weight, layout, unpersonalised, ranking }| {
        let pb::RankingSettings {
            group_share,
            collection_row,
            click_weight,
            conversion_weight,
            personal_weight,
        } = ranking.unwrap_or_default();
        let ranking =
            RankingSettings { group_share, collection_row, click_weight, conversion_weight, personal_weight };
        Arm { id, weight, layout, unpersonalised, ranking }
    };
    Experiment { id, name, layout, arms: arms.into_iter().map(arm).collect(), lists, ..Experiment::default() }
}

pub fn report(
    definition: Experiment,
    results: &Results,
    currency: Option<Currency>,
) -> pb::GetExperimentReportResponse {
    let to_minor_units = Amount::ONE.minor_units(currency) as f64 / Amount::ONE.0 as f64;
    let arm = |(index, (arm, result)): (usize, (&Arm, &ArmResult))| {
        let metric = |estimate, scale| Some(metric(estimate, scale, index == 0));
        pb::ArmReport {
            id: arm.id.clone(),
            shoppers: result.shoppers as u32,
            expected_share: result.expected_share,
            click_through: metric(result.click_through, 1.0),
            conversion: metric(result.conversion, 1.0),
            revenue_per_shopper: metric(result.revenue, to_minor_units),
        }
    };
    let warning = |index: usize| {
        let all: i64 = results.arms.iter().map(|arm| arm.shoppers).sum();
        let ArmResult { shoppers, expected_share, .. } = results.arms[index];
        format!(
            "The arm {} has {:.1}% of the shoppers instead of {:.1}%, so the results cannot be trusted: \
             check that every arm's pages send impressions, and that no cache shares them",
            definition.arms[index].id,
            100.0 * shoppers as f64 / all as f64,
            100.0 * expected_share
        )
    };
    pb::GetExperimentReportResponse {
        arms: definition.arms.iter().zip(&results.arms).enumerate().map(arm).collect(),
        split_warning: results.off_split.map(warning).unwrap_or_default(),
        confidence: CONFIDENCE,
        currency: currency.map_or("", Currency::code).into(),
        experiment: Some(experiment(definition)),
    }
}

fn metric(estimate: Estimate, scale: f64, is_control: bool) -> pb::ArmMetric {
    let scaled =
        |scale: f64| move |Interval { low, high }| pb::Interval { low: low * scale, high: high * scale };
    let finding = match estimate.lift_interval {
        _ if is_control => pb::Finding::Unspecified,
        None => pb::Finding::TooEarly,
        Some(lift) if lift.low > 0.0 => pb::Finding::Better,
        Some(lift) if lift.high < 0.0 => pb::Finding::Worse,
        Some(_) => pb::Finding::Undecided,
    };
    pb::ArmMetric {
        value: estimate.value * scale,
        interval: estimate.interval.map(scaled(scale)),
        lift: estimate.lift,
        lift_interval: estimate.lift_interval.map(scaled(1.0)),
        finding: finding.into(),
    }
}
