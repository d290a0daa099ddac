//! Which arm of an experiment a request is in, and which layout it gets.

use vitrine_domain::engagement::experiment::{Arm, Assignment, Experiment};
use vitrine_domain::merchandising::{Layout, Moment, ResolvedDocument};
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::list::ListKind;

pub struct Choice<'a> {
    /// Only a home page has one.
    pub layout: Option<&'a Layout>,
    pub arm: Option<(&'a Experiment, &'a Arm)>,
    pub assignment: Option<Assignment>,
}

impl<'a> Choice<'a> {
    /// `stored` is the arm in the shopper's profile. A preview can give the indices of an experiment and of its `arm`.
    pub fn new(
        resolved: &'a ResolvedDocument,
        request: &PageRequest,
        stored: Option<Assignment>,
        moment: Moment,
        arm: Option<(usize, usize)>,
    ) -> Self {
        let document = &resolved.document;
        let running =
            document.running_experiment().filter(|it| it.covers(request.list.kind, &request.layout));
        let assignment = running
            .zip(request.bucketing_key)
            .and_then(|(it, bucketing_key)| it.assign(bucketing_key, stored));
        let own = running.zip(assignment).map(|(experiment, it)| (experiment, usize::from(it.arm)));
        let arm = arm.map(|(experiment, arm)| (&document.experiments[experiment], arm)).or(own);
        let arm = arm.and_then(|(experiment, arm)| Some((experiment, experiment.arms.get(arm)?)));
        let of_arm = arm.and_then(|(_, arm)| resolved.layout_with_id(&arm.layout));
        let may_show =
            |layout: &&Layout| (request.for_staff && request.preview) || resolved.is_live(layout, moment);
        let layout = of_arm.or_else(|| resolved.layout(&request.layout, moment).filter(may_show));
        Self { layout: layout.filter(|_| request.list.kind == ListKind::Home), arm, assignment }
    }
}
