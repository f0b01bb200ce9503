//! The request log, as lines on stderr.

use std::fmt;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

use super::Shell;
use super::text::{DIM, Text};
use crate::log::TARGET;

/// Prints Kyku's own events up to this level. Other crates' are left out: they are not masked.
pub struct Printer(pub Level);

impl Subscriber for Printer {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == TARGET && *metadata.level() <= self.0
    }

    fn event(&self, event: &Event<'_>) {
        let mut text = Text::default();
        let label = if *event.metadata().level() == Level::TRACE { "body" } else { "request" };
        text.styled(DIM, format_args!("{label:>10} "));
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if field.name() == "message" {
                text.line(format_args!("{value:?}"));
            }
        });
        Shell::new(false).err(&text);
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
