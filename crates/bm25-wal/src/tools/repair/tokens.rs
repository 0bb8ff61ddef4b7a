//! Saving the committed tokens.

use super::{Repair, unless_damaged};
use crate::format::manifest::Tokens;
use crate::store::directory::FileName;
use crate::store::token_file::MappedTokens;
use crate::store::tokens::Committed;
use crate::{Loss, Result};

impl Repair<'_> {
    pub(super) fn take_listed_tokens(&mut self, old: &Tokens) -> Result<Committed> {
        let mut tokens = old.clone();
        let listed = std::mem::take(&mut tokens.files);
        let mut committed = Committed::load(self.directory, &tokens)?;
        for &file in &listed {
            match unless_damaged(MappedTokens::open(self.directory, file))? {
                Some(mapped) => self.take_token_file(mapped, &mut committed)?,
                None => self.keep(&FileName::Tokens(file.number).text())?,
            }
        }
        if committed.files.len() < listed.len() {
            self.report.losses.push(Loss::Tokens);
        }
        Ok(committed)
    }

    /// A token reaches a file only once its batch is durable, so even a file that no manifest ever
    /// named tells the truth. The tokens that rode in the manifest are lost with it.
    pub(super) fn take_unlisted_tokens(&mut self) -> Result<Committed> {
        self.report.losses.push(Loss::Tokens);
        let mut committed = Committed::default();
        // Keys are hashed with the index's id, so under a new one no token would find its record.
        if self.has_new_id {
            return Ok(committed);
        }
        for name in self.originals.clone() {
            if let FileName::Tokens(number) = name {
                let mapped = MappedTokens::open_unlisted(self.directory, number)?;
                self.take_token_file(mapped, &mut committed)?;
            }
        }
        Ok(committed)
    }

    fn take_token_file(&mut self, mapped: MappedTokens, committed: &mut Committed) -> Result<()> {
        if mapped.verify().is_ok() {
            committed.files.push(mapped);
            return Ok(());
        }
        (mapped.records().flatten()).for_each(|record| committed.insert(record));
        self.keep(&FileName::Tokens(mapped.file.number).text())
    }
}
