//! Accepting an answer, and the re-ask that follows a bad one.

use std::collections::HashSet;
use std::sync::Arc;

use dpt_core::decode::{DecodeOptions, Decoded, PartialRetry, Rejection, Revision};
use dpt_providers::checkpoint::PartialState;
use dpt_providers::{
    AttemptOutcome, Error, Message, Mode, Part, Result, Role, ToolCall, ToolResult,
};

use super::plan::lowered_or_standard;
use super::{Body, PartialAsk, Phase, Record, Run, Step, feedback};

impl Run {
    /// The texts that hold the answer: text blocks, or the arguments of the answer tool.
    pub fn answer(&self) -> Result<Vec<&str>, Rejection> {
        let mut blocks: Vec<_> = self.blocks.iter().map(Body::as_str).collect();
        if self.last_calls().next().is_some() {
            blocks.dedup();
            if blocks.len() > 1 {
                let problem =
                    format!("{} different answers were given; give exactly one", blocks.len());
                return Err(Rejection::whole(problem));
            }
        }
        Ok(blocks)
    }

    /// When only some values were asked for: the earlier answer with `blocks` merged into it.
    pub fn merge(&self, blocks: &[&str]) -> Result<Option<Revision>, Rejection> {
        let Phase::PartialAnswer(partial) = &self.phase else { return Ok(None) };
        let merged = partial.partial_retry.merge(blocks, partial.sent.lowering);
        // Without every correction, the first faults still stand.
        merged.map(Some).ok_or_else(|| Rejection {
            remainder: partial.partial_retry.remainder.clone(),
            ..Rejection::of(partial.rejected.problems.clone())
        })
    }

    pub fn answer_options(&self) -> DecodeOptions<'_> {
        let reasoning = Some(self.record.reasoning.as_str());
        DecodeOptions {
            reasoning: reasoning.filter(|text| self.settings().merge_reasoning && !text.is_empty()),
            ..self.decode_options(self.contract(), self.plan.lowering(), &self.setup.options)
        }
    }

    /// The record lacks the attempts and their cost, which may yet grow. [`Self::into_record`] adds them.
    pub fn accept<T>(&mut self, decoded: Decoded<T>, revision: Option<Revision>) -> (T, Record) {
        let (merged, left_out) = revision.map(|it| (it.json, it.left_out)).unzip();
        let warnings = left_out.unwrap_or_default();
        let Decoded { value, repairs, block, valid_blocks } = decoded;
        if valid_blocks > 1 {
            tracing::warn!(
                count = valid_blocks,
                "{valid_blocks} text blocks held a valid answer; taking the last"
            );
        }
        self.set_outcome(AttemptOutcome::Valid, &warnings);
        self.answer_pending_calls(feedback::ACCEPTED, false);

        let chosen =
            if self.blocks.len() == 1 { Some(0) } else { block.filter(|_| merged.is_none()) };
        let body = match chosen.and_then(|index| self.blocks.get(index)) {
            Some(body) => body.clone(),
            None => Body::Joined(self.blocks.iter().map(Body::as_str).collect()),
        };
        let mut seen = HashSet::new();
        self.record.citations.retain(|it| seen.insert(format!("{:?}", (&it.url, &it.text))));
        let lowering = self.plan.lowering();
        (
            value,
            Record {
                messages: self.request.messages.clone(),
                repairs,
                warnings,
                body,
                merged,
                lowering,
                reasoning: self.record.reasoning.clone(),
                citations: self.record.citations.clone(),
                ..Record::default()
            },
        )
    }

    /// Writes the re-ask, or fails when none is left.
    pub fn reject(&mut self, rejection: Rejection) -> Result<()> {
        let Rejection { problems, partial_retry, .. } =
            self.spend_reask(rejection).map_err(|error| {
                error.with_body(self.blocks.iter().map(Body::as_str).collect::<String>())
            })?;

        let partial = partial_retry.and_then(|partial_retry| {
            let blocks = self.answer().ok()?;
            let (blocks, left_out) = match self.merge(&blocks).ok()? {
                Some(Revision { json, left_out }) => (vec![json], left_out),
                None => (blocks.into_iter().map(str::to_owned).collect(), Vec::new()),
            };
            self.partial_ask(
                *partial_retry,
                PartialState { blocks, problems: problems.clone(), left_out },
            )
        });
        let (feedback, phase) = match partial {
            Some(partial) => {
                let mut feedback = feedback::invalid_values(&problems);
                let is_unseen =
                    self.plan.mode() == Some(Mode::Native) && !self.request.profile.sees_schema;
                if partial.in_prompt || is_unseen {
                    feedback += "\n\n";
                    feedback += &feedback::answer_in_schema(&partial.sent.document);
                }
                (feedback, Phase::PartialAnswer(Box::new(partial)))
            }
            None => (feedback::invalid_answer(&problems), Phase::Answer),
        };
        if !self.answer_pending_calls(&feedback, true) {
            self.add_feedback(feedback);
        }
        (self.phase, self.step) = (phase, Step::Send);
        self.write_request();
        Ok(())
    }

    pub fn has_reask_left(&self) -> bool {
        self.settings().retries.is_none_or(|most| self.reasks < most)
    }

    /// Records the rejection and hands it back, if the budget allows another try.
    pub(super) fn spend_reask(&mut self, rejection: Rejection) -> Result<Rejection> {
        self.set_outcome(AttemptOutcome::Invalid, &rejection.problems);
        let summary = feedback::summary(&rejection.problems);
        if self.has_reask_left() {
            self.reasks = self.reasks.saturating_add(1);
            // Problems quote the answer, which is logged only on request.
            let problems = self.settings().trace_content.then_some(summary);
            tracing::info!(
                count = rejection.problems.len(),
                problems,
                "the answer was not valid; asking again"
            );
            return Ok(rejection);
        }

        let (name, attempts) = (&self.contract().name, u64::from(self.reasks) + 1);
        let plural = if attempts == 1 { "" } else { "s" };
        let advice = if rejection.cut_off {
            // The server called it finished, so a higher `max_tokens` would not help.
            self.ask_for_less()
        } else {
            "say more in the prompt or the doc comments, or raise `retries`"
        };
        Err(Error::rejected(
            format!("no valid `{name}` after {attempts} attempt{plural}: {summary}; {advice}"),
            rejection,
        ))
    }

    pub(super) fn partial_ask(
        &self,
        partial_retry: PartialRetry,
        rejected: PartialState,
    ) -> Option<PartialAsk> {
        let (mode, whole) = self.plan.answer.as_ref()?;
        // A hook that redacts the messages would not think to look in the schema.
        if partial_retry.quotes_prompt && !self.settings().hooks.is_empty() {
            return None;
        }
        let profile = &self.request.profile;
        let (lowered, in_prompt) = match mode {
            Mode::Native => (partial_retry.contract.lowered(profile.dialect).ok()?, false),
            // Swapping the answer tool would void signed reasoning that is tied to the tools.
            Mode::Tool if !profile.reasoning_tied_to_prefix && whole.wire.strict => {
                (lowered_or_standard(&partial_retry.contract, profile.dialect), false)
            }
            Mode::Tool => (partial_retry.contract.standard(), profile.reasoning_tied_to_prefix),
            _ => (partial_retry.contract.standard(), true),
        };
        if !partial_retry.can_merge(lowered.lowering) {
            return None;
        }
        let mut sent = super::SentSchema::of_answer(lowered, *mode);
        if *mode == Mode::Tool {
            // The instructions name the answer tool, so it keeps its name.
            Arc::make_mut(&mut sent.wire).name.clone_from(&whole.wire.name);
        }
        Some(PartialAsk { sent, partial_retry, in_prompt, rejected })
    }

    /// The calls of the last message, if that is the model's.
    pub(super) fn last_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.request.messages.last().into_iter().flat_map(Message::tool_calls)
    }

    /// Answers the calls of the answer tool, if the answer came that way: no API takes an open call.
    fn answer_pending_calls(&mut self, content: &str, is_error: bool) -> bool {
        let results: Vec<_> = self
            .last_calls()
            .map(|call| match is_error {
                true => ToolResult::error(&call.id, &call.name, content),
                false => ToolResult::new(&call.id, &call.name, content),
            })
            .map(Part::ToolResult)
            .collect();
        let answered = !results.is_empty();
        if answered {
            self.request.messages.push(Message::new(Role::User, results));
        }
        answered
    }
}
