//! The sums of each experiment's arms.

use std::collections::BTreeMap;

use vitrine_domain::engagement::experiment::{Assignment, Sums};
use vitrine_domain::{Result, Time};
use vitrine_records::{Convert, pb};

/// A shop keeps the sums of this many of its latest experiments.
const MAX_EXPERIMENTS: usize = 1_000;

/// The sums by the experiment's start time, and then by arm.
#[derive(Default)]
pub struct Experiments(BTreeMap<Time, Vec<Sums>>);

impl Convert<Vec<pb::ExperimentSums>> for Experiments {
    fn to_proto(&self) -> Vec<pb::ExperimentSums> {
        self.0
            .iter()
            .map(|(start, arms)| pb::ExperimentSums { experiment: start.0, arms: arms.to_proto() })
            .collect()
    }

    fn from_proto(protos: Vec<pb::ExperimentSums>) -> Result<Self> {
        let read = |proto: pb::ExperimentSums| Ok((Time(proto.experiment), Convert::from_proto(proto.arms)?));
        protos.into_iter().map(read).collect::<Result<_>>().map(Self)
    }
}

impl Experiments {
    pub fn arms(&self, experiment: Time) -> Option<&Vec<Sums>> {
        self.0.get(&experiment)
    }

    pub fn add(&mut self, differences: &[(Assignment, Sums)]) {
        for (Assignment { experiment, arm }, difference) in differences {
            let arms = self.0.entry(*experiment).or_default();
            let arm = usize::from(*arm);
            arms.resize(arms.len().max(arm + 1), Sums::default());
            arms[arm] = arms[arm].plus(*difference);
            if self.0.len() > MAX_EXPERIMENTS {
                self.0.pop_first();
            }
        }
    }
}
