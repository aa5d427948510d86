//! Asks about each part of the documents, and about the seams between them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use dpt_core::decode::parts::{PartAnswer, PartSchema};
use dpt_core::decode::{DecodeOptions, Decoded};
use dpt_providers::{Error, Limits, Result, Usage};
use futures_util::StreamExt;
use futures_util::future::join;
use futures_util::stream::FuturesUnordered;

use super::cuts::{Cutter, Seam};
use super::prompt::Excerpt;
use super::split::{Runs, is_over_part_size, is_too_long};
use crate::allowance::Spent;
use crate::driver::Judge;
use crate::function::Context;
use crate::run::{Verdict, usage};

/// How many parts of one ask are asked about at once.
const CONCURRENCY: usize = 8;

/// Judges an answer that may lack any value.
pub(super) struct PartJudge<'a> {
    pub schema: &'a PartSchema,
    pub is_plain: bool,
}

impl Judge for PartJudge<'_> {
    type Output = PartAnswer;

    async fn decode(
        &self,
        blocks: &[&str],
        options: DecodeOptions<'_>,
        _: impl FnOnce() -> Context + Send,
    ) -> Result<Verdict<PartAnswer>> {
        if self.is_plain {
            return Ok(Verdict::Valid(Decoded::of(PartAnswer::text(blocks.concat()))));
        }
        let read =
            catch_unwind(AssertUnwindSafe(|| PartAnswer::read(blocks, options, self.schema)));
        let read = read.map_err(|payload| Error::panicked(&options.contract.name, &*payload))?;
        Ok(read.map_or_else(Verdict::Invalid, Verdict::Valid))
    }
}

/// The answers about a seam and about its halves.
type SeamAnswers = (PartAnswer, [PartAnswer; 2]);

impl Runs<'_> {
    /// The parts' answers in the order of the documents, repaired at the cuts.
    pub async fn ask_parts(&self) -> Result<Vec<PartAnswer>> {
        let (setup, texts) = (self.setup(), self.prompt.texts());
        let length = texts.iter().map(|text| text.chars().count()).sum();
        let mut cutter = Cutter::new(texts, setup.settings.part_size.unwrap_or(length));
        let is_sized = is_over_part_size(&self.split.messages, &setup.settings);
        if let Some(cause) =
            self.split.cause.as_ref().filter(|_| !is_sized && !cutter.shrink(length))
        {
            return Err(cause.clone());
        }
        let mut parts = self.ask_each_part(&mut cutter).await?;
        parts.sort_by_key(|(part, _)| (part.document, part.bytes.start));

        let has_tools = !(setup.settings.tools.is_empty() && setup.settings.built_in.is_empty());
        let tools = if has_tools { ", without tools" } else { "" };
        self.warn(format!("the text was split, and read in {} parts{tools}", parts.len()));
        for (index, seam, (answer, [left, right])) in self.ask_each_seam(&cutter, &parts).await? {
            if let Ok([first, second]) = parts.get_disjoint_mut([index, index + 1])
                && !answer.repair_cut([&mut first.1, &mut second.1], [&left, &right])
            {
                let place = self.prompt.place(&seam);
                self.warn(format!("an item on the cut in {place} may be missing or doubled"));
            }
        }
        Ok(parts.into_iter().map(|(_, answer)| answer).collect())
    }

    fn concurrency(&self) -> usize {
        if self.split.job.as_ref().is_some_and(|job| job.are_batched) {
            usize::MAX
        } else {
            CONCURRENCY
        }
    }

    async fn ask_each_part(&self, cutter: &mut Cutter<'_>) -> Result<Vec<(Excerpt, PartAnswer)>> {
        let (mut running, mut answers, mut failure) = (FuturesUnordered::new(), Vec::new(), None);
        loop {
            if failure.is_none() && answers.is_empty() && running.is_empty() {
                self.check_caps(cutter.clone())?;
            }
            // After a text that did not fit, one part at a time finds a size that does.
            let is_probing = self.split.cause.is_some() && answers.is_empty();
            while failure.is_none()
                && running.len() < if is_probing { 1 } else { self.concurrency() }
                && let Some(part) = cutter.next()
            {
                // Attachments are read once, like one more stretch of text.
                let is_first = self.is_first(&part);
                running.push(async move { (self.ask_about(&part, "part", is_first).await, part) });
            }
            // After a failure the others are still waited for, so that their cost is known.
            match running.next().await {
                Some((Ok(answer), part)) => answers.push((part, answer)),
                Some((Err(error), part))
                    if is_too_long(&error, self.setup()) && cutter.take_back(&part) => {}
                Some((Err(error), part)) => {
                    failure.get_or_insert_with(|| error.doing(&self.prompt.place(&part)));
                }
                None => return failure.map_or(Ok(answers), Err),
            }
        }
    }

    fn is_first(&self, part: &Excerpt) -> bool {
        part.document == 0 && self.prompt.text(0)[..part.bytes.start].trim_start().is_empty()
    }

    /// Fails if the user's caps leave no room for the parts and their seams.
    fn check_caps(&self, cutter: Cutter<'_>) -> Result<()> {
        if self.allowance.chain().all(|allowance| allowance.limits == Limits::default()) {
            return Ok(());
        }
        let (parts, bytes) =
            cutter.fold((0, 0), |(parts, bytes), it| (parts + 1, bytes + it.bytes.len()));
        let cuts = usize::saturating_sub(parts, self.prompt.texts().len());
        let seams = if self.schema.has_collections() { cuts } else { 0 };
        let closing = usize::from(self.setup().options.plain_text || self.schema.needs_closing());
        let votes = u64::from(self.setup().settings.votes);
        let mut usage = Usage::new(usage::tokens(bytes) * votes, 0);
        usage.requests = (parts + seams + closing) as u64 * votes;
        let cost = self.setup().prices_of(0).map_or(0.0, |prices| prices.cost(&usage));
        let planned = Spent { usage, tokens: usage.input_tokens, cost, ..Spent::default() };
        self.allowance.check_room(planned, &format!("would, in {parts} parts, pass"))
    }

    /// Gives each seam that adds something, with the position of the part before it.
    async fn ask_each_seam(
        &self,
        cutter: &Cutter<'_>,
        parts: &[(Excerpt, PartAnswer)],
    ) -> Result<Vec<(usize, Excerpt, SeamAnswers)>> {
        let has_collections = self.schema.has_collections();
        let (mut running, mut found, mut failure) = (FuturesUnordered::new(), Vec::new(), None);
        let mut cuts = 1..parts.len();
        loop {
            while failure.is_none()
                && running.len() < self.concurrency()
                && let Some(index) = cuts.next()
            {
                let ((first, before), (second, after)) = (&parts[index - 1], &parts[index]);
                let may_miss = has_collections || before.lacks_with(after);
                running.extend(cutter.seam(first, second).filter(|_| may_miss).map(
                    |seam| async move {
                        (index - 1, self.ask_seam(&seam, [before, after]).await, seam.whole)
                    },
                ));
            }
            match running.next().await {
                Some((index, Ok(answers), seam)) => {
                    found.extend(answers.map(|it| (index, seam, it)))
                }
                Some((_, Err(error), seam)) => {
                    failure.get_or_insert_with(|| error.doing(&self.prompt.place(&seam)));
                }
                None => break,
            }
        }
        found.sort_by_key(|(index, ..)| *index);
        failure.map_or(Ok(found), Err)
    }

    async fn ask_seam(&self, seam: &Seam, parts: [&PartAnswer; 2]) -> Result<Option<SeamAnswers>> {
        let answer = self.ask_about(&seam.whole, "seam", false).await?;
        if !answer.adds_to(parts, &seam.whole.bytes) {
            return Ok(None);
        }
        let [left, right] = &seam.halves;
        let (left, right) =
            join(self.ask_about(left, "left", false), self.ask_about(right, "right", false)).await;
        Ok(Some((answer, [left?, right?])))
    }

    async fn ask_about(
        &self,
        excerpt: &Excerpt,
        role: &str,
        with_attachments: bool,
    ) -> Result<PartAnswer> {
        let (Excerpt { document, bytes }, schema) = (excerpt, &self.schema);
        let is_plain = self.setup().options.plain_text;
        let (messages, source) = self.prompt.about(excerpt, with_attachments, is_plain);
        let name = format!("{role} {document} {bytes:?}");
        let mut answer =
            self.run(&name, &schema.contract, messages, PartJudge { schema, is_plain }).await?;
        answer.move_quotes(source, self.prompt.source(*document), bytes.start);
        Ok(answer)
    }
}
