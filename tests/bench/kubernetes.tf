terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

variable "objects" {}
variable "namespace" {}

# The kubeconfig comes from the environment.
provider "kubernetes" {}

resource "kubernetes_config_map_v1" "map" {
  count = var.objects
  data  = { setting = "value-${count.index}" }

  metadata {
    name      = "map-${count.index}"
    namespace = var.namespace
  }
}
