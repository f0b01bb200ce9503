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

data "aws_vpc" "network" {
  tags = { Name = "bench" }
}

resource "aws_security_group" "group" {
  count  = var.objects
  name   = "group-${count.index}"
  vpc_id = data.aws_vpc.network.id

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["192.0.2.0/24"]
  }
}
