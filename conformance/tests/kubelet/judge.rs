//! Asks a real kubelet, which is stopped before it starts anything and has no network.

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tempfile::TempDir;

/// kubelet's reason, if it refuses.
pub(crate) type Verdict = Result<(), String>;

const NO_CONFIGURATION: &str = "failed to load kubelet config file";
const FLAG_REFUSALS: [&str; 2] =
    ["failed to parse kubelet flag", "failed to validate kubelet flags"];

/// Every path and socket lies in the scratch folder, `$T`.
const CONFINEMENT: &str = "--root-dir=$T/root --cert-dir=$T/pki --volume-plugin-dir=$T/vol \
    --containerd=$T/containerd.sock --container-runtime-endpoint=unix://$T/cri.sock \
    --image-service-endpoint=unix://$T/cri.sock \
    --address=127.0.0.1 --healthz-port=0 --read-only-port=0";

/// Never drop `--tls-min-version=stop`: that invalid value ends kubelet right after validation.
const WITH_CONFIGURATION: &str = "--config=$T/config.yaml --tls-min-version=stop \
    --tls-cert-file=$T/crt --tls-private-key-file=$T/key --client-ca-file=$T/ca \
    --pod-manifest-path=$T/pods --resolv-conf=$T/resolv";

const AS_NOBODY: &str =
    "setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs timeout 10";

pub(crate) struct Kubelet {
    binary: PathBuf,
    scratch: TempDir,
}

impl Kubelet {
    pub(crate) fn from_environment() -> Self {
        let given = env::var_os("KUBELET").map(PathBuf::from).filter(|path| path.is_file());
        let given = given.expect("KUBELET must be the absolute path of a kubelet binary");
        let scratch = TempDir::new().expect("a scratch folder");
        make_readable(scratch.path());
        // It runs as `nobody`, who may not enter the folder that it was installed in.
        let binary = scratch.path().join("kubelet");
        let copied = Command::new("install").arg(given).arg(&binary).status();
        assert!(copied.is_ok_and(|status| status.success()), "cannot copy kubelet");
        Self { binary, scratch }
    }

    /// The missing configuration file ends kubelet once it has validated its flags.
    pub(crate) fn judge_flags(&self, labels: &str, taints: &str) -> Verdict {
        let said = self.run("", "--config=$T/absent.yaml", labels, taints);
        verdict(&said, NO_CONFIGURATION, &[])
    }

    pub(crate) fn judge(&self, configuration: &str, labels: &str, taints: &str) -> Verdict {
        let file = self.scratch.path().join("config.yaml");
        fs::write(&file, configuration).expect("a writable scratch folder");
        make_readable(&file);
        let said = self.run(AS_NOBODY, WITH_CONFIGURATION, labels, taints);
        let refusals = [NO_CONFIGURATION, "failed to validate kubelet configuration"];
        verdict(&said, "unknown tls version \"stop\"", &refusals)
    }

    fn run(&self, wrapper: &str, stopper: &str, labels: &str, taints: &str) -> String {
        let scratch = self.scratch.path().to_string_lossy();
        let flags = stopper.split_whitespace().chain(CONFINEMENT.split_whitespace());
        let output = Command::new("unshare")
            .arg("-n")
            .args(wrapper.split_whitespace())
            .arg(&self.binary)
            .args(flags.map(|flag| flag.replace("$T", &scratch)))
            .args([format!("--node-labels={labels}"), format!("--register-with-taints={taints}")])
            .stdin(Stdio::null())
            .output()
            .expect("util-linux's `unshare`");
        // kubelet's log escapes the quotes of the message that it quotes.
        String::from_utf8_lossy(&output.stderr).replace("\\\"", "\"")
    }
}

/// kubelet exits with 1 either way, so only its words tell.
fn verdict(said: &str, acceptance: &str, refusals: &[&str]) -> Verdict {
    if let Some(at) = refusals.iter().chain(&FLAG_REFUSALS).find_map(|words| said.find(words)) {
        return Err(said[at..].chars().take(400).collect());
    }
    assert!(said.contains(acceptance), "kubelet gave no verdict; this test needs root:\n{said}");
    Ok(())
}

fn make_readable(path: &Path) {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).expect("our own file");
}
