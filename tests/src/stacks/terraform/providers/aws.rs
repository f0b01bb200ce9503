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

    resource "aws_ecr_repository" as AwsEcrRepository in aws_ecr_repository, version 0, identity 0 {
        arn: string computed;
        encryption_configuration: blocks(list, EncryptionConfiguration) optional;
        force_delete: bool optional;
        "id" as id_: string optional computed;
        image_scanning_configuration: blocks(list, ImageScanningConfiguration, max 1) optional;
        image_tag_mutability: string optional;
        image_tag_mutability_exclusion_filter: blocks(list, ImageTagMutabilityExclusionFilter, max 5) optional;
        name: string required;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        registry_id: string computed;
        repository_url: string computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;

        block EncryptionConfiguration {
            encryption_type: string optional;
            kms_key: string optional computed;
        }

        block ImageScanningConfiguration {
            scan_on_push: bool required;
        }

        block ImageTagMutabilityExclusionFilter {
            filter: string required;
            filter_type: string required;
        }

        block Timeouts {
            delete: string optional;
        }
    }

    resource "aws_iam_policy" as AwsIamPolicy in aws_iam_policy, version 0, identity 0 {
        arn: string computed;
        attachment_count: number computed;
        delay_after_policy_creation_in_ms: number optional;
        description: string optional;
        "id" as id_: string optional computed;
        name: string optional computed;
        name_prefix: string optional computed;
        path: string optional;
        policy: string required;
        policy_id: string computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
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

    resource "aws_route_table" as AwsRouteTable in aws_route_table, version 0, identity 0 {
        arn: string computed;
        "id" as id_: string optional computed;
        owner_id: string computed;
        propagating_vgws: set(string) optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        route: set(object(Route)) optional computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;
        vpc_id: string required;

        block Route {
            carrier_gateway_id: string optional;
            cidr_block: string optional;
            core_network_arn: string optional;
            destination_prefix_list_id: string optional;
            egress_only_gateway_id: string optional;
            gateway_id: string optional;
            ipv6_cidr_block: string optional;
            local_gateway_id: string optional;
            nat_gateway_id: string optional;
            network_interface_id: string optional;
            transit_gateway_id: string optional;
            vpc_endpoint_id: string optional;
            vpc_peering_connection_id: string optional;
        }

        block Timeouts {
            create: string optional;
            delete: string optional;
            update: string optional;
        }
    }

    resource "aws_s3_bucket" as AwsS3Bucket in aws_s3_bucket, version 0, identity 0 {
        #[deprecated = "acceleration_status is deprecated. Use the aws_s3_bucket_accelerate_configuration resource instead."]
        acceleration_status: string optional computed;
        #[deprecated = "acl is deprecated. Use the aws_s3_bucket_acl resource instead."]
        acl: string optional computed;
        arn: string computed;
        bucket: string optional computed;
        bucket_domain_name: string computed;
        bucket_namespace: string optional computed;
        bucket_prefix: string optional computed;
        bucket_region: string computed;
        bucket_regional_domain_name: string computed;
        #[deprecated = "cors_rule is deprecated. Use the aws_s3_bucket_cors_configuration resource instead."]
        cors_rule: blocks(list, CorsRule) optional;
        force_destroy: bool optional;
        #[deprecated = "grant is deprecated. Use the aws_s3_bucket_acl resource instead."]
        grant: blocks(set, Grant) optional;
        hosted_zone_id: string computed;
        "id" as id_: string optional computed;
        #[deprecated = "lifecycle_rule is deprecated. Use the aws_s3_bucket_lifecycle_configuration resource instead."]
        lifecycle_rule: blocks(list, LifecycleRule) optional;
        #[deprecated = "logging is deprecated. Use the aws_s3_bucket_logging resource instead."]
        logging: blocks(list, Logging, max 1) optional;
        #[deprecated = "object_lock_configuration is deprecated. Use the top-level parameter object_lock_enabled and the aws_s3_bucket_object_lock_configuration resource instead."]
        object_lock_configuration: blocks(list, ObjectLockConfiguration, max 1) optional;
        object_lock_enabled: bool optional computed;
        #[deprecated = "policy is deprecated. Use the aws_s3_bucket_policy resource instead."]
        policy: string optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        #[deprecated = "replication_configuration is deprecated. Use the aws_s3_bucket_replication_configuration resource instead."]
        replication_configuration: blocks(list, ReplicationConfiguration, max 1) optional;
        #[deprecated = "request_payer is deprecated. Use the aws_s3_bucket_request_payment_configuration resource instead."]
        request_payer: string optional computed;
        #[deprecated = "server_side_encryption_configuration is deprecated. Use the aws_s3_bucket_server_side_encryption_configuration resource instead."]
        server_side_encryption_configuration: blocks(list, ServerSideEncryptionConfiguration, max 1) optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;
        #[deprecated = "versioning is deprecated. Use the aws_s3_bucket_versioning resource instead."]
        versioning: blocks(list, Versioning, max 1) optional;
        #[deprecated = "website is deprecated. Use the aws_s3_bucket_website_configuration resource instead."]
        website: blocks(list, Website, max 1) optional;
        #[deprecated = "website_domain is deprecated. Use the aws_s3_bucket_website_configuration resource instead."]
        website_domain: string computed;
        #[deprecated = "website_endpoint is deprecated. Use the aws_s3_bucket_website_configuration resource instead."]
        website_endpoint: string computed;

        block CorsRule {
            allowed_headers: list(string) optional;
            allowed_methods: list(string) required;
            allowed_origins: list(string) required;
            expose_headers: list(string) optional;
            max_age_seconds: number optional;
        }

        block Grant {
            id: string optional;
            permissions: set(string) required;
            r#type: string required;
            uri: string optional;
        }

        block LifecycleRule {
            abort_incomplete_multipart_upload_days: number optional;
            enabled: bool required;
            expiration: blocks(list, Expiration, max 1) optional;
            id: string optional computed;
            noncurrent_version_expiration: blocks(list, NoncurrentVersionExpiration, max 1) optional;
            noncurrent_version_transition: blocks(set, NoncurrentVersionTransition) optional;
            prefix: string optional;
            tags: map(string) optional;
            transition: blocks(set, Transition) optional;
        }

        block Logging {
            target_bucket: string required;
            target_prefix: string optional;
        }

        block ObjectLockConfiguration {
            #[deprecated = "object_lock_enabled is deprecated. Use the top-level parameter object_lock_enabled instead."]
            object_lock_enabled: string optional;
            #[deprecated = "rule is deprecated. Use the aws_s3_bucket_object_lock_configuration resource instead."]
            rule: blocks(list, Rule, max 1) optional;
        }

        block ReplicationConfiguration {
            role: string required;
            rules: blocks(set, Rules, min 1) required;
        }

        block ServerSideEncryptionConfiguration {
            rule: blocks(list, ServerSideEncryptionConfigurationRule, min 1, max 1) required;
        }

        block Timeouts {
            create: string optional;
            delete: string optional;
            read: string optional;
            update: string optional;
        }

        block Versioning {
            enabled: bool optional;
            mfa_delete: bool optional;
        }

        block Website {
            error_document: string optional;
            index_document: string optional;
            redirect_all_requests_to: string optional;
            routing_rules: string optional;
        }

        block Expiration {
            date: string optional;
            days: number optional;
            expired_object_delete_marker: bool optional;
        }

        block NoncurrentVersionExpiration {
            days: number optional;
        }

        block NoncurrentVersionTransition {
            days: number optional;
            storage_class: string required;
        }

        block Rule {
            default_retention: blocks(list, DefaultRetention, min 1, max 1) required;
        }

        block Rules {
            delete_marker_replication_status: string optional;
            destination: blocks(list, Destination, min 1, max 1) required;
            filter: blocks(list, Filter, max 1) optional;
            id: string optional;
            prefix: string optional;
            priority: number optional;
            source_selection_criteria: blocks(list, SourceSelectionCriteria, max 1) optional;
            status: string required;
        }

        block ServerSideEncryptionConfigurationRule {
            apply_server_side_encryption_by_default: blocks(list, ApplyServerSideEncryptionByDefault, min 1, max 1) required;
            bucket_key_enabled: bool optional;
        }

        block Transition {
            date: string optional;
            days: number optional;
            storage_class: string required;
        }

        block ApplyServerSideEncryptionByDefault {
            kms_master_key_id: string optional;
            sse_algorithm: string required;
        }

        block DefaultRetention {
            days: number optional;
            mode: string required;
            years: number optional;
        }

        block Destination {
            access_control_translation: blocks(list, AccessControlTranslation, max 1) optional;
            account_id: string optional;
            bucket: string required;
            metrics: blocks(list, Metrics, max 1) optional;
            replica_kms_key_id: string optional;
            replication_time: blocks(list, Metrics, max 1) optional;
            storage_class: string optional;
        }

        block Filter {
            prefix: string optional;
            tags: map(string) optional;
        }

        block SourceSelectionCriteria {
            sse_kms_encrypted_objects: blocks(list, SseKmsEncryptedObjects, max 1) optional;
        }

        block AccessControlTranslation {
            owner: string required;
        }

        block Metrics {
            minutes: number optional;
            status: string optional;
        }

        block SseKmsEncryptedObjects {
            enabled: bool required;
        }
    }

    resource "aws_secretsmanager_secret" as AwsSecretsmanagerSecret in aws_secretsmanager_secret, version 0, identity 0 {
        arn: string computed;
        description: string optional;
        force_overwrite_replica_secret: bool optional;
        "id" as id_: string optional computed;
        kms_key_id: string optional;
        name: string optional computed;
        name_prefix: string optional computed;
        policy: string optional computed;
        recovery_window_in_days: number optional;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        replica: blocks(set, Replica) optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;

        block Replica {
            kms_key_id: string optional computed;
            last_accessed_date: string computed;
            region: string required;
            status: string computed;
            status_message: string computed;
        }
    }

    resource "aws_secretsmanager_secret_version" as AwsSecretsmanagerSecretVersion in aws_secretsmanager_secret_version, version 0, identity 0 {
        arn: string computed;
        has_secret_string_wo: bool computed;
        "id" as id_: string optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        secret_binary: string optional sensitive;
        secret_id: string required;
        secret_string: string optional sensitive;
        secret_string_wo: string optional sensitive write_only;
        secret_string_wo_version: number optional;
        version_id: string computed;
        version_stages: set(string) optional computed;
    }

    resource "aws_security_group" as AwsSecurityGroup in aws_security_group, version 1, identity 0 {
        arn: string computed;
        description: string optional;
        egress: set(object(Egress)) optional computed;
        "id" as id_: string optional computed;
        ingress: set(object(Egress)) optional computed;
        name: string optional computed;
        name_prefix: string optional computed;
        owner_id: string computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        revoke_rules_on_delete: bool optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;
        vpc_id: string optional computed;

        block Egress {
            cidr_blocks: list(string) optional;
            description: string optional;
            from_port: number optional;
            ipv6_cidr_blocks: list(string) optional;
            prefix_list_ids: list(string) optional;
            protocol: string optional;
            security_groups: set(string) optional;
            "self" as self_: bool optional;
            to_port: number optional;
        }

        block Timeouts {
            create: string optional;
            delete: string optional;
        }
    }

    resource "aws_sns_topic" as AwsSnsTopic in aws_sns_topic, version 0, identity 0 {
        application_failure_feedback_role_arn: string optional;
        application_success_feedback_role_arn: string optional;
        application_success_feedback_sample_rate: number optional;
        archive_policy: string optional;
        arn: string computed;
        beginning_archive_time: string computed;
        content_based_deduplication: bool optional;
        delivery_policy: string optional;
        display_name: string optional;
        fifo_throughput_scope: string optional computed;
        fifo_topic: bool optional;
        firehose_failure_feedback_role_arn: string optional;
        firehose_success_feedback_role_arn: string optional;
        firehose_success_feedback_sample_rate: number optional;
        http_failure_feedback_role_arn: string optional;
        http_success_feedback_role_arn: string optional;
        http_success_feedback_sample_rate: number optional;
        "id" as id_: string optional computed;
        kms_master_key_id: string optional;
        lambda_failure_feedback_role_arn: string optional;
        lambda_success_feedback_role_arn: string optional;
        lambda_success_feedback_sample_rate: number optional;
        name: string optional computed;
        name_prefix: string optional computed;
        owner: string computed;
        policy: string optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        signature_version: number optional computed;
        sqs_failure_feedback_role_arn: string optional;
        sqs_success_feedback_role_arn: string optional;
        sqs_success_feedback_sample_rate: number optional;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        tracing_config: string optional computed;
    }

    resource "aws_sqs_queue" as AwsSqsQueue in aws_sqs_queue, version 0, identity 1 {
        arn: string computed;
        content_based_deduplication: bool optional;
        deduplication_scope: string optional computed;
        delay_seconds: number optional;
        fifo_queue: bool optional;
        fifo_throughput_limit: string optional computed;
        "id" as id_: string optional computed;
        kms_data_key_reuse_period_seconds: number optional computed;
        kms_master_key_id: string optional;
        max_message_size: number optional;
        message_retention_seconds: number optional;
        name: string optional computed;
        name_prefix: string optional computed;
        policy: string optional computed;
        receive_wait_time_seconds: number optional;
        redrive_allow_policy: string optional computed;
        redrive_policy: string optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        sqs_managed_sse_enabled: bool optional computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;
        url: string computed;
        visibility_timeout_seconds: number optional;

        block Timeouts {
            create: string optional;
            delete: string optional;
            update: string optional;
        }
    }

    resource "aws_ssm_parameter" as AwsSsmParameter in aws_ssm_parameter, version 0, identity 0 {
        allowed_pattern: string optional;
        arn: string optional computed;
        data_type: string optional computed;
        description: string optional;
        has_value_wo: bool computed;
        "id" as id_: string optional computed;
        insecure_value: string optional computed;
        key_id: string optional computed;
        name: string required;
        overwrite: bool optional;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        tier: string optional computed;
        r#type: string required;
        value: string optional computed sensitive;
        value_wo: string optional sensitive write_only;
        value_wo_version: number optional;
        version: number computed;
    }

    resource "aws_subnet" as AwsSubnet in aws_subnet, version 1, identity 0 {
        arn: string computed;
        assign_ipv6_address_on_creation: bool optional;
        availability_zone: string optional computed;
        availability_zone_id: string optional computed;
        cidr_block: string optional computed;
        customer_owned_ipv4_pool: string optional;
        enable_dns64: bool optional;
        enable_lni_at_device_index: number optional;
        enable_resource_name_dns_a_record_on_launch: bool optional;
        enable_resource_name_dns_aaaa_record_on_launch: bool optional;
        "id" as id_: string optional computed;
        ipv4_ipam_pool_id: string optional;
        ipv4_netmask_length: number optional;
        ipv6_cidr_block: string optional computed;
        ipv6_cidr_block_association_id: string computed;
        ipv6_ipam_pool_id: string optional;
        ipv6_native: bool optional;
        ipv6_netmask_length: number optional;
        map_customer_owned_ip_on_launch: bool optional;
        map_public_ip_on_launch: bool optional;
        outpost_arn: string optional;
        owner_id: string computed;
        private_dns_hostname_type_on_launch: string optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        timeouts: blocks(single, Timeouts) optional;
        vpc_id: string required;

        block Timeouts {
            create: string optional;
            delete: string optional;
        }
    }

    resource "aws_vpc" as AwsVpc in aws_vpc, version 1, identity 0 {
        arn: string computed;
        assign_generated_ipv6_cidr_block: bool optional;
        cidr_block: string optional computed;
        default_network_acl_id: string computed;
        default_route_table_id: string computed;
        default_security_group_id: string computed;
        dhcp_options_id: string computed;
        enable_dns_hostnames: bool optional computed;
        enable_dns_support: bool optional;
        enable_network_address_usage_metrics: bool optional computed;
        "id" as id_: string optional computed;
        instance_tenancy: string optional;
        ipv4_ipam_pool_id: string optional;
        ipv4_netmask_length: number optional;
        ipv6_association_id: string computed;
        ipv6_cidr_block: string optional computed;
        ipv6_cidr_block_network_border_group: string optional computed;
        ipv6_ipam_pool_id: string optional;
        ipv6_netmask_length: number optional;
        main_route_table_id: string computed;
        owner_id: string computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
    }

    resource "aws_wafv2_web_acl" as AwsWafv2WebAcl in aws_wafv2_web_acl, version 0 {
        application_integration_url: string computed;
        arn: string computed;
        association_config: blocks(list, AssociationConfig, max 1) optional;
        capacity: number computed;
        captcha_config: blocks(list, CaptchaConfig, max 1) optional;
        challenge_config: blocks(list, CaptchaConfig, max 1) optional;
        custom_response_body: blocks(set, CustomResponseBody) optional;
        data_protection_config: blocks(list, DataProtectionConfig, max 1) optional;
        default_action: blocks(list, DefaultAction, min 1, max 1) required;
        description: string optional;
        "id" as id_: string optional computed;
        lock_token: string computed;
        name: string optional computed;
        name_prefix: string optional computed;
        /// Region where this resource will be
        /// [managed](https://docs.aws.amazon.com/general/latest/gr/rande.html#regional-endpoints).
        /// Defaults to the Region set in the [provider
        /// configuration](https://registry.terraform.io/providers/hashicorp/aws/latest/docs#aws-configuration-reference).
        region: string optional computed;
        rule: blocks(set, Rule) optional;
        rule_json: string optional;
        scope: string required;
        tags: map(string) optional;
        tags_all: map(string) optional computed;
        token_domains: set(string) optional;
        visibility_config: blocks(list, VisibilityConfig, min 1, max 1) required;

        block AssociationConfig {
            request_body: blocks(list, RequestBody) optional;
        }

        block CustomResponseBody {
            content: string required;
            content_type: string required;
            key: string required;
        }

        block DataProtectionConfig {
            data_protection: blocks(list, DataProtection, max 26) optional;
        }

        block DefaultAction {
            allow: blocks(list, Allow, max 1) optional;
            block: blocks(list, Block, max 1) optional;
        }

        block Rule {
            action: blocks(list, Action, max 1) optional;
            captcha_config: blocks(list, CaptchaConfig, max 1) optional;
            challenge_config: blocks(list, CaptchaConfig, max 1) optional;
            name: string required;
            override_action: blocks(list, OverrideAction, max 1) optional;
            priority: number required;
            rule_label: blocks(set, RuleLabel) optional;
            statement: blocks(list, Statement, min 1, max 1) required;
            visibility_config: blocks(list, VisibilityConfig, min 1, max 1) required;
        }

        block CaptchaConfig {
            immunity_time_property: blocks(list, ImmunityTimeProperty, max 1) optional;
        }

        block DataProtection {
            action: string required;
            exclude_rate_based_details: bool optional;
            exclude_rule_match_details: bool optional;
            field: blocks(list, Field, min 1, max 1) required;
        }

        block OverrideAction {
            count: blocks(list, Count, max 1) optional;
            none: blocks(list, Count, max 1) optional;
        }

        block RequestBody {
            api_gateway: blocks(list, ApiGateway, max 1) optional;
            app_runner_service: blocks(list, ApiGateway, max 1) optional;
            cloudfront: blocks(list, ApiGateway, max 1) optional;
            cognito_user_pool: blocks(list, ApiGateway, max 1) optional;
            verified_access_instance: blocks(list, ApiGateway, max 1) optional;
        }

        block Statement {
            and_statement: blocks(list, AndStatement, max 1) optional;
            asn_match_statement: blocks(list, AsnMatchStatement, max 1) optional;
            byte_match_statement: blocks(list, ByteMatchStatement, max 1) optional;
            geo_match_statement: blocks(list, GeoMatchStatement, max 1) optional;
            ip_set_reference_statement: blocks(list, IpSetReferenceStatement, max 1) optional;
            label_match_statement: blocks(list, LabelMatchStatement, max 1) optional;
            managed_rule_group_statement: blocks(list, ManagedRuleGroupStatement, max 1) optional;
            not_statement: blocks(list, AndStatement, max 1) optional;
            or_statement: blocks(list, AndStatement, max 1) optional;
            rate_based_statement: blocks(list, RateBasedStatement, max 1) optional;
            regex_match_statement: blocks(list, RegexMatchStatement, max 1) optional;
            regex_pattern_set_reference_statement: blocks(list, RegexPatternSetReferenceStatement, max 1) optional;
            rule_group_reference_statement: blocks(list, RuleGroupReferenceStatement, max 1) optional;
            size_constraint_statement: blocks(list, SizeConstraintStatement, max 1) optional;
            sqli_match_statement: blocks(list, SqliMatchStatement, max 1) optional;
            xss_match_statement: blocks(list, XssMatchStatement, max 1) optional;
        }

        block VisibilityConfig {
            cloudwatch_metrics_enabled: bool required;
            metric_name: string required;
            sampled_requests_enabled: bool required;
        }

        block AndStatement {
            statement: blocks(list, AndStatementStatement, min 1) required;
        }

        block ApiGateway {
            default_size_inspection_limit: string required;
        }

        block Field {
            field_keys: list(string) optional;
            field_type: string required;
        }

        block ImmunityTimeProperty {
            immunity_time: number optional;
        }

        block ManagedRuleGroupStatement {
            managed_rule_group_configs: blocks(list, ManagedRuleGroupConfigs) optional;
            name: string required;
            rule_action_override: blocks(list, RuleActionOverride, max 100) optional;
            scope_down_statement: blocks(list, AndStatementStatement, max 1) optional;
            vendor_name: string required;
            version: string optional;
        }

        block RateBasedStatement {
            aggregate_key_type: string optional;
            custom_key: blocks(list, CustomKey, max 5) optional;
            evaluation_window_sec: number optional;
            forwarded_ip_config: blocks(list, ForwardedIpConfig, max 1) optional;
            limit: number required;
            scope_down_statement: blocks(list, AndStatementStatement, max 1) optional;
        }

        block RuleGroupReferenceStatement {
            arn: string required;
            rule_action_override: blocks(list, RuleActionOverride, max 100) optional;
        }

        block AndStatementStatement {
            and_statement: blocks(list, StatementAndStatement, max 1) optional;
            asn_match_statement: blocks(list, AsnMatchStatement, max 1) optional;
            byte_match_statement: blocks(list, ByteMatchStatement, max 1) optional;
            geo_match_statement: blocks(list, GeoMatchStatement, max 1) optional;
            ip_set_reference_statement: blocks(list, IpSetReferenceStatement, max 1) optional;
            label_match_statement: blocks(list, LabelMatchStatement, max 1) optional;
            not_statement: blocks(list, StatementAndStatement, max 1) optional;
            or_statement: blocks(list, StatementAndStatement, max 1) optional;
            regex_match_statement: blocks(list, RegexMatchStatement, max 1) optional;
            regex_pattern_set_reference_statement: blocks(list, RegexPatternSetReferenceStatement, max 1) optional;
            size_constraint_statement: blocks(list, SizeConstraintStatement, max 1) optional;
            sqli_match_statement: blocks(list, SqliMatchStatement, max 1) optional;
            xss_match_statement: blocks(list, XssMatchStatement, max 1) optional;
        }

        block CustomKey {
            asn: blocks(list, Count, max 1) optional;
            cookie: blocks(list, Cookie, max 1) optional;
            forwarded_ip: blocks(list, Count, max 1) optional;
            header: blocks(list, Cookie, max 1) optional;
            http_method: blocks(list, Count, max 1) optional;
            ip: blocks(list, Count, max 1) optional;
            ja3_fingerprint: blocks(list, Ja3Fingerprint, max 1) optional;
            ja4_fingerprint: blocks(list, Ja3Fingerprint, max 1) optional;
            label_namespace: blocks(list, LabelNamespace, max 1) optional;
            query_argument: blocks(list, Cookie, max 1) optional;
            query_string: blocks(list, QueryString, max 1) optional;
            uri_path: blocks(list, QueryString, max 1) optional;
        }

        block ManagedRuleGroupConfigs {
            aws_managed_rules_acfp_rule_set: blocks(list, AwsManagedRulesAcfpRuleSet, max 1) optional;
            aws_managed_rules_anti_ddos_rule_set: blocks(list, AwsManagedRulesAntiDdosRuleSet, max 1) optional;
            aws_managed_rules_atp_rule_set: blocks(list, AwsManagedRulesAtpRuleSet, max 1) optional;
            aws_managed_rules_bot_control_rule_set: blocks(list, AwsManagedRulesBotControlRuleSet, max 1) optional;
            login_path: string optional;
            password_field: blocks(list, PasswordField, max 1) optional;
            payload_type: string optional;
            username_field: blocks(list, PasswordField, max 1) optional;
        }

        block RuleActionOverride {
            action_to_use: blocks(list, Action, min 1, max 1) required;
            name: string required;
        }

        block Action {
            allow: blocks(list, Allow, max 1) optional;
            block: blocks(list, Block, max 1) optional;
            captcha: blocks(list, Allow, max 1) optional;
            challenge: blocks(list, Allow, max 1) optional;
            count: blocks(list, Allow, max 1) optional;
        }

        block AwsManagedRulesAcfpRuleSet {
            creation_path: string required;
            enable_regex_in_path: bool optional computed;
            registration_page_path: string required;
            request_inspection: blocks(list, RequestInspection, min 1, max 1) required;
            response_inspection: blocks(list, ResponseInspection, max 1) optional;
        }

        block AwsManagedRulesAntiDdosRuleSet {
            client_side_action_config: blocks(list, ClientSideActionConfig, min 1, max 1) required;
            sensitivity_to_block: string optional;
        }

        block AwsManagedRulesAtpRuleSet {
            enable_regex_in_path: bool optional computed;
            login_path: string required;
            request_inspection: blocks(list, AwsManagedRulesAtpRuleSetRequestInspection, max 1) optional;
            response_inspection: blocks(list, ResponseInspection, max 1) optional;
        }

        block AwsManagedRulesBotControlRuleSet {
            enable_machine_learning: bool optional computed;
            inspection_level: string required;
        }

        block Cookie {
            name: string required;
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block LabelNamespace {
            namespace: string required;
        }

        block QueryString {
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block StatementAndStatement {
            statement: blocks(list, AndStatementStatement2, min 1) required;
        }

        block Allow {
            custom_request_handling: blocks(list, CustomRequestHandling, max 1) optional;
        }

        block AndStatementStatement2 {
            and_statement: blocks(list, StatementAndStatement2, max 1) optional;
            asn_match_statement: blocks(list, AsnMatchStatement, max 1) optional;
            byte_match_statement: blocks(list, ByteMatchStatement, max 1) optional;
            geo_match_statement: blocks(list, GeoMatchStatement, max 1) optional;
            ip_set_reference_statement: blocks(list, IpSetReferenceStatement, max 1) optional;
            label_match_statement: blocks(list, LabelMatchStatement, max 1) optional;
            not_statement: blocks(list, StatementAndStatement2, max 1) optional;
            or_statement: blocks(list, StatementAndStatement2, max 1) optional;
            regex_match_statement: blocks(list, RegexMatchStatement, max 1) optional;
            regex_pattern_set_reference_statement: blocks(list, RegexPatternSetReferenceStatement, max 1) optional;
            size_constraint_statement: blocks(list, SizeConstraintStatement, max 1) optional;
            sqli_match_statement: blocks(list, SqliMatchStatement, max 1) optional;
            xss_match_statement: blocks(list, XssMatchStatement, max 1) optional;
        }

        block AwsManagedRulesAtpRuleSetRequestInspection {
            password_field: blocks(list, PasswordField, min 1, max 1) required;
            payload_type: string required;
            username_field: blocks(list, PasswordField, min 1, max 1) required;
        }

        block Block {
            custom_response: blocks(list, CustomResponse, max 1) optional;
        }

        block ClientSideActionConfig {
            challenge: blocks(list, Challenge, min 1, max 1) required;
        }

        block RequestInspection {
            address_fields: blocks(list, AddressFields, max 1) optional;
            email_field: blocks(list, PasswordField, max 1) optional;
            password_field: blocks(list, PasswordField, max 1) optional;
            payload_type: string required;
            phone_number_fields: blocks(list, AddressFields, max 1) optional;
            username_field: blocks(list, PasswordField, max 1) optional;
        }

        block ResponseInspection {
            body_contains: blocks(list, BodyContains, max 1) optional;
            header: blocks(list, Header, max 1) optional;
            json: blocks(list, Json, max 1) optional;
            status_code: blocks(list, StatusCode, max 1) optional;
        }

        block AddressFields {
            identifiers: list(string) required;
        }

        block BodyContains {
            failure_strings: set(string) required;
            success_strings: set(string) required;
        }

        block Challenge {
            exempt_uri_regular_expression: blocks(list, ExemptUriRegularExpression, max 5) optional;
            sensitivity: string optional;
            usage_of_action: string required;
        }

        block CustomRequestHandling {
            insert_header: blocks(set, InsertHeader, min 1) required;
        }

        block CustomResponse {
            custom_response_body_key: string optional;
            response_code: number required;
            response_header: blocks(set, InsertHeader) optional;
        }

        block Header {
            failure_values: set(string) required;
            name: string required;
            success_values: set(string) required;
        }

        block Json {
            failure_values: set(string) required;
            identifier: string required;
            success_values: set(string) required;
        }

        block PasswordField {
            identifier: string required;
        }

        block StatementAndStatement2 {
            statement: blocks(list, AndStatementStatement3, min 1) required;
        }

        block StatusCode {
            failure_codes: set(number) required;
            success_codes: set(number) required;
        }

        block AndStatementStatement3 {
            asn_match_statement: blocks(list, AsnMatchStatement, max 1) optional;
            byte_match_statement: blocks(list, ByteMatchStatement, max 1) optional;
            geo_match_statement: blocks(list, GeoMatchStatement, max 1) optional;
            ip_set_reference_statement: blocks(list, IpSetReferenceStatement, max 1) optional;
            label_match_statement: blocks(list, LabelMatchStatement, max 1) optional;
            regex_match_statement: blocks(list, RegexMatchStatement, max 1) optional;
            regex_pattern_set_reference_statement: blocks(list, RegexPatternSetReferenceStatement, max 1) optional;
            size_constraint_statement: blocks(list, SizeConstraintStatement, max 1) optional;
            sqli_match_statement: blocks(list, SqliMatchStatement, max 1) optional;
            xss_match_statement: blocks(list, XssMatchStatement, max 1) optional;
        }

        block ExemptUriRegularExpression {
            regex_string: string optional;
        }

        block InsertHeader {
            name: string required;
            value: string required;
        }

        block AsnMatchStatement {
            asn_list: list(number) required;
            forwarded_ip_config: blocks(list, ForwardedIpConfig, max 1) optional;
        }

        block ByteMatchStatement {
            field_to_match: blocks(list, FieldToMatch, max 1) optional;
            positional_constraint: string required;
            search_string: string required;
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block GeoMatchStatement {
            country_codes: list(string) required;
            forwarded_ip_config: blocks(list, ForwardedIpConfig, max 1) optional;
        }

        block IpSetReferenceStatement {
            arn: string required;
            ip_set_forwarded_ip_config: blocks(list, IpSetForwardedIpConfig, max 1) optional;
        }

        block LabelMatchStatement {
            key: string required;
            scope: string required;
        }

        block RegexMatchStatement {
            field_to_match: blocks(list, FieldToMatch, max 1) optional;
            regex_string: string required;
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block RegexPatternSetReferenceStatement {
            arn: string required;
            field_to_match: blocks(list, FieldToMatch, max 1) optional;
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block SizeConstraintStatement {
            comparison_operator: string required;
            field_to_match: blocks(list, FieldToMatch, max 1) optional;
            size: number required;
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block SqliMatchStatement {
            field_to_match: blocks(list, FieldToMatch, max 1) optional;
            sensitivity_level: string optional;
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block XssMatchStatement {
            field_to_match: blocks(list, FieldToMatch, max 1) optional;
            text_transformation: blocks(set, TextTransformation, min 1) required;
        }

        block FieldToMatch {
            all_query_arguments: blocks(list, Count, max 1) optional;
            body: blocks(list, Body, max 1) optional;
            cookies: blocks(list, Cookies, max 1) optional;
            header_order: blocks(list, HeaderOrder) optional;
            headers: blocks(list, Headers) optional;
            ja3_fingerprint: blocks(list, Ja3Fingerprint, max 1) optional;
            ja4_fingerprint: blocks(list, Ja3Fingerprint, max 1) optional;
            json_body: blocks(list, JsonBody, max 1) optional;
            method: blocks(list, Count, max 1) optional;
            query_string: blocks(list, Count, max 1) optional;
            single_header: blocks(list, RuleLabel, max 1) optional;
            single_query_argument: blocks(list, RuleLabel, max 1) optional;
            uri_fragment: blocks(list, UriFragment, max 1) optional;
            uri_path: blocks(list, Count, max 1) optional;
        }

        block ForwardedIpConfig {
            fallback_behavior: string required;
            header_name: string required;
        }

        block IpSetForwardedIpConfig {
            fallback_behavior: string required;
            header_name: string required;
            position: string required;
        }

        block TextTransformation {
            priority: number required;
            r#type: string required;
        }

        block Body {
            oversize_handling: string optional;
        }

        block Cookies {
            match_pattern: blocks(list, MatchPattern, min 1) required;
            match_scope: string required;
            oversize_handling: string required;
        }

        block HeaderOrder {
            oversize_handling: string required;
        }

        block Headers {
            match_pattern: blocks(list, HeadersMatchPattern, min 1, max 1) required;
            match_scope: string required;
            oversize_handling: string required;
        }

        block Ja3Fingerprint {
            fallback_behavior: string required;
        }

        block JsonBody {
            invalid_fallback_behavior: string optional;
            match_pattern: blocks(list, JsonBodyMatchPattern, min 1, max 1) required;
            match_scope: string required;
            oversize_handling: string optional;
        }

        block RuleLabel {
            name: string required;
        }

        block UriFragment {
            fallback_behavior: string optional computed;
        }

        block HeadersMatchPattern {
            all: blocks(list, Count, max 1) optional;
            excluded_headers: list(string) optional;
            included_headers: list(string) optional;
        }

        block JsonBodyMatchPattern {
            all: blocks(list, Count, max 1) optional;
            included_paths: list(string) optional;
        }

        block MatchPattern {
            all: blocks(list, Count, max 1) optional;
            excluded_cookies: list(string) optional;
            included_cookies: list(string) optional;
        }

        block Count {
        }
    }

    data "aws_caller_identity" as DataAwsCallerIdentity in data_aws_caller_identity, version 0 {
        account_id: string computed;
        arn: string computed;
        "id" as id_: string optional computed;
        user_id: string computed;
    }

    data "aws_iam_policy_document" as DataAwsIamPolicyDocument in data_aws_iam_policy_document, version 0 {
        "id" as id_: string optional computed;
        json: string computed;
        minified_json: string computed;
        #[deprecated = "override_json is deprecated. This argument is retained only for backward compatibility with previous versions of this data source."]
        override_json: string optional;
        override_policy_documents: list(string) optional;
        policy_id: string optional;
        #[deprecated = "source_json is deprecated. This argument is retained only for backward compatibility with previous versions of this data source."]
        source_json: string optional;
        source_policy_documents: list(string) optional;
        statement: blocks(list, Statement) optional;
        version: string optional;

        block Statement {
            actions: set(string) optional;
            condition: blocks(set, Condition) optional;
            effect: string optional;
            not_actions: set(string) optional;
            not_principals: blocks(set, NotPrincipals) optional;
            not_resources: set(string) optional;
            principals: blocks(set, NotPrincipals) optional;
            resources: set(string) optional;
            sid: string optional;
        }

        block Condition {
            test: string required;
            values: list(string) required;
            variable: string required;
        }

        block NotPrincipals {
            identifiers: set(string) required;
            r#type: string required;
        }
    }
}
