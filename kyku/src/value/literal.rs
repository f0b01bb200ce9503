//! The `value!` macro.

/// Builds a [`Value`](crate::Value) from JSON-like syntax. Leaves are any
/// [`ToValue`](crate::ToValue), taken by reference. A key whose value is `None` is left out.
///
/// ```
/// let port: Option<u16> = None;
/// let rule = kyku::value!({ "protocol": "icmp", "port": port, "sources": ["10.0.0.0/8"] });
/// assert_eq!(rule.known(), Some(serde_json::json!({ "protocol": "icmp", "sources": ["10.0.0.0/8"] })));
/// ```
#[macro_export]
macro_rules! value {
    (@entries $map:ident) => {};
    (@entries $map:ident $key:tt : { $($inner:tt)* } $(, $($rest:tt)*)?) => {
        $map.put(::std::string::ToString::to_string(&$key), $crate::value!({ $($inner)* }));
        $crate::value!(@entries $map $($($rest)*)?);
    };
    (@entries $map:ident $key:tt : [ $($inner:tt)* ] $(, $($rest:tt)*)?) => {
        $map.put(::std::string::ToString::to_string(&$key), $crate::value!([ $($inner)* ]));
        $crate::value!(@entries $map $($($rest)*)?);
    };
    (@entries $map:ident $key:tt : $value:expr $(, $($rest:tt)*)?) => {
        $map.put(::std::string::ToString::to_string(&$key), $crate::value!($value));
        $crate::value!(@entries $map $($($rest)*)?);
    };
    (@items [$($done:expr,)*]) => { ::std::vec![$($done),*] };
    (@items [$($done:expr,)*] { $($inner:tt)* } $(, $($rest:tt)*)?) => {
        $crate::value!(@items [$($done,)* $crate::value!({ $($inner)* }),] $($($rest)*)?)
    };
    (@items [$($done:expr,)*] [ $($inner:tt)* ] $(, $($rest:tt)*)?) => {
        $crate::value!(@items [$($done,)* $crate::value!([ $($inner)* ]),] $($($rest)*)?)
    };
    (@items [$($done:expr,)*] $item:expr $(, $($rest:tt)*)?) => {
        $crate::value!(@items [$($done,)* $crate::value!($item),] $($($rest)*)?)
    };
    ({}) => { $crate::Value::Map(::std::default::Default::default()) };
    ({ $($entries:tt)+ }) => {{
        let mut map = $crate::value!({});
        $crate::value!(@entries map $($entries)+);
        map
    }};
    ([ $($items:tt)* ]) => { $crate::Value::List($crate::value!(@items [] $($items)*)) };
    ($leaf:expr) => { $crate::ToValue::to_value(&$leaf) };
}
