//! The index's documents as TF-IDF vectors, and the search for each one's nearest.

use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, TERMINATED};
use vitrine_domain::{keep_best, keep_best_unsorted};

use super::index::{ProductIndex, WeightedField};

/// A term's inverse document frequency is raised to this power, since the rare terms of a product's text, such
/// as its line or model, say the most.
const RARITY: f32 = 1.5;
/// A search reads about this many postings for each document of a large index, and more in a small one.
const FEWEST_POSTINGS: usize = 600;
const ALL_POSTINGS: usize = 40_000_000;
/// This many times the wanted number of documents are scored in full.
const SHORTLIST: usize = 2;

type Weighted = (u32, f32);

pub struct Vectors {
    /// For each term, its documents with the highest weights, highest first.
    postings: Vec<Box<[Weighted]>>,
    /// For each document, its terms, highest weight first. Its vector has a length of at most 1.
    documents: Vec<Vec<Weighted>>,
    /// How many postings a search may read.
    budget: usize,
    /// Both are all zeros between searches, and are indexed by document and by term.
    sums: Vec<f32>,
    query: Vec<f32>,
}

fn highest_first(a: &Weighted, b: &Weighted) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

impl Vectors {
    pub fn of(index: &ProductIndex) -> tantivy::Result<Self> {
        let count = index.searcher.num_docs() as usize;
        let mut vectors = Self {
            postings: Vec::new(),
            documents: vec![Vec::new(); count],
            budget: (ALL_POSTINGS / count.max(1)).max(FEWEST_POSTINGS),
            sums: vec![0.0; count],
            query: Vec::new(),
        };
        let total: f32 = index.fields.iter().map(|it| it.weight).sum();
        for WeightedField { field, weight } in &index.fields {
            let mut squares = vec![0.0; count];
            each_term(index, *field, |postings| {
                postings.iter().for_each(|(document, weight)| squares[*document as usize] += weight * weight);
            })?;
            let scales: Vec<f32> = squares.iter().map(|square| (weight / total / square).sqrt()).collect();
            each_term(index, *field, |postings| {
                postings.iter_mut().for_each(|(document, weight)| *weight *= scales[*document as usize]);
                vectors.add_term(postings);
            })?;
        }
        vectors.documents.iter_mut().for_each(|terms| terms.sort_unstable_by(highest_first));
        vectors.query = vec![0.0; vectors.postings.len()];
        Ok(vectors)
    }

    fn add_term(&mut self, postings: &mut Vec<Weighted>) {
        let term = self.postings.len() as u32;
        postings
            .iter()
            .for_each(|(document, weight)| self.documents[*document as usize].push((term, *weight)));
        // No one term may use up a search.
        keep_best(postings, self.budget / 6, highest_first);
        self.postings.push(postings.as_slice().into());
    }

    /// Returns the documents nearest to `document`, with their cosines. `preference` multiplies a cosine only
    /// while they are chosen, and a document for which it is 0 is left out.
    pub fn nearest(
        &mut self,
        document: DocId,
        count: usize,
        preference: impl Fn(DocId) -> f32,
    ) -> Vec<Weighted> {
        let terms = &self.documents[document as usize];
        let mut found: Vec<Weighted> = Vec::with_capacity(self.budget.min(self.sums.len()));
        let mut read = 0;
        for (term, weight) in terms {
            let postings = &self.postings[*term as usize];
            for (other, other_weight) in postings {
                let sum = &mut self.sums[*other as usize];
                if *sum == 0.0 {
                    found.push((*other, 0.0));
                }
                *sum += weight * other_weight;
            }
            read += postings.len();
            if read >= self.budget {
                break;
            }
        }
        found.retain_mut(|(other, score)| {
            *score = std::mem::take(&mut self.sums[*other as usize]) * preference(*other);
            *score > 0.0 && *other != document
        });
        keep_best_unsorted(&mut found, SHORTLIST * count, highest_first);

        terms.iter().for_each(|(term, weight)| self.query[*term as usize] = *weight);
        for (other, score) in &mut found {
            let products = self.documents[*other as usize]
                .iter()
                .map(|(term, weight)| self.query[*term as usize] * weight);
            *score = products.sum::<f32>() * preference(*other);
        }
        terms.iter().for_each(|(term, _)| self.query[*term as usize] = 0.0);
        keep_best(&mut found, count, highest_first);
        found.iter_mut().for_each(|(other, score)| *score /= preference(*other));
        found.sort_unstable_by(highest_first);
        found
    }
}

/// Visits the TF-IDF weights of each term that some documents share, and others lack.
fn each_term(
    index: &ProductIndex,
    field: tantivy::schema::Field,
    mut visit: impl FnMut(&mut Vec<Weighted>),
) -> tantivy::Result<()> {
    let Some(segment) = index.searcher.segment_readers().first() else { return Ok(()) };
    let reader = segment.inverted_index(field)?;
    let mut terms = reader.terms().stream()?;
    let mut weights = Vec::new();
    while let Some((_, term)) = terms.next() {
        if !(2..segment.num_docs()).contains(&term.doc_freq) {
            continue;
        }
        let rarity = (segment.num_docs() as f32 / term.doc_freq as f32).ln().powf(RARITY);
        let mut postings = reader.read_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
        weights.clear();
        while postings.doc() != TERMINATED {
            weights.push((postings.doc(), rarity * (1.0 + (postings.term_freq() as f32).ln())));
            postings.advance();
        }
        visit(&mut weights);
    }
    Ok(())
}
