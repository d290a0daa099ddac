//! The facets and the templates that titles are made of.

use vitrine_api::lookup::{FacetQuery, FoundFacet};
use vitrine_domain::page::template::{self, Template};
use vitrine_domain::page::titles::Titles;
use vitrine_domain::{Result, limits};
use vitrine_proto::v1 as pb;

use crate::call::{Call, ask};
use crate::convert::profiles::{facet_kind, read_facet_kind};

pub async fn facets(call: Call, request: pb::ListFacetsRequest) -> Result<pb::ListFacetsResponse> {
    let shop = call.shop(&request.shop)?;
    let query = FacetQuery {
        kind: read_facet_kind(request.kind)?,
        within: request.within,
        text: request.text,
        limit: request.limit as usize,
        with_private_values: call.caller.sees_cost(),
    };
    let to_message = |found: FoundFacet| pb::FoundFacet {
        id: found.id,
        kind: facet_kind(&found.kind).into(),
        name: found.name,
        public: found.is_public,
        locked: found.is_locked,
        suits_titles: found.suits_titles,
        products: found.products,
        values: found.values,
        examples: found.examples,
    };
    let found = ask!(call, cards.find_facets(&shop, query)).await?;
    Ok(pb::ListFacetsResponse { facets: found.into_iter().map(to_message).collect() })
}

pub async fn templates(
    call: Call,
    request: pb::ListTitleTemplatesRequest,
) -> Result<pb::ListTitleTemplatesResponse> {
    let shop = call.shop(&request.shop)?;
    limits::text("locale", &request.locale, limits::ID_BYTES)?;
    let language = ask!(call, cards.counts(&shop)).await?.language;
    let settings = call.directory().shop(&shop)?;
    let titles = Titles::new(&settings, None, &language, &request.locale);
    let to_message =
        |it: &Template| pb::TitleTemplate { id: it.name().into(), text: titles.text(*it).into() };
    Ok(pb::ListTitleTemplatesResponse {
        templates: Template::ALL.iter().map(to_message).collect(),
        shop_locale: settings.locale_or(&language).into(),
        languages: template::languages().map(String::from).collect(),
    })
}
