//! Collects `tracing` spans and events.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, LazyLock, Mutex};

use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::{DefaultGuard, NoSubscriber};
use tracing::{Dispatch, Event, Level, Metadata, Subscriber};

/// A span or an event. An event's text is its field `message`.
#[derive(Debug, Clone)]
pub struct Entry {
    pub name: &'static str,
    pub target: &'static str,
    pub level: Level,
    pub is_span: bool,
    /// The name of the span that it is in.
    pub parent: Option<&'static str>,
    pub fields: BTreeMap<&'static str, String>,
}

impl Entry {
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name).map(String::as_str)
    }
}

impl Visit for Entry {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.fields.insert(field.name(), value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}

/// All that this thread logs while the value lives; `#[tokio::test]` runs on one thread.
pub struct Logs {
    collector: Collector,
    _guard: DefaultGuard,
}

impl Logs {
    pub fn capture() -> Self {
        // While there is only one dispatcher, `tracing` lets whichever thread reaches a call site
        // first decide for all whether it is enabled, and that may be a test that captures nothing.
        static SECOND: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(NoSubscriber::new()));
        LazyLock::force(&SECOND);
        let collector = Collector::default();
        Self { _guard: tracing::subscriber::set_default(collector.clone()), collector }
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.collector.0.lock().unwrap().clone()
    }

    /// dpt's spans, in the order in which they began.
    pub fn spans(&self) -> Vec<Entry> {
        self.entries().into_iter().filter(|it| it.is_span && it.target.starts_with("dpt")).collect()
    }

    /// Each warning as its message, then its other fields as `name=value`.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.entries().into_iter().filter(|it| it.level == Level::WARN);
        let line = |mut entry: Entry| {
            let message = entry.fields.remove("message").unwrap_or_default();
            entry
                .fields
                .iter()
                .fold(message, |line, (name, value)| format!("{line} {name}={value}"))
        };
        warnings.map(line).collect()
    }

    /// Every value of every field, from any crate.
    pub fn text(&self) -> String {
        let values = self.entries().into_iter().flat_map(|entry| entry.fields.into_values());
        values.collect::<Vec<_>>().join("\n")
    }
}

thread_local! {
    static ENTERED: RefCell<Vec<Id>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Default)]
struct Collector(Arc<Mutex<Vec<Entry>>>);

impl Collector {
    fn add(
        &self,
        about: &'static Metadata<'static>,
        parent: Option<&Id>,
        fill: impl FnOnce(&mut Entry),
    ) -> Id {
        let parent = parent.cloned().or_else(|| ENTERED.with_borrow(|spans| spans.last().cloned()));
        let mut entry = Entry {
            name: about.name(),
            target: about.target(),
            level: *about.level(),
            is_span: about.is_span(),
            parent: parent.map(|id| self.0.lock().unwrap()[index(&id)].name),
            fields: BTreeMap::new(),
        };
        fill(&mut entry);
        let mut entries = self.0.lock().unwrap();
        entries.push(entry);
        Id::from_u64(entries.len() as u64)
    }
}

fn index(id: &Id) -> usize {
    id.into_u64() as usize - 1
}

impl Subscriber for Collector {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        self.add(span.metadata(), span.parent(), |entry| span.record(entry))
    }

    fn record(&self, span: &Id, values: &Record<'_>) {
        values.record(&mut self.0.lock().unwrap()[index(span)]);
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, event: &Event<'_>) {
        self.add(event.metadata(), event.parent(), |entry| event.record(entry));
    }

    fn enter(&self, span: &Id) {
        ENTERED.with_borrow_mut(|spans| spans.push(span.clone()));
    }

    fn exit(&self, _: &Id) {
        ENTERED.with_borrow_mut(Vec::pop);
    }
}
