//! Merchandising documents. Reading one notes every problem, and goes on.

use std::collections::HashMap;

use vitrine_domain::catalog::theme::{Collection, Filter};
use vitrine_domain::merchandising::{
    Banner, Campaign, FacetEdit, Layout, LayoutRow, Localised, Merchandising, Pairing, Problem, Problems,
    Revision, Source, TitleEdit,
};
use vitrine_domain::page::RowKind;
use vitrine_proto::v1 as pb;

use super::criteria::{self, read_market, read_saved_filter};
use super::experiments::{experiment, read_experiment};
use super::fields::{given, one_of, parse};
use super::mixcards::{mixcard, read_mixcard};
use super::pages::carousel_kind;
use super::rules::{audience, read_audience, read_rule, read_timing, rule, timing};
use super::{read_time, text, timestamp};

pub fn merchandising(document: Merchandising) -> pb::Merchandising {
    pb::Merchandising {
        layouts: document.layouts.into_iter().map(layout).collect(),
        rules: document.rules.into_iter().map(rule).collect(),
        banners: document.banners.into_iter().map(banner).collect(),
        collections: document.collections.into_iter().map(collection).collect(),
        campaigns: document.campaigns.into_iter().map(campaign).collect(),
        experiments: document.experiments.into_iter().map(experiment).collect(),
        facets: document.facets.into_iter().map(facet_edit).collect(),
        titles: document.titles.into_iter().map(title_edit).collect(),
        mixcards: document.mixcards.into_iter().map(mixcard).collect(),
        pairings: document.pairings.into_iter().map(pairing).collect(),
        has_all_mixcards: document.has_all_mixcards,
    }
}

pub fn read_merchandising(problems: &mut Problems, document: pb::Merchandising) -> Merchandising {
    Merchandising {
        layouts: problems.each("layouts", document.layouts, read_layout),
        rules: problems.each("rules", document.rules, read_rule),
        banners: problems.each("banners", document.banners, read_banner),
        collections: problems.each("collections", document.collections, read_collection),
        campaigns: problems.each("campaigns", document.campaigns, read_campaign),
        experiments: document.experiments.into_iter().map(read_experiment).collect(),
        facets: document.facets.into_iter().map(read_facet_edit).collect(),
        titles: document.titles.into_iter().map(read_title_edit).collect(),
        mixcards: document.mixcards.into_iter().map(read_mixcard).collect(),
        pairings: document.pairings.into_iter().map(read_pairing).collect(),
        has_all_mixcards: document.has_all_mixcards,
    }
}

pub fn revision(Revision { number, author, saved_at, note, changes }: Revision) -> pb::Revision {
    pb::Revision { number, author, save_time: saved_at.map(timestamp), note, changes }
}

pub fn problems(problems: Problems) -> Vec<pb::FieldProblem> {
    problems.found.into_iter().map(|Problem { field, message }| pb::FieldProblem { field, message }).collect()
}

fn localised(Localised { default_text, by_locale }: Localised) -> (String, HashMap<String, String>) {
    (default_text, by_locale.into_iter().collect())
}

fn read_localised(default_text: String, by_locale: HashMap<String, String>) -> Localised {
    Localised {
        default_text,
        by_locale: by_locale.into_iter().filter(|(_, text)| !text.is_empty()).collect(),
    }
}

fn layout(Layout { id, name, rows, slots }: Layout) -> pb::Layout {
    let row = |LayoutRow { source, title, filter }| {
        let (title, titles) = localised(title);
        let mut row =
            pb::LayoutRow { title, titles, filter: filter.map(criteria::filter), ..pb::LayoutRow::default() };
        match source {
            Source::Automatic => {}
            Source::Kind(kind) => row.set_kind(carousel_kind(kind)),
            Source::Collection(slug) => row.collection = slug,
            Source::Mixcard(slug) => row.mixcard = slug,
            Source::Banners(ids) => row.banners = ids,
        }
        row
    };
    pb::Layout { id, name, rows: rows.into_iter().map(row).collect(), slots }
}

fn read_layout(problems: &mut Problems, pb::Layout { id, name, rows, slots }: pb::Layout) -> Layout {
    let rows = problems.each("rows", rows, |problems, row| {
        let kind = RowKind::fixable().find(|kind| carousel_kind(*kind) as i32 == row.kind);
        problems.require("kind", kind.is_some() || row.kind == 0, "a row cannot be fixed to this kind");
        let sources = [
            kind.map(Source::Kind),
            given(&row.collection).map(Source::Collection),
            given(&row.mixcard).map(Source::Mixcard),
            (!row.banners.is_empty()).then_some(Source::Banners(row.banners)),
        ];
        let source = one_of(problems, "", sources).unwrap_or_default();
        let filter = read_saved_filter(problems, "filter", row.filter);
        LayoutRow { source, title: read_localised(row.title, row.titles), filter }
    });
    Layout { id, name, rows, slots }
}

fn banner(banner: Banner) -> pb::Banner {
    let (title, titles) = localised(banner.title);
    let (text, texts) = localised(banner.text);
    let timing = Some(timing(banner.timing));
    let audience = Some(audience(banner.audience));
    let Banner { id, url, image_url, .. } = banner;
    pb::Banner { id, title, text, url, image_url, timing, audience, titles, texts }
}

fn read_banner(problems: &mut Problems, banner: pb::Banner) -> Banner {
    Banner {
        id: banner.id,
        title: read_localised(banner.title, banner.titles),
        text: read_localised(banner.text, banner.texts),
        url: banner.url.trim().into(),
        image_url: banner.image_url.trim().into(),
        timing: read_timing(problems, banner.timing.unwrap_or_default()),
        audience: read_audience(problems, &banner.audience.unwrap_or_default()),
    }
}

pub fn collection(collection: Collection) -> pb::Collection {
    let Collection { slug, name, product_ids, filter, starts_at, ends_at, campaign } = collection;
    let Filter { tag, category, brand, min_price, max_price, on_sale } = filter;
    let start_time = starts_at.map(timestamp);
    let end_time = ends_at.map(timestamp);
    let min_price = text(min_price);
    let max_price = text(max_price);
    pb::Collection {
        slug,
        name,
        tag,
        product_ids,
        start_time,
        end_time,
        category,
        brand,
        min_price,
        max_price,
        on_sale,
        campaign,
    }
}

pub fn read_collection(problems: &mut Problems, collection: pb::Collection) -> Collection {
    let filter = Filter {
        tag: collection.tag.trim().into(),
        category: collection.category.trim().into(),
        brand: collection.brand.trim().into(),
        min_price: parse(problems, "min_price", &collection.min_price),
        max_price: parse(problems, "max_price", &collection.max_price),
        on_sale: collection.on_sale,
    };
    let [starts_at, ends_at] = [("start_time", collection.start_time), ("end_time", collection.end_time)]
        .map(|(field, time)| problems.note(field, read_time("it", time)).flatten());
    let pb::Collection { slug, name, product_ids, campaign, .. } = collection;
    Collection { slug, name, product_ids, filter, starts_at, ends_at, campaign }
}

fn campaign(Campaign { id, name, start, end, layout, replaces, paused, markets }: Campaign) -> pb::Campaign {
    pb::Campaign { id, name, start: text(start), end: text(end), layout, replaces, paused, markets }
}

fn read_campaign(problems: &mut Problems, campaign: pb::Campaign) -> Campaign {
    let pb::Campaign { id, name, start, end, layout, replaces, paused, markets } = campaign;
    let start = parse(problems, "start", &start);
    let end = parse(problems, "end", &end);
    let markets = markets.iter().map(|name| read_market(name)).collect();
    Campaign { id, name, start, end, layout, replaces, paused, markets }
}

fn pairing(pairing: Pairing) -> pb::Pairing {
    let Pairing { id, name, product_id, category, related_product_ids, related_categories } = pairing;
    pb::Pairing { id, name, product_id, category, related_product_ids, related_categories }
}

fn read_pairing(pairing: pb::Pairing) -> Pairing {
    let pb::Pairing { id, name, product_id, category, related_product_ids, related_categories } = pairing;
    Pairing {
        id,
        name,
        product_id: product_id.trim().into(),
        category: category.trim().into(),
        related_product_ids,
        related_categories,
    }
}

fn facet_edit(FacetEdit { id, public, name }: FacetEdit) -> pb::FacetEdit {
    let (name, names) = localised(name);
    pb::FacetEdit { id, public, name, names }
}

fn read_facet_edit(pb::FacetEdit { id, public, name, names }: pb::FacetEdit) -> FacetEdit {
    FacetEdit { id, public, name: read_localised(name.trim().into(), names) }
}

fn title_edit(TitleEdit { id, text }: TitleEdit) -> pb::TitleEdit {
    let (text, texts) = localised(text);
    pb::TitleEdit { id, text, texts }
}

fn read_title_edit(pb::TitleEdit { id, text, texts }: pb::TitleEdit) -> TitleEdit {
    TitleEdit { id, text: read_localised(text, texts) }
}
