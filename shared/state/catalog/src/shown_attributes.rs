//! The public attributes that a request asks cards to carry, such as colours and the sizes in stock.

use foldhash::HashMap;
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::catalog::product::Variant;
use vitrine_domain::catalog::summary::ShownAttribute;
use vitrine_domain::{ProductKey, Result};
use vitrine_runtime::blocking;

use crate::{Catalog, ShopCatalog, is_same_attribute};

const MOST_VALUES: usize = 100;
/// Products of more stored bytes than this take too long to decode on a thread that answers pages.
const QUICK_BYTES: usize = 64 << 10;

impl ShopCatalog {
    /// Returns each product's attributes of these names. The table that pages read has no variant's stock, so this
    /// reads the catalogue itself.
    pub async fn shown_attributes(
        &self,
        products: Vec<ProductKey>,
        names: &[String],
        market: &str,
    ) -> Result<Vec<Box<[ShownAttribute]>>> {
        let table = self.table();
        let bytes: usize = products.iter().filter_map(|key| Some(table.resolve(*key)?.1.body().len())).sum();
        let mut reader = Reader { names: names.into(), market: market.into(), spellings: HashMap::default() };
        if bytes <= QUICK_BYTES {
            return self
                .read_async(move |catalog| products.iter().map(|key| reader.read(catalog, *key)).collect())
                .await;
        }
        let catalog = self.clone();
        blocking(move || Ok(products.iter().map(|key| reader.read(&catalog.read(), *key)).collect())).await
    }
}

struct Reader {
    names: Vec<String>,
    market: String,
    /// For each name that the catalogue has used so far, the index of the one that was asked for.
    spellings: HashMap<String, Option<usize>>,
}

impl Reader {
    fn read(&mut self, catalog: &Catalog, key: ProductKey) -> Box<[ShownAttribute]> {
        let Some((_, entry)) = catalog.resolve(key) else { return Box::default() };
        let market = catalog.table.market(&self.market).ok().flatten();
        let can_be_ordered = |variant: &&Variant| {
            let key = ProductKey::of(&variant.id);
            let stock =
                market.and_then(|it| it.availability(key)).unwrap_or_else(|| catalog.availability(variant));
            variant.published && stock.in_stock && market.is_none_or(|it| it.offer(key).is_some())
        };
        let product = entry.product();
        let product = product.as_launched(catalog.priced_at());
        let mut shown = Vec::from_iter(
            self.names.iter().map(|name| ShownAttribute { name: name.clone(), values: Vec::new() }),
        );
        for (name, value) in product.variants.iter().filter(can_be_ordered).flat_map(|it| &it.attributes) {
            let Some(values) = self.index_of(name).map(|index| &mut shown[index].values) else { continue };
            let facet = || Facet::Attribute { name: name.clone(), value: value.clone() };
            if values.len() < MOST_VALUES
                && !values.contains(value)
                && catalog.table.interests.settings().is_public(&facet())
            {
                values.push(value.clone());
            }
        }
        shown.into_iter().filter(|it| !it.values.is_empty()).collect()
    }

    fn index_of(&mut self, spelling: &str) -> Option<usize> {
        self.spellings.get(spelling).copied().unwrap_or_else(|| {
            let index = self.names.iter().position(|name| is_same_attribute(name, spelling));
            self.spellings.insert(spelling.into(), index);
            index
        })
    }
}
