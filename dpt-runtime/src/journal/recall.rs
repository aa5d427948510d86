//! Decides whether the journal's entry for an input still holds.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};

use super::entry::{Failed, Succeeded};
use super::{Fingerprint, Journal, forget_failure};
use crate::ask::{Verdict, conversation};
use crate::decode::Reading;
use crate::model::BoxFuture;
use crate::run::Setup;
use crate::{Ask, AttemptOutcome, Context, Error, ErrorKind, Reply, ResponseSchema, Result};

/// A key's turn in this run, and what is stored under it.
pub(crate) struct Claim {
    key: String,
    /// `None` if the run has had the key before.
    stored: BoxFuture<'static, Result<Option<Stored>>>,
}

struct Stored {
    answer: Option<Row>,
    failure: Option<Row>,
}

struct Row {
    fingerprint: Vec<u8>,
    entry: String,
}

pub(crate) enum Recalled<S: ResponseSchema, D> {
    Stored(Result<Reply<S::Output, D>>),
    /// A failure that must not take the place of what is stored.
    Refused(Error),
    PassedOver,
    /// The ask with its files read, or why there is none.
    Missing(Result<Ask<S, D>>, Fingerprint),
}

impl Journal {
    pub fn claim(&self, key: &str) -> Claim {
        let wanted = key.to_owned();
        let stored = self.store.read(move |connection| {
            if connection
                .prepare_cached("INSERT OR IGNORE INTO seen VALUES (?)")?
                .execute([&wanted])?
                == 0
            {
                return Ok(None);
            }
            Ok(Some(Stored {
                answer: row(
                    connection,
                    "SELECT fingerprint, entry FROM answers WHERE key = ?",
                    &wanted,
                )?,
                failure: row(
                    connection,
                    "SELECT fingerprint, entry FROM failures WHERE key = ?",
                    &wanted,
                )?,
            }))
        });
        Claim { key: key.to_owned(), stored }
    }

    /// An error is the journal's own.
    pub async fn recall<S: ResponseSchema, D>(
        &self,
        Claim { key, stored }: Claim,
        ask: Result<Ask<S, D>>,
    ) -> Result<Recalled<S, D>> {
        let Some(Stored { answer, failure }) = stored.await? else {
            return Ok(Recalled::Refused(Error::config(format!(
                "an earlier input has the key {key:?} too, and a journal holds one outcome for \
                 each key; give every input its own"
            ))));
        };
        if self.options.only_failures && failure.is_none() {
            return Ok(Recalled::PassedOver);
        }
        let (ask, fingerprint) = match self.identify(ask).await {
            Ok(identified) => identified,
            Err(error) => return Ok(Recalled::Missing(Err(error), Fingerprint::default())),
        };

        if let Some(row) = answer.filter(|row| row.fingerprint == fingerprint.answer) {
            match self.revive(&ask, &row.entry).await {
                Ok(Some(reply)) => {
                    if failure.is_some() {
                        self.store
                            .write(move |connection| forget_failure(connection, &key))
                            .await?;
                    }
                    return Ok(Recalled::Stored(Ok(reply)));
                }
                Ok(None) => tracing::info!(key, "the stored answer no longer holds"),
                Err(aborted) => return Ok(Recalled::Refused(aborted)),
            }
        }
        let failure = failure
            .filter(|row| row.fingerprint == fingerprint.failure && !self.options.retry_failures);
        Ok(match failure.and_then(|row| Failed::read(&row.entry)) {
            Some(error) => Recalled::Stored(Err(error)),
            None => Recalled::Missing(Ok(ask), fingerprint),
        })
    }

    /// Reads the ask's files, once for the fingerprint and the request.
    async fn identify<S: ResponseSchema, D>(
        &self,
        ask: Result<Ask<S, D>>,
    ) -> Result<(Ask<S, D>, Fingerprint)> {
        let mut ask = ask?;
        for attachment in &mut ask.attachments {
            *attachment = attachment.clone().load().await?;
        }
        let fingerprint = self.printer.of(&ask.prompt, &ask.attachments)?;
        Ok((ask, fingerprint))
    }

    /// The stored reply, if its answer passes today's checks.
    async fn revive<S: ResponseSchema, D>(
        &self,
        ask: &Ask<S, D>,
        entry: &str,
    ) -> Result<Option<Reply<S::Output, D>>> {
        let Setup { routes, settings, contract, options } = &self.setup;
        let prompt = conversation(Vec::new(), ask.prompt.clone(), ask.attachments.clone());
        let Some(mut record) = Succeeded::read(entry, prompt) else { return Ok(None) };
        let author = record.attempts.last().map(|attempt| attempt.model.as_str());
        // It may have come from a fallback that the agent no longer has.
        if !routes.iter().any(|route| Some(route.model.id()) == author) {
            return Ok(None);
        }

        let reading = Reading {
            contract,
            lowering: record.lowering,
            repair: settings.repair.unwrap_or(options.repair),
            sources: &record.messages,
            reasoning: Some(record.reasoning.as_str())
                .filter(|it| settings.merge_reasoning && !it.is_empty()),
        };
        let reasks =
            record.attempts.iter().filter(|it| it.outcome == AttemptOutcome::Invalid).count();
        let context = || Context {
            messages: record.messages.as_slice().into(),
            attempt: u32::try_from(reasks + 1).unwrap_or(u32::MAX),
            usage: record.usage,
            injected: Arc::clone(&settings.injected),
        };
        let text = record.merged.as_deref().unwrap_or(record.body.as_str());
        let (texts, timeout) = ([text], settings.timeout);
        let judging = tokio::time::timeout(timeout, ask.target.judge(&texts, reading, context));
        let verdict = judging.await.map_err(|_| {
            let name = &contract.name;
            let message = format!(
                "`{name}` did not check a stored answer within {timeout:?}; raise `timeout`"
            );
            Error::new(ErrorKind::Timeout, message)
        });
        let Verdict::Valid(decoded) = verdict?? else { return Ok(None) };
        record.repairs = decoded.repairs;
        Ok(Some(Reply::new(decoded.value, record, ask.agent.clone())))
    }
}

fn row(connection: &Connection, query: &str, key: &str) -> rusqlite::Result<Option<Row>> {
    let mut query = connection.prepare_cached(query)?;
    query
        .query_row([key], |row| Ok(Row { fingerprint: row.get(0)?, entry: row.get(1)? }))
        .optional()
}
