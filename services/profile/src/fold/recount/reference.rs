//! The documented rules, worked out by looking through all the events each time.

use vitrine_domain::Amount;
use vitrine_domain::engagement::Sold;
use vitrine_domain::shopper::event::EventKind::{self, *};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::time::DAY;
use vitrine_engagement::Counter;

use super::events::{Item, cost, day, list_price};
use super::*;

/// One thing that counts.
pub struct Entry {
    event: RawEvent,
    kind: EventKind,
    item: Item,
    context: Option<Context>,
    affects_ranking: bool,
    sold: Sold,
    capped: Sold,
}

pub fn entries(arrivals: &[RawEvent]) -> Vec<Entry> {
    let mut seen = HashSet::default();
    let events: Vec<&RawEvent> = arrivals.iter().filter(|event| seen.insert(event.id)).collect();
    let mut entries: Vec<Entry> = Vec::new();
    for event in events {
        let implied = (event.kind == View && event.showing.is_some()).then_some(Click);
        for (kind, item) in implied
            .into_iter()
            .chain([event.kind])
            .flat_map(|kind| event.items.iter().map(move |item| (kind, *item)))
        {
            enter(&mut entries, event, kind, item);
        }
    }
    entries.iter_mut().filter(|entry| entry.kind == Purchase).for_each(settle);
    entries
}

fn enter(entries: &mut Vec<Entry>, event: &RawEvent, kind: EventKind, item: Item) {
    let is_own = |entry: &Entry| (entry.event.shopper, entry.item.subject) == (event.shopper, item.subject);
    let own: Vec<&Entry> = entries.iter().filter(|entry| is_own(entry)).collect();
    let mut same = own.iter().filter(|entry| entry.kind == kind).map(|entry| &entry.event);
    if kind.is_exposure()
        && event.showing.is_some()
        && same.clone().any(|other| other.showing == event.showing)
    {
        return;
    }
    let is_backdated = event.origin == Origin::Public && END.since(event.time) > HOUR;
    let clock = |event: &RawEvent| {
        day(if kind.is_exposure() && event.origin == Origin::Public { END } else { event.time })
    };
    let affects_ranking =
        !same.any(|other| clock(other) == clock(event) || (is_backdated && !kind.is_exposure()));
    let context =
        if kind == Purchase { credit(&own, event.time) } else { event.showing.clone().map(|it| it.context) };
    entries.push(Entry {
        event: event.clone(),
        kind,
        item,
        context,
        affects_ranking,
        sold: Sold::default(),
        capped: Sold::default(),
    });
}

/// The latest add from a listing that has arrived, and that no order has used up.
fn credit(own: &[&Entry], ordered: Time) -> Option<Context> {
    let mut note: Option<&Entry> = None;
    for entry in own
        .iter()
        .filter(|entry| entry.kind == Purchase || (entry.kind == AddToCart && entry.context.is_some()))
    {
        if note.is_none_or(|note| note.event.time <= entry.event.time) {
            note = Some(*entry).filter(|entry| entry.kind == AddToCart);
        }
    }
    note.filter(|note| note.event.time <= ordered && ordered <= note.event.time + DAY)?.context.clone()
}

fn settle(sale: &mut Entry) {
    let product = sale.item.product();
    let units = i64::from(sale.item.quantity).min(if sale.event.origin.is_trusted() { i64::MAX } else { 10 });
    let revenue = units * sale.item.price.unwrap_or(list_price(product));
    let line = |units: i64, revenue: i64| Sold {
        orders: 1,
        units,
        revenue: Amount(revenue),
        costed_revenue: Amount(cost(product).map_or(0, |_| revenue)),
        margin: Amount(cost(product).map_or(0, |cost| revenue - cost * units)),
    };
    let ranked = units.min(10);
    sale.sold = line(units, revenue);
    sale.capped = line(ranked, (revenue * ranked / units).min(3 * list_price(product) * ranked));
}

fn now(entries: &[Entry]) -> Time {
    entries.iter().map(|entry| entry.event.time).max().unwrap()
}

pub fn counters(
    entries: &[Entry],
    context: &Context,
    from: Option<Day>,
    to: Option<Day>,
) -> BTreeMap<Subject, Counter> {
    let today = day(now(entries));
    let days =
        from.unwrap_or(Day(if *context == Context::All { 0 } else { today.0 - 89 }))..=to.unwrap_or(today);
    let mut counters: BTreeMap<Subject, Counter> = BTreeMap::new();
    for entry in entries.iter().filter(|entry| days.contains(&day(entry.event.time))) {
        if *context != Context::All && entry.context.as_ref() != Some(context) {
            continue;
        }
        let counter = counters.entry(entry.item.subject).or_default();
        let position = entry.item.position;
        let band = [1..=4, 5..=12, 13..=24, 25..=48, 49..=u32::MAX, 0..=0]
            .iter()
            .position(|band| band.contains(&position))
            .unwrap();
        counter.impressions[band] += u64::from(entry.kind == Impression);
        counter.position_sum += u64::from(entry.kind == Impression) * u64::from(position);
        counter.clicks[band] += u64::from(entry.kind == Click);
        counter.views += u64::from(entry.kind == View);
        counter.adds += u64::from(entry.kind == AddToCart);
        counter.sold = counter.sold.plus(entry.sold);
        counter.unconfirmed_revenue.0 +=
            if entry.event.origin.is_trusted() { 0 } else { entry.sold.revenue.0 };
    }
    counters.retain(|_, counter| *counter != Counter::default());
    counters
}

/// Returns the entries that rankings use, in the window of `length` that ends with the current `step`.
fn window(entries: &[Entry], step: Duration, length: Duration) -> Vec<&Entry> {
    let now = now(entries);
    let step = step.as_millis() as i64;
    let start = Time((now.0 / step + 1) * step) - length;
    let is_trusted_sale = |entry: &Entry| entry.kind == Purchase && entry.event.origin == Origin::Trusted;
    let trusting =
        entries.iter().any(|entry| is_trusted_sale(entry) && now.since(entry.event.time) < days(7));
    let gives_way =
        |entry: &Entry| trusting && entry.kind == Purchase && entry.event.origin == Origin::Public;
    entries.iter().filter(|entry| entry.event.time >= start && !gives_way(entry)).collect()
}

pub fn recent_orders(entries: &[Entry]) -> i64 {
    let net_lines = window(entries, DAY, days(30)).into_iter().filter(|entry| entry.sold.orders > 0);
    net_lines.map(|entry| entry.event.order).collect::<HashSet<_>>().len() as i64
}

fn total(window: &[&Entry], subject: Subject, amount: impl Fn(&Entry) -> i64) -> f64 {
    let of_its_list = |entry: &Entry| {
        !entry.kind.is_exposure()
            && matches!(subject, Subject::Card(card) if entry.context == Some(Context::Card(card)))
    };
    let own = window
        .iter()
        .filter(|entry| entry.affects_ranking && (entry.item.subject == subject || of_its_list(entry)));
    own.map(|entry| amount(entry) as f64).sum()
}

fn times(entry: &Entry, kind: EventKind) -> i64 {
    if kind == Purchase { entry.capped.orders } else { (entry.kind == kind).into() }
}

/// Each subject's value of a metric, and that of a subject without activity.
fn values(
    entries: &[Entry],
    subjects: &[Subject],
    metric: Metric,
    step: Duration,
    length: Duration,
) -> (Vec<f64>, f64) {
    let whole = window(entries, step, length);
    let newer = window(entries, step, length / 2);
    let each = |window: &[&Entry], amount: &dyn Fn(&Entry) -> i64| -> Vec<f64> {
        subjects.iter().map(|subject| total(window, *subject, amount)).collect()
    };
    let rate = |hit, trial| {
        let hits = each(&whole, &|entry| times(entry, hit));
        let trials = each(&whole, &|entry| times(entry, trial));
        let trials: Vec<f64> = trials.iter().zip(&hits).map(|(trials, hits)| trials.max(*hits)).collect();
        let average = hits.iter().sum::<f64>() / trials.iter().sum::<f64>().max(1.0);
        (hits.iter().zip(trials).map(|(hits, trials)| (hits + 5.0) / (trials * average + 5.0)).collect(), 1.0)
    };
    let activity =
        |entry: &Entry| times(entry, View) + 2 * times(entry, AddToCart) + 3 * times(entry, Purchase);
    match metric {
        Metric::Conversion => rate(Purchase, View),
        Metric::AddToCartRate => rate(AddToCart, View),
        Metric::ClickThrough => rate(Click, Impression),
        Metric::Revenue => (each(&whole, &|entry| entry.capped.revenue.0), 0.0),
        Metric::Margin => (each(&whole, &|entry| entry.capped.margin.0), 0.0),
        Metric::Units => (each(&whole, &|entry| entry.capped.units), 0.0),
        Metric::Trend => {
            let halves = each(&whole, &activity).into_iter().zip(each(&newer, &activity));
            (halves.map(|(all, newer)| (newer + 5.0) / (all - newer + 5.0)).collect(), 1.0)
        }
    }
}

pub fn scores(entries: &[Entry], subjects: &[Subject], settings: &Settings) -> Vec<[f64; Metric::COUNT]> {
    let mut scores = vec![[0.0; Metric::COUNT]; subjects.len()];
    for (length, coefficient) in [
        (settings.short_window, settings.short_coefficient),
        (settings.long_window, settings.long_coefficient),
    ] {
        for metric in Metric::ALL {
            let (values, idle) = values(entries, subjects, metric, settings.slide, length);
            let mut sorted: Vec<f64> = values.iter().copied().filter(|value| *value != idle).collect();
            sorted.sort_by(f64::total_cmp);
            let percentile = |percent: f64| {
                let reaches =
                    |(count, _): &(usize, &f64)| 100.0 * *count as f64 >= percent * sorted.len() as f64;
                (1..).zip(&sorted).find(reaches).map_or(idle, |(_, value)| *value)
            };
            let low = percentile(settings.clip_below).min(idle);
            let high = percentile(settings.clip_above).max(idle);
            for (score, value) in scores.iter_mut().zip(values).filter(|_| high > low) {
                score[metric as usize] +=
                    f64::from(coefficient) * ((value - low) / (high - low)).clamp(0.0, 1.0);
            }
        }
    }
    scores
}
