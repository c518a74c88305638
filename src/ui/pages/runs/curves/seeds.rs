//! Runs that differ only in seed, as their mean within a band from the lowest to the highest.

const SAMPLES: usize = 200;

/// `[x, lowest, mean, highest]`, in stretches where every run has a line.
pub fn band(runs: &[&[Vec<[f64; 2]>]], [from, to]: [f64; 2]) -> Vec<Vec<[f64; 4]>> {
    let sample = |index: usize| {
        let x = from + (to - from) * index as f64 / SAMPLES as f64;
        let values =
            runs.iter().map(|lines| lines.iter().find_map(|line| value_at(line, x))).collect::<Option<Vec<_>>>()?;
        let (low, high) = values
            .iter()
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)));
        Some([x, low, values.iter().sum::<f64>() / values.len() as f64, high])
    };
    let samples: Vec<_> = (0..=SAMPLES).map(sample).collect();
    samples
        .split(Option::is_none)
        .filter(|stretch| stretch.len() > 1)
        .map(|stretch| stretch.iter().flatten().copied().collect())
        .collect()
}

fn value_at(line: &[[f64; 2]], x: f64) -> Option<f64> {
    let after = line.partition_point(|point| point[0] < x);
    let [x0, y0] = *line.get(after.saturating_sub(1)).filter(|before| before[0] <= x)?;
    let [x1, y1] = *line.get(after)?;
    Some(if x1 > x0 { y0 + (y1 - y0) * (x - x0) / (x1 - x0) } else { y1 })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_band_spans_the_runs_only_where_all_have_data() {
        let band = super::band(&[&[vec![[0.0, 0.0], [10.0, 10.0]]], &[vec![[0.0, 4.0], [5.0, 4.0]]]], [0.0, 10.0]);
        assert_eq!(
            (band.len(), band[0][0], band[0][band[0].len() - 1]),
            (1, [0.0, 0.0, 2.0, 4.0], [5.0, 4.0, 4.5, 5.0])
        );
    }
}
