//! A gRPC client of the admin listener, for commands on a running server.

mod administration;

use prost::Message;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::Channel;
use tonic::{Code, Request, Status};
use vitrine_api::cards::ProductIdPage;
use vitrine_api::{Outcome, Refusal};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::shopper::event::{Event, Origin};
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::time::HOUR;
use vitrine_domain::{Currency, Error, Result, ShopId, Time, limits};
use vitrine_gateway::batch::{Batched, Validation};
use vitrine_gateway::{convert, status};
use vitrine_proto::v1 as pb;
use vitrine_proto::v1::catalog_service_client::CatalogServiceClient;
use vitrine_proto::v1::event_service_client::EventServiceClient;
use vitrine_proto::v1::export_service_client::ExportServiceClient;
use vitrine_proto::v1::overview_service_client::OverviewServiceClient;
use vitrine_proto::v1::picks_service_client::PicksServiceClient;
use vitrine_proto::v1::profile_service_client::ProfileServiceClient;

use crate::channel;

/// The room in a message for its list, after its other fields.
const LIST_BYTES: usize = limits::MESSAGE_BYTES - 1_024;

/// Takes batches of any size, and sends each in as many calls as the server's limits need.
#[derive(Clone)]
pub struct AdminClient {
    channel: Channel,
    authorization: Option<AsciiMetadataValue>,
}

impl AdminClient {
    pub async fn connect(url: &str, key: Option<&str>) -> Result<Self> {
        let authorization = key.map(bearer).transpose()?;
        Ok(Self { channel: channel::connect(url, None).await?, authorization })
    }

    pub async fn upsert(&self, shop: &ShopId, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome> {
        let rows = rows.into_iter().map(|row| Ok(convert::catalog::row(row)));
        send_in_parts(rows, pb::UpsertProductsRequest::LIMIT, |products| async move {
            let observe_time = Some(convert::timestamp(observed_at));
            let request =
                self.request(pb::UpsertProductsRequest { shop: shop.to_string(), products, observe_time });
            let reply = self.catalog().upsert_products(request).await?.into_inner();
            Ok(outcome(reply.accepted, reply.refused, Vec::new()))
        })
        .await
    }

    pub async fn unpublish(&self, shop: &ShopId, variant_ids: Vec<String>) -> Result<Outcome> {
        send_in_parts(
            variant_ids.into_iter().map(Ok),
            pb::UnpublishVariantsRequest::LIMIT,
            |ids| async move {
                let request = self.request(pb::UnpublishVariantsRequest { shop: shop.to_string(), ids });
                let reply = self.catalog().unpublish_variants(request).await?.into_inner();
                Ok(outcome(reply.accepted, reply.refused, Vec::new()))
            },
        )
        .await
    }

    pub async fn product_ids(&self, shop: &ShopId, page_token: &str) -> Result<ProductIdPage> {
        let request =
            self.request(pb::ListProductIdsRequest { shop: shop.to_string(), page_token: page_token.into() });
        let reply = self.catalog().list_product_ids(request).await.map_err(failure)?;
        Ok(convert::catalog::read_id_page(reply.into_inner()))
    }

    pub async fn currency(&self, shop: &ShopId) -> Result<Option<Currency>> {
        let request = self.request(pb::GetCatalogRequest { shop: shop.to_string() });
        let reply = self.catalog().get_catalog(request).await.map_err(failure)?;
        convert::read_text("currency", &reply.into_inner().currency)
    }

    pub async fn import_events(&self, shop: &ShopId, events: Vec<Event>) -> Result<Outcome> {
        // Events are checked here because the wire would turn a quantity of 0 into 1.
        let events = events
            .into_iter()
            .map(|event| event.check(Origin::Import).map(|()| convert::events::event(event)));
        send_in_parts(events, pb::ImportEventsRequest::LIMIT, |events| async move {
            let request = self.request(pb::ImportEventsRequest { shop: shop.to_string(), events });
            let mut client = EventServiceClient::new(self.channel.clone())
                .max_decoding_message_size(limits::MESSAGE_BYTES);
            let reply = client.import_events(request).await?.into_inner();
            Ok(outcome(reply.accepted, reply.refused, reply.unknown_product_ids))
        })
        .await
    }

    pub async fn import_traits(&self, shop: &ShopId, updates: Vec<TraitUpdate>) -> Result<Outcome> {
        let shoppers = updates.into_iter().map(|update| Ok(convert::traits::imported(update)));
        send_in_parts(shoppers, pb::ImportTraitsRequest::LIMIT, |shoppers| async move {
            let request = self.request(pb::ImportTraitsRequest { shop: shop.to_string(), shoppers });
            let reply =
                ProfileServiceClient::new(self.channel.clone()).import_traits(request).await?.into_inner();
            Ok(outcome(reply.accepted, reply.refused, Vec::new()))
        })
        .await
    }

    pub async fn export(&self, request: pb::ExportTableRequest) -> Result<pb::ExportTableResponse> {
        let client = ExportServiceClient::new(self.channel.clone());
        let reply =
            client.max_decoding_message_size(limits::MESSAGE_BYTES).export_table(self.request(request)).await;
        reply.map(tonic::Response::into_inner).map_err(failure)
    }

    pub async fn picks(&self, request: pb::ListPicksRequest) -> Result<pb::ListPicksResponse> {
        let client = PicksServiceClient::new(self.channel.clone());
        let reply = client.max_decoding_message_size(usize::MAX).list_picks(self.request(request)).await;
        reply.map(tonic::Response::into_inner).map_err(failure)
    }

    /// Returns once everything acknowledged so far is reflected in the shop's pages.
    pub async fn settle(&self, shop: &ShopId) -> Result<()> {
        let request = self.request(pb::AwaitPagesRequest { shop: shop.to_string() });
        self.catalog().await_pages(request).await.map(drop).map_err(failure)
    }

    fn catalog(&self) -> CatalogServiceClient<Channel> {
        CatalogServiceClient::new(self.channel.clone()).max_decoding_message_size(limits::MESSAGE_BYTES)
    }

    pub async fn overview(&self, shop: &ShopId) -> Result<pb::GetOverviewResponse> {
        let request = self.request(pb::GetOverviewRequest { shop: shop.to_string() });
        let reply = OverviewServiceClient::new(self.channel.clone()).get_overview(request).await;
        reply.map(tonic::Response::into_inner).map_err(failure)
    }

    /// Adds the key and the timeout, which is long because an import waits for live events.
    fn request<M>(&self, message: M) -> Request<M> {
        let mut request = Request::new(message);
        request.set_timeout(HOUR);
        if let Some(authorization) = &self.authorization {
            request.metadata_mut().insert("authorization", authorization.clone());
        }
        request
    }
}

fn bearer(key: &str) -> Result<AsciiMetadataValue> {
    let mut value = AsciiMetadataValue::try_from(format!("Bearer {}", key.trim()))
        .map_err(|_| Error::invalid("the key has a character that no header can carry"))?;
    value.set_sensitive(true);
    Ok(value)
}

fn failure(status: Status) -> Error {
    if status.code() == Code::Unimplemented {
        return Error::invalid(
            "that address has no such call: give the admin listener's, not the storefront's",
        );
    }
    status::to_error(status)
}

fn outcome(accepted: u32, refused: Vec<pb::Refusal>, unknown_products: Vec<String>) -> Outcome {
    let refusal = |pb::Refusal { index, reason }| Refusal { index: index as usize, reason };
    Outcome {
        accepted: accepted as usize,
        refused: refused.into_iter().map(refusal).collect(),
        unknown_products,
    }
}

async fn send_in_parts<E: Message, F: Future<Output = Result<Outcome, Status>>>(
    elements: impl Iterator<Item = Result<E>>,
    per_call: usize,
    send: impl Fn(Vec<E>) -> F,
) -> Result<Outcome> {
    let fitting =
        |element: E| limits::at_most("its size in bytes", size(&element), LIST_BYTES).map(|()| element);
    let (elements, validation) = Validation::split(elements.map(|element| element.and_then(fitting)));
    let mut outcome = Outcome::default();
    let mut sent = 0;
    for part in split(elements, per_call, LIST_BYTES) {
        let count = part.len();
        let Outcome { accepted, refused, unknown_products } = send(part).await.map_err(failure)?;
        outcome.accepted += accepted;
        outcome.refused.extend(refused.into_iter().map(|it| Refusal { index: sent + it.index, ..it }));
        outcome.unknown_products.extend(unknown_products);
        sent += count;
    }
    validation.merge(outcome)
}

/// Gives at least one part, since even an empty import creates its shop.
fn split<E: Message>(elements: Vec<E>, max_elements: usize, max_bytes: usize) -> Vec<Vec<E>> {
    let mut parts = Vec::new();
    let mut part = Vec::new();
    let mut bytes = 0;
    for element in elements {
        let size = size(&element);
        if part.len() == max_elements || bytes + size > max_bytes {
            parts.push(std::mem::take(&mut part));
            bytes = 0;
        }
        bytes += size;
        part.push(element);
    }
    parts.push(part);
    parts
}

/// Returns the size of an element in a list, with its key and its length.
fn size(element: &impl Message) -> usize {
    let length = element.encoded_len();
    1 + prost::length_delimiter_len(length) + length
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(id_bytes: usize) -> pb::CatalogRow {
        pb::CatalogRow { id: "x".repeat(id_bytes), ..pb::CatalogRow::default() }
    }

    #[test]
    fn parts_keep_to_both_limits() {
        let parts = split([6, 6, 6, 6, 86, 6].map(row).into(), 3, 100);
        assert_eq!(parts.iter().map(Vec::len).collect::<Vec<_>>(), [3, 2, 1]);
    }

    #[tokio::test]
    async fn refusals_from_several_calls_keep_their_indexes() {
        let rows = [1, LIST_BYTES, 1, 1, 1].map(|bytes| Ok(row(bytes)));
        let refuse_the_second =
            |_| async { Ok(outcome(1, vec![pb::Refusal { index: 1, reason: "no".into() }], Vec::new())) };
        let outcome = send_in_parts(rows.into_iter(), 2, refuse_the_second).await.unwrap();
        let indexes: Vec<_> = outcome.refused.iter().map(|refusal| refusal.index).collect();
        assert_eq!((outcome.accepted, indexes), (2, vec![1, 2, 4]));
    }
}
