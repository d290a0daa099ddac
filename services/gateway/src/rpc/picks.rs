//! Picks for many shoppers at once.

use vitrine_domain::Result;
use vitrine_proto::v1 as pb;
use vitrine_runtime::blocking;

use crate::call::{Call, ask};
use crate::convert::picks::{read_request, response};

pub async fn list(call: Call, request: pb::ListPicksRequest) -> Result<pb::ListPicksResponse> {
    let shop = call.shop(&request.shop)?;
    let settings = call.directory().shop(&shop)?;
    let named = request.shoppers.clone();
    let request = read_request(shop, &settings, request)?;
    let page = ask!(call, composer.picks(request)).await?;
    blocking(move || Ok(response(page, named))).await
}
