//! What expansion relies on, and an edit or a bad merge could break.

use syn::{Error, Result};

use crate::ast::{File, Role, Type};

pub(crate) fn check(file: &File) -> Result<()> {
    let is_misplaced =
        |(position, it): &(usize, &Type)| (it.role == Role::Provider) != (*position == 0);
    let all = || std::iter::once(&file.provider).chain(&file.types);
    if let Some((_, it)) = all().enumerate().find(is_misplaced) {
        return Err(Error::new(it.root().ident.span(), "one provider must come first"));
    }
    all().try_for_each(check_blocks)
}

/// Each block that a field names comes after that field's own, so none can hold itself.
fn check_blocks(it: &Type) -> Result<()> {
    for (position, block) in it.blocks.iter().enumerate() {
        for inner in block.fields.iter().flat_map(|field| field.form.blocks()) {
            if it.positions.get(&inner.to_string()).is_none_or(|found| *found <= position) {
                return Err(Error::new(inner.span(), format!("no block `{inner}` follows")));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(types: &str) -> String {
        let text =
            format!(r#"address "a/b/c"; version "1.0.0"; capabilities []; lock ""; {types}"#);
        syn::parse_str(&text).and_then(|file| check(&file)).unwrap_err().to_string()
    }

    #[test]
    fn an_edited_file_is_refused_with_its_cause() {
        let provider = |body| format!(r#"provider "c" as C in c, version 0 {{ {body} }}"#);
        assert_eq!(fault(&provider("a: object(A) optional;")), "no block `A` follows");
        assert_eq!(fault(&provider("block A { a: object(A); }")), "no block `A` follows");
        assert_eq!(fault(&provider("a: string needed;")), "`needed` is not expected here");
        assert_eq!(fault(r#"data "c" as C in c, version 0 {}"#), "one provider must come first");
    }
}
