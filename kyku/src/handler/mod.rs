//! Custom resources: things that the user's own code creates and deletes.
//!
//! Each type gets a provider of its own, [`Custom`], so the engine treats it like any other.

mod api;
pub(crate) mod fields;
mod provider;
mod report;

pub use provider::Custom;
pub use report::Report;

use crate::Result;
use fields::CustomResource;

/// The code behind a struct with `#[resource(custom)]`.
///
/// Each method gets the struct with its outputs and secrets filled in: read them with
/// [`Output::value`](crate::Output::value), [`Secret::expose`](crate::Secret::expose) and
/// [`Text::expose`](crate::Text::expose). An error or a panic fails this resource and those that
/// depend on it, and the rest of the apply goes on. No method runs in the sandbox.
///
/// ```
/// use kyku::prelude::*;
///
/// /// An empty directory.
/// #[derive(Resource)]
/// #[resource(custom)]
/// pub struct Directory {
///     #[resource(replace)]
///     pub path: String,
/// }
///
/// impl Handler for Directory {
///     async fn create(self, _: &mut Report<Self>) -> Result<String> {
///         std::fs::create_dir(&self.path)?;
///         Ok(self.path)
///     }
///
///     async fn read(self, id: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
///         Ok(std::fs::exists(id)?.then_some(self))
///     }
///
///     async fn update(self, _id: &str, _previous: Self, _: &mut Report<Self>) -> Result<()> {
///         Ok(())
///     }
///
///     async fn delete(self, id: &str) -> Result<()> {
///         Ok(std::fs::remove_dir(id)?)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "the custom resource `{Self}` has no handler",
    note = "write `impl Handler for {Self}`, with `create`, `read`, `update` and `delete`"
)]
pub trait Handler: CustomResource {
    /// Makes the thing, and returns the id that the other methods will get. State holds the id in
    /// the clear. An error must mean that nothing was made.
    fn create(self, report: &mut Report<Self>) -> impl Future<Output = Result<String>> + Send;

    /// The thing as it is now, or `None` if it is gone. `self` is what was last applied: return it
    /// with the fields changed that have drifted.
    ///
    /// A plan may run with no passphrase. A secret then has no value, and passing that error on
    /// with `?` leaves the thing unchecked, without failing the plan.
    fn read(
        self,
        id: &str,
        report: &mut Report<Self>,
    ) -> impl Future<Output = Result<Option<Self>>> + Send;

    /// Makes the thing match `self`, after an edit or drift in a field that is not marked
    /// `replace`. It may be called again after a crash.
    fn update(
        self,
        id: &str,
        previous: Self,
        report: &mut Report<Self>,
    ) -> impl Future<Output = Result<()>> + Send;

    /// Deletes the thing. `self` is what was last applied.
    fn delete(self, id: &str) -> impl Future<Output = Result<()>> + Send;

    /// The id of the thing that `create` would collide with, if there is one.
    ///
    /// With this, Kyku refuses to create over something that is not its own, and takes up a create
    /// that a crash cut short. Without it, such a create is made again.
    fn find(self) -> impl Future<Output = Result<Option<String>>> + Send {
        async { Ok(None) }
    }
}
