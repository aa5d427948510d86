//! Where a streaming model sends the pieces of its response.
//!
//! The stream polls the model's future itself and empties the sink after each poll, so there is no
//! task and no channel between the two.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Poll, Waker};

use crate::secrets::Secrets;
use crate::{Message, ToolCall, ToolResult, Usage};
use dpt_core::contract::Contract;
use dpt_core::dialect::Lowering;
use dpt_core::sync::lock;

/// A piece of a response on its way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta<'a> {
    /// More of the current text block.
    Text(&'a str),
    /// The text that follows is a new block.
    NewText,
    /// More reasoning.
    Reasoning(&'a str),
    /// A tool call starts.
    ToolCall {
        /// Its place among the calls of this response.
        index: usize,
        /// The tool's name.
        name: &'a str,
    },
    /// More of a call's arguments.
    Arguments {
        /// The call's place among the calls of this response.
        index: usize,
        /// The next piece of JSON.
        text: &'a str,
    },
}

/// What the response to the next request will hold.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Expect {
    /// `None` when the response is not the answer's JSON: plain text, a tools-first round, a partial retry.
    pub contract: Option<Arc<Contract>>,
    pub lowering: Lowering,
    pub repair: bool,
    /// The tool whose arguments are the answer. The text may hold it instead.
    pub answer_tool: Option<String>,
    /// The conversation, for `Cited` quotes.
    pub sources: Vec<Message>,
    /// The response goes on from the previous one, so it retracts nothing.
    pub continues: bool,
    /// What the requests before it cost.
    pub spent: Usage,
}

/// One thing that happened in an ask. A range is a piece of [`Notes::text`].
#[derive(Debug)]
#[doc(hidden)]
pub enum Note {
    Begin(Box<Expect>),
    Text(Range<usize>),
    NewText,
    Reasoning(Range<usize>),
    CallStart { index: usize, name: Range<usize> },
    Arguments { index: usize, text: Range<usize> },
    ToolCall(Box<ToolCall>),
    ToolResult(Box<ToolResult>),
    Rewritten(Range<usize>),
}

/// Notes in order. Their texts share one buffer, so that a delta allocates nothing.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Notes {
    pub queue: VecDeque<Note>,
    pub text: String,
}

impl Notes {
    /// Gives whether there is anything to see in `delta`.
    fn add(&mut self, delta: Delta<'_>) -> bool {
        let note = match delta {
            Delta::Text("") | Delta::Reasoning("") | Delta::Arguments { text: "", .. } => {
                return false;
            }
            Delta::NewText => Note::NewText,
            Delta::Text(text) => Note::Text(self.keep(text)),
            Delta::Reasoning(text) => Note::Reasoning(self.keep(text)),
            Delta::ToolCall { index, name } => Note::CallStart { index, name: self.keep(name) },
            Delta::Arguments { index, text } => Note::Arguments { index, text: self.keep(text) },
        };
        self.queue.push_back(note);
        !matches!(delta, Delta::NewText)
    }

    fn keep(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.push_str(text);
        start..self.text.len()
    }
}

/// Takes the [`Delta`]s of a response.
#[derive(Debug)]
pub struct Sink(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    notes: Notes,
    shown: bool,
    spent: Usage,
    secrets: Secrets,
    flushing: Option<Waker>,
}

impl Sink {
    #[doc(hidden)]
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// Hands over one piece. This never waits.
    pub fn push(&self, delta: Delta<'_>) {
        let State { notes, shown, .. } = &mut *self.state();
        *shown |= notes.add(delta);
    }

    /// Names the credentials of the current request, which a recorder must not store.
    pub(crate) fn set_secrets(&self, secrets: Secrets) {
        self.state().secrets = secrets;
    }

    #[doc(hidden)]
    pub fn secrets(&self) -> Secrets {
        self.state().secrets.clone()
    }

    /// Waits until the consumer has taken all that was pushed. Call it before waiting for more.
    pub async fn flush(&self) {
        poll_fn(|context| {
            let mut state = self.state();
            if state.notes.queue.is_empty() {
                return Poll::Ready(());
            }
            state.flushing = Some(context.waker().clone());
            Poll::Pending
        })
        .await;
    }

    /// Announces a request.
    #[doc(hidden)]
    pub fn begin(&self, expect: Expect) {
        let mut state = self.state();
        (state.shown, state.spent) = (false, expect.spent);
        state.notes.queue.push_back(Note::Begin(Box::new(expect)));
    }

    /// Whether anything of the current request was pushed.
    #[doc(hidden)]
    pub fn shown(&self) -> bool {
        self.state().shown
    }

    /// What the ask has cost so far. The tokens of a response are known only once it has ended.
    #[doc(hidden)]
    pub fn usage(&self) -> Usage {
        let State { spent, shown, .. } = *self.state();
        Usage { requests: spent.requests + u64::from(shown), ..spent }
    }

    #[doc(hidden)]
    pub fn tool_call(&self, call: &ToolCall) {
        self.state().notes.queue.push_back(Note::ToolCall(Box::new(call.clone())));
    }

    #[doc(hidden)]
    pub fn tool_result(&self, result: &ToolResult) {
        self.state().notes.queue.push_back(Note::ToolResult(Box::new(result.clone())));
    }

    /// A partial retry was merged, and `json` is now the whole answer, in the form first asked for.
    #[doc(hidden)]
    pub fn rewritten(&self, json: &str) {
        let notes = &mut self.state().notes;
        let json = notes.keep(json);
        notes.queue.push_back(Note::Rewritten(json));
    }

    /// Trades the `spent` notes for the waiting ones, which lets [`flush`](Self::flush) return.
    #[doc(hidden)]
    pub fn take(&self, spent: &mut Notes) {
        spent.queue.clear();
        spent.text.clear();
        let flushing = {
            let mut state = self.state();
            std::mem::swap(&mut state.notes, spent);
            state.flushing.take()
        };
        if let Some(waker) = flushing {
            waker.wake();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}
