locals {
  kubelet = { max-pods = 58, cpu-manager-policy = "static" }
}

resource "aws_instance" "node" {
  user_data = <<-EOT
    [settings.ntp]
    time-servers = [%{for i, name in var.servers}%{if i > 0}, %{endif}"${name}"%{endfor}]

    [settings.network]
    no-proxy = [%{for i, name in ["a.example", "b.example"]}"${name}"${i < 1 ? "," : ""}%{endfor}]

    [settings.kubernetes]
    %{for key, value in local.kubelet}
    ${key} = %{if can(tonumber(value))}${value}%{else}"${value}"%{endif}
    %{endfor}
  EOT
}
