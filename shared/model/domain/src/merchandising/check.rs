//! Checking a document before it is saved or previewed.

use foldhash::HashSet;

use super::{
    Action, Audience, Banner, Campaign, FacetEdit, Layout, LayoutRow, Localised, Merchandising, Named,
    NamedInterest, Pairing, Problems, Rule, Source, Target, Timing, TitleEdit, find, unknown,
};
use crate::catalog::facet_key::FacetKey;
use crate::catalog::product::category_levels;
use crate::catalog::theme::{Collection, Theme};
use crate::engagement::Mixcard;
use crate::engagement::experiment::{Arm, Experiment};
use crate::ids::check_slug;
use crate::page::RowKind;
use crate::page::criteria::ProductFilter;
use crate::page::is_web_link;
use crate::page::list::{List, ListKind};
use crate::page::template::Template;
use crate::shopper::market::check_market;
use crate::{limits, locale};

const MAX_STRENGTH: f32 = 100.0;
const MAX_ARM_WEIGHT: usize = 1_000;
const MAX_EXPONENT: f32 = 2.0;
const ENDS_TOO_SOON: &str = "it must be after the start";

impl Merchandising {
    /// Adds the document's problems to `problems`. `previous` is the document that this one would replace.
    pub fn check(&self, previous: &Self, problems: &mut Problems) {
        Checker { document: self, previous }.check(problems);
    }
}

struct Checker<'a> {
    document: &'a Merchandising,
    previous: &'a Merchandising,
}

impl Checker<'_> {
    fn check(&self, problems: &mut Problems) {
        let Self { document, previous } = self;
        list(problems, "layouts", &document.layouts, limits::LAYOUTS, |problems, it| {
            self.layout(problems, it)
        });
        list(problems, "rules", &document.rules, limits::RULES, |problems, it| self.rule(problems, it));
        list(problems, "banners", &document.banners, limits::BANNERS, |problems, it| {
            self.banner(problems, it)
        });
        list(problems, "collections", &document.collections, limits::COLLECTIONS, |problems, it| {
            self.collection(problems, it);
        });
        list(problems, "campaigns", &document.campaigns, limits::CAMPAIGNS, |problems, it| {
            self.campaign(problems, it);
        });
        list(problems, "experiments", &document.experiments, limits::EXPERIMENTS, |problems, it| {
            self.experiment(problems, it, find(&previous.experiments, &it.id));
        });
        facets(problems, &document.facets);
        list(problems, "titles", &document.titles, Template::ALL.len(), title);
        list(problems, "mixcards", &document.mixcards, limits::MIXCARDS, mixcard);
        list(problems, "pairings", &document.pairings, limits::PAIRINGS, pairing);
        let filters =
            limits::at_most("its list of filters", document.filters().count(), limits::DOCUMENT_FILTERS);
        problems.note("merchandising", filters);
        if let Some(running) = previous.running_experiment() {
            self.check_running_experiment(problems, running);
        }
    }

    /// Checks that `id` is in one of the document's lists. An empty id is no reference, and passes.
    fn reference<T: Named>(
        &self,
        problems: &mut Problems,
        field: &str,
        list: impl Fn(&Merchandising) -> &[T],
        id: &str,
    ) {
        if id.is_empty() || find(list(self.document), id).is_some() {
            return;
        }
        match find(list(self.previous), id) {
            Some(deleted) => {
                problems.add(field, format!("it uses {}, so that cannot be deleted", deleted.mention()))
            }
            None => problems.add(field, unknown::<T>(id)),
        }
    }

    fn layout(&self, problems: &mut Problems, layout: &Layout) {
        text(problems, "name", &layout.name, limits::ID_BYTES);
        at_most(problems, "slots", layout.slots as usize, limits::SLOTS);
        problems.require("rows", !layout.rows.is_empty(), "a layout needs a row");
        at_most(problems, "rows", layout.rows.len(), limits::CAROUSELS);
        problems.each("rows", &layout.rows, |problems, LayoutRow { source, title, filter }| {
            localised(problems, "title", title, limits::ID_BYTES);
            if let Some(filter) = filter {
                product_filter(problems, "filter", filter);
                let has_products = !matches!(source, Source::Banners(_) | Source::Kind(RowKind::Collections));
                problems.require("filter", has_products, "only a row of products can have one");
            }
            match source {
                Source::Automatic if filter.is_some() => {
                    let has_title = !title.default_text.trim().is_empty();
                    problems.require("title", has_title, "a row that has only a filter needs one");
                }
                Source::Automatic => {
                    let why = "only a fixed row can have one, since it must be true of every card";
                    problems.require("title", *title == Localised::default(), why);
                }
                Source::Kind(_) => {}
                Source::Collection(slug) => {
                    self.reference(problems, "collection", |it| &it.collections, slug)
                }
                Source::Mixcard(slug) => _ = problems.note("mixcard", check_slug("it", slug)),
                Source::Banners(ids) => {
                    at_most(problems, "banners", ids.len(), limits::SLOTS);
                    let mut seen = HashSet::default();
                    problems.each("banners", ids, |problems, id| {
                        problems.require("", !id.is_empty() && seen.insert(id), "it is empty, or a repeat");
                        self.reference(problems, "", |it| &it.banners, id);
                    });
                }
            }
        });
    }

    fn rule(&self, problems: &mut Problems, rule: &Rule) {
        text(problems, "name", &rule.name, limits::ID_BYTES);
        match &rule.target {
            Target::Product(id) => _ = problems.note("target.product_id", limits::id("it", id)),
            Target::Brand(brand) => _ = problems.note("target.brand", limits::id("it", brand)),
            Target::Category(path) => category(problems, "target.category", path),
            Target::Filter(filter) => {
                product_filter(problems, "target.filter", filter);
                let hides_the_unbought = rule.action == Action::Hide && filter.exclude_purchased;
                problems.require(
                    "target.filter",
                    !hides_the_unbought,
                    "a hide cannot go by what was purchased",
                );
            }
            Target::Card(_) => {}
        }
        at_most(problems, "lists", rule.lists.len(), limits::LISTS_PER_RULE);
        problems.each("lists", &rule.lists, |problems, name| {
            problems.note("", name.parse::<List>());
            problems.require("", rule.action != Action::Hide, "a hide applies to every list");
            let suits_target = name == ListKind::Home.name() || !matches!(rule.target, Target::Card(_));
            problems.require("", suits_target, "only home pages have collection cards");
        });
        self.timing_and_audience(problems, &rule.timing, &rule.audience);
        at_most(problems, "row", rule.row as usize, limits::CAROUSELS);
        at_most(problems, "column", rule.column as usize, limits::SLOTS);
        at_most(problems, "count", rule.count as usize, limits::SLOTS);
        let is_strength = rule.strength == 0.0 || (rule.strength > 1.0 && rule.strength <= MAX_STRENGTH);
        let uses_strength = matches!(rule.action, Action::Boost | Action::Bury);
        problems.require("strength", is_strength || !uses_strength, "it must be above 1, and at most 100");
    }

    fn timing_and_audience(&self, problems: &mut Problems, timing: &Timing, audience: &Audience) {
        problems.require("timing.end", is_in_order(timing.start, timing.end), ENDS_TOO_SOON);
        self.reference(problems, "timing.campaign", |it| &it.campaigns, &timing.campaign);
        match &audience.interest {
            Some(NamedInterest::Category(path)) => category(problems, "audience.category", path),
            Some(NamedInterest::Brand(brand)) => _ = problems.note("audience.brand", limits::id("it", brand)),
            Some(NamedInterest::Interest(_)) | None => {}
        }
        markets(problems, "audience.markets", &audience.markets);
        at_most(problems, "audience.traits", audience.traits.len(), limits::TRAITS_PER_AUDIENCE);
        problems.each("audience.traits", &audience.traits, |problems, it| {
            problems.note("name", limits::id("it", &it.name));
            problems.require("values", !it.values.is_empty(), "a trait needs one");
            at_most(problems, "values", it.values.len(), limits::VALUES_PER_AUDIENCE_TRAIT);
            problems.each("values", &it.values, |problems, value| problems.note("", limits::id("it", value)));
        });
    }

    fn banner(&self, problems: &mut Problems, banner: &Banner) {
        problems.note("title", limits::id("it", &banner.title.default_text));
        localised(problems, "title", &banner.title, limits::ID_BYTES);
        localised(problems, "text", &banner.text, limits::TEXT_BYTES);
        link(problems, "url", &banner.url);
        if !banner.image_url.is_empty() {
            link(problems, "image_url", &banner.image_url);
        }
        self.timing_and_audience(problems, &banner.timing, &banner.audience);
    }

    fn collection(&self, problems: &mut Problems, collection: &Collection) {
        let Collection { slug, name, product_ids, filter, starts_at, ends_at, campaign } = collection;
        let is_free = Theme::BUILT_IN.iter().all(|(_, taken)| taken != slug);
        problems.require("slug", is_free, "it belongs to a built-in theme");
        problems.note("name", limits::id("it", name));
        at_most(problems, "product_ids", product_ids.len(), limits::PRODUCTS_PER_COLLECTION);
        problems.each("product_ids", product_ids, |problems, id| problems.note("", limits::id("it", id)));
        let has_members = !product_ids.is_empty() || !filter.is_empty();
        problems.require(
            "product_ids",
            has_members,
            "a collection needs products, or a condition such as a tag",
        );
        text(problems, "tag", &filter.tag, limits::TEXT_BYTES);
        text(problems, "brand", &filter.brand, limits::ID_BYTES);
        if !filter.category.is_empty() {
            category(problems, "category", &filter.category);
        }
        let has_prices = filter.min_price.zip(filter.max_price).is_none_or(|(min, max)| min <= max);
        problems.require("max_price", has_prices, "it is below the lowest price");
        problems.require("end_time", is_in_order(*starts_at, *ends_at), ENDS_TOO_SOON);
        self.reference(problems, "campaign", |it| &it.campaigns, campaign);
    }

    fn layout_reference(&self, problems: &mut Problems, id: &str) {
        if Layout::built_in(id).is_none() {
            self.reference(problems, "layout", |it| &it.layouts, id);
        }
    }

    fn campaign(&self, problems: &mut Problems, campaign: &Campaign) {
        text(problems, "name", &campaign.name, limits::ID_BYTES);
        problems.require("start", campaign.start.is_some(), "it is missing");
        problems.require("end", is_in_order(campaign.start, campaign.end), ENDS_TOO_SOON);
        self.layout_reference(problems, &campaign.layout);
        layout_name(problems, "replaces", &campaign.replaces);
        markets(problems, "markets", &campaign.markets);
    }

    fn experiment(&self, problems: &mut Problems, experiment: &Experiment, known: Option<&Experiment>) {
        text(problems, "name", &experiment.name, limits::ID_BYTES);
        if let Some(started) = known.filter(|known| known.started_at.is_some()) {
            let why = "it cannot change once the experiment has started";
            problems.require("layout", experiment.layout == started.layout, why);
            problems.require("lists", experiment.lists == started.lists, why);
            return problems.require("arms", experiment.arms == started.arms, why);
        }
        layout_name(problems, "layout", &experiment.layout);
        at_most(problems, "lists", experiment.lists.len(), limits::LISTS_PER_RULE);
        problems.each("lists", &experiment.lists, |problems, name| {
            let is_a_kind = ListKind::named(name).is_some_and(|kind| kind != ListKind::Picks);
            problems.require("", is_a_kind, "it must be home, related, landing, category or search");
        });
        problems.require("arms", experiment.arms.len() >= 2, "an experiment needs two");
        list(problems, "arms", &experiment.arms, limits::ARMS, |problems, arm| self.arm(problems, arm));
    }

    fn arm(&self, problems: &mut Problems, Arm { weight, layout, ranking, .. }: &Arm) {
        at_most(problems, "weight", *weight as usize, MAX_ARM_WEIGHT);
        self.layout_reference(problems, layout);
        let is_share = ranking.group_share.is_none_or(|share| share > 0.0 && share <= 1.0);
        problems.require("ranking.group_share", is_share, "it must be above 0, and at most 1");
        for (field, exponent) in [
            ("ranking.click_weight", ranking.click_weight),
            ("ranking.conversion_weight", ranking.conversion_weight),
            ("ranking.personal_weight", ranking.personal_weight),
        ] {
            let is_exponent = exponent.is_none_or(|exponent| (0.0..=MAX_EXPONENT).contains(&exponent));
            problems.require(field, is_exponent, "it must be from 0 to 2");
        }
    }

    /// Refuses to delete a running experiment or change its layouts, since its results would mix different
    /// pages.
    fn check_running_experiment(&self, problems: &mut Problems, running: &Experiment) {
        if find(&self.document.experiments, &running.id).is_none() {
            problems.add("experiments", format!("stop {} before you delete it", running.mention()));
        }
        for arm in running.arms.iter().filter(|_| running.covers(ListKind::Home, &running.layout)) {
            // An arm without a layout of its own shows the one that the experiment runs on.
            let id = if arm.layout.is_empty() { super::or_home(&running.layout) } else { &arm.layout };
            let [now, before] = [self.document, self.previous].map(|it| find(&it.layouts, id));
            if let Some(layout) = before.or(now)
                && now.map(|it| (&it.rows, it.slots)) != before.map(|it| (&it.rows, it.slots))
            {
                let why = format!("{} cannot change while {} runs", layout.mention(), running.mention());
                problems.add("layouts", why);
            }
        }
    }
}

fn mixcard(problems: &mut Problems, mixcard: &Mixcard) {
    text(problems, "title", &mixcard.title, limits::ID_BYTES);
    let has_title = mixcard.home_row == 0 || !mixcard.title.trim().is_empty();
    problems.require("title", has_title, "a mixcard with a row of the home page needs one");
    at_most(problems, "home_row", mixcard.home_row as usize, limits::CAROUSELS);
    text(problems, "category", &mixcard.category, limits::TEXT_BYTES);
    text(problems, "brand", &mixcard.brand, limits::TEXT_BYTES);
    problems.note("coefficients", mixcard.check_weights());
}

fn pairing(problems: &mut Problems, pairing: &Pairing) {
    let Pairing { name, product_id, category: path, related_product_ids, related_categories, .. } = pairing;
    text(problems, "name", name, limits::ID_BYTES);
    text(problems, "product_id", product_id, limits::ID_BYTES);
    problems.require(
        "product_id",
        product_id.is_empty() != path.is_empty(),
        "give a product or a category, and not both",
    );
    if !path.is_empty() {
        category(problems, "category", path);
    }
    let has_related = !related_product_ids.is_empty() || !related_categories.is_empty();
    problems.require("related_product_ids", has_related, "a pairing needs related products or categories");
    at_most(problems, "related_product_ids", related_product_ids.len(), limits::SLOTS);
    problems.each("related_product_ids", related_product_ids, |problems, id| {
        problems.note("", limits::id("it", id))
    });
    at_most(problems, "related_categories", related_categories.len(), limits::CATEGORIES_PER_PAIRING);
    problems.each("related_categories", related_categories, |problems, path| category(problems, "", path));
}

fn product_filter(problems: &mut Problems, field: &str, filter: &ProductFilter) {
    problems.note(field, filter.criteria.check());
}

fn markets(problems: &mut Problems, field: &str, names: &[String]) {
    at_most(problems, field, names.len(), limits::MARKETS + 1);
    problems.each(field, names, |problems, name| problems.note("", check_market(Some(name))));
}

fn facets(problems: &mut Problems, edits: &[FacetEdit]) {
    at_most(problems, "facets", edits.len(), limits::FACET_EDITS);
    let mut keys = HashSet::default();
    problems.each("facets", edits.iter().take(limits::FACET_EDITS), |problems, edit| {
        text(problems, "id", &edit.id, limits::TEXT_BYTES);
        localised(problems, "name", &edit.name, limits::ID_BYTES);
        let Some(key) = problems.note("id", edit.id.parse::<FacetKey>()) else { return };
        let can_be_named = !key.is_group() && key.kind() != "price";
        let why = "only a single category, brand, seller, tag, word or attribute value has one";
        problems.require("name", can_be_named || edit.name == Localised::default(), why);
        let mut names = edit.name.by_locale.values().chain([&edit.name.default_text]);
        problems.require("name", names.all(|name| name.is_empty() || !name.trim().is_empty()), "it is blank");
        problems.require("id", keys.insert(key), "an earlier one has it already");
    });
}

fn title(problems: &mut Problems, TitleEdit { id, text }: &TitleEdit) {
    localised(problems, "text", text, limits::TEXT_BYTES);
    let Some(template) = Template::named(id) else { return problems.add("id", "there is no such template") };
    let translations = text.by_locale.values().map(|translated| ("texts", translated));
    for (field, text) in
        translations.chain([("text", &text.default_text)]).filter(|(_, text)| !text.is_empty())
    {
        problems.note(field, template.check(text));
        let most = if template == Template::Fallbacks { usize::MAX } else { 1 };
        problems.require(
            field,
            text.splitn(most, '|').all(|title| !title.trim().is_empty()),
            "a title is blank",
        );
    }
}

fn list<T: Named>(
    problems: &mut Problems,
    field: &str,
    entries: &[T],
    limit: usize,
    check: impl Fn(&mut Problems, &T),
) {
    at_most(problems, field, entries.len(), limit);
    let mut ids = HashSet::default();
    problems.each(field, entries.iter().take(limit), |problems, entry| {
        problems.note(T::ID_FIELD, check_slug("it", entry.id()));
        problems.require(T::ID_FIELD, ids.insert(entry.id()), "an earlier one has it already");
        check(problems, entry);
    });
}

/// Checks a layout name that requests ask for. The document need not have a layout of that name.
fn layout_name(problems: &mut Problems, field: &str, name: &str) {
    problems.note(field, check_slug("it", super::or_home(name)));
}

fn is_in_order<T: Ord>(start: Option<T>, end: Option<T>) -> bool {
    start.zip(end).is_none_or(|(start, end)| start < end)
}

fn at_most(problems: &mut Problems, field: &str, count: usize, limit: usize) {
    problems.note(field, limits::at_most("it", count, limit));
}

fn text(problems: &mut Problems, field: &str, value: &str, limit: usize) {
    problems.note(field, limits::text("it", value, limit));
}

fn category(problems: &mut Problems, field: &str, path: &str) {
    text(problems, field, path, limits::TEXT_BYTES);
    problems.require(field, !category_levels(path).is_empty(), "it names no category");
}

fn localised(problems: &mut Problems, field: &str, value: &Localised, limit: usize) {
    text(problems, field, &value.default_text, limit);
    let field = format!("{field}s");
    at_most(problems, &field, value.by_locale.len(), limits::LOCALES_PER_PRODUCT);
    for (tag, translated) in &value.by_locale {
        problems.note(&field, locale::check(tag).and_then(|()| limits::text(tag, translated, limit)));
    }
}

fn link(problems: &mut Problems, field: &str, url: &str) {
    if problems.note(field, limits::text("it", url, limits::URL_BYTES)).is_some() {
        let why = "it must be an http or https URL, or a path that starts with one /";
        problems.require(field, is_web_link(url), why);
    }
}
