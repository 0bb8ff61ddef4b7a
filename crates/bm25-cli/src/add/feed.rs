//! The reading side of `add`: from paths to changes.

use std::path::{Path, PathBuf};

use bm25_wal::{Change, DocId, Document, Language, Snapshot};

use super::Add;
use super::progress::Progress;
use super::prune;
use super::queue::Sender;
use super::seen::Seen;
use super::source::Source;
use super::tally::Tally;
use crate::failure::{Failure, Result};
use crate::input::folder::{Walk, path_id};
use crate::input::{self, Dialect, Format, Place, Problem, Stream};
use crate::print::counted;
use crate::record::{Built, RecordError, Roles, origin, same_name};

/// Skipped records past this many are only counted.
const MOST_REPORTED: u64 = 20;

pub(super) struct Feed {
    dir: PathBuf,
    roles: Roles,
    dialect: Dialect,
    walk: Walk,
    skips_bad: bool,
    is_quiet: bool,
    /// Whether the source being read is a folder to prune.
    is_pruning: bool,
    /// A token's batches must be the same on every run, so they hold unchanged files too.
    skips_unchanged: bool,
    /// The index as it was before the run.
    before: Option<Snapshot>,
    sender: Sender,
    progress: Progress,
    seen: Seen,
    tally: Tally,
    /// Names in the options that no record has had so far.
    unmet_names: Vec<String>,
}

impl Feed {
    pub(super) fn new(
        add: &Add,
        before: Option<Snapshot>,
        sender: Sender,
        progress: Progress,
    ) -> Self {
        Self {
            dir: add.dir.clone(),
            roles: add.roles.clone(),
            dialect: add.dialect.clone(),
            walk: add.walk.clone(),
            skips_bad: add.skip_bad,
            is_quiet: add.quiet,
            is_pruning: false,
            skips_unchanged: add.write.token.is_none(),
            before,
            sender,
            progress,
            seen: Seen::default(),
            tally: Tally::default(),
            unmet_names: add.roles.named().cloned().collect(),
        }
    }

    pub(super) fn run(mut self, sources: &[Source]) {
        let ended = self.read(sources);
        self.tally.may_miss_repeats = self.seen.is_full();
        self.sender.finish(ended.map(|()| self.tally));
    }

    fn read(&mut self, sources: &[Source]) -> Result {
        // Removals go first, so that none can undo an addition under the same id.
        for source in sources {
            if let (Source::Folder(folder), true) = (source, self.walk.prune) {
                self.prune(folder)?;
            }
        }
        for source in sources {
            self.is_pruning = self.walk.prune && matches!(source, Source::Folder(_));
            match source {
                Source::StandardInput => self.file(Path::new("-"), Some(Format::Jsonl), true),
                Source::Pipe(path) => {
                    self.file(path, Format::named_by(path).or(Some(Format::Jsonl)), true)
                }
                Source::File { path, .. } => self.named_file(path),
                Source::Folder(folder) => self.folder(folder),
            }?;
        }
        for name in &self.unmet_names {
            self.progress
                .say(format_args!("warning: no record has a member \"{name}\""));
        }
        Ok(())
    }

    fn prune(&mut self, folder: &Path) -> Result {
        let Some(before) = &self.before else {
            return Ok(());
        };
        let absolute = folder.canonicalize().map_err(|error| Failure::Input {
            place: Place::whole(folder),
            problem: Problem::Open(error),
        })?;
        for id in prune::gone_from(&absolute, before)? {
            self.sender.push(Change::Remove(id), None, None)?;
        }
        Ok(())
    }

    /// Removes what was read from a pruned folder's file, whose content now makes no document.
    fn prune_unusable(&mut self, file: &Path) -> Result {
        let Some(before) = self.before.as_ref().filter(|_| self.is_pruning) else {
            return Ok(());
        };
        for id in prune::read_from(file, before)? {
            // This run may have given the id to another file.
            if !self.seen.has(&id) {
                self.sender.push(Change::Remove(id), None, None)?;
            }
        }
        Ok(())
    }

    fn folder(&mut self, folder: &Path) -> Result {
        let (mut files, mut data_files) = (0, 0);
        for entry in self.walk.files(folder, &self.dir) {
            match entry {
                Err(error) => self.bad(Place::whole(folder), Problem::Walk(error))?,
                Ok(entry) => {
                    files += 1;
                    let format = Format::named_by(entry.path());
                    data_files += u64::from(matches!(
                        format,
                        Some(Format::Jsonl | Format::Csv | Format::Tsv)
                    ));
                    self.file(
                        entry.path(),
                        format.filter(|&format| format == Format::Text),
                        false,
                    )?;
                }
            }
        }
        if files == 0 {
            let (folder, options) = (folder.display(), "--hidden and --no-ignore");
            self.progress
                .say(format_args!("{folder}: no files to read; see {options}"));
        }
        if data_files > 0 && self.dialect.format.is_none() {
            self.progress.say(format_args!(
                "{}: {} of records added as plain text; name such a file to add its records",
                folder.display(),
                counted(data_files, "file"),
            ));
        }
        Ok(())
    }

    fn named_file(&mut self, path: &Path) -> Result {
        let (format, binary_before) = (Format::named_by(path), self.tally.binary_files);
        self.file(path, format, false)?;
        if self.tally.binary_files > binary_before {
            self.progress
                .say(format_args!("skipped {}: it is not text", path.display()));
        }
        Ok(())
    }

    /// Reads a file in the chosen format, or else in its `usual` one, or else as possible text.
    fn file(&mut self, path: &Path, usual: Option<Format>, is_pipe: bool) -> Result {
        let place = Place::whole(path);
        let stream = input::open(path).and_then(|reader| {
            Ok(input::decode(
                self.progress.watch(reader),
                self.dialect.encoding,
                is_pipe,
            )?)
        });
        match (stream, self.dialect.format.or(usual)) {
            (Err(problem), _) => self.bad(place, problem),
            (Ok(_), None | Some(Format::Text)) if is_pipe => self.bad(place, Problem::NamelessText),
            (Ok(stream), format @ (None | Some(Format::Text))) => {
                self.text(path, stream, format.is_some())
            }
            (Ok(stream), Some(format)) => {
                let name = (!is_pipe && path.to_str().is_some()).then(|| path_id(path));
                self.records(&place, name, stream, format)
            }
        }
    }

    fn text(&mut self, path: &Path, stream: Stream, is_named_text: bool) -> Result {
        let place = Place::whole(path);
        let document = match input::text::read(stream, is_named_text) {
            Ok(Some(document)) => document,
            Ok(None) => {
                self.tally.binary_files += 1;
                return self.prune_unusable(path);
            }
            // A file that cannot be read has not been shown to have changed.
            Err((line, problem @ Problem::Open(_))) => return self.bad(place.at(line), problem),
            Err((line, problem)) => {
                self.bad(place.at(line), problem)?;
                return self.prune_unusable(path);
            }
        };
        if !is_named_text
            && Format::named_by(path).is_none()
            && document
                .as_plain_text()
                .is_some_and(|text| text.starts_with("{\"id\":"))
        {
            self.progress.say(format_args!(
                "{place}: added as one text; --format jsonl reads its records"
            ));
        }
        let absolute = match path.canonicalize() {
            Ok(absolute) => absolute,
            Err(error) => return self.bad(place, Problem::Open(error)),
        };
        let (Some(_), Some(absolute)) = (path.to_str(), absolute.to_str()) else {
            return self.bad(place, Problem::PathEncoding);
        };
        let (id, document) = (DocId::from(path_id(path)), origin::mark(document, absolute));
        let before = self.before.as_ref();
        if let Some(old) = before.map_or(Ok(None), |before| before.get(&id))? {
            if self.skips_unchanged && origin::is_same(&old, &document) && !self.seen.repeats(&id) {
                self.tally.unchanged_files += 1;
                return Ok(());
            }
            let is_other = |file: String| file != absolute && Path::new(&file).is_file();
            self.tally.displaced_files += u64::from(origin::file(&old).is_some_and(is_other));
        }
        self.add(id, document, place, None)
    }

    /// Adds a file's records. Those without an id get one from the file's `name`, if it has one.
    fn records(
        &mut self,
        file: &Place,
        name: Option<String>,
        stream: Stream,
        format: Format,
    ) -> Result {
        let mut records = match input::records(stream, format, &self.dialect, &self.roles) {
            Ok(records) => records,
            Err(problem) => {
                return Err(Failure::Input {
                    place: file.clone(),
                    problem,
                });
            }
        };
        if let Some((line, names)) = records.assumed_header().filter(|_| !self.is_quiet) {
            self.progress.say(format_args!(
                "{}: the columns are taken from this row: {names}; \
                 if it is data, name them with --columns",
                file.at(line)
            ));
        }
        let (mut last_line, mut on_line) = (0, 0);
        while let Some((line, record)) = records.next() {
            (last_line, on_line) = (line, if line == last_line { on_line + 1 } else { 1 });
            let built = record.and_then(|record| {
                self.unmet_names
                    .retain(|named| !record.iter().any(|(name, _)| same_name(name, named)));
                Ok(self.roles.build(record)?)
            });
            for (line, note) in records.take_notes() {
                self.progress.say(format_args!("{}: {note}", file.at(line)));
            }
            let Built {
                id,
                document,
                has_text,
                language,
            } = match built {
                Ok(built) => built,
                Err(problem) => {
                    self.bad(file.at(line), problem)?;
                    continue;
                }
            };
            let by_place = |name: &String| match on_line {
                1 => format!("{name}:{line}").into(),
                nth => format!("{name}:{line}:{nth}").into(),
            };
            match id.or_else(|| name.as_ref().map(by_place)) {
                Some(id) => {
                    self.tally.textless_records += u64::from(!has_text);
                    self.add(id, document, file.at(line), language)
                }
                None => self.bad(file.at(line), RecordError::NoId.into()),
            }?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        id: DocId,
        document: Document,
        place: Place,
        language: Option<Language>,
    ) -> Result {
        let change = Change::Add(id, document);
        if let Err(error) = change.validate() {
            return self.bad(place, RecordError::Refused(error).into());
        }
        self.tally.repeated_ids += u64::from(self.seen.repeats(change.id()));
        self.sender.push(change, Some(place), language)
    }

    fn bad(&mut self, place: Place, problem: Problem) -> Result {
        if !self.skips_bad || problem.is_fatal() {
            return Err(Failure::Input { place, problem });
        }
        self.tally.bad_records += 1;
        if self.tally.bad_records <= MOST_REPORTED {
            self.progress
                .say(format_args!("skipped {place}: {problem}"));
        }
        Ok(())
    }
}
