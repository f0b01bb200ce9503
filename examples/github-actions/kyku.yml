# Copy this to .github/workflows/ in an infra crate that keeps its state in a bucket.
name: Infrastructure

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  AWS_REGION: eu-central-1

jobs:
  plan:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked
      - run: cargo run --locked -- plan --env prod --format markdown > plan.md
        env:
          HCLOUD_TOKEN: ${{ secrets.HCLOUD_READ_TOKEN }}
          AWS_ACCESS_KEY_ID: ${{ secrets.STATE_READ_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.STATE_READ_SECRET }}
      - run: gh pr comment "$NUMBER" --body-file plan.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: prod
    concurrency: apply-prod
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      # With `exec`, a cancellation reaches Kyku, which finishes its calls and saves.
      - run: exec cargo run --locked -- apply --env prod --auto-approve --lock-timeout 10m
        env:
          HCLOUD_TOKEN: ${{ secrets.HCLOUD_TOKEN }}
          KYKU_PASSPHRASE: ${{ secrets.KYKU_PASSPHRASE }}
          AWS_ACCESS_KEY_ID: ${{ secrets.STATE_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.STATE_SECRET }}
