//! Examples: prompts with their right answers, which a model is shown before the conversation.
//!
//! For `.examples([("Where is my card?", Intent::CardArrival)])`:
//!
//! 1. The setter checks the answer against its type, and keeps it as JSON in an [`ExampleSet`].
//! 2. An ask for an `Intent` takes the sets of that type, as [`Examples`], and selects what to show:
//!    the fixed ones, and then those that `ranker` finds nearest to the prompt.
//! 3. For each mode and dialect that the run comes to, [`Selected::answer_in`] writes the answer in the
//!    form that is expected back, here `{"data":"card_arrival"}`.

#[cfg(feature = "nearest")]
mod ranker;
mod set;

use std::any::{Any, TypeId};
use std::sync::Arc;

use dpt_core::contract::Contract;
use dpt_core::decode::Problem;
use dpt_core::dialect::Dialect;
use dpt_providers::{Error, Result};

pub(crate) use set::ExampleSet;

/// A check of a decoded answer that only exists at run time.
pub(crate) type Check = Arc<dyn Fn(&dyn Any) -> Vec<Problem> + Send + Sync>;

/// The examples that apply to one ask.
#[derive(Clone, Default)]
pub(crate) struct Examples {
    pub sets: Vec<Arc<ExampleSet>>,
    check: Option<Check>,
    /// The contract of the whole type, when the run is for one part of a document.
    pub contract: Option<Arc<Contract>>,
}

/// An example that an ask shows.
pub(crate) struct Selected {
    set: Arc<ExampleSet>,
    index: usize,
}

impl Examples {
    /// The examples in `sets` whose answers are of this type.
    pub fn of_type(sets: &[Arc<ExampleSet>], answer: TypeId, check: Option<Check>) -> Self {
        let sets = sets.iter().filter(|set| set.answer_type == answer).cloned().collect();
        Self { sets, check, contract: None }
    }

    /// The fixed examples come first, so that servers cache them. The nearest one comes last.
    #[cfg_attr(not(feature = "nearest"), expect(unused_variables))]
    pub fn select(&self, prompt: &str, contract: &Arc<Contract>) -> Result<Vec<Selected>> {
        let mut selected = Vec::new();
        for set in self.sets.iter().filter(|set| set.nearest_count().is_none()) {
            for index in 0..set.examples.len() {
                let example = Selected { set: Arc::clone(set), index };
                self.check(&example, contract)?;
                selected.push(example);
            }
        }
        #[cfg(feature = "nearest")]
        for set in &self.sets {
            let nearest = self.nearest(set, prompt, contract, &selected)?;
            selected.extend(nearest.into_iter().rev());
        }
        Ok(selected)
    }

    /// The nearest first. It passes over those that the ask's `choices` rule out, and over repeats.
    #[cfg(feature = "nearest")]
    fn nearest(
        &self,
        set: &Arc<ExampleSet>,
        prompt: &str,
        contract: &Arc<Contract>,
        shown: &[Selected],
    ) -> Result<Vec<Selected>> {
        let Some((ranker, count)) = &set.nearest else { return Ok(Vec::new()) };
        let mut nearest: Vec<Selected> = Vec::new();
        for index in ranker.rank(prompt) {
            if nearest.len() == *count {
                break;
            }
            let is_same = |other: &Selected| other.set.examples[other.index] == set.examples[index];
            if shown.iter().chain(&nearest).any(is_same) {
                continue;
            }
            let example = Selected { set: Arc::clone(set), index };
            match self.check(&example, contract) {
                Ok(()) => nearest.push(example),
                Err(error) if contract.choices.is_empty() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(nearest)
    }

    /// The setter knew only the type. An ask may narrow it, with `choices` or a run-time schema.
    fn check(&self, example: &Selected, contract: &Arc<Contract>) -> Result<()> {
        let checked =
            example.set.answer(example.index, contract, Dialect::Standard, self.check.as_ref());
        checked.map(drop).map_err(Error::config)
    }
}

impl Selected {
    pub fn prompt(&self) -> &str {
        &self.set.examples[self.index].prompt
    }

    /// The answer as the JSON that a model is to write in this dialect.
    pub fn answer_in(&self, contract: &Arc<Contract>, dialect: Dialect) -> Result<String> {
        self.set.answer(self.index, contract, dialect, None).map_err(Error::config)
    }

    /// The answer of an ask for plain text.
    pub fn plain_answer(&self) -> String {
        let json = &self.set.examples[self.index].answer;
        serde_json::from_str(json).unwrap_or_else(|_| json.clone())
    }
}
