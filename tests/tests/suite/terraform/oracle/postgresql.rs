//! The postgresql provider, on two real servers.

use std::path::Path;

use kyku_tests::services::{Postgres, Terraform};
use serde_json::{Value, json};
use snapbox::{assert_data_eq, file};

use super::pair::{Group, Pair, Site};

pub const GROUP: Group = Group {
    stack: "oracle/postgresql",
    configuration: include_str!("../../../../fixtures/oracle/postgresql.tf"),
    random: "",
    chosen_ids: "",
};

const IN_SERVER: &str = "
    select concat_ws(' ', rolname, rolcanlogin, rolconnlimit, rolcreatedb, rolconfig) from pg_roles
    union all select concat_ws(' ', member::regrole, 'in', roleid::regrole) from pg_auth_members
    union all select concat_ws(' ', datname, datdba::regrole, datconnlimit, encoding) from pg_database";
const IN_SHOP: &str = "
    select concat_ws(' ', nspname, nspowner::regrole, nspacl) from pg_namespace
    union all select concat_ws(' ', defaclrole::regrole, defaclacl) from pg_default_acl
    union all select extname::text from pg_extension
    union all select concat_ws(' ', oid::regprocedure, prosrc) from pg_proc where proname = 'increment'";

impl Site for Postgres {
    fn variables(&self) -> Vec<(String, String)> {
        self.env()
    }

    fn inventory(&self, _: &Path) -> Value {
        let has_shop = self.databases().contains(&"shop".to_owned());
        let shop = if has_shop { self.sql_in("shop", IN_SHOP) } else { String::new() };
        let logs_in = |password| self.psql("owner", password, "postgres", "select 1").is_ok();
        json!({
            "server": Vec::from_iter(self.sql(IN_SERVER).lines()),
            "shop": Vec::from_iter(shop.lines()),
            "passwords": { "first": logs_in("first-password"), "second": logs_in("second-password") },
        })
    }
}

#[test]
fn the_same_edits_give_the_same_actions_and_objects() {
    let terraform = Terraform::find();
    let ours = Postgres::start();
    let theirs = Postgres::start();
    let mut pair = Pair::new(terraform, GROUP, [ours, theirs]);
    pair.stage(1).apply("create");
    pair.assert_settled();
    pair.stage(2).apply("edit in place");
    pair.stage(3).apply("edit what replaces");
    pair.stage(4).apply("remove arguments, and reorder");

    pair.meddle(|server, _| {
        server.sql("alter role readers createdb; alter role visitor set statement_timeout = 9");
        server.sql("drop database scratch");
        server.sql_in("shop", "revoke create on schema sales from readers; drop extension pg_trgm");
        server.sql("create role legacy login");
    });
    pair.apply("drift");

    pair.stage(5)
        .import("postgresql_role", "adopted", "legacy")
        .apply("import, and remove a resource");
    assert_data_eq!(pair.destroy(), file!["postgresql.txt"]);
}
