//! Route 53.

mod proof;
pub(crate) mod record;
pub(crate) mod zone;

pub(super) const DRIVERS: &[&dyn super::Driver] = &[&zone::Zones, &record::Records];
