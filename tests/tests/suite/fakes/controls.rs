//! The controls that every fake shares, tried on Hetzner.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use kyku_tests::fake::{Chaos, Fault, Flow, Moment, TOKEN, Vendor};
use serde_json::{Value, json};

use super::client::{Api, each};

const HOUR: Duration = Duration::from_secs(3600);

fn network(name: &str) -> Value {
    json!({ "name": name, "ip_range": "10.0.0.0/16" })
}

fn server(name: &str) -> Value {
    json!({ "name": name, "server_type": "cpx22", "image": "debian-12" })
}

#[test]
fn requests_are_logged_and_objects_counted() {
    let api = Api::start(Vendor::Hetzner);
    assert_eq!(api.call("POST", "/v1/networks", network("theirs")).status, 201);
    api.mark_seeded();
    assert!(api.is_empty());

    let id = api.post("/v1/networks", network("ours")).ok()["network"]["id"].take();
    assert_eq!(each(&api.get("/v1/networks").ok()["networks"], "name"), ["theirs", "ours"]);
    let log: Vec<_> =
        api.requests().into_iter().map(|it| (it.operation, it.mutating, it.status)).collect();
    assert_eq!(
        log,
        [("create_network".into(), true, Some(201)), ("list_networks".into(), false, Some(200))]
    );
    assert_eq!(api.mutations()[0].body, network("ours"));
    assert_eq!(api.counts(), [("networks".to_owned(), 1)].into());

    api.edit("networks", &id, |network| network["name"] = json!("renamed"));
    assert_eq!(api.inventory()["networks"][&id.to_string()]["name"], "renamed");
    api.remove("networks", &id);
    api.get(&format!("/v1/networks/{id}")).refused(404, "not_found");
    assert!(api.is_empty());
}

#[test]
fn a_request_that_timed_out_lands_when_it_is_due() {
    let api = Api::start(Vendor::Hetzner);
    api.inject_once(|request| request.body["name"] == "held", Fault::Held);
    api.inject_once(|request| request.body["name"] == "late", Fault::Late(1));
    api.post("/v1/networks", network("held")).refused(504, "timeout");
    api.post("/v1/networks", network("late")).refused(504, "timeout");
    let listed = || api.get("/v1/networks").ok()["networks"].take();
    assert_eq!(listed(), json!([]));
    assert_eq!(each(&listed(), "name"), ["late"]);
    api.release_held();
    assert_eq!(each(&listed(), "name"), ["late", "held"]);
    api.empty_lists(true);
    assert_eq!((listed(), api.count("networks")), (json!([]), 2));
}

#[test]
fn a_fault_strikes_the_chosen_request_only() {
    let api = Api::start(Vendor::Hetzner);
    api.inject_nth(2, |request| request.mutating, Fault::Status(401));
    api.post("/v1/networks", network("a")).ok();
    api.get("/v1/networks").ok();
    api.post("/v1/networks", network("b")).refused(401, "unauthorized");
    api.post("/v1/networks", network("b")).ok();

    for (fault, status, text) in [
        (Fault::Html(200), 200, "<html>"),
        (Fault::Echo(422), 422, "canary"),
        (Fault::Body(418, "{\"cut".into()), 418, "cut"),
    ] {
        api.inject_once(|_| true, fault);
        api.post("/v1/networks", network("canary")).refused(status, text);
    }
    assert_eq!(api.count("networks"), 2);
}

#[test]
fn a_lost_reply_leaves_the_object_and_a_hang_does_not() {
    let api = Api::start(Vendor::Hetzner);
    api.inject_once(|_| true, Fault::DropReply);
    assert!(api.request("POST", "/v1/networks", network("a")).send().is_err());
    api.inject_once(|_| true, Fault::StatusAfter(502));
    api.post("/v1/networks", network("b")).refused(502, "bad_gateway");
    assert_eq!(api.count("networks"), 2);

    api.inject_always(|_| true, Fault::Hang);
    let hung = api
        .request("POST", "/v1/networks", network("c"))
        .timeout(Duration::from_millis(100))
        .send();
    assert!(hung.unwrap_err().is_timeout());
    api.hang_for(Duration::ZERO);
    assert!(api.request("POST", "/v1/networks", network("c")).send().is_err());
    assert_eq!(api.count("networks"), 2);
}

#[test]
fn chaos_is_repeatable_and_near_its_share() {
    let api = Api::start(Vendor::Hetzner);
    api.hang_for(Duration::ZERO);
    let run = || {
        api.clear_faults();
        api.clear_requests();
        api.chaos(Chaos::new(7, 0.2));
        let failed = |_: &u32| {
            !api.request("GET", "/v1/networks", Value::Null)
                .send()
                .is_ok_and(|it| it.status() == 200)
        };
        (0..100).filter(failed).collect::<Vec<_>>()
    };
    let failures = run();
    assert!((10..=30).contains(&failures.len()), "{failures:?}");
    assert_eq!(run(), failures);
}

#[test]
fn lists_can_lag_and_fail_midway() {
    let api = Api::start(Vendor::Hetzner);
    api.post("/v1/networks", network("old")).ok();
    api.lag_lists(HOUR);
    let id = api.post("/v1/networks", network("new")).ok()["network"]["id"].take();
    assert_eq!(each(&api.get("/v1/networks").ok()["networks"], "name"), ["old"]);
    api.get(&format!("/v1/networks/{id}")).ok();
    api.catch_up_lists();

    api.fail_lists_midway();
    assert_eq!(
        api.get("/v1/networks?page=1&per_page=50").ok()["meta"]["pagination"]["next_page"],
        2
    );
    api.get("/v1/networks?page=2&per_page=50").refused(500, "server_error");
}

#[test]
fn a_rate_limit_counts_down_in_the_clouds_headers() {
    let api = Api::start(Vendor::Hetzner);
    api.limit_rate(2, HOUR);
    for (status, remaining) in [(200, "1"), (200, "0"), (429, "0")] {
        let response = api.get("/v1/networks");
        assert_eq!(
            (response.status, response.headers["ratelimit-remaining"].to_str().unwrap()),
            (status, remaining)
        );
    }
}

#[test]
fn a_token_must_be_right_and_can_expire() {
    let api = Api::start(Vendor::Hetzner);
    api.set_token("another");
    api.get("/v1/networks").refused(401, "unauthorized");
    api.set_token(TOKEN);
    api.expire_token_after(1);
    api.get("/v1/networks").ok();
    api.get("/v1/networks").refused(401, "expired");
}

#[test]
fn operations_take_polls_and_can_fail() {
    let api = Api::start(Vendor::Hetzner);
    let poll = |created: &Value| {
        api.get(&format!("/v1/actions?id={}", created["action"]["id"])).ok()["actions"][0].take()
    };
    api.operations_take(3);
    let created = api.post("/v1/servers", server("slow")).ok();
    assert_eq!(
        [(); 3].map(|()| poll(&created)["status"].take()),
        ["running", "running", "success"]
    );

    api.operations_take(1);
    api.inject_once(|request| request.mutating, Fault::OperationFails);
    let created = api.post("/v1/servers", server("doomed")).ok();
    assert_eq!(poll(&created)["error"]["code"], "action_failed");
    assert_eq!(each(&api.objects("servers").into(), "name"), ["slow"]);
}

#[test]
fn an_operation_that_nobody_polls_ends_by_itself() {
    let api = Api::start(Vendor::Hetzner);
    api.post("/v1/servers", server("a")).ok();
    thread::sleep(Duration::from_millis(350));
    assert_eq!(api.objects("servers")[0]["status"], "running");
}

#[test]
fn the_hook_brackets_mutations_and_can_abandon_them() {
    let api = Api::start(Vendor::Hetzner);
    let (sender, moments) = mpsc::channel();
    api.on_mutation(move |moment, request| {
        sender.send(moment).unwrap();
        if request.body["name"] == format!("{moment:?}") { Flow::Abandon } else { Flow::Continue }
    });
    api.get("/v1/networks").ok();
    assert!(api.request("POST", "/v1/networks", network("Before")).send().is_err());
    assert!(api.request("POST", "/v1/networks", network("After")).send().is_err());
    assert_eq!(Vec::from_iter(moments.try_iter()), [Moment::Before, Moment::Before, Moment::After]);
    assert_eq!(each(&api.objects("networks").into(), "name"), ["After"]);
}

#[test]
fn delayed_requests_wait_side_by_side() {
    let api = Api::start(Vendor::Hetzner);
    api.set_latency(HOUR);
    thread::scope(|scope| {
        for _ in 0..3 {
            let request =
                api.request("GET", "/v1/networks", Value::Null).timeout(Duration::from_secs(1));
            scope.spawn(|| assert!(request.send().unwrap_err().is_timeout()));
        }
    });
    assert!(api.peak_concurrency() > 1);
}
