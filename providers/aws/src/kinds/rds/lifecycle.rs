//! The lifecycle of a database's keys.

use std::sync::LazyLock;
use std::time::Duration;

use kyku::provider::decide::{grows_only, minor_suffices, never_lower, on_delete, size_suffices};
use kyku::provider::forms::lower_case;
use kyku::provider::{Attribute, Key, Kind, List, Read, Removal, Reset, Sample};

use crate::kinds::{ARN, REGION, SETTLE, unprotected};
use crate::tags::TAGS;
use crate::wire::tables::rds::{CREATE_DB_INSTANCE, MODIFY_DB_INSTANCE};

const MODIFY: &str = "modify";
const RESTARTS: &str = "the database restarts";

const fn off_by_default(key: &'static str) -> Key {
    Key::new(key).reset(Reset::To("false"))
}

/// What is said about single keys, over the rule that [`DATABASE`] starts from.
const KEYS: &[Key] = &[
    REGION,
    TAGS,
    Key::new("DBInstanceIdentifier").field("name").replaces(),
    Key::new("DBSubnetGroupName").field("network").replaces(),
    Key::new("Engine").field("engine").replaces(),
    Key::new("DBName").field("database").replaces(),
    Key::new("EngineVersion")
        .field("version")
        .decided(MODIFY, never_lower)
        .satisfied_by(minor_suffices)
        .one_way()
        .note(RESTARTS),
    Key::new("DBInstanceClass").field("instance_type").note(RESTARTS),
    Key::new("AllocatedStorage")
        .field("storage_gb")
        .decided(MODIFY, grows_only)
        // With `MaxAllocatedStorage`, it grows by itself.
        .satisfied_by(size_suffices)
        .one_way()
        .reset(Reset::Impossible),
    Key::new("MultiAZ").field("high_availability"),
    Key::new("BackupRetentionPeriod")
        .field("backup_days")
        .note("turning backups on or off restarts the database"),
    Key::new("MasterUserPassword").field("password").secret().read(Read::Never),
    Key::new("VpcSecurityGroupIds").list(List::Set),
    // The modify request has these two under other names.
    Key::new("Port").updates(MODIFY).note(RESTARTS),
    Key::new("EnableCloudwatchLogsExports")
        .updates(MODIFY)
        .reset(Reset::Omit)
        .read(Read::Always)
        .list(List::Set),
    Key::new("CACertificateIdentifier").note(RESTARTS),
    Key::new("PreferredMaintenanceWindow").canonical(lower_case),
    // An alias or a bare id comes back as an ARN.
    Key::new("KmsKeyId").read(Read::Never),
    Key::new("PerformanceInsightsKMSKeyId").read(Read::Never),
    Key::new("AutoMinorVersionUpgrade").reset(Reset::To("true")),
    Key::new("MonitoringInterval").reset(Reset::To("0")),
    off_by_default("DeletionProtection"),
    off_by_default("CopyTagsToSnapshot"),
    off_by_default("EnableIAMDatabaseAuthentication"),
    off_by_default("EnablePerformanceInsights"),
    Key::new("on_delete").field("on_delete").local(),
];

const ATTRIBUTES: &[Attribute] = &[
    ARN,
    Attribute::new("host", Sample::Host),
    Attribute::new("port", Sample::Json("5432")).changes_with(&["Port"]),
    Attribute::new("username", Sample::Copy("MasterUsername")),
];

/// Every key that both the create and the modify request have updates in place.
pub(crate) static DATABASE: LazyLock<Kind> = LazyLock::new(|| {
    let shared = CREATE_DB_INSTANCE.members().filter(|key| MODIFY_DB_INSTANCE.takes(key));
    let keys: Vec<_> =
        shared.map(|key| Key::new(key).updates(MODIFY)).chain(KEYS.iter().copied()).collect();
    Kind::new("db_instance")
        .keys(keys.leak())
        .attributes(ATTRIBUTES)
        .scope(&["Region"])
        .identity(&["Region", "DBInstanceIdentifier"])
        .holds_data()
        .before_delete(may_be_deleted)
        .settle(SETTLE)
        .timeout(Duration::from_secs(90 * 60))
});

fn may_be_deleted(removal: &Removal<'_>) -> kyku::Result<()> {
    on_delete(removal)?;
    unprotected(removal.observed, "DeletionProtection")
}
