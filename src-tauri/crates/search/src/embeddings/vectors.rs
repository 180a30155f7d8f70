//! Vectors as they are stored: for each, its piece's seq and kind, its norm, and then one signed byte a dimension.

use super::Piece;
use crate::PassageKind;

const HEADER: usize = 12;

/// Each piece with its vector, as one run of bytes.
pub fn pack(pieces: &[Piece<'_>], vectors: &[Vec<f32>]) -> Vec<u8> {
    let mut packed = Vec::new();
    for (piece, vector) in pieces.iter().zip(vectors) {
        let Probe { bytes, norm } = Probe::new(vector);
        packed.extend([piece.seq, piece.kind as u32, norm.to_bits()].into_iter().flat_map(u32::to_le_bytes));
        packed.extend(bytes);
    }
    packed
}

/// A vector to compare stored ones with.
pub struct Probe {
    bytes: Vec<u8>,
    norm: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    pub seq: u32,
    pub cosine: f32,
}

impl Probe {
    pub fn new(vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let bytes: Vec<u8> =
            vector.iter().map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()).collect();
        Self { norm: dot(&bytes, &bytes).sqrt().max(1.0), bytes }
    }

    /// The nearest of the vectors in `packed` whose pieces are of one of these kinds.
    pub fn nearest(&self, packed: &[u8], kinds: &[PassageKind]) -> Option<Nearest> {
        let compare = |record: &[u8]| {
            let (header, bytes) = record.split_at(HEADER);
            let [seq, kind, norm] = header.as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
            let is_wanted = kinds.iter().any(|wanted| *wanted as u32 == kind);
            is_wanted.then(|| Nearest { seq, cosine: dot(bytes, &self.bytes) / (f32::from_bits(norm) * self.norm) })
        };
        let records = packed.chunks_exact(HEADER + self.bytes.len());
        records.filter_map(compare).max_by(|one, other| one.cosine.total_cmp(&other.cosine))
    }
}

fn dot(one: &[u8], other: &[u8]) -> f32 {
    let signed = |byte: &u8| i32::from(byte.cast_signed());
    one.iter().zip(other).map(|(one, other)| signed(one) * signed(other)).sum::<i32>() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_nearest_vector_of_a_wanted_kind() {
        let piece = |seq, kind| Piece { seq, kind, text: "" };
        let pieces = [piece(1, PassageKind::Prompt), piece(2, PassageKind::Reply), piece(3, PassageKind::Reply)];
        let packed = pack(&pieces, &[vec![-3.0, 4.0], vec![0.0, 0.02], vec![0.0, 0.0]]);
        let nearest = |kinds| {
            let nearest = Probe::new(&[-0.6, 0.8]).nearest(&packed, kinds).unwrap();
            (nearest.seq, (nearest.cosine * 100.0).round())
        };
        assert_eq!([nearest(&PassageKind::ALL), nearest(&[PassageKind::Reply])], [(1, 100.0), (2, 80.0)]);
    }
}
