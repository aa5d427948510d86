//! What an ask spends, and the caps on that.

use std::sync::Arc;

use dpt_core::sync::lock;
use dpt_providers::{Error, Part, Result, Usage};

use super::{Route, Run, usage};
use crate::allowance::{Allowance, Spent};
use crate::settings::Limits;

impl Run {
    pub(super) fn check_prices(&self) -> Result<()> {
        let is_unpriced = |route: &&Route| self.settings().prices.or(route.prices).is_none();
        let cap = self.allowance().chain().find_map(|allowance| allowance.limits.cost);
        match cap.and_then(|_| self.setup.routes.iter().find(is_unpriced)) {
            Some(route) => Err(Error::config(format!(
                "`limits` caps the cost, which cannot be known without prices for `{}`; set `.prices(..)`",
                route.model.id()
            ))),
            None => Ok(()),
        }
    }

    /// Charges the request that has just ended, in which the model wrote `written`.
    pub(super) fn spend(&mut self, reported: Usage, written: &[Part]) {
        let charged = usage::complete(reported, &self.request(), written);
        let prices = self.setup.prices_of(self.route);
        let (tokens, cost) = (charged.total_tokens(), prices.map(|prices| prices.cost(&charged)));
        self.record.usage += reported;
        self.charged_tokens = self.charged_tokens.saturating_add(tokens);
        if let Some(cost) = cost {
            *self.record.cost.get_or_insert(0.0) += cost;
        }
        let is_unpriced = cost.is_none() && tokens > 0;
        self.is_unpriced |= is_unpriced;
        self.charge_outer(Spent {
            usage: reported,
            tokens,
            cost: cost.unwrap_or(0.0),
            is_unpriced,
            tool_calls: 0,
        });
    }

    pub(super) fn count_calls(&mut self, calls: usize) {
        let tool_calls = calls as u64;
        self.tool_calls = self.tool_calls.saturating_add(tool_calls);
        self.charge_outer(Spent { tool_calls, ..Spent::default() });
    }

    /// What the ask has spent, with the asks `within` it.
    pub fn total(&self) -> Spent {
        self.own_spending() + lock(&self.inner).spent
    }

    pub fn allowance(&self) -> Allowance {
        let mut limits = self.settings().limits;
        let besides = self.spare_requests.saturating_add(self.reasks.into());
        limits.requests.get_or_insert(Limits::DEFAULT_REQUESTS.saturating_add(besides));
        limits.cost = self.setup.cost_cap();
        Allowance {
            contract: Some(Arc::clone(&self.setup.contract)),
            limits,
            own: self.own_spending(),
            inner: Arc::clone(&self.inner),
            outer: self.settings().outer.clone(),
        }
    }

    fn own_spending(&self) -> Spent {
        let (usage, cost) = (self.record.usage, self.record.cost.unwrap_or(0.0));
        Spent {
            usage,
            tokens: self.charged_tokens,
            cost,
            is_unpriced: self.is_unpriced,
            tool_calls: self.tool_calls,
        }
    }

    fn charge_outer(&self, spent: Spent) {
        if let Some(outer) = &self.settings().outer {
            outer.charge(spent);
        }
    }
}
