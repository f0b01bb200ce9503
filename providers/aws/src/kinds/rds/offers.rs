//! Whether RDS offers a class of database, in a version.

use kyku::provider::{ApiError, ApiResult, Proposal, every_page};
use kyku::{Error, Json};
use serde_json::json;

use crate::json::{column, items, next_page, typed};
use crate::session::Session;
use crate::wire::tables::rds::DESCRIBE_ORDERABLE_DB_INSTANCE_OPTIONS;

const OPTIONS: &str = "OrderableDBInstanceOptions";

pub(super) async fn objection(aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
    let version = proposal.sends("EngineVersion").and_then(Json::as_str);
    let sends_class = proposal.sends("DBInstanceClass").is_some();
    let [engine, class] = ["Engine", "DBInstanceClass"].map(|key| proposal.config[key].as_str());
    let (Some(engine), Some(class)) = (engine, class) else {
        return Ok(None);
    };
    if !sends_class && version.is_none() {
        return Ok(None);
    }

    let (region, offered) = (aws.region(), versions(aws, engine, class).await?);
    if offered.is_empty() {
        // A database may stay on a class that is no longer sold.
        if !sends_class {
            return Ok(None);
        }
        require_any_offer(aws, engine).await?;
        let error = Error::new(format!("RDS has no class `{class}` for {engine} in {region}"));
        return Ok(Some(
            error.help("check it with `aws rds describe-orderable-db-instance-options`"),
        ));
    }
    match version {
        Some(version) if !offered.iter().any(|known| stands_for(version, known)) => {
            let error = Error::new(format!("RDS has no {engine} {version} on {class} in {region}"));
            Ok(Some(error.help(format!("use one of {}", offered.join(", ")))))
        }
        _ => Ok(None),
    }
}

/// `16` stands for any `16.x`, and a whole version for itself.
fn stands_for(declared: &str, offered: &str) -> bool {
    offered.strip_prefix(declared).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

async fn versions(aws: &Session, engine: &str, class: &str) -> ApiResult<Vec<String>> {
    let mut versions: Vec<String> = every_page(|next| async move {
        let input = json!({ "Engine": engine, "DBInstanceClass": class, "MaxRecords": 1000, "Marker": next });
        let reply = aws.call(&DESCRIBE_ORDERABLE_DB_INSTANCE_OPTIONS, input).await?;
        Ok((typed(&column(&reply[OPTIONS], "EngineVersion"))?, next_page(&reply["Marker"])))
    })
    .await?;
    // Each is listed once for every type of storage.
    versions.sort();
    versions.dedup();
    Ok(versions)
}

/// Stand-ins for RDS list no offers at all, which says nothing about a class.
async fn require_any_offer(aws: &Session, engine: &str) -> ApiResult<()> {
    let input = json!({ "Engine": engine, "MaxRecords": 20 });
    let reply = aws.call(&DESCRIBE_ORDERABLE_DB_INSTANCE_OPTIONS, input).await?;
    if items(&reply[OPTIONS]).is_empty() {
        return Err(ApiError::fatal(format!("RDS lists no classes for {engine}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_stands_for_those_that_start_with_all_of_its_numbers() {
        assert!(
            stands_for("16", "16.4") && stands_for("8.4", "8.4.6") && stands_for("16.4", "16.4")
        );
        assert!(
            !stands_for("1", "16.4") && !stands_for("16.1", "16.10") && !stands_for("16.1", "16.4")
        );
    }
}
