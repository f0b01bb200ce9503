//! One pass over a declared value.

use std::collections::BTreeMap;

use kyku::__private::{DefaultName, Expr};
use kyku::{Json, Result, Value};

use super::derive::{derive, hide, join, select};
use super::{Basis, Evaluator, NAME, chosen};
use crate::data::Data;
use crate::state::{Pin, Pins, Record};

pub(super) struct Walk<'a> {
    evaluator: &'a Evaluator<'a>,
    basis: Basis<'a>,
    pub needs_random_name: bool,
    /// The choices that were made or kept.
    pub pins: Pins,
    /// The values that the user marked as plain.
    pub plain: Vec<Json>,
    /// Whether the value at hand is the input of a function, and so not in the config as it is.
    is_input: bool,
}

impl<'a> Walk<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, basis: Basis<'a>) -> Self {
        let needs_random_name = matches!(basis, Basis::Beside(_));
        Self {
            evaluator,
            basis,
            needs_random_name,
            pins: Pins::new(),
            plain: Vec::new(),
            is_input: false,
        }
    }

    pub fn value(&mut self, value: &Value) -> Result<Data> {
        Ok(match value {
            Value::List(items) => self.list(items)?,
            Value::Map(entries) => {
                let mut map = BTreeMap::new();
                for (key, entry) in entries {
                    let data = self.value(entry)?;
                    // An output with no value leaves its key out, as `None` does.
                    if !data.is_null() || matches!(entry, Value::Null) {
                        map.insert(key.clone(), data);
                    }
                }
                Data::Map(map)
            }
            Value::Deferred(deferred) => {
                let data = self.expr(deferred.expr())?;
                data.secrets().into_iter().for_each(self.evaluator.on_secret);
                data
            }
            scalar => Data::Plain(scalar.known().unwrap_or_default()),
        })
    }

    fn list(&mut self, items: &[Value]) -> Result<Data> {
        Ok(Data::List(items.iter().map(|item| self.value(item)).collect::<Result<_>>()?))
    }

    fn input(&mut self, evaluate: impl FnOnce(&mut Self) -> Result<Data>) -> Result<Data> {
        let was_input = self.is_input;
        self.is_input = true;
        let data = evaluate(self);
        self.is_input = was_input;
        data
    }

    fn expr(&mut self, expr: &Expr) -> Result<Data> {
        let evaluator = self.evaluator;
        match expr {
            Expr::Output { resource, name } => {
                let owner = evaluator.program.resource(resource);
                match owner.and_then(|owner| owner.outputs.get(name)) {
                    Some(output) => self.value(output),
                    None => Ok(Data::default()),
                }
            }
            Expr::Attribute { part, name } => Ok(evaluator.attribute(part, name)),
            Expr::Foreign { source, name } => evaluator.foreign(source, name),
            Expr::Env(name) => Ok(evaluator.variable(name)),
            Expr::Stored(name) => Ok(evaluator.stored(name)),
            Expr::Generated { key, version } => Ok(evaluator.generated(key, *version)),
            Expr::Secret(inner) => Ok(hide(self.value(inner)?)),
            Expr::Derived { input, function } => {
                let data = derive(self.input(|walk| walk.value(input))?, function)?;
                Ok(self.plain_if(is_marked_plain(expr), data))
            }
            Expr::Select { input, segment } => {
                select(self.input(|walk| walk.value(input))?, segment)
            }
            Expr::Template(pieces) => {
                let data = derive(self.input(|walk| walk.list(pieces))?, join)?;
                Ok(self.plain_if(is_marked_plain(expr), data))
            }
            Expr::Plain(inner) => {
                let data = self.value(inner)?;
                Ok(self.plain_if(true, data))
            }
            Expr::Cluster(inner) => self.value(inner),
            Expr::Pinned { slot, declared, resolved } => Ok(self.pinned(slot, declared, resolved)),
            Expr::Chosen { slot, declared, pick, among } => {
                self.chosen(slot, declared, pick, among)
            }
            Expr::Name(name) => Ok(self.name(name)),
        }
    }

    fn plain_if(&mut self, is_marked: bool, data: Data) -> Data {
        if is_marked {
            for (_, leaf) in data.leaves() {
                if let Data::Plain(json) = leaf {
                    self.plain.push(json.clone());
                }
            }
        }
        data
    }

    /// The pin in `slot` of an object that stays.
    fn kept(&self, slot: &str) -> Option<&'a Pin> {
        match self.basis {
            Basis::Existing(record) => record.pins.get(slot),
            Basis::New | Basis::Replacing(_) | Basis::Beside(_) => None,
        }
    }

    fn earlier(&self) -> Option<&'a Record> {
        match self.basis {
            Basis::New => None,
            Basis::Existing(record) | Basis::Replacing(record) | Basis::Beside(record) => {
                Some(record)
            }
        }
    }

    fn pinned(&mut self, slot: &str, declared: &str, resolved: &str) -> Data {
        // One body can hold a slot several times, as a cluster's pools each hold a size.
        let further = format!("{slot}:{declared}");
        let kept = [slot, &further]
            .into_iter()
            .find_map(|slot| self.kept(slot).filter(|pin| pin.declared == declared));
        let resolved = kept.map_or(resolved, |pin| &pin.resolved);
        let is_taken = self.pins.get(slot).is_some_and(|other| other.declared != declared);
        let pin = Pin { declared: declared.to_owned(), resolved: resolved.to_owned() };
        self.pins.insert(if is_taken { further } else { slot.to_owned() }, pin);
        Data::Plain(resolved.into())
    }

    fn chosen(&mut self, slot: &str, declared: &str, pick: &Value, among: &Value) -> Result<Data> {
        let slot = format!("chosen:{slot}");
        // That nothing could be picked today is no error while the earlier choice stands.
        let pick = self.value(pick);
        let groups = self.value(among)?.reveal().and_then(|json| serde_json::from_value(json).ok());
        let groups: Vec<Vec<String>> = groups.unwrap_or_default();
        let fresh = pick.as_ref().ok().and_then(Data::reveal);
        let kept = self
            .earlier()
            .filter(|record| !self.is_input || record.pins.contains_key(&slot))
            .and_then(|record| chosen::kept(record, &slot, declared, fresh.as_ref(), &groups));
        let is_secret = pick.as_ref().is_ok_and(Data::has_secret);
        let data = match kept {
            Some(json) if is_secret => hide(json.into()),
            Some(json) => json.into(),
            None => pick?,
        };
        // A pin is stored in the clear.
        if let Some(json) = data.reveal().filter(|json| !is_secret && !json.is_null()) {
            let pin = Pin { declared: declared.to_owned(), resolved: Expr::text_of(&json) };
            self.pins.insert(slot, pin);
        }
        Ok(data)
    }

    fn name(&mut self, name: &DefaultName) -> Data {
        let is_random = name.always_random || self.needs_random_name;
        let resolved = match (self.pins.get(NAME).or(self.kept(NAME)), self.evaluator.suffix) {
            (Some(pin), _) => pin.resolved.clone(),
            (None, _) if !is_random => name.plain.clone(),
            (None, Some(suffix)) => format!("{}{suffix}", name.stem),
            (None, None) => return Data::Unknown { secret: false },
        };
        let pin = Pin { declared: String::new(), resolved: resolved.clone() };
        self.pins.insert(NAME.to_owned(), pin);
        Data::Plain(resolved.into())
    }
}

/// Whether all that it waits for is marked as plain. Providers wrap values, as to make them text.
fn is_marked_plain(expr: &Expr) -> bool {
    let is_plain =
        |value: &&Value| matches!(value, Value::Deferred(it) if is_marked_plain(it.expr()));
    match expr {
        Expr::Plain(_) => true,
        Expr::Template(_) | Expr::Derived { .. } | Expr::Select { .. } => {
            let mut deferred = expr.inputs();
            deferred.retain(|input| input.known().is_none());
            !deferred.is_empty() && deferred.iter().all(is_plain)
        }
        _ => false,
    }
}
