//! Each folder of `cases/gardener` holds a Shoot and the flags that Gardener's own code gave for it.

use touchpaper_conformance::cases::{Case, read};
use touchpaper_kubelet_flags::WorkerPools;

#[test]
fn every_case_gets_exactly_gardeners_flags() {
    for Case(folder) in Case::all("gardener") {
        let (input, expected) =
            (read(&folder.join("input.yaml")), read(&folder.join("expected.txt")));
        let shoot = WorkerPools::read("input.yaml", &input, None).unwrap();
        let flags: Vec<_> = shoot.pools().iter().flat_map(|pool| pool.kubelet().flags()).collect();
        assert_eq!(flags, expected.lines().collect::<Vec<_>>(), "{}", folder.display());
    }
}
