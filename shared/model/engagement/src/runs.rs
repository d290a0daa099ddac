//! Reading many sorted lists side by side. Ids are hashes, so the subjects whose ids start with one byte are few
//! enough for the processor's cache.

use foldhash::HashMap;
use vitrine_domain::{CardId, ProductKey, Subject};

/// Values in the order of the first byte of their subjects' ids.
pub type Run<'a, T> = Box<dyn Iterator<Item = (Subject, T)> + 'a>;

/// Yields one sum for each subject of the runs, in a batch for each first byte of an id.
pub fn summed<'a, T, S: Default>(
    runs: impl Iterator<Item = Run<'a, T>>,
    mut add: impl FnMut(&mut S, Subject, T),
) -> impl Iterator<Item = Vec<(Subject, S)>> {
    let mut runs: Vec<_> = runs.map(Iterator::peekable).collect();
    runs.retain_mut(|run| run.peek().is_some());
    let mut sums: HashMap<Subject, S> = HashMap::default();
    (0..=u8::MAX).map(move |first_byte| {
        let is_due = |(subject, _): &(Subject, T)| {
            let (Subject::Product(ProductKey(id)) | Subject::Card(CardId(id))) = subject;
            id.to_be_bytes()[0] == first_byte
        };
        for run in &mut runs {
            while let Some((subject, part)) = run.next_if(is_due) {
                add(sums.entry(subject).or_default(), subject, part);
            }
        }
        sums.drain().collect()
    })
}
