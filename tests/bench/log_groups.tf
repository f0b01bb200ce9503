terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "objects" {}

# The endpoint and the keys come from the environment.
provider "aws" {
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}

resource "aws_cloudwatch_log_group" "group" {
  count             = var.objects
  name              = format("tofu-%03d", count.index)
  retention_in_days = 30
}
