//! Which method each request goes to, and what comes back.

use bytes::Bytes;
use kyku::{Error, Result};
use prost::Message;

use super::messages::*;

/// The major version of the protocol that a provider speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Five,
    Six,
}

impl Version {
    /// The gRPC path of a call.
    pub fn path<C: Call>(self) -> &'static str {
        match self {
            Self::Five => C::PATH_5,
            Self::Six => C::PATH_6,
        }
    }
}

/// A request to a provider.
pub(crate) trait Call: Message {
    type Reply: Message + Default;
    const PATH_5: &'static str;
    const PATH_6: &'static str;
}

pub(crate) fn decode_reply<C: Call>(reply: Bytes) -> Result<C::Reply> {
    C::Reply::decode(reply).map_err(|error| {
        Error::from(error)
            .context("the provider's reply cannot be read")
            .help("try another version of the provider")
    })
}

macro_rules! calls {
    ($($request:ident => $reply:ident, $five:literal, $six:literal;)*) => {$(
        impl Call for $request {
            type Reply = $reply;
            const PATH_5: &'static str = concat!("/tfplugin5.Provider/", $five);
            const PATH_6: &'static str = concat!("/tfplugin6.Provider/", $six);
        }
    )*};
}

calls! {
    GetProviderSchemaRequest => GetProviderSchemaResponse, "GetSchema", "GetProviderSchema";
    GetResourceIdentitySchemasRequest => GetResourceIdentitySchemasResponse,
        "GetResourceIdentitySchemas", "GetResourceIdentitySchemas";
    ValidateProviderConfigRequest => ValidateProviderConfigResponse,
        "PrepareProviderConfig", "ValidateProviderConfig";
    ValidateResourceConfigRequest => ValidateResourceConfigResponse,
        "ValidateResourceTypeConfig", "ValidateResourceConfig";
    ValidateDataResourceConfigRequest => ValidateDataResourceConfigResponse,
        "ValidateDataSourceConfig", "ValidateDataResourceConfig";
    ConfigureProviderRequest => ConfigureProviderResponse, "Configure", "ConfigureProvider";
    UpgradeResourceStateRequest => UpgradeResourceStateResponse,
        "UpgradeResourceState", "UpgradeResourceState";
    UpgradeResourceIdentityRequest => UpgradeResourceIdentityResponse,
        "UpgradeResourceIdentity", "UpgradeResourceIdentity";
    ReadResourceRequest => ReadResourceResponse, "ReadResource", "ReadResource";
    PlanResourceChangeRequest => PlanResourceChangeResponse,
        "PlanResourceChange", "PlanResourceChange";
    ApplyResourceChangeRequest => ApplyResourceChangeResponse,
        "ApplyResourceChange", "ApplyResourceChange";
    ImportResourceStateRequest => ImportResourceStateResponse,
        "ImportResourceState", "ImportResourceState";
    ReadDataSourceRequest => ReadDataSourceResponse, "ReadDataSource", "ReadDataSource";
    StopProviderRequest => StopProviderResponse, "Stop", "StopProvider";
}
