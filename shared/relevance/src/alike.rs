//! Which products the same shoppers choose, whenever they do.

use vitrine_domain::learned::Alike;
use vitrine_domain::signals::Neighbour;
use vitrine_domain::{ProductNo, keep_best};

const NEIGHBOURS: usize = 24;
/// The work grows with the square of a shopper's products, so only the latest count.
const OF_A_SHOPPER: usize = 120;
/// Keeps two products that one shopper happened on from looking like twins.
const DOUBT: f32 = 2.0;

/// A cosine over shoppers, in which one who chooses much says less about each choice. Each
/// shopper's products come latest first.
pub fn alike(shoppers: impl Iterator<Item = impl Iterator<Item = ProductNo>>) -> Alike {
    let baskets: Vec<Vec<ProductNo>> = shoppers.map(distinct).filter(|basket| basket.len() > 1).collect();
    let say = |basket: &[ProductNo]| (basket.len() as f32 / 2.0).sqrt().recip();
    let mut choices: Vec<(ProductNo, u32)> = (0..)
        .zip(&baskets)
        .flat_map(|(shopper, basket)| basket.iter().map(move |product| (*product, shopper)))
        .collect();
    choices.sort_unstable();
    let span = choices.last().map_or(0, |(product, _)| product.index() + 1);
    let mut norms = vec![0.0; span];
    choices.iter().for_each(|(product, shopper)| norms[product.index()] += say(&baskets[*shopper as usize]));
    norms.iter_mut().for_each(|norm| *norm = f32::sqrt(*norm));

    let mut alike = Alike { lists: vec![0..0; span], neighbours: Vec::new() };
    let (mut together, mut met) = (vec![0.0; span], Vec::new());
    for of_one in choices.chunk_by(|a, b| a.0 == b.0) {
        let product = of_one[0].0;
        for basket in of_one.iter().map(|(_, shopper)| &baskets[*shopper as usize]) {
            let say = say(basket);
            for other in basket.iter().filter(|other| **other != product) {
                if together[other.index()] == 0.0 {
                    met.push((*other, 0.0));
                }
                together[other.index()] += say;
            }
        }
        for (no, weight) in &mut met {
            *weight = std::mem::take(&mut together[no.index()])
                / (norms[product.index()] * norms[no.index()] + DOUBT);
        }
        keep_best(&mut met, NEIGHBOURS, |a, b| f32::total_cmp(&b.1, &a.1).then(a.0.cmp(&b.0)));
        let start = alike.neighbours.len() as u32;
        alike.neighbours.extend(met.drain(..).map(|(no, weight)| Neighbour::new(no, weight)));
        alike.lists[product.index()] = start..alike.neighbours.len() as u32;
    }
    alike
}

fn distinct(products: impl Iterator<Item = ProductNo>) -> Vec<ProductNo> {
    let mut kept = Vec::new();
    for product in products {
        if !kept.contains(&product) {
            kept.push(product);
        }
        if kept.len() == OF_A_SHOPPER {
            break;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn likeness_is_a_shrunk_cosine() {
        let shoppers = [vec![0, 1, 0], vec![0, 1], vec![0, 1], vec![0, 1], vec![2]];
        let alike = alike(shoppers.iter().map(|products| products.iter().copied().map(ProductNo)));
        assert_eq!(alike.of(ProductNo(0)), [Neighbour::new(ProductNo(1), 4.0 / (4.0 + DOUBT))]);
        assert_eq!(alike.of(ProductNo(2)), []);
    }
}
