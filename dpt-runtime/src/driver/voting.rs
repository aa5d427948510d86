//! Asks for the answer once for each vote, and again of a stronger model when none is valid.

use dpt_core::decode::unquoted;
use dpt_providers::Result;

use super::{Driver, Judge};
use crate::run::Record;
use crate::votes::Votes;

impl Driver {
    pub(super) async fn until_accepted<J: Judge>(
        &mut self,
        judge: &J,
    ) -> Result<(J::Output, Record)> {
        loop {
            match self.take_votes(judge).await {
                Err(error) if self.run.escalate(&error) => {}
                outcome => return outcome,
            }
        }
    }

    /// The votes go one after another, so that the limits are exact and a recording replays.
    async fn take_votes<J: Judge>(&mut self, judge: &J) -> Result<(J::Output, Record)> {
        let total = self.run.settings().votes;
        let mut answers = Vec::new();
        for vote in 1..=total {
            let has_answer = !answers.is_empty();
            if vote > 1 {
                self.run.vote_again(has_answer);
            }
            match self.until_valid(judge).await {
                Ok(answer) if total == 1 => return Ok(answer),
                Ok(answer) => answers.push(answer),
                Err(error) if vote == total && !has_answer => return Err(error),
                Err(error) if !self.run.outlasts_failed_vote(&error, has_answer) => {
                    return Err(error);
                }
                Err(error) => tracing::warn!(vote, kind = ?error.kind(), "a vote failed"),
            }
        }

        let (contract, settings) = (self.run.contract(), self.run.settings());
        let json =
            answers.iter().map(|(_, it)| it.json(unquoted, contract, self.run.options(), settings));
        let votes = Votes::count(json.collect(), total);
        let (output, record) = answers.swap_remove(votes.winner());
        Ok((output, Record { votes: Some(votes), ..record }))
    }
}
