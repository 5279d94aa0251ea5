//! The input formats that the features chose. To add one, give it a line here and a feature.

use touchpaper_format::{Format, Formats};

/// Each feature with its crates, and the API groups and endings of file names that it owns.
macro_rules! formats {
    ($($feature:literal [$($krate:ident),*] $owns:expr;)*) => {
        /// Every format, in the order in which they read.
        pub(crate) static FORMATS: Formats = Formats { present: PRESENT, absent: ABSENT };
        static PRESENT: &[&Format] = &[$($(#[cfg(feature = $feature)] &$krate::FORMAT,)*)*];
        static ABSENT: &[(&str, &[&str])] = &[$(#[cfg(not(feature = $feature))] ($feature, &$owns),)*];
    };
}

formats! {
    "terraform" [touchpaper_format_terraform, touchpaper_format_plan] [".tf", ".tofu", ".tfvars"];
    "gitops" [touchpaper_format_gitops] [];
    "kustomize" [touchpaper_format_kustomize] [];
    "helm" [touchpaper_format_helm] [];
    "nodespec" [touchpaper_format_nodespec] ["touchpaper"];
    "kubeadm" [touchpaper_format_kubeadm] ["bootstrap.cluster.x-k8s.io", "controlplane.cluster.x-k8s.io"];
    "eks-anywhere" [touchpaper_format_eks_anywhere] ["anywhere.eks.amazonaws.com"];
    "eksctl" [touchpaper_format_eksctl] ["eksctl.io"];
    "karpenter" [touchpaper_format_karpenter] ["karpenter.k8s.aws", "karpenter.sh"];
    "cloudformation" [touchpaper_format_cloudformation] [];
    // The last looks into whatever YAML is left, so it comes after every format that takes documents.
    "toml" [touchpaper_format_console, touchpaper_format_toml] [];
}
