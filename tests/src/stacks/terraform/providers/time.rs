//! Types of the Terraform provider `registry.opentofu.org/hashicorp/time 0.14.0`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/hashicorp/time";
    version "0.14.0";
    capabilities [plans_deletes, schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    provider "time" as TimeProvider in time_provider, version 0 {
    }

    /// Manages an offset time resource, which keeps an UTC timestamp stored in the Terraform
    /// state that is offset from a locally sourced base timestamp. This prevents perpetual
    /// differences caused by using the [`timestamp()`
    /// function](https://www.terraform.io/docs/configuration/functions/timestamp.html).
    resource "time_offset" as TimeOffset in time_offset, version 0 {
        /// Base timestamp in [RFC3339](https://datatracker.ietf.org/doc/html/rfc3339#section-5.8)
        /// format (see [RFC3339 time string](https://tools.ietf.org/html/rfc3339#section-5.8) e.g.,
        /// `YYYY-MM-DDTHH:MM:SSZ`). Defaults to the current time.
        base_rfc3339: string optional computed;
        /// Number day of offset timestamp.
        day: number computed;
        /// Number hour of offset timestamp.
        hour: number computed;
        /// RFC3339 format of the offset timestamp, e.g. `2020-02-12T06:36:13Z`.
        "id" as id_: string computed;
        /// Number minute of offset timestamp.
        minute: number computed;
        /// Number month of offset timestamp.
        month: number computed;
        /// Number of days to offset the base timestamp. At least one of the 'offset_' arguments
        /// must be configured.
        offset_days: number optional;
        /// Number of hours to offset the base timestamp. At least one of the 'offset_' arguments
        /// must be configured.
        offset_hours: number optional;
        /// Number of minutes to offset the base timestamp. At least one of the 'offset_' arguments
        /// must be configured.
        offset_minutes: number optional;
        /// Number of months to offset the base timestamp. At least one of the 'offset_' arguments
        /// must be configured.
        offset_months: number optional;
        /// Number of seconds to offset the base timestamp. At least one of the 'offset_' arguments
        /// must be configured.
        offset_seconds: number optional;
        /// Number of years to offset the base timestamp. At least one of the 'offset_' arguments
        /// must be configured.
        offset_years: number optional;
        /// RFC3339 format of the offset timestamp, e.g. `2020-02-12T06:36:13Z`.
        rfc3339: string computed;
        /// Number second of offset timestamp.
        second: number computed;
        /// Arbitrary map of values that, when changed, will trigger a new base timestamp value to
        /// be saved. See [the main provider documentation](../index.md) for more information.
        triggers: map(string) optional;
        /// Number of seconds since epoch time, e.g. `1581489373`.
        unix: number computed;
        /// Number year of offset timestamp.
        year: number computed;
    }

    /// Manages a rotating time resource, which keeps a rotating UTC timestamp stored in the
    /// Terraform state and proposes resource recreation when the locally sourced current time
    /// is beyond the rotation time. This rotation only occurs when Terraform is executed,
    /// meaning there will be drift between the rotation timestamp and actual rotation. The new
    /// rotation timestamp offset includes this drift. This prevents perpetual differences
    /// caused by using the [`timestamp()`
    /// function](https://www.terraform.io/docs/configuration/functions/timestamp.html) by only
    /// forcing a new value on the set cadence.
    resource "time_rotating" as TimeRotating in time_rotating, version 0 {
        /// Number day of timestamp.
        day: number computed;
        /// Number hour of timestamp.
        hour: number computed;
        /// RFC3339 format of the timestamp, e.g. `2020-02-12T06:36:13Z`.
        "id" as id_: string computed;
        /// Number minute of timestamp.
        minute: number computed;
        /// Number month of timestamp.
        month: number computed;
        /// Base timestamp in [RFC3339](https://datatracker.ietf.org/doc/html/rfc3339#section-5.8)
        /// format (see [RFC3339 time string](https://tools.ietf.org/html/rfc3339#section-5.8) e.g.,
        /// `YYYY-MM-DDTHH:MM:SSZ`). Defaults to the current time.
        rfc3339: string optional computed;
        /// Number of days to add to the base timestamp to configure the rotation timestamp. When
        /// the current time has passed the rotation timestamp, the resource will trigger
        /// recreation. At least one of the 'rotation_' arguments must be configured.
        rotation_days: number optional;
        /// Number of hours to add to the base timestamp to configure the rotation timestamp. When
        /// the current time has passed the rotation timestamp, the resource will trigger
        /// recreation. At least one of the 'rotation_' arguments must be configured.
        rotation_hours: number optional;
        /// Number of minutes to add to the base timestamp to configure the rotation timestamp. When
        /// the current time has passed the rotation timestamp, the resource will trigger
        /// recreation. At least one of the 'rotation_' arguments must be configured.
        rotation_minutes: number optional;
        /// Number of months to add to the base timestamp to configure the rotation timestamp. When
        /// the current time has passed the rotation timestamp, the resource will trigger
        /// recreation. At least one of the 'rotation_' arguments must be configured.
        rotation_months: number optional;
        /// Configure the rotation timestamp with an
        /// [RFC3339](https://datatracker.ietf.org/doc/html/rfc3339#section-5.8) format of the
        /// offset timestamp. When the current time has passed the rotation timestamp, the resource
        /// will trigger recreation. At least one of the 'rotation_' arguments must be configured.
        rotation_rfc3339: string optional computed;
        /// Number of years to add to the base timestamp to configure the rotation timestamp. When
        /// the current time has passed the rotation timestamp, the resource will trigger
        /// recreation. At least one of the 'rotation_' arguments must be configured.
        rotation_years: number optional;
        /// Number second of timestamp.
        second: number computed;
        /// Arbitrary map of values that, when changed, will trigger a new base timestamp value to
        /// be saved. These conditions recreate the resource in addition to other rotation
        /// arguments. See [the main provider documentation](../index.md) for more information.
        triggers: map(string) optional;
        /// Number of seconds since epoch time, e.g. `1581489373`.
        unix: number computed;
        /// Number year of timestamp.
        year: number computed;
    }

    /// Manages a resource that delays creation and/or destruction, typically for further
    /// resources. This prevents cross-platform compatibility and destroy-time issues with using
    /// the [`local-exec`
    /// provisioner](https://www.terraform.io/docs/provisioners/local-exec.html).
    resource "time_sleep" as TimeSleep in time_sleep, version 0 {
        /// [Time duration](https://golang.org/pkg/time/#ParseDuration) to delay resource creation.
        /// For example, `30s` for 30 seconds or `5m` for 5 minutes. Updating this value by itself
        /// will not trigger a delay.
        create_duration: string optional;
        /// [Time duration](https://golang.org/pkg/time/#ParseDuration) to delay resource destroy.
        /// For example, `30s` for 30 seconds or `5m` for 5 minutes. Updating this value by itself
        /// will not trigger a delay. This value or any updates to it must be successfully applied
        /// into the Terraform state before destroying this resource to take effect.
        destroy_duration: string optional;
        /// RFC3339 format of the offset timestamp, e.g. `2020-02-12T06:36:13Z`.
        "id" as id_: string computed;
        /// (Optional) Arbitrary map of values that, when changed, will run any creation or destroy
        /// delays again. See [the main provider documentation](../index.md) for more information.
        triggers: map(string) optional;
    }

    /// Manages a static time resource, which keeps a locally sourced UTC timestamp stored in
    /// the Terraform state. This prevents perpetual differences caused by using the
    /// [`timestamp()`
    /// function](https://www.terraform.io/docs/configuration/functions/timestamp.html).
    resource "time_static" as TimeStatic in time_static, version 0 {
        /// Number day of timestamp.
        day: number computed;
        /// Number hour of timestamp.
        hour: number computed;
        /// RFC3339 format of the offset timestamp, e.g. `2020-02-12T06:36:13Z`.
        "id" as id_: string computed;
        /// Number minute of timestamp.
        minute: number computed;
        /// Number month of timestamp.
        month: number computed;
        /// Base timestamp in [RFC3339](https://datatracker.ietf.org/doc/html/rfc3339#section-5.8)
        /// format (see [RFC3339 time string](https://tools.ietf.org/html/rfc3339#section-5.8) e.g.,
        /// `YYYY-MM-DDTHH:MM:SSZ`). Defaults to the current time.
        rfc3339: string optional computed;
        /// Number second of timestamp.
        second: number computed;
        /// Arbitrary map of values that, when changed, will trigger a new base timestamp value to
        /// be saved. See [the main provider documentation](../index.md) for more information.
        triggers: map(string) optional;
        /// Number of seconds since epoch time, e.g. `1581489373`.
        unix: number computed;
        /// Number year of timestamp.
        year: number computed;
    }
}
