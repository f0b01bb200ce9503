//! Firewalls.

use std::panic::Location;

use super::{Rule, Vpc};
use crate::{Checks, Error, Handle, Output, Outputs, Ref, Resource};

/// A firewall for the machines and balancers that name it.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = SecurityGroupOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct SecurityGroup {
    /// The network that it is in, which also gives its region.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// What may come in. Nothing else may.
    #[resource(default)]
    pub ingress: Vec<Rule>,
    /// What may go out. Without this field, everything may.
    pub egress: Option<Vec<Rule>>,
}

/// The outputs of a [`SecurityGroup`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct SecurityGroupOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// The tag that its machines carry. DigitalOcean and GCP only.
    pub tag: Output<String>,
}

crate::__no_id!(SecurityGroupOutputs);

impl SecurityGroup {
    /// The declared `egress`, or one rule that allows everything.
    pub fn egress_rules(&self) -> Vec<Rule> {
        self.egress.clone().unwrap_or_else(|| vec![Rule::all().to("0.0.0.0/0").to("::/0")])
    }

    fn validate(&self, checks: &mut Checks) {
        for (field, rules) in [("ingress", Some(&self.ingress)), ("egress", self.egress.as_ref())] {
            for (index, rule) in rules.into_iter().flatten().enumerate() {
                rule.validate(&format!("{field}[{index}]"), checks);
            }
        }
    }
}

impl<P> Handle<SecurityGroup, P> {
    /// Adds a rule after the declaration, so that two groups can name each other.
    pub fn allow_ingress(&self, rule: Rule) {
        self.scope.amend(self.id(), |group: &mut SecurityGroup| group.ingress.push(rule));
    }

    /// Adds a rule to the declared `egress`, which may be empty.
    #[track_caller]
    pub fn allow_egress(&self, rule: Rule) {
        if self.reference.declared().is_some_and(|group| group.egress.is_none()) {
            let warning = Error::new("`allow_egress` adds nothing: the group lets everything out")
                .help("declare it with `egress: []` to allow only the rules that you add");
            self.scope.warn(warning.on(self.id()).at(Location::caller()));
        }
        self.scope.amend(self.id(), |group: &mut SecurityGroup| {
            if let Some(rules) = &mut group.egress {
                rules.push(rule);
            }
        });
    }
}
