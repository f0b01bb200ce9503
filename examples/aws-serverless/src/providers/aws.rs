//! Types of the Terraform provider `registry.opentofu.org/hashicorp/aws 6.46.0`.
//!
//! `kyku provider add` and `kyku provider upgrade` generate this file from the provider's
//! own schema. Commit it, and do not edit it.

kyku_terraform::generated_v1! {
    address "registry.opentofu.org/hashicorp/aws";
    version "6.46.0";
    capabilities [plans_deletes, schema_call_optional];
    lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

    provider "aws" as AwsProvider in aws_provider, version 0 {
        /// The access key for API operations. You can retrieve this
        /// from the 'Security & Credentials' section of the AWS console.
        access_key: string optional;
        allowed_account_ids: set(string) optional;
        assume_role: blocks(list, AssumeRole) optional;
        assume_role_with_web_identity: blocks(list, AssumeRoleWithWebIdentity) optional;
        /// File containing custom root and intermediate certificates. Can also be configured using
        /// the `AWS_CA_BUNDLE` environment variable. (Setting `ca_bundle` in the shared config file
        /// is not supported.)
        custom_ca_bundle: string optional;
        /// Configuration block with settings to default resource tags across all resources.
        default_tags: blocks(list, DefaultTags) optional;
        /// Address of the EC2 metadata service endpoint to use. Can also be configured using the
        /// `AWS_EC2_METADATA_SERVICE_ENDPOINT` environment variable.
        ec2_metadata_service_endpoint: string optional;
        /// Protocol to use with EC2 metadata service endpoint.Valid values are `IPv4` and `IPv6`.
        /// Can also be configured using the `AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE` environment
        /// variable.
        ec2_metadata_service_endpoint_mode: string optional;
        endpoints: blocks(set, Endpoints) optional;
        forbidden_account_ids: set(string) optional;
        /// URL of a proxy to use for HTTP requests when accessing the AWS API. Can also be set
        /// using the `HTTP_PROXY` or `http_proxy` environment variables.
        http_proxy: string optional;
        /// URL of a proxy to use for HTTPS requests when accessing the AWS API. Can also be set
        /// using the `HTTPS_PROXY` or `https_proxy` environment variables.
        https_proxy: string optional;
        /// Configuration block with settings to ignore resource tags across all resources.
        ignore_tags: blocks(list, IgnoreTags) optional;
        /// Explicitly allow the provider to perform "insecure" SSL requests. If omitted, default
        /// value is `false`
        insecure: bool optional;
        /// The maximum number of times an AWS API request is
        /// being executed. If the API request still fails, an error is
        /// thrown.
        max_retries: number optional;
        /// Comma-separated list of hosts that should not use HTTP or HTTPS proxies. Can also be set
        /// using the `NO_PROXY` or `no_proxy` environment variables.
        no_proxy: string optional;
        /// The profile for API operations. If not set, the default profile
        /// created with `aws configure` will be used.
        profile: string optional;
        /// The region where AWS operations will take place. Examples
        /// are us-east-1, us-west-2, etc.
        region: string optional;
        /// Specifies how retries are attempted. Valid values are `standard` and `adaptive`. Can
        /// also be configured using the `AWS_RETRY_MODE` environment variable.
        retry_mode: string optional;
        /// Specifies whether S3 API calls in the `us-east-1` region use the legacy global endpoint
        /// or a regional endpoint. Valid values are `legacy` or `regional`. Can also be configured
        /// using the `AWS_S3_US_EAST_1_REGIONAL_ENDPOINT` environment variable or the
        /// `s3_us_east_1_regional_endpoint` shared config file parameter
        s3_us_east_1_regional_endpoint: string optional;
        /// Set this to true to enable the request to use path-style addressing,
        /// i.e., https://s3.amazonaws.com/BUCKET/KEY. By default, the S3 client will
        /// use virtual hosted bucket addressing when possible
        /// (https://BUCKET.s3.amazonaws.com/KEY). Specific to the Amazon S3 service.
        s3_use_path_style: bool optional;
        /// The secret key for API operations. You can retrieve this
        /// from the 'Security & Credentials' section of the AWS console.
        secret_key: string optional;
        /// List of paths to shared config files. If not set, defaults to [~/.aws/config].
        shared_config_files: list(string) optional;
        /// List of paths to shared credentials files. If not set, defaults to [~/.aws/credentials].
        shared_credentials_files: list(string) optional;
        /// Skip the credentials validation via STS API. Used for AWS API implementations that do
        /// not have STS available/implemented.
        skip_credentials_validation: bool optional;
        /// Skip the AWS Metadata API check. Used for AWS API implementations that do not have a
        /// metadata api endpoint.
        skip_metadata_api_check: string optional;
        /// Skip static validation of region name. Used by users of alternative AWS-like APIs or
        /// users w/ access to regions that are not public (yet).
        skip_region_validation: bool optional;
        /// Skip requesting the account ID. Used for AWS API implementations that do not have
        /// IAM/STS API and/or metadata API.
        skip_requesting_account_id: bool optional;
        /// The region where AWS STS operations will take place. Examples
        /// are us-east-1 and us-west-2.
        sts_region: string optional;
        /// The severity with which to enforce organizational tagging policies on resources managed
        /// by this provider instance. At this time this only includes compliance with required tag
        /// keys by resource type. Valid values are "error", "warning", and "disabled". When unset
        /// or "disabled", tag policy compliance will not be enforced by the provider. Can also be
        /// configured with the TF_AWS_TAG_POLICY_COMPLIANCE environment variable.
        tag_policy_compliance: string optional;
        /// session token. A session token is only required if you are
        /// using temporary security credentials.
        token: string optional;
        /// The capacity of the AWS SDK's token bucket rate limiter.
        token_bucket_rate_limiter_capacity: number optional;
        /// Resolve an endpoint with DualStack capability
        use_dualstack_endpoint: bool optional;
        /// Resolve an endpoint with FIPS capability
        use_fips_endpoint: bool optional;
        /// Product details to append to the User-Agent string sent in all AWS API calls.
        user_agent: list(string) optional;

        block AssumeRole {
            /// The duration, between 15 minutes and 12 hours, of the role session. Valid time units are
            /// ns, us (or µs), ms, s, h, or m.
            duration: string optional;
            /// A unique identifier that might be required when you assume a role in another account.
            external_id: string optional;
            /// IAM Policy JSON describing further restricting permissions for the IAM Role being
            /// assumed.
            policy: string optional;
            /// Amazon Resource Names (ARNs) of IAM Policies describing further restricting permissions
            /// for the IAM Role being assumed.
            policy_arns: set(string) optional;
            /// Amazon Resource Name (ARN) of an IAM Role to assume prior to making API calls.
            role_arn: string optional;
            /// An identifier for the assumed role session.
            session_name: string optional;
            /// Source identity specified by the principal assuming the role.
            source_identity: string optional;
            /// Assume role session tags.
            tags: map(string) optional;
            /// Assume role session tag keys to pass to any subsequent sessions.
            transitive_tag_keys: set(string) optional;
        }

        block AssumeRoleWithWebIdentity {
            /// The duration, between 15 minutes and 12 hours, of the role session. Valid time units are
            /// ns, us (or µs), ms, s, h, or m.
            duration: string optional;
            /// IAM Policy JSON describing further restricting permissions for the IAM Role being
            /// assumed.
            policy: string optional;
            /// Amazon Resource Names (ARNs) of IAM Policies describing further restricting permissions
            /// for the IAM Role being assumed.
            policy_arns: set(string) optional;
            /// Amazon Resource Name (ARN) of an IAM Role to assume prior to making API calls.
            role_arn: string optional;
            /// An identifier for the assumed role session.
            session_name: string optional;
            web_identity_token: string optional;
            web_identity_token_file: string optional;
        }

        block DefaultTags {
            /// Resource tags to default across all resources. Can also be configured with environment
            /// variables like `TF_AWS_DEFAULT_TAGS_<tag_name>`.
            tags: map(string) optional;
        }

        block Endpoints {
            /// Use this to override the default service endpoint URL
            accessanalyzer: string optional;
            /// Use this to override the default service endpoint URL
            account: string optional;
            /// Use this to override the default service endpoint URL
            acm: string optional;
            /// Use this to override the default service endpoint URL
            acmpca: string optional;
            /// Use this to override the default service endpoint URL
            amg: string optional;
            /// Use this to override the default service endpoint URL
            amp: string optional;
            /// Use this to override the default service endpoint URL
            amplify: string optional;
            /// Use this to override the default service endpoint URL
            apigateway: string optional;
            /// Use this to override the default service endpoint URL
            apigatewayv2: string optional;
            /// Use this to override the default service endpoint URL
            appautoscaling: string optional;
            /// Use this to override the default service endpoint URL
            appconfig: string optional;
            /// Use this to override the default service endpoint URL
            appfabric: string optional;
            /// Use this to override the default service endpoint URL
            appflow: string optional;
            /// Use this to override the default service endpoint URL
            appintegrations: string optional;
            /// Use this to override the default service endpoint URL
            appintegrationsservice: string optional;
            /// Use this to override the default service endpoint URL
            applicationautoscaling: string optional;
            /// Use this to override the default service endpoint URL
            applicationinsights: string optional;
            /// Use this to override the default service endpoint URL
            applicationsignals: string optional;
            /// Use this to override the default service endpoint URL
            appmesh: string optional;
            /// Use this to override the default service endpoint URL
            appregistry: string optional;
            /// Use this to override the default service endpoint URL
            apprunner: string optional;
            /// Use this to override the default service endpoint URL
            appstream: string optional;
            /// Use this to override the default service endpoint URL
            appsync: string optional;
            /// Use this to override the default service endpoint URL
            arcregionswitch: string optional;
            /// Use this to override the default service endpoint URL
            arczonalshift: string optional;
            /// Use this to override the default service endpoint URL
            athena: string optional;
            /// Use this to override the default service endpoint URL
            auditmanager: string optional;
            /// Use this to override the default service endpoint URL
            autoscaling: string optional;
            /// Use this to override the default service endpoint URL
            autoscalingplans: string optional;
            /// Use this to override the default service endpoint URL
            backup: string optional;
            /// Use this to override the default service endpoint URL
            batch: string optional;
            /// Use this to override the default service endpoint URL
            bcmdataexports: string optional;
            /// Use this to override the default service endpoint URL
            beanstalk: string optional;
            /// Use this to override the default service endpoint URL
            bedrock: string optional;
            /// Use this to override the default service endpoint URL
            bedrockagent: string optional;
            /// Use this to override the default service endpoint URL
            bedrockagentcore: string optional;
            /// Use this to override the default service endpoint URL
            billing: string optional;
            /// Use this to override the default service endpoint URL
            budgets: string optional;
            /// Use this to override the default service endpoint URL
            ce: string optional;
            /// Use this to override the default service endpoint URL
            chatbot: string optional;
            /// Use this to override the default service endpoint URL
            chime: string optional;
            /// Use this to override the default service endpoint URL
            chimesdkmediapipelines: string optional;
            /// Use this to override the default service endpoint URL
            chimesdkvoice: string optional;
            /// Use this to override the default service endpoint URL
            cleanrooms: string optional;
            /// Use this to override the default service endpoint URL
            cloud9: string optional;
            /// Use this to override the default service endpoint URL
            cloudcontrol: string optional;
            /// Use this to override the default service endpoint URL
            cloudcontrolapi: string optional;
            /// Use this to override the default service endpoint URL
            cloudformation: string optional;
            /// Use this to override the default service endpoint URL
            cloudfront: string optional;
            /// Use this to override the default service endpoint URL
            cloudfrontkeyvaluestore: string optional;
            /// Use this to override the default service endpoint URL
            cloudhsm: string optional;
            /// Use this to override the default service endpoint URL
            cloudhsmv2: string optional;
            /// Use this to override the default service endpoint URL
            cloudsearch: string optional;
            /// Use this to override the default service endpoint URL
            cloudtrail: string optional;
            /// Use this to override the default service endpoint URL
            cloudwatch: string optional;
            /// Use this to override the default service endpoint URL
            cloudwatchevents: string optional;
            /// Use this to override the default service endpoint URL
            cloudwatchevidently: string optional;
            /// Use this to override the default service endpoint URL
            cloudwatchlog: string optional;
            /// Use this to override the default service endpoint URL
            cloudwatchlogs: string optional;
            /// Use this to override the default service endpoint URL
            cloudwatchobservabilityaccessmanager: string optional;
            /// Use this to override the default service endpoint URL
            cloudwatchrum: string optional;
            /// Use this to override the default service endpoint URL
            codeartifact: string optional;
            /// Use this to override the default service endpoint URL
            codebuild: string optional;
            /// Use this to override the default service endpoint URL
            codecatalyst: string optional;
            /// Use this to override the default service endpoint URL
            codecommit: string optional;
            /// Use this to override the default service endpoint URL
            codeconnections: string optional;
            /// Use this to override the default service endpoint URL
            codedeploy: string optional;
            /// Use this to override the default service endpoint URL
            codeguruprofiler: string optional;
            /// Use this to override the default service endpoint URL
            codegurureviewer: string optional;
            /// Use this to override the default service endpoint URL
            codepipeline: string optional;
            /// Use this to override the default service endpoint URL
            codestarconnections: string optional;
            /// Use this to override the default service endpoint URL
            codestarnotifications: string optional;
            /// Use this to override the default service endpoint URL
            cognitoidentity: string optional;
            /// Use this to override the default service endpoint URL
            cognitoidentityprovider: string optional;
            /// Use this to override the default service endpoint URL
            cognitoidp: string optional;
            /// Use this to override the default service endpoint URL
            comprehend: string optional;
            /// Use this to override the default service endpoint URL
            computeoptimizer: string optional;
            /// Use this to override the default service endpoint URL
            config: string optional;
            /// Use this to override the default service endpoint URL
            configservice: string optional;
            /// Use this to override the default service endpoint URL
            connect: string optional;
            /// Use this to override the default service endpoint URL
            connectcases: string optional;
            /// Use this to override the default service endpoint URL
            controltower: string optional;
            /// Use this to override the default service endpoint URL
            costandusagereportservice: string optional;
            /// Use this to override the default service endpoint URL
            costexplorer: string optional;
            /// Use this to override the default service endpoint URL
            costoptimizationhub: string optional;
            /// Use this to override the default service endpoint URL
            cur: string optional;
            /// Use this to override the default service endpoint URL
            customerprofiles: string optional;
            /// Use this to override the default service endpoint URL
            databasemigration: string optional;
            /// Use this to override the default service endpoint URL
            databasemigrationservice: string optional;
            /// Use this to override the default service endpoint URL
            databrew: string optional;
            /// Use this to override the default service endpoint URL
            dataexchange: string optional;
            /// Use this to override the default service endpoint URL
            datapipeline: string optional;
            /// Use this to override the default service endpoint URL
            datasync: string optional;
            /// Use this to override the default service endpoint URL
            datazone: string optional;
            /// Use this to override the default service endpoint URL
            dax: string optional;
            /// Use this to override the default service endpoint URL
            deploy: string optional;
            /// Use this to override the default service endpoint URL
            detective: string optional;
            /// Use this to override the default service endpoint URL
            devicefarm: string optional;
            /// Use this to override the default service endpoint URL
            devopsagent: string optional;
            /// Use this to override the default service endpoint URL
            devopsguru: string optional;
            /// Use this to override the default service endpoint URL
            directconnect: string optional;
            /// Use this to override the default service endpoint URL
            directoryservice: string optional;
            /// Use this to override the default service endpoint URL
            dlm: string optional;
            /// Use this to override the default service endpoint URL
            dms: string optional;
            /// Use this to override the default service endpoint URL
            docdb: string optional;
            /// Use this to override the default service endpoint URL
            docdbelastic: string optional;
            /// Use this to override the default service endpoint URL
            drs: string optional;
            /// Use this to override the default service endpoint URL
            ds: string optional;
            /// Use this to override the default service endpoint URL
            dsql: string optional;
            /// Use this to override the default service endpoint URL
            dynamodb: string optional;
            /// Use this to override the default service endpoint URL
            ec2: string optional;
            /// Use this to override the default service endpoint URL
            ecr: string optional;
            /// Use this to override the default service endpoint URL
            ecrpublic: string optional;
            /// Use this to override the default service endpoint URL
            ecs: string optional;
            /// Use this to override the default service endpoint URL
            efs: string optional;
            /// Use this to override the default service endpoint URL
            eks: string optional;
            /// Use this to override the default service endpoint URL
            elasticache: string optional;
            /// Use this to override the default service endpoint URL
            elasticbeanstalk: string optional;
            /// Use this to override the default service endpoint URL
            elasticloadbalancing: string optional;
            /// Use this to override the default service endpoint URL
            elasticloadbalancingv2: string optional;
            /// Use this to override the default service endpoint URL
            elasticsearch: string optional;
            /// Use this to override the default service endpoint URL
            elasticsearchservice: string optional;
            /// Use this to override the default service endpoint URL
            elastictranscoder: string optional;
            /// Use this to override the default service endpoint URL
            elb: string optional;
            /// Use this to override the default service endpoint URL
            elbv2: string optional;
            /// Use this to override the default service endpoint URL
            emr: string optional;
            /// Use this to override the default service endpoint URL
            emrcontainers: string optional;
            /// Use this to override the default service endpoint URL
            emrserverless: string optional;
            /// Use this to override the default service endpoint URL
            es: string optional;
            /// Use this to override the default service endpoint URL
            eventbridge: string optional;
            /// Use this to override the default service endpoint URL
            events: string optional;
            /// Use this to override the default service endpoint URL
            evidently: string optional;
            /// Use this to override the default service endpoint URL
            evs: string optional;
            /// Use this to override the default service endpoint URL
            finspace: string optional;
            /// Use this to override the default service endpoint URL
            firehose: string optional;
            /// Use this to override the default service endpoint URL
            fis: string optional;
            /// Use this to override the default service endpoint URL
            fms: string optional;
            /// Use this to override the default service endpoint URL
            fsx: string optional;
            /// Use this to override the default service endpoint URL
            gamelift: string optional;
            /// Use this to override the default service endpoint URL
            glacier: string optional;
            /// Use this to override the default service endpoint URL
            globalaccelerator: string optional;
            /// Use this to override the default service endpoint URL
            glue: string optional;
            /// Use this to override the default service endpoint URL
            gluedatabrew: string optional;
            /// Use this to override the default service endpoint URL
            grafana: string optional;
            /// Use this to override the default service endpoint URL
            greengrass: string optional;
            /// Use this to override the default service endpoint URL
            groundstation: string optional;
            /// Use this to override the default service endpoint URL
            guardduty: string optional;
            /// Use this to override the default service endpoint URL
            healthlake: string optional;
            /// Use this to override the default service endpoint URL
            iam: string optional;
            /// Use this to override the default service endpoint URL
            identitystore: string optional;
            /// Use this to override the default service endpoint URL
            imagebuilder: string optional;
            /// Use this to override the default service endpoint URL
            inspector: string optional;
            /// Use this to override the default service endpoint URL
            inspector2: string optional;
            /// Use this to override the default service endpoint URL
            inspectorv2: string optional;
            /// Use this to override the default service endpoint URL
            internetmonitor: string optional;
            /// Use this to override the default service endpoint URL
            invoicing: string optional;
            /// Use this to override the default service endpoint URL
            iot: string optional;
            /// Use this to override the default service endpoint URL
            ivs: string optional;
            /// Use this to override the default service endpoint URL
            ivschat: string optional;
            /// Use this to override the default service endpoint URL
            kafka: string optional;
            /// Use this to override the default service endpoint URL
            kafkaconnect: string optional;
            /// Use this to override the default service endpoint URL
            kendra: string optional;
            /// Use this to override the default service endpoint URL
            keyspaces: string optional;
            /// Use this to override the default service endpoint URL
            kinesis: string optional;
            /// Use this to override the default service endpoint URL
            kinesisanalytics: string optional;
            /// Use this to override the default service endpoint URL
            kinesisanalyticsv2: string optional;
            /// Use this to override the default service endpoint URL
            kinesisvideo: string optional;
            /// Use this to override the default service endpoint URL
            kms: string optional;
            /// Use this to override the default service endpoint URL
            lakeformation: string optional;
            /// Use this to override the default service endpoint URL
            lambda: string optional;
            /// Use this to override the default service endpoint URL
            launchwizard: string optional;
            /// Use this to override the default service endpoint URL
            lex: string optional;
            /// Use this to override the default service endpoint URL
            lexmodelbuilding: string optional;
            /// Use this to override the default service endpoint URL
            lexmodelbuildingservice: string optional;
            /// Use this to override the default service endpoint URL
            lexmodels: string optional;
            /// Use this to override the default service endpoint URL
            lexmodelsv2: string optional;
            /// Use this to override the default service endpoint URL
            lexv2models: string optional;
            /// Use this to override the default service endpoint URL
            licensemanager: string optional;
            /// Use this to override the default service endpoint URL
            lightsail: string optional;
            /// Use this to override the default service endpoint URL
            location: string optional;
            /// Use this to override the default service endpoint URL
            locationservice: string optional;
            /// Use this to override the default service endpoint URL
            logs: string optional;
            /// Use this to override the default service endpoint URL
            m2: string optional;
            /// Use this to override the default service endpoint URL
            macie2: string optional;
            /// Use this to override the default service endpoint URL
            managedgrafana: string optional;
            /// Use this to override the default service endpoint URL
            mediaconnect: string optional;
            /// Use this to override the default service endpoint URL
            mediaconvert: string optional;
            /// Use this to override the default service endpoint URL
            medialive: string optional;
            /// Use this to override the default service endpoint URL
            mediapackage: string optional;
            /// Use this to override the default service endpoint URL
            mediapackagev2: string optional;
            /// Use this to override the default service endpoint URL
            mediapackagevod: string optional;
            /// Use this to override the default service endpoint URL
            mediastore: string optional;
            /// Use this to override the default service endpoint URL
            memorydb: string optional;
            /// Use this to override the default service endpoint URL
            mgn: string optional;
            /// Use this to override the default service endpoint URL
            mpa: string optional;
            /// Use this to override the default service endpoint URL
            mq: string optional;
            /// Use this to override the default service endpoint URL
            msk: string optional;
            /// Use this to override the default service endpoint URL
            mwaa: string optional;
            /// Use this to override the default service endpoint URL
            mwaaserverless: string optional;
            /// Use this to override the default service endpoint URL
            neptune: string optional;
            /// Use this to override the default service endpoint URL
            neptunegraph: string optional;
            /// Use this to override the default service endpoint URL
            networkfirewall: string optional;
            /// Use this to override the default service endpoint URL
            networkflowmonitor: string optional;
            /// Use this to override the default service endpoint URL
            networkmanager: string optional;
            /// Use this to override the default service endpoint URL
            networkmonitor: string optional;
            /// Use this to override the default service endpoint URL
            notifications: string optional;
            /// Use this to override the default service endpoint URL
            notificationscontacts: string optional;
            /// Use this to override the default service endpoint URL
            oam: string optional;
            /// Use this to override the default service endpoint URL
            observabilityadmin: string optional;
            /// Use this to override the default service endpoint URL
            odb: string optional;
            /// Use this to override the default service endpoint URL
            opensearch: string optional;
            /// Use this to override the default service endpoint URL
            opensearchingestion: string optional;
            /// Use this to override the default service endpoint URL
            opensearchserverless: string optional;
            /// Use this to override the default service endpoint URL
            opensearchservice: string optional;
            /// Use this to override the default service endpoint URL
            organizations: string optional;
            /// Use this to override the default service endpoint URL
            osis: string optional;
            /// Use this to override the default service endpoint URL
            outposts: string optional;
            /// Use this to override the default service endpoint URL
            paymentcryptography: string optional;
            /// Use this to override the default service endpoint URL
            pcaconnectorad: string optional;
            /// Use this to override the default service endpoint URL
            pcs: string optional;
            /// Use this to override the default service endpoint URL
            pinpoint: string optional;
            /// Use this to override the default service endpoint URL
            pinpointsmsvoicev2: string optional;
            /// Use this to override the default service endpoint URL
            pipes: string optional;
            /// Use this to override the default service endpoint URL
            polly: string optional;
            /// Use this to override the default service endpoint URL
            pricing: string optional;
            /// Use this to override the default service endpoint URL
            prometheus: string optional;
            /// Use this to override the default service endpoint URL
            prometheusservice: string optional;
            /// Use this to override the default service endpoint URL
            qbusiness: string optional;
            /// Use this to override the default service endpoint URL
            qldb: string optional;
            /// Use this to override the default service endpoint URL
            quicksight: string optional;
            /// Use this to override the default service endpoint URL
            ram: string optional;
            /// Use this to override the default service endpoint URL
            rbin: string optional;
            /// Use this to override the default service endpoint URL
            rds: string optional;
            /// Use this to override the default service endpoint URL
            rdsdata: string optional;
            /// Use this to override the default service endpoint URL
            rdsdataservice: string optional;
            /// Use this to override the default service endpoint URL
            recyclebin: string optional;
            /// Use this to override the default service endpoint URL
            redshift: string optional;
            /// Use this to override the default service endpoint URL
            redshiftdata: string optional;
            /// Use this to override the default service endpoint URL
            redshiftdataapiservice: string optional;
            /// Use this to override the default service endpoint URL
            redshiftserverless: string optional;
            /// Use this to override the default service endpoint URL
            rekognition: string optional;
            /// Use this to override the default service endpoint URL
            resiliencehub: string optional;
            /// Use this to override the default service endpoint URL
            resourceexplorer2: string optional;
            /// Use this to override the default service endpoint URL
            resourcegroups: string optional;
            /// Use this to override the default service endpoint URL
            resourcegroupstagging: string optional;
            /// Use this to override the default service endpoint URL
            resourcegroupstaggingapi: string optional;
            /// Use this to override the default service endpoint URL
            rolesanywhere: string optional;
            /// Use this to override the default service endpoint URL
            route53: string optional;
            /// Use this to override the default service endpoint URL
            route53domains: string optional;
            /// Use this to override the default service endpoint URL
            route53profiles: string optional;
            /// Use this to override the default service endpoint URL
            route53recoverycontrolconfig: string optional;
            /// Use this to override the default service endpoint URL
            route53recoveryreadiness: string optional;
            /// Use this to override the default service endpoint URL
            route53resolver: string optional;
            /// Use this to override the default service endpoint URL
            rum: string optional;
            /// Use this to override the default service endpoint URL
            s3: string optional;
            /// Use this to override the default service endpoint URL
            s3api: string optional;
            /// Use this to override the default service endpoint URL
            s3control: string optional;
            /// Use this to override the default service endpoint URL
            s3files: string optional;
            /// Use this to override the default service endpoint URL
            s3outposts: string optional;
            /// Use this to override the default service endpoint URL
            s3tables: string optional;
            /// Use this to override the default service endpoint URL
            s3vectors: string optional;
            /// Use this to override the default service endpoint URL
            sagemaker: string optional;
            /// Use this to override the default service endpoint URL
            savingsplans: string optional;
            /// Use this to override the default service endpoint URL
            scheduler: string optional;
            /// Use this to override the default service endpoint URL
            schemas: string optional;
            /// Use this to override the default service endpoint URL
            secretsmanager: string optional;
            /// Use this to override the default service endpoint URL
            securityhub: string optional;
            /// Use this to override the default service endpoint URL
            securitylake: string optional;
            /// Use this to override the default service endpoint URL
            serverlessapplicationrepository: string optional;
            /// Use this to override the default service endpoint URL
            serverlessapprepo: string optional;
            /// Use this to override the default service endpoint URL
            serverlessrepo: string optional;
            /// Use this to override the default service endpoint URL
            servicecatalog: string optional;
            /// Use this to override the default service endpoint URL
            servicecatalogappregistry: string optional;
            /// Use this to override the default service endpoint URL
            servicediscovery: string optional;
            /// Use this to override the default service endpoint URL
            servicequotas: string optional;
            /// Use this to override the default service endpoint URL
            ses: string optional;
            /// Use this to override the default service endpoint URL
            sesv2: string optional;
            /// Use this to override the default service endpoint URL
            sfn: string optional;
            /// Use this to override the default service endpoint URL
            shield: string optional;
            /// Use this to override the default service endpoint URL
            signer: string optional;
            /// Use this to override the default service endpoint URL
            sns: string optional;
            /// Use this to override the default service endpoint URL
            sqs: string optional;
            /// Use this to override the default service endpoint URL
            ssm: string optional;
            /// Use this to override the default service endpoint URL
            ssmcontacts: string optional;
            /// Use this to override the default service endpoint URL
            ssmincidents: string optional;
            /// Use this to override the default service endpoint URL
            ssmquicksetup: string optional;
            /// Use this to override the default service endpoint URL
            ssmsap: string optional;
            /// Use this to override the default service endpoint URL
            sso: string optional;
            /// Use this to override the default service endpoint URL
            ssoadmin: string optional;
            /// Use this to override the default service endpoint URL
            stepfunctions: string optional;
            /// Use this to override the default service endpoint URL
            storagegateway: string optional;
            /// Use this to override the default service endpoint URL
            sts: string optional;
            /// Use this to override the default service endpoint URL
            swf: string optional;
            /// Use this to override the default service endpoint URL
            synthetics: string optional;
            /// Use this to override the default service endpoint URL
            taxsettings: string optional;
            /// Use this to override the default service endpoint URL
            timestreaminfluxdb: string optional;
            /// Use this to override the default service endpoint URL
            timestreamquery: string optional;
            /// Use this to override the default service endpoint URL
            timestreamwrite: string optional;
            /// Use this to override the default service endpoint URL
            transcribe: string optional;
            /// Use this to override the default service endpoint URL
            transcribeservice: string optional;
            /// Use this to override the default service endpoint URL
            transfer: string optional;
            /// Use this to override the default service endpoint URL
            uxc: string optional;
            /// Use this to override the default service endpoint URL
            verifiedpermissions: string optional;
            /// Use this to override the default service endpoint URL
            vpclattice: string optional;
            /// Use this to override the default service endpoint URL
            waf: string optional;
            /// Use this to override the default service endpoint URL
            wafregional: string optional;
            /// Use this to override the default service endpoint URL
            wafv2: string optional;
            /// Use this to override the default service endpoint URL
            wellarchitected: string optional;
            /// Use this to override the default service endpoint URL
            workmail: string optional;
            /// Use this to override the default service endpoint URL
            workspaces: string optional;
            /// Use this to override the default service endpoint URL
            workspacesweb: string optional;
            /// Use this to override the default service endpoint URL
            xray: string optional;
        }

        block IgnoreTags {
            /// Resource tag key prefixes to ignore across all resources. Can also be configured with
            /// the TF_AWS_IGNORE_TAGS_KEY_PREFIXES environment variable.
            key_prefixes: set(string) optional;
            /// Resource tag keys to ignore across all resources. Can also be configured with the
            /// TF_AWS_IGNORE_TAGS_KEYS environment variable.
            keys: set(string) optional;
        }
    }

    resource "aws_apigatewayv2_api" as AwsApigatewayv2Api in aws_apigatewayv2_api, version 0, identity 0 {
        api_endpoint: string computed;
        api_key_selection_expression: string optional;
        arn: string computed;
        body: string optional;
        cors_configuration: blocks(list, CorsConfiguration, max 1) optional;
        credentials_arn: string optional;
        description: string optional;
        disable_execute_api_endpoint: bool optional;
        execution_arn: string computed;
        fail_on_warnings: bool optional;
        "id" as id_: string optional computed;
        ip_address_type: string optional computed;
        name: string required;
        protocol_type: string required;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        route_key: string optional;
        route_selection_expression: string optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        target: string optional;
        version: string optional;

        block CorsConfiguration {
            allow_credentials: bool optional;
            allow_headers: set(string) optional;
            allow_methods: set(string) optional;
            allow_origins: set(string) optional;
            expose_headers: set(string) optional;
            max_age: number optional;
        }
    }

    resource "aws_apigatewayv2_integration" as AwsApigatewayv2Integration in aws_apigatewayv2_integration, version 0 {
        api_id: string required;
        connection_id: string optional;
        connection_type: string optional;
        content_handling_strategy: string optional;
        credentials_arn: string optional;
        description: string optional;
        "id" as id_: string optional computed;
        integration_method: string optional;
        integration_response_selection_expression: string computed;
        integration_subtype: string optional;
        integration_type: string required;
        integration_uri: string optional;
        passthrough_behavior: string optional;
        payload_format_version: string optional;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        request_parameters: map(string) optional;
        request_templates: map(string) optional;
        response_parameters: blocks(set, ResponseParameters) optional;
        template_selection_expression: string optional;
        timeout_milliseconds: number optional computed;
        tls_config: blocks(list, TlsConfig, max 1) optional;

        block ResponseParameters {
            mappings: map(string) required;
            status_code: string required;
        }

        block TlsConfig {
            server_name_to_verify: string optional;
        }
    }

    resource "aws_apigatewayv2_route" as AwsApigatewayv2Route in aws_apigatewayv2_route, version 0, identity 0 {
        api_id: string required;
        api_key_required: bool optional;
        authorization_scopes: set(string) optional;
        authorization_type: string optional;
        authorizer_id: string optional;
        "id" as id_: string optional computed;
        model_selection_expression: string optional;
        operation_name: string optional;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        request_models: map(string) optional;
        request_parameter: blocks(set, RequestParameter) optional;
        route_key: string required;
        route_response_selection_expression: string optional;
        target: string optional;

        block RequestParameter {
            request_parameter_key: string required;
            required: bool required;
        }
    }

    resource "aws_apigatewayv2_stage" as AwsApigatewayv2Stage in aws_apigatewayv2_stage, version 0 {
        access_log_settings: blocks(list, AccessLogSettings, max 1) optional;
        api_id: string required;
        arn: string computed;
        auto_deploy: bool optional;
        client_certificate_id: string optional;
        default_route_settings: blocks(list, DefaultRouteSettings, max 1) optional;
        deployment_id: string optional computed;
        description: string optional;
        execution_arn: string computed;
        "id" as id_: string optional computed;
        invoke_url: string computed;
        name: string required;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        route_settings: blocks(set, RouteSettings) optional;
        stage_variables: map(string) optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;

        block AccessLogSettings {
            destination_arn: string required;
            format: string required;
        }

        block DefaultRouteSettings {
            data_trace_enabled: bool optional;
            detailed_metrics_enabled: bool optional;
            logging_level: string optional computed;
            throttling_burst_limit: number optional;
            throttling_rate_limit: number optional;
        }

        block RouteSettings {
            data_trace_enabled: bool optional;
            detailed_metrics_enabled: bool optional;
            logging_level: string optional computed;
            route_key: string required;
            throttling_burst_limit: number optional;
            throttling_rate_limit: number optional;
        }
    }

    resource "aws_cloudwatch_log_group" as AwsCloudwatchLogGroup in aws_cloudwatch_log_group, version 0, identity 0 {
        arn: string computed;
        deletion_protection_enabled: bool optional computed;
        "id" as id_: string optional computed;
        kms_key_id: string optional;
        log_group_class: string optional computed;
        name: string optional computed;
        name_prefix: string optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        retention_in_days: number optional;
        skip_destroy: bool optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
    }

    resource "aws_dynamodb_table" as AwsDynamodbTable in aws_dynamodb_table, version 1, identity 0 {
        arn: string computed;
        attribute: blocks(set, Attribute) optional;
        billing_mode: string optional;
        deletion_protection_enabled: bool optional;
        global_secondary_index: blocks(set, GlobalSecondaryIndex) optional;
        global_table_witness: blocks(list, GlobalTableWitness, max 1) optional;
        hash_key: string optional computed;
        "id" as id_: string optional computed;
        import_table: blocks(list, ImportTable, max 1) optional;
        local_secondary_index: blocks(set, LocalSecondaryIndex) optional;
        name: string required;
        on_demand_throughput: blocks(list, OnDemandThroughput, max 1) optional;
        point_in_time_recovery: blocks(list, PointInTimeRecovery, max 1) optional;
        range_key: string optional;
        read_capacity: number optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        replica: blocks(set, Replica) optional;
        restore_backup_arn: string optional;
        restore_date_time: string optional;
        restore_source_name: string optional;
        restore_source_table_arn: string optional;
        restore_to_latest_time: bool optional;
        server_side_encryption: blocks(list, ServerSideEncryption, max 1) optional;
        stream_arn: string computed;
        stream_enabled: bool optional;
        stream_label: string computed;
        stream_view_type: string optional computed;
        table_class: string optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;
        ttl: blocks(list, Ttl, max 1) optional;
        warm_throughput: blocks(list, WarmThroughput, max 1) optional;
        write_capacity: number optional computed;

        block Attribute {
            name: string required;
            r#type: string required;
        }

        block GlobalSecondaryIndex {
            #[deprecated = "hash_key is deprecated. Use key_schema instead."]
            hash_key: string optional computed;
            key_schema: blocks(list, KeySchema) optional;
            name: string required;
            non_key_attributes: set(string) optional;
            on_demand_throughput: blocks(list, OnDemandThroughput, max 1) optional;
            projection_type: string required;
            #[deprecated = "range_key is deprecated. Use key_schema instead."]
            range_key: string optional;
            read_capacity: number optional computed;
            warm_throughput: blocks(list, WarmThroughput, max 1) optional;
            write_capacity: number optional computed;
        }

        block GlobalTableWitness {
            region_name: string optional computed;
        }

        block ImportTable {
            input_compression_type: string optional;
            input_format: string required;
            input_format_options: blocks(list, InputFormatOptions, max 1) optional;
            s3_bucket_source: blocks(list, S3BucketSource, min 1, max 1) required;
        }

        block LocalSecondaryIndex {
            name: string required;
            non_key_attributes: list(string) optional;
            projection_type: string required;
            range_key: string required;
        }

        block PointInTimeRecovery {
            enabled: bool required;
            recovery_period_in_days: number optional computed;
        }

        block Replica {
            arn: string computed;
            consistency_mode: string optional;
            deletion_protection_enabled: bool optional computed;
            kms_key_arn: string optional computed;
            point_in_time_recovery: bool optional;
            propagate_tags: bool optional;
            region_name: string required;
            stream_arn: string computed;
            stream_label: string computed;
        }

        block ServerSideEncryption {
            enabled: bool required;
            kms_key_arn: string optional computed;
        }

        block Timeouts {
            create: string optional;
            delete: string optional;
            update: string optional;
        }

        block Ttl {
            attribute_name: string optional;
            enabled: bool optional;
        }

        block InputFormatOptions {
            csv: blocks(list, Csv, max 1) optional;
        }

        block KeySchema {
            attribute_name: string required;
            key_type: string required;
        }

        block OnDemandThroughput {
            max_read_request_units: number optional computed;
            max_write_request_units: number optional computed;
        }

        block S3BucketSource {
            bucket: string required;
            bucket_owner: string optional;
            key_prefix: string optional;
        }

        block WarmThroughput {
            read_units_per_second: number optional computed;
            write_units_per_second: number optional computed;
        }

        block Csv {
            delimiter: string optional;
            header_list: set(string) optional;
        }
    }

    resource "aws_iam_role" as AwsIamRole in aws_iam_role, version 0, identity 0 {
        arn: string computed;
        assume_role_policy: string required;
        create_date: string computed;
        description: string optional;
        force_detach_policies: bool optional;
        "id" as id_: string optional computed;
        #[deprecated = "inline_policy is deprecated. Use the aws_iam_role_policy resource instead. If Terraform should exclusively manage all inline policy associations (the current behavior of this argument), use the aws_iam_role_policies_exclusive resource as well."]
        inline_policy: blocks(set, InlinePolicy) optional;
        #[deprecated = "managed_policy_arns is deprecated. Use the aws_iam_role_policy_attachment resource instead. If Terraform should exclusively manage all managed policy attachments (the current behavior of this argument), use the aws_iam_role_policy_attachments_exclusive resource as well."]
        managed_policy_arns: set(string) optional computed;
        max_session_duration: number optional;
        name: string optional computed;
        name_prefix: string optional computed;
        path: string optional;
        permissions_boundary: string optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        unique_id: string computed;

        block InlinePolicy {
            name: string optional;
            policy: string optional;
        }
    }

    resource "aws_iam_role_policy" as AwsIamRolePolicy in aws_iam_role_policy, version 0, identity 0 {
        "id" as id_: string optional computed;
        name: string optional computed;
        name_prefix: string optional computed;
        policy: string required;
        role: string required;
    }

    resource "aws_iam_role_policy_attachment" as AwsIamRolePolicyAttachment in aws_iam_role_policy_attachment, version 0, identity 0 {
        "id" as id_: string optional computed;
        policy_arn: string required;
        role: string required;
    }

    resource "aws_lambda_function" as AwsLambdaFunction in aws_lambda_function, version 0, identity 0 {
        architectures: list(string) optional computed;
        arn: string computed;
        capacity_provider_config: blocks(list, CapacityProviderConfig, max 1) optional;
        code_sha256: string optional computed;
        code_signing_config_arn: string optional;
        dead_letter_config: blocks(list, DeadLetterConfig, max 1) optional;
        description: string optional;
        durable_config: blocks(list, DurableConfig, max 1) optional;
        environment: blocks(list, Environment, max 1) optional;
        ephemeral_storage: blocks(list, EphemeralStorage, max 1) optional;
        file_system_config: blocks(list, FileSystemConfig, max 1) optional;
        filename: string optional;
        function_name: string required;
        handler: string optional;
        "id" as id_: string optional computed;
        image_config: blocks(list, ImageConfig, max 1) optional;
        image_uri: string optional;
        invoke_arn: string computed;
        kms_key_arn: string optional;
        last_modified: string computed;
        layers: list(string) optional;
        logging_config: blocks(list, LoggingConfig, max 1) optional;
        memory_size: number optional;
        package_type: string optional;
        publish: bool optional;
        publish_to: string optional;
        qualified_arn: string computed;
        qualified_invoke_arn: string computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        replace_security_groups_on_destroy: bool optional;
        replacement_security_group_ids: set(string) optional;
        reserved_concurrent_executions: number optional;
        response_streaming_invoke_arn: string computed;
        role: string required;
        runtime: string optional;
        s3_bucket: string optional;
        s3_key: string optional;
        s3_object_version: string optional;
        signing_job_arn: string computed;
        signing_profile_version_arn: string computed;
        skip_destroy: bool optional;
        snap_start: blocks(list, SnapStart, max 1) optional;
        source_code_hash: string optional computed;
        source_code_size: number computed;
        source_kms_key_arn: string optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        tenancy_config: blocks(list, TenancyConfig, max 1) optional;
        timeout: number optional;
        timeouts: blocks(single, Timeouts) optional;
        tracing_config: blocks(list, TracingConfig, max 1) optional;
        version: string computed;
        vpc_config: blocks(list, VpcConfig, max 1) optional;

        block CapacityProviderConfig {
            lambda_managed_instances_capacity_provider_config: blocks(list, LambdaManagedInstancesCapacityProviderConfig, min 1, max 1) required;
        }

        block DeadLetterConfig {
            target_arn: string required;
        }

        block DurableConfig {
            execution_timeout: number required;
            retention_period: number optional;
        }

        block Environment {
            variables: map(string) optional;
        }

        block EphemeralStorage {
            size: number optional computed;
        }

        block FileSystemConfig {
            arn: string required;
            local_mount_path: string required;
        }

        block ImageConfig {
            command: list(string) optional;
            entry_point: list(string) optional;
            working_directory: string optional;
        }

        block LoggingConfig {
            application_log_level: string optional;
            log_format: string required;
            log_group: string optional computed;
            system_log_level: string optional;
        }

        block SnapStart {
            apply_on: string required;
            optimization_status: string computed;
        }

        block TenancyConfig {
            tenant_isolation_mode: string required;
        }

        block Timeouts {
            create: string optional;
            delete: string optional;
            update: string optional;
        }

        block TracingConfig {
            mode: string required;
        }

        block VpcConfig {
            ipv6_allowed_for_dual_stack: bool optional;
            security_group_ids: set(string) required;
            subnet_ids: set(string) required;
            vpc_id: string computed;
        }

        block LambdaManagedInstancesCapacityProviderConfig {
            capacity_provider_arn: string required;
            execution_environment_memory_gib_per_vcpu: number optional computed;
            per_execution_environment_max_concurrency: number optional computed;
        }
    }

    resource "aws_lambda_permission" as AwsLambdaPermission in aws_lambda_permission, version 0, identity 0 {
        action: string required;
        event_source_token: string optional;
        function_name: string required;
        function_url_auth_type: string optional;
        "id" as id_: string optional computed;
        invoked_via_function_url: bool optional;
        principal: string required;
        principal_org_id: string optional;
        qualifier: string optional;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        source_account: string optional;
        source_arn: string optional;
        statement_id: string optional computed;
        statement_id_prefix: string optional computed;
    }

    resource "aws_vpc_endpoint" as AwsVpcEndpoint in aws_vpc_endpoint, version 0, identity 0 {
        arn: string computed;
        auto_accept: bool optional;
        cidr_blocks: list(string) computed;
        dns_entry: list(object(DnsEntry)) computed;
        dns_options: blocks(list, DnsOptions, max 1) optional;
        "id" as id_: string optional computed;
        ip_address_type: string optional computed;
        network_interface_ids: set(string) computed;
        owner_id: string computed;
        policy: string optional computed;
        prefix_list_id: string computed;
        private_dns_enabled: bool optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        requester_managed: bool computed;
        resource_configuration_arn: string optional;
        route_table_ids: set(string) optional computed;
        security_group_ids: set(string) optional computed;
        service_name: string optional;
        service_network_arn: string optional;
        service_region: string optional computed;
        state: string computed;
        subnet_configuration: blocks(set, SubnetConfiguration) optional;
        subnet_ids: set(string) optional computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;
        vpc_endpoint_type: string optional;
        vpc_id: string required;

        block DnsEntry {
            dns_name: string optional;
            hosted_zone_id: string optional;
        }

        block DnsOptions {
            dns_record_ip_type: string optional computed;
            private_dns_only_for_inbound_resolver_endpoint: bool optional;
            private_dns_preference: string optional computed;
            private_dns_specified_domains: set(string) optional computed;
        }

        block SubnetConfiguration {
            ipv4: string optional;
            ipv6: string optional;
            subnet_id: string optional;
        }

        block Timeouts {
            create: string optional;
            delete: string optional;
            update: string optional;
        }
    }
}
