//! The progress bar of a job.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Summary;

const BAR: &str = "{bar:24} {pos}/{len}  {per_sec:1}, {eta} left  {wide_msg}";
const SPINNER: &str = "{spinner} {pos}  {per_sec:1}  {wide_msg}";

pub(super) struct Progress(pub ProgressBar);

impl Progress {
    /// `size_hint` is that of the inputs. A length that the user gave the bar is kept.
    pub fn start(&self, size_hint: (usize, Option<usize>)) {
        if let (None, (_, Some(most))) = (self.0.length(), size_hint) {
            self.0.set_length(most as u64);
        }
        self.style(if self.0.length().is_some() { BAR } else { SPINNER });
        self.0.reset();
        if !self.0.is_hidden() {
            self.0.enable_steady_tick(Duration::from_millis(250));
        }
    }

    pub fn advance(&self, summary: &Summary, cost_nothing: bool) {
        let Summary { done, failed, usage, .. } = summary;
        self.0
            .set_message(format!("{done} done, {failed} failed, {} tokens", usage.total_tokens()));
        self.0.inc(1);
        // The pace of reading the journal says nothing about the time left.
        if cost_nothing {
            self.0.reset_eta();
        }
    }

    pub fn finish(&self, summary: &Summary) {
        self.style("{msg}");
        self.0.abandon_with_message(summary.to_string());
    }

    fn style(&self, template: &str) {
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.0.set_style(style);
        }
    }
}
