//! The shapes of fields, and what fits each.

use std::marker::PhantomData;
use std::time::Duration;

use super::{Choice, Faults, Fit, IntoField, Shape};
use crate::{Error, debug_text};

/// Any type that has no shape of its own.
pub struct Plain<T>(PhantomData<T>);
/// A number or a flag. Nothing is converted, so that a literal takes the field's type.
pub struct Exact<T>(PhantomData<T>);
/// A `String`.
pub struct Str;
/// A collection `C` of entries of shape `S`.
pub struct List<S, C>(PhantomData<(S, C)>);
/// A map `C` from text to entries of shape `S`.
pub struct Map<S, C>(PhantomData<(S, C)>);
/// A value of shape `S`, or an `Option` of one.
pub struct Maybe<S>(PhantomData<S>);
/// One entry of shape `S`, or a list of them.
pub struct Several<S>(PhantomData<S>);
/// A `Duration`, or text such as `"10m"`.
pub struct Period;

macro_rules! shapes {
    ($([$($generics:tt)*] $shape:ty => $value:ty;)*) => {$(
        impl<$($generics)*> Shape for $shape {
            type Value = $value;
        }
    )*};
}

shapes! {
    [T] Plain<T> => T;
    [T] Exact<T> => T;
    [] Str => String;
    [S, C] List<S, C> => C;
    [S, C] Map<S, C> => C;
    [S: Shape] Maybe<S> => Option<S::Value>;
    [S: Shape] Several<S> => Vec<S::Value>;
    [] Period => Duration;
}

/// The ways to fit, as the last parameter of [`Fit`].
pub mod how {
    use std::marker::PhantomData;

    /// As it is, or through `Into`.
    pub struct Direct;
    /// Through `IntoField`.
    pub struct OnProvider;
    /// By reading text.
    pub struct Parsed;
    /// From behind a reference.
    pub struct Borrowed<How>(PhantomData<How>);
    /// As one value where there could be none or many.
    pub struct One<How>(PhantomData<How>);
    /// Entry by entry.
    pub struct Each<How>(PhantomData<How>);
    /// As something that `infra!` made of its own syntax.
    pub struct Written<How>(PhantomData<How>);
}

impl<T, P, V: Into<T>> Fit<Plain<T>, P, how::Direct> for V {
    fn fit(self, _: &mut Faults) -> T {
        self.into()
    }
}

impl<T, P, V: IntoField<T, P>> Fit<Plain<T>, P, how::OnProvider> for V {
    fn fit(self, _: &mut Faults) -> T {
        self.into_field()
    }
}

impl<T: Choice, P, V: AsRef<str>> Fit<Plain<T>, P, how::Parsed> for V {
    fn fit(self, faults: &mut Faults) -> T {
        T::read(self.as_ref()).unwrap_or_else(|fault| {
            faults.push(fault);
            T::FIRST
        })
    }
}

impl<T, P> Fit<Exact<T>, P, how::Direct> for T {
    fn fit(self, _: &mut Faults) -> T {
        self
    }
}

impl<T: Copy, P> Fit<Exact<T>, P, how::Borrowed<how::Direct>> for &T {
    fn fit(self, _: &mut Faults) -> T {
        *self
    }
}

impl<P, V: AsRef<str>> Fit<Str, P, how::Direct> for V {
    fn fit(self, faults: &mut Faults) -> String {
        faults.extend(debug_text::check_text(self.as_ref()).err());
        self.as_ref().to_owned()
    }
}

impl<S: Shape, C, P, How, V> Fit<List<S, C>, P, how::Each<How>> for V
where
    V: IntoIterator<Item: Fit<S, P, How>>,
    C: FromIterator<S::Value>,
{
    fn fit(self, faults: &mut Faults) -> C {
        self.into_iter().map(|entry| entry.fit(faults)).collect()
    }
}

impl<S: Shape, C, P, How, K: AsRef<str>, E, V> Fit<Map<S, C>, P, how::Each<How>> for V
where
    V: IntoIterator<Item = (K, E)>,
    E: Fit<S, P, How>,
    C: FromIterator<(String, S::Value)>,
{
    fn fit(self, faults: &mut Faults) -> C {
        self.into_iter().map(|(key, entry)| (key.as_ref().to_owned(), entry.fit(faults))).collect()
    }
}

impl<S: Shape, P, How, V: Fit<S, P, How>> Fit<Maybe<S>, P, how::One<How>> for V {
    fn fit(self, faults: &mut Faults) -> Option<S::Value> {
        Some(Fit::<S, P, How>::fit(self, faults))
    }
}

impl<S: Shape, P, How, V: Fit<S, P, How>> Fit<Maybe<S>, P, how::Each<How>> for Option<V> {
    fn fit(self, faults: &mut Faults) -> Option<S::Value> {
        self.map(|value| value.fit(faults))
    }
}

impl<S: Shape, P, How, V> Fit<Maybe<S>, P, how::Borrowed<How>> for &Option<V>
where
    V: Clone + Fit<S, P, How>,
{
    fn fit(self, faults: &mut Faults) -> Option<S::Value> {
        self.clone().map(|value| value.fit(faults))
    }
}

impl<S: Shape, P, How, V: Fit<S, P, How>> Fit<Several<S>, P, how::One<How>> for V {
    fn fit(self, faults: &mut Faults) -> Vec<S::Value> {
        vec![Fit::<S, P, How>::fit(self, faults)]
    }
}

impl<S: Shape, P, How, V> Fit<Several<S>, P, how::Each<How>> for V
where
    V: Fit<List<S, Vec<S::Value>>, P, How>,
{
    fn fit(self, faults: &mut Faults) -> Vec<S::Value> {
        Fit::<List<S, Vec<S::Value>>, P, How>::fit(self, faults)
    }
}

impl<P> Fit<Period, P, how::Direct> for Duration {
    fn fit(self, _: &mut Faults) -> Duration {
        self
    }
}

impl<P, V: AsRef<str>> Fit<Period, P, how::Parsed> for V {
    fn fit(self, faults: &mut Faults) -> Duration {
        humantime::parse_duration(self.as_ref()).unwrap_or_else(|_| {
            let fault = Error::new(format!("{:?} is not a length of time", self.as_ref()));
            faults.push(fault.help("write it like \"90s\", \"10m\" or \"1h 30m\""));
            Duration::MAX
        })
    }
}
