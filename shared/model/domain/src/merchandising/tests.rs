use jiff::Timestamp;

use super::*;
use crate::ProductKey;
use crate::engagement::Calendar;
use crate::engagement::experiment::Arm;
use crate::shop::{MarketSettings, ShopSettings};
use crate::shopper::event::{EventKind, Origin};
use crate::shopper::profile::Entry;
use crate::time::MINUTE;

fn at(time: &str) -> Time {
    time.parse::<Timestamp>().unwrap().into()
}

fn layout(id: &str) -> Layout {
    Layout { id: id.into(), rows: vec![LayoutRow::default()], ..Layout::default() }
}

fn campaign(id: &str, start: &str, end: &str) -> Campaign {
    let [start, end] = [start, end].map(|minute| minute.parse().ok());
    Campaign { id: id.into(), start, end, layout: id.into(), ..Campaign::default() }
}

fn faulty_fields(document: &Merchandising, previous: &Merchandising) -> Vec<String> {
    let mut problems = Problems::default();
    document.check(previous, &mut problems);
    problems.found.into_iter().map(|problem| problem.field).collect()
}

#[test]
fn a_campaign_switches_on_the_shops_minute_across_daylight_saving() {
    let mut rule = Rule::new("hide", Action::Hide, Target::Brand("Acme".into()));
    rule.timing.campaign = "spring".into();
    let document = Merchandising {
        layouts: ["home", "spring", "skipped", "twice"].map(layout).into(),
        rules: vec![rule],
        collections: vec![Collection { campaign: "spring".into(), ..Collection::default() }],
        campaigns: vec![
            campaign("skipped", "2027-03-28T02:30", "2027-03-28T04:00"),
            campaign("spring", "2027-03-27T09:00", "2027-03-28T09:00"),
            campaign("twice", "2027-10-31T02:30", ""),
        ],
        ..Merchandising::default()
    };
    let resolved = ResolvedDocument::new(1, document, &Calendar::of("Europe/Paris").unwrap());
    for (time, layout, is_on) in [
        ("2027-03-27T07:59:59.999Z", "home", false),
        ("2027-03-27T08:00:00Z", "spring", true),
        ("2027-03-28T01:29:59Z", "spring", true),
        ("2027-03-28T01:30:00Z", "skipped", true),
        ("2027-03-28T06:59:59.999Z", "spring", true),
        ("2027-03-28T07:00:00Z", "home", false),
        ("2027-10-31T00:29:59Z", "home", false),
        ("2027-10-31T00:30:00Z", "twice", false),
    ] {
        let moment = resolved.moment(at(time), "");
        assert_eq!(resolved.layout("", moment).unwrap().id, layout, "{time}");
        assert_eq!(resolved.rules_on(moment, &Segment::default()).count(), usize::from(is_on), "{time}");
        let end = resolved.active_collections(at(time)).next().and_then(|offer| offer.theme.ends_at);
        assert_eq!(end, is_on.then_some(at("2027-03-28T07:00:00Z")));
    }
    assert!(resolved.layout("app", resolved.moment(at("2027-03-27T12:00:00Z"), "")).is_none());
}

#[test]
fn a_shopper_returns_after_a_pause_and_stays_returning_through_the_visit() {
    let now = at("2027-01-01T12:00:00Z");
    let view = |ago: &u32| Entry {
        time: now - MINUTE * *ago,
        kind: EventKind::View,
        product: ProductKey(1),
        quantity: 1,
        origin: Origin::Public,
        order: None,
        size: Default::default(),
    };
    let has_returned = |ago: &[u32]| Segment::has_returned(&Vec::from_iter(ago.iter().map(view)), now);
    assert_eq!([&[][..], &[50, 25], &[31], &[90, 1]].map(has_returned), [false, false, true, true]);
}

#[test]
fn a_banner_leads_only_to_the_web() {
    let is_taken = |url: &str| {
        let title = Localised { default_text: "Sale".into(), ..Localised::default() };
        let banners = vec![Banner { id: "b".into(), title, url: url.into(), ..Banner::default() }];
        faulty_fields(&Merchandising { banners, ..Merchandising::default() }, &Merchandising::default())
            .is_empty()
    };
    assert_eq!(
        ["/sale", "https://shop.example", "", "javascript:x()"].map(is_taken),
        [true, true, false, false]
    );
}

#[test]
fn problems_name_their_fields() {
    let rule = Rule::new("same", Action::Boost, Target::Category(" > ".into()));
    let row = LayoutRow { source: Source::Banners(vec!["gone".into()]), ..LayoutRow::default() };
    let document = Merchandising {
        layouts: vec![Layout { rows: vec![LayoutRow::default(), row], ..layout("Home") }],
        rules: vec![rule.clone(), Rule { strength: f32::NAN, target: Target::Product("p".into()), ..rule }],
        campaigns: vec![campaign("sale", "2027-01-02T00:00", "2027-01-01T00:00")],
        ..Merchandising::default()
    };
    assert_eq!(
        faulty_fields(&document, &Merchandising::default()),
        [
            "layouts[0].id",
            "layouts[0].rows[1].banners[0]",
            "rules[0].target.category",
            "rules[1].id",
            "rules[1].strength",
            "campaigns[0].end",
            "campaigns[0].layout"
        ]
    );
}

#[test]
fn a_running_experiment_holds_its_arms_and_their_layouts() {
    let arms = ["a", "b"].map(|id| Arm { id: id.into(), layout: id.into(), ..Arm::default() }).into();
    let experiment =
        Experiment { id: "test".into(), arms, started_at: Some(Time(1)), ..Experiment::default() };
    let running = Merchandising {
        layouts: ["a", "b"].map(layout).into(),
        experiments: vec![experiment],
        ..Default::default()
    };
    let after = |edit: fn(&mut Merchandising)| {
        let mut edited = running.clone();
        edit(&mut edited);
        faulty_fields(&edited.with_experiment_times_of(&running), &running)
    };
    assert!(after(|it| it.experiments[0].name = "Renamed".into()).is_empty());
    assert_eq!(after(|it| it.experiments[0].arms[1].weight = 9), ["experiments[0].arms"]);
    assert_eq!(after(|it| it.layouts[1].slots = 4), ["layouts"]);
    assert_eq!(after(|it| it.experiments.clear()), ["experiments"]);
}

#[test]
fn an_arm_without_a_layout_holds_the_one_that_the_experiment_runs_on() {
    let arms = ["a", "b"].map(|id| Arm { id: id.into(), ..Arm::default() }).into();
    let experiment =
        Experiment { id: "test".into(), arms, started_at: Some(Time(1)), ..Experiment::default() };
    let with = |layouts: &[Layout]| Merchandising {
        layouts: layouts.into(),
        experiments: vec![experiment.clone()],
        ..Merchandising::default()
    };
    let home = with(&[layout("home")]);
    assert_eq!(faulty_fields(&with(&[Layout { slots: 4, ..layout("home") }]), &home), ["layouts"]);
    assert_eq!(faulty_fields(&with(&[]), &home), ["layouts"]);
    assert_eq!(faulty_fields(&home, &with(&[])), ["layouts"]);
    assert!(faulty_fields(&with(&[layout("home"), layout("app")]), &home).is_empty());
}

#[test]
fn only_a_hide_holds_for_a_shopper_whose_history_is_unknown() {
    let audience = Audience { returning: Some(true), ..Audience::default() };
    let rule = |id, action| Rule {
        audience: audience.clone(),
        ..Rule::new(id, action, Target::Brand("Acme".into()))
    };
    let mut paused = rule("paused", Action::Hide);
    paused.timing.paused = true;
    let rules = vec![rule("hide", Action::Hide), rule("pin", Action::Pin), paused];
    let document = Merchandising { rules, ..Merchandising::default() };
    let resolved = ResolvedDocument::new(1, document, &Calendar::of("UTC").unwrap());
    let on = |is_unknown| {
        let segment = Segment { is_unknown, ..Segment::default() };
        Vec::from_iter(resolved.rules_on(resolved.moment(Time(0), ""), &segment).map(|rule| rule.id.clone()))
    };
    assert_eq!(on(true), ["hide"]);
    assert!(on(false).is_empty());
}

#[test]
fn a_campaign_is_on_by_each_markets_clock_and_only_in_its_own_markets() {
    let mut hide = Rule::new("hide", Action::Hide, Target::Brand("Acme".into()));
    hide.timing.campaign = "sale".into();
    hide.audience.markets = ["jp", "us"].map(String::from).into();
    let markets = ["", "jp"].map(String::from).into();
    let document = Merchandising {
        layouts: vec![layout("sale")],
        rules: vec![hide],
        collections: vec![Collection { campaign: "sale".into(), ..Collection::default() }],
        campaigns: vec![Campaign { markets, ..campaign("sale", "2027-01-02T00:00", "2027-01-03T00:00") }],
        ..Merchandising::default()
    };
    let tokyo = MarketSettings { time_zone: "Asia/Tokyo".into(), ..MarketSettings::default() };
    let settings = ShopSettings { markets: [("jp".into(), tokyo)].into(), ..ShopSettings::default() };
    let resolved = ResolvedDocument::in_shop(1, document, &settings).unwrap();
    let unknown = Segment { is_unknown: true, ..Segment::default() };
    for (time, on) in [
        ("2027-01-01T14:59:00Z", &[][..]),
        ("2027-01-01T15:00:00Z", &["jp"]),
        ("2027-01-02T14:59:00Z", &["", "jp"]),
        ("2027-01-02T15:00:00Z", &[""]),
        ("2027-01-03T00:00:00Z", &[]),
    ] {
        for market in ["", "jp", "us"] {
            let moment = resolved.moment(at(time), market);
            let is_on = on.contains(&market);
            assert_eq!(resolved.layout("", moment).is_some(), is_on, "{time} {market}");
            assert_eq!(resolved.closed_collections(moment).count(), usize::from(!is_on));
            assert_eq!(resolved.rules_on(moment, &unknown).count(), usize::from(is_on && market == "jp"));
        }
        assert_eq!(resolved.active_collections(at(time)).count(), on.len().min(1));
    }
}
