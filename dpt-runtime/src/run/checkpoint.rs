//! A run's state as a [`Checkpoint`], and the way back.

use std::collections::BTreeMap;

use dpt_core::decode::Rejection;
use dpt_core::dialect::Lowering;
use dpt_providers::checkpoint::{Guards, State, Version};
use dpt_providers::model::WireForms;
use dpt_providers::{Checkpoint, Error, Message, Mode, Result, Role};

use super::{Phase, Record, Run, Setup, Step, feedback};
use crate::fingerprint::schema_digest;
use crate::settings::Settings;

impl Run {
    pub fn checkpoint(&self) -> Checkpoint {
        let mut record = self.record.clone();
        let total = self.total();
        record.count_in(total);
        let Record { attempts, usage, cost, reasoning, citations, .. } = record;
        let partial = match &self.phase {
            Phase::PartialAnswer(partial) => Some(partial.rejected.clone()),
            _ => self.unread_partial.clone(),
        };
        Checkpoint(Box::new(State {
            version: Version::CURRENT,
            schema: self.contract().name.clone(),
            schema_digest: schema_digest(self.contract()),
            tools: self.open_tools(),
            guards: guards(self.settings()),
            limits: self.setup.own_limits,
            step: self.step,
            messages: self.request.messages.clone(),
            round: self.round.clone(),
            answer_form: self.plan.answer.as_ref().map(|(mode, sent)| (*mode, sent.lowering)),
            partial,
            tools_ended: !self.offers_tools(),
            tools_closed: self.tools_are_closed,
            made_forced_call: self.made_forced_call,
            in_parts: false,
            attempts,
            reasoning,
            citations,
            usage,
            cost,
            charged_tokens: total.tokens,
            tool_calls: total.tool_calls,
            reasks: self.reasks,
            spare_requests: self.spare_requests,
            mistake: None,
        }))
    }

    /// Fails if `setup` is not fit to go on from `checkpoint`.
    pub fn resume(setup: Setup, checkpoint: Checkpoint) -> Result<Box<Self>> {
        check_setup(&setup, &checkpoint.0)?;
        let state = *checkpoint.0;
        let mut run = Self::new(setup, state.messages)?;
        let (attempts, usage, cost) = (state.attempts, state.usage, state.cost);
        let (reasoning, citations) = (state.reasoning, state.citations);
        run.record = Record { attempts, usage, cost, reasoning, citations, ..run.record };
        (run.step, run.round, run.unread_partial) = (state.step, state.round, state.partial);
        (run.charged_tokens, run.tool_calls) = (state.charged_tokens, state.tool_calls);
        run.is_unpriced = cost.is_none() && state.charged_tokens > 0;
        (run.reasks, run.made_forced_call) = (state.reasks, state.made_forced_call);
        (run.tools_are_closed, run.spare_requests) = (state.tools_closed, state.spare_requests);

        // What is stored is read as it was asked for, which another model may not choose.
        let planned = run.forms();
        let tools = state.tools.iter().map(|(name, (_, lowering))| (name.clone(), *lowering));
        let offers_tools_first = matches!(run.phase, Phase::ToolsFirst)
            && !state.tools_ended
            && run.may_use_tools()
            && run.step != Step::Decode
            && run.unread_partial.is_none();
        run.adopt_forms(&WireForms { answer: state.answer_form, tools: tools.collect() });
        run.has_stored_forms = run.forms() != planned;
        run.phase = if offers_tools_first { Phase::ToolsFirst } else { Phase::Answer };

        check_tools(&state.tools, &run.open_tools())?;
        run.restore_last_turn();
        run.restart_votes();
        run.write_request();
        Ok(run)
    }

    /// The rejected answer of a resumed partial re-ask. Decode it for [`Run::restore_partial`].
    pub fn unread_partial(&self) -> Option<Vec<&str>> {
        Some(self.unread_partial.as_ref()?.blocks.iter().map(String::as_str).collect())
    }

    /// Goes on with the partial re-ask if the answer has the same faults again, and else asks for all of it.
    pub fn restore_partial(&mut self, rejection: Option<Rejection>) -> Result<()> {
        let Some(rejected) = self.unread_partial.take() else { return Ok(()) };
        let problems = rejected.problems.clone();
        let same = rejection.filter(|it| it.problems == problems);
        let partial_retry = same.and_then(|it| it.after(&rejected.left_out).partial_retry);
        match (
            partial_retry.and_then(|partial_retry| self.partial_ask(*partial_retry, rejected)),
            self.step,
        ) {
            (Some(partial), _) => self.phase = Phase::PartialAnswer(Box::new(partial)),
            // The last response has only some values, and must not pass for a whole answer.
            (None, Step::Decode) => self.reject(Rejection::of(problems))?,
            (None, Step::Send) => {
                self.drop_paused_turn();
                self.add_feedback(feedback::invalid_answer(&problems));
            }
            (None, Step::Tools) => {}
        }
        self.write_request();
        Ok(())
    }

    /// Goes back to the model's own forms, once what a checkpoint held has been read.
    pub fn leave_stored_forms(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_stored_forms) { self.replan() } else { Ok(()) }
    }

    /// The model's messages since the user's last, of which a paused turn has several.
    pub fn last_turn(&self) -> &[Message] {
        let messages = &self.request.messages;
        let start = messages.iter().rposition(|message| message.role() == Role::User);
        &messages[start.map_or(0, |position| position + 1)..]
    }

    fn restore_last_turn(&mut self) {
        let author = self.record.attempts.iter().rfind(|attempt| attempt.message.is_some());
        if self.step == Step::Send && author.is_none_or(|it| it.model != self.model().id()) {
            self.drop_paused_turn();
        }
        let turn = self.last_turn().to_vec();
        turn.iter().for_each(|message| self.add_blocks(message));
        self.continues = self.step == Step::Send && !turn.is_empty();
    }

    fn forms(&self) -> (Option<Mode>, Lowering, Vec<Lowering>) {
        let tools = self.plan.tools.iter().map(|sent| sent.lowering).collect();
        (self.plan.mode(), self.plan.lowering(), tools)
    }

    fn open_tools(&self) -> BTreeMap<String, (String, Lowering)> {
        let mut tools = BTreeMap::new();
        for (tool, options) in self.open_calls().filter_map(|call| self.tool_for(call).ok()) {
            let entry = tools.entry(tool.name().to_owned());
            entry.or_insert_with(|| (schema_digest(tool.contract()), options.lowering));
        }
        tools
    }
}

fn guards(settings: &Settings) -> Guards {
    let Settings { hooks, injected, extra_headers, .. } = settings;
    let mut provided: Vec<_> = injected.provided_names().collect();
    provided.sort_unstable();
    Guards {
        hooks: hooks.names().map(str::to_owned).collect(),
        variables: injected.variables.keys().cloned().collect(),
        provided,
        headers: extra_headers.keys().map(ToString::to_string).collect(),
    }
}

fn cannot_resume(why: impl std::fmt::Display) -> Error {
    Error::config(format!("cannot resume: {why}"))
}

fn check_setup(setup: &Setup, state: &State) -> Result<()> {
    if let Some(mistake) = &state.mistake {
        return Err(cannot_resume(mistake));
    }
    let is_whole = match state.step {
        Step::Send => !state.messages.is_empty(),
        Step::Tools => state.open_calls().next().is_some(),
        Step::Decode => state.messages.last().is_some_and(|last| last.role() == Role::Assistant),
    };
    if !is_whole {
        return Err(cannot_resume("the checkpoint is damaged: its messages do not fit its step"));
    }

    let (asked, name) = (&state.schema, &setup.contract.name);
    if asked != name {
        return Err(cannot_resume(format!(
            "the checkpoint is of an ask for `{asked}`, not for `{name}`; resume it as that type"
        )));
    }
    if state.schema_digest != schema_digest(&setup.contract) {
        return Err(cannot_resume(format!(
            "`{name}` has changed since the checkpoint was made; give it the same fields, \
             descriptions and `choices`, or ask anew"
        )));
    }

    let (had, has) = (&state.guards, guards(&setup.settings));
    for (what, had, mut has) in [
        ("the hook", &had.hooks, has.hooks),
        ("the variable", &had.variables, has.variables),
        ("a provided", &had.provided, has.provided),
        ("the header", &had.headers, has.headers),
    ] {
        // Two hooks may have one name, and then both are needed.
        let is_missing = |name: &&String| has.extract_if(.., |it| it == *name).next().is_none();
        if let Some(name) = had.iter().find(is_missing) {
            return Err(cannot_resume(format!(
                "the ask had {what} `{name}`, which is missing now; give it to the agent, or to the resumed ask"
            )));
        }
    }
    Ok(())
}

/// The open calls must run the same tools as they would have, and no others.
fn check_tools(
    had: &BTreeMap<String, (String, Lowering)>,
    has: &BTreeMap<String, (String, Lowering)>,
) -> Result<()> {
    let Some(name) = had.keys().chain(has.keys()).find(|name| had.get(*name) != has.get(*name))
    else {
        return Ok(());
    };
    let change = match (had.contains_key(name), has.contains_key(name)) {
        (true, true) => "has changed since",
        (true, false) => "is not on offer now",
        (false, _) => "was not on offer then",
    };
    Err(cannot_resume(format!(
        "the checkpoint has an open call of the tool `{name}`, which {change}; resume with the tools that the ask had"
    )))
}
