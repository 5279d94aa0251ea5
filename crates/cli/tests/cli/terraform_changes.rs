//! What a change to Terraform's source does to running nodes.

use crate::sandbox::Sandbox;

const CLUSTER: &str = r#"module "eks" {
  source          = "terraform-aws-modules/eks/aws"
  version         = "20.37.2"
  cluster_name    = "orchard"
  cluster_version = "1.32"
  tags            = { team = "web" }
  # cluster

  eks_managed_node_groups = {
    apps = {
      ami_type             = "BOTTLEROCKET_x86_64"
      bootstrap_extra_args = "[settings.kernel]\nlockdown = 'none'\n"
      # group
    }
  }
}
"#;

const RESOURCES: &str = r#"resource "aws_security_group" "nodes" {
  name = "nodes"
  # security group
}
resource "aws_launch_template" "nodes" {
  image_id               = "resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/x86_64/1.50.0/image_id"
  user_data              = base64encode("[settings.ecs]\ncluster = 'a'\n")
  vpc_security_group_ids = [aws_security_group.nodes.id]
  # template
}
resource "aws_autoscaling_group" "nodes" {
  launch_template {
    id      = aws_launch_template.nodes.id
    version = aws_launch_template.nodes.latest_version
  }
  instance_refresh {
    strategy = "Rolling"
  }
  # group
}
"#;

/// Each group's verdict, and then "not compared" if anything is.
fn between(old: &[(&str, &str)], new: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::with(&[]);
    for (side, files) in [("old", old), ("new", new)] {
        files.iter().for_each(|(name, text)| sandbox.write(&format!("{side}/{name}"), text));
    }
    let report = sandbox.run("diff old new --format json").json();
    let nodes = report["nodes"].as_array().unwrap().iter();
    let mut verdicts: Vec<_> =
        nodes.map(|node| node["rollout"].as_str().unwrap().to_owned()).collect();
    verdicts.sort();
    if !report["not_compared"].as_array().unwrap().is_empty() {
        verdicts.push("not compared".into());
    }
    verdicts
}

/// Makes each edit in turn, which is the text to find, its replacement and the verdicts.
#[track_caller]
fn assert_edits(old: &str, edits: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (from, to, expected) in edits {
        assert!(old.contains(from), "{from}");
        let found = between(&[("main.tf", old)], &[("main.tf", &old.replace(from, to))]).join(", ");
        if found != *expected {
            wrong.push(format!("{from} -> {to}: {found}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn with(text: &str, place: &str, lines: &str) -> String {
    text.replace(place, &format!("{lines}\n{place}"))
}

#[test]
fn a_managed_group_of_the_module() {
    assert_edits(
        CLUSTER,
        &[
            ("'none'", "'none' # why", "replaced"),
            ("\"web\"", "\"shop\"", "replaced"),
            ("\"1.32\"", "\"1.33\"", "replaced"),
            ("20.37.2", "20.37.1", "unknown"),
            ("20.37.2", "21.0.0", "replaced"),
            ("apps =", "shop =", "new-nodes-only, replaced"),
            ("# group", "create = false", "replaced"),
            ("# group", "name = \"shop\"", "replaced"),
            ("# group", "capacity_type = \"SPOT\"", "replaced"),
            ("# group", "capacity_type = \"ON_DEMAND\"", "none"),
            ("# group", "iam_role_name = \"shop\"", "replaced"),
            ("# group", "labels = { a = \"b\" }", "in-place"),
            ("# group", "placement = { tenancy = \"host\", host_id = uuid() }", "replaced"),
            ("# group", "an_argument_of_tomorrow = 1", "unknown"),
            ("# group", "max_size = 9\ndesired_size = 4\ndisk_size = 90", "none"),
            ("# group", "name = \"apps\"\nuse_name_prefix = true\nlabels = {}", "none"),
            ("# group", "tags = { team = \"web\" }", "none"),
            ("# cluster", "cluster_addons = { coredns = {} }", "none"),
            ("# cluster", "cluster_ip_family = \"ipv6\"", "unknown"),
        ],
    );
}

#[test]
fn what_a_group_pins_does_not_follow() {
    let edit = [("'none'", "'integrity'", "none")];
    assert_edits(&with(CLUSTER, "# group", "launch_template_version = 3"), &edit);
    assert_edits(
        &with(CLUSTER, "# group", "update_launch_template_default_version = false"),
        &edit,
    );
    let upgrade =
        [("cluster_version = \"1.32\"\n  tags", "cluster_version = \"1.33\"\n  tags", "none")];
    assert_edits(&with(CLUSTER, "# group", "cluster_version = \"1.32\""), &upgrade);
    let own_image = "ami_id = \"ami-0a\"\nenable_bootstrap_user_data = true";
    assert_edits(&with(CLUSTER, "# group", own_image), &upgrade);
    assert_edits(&with(CLUSTER, "# group", own_image), &[("ami-0a", "ami-0b", "replaced")]);
}

#[test]
fn a_self_managed_group_is_refreshed_unless_that_is_off() {
    let cluster = CLUSTER.replace("eks_managed", "self_managed");
    let subnets = ("# group", "subnet_ids = [\"a\"]", "new-nodes-only");
    assert_edits(
        &cluster,
        &[("'none'", "'integrity'", "replaced"), ("\"1.32\"", "\"1.33\"", "replaced"), subnets],
    );
    let edit = [("'none'", "'integrity'", "new-nodes-only")];
    assert_edits(&with(&cluster, "# group", "instance_refresh = {}"), &edit);
}

#[test]
fn a_moved_block_saves_a_group_that_keeps_its_names() {
    let group = "module.eks.module.eks_managed_node_group";
    let moved = format!("moved {{\n  from = {group}[\"apps\"]\n  to = {group}[\"shop\"]\n}}\n");
    let renamed = CLUSTER.replace("apps =", "shop =") + &moved;
    let kept = with(&renamed, "# group", "name = \"apps\"\nlaunch_template_name = \"apps\"");
    assert_eq!(between(&[("main.tf", CLUSTER)], &[("main.tf", &renamed)]), ["replaced"]);
    assert_eq!(between(&[("main.tf", CLUSTER)], &[("main.tf", &kept)]), ["none"]);
}

#[test]
fn plain_resources() {
    let moved = RESOURCES
        .replace("launch_template\" \"nodes", "launch_template\" \"tasks")
        .replace("template.nodes", "template.tasks");
    let block =
        "moved {\n  from = aws_launch_template.nodes\n  to = aws_launch_template.tasks\n}\n";
    assert_edits(
        RESOURCES,
        &[
            ("'a'", "'b'", "replaced"),
            ("1.50.0", "1.51.0", "replaced"),
            ("# template", "tags = { a = \"b\" }", "none"),
            ("# security group", "tags = { a = \"b\" }", "none"),
            ("name = \"nodes\"", "name = \"tasks\"", "unknown"),
            ("# group", "count = 1", "none"),
            (RESOURCES, &moved, "replaced"),
            (RESOURCES, &(moved.clone() + block), "none"),
        ],
    );
    for (version, expected) in
        [("\"$Latest\"", "new-nodes-only"), ("7", "none"), ("var.version", "unknown")]
    {
        let old = RESOURCES.replace("aws_launch_template.nodes.latest_version", version);
        assert_edits(&format!("variable \"version\" {{}}\n{old}"), &[("'a'", "'b'", expected)]);
    }
    let ignoring = |what: &str| format!("lifecycle {{\n  ignore_changes = [{what}]\n}}");
    let edit = [("'a'", "'b'", "none")];
    assert_edits(&with(RESOURCES, "# template", &ignoring("user_data")), &edit);
    assert_edits(&with(RESOURCES, "# group", &ignoring("launch_template[0].version")), &edit);
}

#[test]
fn the_other_public_modules() {
    let user_data = r#"base64encode("[settings.kernel]\nlockdown = 'none'\n")"#;
    let cloudposse = format!(
        "module \"a\" {{\n  source = \"cloudposse/eks-node-group/aws\"\n  ami_type = \"BOTTLEROCKET_ARM_64\"\n  \
         userdata_override_base64 = [{user_data}]\n  # group\n}}\n"
    );
    let autoscaling = format!(
        "module \"a\" {{\n  source = \"terraform-aws-modules/autoscaling/aws\"\n  user_data = {user_data}\n  # group\n}}\n"
    );
    let (edit, grow) = (("'none'", "'integrity'", "replaced"), ("# group", "max_size = 9", "none"));
    assert_edits(
        &cloudposse,
        &[edit, grow, ("# group", "kubernetes_labels = { a = \"b\" }", "in-place")],
    );
    assert_edits(&autoscaling, &[(edit.0, edit.1, "new-nodes-only"), grow]);
    assert_edits(
        &with(&autoscaling, "# group", "instance_refresh = { strategy = \"Rolling\" }"),
        &[edit],
    );
}

#[test]
fn a_module_for_others_is_compared_where_it_would_choose_bottlerocket() {
    let module = "variable \"rocket\" {\n  default = false\n}\nresource \"aws_eks_node_group\" \"a\" {\n  \
        ami_type = var.rocket ? \"BOTTLEROCKET_x86_64\" : \"AL2_x86_64\"\n  subnet_ids = [\"a\"]\n  tags = { a = 1 }\n}\n";
    assert_edits(module, &[("[\"a\"]", "[\"b\"]", "unknown"), ("a = 1", "a = 2", "none")]);
}

#[test]
fn what_is_not_followed_is_listed_only_if_it_changes() {
    let remote = "module \"a\" {\n  source = \"example/nodes/aws\"\n  version = \"1.0.0\"\n  \
        ami_type = \"BOTTLEROCKET_x86_64\"\n}\n# end\n";
    assert_edits(remote, &[("1.0.0", "1.1.0", "not compared"), ("# end", "locals { a = 1 }", "")]);
    let unit = ("prod/terragrunt.hcl", "inputs = {\n  ami_type = \"BOTTLEROCKET_x86_64\"\n}\n");
    let shared = |size| [unit, ("root.hcl", size)];
    assert_eq!(
        between(&shared("locals { a = 1 }\n"), &shared("locals { a = 2 }\n")),
        ["not compared"]
    );
}

#[test]
fn a_nodespec_is_compared_for_the_group_that_gets_it() {
    let code = "data \"external\" \"a\" {\n  program = [\"touchpaper\", \"terraform\"]\n  \
        query = { nodespec = file(\"node.yaml\") }\n}\n"
        .to_owned()
        + &CLUSTER
            .replace(r#""[settings.kernel]\nlockdown = 'none'\n""#, "data.external.a.result.toml");
    let spec = |rest: &str| format!("apiVersion: touchpaper/v1\nkind: NodeSpec\n{rest}\n");
    let old = spec("sysctl: {vm.swappiness: 10}");
    for (new, expected) in [
        ("sysctl: {vm.swappiness: 20}", "replaced"),
        ("sysctl:\n  vm.swappiness: 10 # why", "none"),
    ] {
        let new = spec(new);
        let [old, new] = [&old, &new].map(|spec| [("main.tf", &*code), ("node.yaml", &**spec)]);
        assert_eq!(between(&old, &new), [expected]);
    }
}

#[test]
fn lines_that_a_template_puts_into_a_charts_values_are_never_lost() {
    let class = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: a}\nspec:\n  \
        amiSelectorTerms: [{alias: bottlerocket@v1.50.0}]\n  role: {{ .Values.role }}\n";
    let release = |values: &str| {
        format!(
            "variable \"a\" {{}}\nvariable \"b\" {{}}\nresource \"helm_release\" \"a\" {{\n  chart = \"./chart\"\n  values = [\"{values}\"]\n}}\n"
        )
    };
    for (old, new, expected) in [
        ("role: x\\nother:\\n  ${var.a}\\n", "role: y\\nother:\\n  ${var.a}\\n", "replaced"),
        ("role: x\\nother:\\n  ${var.a}\\n", "role: x\\nother:\\n  ${var.b}\\n", "none"),
        ("role: x\\n${var.a}\\n", "role: x\\n${var.b}\\n", "unknown"),
    ] {
        let [old, new] = [old, new].map(release);
        let [old, new] = [&old, &new].map(|code| {
            [
                ("main.tf", &**code),
                ("chart/Chart.yaml", "apiVersion: v2\nname: a\nversion: 1.0.0\n"),
                ("chart/templates/class.yaml", class),
            ]
        });
        assert_eq!(between(&old, &new).join(", "), expected);
    }
}

#[test]
fn an_object_may_be_deleted_with_the_resource_that_applies_it() {
    let class = r#"resource "kubernetes_manifest" "old" {
  manifest = {
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = "a" }
    spec       = { role = "a", amiSelectorTerms = [{ alias = "bottlerocket@v1.50.0" }], tags = merge(var.tags, { a = "b" }) }
  }
}
variable "tags" {}
# end
"#;
    let moved = "moved {\n  from = kubernetes_manifest.old\n  to = kubernetes_manifest.new\n}";
    let renamed = class.replace("\"old\"", "\"new\"");
    assert_edits(
        class,
        &[
            ("role = \"a\"", "role = \"b\"", "replaced"),
            ("# end", "locals { a = 1 }", "none"),
            (class, &renamed, "unknown"),
            (class, &renamed.replace("# end", moved), "none"),
        ],
    );
}

#[test]
fn the_order_of_security_groups_means_nothing() {
    let cluster = with(CLUSTER, "# group", "vpc_security_group_ids = [\"a\", \"b\"]");
    assert_edits(
        &cluster,
        &[("\"a\", \"b\"", "\"b\", \"a\"", "none"), ("\"b\"", "\"c\"", "replaced")],
    );
}

#[test]
fn code_in_json_may_override_anything() {
    let beside = |json| [("main.tf", CLUSTER), ("override.tf.json", json)];
    assert_eq!(between(&beside("{}"), &beside(r#"{"module": {}}"#)), ["none", "not compared"]);
}

#[test]
fn text_that_only_one_environment_uses_is_no_group_of_the_other() {
    let code = CLUSTER
        .replace(r#""[settings.kernel]\nlockdown = 'none'\n""#, "var.wanted ? local.text : \"\"")
        + "variable \"wanted\" {}\nlocals {\n  text = \"[settings.kernel]\\nlockdown = 'none'\\n\"\n}\n";
    let edited = code.replace("'none'", "'integrity'");
    let [old, new] = [&code, &edited].map(|code| {
        [("main.tf", &**code), ("prod.tfvars", "wanted = true"), ("dev.tfvars", "wanted = false")]
    });
    assert_eq!(between(&old, &new), ["none", "replaced"]);
}

#[test]
fn a_local_module_that_becomes_remote_may_keep_its_groups() {
    let call = |source: &str| format!("module \"a\" {{\n  source = \"{source}\"\n}}\n");
    let (local, remote) = (call("./nodes"), call("git::https://example.com/nodes.git?ref=v1"));
    let verdicts =
        between(&[("main.tf", &local), ("nodes/main.tf", RESOURCES)], &[("main.tf", &remote)]);
    assert_eq!(verdicts, ["unknown", "not compared"]);
}

#[test]
fn a_remote_module_that_takes_its_own_output_puts_nothing_in_doubt() {
    let network = "module \"network\" {\n  source = \"example/network/aws\"\n  cidr = \"10.0.0.0/16\"\n  inner = module.network.zones\n}\n";
    let old = with(CLUSTER, "# cluster", "subnet_ids = module.network.subnets") + network;
    assert_edits(
        &old,
        &[
            ("# group", "max_size = 9", "none"),
            ("/16", "/17", "unknown"),
            ("zones", "zones[0]", "unknown"),
        ],
    );
}

#[test]
fn a_library_that_configures_helm_is_compared_with_its_inputs_open() {
    let library = "provider \"helm\" {}\nvariable \"groups\" { default = {} }\nresource \"aws_eks_node_group\" \"nodes\" {\n  for_each = var.groups\n  ami_type = \"BOTTLEROCKET_x86_64\"\n  disk_size = 20\n}\n";
    assert_edits(library, &[("20", "40", "unknown")]);
}

#[test]
fn only_a_module_that_may_launch_nodes_is_listed_when_groups_go() {
    let beside = |source: &str| format!("module \"other\" {{\n  source = \"{source}\"\n}}\n");
    let after = |source| between(&[("main.tf", CLUSTER)], &[("main.tf", &beside(source))]);
    assert_eq!(after("terraform-aws-modules/vpc/aws"), ["replaced"]);
    assert_eq!(after("example/nodes/aws"), ["unknown", "not compared"]);
}
