//! Fits the gate to cases whose answer is known.

use super::{FEATURES, Features, Gate};

const SIZE: usize = FEATURES.len();
const FOLDS: usize = 10;
const STEPS: usize = 30;
/// Keeps the weights finite when the cases can be told apart perfectly.
const RIDGE: f64 = 0.1;

/// One prompt against one history.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// Absent if nothing reached the gate.
    pub features: Option<Features>,
    /// The best match is an answer.
    pub is_right: bool,
    /// Trials that share a prompt or an answer have one number, and are held out together.
    pub group: usize,
}

/// Logistic regression with a ridge, by Newton's method.
pub fn fit<'a>(trials: impl Iterator<Item = &'a Trial> + Clone, threshold: f64) -> Gate {
    let mut gate = Gate { weights: [0.0; SIZE], threshold };
    for _ in 0..STEPS {
        let mut slope = gate.weights.map(|weight| RIDGE * weight);
        let mut curvature: [[f64; SIZE]; SIZE] =
            std::array::from_fn(|row| std::array::from_fn(|column| if row == column { RIDGE } else { 0.0 }));
        for (features, is_right) in trials.clone().filter_map(|trial| Some((trial.features?, trial.is_right))) {
            let confidence = gate.confidence(&features);
            for ((slope, row), own) in slope.iter_mut().zip(&mut curvature).zip(features.0) {
                *slope += (confidence - f64::from(is_right)) * own;
                for (cell, other) in row.iter_mut().zip(features.0) {
                    *cell += confidence * (1.0 - confidence) * own * other;
                }
            }
        }
        let step = solve(curvature, slope);
        gate.weights = std::array::from_fn(|place| gate.weights[place] - step[place]);
        if step.iter().all(|change| change.abs() < 1e-6) {
            break;
        }
    }
    gate
}

/// For each trial, whether a gate that was fitted without its group opens.
pub fn cross_validate(trials: &[Trial], threshold: f64) -> Vec<bool> {
    let without = |fold| fit(trials.iter().filter(move |trial| trial.group % FOLDS != fold), threshold);
    let gates: Vec<Gate> = (0..FOLDS).map(without).collect();
    trials.iter().map(|trial| trial.features.is_some_and(|it| gates[trial.group % FOLDS].opens(&it))).collect()
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut matrix: [[f64; SIZE]; SIZE], mut values: [f64; SIZE]) -> [f64; SIZE] {
    for pivot in 0..SIZE {
        let (pivot_row, pivot_value) = (matrix[pivot], values[pivot]);
        for row in (0..SIZE).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            matrix[row] = std::array::from_fn(|column| matrix[row][column] - factor * pivot_row[column]);
            values[row] -= factor * pivot_value;
        }
    }
    std::array::from_fn(|row| values[row] / matrix[row][row])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(gap: f64, is_right: bool, group: usize) -> Trial {
        let features = Features(std::array::from_fn(|place| [1.0, gap].get(place).copied().unwrap_or(0.0)));
        Trial { features: Some(features), is_right, group }
    }

    #[test]
    fn the_fitted_confidence_is_the_share_that_was_right() {
        let trials: Vec<_> = (0..400).flat_map(|n| [trial(0.0, n % 10 == 0, n), trial(2.0, n % 4 != 0, n)]).collect();
        let gate = fit(trials.iter(), 0.5);
        for (trial, share) in trials.iter().zip([0.1, 0.75]) {
            assert!((gate.confidence(&trial.features.unwrap()) - share).abs() < 0.01);
        }
    }

    #[test]
    fn a_held_out_group_cannot_vouch_for_itself() {
        let trials: Vec<_> = (0..40).map(|n| if n < 10 { trial(3.0, true, 0) } else { trial(0.0, false, n) }).collect();
        assert!(fit(trials.iter(), 0.5).opens(&trials[0].features.unwrap()));
        assert!(!cross_validate(&trials, 0.5)[0]);
    }
}
