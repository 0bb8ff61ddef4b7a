//! What a run has to say about its input, besides how much it added.

use crate::print::counted;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) repeated_ids: u64,
    pub(super) may_miss_repeats: bool,
    pub(super) unchanged_files: u64,
    /// Files whose id, a relative path, was that of another file which still exists.
    pub(super) displaced_files: u64,
    pub(super) binary_files: u64,
    pub(super) bad_records: u64,
    pub(super) textless_records: u64,
}

impl Tally {
    /// The end of the summary: each count that is not zero, after a semicolon.
    pub(super) fn remarks(&self, repeated_batches: u64) -> String {
        let repeats = match self.may_miss_repeats {
            true => "or more (the last record stands)",
            false => "(the last record stands)",
        };
        let counts = [
            (
                repeated_batches,
                "batch",
                "already committed with this token, and not applied again",
            ),
            (self.repeated_ids, "repeated id", repeats),
            (self.unchanged_files, "file", "unchanged"),
            (
                self.displaced_files,
                "file",
                "of the same path in another folder replaced (full paths keep them apart)",
            ),
            (self.binary_files, "binary file", "skipped"),
            (self.bad_records, "bad record", "skipped"),
            (
                self.textless_records,
                "record",
                "without any text to search (see --text)",
            ),
        ];
        (counts.into_iter().filter(|(count, ..)| *count > 0))
            .map(|(count, noun, remark)| format!("; {} {remark}", counted(count, noun)))
            .collect()
    }
}
