//! The products of one built-in theme, such as deals.

use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

struct ThemeRow {
    theme: ThemeKind,
    kind: RowKind,
    template: Template,
    weight: f32,
}

const ROWS: [ThemeRow; 4] = [
    ThemeRow {
        theme: ThemeKind::Bestseller,
        kind: RowKind::Bestsellers,
        template: Template::Bestsellers,
        weight: 0.95,
    },
    ThemeRow {
        theme: ThemeKind::Trending,
        kind: RowKind::Trending,
        template: Template::Trending,
        weight: 1.0,
    },
    ThemeRow { theme: ThemeKind::Discount, kind: RowKind::Deals, template: Template::Deals, weight: 1.0 },
    ThemeRow { theme: ThemeKind::New, kind: RowKind::New, template: Template::New, weight: 1.0 },
];

pub fn propose(proposals: &mut Proposals) {
    for ThemeRow { theme, kind, template, weight } in ROWS {
        let Some(members) = proposals.inputs.shelf.theme(theme).filter(|it| !it.top_products.is_empty())
        else {
            continue;
        };
        let products = proposals.inputs.products;
        if theme == ThemeKind::Discount {
            let listings = proposals.retrieved.pool.candidates().iter().map(|it| it.listing);
            products.table.prefetch(listings.filter(|it| members.contains(it)).map(|it| it.no));
        }
        let still_holds = |no| theme != ThemeKind::Discount || products.may_be_on_sale(no);
        let filter = proposals.filter(|it| members.contains(it.listing) && still_holds(it.listing.no));
        proposals.add(RowSpec { weight, ..RowSpec::new(kind, Title::Plain(template), filter) });
    }
}
