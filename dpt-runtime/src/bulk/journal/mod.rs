//! The file that lets a bulk job resume: see [`AskMany::journal`](crate::AskMany::journal).

// A job looks each input up by its key (`recall`), and finds a row for each way in which it was
// asked (`outcomes`). If one has the input's fingerprint, its answer (`entry`) is decoded and
// validated again. Otherwise the input is asked, and its outcome is on the disk before it is given.
// All SQL runs on one thread (`store`), which holds the `file` and its `lock`.

mod batches;
mod entry;
mod file;
mod lock;
mod outcomes;
mod recall;
mod store;
mod tables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use batches::{adopt_old_batches, discard_old_batches, forget_batch};
use dpt_providers::error::Remedy;
use dpt_providers::{AttemptOutcome, Error, ErrorKind, Result};
use entry::{StoredReply, read_failure, write_failure};
pub(crate) use recall::{Lookup, Recalled};
use store::Store;

use super::batch::BatchStore;
use crate::fingerprint::{Fingerprint, JobFingerprint, identity};
use crate::run::{Record, Setup};

/// An input whose latest outcome was an error.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The input's key.
    pub key: String,
    /// The error, with its kind, text, problems, attempts and usage.
    pub error: Error,
}

/// The failures in a journal, in the order of their keys.
///
/// ```no_run
/// for failure in dpt::journal::failures("invoices.journal")? {
///     println!("{}: {}", failure.key, failure.error);
/// }
/// # Ok::<(), dpt::Error>(())
/// ```
///
/// # Errors
/// `Journal`, if the file is missing, is no journal, has a newer format or is in use by a job.
pub fn failures(path: impl AsRef<Path>) -> Result<Vec<Failure>> {
    let path = path.as_ref();
    let file = file::open(path, file::IfMissing::Fail)?;
    let rows = outcomes::latest_failures(&file.connection)
        .map_err(|cause| file::sqlite_error(path, &cause))?;
    let failures = rows.into_iter().map(|(key, row)| {
        let damaged =
            || file::error(path, format_args!("has a damaged entry for {key:?}; retry it"));
        Failure { error: row.entry.as_deref().and_then(read_failure).unwrap_or_else(damaged), key }
    });
    Ok(failures.collect())
}

/// Whether the same ask would pay to fail in the same way. Only such a failure is given again.
///
/// That is so if the model answered and its answer was of no use, or if the server refused the
/// request itself. An outage, a time-out or a proxy's login page says nothing about the next run.
/// An ask that paused is final too, since asking anew would run its tools again.
fn is_final(error: &Error) -> bool {
    use ErrorKind::{Empty, Invalid, Limit, Paused, Refused, Tool, Truncated};

    let is_about_the_ask =
        matches!(error.kind(), Invalid | Refused | Truncated | Empty | Tool | Limit | Paused)
            || matches!(error.status(), Some(400 | 413 | 422));
    is_about_the_ask && error.usage().requests > 0 && error.details().remedy != Remedy::Retry
}

/// A job's settings for its journal.
#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    pub path: Option<PathBuf>,
    pub retry_failures: bool,
    pub only_failures: bool,
}

impl Options {
    pub async fn open(&self, setup: Setup) -> Result<Option<Journal>> {
        let Some(path) = &self.path else {
            return match self.retry_failures {
                true => Err(Error::config(
                    "earlier failures are known only from a journal; add `.journal(path)`",
                )),
                false => Ok(None),
            };
        };
        let fingerprint = fingerprint_of(&setup);
        let store = Arc::new(Store::open(path.clone()).await?);
        let fallbacks = setup.routes[1..].iter().map(|route| identity(&route.model)).collect();
        Ok(Some(Journal { store, fingerprint, setup, fallbacks, options: self.clone() }))
    }
}

fn fingerprint_of(setup: &Setup) -> JobFingerprint {
    let escalation = setup.routes.iter().filter(|route| route.is_escalation);
    let escalation: Vec<_> = escalation.map(|route| identity(&route.model)).collect();
    JobFingerprint::new(&setup.definition(), &setup.routes[0].model, &escalation)
}

/// The journal of a running job.
pub(crate) struct Journal {
    store: Arc<Store>,
    fingerprint: JobFingerprint,
    /// The setup that all inputs with no settings of their own share.
    setup: Setup,
    /// The identity of each route after the first.
    fallbacks: Vec<String>,
    options: Options,
}

impl Journal {
    pub fn batch_store(&self) -> Arc<dyn BatchStore> {
        Arc::clone(&self.store) as _
    }

    /// Writes an outcome, which is on the disk when the future ends.
    ///
    /// The input's outcomes under other fingerprints stay, since the program may change back.
    /// The first `supplied` messages are the input's own, and are not stored.
    pub fn store(
        &self,
        key: &str,
        fingerprint: Fingerprint,
        supplied: usize,
        outcome: Result<&Record, &Error>,
    ) -> impl Future<Output = Result<()>> + use<> {
        let key = key.to_owned();
        let (is_failure, is_final) = (outcome.is_err(), outcome.err().is_none_or(is_final));
        let (fingerprint, entry) = match outcome {
            Ok(record) => (
                fingerprint.answer,
                StoredReply::write(record, supplied, self.fallbacks_behind(record)),
            ),
            // Trying harder would not settle its calls, and would run its tools again.
            Err(error) if error.kind() == ErrorKind::Paused => {
                (fingerprint.answer, write_failure(error, supplied))
            }
            Err(error) => (fingerprint.failure, write_failure(error, supplied)),
        };
        self.store.write(move |connection| {
            let entry =
                entry.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?;
            outcomes::insert(connection, &key, &fingerprint, &entry, is_failure)?;
            if is_final {
                batches::forget_answers(connection, &key)?;
            }
            Ok(())
        })
    }

    /// The identities of the later routes that may have given the answer or a vote, going by models' ids.
    fn fallbacks_behind(&self, record: &Record) -> Vec<String> {
        let valid = record.attempts.iter().filter(|it| it.outcome == AttemptOutcome::Valid);
        let authors: Vec<_> = valid.map(|attempt| attempt.model.as_str()).collect();
        let fallbacks = self.setup.routes[1..].iter().zip(&self.fallbacks);
        let named = fallbacks.filter(|(route, _)| authors.contains(&route.model.id()));
        named.map(|(_, identity)| identity.clone()).collect()
    }

    /// Finishes the writes that were asked for, and frees the file.
    pub fn close(&self) {
        self.store.close();
    }
}
