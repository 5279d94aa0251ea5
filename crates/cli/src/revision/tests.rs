#![allow(clippy::unwrap_used, reason = "a test may panic")]

use std::{collections::BTreeMap, io, path::Path, process::Command, sync::Arc};

use tempfile::TempDir;
use touchpaper_files::{Confined, EntryKind, Files};

use super::Revision;

/// A folder in which `script` has run. There, `commit` commits everything.
fn made_by(script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let commit = "commit() { git init -q; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm A; }";
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("{commit}; {script}")]).current_dir(&folder);
    let output = shell.env_clear().output().unwrap();
    assert!(output.status.success(), "{output:?}");
    folder
}

fn open(revision: &str, path: &Path) -> anyhow::Result<Revision> {
    Revision::open(revision, path, Arc::new(BTreeMap::new()))
}

#[test]
fn it_reads_the_commit_from_the_current_folder() {
    let repository =
        made_by("mkdir a; printf old >'a/é x'; : >b; commit; rm -r a; mkdir new; echo >b");
    let mut revision = open("HEAD", &repository.path().join("a")).unwrap();
    revision.current_folder = revision.top.join("new");
    assert_eq!(revision.read("../a/é x".as_ref()).unwrap(), b"old");
    assert_eq!(revision.read("../b".as_ref()).unwrap(), b"");
    assert_eq!(revision.read("b".as_ref()).unwrap_err().kind(), io::ErrorKind::NotFound);
    assert_eq!(revision.list(".".as_ref()).unwrap(), []);
    let walked = revision.walk("..".as_ref(), &|_, _| true).unwrap();
    let walked: Vec<_> = walked.iter().map(|entry| entry.path().to_str().unwrap()).collect();
    assert_eq!(walked, ["../a/é x", "../b"]);
}

#[test]
fn links_lead_where_they_did_in_the_commit() {
    let folder = made_by(
        "echo secret >outside; mkdir -p top/a/b; cd top; printf old >a/file; : >a/b/kept
         ln -s a/b deep; ln -s deep/../file near; ln -s circle circle; ln -s ../outside out
         commit; rm near; echo new >a/file",
    );
    let top = folder.path().join("top");
    let revision = open("HEAD", &top).unwrap();
    let kinds: Vec<_> = revision.list(&top).unwrap().iter().map(|entry| entry.kind()).collect();
    assert_eq!(
        kinds[..4],
        [EntryKind::Folder, EntryKind::BrokenLink, EntryKind::LinkToFolder, EntryKind::LinkToFile]
    );
    let confined = Confined::new(Arc::new(revision), [top.join("a").as_path()]);
    assert_eq!(confined.read(&top.join("near")).unwrap(), b"old");
    assert_eq!(
        confined.read(&top.join("out")).unwrap_err().kind(),
        io::ErrorKind::PermissionDenied
    );
}

#[test]
fn a_submodule_is_read_at_its_own_commit() {
    let repository =
        made_by("mkdir sub; (cd sub; printf old >a; commit); commit; cd sub; echo new >a; commit");
    let revision = open("HEAD", repository.path()).unwrap();
    assert_eq!(revision.read(&repository.path().join("sub/a")).unwrap(), b"old");
}

#[test]
fn only_a_commit_is_a_revision() {
    let repository = made_by("echo >a; commit");
    for revision in ["--output=written", "-h", "", "missing", "HEAD:a", "^HEAD", "HEAD..HEAD"] {
        assert!(open(revision, repository.path()).is_err(), "{revision}");
    }
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let repository = made_by(
        "echo '* filter=f diff=f' >.gitattributes; echo kept >a; echo lost >b; commit
         printf '#!/bin/sh\ntouch %s/ran\n' \"$PWD\" >program; chmod +x program
         rm -f .git/objects/$(git rev-parse HEAD:b | sed 's|..|&/|')
         git config remote.origin.url \"$PWD\"; git config remote.origin.promisor true
         git config protocol.file.allow always
         for key in core.fsmonitor core.pager filter.f.smudge diff.f.textconv remote.origin.uploadpack
         do git config $key \"$PWD/program\"; done",
    );
    assert!(open(":a", repository.path()).is_err());
    let revision = open("HEAD", repository.path()).unwrap();
    let lost = revision.read(&repository.path().join("b")).unwrap_err();
    assert_ne!(lost.kind(), io::ErrorKind::NotFound);
    assert_eq!(revision.read(&repository.path().join("a")).unwrap(), b"kept\n");
    assert!(!repository.path().join("ran").exists());
}

#[test]
fn it_tells_a_file_by_its_content_whichever_hash_the_repository_uses() {
    for hash in ["sha1", "sha256"] {
        let repository =
            made_by(&format!("git init -q --object-format={hash}; echo old >a; ln -s a b; commit"));
        let revision = open("HEAD", repository.path()).unwrap();
        let has = |name, content: &str| {
            revision.has_content(&repository.path().join(name), content.as_bytes())
        };
        assert!(has("a", "old\n") && has("b", "old\n"));
        assert!(!has("a", "new\n") && !has("b", "a") && !has("c", ""));
    }
    assert_eq!(super::git::id_of(b""), "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
}
