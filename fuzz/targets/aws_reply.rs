#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    kyku_aws::fuzz::aws_reply(bytes);
});
