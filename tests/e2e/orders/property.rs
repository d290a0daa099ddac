//! Random orders, reported by up to three sources in any order, against a plain recomputation from their final
//! states.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::MINUTE;

use super::{members, order, sales};
use crate::experiments::{self, arm_of, on_page};
use crate::harness::{Folder, Shop, texts};
use crate::rules::{save, with};

const PEOPLE: usize = 12;
/// There are few enough for every product that sells to be a bestseller.
const PRODUCTS: usize = 20;
const LIST_PRICE: i64 = 1_000;
const SIZES: [&str; 2] = ["s", "l"];

/// The units of each product and size, and the price of one in cents.
type Lines = BTreeMap<(usize, &'static str), (i64, i64)>;
/// Each product's units and revenue.
type Sales = BTreeMap<usize, (i64, i64)>;

enum Step {
    Browser(Value),
    Server(Value),
    Export(Value),
    Erase(String),
}

#[derive(Default)]
struct Person {
    arm: usize,
    signs_in: bool,
    is_erased: bool,
    orders: Vec<FinalOrder>,
}

struct FinalOrder {
    /// The products that the tag has reported.
    of_tag: Vec<usize>,
    is_keyed: bool,
    is_exported: bool,
    sales: Sales,
}

fn visitor(person: usize) -> String {
    format!("v{person}-5f0c9d1e77a04b2c")
}

fn users(person: usize) -> [String; 2] {
    [format!("u{person}"), format!("u{person}@example.com")]
}

fn variant((product, size): (usize, &str)) -> String {
    format!("p{product}-{size}")
}

fn items(lines: &Lines) -> Value {
    let items = lines.iter().map(|(line, (units, price))| {
        json!({ "productId": variant(*line), "quantity": units, "price": (price / 100).to_string() })
    });
    items.collect()
}

fn by_product(lines: Lines) -> Sales {
    let mut sales = Sales::new();
    for ((product, _), (units, price)) in lines.into_iter().filter(|(_, (units, _))| *units > 0) {
        let sum = sales.entry(product).or_default();
        *sum = (sum.0 + units, sum.1 + units * price);
    }
    sales
}

/// Steps, each with the moment at which it is sent.
struct Plan {
    random: StdRng,
    start: Time,
    steps: Vec<(f64, Step)>,
}

impl Plan {
    fn at(&self, minutes: u32, who: Value) -> Value {
        with(who, json!({ "time": (self.start + MINUTE * minutes).to_string() }))
    }

    /// Sends a step some time after `earliest`, and perhaps again. Returns its first moment.
    fn add(&mut self, earliest: f64, step: impl Fn() -> Step) -> f64 {
        let moment = self.random.random_range(earliest..1.0);
        self.steps.push((moment, step()));
        if self.random.random_bool(0.3) {
            self.steps.push((self.random.random_range(moment..1.0), step()));
        }
        moment
    }

    /// Returns the order, and the moment by which the tag and the server have both first reported it.
    fn add_order(&mut self, person: usize, nth: usize) -> (FinalOrder, f64) {
        let id = format!("{person}-{nth}");
        let [user, address] = users(person);
        // A shopper counts once a day for a product, so their orders share none.
        let mut products = (nth..PRODUCTS).step_by(2).sample(&mut self.random, 4);
        let added = products.pop().unwrap();
        products.truncate(self.random.random_range(1..=3));
        let mut lines = Lines::new();
        for product in &products {
            for size in &SIZES[..self.random.random_range(1..=2)] {
                let line = (self.random.random_range(1..=4), 100 * self.random.random_range(3..9));
                lines.insert((*product, *size), line);
            }
        }
        let sources = self.random.random_range(1..8);
        let [has_tag, is_keyed, is_exported] = [1, 2, 4].map(|source| sources & source != 0);
        let mut reported = 0f64;
        let placed = |plan: &Self, who| order(plan.at(1, who), "PURCHASE", &id, items(&lines));
        if has_tag {
            let event = placed(self, json!({ "visitorId": visitor(person) }));
            reported = self.add(0.0, || Step::Browser(event.clone()));
        }
        if is_exported {
            let event = placed(self, json!({ "userId": address }));
            self.add(0.0, || Step::Export(event.clone()));
        }
        if is_keyed {
            let event = placed(self, json!({ "userId": user }));
            reported = reported.max(self.add(0.0, || Step::Server(event.clone())));
        }
        if is_keyed && self.random.random() {
            lines.insert(
                (products[0], SIZES[self.random.random_range(0..2)]),
                (self.random.random_range(1..=6), 200),
            );
            lines.insert((added, SIZES[0]), (1, 900));
            let edit = order(self.at(2, json!({ "userId": user })), "PURCHASE", &id, items(&lines));
            self.add(0.0, || Step::Server(edit.clone()));
        }
        if !is_keyed && !is_exported {
            lines.values_mut().for_each(|(_, price)| *price = LIST_PRICE);
        }
        // An export has the same refunds as the server, under ids of its own.
        let refunders = if is_exported { self.random.random_range(1..4) } else { 1 };
        for refund in 0..self.random.random_range(0..=2) {
            let (line, (units, _)) = lines.iter_mut().choose(&mut self.random).unwrap();
            let quantity = self.random.random_range(1..=2);
            *units -= quantity;
            let items = json!([{ "productId": variant(*line), "quantity": quantity }]);
            let who =
                [json!({}), json!({ "visitorId": visitor(person) })].into_iter().choose(&mut self.random);
            if refunders & 1 != 0 {
                let who = self.at(3, with(who.unwrap(), json!({ "eventId": format!("refund{refund}") })));
                let event = order(who, "REFUND", &id, items.clone());
                self.add(0.0, || Step::Server(event.clone()));
            }
            if refunders & 2 != 0 {
                let who = self.at(3, json!({ "eventId": format!("row{refund}") }));
                let event = order(who, "REFUND", &id, items);
                self.add(0.0, || Step::Export(event.clone()));
            }
        }
        if self.random.random_bool(0.25) {
            lines.clear();
            let event = order(self.at(4, json!({})), "CANCEL", &id, json!([]));
            let send = if is_exported { Step::Export } else { Step::Server };
            self.add(0.0, || send(event.clone()));
        }
        let of_tag = if has_tag { products } else { Vec::new() };
        (FinalOrder { of_tag, is_keyed, is_exported, sales: by_product(lines) }, reported)
    }

    fn add_person(&mut self, shop: &Shop, number: usize) -> Person {
        let page = shop.page(json!({ "visitorId": visitor(number) }));
        shop.browse([self.at(0, on_page(&visitor(number), "IMPRESSION", &page))]);
        let mut person = Person { arm: arm_of(&page), ..Person::default() };
        let mut moment = 0f64;
        for nth in 0..2 {
            let (order, reported) = self.add_order(number, nth);
            person.orders.push(order);
            moment = moment.max(reported);
        }
        person.signs_in = self.random.random();
        if person.signs_in {
            let ids =
                json!({ "visitorId": visitor(number), "userId": users(number)[0], "eventId": "sign-in" });
            let event = with(self.at(5, ids), json!({ "type": "EVENT_TYPE_SIGN_IN" }));
            moment = self.add(moment, || Step::Server(event.clone()));
        }
        person.is_erased = self.random.random_bool(0.3);
        let [user, address] = users(number).map(|id| format!("userId={id}"));
        for who in
            [format!("visitorId={}", visitor(number)), user, address].into_iter().filter(|_| person.is_erased)
        {
            moment = self.add(moment, || Step::Erase(who.clone()));
        }
        person
    }
}

/// `restart` kills the deployment or some of it, and returns the shop once it is back.
pub fn check(seed: u64, mut shop: Shop, restart: impl FnOnce() -> Shop) {
    let rows = (0..PRODUCTS)
        .flat_map(|n| SIZES.map(|size| format!("{},p{n},Product {n},Hats,10.00,EUR\n", variant((n, size)))));
    shop.import(
        "catalog",
        &("id,group_id,title,category,price,currency\n".to_owned() + &String::from_iter(rows)),
    );
    let arms = json!([{ "id": "usual" }, { "id": "short", "layout": "short" }]);
    let layouts = json!([{ "id": "short", "rows": [{}, {}] }, { "id": "home", "rows": [{}] }]);
    save(&shop, json!({ "layouts": layouts, "experiments": [{ "id": "rows", "arms": arms }] }));
    shop.admin.post("/v1/experiments/start", shop.body(json!({ "id": "rows" })));
    shop.settle();
    let mut plan =
        Plan { random: StdRng::seed_from_u64(seed), start: Time::now() - 10 * MINUTE, steps: Vec::new() };
    let people: Vec<Person> = (0..PEOPLE).map(|number| plan.add_person(&shop, number)).collect();
    plan.steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let later = plan.steps.split_off(plan.random.random_range(0..plan.steps.len()));
    plan.steps.into_iter().for_each(|(_, step)| send(&shop, step));
    shop = restart();
    later.into_iter().for_each(|(_, step)| send(&shop, step));
    shop.settle();
    eprintln!("seed {seed}");
    check_reports(&shop, &people);
    check_rankings(&shop, &people);
    check_profiles(&shop, &people);
    check_experiment(&shop, &people);
}

fn send(shop: &Shop, step: Step) {
    match step {
        Step::Browser(event) => shop.browse([event]),
        Step::Server(event) => shop.send_with_key([event]),
        Step::Export(event) => {
            assert_eq!(
                shop.admin.post("/v1/events/import", shop.body(json!({ "events": [event] })))["accepted"],
                1
            );
        }
        Step::Erase(who) => {
            drop(shop.admin.call("DELETE", &format!("/v1/profile?shop={}&{who}", shop.name), None))
        }
    }
}

fn check_reports(shop: &Shop, people: &[Person]) {
    let mut expected: BTreeMap<String, [i64; 4]> = BTreeMap::new();
    for order in people.iter().flat_map(|person| &person.orders) {
        for (product, (units, revenue)) in &order.sales {
            let unconfirmed = if order.is_keyed || order.is_exported { 0 } else { *revenue };
            let sums = expected.entry(format!("p{product}")).or_default();
            *sums = std::array::from_fn(|at| sums[at] + [1, *units, *revenue, unconfirmed][at]);
        }
    }
    let report = shop.report("limit=100");
    let rows = report["products"].as_array().unwrap().iter().filter(|row| sales(row) != [0; 4]);
    assert_eq!(
        BTreeMap::from_iter(rows.map(|row| (row["productId"].as_str().unwrap().into(), sales(row)))),
        expected
    );
    assert_eq!(sales(&report["totals"])[2], expected.values().map(|sums| sums[2]).sum::<i64>());
    assert_eq!(report["waitingRefunds"], "0");
}

fn check_rankings(shop: &Shop, people: &[Person]) {
    let baskets = || people.iter().flat_map(|person| &person.orders).map(|order| &order.sales);
    let id = |product: &usize| format!("p{product}");
    assert_eq!(members(shop, "bestsellers"), baskets().flat_map(Sales::keys).map(id).collect());
    for product in 0..PRODUCTS {
        let together = baskets().filter(|sales| sales.contains_key(&product)).flat_map(Sales::keys);
        let expected: BTreeSet<_> = together.filter(|other| **other != product).map(id).collect();
        let path = format!("/v1/related?shop={}&productIds=p{product}&limit=50", shop.name);
        let found = texts(&shop.storefront.get(&path)["boughtTogether"], "/id");
        assert_eq!(BTreeSet::from_iter(found), expected, "p{product}");
    }
}

fn check_profiles(shop: &Shop, people: &[Person]) {
    for (number, person) in people.iter().enumerate() {
        let check = |who: String, has: &dyn Fn(&FinalOrder, bool) -> bool| {
            let of_order = |order: &FinalOrder| {
                let own =
                    order.sales.iter().filter(|(product, _)| has(order, order.of_tag.contains(product)));
                Vec::from_iter(own.map(|(product, (units, _))| (format!("p{product}"), *units)))
            };
            let mut expected: Vec<_> =
                person.orders.iter().filter(|_| !person.is_erased).flat_map(of_order).collect();
            let (_, answer) = shop.admin.send("GET", &format!("/v1/profile?shop={}&{who}", shop.name), None);
            let entry =
                |it: &Value| (it["productId"].as_str().unwrap().to_owned(), it["quantity"].as_i64().unwrap());
            let mut found: Vec<_> =
                answer["profile"]["history"].as_array().into_iter().flatten().map(entry).collect();
            expected.sort();
            found.sort();
            assert_eq!(found, expected, "{who}");
        };
        let [user, address] = users(number).map(|id| format!("userId={id}"));
        check(format!("visitorId={}", visitor(number)), &|_, by_tag| by_tag && !person.signs_in);
        check(user, &|order, by_tag| order.is_keyed || (by_tag && person.signs_in));
        check(address, &|order, _| order.is_exported);
    }
}

fn check_experiment(shop: &Shop, people: &[Person]) {
    let revenue = |person: &Person| {
        let counted =
            person.orders.iter().filter(|it| !it.of_tag.is_empty() || (it.is_keyed && person.signs_in));
        counted.flat_map(|order| order.sales.values()).map(|(_, revenue)| revenue).sum::<i64>()
    };
    for (place, arm) in experiments::report(shop)["arms"].as_array().unwrap().iter().enumerate() {
        let revenues: Vec<i64> = people.iter().filter(|person| person.arm == place).map(revenue).collect();
        let total =
            |metric: &str| (arm[metric]["value"].as_f64().unwrap() * revenues.len() as f64).round() as i64;
        let buyers = revenues.iter().filter(|revenue| **revenue > 0).count() as i64;
        assert_eq!(arm["shoppers"], revenues.len());
        assert_eq!(
            [total("conversion"), total("revenuePerShopper")],
            [buyers, revenues.iter().sum()],
            "arm {place}"
        );
    }
}

#[test]
fn everything_equals_a_plain_recomputation_in_one_process() {
    for seed in 0..8 {
        let folder = Folder::new();
        let mut server = Some(folder.serve());
        check(seed, server.as_ref().unwrap().shop("default"), || {
            server = None;
            server.insert(folder.serve()).shop("default")
        });
    }
}
