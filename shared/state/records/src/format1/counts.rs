//! Ranking's snapshot.

use std::time::Duration;

use serde::Deserialize;

use super::{Format1, Input, bytes, fields, hash, list, present, take};
use crate::{Result, pb};

const PRODUCTS_PER_PART: usize = 1_000;
/// Format 1 held packed sums and the model just as the first version of each does.
const FIRST_VERSION: u8 = 1;
/// Format 1 kept the time of the latest order with a key, and left the others out for this long after it.
const KEYED_FOR_MILLIS: i64 = 7 * 86_400_000;

type Take<'a> = &'a mut dyn FnMut(pb::CountsPart) -> Result<()>;

fields! {
    ProductCounts { key = hash, series = present, returns = present, viewed_next = present, bought_with = present }
    Rate { hits, trials }
    ExperimentSums { experiment, arms }
    DayCounters { day, all = present, listings = listings, unverified_subjects, listing_counters }
    ListingCounters { context = present, table = present }
    ContextName { key = present, name = present }
    CounterTable {
        shown = packed_sums::<(), ([u32; 6], [u32; 6], u64)>,
        viewed = packed_sums::<(), [u32; 2]>,
        sold = packed_sums::<(), [i64; 5]>,
    }
    Slice { start, amounts = packed_sums::<(Measure, bool), i64>, trusted_checkouts, untrusted_checkouts }
    EngagementClock { now, trusted_sale_at, unpacked_increments }
    EngagementSettings {
        slide = millis, short_window = millis, long_window = millis, short_coefficient, long_coefficient,
        clip_below, clip_above, enough_orders,
    }
}

pub fn read_counts(input: Input, emit: Take) -> Result<()> {
    let mut end = pb::CountsEnd {
        position: present(input)?,
        counted: present(input)?,
        deletions: Format1::read(input)?,
        ..Default::default()
    };
    for _ in 0..take::<usize>(input)? {
        emit(pb::CountsPart { shop: present(input)?, ..Default::default() })?;
        read_products(input, emit)?;
        read_engagement(input, emit)?;
        read_totals(input, emit)?;
    }
    end.engagement = present(input)?;
    emit(pb::CountsPart { end: Some(end), ..Default::default() })
}

fn read_products(input: Input, emit: Take) -> Result<()> {
    let count = take::<usize>(input)?;
    for start in (0..count).step_by(PRODUCTS_PER_PART) {
        let numbers = start..count.min(start + PRODUCTS_PER_PART);
        let products = numbers.map(|_| Format1::read(input)).collect::<Result<_>>()?;
        emit(pb::CountsPart { products, ..Default::default() })?;
    }
    Ok(())
}

fn read_engagement(input: Input, emit: Take) -> Result<()> {
    let mut emit = |part| emit(pb::CountsPart { engagement: Some(part), ..Default::default() });
    for _ in 0..take::<usize>(input)? {
        emit(pb::EngagementPart { day: present(input)?, ..Default::default() })?;
    }
    emit(pb::EngagementPart { names: Format1::read(input)?, ..Default::default() })?;
    for _ in 0..take::<usize>(input)? {
        emit(pb::EngagementPart { window: present(input)?, ..Default::default() })?;
    }
    for _ in 0..take::<usize>(input)? {
        emit(pb::EngagementPart { month: present(input)?, ..Default::default() })?;
    }
    emit(pb::EngagementPart { clock: present(input)?, ..Default::default() })
}

fn read_totals(input: Input, emit: Take) -> Result<()> {
    let mut totals = pb::ShopTotals {
        experiments: Format1::read(input)?,
        revisits: present(input)?,
        reorders: present(input)?,
        now: take(input)?,
        facts: take(input)?,
        ..Default::default()
    };
    let model = [&[FIRST_VERSION], span::<Model>(input)?].concat();
    let keyed_period = |latest: i64| pb::KeyedPeriod { after: latest, until: latest + KEYED_FOR_MILLIS };
    totals.keyed_periods.extend(take::<Option<i64>>(input)?.map(keyed_period));
    totals.epoch = take(input)?;
    emit(pb::CountsPart { model, totals: Some(totals), ..Default::default() })
}

impl Format1 for pb::Series {
    fn read(input: Input) -> Result<Self> {
        let (keys, shoppers) = take::<Vec<(u32, u32)>>(input)?.into_iter().unzip();
        Ok(Self { keys, shoppers })
    }
}

impl Format1 for pb::Related {
    fn read(input: Input) -> Result<Self> {
        let (products, weights) = take::<Vec<(u32, f32)>>(input)?.into_iter().unzip();
        Ok(Self { products, weights })
    }
}

/// Reads a day's listings. Format 1 grouped them by their kind, which each key repeats.
fn listings(input: Input) -> Result<Vec<pb::ListingCounters>> {
    let of_one_kind = |input: Input| take::<u32>(input).and_then(|_| Vec::<pb::ListingCounters>::read(input));
    Ok(list(of_one_kind)(input)?.into_iter().flatten().collect())
}

fn packed_sums<Column: for<'a> Deserialize<'a>, Sum: for<'a> Deserialize<'a>>(
    input: Input,
) -> Result<Option<pb::PackedSums>> {
    let pending = span::<Vec<([u8; 8], bool, Column, Sum)>>(input)?.into();
    Ok(Some(pb::PackedSums {
        version: FIRST_VERSION.into(),
        pending,
        ids: bytes(input)?,
        values: bytes(input)?,
    }))
}

fn millis(input: Input) -> Result<u64> {
    take::<humantime_serde::Serde<Duration>>(input).map(|duration| duration.as_millis() as u64)
}

/// Takes the bytes of a `T`.
fn span<'b, T: Deserialize<'b>>(input: Input<'_, 'b>) -> Result<&'b [u8]> {
    let start = *input;
    take::<T>(input).map(|_| &start[..start.len() - input.len()])
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only passed over")]
enum Measure {
    Impressions(u8),
    Clicks(u8),
    Views,
    Adds,
    Orders,
    Units,
    Revenue,
    Margin,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only passed over")]
struct Model {
    trees: Vec<Tree>,
    lists: Vec<[u32; 2]>,
    neighbours: Vec<([u8; 4], u16)>,
    trained_at: i64,
    facts: u64,
    products: u32,
}

type Tree = ([(u8, i16); 6], [[i8; 32]; 2]);
