//! Reads an answer as it arrives, each byte once, and turns it into edits.
//!
//! ```text
//! deltas   Sure: {"ti | tle": "H | i", "stars": 1 | 2}
//! ```
//!
//! 1. [`prose`] passes over `Sure: `, and stops at the brace.
//! 2. [`lexer`] keeps its state from one delta to the next, and gives tokens: an object starts, the
//!    key `title`, a string starts, `H`, `i`, the string ends, and so on.
//! 3. [`root`] sees that the type has a key `title`, so this object is the answer.
//! 4. [`values`] follows the tokens through the shape, and [`members`] gives each key to one of the
//!    object's [`routes`].
//! 5. The target gets these edits: start the struct, start field 0, append `H`, append `i`, and set
//!    field 1 to 12. The number waits for the brace, since until then it may grow.

mod cursor;
mod lexer;
mod members;
mod prose;
mod root;
mod routes;
mod values;

use std::mem::take;

use cursor::Cursor;
use lexer::Lexer;
use prose::{Prose, Stop};
use values::Walk;

use super::edit::{EditTarget, Mark};
use crate::decode::DecodeOptions;

/// Turns the deltas of one response into edits of its answer.
#[derive(Default)]
pub struct Reader {
    prose: Prose,
    /// `None` in prose.
    lexer: Option<Lexer>,
    cursor: Cursor,
    /// The answer broke off in a way that leaves it unknown what is nested in it.
    is_broken: bool,
    /// A bracket opened after the answer had ended.
    has_trailing_json: bool,
}

impl Reader {
    /// Forgets the text so far. What it showed stays until [`Self::retract`] or the next answer.
    pub fn restart(&mut self) {
        let shown = self.cursor.shown;
        *self = Self::default();
        self.cursor.shown = shown;
    }

    pub fn retract(&mut self, target: &mut dyn EditTarget) {
        self.cursor.retract(target);
    }

    pub fn new_block(&mut self) {
        self.prose.new_block();
    }

    /// Whether the edits since the last retraction gave one answer from its start to its end.
    pub fn is_complete(&self) -> bool {
        self.cursor.complete && !self.is_broken
    }

    /// Whether, besides, nothing after that answer could be another.
    pub fn is_certain(&self) -> bool {
        self.is_complete() && !self.has_trailing_json
    }

    /// Whether the text stops inside the answer.
    pub fn is_cut_off(&self) -> bool {
        self.cursor.answering
    }

    pub fn read(&mut self, text: &str, options: &DecodeOptions<'_>, target: &mut dyn EditTarget) {
        let held = take(&mut self.prose.held);
        let text = if held.is_empty() { text } else { &(held + text) };
        let mut at = 0;
        while at < text.len() {
            let Some(lexer) = &mut self.lexer else {
                self.read_prose(text, &mut at, options, target);
                continue;
            };
            let is_json = Walk::new(&mut self.cursor, options, target).run(lexer, text, &mut at);
            if !is_json || lexer.is_done() {
                self.leave_json(is_json, target);
            }
        }
    }

    /// Shows `json`, which is the root's value and nothing else, in place of all before it.
    pub fn replace(
        &mut self,
        json: String,
        options: &DecodeOptions<'_>,
        target: &mut dyn EditTarget,
    ) {
        self.restart();
        let mut walk = Walk::new(&mut self.cursor, options, target);
        walk.expect_root();
        walk.replay(json);
    }

    fn read_prose(
        &mut self,
        text: &str,
        at: &mut usize,
        options: &DecodeOptions<'_>,
        target: &mut dyn EditTarget,
    ) {
        match self.prose.skip(text, at, self.is_broken) {
            Some(Stop::Bracket { at_margin, is_set_apart }) => {
                // With repairs off, even a fence has the answer refused.
                let is_set_apart = is_set_apart && (options.repair || self.prose.is_blank());
                self.cursor.begin(at_margin, is_set_apart);
                (self.lexer, self.has_trailing_json) = (Some(Lexer::default()), true);
            }
            Some(Stop::EndOfReasoning) => {
                self.retract(target);
                self.restart();
            }
            None => {}
        }
    }

    fn leave_json(&mut self, is_json: bool, target: &mut dyn EditTarget) {
        if take(&mut self.cursor.answering) {
            (self.cursor.complete, self.is_broken, self.has_trailing_json) =
                (is_json, !is_json, false);
            target.mark(Mark::End);
        }
        // The bracket that broke a draft may well be the start of the next one.
        self.prose.mid_line = self.lexer.take().is_some_and(|lexer| is_json || lexer.is_full());
    }
}
