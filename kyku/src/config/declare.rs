//! Macros that define the traits whose messages rustc prints.

/// Defines an enum: its trait for rustc, and its values for the table.
#[doc(hidden)]
#[macro_export]
macro_rules! __choice {
    ($name:ident, $values:ident, $message:literal, [$($value:literal),*]) => {
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "not one of these",
            note = "to send a value that is newer than Kyku, write `raw(\"..\")`"
        )]
        pub trait $name {}

        $(
            #[diagnostic::do_not_recommend]
            impl $name for $crate::config::__private::Literal<{ $crate::config::__private::hash($value) }> {}
        )*

        #[diagnostic::do_not_recommend]
        impl<C> $name for $crate::config::__private::Given<C>
        where
            $crate::config::__private::Text: $crate::config::__private::Takes<C>,
        {
        }

        pub static $values: &[&str] = &[$($value),*];
    };
}

/// Defines the reason why a key is refused.
#[doc(hidden)]
#[macro_export]
macro_rules! __owner {
    ($name:ident, $message:literal) => {
        #[doc(hidden)]
        #[diagnostic::on_unimplemented(message = $message, label = "remove this")]
        pub trait $name {}

        // Without an impl, rustc would advise adding one.
        #[diagnostic::do_not_recommend]
        impl $name for ::std::convert::Infallible {}
    };
}

/// Defines the `CustomConfig` type of a pair that takes no native keys. Writing any is a compile
/// error with this message, which should say what to use instead.
///
/// ```
/// kyku::refuse_custom_config!(
///     /// A manifest is native already.
///     pub ManifestCustomConfig,
///     "`Manifest` takes no `custom_config`: put the keys in the manifest"
/// );
/// ```
#[macro_export]
macro_rules! refuse_custom_config {
    ($(#[$attribute:meta])* $visibility:vis $name:ident, $message:literal $(,)?) => {
        $(#[$attribute])*
        #[derive(Debug)]
        $visibility enum $name {}

        const _: () = {
            use $crate::config::__private as c;

            c::owner!(Refused, $message);

            impl c::Checked for $name {
                type Main = c::Owned<dyn Refused>;
                type Parts = c::Owned<dyn Refused>;
            }

            impl<R, P> c::AliasOf<R, P> for $name {}

            impl $crate::config::ConfigType for $name {
                fn table() -> &'static c::ConfigTable {
                    static TABLE: c::ConfigTable = c::ConfigTable {
                        alias: None,
                        main: c::Request { typing: c::Typing::Refused($message), shape: c::Shape::Any },
                        slots: &[],
                    };
                    &TABLE
                }
            }
        };
    };
}
