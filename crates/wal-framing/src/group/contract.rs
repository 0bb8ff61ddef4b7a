//! What a combiner asks of its user, and how it can turn a request down.

/// The state that groups are committed to, by one thread at a time.
pub trait Committer: Send + 'static {
    /// What a thread submits.
    type Request: Send + 'static;
    /// What it gets back.
    type Response: Send + 'static;

    /// Commits requests, given in the order they were queued, and answers each in that order.
    ///
    /// This runs on any submitter's thread, and must not call its own combiner.
    fn commit(&mut self, group: Vec<Self::Request>) -> Vec<Self::Response>;
}

/// Why a request got no response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// The queue was full.
    #[error("too many requests are waiting; nothing was committed, so try again later")]
    QueueFull,
    /// The deadline passed while the request was still queued.
    #[error("the deadline passed before the commit began; nothing was committed")]
    Expired,
    /// The request was cancelled while it was still queued.
    #[error("cancelled before the commit began; nothing was committed")]
    Cancelled,
    /// The thread that commits on behalf of requests with deadlines could not be started.
    #[error("cannot start a thread to commit on; nothing was committed")]
    NoThread,
    /// An earlier panic destroyed the committer.
    #[error("an earlier commit panicked; nothing was committed")]
    Poisoned,
    /// The deadline passed during the commit, which goes on.
    #[error("the deadline passed during the commit, which may still succeed")]
    InFlight,
    /// The committer panicked, or gave too few responses, while it had this request.
    #[error("the commit panicked, and may or may not have taken effect")]
    Panicked,
}

impl SubmitError {
    /// Whether the committer was given the request. If not, it never will be.
    pub fn reached_committer(self) -> bool {
        matches!(self, Self::InFlight | Self::Panicked)
    }
}
