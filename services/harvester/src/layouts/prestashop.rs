//! Reads PrestaShop's products: the list that its back office exports, and the fuller file that it imports.
//!
//! A product's variants are in a second file, of combinations, which must be part of the same import.

use std::collections::{HashMap, HashSet};

use vitrine_domain::{Error, Result};
use vitrine_notation::is_digits;
use vitrine_platforms::shopify::variant_id;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::common::{hide_if_unpriced, is_no, is_positive, set_categories, set_description, split_list};
use super::layout::{Export, Layout, PLATFORM, Translator};
use super::parent::inherit;
use crate::row::Field::*;
use crate::row::{PackedRow, Row, key};
use crate::sort::disk_error;
use crate::spill::{Spill, SpillWriter};

const WITH_TAX: [&str; 3] = ["price(taxincl.)", "pricetaxincluded", "finalprice"];
const WITHOUT_TAX: [&str; 4] =
    ["price(taxexcl.)", "pricetaxexcluded", "pricetaxexcludedorpricetaxincluded", "baseprice"];

pub static PRODUCTS: Layout = Layout {
    signature: &[
        &["name", "name*"],
        &["active(0/1)", "reference", "reference#"],
        // Any shop may write "final price" or "base price", so these count only together.
        &[WITH_TAX[0], WITH_TAX[1], WITHOUT_TAX[0], WITHOUT_TAX[1], WITHOUT_TAX[2], WITH_TAX[2]],
        &[WITH_TAX[0], WITH_TAX[1], WITHOUT_TAX[0], WITHOUT_TAX[1], WITHOUT_TAX[2], WITHOUT_TAX[3]],
    ],
    // PrestaShop writes few of these, but a column that someone has added must not be lost.
    fields: &[Id, Brand, Currency, Url, ImageUrl, SalePrice, SaleStartsAt, SaleEndsAt, Cost, Tags],
    aliases: &[
        ("productid", Id),
        ("name", Title),
        ("name*", Title),
        ("reference", Sku),
        ("reference#", Sku),
        ("manufacturer", Brand),
        (WITH_TAX[0], Price),
        (WITH_TAX[1], Price),
        (WITH_TAX[2], Price),
        (WITHOUT_TAX[0], Price),
        (WITHOUT_TAX[1], Price),
        (WITHOUT_TAX[2], Price),
        (WITHOUT_TAX[3], Price),
        ("wholesaleprice", Cost),
        ("discountamount", AmountOff),
        ("discountpercent", PercentOff),
        ("discountfrom(yyyymmdd)", SaleStartsAt),
        ("discountto(yyyymmdd)", SaleEndsAt),
        ("productcreationdate", PublishedAt),
        ("active(0/1)", Published),
        ("status", Published),
        ("quantity", Availability),
        ("tags(x,y,z...)", Tags),
    ],
    required: &[&[Id, Sku]],
    translator: Some(Products::prescan),
    ..PLATFORM
};

pub static COMBINATIONS: Layout = Layout {
    signature: &[&OPTION_NAMES, &OPTION_VALUES],
    aliases: &[
        ("productid*", GroupId),
        ("productid", GroupId),
        ("productreference", Handle),
        ("reference", Sku),
        ("wholesaleprice", Cost),
        ("impactonprice", Surcharge),
        ("quantity", Availability),
    ],
    required: &[&[GroupId, Handle]],
    translator: Some(Combinations::prescan),
    ..PLATFORM
};

const OPTION_NAMES: [&str; 2] = ["attribute(name:type:position)*", "attribute(name:type:position)"];
const OPTION_VALUES: [&str; 2] = ["value(value:position)*", "value(value:position)"];
/// Marks a product that is sold when it has no units left, in the row that its combinations inherit from.
const BACK_ORDER: &str = "backorder";

/// Hashes the two names of a product: its id and its reference.
fn names(id: &str, reference: &str) -> impl Iterator<Item = u64> + use<> {
    let hash = |name: &str, seed| (!name.is_empty()).then(|| xxh3_64_with_seed(name.as_bytes(), seed));
    [hash(id.trim_end_matches(".0"), 0), hash(reference, 1)].into_iter().flatten()
}

/// Returns the name by which a combination refers to its product.
fn product_of(combination: &Row) -> Option<u64> {
    names(combination.get(GroupId), combination.get(Handle)).next()
}

struct Products {
    with_combinations: HashSet<u64>,
    may_lack_tax: bool,
}

impl Products {
    fn prescan(export: Export) -> Result<Box<dyn Translator>> {
        let mut with_combinations = HashSet::new();
        (export.scan_others)(&COMBINATIONS, &mut |row| with_combinations.extend(product_of(row)))?;
        // The price without tax is left over only where there is one with tax.
        let may_lack_tax = !export.has_other(&WITHOUT_TAX);
        Ok(Box::new(Self { with_combinations, may_lack_tax }))
    }
}

impl Translator for Products {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        row.is_part =
            names(exported.get(Id), exported.get(Sku)).any(|it| self.with_combinations.contains(&it));
        if row.is_part { Ok(()) } else { describe(exported, row) }
    }

    fn note(&self) -> Option<&'static str> {
        self.may_lack_tax
            .then_some("Prices are taken as the file has them: PrestaShop's tax rules are not applied.")
    }
}

/// The products wait on disk, since any combination may name any of them.
struct Combinations {
    products: Spill,
    indexes: HashMap<u64, usize>,
    product: Row,
    loaded: Option<usize>,
}

impl Combinations {
    fn prescan(export: Export) -> Result<Box<dyn Translator>> {
        let mut products = SpillWriter::default();
        let mut indexes = HashMap::new();
        let mut row = Row::default();
        let mut written = Ok(());
        (export.scan_others)(&PRODUCTS, &mut |exported| {
            row.start_from(exported);
            row.defect = describe(exported, &mut row).err();
            row.copy(Id, GroupId);
            row.copy(Sku, Handle);
            let packed = postcard::to_stdvec(&PackedRow::of(&row)).map_err(Error::internal);
            match packed.and_then(|bytes| products.push(&bytes).map_err(disk_error)) {
                Ok(index) => {
                    indexes.extend(names(exported.get(Id), exported.get(Sku)).map(|name| (name, index)))
                }
                Err(error) => written = Err(error),
            }
        })?;
        let products = written.and(products.finish().map_err(disk_error))?;
        Ok(Box::new(Self { products, indexes, product: row, loaded: None }))
    }

    fn load(&mut self, index: usize) -> Result<()> {
        let bytes = self.products.get(index).map_err(disk_error)?.unwrap_or_default();
        let packed: PackedRow = postcard::from_bytes(bytes).map_err(Error::internal)?;
        self.product.start(0);
        packed.write_to(&mut self.product);
        self.product.defect = packed.defect;
        self.loaded = Some(index);
        Ok(())
    }
}

impl Translator for Combinations {
    fn translate(&mut self, exported: &Row, row: &mut Row) -> Result<(), String> {
        let index = product_of(exported).and_then(|name| self.indexes.get(&name).copied());
        let index = index.ok_or("its product is missing; import the products' file in the same command")?;
        if self.loaded != Some(index) {
            self.load(index).map_err(|error| error.message)?;
        }
        self.product.defect.clone().map_or(Ok(()), Err)?;
        let names = list(exported.first_of(&OPTION_NAMES));
        let values = list(exported.first_of(&OPTION_VALUES));
        let values =
            Vec::from_iter(values.iter().map(|it| it.rsplit_once(':').map_or(it.as_str(), |it| it.0)));
        for (name, value) in names.iter().zip(&values) {
            row.add_attribute(name.split(':').next().unwrap_or_default(), value);
        }
        [GroupId, Handle].into_iter().for_each(|field| row.put(field, ""));
        if is_positive(exported.get(Cost)) == Some(false) {
            row.put(Cost, "");
        }
        if self.product.get(Availability) == BACK_ORDER {
            row.put(Availability, BACK_ORDER);
        }
        inherit(row, &self.product);
        row.inherit(&self.product, &[Availability, AmountOff, PercentOff]);
        row.fill(Id, &variant_id(self.product.get(GroupId).trim_end_matches(".0"), &values));
        Ok(())
    }
}

/// Splits at PrestaShop's usual separator of values, or at the one that shops with commas in their values choose.
fn list(cell: &str) -> Vec<String> {
    split_list(cell, if cell.contains('|') { '|' } else { ',' })
}

fn describe(exported: &Row, row: &mut Row) -> Result<(), String> {
    if exported.has(Id) {
        let id = exported.get(Id).trim_end_matches(".0");
        row.fill(Url, &format!("/index.php?controller=product&id_product={id}"));
    }
    row.fill(Id, exported.get(Sku));
    row.fill(
        ImageUrl,
        exported.first_of(&["imageurls(x,y,z...)", "image"]).split([',', '|']).next().unwrap_or_default(),
    );
    for field in [SaleStartsAt, SaleEndsAt, PublishedAt, Cost] {
        if exported.get(field).bytes().all(|it| !(b'1'..=b'9').contains(&it)) {
            row.put(field, "");
        }
    }
    let mut paths =
        Vec::from_iter(list(exported.other("categories(x,y,z...)")).iter().map(|it| split_list(it, '/')));
    paths.push(split_list(exported.other("category"), '>'));
    // Every category lies below Home, and a file may give one by its number.
    paths.iter_mut().for_each(|path| path.retain(|level| level != "Home" && !is_digits(level)));
    set_categories(row, &paths);
    set_description(row, exported.first_of(&["description", "summary", "shortdescription"]));
    let features =
        exported.first_of(&["feature(name:value:position)", "feature(name:value:position:customized)"]);
    for feature in list(features) {
        if let [name, value, ..] = Vec::from_iter(feature.split(':'))[..] {
            row.add_attribute(name, value);
        }
    }
    if exported.first_of(&["outofstockaction", "outofstock", "actionwhenoutofstock"]).trim_end_matches(".0")
        == "1"
    {
        row.put(Availability, BACK_ORDER);
    }
    let visibility = exported.other("visibility");
    let is_listed = match key(visibility).as_str() {
        "" | "both" | "catalog" => true,
        "search" | "none" => false,
        _ => return Err(format!("visibility {visibility:.40?} is not both, catalog, search or none")),
    };
    if !is_listed || is_no(exported.other("availablefororder(0=no,1=yes)")) {
        row.put(Published, "false");
    }
    hide_if_unpriced(row);
    Ok(())
}
