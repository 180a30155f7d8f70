//! Which sentences are central to a text: TextRank over their TF-IDF vectors.

use std::collections::BTreeMap;

const DAMPING: f64 = 0.85;
const ROUNDS: usize = 20;

/// A text's terms with their weights, scaled to length 1.
pub(super) struct Vector(BTreeMap<String, f64>);

impl Vector {
    /// The cosine: 0 with no term in common, and 1 for the same terms in the same proportions.
    pub fn likeness(&self, other: &Self) -> f64 {
        self.0.iter().filter_map(|(term, weight)| Some(weight * other.0.get(term)?)).sum()
    }
}

/// Each text is a document, so a term that is in all of them weighs little.
pub(super) fn vectors<'text>(texts: impl IntoIterator<Item = &'text str>) -> Vec<Vector> {
    let count = |text| {
        let mut counts = BTreeMap::<String, f64>::new();
        recall_search::terms_of(text).into_iter().for_each(|term| *counts.entry(term).or_default() += 1.0);
        counts
    };
    let counts: Vec<_> = texts.into_iter().map(count).collect();
    let mut spread = BTreeMap::<&str, f64>::new();
    counts.iter().flat_map(BTreeMap::keys).for_each(|term| *spread.entry(term).or_default() += 1.0);
    let weigh = |terms: &BTreeMap<String, f64>| {
        let weight = |term: &str, count: f64| (1.0 + count.ln()) * (1.0 + counts.len() as f64 / spread[term]).ln();
        let length = terms.iter().map(|(term, count)| weight(term, *count).powi(2)).sum::<f64>().sqrt();
        Vector(terms.iter().map(|(term, count)| (term.clone(), weight(term, *count) / length)).collect())
    };
    counts.iter().map(weigh).collect()
}

/// PageRank over the graph whose edges are the likenesses. The scores average about 1.
pub(super) fn centrality(vectors: &[Vector]) -> Vec<f64> {
    let mut edges = vec![Vec::new(); vectors.len()];
    for (one, vector) in vectors.iter().enumerate() {
        for (other, earlier) in vectors[..one].iter().enumerate() {
            let weight = vector.likeness(earlier);
            if weight > 0.0 {
                edges[one].push((other, weight));
                edges[other].push((one, weight));
            }
        }
    }
    let totals: Vec<f64> = edges.iter().map(|own| own.iter().map(|(_, weight)| weight).sum()).collect();
    (0..ROUNDS).fold(vec![1.0; vectors.len()], |scores, _| {
        let received = |own: &Vec<(usize, f64)>| -> f64 {
            own.iter().map(|&(from, weight)| scores[from] * weight / totals[from]).sum()
        };
        edges.iter().map(|own| 1.0 - DAMPING + DAMPING * received(own)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentence_that_ties_the_others_together_is_central() {
        let texts =
            ["The cache is stale.", "A stale cache breaks the refund total.", "Refund totals are off.", "Lunch."];
        let scores = centrality(&vectors(texts));
        assert!(scores[1] > scores[0].max(scores[2]) && scores[0].min(scores[2]) > scores[3], "{scores:?}");
    }
}
