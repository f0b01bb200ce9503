variable "objects" {}

resource "terraform_data" "datum" {
  count = var.objects
  input = "value-${count.index}"
}
