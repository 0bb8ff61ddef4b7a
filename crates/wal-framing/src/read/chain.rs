//! Which files make up the log, and whether any is missing.

use std::collections::VecDeque;

use super::report::Expected;
use crate::error::{Error, Result};
use crate::files::Files;
use crate::header::FileHeader;

/// The headers of the files to read, oldest first. With `after`, only those that follow that file.
///
/// The walk goes back from the newest file, so that files which a truncation was about to remove
/// are never opened, and may be damaged or absent.
pub(super) fn find(
    files: &Files,
    expected: &Expected,
    after: Option<u64>,
) -> Result<VecDeque<FileHeader>> {
    let numbers = files.numbers()?;
    let newest = numbers.last().copied().unwrap_or(0);
    let named = expected.newest_file.max(after).unwrap_or(0);
    let needed = named.max(u64::from(expected.vouches_through() > 0));
    if newest < needed {
        return Err(files.missing(needed));
    }
    let oldest = match (after, expected.first_sequence) {
        (Some(current), _) => current + 1,
        (None, Some(_)) => 1,
        (None, None) => numbers.first().copied().unwrap_or(1),
    };
    let wanted = expected.first_wanted().filter(|_| after.is_none());

    let mut chain = VecDeque::<FileHeader>::new();
    for number in (oldest..=newest).rev() {
        let file = files.open(number)?;
        if chain
            .front()
            .is_some_and(|next| next.first_sequence < file.header.first_sequence)
        {
            return Err(Error::BadHeader { path: file.path });
        }
        chain.push_front(file.header);
        if wanted.is_some_and(|wanted| file.header.first_sequence <= wanted) {
            return Ok(chain);
        }
    }
    match (wanted, chain.front()) {
        (Some(_), Some(first)) => Err(files.missing(first.number - 1)),
        _ => Ok(chain),
    }
}
