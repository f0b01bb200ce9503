# The mirror has this provider under `hashicorp`.
terraform {
  required_providers {
    postgresql = { source = "registry.terraform.io/hashicorp/postgresql" }
  }
}

variable "objects" {}

# The server and the password come from the environment.
provider "postgresql" {}

resource "postgresql_role" "role" {
  count    = var.objects
  name     = format("tofu_%03d", count.index)
  login    = true
  password = "password-${count.index}"
}
