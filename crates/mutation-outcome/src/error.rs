//! The error of a write that did not end in success.

use std::fmt;

use crate::cause::Cause;
use crate::evidence::{Interruption, NotSent};
use crate::message::Message;
use crate::outcome::{ErrorKind, Outcome};

/// A write that did not end in success. `C` is what a commit gives back.
///
/// It comes from [`Verdict::settle`](crate::Verdict::settle) or, when there was no reply to
/// classify, straight from a [`NotSent`] or an [`Interruption`]. It holds sanitised text only, and
/// has no `source()`.
///
/// ```
/// use mutation_outcome::{Message, MutationError, NotSent};
///
/// let error = MutationError::<u64>::from(NotSent::Invalid).with_message(Message::new("no key", &[]));
/// assert!(error.is_safe_to_retry());
/// ```
///
/// A success cannot be made into one:
///
/// ```compile_fail,E0277
/// use mutation_outcome::{MutationError, Outcome};
///
/// let error: MutationError<u64> = Outcome::Success.into();
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
pub struct MutationError<C> {
    cause: Cause<C>,
    provider_code: i32,
    message: Option<Message>,
    refresh_diagnostic: Option<Message>,
}

impl<C> MutationError<C> {
    pub(crate) fn new(cause: Cause<C>, provider_code: i32) -> Self {
        Self {
            cause,
            provider_code,
            message: None,
            refresh_diagnostic: None,
        }
    }

    pub(crate) fn with_refresh_diagnostic(mut self, diagnostic: Message) -> Self {
        self.refresh_diagnostic = Some(diagnostic).filter(|text| !text.is_empty());
        self
    }

    /// Attaches text for people to read. An empty message counts as none.
    #[must_use]
    pub fn with_message(mut self, message: Message) -> Self {
        self.message = Some(message).filter(|text| !text.is_empty());
        self
    }

    /// Which of the three error outcomes this is. The kind has the stable code and the advice.
    pub fn kind(&self) -> ErrorKind {
        self.cause.kind()
    }

    /// The kind, as one of the four outcomes.
    pub fn outcome(&self) -> Outcome {
        self.kind().into()
    }

    /// Whether the write can be repeated without looking first: true of a confirmed failure only.
    pub fn is_safe_to_retry(&self) -> bool {
        self.kind().is_safe_to_retry()
    }

    /// The evidence that decided the kind.
    pub fn cause(&self) -> &Cause<C> {
        &self.cause
    }

    /// The commit, if the write was committed and only its refresh failed.
    pub fn commit(&self) -> Option<&C> {
        match &self.cause {
            Cause::RefreshFailed(commit) => Some(commit),
            _ => None,
        }
    }

    /// The provider's code, or 0 when there was none.
    pub fn provider_code(&self) -> i32 {
        self.provider_code
    }

    /// The attached message.
    pub fn message(&self) -> Option<&Message> {
        self.message.as_ref()
    }

    /// What a failed refresh reported.
    pub fn refresh_diagnostic(&self) -> Option<&Message> {
        self.refresh_diagnostic.as_ref()
    }

    /// The provider's code, and the message if there is one: `code 14: disk quota exceeded`.
    pub fn detail(&self) -> String {
        match &self.message {
            Some(message) => format!("code {}: {message}", self.provider_code),
            None => format!("code {}", self.provider_code),
        }
    }
}

impl<C> From<NotSent> for MutationError<C> {
    fn from(reason: NotSent) -> Self {
        Self::new(Cause::NotSent(reason), 0)
    }
}

impl<C> From<Interruption> for MutationError<C> {
    fn from(reason: Interruption) -> Self {
        Self::new(Cause::Interrupted(reason), 0)
    }
}

impl<C> fmt::Display for MutationError<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind();
        write!(f, "{}: {} ({})", kind.code(), self.cause, self.detail())?;
        if let Some(diagnostic) = &self.refresh_diagnostic {
            write!(f, " (refresh: {diagnostic})")?;
        }
        write!(f, ". {}", kind.advice())
    }
}

impl<C: fmt::Debug> std::error::Error for MutationError<C> {}
