//! The Rust for one Terraform block: a declaration, or a loop for those of its objects that are alike.

use std::collections::BTreeMap;

use super::Writer;
use crate::convert::declare::key_of;
use crate::convert::expr::Expr;
use crate::convert::loops::{Loop, outline};
use crate::convert::render::{INDENT, Renderer, Syntax};
use crate::value::Layout;

impl Writer<'_> {
    /// `None` if the block has one object and no key.
    pub(super) fn first_key(&self, group: usize) -> Option<Expr> {
        let group = &self.groups.all[group];
        key_of(group, &group.members.first()?.address)
    }

    pub(super) fn handle_type(&self, position: usize) -> String {
        let (group, names) =
            (&self.groups.all[position], &self.groups.all[position].provider.names);
        let handle =
            format!("Handle<{}, {}>", names.of(&group.type_name).ident, names.provider().ident);
        match self.first_key(position) {
            None => handle,
            Some(Expr::Integer(_)) => format!("BTreeMap<usize, {handle}>"),
            Some(_) => format!("BTreeMap<&'static str, {handle}>"),
        }
    }

    pub(super) fn uses_deprecated(&self, group: usize) -> bool {
        let block = &*self.groups.all[group].schema.block;
        block.prose.deprecation.is_some()
            || self.declared.members[group].iter().any(|it| has_deprecated(block.into(), it))
    }

    /// Its text at `depth`, inside an `infra!` on the scope `main`, and the number of its loops.
    pub(super) fn block(
        &self,
        position: usize,
        renderer: &Renderer<'_>,
        main: &str,
        depth: usize,
        is_used: bool,
    ) -> (String, usize) {
        let (group, name) = (&self.groups.all[position], &self.names.groups[position]);
        let type_name = group.provider.names.of(&group.type_name).ident;
        let indent = INDENT.repeat(depth);
        let declaration = |depth, scope: &str, key: Option<String>, body: &Expr| {
            let (mut before, mut after) = match key {
                _ if !is_used => (String::new(), String::new()),
                Some(key) => (format!("{name}.insert({key}, "), ")".to_owned()),
                None => (format!("let {name} = "), String::new()),
            };
            if scope != main && !main.is_empty() {
                before += &format!("infra! {{ {scope} => ");
                after.insert_str(0, " }");
            }
            renderer.statement(
                depth,
                &format!("{before}resource {type_name} "),
                body,
                &format!("{after};"),
                Syntax::Infra,
            )
        };

        let keys: Vec<_> =
            group.members.iter().map(|member| key_of(group, &member.address)).collect();
        let bodies = &self.declared.members[position];
        let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, (member, body)) in group.members.iter().zip(bodies).enumerate() {
            alike
                .entry((&self.names.scopes[&member.provider].0, outline(body)))
                .or_default()
                .push(index);
        }
        let mut alike: Vec<_> =
            alike.into_iter().map(|((scope, _), members)| (members, scope)).collect();
        alike.sort();

        let (mut text, mut loops) = (String::new(), 0);
        if is_used && self.first_key(position).is_some() {
            text += &format!("{indent}let mut {name} = BTreeMap::new();\n");
        }
        for (members, scope) in alike {
            let own_keys: Vec<_> =
                members.iter().filter_map(|index| keys[*index].as_ref()).collect();
            let own_bodies: Vec<_> = members.iter().map(|index| &bodies[*index]).collect();
            let looped = (members.len() > 1)
                .then(|| Loop::of(&own_keys, &own_bodies, &self.names.visible(position)));
            let Some(mut looped) = looped.flatten() else {
                for index in members {
                    let key = keys[index].as_ref().map(|key| renderer.flat(key, Syntax::Infra));
                    text += &declaration(depth, scope, key, &bodies[index]);
                }
                continue;
            };
            let key = looped.columns.first().map(|(key, _)| key.clone());
            if !is_used && !key.as_ref().is_some_and(|key| mentions(&looped.body, key)) {
                looped.columns.remove(0);
            }
            text += &head(&looped, renderer, depth);
            text += &declaration(depth + 1, scope, key, &looped.body);
            text += &format!("{indent}}}\n");
            loops += 1;
        }
        (text, loops)
    }
}

/// The line or lines up to a loop's brace.
fn head(looped: &Loop, renderer: &Renderer<'_>, depth: usize) -> String {
    if let [(variable, values)] = &looped.columns[..] {
        if values.iter().zip(0..).all(|(value, index)| *value == Expr::Integer(index)) {
            return format!("{}for {variable} in 0..{} {{\n", INDENT.repeat(depth), values.len());
        }
        return renderer.statement(
            depth,
            &format!("for {variable} in "),
            &Expr::List(values.clone()),
            " {",
            Syntax::Infra,
        );
    }
    let rounds = looped.columns.first().map_or(0, |(_, values)| values.len());
    let rows = (0..rounds).map(|round| {
        let cells: Vec<_> = looped
            .columns
            .iter()
            .map(|(_, values)| renderer.flat(&values[round], Syntax::Infra))
            .collect();
        Expr::Variable(format!("({})", cells.join(", ")))
    });
    let variables: Vec<_> = looped.columns.iter().map(|(variable, _)| variable.as_str()).collect();
    renderer.statement(
        depth,
        &format!("for ({}) in ", variables.join(", ")),
        &Expr::List(rows.collect()),
        " {",
        Syntax::Infra,
    )
}

fn mentions(expr: &Expr, name: &str) -> bool {
    let mut is_found = false;
    expr.walk(&mut |expr| {
        is_found |= matches!(expr, Expr::Variable(variable) | Expr::Keyed { variable, .. } if variable == name);
    });
    is_found
}

/// Whether these braces give a field that its provider has deprecated.
pub(super) fn has_deprecated(layout: Layout<'_>, expr: &Expr) -> bool {
    match (expr, layout.item(0)) {
        _ if matches!(layout, Layout::Dynamic) => false,
        (Expr::List(items), Some(item)) => items.iter().any(|it| has_deprecated(item, it)),
        (Expr::Fields(_), Some(item)) => has_deprecated(item, expr),
        (Expr::Fields(fields), None) => fields.iter().any(|(key, value)| {
            layout.field(key).is_some_and(|field| field.prose.deprecation.is_some())
                || layout.get(key).is_some_and(|inner| has_deprecated(inner, value))
        }),
        _ => false,
    }
}
