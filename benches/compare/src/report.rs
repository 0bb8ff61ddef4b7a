//! Markdown tables, printed a line at a time as the rows finish.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::time::Duration;

use crate::measure::Samples;

#[derive(Clone, Copy)]
pub enum Figure {
    Latency {
        mean: Duration,
        p99: Duration,
    },
    Time(Duration),
    /// So many of a unit each second.
    Rate(f64, &'static str),
    Bytes(u64),
    Count(usize),
}

impl Figure {
    /// Less is better.
    fn cost(self) -> f64 {
        match self {
            Self::Latency { mean: time, .. } | Self::Time(time) => time.as_secs_f64(),
            Self::Rate(rate, _) => rate.recip(),
            Self::Bytes(bytes) => bytes as f64,
            Self::Count(count) => count as f64,
        }
    }
}

impl From<&Samples> for Figure {
    fn from(samples: &Samples) -> Self {
        Self::Latency {
            mean: samples.mean(),
            p99: samples.quantile(0.99),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Latency { mean, p99 } => write!(f, "{} / {}", Self::Time(mean), Self::Time(p99)),
            Self::Time(time) => match time.as_secs_f64() {
                seconds @ ..1e-3 => write!(f, "{:.1} µs", seconds * 1e6),
                seconds @ ..1.0 => write!(f, "{:.2} ms", seconds * 1e3),
                seconds => write!(f, "{seconds:.2} s"),
            },
            Self::Rate(rate, unit) => write!(f, "{rate:.0} {unit}/s"),
            Self::Bytes(bytes) => write!(f, "{:.1} MB", bytes as f64 / 1e6),
            Self::Count(count) => write!(f, "{count}"),
        }
    }
}

/// One line of a table. Ours is judged against the best of the peers.
pub struct Line {
    row: String,
    work: String,
    ours: Figure,
    peers: Vec<(&'static str, Figure)>,
    target: Option<f64>,
    met_otherwise: bool,
    comparable: bool,
    notes: Vec<String>,
}

impl Line {
    pub fn new(row: &str, work: impl Into<String>, ours: Figure) -> Self {
        Self {
            row: row.to_owned(),
            work: work.into(),
            ours,
            peers: Vec::new(),
            target: None,
            met_otherwise: false,
            comparable: true,
            notes: Vec::new(),
        }
    }

    pub fn peers(mut self, peers: impl IntoIterator<Item = (&'static str, Figure)>) -> Self {
        self.peers.extend(peers);
        self
    }

    /// The least ratio to the best peer that is wanted.
    pub fn target(mut self, ratio: f64) -> Self {
        self.target = Some(ratio);
        self
    }

    /// A second way to meet the target: `ratio` times another figure.
    pub fn or_target(mut self, ratio: f64, name: &str, figure: Figure) -> Self {
        let reached = figure.cost() / self.ours.cost();
        self.met_otherwise = reached >= ratio;
        self.note(format!(
            "{reached:.2} of {name} ({figure}), where {ratio} also meets the target"
        ))
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Takes our hit count and a peer's for each query. If any differs the line is void.
    pub fn hit_counts(self, counts: &[(u64, u64)]) -> Self {
        let equal = counts
            .iter()
            .filter(|(ours, theirs)| ours == theirs)
            .count();
        self.agreeing(equal, counts.len(), 0, "equal")
    }

    /// For peers that use their own tokeniser, which differs from ours on rare characters.
    pub fn similar_hit_counts(self, counts: &[(u64, u64)]) -> Self {
        let close = counts
            .iter()
            .filter(|&&(ours, theirs)| ours.abs_diff(theirs) <= ours / 100);
        self.agreeing(close.count(), counts.len(), counts.len() / 10, "within 1%")
    }

    fn agreeing(mut self, agreeing: usize, all: usize, exceptions: usize, how: &str) -> Self {
        self.comparable &= agreeing + exceptions >= all;
        match all {
            0 => self,
            _ => self.note(format!("{agreeing}/{all} counts {how}")),
        }
    }
}

#[derive(Default)]
pub struct Report {
    heading: Cell<Option<String>>,
    verdicts: RefCell<Vec<&'static str>>,
}

impl Report {
    /// Begins a table, which is printed only if it gets a line.
    pub fn table(&self, heading: impl Into<String>) {
        self.heading.set(Some(heading.into()));
    }

    pub fn add(&self, mut line: Line) {
        if let Some(heading) = self.heading.take() {
            println!("\n### {heading}\n");
            println!("| Row | Work | Ours | Against | Ratio | Target | Result | Notes |");
            println!("|---|---|--:|--:|--:|--:|---|---|");
        }
        line.peers.sort_by(|a, b| a.1.cost().total_cmp(&b.1.cost()));
        let ratio = line
            .peers
            .first()
            .map(|(_, best)| best.cost() / line.ours.cost());
        let verdict = match ratio.zip(line.target) {
            _ if !line.comparable => "void",
            Some((ratio, target)) if ratio >= target || line.met_otherwise => "met",
            Some(_) => "missed",
            None => "",
        };
        self.verdicts.borrow_mut().push(verdict);

        let mut peers = line
            .peers
            .iter()
            .map(|(name, figure)| format!("{name} {figure}"));
        let cells = [
            line.row,
            line.work,
            line.ours.to_string(),
            peers.next().unwrap_or_default(),
            ratio.map(|ratio| format!("{ratio:.2}")).unwrap_or_default(),
            line.target
                .map(|target| target.to_string())
                .unwrap_or_default(),
            verdict.to_owned(),
            peers.chain(line.notes).collect::<Vec<_>>().join("; "),
        ];
        println!("| {} |", cells.join(" | "));
    }

    pub fn summary(&self) -> String {
        let [met, missed, void] = ["met", "missed", "void"].map(|verdict| self.count(verdict));
        format!("Targets: {met} met, {missed} missed, {void} void.")
    }

    pub fn all_comparable(&self) -> bool {
        self.count("void") == 0
    }

    fn count(&self, verdict: &str) -> usize {
        self.verdicts
            .borrow()
            .iter()
            .filter(|&&it| it == verdict)
            .count()
    }
}
