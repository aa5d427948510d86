//! What an ask has spent, against its limits and those of the asks that it is `within`.

use std::ops::Add;
use std::sync::{Arc, Mutex};

use dpt_core::contract::Contract;
use dpt_core::sync::lock;
use dpt_providers::{Error, ErrorKind, Limits, Result, Usage};

/// All that [`Limits`] caps.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spent {
    pub usage: Usage,
    /// The tokens that were reported, and estimates of the rest.
    pub tokens: u64,
    pub cost: f64,
    /// Some tokens had no price, so `cost` is only a part of the cost.
    pub is_unpriced: bool,
    pub tool_calls: u64,
}

impl Add for Spent {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.usage += other.usage;
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.cost += other.cost;
        self.is_unpriced |= other.is_unpriced;
        self.tool_calls = self.tool_calls.saturating_add(other.tool_calls);
        self
    }
}

/// Tells a bulk job what an ask `within` one of its own has spent, since that is sent to other models.
pub(crate) type JobMeter = Arc<dyn Fn(Spent) + Send + Sync>;

/// The running total of the asks that are `within` one ask.
#[derive(Default)]
pub(crate) struct InnerAsks {
    pub spent: Spent,
    /// Requests that are under way, so that concurrent asks cannot all take the last one.
    sending: u64,
    job_meter: Option<JobMeter>,
}

impl InnerAsks {
    pub fn new(job_meter: Option<JobMeter>) -> Self {
        Self { job_meter, ..Self::default() }
    }
}

/// An ask's limits, and what counts against them.
#[derive(Clone)]
pub(crate) struct Allowance {
    /// What is asked for, to name in an error. A schema function outside any run has none.
    pub contract: Option<Arc<Contract>>,
    pub limits: Limits,
    /// The ask's own spending, which stands still while its tools and hooks run.
    pub own: Spent,
    pub inner: Arc<Mutex<InnerAsks>>,
    /// The allowance of the ask that this one is `within`.
    pub outer: Option<Arc<Self>>,
}

impl Allowance {
    /// For a schema function that is called outside any run. It has no limits but those of `outer`.
    #[cfg(any(feature = "documents", feature = "journal"))]
    pub fn for_function(outer: Option<Arc<Self>>, job_meter: Option<JobMeter>) -> Arc<Self> {
        let inner = Arc::new(Mutex::new(InnerAsks::new(job_meter)));
        let (limits, own) = (Limits::default(), Spent::default());
        Arc::new(Self { contract: None, limits, own, inner, outer })
    }

    /// This allowance, and then those around it.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |allowance| allowance.outer.as_deref())
    }

    /// Adds what an inner ask has spent.
    pub fn charge(&self, spent: Spent) {
        for allowance in self.chain() {
            let mut inner = lock(&allowance.inner);
            inner.spent = inner.spent + spent;
            inner.job_meter.iter().for_each(|meter| meter(spent));
        }
    }

    /// What the ask has spent, with the asks `within` it.
    #[cfg(feature = "documents")]
    pub fn total(&self) -> Spent {
        self.own + lock(&self.inner).spent
    }

    /// Fails unless there is room for one more request.
    pub fn check(&self) -> Result<()> {
        self.chain().try_for_each(|allowance| allowance.check_next(&lock(&allowance.inner)))
    }

    /// Fails unless there is room for all that is `planned`. `verb` says what the ask does to its limit.
    #[cfg(feature = "documents")]
    pub fn check_room(&self, planned: Spent, verb: &str) -> Result<()> {
        self.chain().try_for_each(|allowance| {
            let total = allowance.total() + planned;
            allowance.check_total(total, total.usage.requests, verb)
        })
    }

    /// Holds the room for one request in each outer ask, until the reservation is dropped.
    pub fn reserve(&self) -> Result<Reservation> {
        self.check_next(&lock(&self.inner))?;
        let mut reservation = Reservation(Vec::new());
        for outer in self.chain().skip(1) {
            let mut inner = lock(&outer.inner);
            outer.check_next(&inner)?;
            inner.sending += 1;
            reservation.0.push(Arc::clone(&outer.inner));
        }
        Ok(reservation)
    }

    fn check_next(&self, inner: &InnerAsks) -> Result<()> {
        let total = self.own + inner.spent;
        self.check_total(total, total.usage.requests.saturating_add(inner.sending + 1), "reached")
    }

    /// `requests` counts those that are still to be sent too.
    fn check_total(&self, total: Spent, requests: u64, verb: &str) -> Result<()> {
        let (Self { contract, limits, .. }, Spent { usage, tokens, cost, tool_calls, .. }) =
            (self, total);
        let is_estimate = tokens > usage.total_tokens();
        let basis =
            if is_estimate { " by dpt's estimate of what the server did not count" } else { "" };

        let (reached, setter) = if let Some(most) = limits.requests.filter(|it| requests > *it) {
            (format!("{most} requests"), "requests")
        } else if let Some(most) = limits.tool_calls.filter(|most| tool_calls > *most) {
            (format!("{most} tool calls"), "tool_calls")
        } else if let Some(most) = limits.tokens.filter(|most| tokens >= *most) {
            (format!("{most} tokens, having used {tokens}{basis}"), "tokens")
        } else if let Some(most) = limits.cost.filter(|most| cost >= *most) {
            (format!("{most} in cost, having spent {cost:.6}{basis}"), "cost")
        } else {
            return Ok(());
        };
        let name = contract.as_ref().map_or("", |contract| &contract.name);
        let message = format!(
            "the ask for `{name}` {verb} its limit of {reached}; raise it with `Limits::{setter}`"
        );
        Err(Error::new(ErrorKind::Limit, message))
    }
}

/// See [`Allowance::reserve`].
pub(crate) struct Reservation(Vec<Arc<Mutex<InnerAsks>>>);

impl Drop for Reservation {
    fn drop(&mut self) {
        self.0.iter().for_each(|inner| lock(inner).sending -= 1);
    }
}
