//! What is usual among a dataset's episodes. Ranks are used, so that the spoilt episodes do not set the standard.

/// The lower of two middle values. Zero if there are none, as for the quartiles.
pub fn median(values: Vec<f64>) -> f64 {
    let rank = values.len().saturating_sub(1) / 2;
    at_rank(values, rank)
}

pub fn lower_quartile(values: Vec<f64>) -> f64 {
    let rank = values.len().saturating_sub(1) / 4;
    at_rank(values, rank)
}

pub fn upper_quartile(values: Vec<f64>) -> f64 {
    let last = values.len().saturating_sub(1);
    at_rank(values, last - last / 4)
}

fn at_rank(mut values: Vec<f64>, rank: usize) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
