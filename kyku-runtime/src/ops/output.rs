//! One output, for a program.

use kyku::{Error, Result};
use serde::de::DeserializeOwned;

use super::{Unlock, load};
use crate::context::Context;

/// The output `name`, secret or not. Only a secret needs the key.
pub async fn read<T: DeserializeOwned>(context: &Context<'_>, name: &str) -> Result<T> {
    let stored = async |unlock| {
        load(context, unlock).await?.state.outputs.remove(name).ok_or_else(|| {
            Error::new(format!("there is no output {name:?}"))
                .help("declare it with `stack.output`, and call `apply`")
        })
    };
    let json = match stored(Unlock::Never).await?.reveal() {
        Some(json) => json,
        None => stored(Unlock::ToRead).await?.reveal_known(),
    };
    // serde's own message quotes the value, which may be a secret.
    serde_json::from_value(json).map_err(|_| {
        Error::new(format!("the output {name:?} is not a `{}`", std::any::type_name::<T>()))
    })
}
