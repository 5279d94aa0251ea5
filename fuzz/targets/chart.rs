#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| touchpaper_conformance::fuzz::chart(bytes));
