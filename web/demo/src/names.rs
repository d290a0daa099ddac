//! Invented names for brands and models.

use rand::seq::IndexedRandom;

use crate::kinds::Department;

const STEMS: [&str; 40] = [
    "Alder", "Bram", "Corve", "Dun", "Elm", "Fen", "Garn", "Hale", "Isen", "Juni", "Kes", "Lark", "Marl",
    "Nor", "Oster", "Pell", "Quill", "Rook", "Sorrel", "Tarn", "Ulm", "Vesper", "Wren", "Yarrow", "Arden",
    "Birch", "Cald", "Dray", "Ember", "Flint", "Gorse", "Heron", "Iver", "Kiln", "Linn", "Moss", "Nettle",
    "Orrin", "Pike", "Rowan",
];
const ENDINGS: [&str; 12] =
    ["wick", "mere", "holt", "vale", "croft", "by", "stead", "fold", "moor", "beck", "haven", "combe"];
const SUFFIXES: [&str; 12] = [
    "", " & Co", " Works", " Supply", " Studio", " Goods", " Makers", " House", " Trading", " Guild",
    " Atelier", " Union",
];
const MODELS: [&str; 48] = [
    "Arc",
    "Atlas",
    "Aurora",
    "Basin",
    "Beacon",
    "Bay",
    "Cairn",
    "Canyon",
    "Cinder",
    "Cove",
    "Crest",
    "Daybreak",
    "Delta",
    "Drift",
    "Dune",
    "Echo",
    "Equinox",
    "Fable",
    "Field",
    "Fjord",
    "Glade",
    "Grove",
    "Halo",
    "Harbour",
    "Harvest",
    "Horizon",
    "Isle",
    "Lagoon",
    "Lantern",
    "Meadow",
    "Meridian",
    "Mesa",
    "Mistral",
    "Nomad",
    "Northerly",
    "Orchard",
    "Pebble",
    "Prairie",
    "Quarry",
    "Ridge",
    "Sierra",
    "Solstice",
    "Sunday",
    "Terrace",
    "Tide",
    "Tundra",
    "Vista",
    "Zenith",
];

pub const BRANDS_PER_DEPARTMENT: usize = STEMS.len() * ENDINGS.len() * SUFFIXES.len() / Department::COUNT;

/// Returns a brand's name, which is unique for every number below [`BRANDS_PER_DEPARTMENT`].
pub fn brand(department: Department, brand: usize) -> String {
    let number = brand * Department::COUNT + department as usize;
    let stem = number % STEMS.len();
    let round = number / STEMS.len();
    [STEMS[stem], ENDINGS[(round + stem) % ENDINGS.len()], SUFFIXES[round / ENDINGS.len()]].concat()
}

pub fn model(rng: &mut impl rand::Rng) -> &'static str {
    MODELS.choose(rng).expect("there are models")
}
