//! Whole experiments, read every day for a month.

use rand::distr::{Bernoulli, Distribution};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vitrine_domain::Amount;
use vitrine_domain::engagement::experiment::Outcome;

use super::*;

const DAYS: usize = 30;
const VISITS_A_DAY: usize = 400;
/// The shares of visits that are by a returning shopper, that have a click, and that have an order.
const RETURNS: f64 = 0.3;
const CLICKS: f64 = 0.2;
const ORDERS: f64 = 0.05;

/// The sums at the end of each day. The second arm's visits click and buy `gain` more often.
fn run(seed: u64, weights: [u32; 2], gain: f64) -> Vec<[Sums; 2]> {
    // In a debug build, the default generator would take most of the time.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let chance = |share| Bernoulli::new(share).unwrap();
    let returns = chance(RETURNS);
    let second_arm = chance(f64::from(weights[1]) / f64::from(weights[0] + weights[1]));
    let [clicks, orders] = [CLICKS, ORDERS].map(|usual| [usual, usual * (1.0 + gain)].map(chance));
    let mut shoppers = Vec::<(usize, Outcome)>::new();
    let mut sums = [Sums::default(); 2];
    let day = |_| {
        for _ in 0..VISITS_A_DAY {
            let mut place = shoppers.len();
            if place > 0 && returns.sample(&mut random) {
                place = random.random_range(0..place);
            } else {
                let arm = usize::from(second_arm.sample(&mut random));
                shoppers.push((arm, Outcome::default()));
                sums[arm].shoppers += 1;
            }
            let (arm, outcome) = &mut shoppers[place];
            let before = *outcome;
            outcome.clicked |= clicks[*arm].sample(&mut random);
            if orders[*arm].sample(&mut random) {
                // An order is worth from 10 to 550, and most are small.
                let value = 10.0 * (4.0 * random.random::<f64>().powi(2)).exp();
                outcome.orders += 1;
                outcome.revenue = Amount(outcome.revenue.0 + value as i64);
            }
            if *outcome != before {
                sums[*arm] = sums[*arm].plus(Sums::from(*outcome).minus(before.into()));
            }
        }
        sums
    };
    (0..DAYS).map(day).collect()
}

fn lifts(weights: [u32; 2], sums: &[Sums; 2]) -> [Option<Interval>; 3] {
    let arm = results(&weights, sums).arms[1];
    [arm.click_through, arm.conversion, arm.revenue].map(|estimate| estimate.lift_interval)
}

/// What an ordinary 95% test says of click-through.
fn one_look_finds(sums: &[Sums; 2]) -> bool {
    let [control, arm] = sums.map(|sums| Sample::share(sums.shoppers, sums.clickers));
    (arm.mean() / control.mean()).ln().abs() > 1.96 * (arm.variance() + control.variance()).sqrt()
}

#[test]
fn equal_arms_are_told_apart_in_under_5_percent_of_experiments() {
    const EXPERIMENTS: usize = 400;
    for weights in [[50, 50], [90, 10]] {
        let runs: Vec<_> = (0..EXPERIMENTS as u64).map(|seed| run(seed, weights, 0.0)).collect();
        let share = |finds: &dyn Fn(&[Sums; 2]) -> bool| {
            runs.iter().filter(|days| days.iter().any(finds)).count() as f64 / EXPERIMENTS as f64
        };
        let false_findings = [0, 1, 2].map(|metric| {
            share(&|sums| lifts(weights, sums)[metric].is_some_and(|it| it.low > 0.0 || it.high < 0.0))
        });
        let naive = share(&one_look_finds);
        let alarms = share(&|sums| results(&weights, sums).off_split.is_some());
        println!(
            "{weights:?}: false findings {false_findings:?}, by an ordinary test {naive}, alarms {alarms}"
        );
        assert!(false_findings.iter().all(|share| *share <= 1.0 - CONFIDENCE), "{false_findings:?}");
        assert!(runs.iter().all(|days| lifts(weights, &days[DAYS - 1]).iter().all(Option::is_some)));
        assert!(naive > 0.2 && alarms < 0.005, "{naive} {alarms}");
    }
}

#[test]
fn a_planted_gain_is_found_and_lies_in_its_interval() {
    const GAIN: f64 = 0.5;
    let ends: Vec<_> = (0..100).map(|seed| lifts([50, 50], &run(seed, [50, 50], GAIN)[DAYS - 1])).collect();
    let found = [0, 1, 2].map(|metric| ends.iter().filter(|lifts| lifts[metric].unwrap().low > 0.0).count());
    // Only revenue rises by the whole gain, since a shopper clicks or converts once however often they come.
    let covered =
        ends.iter().filter(|lifts| lifts[2].is_some_and(|it| (it.low..it.high).contains(&GAIN))).count();
    println!("found in {found:?} of 100, and revenue's interval holds the gain in {covered}");
    assert!(found[0] == 100 && found[1] >= 90 && found[2] >= 35 && covered >= 95, "{found:?} {covered}");
}
