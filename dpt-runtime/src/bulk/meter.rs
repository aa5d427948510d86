//! What a job has spent, what a request is likely to add, and the cap on that.

use std::sync::{Arc, Mutex};

use dpt_core::sync::lock;
use dpt_providers::model::{Request, Response};
use dpt_providers::{Error, ErrorKind, Result, Usage};
use tokio::sync::Notify;

use super::control::{Control, stopped};
use crate::allowance::Spent;
use crate::run::usage::{chargeable, estimate_input};
use crate::settings::Prices;

/// The length of an answer, until the job has had some.
const GUESSED_OUTPUT_TOKENS: u32 = 4_096;

/// Adds up a job's usage and cost, and holds requests back under its cap.
pub(super) struct Meter {
    cap: Option<f64>,
    control: Arc<Control>,
    totals: Mutex<Totals>,
    /// Requests wait here in turn for room under the cap.
    turn: tokio::sync::Mutex<()>,
    settled: Notify,
}

#[derive(Default)]
struct Totals {
    /// As the servers reported it.
    usage: Usage,
    /// The cost, with an estimate for the tokens that servers did not report.
    cost: Option<f64>,
    has_estimates: bool,
    /// An inner ask had no prices, so the whole cost is not known.
    is_unpriced: bool,
    /// The requests in flight, and their likely cost.
    in_flight: usize,
    reserved: f64,
    /// The requests that were answered, and the input tokens that were guessed for them.
    answered: Usage,
    guessed: u64,
}

/// The tokens of a request, going by its size alone.
#[derive(Clone, Copy)]
pub(super) struct TokenGuess {
    input: u64,
    output: u64,
}

impl TokenGuess {
    pub fn of(request: &Request) -> Self {
        Self {
            input: estimate_input(request),
            output: request
                .max_tokens
                .unwrap_or(GUESSED_OUTPUT_TOKENS)
                .min(GUESSED_OUTPUT_TOKENS)
                .into(),
        }
    }
}

impl Totals {
    fn estimate(&self, TokenGuess { input, output }: TokenGuess) -> Usage {
        let Usage { input_tokens, output_tokens, requests, .. } = self.answered;
        if requests == 0 {
            return Usage::new(input, output);
        }
        let input = input as f64 * input_tokens as f64 / self.guessed as f64;
        Usage::new(input.ceil() as u64, output_tokens.div_ceil(requests))
    }
}

impl Meter {
    pub fn new(cap: Option<f64>, control: Arc<Control>) -> Self {
        Self {
            cap,
            control,
            totals: Mutex::default(),
            turn: tokio::sync::Mutex::default(),
            settled: Notify::new(),
        }
    }

    pub fn spent(&self) -> (Usage, Option<f64>) {
        let totals = lock(&self.totals);
        (totals.usage, totals.cost.filter(|_| !totals.is_unpriced))
    }

    /// Enters what was spent on requests that did not go through the job.
    pub fn add(&self, spent: Spent) {
        let mut totals = lock(&self.totals);
        totals.usage += spent.usage;
        totals.cost = totals.cost.map(|cost| cost + spent.cost);
        totals.is_unpriced |= spent.is_unpriced;
        totals.has_estimates |= spent.tokens > spent.usage.total_tokens();
    }

    pub fn likely_tokens(&self, guess: TokenGuess) -> u64 {
        lock(&self.totals).estimate(guess).total_tokens()
    }

    /// Waits while the requests in flight are likely to reach the cap, and stops the job if they did.
    pub async fn admit(
        &self,
        guess: TokenGuess,
        prices: Option<Prices>,
    ) -> Result<Reservation<'_>> {
        let Some(cap) = self.cap else { return Ok(self.reserve(guess, prices)) };
        let _turn = self.turn.lock().await;
        loop {
            let settled = self.settled.notified();
            let (spent, reserved, has_estimates) = {
                let totals = lock(&self.totals);
                (totals.cost.unwrap_or(0.0), totals.reserved, totals.has_estimates)
            };
            if spent >= cap {
                let basis = if has_estimates { " by dpt's estimate" } else { "" };
                let message = format!(
                    "the job reached its limit of {cap} in cost, having spent {spent:.6}{basis}; \
                     raise it with `Limits::cost`"
                );
                self.control.stop(Error::new(ErrorKind::Limit, message));
                return Err(stopped());
            }
            if spent + reserved < cap {
                return Ok(self.reserve(guess, prices));
            }
            settled.await;
        }
    }

    /// [`Self::admit`] whatever the cap, for a request that has been sent already.
    pub fn reserve(&self, guess: TokenGuess, prices: Option<Prices>) -> Reservation<'_> {
        let mut totals = lock(&self.totals);
        let reserved = prices.map_or(0.0, |prices| prices.cost(&totals.estimate(guess)));
        totals.in_flight += 1;
        totals.reserved += reserved;
        Reservation { meter: self, guess, prices, reserved }
    }
}

/// Holds the likely cost of one request in flight against the cap, until it is dropped.
pub(super) struct Reservation<'a> {
    meter: &'a Meter,
    guess: TokenGuess,
    prices: Option<Prices>,
    reserved: f64,
}

impl Reservation<'_> {
    /// Enters what the request was charged for, and gives that.
    pub fn settle(self, request: &Request, result: &Result<Response>) -> Usage {
        let (usage, mut totals) = (chargeable(request, result), lock(&self.meter.totals));
        let mut reported = result.as_ref().map_or_else(Error::usage, |response| response.usage);
        reported.requests = usage.requests;
        totals.usage += reported;
        totals.has_estimates |= usage != reported;
        if result.is_ok() {
            totals.answered += usage;
            totals.guessed += self.guess.input;
        }
        if let Some(prices) = self.prices {
            *totals.cost.get_or_insert(0.0) += prices.cost(&usage);
        }
        usage
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut totals = lock(&self.meter.totals);
        totals.in_flight -= 1;
        // Rounding must not leave an amount that no request will release.
        totals.reserved = if totals.in_flight == 0 { 0.0 } else { totals.reserved - self.reserved };
        self.meter.settled.notify_one();
    }
}
