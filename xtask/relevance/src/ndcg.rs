//! Normalised discounted cumulative gain, as trec_eval's `ndcg_cut_10` computes it.

use std::collections::HashMap;

/// The grade of each judged document of one query.
pub(crate) type Gains = HashMap<String, i32>;

/// Gains are linear, and equal scores go by descending id.
pub(crate) fn at_10(mut run: Vec<(f32, String)>, gains: &Gains) -> f64 {
    run.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.cmp(&left.1)));
    let found = run
        .iter()
        .map(|(_, id)| gains.get(id).copied().unwrap_or(0));
    let mut ideal: Vec<_> = gains.values().copied().collect();
    ideal.sort_by(|left, right| right.cmp(left));
    let ideal = discounted(ideal.into_iter());
    if ideal > 0.0 {
        discounted(found) / ideal
    } else {
        0.0
    }
}

fn discounted(gains: impl Iterator<Item = i32>) -> f64 {
    let at_rank = |(rank, gain): (i32, i32)| f64::from(gain.max(0)) / f64::from(rank + 1).log2();
    (1..=10).zip(gains).map(at_rank).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_are_linear_and_ties_go_by_descending_id() {
        let gains = Gains::from([("a".into(), 3), ("c".into(), 1), ("d".into(), -1)]);
        let run = vec![(1.0, "a".into()), (1.0, "b".into()), (2.0, "d".into())];
        let expected = (3.0 / 2.0) / (3.0 + 1.0 / 3f64.log2());
        assert!((at_10(run, &gains) - expected).abs() < 1e-12);
        assert_eq!(at_10(Vec::new(), &gains), 0.0);
    }

    #[test]
    fn the_eleventh_hit_does_not_count() {
        let run = |hits| (0..hits).map(|n| (n as f32, format!("{n}"))).collect();
        let gains = Gains::from([("0".into(), 1)]);
        assert!(at_10(run(10), &gains) > 0.0);
        assert_eq!(at_10(run(11), &gains), 0.0);
    }
}
