//! A made-up provider in the first format, with each form that it has and many awkward names.
//!
//! Users have committed files like this one. Add to it, but change nothing that it holds.

kyku_terraform::generated_v1! {
    address "example.com/us/toy";
    version "1.0.0";
    capabilities [plans_deletes, schema_call_optional];
    lock "";

    provider "toy" as ToyProvider in toy_provider, version 0 {
        host: string required;
        login: blocks(list, Login, min 1, max 2) required;
        token: string optional sensitive;

        block Login {
            user: string required;
        }
    }

    resource "toy_cluster" as ToyCluster in toy_cluster, version 2, identity 1 {
        anything: dynamic optional;
        /// Its address, as in <arn> or [arn].
        ///
        /// ```
        /// panic!("a description is no doctest");
        /// ```
        arn: string computed;
        endpoints: list(object(Endpoints)) computed;
        "id" as id_: string optional computed;
        ingress: set(object(Ingress)) optional computed;
        limits: attributes(map, Limits) optional;
        name: string required;
        network: blocks(list, Network, max 1) optional;
        #[deprecated = "use `name`"]
        old_name: string optional;
        pair: tuple(string, number) optional;
        password: string optional computed sensitive;
        password_wo: string optional sensitive write_only;
        pool: blocks(set, Pool, max 2) optional;
        size: number optional;
        tags: map(string) optional;
        timeout: number optional;
        timeouts: blocks(single, Timeouts) optional;
        zones: list(string) optional;

        block Endpoints {
            host: string optional;
            port: number optional;
        }

        block Ingress {
            port: number optional;
            "self" as self_: bool optional;
        }

        block Limits {
            most: number required;
        }

        block Network {
            id: string computed;
            route: blocks(list, Route) optional;
            subnet: string required;
        }

        block Pool {
            labels: map(string) optional;
            r#type: string required;
        }

        block Timeouts {
            create: string optional;
        }

        block Route {
            gateway: blocks(list, Gateway, max 1) optional;
            to: string required;
        }

        block Gateway {
            address: string required;
        }
    }

    resource "toy_odd" as ToyOdd in toy_odd, version 0 {
        "2fa" as _2fa: bool optional;
        block: string optional;
        clone: string optional;
        "custom_config" as custom_config_: blocks(group, CustomConfig) optional;
        declare: string optional;
        r#gen: string optional;
        "id" as id_: string required;
        option: blocks(list, Option) optional;
        protect: bool computed;
        provider_id: string optional;
        scope: string optional;
        "self" as self_: bool optional;
        string: blocks(map, String) optional;

        block CustomConfig {
            build: string optional;
        }

        block Option {
            some: string optional;
        }

        block String {
            result: attributes(single, Result) optional sensitive;
        }

        block Result {
            value: string required;
        }
    }

    #[deprecated = "use `toy_cluster`"]
    resource "toy_old" as ToyOld in toy_old, version 0 {
        #[deprecated]
        part: blocks(list, Part) optional;

        block Part {
        }
    }

    data "toy_cluster" as DataToyCluster in data_toy_cluster, version 0 {
        "id" as id_: string optional computed;
        size: number computed;
    }
}
