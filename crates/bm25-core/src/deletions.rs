//! The removed documents of one segment.

use std::sync::Arc;

use crate::bitmap::{self, Bitmap};
use crate::simd::dispatch;
use crate::{Error, Result, varint};

const PAGE_WORDS: usize = 128;
const PAGE_DOCUMENTS: usize = PAGE_WORDS * 64;
/// From this many removals on, a page is smaller as a bitmap than as a list.
const DENSE_PAGE_DOCUMENTS: u32 = PAGE_WORDS as u32 * 8;

type Page = [u64; PAGE_WORDS];

/// The documents of a segment that have been removed or replaced.
///
/// Clones share their pages, so a removal copies 1 KiB whatever the segment's size.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Deletions {
    pages: Arc<Vec<Option<Arc<Page>>>>,
    len: u32,
    tokens: u64,
}

impl Deletions {
    /// How many documents are removed.
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Whether no document is removed.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The summed length of the removed documents.
    pub(crate) fn tokens(&self) -> u64 {
        self.tokens
    }

    #[inline(always)]
    pub(crate) fn contains(&self, doc: u32) -> bool {
        let page = self
            .pages
            .get(doc as usize / PAGE_DOCUMENTS)
            .and_then(Option::as_deref);
        page.unwrap_or(&[0; _])[doc as usize / 64 % PAGE_WORDS] >> (doc % 64) & 1 == 1
    }

    /// Removes a live document of the given length.
    pub(crate) fn insert(&mut self, doc: u32, length: u32) {
        let doc = doc as usize;
        let pages = Arc::make_mut(&mut self.pages);
        pages.resize(pages.len().max(doc / PAGE_DOCUMENTS + 1), None);
        let page = pages[doc / PAGE_DOCUMENTS].get_or_insert_with(|| Arc::new([0; PAGE_WORDS]));
        Arc::make_mut(page)[doc / 64 % PAGE_WORDS] |= 1 << (doc % 64);
        self.len += 1;
        self.tokens = self.tokens.saturating_add(length.into());
    }

    /// Each page that has removals, after the index of its first word.
    #[inline(always)]
    pub(crate) fn pages(&self) -> impl Iterator<Item = (usize, &Page)> {
        let pages = self.pages.iter().enumerate();
        pages.filter_map(|(number, page)| Some((number * PAGE_WORDS, page.as_deref()?)))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.pages().flat_map(|(first_word, page)| {
            bitmap::ones(page).map(move |bit| first_word as u32 * 64 + bit)
        })
    }

    /// Each document removed since `earlier`, and its number among those that were live then.
    pub(crate) fn since(&self, earlier: &Self) -> impl Iterator<Item = (u32, u32)> {
        let mut dropped = 0;
        let all = self.iter().take_while(|_| self.len > earlier.len);
        all.filter_map(move |doc| {
            let is_earlier = earlier.contains(doc);
            dropped += u32::from(is_earlier);
            (!is_earlier).then(|| (doc, doc - dropped))
        })
    }

    pub(crate) fn remove_from(&self, set: &mut Bitmap) {
        dispatch!(_ => self.clear_in(set));
    }

    #[inline(always)]
    fn clear_in(&self, set: &mut Bitmap) {
        for (first_word, page) in self.pages() {
            let words = set.words.get_mut(first_word..).unwrap_or_default();
            for (word, dead) in words.iter_mut().zip(page) {
                *word &= !dead;
            }
        }
    }

    /// The stable encoding. It has no checksum of its own.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        if self.is_empty() {
            return out;
        }
        varint::put(&mut out, self.tokens);
        for page in self.pages.iter() {
            let words = page.as_deref().map_or(&[][..], |page| page);
            let count = bitmap::count_ones(words);
            varint::put(&mut out, count.into());
            if count >= DENSE_PAGE_DOCUMENTS {
                out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            } else {
                let mut previous = 0;
                for bit in bitmap::ones(words) {
                    varint::put(&mut out, (bit - previous).into());
                    previous = bit;
                }
            }
        }
        out
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave, for a segment of this many documents.
    pub fn from_bytes(bytes: &[u8], documents: u32) -> Result<Self> {
        let deletions = Self::decode(bytes, documents).filter(|found| found.fits(documents));
        deletions.ok_or(Error::Malformed {
            what: "set of deletions",
        })
    }

    /// Whether every removed document is below `documents`.
    pub(crate) fn fits(&self, documents: u32) -> bool {
        let last = self.pages().last().and_then(|(first_word, page)| {
            let word = page.iter().rposition(|word| *word != 0)?;
            Some((first_word + word) * 64 + page[word].ilog2() as usize)
        });
        last.is_none_or(|last| last < documents as usize)
    }

    fn decode(mut input: &[u8], documents: u32) -> Option<Self> {
        if input.is_empty() {
            return Some(Self::default());
        }
        let tokens = varint::take(&mut input)?;
        let (mut pages, mut len) = (Vec::new(), 0u32);
        while !input.is_empty() && pages.len() * PAGE_DOCUMENTS < documents as usize {
            let count = varint::take_u32(&mut input)?;
            len = len.checked_add(count)?;
            pages.push(match count {
                0 => None,
                _ => Some(Arc::new(decode_page(&mut input, count)?)),
            });
        }
        let pages = Arc::new(pages);
        (input.is_empty() && len > 0).then_some(Self { pages, len, tokens })
    }
}

fn decode_page(input: &mut &[u8], count: u32) -> Option<Page> {
    let mut page = [0; PAGE_WORDS];
    if count >= DENSE_PAGE_DOCUMENTS {
        for word in &mut page {
            *word = u64::from_le_bytes(varint::take_array(input)?);
        }
    } else {
        let mut bit = 0u32;
        for _ in 0..count {
            bit = bit.checked_add(varint::take_u32(input)?)?;
            *page.get_mut(bit as usize / 64)? |= 1 << (bit % 64);
        }
    }
    (bitmap::count_ones(&page) == count).then_some(page)
}

impl std::fmt::Debug for Deletions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Deletions")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}
