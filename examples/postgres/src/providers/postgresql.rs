//! Types of the Terraform provider `registry.opentofu.org/cyrilgdn/postgresql 1.26.0`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/cyrilgdn/postgresql";
    version "1.26.0";
    capabilities [schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    provider "postgresql" as PostgresqlProvider in postgresql_provider, version 0 {
        /// Use rds_iam instead of password authentication (see:
        /// https://docs.aws.amazon.com/AmazonRDS/latest/UserGuide/UsingWithRDS.IAMDBAuth.html)
        aws_rds_iam_auth: bool optional;
        /// AWS profile to use for IAM auth
        aws_rds_iam_profile: string optional;
        /// AWS IAM role to assume for IAM auth
        aws_rds_iam_provider_role_arn: string optional;
        /// AWS region to use for IAM auth
        aws_rds_iam_region: string optional;
        /// Use MS Azure identity OAuth token (see:
        /// https://learn.microsoft.com/en-us/azure/postgresql/flexible-server/how-to-configure-sign-in-azure-ad-authentication)
        azure_identity_auth: bool optional;
        /// MS Azure tenant ID (see:
        /// https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/data-sources/client_config.html)
        azure_tenant_id: string optional;
        /// SSL client certificate if required by the database.
        clientcert: blocks(list, Clientcert, max 1) optional;
        /// Maximum wait for connection, in seconds. Zero or not specified means wait indefinitely.
        connect_timeout: number optional;
        /// The name of the database to connect to in order to connect to (defaults to `postgres`).
        database: string optional;
        /// Database username associated to the connected user (for user name maps)
        database_username: string optional;
        /// Specify the expected version of PostgreSQL.
        expected_version: string optional;
        /// Service account to impersonate when using GCP IAM authentication.
        gcp_iam_impersonate_service_account: string optional;
        /// Name of PostgreSQL server address to connect to
        host: string optional;
        /// Maximum number of connections to establish to the database. Zero means unlimited.
        max_connections: number optional;
        /// Password to be used if the PostgreSQL server demands password authentication
        password: string optional sensitive;
        /// The PostgreSQL port number to connect to at the server host, or socket file name
        /// extension for Unix-domain connections
        port: number optional;
        scheme: string optional;
        #[deprecated]
        ssl_mode: string optional;
        /// This option determines whether or with what priority a secure SSL TCP/IP connection will
        /// be negotiated with the PostgreSQL server
        sslmode: string optional;
        /// The SSL server root certificate file path. The file must contain PEM encoded data.
        sslrootcert: string optional;
        /// Specify if the user to connect as is a Postgres superuser or not.If not, some feature
        /// might be disabled (e.g.: Refreshing state password from Postgres)
        superuser: bool optional;
        /// PostgreSQL user name to connect as
        username: string optional;

        block Clientcert {
            /// The SSL client certificate file path. The file must contain PEM encoded data.
            cert: string required;
            /// The SSL client certificate private key file path. The file must contain PEM encoded
            /// data.
            key: string required;
            /// Must be set to true if you are inlining the cert/key instead of using a file path.
            sslinline: bool optional;
        }
    }

    resource "postgresql_database" as PostgresqlDatabase in postgresql_database, version 0 {
        /// If false then no one can connect to this database
        allow_connections: bool optional;
        /// If true, the owner of already existing objects will change if the owner changes
        alter_object_ownership: bool optional;
        /// How many concurrent connections can be made to this database
        connection_limit: number optional;
        /// Character set encoding to use in the new database
        encoding: string optional computed;
        "id" as id_: string optional computed;
        /// If true, then this database can be cloned by any user with CREATEDB privileges
        is_template: bool optional computed;
        /// Collation order (LC_COLLATE) to use in the new database
        lc_collate: string optional computed;
        /// Character classification (LC_CTYPE) to use in the new database
        lc_ctype: string optional computed;
        /// The PostgreSQL database name to connect to
        name: string required;
        /// The ROLE which owns the database
        owner: string optional computed;
        /// The name of the tablespace that will be associated with the new database
        tablespace_name: string optional computed;
        /// The name of the template from which to create the new database
        template: string optional computed;
    }

    resource "postgresql_default_privileges" as PostgresqlDefaultPrivileges in postgresql_default_privileges, version 0 {
        /// The database to grant default privileges for this role
        database: string required;
        "id" as id_: string optional computed;
        /// The PostgreSQL object type to set the default privileges on (one of: table, sequence,
        /// function, routine, type, schema)
        object_type: string required;
        /// Target role for which to alter default privileges.
        owner: string required;
        /// The list of privileges to apply as default privileges
        privileges: set(string) required;
        /// The name of the role to which grant default privileges on
        role: string required;
        /// The database schema to set default privileges for this role
        schema: string optional;
        /// Permit the grant recipient to grant it to others
        with_grant_option: bool optional;
    }

    resource "postgresql_extension" as PostgresqlExtension in postgresql_extension, version 0 {
        /// When true, will also create any extensions that this extension depends on that are not
        /// already installed
        create_cascade: bool optional;
        /// Sets the database to add the extension to
        database: string optional computed;
        /// When true, will also drop all the objects that depend on the extension, and in turn all
        /// objects that depend on those objects
        drop_cascade: bool optional;
        "id" as id_: string optional computed;
        name: string required;
        /// Sets the schema of an extension
        schema: string optional computed;
        /// Sets the version number of the extension
        version: string optional computed;
    }

    resource "postgresql_function" as PostgresqlFunction in postgresql_function, version 0 {
        /// Function argument definitions.
        arg: blocks(list, Arg) optional;
        /// Body of the function.
        body: string required;
        /// The database where the function is located. If not specified, the provider default
        /// database is used.
        database: string optional computed;
        /// Automatically drop objects that depend on the function (such as operators or triggers),
        /// and in turn all objects that depend on those objects.
        drop_cascade: bool optional;
        "id" as id_: string optional computed;
        /// Language of the function. One of: internal, sql, c, plpgsql
        language: string optional;
        /// Name of the function.
        name: string required;
        /// If the function can be executed in parallel for a single query execution. One of:
        /// UNSAFE, RESTRICTED, SAFE
        parallel: string optional;
        /// Function return type. If not specified, it will be calculated based on the output
        /// arguments
        returns: string optional computed;
        /// Schema where the function is located. If not specified, the provider default schema is
        /// used.
        schema: string optional computed;
        /// If the function should execute with the permissions of the function owner instead of the
        /// permissions of the caller.
        security_definer: bool optional;
        /// If the function should always return NULL if any of it's inputs is NULL.
        strict: bool optional;
        /// Volatility of the function. One of: VOLATILE, STABLE, IMMUTABLE.
        volatility: string optional;

        block Arg {
            /// An expression to be used as default value if the parameter is not specified.
            default: string optional;
            /// The argument mode. One of: IN, OUT, INOUT, or VARIADIC
            mode: string optional;
            /// The argument name. The name may be required for some languages or depending on the
            /// argument mode.
            name: string optional;
            /// The argument type.
            r#type: string required;
        }
    }

    resource "postgresql_grant" as PostgresqlGrant in postgresql_grant, version 0 {
        /// The specific columns to grant privileges on for this role
        columns: set(string) optional;
        /// The database to grant privileges on for this role
        database: string required;
        "id" as id_: string optional computed;
        /// The PostgreSQL object type to grant the privileges on (one of: database, function,
        /// procedure, routine, schema, sequence, table, foreign_data_wrapper, foreign_server,
        /// column)
        object_type: string required;
        /// The specific objects to grant privileges on for this role (empty means all objects of
        /// the requested type)
        objects: set(string) optional;
        /// The list of privileges to grant
        privileges: set(string) required;
        /// The name of the role to grant privileges on
        role: string required;
        /// The database schema to grant privileges on for this role
        schema: string optional;
        /// Permit the grant recipient to grant it to others
        with_grant_option: bool optional;
    }

    resource "postgresql_grant_role" as PostgresqlGrantRole in postgresql_grant_role, version 0 {
        /// The name of the role that is granted to role
        grant_role: string required;
        "id" as id_: string optional computed;
        /// The name of the role to grant grant_role
        role: string required;
        /// Permit the grant recipient to grant it to others
        with_admin_option: bool optional;
    }

    resource "postgresql_physical_replication_slot" as PostgresqlPhysicalReplicationSlot in postgresql_physical_replication_slot, version 0 {
        "id" as id_: string optional computed;
        name: string required;
    }

    resource "postgresql_publication" as PostgresqlPublication in postgresql_publication, version 0 {
        /// Sets the tables list to publish to ALL tables
        all_tables: bool optional computed;
        /// Sets the database to add the publication for
        database: string optional computed;
        /// When true, will also drop all the objects that depend on the publication, and in turn
        /// all objects that depend on those objects
        drop_cascade: bool optional;
        "id" as id_: string optional computed;
        name: string required;
        /// Sets the owner of the publication
        owner: string optional computed;
        /// Sets which DML operations will be published
        publish_param: list(string) optional computed;
        /// Sets whether changes in a partitioned table using the identity and schema of the
        /// partitioned table
        publish_via_partition_root_param: bool optional;
        /// Sets the tables list to publish
        tables: set(string) optional computed;
    }

    resource "postgresql_replication_slot" as PostgresqlReplicationSlot in postgresql_replication_slot, version 0 {
        /// Sets the database to add the replication slot to
        database: string optional computed;
        "id" as id_: string optional computed;
        name: string required;
        /// Sets the output plugin to use
        plugin: string required;
    }

    resource "postgresql_role" as PostgresqlRole in postgresql_role, version 0 {
        /// Role to switch to at login
        assume_role: string optional;
        /// Determine whether a role bypasses every row-level security (RLS) policy
        bypass_row_level_security: bool optional;
        /// How many concurrent connections can be made with this role
        connection_limit: number optional;
        /// Define a role's ability to create databases
        create_database: bool optional;
        /// Determine whether this role will be permitted to create new roles
        create_role: bool optional;
        #[deprecated]
        encrypted: string optional;
        /// Control whether the password is stored encrypted in the system catalogs
        encrypted_password: bool optional;
        "id" as id_: string optional computed;
        /// Terminate any session with an open transaction that has been idle for longer than the
        /// specified duration in milliseconds
        idle_in_transaction_session_timeout: number optional;
        /// Determine whether a role "inherits" the privileges of roles it is a member of
        inherit: bool optional;
        /// Determine whether a role is allowed to log in
        login: bool optional;
        /// The name of the role
        name: string required;
        /// Sets the role's password
        password: string optional sensitive;
        /// Sets the role's password without storing it in the state file.
        password_wo: string optional sensitive write_only;
        /// Prevents applies from updating the role password on every apply unless the value
        /// changes.
        password_wo_version: string optional;
        /// Determine whether a role is allowed to initiate streaming replication or put the system
        /// in and out of backup mode
        replication: bool optional;
        /// Role(s) to grant to this new role
        roles: set(string) optional;
        /// Sets the role's search path
        search_path: list(string) optional;
        /// Skip actually running the DROP ROLE command when removing a ROLE from PostgreSQL
        skip_drop_role: bool optional;
        /// Skip actually running the REASSIGN OWNED command when removing a role from PostgreSQL
        skip_reassign_owned: bool optional;
        /// Abort any statement that takes more than the specified number of milliseconds
        statement_timeout: number optional;
        /// Determine whether the new role is a "superuser"
        superuser: bool optional;
        /// Sets a date and time after which the role's password is no longer valid
        valid_until: string optional;
    }

    resource "postgresql_schema" as PostgresqlSchema in postgresql_schema, version 0 {
        /// The database name to alter schema
        database: string optional computed;
        /// When true, will also drop all the objects that are contained in the schema
        drop_cascade: bool optional;
        "id" as id_: string optional computed;
        /// When true, use the existing schema if it exists
        if_not_exists: bool optional;
        /// The name of the schema
        name: string required;
        /// The ROLE name who owns the schema
        owner: string optional computed;
        #[deprecated]
        policy: blocks(set, Policy) optional;

        block Policy {
            /// If true, allow the specified ROLEs to CREATE new objects within the schema(s)
            create: bool optional;
            /// If true, allow the specified ROLEs to CREATE new objects within the schema(s) and GRANT
            /// the same CREATE privilege to different ROLEs
            create_with_grant: bool optional;
            /// ROLE who will receive this policy (default: PUBLIC)
            role: string optional;
            /// If true, allow the specified ROLEs to use objects within the schema(s)
            usage: bool optional;
            /// If true, allow the specified ROLEs to use objects within the schema(s) and GRANT the
            /// same USAGE privilege to different ROLEs
            usage_with_grant: bool optional;
        }
    }

    resource "postgresql_security_label" as PostgresqlSecurityLabel in postgresql_security_label, version 0 {
        "id" as id_: string optional computed;
        /// The label to be applied
        label: string required;
        /// The provider to apply the security label for
        label_provider: string required;
        /// The name of the existing object to apply the security label to
        object_name: string required;
        /// The type of the existing object to apply the security label to
        object_type: string required;
    }

    resource "postgresql_server" as PostgresqlServer in postgresql_server, version 0 {
        /// Automatically drop objects that depend on the server (such as user mappings), and in
        /// turn all objects that depend on those objects. Drop RESTRICT is the default
        drop_cascade: bool optional;
        /// The name of the foreign-data wrapper that manages the server
        fdw_name: string required;
        "id" as id_: string optional computed;
        /// This clause specifies the options for the server. The options typically define the
        /// connection details of the server, but the actual names and values are dependent on the
        /// server's foreign-data wrapper
        options: map(string) optional;
        /// The name of the foreign server to be created
        server_name: string required;
        /// The user name of the new owner of the foreign server
        server_owner: string optional computed;
        /// Optional server type, potentially useful to foreign-data wrappers
        server_type: string optional;
        /// Optional server version, potentially useful to foreign-data wrappers.
        server_version: string optional;
    }

    resource "postgresql_subscription" as PostgresqlSubscription in postgresql_subscription, version 0 {
        /// The connection string to the publisher. It should follow the keyword/value format
        /// (https://www.postgresql.org/docs/current/libpq-connect.html#LIBPQ-CONNSTRING)
        conninfo: string required sensitive;
        /// Specifies whether the command should create the replication slot on the publisher
        create_slot: bool optional;
        /// Sets the database to add the subscription for
        database: string optional computed;
        "id" as id_: string optional computed;
        /// The name of the subscription
        name: string required;
        /// Names of the publications on the publisher to subscribe to
        publications: set(string) required;
        /// Name of the replication slot to use. The default behavior is to use the name of the
        /// subscription for the slot name
        slot_name: string optional;
    }

    resource "postgresql_user_mapping" as PostgresqlUserMapping in postgresql_user_mapping, version 0 {
        "id" as id_: string optional computed;
        /// This clause specifies the options of the user mapping. The options typically define the
        /// actual user name and password of the mapping. Option names must be unique. The allowed
        /// option names and values are specific to the server's foreign-data wrapper
        options: map(string) optional;
        /// The name of an existing server for which the user mapping is to be created
        server_name: string required;
        /// The name of an existing user that is mapped to foreign server. CURRENT_ROLE,
        /// CURRENT_USER, and USER match the name of the current user. When PUBLIC is specified, a
        /// so-called public mapping is created that is used when no user-specific mapping is
        /// applicable
        user_name: string required;
    }

    data "postgresql_schemas" as DataPostgresqlSchemas in data_postgresql_schemas, version 0 {
        /// The PostgreSQL database which will be queried for schema names
        database: string required;
        "id" as id_: string optional computed;
        /// Determines whether to include system schemas (pg_ prefix and information_schema).
        /// 'public' will always be included.
        include_system_schemas: bool optional;
        /// Expression(s) which will be pattern matched in the query using the PostgreSQL LIKE ALL
        /// operator
        like_all_patterns: list(string) optional;
        /// Expression(s) which will be pattern matched in the query using the PostgreSQL LIKE ANY
        /// operator
        like_any_patterns: list(string) optional;
        /// Expression(s) which will be pattern matched in the query using the PostgreSQL NOT LIKE
        /// ALL operator
        not_like_all_patterns: list(string) optional;
        /// Expression which will be pattern matched in the query using the PostgreSQL ~ (regular
        /// expression match) operator
        regex_pattern: string optional;
        /// The list of PostgreSQL schemas retrieved by this data source
        schemas: set(string) computed;
    }

    data "postgresql_sequences" as DataPostgresqlSequences in data_postgresql_sequences, version 0 {
        /// The PostgreSQL database which will be queried for sequence names
        database: string required;
        "id" as id_: string optional computed;
        /// Expression(s) which will be pattern matched against sequence names in the query using
        /// the PostgreSQL LIKE ALL operator
        like_all_patterns: list(string) optional;
        /// Expression(s) which will be pattern matched against sequence names in the query using
        /// the PostgreSQL LIKE ANY operator
        like_any_patterns: list(string) optional;
        /// Expression(s) which will be pattern matched against sequence names in the query using
        /// the PostgreSQL NOT LIKE ALL operator
        not_like_all_patterns: list(string) optional;
        /// Expression which will be pattern matched against sequence names in the query using the
        /// PostgreSQL ~ (regular expression match) operator
        regex_pattern: string optional;
        /// The PostgreSQL schema(s) which will be queried for sequence names. Queries all schemas
        /// in the database by default
        schemas: list(string) optional;
        /// The list of PostgreSQL sequence names retrieved by this data source. Note that this
        /// returns a set, so duplicate table names across different schemas will be consolidated.
        sequences: list(object(Sequences)) computed;

        block Sequences {
            data_type: string optional;
            object_name: string optional;
            schema_name: string optional;
        }
    }

    data "postgresql_tables" as DataPostgresqlTables in data_postgresql_tables, version 0 {
        /// The PostgreSQL database which will be queried for table names
        database: string required;
        "id" as id_: string optional computed;
        /// Expression(s) which will be pattern matched against table names in the query using the
        /// PostgreSQL LIKE ALL operator
        like_all_patterns: list(string) optional;
        /// Expression(s) which will be pattern matched against table names in the query using the
        /// PostgreSQL LIKE ANY operator
        like_any_patterns: list(string) optional;
        /// Expression(s) which will be pattern matched against table names in the query using the
        /// PostgreSQL NOT LIKE ALL operator
        not_like_all_patterns: list(string) optional;
        /// Expression which will be pattern matched against table names in the query using the
        /// PostgreSQL ~ (regular expression match) operator
        regex_pattern: string optional;
        /// The PostgreSQL schema(s) which will be queried for table names. Queries all schemas in
        /// the database by default
        schemas: list(string) optional;
        /// The PostgreSQL table types which will be queried for table names. Includes all table
        /// types by default. Use 'BASE TABLE' for normal tables only
        table_types: list(string) optional;
        /// The list of PostgreSQL tables retrieved by this data source. Note that this returns a
        /// set, so duplicate table names across different schemas will be consolidated.
        tables: list(object(Tables)) computed;

        block Tables {
            object_name: string optional;
            schema_name: string optional;
            table_type: string optional;
        }
    }
}
