//! The `drop` rule.

use anyhow::Result;

use super::View;
use super::pass::RulePass;
use crate::config::{DropRule, MatchTracker, Rule, covering};
use crate::findings::{Edit, Id, Outcome};
use crate::manifest::{Kind, Object};

pub struct DropPass<'a> {
    rules: &'a [DropRule],
    matches: MatchTracker,
}

impl<'a> DropPass<'a> {
    pub fn new(rules: &'a [DropRule]) -> Self {
        Self { rules, matches: MatchTracker::default() }
    }
}

impl RulePass for DropPass<'_> {
    fn visit(&mut self, object: &Object, _: View) -> Result<Outcome> {
        if object.is(Kind::NAMESPACE) {
            return Ok(Outcome::default());
        }
        if self.rules.iter().any(|rule| rule.scope().may_cover(object.identity.kind())) {
            self.matches.saw(format!("{}/{}", object.identity.kind, object.identity.name));
        }
        let rules = covering(self.rules, object)?;
        rules.iter().for_each(|&rule| self.matches.matched(rule));
        let drop = |rule: &&DropRule| {
            Edit::Drop(object.id).because(Id::Drop, rule.origin, "leaves it out")
        };
        Ok(rules.last().map(drop).unwrap_or_default())
    }

    fn finish(self) -> Outcome {
        let unmatched =
            |rule| self.matches.unmatched(rule, "object, other than a Namespace,", None);
        self.rules.iter().filter_map(unmatched).collect()
    }
}
