//! Text from elsewhere, made safe to log and to show.

use std::cmp::Reverse;
use std::fmt;

const MASK_CHARS: usize = 3;

/// Text that holds no control character, no given secret and at most [`Message::MAX_BYTES`] bytes.
///
/// The constructor is the only way in, and the raw text is not kept. Deserialising goes through it
/// too, with no secrets to mask.
///
/// ```
/// use mutation_outcome::Message;
///
/// let message = Message::new("login with hun\x07ter2 failed\r\n", &["hunter2"]);
/// assert_eq!(message.as_str(), "login with *** failed");
/// ```
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
pub struct Message(Box<str>);

impl Message {
    /// The most UTF-8 bytes that a message holds.
    pub const MAX_BYTES: usize = 1024;

    /// Sanitises `raw`.
    ///
    /// 1. Control characters are removed, with bidirectional controls, line and paragraph
    ///    separators and zero-width spaces. This comes first, so it cannot reassemble a secret.
    /// 2. Each stretch covered by `secrets` becomes `***`. The longest match wins, and secrets that
    ///    overlap are masked whole. If a secret holds `*`, the mask uses a character that none holds.
    /// 3. The result is cut on a character boundary. This comes last, so it cannot expose the start
    ///    of a secret.
    pub fn new(raw: impl AsRef<str>, secrets: &[&str]) -> Self {
        let mut secrets: Vec<String> = secrets.iter().map(|s| without_controls(s)).collect();
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        let Some(mask) = mask_character(&secrets) else {
            return Self::default();
        };

        let text = without_controls(raw.as_ref());
        let mut clean = String::new();
        let mut masked_until = 0;
        for (at, character) in text.char_indices() {
            if clean.len() >= Self::MAX_BYTES {
                break;
            }
            if let Some(secret) = secrets.iter().find(|s| text[at..].starts_with(s.as_str())) {
                if at >= masked_until {
                    clean.extend([mask; MASK_CHARS]);
                }
                masked_until = masked_until.max(at + secret.len());
            } else if at >= masked_until {
                clean.push(character);
            }
        }
        clean.truncate(clean.floor_char_boundary(Self::MAX_BYTES));
        Self(clean.into())
    }

    /// The sanitised text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether no text is left.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A character of no secret, so that a mask and its neighbours can never spell one.
fn mask_character(secrets: &[String]) -> Option<char> {
    ['*', '#']
        .into_iter()
        .chain('\u{2588}'..=char::MAX)
        .find(|&mask| !is_control(mask) && !secrets.iter().any(|secret| secret.contains(mask)))
}

fn without_controls(text: &str) -> String {
    text.replace(is_control, "")
}

fn is_control(character: char) -> bool {
    let bidirectional = matches!(
        character,
        '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    let separator = matches!(character, '\u{2028}' | '\u{2029}');
    let zero_width_space = matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}');
    character.is_control() || bidirectional || separator || zero_width_space
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Message {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|raw| Self::new(raw, &[]))
    }
}
