//! Putting pinned items at their places in a row or a list.

/// Each pin comes with its column, from 1. One whose column is taken, or lies past the end, gets the next free one, or
/// else the last.
pub fn at_columns<T>(pins: Vec<(u32, T)>, others: Vec<T>) -> Vec<T> {
    if pins.is_empty() {
        return others;
    }
    let mut slots = Vec::from_iter((0..others.len() + pins.len()).map(|_| None));
    for (column, item) in pins {
        let wanted = (column.max(1) as usize - 1).min(slots.len());
        let mut nearest_first = (wanted..slots.len()).chain((0..wanted).rev());
        if let Some(free) = nearest_first.find(|slot| slots[*slot].is_none()) {
            slots[free] = Some(item);
        }
    }
    let mut others = others.into_iter();
    slots.into_iter().filter_map(|slot| slot.or_else(|| others.next())).collect()
}
